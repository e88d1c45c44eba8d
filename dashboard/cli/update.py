"""`bayescape update`: add cases to a saved run."""

from pathlib import Path

import click

import engine
from dashboard.cli.networks import open_saved, source_argument
from engine.text import _


@click.command()
@source_argument
@click.argument("cases", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="RUN", help="The folder to save to.")
@click.option("--overwrite", is_flag=True, help="Replace the run that is already there.")
@click.option("--fading", default=0.0, metavar="SHARE", help="The share of its weight that each earlier case loses.")
def update(source: Path, cases: Path, out: Path, overwrite: bool, fading: float) -> None:
    """Add CASES (a table, or a folder with one for each scale) to RUN, with the same graph and states.

    It says what moved, and where the new cases no longer fit the old network.
    """
    from engine.narrative.knowledge import describe_misfit, update_headline
    from engine.storage import check_destination, save_run

    check_destination(out, overwrite)
    run = engine.update(open_saved(source), cases, fading)
    save_run(run, out, overwrite)
    for own in run.updates:
        if own.number == run.updates[-1].number:
            misfits = [describe_misfit(misfit, run.network(own.scale)) for misfit in own.misfits]
            for line in (update_headline(run, own), *misfits, *map(str, own.notes)):
                click.echo(line)
            for name, state, before, after in own.moves[:5]:
                click.echo(f"{name} = {state}: {before:.1%} → {after:.1%}")
    click.echo(_("Saved to {path}", path=out))
