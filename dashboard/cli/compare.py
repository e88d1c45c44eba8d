"""`bayescape compare`: the links in which two networks differ."""

from pathlib import Path

import click

import engine
from dashboard.cli.terminal import show_table
from engine.errors import InputError
from engine.text import N_, _, paragraph


@click.command()
@click.argument("first", type=click.Path(path_type=Path))
@click.argument("second", type=click.Path(path_type=Path))
@click.option("--first-scale", metavar="SCALE", help="The scale of FIRST; its first by default.")
@click.option("--second-scale", metavar="SCALE", help="The scale of SECOND.")
def compare(first: Path, second: Path, first_scale: str | None, second_scale: str | None) -> None:
    """Show how SECOND differs from FIRST. Each is a run or a network file."""
    from dashboard.cli.networks import open_network

    found = engine.compare(open_network(first, first_scale), open_network(second, second_scale))
    if len(found.variables) < 2:
        raise InputError(_("{first} and {second} have no pair of variables in common.", first=first, second=second))
    template = N_("Over {count} shared variables, SHD is {shd} between equivalence classes and {plain} between graphs.")
    distance = _(template, count=len(found.variables), shd=found.classes.shd, plain=found.graphs.shd)
    shares = _("Precision {found:.2f}, recall {true:.2f}.", found=found.classes.precision, true=found.classes.recall)
    click.echo(paragraph([distance, shares]))
    show_table(found.table.query("status != 'same'"), most=len(found.changes))
