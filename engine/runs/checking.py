"""The checks of a run. Each returns a new run that holds its results beside the earlier ones."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar, Unpack, get_args

from engine.arguments import expect, share, whole_number
from engine.blanks import completed
from engine.data import Encoded, Variable
from engine.errors import InputError
from engine.inference.network import Network, expect_network
from engine.knowledge.opinions import place_opinions
from engine.runs.neighbours import allowed_for
from engine.runs.recipe import Averaging, Recipe
from engine.runs.run import Run, expect_run
from engine.runs.trials import cross_validate, try_recovery
from engine.settings import Settings
from engine.settings.data import MAX_BINS
from engine.stability import bootstrap, sensitivity
from engine.stability.recovery import OWN_NETWORK
from engine.stability.sensitivity import Variant
from engine.stability.size_matched import check_absences
from engine.stability.stopping import is_settled
from engine.stability.validation import FOLDS
from engine.structure.search import Search
from engine.text import _, joined
from engine.workers import Task, WorkerOptions, Workers

AnyRun = TypeVar("AnyRun", bound=Run)
Check = Literal["bootstrap", "size-matched", "settings", "orders", "pc"]
USUAL_CHECKS: tuple[Check, ...] = ("bootstrap", "size-matched", "settings")
FIRST_SHOWN = 6  # Resamples, before there are verdicts so far.


def check(
    run: AnyRun,
    checks: Check | Collection[Check] = USUAL_CHECKS,
    replicates: int | None = None,
    **options: Unpack[WorkerOptions],
) -> AnyRun:
    """Check the edges at every scale.

    Args:
        run: The run to check.
        checks: Any of "bootstrap", "size-matched", "settings", "orders" and "pc". The first three give `run.verdicts`.
        replicates: Exactly so many bootstrap replicates. By default 200, or fewer once the verdicts are settled.
        options: `jobs`, `progress`, `checkpoints` and `cluster`, as for `learn`. Meanwhile, `progress.so_far` is a
            run with verdicts that are not final.

    Example:
        print(engine.check(run, replicates=50).verdicts)
    """
    expect_run(run)
    wanted: set[str] = {checks} if isinstance(checks, str) else set(checks)
    if unknown := wanted - set(get_args(Check)):
        known = joined(get_args(Check))
        raise InputError(_("There is no check called {name}. The checks are {known}.", name=min(unknown), known=known))
    if replicates is not None:
        replicates = run.settings.but(bootstrap=whole_number("replicates", replicates, 1)).bootstrap
    return _check(run, wanted, replicates or run.settings.bootstrap, _workers(run, options))


def with_bootstrap(run: AnyRun, replicates: int, workers: Workers) -> AnyRun:
    return _check(run, {"bootstrap"}, replicates, workers)


def _check(run: AnyRun, wanted: Collection[str], replicates: int, workers: Workers) -> AnyRun:
    # While these are held, every other search of the same rows shares their screens.
    searches = _searches(run) if "bootstrap" in wanted else {}
    try:
        if "bootstrap" in wanted:
            run = _resample(run, searches, replicates, workers)
        return _with(run, workers, **_other_checks(run, wanted, workers))
    finally:
        workers.progress.so_far = None


def _other_checks(run: Run, wanted: Collection[str], workers: Workers) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if "size-matched" in wanted:
        graphs = {scale: learned.structure.parents for scale, learned in run.learned.items()}
        rows = {scale: learned.rows for scale, learned in run.learned.items()}
        search_for = partial(_search_as_if_shorter, run)
        found["absences"] = tuple(check_absences(search_for, graphs, rows, workers, _may_stop(run)))
    if "settings" in wanted:
        found["settings"] = _nearby_settings(run, workers)
    if "orders" in wanted:
        found["orders"] = _variants(run, workers, partial(sensitivity.order_tasks, settings=run.settings))
    if "pc" in wanted:
        opinions = _variants(run, workers, partial(sensitivity.opinion_tasks, settings=run.settings))
        found["pc"] = {scale: variant for scale, (variant,) in opinions.items()}
    return found


def _resample(run: AnyRun, searches: Mapping[str, Search], replicates: int, workers: Workers) -> AnyRun:
    """No `replicates` leaves their number to the preset."""
    most, may_stop = replicates or bootstrap.REPLICATES, not replicates and _may_stop(run)
    plans = {
        scale: bootstrap.resampling_tasks(_("Bootstrap, {scale}", scale=scale), search, most)
        for scale, search in searches.items()
    }
    tallies = dict.fromkeys(searches, bootstrap.merge([]))

    def look(scale: str, batches: Sequence[bootstrap.Tallies]) -> bool:
        own = bootstrap.merge([tallies[scale], batches[-1]])
        tallies[scale] = replace(own, stopped_early=may_stop and own.graphs < most and is_settled(own))
        if min(each.graphs for each in tallies.values()) >= min(most, FIRST_SHOWN):
            workers.progress.so_far = _with(run, workers, bootstrap=dict(tallies))
        return tallies[scale].stopped_early

    workers.run_groups(plans, bootstrap.Tallies, look)
    return _with(run, workers, bootstrap=tallies)


def _may_stop(run: Run) -> bool:
    return run.settings.preset != "classic"


def validate(
    run: AnyRun, target: str, scale: str | None = None, folds: int = FOLDS, **options: Unpack[WorkerOptions]
) -> AnyRun:
    """Cross-validate the prediction of one variable. The result is the last of `run.checks.validations`.

    Args:
        run: The run, whose recipe each fold follows.
        target: The variable to predict from all the others.
        scale: By default, the first.
        folds: The number of parts that the rows are split into.
        options: `jobs`, `progress`, `checkpoints` and `cluster`, as for `learn`.

    Example:
        print(engine.validate(run, "lung").checks.validations[-1].log_loss)
    """
    expect_run(run)
    folds = whole_number("folds", folds, 2)
    if run.study is None:
        raise InputError(_("Validation needs the original values, which this run does not hold. Learn it again first."))
    workers, scale = _workers(run, options), run.scale(scale)
    alike, asked = allowed_for(run, scale), run.network(scale).variable(target)
    if not asked.measured:
        raise InputError(_("{name} has no data to validate against.", name=asked.name))
    recipe, kept = _keeping_opinions(run, scale)
    new = cross_validate(recipe, run.study, scale, asked, folds, alike.ways[0] if alike else None, workers, kept)
    others = [old for old in run.checks.validations if (old.scale, old.target) != (new.scale, new.target)]
    return _with(run, workers, validations=(*others, new))


def _keeping_opinions(run: Run, scale: str) -> tuple[Recipe, list[Variable]]:
    """A fold must have the parents and the states that the run's opinions speak of, or it would not test them."""
    network, settings = run.network(scale), run.settings
    lines = place_opinions(network.variables, network.parents, settings.opinions).lines
    children = sorted({line.child for line in lines.values() if network.variables[line.child].measured})
    kept = {member.name: member for child in children for member in network.family(child) if member.measured}
    if children and settings.graph is None:
        edges, measured = set(network.edges), run.learned[scale].table.measured.names
        into = [(name, network.names[child]) for child in children for name in measured if name != network.names[child]]
        settings = settings.but(
            required=sorted({*settings.required, *edges.intersection(into)}),
            forbidden=sorted({*settings.forbidden, *into} - edges),
        )
    return replace(run.recipe, settings=settings), list(kept.values())


def recover(
    run: AnyRun,
    rows: Sequence[int] | int | None = None,
    known: Network | None = None,
    name: str = OWN_NETWORK,
    settings: Settings | None = None,
    **options: Unpack[WorkerOptions],
) -> AnyRun:
    """Draw rows from a known network and learn it again. The result is the last of `run.checks.recoveries`.

    Args:
        run: The run that keeps the result.
        rows: How many to draw; by default from a tenth to ten times those at hand.
        known: The network taken as true; by default the run's first.
        name: What the result is kept under.
        settings: By default, those that the run was given.
        options: `jobs`, `progress` and `cluster`, as for `learn`.

    Example:
        print(engine.recover(run, rows=[200, 2000]).checks.recoveries[-1].table)
    """
    expect_run(run)
    known, settings = known or run.network(), settings or run.requested
    expect_network(known)
    expect(settings, Settings, _("settings made by engine.Settings.of"))
    if rows is None:
        have = known.rows or 2000
        if known.data:  # Counts can stand for far more cases than are worth drawing one by one.
            have = min(have, max(known.data.rows, 200_000))
        rows = [max(10, round(have * factor)) for factor in (0.1, 0.3, 1, 3, 10) if have * factor <= max(have, 200_000)]
    workers = replace(_workers(run, options), checkpoints=None)  # The run's id says nothing about `known`.
    counts = [whole_number("rows", count, 1) for count in (rows if isinstance(rows, Iterable) else [rows])]
    new = try_recovery(known, name, counts, settings.without_knowledge(), workers)
    return _with(run, workers, recoveries=(*(old for old in run.checks.recoveries if old.name != name), new))


def average(run: AnyRun, threshold: float = bootstrap.THRESHOLD) -> AnyRun:
    """A run whose networks hold the links that came back in enough resamples.

    Args:
        run: A run that has been bootstrapped.
        threshold: The share of the resamples that a link needs.

    Example:
        averaged = engine.average(engine.check(run, ["bootstrap"]), 0.7)
    """
    expect_run(run)
    threshold, tallies = share("threshold", threshold), run.checks.bootstrap
    if run.settings.graph is not None:
        raise InputError(_("This run's graph was given, so there is no search to average."))
    if not tallies:
        raise InputError(_("The averaged network needs the bootstrap. Run the checks first."))
    recipe = replace(run.recipe, averaging=Averaging(threshold, max(own.graphs for own in tallies.values())))
    learned = {
        scale: recipe.average(own.table, recipe.search(own.table), tallies[scale]) for scale, own in run.learned.items()
    }
    # These checks were about the graphs that are being replaced.
    checks = replace(run.checks, absences=None, validations=(), recoveries=())
    return replace(run, learned=learned, averaging=recipe.averaging, checks=checks, known_id=None)


def _workers(run: Run, options: WorkerOptions) -> Workers:
    return Workers.of(options, lambda: run.id)


def _with(run: AnyRun, workers: Workers, **found: Any) -> AnyRun:
    return replace(run, checks=replace(run.checks, **found), checkpoints=workers.checkpoints or run.checkpoints)


def _searches(run: Run) -> dict[str, Search]:
    return {scale: run.recipe.search(learned.table) for scale, learned in run.learned.items()}


def _search_as_if_shorter(run: Run, scale: str, like: str) -> Search:
    """A small scale may lack a link only because its few rows could not show where to cut, or are worth fewer still."""
    rows = run.learned[like].rows
    table, settings = run.learned[scale].table, run.settings
    own_states = settings.binning == "adaptive" and not settings.shared_cuts
    if run.study and own_states and rows < table.cases:
        with suppress(InputError):  # Dropping blanks may leave too few of these rows to choose states on.
            table = run.recipe.encode_as_if_shorter(run.study, scale, rows / table.cases)
    return run.recipe.search(table).matched_to(completed(run.learned[like].table.measured, settings.seed))


def _variants(run: Run, workers: Workers, plan: Callable[[str, Encoded], list[Task]]) -> dict[str, tuple[Variant, ...]]:
    return workers.run_groups(
        {scale: plan(scale, learned.table.measured) for scale, learned in run.learned.items()}, Variant
    )


def _nearby_settings(run: Run, workers: Workers) -> dict[str, tuple[Variant, ...]]:
    study, bins = run.study, run.settings.bins
    steps = [step for step in (-1, 1) if 2 <= bins + step <= MAX_BINS]
    rebinned = {step: run.recipe.encode(study, workers.progress, extra_bins=step).tables for step in steps if study}

    def plan(scale: str, table: Encoded) -> list[Task]:
        others = {step: tables[scale].measured for step, tables in rebinned.items()}
        return sensitivity.setting_tasks(scale, table, run.settings, others)

    found = _variants(run, workers, plan)
    if study is None:  # Other bins cannot be tried again, so what they showed before is kept.
        for scale, earlier in run.checks.settings.items():
            found[scale] = (*(variant for variant in earlier if variant.kind == "bins"), *found[scale])
    return found
