"""The counts that overrule a network, found ahead of time for a copy that will have no rows to check against."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from engine.errors import InputError
from engine.inference.network import Given, Network
from engine.inference.question import Question, pose
from engine.inference.rows import Matches, QuestionKey, count_matches, key_of
from engine.inference.scenario import Scenario

FEWEST_ROWS = 20  # The counts of a smaller group would say too much about its members.
FEWEST_LEFT = 5
MOST_QUESTIONS = 3000
MOST_ROW_VISITS = 100_000_000  # A long table is asked fewer questions, so that this takes about a second.

Counted = tuple[Question, Matches]


def overruling_matches(
    network: Network, question: Scenario, variables: Sequence[str], scenarios: Iterable[Scenario] = ()
) -> dict[QuestionKey, Matches]:
    """The matching rows of those questions whose answer they clearly contradict, for `Network.with_matches`.

    Args:
        network: A network that holds its rows.
        question: A target and its state. It is asked with each combination of findings, the fewest findings first.
        variables: Those that the findings are on.
        scenarios: More questions. One that does not fit the network, or has an intervention, is passed over.

    Example:
        >>> asia = engine.learn("sample_data/asia.csv").network()
        >>> overruling_matches(asia, Scenario(target="lung"), ["smoke"])
        {}
    """
    if network.data is None:
        return {}
    combinations = _combinations(pose(network, question), [network.index(name) for name in variables])
    most = min(MOST_QUESTIONS, MOST_ROW_VISITS // network.data.rows)
    found = {}
    for asked, matches in chain(_saved(network, scenarios), islice(combinations, most)):
        with suppress(InputError):  # The network can hold impossible what some rows have.
            if matches.rows >= FEWEST_ROWS and matches.contradict(asked.probability()):
                found[key_of(asked)] = matches
    return _without_telling_remainders(found)


def _without_telling_remainders(found: dict[QuestionKey, Matches]) -> dict[QuestionKey, Matches]:
    """Leave out a group if taking it and its like from a wider one would give the counts of only a few rows."""
    kept: dict[QuestionKey, Matches] = {}
    taken: Counter[tuple[QuestionKey, frozenset[int]]] = Counter()  # From a wider group, by those on these variables.
    for key in sorted(found, key=lambda key: len(key.given.findings)):
        findings, rows = set(key.given.findings), found[key].rows
        variables = frozenset(variable for variable, _ in findings)
        wider = [own for own in kept if own.target == key.target and findings.issuperset(own.given.findings)]
        remainders = [kept[own].rows - taken[own, variables] - rows for own in wider]
        if not any(0 < remainder < FEWEST_LEFT for remainder in remainders):
            kept[key] = found[key]
            taken.update(dict.fromkeys([(own, variables) for own in wider], rows))
    return kept


def _saved(network: Network, scenarios: Iterable[Scenario]) -> Iterator[Counted]:
    for scenario in scenarios:
        with suppress(InputError):
            question = pose(network, scenario)
            if not question.given.interventions and (matches := count_matches(question)):
                yield question, matches


def _combinations(question: Question, variables: list[int]) -> Iterator[Counted]:
    """Findings that too few rows have get no further finding."""
    waiting = deque([(question, variables)])
    while waiting:
        wider, left = waiting.popleft()
        for place, variable in enumerate(left):
            for state in range(len(question.network.variables[variable].states)):
                narrower = wider._replace(given=Given((*wider.given.findings, (variable, state)), ()))
                if matches := count_matches(narrower):
                    yield narrower, matches
                    if matches.rows >= FEWEST_ROWS:
                        waiting.append((narrower, left[place + 1 :]))
