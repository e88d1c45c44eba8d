"""`bayescape check`: which of a saved run's links to trust."""

import os
from pathlib import Path
from typing import Any

import click

import engine
from dashboard.cli.learn import checkpoint_folder, drop_checkpoint_folder
from dashboard.cli.networks import open_network, open_saved
from dashboard.cli.options import worker_options
from dashboard.cli.terminal import progress_bars, show_table
from engine.errors import InputError
from engine.text import _

_CHECKS = ("bootstrap", "size-matched", "settings", "orders", "pc")


@click.command()
@click.argument("folder", metavar="RUN", type=click.Path(path_type=Path, file_okay=False))
@click.option("--only", multiple=True, type=click.Choice(_CHECKS), help="Run these checks, not the first three.")
@click.option("--replicates", type=int, metavar="N", help="Exactly so many resamples; by default up to 200.")
@click.option("--recover", is_flag=True, help="Run the recovery test: draw rows from a network and learn it again.")
@click.option("--known", type=click.Path(path_type=Path), metavar="FILE", help="A file or run to draw rows from.")
@click.option("--rows", type=int, multiple=True, metavar="N", help="Its row count. Repeat the flag for a curve.")
@click.option("--average-to", type=click.Path(path_type=Path), metavar="RUN", help="Save the averaged networks here.")
@click.option("--threshold", default=0.7, show_default=True, help="The confidence that an averaged link needs.")
@worker_options
def check(
    folder: Path,
    only: tuple[Any, ...],
    replicates: int | None,
    recover: bool,
    known: Path | None,
    rows: tuple[int, ...],
    average_to: Path | None,
    threshold: float,
    **options: Any,
) -> None:
    """Check the links of a saved RUN, and add the results to it."""
    from engine.runs.checking import USUAL_CHECKS
    from engine.storage import add_to_run, check_destination, save_run

    run = opened = open_saved(folder)
    if not os.access(folder, os.W_OK):
        raise InputError(_("Cannot add checks to {folder}: it is read-only.", folder=folder))
    if average_to:
        check_destination(average_to, overwrite=False)
    recover = recover or bool(known or rows)
    with progress_bars() as progress:
        options |= {"progress": progress, "checkpoints": checkpoint_folder(folder)}
        if only or not (recover or (average_to and run.checks.bootstrap)):
            run = engine.check(run, only or USUAL_CHECKS, replicates, **options)
        if recover:
            network: dict[str, Any] = {"known": open_network(known, None), "name": known.name} if known else {}
            run = engine.recover(run, rows or None, **network, **options)
    run = add_to_run(run, folder, since=opened)
    drop_checkpoint_folder(folder)
    show_checks(run)
    if average_to:
        save_run(engine.average(run, threshold), average_to)
        click.echo(_("Saved the averaged networks to {folder}", folder=average_to))


def show_checks(run: "engine.Run") -> None:
    from engine.runs import evidence
    from engine.stability.sensitivity import pairwise_distances

    if len(run.verdicts):
        click.echo()
        show_table(run.verdicts[["parent", "child", "verdict", "confidence", "settings_share", "found_at"]])
    for scale, variants in run.checks.orders.items():
        spread = pairwise_distances(variants)
        figures = {"scale": scale, "orders": len(variants), "least": min(spread), "most": max(spread)}
        click.echo(_("{scale}: K2's graphs for {orders} orders differ by {least} to {most} links.", **figures))
    for scale, variant in run.checks.pc.items():
        found = evidence.against(run, scale, variant).classes
        agreed = found.same + found.turned
        figures = {"scale": scale, "agreed": agreed, "links": agreed + found.missing, "others": found.extra}
        click.echo(_("{scale}: PC finds {agreed} of the {links} links, and {others} others.", **figures))
    for own in run.checks.validations:
        sentence = _(
            "{scale}: {target} is predicted right in {accuracy:.1%} of held-out rows, against {baseline_accuracy:.1%} "
            "by guessing. Log loss {log_loss:.3f} against {baseline_log_loss:.3f}.",
            **vars(own),
        )
        click.echo(sentence)
    for recovery in run.checks.recoveries:
        click.echo("\n" + _("Recovery of {name}:", name=recovery.title))
        show_table(recovery.table)
