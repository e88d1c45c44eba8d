"""A what-if question and its answer, in words."""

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
    intervention_range,
    percent,
    resolve,
)
from engine.inference.wording import describe_state, named
from engine.narrative.blocks import Heading, Passage, Table, Text, itemised, lead, note
from engine.narrative.markdown import to_markdown
from engine.narrative.phrases import joined

MOVERS = 6
NOTICEABLE = 0.005  # A smaller change in a probability rounds to nothing.
BAR_WIDTH = 20
FINDINGS = "A finding selects similar cases. It does not say what would happen if someone brought it about."


def explain_what_if(network: Network, scenario: Scenario) -> Passage:
    """It works for imported networks too. A question that has no answer gets the reason instead."""
    try:
        scenario = resolve(network, scenario)
        if scenario.target is None:
            passage: Passage = [lead(describe_given(scenario))]
        else:
            answer = ask(network, scenario)
            passage = [
                *describe_answer(network, scenario, answer),
                state_table(answer),
                *_next_to_learn(network, scenario),
            ]
        passage += describe_movers(network, scenario)
    except InputError as error:
        return [lead(str(error))]
    return [*passage, note(FINDINGS)] if scenario.findings else passage


def what_if_markdown(network: Network, scenario: Scenario, title: str) -> str:
    """`title` names the run or the network file."""
    return to_markdown([Heading(f"What if: {title}", 1), *explain_what_if(network, scenario)])


def describe_given(scenario: Scenario) -> str:
    """What can be said of a scenario without a target."""
    conditions = describe_conditions(scenario)
    return (
        f"This scenario has {joined(conditions, 12)}, and no target." if conditions else "Nothing has been asked yet."
    )


def describe_answer(network: Network, scenario: Scenario, answer: Answer) -> Passage:
    """The answer, how sure it is, and what each finding adds to it."""
    sentences = list(answer.notes)
    interval = credible_interval(network, scenario)
    if interval and percent(interval.low) != percent(interval.high):
        sentences.insert(0, f"Allowing for the limited rows, it lies between {_span(*interval)} (a 90% interval).")
    spread = intervention_range(network, scenario)
    if spread and spread.high - spread.low >= NOTICEABLE:
        sentences.append(
            "The data do not settle which way some of the links point, and under the other directions the answer "
            f"could be anywhere between {_span(spread.low, spread.high)}{'' if spread.complete else ', or beyond'}."
        )
    passage: Passage = [lead(answer.sentence), *([Text(" ".join(sentences))] if sentences else [])]
    if len(describe_conditions(scenario)) > 1:
        effects = finding_effects(network, scenario)[["finding", "without"]].to_numpy()
        passage += itemised([f"Leaving out {finding}, it would be {percent(p)}." for finding, p in effects], MOVERS)
    return passage


def _span(low: float, high: float) -> str:
    return f"{percent(low)} and {percent(high)}"


def state_table(answer: Answer) -> Table:
    rows = [
        (state, "█" * round(BAR_WIDTH * chance), percent(answer.prior[state]), percent(chance))
        for state, chance in answer.posterior.items()
    ]
    return Table((answer.target, "", "Overall", "In this scenario"), rows, 2)


def describe_movers(network: Network, scenario: Scenario) -> Passage:
    moved = impact(network, scenario)
    moved = moved[(moved["delta_max"] >= NOTICEABLE) & (moved["variable"] != scenario.target)].head(MOVERS)
    rows = [
        (name, state, percent(before), percent(after))
        for name, state, before, after in moved[["variable", "state", "prior", "posterior"]].to_numpy()
    ]
    return [Table(("What else moves most", "State", "Overall", "In this scenario"), rows, 2)] if rows else []


def _next_to_learn(network: Network, scenario: Scenario) -> Passage:
    telling = influences(network, scenario)
    if telling.empty or telling["swing"].iloc[0] < NOTICEABLE:
        return []
    best, outcome = telling.iloc[0], describe_state(network.variable(scenario.target or ""), scenario.state or "")
    return [
        Text(
            f"The most useful thing to find out next is {named(best['variable'])}. It could move the chance of "
            f"{outcome} to anywhere from {percent(best['low'])} "
            f"(“{best['low_state']}”) to {percent(best['high'])} (“{best['high_state']}”)."
        )
    ]
