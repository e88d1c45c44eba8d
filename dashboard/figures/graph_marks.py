"""What changes on the graph with each click: the beliefs, which states are given, and their paths to the target."""

from decimal import Decimal
from typing import TYPE_CHECKING

from dashboard.assets import Json
from engine import ImpossibleEvidence

if TYPE_CHECKING:
    from engine.inference import Network, Scenario

FEW_FINDINGS = 2  # Of more, each shows only its strongest path.


def graph_marks(network: "Network", scenario: "Scenario") -> Json:
    """Lists and keys follow the order of the network's variables. Impossible findings get marks, not beliefs."""
    from engine.inference import ask, impossible_findings
    from engine.inference.question import baseline, pose

    given = network.given(scenario.findings, scenario.interventions)
    marks: Json = {
        "target": network.index(scenario.target) if scenario.target else None,
        "asked": pose(network, scenario).state if scenario.target else None,
        "states": [variable.states for variable in network.variables],
        "priors": _shares(network.posteriors(scenario.findings if baseline(network, given).findings else None)),
        "observed": {
            variable: [finding] if isinstance(finding, int) else [k for k, weight in enumerate(finding) if weight]
            for variable, finding in given.findings
        },
        "forced": {variable: [state] for variable, state in given.interventions},
    }
    try:
        beliefs = network.beliefs(scenario.findings, scenario.interventions)
    except ImpossibleEvidence:
        marks["conflicting"] = [network.index(name) for name in impossible_findings(network, scenario)]
    else:
        posteriors = dict(beliefs.posteriors)
        if beliefs.error and scenario.target:
            # The sentence is worked out for the target alone, and its bar must give the same figure.
            answer = ask(network, scenario)
            posteriors[answer.target] = answer.posterior
        # A state for blanks has no bar, and comes last in its list only where a finding allows it.
        for before, after in zip(marks["priors"], posteriors.values(), strict=True):
            before += list(after.values())[len(before) :]
        marks |= {"beliefs": _shares(posteriors), "approximate": beliefs.error > 0}
        marks["figures"] = [
            _figures(list(states.values()), marks["asked"] if network.index(name) == marks["target"] else None)
            for name, states in posteriors.items()
        ]
        marks["trails"] = _trails(network, scenario, len(given.variables)) if scenario.target else {}
    return marks


def _trails(network: "Network", scenario: "Scenario", findings: int) -> dict[int, list[list[int]]]:
    from engine.inference.trails import MOST_TRAILS, trails

    found = trails(network, scenario, MOST_TRAILS if findings <= FEW_FINDINGS else 1)
    return {network.index(name): [list(map(network.index, path)) for path in paths] for name, paths in found.items()}


def _figures(chances: list[float], asked: int | None) -> list[str]:
    """Rounded as in a sentence. Of two states, the one asked about or else the rarer leads, and they add up to 100%."""
    figures = list(map(_figure, chances))
    if len(chances) == 2:
        leading = asked if asked in (0, 1) else chances.index(min(chances))
        if figures[leading][0].isdigit():
            figures[1 - leading] = f"{100 - Decimal(figures[leading].removesuffix('%'))}%"
    return figures


def _figure(chance: float) -> str:
    """As `percent`, with signs in place of its words."""
    from engine.inference import percent

    words = percent(chance)
    if words.removesuffix("%").replace(".", "").isdigit():
        return words
    return "<0.1%" if chance < 0.5 else ">99.9%"


def _shares(posteriors: dict[str, dict[str, float]]) -> list[list[float]]:
    return [[p if p > 0.999 else float(f"{p:.9g}") for p in states.values()] for states in posteriors.values()]
