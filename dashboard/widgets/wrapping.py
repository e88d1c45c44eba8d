"""Column widths and a row height at which a table's longest texts can be read whole."""

import math
import statistics
import unicodedata
from collections.abc import Mapping
from typing import Any

import pandas as pd

# In pixels. Streamlit tells the script no width, so texts are judged by the kinds of letter in them.
SMALL_LETTER, CAPITAL, WIDE_LETTER, PADDING, LINE = 5.7, 7.8, 13.2, 20, 18.5
PAGE_WIDTH = 1240
LONG_TEXT = 390  # Left to itself, Streamlit makes no column much wider.
NARROWEST = 200
FIGURE_WIDTH = 95
LEAST_HEIGHT = 64  # Streamlit wraps text only in rows taller than 4 rem.
HEADER, TABLE_HEIGHT = 38, 420
MEASURED_ROWS = 9
RAGGED = 1.12  # A line ends where a word does.


def wrapped(frame: pd.DataFrame, columns: Mapping[str, Any], room: int = PAGE_WIDTH) -> dict[str, Any]:
    """Keywords for `st.dataframe` or `st.data_editor`: the `column_config`, with taller rows if a text needs them.

    Args:
        frame: What is shown.
        columns: Its `column_config`. A text's width that is given in pixels grows or shrinks as needed.
        room: About how wide the table is on a laptop.

    Example:
        >>> wrapped(pd.DataFrame({"note": ["Short."]}), {})
        {'column_config': {}}
        >>> wrapped(pd.DataFrame({"note": ["Long. " * 40]}), {})["row_height"] >= LEAST_HEIGHT
        True
    """
    configs = {str(name): columns.get(str(name), {}) for name in frame}
    shown = {name: _as_config(config) for name, config in configs.items() if config is not None}
    needs = {str(name): _longest(cells) for name, cells in frame.items() if _is_text(cells, shown.get(str(name)))}
    figures = sum(_given_width(config) or FIGURE_WIDTH for name, config in shown.items() if name not in needs)
    widths = _shared_out(needs, room - figures)
    resized = {
        name: shown[name] | {"width": round(width)}
        for name, width in widths.items()
        if width > LONG_TEXT or width < needs[name] or (_given_width(shown[name]) or _own_width(frame[name])) < width
    }
    options: dict[str, Any] = {"column_config": {**columns, **resized}}
    lines = max((_lines(needs[name], width) for name, width in widths.items()), default=1)
    if lines > 1:
        row = max(LEAST_HEIGHT, round(LINE * lines + 8))
        options |= {"row_height": row, "height": HEADER + min(row * len(frame), max(TABLE_HEIGHT, 2 * row))}
    return options


def _shared_out(needs: Mapping[str, float], room: float) -> dict[str, float]:
    """A width for each text. If all do not fit on one line, the long ones share what the short ones leave."""
    if sum(needs.values()) <= room or (max(needs.values(), default=0) <= LONG_TEXT and room < NARROWEST):
        return dict(needs)  # In the second case the figures alone fill the room, so the table scrolls anyway.
    widths, long = dict(needs), sorted((name for name in needs if needs[name] > NARROWEST), key=needs.__getitem__)
    left = room - sum(need for name, need in needs.items() if name not in long)
    for position, name in enumerate(long):
        share = left * needs[name] / sum(needs[other] for other in long[position:])
        widths[name] = min(needs[name], max(share, NARROWEST))
        left -= widths[name]
    return widths


def _as_config(column: Any) -> dict[str, Any]:
    return {"label": column} if isinstance(column, str) else dict(column or {})


def _given_width(config: Mapping[str, Any]) -> int:
    width = config.get("width")
    return width if isinstance(width, int) else 0


def _is_text(cells: "pd.Series[Any]", config: Mapping[str, Any] | None) -> bool:
    if config is None or config.get("type_config", {}).get("type", "text") != "text":
        return False
    return pd.api.types.infer_dtype(cells) in ("string", "categorical")


def _own_width(cells: "pd.Series[Any]") -> float:
    """The most that Streamlit gives a column. It measures the first rows, and ignores texts of twice their mean."""
    widths = [_width(str(cell)) + PADDING for cell in cells.head(MEASURED_ROWS).dropna()]
    return max((width for width in widths if width < 2 * statistics.fmean(widths)), default=0)


def _longest(cells: "pd.Series[Any]") -> float:
    texts = sorted(map(str, cells.dropna().unique()), key=lambda text: len(text.encode()))
    return max(map(_width, texts[-20:]), default=0) + PADDING


def _width(text: str) -> float:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    capitals = sum(letter.isupper() or letter in "mw%" for letter in text)
    return WIDE_LETTER * wide + CAPITAL * capitals + SMALL_LETTER * (len(text) - wide - capitals)


def _lines(need: float, width: float) -> int:
    return 1 if need <= width else math.ceil((need - PADDING) * RAGGED / (width - PADDING))
