"""Which of a scenario's findings cannot hold together."""

from collections.abc import Sequence
from itertools import chain, combinations, islice

from engine.errors import ImpossibleEvidence, InputError
from engine.inference.network import Given, Network, evidence_of
from engine.inference.question import resolve
from engine.inference.scenario import Scenario
from engine.inference.wording import describe_conditions
from engine.text import _, joined, ngettext, paragraph

MOST_TRIALS = 2000  # Of smaller sets, once one is known that has nothing to spare.


def impossible_findings(network: Network, scenario: Scenario) -> list[str]:
    """The variables of the smallest set of findings that has probability zero; none if the findings are possible.

    Among dozens of findings a smaller set can be missed, but none of those named can be left out.

    Args:
        network: A learned or imported network.
        scenario: Findings. Its interventions stay in force.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> impossible_findings(asia, Scenario(findings={"smoke": "no", "lung": "yes", "either": "no"}))
        ['lung', 'either']
    """
    given = network.given(scenario.findings, scenario.interventions)

    def impossible(chosen: Sequence[int]) -> bool:
        part = Given(tuple(given.findings[place] for place in chosen), given.interventions)
        try:
            network.solver.solve(evidence_of(network.solver, part), ~network.solver.everything)
        except InputError as error:
            return isinstance(error, ImpossibleEvidence)
        return False

    needed = places = list(range(len(given.findings)))
    if not impossible(places):
        return []
    for place in places:
        if impossible(rest := [other for other in needed if other != place]):
            needed = rest
    smaller = chain.from_iterable(combinations(places, size) for size in range(1, len(needed)))
    smallest = next(filter(impossible, islice(smaller, MOST_TRIALS)), needed)
    return [network.names[given.findings[place][0]] for place in smallest]


def refuse_impossible(network: Network, scenario: Scenario) -> None:
    if impossible_findings(network, scenario):
        raise name_conflict(network, scenario)


def name_conflict(network: Network, scenario: Scenario) -> ImpossibleEvidence:
    """The error for a scenario whose findings are impossible, naming those at fault."""
    exact = resolve(network, scenario)
    findings = {name: exact.findings[name] for name in impossible_findings(network, scenario)}
    sentence = ngettext(
        "The finding {findings} is impossible: the network gives it probability zero.",
        "The findings {findings} are impossible together: the network gives them probability zero.",
        len(findings),
        findings=joined(describe_conditions(Scenario(findings=findings), network.variables), len(findings)),
    )
    if settings := describe_conditions(exact.but(findings={}), network.variables):
        sentence = paragraph([sentence, _("That is with {settings}.", settings=joined(settings))])
    return ImpossibleEvidence(sentence)
