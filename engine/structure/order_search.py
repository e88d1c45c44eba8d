"""Order search: each variable takes its best parents from those before it, and the order is what is searched.

A chain moves one variable at a time to its best place. When no move helps it disturbs a few related
variables, descends again, and keeps the result unless it is worse.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import lean_kernel
from engine.progress import Progress
from engine.structure.counting import MAX_CELLS, Family, has_bit, has_parent, set_bit, toggle_parent
from engine.structure.graph import Parents
from engine.structure.moves import (
    FREE,
    REQUIRED,
    WORK_BETWEEN_CHECKS,
    Problem,
    Scorer,
    gain_of,
    look_up,
    new_scorer,
    variable_of,
)
from engine.structure.outcome import Outcome, Step, families_of, outcome_of, random_order

_STATE = np.dtype([(name, np.int64) for name in ("fitted", "cursor", "rounds", "best", "random")])


class Budget(NamedTuple):
    """A chain ends at whichever comes first. Neither counts seconds, so results do not depend on the machine."""

    rounds: int
    work: int


class Chain(NamedTuple):
    order: NDArray[np.int64]
    place: NDArray[np.int64]  # Twice each variable's position, which leaves odd numbers for one that is moving.
    families: NDArray[np.void]
    stale: NDArray[np.bool_]  # Variables that are due another look.
    best_order: NDArray[np.int64]
    best_families: NDArray[np.void]
    mover_at: NDArray[np.void]  # By position: the moving variable's family were it there,
    passed_at: NDArray[np.void]  # and the family of the variable that it passed to get there, if changed.
    changed_at: NDArray[np.int64]
    state: NDArray[np.void]  # One record.
    knobs: NDArray[np.float64]


KNOBS = np.array([1e9, 3, 0, 20, 2, 50, 0, 0, 0, 0.0])


def search_orders(
    problem: Problem, start: Parents, rng: np.random.Generator, budget: Budget, progress: Progress
) -> Outcome:
    """Run one chain from the graph `start`, which holds the required edges at least."""
    count = len(start)
    order, families = np.array(random_order(start, rng)), families_of(start)
    state = np.zeros(1, _STATE)
    state["best"], state["random"] = np.iinfo(np.int64).min, rng.integers(1 << 62)
    spare = (families.copy() for _ in range(3))
    chain = Chain(
        order,
        2 * np.argsort(order),
        families,
        np.ones(count, bool),
        order.copy(),
        *spare,
        np.zeros(count, np.int64),
        state,
        KNOBS,
    )
    scorer = new_scorer(problem, min(1 << 19, 64 * count + 16 * budget.rounds))
    trace: list[Step] = []
    best = None
    while not state["rounds"][0] or (state["rounds"][0] <= budget.rounds and scorer.usage["work"][0] < budget.work):
        progress.check()
        if _advance(scorer, chain, budget.rounds, budget.work):
            score = int(state["best"][0])
            action = f"disturbance {state['rounds'][0] - 1}" if trace else "first descent"
            trace.append(Step(action, -1, -1, 0.0 if best is None else (score - best) / problem.prices.ticks))
            best = score
    global LAST
    LAST = (int(state["rounds"][0]), int(scorer.usage["work"][0]), int(scorer.usage["entries"][0]))
    return outcome_of(chain.best_families, trace)


@lean_kernel
def _advance(scorer: Scorer, chain: Chain, max_rounds: int, max_work: int) -> bool:
    """Go on for a short while. Returns whether it stopped for a new best graph."""
    state, usage, count = chain.state[0], scorer.usage[0], len(chain.order)
    pause_at = usage["work"] + WORK_BETWEEN_CHECKS
    while usage["work"] < pause_at:
        if state["fitted"] < count:
            _refit(scorer, chain.families[state["fitted"]], chain.place)
            state["fitted"] += 1
            continue
        variable = _next_stale(chain)
        if variable >= 0:
            _improve(scorer, chain, variable)
            continue
        improved = _settle(chain)
        state["rounds"] += 1
        _disturb(scorer, chain)
        if improved or state["rounds"] > max_rounds or usage["work"] >= max_work:
            return improved
    return False


@lean_kernel
def _next_stale(chain: Chain) -> int:
    state, count = chain.state[0], len(chain.order)
    for _ in range(count):
        state["cursor"] = state["cursor"] + 1 if state["cursor"] + 1 < count else 0
        variable = chain.order[state["cursor"]]
        if chain.stale[variable]:
            chain.stale[variable] = False
            return int(variable)
    return -1


@lean_kernel
def _refit(scorer: Scorer, family: Family, place: NDArray[np.int64]) -> None:
    """Drop the parents that now come too late, then grow and shrink until no single change gains."""
    own_place = place[family["child"]]
    for slot in range(family["size"] - 1, -1, -1):
        if place[family["parents"][slot]] > own_place:
            toggle_parent(family, np.int64(family["parents"][slot]))
    while True:
        start, stop = look_up(scorer, family)
        index = start
        while index < stop and place[variable_of(scorer.moves[index])] > own_place:
            index += 1
        if index == stop or gain_of(scorer.moves[index]) <= scorer.problem.min_gain:
            break
        toggle_parent(family, variable_of(scorer.moves[index]))
    watched = family["watched"]
    for word in range(len(watched)):
        watched[word] = 0
    for index in range(start, stop):
        set_bit(watched, variable_of(scorer.moves[index]))


@lean_kernel
def _slide(scorer: Scorer, chain: Chain, variable: int, end: int, give_up: int) -> tuple[int, int, int]:
    """Try `variable` at each position up to `end`. Returns the best one, its gain, and the last one reached."""
    home, rules = chain.place[variable] // 2, scorer.problem.rules
    direction = 1 if end > home else -1
    mover = chain.families[variable]
    position, gain, best, best_gain = home, 0, home, 0
    while position != end and gain >= give_up:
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
            _refit(scorer, mover, chain.place)
            gain += mover["score"]
            chain.changed_at[position] |= 1
        if has_bit(chain.families[other]["watched"], variable):
            chain.passed_at[position] = chain.families[other]
            _refit(scorer, chain.passed_at[position], chain.place)
            gain += chain.passed_at[position]["score"] - chain.families[other]["score"]
            chain.changed_at[position] |= 2
        if gain > best_gain:
            best, best_gain = position, gain
    chain.place[variable] = 2 * home
    return best, best_gain, position


@lean_kernel
def _move(chain: Chain, variable: int, end: int) -> None:
    """Carry out what `_slide` tried, as far as `end`."""
    home = chain.place[variable] // 2
    direction = 1 if end > home else -1
    for position in range(home + direction, end + direction, direction):
        other = chain.order[position]
        chain.order[position - direction], chain.place[other] = other, 2 * (position - direction)
        if chain.changed_at[position] & 1:
            _adopt(chain, chain.mover_at[position])
        if chain.changed_at[position] & 2:
            _adopt(chain, chain.passed_at[position])
    chain.order[end], chain.place[variable] = variable, 2 * end


@lean_kernel
def _adopt(chain: Chain, family: Family) -> None:
    old = chain.families[family["child"]]
    if old["score"] != family["score"]:
        chain.stale[family["child"]] = True
        for slot in range(old["size"]):
            chain.stale[old["parents"][slot]] = True
        for slot in range(family["size"]):
            chain.stale[family["parents"][slot]] = True
    chain.families[family["child"]] = family


@lean_kernel
def _improve(scorer: Scorer, chain: Chain, variable: int) -> None:
    give_up = -round(chain.knobs[0] * scorer.problem.prices.ticks)
    earlier, earlier_gain, _ = _slide(scorer, chain, variable, np.int64(0), give_up)
    later, later_gain, _ = _slide(scorer, chain, variable, len(chain.order) - 1, give_up)
    if max(earlier_gain, later_gain) > scorer.problem.min_gain:
        _move(chain, variable, earlier if earlier_gain > later_gain else later)
        chain.stale[variable] = False


@lean_kernel
def _settle(chain: Chain) -> bool:
    """Keep the current graph unless it is worse than the best. Returns whether it is better."""
    state, score = chain.state[0], 0
    for variable in range(len(chain.order)):
        score += chain.families[variable]["score"]
    for index in range(len(chain.order)):
        if score >= state["best"]:
            chain.best_order[index], chain.best_families[index] = chain.order[index], chain.families[index]
        else:
            chain.order[index], chain.families[index] = chain.best_order[index], chain.best_families[index]
            chain.place[chain.order[index]] = 2 * index
    improved = score > state["best"]
    state["best"] = max(score, state["best"])
    return bool(improved)


@lean_kernel
def _draw(chain: Chain, limit: int) -> int:
    """A random whole number below `limit`, from Knuth's linear congruential generator."""
    state = chain.state[0]
    state["random"] = np.int64(
        np.uint64(state["random"]) * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    )
    return int((state["random"] >> 32 & 0xFFFFFFFF) * limit >> 32)


@lean_kernel
def _neighbour(chain: Chain, variable: int) -> int:
    """A random parent or child of `variable`; any variable if it has none."""
    family = chain.families[variable]
    chosen, seen = _draw(chain, len(chain.order)), 0
    for other in range(len(chain.order)):
        if has_parent(family, other) or has_parent(chain.families[other], variable):
            seen += 1
            if _draw(chain, seen) == 0:
                chosen = other
    return chosen


@lean_kernel
def _disturb(scorer: Scorer, chain: Chain) -> None:
    """Walk from a random variable, throwing each one met to the far side of the next."""
    variable = _draw(chain, len(chain.order))
    never = np.int64(-1 << 62)
    for _ in range(1 + _draw(chain, np.int64(chain.knobs[1]))):
        other = _neighbour(chain, variable)
        end = chain.place[other] // 2
        if _draw(chain, np.int64(100)) < chain.knobs[2]:
            end = _draw(chain, len(chain.order))
        _move(chain, variable, _slide(scorer, chain, variable, end, never)[2])
        if _draw(chain, np.int64(100)) < chain.knobs[3]:
            _jolt(scorer, chain, variable)
        variable = other


@lean_kernel
def _jolt(scorer: Scorer, chain: Chain, variable: int) -> None:
    """Refit a family from other parents, to reach sets that no chain of single gains leads to."""
    problem, position = scorer.problem, chain.place[variable] // 2
    chain.mover_at[position] = chain.families[variable]
    family = chain.mover_at[position]
    for slot in range(family["size"] - 1, -1, -1):
        parent = np.int64(family["parents"][slot])
        if problem.rules[variable, parent] == FREE and _draw(chain, np.int64(2)):
            toggle_parent(family, parent)
    cells = problem.rows.states[variable]
    for slot in range(family["size"]):
        cells *= problem.rows.states[family["parents"][slot]]
    for _ in range(np.int64(chain.knobs[4])):
        other = chain.order[_draw(chain, position)]
        if _draw(chain, np.int64(100)) < chain.knobs[5]:
            other = _neighbour(chain, _neighbour(chain, variable))
        cells *= problem.rows.states[other]
        fits = family["size"] < problem.max_parents and cells <= MAX_CELLS and chain.place[other] < 2 * position
        if fits and problem.rules[variable, other] == FREE and not has_parent(family, other):
            toggle_parent(family, other)
    _refit(scorer, family, chain.place)
    _adopt(chain, family)
