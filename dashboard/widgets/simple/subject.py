"""What the simple view is about: the analyst's choices, or else those that suit the question."""

from typing import NamedTuple

from dashboard.session.state import workspace
from dashboard.widgets.whatif.question import WhatIf, usual_target
from engine.inference import Network, Scenario, distinct_influences, move_scenario, resolve
from engine.runs import Presentation, Run

USUAL_CONTROLS = 4


class Subject(NamedTuple):
    title: str  # Empty unless the analyst gave one, and this is its question.
    variables: list[str]


def current_subject(what_if: WhatIf) -> Subject:
    """A scenario or a link can ask about something else, which the analyst's title would misname."""
    start = opening_question(what_if)
    home = what_if.network_at(start.scale)
    if start.target != what_if.target:
        return Subject(
            "", _usual_variables(what_if.network, Scenario(target=what_if.target, state=what_if.exact.state))
        )
    same_state = move_scenario(home, what_if.network, start).state == what_if.exact.state
    return Subject(workspace().presentation.title if same_state else "", offered_variables(home, start))


def opening_question(what_if: WhatIf) -> Scenario:
    """The analyst's question. Without one, the tab's own without its findings."""
    scale = what_if.scenario.scale
    if presented := presented_question(workspace().presentation, what_if.network, what_if.run, scale):
        return presented
    if workspace().read_only:  # This view has no other way back from a scenario about something else.
        usual = usual_target(what_if.network, what_if.name, what_if.run)
        return resolve(what_if.network, Scenario(target=usual, scale=scale))
    return Scenario(target=what_if.target, state=what_if.exact.state, scale=scale)


def presented_question(saved: Presentation, network: Network, run: Run | None, scale: str | None) -> Scenario | None:
    """The analyst's question, as far as it fits this network, which is that of `scale`."""
    if saved.target is None or saved.target not in network.names:
        return None
    if run and saved.scale in run.scales:
        scale, network = saved.scale, run.network(saved.scale)
    state = saved.state if saved.state in network.states[saved.target] else None
    return resolve(network, Scenario(target=saved.target, state=state, scale=scale))


def offered_variables(network: Network, question: Scenario) -> list[str]:
    """The analyst's, or else those that tell most about the target."""
    return chosen_variables(workspace().presentation, network, question) or _usual_variables(network, question)


def chosen_variables(saved: Presentation, network: Network, question: Scenario) -> list[str]:
    return [name for name in saved.variables if name in network.names and name != question.target]


def most_telling(network: Network, question: Scenario) -> list[str]:
    """The question has no findings, so that the controls stay where they are as they are used."""
    return list(distinct_influences(network, question)["variable"].head(USUAL_CONTROLS))


def _usual_variables(network: Network, question: Scenario) -> list[str]:
    key = network, question
    return workspace().remember(f"controls for {question.target}", key, lambda: most_telling(*key))
