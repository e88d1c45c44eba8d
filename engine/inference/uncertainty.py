"""How far the data support an answer: given so many rows, and given that a link may be missing.

Errors are worked on the scale 2·arcsin √p, where the share of m rows has variance 1/m whatever the chance.
"""

import math
from typing import NamedTuple

from engine.inference.derivatives import answer_variance
from engine.inference.factors import only, relevant
from engine.inference.interventions import like_for_like
from engine.inference.likeness import overall_likeness
from engine.inference.network import Network, evidence_of
from engine.inference.opinions import opinion_behind, opinion_cases
from engine.inference.question import Question, pose
from engine.inference.rows import Z_90, Matches, count_matches, expected_rows, wilson_interval
from engine.inference.scenario import Scenario
from engine.inference.solver import MAX_CELLS, posteriors_by_cell

# Missing links bias an answer. They are those too weak to be found, so the bias is mostly of the order of the noise in
# the matching rows. Each pair is a share of the answers, and the variance of their bias against that noise.
BIASES = ((0.8, 0.3), (0.18, 3.0), (0.02, 100.0))
TYPICAL_BIAS = 1.0  # One variance that stands for them all, where there are no rows to tell them apart.
BIAS_CEILING_ROWS = 15  # With fewer matching rows than this, the bias grows no more.


class Interval(NamedTuple):
    low: float
    high: float


def credible_interval(network: Network, scenario: Scenario) -> Interval | None:
    """A 90% interval for the target's chance. None for a network that was not learned from rows.

    It allows for the errors in the tables and for missing links. Where the matching rows differ from the network, it
    reaches towards them. Doubt about directions is left to `intervention_range`.

    Args:
        network: A learned network.
        scenario: A target, with any findings and interventions.

    Example:
        >>> network = engine.learn("sample_data/asia.csv").network()
        >>> [round(end, 1) for end in credible_interval(network, Scenario(target="smoke"))]
        [0.5, 0.5]
    """
    return interval_of(pose(network, scenario))


def interval_of(question: Question) -> Interval | None:
    network, chance = question.network, question.probability()
    if network.estimation is None:
        return None
    if question.target in question.given.variables and chance in (0, 1):
        return Interval(chance, chance)
    matches = count_matches(question)
    observed = None if question.given.interventions else matches
    guessed, overall = 0.0, overall_likeness(network, question.target)
    likeness = matches.likeness if matches else overall
    weighted = matches if matches and matches.heaviness != 1 else None
    if alike := like_for_like(question):
        matches = observed = alike.matches
        guessed = (1 - alike.covered) ** 2 / BIAS_CEILING_ROWS  # For the strata in which no row matches.
    noise = 1 / max(matches.worth, 1e-9) if matches else 1 / max(expected_rows(question), 1e-9) + likeness
    from_tables = table_variance(question)
    if question.target in opinion_behind(question) and (cases := float(opinion_cases(question, question.target).min())):
        # The opinion speaks for these very cases, so it counts as rows do, and rows that differ are weighed in already.
        noise, observed, guessed = 1 / (1 / noise + cases), None, 0.0
        overall = overall / (1 + overall * cases)
        likeness, weighted = likeness / (1 + likeness * cases), None
    if from_tables and weighted:
        from_tables = _reweighted(from_tables, weighted)
    if from_tables is None:
        from_tables = noise
    elif overall:
        # An answer that rests on the matching rows has their likeness, and one that rests on all the rows has theirs.
        reliance = min(1.0, from_tables / max(noise - likeness, 1e-12))
        from_tables += overall + reliance * (likeness - overall)
    interval = _interval(chance, from_tables + guessed, noise + guessed, observed, question.error())
    if observed and observed.likeness * observed.rows > 1:
        # Few effective rows can fail to prove even a strong link, so the rows' own interval is not ruled out.
        low, high = observed.interval()
        return Interval(min(interval.low, low), max(interval.high, high))
    return interval


def _reweighted(from_tables: float, matches: Matches) -> float:
    """As far as an answer rests on the matching rows, it has the error that their own survey weights give."""
    own = max(1 / matches.worth - matches.likeness, 1e-12)
    reliance = min(1.0, from_tables * matches.heaviness / own)
    return from_tables * (1 + reliance * (matches.heaviness - 1))


def _interval(chance: float, from_tables: float, noise: float, observed: Matches | None, error: float) -> Interval:
    shift, from_links = _bias(chance, max(0.0, noise - from_tables), observed)
    middle, variance = _angle(chance) + shift, from_tables + from_links
    # Wilson's interval is too short towards a nearby 0 or 1, and the arcsine interval away from it.
    low, high = wilson_interval(_chance(middle), max(1 / variance - 1, 1e-9))
    low = min(low, _chance(middle - Z_90 * math.sqrt(variance)))
    high = max(high, _chance(middle + Z_90 * math.sqrt(variance)))
    return Interval(max(0.0, min(low, chance) - error), min(1.0, max(high, chance) + error))


def table_variance(question: Question) -> float | None:
    """None if the network is too dense, or the answer too near certainty for its derivatives to say anything."""
    network, chance = question.network, question.probability()
    solver, evidence = network.solver, evidence_of(network.solver, question.given)
    used = relevant(solver.factors, evidence, only(solver.factors, question.target))
    plan = solver.plan(evidence, used)
    if plan.cells > MAX_CELLS or not 1e-12 < chance < 1 - 1e-12:
        return None
    if question.set_aside is not None:
        evidence.soft[question.target] = True
        evidence.likelihoods[question.states][question.set_aside] = 0.0
    before = posteriors_by_cell(solver.factors, evidence, plan)
    evidence.soft[question.target] = True
    evidence.likelihoods[question.states] = 0.0
    evidence.likelihoods[question.states][question.asked] = 1.0
    slopes = posteriors_by_cell(solver.factors, evidence, plan)
    slopes -= before
    return answer_variance(solver.factors, network.table_errors, used, slopes) * chance / (1 - chance)


def _bias(chance: float, noise: float, observed: Matches | None) -> tuple[float, float]:
    """The mean and variance of the bias. The gap to the matching rows' share is that bias plus `noise`."""
    unit = noise / (1 + noise * BIAS_CEILING_ROWS)
    if not (observed and observed.rows and noise):
        return 0.0, unit * TYPICAL_BIAS
    gap = _angle(observed.hits / observed.rows) - _angle(chance)
    spreads = [size * unit + noise for _, size in BIASES]
    widest = gap**2 / (2 * max(spreads))  # Taken out of each exponent, so that they cannot all underflow.
    total = mean = square = 0.0
    for (share, _), spread in zip(BIASES, spreads, strict=True):
        weight, trust = share / math.sqrt(spread) * math.exp(widest - gap**2 / (2 * spread)), 1 - noise / spread
        total += weight
        mean += weight * trust * gap
        square += weight * ((trust * gap) ** 2 + trust * noise)
    return mean / total, square / total - (mean / total) ** 2


def _angle(chance: float) -> float:
    return 2 * math.asin(math.sqrt(chance))


def _chance(angle: float) -> float:
    return (1 - math.cos(min(math.pi, max(0.0, angle)))) / 2
