"""Choosing how to answer: one junction tree, several smaller ones, or sampling."""

import math
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.errors import ImpossibleEvidence
from engine.fitting.counts import smooth
from engine.inference import contraction
from engine.inference.alignment import Buffers, buffers
from engine.inference.derivatives import cell_posteriors
from engine.inference.factors import (
    Codes,
    Evidence,
    Factors,
    Flags,
    Floats,
    Integers,
    flatten,
    no_evidence,
    only,
    relevant,
)
from engine.inference.junction import Tree, empty_tree, lay_out
from engine.inference.ordering import elimination_order
from engine.inference.propagation import collect, distribute, trace_back
from engine.inference.sampling import Solution, anneal, estimate
from engine.model.variable import UNOBSERVED
from engine.text import _

MAX_CELLS = 2**25  # 256 MB for one junction tree.
SAMPLED_CELLS = 10_000_000  # Cases times variables in a sampled answer.
MAX_CASES = 100_000
PLANNING_COST = 30_000  # Planning a tree takes about as long as this many of its cells,
ORDERING_COST = 300  # and this many more for each variable, if it needs an order of its own.
MAX_ATTEMPTS = 16
ORDERING_WORK = 10**7  # Attempts times variables squared: a fraction of a second.
HOPELESS_CELLS = 10**10  # No luck in ordering brings such a tree within the budget.
BRIEF_CELLS, BRIEF_CASES = 2**22, 4_000

# The last buffers, for the next question of any thread: fresh memory can cost more than the arithmetic in it.
_spare: deque[Buffers] = deque(maxlen=1)


class Plan(NamedTuple):
    tree: Tree
    cells: float


class Solver:
    """Answers questions about one set of tables. It holds nothing that a question changes, so threads can share it."""

    def __init__(self, factors: Factors) -> None:
        self.factors = factors
        self.no_evidence = no_evidence(factors)
        self.everything = np.ones(len(factors.nodes), np.bool_)

    def solve(self, evidence: Evidence, wanted: Flags) -> Solution:
        """The posteriors of the wanted variables. Raises `ImpossibleEvidence`."""
        posteriors = np.zeros(len(evidence.likelihoods))
        logs = [propagate(self.factors, evidence, plan, posteriors) for plan in self._cheapest_plans(evidence, wanted)]
        solution = Solution(posteriors, logs[0]) if logs else self._sample(evidence, wanted)
        return _with_observed(self.factors, evidence, solution)

    def explain(self, evidence: Evidence) -> tuple[Codes, float, bool]:
        """The most probable state of every variable at once, its log probability, and whether it is sure to be best."""
        plan = self.plan(evidence, self.everything)
        if plan.cells > MAX_CELLS:
            return *anneal(self.factors, evidence, _cases(self.everything)), False
        work, codes = buffers(plan.cells), evidence.codes.copy()
        log_joint = _possible(collect(self.factors, evidence, plan.tree, work, True))
        trace_back(self.factors, plan.tree, work, codes)
        return codes, log_joint, True

    def plan(self, evidence: Evidence, wanted: Flags) -> Plan:
        """One tree for the question: in the network's usual order, or in its own if that is worth finding."""
        usual = self._lay_out(evidence, wanted, self.usual_order)
        if usual.cells <= MAX_CELLS and usual.cells < 20 * _planning_cost(usual.tree.used):
            return usual
        return self._improve(usual, evidence, wanted, 1 if usual.cells <= MAX_CELLS else 2)

    @cached_property
    def usual_order(self) -> Integers:
        """The best of several orders for the whole network. The larger its tree, the more are tried."""
        best = self._fresh_plan(self.no_evidence, self.everything, 0)
        affordable = min(MAX_ATTEMPTS, ORDERING_WORK / len(self.everything) ** 2)
        attempts = min(affordable, best.cells / _planning_cost(self.everything)) if best.cells < HOPELESS_CELLS else 0
        return self._improve(best, self.no_evidence, self.everything, int(attempts)).tree.order

    def _improve(self, best: Plan, evidence: Evidence, wanted: Flags, attempts: int) -> Plan:
        for attempt in range(attempts):
            best = min(best, self._fresh_plan(evidence, wanted, attempt + 1), key=lambda plan: plan.cells)
        return best

    def _fresh_plan(self, evidence: Evidence, wanted: Flags, attempt: int) -> Plan:
        used = relevant(self.factors, evidence, wanted)
        order = elimination_order(self.factors, used, evidence.codes == UNOBSERVED, attempt)
        return self._lay_out(evidence, wanted, order)

    def _lay_out(self, evidence: Evidence, wanted: Flags, order: Integers) -> Plan:
        tree = empty_tree(len(wanted), order)
        return Plan(tree, lay_out(self.factors, evidence, wanted, tree))

    def _cheapest_plans(self, evidence: Evidence, wanted: Flags) -> Iterator[Plan]:
        """One tree if it is cheap, else several if they cost less in all; none if neither fits."""
        whole = self.plan(evidence, wanted)
        fits = whole.cells <= MAX_CELLS
        cheap = fits and whole.cells < self._leaves * PLANNING_COST
        pieces = [] if cheap else self._pieces(evidence, wanted, whole.cells if fits else 4 * MAX_CELLS)
        if fits and not pieces:
            yield whole
        for piece in pieces:  # Laid out one at a time, as there may be thousands.
            yield self._lay_out(evidence, *piece)

    def _pieces(self, evidence: Evidence, wanted: Flags, budget: float) -> list[tuple[Flags, Integers]]:
        """What to want of each last descendant and its ancestors, and in what order; nothing if that is over budget.

        Such a piece leaves out the links between parents that all other children make.
        """
        left = wanted & (evidence.codes == UNOBSERVED)
        pieces = []
        for variable in self.factors.parents_first[::-1].tolist():
            if left[variable]:
                piece = left & relevant(self.factors, evidence, only(self.factors, variable))
                plan = self.plan(evidence, piece)
                budget -= plan.cells + PLANNING_COST
                if budget < 0 or plan.cells > MAX_CELLS:
                    return []
                pieces.append((piece, plan.tree.order))
                left &= ~piece
        return pieces

    def _sample(self, evidence: Evidence, wanted: Flags) -> Solution:
        """The findings and their ancestors often fit in a tree. Cases can then be drawn that need no weights."""
        used = relevant(self.factors, evidence, wanted)
        plan = self.plan(evidence, ~self.everything)
        if plan.cells > MAX_CELLS / 4:  # Conditioning makes copies.
            return estimate(self.factors, evidence, used, _cases(used))
        work = buffers(plan.cells)
        log_evidence = _possible(collect(self.factors, evidence, plan.tree, work, False))
        settled = self.no_evidence._replace(codes=evidence.codes, forced=evidence.codes != UNOBSERVED)
        given = _conditioned(self.factors, evidence.codes, plan.tree, work)
        return estimate(given, settled, used & ~settled.forced, _cases(used))._replace(log_evidence=log_evidence)

    @cached_property
    def _leaves(self) -> int:
        return int((np.bincount(self.factors.members["variable"]) == 1).sum())


def propagate(
    factors: Factors, evidence: Evidence, plan: Plan, posteriors: Floats, cells: Floats | None = None
) -> float:
    """Write the plan's posteriors, and return the log probability of the evidence.

    `cells` gets the posterior of each cell of each table, if the plan wants every variable that it uses.
    """
    if cells is None and contraction.suits(plan.tree, plan.cells):
        return _possible(contraction.contract(factors, evidence, plan.tree, posteriors))
    try:
        work = _spare.pop()
    except IndexError:
        work = buffers(plan.cells)
    if len(work.cells) < plan.cells:
        work = buffers(plan.cells)
    log_evidence = _possible(collect(factors, evidence, plan.tree, work, False))
    distribute(factors, evidence.codes, plan.tree, work, posteriors)
    if cells is not None:
        cell_posteriors(factors, evidence.codes, plan.tree, work, cells)
    if len(work.cells) <= MAX_CELLS / 2:
        _spare.append(work)
    return log_evidence


def posteriors_by_cell(factors: Factors, evidence: Evidence, plan: Plan) -> Floats:
    cells = np.zeros(len(factors.values))
    propagate(factors, evidence, plan, np.zeros(len(evidence.likelihoods)), cells)
    return cells


def solve_briefly(factors: Factors, evidence: Evidence, plan: Plan) -> Solution:
    """The plan's hidden variables, for a question that is one of hundreds and so is sampled sooner and less."""
    # Sampling does badly where tables have zeros, so those are solved exactly for as long as they fit.
    if plan.cells > MAX_CELLS or (plan.cells > BRIEF_CELLS and factors.values.all()):
        return estimate(factors, evidence, plan.tree.used, BRIEF_CASES)
    posteriors = np.zeros(len(evidence.likelihoods))
    return Solution(posteriors, propagate(factors, evidence, plan, posteriors))


def _conditioned(factors: Factors, codes: Codes, tree: Tree, work: Buffers) -> Factors:
    """After `collect`, the network given the findings: a clique is its variable's table given the clique's others."""
    states = factors.nodes["states"]
    parents, tables = [], []
    for variable, node in enumerate(factors.nodes):
        clique = tree.cliques[variable]
        if tree.used[variable] and codes[variable] == UNOBSERVED:
            family = np.roll(tree.scopes[variable, : clique["width"]], -1)
            table = smooth(work.cells[clique["start"] :][: clique["size"]].reshape(node["states"], -1).T, prior=0)
        else:
            # An observed variable's table is no longer read, and its parents might now close a cycle.
            members = factors.members[node["first_member"] : node["end_member"]]
            family = members["variable"][0 if codes[variable] == UNOBSERVED else -1 :]
            table = factors.values[node["first_cell"] :][: states[family].prod()]
        parents.append(tuple(family[:-1].tolist()))
        tables.append(table.reshape(states[family]))
    return flatten(parents, tables)


def _with_observed(factors: Factors, evidence: Evidence, solution: Solution) -> Solution:
    """Make the observed variables certain."""
    observed = evidence.codes != UNOBSERVED
    if solution.errors is not None:
        states = observed.repeat(factors.nodes["states"])
        solution.posteriors[states] = solution.errors[states] = 0.0
    solution.posteriors[(factors.nodes["first_state"] + evidence.codes)[observed]] = 1.0
    return solution


def _possible(logarithm: float) -> float:
    if logarithm == -math.inf:
        raise ImpossibleEvidence(_("These findings are impossible together: the network gives them probability zero."))
    return logarithm


def _planning_cost(used: Flags) -> int:
    return PLANNING_COST + ORDERING_COST * int(np.count_nonzero(used))


def _cases(used: Flags) -> int:
    return int(np.clip(SAMPLED_CELLS // len(used), 10_000, MAX_CASES))
