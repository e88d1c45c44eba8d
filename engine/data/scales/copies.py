"""Rows that are copies of each other, as when a file was appended to itself or two exports overlap.

Copies pass for fresh evidence, and so link columns that have nothing to do with each other. But separate cases repeat
too, and merging those would lose evidence. So rows are copies only if they repeat as no random sample does.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.data.columns.column import Column, Integers, Mask, Numbers, take_rows, weights_of, with_weights
from engine.data.columns.understand import Columns
from engine.data.scales.placing import Positions
from engine.data.scales.weighing import Weighed
from engine.model.weights import Weights
from engine.settings.data import DataSettings
from engine.text import Note, weight_notes

Hashes = NDArray[np.uint64]

_FEWEST_COPIED = 30  # Different rows.
_FEWEST_COLUMNS = 3  # Two may be a category and what always goes with it.
_NEARLY_ALL = 0.98
_SPARSE = 1 / 3  # Of all the combinations. A balanced experiment, or a cross-table written out, fills more.
_MOST_UNEVEN = 6  # Heavier weights would take evidence from the other rows.
_BEYOND_CHANCE = 5
_HARMFUL_EFFECT = 1.25  # The design effect from which copies begin to make links.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def copies_note(notes: Mapping[str, list[Note]]) -> Note | None:
    return next((note for note in notes.get("", ()) if note.code in weight_notes.OF_COPIES), None)


def weighs_copies(notes: Mapping[str, list[Note]], weights: Weights | None) -> bool:
    """Whether these weights, of a study with these notes, say how many rows each one stands for."""
    return bool(weights and weights.kind == "survey" and copies_note(notes))


def merge_copies(
    tables: dict[str, Columns],
    positions: dict[str, Positions],
    settings: DataSettings,
    as_read: dict[str, Columns],
    later: bool,
) -> Weighed:
    """A row and its copies become one row, with their number as its survey weight. So every share stays as it was.

    They are looked for in the tables `as_read`. Rows that are added `later` must weigh as the earlier ones do.
    """
    merged, count = Weighed(dict(tables), dict(positions)), 0
    if settings.weights is not None or not settings.finds_counts or settings.cell_sizes:
        return merged
    for scale, columns in tables.items():
        if (standing_for := copies_of(as_read[scale])) is None:
            continue
        kept = np.flatnonzero(standing_for)
        sizes = standing_for[kept].astype(np.float64)
        weights = Weights(sizes, "survey") if np.ptp(sizes) else None
        if not (later and weights):
            merged.tables[scale] = with_weights(take_rows(columns, kept), weights)
            merged.positions[scale] = positions[scale].take(kept)
            count += len(standing_for) - len(kept)
    if count:
        unequal = any(map(weights_of, merged.tables.values()))
        merged.notes.append(Note.of("by_copies" if unequal else "equal_copies", count=count))
    return merged


def copies_of(columns: Columns) -> Integers | None:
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
    sizes = np.unique(whole, return_counts=True)[1]
    if len(sizes) < _FEWEST_COPIED or len(sizes) / math.prod(max(1, own.distinct) for own in varied) >= _SPARSE:
        return None
    copies, most = np.full(len(sizes), np.gcd.reduce(sizes)), _cliff(sizes)
    if copies[0] == 1 and not most:
        return None
    order, starts = np.argsort(whole, kind="stable"), sizes.cumsum() - sizes
    if copies[0] == 1:  # The replicates of an experiment have a cliff too, but share their settings with other rows.
        unlike = _alone(one_half[order[starts]]) & _alone(other_half[order[starts]])
        copies = np.where(unlike & (sizes <= most), sizes, 1)
    if (copies * sizes).sum() < _HARMFUL_EFFECT * rows:
        return None
    step, earlier = copies.repeat(sizes), np.arange(rows) - starts.repeat(sizes)
    standing_for = np.empty(rows, np.int64)
    standing_for[order] = np.where(earlier % step, 0, step)
    return standing_for


def _cliff(sizes: Integers) -> int:
    """The largest m such that many rows occur m times, and far too few m + 1 times; 0 if there is none.

    In a random sample of any population, the expected numbers n of such rows have m! n(m) log-convex in m.
    """
    seen = np.bincount(np.minimum(sizes, _MOST_UNEVEN + 2), minlength=_MOST_UNEVEN + 2).tolist()
    for times in range(_MOST_UNEVEN, 1, -1):
        least_next = times / (times + 1) * seen[times] ** 2 / (seen[times - 1] + 1)
        if seen[times] >= _FEWEST_COPIED and least_next >= _BEYOND_CHANCE * (seen[times + 1] + 1):
            return times
    return 0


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
