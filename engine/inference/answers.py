"""The quick questions: the chance of the target, and how every other variable moved."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data import finding_warning
from engine.errors import ImpossibleEvidence
from engine.inference.conflicts import name_conflict
from engine.inference.factors import Floats
from engine.inference.interventions import like_for_like, orientation_range, reaches_target
from engine.inference.network import Network
from engine.inference.question import Question, baseline, pose
from engine.inference.rows import count_matches, shares_in_rows
from engine.inference.scenario import Scenario
from engine.inference.sentences import Answer, headline, notes
from engine.inference.tables import entropy_terms
from engine.inference.wording import joined_bins
from engine.libraries import pd
from engine.model.variable import Variable


def ask(network: Network, scenario: Scenario) -> Answer:
    """The chance of the target's state before and after the scenario's findings and interventions.

    Args:
        network: A learned or imported network.
        scenario: A target, with any findings and interventions.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> ask(asia, Scenario(target="lung", findings={"smoke": "yes"})).sentence
        'Among cases with smoke = yes, the chance of lung = yes rises from 5.5% to 10%.'
    """
    return answer_to(pose(network, scenario), scenario)


def answer_to(after: Question, scenario: Scenario) -> Answer:
    """`scenario` is the question as it was typed."""
    network, given, variable = after.network, after.given, after.network.variables[after.target]
    try:
        solution = network.solve(given, after.target)
    except ImpossibleEvidence:
        raise name_conflict(network, scenario) from None
    before = after._replace(given=baseline(network, given))
    prior, posterior = before.distribution(), after.distribution()
    old, new, matches = float(prior[after.asked].sum()), float(posterior[after.asked].sum()), count_matches(after)
    means = expected_value(variable, np.array([prior, posterior])).tolist() if variable.means else [math.nan] * 2
    prior_expected, expected = (None if math.isnan(mean) else mean for mean in means)
    error = max(after.error(), before.error())
    alike = like_for_like(after)
    comparable = matches
    if given.interventions:
        comparable = alike.matches if alike else None
    answer = Answer(
        target=variable.name,
        state=joined_bins(variable.states[after.asked]),
        prior=after.by_label(prior),
        posterior=after.by_label(posterior),
        prior_probability=old,
        probability=new,
        evidence_probability=None if given.soft else solution.evidence_probability,
        matching_rows=matches.rows if matches else None,
        row_share=matches.share if matches else None,
        row_shares=shares_in_rows(after),
        rows_disagree=bool(comparable and comparable.contradict(new)),
        like_for_like=alike,
        shows_effect=not given.interventions or reaches_target(after) or abs(new - old) > 1e-9 + 2 * error,
        target_given=after.answered_by_given,
        orientation_range=orientation_range(after, alike),
        prior_expected=prior_expected,
        expected=expected,
        error=after.error(),
        sentence="",
        notes=(),
    )
    found = (*_out_of_range(network, scenario), *notes(answer, after, matches, error))
    return replace(answer, sentence=headline(answer, after, before), notes=found)


def _out_of_range(network: Network, scenario: Scenario) -> Iterator[str]:
    """A sentence for each typed number that is beyond those that the network was learned from."""
    for name, finding in (*scenario.findings.items(), *scenario.interventions.items()):
        for value in [finding] if isinstance(finding, str) else finding:
            if warning := finding_warning(network.variable(name), value):
                yield warning


def impact(network: Network, scenario: Scenario) -> pd.DataFrame:
    """Every unobserved variable by how far the scenario moves it, with the state that moves most.

    If the network had to be sampled, there is a column of errors too.

    Args:
        network: A learned or imported network.
        scenario: Findings and interventions. It needs no target.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> impact(asia, Scenario(findings={"smoke": "yes"}))["variable"][0]
        'bronc'
    """
    given = network.given(scenario.findings, scenario.interventions)
    before, after = network.solve_among_values(baseline(network, given)), network.solve_among_values(given)
    prior, posterior = before.posteriors, after.posteriors
    nodes = network.solver.factors.nodes
    starts, delta = nodes["first_state"], posterior - prior
    terms = entropy_terms((prior + posterior) / 2) - (entropy_terms(prior) + entropy_terms(posterior)) / 2
    # Of two states that move equally far, as both of a yes/no variable do, name the one that rises.
    moved = np.lexsort((-delta, -np.abs(delta).round(12), np.arange(len(nodes)).repeat(nodes["states"])))[starts]
    table = pd.DataFrame(
        {
            "variable": network.names,
            "state": [variable.states[s] for variable, s in zip(network.variables, moved - starts, strict=True)],
            "prior": prior[moved],
            "posterior": posterior[moved],
            "delta": delta[moved],
            "delta_max": np.abs(delta[moved]),
            "js": np.add.reduceat(terms, starts).clip(0),
        }
    )
    if errors := [solution.errors for solution in (before, after) if solution.errors is not None]:
        table["error"] = np.maximum.reduceat(np.sum(errors, axis=0), starts)
    return table.drop(index=list(given.variables)).sort_values(["delta_max", "js"], ascending=False, ignore_index=True)


def expected_value(variable: Variable, probabilities: Floats) -> Floats:
    """The mean in original units over the last axis, among states that are numbers; NaN if there are none."""
    means = np.array(variable.means or [None] * len(variable.states), np.float64)
    with np.errstate(invalid="ignore"):
        mean: Floats = probabilities @ np.nan_to_num(means) / (probabilities @ ~np.isnan(means))
    return mean
