"""From a source to a run. Every restart at every scale is a task of its own."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack

from engine.arguments import expect
from engine.data import EncodedStudy, Readable, Source, Study, encode_study, load_study
from engine.errors import InputError
from engine.progress import Progress
from engine.runs.checking import with_bootstrap
from engine.runs.layout import MANIFEST, ROWS
from engine.runs.opening import open_run
from engine.runs.run import Learned, Run, expect_run, identify
from engine.settings import Settings, Shape, resolve
from engine.settings.search import EdgeRule
from engine.structure.constraints import edge_rules
from engine.structure.outcome import Outcome
from engine.structure.search import Search
from engine.workers import Task, WorkerOptions, Workers


def learn(
    source: Readable | Source | Study,
    settings: Settings | None = None,
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
    checkpoints: str | Path | None = None,
    cluster: str | None = None,
    **changes: Any,
) -> Run:
    """Learn one network for each scale of a path, a DataFrame or {scale: DataFrame}.

    Any field of `Settings` can be given as a keyword. `jobs` is the number of threads (all cores by default),
    `cluster` the address of a Dask scheduler, and `checkpoints` a folder from which a stopped run resumes.
    """
    options = WorkerOptions(jobs=jobs, progress=progress, checkpoints=checkpoints, cluster=cluster)
    expect(settings, (Settings, type(None)), "settings as keywords, such as bins=4")
    requested = settings.but(**changes) if settings else Settings.of(**changes)
    if isinstance(source, str | Path) and _is_saved_run(source):  # Its result tables would pass for scales.
        raise InputError(f"{source} is a saved run, not data. Learn from the table or folder that it was made from.")
    study = load_study(source, requested)
    resolved, reasons = resolve(requested, shape_of(study))
    edge_rules(study.variables, resolved)  # Refuse contradictions before any work.
    encoded = encode(study, resolved)
    workers = Workers.of(options, lambda: identify(encoded.tables, resolved))
    learned, failures = _learn_scales(encoded, resolved, workers)
    run = Run(
        study.name,
        requested,
        resolved,
        reasons,
        learned,
        failures,
        study.left_out,
        encoded.notes,
        study=study,
        checkpoints=workers.checkpoints,
    )
    if resolved.bootstrap:
        return with_bootstrap(run, resolved.bootstrap, workers)
    return run


def relearn(run: Run, parent: str, child: str, rule: EdgeRule, **options: Unpack[WorkerOptions]) -> Run:
    """Search a run's own rows again, with one rule for this pair of variables in place of any it had."""
    expect_run(run)
    parent, child = (run.network().variable(name).name for name in (parent, child))
    settings = run.settings.with_edge(parent, child, rule)
    edge_rules(run.variables, settings)
    encoded = EncodedStudy({scale: learned.table for scale, learned in run.learned.items()}, run.failures, run.notes)
    workers = Workers.of(options, lambda: identify(encoded.tables, settings))
    learned, failures = _learn_scales(encoded, settings, workers)
    return Run(
        run.name,
        run.requested.with_edge(parent, child, rule),
        settings,
        run.reasons,
        learned,
        failures,
        run.left_out,
        run.notes,
        scenarios=dict(run.scenarios),
        study=run.study,
        checkpoints=workers.checkpoints,
    )


def shape_of(study: Study) -> Shape:
    return Shape(min(map(study.rows, study.scales)), len(study.variables), len(study.scales))


def encode(study: Study, settings: Settings) -> EncodedStudy:
    """Encode a study under resolved settings, with the cuts of an earlier run if they name one."""
    if settings.cuts_from is None:
        return encode_study(study, settings)
    earlier = open_run(settings.cuts_from)
    return encode_study(study, settings, {scale: earlier.network(scale).variables for scale in earlier.scales})


def _is_saved_run(folder: str | Path) -> bool:
    with suppress(OSError):  # The reader words what is wrong with the path.
        return Path(folder, MANIFEST).is_file() and any(Path(folder).glob(f"scale_1*/{ROWS}"))
    return False


def _learn_scales(
    encoded: EncodedStudy, settings: Settings, workers: Workers
) -> tuple[dict[str, Learned], dict[str, str]]:
    searches, failures = {}, dict(encoded.failures)
    for scale, table in encoded.tables.items():
        workers.progress.check()
        try:
            searches[scale] = Search(table, settings)
        except InputError as error:
            failures[scale] = str(error)
    if not searches:
        raise InputError(" ".join(dict.fromkeys(failures.values())))
    restarts = range(settings.restarts or 1)
    tasks = {
        scale: [Task(scale, f"restart {restart}", Search.run, search, (restart,)) for restart in restarts]
        for scale, search in searches.items()
    }
    outcomes = workers.run_groups(tasks, Outcome)
    learned = {}
    for scale, search in searches.items():
        structure = search.finish(outcomes[scale])
        learned[scale] = Learned.of(encoded.tables[scale], structure, search.measure(structure.parents), settings.prior)
    return learned, failures
