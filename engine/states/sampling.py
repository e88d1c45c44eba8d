"""Some of a table's rows, picked by what they hold so that the order of the rows has no effect."""

from typing import NamedTuple

import numpy as np

from engine.data.columns.column import Integers, Numbers, weights_of
from engine.data.columns.understand import Columns
from engine.libraries import pd
from engine.model.weights import Weights, count_positions, evenly_spaced


class Selection(NamedTuple):
    """Some of a table's rows. Where rows have counts, these may be only some of each row's cases."""

    rows: Integers
    weights: Weights | None = None

    @classmethod
    def of_counts(cls, rows: Integers, counts: Integers) -> "Selection":
        """So many cases of each row, which may be none."""
        return cls(rows[counts > 0], Weights(counts[counts > 0].astype(np.float64), "counts"))

    @property
    def counts(self) -> Integers | None:
        return self.weights.repeats if self.weights else None


def spread_rows(columns: Columns, count: int) -> Selection:
    """So many distinct cases, or all if there are no more."""
    rows, weights = max(map(len, columns.values())), weights_of(columns)
    cases = weights.cases if weights else rows
    if cases <= count:
        return Selection(np.arange(rows), weights)
    order, spaced = order_by_content(columns), evenly_spaced(cases, count)
    if weights is None:
        return Selection(np.sort(order[spaced]))
    if weights.repeats is None:
        return Selection(order[spaced], weights.take(order[spaced]))
    return Selection.of_counts(order, count_positions(weights.repeats[order], spaced))


def order_by_content(columns: Columns) -> Integers:
    digest, weights = np.zeros(max(map(len, columns.values())), np.uint64), weights_of(columns)
    for name in sorted(columns):
        column = columns[name]
        if isinstance(column, Numbers):
            digest ^= column.values.view(np.uint64)
        else:
            digest ^= pd.util.hash_array(np.array([*column.labels, ""], object))[column.codes]
        digest ^= digest >> np.uint64(32)
        digest *= np.uint64(0x9E3779B97F4A7C15)
    return np.lexsort((weights.given, digest)) if weights else np.argsort(digest)
