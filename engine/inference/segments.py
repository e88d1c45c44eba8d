"""The profiles in which the target is most and least likely.

A small tree is grown on half of the rows, so its leaves cannot overlap. Being picked as extremes inflates their shares
in that half, so they are judged and reported on the other.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from engine.errors import ImpossibleEvidence
from engine.inference.factors import Flags, Floats
from engine.inference.likeness import LEAST_OF_OVERALL, likeness_among, overall_likeness, pair_design_effect
from engine.inference.network import Network, expect_network
from engine.inference.question import Question, pose
from engine.inference.rows import CLEAR_GAP, Matches, matches_among, with_a_value
from engine.inference.scenario import Finding, Scenario
from engine.inference.wording import describe_finding, joined_bins
from engine.model.encoded import Encoded
from engine.model.weights import Weights, count_cases, deal_cases
from engine.text import all_of

DEPTH = 3
EACH_SIDE = 3
SMALLEST_SHARE, FEWEST_ROWS = 0.02, 15  # Of the rows that choose.
SPLIT_LEVEL = 0.1  # The chance that noise splits a group.
DRAWN = 20_000  # Cases that stand in for the rows of a network that has none.

Profile = dict[int, frozenset[int]]  # The states that each of a few variables may have.


@dataclass(frozen=True)
class Segment:
    findings: dict[str, Finding]
    label: str
    higher: bool  # Whether the target is likelier here than overall.
    size: float  # The share of all the cases.
    probability: float  # The network's.
    cases: int | None = None  # These are None for a network without rows.
    held_out: int | None = None  # The cases that had no part in choosing it, which alone give the figures below.
    share: float | None = None
    low: float | None = None  # The ends of a 90% interval.
    high: float | None = None


class Half(NamedTuple):
    table: Encoded
    rows: Flags


class Split(NamedTuple):
    strength: float
    variable: int
    sides: tuple[frozenset[int], frozenset[int]]


def segments(network: Network, scenario: Scenario) -> list[Segment]:
    """Up to three profiles above the target's overall share and three below, the highest first. No two overlap.

    Only those that the held-out rows bear out are given, so there may be none. Without rows, the figures are the
    network's.

    Args:
        network: A learned or imported network.
        scenario: The target and its state. Its findings and interventions play no part.

    Example:
        >>> network = engine.learn("sample_data/asia.csv").network()
        >>> segments(network, Scenario(target="dysp", state="yes"))[0].findings["bronc"]
        'yes'
    """
    expect_network(network)
    question = pose(network, Scenario(target=scenario.target, state=scenario.state))
    if not has_rows_of(question):
        drawn = network.sample(DRAWN)
        choosing = Half(drawn, drawn.codes[question.target] != question.set_aside)
        described = (_described(question, profile) for profile in _leaves(question, choosing, {}, DEPTH) if profile)
        found = [own for own in described if _apart(own.probability, question.probability())]
    else:
        choosing, held = _halves(question)
        leaves = (profile for profile in _leaves(question, choosing, {}, DEPTH) if profile)
        found = [own for profile in leaves if (own := _borne_out(question, profile, choosing, held))]
    found.sort(key=lambda own: (-(own.probability if own.share is None else own.share), own.label))
    higher, lower = ([own for own in found if own.higher == side] for side in (True, False))
    return higher[:EACH_SIDE] + lower[-EACH_SIDE:]


def _apart(chance: float, overall: float) -> bool:
    return abs(chance - overall) >= min(CLEAR_GAP, overall / 2, (1 - overall) / 2) > 0


def has_rows_of(question: Question) -> bool:
    rows = question.network.data
    return rows is not None and bool(rows.observed([question.target]).any())


def _halves(question: Question) -> tuple[Half, Half]:
    """Whole blocks where neighbours are alike. Else the cases are put in order of their contents, and dealt out."""
    table = question.network.data
    assert table is not None
    known, rng = with_a_value(question, np.ones(table.rows, np.bool_)), np.random.default_rng(0)
    assert known is not None
    for blocks in question.network.blocks.values():
        if len(present := np.unique(blocks[known])) > 1:
            first = np.isin(blocks, rng.permutation(present)[::2])
            return Half(table, known & first), Half(table, known & ~first)
    weights = table.weights
    keys = [table.codes[v] for v in np.argsort(table.names)]
    order = np.lexsort([weights.given, *keys] if weights else keys)
    repeats = np.ones(table.rows, np.int64) if weights is None or weights.repeats is None else weights.repeats
    hands = np.empty((2, table.rows), np.int64)
    hands[:, order] = deal_cases(repeats[order], 2, rng)
    tables = [table, table]
    if weights and not weights.survey:
        tables = [replace(table, weights=Weights(hand.astype(np.float64), "counts")) for hand in hands]
    return Half(tables[0], known & (hands[0] > 0)), Half(tables[1], known & (hands[1] > 0))


def _within(half: Half, profile: Profile) -> Flags:
    rows = half.rows.copy()
    for variable, states in profile.items():
        rows &= np.isin(half.table.codes[variable], list(states))
    return rows


def _leaves(question: Question, half: Half, profile: Profile, depth: int) -> Iterator[Profile]:
    split = _best_split(question, half, profile) if depth else None
    if split is None:
        yield profile
        return
    for side in split.sides:
        yield from _leaves(question, half, profile | {split.variable: side}, depth - 1)


def _best_split(question: Question, half: Half, profile: Profile) -> Split | None:
    """Numbers are cut in their own order, and categories in the order of their shares."""
    network, table, rows = question.network, half.table, _within(half, profile)
    fewest = max(FEWEST_ROWS, SMALLEST_SHARE * table.counts(question.target, (), half.rows).sum())
    best, tried, has_rows = None, 0, has_rows_of(question)
    for variable in [other for other in table.by_name if other != question.target]:
        counts, own = table.counts(question.target, (variable,), rows), table.variables[variable]
        totals, hits = counts.sum(axis=1).astype(np.float64), counts[:, question.state].astype(np.float64)
        states = [state for state in np.flatnonzero(totals).tolist() if state != own.missing_state]
        if not own.numeric:
            states.sort(key=lambda state: (hits[state] / totals[state], own.states[state]))
        if len(states) < 2:
            continue
        tried += len(states) - 1 if own.numeric else 2 ** min(len(states) - 1, 20) - 1
        strengths = _chi_squares(totals[states], hits[states], fewest)
        strengths /= pair_design_effect(network, question.target, variable) if has_rows else 1.0
        cut = int(strengths.argmax()) + 1
        if best is None or strengths[cut - 1] > best.strength * (1 + 1e-9):
            best = Split(float(strengths[cut - 1]), variable, (frozenset(states[:cut]), frozenset(states[cut:])))
    if best is None or best.strength < NormalDist().inv_cdf(SPLIT_LEVEL / 2 / tried) ** 2:
        return None
    return best


def _chi_squares(totals: Floats, hits: Floats, fewest: float) -> Floats:
    """For each cut between the states. 0 where a side would be too small."""
    total, share = totals.sum(), hits.sum() / totals.sum()
    left, surplus = totals.cumsum()[:-1], (hits - share * totals).cumsum()[:-1]
    variances = max(share * (1 - share), 1e-300) * left * (total - left) / total
    return np.where(np.minimum(left, total - left) >= fewest, surplus**2 / variances, 0.0)


def _matches(question: Question, half: Half, profile: Profile) -> Matches:
    rows = _within(half, profile)
    hits = rows & (half.table.codes[question.target] == question.state)
    matches, network = matches_among(half.table, rows, hits), question.network
    least = 2 * LEAST_OF_OVERALL * overall_likeness(network, question.target)  # A half has half of the blocks.
    likeness = max(least, likeness_among(network, question.target, rows, hits))
    return matches._replace(design_effect=matches.design_effect + likeness * matches.rows, likeness=likeness)


def _borne_out(question: Question, profile: Profile, choosing: Half, held: Half) -> Segment | None:
    chosen, expected = (_matches(question, choosing, own).share for own in (profile, {}))
    matches, overall = _matches(question, held, profile), _matches(question, held, {}).share
    if chosen is None or expected is None or overall is None or matches.share is None:
        return None
    if (chosen > expected) != (matches.share > overall) or not matches.contradict(overall):
        return None
    table = question.network.data
    assert table is not None
    rows = _within(Half(table, np.ones(table.rows, np.bool_)), profile)
    low, high = matches.interval()
    return replace(
        _described(question, profile),
        higher=matches.share > overall,
        size=float(table.tally(rows.astype(np.uint8), 2)[1] / table.worth),
        cases=count_cases(rows, table.weights),
        held_out=matches.rows,
        share=matches.share,
        low=low,
        high=high,
    )


def _described(question: Question, profile: Profile) -> Segment:
    network = question.network
    findings: dict[str, Finding] = {}
    labels = []
    for index, states in profile.items():
        variable = network.variables[index]
        own = tuple(variable.states[state] for state in sorted(states))
        findings[variable.name] = own if len(own) > 1 else own[0]
        labels.append(describe_finding(variable, joined_bins(own) if variable.binned else own))
    given = network.given(findings)
    try:
        size = network.solve(given, question.target).evidence_probability
        chance = question._replace(given=given).probability()
    except ImpossibleEvidence:
        size, chance = 0.0, math.nan
    return Segment(findings, all_of(labels), chance > question.probability(), size, chance)
