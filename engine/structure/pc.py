"""PC-stable: remove the edges that G² tests explain away, then direct what the separating sets imply.

Colombo and Maathuis (2014), as listed in bnlearn's manual (rdrr.io/pkg/bnlearn/man/structure.learning.html).
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.model.graph import Arc, is_ancestor
from engine.progress import Progress
from engine.settings.search import MAX_PARENTS
from engine.structure.counting import LONG_ROWS, MAX_CELLS, Rows
from engine.structure.equivalence import Pattern
from engine.structure.k2 import pairwise_information
from engine.structure.moves import FORBIDDEN, REQUIRED, Problem
from engine.structure.result import SearchResult, Step, take_edges
from engine.structure.scores import FamilyScorer, criterion_for

Variables = NDArray[np.intp]
Sets = Iterable[tuple[int, ...]]

FEW_TESTS = 6
# The most sets of one size for one variable: fewer for long tables. Past it, they come from the strongest neighbours.
MIN_SETS, MAX_SETS, SETS_TIMES_ROWS = 20, 2000, 10**7


def pc(problem: Problem, alpha: float, extra_penalty: float, rank: Sequence[int], progress: Progress) -> SearchResult:
    """A graph from the class that PC finds. `rank` directs the edges that it leaves open."""
    information = pairwise_information(problem.rows)
    linked, separators = find_skeleton(problem, information, alpha, extra_penalty, progress)
    links = sorted(((a, b) for a, b in np.argwhere(linked).tolist() if a < b), key=lambda link: -information[link])
    pattern = _direct_colliders(problem, links, separators, information)
    directed = pattern.complete(rank)
    # Tests on finite data can imply a cycle or too many parents. Such an edge is turned round, or else dropped.
    wanted = [(a, b) if a in directed[b] else (b, a) for a, b in links]
    parents = take_edges(problem, [*wanted, *((b, a) for a, b in wanted)])
    scorer = FamilyScorer(problem.rows, problem.criterion)
    total = sum(scorer.gains(child, family, grow=False)[0] for child, family in enumerate(parents))
    sizes = np.bincount([len(separator) for separator in separators.values()])
    trace = tuple(Step(f"{count:,} pairs separated by sets of {size}", -1, -1, 0.0) for size, count in enumerate(sizes))
    return SearchResult(parents, total, trace, finished=True)


def find_skeleton(
    problem: Problem, information: NDArray[np.int64], alpha: float, extra_penalty: float, progress: Progress
) -> tuple[NDArray[np.bool_], dict[Arc, tuple[int, ...]]]:
    """Which pairs stay linked, and for each pair that a test split, the set that made it most independent."""
    count, rows = len(problem.rules), problem.rows.cases
    tests = _Tests(problem.rows, alpha, extra_penalty, progress)
    allowed, required = problem.rules != FORBIDDEN, problem.rules == REQUIRED
    sets = min(max(SETS_TIMES_ROWS // rows, MIN_SETS), MAX_SETS)
    linked, kept = allowed | allowed.T, required | required.T
    separators: dict[Arc, tuple[float, tuple[int, ...]]] = {}
    for size in range(min(problem.max_parents + 1, MAX_PARENTS)):
        # Neighbours are frozen for the level, so the order of tests cannot matter.
        doubtful = [np.flatnonzero(own) for own in linked & ~kept]
        strongest = [_strongest(np.flatnonzero(linked[x]), information[x], size, sets) for x in range(count)]
        for x, y, p_value, given in tests.separations(doubtful, [combinations(own, size) for own in strongest]):
            linked[x, y] = linked[y, x] = False
            pair = min(x, y), max(x, y)
            separators[pair] = max(separators.get(pair, (0.0, ())), (p_value, given))
    return linked, {pair: given for pair, (_, given) in separators.items()}


class _Separation(NamedTuple):
    x: int
    y: int
    p_value: float
    given: tuple[int, ...]


class _Tests:
    """G² tests on one table."""

    def __init__(self, rows: Rows, alpha: float, extra_penalty: float, progress: Progress) -> None:
        self._rows, self._alpha, self._progress = rows, alpha, progress
        self._stretch = 1 + 2 * extra_penalty  # What repeated rows multiply the statistic by.
        self._criterion, self._worth = criterion_for("likelihood", rows), rows.worth
        self._long = len(rows.one_hot) > LONG_ROWS

    def separations(self, others: Sequence[Variables], sets: Sequence[Sets]) -> Iterator[_Separation]:
        """The tests that pass, of each variable with its `others` given each of its `sets`.

        A long table's time goes into counting, which any threads that `Workers` has to spare can share.
        """
        if not self._long:
            scorer = FamilyScorer(self._rows, self._criterion)
            return chain.from_iterable(map(partial(self._of_one, scorer), range(len(others)), others, sets))
        import joblib

        def with_own_scorer(x: int) -> list[_Separation]:
            return self._of_one(FamilyScorer(self._rows, self._criterion), x, others[x], sets[x])

        calls = map(joblib.delayed(with_own_scorer), range(len(others)))
        return chain.from_iterable(joblib.Parallel(require="sharedmem")(calls))

    def _of_one(self, scorer: FamilyScorer, x: int, others: Variables, sets: Sets) -> list[_Separation]:
        """For each of the others that some set separates from x, the set that does it best."""
        found: dict[int, _Separation] = {}
        for given in reversed(list(sets)):  # Of equally good sets, the last is kept.
            for y, g_squared, p_value in self._candidates(scorer, x, others, given):
                to_beat = found[y].p_value if y in found else self._alpha
                # Fewer degrees only lower a p-value, so only a test that could win needs its empty cells counted.
                if given and p_value > to_beat:
                    degrees = _occupied_degrees(scorer.counts(y, (*given, x)) > 0)
                    p_value = scipy.special.chdtrc(max(degrees, 1), g_squared)
                if p_value > to_beat:
                    found[y] = _Separation(x, y, p_value, given)
        return list(found.values())

    def _candidates(
        self, scorer: FamilyScorer, x: int, others: Variables, given: tuple[int, ...]
    ) -> Iterator[tuple[int, float, float]]:
        """Those of `others` that pass for independent of x if no cell is empty, each with its G² and p-value."""
        self._progress.check()
        states = self._rows.states
        cells = math.prod(states[v].item() for v in (x, *given))
        if cells > MAX_CELLS:
            return
        degrees = (states[others] - 1) * (cells - cells // states[x])
        testable = cells * states[others] <= MAX_CELLS
        if given:
            # With more degrees of freedom than rows a test means nothing, and there are very many such tests.
            testable &= (degrees <= self._worth) & (others[:, None] != given).all(axis=1)
        if not testable.any():
            return
        others, degrees = others[testable], degrees[testable]
        g_squared = 2 * self._gains(scorer, x, others, given).clip(min=0) / self._criterion.unit / self._stretch
        p_values = scipy.special.chdtrc(np.maximum(degrees, 1), g_squared)
        for index in np.flatnonzero(p_values > self._alpha):
            yield int(others[index]), float(g_squared[index]), float(p_values[index])

    def _gains(self, scorer: FamilyScorer, x: int, others: Variables, given: tuple[int, ...]) -> NDArray[np.int64]:
        """One count serves all the tests. But it reads every variable, so on a long table a few are quicker alone."""
        if self._long and len(others) <= FEW_TESTS:
            return np.array([-scorer.gains(x, (*given, y), grow=False)[1][y] for y in others.tolist()])
        return scorer.gains(x, given, grow=True)[1][others]


def _occupied_degrees(seen: NDArray[np.bool_]) -> int:
    """Degrees of freedom, without the states that never occur within a combination of the given variables."""
    x_states, y_states = (seen.any(axis=axis).sum(axis=-1).clip(min=1) for axis in (-1, -2))
    return int(((x_states - 1) * (y_states - 1)).sum())


def _strongest(neighbours: NDArray[np.intp], information: NDArray[np.int64], size: int, sets: int) -> list[int]:
    keep = len(neighbours)
    while math.comb(keep, size) > sets:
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
