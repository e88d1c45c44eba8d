"""What matters most: what is worth finding out, which findings count, and what best explains them.

`influences` is what Netica calls sensitivity to findings (Norsys, Netica API manual, `GetMutualInfo_bn`).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.inference.factors import Floats, span
from engine.inference.likeness import overall_likeness
from engine.inference.network import Given, Network, evidence_of
from engine.inference.question import Question, pose, resolve
from engine.inference.rows import Matches, count_matches, rows_by_state
from engine.inference.scenario import Scenario
from engine.inference.tables import entropy_terms
from engine.inference.wording import describe_conditions
from engine.libraries import pd

NO_INFORMATION = 1e-9
CANDIDATES = 3  # Variables looked at for each one kept, as a shared state can put weak ones first.
VISIBLE_SWING = 0.01  # As a share of the widest.
FEW_APART = 0.05  # Two states pick out the same cases if no more than this share of them differ.
INFLUENCE_COLUMNS = ["variable", "information", "share", "low", "low_state", "high", "high_state", "swing", "error"]


@dataclass(frozen=True)
class Explanation:
    states: dict[str, str]  # Of every variable whose state the scenario does not fix.
    probability: float  # Of all these at once, given the findings.
    exact: bool  # False if the network is too dense, and this is the best that a search found.


def influences(network: Network, scenario: Scenario) -> pd.DataFrame:
    """Unobserved variables by their mutual information with the target, given the findings.

    `low` and `high` are the least and the most that learning the variable's state could make the target's chance.
    `low_rows` and `high_rows` count the matching rows in those two states, where that is known. Where they
    clearly disagree with the network, `low_rows_share` and `high_rows_share` give their own figure.

    Args:
        network: A learned or imported network.
        scenario: A target, with any findings and interventions.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> influences(asia, Scenario(target="lung"))["variable"].tolist()[:2]
        ['either', 'xray']
    """
    ranking = _Ranking(pose(network, scenario))
    return ranking.table([ranking.row(index, ranking.possible(index), ranking.bits[index]) for index in ranking.order])


def distinct_influences(network: Network, scenario: Scenario, most: int = 10) -> pd.DataFrame:
    """The first of `influences` that tell anything, without the states that pick out the same cases as one above.

    A variable is ranked by the information in the states that it has left.

    Args:
        network: A learned or imported network.
        scenario: A target, with any findings and interventions.
        most: How many variables to keep.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> distinct_influences(asia, Scenario(target="lung"), 2)["variable"].tolist()
        ['either', 'xray']
    """
    ranking = _Ranking(pose(network, scenario))
    rows, ends = [], list[tuple[int, int]]()
    for index in ranking.order[: CANDIDATES * most]:
        states = [s for s in ranking.possible(index) if not any(ranking.same_cases(end, (index, s)) for end in ends)]
        if len(states) > 1 and (bits := ranking.bits_among(index, states)) > NO_INFORMATION:
            rows.append(ranking.row(index, states, bits))
            ends += [(index, state) for state in ranking.ends(index, states)]
    table = ranking.table(rows).sort_values("information", ascending=False, kind="stable")
    visible: pd.DataFrame = table[table["swing"] >= VISIBLE_SWING * table["swing"].max()]
    return visible.head(most).reset_index(drop=True)


class _Ranking:
    """What each state of each unobserved variable would make of the target's chance."""

    def __init__(self, question: Question) -> None:
        self.question, self.network = question, question.network
        joint, errors = joint_with_target(question)
        self.joint = joint
        self.marginal, own = joint.sum(axis=0), errors[question.state]
        self.entropy = float(entropy_terms(question.distribution()).sum())
        self.starts = self.network.solver.factors.nodes["first_state"]
        terms = entropy_terms(self.marginal) - entropy_terms(joint).sum(axis=0)
        self.bits: Floats = (self.entropy + np.add.reduceat(terms, self.starts)).clip(0)
        with np.errstate(invalid="ignore", divide="ignore"):
            self.chances = joint[question.state] / self.marginal
            self.errors = (own * (1 - self.chances) + (errors.sum(axis=0) - own) * self.chances) / self.marginal
        self.rows = rows_by_state(self.network, question.given, valued=question)
        findings, interventions = question.given
        self.hits = None
        if self.network.data is not None and not interventions:
            self.hits = rows_by_state(self.network, Given((*findings, (question.target, question.state)), ()))
        unobserved = set(range(len(self.starts))) - question.given.variables - {question.target}
        self.order = sorted(unobserved, key=lambda index: (-self.bits[index], index))

    def possible(self, index: int) -> list[int]:
        return np.flatnonzero(self.marginal[span(self.network.solver.factors, index)]).tolist()

    def ends(self, index: int, states: Sequence[int]) -> tuple[int, int]:
        chances = self.chances[self.starts[index] :]
        return min(states, key=chances.item), max(states, key=chances.item)

    def bits_among(self, index: int, states: Sequence[int]) -> float:
        """What telling these states apart adds to knowing that the variable is in one of them."""
        joint = self.joint[:, self.starts[index] + np.array(states)]
        margins = entropy_terms(joint.sum(axis=0)).sum() + entropy_terms(joint.sum(axis=1)).sum()
        return float(margins - entropy_terms(joint).sum() - entropy_terms(joint.sum()))

    def row(self, index: int, states: Sequence[int], bits: float) -> dict[str, Any]:
        variable, ends = self.network.variables[index], self.ends(index, states)
        row: dict[str, Any] = {"variable": variable.name, "information": bits}
        row["share"] = min(1.0, bits / self.entropy) if self.entropy > 1e-12 else 0.0
        for end, state in zip(("low", "high"), ends, strict=True):
            row |= {end: self.chances[self.starts[index] + state], f"{end}_state": variable.states[state]}
            row[f"{end}_rows"] = self.rows[index][state] if self.rows else None
            if self.rows and self.hits:
                matches = self._matches(index, state)
                row[f"{end}_rows_share"] = matches.share if matches.contradict(row[end]) else None
        error = self.errors[self.starts[index] + np.array(ends)].max() + self.question.error()
        return row | {"swing": row["high"] - row["low"], "error": min(1.0, error)}

    def _matches(self, index: int, state: int) -> Matches:
        table, question = self.network.data, self.question
        surveyed = table and table.weights and table.weights.survey
        if surveyed or overall_likeness(self.network, question.target):  # Then two counts do not say enough.
            given = Given((*question.given.findings, (index, state)), ())
            return count_matches(question._replace(given=given)) or Matches(0, 0)
        assert self.rows
        assert self.hits
        return Matches(int(self.rows[index][state]), int(self.hits[index][state]))

    def table(self, rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
        support = dict.fromkeys(("low_rows", "high_rows"), "Int64")
        support |= dict.fromkeys(("low_rows_share", "high_rows_share"), "float64")
        return pd.DataFrame(rows, columns=[*INFLUENCE_COLUMNS, *support]).astype(support)

    def same_cases(self, first: tuple[int, int], second: tuple[int, int]) -> bool:
        """Each is a variable and one of its states."""
        places = [self.starts[index] + state for index, state in (first, second)]
        a, b = self.marginal[places]
        allowed = FEW_APART * min(a, 1 - a)
        if abs(a - b) > allowed:
            return False
        findings, interventions = self.question.given
        both = a * self.network.solve(Given((*findings, first), interventions), second[0]).posteriors[places[1]]
        return bool(a + b - 2 * both <= allowed)


def finding_effects(network: Network, scenario: Scenario) -> pd.DataFrame:
    """Each finding and intervention by how far the target's chance would move back without it.

    Args:
        network: A learned or imported network.
        scenario: A target, with any findings and interventions.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> finding_effects(asia, Scenario(target="lung", findings={"smoke": "yes", "xray": "yes"}))["finding"][0]
        'xray = yes'
    """
    question, scenario = pose(network, scenario), resolve(network, scenario)
    names = [*scenario.interventions, *scenario.findings]
    lesser = [question.without(network.index(name)) for name in names]
    without = np.array([each.probability() for each in lesser])
    table = pd.DataFrame(
        {"variable": names, "finding": describe_conditions(scenario, network.variables), "without": without}
    )
    table["effect"] = question.probability() - without
    if any(errors := [question.error() + each.error() for each in lesser]):
        table["error"] = errors
    return table.sort_values("effect", key=abs, ascending=False, kind="stable", ignore_index=True)


def most_probable(network: Network, scenario: Scenario) -> Explanation:
    """The likeliest states of all the other variables together, which need not be the likeliest of each alone.

    Args:
        network: A learned or imported network.
        scenario: Findings and interventions. It needs no target.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> most_probable(asia, Scenario(findings={"dysp": "yes"})).states["bronc"]
        'yes'
    """
    given = network.given(scenario.findings, scenario.interventions)
    solver, evidence = network.solver, evidence_of(network.solver, given)
    log_evidence = solver.solve(evidence, ~solver.everything).log_evidence
    codes, log_joint, exact = solver.explain(evidence)
    fixed = given.variables - set(np.flatnonzero(evidence.soft).tolist())
    states = {v.name: v.states[codes[index]] for index, v in enumerate(network.variables) if index not in fixed}
    return Explanation(states, math.exp(min(0.0, log_joint - log_evidence)), exact)


def joint_with_target(question: Question) -> tuple[Floats, Floats]:
    """P(target's state, any state of any variable), with its sampling error: one pass for each state of the target."""
    solver, distribution = question.network.solver, question.distribution()
    joint, errors = np.zeros((2, len(distribution), len(solver.no_evidence.likelihoods)))
    findings = tuple(finding for finding in question.given.findings if finding[0] != question.target)
    for state in np.flatnonzero(distribution).tolist():
        given = Given((*findings, (question.target, state)), question.given.interventions)
        solution = solver.solve(evidence_of(solver, given), solver.everything)
        joint[state] = distribution[state] * solution.posteriors
        if solution.errors is not None:
            errors[state] = distribution[state] * solution.errors
    return joint, errors
