"""What each layer of a map shows, in a sentence, with notes on what is behind it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine import inference
from engine.errors import ImpossibleEvidence
from engine.inference import Answer, Network, Scenario
from engine.inference.factors import Floats
from engine.inference.question import labelled
from engine.inference.wording import amount, describe_state, named, percent
from engine.maps.cells import Cells
from engine.maps.layers import RIGHT, LayerName, layer, observed_values, without_scenario
from engine.maps.map import Findings, Map
from engine.text import N_, _, all_of, joined, ngettext, paragraph

Ask = Callable[[Network, Scenario], Answer]

MOST_NAMED = 3
UNSURE = 2 / 3  # A likeliest state with less chance than this is in doubt.
NOTABLE = 0.005  # A smaller change in a chance rounds to no points.
_CHANGES = {
    "everywhere": {
        "rises": N_("If {settings} everywhere, the share of the map with {outcome} would rise from {old} to {new}."),
        "falls": N_("If {settings} everywhere, the share of the map with {outcome} would fall from {old} to {new}."),
        "stays": N_("If {settings} everywhere, the share of the map with {outcome} would stay at {new}."),
    },
    "matching": {
        "rises": N_(
            "If {settings} only in the places with {findings}, "
            "the share of those with {outcome} would rise from {old} to {new}."
        ),
        "falls": N_(
            "If {settings} only in the places with {findings}, "
            "the share of those with {outcome} would fall from {old} to {new}."
        ),
        "stays": N_(
            "If {settings} only in the places with {findings}, the share of those with {outcome} would stay at {new}."
        ),
    },
    "assumed": {
        "rises": N_("With {assumed} everywhere, the share of the map with {outcome} rises from {old} to {new}."),
        "falls": N_("With {assumed} everywhere, the share of the map with {outcome} falls from {old} to {new}."),
        "stays": N_("With {assumed} everywhere, the share of the map with {outcome} stays at {new}."),
    },
}


class Caption(NamedTuple):
    sentence: str
    notes: tuple[str, ...] = ()  # The most important first.


def describe_map(found: Map, name: LayerName = "chance", ask: Ask | None = inference.ask) -> Caption:
    """The finding of one layer of a map.

    Args:
        found: From `make_map`.
        name: The layer. Those of the chance and its change give the scenario's total.
        ask: What gives the network's own answer, for a caller that has it already. None leaves it out.

    Example:
        >>> cells = cells_of(engine.learn("sample_data/ames.csv", variables=["sale_price", "year_built"]))
        >>> describe_map(make_map(cells, Scenario(target="sale_price"))).sentence
        'The network expects high sale_price (...) in ...% of the map.'
    """
    if math.isnan(found.share()):
        return Caption(_("The network holds every place impossible under this scenario, so the map is empty."))
    match name:
        case "likeliest":
            caption = _likeliest(found)
        case "expected":
            caption = _expected(found)
        case "uncertainty":
            caption = _uncertainty(found)
        case "wrong":
            return _wrong(without_scenario(found))
        case "observed":
            return describe_observed(found, found.variable.name)
        case _:
            caption = _with_own_answer(found, _total(found), ask)
    if name in ("likeliest", "expected", "uncertainty") and found.changes:
        scenario = _("This is under the scenario. {total}", total=_total(found).sentence)
        caption = Caption(caption.sentence, (scenario, *caption.notes))
    return Caption(caption.sentence, (*caption.notes, *_basis(found.cells), *_unanswered(found)))


def describe_observed(found: Map, name: str) -> Caption:
    shown = observed_values(found.cells, name)
    if np.isnan(shown.values).all():
        return Caption(_("No place has a value of {name}.", name=named(name)))
    if not shown.labels:
        low, high = amount(np.nanmin(shown.values)), amount(np.nanmax(shown.values))
        sentence = _("Across the map, {name} runs from {low} to {high}.", name=named(name), low=low, high=high)
    else:
        state, share = _commonest(found, shown.values)
        variable = found.cells.network.variable(name)
        outcome = describe_state(variable, variable.states[state])
        sentence = _("The commonest state is {outcome}, in {share} of the map.", outcome=outcome, share=percent(share))
    return Caption(sentence, tuple(_matching(found)))


def _outcome(found: Map) -> str:
    return describe_state(found.variable, found.variable.states[found.question.state])


def _worded(found: Map, findings: Findings) -> str:
    if len(findings) > MOST_NAMED:
        return ngettext("this {count} finding", "these {count} findings", len(findings))
    variables = found.cells.network.variables
    return all_of(describe_state(variables[v], labelled(variables[v], own)) for v, own in findings.items())


def _total(found: Map) -> Caption:
    if found.match is not None and not found.match.any():
        return Caption(_("No place on the map has {findings}.", findings=_worded(found, found.roles.choosing)))
    if found.scenario.interventions and not found.roles.forced:
        template = N_("The network cannot show an effect of {causes} on {target}: no chain of links leads that way.")
        causes = joined(map(named, found.scenario.interventions))
        notes = [_("So the map shows no change. That is no proof that there is none.")]
        return Caption(_(template, causes=causes, target=named(found.variable.name)), tuple(notes))
    if found.changes:
        return _change(found)
    values = {"outcome": _outcome(found), "all": percent(found.share())}
    if found.match is None:
        sentence = _("The network expects {outcome} in {all} of the map.", **values)
        low, high = percent(np.nanmin(found.chance)), percent(np.nanmax(found.chance))
        notes = [_("Given each place's other variables, the chance runs from {low} to {high}.", low=low, high=high)]
    else:
        template = N_("In the places with {findings}, the chance of {outcome} is {share}, against {all} over the map.")
        if np.count_nonzero(found.match) == 1:
            template = N_(
                "In the one place with {findings}, the chance of {outcome} is {share}, against {all} over the map."
            )
        findings, share = _worded(found, found.roles.choosing), found.share(matching=True)
        if math.isnan(share):
            return Caption(_("The network holds every place with {findings} impossible.", findings=findings))
        sentence, notes = _(template, findings=findings, share=percent(share), **values), _matching(found)
    return Caption(sentence, (paragraph([*notes, *_in_the_data(found)]),))


def _change(found: Map) -> Caption:
    roles, variables = found.roles, found.cells.network.variables
    scope = "assumed"
    if roles.forced:
        scope = "everywhere" if found.match is None else "matching"
    old, new = (found.share(before, matching=scope == "matching") for before in (True, False))
    trend = "rises" if new > old else "falls"
    if percent(old) == percent(new):
        trend = "stays"
    settings = (
        _("{name} were set to {state}", name=named(name), state=found.cells.network.variable(name).label(state))
        for name, state in found.scenario.interventions.items()
    )
    sentence = _(
        _CHANGES[scope][trend],
        settings=all_of(settings),
        findings=_worded(found, roles.choosing),
        assumed=_worded(found, roles.assumed),
        outcome=_outcome(found),
        old=percent(old),
        new=percent(new),
    )
    notes = _matching(found)
    if scope == "matching":
        whole = {"old": percent(found.share(before=True)), "new": percent(found.share())}
        notes.append(_("Over the whole map, that is {old} before and {new} after.", **whole))
    change = found.change
    up, down = (percent(found.cells.mean(moved)) for moved in (change >= NOTABLE, change <= -NOTABLE))
    notes.append(_("The chance rises in {up} of the map and falls in {down}.", up=up, down=down))
    if roles.forced:
        following = joined(named(variables[v].name) for v in sorted(roles.following))
        template = N_("What lies downstream follows ({names}), and the rest stays as observed.")
        notes += [_(template, names=following)] if following else []
    if roles.forced and roles.assumed:
        notes.append(_("The whole map is taken to have {findings}.", findings=_worded(found, roles.assumed)))
    if unused := [named(variables[v].name) for v, _finding in found.question.given.findings if v in roles.following]:
        template = N_("Findings downstream ({names}) can choose places, but neither figure takes them as known.")
        notes.append(_(template, names=joined(unused, MOST_NAMED)))
    return Caption(sentence, tuple(notes))


def _with_own_answer(found: Map, caption: Caption, ask: Ask | None) -> Caption:
    """Add the network's answer, with its doubts, to an intervention's, or where there is no place to give one."""
    unmatched = found.match is not None and not found.match.any()
    if ask is None or not (unmatched or (found.scenario.interventions and found.cells.learned_from)):
        return caption
    try:
        answer = ask(found.cells.network, found.scenario)
    except ImpossibleEvidence as error:
        return Caption(caption.sentence, (str(error), *caption.notes))
    if not (answer.shows_effect or unmatched):
        return Caption(answer.sentence, caption.notes)
    return Caption(caption.sentence, (_("For cases in general: {answer}", answer=answer.sentence), *caption.notes))


def _matching(found: Map) -> list[str]:
    if found.match is None:
        return []
    count, total = found.cells.count(found.match), found.cells.count()
    return [
        ngettext(
            "{count} of the {total:,} places matches.", "{count:,} of the {total:,} places match.", count, total=total
        )
    ]


def _in_the_data(found: Map) -> list[str]:
    share = found.cells.mean(found.occurs, found.match)
    if math.isnan(share):
        return []
    if found.match is not None and np.count_nonzero(found.match) == 1:
        state = found.variable.states[int(found.observed[found.match.argmax()])]
        return [_("What is observed there is {outcome}.", outcome=describe_state(found.variable, state))]
    template = (
        N_("It is observed in {share} of the map.") if found.match is None else N_("It is observed in {share} of them.")
    )
    return [_(template, share=percent(share))]


def _commonest(found: Map, classes: Floats) -> tuple[int, float]:
    known = ~np.isnan(classes)
    totals = np.bincount(classes[known].astype(np.intp), found.cells.weighed(known)[known])
    return int(totals.argmax()), float(totals.max() / totals.sum())


def _likeliest(found: Map) -> Caption:
    state, share = _commonest(found, found.likeliest)
    outcome = describe_state(found.variable, found.variable.states[state])
    return Caption(_("The likeliest state is {outcome} in {share} of the map.", outcome=outcome, share=percent(share)))


def _expected(found: Map) -> Caption:
    values = layer(found, "expected").values
    low, mean, high = map(amount, (np.nanmin(values), found.cells.mean(values), np.nanmax(values)))
    template = N_("The expected value of {name} runs from {low} to {high}, and is {mean} on average.")
    assert found.expected_before is not None
    before = amount(found.cells.mean(found.expected_before))
    if before != mean:
        template = N_(
            "The expected value of {name} runs from {low} to {high}, and averages {mean}, against {before} before."
        )
    return Caption(_(template, name=named(found.variable.name), low=low, high=high, mean=mean, before=before))


def _uncertainty(found: Map) -> Caption:
    best = found.chances.max(axis=1)
    share = percent(found.cells.mean(np.where(np.isnan(best), np.nan, best < UNSURE)))
    template = N_("In {share} of the map, no state of {name} has a chance of two in three.")
    reading = _("Uncertainty is 0% where one state is certain, and 100% where all are equally likely.")
    return Caption(_(template, share=share, name=named(found.variable.name)), (reading,))


def _wrong(found: Map) -> Caption:
    errors = layer(found, "wrong").values
    if np.isnan(errors).all():
        return Caption(_("No place has a value of {name}.", name=named(found.variable.name)))
    wrong = found.cells.mean(np.where(np.isnan(errors), np.nan, errors != RIGHT))
    sentence = _(
        "The likeliest state of {name} is wrong in {share} of the map; always guessing the commonest, in {plain}.",
        name=named(found.variable.name),
        share=percent(wrong),
        plain=percent(1 - _commonest(found, found.observed)[1]),
    )
    notes = [_("Errors in patches suggest a cause that the network lacks.")]
    if found.cells.learned_from:
        notes.insert(0, _("The network was learned from these places, so expect more errors elsewhere."))
    return Caption(sentence, tuple(notes))


def _basis(cells: Cells) -> list[str]:
    """What a share of the map is a share of, unless it is of the area."""
    if cells.weights is not None:
        return [_("Shares count each row by its weight.")]
    notes = []
    if cells.ground.cell is None:
        notes.append(_("Shares are of the points, not of the ground between them."))
    if cells.shared_places is not None:
        notes.append(_("A place with several rows counts once, with their mean."))
    return notes


def _unanswered(found: Map) -> list[str]:
    notes = []
    if count := int(np.isnan(found.chance).sum()):
        notes.append(
            ngettext(
                "{count} place is impossible in this network, and left empty.",
                "{count:,} places are impossible in this network, and left empty.",
                count,
            )
        )
    return [*notes, *found.cells.notes]
