"""How much each variable, on its own, tells about a target at each scale.

The two measures are those of Netica's sensitivity to findings (Norsys, Netica API manual, `GetMutualInfo_bn` and
`GetVarianceOfReal_bn`). They are counted from the rows, so a link that one scale's network lacks hides nothing. Each
is less what chance alone would give, which would otherwise favour the scales with few rows.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.inference.association import known_states, ranked_states, trend_of
from engine.inference.comparison import move_scenario
from engine.inference.factors import Floats, span
from engine.inference.influence import joint_with_target
from engine.inference.likeness import pair_design_effect
from engine.inference.network import Network
from engine.inference.question import Question, pose, resolve
from engine.inference.rows import Z_90
from engine.inference.scenario import Scenario
from engine.inference.tables import SPARSE_ROWS
from engine.libraries import pd
from engine.model.design import weighting_effect
from engine.model.encoded import Encoded
from engine.model.variable import Variable

MEASURES = "information", "variance_reduction"
FIGURES = [f"{measure}{end}" for measure in MEASURES for end in ("", "_low", "_high")]
COLUMNS = ["scale", "variable", "rows", *FIGURES, "direction", "highest_state"]
_NO_FIGURES = (0, *[math.nan] * len(FIGURES), "unclear", "")
FULL_CELL = 10
CLEAR_Z = 2.58  # Standard errors from nothing, before a direction is given.


class Estimate(NamedTuple):
    value: float
    error: float  # The standard error; NaN if it comes from a network and not from rows.

    def with_interval(self, most: float, design_effect: float) -> list[float]:
        half = Z_90 * self.error * math.sqrt(design_effect)
        ends = self.value, self.value - half, self.value + half
        return [float(np.clip(end, 0, most)) for end in ends]


def drivers(networks: Mapping[str, Network], scenario: Scenario) -> pd.DataFrame:
    """A row for each variable at each scale, those that tell most over all the scales first.

    `information` is the mutual information with the target, in bits. `variance_reduction` is the share of the target's
    variance that the variable explains: of its bins' means if it is a number, else of being in the scenario's state.
    `_low` and `_high` bound 90% intervals. `direction` says what the target does as the variable goes up: `rises`,
    `falls` or `mixed`; `unordered` if the variable has no order; `unclear` if chance could explain the dependence.
    The target is highest at `highest_state`. Without rows, the figures are the network's own, and have no intervals.
    A scale at which the state never occurs has no figures.

    Args:
        networks: By scale.
        scenario: The target and its state. Findings and interventions are ignored.

    Example:
        >>> network = engine.learn("sample_data/asia.csv").network()
        >>> drivers({"all": network}, Scenario(target="bronc")).loc[0, ["variable", "direction"]].tolist()
        ['dysp', 'rises']
    """
    home = networks.get(scenario.scale or "") or next(iter(networks.values()))
    asked = resolve(home, Scenario(target=scenario.target, state=scenario.state))
    records = []
    for scale, network in networks.items():
        try:
            question = pose(network, move_scenario(home, network, asked))
        except InputError:
            if network is home:
                raise
            others = [name for name in network.names if name != asked.target]
            records += [(scale, name, *_NO_FIGURES) for name in others]
            continue
        for index, counts in _cross_tables(question).items():
            variable, effect = network.variables[index], pair_design_effect(network, index, question.target)
            effect *= weighting_effect(network.data, index, question.target)
            rows, *figures = _measure(question, variable, counts, effect)
            if network.data and network.data.weights and network.data.weights.survey:
                rows = _known_rows(question, network.data, index)
            records.append((scale, variable.name, rows, *figures))
    table = pd.DataFrame(records, columns=COLUMNS).astype({"rows": "Int64"})
    overall = table.groupby("variable")["information"].transform("mean").round(12)
    return table.assign(overall=-overall).sort_values(["overall", "variable"], ignore_index=True)[COLUMNS]


def _cross_tables(question: Question) -> dict[int, Floats]:
    """For each other variable, the rows by its state and the target's; or what the network expects them to be."""
    network, target = question.network, question.target
    others = [index for index in range(len(network.names)) if index != target]
    if network.data is not None:
        return {index: network.data.counts(target, [index]).astype(np.float64) for index in others}
    joint = joint_with_target(question)[0] * (network.rows or 10**9)
    return {index: joint[:, span(network.solver.factors, index)].T.copy() for index in others}


def _known_rows(question: Question, table: Encoded, index: int) -> int:
    """Those that the figures rest on, whatever their weights."""
    counts, blank = (
        replace(table, weights=None).counts(question.target, [index]),
        table.variables[question.target].missing_state,
    )
    if blank not in (None, question.state):
        counts[:, blank] = 0
    return int(counts.sum())


def _measure(question: Question, variable: Variable, counts: Floats, design_effect: float) -> tuple[object, ...]:
    target, counted = question.network.variables[question.target], question.network.data is not None
    values = (np.arange(len(target.states)) == question.state).astype(np.float64)
    if target.missing_state not in (None, question.state):
        counts[:, target.missing_state] = 0
    if target.means and target.missing_state != question.state:
        values = np.nan_to_num(np.array(target.means, np.float64))
        values /= np.abs(values).max() or 1  # Their squares could otherwise overflow or vanish.
    rows = counts.sum(axis=1)
    if not rows.any():
        return _NO_FIGURES
    information, reduction = (
        _information(counts[rows > 0], counted),
        _variance_reduction(counts[rows > 0], values, counted),
    )
    figures = [*information.with_interval(math.inf, design_effect), *reduction.with_interval(1, design_effect)]
    supported = [state for state in known_states(variable) if rows[state] >= SPARSE_ROWS]
    direction, highest = "unclear", ""
    if len(supported) > 1 and _beyond_chance(counts, design_effect):
        highest = variable.states[max(supported, key=lambda state: counts[state] @ values / rows[state])]
        levels = np.unique(values)
        graded = (counts @ np.equal.outer(values, levels))[ranked_states(variable)]
        direction = trend_of(graded[None]) or "unordered"
    return round(rows.sum()) if counted else None, *figures, direction, highest


def _freedom(counts: Floats) -> int:
    return int((np.count_nonzero(counts.sum(axis=0)) - 1) * (np.count_nonzero(counts.sum(axis=1)) - 1))


def _expected(counts: Floats) -> Floats:
    expected: Floats = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return expected


def _beyond_chance(counts: Floats, design_effect: float) -> bool:
    """Pearson's test at about 1%. The root of twice a chi-square is nearly normal."""
    expected = _expected(counts)
    chi_square = ((counts - expected)[expected > 0] ** 2 / expected[expected > 0]).sum()
    freedom = _freedom(counts)
    chi_square -= max(0, chi_square - freedom) * (1 - 1 / design_effect)
    return freedom > 0 and math.sqrt(2 * chi_square) - math.sqrt(2 * freedom - 1) > CLEAR_Z


def _information(counts: Floats, counted: bool) -> Estimate:
    """The error is by the delta method."""
    total, seen = counts.sum(), counts > 0
    shares, logs = counts[seen] / total, np.log(counts[seen] / _expected(counts)[seen])
    nats = float(shares @ logs)
    if not counted:
        return Estimate(nats / math.log(2), math.nan)
    variance = shares @ (logs - nats) ** 2 / total
    by_chance = (
        _chance_gain(_expected(counts)) - _chance_gain(counts.sum(axis=0)) - _chance_gain(counts.sum(axis=1)) + 0.5
    )
    return Estimate((nats - by_chance / total) / math.log(2), math.sqrt(variance) / math.log(2))


def _chance_gain(expected: Floats) -> float:
    """The mean of Σ n ln(n / expected), if each count n is Poisson. It is a half for each cell that is well filled."""
    thin, full = expected[(expected > 0) & (expected < FULL_CELL), None], expected[expected >= FULL_CELL]
    n = np.arange(1, 4 * FULL_CELL)
    chances = np.exp(n * np.log(thin) - thin - np.log(n).cumsum())
    return float((chances * n * np.log(n / thin)).sum() + (1 / 2 + 1 / (12 * full)).sum())


def _variance_reduction(counts: Floats, values: Floats, counted: bool) -> Estimate:
    """The correlation ratio, adjusted for the number of states. The error is by the delta method."""
    total = counts.sum()
    shares, means = counts / total, counts @ values / counts.sum(axis=1)
    around_all, around_own = (values - shares.sum(axis=0) @ values) ** 2, (values - means[:, None]) ** 2
    variance = float(shares.sum(axis=0) @ around_all)
    if np.ptp(values[counts.any(axis=0)]) == 0 or total <= len(counts):
        return Estimate(0.0, math.nan)
    left = float((shares * around_own).sum()) / variance
    if not counted:
        return Estimate(1 - left, math.nan)
    error = math.sqrt((shares * (left * around_all - around_own) ** 2).sum() / total) / variance
    return Estimate(1 - left * (total - 1) / (total - len(counts)), error)
