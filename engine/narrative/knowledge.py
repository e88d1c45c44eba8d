"""What came from the author and not from the data, and what new cases changed."""

import numpy as np

from engine.inference import Network, percent
from engine.inference.factors import Floats
from engine.inference.wording import named
from engine.knowledge.opinions import effective_cases, place_opinions, shown_opinion
from engine.model.update import Misfit, Update
from engine.narrative.blocks import Heading, Passage, Text, itemised, note, tabled
from engine.narrative.drivers import variables_of
from engine.narrative.phrases import at_scale, names_of
from engine.runs import Run
from engine.runs.editing import idle_opinions, weigh_graph
from engine.settings.knowledge import MOST_CASES, Opinion
from engine.text import N_, _, joined, ngettext, paragraph, pgettext, update_notes
from engine.text.update_notes import A_TABLE

MOST_ADVISED = 5
MOST_OPINIONS = 40
LEAST_MOVE = 0.0005
WEIGHING = N_(
    "A line with an opinion is the mean of the rows' chances and the opinion's, weighted by what their cases are "
    "worth. No row can be counted into a line that names a variable without data: there an opinion stands alone, and "
    "without one that variable is taken to have even chances and no effect."
)


def knowledge_findings(run: Run, scale: str) -> list[str]:
    """A sentence for each way in which the network is not simply what a search found in the rows."""
    network, sentences = run.network(scale), []
    if run.settings.graph is not None:
        sentences.append(_("The graph was given, not searched for."))
    if unmeasured := [variable.name for variable in network.variables if not variable.measured]:
        sentences.append(
            ngettext(
                "{names} has no data, and rests on opinion alone.",
                "{names} have no data, and rest on opinion alone.",
                len(unmeasured),
                names=names_of(unmeasured),
            )
        )
    worths = network.estimation.opinions if network.estimation else None
    if lines := sum(map(np.count_nonzero, worths or ())):
        names = names_of([name for name, own in zip(network.names, worths or (), strict=True) if own.any()])
        sentences.append(
            ngettext(
                "Opinion enters {count} line of the table of {names}.",
                "Opinion enters {count:,} lines, in the tables of {names}.",
                int(lines),
                names=names,
            )
        )
    return sentences


def idle_warning(run: Run, scale: str | None = None) -> list[str]:
    """One sentence for each reason why opinions are not used."""
    by_reason: dict[str, list[Opinion]] = {}
    for opinion, why in idle_opinions(run, scale):
        by_reason.setdefault(why, []).append(opinion)
    return [
        ngettext(
            "The opinion on {line} is kept, but not used. {why}",
            "{count:,} opinions, such as that on {line}, are kept, but not used. {why}",
            len(opinions),
            line=shown_opinion(opinions[0], variables_of(run)).line,
            why=why,
        )
        for why, opinions in by_reason.items()
    ]


def table_sources(network: Network, name: str) -> list[str]:
    """What a table rests on beside the rows; nothing if it is theirs alone."""
    child, sentences = network.index(name), []
    *parents, variable = network.family(child)
    worths = network.estimation.opinions if network.estimation else None
    if worths is None:
        return []
    lines, total = int(np.count_nonzero(worths[child])), worths[child].size
    if lines:
        sentences.append(
            ngettext(
                "Opinion enters {lines} of this table's {count} line.",
                "Opinion enters {lines:,} of this table's {count:,} lines.",
                total,
                lines=lines,
            )
        )
    if lines and (worth := rows_worth(network, name)):
        sentences.append(worth)
    if not variable.measured:
        sentences.append(_("{name} has no data, so a line without an opinion has even chances.", name=named(name)))
    elif unseen := [parent.name for parent in parents if not parent.measured]:
        template = N_(
            "The rows do not show {names}. So a line with an opinion is that opinion alone, and a line without one is "
            "what the rows give regardless of it."
        )
        sentences.append(_(template, names=names_of(unseen)))
    return sentences


def rows_worth(network: Network, name: str) -> str:
    """What a table's rows weigh against an opinion; empty if they count in full, or not at all."""
    child = network.index(name)
    if not all(member.measured for member in network.family(child)):
        return ""
    worth = effective_cases(network, child, network.worth)
    if round(worth) >= round(network.worth):
        return ""
    template = N_(
        "Neighbouring rows are alike, so against an opinion the rows of a line are worth at most {cases:,.0f} cases."
    )
    return _(template, cases=worth)


def describe_worth(cases: float) -> str:
    if cases >= MOST_CASES:
        return _("overrules")
    return f"{cases:,g}"


def explain_knowledge(run: Run, scale: str) -> Passage:
    """The report's section on the given graph and the opinions; empty if there are none.

    Args:
        run: A learned run.
        scale: One of its scales.

    Example:
        >>> run = engine.learn("sample_data/asia.csv", graph=[("smoke", "lung")])
        >>> explain_knowledge(run, run.scales[0])[1].text
        'The graph was given, not searched for.'
    """
    findings, idle = knowledge_findings(run, scale), idle_warning(run, scale)
    if not (findings or idle):
        return []
    passage: Passage = [Heading(_("What came from opinion")), Text(paragraph(findings))]
    if run.settings.graph is not None and run.has_rows:
        passage += itemised(describe_advice(run, scale))
    if table := _opinion_table(run, scale):
        passage += [*table, note(_(WEIGHING))]
    return [*passage, *itemised(idle)]


def describe_advice(run: Run, scale: str) -> list[str]:
    advice = weigh_graph(run, scale)
    wanted, unsupported = (
        joined((f"{named(a)} → {named(b)}" for a, b in own[["parent", "child"]].to_numpy()), MOST_ADVISED)
        for own in (advice.wanted, advice.unsupported)
    )
    sentences = [_("The rows support every link that they can test."), _("The rows ask for no other link.")]
    if len(advice.unsupported):
        sentences[0] = _("The rows do not support {links}.", links=unsupported)
    if len(advice.wanted):
        sentences[1] = _("The links that the rows most want added are {links}.", links=wanted)
    return sentences


def _opinion_table(run: Run, scale: str) -> Passage:
    network, opinions = run.network(scale), run.settings.opinions
    assert network.counts is not None
    rows = []
    for number, line in place_opinions(network.variables, network.parents, opinions).lines.items():
        family, counts = network.family(line.child), network.counts[line.child][line.given]
        cases = float(counts.sum()) if all(member.measured for member in family) else 0.0

        def chances(values: Floats, states: tuple[str, ...] = family[-1].labels) -> str:
            return "; ".join(f"{state} {percent(value)}" for state, value in zip(states, values, strict=True))

        in_rows = chances(counts / cases) if cases else _("none")
        result = chances(network.tables[line.child][line.given])
        counted, worth = round(cases), round(effective_cases(network, line.child, cases))
        of_rows = f"{counted:,}" if worth == counted else _("{cases:,}, worth {worth:,}", cases=counted, worth=worth)
        weights = describe_worth(line.cases), of_rows
        shown = shown_opinion(opinions[number], network.variables)
        rows.append((shown.line, chances(line.chances), in_rows, result, *weights))
    heads = (
        _("Line"),
        _("Opinion"),
        pgettext("chances in", "Rows"),
        _("Together"),
        _("Cases of opinion"),
        _("Cases in the rows"),
    )
    return tabled(heads, rows, 4, most=MOST_OPINIONS) + _more(len(rows))


def _more(total: int) -> Passage:
    template = N_("These are the first {shown} of {total:,} opinions. The probability tables mark them all.")
    return [note(_(template, shown=MOST_OPINIONS, total=total))] if total > MOST_OPINIONS else []


def update_headline(run: Run, update: Update) -> str:
    """How many cases came, and whether they fit."""
    added = ngettext(
        "{count} case from {source} was added to {old:,}.",
        "{count:,} cases from {source} were added to {old:,}.",
        update.new_cases,
        source=_(A_TABLE) if update.source == A_TABLE else update.source,
        old=update.old_cases,
    )
    sentences = [at_scale(run, update.scale, added)]
    if any(own.code in update_notes.OF_REPEATS for own in update.notes):
        sentences.append(_("Some seem to have been in the run already."))
    if update.fading:
        sentences.append(_("The earlier cases were faded by {share:.0%}.", share=update.fading))
    if update.misfits:
        names = names_of([own.variable for own in update.misfits])
        sentences.append(_("The new cases do not fit the old network in {names}.", names=names))
    else:
        sentences.append(_("No table of the old network is clearly at odds with the new cases."))
    if update.untested:
        template = N_("For {names}, no new case has all the values that a comparison needs.")
        sentences.append(_(template, names=names_of(update.untested)))
    return paragraph(sentences)


def describe_misfit(misfit: Misfit, network: Network) -> str:
    template = N_("{name} is “{state}” in {observed} of the {cases:,} new cases; the old network expected {expected}.")
    if misfit.parent is not None:
        template = N_(
            "Where {parent} is “{parent_state}”, {name} is “{state}” in {observed} of the {cases:,} new cases; "
            "the old network expected {expected}."
        )
    shares = {"observed": percent(misfit.observed), "expected": percent(misfit.expected)}
    names = {"name": named(misfit.variable), "parent": named(misfit.parent or "")}
    if misfit.parent is not None:
        names["parent_state"] = network.variable(misfit.parent).label(misfit.parent_state or "")
    return _(
        template, state=network.variable(misfit.variable).label(misfit.state), cases=misfit.cases, **shares, **names
    )


def explain_updates(run: Run, scale: str) -> Passage:
    """The report's section on the cases that were added to a scale, the latest first; empty if none were.

    Args:
        run: A learned run.
        scale: One of its scales.

    Example:
        >>> cases = pd.read_csv("sample_data/asia.csv")
        >>> run = engine.update(engine.learn(cases[:8000]), cases[8000:])
        >>> explain_updates(run, run.scales[0])[1].text
        '2,000 cases from a table were added to 8,000. ...'
    """
    passage: Passage = []
    for update in reversed(run.decisions.without_cells().updates):
        if update.scale != scale:
            continue
        rows = [
            (
                own.variable,
                run.network(scale).variable(own.variable).label(own.state),
                percent(own.before),
                percent(own.after),
                f"{100 * (own.after - own.before):+.1f}",
            )
            for own in update.moves
            if abs(own.after - own.before) >= LEAST_MOVE
        ]
        heads = _("What moved"), _("State"), _("Before"), _("After"), _("Points")
        passage += [
            Text(update_headline(run, update)),
            *itemised([*(describe_misfit(own, run.network(scale)) for own in update.misfits), *map(str, update.notes)]),
            *tabled(heads, rows, 2, most=MOST_ADVISED * 2),
        ]
    return [Heading(_("New cases")), *passage] if passage else []
