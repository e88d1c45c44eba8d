"""The checks of a run. Each returns a new run that holds its results beside the earlier ones."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack, get_args

from engine.arguments import expect, share, whole_number
from engine.data import Encoded, encode_study
from engine.errors import InputError
from engine.inference.network import Network, expect_network
from engine.runs.run import Learned, Run, expect_run
from engine.settings import Settings
from engine.settings.data import MAX_BINS
from engine.stability import bootstrap, sensitivity
from engine.stability.recovery import try_recovery
from engine.stability.sensitivity import Variant
from engine.stability.size_matched import check_absences
from engine.stability.validation import FOLDS, cross_validate
from engine.structure.search import Search
from engine.workers import Task, WorkerOptions, Workers

Check = Literal["bootstrap", "size-matched", "settings", "orders", "pc"]
USUAL_CHECKS: tuple[Check, ...] = ("bootstrap", "size-matched", "settings")


def check(
    run: Run,
    checks: Check | Collection[Check] = USUAL_CHECKS,
    replicates: int | None = None,
    **options: Unpack[WorkerOptions],
) -> Run:
    """Run some checks of the edges at every scale. The usual ones are those behind `run.verdicts`."""
    expect_run(run)
    wanted: set[str] = {checks} if isinstance(checks, str) else set(checks)
    if unknown := wanted - set(get_args(Check)):
        raise InputError(f"There is no check called {min(unknown)}. The checks are {', '.join(get_args(Check))}.")
    if replicates is None:
        replicates = run.settings.bootstrap or bootstrap.REPLICATES
    replicates = run.settings.but(bootstrap=whole_number("replicates", replicates, 1)).bootstrap
    workers, settings = _workers(run, options), run.settings
    if "bootstrap" in wanted:
        run = with_bootstrap(run, replicates, workers)
    found: dict[str, Any] = {}
    if "size-matched" in wanted:
        graphs = {scale: learned.structure.parents for scale, learned in run.learned.items()}
        found["absences"] = tuple(check_absences(_searches(run), graphs, workers))
    if "settings" in wanted:
        rebinned = _rebinned(run)
        found["settings"] = _variants(
            run, workers, lambda s, table: sensitivity.setting_tasks(f"Settings, {s}", table, settings, rebinned[s])
        )
        if run.study is None:  # Other bins cannot be tried again, so what they showed before is kept.
            for scale, earlier in run.checks.settings.items():
                found["settings"][scale] = (*(v for v in earlier if v.kind == "bins"), *found["settings"][scale])
    if "orders" in wanted:
        found["orders"] = _variants(run, workers, lambda s, table: sensitivity.order_tasks(f"K2, {s}", table, settings))
    if "pc" in wanted:
        opinions = _variants(run, workers, lambda s, table: [sensitivity.opinion_task(f"PC, {s}", table, settings)])
        found["pc"] = {scale: variant for scale, (variant,) in opinions.items()}
    return _with(run, workers, **found)


def with_bootstrap(run: Run, replicates: int, workers: Workers) -> Run:
    plans = {
        scale: bootstrap.resampling_tasks(f"Bootstrap, {scale}", search, replicates)
        for scale, search in _searches(run).items()
    }
    batches = workers.run_groups(plans, bootstrap.Tallies)
    return _with(run, workers, bootstrap={scale: bootstrap.merge(own) for scale, own in batches.items()})


def validate(
    run: Run, target: str, scale: str | None = None, folds: int = FOLDS, **options: Unpack[WorkerOptions]
) -> Run:
    """Cross-validate the prediction of one target. The result is the last of `run.checks.validations`."""
    expect_run(run)
    folds = whole_number("folds", folds, 2)
    if run.study is None:
        raise InputError("Validation needs the original values, which a saved run does not hold. Learn it again first.")
    workers, scale = _workers(run, options), run.scale(scale)
    new = cross_validate(run.study, scale, run.network(scale).variable(target), run.settings, folds, workers)
    others = [old for old in run.checks.validations if (old.scale, old.target) != (new.scale, new.target)]
    return _with(run, workers, validations=(*others, new))


def recover(
    run: Run,
    rows: Sequence[int] | int | None = None,
    known: Network | None = None,
    name: str = "the learned network",
    settings: Settings | None = None,
    **options: Unpack[WorkerOptions],
) -> Run:
    """Learn from rows drawn from a `known` network, by default the run's first, under the run's settings.

    The result is the last of `run.checks.recoveries`.
    """
    expect_run(run)
    known, settings = known or run.network(), settings or run.requested
    expect_network(known)
    expect(settings, Settings, "settings made by engine.Settings.of")
    if rows is None:
        have = known.rows or 2000
        rows = [max(10, round(have * factor)) for factor in (0.1, 0.3, 1, 3, 10) if have * factor <= max(have, 200_000)]
    workers = replace(_workers(run, options), checkpoints=None)  # The run's id says nothing about `known`.
    counts = [whole_number("rows", count, 1) for count in (rows if isinstance(rows, Iterable) else [rows])]
    new = try_recovery(known, name, counts, settings, workers)
    return _with(run, workers, recoveries=(*(old for old in run.checks.recoveries if old.name != name), new))


def average(run: Run, threshold: float = bootstrap.THRESHOLD) -> Run:
    """A run whose networks hold the links with at least this bootstrap confidence."""
    expect_run(run)
    threshold = share("The threshold", threshold)
    if not run.checks.bootstrap:
        raise InputError("The averaged network needs the bootstrap. Run the checks first.")
    learned = {}
    for scale, search in _searches(run).items():
        links = run.checks.bootstrap[scale].links(run.variables)
        structure = search.adopt(link[:2] for link in links if link.confidence >= threshold)
        fit = search.measure(structure.parents)
        learned[scale] = Learned.of(run.learned[scale].table, structure, fit, run.settings.prior)
    # These checks were about the graphs that are being replaced.
    checks = replace(run.checks, absences=None, validations=(), recoveries=())
    scenarios = dict(run.scenarios)
    return replace(run, learned=learned, averaged_at=threshold, checks=checks, scenarios=scenarios, known_id=None)


def _workers(run: Run, options: WorkerOptions) -> Workers:
    return Workers.of(options, lambda: run.id)


def _with(run: Run, workers: Workers, **found: Any) -> Run:
    return replace(run, checks=replace(run.checks, **found), checkpoints=workers.checkpoints or run.checkpoints)


def _searches(run: Run) -> dict[str, Search]:
    return {scale: Search(learned.table, run.settings) for scale, learned in run.learned.items()}


def _variants(run: Run, workers: Workers, plan: Callable[[str, Encoded], list[Task]]) -> dict[str, tuple[Variant, ...]]:
    return workers.run_groups({scale: plan(scale, learned.table) for scale, learned in run.learned.items()}, Variant)


def _rebinned(run: Run) -> dict[str, dict[int, Encoded]]:
    """Each scale's table with one bin fewer and one more, if the original values are still at hand."""
    tables: dict[str, dict[int, Encoded]] = {scale: {} for scale in run.scales}
    bins = run.settings.bins or 0
    for count in (bins - 1, bins + 1):
        if run.study and 2 <= count <= MAX_BINS:
            encoded = encode_study(run.study, run.settings.but(bins=count)).tables
            for scale in run.scales:
                tables[scale][count] = encoded[scale]
    return tables
