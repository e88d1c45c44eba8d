"""The tabs under the graph. Those that a newcomer does not need are folded under the last."""

from collections.abc import Callable, Mapping
from typing import Any

from dashboard.session.state import workspace
from dashboard.widgets.frame import tab_row
from dashboard.widgets.whatif.question import WhatIf
from engine.text import _

Draw = Callable[[WhatIf], object]
Sections = Mapping[str, tuple[str, Draw]]  # A title and its content, by the name that the address has.


def open_section(main: Sections, folded: Sections) -> tuple[Draw, Any]:
    """What to draw, and the container to draw it in."""
    every = {**main, **folded}
    asked = workspace().choices.get("section")
    # A link may name a section by its title.
    shown = next((name for name, (title, draw) in every.items() if asked in (name, title)), next(iter(main)))
    more = shown if shown in folded else next(iter(folded))
    tab = tab_row("section", "section", _titles(main) | {more: _("More")}, shown)
    if shown in folded:
        with tab:
            tab = tab_row("folded_section", "section", _titles(folded), shown)
    return every[shown][1], tab


def _titles(sections: Sections) -> dict[str, str]:
    return {name: title for name, (title, draw) in sections.items()}
