"""One table's structure search, from checked settings to a finished graph."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.model.graph import Arc, Parents
from engine.progress import Progress
from engine.structure import finishing, measuring
from engine.structure.advice import Advised
from engine.structure.descent import Budget
from engine.structure.exhaustive import FEW_VARIABLES, search_exhaustively
from engine.structure.finishing import Structure
from engine.structure.further_links import FurtherLink
from engine.structure.hill_climb import hill_climb
from engine.structure.k2 import k2
from engine.structure.measuring import Fit
from engine.structure.order_search import WORK, OrderSearch, refine
from engine.structure.pc import pc
from engine.structure.preparing import Prepared
from engine.structure.result import SearchResult

__all__ = ["Fit", "Search", "Structure"]

EXPLORED_ROWS = 25_000  # Order search explores a table over twice as long on this many rows, then refines on all.


class Search(Prepared):
    """Restarts share this object, in any thread. Its graphs are numbered as the table is."""

    def run(self, restart: int, progress: Progress, brief: bool = False) -> SearchResult:
        """One restart. A `brief` one gives order search a smaller budget."""
        settings, problem = self.settings, self.searched
        rng = np.random.default_rng([settings.seed, restart])
        match settings.algorithm:
            case "hill-climb":
                return hill_climb(problem, rng if restart else None, settings.max_iterations, progress)
            case "k2":
                return k2(problem, self.order, progress)
            case "pc":
                return pc(problem, settings.alpha, self.extra_penalty, self.rank, progress)
            case _ if len(problem.rules) <= FEW_VARIABLES and restart == 0 and not brief:
                return search_exhaustively(problem, progress)
        return self._search_orders(rng, brief, progress)

    def _search_orders(self, rng: np.random.Generator, brief: bool, progress: Progress) -> SearchResult:
        problem, count = self.searched, len(self.columns)
        budget = Budget(2 * count, WORK // 15) if brief else Budget(max(400, 12 * count), WORK)
        long = self.rows > 2 * EXPLORED_ROWS
        explored = self.problem_on(self.spread_rows(EXPLORED_ROWS), problem.rules) if long else problem
        search = OrderSearch(explored, rng, budget.rounds, progress)
        search.begin()
        if not brief:
            search.cross_descents(round(WORK * np.clip(count / 80, 1, 6)))  # A large network has more to put right.
        search.perturb(budget, afresh=True)
        if not long:
            return search.best
        return refine(problem, search.best.parents, rng, budget._replace(work=budget.work // 2), progress)

    def solve(self, progress: Progress) -> Structure:
        """Every restart, one after another."""
        return self.finish([self.run(restart, progress) for restart in range(self.settings.restarts)], progress)

    def quick(self, progress: Progress, replicate: int = 0) -> Structure:
        """One short restart, for checks that learn many times. A hill climb starts empty, which is its best start."""
        restart = replicate if self.settings.algorithm == "order" else 0
        return self.finish([self.run(restart, progress, brief=True)], progress)

    def finish(self, results: Sequence[SearchResult], progress: Progress) -> Structure:
        return finishing.finish(self, results, progress)

    def adopt(self, edges: Iterable[Arc]) -> Structure:
        return finishing.adopt(self, edges)

    def given(self, parents: Parents) -> Structure:
        return finishing.given(self, parents)

    def measure(self, parents: Parents, further: Iterable[FurtherLink] = ()) -> Fit:
        return measuring.measure(self, parents, further)

    def advise(self, parents: Parents) -> tuple[list[Advised], list[Advised]]:
        return measuring.advise(self, parents)
