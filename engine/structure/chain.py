"""The state of one order search, and its basic move: one variable slides to another place in the order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import as_int, inlined_kernel, inner_kernel
from engine.model.graph import Parents
from engine.structure.counting import Family, has_bit, has_parent, set_bit, toggle_parent
from engine.structure.moves import REQUIRED, Scorer, gain_of, look_up, variable_of
from engine.structure.result import families_of, random_order

# A slide that has lost this much score stops. Going on rarely wins it back, and counts many tables in vain.
GIVE_UP = 5.0
_MOVER, _PASSED = 1, 2
_STATE = np.dtype([(name, np.int64) for name in ("fitted", "cursor", "rounds", "best", "random")])


class Chain(NamedTuple):
    order: NDArray[np.int64]
    place: NDArray[np.int64]  # Twice each variable's position, which leaves odd numbers for one that is sliding.
    families: NDArray[np.void]
    stale: NDArray[np.bool_]  # Variables that are due another look.
    best_order: NDArray[np.int64]
    best_families: NDArray[np.void]
    mover_at: NDArray[np.void]  # By position: the sliding variable's family on arriving there,
    passed_at: NDArray[np.void]  # the family of the variable that it passed to get there,
    changed_at: NDArray[np.int64]  # and which of the two changed.
    follows: NDArray[np.bool_]  # For each variable: whether it is, or descends from, the one that may go last.
    state: NDArray[np.void]  # One record.


def new_chain(start: Parents, rng: np.random.Generator) -> Chain:
    order, families, state = np.array(random_order(start, rng), np.int64), families_of(start), np.zeros(1, _STATE)
    state["best"], state["random"] = np.iinfo(np.int64).min, rng.integers(1 << 62)
    return Chain(
        order=order,
        place=2 * np.argsort(order),
        families=families,
        stale=np.ones(len(order), bool),
        best_order=np.empty_like(order),
        best_families=np.empty_like(families),
        mover_at=np.empty_like(families),
        passed_at=np.empty_like(families),
        changed_at=np.empty_like(order),
        follows=np.empty(len(order), np.bool_),
        state=state,
    )


def reopen(chain: Chain) -> None:
    """Have a chain that has come to rest fit and move every variable again, as it must when prices change."""
    chain.state["fitted"], chain.state["rounds"], chain.state["best"] = 0, 0, np.iinfo(np.int64).min
    chain.stale[:] = True


@inner_kernel
def refit(scorer: Scorer, family: Family, place: NDArray[np.int64]) -> None:
    """Drop the parents that now come too late, then grow and shrink until no single change gains."""
    own_place = place[family["child"]]
    for slot in range(family["size"] - 1, -1, -1):
        if place[family["parents"][slot]] > own_place:
            toggle_parent(family, as_int(family["parents"][slot]))
    surcharge = scorer.usage[0]["surcharge"]
    while True:
        start, stop = look_up(scorer, family)
        best, best_gain = -1, scorer.problem.min_gain
        for index in range(start, stop):
            other, gain = variable_of(scorer.moves[index]), gain_of(scorer.moves[index])
            if gain + surcharge <= best_gain:
                break
            if place[other] < own_place:
                gain += surcharge if has_parent(family, other) else -surcharge
                if gain > best_gain:
                    best, best_gain = other, gain
        if best < 0:
            break
        toggle_parent(family, best)
    family["score"] -= surcharge * family["size"]
    watched = family["watched"]
    for word in range(len(watched)):
        watched[word] = 0
    for index in range(start, stop):
        other = variable_of(scorer.moves[index])
        if gain_of(scorer.moves[index]) > surcharge or has_parent(family, other):
            set_bit(watched, other)


@inner_kernel
def slide(scorer: Scorer, chain: Chain, variable: int, end: int, give_up: float) -> tuple[int, int, int]:
    """Try `variable` at each position up to `end`. Returns the best one, its gain, and the last one reached."""
    home, rules = chain.place[variable] // 2, scorer.problem.rules
    direction = 1 if end > home else -1
    mover = chain.families[variable]
    position, gain, best, best_gain = home, 0, home, 0
    while position != end and gain >= -give_up * scorer.problem.criterion.unit:
        other = chain.order[position + direction]
        if rules[variable, other] == REQUIRED or rules[other, variable] == REQUIRED:
            break
        position += direction
        chain.place[variable] = 2 * position + direction
        chain.changed_at[position] = 0
        if has_bit(mover["watched"], other):
            gain -= mover["score"]
            chain.mover_at[position] = mover
            mover = chain.mover_at[position]
            refit(scorer, mover, chain.place)
            gain += mover["score"]
            chain.changed_at[position] |= _MOVER
        if has_bit(chain.families[other]["watched"], variable):
            chain.passed_at[position] = chain.families[other]
            refit(scorer, chain.passed_at[position], chain.place)
            gain += chain.passed_at[position]["score"] - chain.families[other]["score"]
            chain.changed_at[position] |= _PASSED
        if gain > best_gain:
            best, best_gain = position, gain
    chain.place[variable] = 2 * home
    scorer.usage[0]["work"] += 10 * abs(position - home)
    return best, best_gain, position


@inner_kernel
def move(chain: Chain, variable: int, end: int) -> None:
    """Carry out what `slide` tried, as far as `end`."""
    home = chain.place[variable] // 2
    direction = 1 if end > home else -1
    for position in range(home + direction, end + direction, direction):
        other = chain.order[position]
        chain.order[position - direction], chain.place[other] = other, 2 * (position - direction)
        if chain.changed_at[position] & _MOVER:
            adopt(chain, chain.mover_at[position])
        if chain.changed_at[position] & _PASSED:
            adopt(chain, chain.passed_at[position])
    chain.order[end], chain.place[variable] = variable, 2 * end


@inner_kernel
def adopt(chain: Chain, family: Family) -> None:
    """Make `family` its child's own. If that is a change, everyone in it and in the old one is due another look."""
    old = chain.families[family["child"]]
    if old["score"] != family["score"]:
        chain.stale[family["child"]] = True
        for members in (old, family):
            for slot in range(members["size"]):
                chain.stale[members["parents"][slot]] = True
    chain.families[family["child"]] = family


@inlined_kernel
def improve(scorer: Scorer, chain: Chain, variable: int) -> None:
    """Move a variable to its best place."""
    earlier, earlier_gain, _ = slide(scorer, chain, variable, as_int(0), GIVE_UP)
    later, later_gain, _ = slide(scorer, chain, variable, len(chain.order) - 1, GIVE_UP)
    if max(earlier_gain, later_gain) > scorer.problem.min_gain:
        move(chain, variable, earlier if earlier_gain > later_gain else later)
        chain.stale[variable] = False
    elif _wants_later_parent(scorer, chain, variable):
        send_back(scorer, chain, variable)


@inner_kernel
def _mark_descendants(chain: Chain, variable: int) -> None:
    follows = chain.follows
    for other in range(len(follows)):
        follows[other] = other == variable
    for other in chain.order[chain.place[variable] // 2 + 1 :]:
        family = chain.families[other]
        for slot in range(family["size"]):
            follows[other] |= follows[family["parents"][slot]]


@inlined_kernel
def _wants_later_parent(scorer: Scorer, chain: Chain, variable: int) -> bool:
    """Whether only the order keeps a parent from the variable. A slide cannot reach one that lies past its children."""
    chain.mover_at[0] = chain.families[variable]
    start, stop = look_up(scorer, chain.mover_at[0])
    least_gain = scorer.usage[0]["surcharge"] + scorer.problem.min_gain
    if start == stop or gain_of(scorer.moves[start]) <= least_gain:
        return False
    _mark_descendants(chain, variable)
    follows, wanted = chain.follows, False
    for index in range(start, stop):
        wanted |= gain_of(scorer.moves[index]) > least_gain and not follows[variable_of(scorer.moves[index])]
    return wanted


@inner_kernel
def send_back(scorer: Scorer, chain: Chain, variable: int) -> None:
    """Put a variable and its descendants last. No edge is broken, and every other variable becomes a candidate."""
    _mark_descendants(chain, variable)
    follows, position = chain.follows, 0
    for late in range(2):
        for other in chain.order:
            if follows[other] == late:
                chain.place[other] = 2 * position
                position += 1
    for other in range(len(chain.order)):
        chain.order[chain.place[other] // 2] = other
    for other in chain.order[chain.place[variable] // 2 :]:
        chain.mover_at[0] = chain.families[other]
        refit(scorer, chain.mover_at[0], chain.place)
        adopt(chain, chain.mover_at[0])
