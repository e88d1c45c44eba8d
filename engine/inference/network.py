"""A discrete Bayesian network."""

from __future__ import annotations

import copy
import graphlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from engine.arguments import expect, whole_number
from engine.autocorrelation.blocks import Blocks, blocks_of
from engine.data import Encoded, Variable, find_state
from engine.errors import InputError
from engine.fitting import disclosure, fit_tables
from engine.inference import tables as cpts
from engine.inference.derivatives import Errors, table_errors
from engine.inference.factors import Evidence, Floats, Integers, flatten, only, span
from engine.inference.findings import Findings, Weights, find_name, is_soft, read_finding
from engine.inference.sampling import Solution, draw
from engine.inference.solver import MAX_CELLS, Solver, posteriors_by_cell
from engine.libraries import pd
from engine.model.autocorrelation import Autocorrelation, Way
from engine.model.encoded import Counts
from engine.model.estimation import Estimation, Estimator
from engine.model.graph import Arc, Parents, arcs, markov_blanket, topological_order
from engine.text import _

if TYPE_CHECKING:
    from engine.inference.rows import Matches, QuestionKey

STRENGTH_CASES = 10_000


class Given(NamedTuple):
    """Findings and interventions by variable and state number."""

    findings: tuple[tuple[int, int | Weights], ...]
    interventions: tuple[tuple[int, int], ...]

    @property
    def soft(self) -> bool:
        return any(is_soft(finding) for _, finding in self.findings)

    @property
    def variables(self) -> set[int]:
        return {variable for variable, _ in (*self.findings, *self.interventions)}


@dataclass(frozen=True)
class Beliefs:
    posteriors: dict[str, dict[str, float]]
    evidence_probability: float | None  # None with soft findings, whose likelihoods have no scale.
    errors: dict[str, float]  # Half the width of a 95% interval, where the network had to be sampled.

    @property
    def error(self) -> float:
        return max(self.errors.values(), default=0.0)


class Directions(NamedTuple):
    unsettled: frozenset[Arc]  # The reversible edges, and those that resamples or other scales dispute.
    free: frozenset[Arc]  # All those that the user has not fixed.
    target: str | None = None  # The variable that the links were chosen to serve.
    assumed: frozenset[Arc] = frozenset()  # Those that lead into the target only because it is the outcome.


class Network:
    """Variables, their parents, and a table for each with one axis for each parent and then the variable's own.

    A network never changes, so threads can share it.
    """

    _find_directions: Callable[[], Directions] | None = None
    kept_matches: Mapping[QuestionKey, Matches] | None = None

    def __init__(
        self,
        variables: Sequence[Variable],
        parents: Parents,
        tables: Sequence[Any],
        estimation: Estimation | None = None,
        reversible: Iterable[Arc] = (),
    ) -> None:
        """`estimation` says how the tables were fitted, and `reversible` which directions the data leave open."""
        self.variables = tuple(variables)
        self.names = tuple(variable.name for variable in self.variables)
        self.parents = tuple(tuple(map(int, family)) for family in parents)
        self.estimation, self.reversible = estimation, frozenset(reversible)
        self._indexes = {name: index for index, name in enumerate(self.names)}
        self._check_graph(len(tables))
        self.tables = tuple(_frozen(cpts.check_table(self.family(v), table)) for v, table in enumerate(tables))
        if estimation and [own.shape for own in estimation.counts] != [table.shape for table in self.tables]:
            raise InputError(_("The counts do not match the tables."))

    @classmethod
    def fit(
        cls,
        rows: Encoded,
        parents: Parents,
        estimator: Estimator | None = None,
        reversible: Iterable[Arc] = (),
        autocorrelation: Autocorrelation | None = None,
    ) -> Self:
        """The network of a graph and its rows."""
        tables, estimation = fit_tables(rows, parents, estimator or Estimator())
        return cls(rows.variables, parents, tables, replace(estimation, autocorrelation=autocorrelation), reversible)

    def without_rows(self) -> Network:
        """The same network with its counts, but neither the rows nor the rare values that were pooled."""
        estimation = self.estimation and disclosure.without_rows(self.estimation)
        variables = [variable.without_rare_values() for variable in self.variables]
        return Network(variables, self.parents, self.tables, estimation, self.reversible)

    def with_matches(self, matches: Mapping[QuestionKey, Matches]) -> Network:
        """The same network, which knows the matching rows of these questions though it holds no rows."""
        twin = copy.copy(self)
        twin.kept_matches = matches
        return twin

    def with_directions(self, find: Callable[[], Directions]) -> Network:
        """The same network, whose `directions` are worked out by `find` when they are first needed."""
        twin = copy.copy(self)
        twin._find_directions = find
        return twin

    @property
    def directions(self) -> Directions:
        """Which edges could point the other way. Apart from its run, a network knows only of the reversible ones."""
        return self._find_directions() if self._find_directions else Directions(self.reversible, self.reversible)

    def __repr__(self) -> str:
        return f"<Network of {len(self.names)} variables and {len(self.edges)} edges>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_remembered", "_find_directions")}

    @property
    def counts(self) -> tuple[Counts, ...] | None:
        """Rows in each cell of each table; None for a network that was not learned."""
        return self.estimation.counts if self.estimation else None

    @property
    def data(self) -> Encoded | None:
        """The rows that it was learned from, if it holds them."""
        return self.estimation.rows if self.estimation else None

    @cached_property
    def blocks(self) -> dict[Way, Blocks]:
        """Each row's block, for each way in which neighbouring rows are alike."""
        found, rows = self.estimation and self.estimation.autocorrelation, self.data
        if not found or rows is None or rows.surroundings is None:
            return {}
        return {way: blocks_of(rows.surroundings().places, way) for way in found.ways}

    @cached_property
    def solver(self) -> Solver:
        return Solver(flatten(self.parents, self.tables))

    @cached_property
    def table_errors(self) -> Errors:
        assert self.estimation is not None
        return table_errors(self.solver.factors, self.estimation)

    @property
    def rows(self) -> int | None:
        """The cases that it was learned from."""
        if self.estimation is None:
            return None
        return self.estimation.cases or round(self.estimation.counts[0].sum())

    @cached_property
    def worth(self) -> float:
        """The evidence behind a table whose variable has no blank, in rows. Survey weights make it less than `rows`."""
        if self.data:
            return self.data.worth
        if self.counts is None or self.counts[0].dtype.kind == "i":
            return self.rows or 0.0
        return max(float(own.sum()) for own in self.counts)

    @property
    def states(self) -> dict[str, tuple[str, ...]]:
        return {variable.name: variable.states for variable in self.variables}

    @property
    def edges(self) -> list[tuple[str, str]]:
        return [(self.names[p], name) for name, parents in zip(self.names, self.parents, strict=True) for p in parents]

    @property
    def reversible_edges(self) -> set[tuple[str, str]]:
        return {(self.names[parent], self.names[child]) for parent, child in self.reversible}

    @cached_property
    def edge_strengths(self) -> dict[tuple[str, str], float]:
        """From 0 to 1: the share of the child's uncertainty that a parent removes once the others are known."""
        families = zip(self.tables, self._family_weights(), strict=True)
        strengths = [strength for table, weights in families for strength in cpts.parent_strengths(table, weights)]
        return dict(zip(self.edges, strengths, strict=True))

    def index(self, name: str) -> int:
        return self._indexes[name] if name in self._indexes else find_name(self.names, name)

    def variable(self, name: str) -> Variable:
        return self.variables[self.index(name)]

    def family(self, child: int) -> list[Variable]:
        """The variables on the axes of a table."""
        return [self.variables[member] for member in (*self.parents[child], child)]

    def blanket(self, name: str) -> list[str]:
        return [self.names[member] for member in sorted(markov_blanket(self.parents, self.index(name)))]

    def cpt(self, name: str) -> pd.DataFrame:
        """A variable's table with one row for each cell, and the counts behind it if there are any.

        A large table that borrows strength is listed only where its parents' states have rows. `cpt_grid` has it all.
        """
        child = self.index(name)
        counts = self.counts[child] if self.counts else None
        combinations = self.listed_combinations(child)
        listing = cpts.listing(self.family(child), self.tables[child], counts, combinations)
        if self.estimation and self.estimation.opinions is not None:
            worth = self.estimation.opinions[child].ravel()[combinations]
            listing["opinion_cases"] = worth.repeat(len(self.variables[child].states))
        return listing

    def listed_combinations(self, child: int) -> Integers:
        """The numbers of the rows of `cpt_grid` that `cpt` lists."""
        if self.counts and self.is_listed_in_part(child):
            opinions = self.estimation.opinions if self.estimation else None
            return np.flatnonzero(self.counts[child].sum(axis=-1) + (opinions[child] if opinions else 0))
        return np.arange(self.tables[child][..., 0].size)

    def is_listed_in_part(self, child: int) -> bool:
        """Whether the table is large and borrows strength, so that most of its combinations have few rows or none."""
        borrows = self.estimation is not None and self.estimation.borrows_strength
        return borrows and self.tables[child][..., 0].size > cpts.LISTED_WHOLE

    def cpt_grid(self, name: str) -> pd.DataFrame:
        """A variable's table with one row for each combination of its parents' states."""
        child = self.index(name)
        return cpts.grid(self.family(child), self.tables[child])

    def sample(self, rows: int, seed: int = 0) -> Encoded:
        solver, rows, seed = self.solver, whole_number("rows", rows, 0), whole_number("seed", seed, 0)
        codes = draw(solver.factors, solver.no_evidence, solver.everything, rows, np.random.default_rng(seed))[0]
        return Encoded(self.variables, codes)

    def posteriors(
        self, findings: Findings | None = None, interventions: Findings | None = None
    ) -> dict[str, dict[str, float]]:
        """{variable: {state: probability}}. Raises `ImpossibleEvidence`.

        A finding is a state or a raw value, a list of these, or {state: likelihood}. Probabilities are among the cases
        that have a value, so a state for blanks is listed only if a finding allows it.
        """
        return self.beliefs(findings, interventions).posteriors

    def beliefs(self, findings: Findings | None = None, interventions: Findings | None = None) -> Beliefs:
        """The posteriors, with the probability of the findings and any sampling error."""
        given = self.given(findings, interventions)
        solution = self.solve_among_values(given)
        by_state = {} if solution.errors is None else self._labelled(solution.errors, given)
        return Beliefs(
            self._labelled(solution.posteriors, given),
            None if given.soft else solution.evidence_probability,
            {name: max(states.values()) for name, states in by_state.items()},
        )

    def given(self, findings: Findings | None = None, interventions: Findings | None = None) -> Given:
        observed = [(self.index(name), finding) for name, finding in _by_name(findings)]
        forced = [(self.index(name), state) for name, state in _by_name(interventions)]
        given = Given(
            tuple((variable, read_finding(self.variables[variable], finding)) for variable, finding in observed),
            tuple((variable, find_state(self.variables[variable], state)) for variable, state in forced),
        )
        if len(given.variables) < len(observed) + len(forced):
            twice = Counter(self.names[item[0]] for item in observed + forced).most_common(1)[0][0]
            raise InputError(_("{name} is given twice. It can have one finding or one intervention.", name=twice))
        return given

    def solve(self, given: Given, target: int | None = None) -> Solution:
        """The posteriors by state, of every variable or at least of the target. The arrays are shared: read only."""
        return self._remembered(given, target)

    def solve_among_values(self, given: Given) -> Solution:
        """Each variable's posterior given that it has a value, with 0 for a state that is set aside."""
        solution = self.solve(given)
        if not self._with_state_apart:
            return solution
        posteriors, errors = solution.posteriors.copy(), None if solution.errors is None else solution.errors.copy()
        for index in self._with_state_apart:
            if (blank := self.set_aside(given, index)) is not None:
                states = span(self.solver.factors, index)
                if errors is not None:
                    errors[states] = np.minimum(errors[states] / max(1 - posteriors[states][blank], 1e-9), 1)
                posteriors[states] = self.variables[index].among_values(posteriors[states])
        return solution._replace(posteriors=posteriors, errors=errors)

    def set_aside(self, given: Given, variable: int) -> int | None:
        """The state for blanks that the variable's chances leave out. None if what is given of it allows a blank."""
        blank = self.variables[variable].apart_state
        if blank is None or (own := dict((*given.findings, *given.interventions)).get(variable)) is None:
            return blank
        allowed = own[blank] > 0 if isinstance(own, tuple) else own == blank
        return None if allowed else blank

    @cached_property
    def _with_state_apart(self) -> list[int]:
        return [index for index, variable in enumerate(self.variables) if variable.apart_state is not None]

    @cached_property
    def _remembered(self) -> Callable[[Given, int | None], Solution]:
        # One click asks for the same posteriors several times over: for the bars, the answer and the ranking.
        return lru_cache(maxsize=32)(partial(_solve, self.solver))

    def _family_weights(self) -> Sequence[Counts]:
        """How common each cell of each table is. The rows are too few to tell for a table that borrows strength."""
        if self.estimation and (self.estimation.borrows_strength or self.estimation.opinions):
            solver = self.solver
            plan = solver.plan(solver.no_evidence, solver.everything)
            if plan.cells <= MAX_CELLS:
                cells = posteriors_by_cell(solver.factors, solver.no_evidence, plan)
                parts = np.split(cells, solver.factors.nodes["first_cell"][1:])
                return [part.reshape(table.shape) for part, table in zip(parts, self.tables, strict=True)]
        if self.counts:
            return self.counts
        rows = self.sample(STRENGTH_CASES)
        return [rows.counts(child, parents) for child, parents in enumerate(self.parents)]

    def _labelled(self, by_state: Floats, given: Given) -> dict[str, dict[str, float]]:
        values = iter(by_state.tolist())
        labelled = {variable.name: dict(zip(variable.states, values)) for variable in self.variables}  # noqa: B905
        for index in self._with_state_apart:
            if (blank := self.set_aside(given, index)) is not None:
                del labelled[self.names[index]][self.variables[index].states[blank]]
        return labelled

    def _check_graph(self, tables: int) -> None:
        if not self.names:
            raise InputError(_("The network has no variables."))
        if not len(self.names) == len(self.parents) == tables:
            raise InputError(_("Each variable needs one list of parents and one table."))
        if len(self._indexes) < len(self.names):
            raise InputError(_("Two variables are called {name}.", name=Counter(self.names).most_common(1)[0][0]))
        for name, parents in zip(self.names, self.parents, strict=True):
            if len({parent for parent in parents if 0 <= parent < tables}) < len(parents):
                raise InputError(_("{name} has the same parent twice, or one that is not a variable.", name=name))
        try:
            topological_order(self.parents)
        except graphlib.CycleError as error:
            cycle = " → ".join(self.names[variable] for variable in error.args[1])
            raise InputError(_("The links form a cycle: {cycle}.", cycle=cycle)) from None
        if not self.reversible.issubset(arcs(self.parents)):
            raise InputError(_("A link that is marked reversible is not in the graph."))


def _frozen(table: Floats) -> Floats:
    table = table.copy()
    table.flags.writeable = False
    return table


def expect_network(network: Network) -> None:
    expect(network, Network, _("a network, from run.network() or engine.read_network"))


def _by_name(findings: Findings | None) -> Iterable[tuple[str, Any]]:
    """A row of a DataFrame will do as well as a dict."""
    if findings is None:
        return ()
    if not hasattr(findings, "items"):
        raise InputError(
            _("Give findings and interventions as {{variable: state}}, not {given!r:.80}.", given=findings)
        )
    return findings.items()


def evidence_of(solver: Solver, given: Given) -> Evidence:
    evidence = Evidence(*(array.copy() for array in solver.no_evidence))  # type: ignore[arg-type]
    for variable, finding in given.findings:
        if isinstance(finding, tuple):
            evidence.soft[variable] = True
            evidence.likelihoods[span(solver.factors, variable)] = finding
        else:
            evidence.codes[variable] = finding
    for variable, state in given.interventions:
        evidence.codes[variable], evidence.forced[variable] = state, True
    return evidence


def _solve(solver: Solver, given: Given, target: int | None) -> Solution:
    wanted = solver.everything if target is None else only(solver.factors, target)
    return solver.solve(evidence_of(solver, given), wanted)
