"""Which links hold, in words."""

from collections import Counter
from collections.abc import Mapping

from engine.inference.wording import named
from engine.libraries import pd
from engine.model.graph import arcs
from engine.narrative.blocks import Passage, Text, itemised, lead, note, tabled
from engine.narrative.edges import verdicts_by_pair
from engine.narrative.neighbours import UNCHECKED, weigh_link
from engine.narrative.phrases import at_scale, names_of
from engine.runs import Run
from engine.runs.neighbours import unchecked
from engine.stability.bootstrap import THRESHOLD
from engine.stability.comparison import Comparison, compare_edges
from engine.stability.recovery import Recovery, Trial
from engine.stability.sensitivity import pairwise_distances
from engine.stability.verdicts import MEANINGS, meaning, share
from engine.text import N_, N_plural, _, joined, ngettext, paragraph

DESCRIBED_EXCEPTIONS = 6


def stability_headline(run: Run, threshold: float | None = None) -> str:
    """The verdicts if the checks have been run, and otherwise the comparison of the scales.

    Args:
        run: A learned run.
        threshold: The share of scales at which a link counts as stable; the run's own by default.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> stability_headline(run)
        'The links have not been checked yet, ...'
    """
    if run.edges.empty:
        return _("No links were found, so there are none to check.")
    if not run.checks.bootstrap:
        if len(run.scales) == 1:
            return _("The links have not been checked yet, and with one scale nothing was compared.")
        return scales_headline(run, threshold)
    doubt = [_(UNCHECKED)] if any(unchecked(run, scale) for scale in run.scales) else []
    return paragraph([_tally(run), *_found_unaided(run), *doubt])


def _found_unaided(run: Run) -> list[str]:
    if run.settings.graph is None:
        return []
    forms = N_plural(
        "A search finds {count} of them unaided in at least {share} of resamples.",
        "A search finds {count:,} of them unaided in at least {share} of resamples.",
    )
    return [ngettext(*forms, int((run.verdicts["confidence"] >= THRESHOLD).sum()), share=share(THRESHOLD))]


def _tally(run: Run) -> str:
    counts = Counter(run.verdicts["verdict"])
    total, words = counts.total(), [word for word in MEANINGS if counts[word]]
    if len(words) == 1:
        return ngettext("The one link is {verdict}.", "All {count:,} links are {verdict}.", total, verdict=_(words[0]))
    tally = joined(ngettext("{count} is {word}", "{count:,} are {word}", counts[own], word=_(own)) for own in words)
    if len(run.scales) > 1:
        return _("Of the {total:,} links found at any scale, {tally}.", total=total, tally=tally)
    return _("Of the {total:,} links, {tally}.", total=total, tally=tally)


def verdicts_of(run: Run, variable: str) -> str:
    """Which of one variable's links can be trusted. Empty if it has none, or if the checks have not been run."""
    others: dict[str, list[str]] = {word: [] for word in MEANINGS}
    for pair, link in verdicts_by_pair(run).items():
        if variable in pair:
            others[link["verdict"]] += pair - {variable}
    forms = N_plural("The link of {name} with {others} is {word}.", "The links of {name} with {others} are {word}.")
    return paragraph(
        ngettext(*forms, len(names), name=named(variable), others=names_of(names, 4), word=_(word))
        for word, names in others.items()
        if names
    )


def scales_headline(run: Run, threshold: float | None = None) -> str:
    """How many links hold across the scales.

    Args:
        run: A learned run.
        threshold: The share of scales at which a link counts as stable; the run's own by default.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> scales_headline(run)
        'There is one scale, so nothing was compared.'
    """
    if len(run.scales) == 1:
        return _("There is one scale, so nothing was compared.")
    if run.settings.graph is not None:
        return _("The graph was given, so every scale has the same links, and comparing them shows nothing.")
    if run.edges.empty:
        return _("No links were found at any scale.")
    threshold, scales = threshold or run.settings.stable_threshold or 1, len(run.scales)
    table = run.stability_at(threshold)
    pairs = list(map(frozenset, zip(table["parent"], table["child"], strict=True)))
    shares = dict(zip(pairs, table["either_direction"], strict=True))
    held = sum(own >= threshold - 1e-9 for own in shares.values())
    alike = len({pair for pair, stable in zip(pairs, table["stable"], strict=True) if stable})
    needed = next(count for count in range(1, scales + 1) if count / scales >= threshold - 1e-9)
    forms = N_plural(
        "{count} link of {total:,} holds at every scale.", "{count:,} of the {total:,} links hold at every scale."
    )
    if needed < scales:
        forms = N_plural(
            "{count} link of {total:,} holds at {needed} or more of the {scales} scales.",
            "{count:,} of the {total:,} links hold at {needed} or more of the {scales} scales.",
        )
    sentences = [ngettext(*forms, held, total=len(shares), needed=needed, scales=scales)]
    if alike < held:
        sentences.append(ngettext("{count} does so in one direction.", "{count:,} do so in one direction.", alike))
    return paragraph(sentences)


def explain_stability(run: Run, threshold: float | None = None, trials: Mapping[str, int] | None = None) -> Passage:
    """The verdicts, the links in doubt, and any second opinions.

    Args:
        run: A learned run.
        threshold: The share of scales at which a link counts as stable; the run's own by default.
        trials: For each recovery test, by name, the rows of the trial to quote. See `quoted_trial`.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> explain_stability(run)[-1].text
        'The checks learn the network again ...'
    """
    passage: Passage = [lead(stability_headline(run, threshold))]
    if run.edges.empty:
        return passage
    if len(run.scales) > 1 and run.settings.graph is None:
        passage.append(Text(_describe_scales(run, threshold)))
    if not run.checks.bootstrap:
        advice = _(
            "The checks learn the network again from resampled rows and under nearby settings, and judge each link. "
            "They have not been run."
        )
        return [*passage, *_second_opinions(run, trials), note(advice)]
    used = [word for word in MEANINGS if word in set(run.verdicts["verdict"])]
    notes = [_("{label}: {text}", label=_(word).capitalize(), text=meaning(word, run.checks)) for word in used]
    if not run.checks.settings:
        notes.append(_("The check of nearby settings was not run, and counts against no link."))
    if run.checks.absences is None and len(run.scales) > 1:
        notes.append(_("The check of absences from a scale was not run, and counts against no link."))
    return [*passage, *_exceptions(run), *_second_opinions(run, trials), note(paragraph(notes))]


def _describe_scales(run: Run, threshold: float | None) -> str:
    sentences = [scales_headline(run, threshold)] if run.checks.bootstrap else []
    arrows = set(zip(run.stability["parent"], run.stability["child"], strict=True))
    if turned := len(arrows) - len(set(map(frozenset, arrows))):
        forms = N_plural(
            "{count} link points one way at some scales and the other way at others.",
            "{count:,} links point one way at some scales and the other way at others.",
        )
        sentences.append(ngettext(*forms, turned))
    rows = run.overview["rows"]
    if rows.max() > 2 * rows.min():
        template = N_(
            "The scales have from {least:,} to {most:,} rows, and a scale with few rows can lose a link "
            "for that reason alone."
        )
        sentences.append(_(template, least=rows.min(), most=rows.max()))
    return paragraph(sentences) or _("The scales have similar numbers of rows, so they can be compared fairly.")


def _exceptions(run: Run) -> Passage:
    """The links that a reader should not take at face value."""
    sentences = []
    links = verdicts_by_pair(run).values()
    for link in sorted(links, key=lambda link: (link["verdict"] == "fragile", link["confidence"])):
        pair = names_of((link["parent"], link["child"]))
        if link["verdict"] == "specific to scale":
            template = N_(
                "The link between {pair} is found at {found}, but not at {absent}, "
                "where there are enough rows to show it."
            )
            sentences.append(_(template, pair=pair, found=link["found_at"], absent=link["truly_absent_at"]))
        elif link["verdict"] == "look-alike":
            sentence = weigh_link(run, link["scale"], link["parent"], link["child"])[0]
            sentences.append(at_scale(run, link["scale"], sentence))
        elif link["verdict"] == "fragile":
            template, nearby = N_("The link between {pair} is fragile: it came back in {share} of resamples."), ""
            if pd.notna(link["settings_share"]):
                nearby = share(link["settings_share"])
                template = N_(
                    "The link between {pair} is fragile: it came back in {share} of resamples "
                    "and {nearby} of nearby settings."
                )
            sentence = _(template, pair=pair, share=share(link["confidence"]), nearby=nearby)
            sentences.append(at_scale(run, link["scale"], sentence))
    return itemised(sentences, DESCRIBED_EXCEPTIONS)


def _second_opinions(run: Run, trials: Mapping[str, int] | None) -> Passage:
    sentences = []
    for scale, variant in run.checks.pc.items():
        network = run.network(scale)
        theirs = [(network.names[a], network.names[b]) for a, b in variant.edges]
        found = _overlap(compare_edges(network.names, network.edges, set(), theirs, set()))
        sentences.append(at_scale(run, scale, _("A different method (PC) finds {shared}, and {others}.", **found)))
    for scale, variants in run.checks.orders.items():
        spread = pairwise_distances(variants)
        template = N_(
            "K2's graphs under {count} shuffled orders differ from each other by {least:,} to {most:,} links."
        )
        sentences.append(at_scale(run, scale, _(template, count=len(variants), least=min(spread), most=max(spread))))
    sentences += [recovery_headline(own, quoted_trial(run, own, trials).rows) for own in run.checks.recoveries]
    return [Text(paragraph(sentences))] if sentences else []


def _overlap(comparison: Comparison) -> dict[str, str]:
    found = comparison.classes
    shared = found.same + found.turned
    return {
        "shared": ngettext(
            "{some} of the {count} link", "{some:,} of the {count:,} links", shared + found.missing, some=shared
        ),
        "others": ngettext("{count} other", "{count:,} others", found.extra) if found.extra else _("no others"),
    }


def comparison_headline(comparison: Comparison, first: str, second: str) -> str:
    """How two networks differ.

    Args:
        comparison: From `engine.compare`.
        first: The first network's name.
        second: The second's.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> comparison_headline(engine.compare(run.network(), run.network()), "A", "B")
        'Compared with A, B has the same links, ...'
    """
    template = N_("Compared with {first}, {second} has {shared}, and {others}.")
    if not comparison.classes.shd:
        template = N_(
            "Compared with {first}, {second} has the same links, and no direction that the data could tell apart."
        )
    sentences = [_(template, first=first, second=second, **_overlap(comparison))]
    if turned := comparison.classes.turned:
        sentences.append(
            ngettext("{count} shared link differs in direction.", "{count:,} shared links differ in direction.", turned)
        )
    return paragraph(sentences)


def quoted_trial(run: Run, recovery: Recovery, trials: Mapping[str, int] | None = None) -> Trial:
    """The trial to show and to speak of: that chosen in `trials`, or else that with as many rows as the run has."""
    return recovery.trial([(trials or {}).get(recovery.name), *(own.rows for own in run.learned.values())])


def recovery_headline(recovery: Recovery, rows: int | None = None) -> str:
    """About one trial.

    Args:
        recovery: One of `run.checks.recoveries`.
        rows: Those of the trial; by default, the most.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> recovery_headline(engine.recover(run, 500).checks.recoveries[0])
        'From ... rows drawn from ...'
    """
    trial = recovery.trial([rows])
    template = N_("From {rows:,} rows drawn from {name}, the search finds {shared}, and {others}.")
    return _(template, rows=trial.rows, name=recovery.title, **_overlap(trial.comparison))


def bootstrap_headline(run: Run, scale: str | None = None, threshold: float = THRESHOLD) -> str:
    """How many links came back in the resamples.

    Args:
        run: A run whose bootstrap has been done.
        scale: One of its scales; None for the first.
        threshold: The share of resamples needed.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> bootstrap_headline(engine.check(run, ["bootstrap"], replicates=5))
        '... came back in at least 70% of 5 resamples...'
    """
    scale = run.scale(scale)
    tallies, learned = run.checks.bootstrap[scale], set(map(frozenset, arcs(run.network(scale).parents)))
    confident = {pair for pair, own in tallies.confidence().items() if own >= threshold}
    forms = N_plural(
        "{some} of the {count} link came back in at least {least} of {resamples}.",
        "{some:,} of the {count:,} links came back in at least {least} of {resamples}.",
    )
    resamples = ngettext("{count} resample", "{count:,} resamples", tallies.graphs)
    sentences = [
        ngettext(*forms, len(learned), some=len(learned & confident), least=share(threshold), resamples=resamples)
    ]
    if missed := len(confident - learned):
        sentences.append(
            ngettext(
                "So did {count} link that the network lacks.", "So did {count:,} links that the network lacks.", missed
            )
        )
    return at_scale(run, scale, paragraph(sentences))


def stable_table(run: Run) -> Passage:
    """The arrows that hold across the scales."""
    stable, total = run.stability.query("stable"), len(run.scales)
    verdicts = {pair: _(link["verdict"]) for pair, link in verdicts_by_pair(run).items()}

    def row(parent: str, child: str, scales: str, count: int, either: float) -> tuple[str, ...]:
        where, verdict = _("every scale") if count == total else scales, verdicts.get(frozenset((parent, child)), "")
        return child, parent, where, verdict, f"{count / total:.0%}", f"{either:.0%}"

    rows = (row(*values) for values in stable[["parent", "child", "scales", "count", "either_direction"]].to_numpy())
    heads = _("Variable"), _("Depends on"), _("Found at"), _("Verdict"), _("Stability"), _("Either way")
    return tabled(heads, rows, 4, len(stable))
