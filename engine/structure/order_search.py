"""Order search: each variable takes its best parents from those before it, and the order is what is searched.

A descent moves one variable at a time to its best place. Several descents are crossed, which puts the large errors
right, and the result is perturbed again and again, which puts the small ones right.

Searching orders is due to Teyssier and Koller, says Benchpress's ASOBS page (github.com/felixleopoldo/benchpress).
"""

from collections.abc import Sequence

import numpy as np

from engine.model.graph import Parents
from engine.progress import Progress
from engine.structure.chain import Chain, new_chain, reopen
from engine.structure.crossing import cross
from engine.structure.descent import Budget, advance
from engine.structure.moves import Problem, new_scorer
from engine.structure.result import SearchResult, Step, required_parents, result_of
from engine.structure.scores import FamilyScorer

WORK = 15_000_000_000  # The most for a restart's further descents, and again for its perturbations: a second or two.
ONE_DESCENT = Budget(rounds=0, work=0)
LEAST_SURCHARGE = 5.0
IDLE_DESCENTS = 3  # After this many in a row have brought next to nothing, more are unlikely to.
NEXT_TO_NOTHING = 0.05  # In score, for each variable.


class OrderSearch:
    """One restart. Its chains share a cache, and `best` is the best graph so far, with the steps that led to it."""

    def __init__(self, problem: Problem, rng: np.random.Generator, rounds: int, progress: Progress) -> None:
        """`rounds` is about how many perturbations there will be, which sizes the cache."""
        self._problem, self._rng, self._progress = problem, rng, progress
        self._start = required_parents(problem)
        self._scorer = new_scorer(problem, min(1 << 19, 32 * len(self._start) + 16 * rounds))
        self._families = FamilyScorer(problem.rows, problem.criterion)
        self._rounds = 0
        self.best: SearchResult

    def begin(self, graph: Parents | None = None) -> None:
        """Descend from this graph, which holds the required edges at least, or else from nothing."""
        chain = self._strong_links_first() if graph is None else new_chain(graph, self._rng)
        self.best = self._descend(chain)._replace(trace=(Step("first descent", -1, -1, 0.0),))

    def cross_descents(self, work: int) -> None:
        """Cross the best graph with fresh descents, for as long as that pays, or until this much work is done."""
        idle, end = 0, self._work + work
        worthwhile = NEXT_TO_NOTHING * len(self._start) * self._problem.criterion.unit
        while idle < IDLE_DESCENTS and self._work < end:
            before = self.best.score
            self._take_from(self._descend(self._strong_links_first()), "another descent")
            idle = 0 if self.best.score - before > worthwhile else idle + 1

    def take_from_restarts(self, results: Sequence[SearchResult]) -> None:
        self.best, *others = sorted(results, key=lambda result: -result.score)
        for other in others:
            self._take_from(other, "another restart")

    def perturb(self, budget: Budget, afresh: bool) -> None:
        """Perturb the best graph. Once that stalls, the rest of the budget goes to new chains, from it or `afresh`."""
        last_round, end = self._rounds + budget.rounds, self._work + budget.work
        chain = new_chain(self.best.parents, self._rng)
        while True:
            best_round = self._run(chain, Budget(last_round - self._rounds, end))
            self._take_from(result_of(chain.best_families, ()), f"perturbation {best_round}")
            if self._rounds >= last_round or self._work >= end:
                return
            # Without a surcharge, a descent can find large families that strong links would have ruled out.
            chain = new_chain(self._start if afresh else self.best.parents, self._rng)

    @property
    def _work(self) -> int:
        return int(self._scorer.usage["work"][0])

    def _strong_links_first(self) -> Chain:
        """A chain that has descended under a falling surcharge on links.

        From a random order, a variable takes many parents that only stand in for its children, and is then stuck.
        """
        chain, surcharge = new_chain(self._start, self._rng), self._problem.rows.worth * self._rng.uniform(0.5, 1)
        while surcharge > LEAST_SURCHARGE:
            self._scorer.usage["surcharge"] = round(surcharge * self._problem.criterion.unit)
            self._finish_descent(chain)
            reopen(chain)
            surcharge /= 1.5 if surcharge > 0.05 * self._problem.rows.worth else 3
        self._scorer.usage["surcharge"] = 0
        return chain

    def _finish_descent(self, chain: Chain) -> None:
        while not advance(self._scorer, chain, ONE_DESCENT):
            self._progress.check()

    def _descend(self, chain: Chain) -> SearchResult:
        self._progress.check()
        self._finish_descent(chain)
        return result_of(chain.best_families, ())

    def _run(self, chain: Chain, budget: Budget) -> int:
        """Until the budget is spent, or the chain has long found nothing better. Returns the round of its best."""
        state, patience = chain.state[0], 20 + 4 * len(chain.order)
        best, best_round, until, spent = int(state["best"]), 0, budget, False
        while not spent:
            self._progress.check()
            spent = advance(self._scorer, chain, until)
            if state["best"] > best:
                best, best_round = int(state["best"]), int(state["rounds"])
                until = budget._replace(rounds=min(budget.rounds, best_round + patience))
        earlier = self._rounds
        self._rounds += int(state["rounds"])
        return earlier + best_round

    def _take_from(self, other: SearchResult, action: str) -> None:
        if other.parents == self.best.parents:
            return
        crossed = cross(self._families, self.best, other)
        if crossed == self.best.parents:
            return
        found = self._descend(new_chain(crossed, self._rng))
        if found.score > self.best.score:
            step = Step(action, -1, -1, (found.score - self.best.score) / self._problem.criterion.unit)
            self.best = found._replace(trace=(*self.best.trace, step))


def refine(
    problem: Problem, graph: Parents, rng: np.random.Generator, budget: Budget, progress: Progress
) -> SearchResult:
    """Improve a graph that is nearly right."""
    search = OrderSearch(problem, rng, budget.rounds, progress)
    search.begin(graph)
    search.perturb(budget, afresh=False)
    return search.best
