"""Answers side by side: several scenarios, or one scenario at several scales."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from engine.data import Variable, find_state
from engine.errors import InputError
from engine.inference.answers import answer_to
from engine.inference.network import Network
from engine.inference.question import describe_as_typed, pose, resolve
from engine.inference.scenario import Finding, Scenario
from engine.inference.sentences import describe_gap
from engine.inference.uncertainty import interval_of
from engine.libraries import pd
from engine.text import _, joined, paragraph

TEXTS = ["target", "state", "findings"]
NUMBERS = ["prior", "probability", "low", "high", "expected", "evidence_probability", "matching_rows", "error"]
NUMBERS += ["row_share", "like_for_like", "direction_low", "direction_high"]
_NUMBER = re.compile(r"-?[\d.]+(e[+-]?\d+)?")


def compare_scenarios(
    network: Network | Callable[[str | None], Network], scenarios: Mapping[str, Scenario]
) -> pd.DataFrame:
    """A row for each scenario. Pass `run.network` to answer each at its own scale.

    Args:
        network: A network, or a function from a scale to its network.
        scenarios: By name. One that has no answer gets the reason in its `note`.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> asked = {state: Scenario(target="lung", findings={"smoke": state}) for state in ("yes", "no")}
        >>> compare_scenarios(asia, asked)["probability"].round(2).tolist()
        [0.1, 0.01]
    """

    def answer(name: str) -> dict[str, Any]:
        return _row(network if isinstance(network, Network) else network(scenarios[name].scale), scenarios[name])

    return _table("scenario", scenarios, answer)


def compare_networks(networks: Mapping[str, Network], scenario: Scenario) -> pd.DataFrame:
    """A row for each scale. The scenario's labels are those of its own scale, or else of the first.

    A raw value finds its bin at each scale. A bin that another scale lacks is matched by rank, lowest to lowest
    and highest to highest; the row shows the bins used, and its note says so. Where the target's bin is
    much narrower than at another scale, its neighbours are joined to it.

    Args:
        networks: By scale.
        scenario: A target, with any findings and interventions.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> compare_networks({"1km": asia, "2km": asia}, Scenario(target="smoke"))["probability"].tolist()
        [0.5, 0.5]
    """
    if scenario.target is None or not networks:
        raise InputError(_("Choose a target variable.") if networks else _("There are no networks to compare."))
    home = networks.get(scenario.scale or "") or next(iter(networks.values()))
    scenario = scenario.but(state=scenario.state or resolve(home, scenario).state)

    joins = _matching_bins(home, networks, scenario)

    def answer(scale: str) -> dict[str, Any]:
        move = _Move(home, networks[scale])
        row = _row(networks[scale], move.scenario(scenario), joins.get(scale))
        notes = [row["note"]]
        if scale in joins:
            notes.append(
                _("Bins of the target were joined here, to cover about the same share of rows at every scale.")
            )
        if move.ranked:
            notes.append(_("The bins of {names} differ here, and were matched by rank.", names=joined(move.ranked)))
        return row | {"note": paragraph(notes)}

    return _table("scale", networks, answer)


def move_scenario(home: Network, away: Network, scenario: Scenario) -> Scenario:
    """A scenario in the labels of one network, reworded in those of another as `compare_networks` does.

    Args:
        home: The network whose labels the scenario has.
        away: The network to put it to.
        scenario: The question.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> move_scenario(asia, asia, Scenario(findings={"smoke": "yes"})).findings
        {'smoke': 'yes'}
    """
    return _Move(home, away).scenario(scenario)


def _table(key: str, names: Mapping[str, object], answer: Callable[[str], dict[str, Any]]) -> pd.DataFrame:
    rows = []
    for name in names:
        try:
            rows.append({key: name} | answer(name))
        except InputError as error:
            rows.append({key: name, **dict.fromkeys(TEXTS, ""), "note": str(error)})
    table = pd.DataFrame(rows, columns=[key, *TEXTS, *NUMBERS, "note"])
    return table.astype(dict.fromkeys(NUMBERS, "float64") | {"matching_rows": "Int64"})


def _matching_bins(home: Network, networks: Mapping[str, Network], scenario: Scenario) -> dict[str, range]:
    """For the scales that need it, the target's bins that together match the widest bin asked about at any scale.

    The top bin may hold 5% of the rows at one scale and 25% at the next, which would pass for an effect of scale.
    """
    asked, bins, ranked = Scenario(target=scenario.target, state=scenario.state), {}, False
    for scale, network in networks.items():
        with suppress(InputError):  # Its own row gives the reason.
            move = _Move(home, network)
            question = pose(network, move.scenario(asked))
            ranked = ranked or bool(move.ranked)
            shares = question.distribution()[: len(_numbers(network.variables[question.target]))]
            bins[scale] = question.state, np.r_[0, shares.cumsum()] / shares.sum()
    if not ranked:
        return {}
    low, high = max((ends[state : state + 2] for state, ends in bins.values()), key=np.ptp)
    joins = {}
    for scale, (state, ends) in bins.items():
        first = int(np.abs(ends[: state + 1] - low).argmin())
        stop = state + 1 + int(np.abs(ends[state + 1 :] - high).argmin())
        if stop - first > 1:
            joins[scale] = range(first, stop)
    return joins


def _row(network: Network, scenario: Scenario, bins: range | None = None) -> dict[str, Any]:
    question = pose(network, scenario)
    if bins:
        question = question._replace(state=bins.start, width=len(bins))
    answer, interval = answer_to(question, scenario), interval_of(question)
    findings = "; ".join(describe_as_typed(network, scenario).values())
    bounds = interval._asdict() if interval else {}
    row = vars(answer) | bounds | {"findings": findings, "prior": answer.prior_probability, "note": ""}
    alike = answer.like_for_like
    row["like_for_like"] = alike.share if alike and (alike.speaks_for_most or answer.rows_disagree) else None
    if turned := answer.orientation_range:
        row |= {"direction_low": turned.low, "direction_high": turned.high}
    if answer.target_given:
        row |= {"prior": answer.probability, "note": answer.sentence}  # No change is to be read into it.
    elif not answer.shows_effect:  # Its unchanged figure would read as no effect.
        row |= dict.fromkeys(("probability", "low", "high", "expected"))
        row["note"] = _("The network cannot show an effect: no chain of links leads to the target.")
    elif answer.rows_disagree and alike:
        row["note"] = _("Compared like for like, the rows clearly disagree with the network.")
    elif answer.rows_disagree:
        row["note"] = _("The matching rows clearly disagree with the network: rely on their share.")
    elif alike and not alike.speaks_for_most:
        row["note"] = describe_gap(alike)
    return row


class _Move:
    """Rewords a scenario from the labels of one network into those of another."""

    def __init__(self, home: Network, away: Network) -> None:
        self.home, self.away = home, away
        self.ranked: dict[str, None] = {}

    def scenario(self, scenario: Scenario) -> Scenario:
        return scenario.but(
            state=self._label(scenario.target, scenario.state) if scenario.target and scenario.state else None,
            findings={name: self._finding(name, finding) for name, finding in scenario.findings.items()},
            interventions={name: self._label(name, state) for name, state in scenario.interventions.items()},
        )

    def _finding(self, name: str, finding: Finding) -> Finding:
        if isinstance(finding, str):
            return self._label(name, finding)
        if isinstance(finding, tuple):
            return tuple(self._label(name, label) for label in finding)
        weights = resolve(self.home, Scenario(findings={name: finding})).findings.popitem()[1]
        if not isinstance(weights, dict):
            return self._finding(name, weights)
        # Every state here needs a likelihood, so each is looked up at home.
        here, there = self.away.variable(name), self.home.variable(name)
        return {
            state: weights[there.states[find_state(there, self._match(here, there, state))]] for state in here.states
        }

    def _label(self, name: str, label: str) -> str:
        return self._match(self.home.variable(name), self.away.variable(name), label)

    def _match(self, source: Variable, destination: Variable, label: str) -> str:
        bins, others = _numbers(source), _numbers(destination)
        # A bin of one value is named by it, and as a raw value needs no guess.
        if not source.binned or label not in bins or label in destination.states or _NUMBER.fullmatch(label):
            return label
        self.ranked[source.name] = None
        return others[round(bins.index(label) / max(1, len(bins) - 1) * (len(others) - 1))]


def _numbers(variable: Variable) -> tuple[str, ...]:
    return variable.value_states or variable.states
