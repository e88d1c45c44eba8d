"""An answer cut down to one figure, for readers who will read no more. What would mislead them alone goes with it."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.errors import ImpossibleEvidence
from engine.inference import Answer, Network, Scenario, ask, credible_interval, percent
from engine.inference.interventions import WIDE_RANGE
from engine.inference.opinions import opinion_behind
from engine.inference.question import Question, pose
from engine.inference.rows import count_matches
from engine.inference.sentences import UNRELIABLE, describe_gap, expects_fewer, rows_without_target
from engine.inference.wording import rounded_rows
from engine.narrative.what_if import FINDINGS, describe_certainty
from engine.text import _, ngettext

FEW_ROWS = 20  # A lone large figure looks sure, so the warning comes sooner than in the sentences.


@dataclass(frozen=True)
class Glance:
    chance: float | None = None  # None if no figure should be given. The cautions then say why.
    before: float | None = None
    interval: tuple[float, float] | None = None
    remarks: tuple[str, ...] = ()  # Short phrases to stand beside the figure.
    cautions: tuple[str, ...] = ()
    basis: str = ""  # The rows behind the figure, for when there is nothing to warn of.
    details: tuple[str, ...] = ()  # All that the full page says.


def at_a_glance(network: Network, scenario: Scenario) -> Glance:
    """Where the matching rows clearly disagree with the network, the figure is theirs.

    Args:
        network: A learned or imported network.
        scenario: A target, with any findings and interventions.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> at_a_glance(asia, Scenario(target="lung", findings={"smoke": "yes"})).remarks
        ('Up from 5.5%',)
    """
    try:
        answer = ask(network, scenario)
    except ImpossibleEvidence as error:
        return Glance(cautions=(str(error),))
    question, details = pose(network, scenario), describe_certainty(network, scenario, answer)
    if scenario.findings:
        details.append(_(FINDINGS))
    unanswered = answer.target_given or rows_without_target(answer, question) or answer.error > UNRELIABLE
    if unanswered or not answer.shows_effect:
        return Glance(cautions=(answer.sentence,), details=tuple(details))

    chance, interval, matches = answer.probability, None, count_matches(question)
    if answer.rows_disagree and not scenario.interventions and matches and matches.share is not None:
        chance, interval = matches.share, matches.interval()
    elif not answer.rows_disagree and (credible := credible_interval(network, scenario)):
        interval = (credible.low, credible.high)
    before = answer.prior_probability if question.given.variables else None
    remarks = [] if before is None else [_change(before, chance)]
    if interval and percent(interval[0]) != percent(interval[1]):
        remarks.append(_("90% interval: {low} to {high}", low=percent(interval[0]), high=percent(interval[1])))
    cautions = tuple(_cautions(answer, question))
    return Glance(
        chance, before, interval, tuple(remarks), cautions, _basis(answer, question), (answer.sentence, *details)
    )


def _change(before: float, after: float) -> str:
    if percent(before) == percent(after):
        return _("No change found")
    if after > before:
        return _("Up from {chance}", chance=percent(before))
    return _("Down from {chance}", chance=percent(before))


def _basis(answer: Answer, question: Question) -> str:
    network = question.network
    if network.estimation is None or not network.rows:
        return _("No rows are known to be behind this network.")
    if not question.given.variables:
        return ngettext("Learned from {count} row.", "Learned from {count:,} rows.", network.rows)
    if answer.matching_rows is None:
        return _("Not checked against matching rows.")
    return ngettext(
        "Checked against {count} matching row.", "Checked against {count:,} matching rows.", answer.matching_rows
    )


def _cautions(answer: Answer, question: Question) -> Iterator[str]:
    rows, alike, turned = answer.matching_rows, answer.like_for_like, answer.orientation_range
    if answer.rows_disagree and alike:
        low, high = percent(alike.low), percent(alike.high)
        yield _(
            "But the rows, compared like for like, put it at {share} ({low} to {high}).",
            share=percent(alike.share),
            low=low,
            high=high,
        )
    elif answer.rows_disagree:
        yield ngettext(
            "This is from the {count} matching row. The network gives {chance}.",
            "This is from the {count:,} matching rows. The network gives {chance}.",
            rows or 0,
            chance=percent(answer.probability),
        )
    elif alike and not alike.speaks_for_most:
        yield describe_gap(alike)
    if question.given.variables:
        yield from _few_rows(question)
    if turned and turned.high - turned.low >= WIDE_RANGE:
        yield _(
            "If links in doubt point the other way, it could be anywhere from {low} to {high}.",
            low=percent(turned.low),
            high=percent(turned.high),
        )
    elif question.given.interventions:
        yield _("An intervention assumes that the links are causal.")
    if opinion_behind(question):
        yield _("This rests on opinion, wholly or in part.")


def _few_rows(question: Question) -> Iterator[str]:
    matches = count_matches(question)
    if matches is None:
        if expects_fewer(question, FEW_ROWS):
            yield _("Few rows are likely to match, so this is a rough guide.")
    elif matches.rows == 0:
        yield _("No row matches, so this is a rough guide.")
    elif matches.rows < FEW_ROWS:
        yield ngettext(
            "Only {count} row matches, so this is a rough guide.",
            "Only {count:,} rows match, so this is a rough guide.",
            matches.rows,
        )
    elif matches.worth < FEW_ROWS:
        yield _(
            "The matching rows count as about {worth}, so this is a rough guide.", worth=rounded_rows(matches.worth)
        )
