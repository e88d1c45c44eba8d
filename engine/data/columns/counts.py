"""Whether a column of whole numbers says how many cases each row stands for, or measures something.

A table of counts lists each combination of its other columns once. Rows of single cases repeat some by chance, or are
told apart by an identifier or a measurement.
"""

import math
from collections.abc import Mapping

import numpy as np

from engine.data.columns.choose import holds_dates
from engine.data.columns.column import Categories, Column, Integers, Mask, Numbers, fold
from engine.data.words import bare, ends_with, lines, words
from engine.libraries import pd

_FULL_SHARE = 0.75  # Of all the combinations. So many, each listed once, are a cross-table.
_EXPECTED_REPEATS = 5  # Where chance would repeat so many rows, it leaves none repeated in under one table in 100.


def are_whole(column: Column) -> bool:
    return isinstance(column, Numbers) and column.distinct > 0 and column.whole and column.tally[0][0] >= 0


def named_as_count(name: str) -> bool:
    return bare(name) in words("counts")


def named_beyond_doubt(name: str) -> bool:
    return bare(name) in lines("counts")[0].split("|")


def is_obvious_count(name: str, columns: Mapping[str, Column]) -> bool:
    """Its name and its table must both say so. "count" beside a plot or a year is what was seen there."""
    column = columns[name]
    if not (named_as_count(name) and are_whole(column)) or column.doubt:
        return False
    assert isinstance(column, Numbers)
    if column.tally[0][-1] <= 1:
        return False
    if named_beyond_doubt(name):
        return is_tabulated(name, columns, however_sparse=True)
    sampled = any(_names_a_sample(other, own) for other, own in columns.items())
    return not sampled and not column.blanks and is_tabulated(name, columns)


def is_tabulated(name: str, columns: Mapping[str, Column], however_sparse: bool = False) -> bool:
    """Whether the columns beside this one list each of their combinations once, and more surely than by chance.

    With `however_sparse`, it is enough that the values of each of those columns repeat.
    """
    by_products = table_by_products(name, columns)
    factors = [_codes(own) for other, own in columns.items() if other != name and other not in by_products]
    factors = [codes for codes in factors if codes.any()]
    rows = len(columns[name])
    if len(factors) < 2 or any(codes.max() + 1 == rows for codes in factors):
        return False
    combination = np.zeros(rows, np.int64)
    for codes in factors:
        combination = pd.factorize(combination * (codes.max() + 1) + codes)[0]
    if combination.max() + 1 < rows:
        return False
    if however_sparse and all(codes.max() < rows / 2 for codes in factors):
        return True
    if rows >= _FULL_SHARE * math.prod(int(codes.max()) + 1 for codes in factors):
        return True
    # The chance that two different rows agree in one column.
    agree = [float((counts * (counts - 1.0)).sum()) / (rows * (rows - 1)) for counts in map(np.bincount, factors)]
    return math.comb(rows, 2) * math.prod(agree) >= _EXPECTED_REPEATS


def table_by_products(name: str, columns: Mapping[str, Column]) -> list[str]:
    """The columns that a program adds beside its counts: row numbers, percentages and running totals."""
    counts = columns[name]
    if not isinstance(counts, Numbers) or counts.blanks or counts.distinct < 2:
        return []
    return [
        other
        for other, own in columns.items()
        if other != name and isinstance(own, Numbers) and not own.blanks and _follows_from(own, counts)
    ]


def margin_rows(name: str, columns: Mapping[str, Column]) -> Mask:
    """The rows of a cross-table that are labelled as totals, and that do add up its other rows."""
    counts = np.nan_to_num(columns[name].to_pandas().to_numpy(np.float64))
    factors = {other: own for other, own in columns.items() if isinstance(own, Categories)}
    margins = np.zeros(len(counts), np.bool_)
    totals = {other: marked for other, own in factors.items() if (marked := _labelled_total(own)).any()}
    if not totals:
        return margins
    marks = np.column_stack(list(totals.values()))
    inner = ~marks.any(axis=1)
    for pattern in np.unique(marks[~inner], axis=0):
        rows = (marks == pattern).all(axis=1)
        summed = {other for other, marked in zip(totals, pattern, strict=True) if marked}
        # A total may leave the columns that it sums over blank.
        kept = [own.codes for other, own in factors.items() if other not in summed and not own.blank[rows].all()]
        cells = np.unique(np.column_stack([np.zeros(len(counts)), *kept]), axis=0, return_inverse=True)[1]
        if np.array_equal(np.bincount(cells, counts * rows), np.bincount(cells, counts * inner)):
            margins |= rows
    return margins


def _labelled_total(column: Categories) -> Mask:
    """Beside a single other label, "all" is a value."""
    codes = [code for code, label in enumerate(column.labels) if fold(label) in words("totals")]
    return np.isin(column.codes, codes if column.distinct > 2 else [])


def _follows_from(column: Numbers, counts: Numbers) -> bool:
    values, total = column.values, counts.values.sum()
    if len(values) > 3 and np.array_equal(column.tally[0], np.arange(len(values)) + (values.min() > 0)):
        return True
    order = np.lexsort((-counts.values, values))
    values, shares = values[order], counts.values[order] / total
    digits = next((digits for digits in range(6) if np.allclose(values, values.round(digits), rtol=0)), 6)
    step = 10.0**-digits
    if values.max() < 10 * step:  # So coarse a column could come near to the shares by chance.
        return False
    restated = (own * whole for own in (shares, shares.cumsum()) for whole in (1, 100, total))
    return any(np.allclose(values, own, atol=0.51 * step) for own in restated)


def _names_a_sample(name: str, column: Column) -> bool:
    if bare(name) in words("sampling_units") or bare(name) in words("times") or holds_dates(name, column):
        return True
    return any(ends_with(name, kind) for kind in ("groups", "identifiers", "sampling_units"))


def _codes(column: Column) -> Integers:
    """From 0, with blanks as one more value."""
    return pd.factorize(column.values if isinstance(column, Numbers) else column.codes, use_na_sentinel=False)[0]
