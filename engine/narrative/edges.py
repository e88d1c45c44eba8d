"""One link in words: its trend, how strong it is, and how far to trust it."""

from __future__ import annotations

from typing import Any

from engine.errors import InputError
from engine.inference import Network, percent
from engine.inference.association import Contrast, association, ranked_states
from engine.inference.wording import named
from engine.libraries import pd
from engine.narrative.blocks import Passage, Text, lead, note
from engine.narrative.neighbours import weigh_link
from engine.narrative.phrases import OBSERVATIONAL, at_scale, being, names_of
from engine.runs import Run
from engine.stability.verdicts import meaning, share
from engine.text import N_, _, all_of, joined, paragraph

LONG_NAME = 40  # A longer name is not repeated within a sentence.
GAIN = N_(
    "Gain is the score that the network would lose without the link. "
    "It measures the evidence for the link, and is neither an effect size nor a probability."
)
_TRENDS = {  # By the trend, and by whether the child is graded rather than a yes or no.
    ("rises", True): N_("{child} tends to be higher where {condition}."),
    ("falls", True): N_("{child} tends to be lower where {condition}."),
    ("rises", False): N_("{outcome} is more likely where {condition}."),
    ("falls", False): N_("{outcome} is less likely where {condition}."),
}


def describe_link(network: Network, parent: str, child: str) -> str:
    """The trend of a link of a learned network, with the two shares that show it.

    Args:
        network: A learned network.
        parent: The variable that the link leaves.
        child: The one that it points to.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> describe_link(run.network(), *run.network().edges[0])
        '... It is “yes” in ...'
    """
    if not (network.variable(parent).measured and network.variable(child).measured):
        template = N_("{child} is taken to depend on {parent}. The rows cannot show it, as one of them has no data.")
        return _(template, child=named(child), parent=named(parent))
    found = association(network, parent, child)
    if found.trend is None:
        opening = _("{child} depends on {parent}.", child=named(child), parent=named(parent))
    elif found.trend == "mixed":
        template = N_("{child} depends on {parent}, though not in one steady direction.")
        opening = _(template, child=named(child), parent=named(parent))
    else:
        opening = _tendency(network, parent, child, found.trend)
    blanks = [_("The two also tend to be blank together.")] if found.blank_together else []
    if told := found.telling_blank:
        template = N_("Where {name} is blank, {other} is “{state}” in {a} of rows, against {b} where it is not.")
        a, b = map(percent, told.shares)
        state = network.variable(told.other).label(told.state)
        blanks = [_(template, name=named(told.blank_in), other=named(told.other), state=state, a=a, b=b)]
    if found.contrast is None:
        return paragraph([opening, _("The rows where both are known do not show how."), *(blanks if told else [])])
    return paragraph([opening, _shares(network, found.contrast, parent, child), *blanks])


def _tendency(network: Network, parent: str, child: str, trend: str) -> str:
    given, outcome = network.variable(parent), network.variable(child)
    steps, ranks = ranked_states(given), ranked_states(outcome)
    condition = being(given, given.states[steps[-1]])
    if given.numeric or len(steps) > 2:
        condition = _("{name} is higher", name=named(parent))
    template = _TRENDS[trend, outcome.numeric or len(ranks) > 2]
    return _(template, child=named(child), outcome=being(outcome, outcome.states[ranks[-1]]), condition=condition)


def _shares(network: Network, contrast: Contrast, parent: str, child: str) -> str:
    first, last = map(network.variable(parent).label, contrast.parent_states)
    state, (a, b) = network.variable(child).label(contrast.state), map(percent, contrast.shares)
    template = N_("It is “{state}” in {a} of rows where {parent} is “{first}”, and in {b} where that is “{last}”.")
    if contrast.among:
        template = N_(
            "Among rows with {among}, it is “{state}” in {a} of rows where {parent} is “{first}”, "
            "and in {b} where that is “{last}”."
        )
    elif contrast.adjusted:
        template = N_(
            "Allowing for its other parents, it is “{state}” in {a} of rows where {parent} is “{first}”, "
            "and in {b} where that is “{last}”."
        )
    among = all_of(being(network.variable(name), own) for name, own in contrast.among)
    which = named(parent) if len(parent) <= LONG_NAME else _("the latter")
    return _(template, among=among, state=state, parent=which, first=first, last=last, a=a, b=b)


def explain_edge(run: Run, scale: str | None, parent: str, child: str) -> Passage:
    """The pair may be given either way round. If `scale` does not link it, the first scale that does is used.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.
        parent: One end of the link.
        child: The other.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> explain_edge(run, None, "smoke", "bronc")[0].text
        '... = yes is more likely where ...'
    """
    edge = _edge_at(run, scale, parent, child)
    scale, parent, child = str(edge["scale"]), edge["parent"], edge["child"]
    network, gains = run.network(scale), edges_at(run, scale)["gain"]
    place = (gains > edge["gain"]).sum() + 1
    rank = _("Its gain of {gain:,.1f} ranks {place} of {total:,}.", gain=edge["gain"], place=place, total=len(gains))
    strength = N_("Knowing {parent} removes {share} of the uncertainty about {child}.")
    if others := names_of(name for name, own in network.edges if own == child and name != parent):
        strength = N_("Knowing {parent} as well as {others} removes {share} of the uncertainty left about {child}.")
    removed = percent(network.edge_strengths[parent, child])
    strength = _(strength, parent=named(parent), child=named(child), share=removed, others=others)
    return [
        lead(describe_link(network, parent, child)),
        Text(paragraph([at_scale(run, scale, rank), strength])),
        Text(_direction(run, network, parent, child)),
        Text(describe_support(run, parent, child, scale)),
        note(paragraph([_(GAIN), _(OBSERVATIONAL)])),
    ]


def edges_at(run: Run, scale: str) -> pd.DataFrame:
    edges = run.edges
    return edges[edges["scale"] == scale]


def open_directions(run: Run, scale: str) -> set[tuple[str, str]]:
    """The links that are drawn dashed: the reversible ones and, once checked, those that resamples dispute."""
    network = run.network(scale)
    edges = network.directions.unsettled if run.checks.bootstrap else network.reversible
    return {(network.names[parent], network.names[child]) for parent, child in edges}


def _linking(run: Run, first: str, second: str) -> pd.DataFrame:
    """The pair's edge at each scale that has one."""
    edges = run.edges
    linking = edges[edges["parent"].isin((first, second)) & edges["child"].isin((first, second))]
    if linking.empty:
        raise InputError(_("No network of this run links {first} and {second}.", first=first, second=second))
    return linking


def _edge_at(run: Run, scale: str | None, first: str, second: str) -> pd.Series[Any]:
    linking = _linking(run, first, second)
    here = linking[linking["scale"] == run.scale(scale)]
    return (here if len(here) else linking).iloc[0]


def _direction(run: Run, network: Network, parent: str, child: str) -> str:
    if run.settings.graph is not None and (parent, child) in network.reversible_edges:
        return _("The graph was given, but the direction of this link is still in doubt.")
    if run.settings.graph is not None:
        return _("The graph was given, so this link is there, and points this way, whatever the data say.")
    if (parent, child) in run.settings.required:
        return _("The settings require this link, so it is there whatever the data say.")
    if (parent, child) in network.reversible_edges:
        return _("The data do not settle the direction: a graph with this link reversed fits equally well.")
    if (network.index(parent), network.index(child)) in network.directions.unsettled:
        return _("The direction is in doubt: it is fixed within this graph, but not across resamples or scales.")
    return _("The direction is fixed, either by a constraint or by a pattern of links that holds in resamples.")


def verdicts_by_pair(run: Run) -> dict[frozenset[str], dict[Any, Any]]:
    """Each row of `run.verdicts`; empty until the checks have been run."""
    records = run.verdicts.to_dict("records") if run.checks.bootstrap else []
    return {frozenset((record["parent"], record["child"])): record for record in records}


def came_back(run: Run, scale: str, confidence: float) -> str:
    return at_scale(run, scale, _("The link came back in {share} of resamples.", share=share(confidence)))


def describe_support(run: Run, parent: str, child: str, scale: str | None = None) -> str:
    """Where a link is found, and what the checks make of it at `scale` and overall.

    Args:
        run: A learned run.
        parent: One end of the link.
        child: The other.
        scale: One of its scales; None for the first.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> describe_support(run, "smoke", "bronc")
        'The link has not been checked against resampled rows.'
    """
    scales, total, sentences = list(_linking(run, parent, child)["scale"]), len(run.scales), []
    if len(scales) < total:
        template = N_("The two are linked at {count} of the {total} scales: {scales}.")
        sentences.append(_(template, count=len(scales), total=total, scales=joined(scales)))
    elif total > 1 and run.settings.graph is None:
        sentences.append(_("The two are linked at every scale."))
    here, link = _edge_at(run, scale, parent, child), verdicts_by_pair(run).get(frozenset((parent, child)))
    sentences += weigh_link(run, here["scale"], here["parent"], here["child"])
    if link is None:
        return paragraph([*sentences, _("The link has not been checked against resampled rows.")])
    sentences.append(came_back(run, here["scale"], here["confidence"]))
    if absent := link["truly_absent_at"]:
        sentences.append(_("At {scales} it is absent although there are enough rows to show it.", scales=absent))
    if unclear := link["too_few_rows_at"]:
        sentences.append(_("At {scales} there are too few rows to tell.", scales=unclear))
    verdict = N_("It is {verdict}.")
    if link["scale"] != here["scale"]:
        verdict = N_("It is {verdict}, judged at {scale}, which has more rows and where it came back in {share}.")
    sentences.append(_(verdict, verdict=_(link["verdict"]), scale=link["scale"], share=share(link["confidence"])))
    return paragraph([*sentences, meaning(link["verdict"], run.checks)])
