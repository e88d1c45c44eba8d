"""Totals and footnotes below a table."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from engine.data.columns.column import Mask, fold
from engine.data.columns.table import Text
from engine.data.words import words
from engine.libraries import pc

_FOOT_ROWS = 10


def find_footer(columns: list[pa.ChunkedArray], filled: Mask) -> dict[int, str]:
    """The rows that are no cases, and how each begins. `filled` marks the rows that are not empty."""
    last = np.flatnonzero(filled)[-_FOOT_ROWS - 1 :].tolist()
    openings: dict[int, str] = {}
    footer: dict[int, str] = {}
    for above, row in reversed(list(pairwise(last))):
        cells = {i: text for i, column in enumerate(columns) if (text := column[row].as_py().strip())}
        first, opening = next(iter(cells.items()))
        openings = {row: opening} | openings
        alone, total = len(cells) == 1 < len(columns), fold(opening).rstrip(":") in words("totals")
        set_off = row > above + 1 and filled[: above + 1].mean() > 0.9
        sums = [found for i in cells if (total or set_off) and (found := _adds_up(columns[i][: row + 1])) is not None]
        footnote = alone and (set_off or fold(opening).startswith(tuple(words("footnotes"))))
        summary = (set_off or any(sums)) if total else (set_off and any(sums) and all(sums))
        far = row > above + _FOOT_ROWS
        if (footnote or summary) and (far or not pc.any(pc.equal(columns[first][:row], opening)).as_py()):
            footer = openings
        if not (alone or total):
            break
    return footer


def _adds_up(cells: pa.ChunkedArray) -> bool | None:
    """Whether the last cell is the sum of those above it, but for rounding. None if that would prove nothing."""
    values = Text(cells).digits.with_point
    total, largest = np.nansum(values[:-1]), np.fmax.reduce(np.abs(values[:-1]), initial=0)
    if np.isnan(values[-1]) or abs(total) <= largest:
        return None
    return bool(np.isclose(total, values[-1], rtol=0.005, atol=0))
