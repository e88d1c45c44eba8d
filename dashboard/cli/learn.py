"""`bayescape learn`: the whole analysis, without a browser."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from warnings import catch_warnings, filterwarnings

import click

import engine
from dashboard.cli.options import read_settings, settings_options, take_graph_path, worker_options
from dashboard.cli.terminal import progress_bars, show_table
from engine.text import _, ngettext

MOST_CHANGES = 10


@click.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="RUN", help="The folder to save to.")
@click.option("--overwrite", is_flag=True, help="Replace the run that is already there.")
@click.option("--check", "checked", is_flag=True, help="Also run the usual checks, for a verdict on each link.")
@click.option("--validate", "targets", metavar="TARGET", multiple=True, help="Cross-validate this target.")
@click.option("--folds", default=5, metavar="N", help="Folds for --validate.")
@click.option("--graph-cases", type=float, metavar="N", help="What each line of the tables of --graph FILE is worth.")
@worker_options
@settings_options
def learn(
    source: Path,
    out: Path,
    overwrite: bool,
    checked: bool,
    targets: tuple[str, ...],
    folds: int,
    graph_cases: float | None,
    jobs: int | None,
    cluster: str | None,
    **flags: Any,
) -> None:
    """Learn a network for each scale of SOURCE (a table, or a folder of tables or rasters) and save the run.

    If it is stopped, the same command resumes where it was.
    """
    graph: dict[str, Any] = {"graph": path} if (path := take_graph_path(flags)) else {}
    settings = read_settings(flags)
    from dashboard.cli.check import show_checks
    from engine.narrative.knowledge import describe_advice, idle_warning
    from engine.storage import check_destination, save_run
    from engine.workers import WorkerOptions

    check_destination(out, overwrite)
    checkpoints = checkpoint_folder(out)
    with progress_bars() as progress:
        options = WorkerOptions(jobs=jobs, cluster=cluster, progress=progress, checkpoints=checkpoints)
        with catch_warnings():  # Opinions that are not used are named below.
            filterwarnings("ignore", module="dashboard")
            run = engine.learn(source, settings, graph_cases=graph_cases, **graph, **options)
        for target in targets:
            for scale in run.scales:
                run = engine.validate(run, target, scale, folds, **options)
        if checked:
            run = engine.check(run, **options)
    save_run(run, out, overwrite)
    drop_checkpoint_folder(out)
    for name, reason in run.left_out.items():
        if settings.variables is None:
            click.echo(_("Left out {name}. {reason}", name=name, reason=reason))
    show_positions(run)
    show_changes(run.notes, len(run.scales) > 1)
    for scale, cause in run.failures.items():
        click.echo(_("Scale {scale} failed. {cause}", scale=scale, cause=cause), err=True)
    show_table(run.overview.drop(columns=["density", "score", "finished"]))
    if not run.overview["finished"].all():
        click.echo(_("The search reached its step limit (--max-iterations) before it had finished."))
    for line in idle_warning(run):
        click.echo(line, err=True)
    if run.settings.graph is not None:
        click.echo("\n".join(describe_advice(run, run.scale())))
    elif run.edges.empty:
        click.echo(_("No links: no dependency in these data is strong enough to pay for its parameters."))
    show_checks(run)
    click.echo(_("Saved to {path}", path=out))


def show_positions(run: "engine.Run") -> None:
    from engine.data.scales.positions import position_hints

    for note in (*run.decisions.positions, *(position_hints(run.study) if run.study else ())):
        click.echo(str(note))


def show_changes(notes: dict[str, list[str]], several_scales: bool) -> None:
    """The first few things that were done to the data. `notes` is by scale, and under "" if about all."""
    lines = [
        _("At {scale}: {change}", scale=scale, change=change) if scale and several_scales else change
        for scale, changes in notes.items()
        for change in changes
    ]
    for line in lines[:MOST_CHANGES]:
        click.echo(line)
    if (more := len(lines) - MOST_CHANGES) > 0:
        click.echo(
            ngettext(
                "{count} more change is in the run's notes.", "{count:,} more changes are in the run's notes.", more
            )
        )


def checkpoint_folder(out: Path) -> Path:
    out = out.resolve()
    return out.parent / f".{out.name}.checkpoints"


def drop_checkpoint_folder(out: Path) -> None:
    with suppress(OSError):
        checkpoint_folder(out).rmdir()
