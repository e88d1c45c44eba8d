"""The plain counts behind an answer: the rows that match a question, and whether they bear the network out."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.inference.factors import Flags, Integers
from engine.inference.likeness import likeness_among
from engine.inference.network import Given, Network
from engine.inference.question import Question
from engine.model.encoded import Encoded
from engine.model.variable import UNOBSERVED

CLEAR_LEVEL = 0.01  # Of an exact, two-sided binomial test.
CLEAR_GAP = 0.02  # With many rows, a smaller gap can be real and still not matter, unless it is a factor of two.
Z_90 = 1.645


class Matches(NamedTuple):
    rows: int  # Cases, where rows have counts.
    hits: float  # Those of the rows that are in the target's state. With survey weights, their share times `rows`.
    design_effect: float = 1.0  # How many of the rows are worth one independent, unweighted row.
    likeness: float = 0.0  # The part of the share's variance that comes of neighbouring rows, in units of one row's.
    heaviness: float = 1.0  # With survey weights: how many times the tables' counts overstate these rows' evidence.

    @property
    def worth(self) -> float:
        return self.rows / self.design_effect

    @property
    def share(self) -> float | None:
        return self.hits / self.rows if self.rows else None

    def contradict(self, chance: float) -> bool:
        """Whether the share is further from `chance` than luck explains, and far enough to matter."""
        share = self.share
        if share is None:
            return False
        rarer = (share, chance) if chance < 0.5 else (1 - share, 1 - chance)
        if abs(share - chance) < CLEAR_GAP and max(rarer) <= 2 * min(rarer):
            return False
        from scipy.special import betainc  # Slow to import, and most answers never come this far.

        hits, misses = self.hits / self.design_effect, (self.rows - self.hits) / self.design_effect
        tail = betainc(misses, hits + 1, 1 - chance) if share < chance else betainc(hits, misses + 1, chance)
        return bool(2 * tail < CLEAR_LEVEL)

    def interval(self) -> tuple[float, float]:
        """A 90% interval for the share."""
        return wilson_interval(self.hits / self.rows, self.worth)


class QuestionKey(NamedTuple):
    """A question apart from its network, whatever the order of its findings."""

    given: Given
    target: int
    states: range


def key_of(question: Question) -> QuestionKey:
    given = question.given._replace(findings=tuple(sorted(question.given.findings)))
    return QuestionKey(given, question.target, range(question.asked.start, question.asked.stop))


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    widened = rows + Z_90**2
    middle = (share * rows + Z_90**2 / 2) / widened
    half = Z_90 * math.sqrt(rows * share * (1 - share) + Z_90**2 / 4) / widened
    return middle - half if share > 0 else 0.0, middle + half if share < 1 else 1.0


def matching(network: Network, given: Given) -> Flags | None:
    """The rows that have the findings, and the states intervened on. None without rows, or with soft findings."""
    if network.data is None or given.soft:
        return None
    selected = np.ones(network.data.rows, np.bool_)
    for variable, finding in (*given.findings, *given.interventions):
        codes = network.data.codes[variable]
        selected &= np.isin(codes, np.flatnonzero(finding)) if isinstance(finding, tuple) else codes == finding
    return selected


def with_a_value(question: Question, selected: Flags | None) -> Flags | None:
    """Those of the rows in which the target was observed, and is in no state that is set aside."""
    table = question.network.data
    if table is None or selected is None or not (table.has_blanks or question.set_aside):
        return selected
    return np.asarray(selected & (table.codes[question.target] < (question.set_aside or UNOBSERVED)))


def count_matches(question: Question) -> Matches | None:
    if kept := question.network.kept_matches:
        return kept.get(key_of(question))
    rows, selected = question.network.data, with_a_value(question, matching(question.network, question.given))
    if rows is None or selected is None:
        return None
    codes = rows.codes[question.target]
    hits = selected & (codes >= question.asked.start) & (codes < question.asked.stop)
    matches = matches_among(rows, selected, hits)
    likeness = likeness_among(question.network, question.target, selected, hits)
    return matches._replace(design_effect=matches.design_effect + likeness * matches.rows, likeness=likeness)


def expected_rows(question: Question) -> float:
    """The rows that would have the findings and, by themselves, the states intervened on."""
    network, given = question.network, question.given
    seen = given._replace(findings=(*given.findings, *given.interventions), interventions=())
    try:
        matching = network.worth * network.solve(seen, question.target).evidence_probability
        return matching * question.valued_share()
    except InputError:
        return 0.0


def matches_among(table: Encoded, selected: Flags, hits: Flags) -> Matches:
    """`hits` are some of the `selected` rows. With survey weights, the design effect is that of the selected alone."""
    if table.weights is None or not selected.any():
        return Matches(int(np.count_nonzero(selected)), int(np.count_nonzero(hits)))
    own = table.weights.take(selected)
    if not own.survey:
        return Matches(own.cases, int(table.weights.values.sum(where=hits)))
    share = float(own.values.sum(where=hits[selected])) / own.worth
    # Where the heavy rows have the rarer outcome, the share varies more than Kish's size says.
    variance = float(np.square(own.values * (hits[selected] - share)).sum()) / own.worth**2
    worth = min(own.worth, share * (1 - share) / variance) if variance else own.worth
    heaviness = float(table.weights.values.sum(where=selected)) / worth
    return Matches(own.cases, share * own.cases, own.cases / worth, heaviness=heaviness)


def shares_in_rows(question: Question) -> dict[str, float]:
    rows, selected = question.network.data, with_a_value(question, matching(question.network, question.given))
    if rows is None or selected is None or not selected.any():
        return {}
    counts = rows.counts(question.target, (), selected)
    return question.by_label(counts / counts.sum())


def rows_by_state(network: Network, given: Given, valued: Question | None = None) -> list[Integers] | None:
    """For each variable, the matching cases in each state. Without rows, this is known only if nothing is given.

    Survey weights play no part, unless the counts are all that is left. Only the cases that have a value for the target
    of `valued` count.
    """
    table = network.data
    surveyed = table and table.weights and table.weights.survey
    some = table and valued and (table.has_blanks or valued.set_aside)
    if network.counts and not given.variables and not surveyed and not some:
        margins = [counts.reshape(-1, counts.shape[-1]).sum(axis=0) for counts in network.counts]
        return [np.rint(margin * ((network.rows or 0) / network.worth)).astype(np.int64) for margin in margins]
    selected = with_a_value(valued, matching(network, given)) if valued else matching(network, given)
    if table is None or selected is None:
        return None
    table = replace(table, weights=None) if surveyed else table
    columns = zip(table.codes, network.variables, strict=True)
    return [table.tally(codes, len(variable.states), selected)[: len(variable.states)] for codes, variable in columns]
