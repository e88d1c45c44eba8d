"""Counting: sort the rows into one family's cells, then count every state of every variable in each cell.

A row is kept as one bit for each state of each variable (a *lane*). Adding up the rows of a cell therefore
counts all possible further parents at once, in time that does not depend on the size of their tables.

Weights are whole numbers too, so that sums do not depend on their order. A count is one already, and survey weights
are counted in fine *parts* of a case.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import as_int, inlined_kernel, inner_kernel, lean_kernel
from engine.model.weights import Weights
from engine.settings.search import MAX_PARENTS
from engine.structure.lanes import LANES, MAX_BATCH, add_lanes, add_light_row, add_weighted_lanes, bit_of_lane

MAX_CELLS = 1 << 20  # No family with a larger table is ever considered.
MAX_VARIABLES = 2048
BLOCK_ROWS = 1 << 15  # About as many as stay in the processor's cache.
LONG_ROWS = 4 * BLOCK_ROWS  # A longer table is read once from end to end, and not cell by cell.
MOST_COUNTS = 1 << 23  # Cells times lanes, for that to pay.
ROWS_FOR_EACH_CELL = 16  # Likewise.
LIGHT = 127  # Two such weights fit in a byte.
MOST_PARTS = 1 << 28  # Of survey weights in all. A resample may hold several times as many.

# A variable with its parents. `watched` has a bit for each variable whose arrival or loss would change them.
FAMILY = np.dtype(
    [
        ("score", np.int64),
        ("child", np.int32),
        ("size", np.int32),
        ("parents", np.int32, (MAX_PARENTS,)),
        ("watched", np.int64, (MAX_VARIABLES // 64,)),
    ],
    align=True,
)
Family = np.void

_LANE_MASKS = np.array([1 << bit_of_lane(lane) for lane in range(LANES)], np.uint64)


class Rows(NamedTuple):
    """A table of p variables and n rows, in both of the layouts that counting reads."""

    codes: NDArray[np.uint8]  # (p, n)
    one_hot: NDArray[np.uint64]  # (n, lanes / 64)
    states: NDArray[np.int64]  # (p,)
    first_lane: NDArray[np.int64]  # (p + 1,)
    totals: NDArray[np.uint32]  # The weight in each lane.
    weights: NDArray[np.uint32]  # (n,), in parts. Empty if each row is one case.
    squares: NDArray[np.uint32]  # (n,): the squares of survey weights, in parts. Otherwise empty.
    parts: int  # In one case.
    cases: int  # How many things were observed.
    guessed: NDArray[np.bool_]  # (p, n): the cells whose states were drawn. Empty if there are none.

    @property
    def total(self) -> int:
        """The weight of all the rows, in parts."""
        return int(self.totals[: self.first_lane[1]].sum())

    @property
    def worth(self) -> float:
        """The n of every score and test: the cases, or with survey weights their effective number."""
        return self.total / self.parts

    @property
    def has_counts(self) -> bool:
        return len(self.weights) > 0 and len(self.squares) == 0


class Cells(NamedTuple):
    """Working space: the rows, grouped by the cell of one family's table that they fall in."""

    bucket_of: NDArray[np.uint32]
    rows: NDArray[np.uint32]
    starts: NDArray[np.uint32]  # For each bucket.
    sizes: NDArray[np.uint32]  # The weight in each cell.
    ends: NDArray[np.uint32]  # Where each cell's stretch of `rows` ends.
    by_lane: NDArray[np.uint32]  # For each lane of each cell. Empty unless the table is long.
    recent: NDArray[np.uint8]  # What has yet to be added to `by_lane`.


def pack_rows(
    codes: NDArray[np.uint8],
    states: NDArray[np.int64],
    weights: Weights | None = None,
    guessed: NDArray[np.bool_] | None = None,
) -> Rows:
    first_lane = np.concatenate(([0], np.cumsum(states)))
    words = -(-int(first_lane[-1]) // LANES)
    one_hot = np.zeros((codes.shape[1], words), np.uint64)
    codes, totals, none = (
        np.require(codes, np.uint8, ["C", "W"]),
        np.zeros(words * LANES, np.uint32),
        np.empty(0, np.uint32),
    )
    guessed = np.empty((0, 0), np.bool_) if guessed is None else np.require(guessed, np.bool_, ["C", "W"])
    rows = Rows(codes, one_hot, states, first_lane, totals, none, none, parts=1, cases=len(one_hot), guessed=guessed)
    if weights:
        in_parts, parts = weights.in_parts(MOST_PARTS)
        rows = rows._replace(weights=in_parts, parts=parts, cases=weights.cases)
        if weights.survey:
            rows = rows._replace(squares=np.ceil(np.square(in_parts, dtype=np.float64) / parts).astype(np.uint32))
    _fill_one_hot(rows, np.arange(codes.shape[1], dtype=np.uint32))
    return rows


def take_rows(rows: Rows, chosen: NDArray[np.intp], counts: NDArray[np.int64] | None = None) -> Rows:
    """The chosen rows with their weights. Unless those are a survey's, `counts` may replace them, 0 included."""
    weights, squares = (own.take(chosen) if len(own) else own for own in (rows.weights, rows.squares))
    if counts is not None:
        chosen, weights = chosen[counts > 0], counts[counts > 0].astype(np.uint32)
    taken = rows._replace(
        codes=rows.codes.take(chosen, axis=1),
        one_hot=rows.one_hot.take(chosen, axis=0),
        totals=rows.totals.copy(),
        weights=weights,
        squares=squares,
        cases=int(weights.sum()) if rows.has_counts or counts is not None else len(chosen),
        guessed=rows.guessed.take(chosen, axis=1) if len(rows.guessed) else rows.guessed,
    )
    count_lanes(taken.one_hot, weights, np.arange(len(chosen), dtype=np.uint32), taken.totals)
    return taken


def take_drawn_rows(rows: Rows, drawn: NDArray[np.intp]) -> Rows:
    """Rows that were drawn with replacement. A long table keeps each once, with a count: a third less to read."""
    if len(rows.weights) or len(drawn) <= 2 * LONG_ROWS:
        return take_rows(rows, drawn)
    counts = np.bincount(drawn)
    return take_rows(rows, np.arange(len(counts)), counts)


def observed_lanes(rows: Rows) -> NDArray[np.uint64]:
    """`rows.one_hot`, with no bit for a cell that was guessed."""
    one_hot = rows.one_hot.copy()
    for variable, guessed in enumerate(rows.guessed):
        chosen = np.flatnonzero(guessed)
        lanes = rows.first_lane[variable] + rows.codes[variable, chosen]
        one_hot[chosen, lanes // LANES] ^= _LANE_MASKS[lanes % LANES]
    return one_hot


def content_order(rows: Rows) -> NDArray[np.intp]:
    """An order of the rows that depends only on what they hold, so that samples ignore the order in the file."""
    digest = np.zeros(len(rows.one_hot), np.uint64)
    for words in (np.hstack([rows.one_hot, observed_lanes(rows)]) if len(rows.guessed) else rows.one_hot).T:
        digest ^= words
        for _ in range(2):
            digest *= np.uint64(0x9E3779B97F4A7C15)
            digest ^= digest >> np.uint64(29)
    return np.lexsort((rows.weights, digest)) if len(rows.weights) else np.argsort(digest)


def new_cells(rows: int) -> Cells:
    counts = MOST_COUNTS if rows > LONG_ROWS else 0
    bucket_of, grouped = np.empty((2, rows), np.uint32)
    starts, sizes, ends = (np.empty(MAX_CELLS, np.uint32) for _ in range(3))
    recent = np.empty(counts + LANES, np.uint8)
    aligned = -recent.ctypes.data % LANES if counts else 0  # Adding across two cache lines takes twice as long.
    return Cells(bucket_of, grouped, starts, sizes, ends, np.empty(counts, np.uint32), recent[aligned:])


def new_families(variables: int) -> NDArray[np.void]:
    families = np.zeros(variables, FAMILY)
    families["child"] = np.arange(variables)
    return families


@lean_kernel
def _fill_one_hot(rows: Rows, every_row: NDArray[np.uint32]) -> None:
    block = 512  # Rows that stay in the processor's cache while every variable visits them.
    for start in range(0, len(every_row), block):
        words = rows.one_hot[start : start + block]
        for variable in range(len(rows.states)):
            codes = rows.codes[variable, start : start + block]
            first = np.uint32(rows.first_lane[variable])
            for row in range(len(codes)):
                lane = np.uint32(first + codes[row])
                words[row, np.uint32(lane >> 6)] |= _LANE_MASKS[lane & 63]
    count_lanes(rows.one_hot, rows.weights, every_row, rows.totals)


@lean_kernel
def count_lanes(
    one_hot: NDArray[np.uint64], weights: NDArray[np.uint32], rows: NDArray[np.uint32], counts: NDArray[np.uint32]
) -> None:
    """How many of `rows` have each state of each variable; or their weight, unless `weights` is empty."""
    for lane in range(len(counts)):
        counts[lane] = 0
    _add_rows(one_hot, weights, rows, counts)


@inlined_kernel
def _add_rows(
    one_hot: NDArray[np.uint64], weights: NDArray[np.uint32], rows: NDArray[np.uint32], counts: NDArray[np.uint32]
) -> None:
    for start in range(0, len(rows), MAX_BATCH):
        batch = rows[start : start + MAX_BATCH]
        for column in range(one_hot.shape[1]):
            if len(weights):
                add_weighted_lanes(one_hot, column, batch, counts, weights)
            else:
                add_lanes(one_hot, column, batch, counts)


@inlined_kernel
def rows_in(cells: Cells, cell: int) -> NDArray[np.uint32]:
    return cells.rows[cells.ends[cell - 1] if cell else np.uint32(0) : cells.ends[cell]]


@inner_kernel
def table_size(states: NDArray[np.int64], family: Family) -> int:
    size = states[family["child"]]
    for slot in range(family["size"]):
        size *= states[family["parents"][slot]]
    return int(size)


@inner_kernel
def _find_buckets(rows: Rows, family: Family, start: int, spread: int, bucket_of: NDArray[np.uint32]) -> None:
    """The cell of each row from `start` on, in which the child varies fastest. A cell has `spread` buckets."""
    stride, stop = np.uint32(spread), start + len(bucket_of)
    codes = rows.codes[family["child"], start:stop]
    for row in range(len(bucket_of)):
        bucket_of[row] = np.uint32(np.uint32(row) & np.uint32(stride - 1)) + np.uint32(stride * codes[row])
    stride = np.uint32(stride * rows.states[family["child"]])
    for slot in range(family["size"]):
        codes = rows.codes[family["parents"][slot], start:stop]
        for row in range(len(bucket_of)):
            bucket_of[row] += stride * codes[row]
        stride = np.uint32(stride * rows.states[family["parents"][slot]])


@inner_kernel
def group_rows(rows: Rows, family: Family, cells: Cells, start: int, stop: int) -> int:
    """Counting-sort a stretch of rows by their cell. Returns the number of cells."""
    bucket_of, starts, size = cells.bucket_of[start:stop], cells.starts, table_size(rows.states, family)
    # Rows that bump the same counter wait for each other, so a small table deals them out to 8 buckets a cell.
    spread = np.uint32(8 if size <= 256 else 1)
    _find_buckets(rows, family, start, as_int(spread), bucket_of)
    for bucket in range(size * spread):
        starts[bucket] = 0
    for row in range(len(bucket_of)):
        starts[bucket_of[row]] += 1
    filled = 0
    for cell in range(size):
        first = filled
        for bucket in range(np.uint32(cell * spread), np.uint32((cell + 1) * spread)):
            starts[bucket], filled = filled, filled + starts[bucket]
        cells.sizes[cell], cells.ends[cell] = filled - first, filled
    for row in range(len(bucket_of)):
        own = bucket_of[row]
        place = starts[own]
        cells.rows[place], starts[own] = start + row, place + 1
    if len(rows.weights):
        for cell in range(size):
            weight = 0
            for row in rows_in(cells, cell):
                weight += rows.weights[row]
            cells.sizes[cell] = weight
    return size


@inlined_kernel
def count_cells(rows: Rows, family: Family, cells: Cells, with_lanes: bool | np.bool_) -> int:
    """Set `cells.sizes`, and return how many there are. `lanes_in` may follow if this was asked `with_lanes`."""
    if len(cells.by_lane):
        _count_long_table(rows, family, cells, with_lanes)
        return table_size(rows.states, family)
    return group_rows(rows, family, cells, as_int(0), len(rows.one_hot))


@inlined_kernel
def lanes_in(rows: Rows, cells: Cells, size: int, cell: int, space: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The weight in each lane of one of `size` cells. It may be written to `space`."""
    if _all_at_once(rows, cells, size):
        return cells.by_lane[cell * len(space) : (cell + 1) * len(space)]
    count_lanes(rows.one_hot, rows.weights, rows_in(cells, cell), space)
    return space


@inlined_kernel
def _all_at_once(rows: Rows, cells: Cells, size: int) -> bool:
    return size * len(rows.totals) <= len(cells.by_lane) and size * ROWS_FOR_EACH_CELL <= len(rows.one_hot)


@inner_kernel
def _count_long_table(rows: Rows, family: Family, cells: Cells, with_lanes: bool | np.bool_) -> None:
    """Rows with survey weights are left grouped too, since their squares may be wanted."""
    size = table_size(rows.states, family)
    at_once = with_lanes and _all_at_once(rows, cells, size)
    if not with_lanes or (at_once and len(rows.squares) == 0 and _are_light(rows.weights)):
        _count_row_by_row(rows, family, cells, size, len(rows.totals) if with_lanes else 0)
        return
    if at_once:
        _count_in_blocks(rows, family, cells, cells.by_lane[: size * len(rows.totals)])
    group_rows(rows, family, cells, as_int(0), len(rows.one_hot))


@inlined_kernel
def _are_light(weights: NDArray[np.uint32]) -> bool:
    heaviest = np.uint32(0)
    for row in range(len(weights)):
        heaviest = max(heaviest, weights[row])
    return bool(heaviest <= LIGHT)


@inlined_kernel
def _count_row_by_row(rows: Rows, family: Family, cells: Cells, size: int, lanes: int) -> None:
    """Add each row to its cell, with no sorting. Lanes are counted in bytes, so that the cache holds more cells."""
    sizes, by_lane, recent = cells.sizes, cells.by_lane[: size * lanes], cells.recent[: size * lanes]
    for cell in range(size):
        sizes[cell] = 0
    for index in range(len(by_lane)):
        by_lane[index], recent[index] = 0, 0
    stretch = 2048  # Rows whose cells stay in the fastest cache.
    for start in range(0, len(rows.one_hot), stretch):
        cell_of = cells.bucket_of[: min(stretch, len(rows.one_hot) - start)]
        weights = rows.weights[start : start + stretch]
        _find_buckets(rows, family, start, as_int(1), cell_of)
        if lanes == 0:
            for row in range(len(cell_of)):
                sizes[cell_of[row]] += weights[row] if len(weights) else np.uint32(1)
            continue
        for row in range(len(cell_of)):
            own, weight = cell_of[row], as_int(weights[row]) if len(weights) else 1
            before, first = sizes[own], own * lanes
            sizes[own] = before + weight
            add_light_row(rows.one_hot, start + row, recent, first, weight)
            if (before & LIGHT) + weight > LIGHT:
                _carry(recent[first : first + lanes], by_lane[first : first + lanes])
    _carry(recent, by_lane)


@inner_kernel
def _carry(recent: NDArray[np.uint8], counts: NDArray[np.uint32]) -> None:
    for index in range(len(recent)):
        counts[index] += recent[index]
        recent[index] = 0


@inlined_kernel
def _count_in_blocks(rows: Rows, family: Family, cells: Cells, by_cell: NDArray[np.uint32]) -> None:
    """`count_lanes` for every cell, one after another in `by_cell`.

    One cell's rows lie all over a long table, so fetching them cell by cell would wait on memory for each.
    """
    lanes = len(rows.totals)
    for index in range(len(by_cell)):
        by_cell[index] = 0
    for start in range(0, len(rows.one_hot), BLOCK_ROWS):
        # Reading the block in order fills the cache at full speed. The store keeps the compiler from skipping it.
        block, any_bits = rows.one_hot[start : start + BLOCK_ROWS], np.uint64(0)
        for row in range(len(block)):
            any_bits |= block[row, 0] | block[row, -1]
        cells.starts[0] = any_bits
        for cell in range(group_rows(rows, family, cells, start, start + BLOCK_ROWS)):
            _add_rows(rows.one_hot, rows.weights, rows_in(cells, cell), by_cell[cell * lanes : (cell + 1) * lanes])


@inner_kernel
def toggle_parent(family: Family, variable: int) -> None:
    """Remove `variable` from the parents if it is one, else add it."""
    parents = family["parents"]
    for slot in range(family["size"]):
        if parents[slot] == variable:
            family["size"] -= 1
            parents[slot] = parents[family["size"]]
            return
    parents[family["size"]] = variable
    family["size"] += 1


@inner_kernel
def has_parent(family: Family, variable: int) -> bool:
    found = False
    for slot in range(family["size"]):
        found |= family["parents"][slot] == variable
    return found


@inner_kernel
def has_bit(bits: NDArray[np.int64], index: int) -> bool:
    return bool(bits[index >> 6] >> (index & 63) & 1)


@inner_kernel
def set_bit(bits: NDArray[np.int64], index: int) -> None:
    bits[index >> 6] |= 1 << (index & 63)
