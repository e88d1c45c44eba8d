"""PC-stable: remove the edges that G² tests explain away, then direct what the separating sets imply."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from engine.progress import Progress
from engine.structure.counting import MAX_CELLS
from engine.structure.equivalence import Pattern
from engine.structure.graph import Arc, is_ancestor
from engine.structure.k2 import pairwise_information
from engine.structure.moves import FORBIDDEN, REQUIRED, Problem
from engine.structure.outcome import Outcome, Step, take_edges
from engine.structure.scores import Prober, set_prices

MAX_SETS = 2000  # For one variable and set size. Past it, sets come from its strongest neighbours only.
ROWS_PER_DEGREE = 5  # With fewer rows for each degree of freedom a test has no power, and is not made.


def pc(problem: Problem, alpha: float, surcharge: float, rank: Sequence[int], progress: Progress) -> Outcome:
    """A graph from the class that PC finds. `rank` directs the edges that it leaves open."""
    information = pairwise_information(problem.rows)
    linked, separators = find_skeleton(problem, information, alpha, surcharge, progress)
    links = sorted(((a, b) for a, b in np.argwhere(linked).tolist() if a < b), key=lambda link: -information[link])
    pattern = _direct_colliders(problem, links, separators, information)
    directed = pattern.complete(rank)
    # Tests on finite data can imply a cycle or too many parents. Such an edge is turned round, or else dropped.
    wanted = [(a, b) if a in directed[b] else (b, a) for a, b in links]
    parents = take_edges(problem, [*wanted, *((b, a) for a, b in wanted)])
    prober = Prober(problem.rows, problem.prices)
    total = sum(prober.gains(child, family, grow=False)[0] for child, family in enumerate(parents))
    sizes = np.bincount([len(separator) for separator in separators.values()])
    trace = tuple(Step(f"{count:,} pairs separated by sets of {size}", -1, -1, 0.0) for size, count in enumerate(sizes))
    return Outcome(parents, total, trace, finished=True)


def find_skeleton(
    problem: Problem, information: NDArray[np.int64], alpha: float, surcharge: float, progress: Progress
) -> tuple[NDArray[np.bool_], dict[Arc, tuple[int, ...]]]:
    """Which pairs stay linked, and for each pair that a test split, the set that made it most independent."""
    from scipy.special import chdtrc  # Slow to import, and no other search needs it.

    states, (count, rows) = problem.rows.states, problem.rows.codes.shape
    prober = Prober(problem.rows, set_prices("likelihood", rows, count, surcharge=surcharge))
    allowed, required = problem.rules != FORBIDDEN, problem.rules == REQUIRED
    linked, kept = allowed | allowed.T, required | required.T
    separators: dict[Arc, tuple[float, tuple[int, ...]]] = {}
    for size in range(problem.max_parents + 1):
        before = linked.copy()  # Neighbours are frozen for the level, so the order of tests cannot matter.
        for x in range(count):
            neighbours = np.flatnonzero(before[x])
            for given in combinations(_strongest(neighbours, information[x], size), size):
                progress.check()
                cells = int(states[x]) * math.prod(states[list(given)].tolist())
                degrees = (states[neighbours] - 1) * (cells - cells // states[x])
                testable = (cells * states[neighbours] <= MAX_CELLS) & (size * degrees * ROWS_PER_DEGREE <= size * rows)
                testable &= ~kept[x, neighbours] & ~np.isin(neighbours, given)
                if not testable.any():
                    continue
                others = neighbours[testable]
                g_squared = 2 * prober.gains(x, given, grow=True)[1][others].clip(min=0) / prober.prices.ticks
                p_values = chdtrc(np.maximum(degrees[testable], 1), g_squared)
                for y, p_value in zip(others[p_values > alpha].tolist(), p_values[p_values > alpha], strict=True):
                    linked[x, y] = linked[y, x] = False
                    pair = min(x, y), max(x, y)
                    separators[pair] = max(separators.get(pair, (0.0, ())), (p_value, given))
    return linked, {pair: given for pair, (_, given) in separators.items()}


def _strongest(neighbours: NDArray[np.intp], information: NDArray[np.int64], size: int) -> list[int]:
    keep = len(neighbours)
    while math.comb(keep, size) > MAX_SETS:
        keep -= 1
    return sorted(neighbours[np.argsort(-information[neighbours], kind="stable")[:keep]].tolist())


def _direct_colliders(
    problem: Problem, links: list[Arc], separators: dict[Arc, tuple[int, ...]], information: NDArray[np.int64]
) -> Pattern:
    """Constraints first, then v-structures from the strongest down, skipping those that contradict earlier ones."""
    pattern = Pattern(len(problem.rules), links)
    for a, b in [*links, *((b, a) for a, b in links)]:
        if problem.rules[b, a] == REQUIRED or problem.rules[a, b] == FORBIDDEN:
            pattern.direct(a, b)
    colliders = [
        (-min(information[a, middle], information[b, middle]), a, middle, b)
        for middle, neighbours in enumerate(pattern.adjacent)
        for a, b in combinations(sorted(neighbours), 2)
        if middle not in separators.get((a, b), (middle,))
    ]
    for _, a, middle, b in sorted(colliders):
        if not any(is_ancestor(pattern.parents, middle, end) for end in (a, b)):
            pattern.direct(a, middle)
            pattern.direct(b, middle)
    pattern.propagate(range(len(problem.rules)))
    return pattern
