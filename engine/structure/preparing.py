"""A table and its settings, turned into the problem that a search solves; and resamples of that problem."""

import copy
from collections.abc import Sequence
from functools import cached_property
from graphlib import CycleError
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.autocorrelation.screen import Screen, screen_of
from engine.model.encoded import Encoded
from engine.model.graph import Parents, place_parents_first, topological_order
from engine.model.variable import Variable
from engine.model.weights import count_positions, draw_cases, evenly_spaced
from engine.settings import Resolved
from engine.structure.constraints import check_required_tables, edge_rules, limit_to_order
from engine.structure.counting import Rows, content_order, pack_rows, take_drawn_rows, take_rows
from engine.structure.k2 import order_by_rule
from engine.structure.moves import FORBIDDEN, FREE, REQUIRED, Problem
from engine.structure.observed import ObservedTests, merely_shared
from engine.structure.outcomes import arrows_against_outcomes
from engine.structure.result import required_parents
from engine.structure.scores import criterion_for
from engine.structure.stratified import StratifiedTests

_ROLE_RANK = {"source": 0, "control": 0, "other": 1, "response": 2}


class Prepared:
    """Variables are numbered by name, so that no result depends on the order of the columns.

    `problem` has the user's rules. `screened` also bars chance likeness, and `searched` also what blanks alone link.
    """

    def __init__(self, table: Encoded, settings: Resolved) -> None:
        assert not table.has_blanks  # The kernels would write out of bounds. `engine.blanks` completes a table.
        self.settings = settings
        self.columns = table.by_name
        variables = [table.variables[column] for column in self.columns]
        self._names = [variable.name for variable in variables]
        self.rules = edge_rules(self._names, settings)
        states = np.array([len(variable.states) for variable in variables], np.int64)
        check_required_tables(self._names, states, self.rules)
        self.rank = np.argsort(np.argsort([_ROLE_RANK[v.role] for v in variables], kind="stable")).tolist()
        self.target = None if settings.target is None else self._names.index(settings.target)
        guessed = None if table.guessed is None else table.guessed[self.columns]
        rows = pack_rows(table.codes[self.columns], states, table.weights, guessed)
        self.apart = np.array([own.apart_state is not None and settings.weighs_blanks(own.name) for own in variables])
        self.blanks_mislead = guessed is not None or self.apart.sum() > 1
        self.binned = np.array([variable.binned for variable in variables])
        self.interchangeable = _without_rules(variables, self.rules, settings) if settings.algorithm == "order" else []
        self.rules[arrows_against_outcomes(variables, rows, settings)] = FORBIDDEN
        self.placed, self.screen = table.surroundings is not None, screen_of(table)
        self._match: NDArray[np.float64] | None = None
        self._set_rows(rows, repetition=0)

    @property
    def guard(self) -> Screen | None:
        """The classic search counts every row, and leaves it to the verdicts to point out chance likeness."""
        return None if self.settings.preset == "classic" else self.screen

    def _set_rows(self, rows: Rows, repetition: float) -> None:
        # Repeated rows inflate the likelihood by about half a unit for each parameter, which breeds false edges.
        self.repetition, self.extra_penalty = repetition, repetition / 2
        self.problem = self.problem_on(rows, self.rules)
        self.order = self._choose_order()
        if self.order:
            self.problem = self.problem._replace(rules=limit_to_order(self.rules, self.order, self._names))
        self.screened = self.problem
        if self.guard:
            self.screened = _barring(self.problem, self.guard.barred())
        self.searched = self.screened
        if self.apart.sum() > 1:
            self.searched = _barring(self.screened, merely_shared(self.problem, self.apart))

    def problem_on(self, rows: Rows, rules: NDArray[np.uint8]) -> Problem:
        settings = self.settings
        criterion = criterion_for(settings.score, rows, settings.equivalent_sample_size, self.extra_penalty)
        min_gain = min(round(settings.min_improvement * criterion.unit), 1 << 60)
        return Problem(rows, criterion, rules, settings.max_parents, min_gain)

    def _choose_order(self) -> list[int]:
        rule = self.settings.order or ("mutual-information" if self.settings.algorithm == "k2" else None)
        if rule is None or self.settings.algorithm not in ("k2", "hill-climb"):
            return []
        if isinstance(rule, tuple):
            order = self._rank_by([self._names.index(name) for name in rule])
        elif rule == "columns":
            order = self._rank_by(place_parents_first(np.argsort(self.columns).tolist(), self._precedence()))
        else:
            order = order_by_rule(rule, self.problem.rows, self._precedence())
        return order

    def _rank_by(self, order: list[int]) -> list[int]:
        """An order that is the same at every scale also directs the reversible edges."""
        self.rank = np.argsort(order).tolist()
        return order

    def _precedence(self) -> Parents:
        """For each variable, those that a made order puts before it, since an edge could only lead from them."""
        allowed = self.rules != FORBIDDEN
        before = [tuple(np.flatnonzero(row).tolist()) for row in (self.rules == REQUIRED) | (allowed & ~allowed.T)]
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
        if self.screen:
            twin.screen, in_blocks = self.screen.resampled(rng, size / self.rows, self._match)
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
        if self.screen:
            theirs = screen_of(other)
            twin._match = theirs.effective_rows if theirs else np.full(self.rules.shape, float(other.cases))
        return twin

    def spread_rows(self, cases: int) -> Rows:
        """So many cases, spread evenly over all that the table holds."""
        rows, order, spaced = self.problem.rows, self._content_order, evenly_spaced(self.rows, cases)
        if rows.has_counts:
            return take_rows(rows, order, count_positions(rows.weights[order], spaced))
        return take_rows(rows, order[spaced])

    def stratified_tests(self) -> StratifiedTests:
        rows = self.problem.rows
        return ObservedTests(rows, self.apart) if self.blanks_mislead else StratifiedTests(rows)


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
