"""Stakes checked against a network, and what any choice of actions is worth."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from engine.data import Variable, find_state
from engine.data.columns.ordering import yes_state
from engine.data.words import ends_with
from engine.errors import ImpossibleEvidence, InputError
from engine.inference.conflicts import refuse_impossible
from engine.inference.elimination import TooDense, joint
from engine.inference.factors import Floats, span
from engine.inference.findings import Findings
from engine.inference.memory import remembered
from engine.inference.network import Given, Network, expect_network
from engine.inference.question import Question, default_state, pose
from engine.inference.scenario import Scenario
from engine.inference.stakes import Goal, Stakes, Values
from engine.inference.symptoms import likely_symptoms
from engine.inference.wording import describe_state, named
from engine.model.graph import is_ancestor
from engine.text import N_, _

Action = tuple[int, int]  # A variable, and the state that it is set to.
Plan = tuple[Action, ...]  # Actions taken together, on different variables. () is doing nothing.


class Term(NamedTuple):
    """One table of values."""

    variables: tuple[int, ...]
    values: Floats
    counted: Floats  # 0 for the blanks that chances leave out, else 1.


@dataclass(frozen=True, eq=False)
class Decision:
    """Without values, the one term is 1 for the target's state, or -1 if it is to be lowered."""

    network: Network
    given: Given  # Of the cases, before any lever is moved.
    stakes: Stakes  # With the target, state and goal filled in, if there is a target.
    costs: dict[Action, float]  # In the order of names, so that ties do not depend on the order of columns.
    terms: tuple[Term, ...]
    aim: Question | None

    @cached_property
    def levers(self) -> list[int]:
        return list(dict.fromkeys(variable for variable, _state in self.costs))

    @cached_property
    def linked(self) -> set[int]:
        """The levers from which a chain of links leads to something of value."""
        valued = {variable for term in self.terms for variable in term.variables}
        return {lever for lever in self.levers if not self._reach[lever].isdisjoint(valued)}

    @cached_property
    def _reach(self) -> dict[int, set[int]]:
        """Each lever with its descendants. Nothing passes through what the scenario has set."""
        forced = dict(self.given.interventions)
        parents = [() if child in forced else own for child, own in enumerate(self.network.parents)]
        reach = {lever: {lever} for lever in self.levers}
        for child in self.network.solver.factors.parents_first.tolist():
            for reached in reach.values():
                if not reached.isdisjoint(parents[child]):
                    reached.add(child)
        return reach

    def moved_by(self, levers: Iterable[int]) -> set[int]:
        return set[int]().union(*(self._reach[lever] for lever in levers))

    def downstream(self, plan: Plan) -> list[int]:
        """The findings that the plan could change, other than by setting them."""
        found = dict(self.given.findings).keys()
        acting = self.linked.intersection(dict(plan))
        return sorted({v for lever in acting for v in (self._reach[lever] - {lever}) & found})

    @cached_property
    def symptoms(self) -> list[int]:
        """The findings that follow from the target. They tell of an outcome that has come about already."""
        if self.aim is None:
            return []
        found = (variable for variable, _finding in self.given.findings)
        return [variable for variable in found if is_ancestor(self.network.parents, self.aim.target, variable)]

    @cached_property
    def suspects(self) -> frozenset[int]:
        """The variables that are drawn as causes of the target, but look like its effects in the rows."""
        return likely_symptoms(self.network)

    def cost(self, plan: Plan) -> float:
        return math.fsum(self.costs[action] for action in plan)

    def affords(self, plan: Plan) -> bool:
        return self.stakes.budget is None or self.cost(plan) <= self.stakes.budget * (1 + 1e-12)

    @cached_property
    def baseline(self) -> float:
        """What gains are measured from: doing nothing, if that is an option."""
        return 0.0 if self.stakes.must_act else self.value(())

    def value(self, plan: Plan) -> float:
        return sum(self.expected(term, plan) for term in self.terms)

    def gain(self, plan: Plan) -> float:
        """With values, the cost is taken off. Without, it is in another unit, and counts only against the budget."""
        gain = self.value(plan) - self.baseline
        gain -= self.cost(plan) if self.stakes.values else 0.0
        return 0.0 if abs(gain) < 1e-12 * self.scale else gain

    @cached_property
    def scale(self) -> float:
        return sum(float(np.abs(term.values).max()) for term in self.terms) or 1.0

    def chance(self, plan: Plan) -> float:
        """Of the target's state. NaN if there is no target."""
        if self.aim is None:
            return math.nan
        return self.expected(_chance_term(self.aim, 1.0), plan)

    def expected(self, term: Term, plan: Plan) -> float:
        # What cannot reach the term must not move it by way of a finding that both lead to.
        plan = tuple(action for action in plan if not self._reach[action[0]].isdisjoint(term.variables))
        plan = tuple(action for action in plan if action not in self.given.findings)  # It is so already.
        key = ("chances", term.variables, plan, self.given)
        chances = remembered(self.network, key, lambda: self._chances(term.variables, plan).copy())
        if (chances * term.counted).any():
            chances = chances * term.counted
        return float((chances * term.values).sum() / chances.sum())

    def acting(self, plan: Plan) -> Given:
        """What is given once the plan is carried out."""
        findings = tuple(item for item in self.given.findings if item[0] not in dict(plan))
        return Given(findings, (*self.given.interventions, *plan))

    def knowing(self, findings: Iterable[tuple[int, int]]) -> Self:
        merged = {**dict(self.given.findings), **dict(findings)}
        return replace(self, given=self.given._replace(findings=tuple(merged.items())))

    def among(self, findings: Findings) -> Self:
        """The same decision for other cases."""
        return replace(self, given=self.network.given(findings))

    def _chances(self, variables: tuple[int, ...], plan: Plan) -> Floats:
        """Findings say who the cases are before acting, which is not the same as who would have them afterwards.

        So where a lever or one of its descendants has a finding, the lever's parents keep the distribution that they
        have among these cases. For a finding on the lever itself, that is the effect of treatment on the treated.
        """
        network, found = self.network, dict(self.given.findings).keys()
        tangled = [lever for lever, _state in plan if not self._reach[lever].isdisjoint(found)]
        if not tangled:
            return chances_of(network, variables, self.acting(plan))
        causes = {parent for lever in tangled for parent in network.parents[lever]}
        strata = sorted(causes - self.moved_by(dict(plan)) - set(variables))
        own = tuple(range(len(strata), len(strata) + len(variables)))
        before = chances_of(network, (*strata, *variables), self.given)
        try:
            after = chances_of(network, (*strata, *variables), self.acting(plan))
        except ImpossibleEvidence:
            after = before
        totals = after.sum(own, keepdims=True)
        # Where the findings could not hold beside the action, nothing is claimed for it.
        mixed = np.divide(after * before.sum(own, keepdims=True), totals, out=before.copy(), where=totals > 0)
        return np.asarray(mixed.sum(tuple(range(len(strata)))))


def chances_of(network: Network, variables: tuple[int, ...], given: Given) -> Floats:
    """The joint distribution of a few variables, with an axis for each. Raises `ImpossibleEvidence`."""
    if len(variables) == 1:
        return network.solve(given, variables[0]).posteriors[span(network.solver.factors, variables[0])]
    forced = dict(given.interventions)
    chances = np.zeros([len(network.variables[v].states) for v in variables])
    try:
        free = joint(network, [v for v in variables if v not in forced], given)
    except TooDense:
        raise InputError(_("The network is too dense to weigh these actions. Try fewer findings.")) from None
    if not free.any():
        raise ImpossibleEvidence(_("These findings are impossible together: the network gives them probability zero."))
    chances[tuple(forced.get(v, slice(None)) for v in variables)] = free / free.sum()
    return chances


def decision_of(network: Network, scenario: Scenario, stakes: Stakes) -> Decision:
    """The scenario gives the findings, and the target if the stakes have none. Levers override its interventions."""
    expect_network(network)
    if not stakes.levers:
        raise InputError(_("Choose at least one variable that can be changed."))
    costs = _costs(network, stakes.levers)
    for name in list(scenario.interventions):
        if network.index(name) in dict(costs.keys()):
            scenario = scenario.clear(name)
    refuse_impossible(network, scenario)
    given, aim = network.given(scenario.findings, scenario.interventions), None
    if stakes.target or not stakes.values:
        aim = pose(network, scenario.but(target=stakes.target, state=stakes.state) if stakes.target else scenario)
        target = network.variables[aim.target]
        if aim.target in dict(costs.keys()):
            raise InputError(_("{name} is the target, so it cannot be a lever too.", name=named(target.name)))
        if aim.target in given.variables:
            raise InputError(_("{name} is the target, so it cannot be given. Clear it.", name=named(target.name)))
        state = target.states[aim.state]
        stakes = stakes.but(target=target.name, state=state)
        if not stakes.values:
            stakes = stakes.but(goal=stakes.goal or usual_goal(target, state) or "raise")
    terms = tuple(_value_term(network, values) for values in stakes.values)
    if aim and terms:
        _check_direction(aim, stakes.goal, terms)
    elif aim:
        terms = (_chance_term(aim, -1.0 if stakes.goal == "lower" else 1.0),)
    return Decision(network, given, stakes, costs, terms, aim)


def usual_goal(variable: Variable, state: str) -> Goal | None:
    """What the names leave no doubt of: churn, defaults and deaths are to be lowered."""
    if ends_with(state, "harms"):
        return "lower"
    real = variable.value_states
    if ends_with(variable.name, "harms") and (variable.numeric or yes_state(real)):
        if state == default_state(variable):
            return "lower"
        if len(real) == 2 or state == real[0]:
            return "raise"
    return None


def settable_states(variable: Variable) -> list[str]:
    """Nobody can set a variable to a blank, or to "other"."""
    unreal = (variable.missing_state, variable.other_state)
    return [label for state, label in enumerate(variable.states) if state not in unreal]


def _costs(network: Network, levers: Mapping[str, Mapping[str, float]]) -> dict[Action, float]:
    costs = {}
    for name in sorted(levers):
        variable = network.variable(name)
        for state, cost in (levers[name] or dict.fromkeys(settable_states(variable), 0.0)).items():
            costs[network.index(name), find_state(variable, state)] = cost
    return costs


def _chance_term(aim: Question, sign: float) -> Term:
    states = np.arange(len(aim.network.variables[aim.target].states))
    return Term((aim.target,), sign * (states == aim.state), np.asarray(states != aim.set_aside, np.float64))


def _value_term(network: Network, table: Values) -> Term:
    variables = [network.variable(name) for name in table.variables]
    values = np.zeros([len(variable.states) for variable in variables])
    for states, value in table.rows:
        values[tuple(map(find_state, variables, states))] = value
    counted = np.ones_like(values)
    for axis, variable in enumerate(variables):
        if variable.apart_state is not None and not values.take(variable.apart_state, axis).any():
            np.moveaxis(counted, axis, 0)[variable.apart_state] = 0
    return Term(tuple(map(network.index, table.variables)), values, counted)


def _check_direction(aim: Question, goal: Goal | None, terms: Iterable[Term]) -> None:
    """A loss that is typed as a positive number would turn the whole ranking over."""
    own = [term for term in terms if term.variables == (aim.target,)]
    if goal is None or not own:
        return
    values = np.sum([term.values for term in own], axis=0)
    surplus = values[aim.state] - values[own[0].counted > 0]
    variable = aim.network.variables[aim.target]
    outcome = describe_state(variable, variable.states[aim.state])
    if goal == "lower" and surplus.min() >= 0:
        template = N_("{outcome} is to be lowered, but no state is worth more. Give a loss as a negative number.")
        raise InputError(_(template, outcome=outcome))
    if goal == "raise" and surplus.max() <= 0:
        raise InputError(_("{outcome} is to be raised, but no state is worth less.", outcome=outcome))
