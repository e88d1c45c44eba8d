"""Progress bars and tables for the terminal."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from engine.progress import Progress
from engine.text import in_this_language, language, ngettext
from engine.text.catalogue import ENGLISH

if TYPE_CHECKING:
    import pandas as pd

    from engine.model.variable import Variable
    from engine.runs import Run

MOST_ROWS = 30
QUIET_SECONDS = 5.0  # Before the first verdicts that are not final. Each later wait is twice as long.


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each step, on standard error. Checks that take long show their verdicts there as they come."""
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
        shown, start, wait = None, time.monotonic(), QUIET_SECONDS
        while not done.wait(0.1):
            draw()
            if (so_far := work.so_far) and so_far is not shown and time.monotonic() - start >= wait:
                bars.console.out(_unfinished(so_far, with_table=shown is None), highlight=False)
                shown, start, wait = so_far, time.monotonic(), 2 * wait

    painter = threading.Thread(target=in_this_language(keep_drawing), daemon=True)
    with bars:
        painter.start()
        try:
            yield work
        finally:
            done.set()
            painter.join()
            draw()


def _unfinished(run: "Run", with_table: bool) -> str:
    from engine.narrative.so_far import COLUMNS, so_far_headline

    lines = [so_far_headline(run)]
    if with_table and len(run.verdicts):
        lines.append(_first_rows(run.verdicts[COLUMNS]))
    return "\n".join(lines)


def lined_up(table: "pd.DataFrame", variables: "Iterable[Variable]" = (), **options: Any) -> str:
    """The table as text in the reader's language. A Chinese character takes two places. `options` go to `to_string`."""
    import pandas as pd

    if language() != ENGLISH:
        from dashboard.report.headings import worded_table

        table = worded_table(table, variables)
    with pd.option_context("display.unicode.east_asian_width", True):
        return str(table.to_string(index=False, na_rep="", **options))


def show_table(table: "pd.DataFrame", most: int = MOST_ROWS) -> None:
    if len(table):
        click.echo(_first_rows(table, most))


def _first_rows(table: "pd.DataFrame", most: int = MOST_ROWS) -> str:
    lines = [lined_up(table.head(most), float_format="{:,.3f}".format, max_colwidth=40)]
    if len(table) > most:
        lines.append(ngettext("... and {count} more row.", "... and {count:,} more rows.", len(table) - most))
    return "\n".join(lines)
