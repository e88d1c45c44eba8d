"""`bayescape report`: a saved run as files to send on."""

from pathlib import Path

import click

import engine


@click.command()
@click.argument("source", metavar="RUN", type=click.Path(path_type=Path))
def report(source: Path) -> None:
    """Write the report of a saved RUN."""
    click.echo(engine.open_run(source).overview.to_string(index=False))
