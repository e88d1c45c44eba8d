"""A scenario checked against a network."""

from contextlib import suppress
from typing import NamedTuple

from engine.data import Variable, find_state
from engine.data.columns.ordering import yes_state
from engine.errors import ImpossibleEvidence, InputError
from engine.inference.factors import Floats, span
from engine.inference.findings import Weights, is_soft
from engine.inference.network import Given, Network
from engine.inference.scenario import Finding, Scenario
from engine.inference.wording import describe_finding, describe_intervention
from engine.text import _

AFFIRMATIVE = {"yes", "y", "true", "1", "present", "positive"}  # Also where no other state is a no.


class Question(NamedTuple):
    """The chance of one state of one variable, given findings and interventions."""

    network: Network
    given: Given
    target: int
    state: int
    width: int = 1  # More, to take in the next states too: comparisons across scales join bins.

    @property
    def asked(self) -> slice:
        """The states whose chance is wanted, among the target's."""
        return slice(self.state, self.state + self.width)

    @property
    def states(self) -> slice:
        """Where the target lies in an array by state."""
        return span(self.network.solver.factors, self.target)

    @property
    def set_aside(self) -> int | None:
        """The target's state for blanks, if the question is about the cases with a value."""
        state = self.network.set_aside(self.given, self.target)
        return None if state == self.state else state

    @property
    def answered_by_given(self) -> bool:
        """Whether the target itself is given, so that the chance is 0 or 1 whatever the network."""
        own = dict((*self.given.findings, *self.given.interventions)).get(self.target)
        if isinstance(own, tuple):
            return not any(own[self.asked])
        return own is not None

    def distribution(self) -> Floats:
        chances = self.network.solve(self.given, self.target).posteriors[self.states]
        return chances if self.set_aside is None else self.network.variables[self.target].among_values(chances)

    def blank_chance(self) -> float:
        """The chance of the state that is set aside."""
        if (state := self.set_aside) is None:
            return 0.0
        return float(self.network.solve(self.given, self.target).posteriors[self.states][state])

    def valued_share(self) -> float:
        """About the share of such cases that have a value for the target."""
        counts = self.network.counts
        observed = float(counts[self.target].sum()) / self.network.worth if counts else 1.0
        return observed * (1 - self.blank_chance())

    def by_label(self, chances: Floats) -> dict[str, float]:
        """The target's chances by state, without one that is set aside."""
        labels = self.network.variables[self.target].states[: self.set_aside]
        return dict(zip(labels, chances[: self.set_aside].tolist(), strict=True))

    def probability(self) -> float:
        return float(self.distribution()[self.asked].sum())

    def error(self) -> float:
        errors = self.network.solve(self.given, self.target).errors
        if errors is None:
            return 0.0
        return min(1.0, float(errors[self.states].max()) / max(1 - self.blank_chance(), 1e-9))

    def without(self, *variables: int) -> "Question":
        """The same question with nothing known of these variables."""
        findings = tuple(item for item in self.given.findings if item[0] not in variables)
        interventions = tuple(item for item in self.given.interventions if item[0] not in variables)
        return self._replace(given=Given(findings, interventions))


def pose(network: Network, scenario: Scenario) -> Question:
    if scenario.target is None:
        raise InputError(_("Choose a target variable."))
    target = network.index(scenario.target)
    variable = network.variables[target]
    state = find_state(variable, default_state(variable) if scenario.state is None else scenario.state)
    return Question(network, network.given(scenario.findings, scenario.interventions), target, state)


def baseline(network: Network, given: Given) -> Given:
    """What to compare with: for interventions, the same findings without them, if those can occur; else nothing."""
    if given.interventions:
        with suppress(ImpossibleEvidence):
            network.solve(Given(given.findings, ()), given.interventions[0][0])
            return Given(given.findings, ())
    return Given((), ())


def default_state(variable: Variable) -> str:
    """The state that people most likely ask about: the highest of numbers; else a yes; else the first.

    Args:
        variable: One of a network's variables.

    Example:
        >>> default_state(Variable("fire", ("no", "yes")))
        'yes'
    """
    real = variable.value_states or variable.states
    if variable.numeric:
        return real[-1]
    return yes_state(real) or next((label for label in real if label.casefold() in AFFIRMATIVE), real[0])


def resolve(network: Network, scenario: Scenario) -> Scenario:
    """The same scenario in the network's exact names and labels, with raw values replaced by their bins.

    Args:
        network: A learned or imported network.
        scenario: As it was typed.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> resolve(asia, Scenario(target="LUNG")).to_json()
        '{"target":"lung","state":"yes"}'
    """
    given = network.given(scenario.findings, scenario.interventions)
    names, variables = network.names, network.variables
    exact = scenario.but(
        findings={names[v]: labelled(variables[v], finding) for v, finding in given.findings},
        interventions={names[v]: variables[v].states[state] for v, state in given.interventions},
    )
    if scenario.target is None:
        return exact
    question = pose(network, scenario)
    return exact.but(target=names[question.target], state=variables[question.target].states[question.state])


def describe_as_typed(network: Network, scenario: Scenario) -> dict[str, str]:
    """A label for each intervention and finding, by variable. A typed number keeps its digits, beside its bin."""
    exact, labels = resolve(network, scenario), {}
    for name, typed in (*scenario.interventions.items(), *scenario.findings.items()):
        variable = network.variable(name)
        if forced := exact.interventions.get(variable.name):
            found: Finding = forced
            label = describe_intervention(variable, forced)
        else:
            found = exact.findings[variable.name]
            label = describe_finding(variable, typed if isinstance(typed, dict) else found)
        if variable.binned and isinstance(typed, str) and isinstance(found, str) and typed != found:
            as_typed = describe_intervention(variable, typed) if forced else describe_finding(variable, typed)
            label = _("{finding}, in the bin {bin}", finding=as_typed, bin=variable.label(found))
        labels[variable.name] = label
    return labels


def labelled(variable: Variable, finding: int | Weights) -> Finding:
    if not isinstance(finding, tuple):
        return variable.states[finding]
    weights = dict(zip(variable.states, finding, strict=True))
    return weights if is_soft(finding) else tuple(state for state, weight in weights.items() if weight)
