"""Progress bars and tables for the terminal."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from engine.progress import Progress
from engine.text import language, ngettext
from engine.text.catalogue import ENGLISH

if TYPE_CHECKING:
    import pandas as pd

    from engine.model.variable import Variable


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each step, on standard error."""
    from rich import console, progress

    work, done = Progress(), threading.Event()
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
    )
    bars = progress.Progress(*columns, progress.TimeElapsedColumn(), console=console.Console(stderr=True))
    rows: dict[str, progress.TaskID] = {}

    def draw() -> None:
        for step, (finished, total) in work.steps.items():
            if step not in rows:
                rows[step] = bars.add_task(step)
            bars.update(rows[step], completed=finished, total=total)

    def keep_drawing() -> None:
        while not done.wait(0.1):
            draw()

    painter = threading.Thread(target=keep_drawing, daemon=True)
    with bars:
        painter.start()
        try:
            yield work
        finally:
            done.set()
            painter.join()
            draw()


def lined_up(table: "pd.DataFrame", variables: "Iterable[Variable]" = (), **options: Any) -> str:
    """The table as text in the reader's language. A Chinese character takes two places. `options` go to `to_string`."""
    import pandas as pd

    if language() != ENGLISH:
        from dashboard.report.headings import worded_table

        table = worded_table(table, variables)
    with pd.option_context("display.unicode.east_asian_width", True):
        return str(table.to_string(index=False, na_rep="", **options))


def show_table(table: "pd.DataFrame", most: int = 30) -> None:
    if len(table):
        click.echo(lined_up(table.head(most), float_format="{:,.3f}".format, max_colwidth=40))
    if len(table) > most:
        click.echo(ngettext("... and {count} more row.", "... and {count:,} more rows.", len(table) - most))
