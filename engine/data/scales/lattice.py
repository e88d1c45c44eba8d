"""Tell the centres of a grid's cells from scattered points."""

import numpy as np

from engine.data.columns.column import Numbers
from engine.libraries import pd

_SLACK = 0.05  # Of a cell. Centres are often written with few decimals.
_LEAST_FILL = 0.1  # Points that were rounded to whole metres lie on a lattice too, but leave it nearly empty.


def spacing(axis: Numbers) -> float | None:
    """The step of which all differences between the values are multiples."""
    values = axis.tally[0]
    if len(values) < 2:
        return None
    gaps = np.diff(values)
    extent = values[-1] - values[0]
    single = gaps[gaps < 1.5 * gaps.min()].mean()
    if extent > single * 2**31:
        return None
    step = extent / np.rint(gaps / single).sum()
    steps = (values - values[0]) / step
    return float(f"{step:.12g}") if np.abs(steps - np.rint(steps)).max() <= _SLACK else None


def places_held(x: Numbers, y: Numbers) -> int:
    """How many different places the rows have."""
    pairs = x.values + 1j * y.values
    return len(pd.unique(pairs[~np.isnan(pairs)]))


def cell_of(x: Numbers, y: Numbers) -> tuple[float, float] | None:
    """The width and height of the cells, if the places are those of a grid."""
    if x.distinct * y.distinct * _LEAST_FILL > len(x):
        return None
    width, height = spacing(x), spacing(y)
    if width is None or height is None:
        return None
    cells = (np.ptp(x.tally[0]) / width + 1) * (np.ptp(y.tally[0]) / height + 1)
    return (width, height) if places_held(x, y) >= _LEAST_FILL * cells else None
