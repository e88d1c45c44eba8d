"""A what-if question and its answer, in words."""

from typing import Any

from engine.errors import InputError
from engine.inference import (
    Answer,
    Network,
    Scenario,
    ask,
    credible_interval,
    describe_conditions,
    finding_effects,
    impact,
    influences,
    percent,
    resolve,
)
from engine.inference.conflicts import refuse_impossible
from engine.inference.wording import describe_state, named, with_labels
from engine.libraries import pd
from engine.narrative.blocks import Heading, Passage, Table, Text, itemised, lead, note
from engine.narrative.markdown import to_markdown
from engine.text import N_, N_plural, _, joined, ngettext, paragraph

MOVERS = 6
NOTICEABLE = 0.005  # A smaller change in a probability rounds to nothing.
BAR_WIDTH = 20
FINDINGS = N_("A finding selects similar cases. It does not say what would happen if someone brought it about.")


def explain_what_if(network: Network, scenario: Scenario) -> Passage:
    """It works for imported networks too. A question that has no answer gets the reason instead.

    Args:
        network: A learned or imported network.
        scenario: The question.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> explain_what_if(asia, Scenario(target="lung"))[0].text
        'With no findings, the chance of lung = yes is 5.5%.'
    """
    try:
        typed, scenario = scenario, resolve(network, scenario)
        if scenario.target is None:
            refuse_impossible(network, scenario)
            passage: Passage = [lead(describe_given(network, scenario))]
        else:
            answer = ask(network, typed)
            passage = [
                *describe_answer(network, scenario, answer),
                *([state_table(network, answer)] if answer.shows_effect and not answer.target_given else []),
                *_next_to_learn(network, scenario),
            ]
        passage += describe_movers(network, scenario)
    except InputError as error:
        return [lead(str(error))]
    return [*passage, note(_(FINDINGS))] if scenario.findings else passage


def what_if_markdown(network: Network, scenario: Scenario, title: str) -> str:
    """`explain_what_if` as a Markdown file.

    Args:
        network: A learned or imported network.
        scenario: The question.
        title: The name of the run or the network file.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> what_if_markdown(asia, Scenario(target="lung"), "Asia").splitlines()[0]
        '# What if: Asia'
    """
    return to_markdown([Heading(_("What if: {title}", title=title), 1), *explain_what_if(network, scenario)])


def describe_given(network: Network, scenario: Scenario) -> str:
    """What can be said of a scenario without a target."""
    if conditions := describe_conditions(scenario, network.variables):
        return _("This scenario has {conditions}, and no target.", conditions=joined(conditions, 12))
    return _("Nothing has been asked yet.")


def describe_answer(network: Network, scenario: Scenario, answer: Answer) -> Passage:
    """The answer, how sure it is, and what each finding adds to it."""
    sentences = describe_certainty(network, scenario, answer)
    passage: Passage = [lead(answer.sentence), *([Text(paragraph(sentences))] if sentences else [])]
    if len(describe_conditions(scenario)) > 1 and answer.shows_effect and not answer.target_given:
        effects = finding_effects(network, scenario)[["finding", "without"]].to_numpy()
        template = N_("Leaving out {finding}, it would be {chance}.")
        passage += itemised([_(template, finding=finding, chance=percent(p)) for finding, p in effects], MOVERS)
    return passage


def describe_certainty(network: Network, scenario: Scenario, answer: Answer) -> list[str]:
    """The sentences that follow the headline: the interval, the rows, and what the answer assumes."""
    if not answer.shows_effect or answer.rows_disagree:  # The network's own interval would mislead.
        return list(answer.notes)
    interval = credible_interval(network, scenario)
    if interval is None or percent(interval.low) == percent(interval.high):
        return list(answer.notes)
    template = N_("90% credible interval: {low} to {high}.")
    if answer.orientation_range:
        template = N_("90% credible interval, with the directions as drawn: {low} to {high}.")
    return [_(template, low=percent(interval.low), high=percent(interval.high)), *answer.notes]


def state_table(network: Network, answer: Answer) -> Table:
    counted, target = answer.row_shares, network.variable(answer.target)
    rows = [
        [target.label(state), "█" * round(BAR_WIDTH * chance), percent(answer.prior[state]), percent(chance)]
        + ([percent(counted[state])] if counted else [])
        for state, chance in answer.posterior.items()
    ]
    return Table(
        (answer.target, "", _("Before"), _("After"), *([_("In the matching rows")] if counted else [])), rows, 2
    )


def describe_movers(network: Network, scenario: Scenario) -> Passage:
    moved = with_labels(impact(network, scenario), network.variables)
    moved = moved[(moved["delta_max"] >= NOTICEABLE) & (moved["variable"] != scenario.target)].head(MOVERS)
    rows = [
        (name, state, percent(before), percent(after))
        for name, state, before, after in moved[["variable", "state", "prior", "posterior"]].to_numpy()
    ]
    return [Table((_("What else moves most"), _("State"), _("Before"), _("After")), rows, 2)] if rows else []


def _next_to_learn(network: Network, scenario: Scenario) -> Passage:
    telling = with_labels(influences(network, scenario), network.variables)
    if telling.empty or telling["swing"].iloc[0] < NOTICEABLE:
        return []
    best, outcome = telling.iloc[0], describe_state(network.variable(scenario.target or ""), scenario.state or "")
    opening = _("The most useful thing to find out next is {name}.", name=named(best["variable"]))
    return [Text(paragraph([opening, describe_swing(best, outcome)]))]


def describe_swing(influence: "pd.Series[Any]", outcome: str) -> str:
    """A row of `influences` in words."""
    low, high = (_describe_end(influence, end) for end in ("low", "high"))
    return _("With it, the chance of {outcome} runs from {low} to {high}.", outcome=outcome, low=low, high=high)


def _describe_end(influence: "pd.Series[Any]", end: str) -> str:
    """The `low` or `high` end of a row of `influences`, with the rows behind it."""
    chance, state, rows = percent(influence[end]), influence[f"{end}_state"], influence[f"{end}_rows"]
    if pd.isna(rows):
        return _("{chance} (“{state}”)", chance=chance, state=state)
    if pd.notna(share := influence[f"{end}_rows_share"]):
        forms = N_plural(
            "{chance} (“{state}”, but {share} in its {count} row)",
            "{chance} (“{state}”, but {share} in its {count:,} rows)",
        )
        return ngettext(*forms, int(rows), chance=chance, state=state, share=percent(share))
    forms = N_plural("{chance} (“{state}”, {count} row)", "{chance} (“{state}”, {count:,} rows)")
    return ngettext(*forms, int(rows), chance=chance, state=state)
