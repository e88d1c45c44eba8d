"""Fitting users' names into figures."""

import textwrap
import unicodedata
from html import escape

FILLER = "\0"


def wrap(text: str, width: int, most_lines: int = 3) -> list[str]:
    """Lines of at most `width` columns. Too long a text loses its middle, since survey questions differ at the end."""
    # A filler after each wide character makes textwrap count two columns for it. Lines may break after "_" too.
    padded = "".join(c + FILLER if unicodedata.east_asian_width(c) in "WF" else c for c in " ".join(text.split()))
    lines = [padded] if len(padded) <= width else _break_lines(padded, width)
    if len(lines) > most_lines:
        tail = width - 1 if most_lines > 1 else width // 2
        head = [*lines[: most_lines - 1], ""] if most_lines > 1 else [padded[: width - 1 - tail]]
        lines = [*head[:-1], f"{head[-1]}…{padded[-tail:].lstrip()}"]
    return [line.replace(FILLER, "") for line in lines]


def _break_lines(text: str, width: int) -> list[str]:
    if " " in text or "_" not in text:
        return textwrap.wrap(text, width)
    return [line.replace(" ", "_") for line in textwrap.wrap(text.replace("_", " "), width, drop_whitespace=False)]


def literal(text: object) -> str:
    """`text` as Plotly must be given it to show it unchanged: it reads tags, entities, `%{…}` and `$…$`."""
    return escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def tick(text: object, width: int = 30, most_lines: int = 3) -> str:
    """A literal, wrapped label for an axis, legend or title."""
    return "<br>".join(map(literal, wrap(str(text), width, most_lines)))
