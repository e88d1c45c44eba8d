"""The question that a browser tab is asking, kept in step with its URL and with the network it is put to."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from dashboard.session.state import publish_address, workspace
from dashboard.widgets.scales import chosen_scale
from engine import InputError
from engine.data import Variable
from engine.inference import Network, Scenario, move_scenario, resolve
from engine.runs import Run
from engine.text import _
from engine.text.networks import data_title
from sample_data import SAMPLES

Result = TypeVar("Result")

GRAPH = "whatif_graph"
MOST_CLASSES = 5  # A last column with more, such as a region, is seldom the outcome.


@dataclass(frozen=True)
class WhatIf:
    name: str
    run: Run | None  # None for an imported network.
    network: Network
    scenario: Scenario  # As asked: a raw value stays raw, so that it finds its own bin at every scale.
    exact: Scenario  # In this network's labels.

    @property
    def target(self) -> str:
        return self.exact.target or ""

    @property
    def has_conditions(self) -> bool:
        return bool(self.exact.findings or self.exact.interventions)

    def answer(self, question: Callable[[Network, Scenario], Result]) -> Result:
        """Put an engine question to the network, once for each scenario however often the page is drawn."""
        key = (self.network, self.scenario)
        return workspace().remember(question.__name__, key, lambda: question(*key))

    def network_at(self, scale: str | None) -> Network:
        return self.run.network(scale) if self.run else self.network


def current_what_if() -> WhatIf | None:
    """The question of this tab, or None while there is no network. Any page may call it."""
    space = workspace()
    scenario, chosen = space.question or Scenario(), space.presentation
    if space.question is None and chosen.target:
        scenario = Scenario(target=chosen.target, state=chosen.state, scale=chosen.scale)
        space.choices["scale"] = space.choices.get("scale") or chosen.scale
    if space.imported:
        name, run, scale, network = space.imported.name, None, None, space.imported.network
    elif run := space.run:
        name, scale = data_title(run.name), chosen_scale(run.scales)
        network = run.network(scale)
        if scenario.scale in run.scales and scenario.scale != scale:
            scenario = _at_other_scale(run.network(scenario.scale), network, scenario)
    else:
        publish_address()
        return None
    space.question = scenario = _fitted(network, scenario.but(scale=scale), usual_target(network, name, run))
    publish_address()
    return WhatIf(name, run, network, scenario, resolve(network, scenario))


def question_about(run: Run) -> Scenario:
    """What this tab is asking of `run`. While a network file is showing instead, only the usual target."""
    what_if = current_what_if()
    return what_if.scenario if what_if and what_if.run else Scenario(target=usual_target(run.network(), run.name, run))


def ask_instead(scenario: Scenario) -> None:
    """Change the question, from a callback."""
    space = workspace()
    if space.question and space.question.target != scenario.target:
        space.choices.pop("lead", None)  # The report follows a new target.
    space.question = scenario
    if scenario.scale:
        space.choices["scale"] = scenario.scale


def _at_other_scale(home: Network, away: Network, scenario: Scenario) -> Scenario:
    try:
        return move_scenario(home, away, scenario)
    except InputError:
        return scenario  # `_fitted` drops what does not apply, and says so.


def _fitted(network: Network, scenario: Scenario, usual: str) -> Scenario:
    """`scenario` in the network's own names, with a target, and without the parts that the network lacks."""
    target = scenario.target if scenario.target in network.names else usual
    state = scenario.state if scenario.state in network.variable(target).states else None
    fitted = Scenario(target=target, state=state if target == scenario.target else None, scale=scenario.scale)
    for add, conditions in ((Scenario.observe, scenario.findings), (Scenario.intervene, scenario.interventions)):
        for variable, value in conditions.items():
            try:
                wider = add(fitted, network.variable(variable).name, value)
                resolve(network, add(Scenario(), variable, value))
            except InputError as error:
                warning = _("{variable} was left out of the question. {cause}", variable=variable, cause=error)
                workspace().notices.append((warning, "warning"))
            else:
                fitted = wider
    return fitted


def usual_target(network: Network, name: str, run: Run | None) -> str:
    """The run's or sample's target, else a response, else a likely outcome at either end, else the hub."""
    if run and run.settings.target:
        return run.settings.target
    links = Counter(end for edge in network.edges for end in edge)
    linked = [variable for variable in network.variables if variable.name in links]
    candidates = [
        *(sample.target for sample in SAMPLES.values() if sample.path.stem in name and sample.target in network.names),
        *(variable.name for variable in network.variables if variable.role == "response"),
        *(last.name for last in linked[-1:] if last.numeric or _few_classes(last, MOST_CLASSES)),
        *(first.name for first in linked[:1] if _few_classes(first, 2)),
        *(hub for hub, count in links.most_common(1)),
    ]
    return candidates[0] if candidates else network.names[-1]


def _few_classes(variable: Variable, most: int) -> bool:
    return variable.other_state is None and len(variable.states) - (variable.missing_state is not None) <= most
