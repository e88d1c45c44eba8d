"""A variable's box: its name in lines, its states, and the room that they take. Sizes are in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from dashboard.figures.graph import Node
from dashboard.figures.labels import wrap

NAME_SIZE = 15
TEXT_SIZE = 14  # Of all other text.
LINE = 17
ROW = 18
PAD = 5
FIGURE_ROOM = 63  # Beside a state: its percentage, and the margins.
MOST_ROWS = 8  # As many as a number has bins by default.
MOST_LINES = 4

# In ems, of a common sans-serif. The renderer squeezes a text that turns out wider than its room.
EMS = dict.fromkeys(" iljI.,:;'!|", 0.25) | dict.fromkeys("frt()[]-/", 0.35) | dict.fromkeys("mwMW%@…", 0.82)
BOLD = 1.05


class Box(NamedTuple):
    size: tuple[int, int]
    lines: Sequence[str] = ()
    states: Sequence[str] = ()
    rows: Sequence[str] = ()  # The states, cut to fit.

    def without_spare_rows(self) -> "Box":
        return self._replace(size=(self.size[0], _height(self.lines, self.rows))) if self.rows else self


DOT = Box((18, 18))


def text_width(text: str, size: float) -> float:
    """An estimate. A Chinese character is as wide as it is high."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if (cells := cell_len(character)) != 1:
        return cells / 2
    return EMS.get(character, 0.62 if character.isupper() else 0.52)


def box_of(node: Node, bars: bool) -> Box:
    states = node.states if bars else ()
    rows = [wrap(state, 32, most_lines=1)[0] for state in states]
    lines = _even_lines(node.short_name or node.name)
    widths = [BOLD * text_width(line, NAME_SIZE) + 20 for line in lines]
    widths += [text_width(row, TEXT_SIZE) + FIGURE_ROOM for row in rows]
    return Box((round(max(*widths, 104 if rows else 50)), _height(lines, rows)), lines, states, rows)


def _height(lines: Sequence[str], rows: Sequence[str]) -> int:
    return len(lines) * LINE + 3 * PAD + min(len(rows), MOST_ROWS) * ROW


def _even_lines(name: str) -> list[str]:
    """As few lines as will do, of much the same length, so that no character is left alone on the last."""
    widest = 22 if cell_len(name) <= 44 else 32
    lines = wrap(name, widest, MOST_LINES) or [""]
    words = name.split() if " " in name else name.split("_")
    narrowest = max((len(word) + 1 for word in words if cell_len(word) == len(word)), default=2)
    for width in range(widest - 1, max(narrowest, cell_len(name) // len(lines)), -1):
        narrower = wrap(name, width, MOST_LINES + 1)
        if len(narrower) != len(lines):
            break
        lines = narrower
    return lines
