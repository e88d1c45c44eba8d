"""One table's structure search, from checked settings to a finished graph."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.autocorrelation.screen import Screen, screen_of
from engine.model.autocorrelation import Autocorrelation
from engine.model.encoded import Encoded
from engine.model.graph import Arc, Parents, arcs, from_arcs, place_parents_first, topological_order
from engine.model.variable import Variable
from engine.model.weights import count_positions, draw_cases, evenly_spaced
from engine.progress import Progress
from engine.settings import Resolved
from engine.structure.advice import Advised, unsupported_links, wanted_links
from engine.structure.constraints import check_required_tables, edge_rules, limit_to_order
from engine.structure.copies import favour_first_copy, find_copies
from engine.structure.counting import Rows, content_order, pack_rows, take_drawn_rows, take_rows
from engine.structure.descent import Budget
from engine.structure.equivalence import Pattern, relabel
from engine.structure.exhaustive import FEW_VARIABLES, search_exhaustively
from engine.structure.further_links import FurtherLink, GrowingGraph, tell_further_links
from engine.structure.hill_climb import hill_climb
from engine.structure.k2 import k2, order_by_rule
from engine.structure.moves import FORBIDDEN, FREE, REQUIRED, Problem
from engine.structure.observed import ObservedLinks, ObservedTests, merely_shared
from engine.structure.order_search import OrderSearch
from engine.structure.outcomes import arrows_against_outcomes
from engine.structure.pc import pc
from engine.structure.result import SearchResult, Step, required_parents, take_edges
from engine.structure.scores import FamilyScorer, criterion_for
from engine.structure.stratified import StratifiedTests
from engine.structure.survey import drop_inflated_links

EXPLORED_ROWS = 25_000  # Order search explores a table over twice as long on this many rows, then refines on all.
WORK = 15_000_000_000  # The most for a restart's further descents, and again for its perturbations: a second or two.
MENDINGS = 2
_ROLE_RANK = {"source": 0, "control": 0, "other": 1, "response": 2}


@dataclass(frozen=True)
class Structure:
    """A learned graph, with variables numbered as in its table. Stored as JSON with each run."""

    parents: tuple[tuple[int, ...], ...]
    reversible: tuple[Arc, ...]
    trace: tuple[Step, ...] = ()
    finished: bool = True
    restart_scores: tuple[float, ...] = ()
    order: tuple[int, ...] = ()  # The order that limited the search, if one did.
    further: tuple[FurtherLink, ...] = ()  # The edges of `parents` that were added after the search.


@dataclass(frozen=True)
class Fit:
    """How well a graph fits its table. `gains` lines up with its parents: the score lost without each edge.

    Scores price full tables, so they are those of the graph without its further links, which bring their own gains.
    """

    score: float
    bic: float
    gains: tuple[tuple[float, ...], ...]
    autocorrelation: Autocorrelation | None = None  # None in runs of earlier releases.


class Search:
    """Restarts share this object, in any thread.

    Inside, variables are numbered by name, so that no result depends on the order of the columns.
    """

    def __init__(self, table: Encoded, settings: Resolved) -> None:
        assert not table.has_blanks  # The kernels would write out of bounds. `engine.blanks` completes a table.
        self.settings = settings
        self._columns = table.by_name
        variables = [table.variables[column] for column in self._columns]
        self._names = [variable.name for variable in variables]
        self._rules = edge_rules(self._names, settings)
        states = np.array([len(variable.states) for variable in variables], np.int64)
        check_required_tables(self._names, states, self._rules)
        self._rank = np.argsort(np.argsort([_ROLE_RANK[v.role] for v in variables], kind="stable")).tolist()
        self._target = None if settings.target is None else self._names.index(settings.target)
        guessed = None if table.guessed is None else table.guessed[self._columns]
        rows = pack_rows(table.codes[self._columns], states, table.weights, guessed)
        self._apart = np.array([own.apart_state is not None and settings.weighs_blanks(own.name) for own in variables])
        self._blanks_mislead = guessed is not None or self._apart.sum() > 1
        self._binned = np.array([variable.binned for variable in variables])
        self._interchangeable = (
            _without_rules(variables, self._rules, settings) if settings.algorithm == "order" else []
        )
        self._rules[arrows_against_outcomes(variables, rows, settings)] = FORBIDDEN
        self._placed, self._screen = table.surroundings is not None, screen_of(table)
        self._match: NDArray[np.float64] | None = None
        self._set_rows(rows, repetition=0)

    @property
    def _guard(self) -> Screen | None:
        """The classic search counts every row, and leaves it to the verdicts to point out chance likeness."""
        return None if self.settings.preset == "classic" else self._screen

    def _set_rows(self, rows: Rows, repetition: float) -> None:
        # Repeated rows inflate the likelihood by about half a unit for each parameter, which breeds false edges.
        self._repetition, self._extra_penalty = repetition, repetition / 2
        self.problem = self._problem_on(rows, self._rules)
        self._order = self._choose_order()
        if self._order:
            self.problem = self.problem._replace(rules=limit_to_order(self._rules, self._order, self._names))
        self._screened = self.problem
        if self._guard:
            self._screened = _barring(self.problem, self._guard.barred())
        self._searched = self._screened
        if self._apart.sum() > 1:
            self._searched = _barring(self._screened, merely_shared(self.problem, self._apart))

    def _problem_on(self, rows: Rows, rules: NDArray[np.uint8]) -> Problem:
        settings = self.settings
        criterion = criterion_for(settings.score, rows, settings.equivalent_sample_size, self._extra_penalty)
        min_gain = min(round(settings.min_improvement * criterion.unit), 1 << 60)
        return Problem(rows, criterion, rules, settings.max_parents, min_gain)

    def _choose_order(self) -> list[int]:
        rule = self.settings.order or ("mutual-information" if self.settings.algorithm == "k2" else None)
        if rule is None or self.settings.algorithm not in ("k2", "hill-climb"):
            return []
        if isinstance(rule, tuple):
            order = self._rank_by([self._names.index(name) for name in rule])
        elif rule == "columns":
            order = self._rank_by(place_parents_first(np.argsort(self._columns).tolist(), self._precedence()))
        else:
            order = order_by_rule(rule, self.problem.rows, self._precedence())
        return order

    def _rank_by(self, order: list[int]) -> list[int]:
        """An order that is the same at every scale also directs the reversible edges."""
        self._rank = np.argsort(order).tolist()
        return order

    def _precedence(self) -> Parents:
        """For each variable, those that a made order puts before it, since an edge could only lead from them."""
        allowed = self._rules != FORBIDDEN
        before = [tuple(np.flatnonzero(row).tolist()) for row in (self._rules == REQUIRED) | (allowed & ~allowed.T)]
        try:
            topological_order(before)
        except CycleError:
            return required_parents(self.problem)
        return before

    @cached_property
    def _content_order(self) -> NDArray[np.intp]:
        return content_order(self.problem.rows)

    @property
    def rows(self) -> int:
        """Cases, where rows have counts."""
        return self.problem.rows.cases

    def resampled(self, rng: np.random.Generator, size: int | None = None) -> Self:
        """The same search on `size` cases drawn with replacement; by default as many as there are.

        Where neighbouring rows are alike, whole blocks are drawn.
        """
        rows, order, size = self.problem.rows, self._content_order, size or self.rows
        twin, in_blocks = copy.copy(self), None
        del twin._content_order
        if self._screen:
            twin._screen, in_blocks = self._screen.resampled(rng, size / self.rows, self._match)
        if in_blocks is not None:
            drawn = take_drawn_rows(rows, in_blocks)
        elif rows.has_counts:
            drawn = take_rows(rows, order, draw_cases(rows.weights[order], size, rng))
        else:
            drawn = take_drawn_rows(rows, rng.choice(order, size))
        twin._set_rows(drawn, repetition=size / self.rows)
        return twin

    def matched_to(self, other: Encoded) -> Self:
        """The same search, in whose resamples no pair has more effective rows than it has in the `other` table."""
        twin = copy.copy(self)
        if self._screen:
            theirs = screen_of(other)
            twin._match = theirs.effective_rows if theirs else np.full(self._rules.shape, float(other.cases))
        return twin

    def _explored_rows(self) -> Rows:
        rows, order, spaced = self.problem.rows, self._content_order, evenly_spaced(self.rows, EXPLORED_ROWS)
        if rows.has_counts:
            return take_rows(rows, order, count_positions(rows.weights[order], spaced))
        return take_rows(rows, order[spaced])

    def run(self, restart: int, progress: Progress, brief: bool = False) -> SearchResult:
        """One restart. A `brief` one gives order search a smaller budget."""
        settings, problem = self.settings, self._searched
        rng = np.random.default_rng([settings.seed, restart])
        match settings.algorithm:
            case "hill-climb":
                return hill_climb(problem, rng if restart else None, settings.max_iterations, progress)
            case "k2":
                return k2(problem, self._order, progress)
            case "pc":
                return pc(problem, settings.alpha, self._extra_penalty, self._rank, progress)
            case _ if len(problem.rules) <= FEW_VARIABLES and restart == 0 and not brief:
                return search_exhaustively(problem, progress)
        count = len(problem.rules)
        budget = Budget(2 * count, WORK // 15) if brief else Budget(max(400, 12 * count), WORK)
        long = self.rows > 2 * EXPLORED_ROWS
        explored = self._problem_on(self._explored_rows(), problem.rules) if long else problem
        search = OrderSearch(explored, rng, budget.rounds, progress)
        search.begin()
        if not brief:
            search.cross_descents(round(WORK * np.clip(count / 80, 1, 6)))
        search.perturb(budget, afresh=True)
        if not long:
            return search.best
        return _refine(problem, search.best.parents, rng, budget._replace(work=budget.work // 2), progress)

    def _together(self, results: Sequence[SearchResult], progress: Progress) -> list[SearchResult]:
        """The restarts, of which the best has taken over whatever the others did better."""
        together = list(results)
        if self.settings.algorithm == "order" and len({result.score for result in results}) > 1:
            search = OrderSearch(self._searched, np.random.default_rng(self.settings.seed), 0, progress)
            search.take_from_restarts(results)
            together[int(np.argmax([result.score for result in results]))] = search.best
        return together

    def finish(self, results: Sequence[SearchResult], progress: Progress) -> Structure:
        """The best restart's graph, with weak edges dropped, every tie settled by one rule, and its further links."""
        results = self._together(results, progress)
        best, unit = max(results, key=lambda result: result.score), self.problem.criterion.unit
        parents = self._without_likeness(best.parents, self._guard, progress) if self._guard else best.parents
        if self._blanks_mislead:
            parents = self._by_observed_cells(parents, progress)
        parents, least_gain = self._drop_weak_edges(drop_inflated_links(self.problem, parents))
        parents, open_links = self._settle_ties(parents)
        further = []
        if self.settings.further_links:
            tests = self._stratified_tests()
            graph = GrowingGraph(
                self.problem, tests, parents, self._target, self._binned, self._repetition, self._guard, progress
            )
            further = graph.grow(max(least_gain / unit, self.settings.min_improvement))
            parents = from_arcs(len(parents), [*arcs(parents), *(link[:2] for link in further)])
            open_links = self._pattern(parents).open_links()
        column = [*self._columns, -1]
        return replace(
            self._structure(parents, open_links, further),
            trace=tuple(Step(action, column[a], column[b], gain) for action, a, b, gain in best.trace),
            finished=best.finished,
            restart_scores=tuple(result.score / unit for result in results),
        )

    def _stratified_tests(self) -> StratifiedTests:
        rows = self.problem.rows
        return ObservedTests(rows, self._apart) if self._blanks_mislead else StratifiedTests(rows)

    def _without_likeness(self, parents: Parents, screen: Screen, progress: Progress) -> Parents:
        """Drop the links that are chance likeness. They bend the graph around them, so order search then mends it."""
        required, rules = self._rules == REQUIRED, self._searched.rules.copy()
        for mending in range(MENDINGS if self.settings.algorithm == "order" else 0):
            kept = screen.prune(parents, required)
            if not (dropped := set(arcs(parents)) - set(arcs(kept))):
                return kept
            for a, b in dropped:
                rules[a, b] = rules[b, a] = FORBIDDEN
            rng, budget = np.random.default_rng([self.settings.seed, mending]), Budget(len(kept), WORK // 25)
            parents = _refine(self._screened._replace(rules=rules), kept, rng, budget, progress).parents
        return screen.prune(parents, required)

    def _by_observed_cells(self, parents: Parents, progress: Progress) -> Parents:
        """Drop the links that only guesses or shared blanks support, and add those that guesses hide."""
        links = ObservedLinks(self._screened, self._apart)
        parents = links.drop_unsupported(parents)
        # A search that the user has cut short, or that goes by tests, is not carried further.
        if self.settings.algorithm == "pc" or self.settings.max_iterations:
            return parents
        parents = links.add_overlooked(parents, progress)
        return self._guard.prune(parents, self._rules == REQUIRED) if self._guard else parents

    def solve(self, progress: Progress) -> Structure:
        """Every restart, one after another."""
        return self.finish([self.run(restart, progress) for restart in range(self.settings.restarts)], progress)

    def quick(self, progress: Progress, replicate: int = 0) -> Structure:
        """One short restart, for checks that learn many times. A hill climb starts empty, which is its best start."""
        restart = replicate if self.settings.algorithm == "order" else 0
        return self.finish([self.run(restart, progress, brief=True)], progress)

    def adopt(self, edges: Iterable[Arc]) -> Structure:
        """The graph made of these edges, taken in turn as far as they are allowed."""
        own = np.argsort(self._columns).tolist()
        parents = take_edges(self.problem, [(own[parent], own[child]) for parent, child in edges])
        if self.settings.further_links:
            parents, open_links = self._settle_ties(parents)
            return self._structure(parents, open_links, tell_further_links(self.problem, parents))
        return self._structure(*self._settle_ties(self._drop_weak_edges(parents)[0]), further=[])

    def given(self, parents: Parents) -> Structure:
        """Exactly this graph, whatever the rules. It tells which of its edges a full table could not pay for."""
        own = relabel(parents, np.argsort(self._columns).tolist())
        return self._structure(own, (), tell_further_links(self.problem, own) if self.settings.further_links else ())

    def advise(self, parents: Parents) -> tuple[list[Advised], list[Advised]]:
        """For any graph: the links that the rows most want added, and those that they do not support."""
        own, column = relabel(parents, np.argsort(self._columns).tolist()), self._columns
        tests = self._stratified_tests()
        wanted, unsupported = (
            [
                link._replace(parent=column[link.parent], child=column[link.child])
                for link in find(self.problem, tests, self._screen, own)
            ]
            for find in (wanted_links, unsupported_links)
        )
        return wanted, unsupported

    def measure(self, parents: Parents, further: Iterable[FurtherLink] = ()) -> Fit:
        """The fit of any graph over the table's variables, of whose edges some may be `further` links."""
        rows, criterion = self.problem.rows, self.problem.criterion
        own = np.argsort(self._columns).tolist()
        brought = {(link.parent, link.child): link.gain for link in further}
        searched = [tuple(own[a] for a in family if (a, b) not in brought) for b, family in enumerate(parents)]
        scorer, total, gains = FamilyScorer(rows, criterion), 0, []
        observed = ObservedLinks(self.problem, self._apart) if self._blanks_mislead else None
        for child, family in enumerate(parents):
            score, changes = scorer.gains(own[child], searched[child], grow=False)
            total += score
            paid = {parent: -changes.item(parent) / criterion.unit for parent in searched[child]}
            if observed:
                paid |= observed.gains(own[child], searched[child])
            gains.append(tuple(brought[a, child] if (a, child) in brought else paid[own[a]] for a in family))
        bic = total
        if self.settings.score != "bic":
            scorer = FamilyScorer(rows, criterion_for("bic", rows))
            bic = sum(scorer.gains(own[child], family, grow=False)[0] for child, family in enumerate(searched))
        alike = Autocorrelation(self._placed)
        if self._screen:
            added = [(own[a], own[b]) for a, b in brought]
            alike = self._screen.describe(relabel(parents, own), added, self._columns, self._guard is not None)
        return Fit(total / criterion.unit, bic / criterion.unit, tuple(gains), alike)

    def _structure(self, parents: Parents, open_links: Iterable[Arc], further: Iterable[FurtherLink]) -> Structure:
        """A finished graph, numbered as the table is."""
        column = self._columns
        reversible = [(a, b) if a in parents[b] else (b, a) for a, b in open_links]
        return Structure(
            parents=relabel(parents, column),
            reversible=tuple(sorted((column[a], column[b]) for a, b in reversible)),
            order=tuple(column[variable] for variable in self._order),
            further=tuple(FurtherLink(column[a], column[b], gain) for a, b, gain in further),
        )

    def _settle_ties(self, parents: Parents) -> tuple[tuple[tuple[int, ...], ...], list[Arc]]:
        """Of the graphs that score as this one does, the one that the ranks choose; and the links that were open."""
        if self._interchangeable:
            for group in find_copies(self.problem.rows, self._interchangeable):
                parents = favour_first_copy(parents, group, self._rank)
        pattern = self._pattern(parents)
        open_links = pattern.open_links()
        if self.settings.score == "k2":  # The one score under which equivalent graphs differ.
            return tuple(parents), open_links
        return pattern.complete(self._rank), open_links

    def _pattern(self, parents: Parents) -> Pattern:
        rules = self._rules
        fixed = [(a, b) for a, b in arcs(parents) if rules.item(b, a) == REQUIRED or rules.item(a, b) == FORBIDDEN]
        return Pattern.of(parents, fixed)

    def _drop_weak_edges(self, parents: Parents) -> tuple[Parents, float]:
        """The graph without the edges that `min_gain_share` drops, and the gain that an edge needed to stay."""
        if not self.settings.min_gain_share:
            return parents, 0.0
        scorer = FamilyScorer(self.problem.rows, self.problem.criterion)
        losses = [-scorer.gains(child, family, grow=False)[1] for child, family in enumerate(parents)]
        floor = self.settings.min_gain_share * max((int(losses[b][a]) for a, b in arcs(parents)), default=0)
        kept = [(a, b) for a, b in arcs(parents) if losses[b][a] >= floor or self._rules[b, a] == REQUIRED]
        return from_arcs(len(parents), kept), floor


def _refine(
    problem: Problem, graph: Parents, rng: np.random.Generator, budget: Budget, progress: Progress
) -> SearchResult:
    search = OrderSearch(problem, rng, budget.rounds, progress)
    search.begin(graph)
    search.perturb(budget, afresh=False)
    return search.best


def _barring(problem: Problem, edges: NDArray[np.bool_]) -> Problem:
    """Required edges stay."""
    return problem._replace(rules=np.where(edges & (problem.rules == FREE), np.uint8(FORBIDDEN), problem.rules))


def _without_rules(variables: Sequence[Variable], rules: NDArray[np.uint8], settings: Resolved) -> list[int]:
    """The variables that are in no constraint, and are neither the target nor a response that goes last."""
    fixed = rules != FREE
    return [
        v
        for v in np.flatnonzero((fixed | fixed.T).sum(axis=1) == 1).tolist()
        if variables[v].name != settings.target and not (settings.responses_last and variables[v].role == "response")
    ]
