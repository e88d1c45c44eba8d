"""The core that every search shares: for a family, the one-parent changes worth making, best first, cached."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import inlined_kernel, inner_kernel
from engine.structure.counting import MAX_VARIABLES, Cells, Family, Rows, has_parent, new_cells, table_size
from engine.structure.scores import Criterion, Scratch, new_scratch, score_family

FORBIDDEN, FREE, REQUIRED = range(3)
WORK_BETWEEN_CHECKS = 250_000_000  # About a twentieth of a second; then a kernel returns, to allow a cancel.

_VARIABLE_BITS = (MAX_VARIABLES - 1).bit_length()
_MOVES_PER_ENTRY = 16
_KEYS = np.random.default_rng(0).integers(1, 1 << 63, (2, MAX_VARIABLES))
_ENTRY = np.dtype([("key", np.int64), ("score", np.int64), ("start", np.int32), ("stop", np.int32)], align=True)
_USAGE = np.dtype([(name, np.int64) for name in ("entries", "moves", "work", "surcharge")])


class Problem(NamedTuple):
    """What a search may read. It never changes, so threads share it."""

    rows: Rows
    criterion: Criterion
    rules: NDArray[np.uint8]  # [child, parent]: FORBIDDEN, FREE or REQUIRED.
    max_parents: int
    min_gain: int


class Scorer(NamedTuple):
    """A problem, with one search's own working space and cache."""

    problem: Problem
    cells: Cells
    scratch: Scratch
    entries: NDArray[np.void]  # An open-addressed hash table of families.
    moves: NDArray[np.int64]
    usage: NDArray[np.void]  # One record. Order search adds its `surcharge` to each link's price, outside the cache.


def new_scorer(problem: Problem, families: int) -> Scorer:
    """A scorer that can remember about this many families."""
    slots = 1 << (2 * families).bit_length()
    moves = np.empty(slots * _MOVES_PER_ENTRY + MAX_VARIABLES, np.int64)
    cells = new_cells(problem.rows.codes.shape[1])
    return Scorer(problem, cells, new_scratch(problem.rows), np.zeros(slots, _ENTRY), moves, np.zeros(1, _USAGE))


@inner_kernel
def gain_of(move: int) -> int:
    return move >> _VARIABLE_BITS


@inner_kernel
def variable_of(move: int) -> int:
    """The variable that a move adds to the parents, or takes from them."""
    return ~move & (MAX_VARIABLES - 1)


@inlined_kernel
def look_up(scorer: Scorer, family: Family) -> tuple[int, int]:
    """Set the family's score, and find its stretch of `scorer.moves`, which holds until the next look-up.

    The moves are the additions that gain and all the removals, as far as the rules allow them.
    Most families are known. Pasting this in spares them a call, which would copy every field of the scorer.
    """
    key = _KEYS[0, family["child"]]
    for slot in range(family["size"]):
        key ^= _KEYS[1, family["parents"][slot]]
    entries, usage = scorer.entries, scorer.usage[0]
    if 2 * usage["entries"] > len(entries) or usage["moves"] + MAX_VARIABLES > len(scorer.moves):
        usage["entries"] = usage["moves"] = 0
        for slot in range(len(entries)):
            entries[slot]["key"] = 0
    slot = key & (len(entries) - 1)
    while entries[slot]["key"] != key and entries[slot]["key"] != 0:
        slot = (slot + 1) & (len(entries) - 1)
    entry = entries[slot]
    if entry["key"] == 0:
        entry["key"], entry["start"] = key, usage["moves"]
        entry["score"] = _list_moves(scorer, family)
        entry["stop"] = usage["moves"]
        usage["entries"] += 1
    usage["work"] += 200
    family["score"] = entry["score"]
    return int(entry["start"]), int(entry["stop"])


@inlined_kernel
def score_afresh(scorer: Scorer, family: Family) -> int:
    """Count and score a family, leaving all its neighbours' scores in `scorer.scratch.toggled`."""
    problem, rows = scorer.problem, scorer.problem.rows
    count, words = rows.cases, rows.one_hot.shape[1]  # By cases, so that counts get the search that their rows would.
    scorer.usage[0]["work"] += count * (2 + words) + 4 * min(table_size(rows.states, family), count) * len(rows.totals)
    return score_family(
        rows, problem.criterion, family, scorer.cells, scorer.scratch, family["size"] < problem.max_parents
    )


@inner_kernel
def _list_moves(scorer: Scorer, family: Family) -> int:
    usage, rules = scorer.usage[0], scorer.problem.rules[family["child"]]
    score, start = score_afresh(scorer, family), usage["moves"]
    for variable in range(len(rules)):
        gain = scorer.scratch.toggled[variable] - score
        if rules[variable] == FREE and (gain > 0 or has_parent(family, variable)):
            # One number that sorts by gain, and among equal gains puts the first variable first.
            scorer.moves[usage["moves"]] = (gain << _VARIABLE_BITS) | (MAX_VARIABLES - 1 - variable)
            usage["moves"] += 1
    _sort_falling(scorer.moves[start : usage["moves"]])
    return score


@inner_kernel
def _sort_falling(values: NDArray[np.int64]) -> None:
    """Shell sort: the lists are short, and numba's own sort allocates."""
    gap = len(values)
    while gap > 1:
        gap = (gap + 1) // 3
        for index in range(gap, len(values)):
            value, place = values[index], index
            while place >= gap and values[place - gap] < value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
