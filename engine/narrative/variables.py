"""One variable in words: its Markov blanket and its probability table."""

from collections import defaultdict

import numpy as np

from engine.inference import Network, default_state, percent
from engine.inference.association import QUOTED_ROWS
from engine.inference.tables import SPARSE_ROWS
from engine.inference.wording import describe_state, named
from engine.narrative.blocks import Passage, Text, itemised, lead, note
from engine.narrative.edges import describe_link, edges_at
from engine.narrative.knowledge import table_sources
from engine.narrative.methods import describe_tables
from engine.narrative.phrases import at_scale, being, names_of
from engine.runs import Run, check_tables
from engine.text import N_, N_plural, _, all_of, joined, ngettext, paragraph

DESCRIBED_NEIGHBOURS = 6
_GAPS = {
    check_tables.TRULY_ABSENT: N_plural(
        "The link with {names} is absent at {scales}, where there are enough rows to show it.",
        "The links with {names} are absent at {scales}, where there are enough rows to show them.",
    ),
    check_tables.TOO_FEW_ROWS: N_plural(
        "At {scales} there are too few rows to tell whether it is linked with {names}.",
        "At {scales} there are too few rows to tell whether it is linked with any of {names}.",
    ),
    check_tables.ABSENT: N_plural(
        "The link with {names} was not found at {scales}, which does not show that it is absent there.",
        "The links with {names} were not found at {scales}, which does not show that they are absent there.",
    ),
}


def blanket_headline(run: Run, scale: str | None, variable: str) -> str:
    """The members of a variable's Markov blanket.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.
        variable: Any variable of the run.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> blanket_headline(run, None, "xray")
        'To predict xray, the network uses ...'
    """
    network = run.network(scale)
    members, name = network.blanket(variable), named(network.variable(variable).name)
    sentence = _("To predict {name}, the network uses {members}.", name=name, members=names_of(members))
    if not members:
        sentence = _("The network links {name} to no other variable.", name=name)
    return at_scale(run, run.scale(scale), sentence)


def describe_blanket(run: Run, scale: str, variable: str) -> Passage:
    """The variable's own links, strongest first; the rest of its blanket; and how that varies by scale."""
    network, edges = run.network(scale), edges_at(run, scale)
    pairs = [pair for pair in zip(edges["parent"], edges["child"], strict=True) if variable in pair]
    sentences = []
    if indirect := [name for name in network.blanket(variable) if not any(name in pair for pair in pairs)]:
        forms = N_plural(
            "{names} has no direct link to it, but helps in reading a variable that depends on it.",
            "{names} have no direct link to it, but help in reading a variable that depends on it.",
        )
        sentences.append(ngettext(*forms, len(indirect), names=names_of(indirect)))
    sentences += _across_scales(run, variable)
    links = itemised([describe_link(network, *pair) for pair in pairs], DESCRIBED_NEIGHBOURS)
    return [*links, Text(paragraph(sentences))] if sentences else links


def _across_scales(run: Run, variable: str) -> list[str]:
    """How the variable's links differ by scale. A gap is called real only where the size-matched check says so."""
    if len(run.scales) == 1:
        return []
    cells = check_tables.presence(run)
    cells = cells[(cells["parent"] == variable) | (cells["child"] == variable)]
    gaps = cells[cells["status"].isin(_GAPS)].assign(
        other=cells["parent"].where(cells["child"] == variable, cells["child"])
    )
    if gaps.empty:
        return [_("It has the same links at every scale.")] if len(cells) else []
    others: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for (other, status), scales in gaps.groupby(["other", "status"], sort=False)["scale"]:
        others[str(status), joined(scales)].append(str(other))
    return [
        ngettext(*_GAPS[status], len(names), names=names_of(names), scales=scales)
        for (status, scales), names in others.items()
    ]


def explain_blanket(run: Run, scale: str | None, variable: str) -> Passage:
    """A variable's Markov blanket and its links.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.
        variable: Any variable of the run.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> explain_blanket(run, None, "xray")[0].text
        'To predict xray, ...'
    """
    scale, variable = run.scale(scale), run.network(scale).variable(variable).name
    return [
        lead(blanket_headline(run, scale, variable)),
        *describe_blanket(run, scale, variable),
        note(
            _(
                "A variable's Markov blanket is its parents, its children and its children's other parents. Variables "
                "outside it can still be informative while some of the blanket is unknown."
            )
        ),
    ]


def explain_cpt(run: Run, scale: str | None, variable: str) -> Passage:
    """A variable's probability table: its extremes, and how many rows are behind it.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.
        variable: Any variable of the run.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> explain_cpt(run, None, "xray")[0].text
        'This table gives the chances of xray for each ...'
    """
    network = run.network(scale)
    child = network.index(variable)
    *parents, outcome = network.family(child)
    assert network.counts is not None
    rows = network.counts[child].sum(axis=-1).ravel()
    if given := [parent.name for parent in parents]:
        forms = N_plural(
            "This table gives the chances of {name} for each state of {parents}.",
            "This table gives the chances of {name} for each combination of {parents}.",
        )
        opening = ngettext(*forms, len(given), name=named(outcome.name), parents=names_of(given))
        links = [describe_link(network, parent, outcome.name) for parent in given]
        body = [
            *_extremes(network, child),
            *itemised(links),
            Text(_sparseness(rows.tolist(), borrows=run.settings.prior is None)),
        ]
    else:
        opening = _(
            "{name} has no parents, so its table is its share of the rows in each state.", name=named(outcome.name)
        )
        chances = sorted(
            ((chance, state) for state, chance in network.posteriors()[outcome.name].items()), reverse=True
        )
        shares = joined(
            _("“{state}” in {share}", state=outcome.label(state), share=percent(chance)) for chance, state in chances
        )
        body = [Text(_("It is {shares}.", shares=shares))]
    if outcome.apart_state is not None:
        body.append(
            Text(_("The table counts blanks too. The chances in these sentences are among cases with a value."))
        )
    if not outcome.measured and not parents:
        opening = _("{name} has no parents and no data.", name=named(outcome.name))
    return [lead(opening), *map(Text, table_sources(network, variable)), *body, note(describe_tables(run))]


def _extremes(network: Network, child: int) -> Passage:
    """The combinations under which the state of most interest is likeliest and least likely."""
    *parents, outcome = network.family(child)
    assert network.counts is not None
    rows, state = network.counts[child][..., : outcome.apart_state].sum(axis=-1), default_state(outcome)
    table = outcome.among_values(network.tables[child])
    chances = np.where(rows >= QUOTED_ROWS, table[..., outcome.states.index(state)], np.nan)
    if np.isfinite(chances).sum() < 2:
        return []

    def describe(position: np.intp) -> str:
        cell = np.unravel_index(position, rows.shape)
        given = all_of([being(parent, parent.states[own]) for parent, own in zip(parents, cell, strict=True)], 12)
        chance, count = percent(chances[cell]), round(rows[cell])
        return _("{given} ({chance}, from {rows:,} rows)", given=given, chance=chance, rows=count)

    ends = {"high": describe(np.nanargmax(chances)), "low": describe(np.nanargmin(chances))}
    template = N_("The chance of {outcome} is highest where {high}, and lowest where {low}.")
    return [Text(_(template, outcome=describe_state(outcome, state), **ends))]


def _sparseness(rows: list[float], borrows: bool) -> str:
    """The `rows` of each line are fractions where there are survey weights, or a parent without data."""
    sparse = sum(count < SPARSE_ROWS for count in rows)
    if not sparse:
        return _("Every line of the table rests on at least {rows:,} rows.", rows=int(min(rows)))
    forms = N_plural(
        "{count} of the table's {lines:,} lines rests on under {few} rows.",
        "{count:,} of the table's {lines:,} lines rest on under {few} rows.",
    )
    advice = _("Those chances are borrowed from similar lines.") if borrows else _("Read those chances as guesses.")
    return paragraph([ngettext(*forms, sparse, lines=len(rows), few=SPARSE_ROWS), advice])
