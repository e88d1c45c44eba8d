"""`bayescape fill`: the table that a run was learned from, with each blank's likeliest value."""

from pathlib import Path

import click

import engine
from dashboard.cli.networks import check_new, open_saved, scale_option, source_argument
from engine.files import write_whole
from engine.text import _


@click.command()
@source_argument
@click.argument("file", type=click.Path(path_type=Path))
@scale_option
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def fill(source: Path, file: Path, scale: str | None, overwrite: bool) -> None:
    """Write the table of RUN to FILE as CSV, with each blank's likeliest value and its chance.

    The rows that were learned from keep their order and their values. The guesses are in columns of their own.
    """
    from engine.data.scales.copies import copies_note
    from engine.spreadsheet import csv_bytes

    check_new(file, overwrite)
    run = open_saved(source)
    write_whole(file, csv_bytes(engine.fill_blanks(run, scale)))
    if merged := copies_note(run.decisions.notes):
        click.echo(str(merged))
    click.echo(_("Saved to {file}", file=file))
