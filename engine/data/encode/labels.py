"""What to call the bins of a number column."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR
from itertools import pairwise

import numpy as np

from engine.data.columns.column import Numbers
from engine.data.encode.bins import bin_edges, is_lone_extreme, outer_limits
from engine.data.encode.rounding import rounded_within
from engine.text import spell


def range_labels(column: Numbers, cuts: Sequence[float], exact: bool = False) -> list[str]:
    """Each bin's range, such as "2.5 to 4"; a bin that holds one value is called by it.

    The two outer ends are rounded outward, unless they are to be `exact`: the largest value may be someone's salary.
    """
    values = column.tally[0]
    limits = outer_limits(column, cuts)
    labels = []
    after_single = True  # The first bin, like one that follows a lone value, starts at its own lowest value.
    ends = zip(pairwise(bin_edges(column, cuts)), [values.item(0), *cuts], [*cuts, values.item(-1)], strict=True)
    for position, ((start, stop), low, high) in enumerate(ends):
        tolerance = 0 if column.whole else (high / 2 - low / 2) / 50
        if position == 0:
            low = rounded_within(low, tolerance, ROUND_FLOOR) if exact else limits[0]
        elif after_single and stop > start:
            lowest = rounded_within(values.item(start), tolerance, ROUND_FLOOR)
            if lowest > low:
                low = lowest
            elif exact or column.whole:
                low = values.item(start)
        elif column.whole and math.floor(low) < math.floor(high):
            low = np.floor(low) + 1
        if position == len(cuts):
            high = rounded_within(high, tolerance, ROUND_CEILING) if exact else limits[1]
        elif column.whole and np.floor(high) >= low:
            high = np.floor(high)
        hidden = not exact and is_lone_extreme(column, start, stop)
        if hidden and position:
            low = cuts[-1] + 1 if column.whole and cuts[-1].is_integer() else cuts[-1]
        after_single = stop - start == 1 and not (hidden and low < high)
        labels.append(spell(values.item(start)) if after_single else f"{spell(low)} to {spell(high)}")
    return labels


def open_labels(cuts: Sequence[float]) -> list[str]:
    """Labels for the user's own cuts, which are the same whatever the data."""
    inner = (f"{spell(low)} to {spell(high)}" for low, high in pairwise(cuts))
    return [f"up to {spell(cuts[0])}", *inner, f"over {spell(cuts[-1])}"]
