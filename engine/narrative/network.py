"""A whole network in words."""

from collections import Counter

from engine.inference import percent
from engine.inference.association import association
from engine.inference.wording import rounded_rows
from engine.libraries import pd
from engine.narrative.blocks import Passage, Text, itemised, lead, note, tabled
from engine.narrative.edges import GAIN, describe_link, edges_at, open_directions, verdicts_by_pair
from engine.narrative.neighbours import describe_neighbours, look_alike_headline
from engine.narrative.phrases import OBSERVATIONAL, at_scale, names_of
from engine.runs import Run
from engine.text import N_, N_plural, _, ngettext, paragraph

DESCRIBED_LINKS = 5
LISTED_LINKS = 15


def network_headline(run: Run, scale: str | None = None) -> str:
    """How many links there are, and the strongest.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> network_headline(run)
        '... links join the 8 variables; the strongest is between ...'
    """
    scale = run.scale(scale)
    edges, variables = edges_at(run, scale), len(run.variables)
    if run.settings.graph is not None:
        sentence = ngettext(
            "The given graph has {count} link among {variables:,} variables.",
            "The given graph has {count:,} links among {variables:,} variables.",
            len(edges),
            variables=variables,
        )
        return at_scale(run, scale, sentence)
    if edges.empty:
        return at_scale(run, scale, _("No links were found among the {variables:,} variables.", variables=variables))
    sentence = ngettext(
        "The only link among the {variables:,} variables is between {pair}.",
        "{count:,} links join the {variables:,} variables; the strongest is between {pair}.",
        len(edges),
        variables=variables,
        pair=names_of(edges.iloc[0][["parent", "child"]]),
    )
    return at_scale(run, scale, sentence)


def explain_network(run: Run, scale: str | None = None) -> Passage:
    """The headline, the shape and the strongest links.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> explain_network(run)[0].text == network_headline(run)
        True
    """
    scale = run.scale(scale)
    return [
        lead(network_headline(run, scale)),
        Text(describe_shape(run, scale)),
        *itemised([*strongest_links(run, scale), *blank_warning(run, scale), *look_alike_headline(run, scale)]),
        note(_(OBSERVATIONAL)),
    ]


def strongest_links(run: Run, scale: str) -> list[str]:
    pairs = edges_at(run, scale)[["parent", "child"]].head(DESCRIBED_LINKS).to_numpy()
    return [describe_link(run.network(scale), parent, child) for parent, child in pairs]


def blank_warning(run: Run, scale: str) -> list[str]:
    """People who leave a survey early link all the questions that they skip."""
    network = run.network(scale)
    with_blanks = {
        variable.name
        for variable in network.variables
        if variable.missing_state is not None
        and not (variable.blank_apart and run.settings.weighs_blanks(variable.name))
    }
    count = sum(association(network, *edge).blank_together for edge in network.edges if with_blanks.issuperset(edge))
    warning = ngettext(
        "For {count} link, the two variables tend to be blank in the same rows, which alone can make a link.",
        "For {count:,} links, the two variables tend to be blank in the same rows, which alone can make a link.",
        count,
    )
    return [warning] if count else []


def describe_shape(run: Run, scale: str) -> str:
    """The hub, the variables that stand alone, and how many directions are open.

    Args:
        run: A learned run.
        scale: One of its scales.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> describe_shape(run, run.scales[0])
        '... links could point either way. ...'
    """
    network = run.network(scale)
    if not network.edges and run.settings.graph is not None:
        return _("No link has been drawn yet.")
    if not network.edges:
        template = N_(
            "In these {rows:,} rows, no variable says enough about another to earn a link under these "
            "settings. The variables may be independent, or their links too weak to show. More rows, fewer bins or "
            "fewer constraints could bring weak links out."
        )
        return paragraph([_(template, rows=network.rows), *describe_neighbours(run, scale)])
    links = Counter(name for edge in network.edges for name in edge)
    most = max(links.values())
    hubs = [name for name, count in links.items() if count == most]
    sentences = []
    if most > 2 and len(hubs) <= 3:
        forms = N_plural("{names} has the most links ({most}).", "{names} have the most links ({most}).")
        sentences.append(ngettext(*forms, len(hubs), names=names_of(hubs), most=most))
    if alone := [name for name in network.names if name not in links]:
        forms = N_plural("{names} is linked to nothing.", "{names} are linked to nothing.")
        sentences.append(ngettext(*forms, len(alone), names=names_of(alone)))
    if run.settings.graph is None or network.reversible:
        sentences.append(_describe_directions(run, scale))
    if not run.learned[scale].structure.finished:
        sentences.append(_("The search reached its step limit before it finished, so a better graph may exist."))
    return paragraph([*sentences, *describe_neighbours(run, scale)])


def _describe_directions(run: Run, scale: str) -> str:
    count, some = len(run.network(scale).edges), len(open_directions(run, scale))
    if run.checks.bootstrap:
        if not some:
            return _("The resamples put no link's direction in doubt.")
        forms = N_plural(
            "For {some} of the {count} link, the data do not settle the direction.",
            "For {some:,} of the {count:,} links, the data do not settle the direction.",
        )
        return ngettext(*forms, count, some=some)
    if not some:
        return _("Within this graph, every link has a fixed direction. Resampling may still put some in doubt.")
    forms = N_plural(
        "Within this graph, {some} of the {count} link could point either way. Resampling may put it in doubt too.",
        "Within this graph, {some:,} of the {count:,} links could point either way. Resampling may put more in doubt.",
    )
    return ngettext(*forms, count, some=some)


def link_table(run: Run, scale: str) -> Passage:
    edges, strengths = edges_at(run, scale), run.network(scale).edge_strengths
    verdicts = {pair: _(link["verdict"]) for pair, link in verdicts_by_pair(run).items()}
    unsettled = open_directions(run, scale)
    rows = (
        (
            child,
            parent,
            _("open") if (parent, child) in unsettled else _("as drawn"),
            verdicts.get(frozenset((parent, child)), ""),
            percent(strengths[parent, child]),
            f"{gain:,.1f}",
            f"{rounded_rows(worth):,}" if pd.notna(worth) else "",
        )
        for parent, child, gain, worth in edges.reindex(
            columns=["parent", "child", "gain", "effective_rows"]
        ).to_numpy()
    )
    heads = _("Variable"), _("Depends on"), _("Direction"), _("Verdict"), _("Strength"), _("Gain"), _("Effective rows")
    table = tabled(heads, rows, 4, len(edges), LISTED_LINKS)
    strength = _("Strength is the share of a variable's uncertainty that the link removes, given its other parents.")
    return [*table, note(paragraph([strength, _(GAIN)]))] if table else []
