"""Rows that are copies of each other, as when a file was appended to itself or a join multiplied its rows.

Copies pass for fresh evidence, and so link columns that have nothing to do with each other. But rows repeat by chance
too. Chance repeats the commonest rows, and makes others that are nearly the same. It does not repeat rows that are
unlike all others, nor every row the same number of times.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.data.columns.column import Column, Integers, Mask, Numbers

Hashes = NDArray[np.uint64]

_FEWEST_COPIED = 30  # Different rows. Fewer may be the cells of a small cross-table, written out.
_FEWEST_COLUMNS = 3  # Two may be a category and what always goes with it.
_NEARLY_ALL = 0.98
_HARMFUL_EFFECT = 1.25  # The design effect from which copies begin to make links.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def copies_of(columns: Mapping[str, Column]) -> Integers | None:
    """How many rows each one stands for, which is 0 for a copy. None if copies are too few to matter."""
    varied = [columns[name] for name in sorted(columns, key=lambda name: (-columns[name].distinct, name))]
    rows = len(varied[0])
    if len(varied) < _FEWEST_COLUMNS or varied[0].distinct >= _NEARLY_ALL * rows:
        return None
    one_half = _hashes(varied[0::2])
    if np.count_nonzero(np.diff(np.sort(one_half))) >= _NEARLY_ALL * rows:
        return None
    other_half = _hashes(varied[1::2])
    whole = _mixed(one_half) + other_half
    order = np.argsort(whole, kind="stable")
    starts = np.flatnonzero(np.append(True, np.diff(whole[order])))
    first, sizes = order[starts], np.diff(starts, append=rows)
    if np.count_nonzero(sizes > 1) < _FEWEST_COPIED:
        return None
    copies = np.full(len(sizes), np.gcd.reduce(sizes))
    unlike = _alone(one_half[first]) & _alone(other_half[first])
    if np.count_nonzero(sizes[unlike] > copies[unlike]) >= _FEWEST_COPIED:
        copies[unlike] = sizes[unlike]
    if (copies * sizes).sum() < _HARMFUL_EFFECT * rows:
        return None
    step, earlier = copies.repeat(sizes), np.arange(rows) - starts.repeat(sizes)
    standing_for = np.empty(rows, np.int64)
    standing_for[order] = np.where(earlier % step, 0, step)
    return standing_for


def _hashes(columns: Sequence[Column]) -> Hashes:
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes *= _MIXER
        if isinstance(column, Numbers):
            hashes += _mixed(np.where(column.blank, np.nan, column.values + 0.0).view(np.uint64))  # -0 + 0 is 0.
        else:
            hashes += column.codes.astype(np.uint64)
    return hashes


def _mixed(bits: Hashes) -> Hashes:
    """Round numbers differ in their high bits alone, which a product would lose."""
    product = (bits ^ (bits >> np.uint64(32))) * _MIXER
    return product ^ (product >> np.uint64(32))


def _alone(hashes: Hashes) -> Mask:
    _, kinds, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    return np.asarray(sizes[kinds] == 1)
