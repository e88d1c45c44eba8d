"""A passage as HTML. Every template escapes what it is given."""

from collections.abc import Callable, Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from engine.narrative.blocks import Block, Picture

TEMPLATES = Environment(
    loader=PackageLoader("dashboard", "report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["kind_of"] = lambda block: type(block).__name__


def passage_html(passage: Iterable[Block], draw: Callable[[Picture], Markup] | None = None) -> Markup:
    return Markup(TEMPLATES.get_template("passage.html.jinja").render(passage=passage, draw=draw))


def passage_style() -> str:
    return f"<style>{TEMPLATES.get_template('passage.css').render()}</style>"
