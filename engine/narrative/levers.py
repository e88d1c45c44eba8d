"""What to do, in plain words."""

from __future__ import annotations

import math

from engine.errors import InputError
from engine.inference import (
    Advice,
    Network,
    Scenario,
    Stakes,
    advise,
    aim,
    best_policy,
    percent,
    segments,
    value_of_information,
)
from engine.inference.advice import Aim
from engine.inference.decision import Decision
from engine.inference.plan_checks import Span, Verdict, Weighed
from engine.inference.policy import describe_plan
from engine.inference.question import labelled
from engine.inference.wording import amount, describe_finding, describe_state, named
from engine.libraries import pd
from engine.narrative.blocks import Heading, Passage, Text, itemised, lead, note, tabled
from engine.narrative.segments import segments_headline, segments_note, segments_table
from engine.text import N_, _, all_of, joined, ngettext, paragraph, pgettext

SHOWN_OPTIONS = 12
SHOWN_LINKS = 3
NEARLY_ALL = 0.9
SLIGHT = 0.01  # Of the largest value. A learned network's own noise makes information worth about this much.
VERDICTS: dict[Verdict, str] = {
    "supported": N_("Supported"),
    "direction in doubt": N_("Direction in doubt"),
    "finding downstream": N_("A finding is downstream"),
    "few like cases": N_("Few like cases"),
    "rows disagree": N_("The rows disagree"),
    "could be chance": N_("Could be chance"),
    "part could be chance": N_("Part could be chance"),
    "finding follows target": N_("A finding follows the target"),
    "could be a symptom": N_("Could be a symptom"),
    "no chain": N_("No chain of links"),
    "no gain": N_("No gain"),
    "over budget": N_("Over budget"),
    "not checked": N_("Not checked"),
}


def explain_levers(network: Network, scenario: Scenario, stakes: Stakes) -> Passage:
    """The recommendation, the ranking, where to aim and what to find out first. Stakes that do not fit say why.

    Args:
        network: A learned or imported network.
        scenario: Any findings, and the target if the stakes name none.
        stakes: The levers, with any costs, values and budget.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> stakes = Stakes.of(target="dysp", state="yes", goal="lower", levers={"smoke": {}})
        >>> explain_levers(asia, Scenario(), stakes)[0].text
        'To lower the chance of dysp = yes, the best choice is: smoke set to no. ...'
    """
    try:
        advice = advise(network, scenario, stakes)
        passage: Passage = [
            lead(advice_headline(advice)),
            *itemised([*advice_notes(advice), *_values(advice.decision.network, stakes)]),
        ]
        passage += [*tabled(*_cells(options_table(advice).head(SHOWN_OPTIONS)), 2), note(reading_note(advice))]
        if stakes.informed_by:
            passage += [Heading(_("After looking"), 3), *tabled(*_cells(policy_table(advice, scenario)), 2)]
        if not scenario.findings:
            passage.append(Text(information_headline(advice, value_of_information(network, scenario, stakes))))
    except InputError as error:
        return [Text(_("The levers cannot be ranked. {cause}", cause=error))]
    if advice.decision.aim and not advice.decision.given.variables:
        asked = Scenario(target=advice.decision.stakes.target, state=advice.decision.stakes.state)
        found = segments(network, asked)
        passage += [Heading(_("Segments"), 3), Text(segments_headline(network, asked, found))]
        passage += [Text(aim_sentence(aimed))] if (aimed := aim(advice, found)) else []
        if found:
            passage += [*tabled(*_cells(segments_table(found)), 1), note(segments_note(network, found))]
    return passage


def _values(network: Network, stakes: Stakes) -> list[str]:
    rows = [
        _(
            "{value} for {states}",
            value=amount(value),
            states=all_of(map(describe_finding, map(network.variable, own.variables), states)),
        )
        for own in stakes.values
        for states, value in own.rows
    ]
    return [_("The values for each case are {values}.", values=joined(rows))] if rows else []


def advice_headline(advice: Advice) -> str:
    decision, best = advice.decision, advice.best
    sentences = []
    if findings := decision.given.findings:
        variables = decision.network.variables
        states = [describe_state(variables[v], labelled(variables[v], own)) for v, own in findings]
        sentences.append(_("This is for cases with {findings}.", findings=all_of(states)))
    values = {"outcome": _outcome(decision), "plan": describe_plan(decision.network, best.plan if best else ())}
    sentences.append(_(_opening(decision, best), **values))
    if best is None and decision.symptoms:
        sentences[-1] = ngettext(
            "In this network, {names} follows from {target}, so it cannot pick out cases to act on. Clear it.",
            "In this network, {names} follow from {target}, so they cannot pick out cases to act on. Clear them.",
            len(decision.symptoms),
            names=joined(named(decision.network.names[v]) for v in decision.symptoms),
            target=named(decision.stakes.target or ""),
        )
    if best:
        sentences += [_effect(decision, best), *_doubts(decision, best)[:1]]
    return paragraph(sentences)


def _opening(decision: Decision, best: Weighed | None) -> str:
    if best is None and decision.stakes.values:
        template = N_("No action clearly pays for itself, so none is recommended.")
    elif best is None and decision.stakes.goal == "lower":
        template = N_("No action within reach clearly lowers the chance of {outcome}, so none is recommended.")
    elif best is None:
        template = N_("No action within reach clearly raises the chance of {outcome}, so none is recommended.")
    elif decision.stakes.informed_by:
        template = N_("Without looking first, the best choice is: {plan}.")
    elif decision.stakes.values:
        template = N_("For the most value after costs, the best choice is: {plan}.")
    elif decision.stakes.goal == "lower":
        template = N_("To lower the chance of {outcome}, the best choice is: {plan}.")
    else:
        template = N_("To raise the chance of {outcome}, the best choice is: {plan}.")
    return template


def _outcome(decision: Decision) -> str:
    if decision.aim is None:
        return ""
    variable = decision.network.variables[decision.aim.target]
    return describe_state(variable, variable.states[decision.aim.state])


def _effect(decision: Decision, weighed: Weighed) -> str:
    values = {"gain": describe_gain(decision, weighed.gain), "span": _span(decision, weighed.interval)}
    if decision.stakes.must_act and decision.stakes.values:
        return _("Its expected value is {gain}.", **values)
    sentences = []
    if decision.aim:
        chances = {"old": percent(decision.chance(())), "new": percent(weighed.chance)}
        sentences.append(
            _("The chance of {outcome} would go from {old} to {new}.", outcome=_outcome(decision), **chances)
        )
    if decision.stakes.values and values["span"]:
        sentences.append(_("That gains {gain} for each case, after costs (90% interval: {span}).", **values))
    elif decision.stakes.values:
        sentences.append(_("That gains {gain} for each case, after costs.", **values))
    elif values["span"]:
        sentences.append(_("That is a gain of {gain} points (90% interval: {span}).", **values))
    return paragraph(sentences)


def _doubts(decision: Decision, weighed: Weighed) -> list[str]:
    templates = {
        "rows disagree": N_("But the rows, compared like for like, put the gain at {rows}."),
        "few like cases": N_("But few such cases are in the rows, so this is mostly the network's guess."),
        "direction in doubt": N_(
            "But if links in doubt point the other way, it may gain little or nothing, so try it on a few cases first."
        ),
        "finding downstream": N_(
            "The action could itself change {names}. That is held fixed, so any effect by way of it is left out."
        ),
    }
    names = joined(named(decision.network.names[v]) for v in decision.downstream(weighed.plan))
    rows = describe_gain(decision, weighed.rows_gain) or _span(decision, weighed.interval)
    return [_(templates[doubt], names=names, rows=rows) for doubt in weighed.doubts if doubt in templates]


def advice_notes(advice: Advice) -> list[str]:
    """What the headline leaves out: further doubts, what was passed over, and what cannot be shown."""
    decision, best, network = advice.decision, advice.best, advice.decision.network
    notes, options = _doubts(decision, best)[1:] if best else [], advice.options
    if (top := options[0]).plan and top is not best:
        values = {"plan": describe_plan(network, top.plan), "verdict": _(VERDICTS[top.verdict])}
        notes.append(_("The network's own first choice, {plan}, is passed over: “{verdict}”.", **values))
    safe = next((own for own in options if own.clear and not own.doubts), None)
    if best and best.doubts and safe:
        values = {"plan": describe_plan(network, safe.plan), "gain": describe_gain(decision, safe.gain)}
        notes.append(_("The best choice that is free of such doubts is {plan}, with a gain of {gain}.", **values))
    if not decision.stakes.must_act:
        notes += [*_suspects(decision), *_links_in_doubt(advice), *_main_part(advice), *_unlinked(advice)]
    if decision.stakes.budget is not None:
        spent = {"cost": amount(best.cost if best else 0), "budget": amount(decision.stakes.budget)}
        notes.append(_("This spends {cost} of a budget of {budget} for each case.", **spent))
    if forced := decision.given.interventions:
        notes.append(
            _("Throughout, the question's own interventions hold: {plan}.", plan=describe_plan(network, forced))
        )
    if not advice.complete:
        notes.append(_("There are too many combinations to try them all, so a better one may exist."))
    if network.estimation and not network.data:
        notes.append(_("This copy holds no rows, so the answer has not been checked against them."))
    return notes


def _suspects(decision: Decision) -> list[str]:
    network = decision.network
    if not decision.suspects:
        return []
    sentence = ngettext(
        "The rows hint that {names} is an effect of {target}, not a cause. If it is, switch it off and learn again, "
        "as it can distort every figure here. If it is a cause, require that link.",
        "The rows hint that {names} could be effects of {target}, not causes. Switch off any that is and learn again, "
        "as it can distort every figure here. For any that is a cause, require that link.",
        len(decision.suspects),
        names=joined(sorted(named(network.names[v]) for v in decision.suspects)),
        target=named(network.directions.target or ""),
    )
    return [sentence]


def _links_in_doubt(advice: Advice) -> list[str]:
    """The user often knows a direction that the rows cannot tell."""
    best = advice.best
    if best is None or "direction in doubt" not in best.doubts:
        return []
    sentence = ngettext(
        "The link in doubt is {links}. If you know its direction, require it and learn again.",
        "The links in doubt are {links}. If you know their directions, require them and learn again.",
        len(best.links),
        links=joined((f"{named(parent)} → {named(child)}" for parent, child in best.links), SHOWN_LINKS),
    )
    return [sentence]


def _main_part(advice: Advice) -> list[str]:
    """A combination can owe nearly all its gain to one action."""
    best, decision = advice.best, advice.decision
    if best is None or len(best.plan) < 2:
        return []
    main = next(own for own in advice.actions if own.plan[0] in best.plan)
    if main.gain < NEARLY_ALL * best.gain:
        return []
    values = {"plan": describe_plan(decision.network, main.plan), "gain": describe_gain(decision, main.gain)}
    return [_("Nearly all of the gain comes from {plan}, which alone gives {gain}.", **values)]


def _unlinked(advice: Advice) -> list[str]:
    decision, network = advice.decision, advice.decision.network
    unlinked = [named(network.names[lever]) for lever in decision.levers if lever not in decision.linked]
    if not unlinked:
        return []
    notes = [
        _("The network cannot show an effect of {names}: no chain of links leads that way.", names=joined(unlinked))
    ]
    if hints := [own for own in advice.actions if own.in_rows and "no chain" in own.doubts]:
        plans = joined(describe_plan(network, own.plan) for own in hints)
        notes.append(_("Yet the rows, compared like for like, do better with {plans}.", plans=plans))
    target = decision.stakes.target
    if target and network.estimation and network.directions.target != target:
        notes.append(_("Learning with {name} as the target would serve this question.", name=named(target)))
    return [paragraph(notes)]


def describe_gain(decision: Decision, gain: float) -> str:
    """In the unit of the values, or else in percentage points."""
    if math.isnan(gain):
        return ""
    if decision.stakes.values:
        return amount(float(f"{gain:.3g}") if decision.network.estimation else gain)
    return f"{100 * gain:.1g}" if 1e-5 < abs(gain) < 0.001 else f"{round(100 * gain, 1) + 0.0:.1f}"


def _span(decision: Decision, span: Span) -> str:
    """Empty if it has no width. That comes of an opinion that overrules the rows, and is no proof of certainty."""
    low, high = (describe_gain(decision, end) for end in span)
    return "" if low == high else _("{low} to {high}", low=low, high=high)


def gain_title(decision: Decision) -> str:
    if decision.stakes.values:
        return pgettext("of an action", "Expected value") if decision.stakes.must_act else _("Gain after cost")
    return _("Points lower") if decision.stakes.goal == "lower" else _("Points higher")


def options_table(advice: Advice) -> pd.DataFrame:
    """The ranking as text, without empty columns."""
    decision, options = advice.decision, advice.options
    columns = {
        pgettext("of a lever", "Action"): [describe_plan(decision.network, own.plan) for own in options],
        _("Verdict"): [_verdict(advice, own) for own in options],
        _("Chance"): [percent(own.chance) if decision.aim else "" for own in options],
        _("Cost"): [amount(own.cost) if any(decision.costs.values()) else "" for own in options],
        gain_title(decision): [describe_gain(decision, own.gain) for own in options],
        _("90% interval"): [_span(decision, own.interval) for own in options],
        _("With links turned"): [_span(decision, own.turned) for own in options],
        _("In like rows"): [describe_gain(decision, own.rows_gain) for own in options],
    }
    return pd.DataFrame({title: cells for title, cells in columns.items() if any(cells)})


def _verdict(advice: Advice, weighed: Weighed) -> str:
    chosen = weighed.plan == (advice.best.plan if advice.best else ())
    if chosen and weighed.doubts:
        return _("Best, but: {verdict}", verdict=_(VERDICTS[weighed.verdict]))
    if chosen:
        return _("Best")
    judged = weighed.doubts or (weighed.plan and advice.decision.network.estimation)
    return _(VERDICTS[weighed.verdict]) if judged else ""


def reading_note(advice: Advice) -> str:
    if advice.decision.network.estimation is None:
        return _("The figures are the network's own. They assume that its links are causal and its tables right.")
    return _(
        "Gains are against doing nothing, and above 0 is good. They assume that the links are causal, and that nothing "
        "outside the table drives both an action and the outcome. Only the first few are checked against the rows. "
        "The best of many actions can be lucky, so a gain must be well clear of 0 to count."
    )


def policy_table(advice: Advice, scenario: Scenario) -> pd.DataFrame:
    decision = advice.decision
    policy = best_policy(decision.network, scenario, decision.stakes)
    rules, overall = policy.rules, float(policy.rules["probability"] @ policy.rules["gain"])
    return pd.DataFrame(
        {
            _("If you see"): [*rules["seen"], _("Over all cases")],
            _("Best choice"): [*rules["action"], ""],
            _("Share of cases"): [*map(percent, rules["probability"]), percent(1)],
            gain_title(decision): [describe_gain(decision, gain) for gain in (*rules["gain"], overall)],
        }
    )


def information_headline(advice: Advice, worth: pd.DataFrame) -> str:
    """`worth` is from `value_of_information`."""
    if worth.empty or not worth["value"].iloc[0]:
        return _("In this network, nothing that can be seen before acting would change the choice.")
    best = worth.iloc[0]
    if advice.decision.network.estimation and best["value"] < SLIGHT * _at_stake(advice.decision):
        return _("In this network, nothing that can be seen before acting would gain much.")
    template = N_(
        "By the network, seeing {name} first is worth most: {value} more points. "
        "It would change the choice in {share} of cases."
    )
    if advice.decision.stakes.values:
        template = N_(
            "By the network, seeing {name} first is worth most: {value} for each case. "
            "It would change the choice in {share} of cases."
        )
    value = describe_gain(advice.decision, best["value"])
    return _(template, name=named(best["variable"]), value=value, share=percent(best["changes"]))


def _at_stake(decision: Decision) -> float:
    """For a rare outcome, a small gain can be most of what there is to win."""
    chance = decision.chance(())
    return decision.scale * (1.0 if math.isnan(chance) else 4 * chance * (1 - chance))


def information_table(advice: Advice, worth: pd.DataFrame) -> pd.DataFrame:
    worth = worth[worth["value"] > 0]
    return pd.DataFrame(
        {
            _("Variable"): worth["variable"],
            _("Worth"): [describe_gain(advice.decision, value) for value in worth["value"]],
            _("Choice changes in"): worth["changes"].map(percent),
            _("Instead"): worth["instead"],
        }
    )


def aim_sentence(aimed: Aim) -> str:
    segment, decision, weighed, passed_over = aimed
    values = {"plan": describe_plan(decision.network, weighed.plan), "size": percent(segment.size)}
    opening = _("Where to aim: {plan}, for the {size} of cases with {findings}.", findings=segment.label, **values)
    sentences = [opening, _effect(decision, weighed), *_doubts(decision, weighed)]
    if passed_over:
        sentences.append(_("The network expects more in another segment, but too few rows there bear it out."))
    return paragraph(sentences)


def _cells(table: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    return list(table.columns), table.to_numpy().tolist()
