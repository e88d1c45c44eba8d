"""How the files were understood, and the controls that correct it."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.session import intake
from dashboard.session.state import workspace
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.setup.controls import action, bound
from dashboard.widgets.setup.dialect import dialect_controls, unread_workbook
from dashboard.widgets.tables import grid
from dashboard.widgets.text import headline, message, note, plain_errors
from engine.data import Source
from engine.data.read.files import Upload
from engine.data.read.folders import find_batches
from engine.data.scales.study import draft_study
from engine.text import _, ngettext, paragraph, quoted

PREVIEW_COLUMNS = 200
LONGEST_HEADING = 70


def reading_panel(source: Source | None) -> None:
    """`source` is None if the files could not be read at all."""
    table = source and source.tables[scale_picker(list(source.tables), "reading_scale")]
    if table:
        rows = ngettext("{count} row", "{count:,} rows", table.rows)
        columns = ngettext("{count} column", "{count:,} columns", len(table.columns))
        found = _("{table}: {rows} and {columns}.", table=table.name, rows=rows, columns=columns)
        note(paragraph([found, *map(str, table.dialect.notes)]))
        _preview(table.preview(8).iloc[:, :PREVIEW_COLUMNS])
    space, dialect = workspace(), table.dialect if table else None
    settings, waiting = intake.current_settings(space), intake.unsettled(space)
    if dialect is None and waiting:
        file: Any = waiting.origin[0] if isinstance(waiting.origin, list) else waiting.origin
        if isinstance(file, Upload) or (isinstance(file, Path) and space.files.allows(file) and file.is_file()):
            dialect = space.remember("unread workbook", file, lambda: unread_workbook(file))
    dialect_controls(dialect, settings, partial(intake.change_reading, space))
    if (dialect and len(dialect.sheets) > 1) or settings.sheets_as_scales:
        switch = lambda on: intake.change_reading(space, sheets_as_scales=on)  # noqa: E731
        title = _("Use each layer as one scale") if table and table.axes else _("Use each sheet as one scale")
        bound(st.toggle, title, "sheets_as_scales", settings.sheets_as_scales, switch)


def _preview(top: pd.DataFrame) -> None:
    """A heading cannot wrap, so a table with whole questions for names is turned on its side."""
    if any(len(name) > LONGEST_HEADING for name in top.columns):
        rows = top.head(3).astype("string").to_numpy()
        turned = {_("Row {number}", number=number): cells for number, cells in enumerate(rows, 1)}
        grid(pd.DataFrame({_("Column"): top.columns, **turned}))
    else:
        st.dataframe(top, hide_index=True, placeholder="", row_height=28)


def sheet_line(source: Source) -> None:
    """Which sheet or layer the table is from, where a file has such. It may have been a guess."""
    table, *others = source.tables.values()
    sheet, sheets = table.dialect.sheet, table.dialect.sheets
    if sheet is None or others:
        return
    if len(sheets) < 2:
        if not table.axes:
            note(_("From the sheet {sheet}.", sheet=quoted(sheet)))
        return
    title = _("From the layer") if table.axes else _("From the sheet")
    switch = lambda name: intake.change_reading(workspace(), sheet=name)  # noqa: E731
    bound(st.selectbox, title, "sheet_shown", sheet, switch, options=sheets, width=340)


def batch_picker(origin: object) -> None:
    space = workspace()
    if not isinstance(origin, Path) or not origin.is_dir():
        return
    batches = space.remember("batches", origin, lambda: list(find_batches(origin)))
    if len(batches) > 1:
        chosen = intake.current_settings(space).batch
        more = {"options": batches, "index": None, "width": 420}
        bound(st.selectbox, _("Batch"), "batch", chosen, lambda name: intake.change_reading(space, batch=name), **more)


def unsettled_panel(waiting: intake.Unsettled) -> None:
    """Say why data cannot be used, and offer whatever might mend that."""
    space = workspace()
    headline(_("These data cannot be used as they are"))
    message(waiting.problem, "error")
    back = _("Go back to the data you had") if space.study else _("Choose other data")
    action(back, "give_up", lambda: intake.give_up(space), icon=":material/arrow_back:")
    batch_picker(waiting.origin)
    reading_panel(waiting.source)
    if waiting.source:
        with plain_errors():
            draft = draft_study(waiting.source, waiting.settings)
            bound(
                st.multiselect,
                _("Columns to learn from"),
                "unsettled_variables",
                list(draft.variables),
                lambda names: intake.change_reading(space, variables=names),
                options=draft.candidates,
            )
