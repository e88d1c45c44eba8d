"""The methods section: everything that someone would need to repeat the work."""

import json
from collections import defaultdict
from importlib.metadata import version

from engine.data.scales.weighing import weighing_note
from engine.inference.wording import named
from engine.narrative.blocks import Code, Heading, Passage, Text, itemised, note, tabled
from engine.narrative.knowledge import MOST_OPINIONS
from engine.narrative.neighbours import blocks_named, neighbour_methods
from engine.narrative.phrases import OBSERVATIONAL, names_of
from engine.runs import Run
from engine.runs.neighbours import allowed_for
from engine.runs.run import without_paths
from engine.settings import Settings
from engine.stability.bootstrap import REPLICATES
from engine.stability.size_matched import REPEATS, SURVIVES
from engine.stability.stopping import LEEWAY, RISK
from engine.text import N_, N_context, _, formula_notes, joined, listed, ngettext, paragraph, weight_notes

MOST_VARIABLES = 60
SEARCHES = {
    "order": N_(
        "The graph was found by a search over orders: each variable takes its best parents from those before it."
    ),
    "hill-climb": N_("The graph was found by hill climbing, which adds, removes or reverses one link at a time."),
    "k2": N_(
        "The graph was found by K2, in which each variable greedily takes parents from those before it in one order."
    ),
    "pc": N_(
        "The graph was found by PC-stable, which removes every link that a G² test of independence does not support."
    ),
}
SCORES = {
    "sparse-aic": N_(
        "The score is sparse AIC: the log-likelihood, less up to 1 for each free parameter and, for each link, a price "
        "that grows with the numbers of variables and rows."
    ),
    "bic": N_("The score is BIC: the log-likelihood, less ½ ln n for each free parameter (n rows)."),
    "aic": N_("The score is AIC: the log-likelihood, less 1 for each free parameter."),
    "k2": N_("The score is K2: the marginal likelihood with one imaginary row in every cell."),
    "bdeu": N_("The score is BDeu: the marginal likelihood with a uniform prior."),
}
KINDS = {
    "categorical": N_("categories"),
    "ordinal_numeric": N_("distinct values"),
    "adaptive_numeric": N_("bins cut where the dependence changes"),
    "quantile_numeric": N_("equal-frequency bins"),
    "width_numeric": N_("equal-width bins"),
    "custom_numeric": N_("given cut points"),
    "empty_numeric": N_("all blank"),
    "constant_numeric": N_("constant"),
}
CHANGES = {
    "bins": N_("one bin more or fewer"),
    "parent limit": N_("one parent more or fewer"),
    "variables": N_("some of the variables left out in turn"),
}
FURTHER_LINKS = N_(
    "Further links were then added where a stratified (Mantel-Haenszel) test found a remaining dependence, at a "
    "Benjamini-Hochberg false discovery rate of about the share of pairs that passed (at most 25%), while exact "
    "inference stayed cheap."
)
TARGETS = {
    "outcome": N_("{name} was taken as the outcome, so no link may lead out of it unless a rule says so."),
    "cause": N_("{name} was taken as a cause, so no link may lead into it unless a rule says so."),
}
COUNTS = N_(
    "A row with a count was treated as so many identical cases throughout, and the rows quoted in this report are "
    "cases. Resamples draw cases, and validation folds split them."
)
SURVEY_WEIGHTS = N_(
    "Bins, probabilities, shares and validation scores are weighted. The weights were scaled to add up to Kish's "
    "effective sample size, so their unit has no effect, and each link also had to hold with the design effect of its "
    "own cells. Resamples draw rows with their weights. The strata of a sampling design were not used."
)
DERIVED_LINKS = N_(
    "Unless a rule says otherwise, no link may lead from a derived variable to one of its inputs. Where those are all "
    "variables, only they may be its parents, and up to three are linked to it by its formula rather than by the data."
)
ACTIONS = (
    N_("add"),
    N_("delete"),
    N_("reverse"),
    N_("first descent"),
    N_("another descent"),
    N_("another restart"),
    N_("every order tried"),
)
SETTING_WORDS = {  # In English, the keywords and their values stand for themselves.
    "algorithm": N_context("setting", "algorithm"),
    "score": N_context("setting", "score"),
    "bins": N_context("setting", "bins"),
    "max_categories": N_context("setting", "max_categories"),
    "max_parents": N_context("setting", "max_parents"),
    "restarts": N_context("setting", "restarts"),
    "min_improvement": N_context("setting", "min_improvement"),
    "seed": N_context("setting", "seed"),
    "further_links": N_context("setting", "further_links"),
    "responses_last": N_context("setting", "responses_last"),
    "prior": N_context("setting", "prior"),
    "max_iterations": N_context("setting", "max_iterations"),
    "alpha": N_context("setting", "alpha"),
    "equivalent_sample_size": N_context("setting", "equivalent_sample_size"),
    "min_gain_share": N_context("setting", "min_gain_share"),
    "stable_threshold": N_context("setting", "stable_threshold"),
    "order": N_context("setting", "order"),
    "hill-climb": N_context("setting", "hill-climb"),
    "k2": N_context("setting", "k2"),
    "pc": N_context("setting", "pc"),
    "sparse-aic": N_context("setting", "sparse-aic"),
    "bic": N_context("setting", "bic"),
    "aic": N_context("setting", "aic"),
    "bdeu": N_context("setting", "bdeu"),
    "True": N_context("setting", "True"),
    "False": N_context("setting", "False"),
}
ALWAYS_LISTED = "algorithm", "score", "bins", "max_categories", "max_parents", "restarts", "min_improvement"


def methods(run: Run, scale: str) -> Passage:
    return [
        Heading(_("Methods")),
        Text(
            paragraph([_(OBSERVATIONAL), _("Two variables can also be linked through a third that was not measured.")])
        ),
        Heading(_("Data"), 3),
        *_data(run),
        Heading(_("Variables and bins"), 3),
        *_states(run, scale),
        Heading(_("Learning"), 3),
        Text(describe_learning(run)),
        Text(paragraph([*map(str, run.decisions.positions), *neighbour_methods(run)])),
        *itemised(_constraints(run.settings)),
        *tabled((_("Setting"), _("Value"), _("Why")), _settings_rows(run), 3),
        *([Heading(_("Checks"), 3), *itemised(checks)] if (checks := describe_checks(run)) else []),
        Heading(_("To repeat this work"), 3),
        *_repeat(run),
    ]


def data_decisions(run: Run) -> list[tuple[str, str]]:
    """(Scale, or "" for all of them; what was done), for everything that was left out or changed."""
    return [
        *((scale, _("No network was learned. {cause}", cause=cause)) for scale, cause in run.failures.items()),
        *(("", _("{name} was left out. {why}", name=named(name), why=why)) for name, why in run.left_out.items()),
        *((scale, str(own)) for scale, notes in run.decisions.without_cells().notes.items() for own in notes),
    ]


def _data(run: Run) -> Passage:
    decisions, several = data_decisions(run), len(run.scales) + len(run.failures) > 1
    weighing = weighing_note(run.decisions.notes)
    if len(run.scales) > 1:
        template = N_("The data are one table for each of {count} scales ({scales}), each with its own network.")
        sentences = [_(template, count=len(run.scales), scales=joined(run.scales, 12))]
    elif weighing and weighing.code in weight_notes.COUNTING:
        sentences = [_("The data are one table of counts.")]
    else:
        sentences = [_("The data are one table of {rows:,} rows.", rows=run.network().rows)]
    if weighing:
        sentences += [str(weighing), _(COUNTS if weighing.code in weight_notes.COUNTING else SURVEY_WEIGHTS)]
    sentences += [str(own) for own in run.decisions.notes.get("", ()) if own.code in formula_notes.OF_FORMULAS]
    if run.settings.derive and run.settings.graph is None:
        sentences.append(_(DERIVED_LINKS))
    if not decisions:
        sentences.append(_("No column was left out and no cell was changed."))
    rows = ((scale or _("all") if several else "", text) for scale, text in decisions)
    heads = _("Scale"), _("What was done to the data")
    return [Text(paragraph(sentences)), *tabled(heads, rows, 2, len(decisions), most=40)]


def _states(run: Run, scale: str) -> Passage:
    variables, sentences = run.network(scale).variables, []
    if any(variable.binned for variable in variables):
        sentences.append(_("Numbers were grouped into bins, each named by its range. Equal values always share a bin."))
    if any(variable.kind == "adaptive_numeric" for variable in variables):
        sentences.append(
            _(
                "Cuts started at equal frequencies. They were then moved, added and removed to raise a penalised"
                " likelihood of each variable's Markov blanket, in turn with the search for the graph. Only dependences"
                " that passed a Bonferroni test could move a cut."
            )
        )
    if earlier := without_paths(run.settings).cuts_from:
        sentences.append(_("The bins are those of the earlier run {name}.", name=named(earlier)))
    if len({tuple(run.network(other).states.values()) for other in run.scales}) > 1:
        sentences.append(_("Each scale has its own states; these are those of {scale}.", scale=scale))
    roles = any(variable.role != "other" for variable in variables)
    alike: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for own in variables:
        alike[_(own.role) if roles else "", _(KINDS[own.kind]), listed(own.labels, 13)].append(own.name)
    rows = ((names[0] if len(names) == 1 else names_of(names, 30), *shared) for shared, names in alike.items())
    table = tabled((_("Variables"), _("Role"), _("Kind"), _("States")), rows, 4, len(alike), MOST_VARIABLES)
    return [Text(paragraph(sentences)), *table] if sentences else table


def describe_learning(run: Run) -> str:
    settings = run.settings
    if settings.graph is not None:
        given = _("The graph was given, and fitted as it is. The settings of the search bear only on the checks.")
        return paragraph([given, _(SCORES[settings.score]), describe_tables(run), *_blanks(run)])
    sentences = [_(SEARCHES[settings.algorithm]), _(SCORES[settings.score])]
    if settings.restarts > 1:
        sentences.append(_("The best of {count} restarts was kept.", count=settings.restarts))
    if settings.further_links:
        sentences.append(_(FURTHER_LINKS))
    if run.updates:
        sentences.append(_("Cases were added later, with the graph and the states kept as they were."))
    if (least := run.averaged_at) is not None:
        sentences.append(
            _("The graph was then replaced by the links found in at least {least:.0%} of resamples.", least=least)
        )
    return paragraph([*sentences, describe_tables(run), *_blanks(run)])


def _blanks(run: Run) -> list[str]:
    codes, sentences = {note.code for notes in run.decisions.notes.values() for note in notes}, []
    if not codes.isdisjoint(("blanks_inferred", "blanks_tell_nothing")):
        template = N_(
            "Blanks that have no state were taken as missing at random. The search read a table completed by "
            "structural EM, each link was scored on the rows where both its ends were observed, and the tables were "
            "fitted by EM."
        )
        sentences.append(_(template))
    if "blanks_tell" in codes:
        template = N_(
            "Blanks that depend on another variable's values were kept as a state. No link rests on blanks that are "
            "merely shared, and chances are among the cases that have a value."
        )
        sentences.append(_(template))
    return sentences


def describe_tables(run: Run) -> str:
    """How the probabilities were estimated."""
    if run.settings.prior is None:
        return _(
            "Each probability table is a log-linear model of the parents' effects and interactions, each shrunk by a "
            "strength chosen by leave-one-out prediction."
        )
    if not run.settings.prior:
        return _("Probabilities are the plain frequencies.")
    template = N_(
        "Probabilities come from the counts and a prior of weight {prior:g}, spread over each table, "
        "so that nothing is called impossible merely because it was not seen."
    )
    return _(template, prior=run.settings.prior)


def _constraints(settings: Settings) -> list[str]:
    rules = {N_("Required links: {links}."): settings.required, N_("Forbidden links: {links}."): settings.forbidden}
    sentences = [
        _(template, links=joined([f"{named(a)} → {named(b)}" for a, b in edges], 20))
        for template, edges in rules.items()
        if edges
    ]
    if settings.target is not None:
        sentences.append(_(TARGETS[settings.target_is], name=named(settings.target)))
    if tiers := " → ".join(f"({names_of(tier, 20)})" for tier in settings.tiers if tier):
        sentences.append(_("No link may lead from a later tier to an earlier one: {tiers}.", tiers=tiers))
    return sentences


def _settings_rows(run: Run) -> list[tuple[str, str, str]]:
    settings = run.settings
    when_relevant = {
        "further_links": settings.further_links,
        "responses_last": settings.responses_last and any(own.role == "response" for own in run.network().variables),
        "prior": settings.prior is not None,
        "max_iterations": settings.algorithm == "hill-climb",
        "alpha": settings.algorithm == "pc",
        "equivalent_sample_size": settings.score == "bdeu",
        "min_gain_share": settings.min_gain_share > 0,
        "stable_threshold": len(run.scales) > 1,
    }
    rows = []
    for name in (*ALWAYS_LISTED, "seed", *(name for name, relevant in when_relevant.items() if relevant)):
        value, field = getattr(settings, name), Settings.model_fields[name]
        origin = _("This is the default.") if value == field.default else _("Chosen by the author.")
        reason = run.reasons.get(name) or paragraph([_(str(field.description)), origin])
        shown = f"{value:g}" if isinstance(value, float) else str(value)
        rows.append((_(SETTING_WORDS[name]), _(SETTING_WORDS.get(shown, shown)), reason))
    return rows


def describe_step(action: str) -> str:
    """A step of the search, which a run stores in English, in the reader's language."""
    match action.split():
        case ["perturbation", number]:
            return _("perturbation {number}", number=number)
        case [count, "pairs", *_between, size]:
            pairs = int(count.replace(",", ""))
            return ngettext(
                "{count} pair separated by sets of {size}",
                "{count:,} pairs separated by sets of {size}",
                pairs,
                size=size,
            )
    return _(action) if action in ACTIONS else action


def describe_checks(run: Run) -> list[str]:
    checks, sentences = run.checks, []
    if checks.bootstrap:
        template = N_(
            "Bootstrap: the network was learned again from {resamples} of the rows, with the bins fixed, a shorter "
            "search, and an extra price on parameters to offset repeated rows."
        )
        resamples = ngettext("{count} resample", "{count:,} resamples", _replicates(run))
        if len({own.graphs for own in checks.bootstrap.values()}) > 1:
            resamples = ngettext("up to {count} resample", "up to {count:,} resamples", _replicates(run))
        sentences.append(_(template, resamples=resamples))
    if stopped := {scale: own.graphs for scale, own in checks.bootstrap.items() if own.stopped_early}:
        sentences[-1] = paragraph([sentences[-1], _describe_stopping(run, stopped)])
    blocked = [found.ways[0] for scale in run.scales if (found := allowed_for(run, scale))]
    if checks.bootstrap and (drawn := [way for way in blocked if way.resampled]):
        template = N_("Whole {blocks} were drawn in the place of single rows, from {counts} of them.")
        counts = joined(map(str, sorted({way.blocks for way in drawn})))
        sentences[-1] = paragraph([sentences[-1], _(template, blocks=blocks_named(drawn[0].along), counts=counts)])
    if checks.absences:
        template = N_(
            "Size-matched check: where a scale lacks a link, a scale that has it was cut to no more rows, up to "
            "{repeats} times. If the link survived in at least {needed} of them, it counts as truly absent."
        )
        sentences.append(_(template, repeats=REPEATS, needed=round(SURVIVES * REPEATS)))
        if blocked:
            sentences[-1] = paragraph(
                [sentences[-1], _("Each pair was also held to the effective rows that it has there.")]
            )
    if changes := dict.fromkeys(_(CHANGES[own.kind]) for variants in checks.settings.values() for own in variants):
        sentences.append(_("Nearby settings: it was learned again with {changes}.", changes=joined(changes)))
    if checks.validations:
        targets = (_("{name} ({folds} folds)", name=named(own.target), folds=own.folds) for own in checks.validations)
        template = N_(
            "Cross-validation of {targets}: the graph, the tables and the other variables' bins were all learned "
            "without the held-out rows."
        )
        if run.settings.graph is not None:
            template = N_(
                "Cross-validation of {targets}: each fold fitted the given graph without the held-out rows. If that "
                "graph was drawn from these same rows, the scores flatter it."
            )
        sentences.append(_(template, targets=joined(dict.fromkeys(targets))))
        if run.settings.opinions:
            sentences[-1] = paragraph([sentences[-1], _("Each fold kept the opinions, with their links and bins.")])
        if along := next((own.along for own in checks.validations if own.along), None):
            sentences[-1] = paragraph([sentences[-1], _("Whole {blocks} were held out.", blocks=blocks_named(along))])
    return sentences


def _replicates(run: Run) -> int:
    return max(tallies.graphs for tallies in run.checks.bootstrap.values())


def _describe_stopping(run: Run, stopped: dict[str, int]) -> str:
    template = N_(
        "Resampling stopped once each pair had under a {risk:.0%} chance of ending more than {leeway:.0f} points "
        "across a verdict's threshold by the {most}th resample."
    )
    sentences = [_(template, risk=RISK, leeway=100 * LEEWAY, most=REPLICATES)]
    if len(run.scales) > 1:
        counts = (_("{count} at {scale}", count=count, scale=scale) for scale, count in stopped.items())
        sentences.append(_("That took {counts}.", counts=joined(counts, len(stopped))))
    return paragraph(sentences)


def _repeat(run: Run) -> Passage:
    """The steps are in Python, where any name can be quoted safely on any system."""
    checks, values = run.checks, json.loads(without_paths(run.requested).to_json())
    done = {
        "bootstrap": checks.bootstrap,
        "size-matched": checks.absences is not None,
        "settings": checks.settings,
        "orders": checks.orders,
        "pc": checks.pc,
    }
    lines = ["import engine", "", "run = engine.learn(", "    DATA,"]
    spelled = {name: repr(value) for name, value in values.items()}
    if len(run.requested.opinions) > MOST_OPINIONS:
        spelled["opinions"] = "engine.open_run(RUN).requested.opinions"
    lines += [*(f"    {name}={value}," for name, value in spelled.items()), ")"]
    for own in {own.number: own for own in run.updates}.values():
        lines.append(f"run = engine.update(run, {own.source!r}, fading={own.fading!r})")
    if names := [name for name, found in done.items() if found]:
        exactly = checks.bootstrap and not any(own.stopped_early for own in checks.bootstrap.values())
        replicates = f", replicates={_replicates(run)}" if exactly else ""
        lines.append(f"run = engine.check(run, {names!r}{replicates})")
    if run.averaged_at is not None:
        lines.append(f"run = engine.average(run, {run.averaged_at!r})")
    lines += [f"run = engine.validate(run, {v.target!r}, {v.scale!r}, folds={v.folds})" for v in checks.validations]
    same = N_(
        "The same data, settings and release give the same network, and the same run.id: {id}. "
        "This report was written by Bayescape {release}."
    )
    if run.updates:  # The id covers what each update found, which depends on any changes that were made before it.
        same = N_(
            "The same data, settings and release give the same tables. This run.id is {id}. "
            "This report was written by Bayescape {release}."
        )
    return [
        Text(_("Run this in Python with Bayescape installed. DATA is the path of the same table or folder.")),
        Code("\n".join(lines)),
        note(_(same, id=run.id, release=version("bayescape"))),
    ]
