"""`bayescape view RUN`: what-if questions and the report, for people who should see nothing else."""

from pathlib import Path
from typing import Any

import click

from dashboard.cli.networks import open_saved
from dashboard.cli.serve import launch, server_options


@click.command()
@click.argument("run", type=click.Path(exists=True, path_type=Path))
@click.option("--with-maps", is_flag=True, help="Show maps, which give away each row's position and states.")
@server_options
def view(run: Path, with_maps: bool, **options: Any) -> None:
    """Serve one saved RUN read-only: what-if and the report, with no files and no rows."""
    from dashboard.widgets.simple.viewers import for_viewers

    launch(None, for_viewers(open_saved(run), with_maps), **options)
