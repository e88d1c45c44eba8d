"""Tables as one Excel workbook, in which text is always text."""

import io
import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import xlsxwriter
from rich.cells import cell_len

from dashboard.report.headings import worded_table
from dashboard.report.sheets import Sheet
from engine.text import _

MOST_ROWS = 1_048_575  # Excel's limit, less the header.
LONGEST_TEXT = 32_767
WIDEST_COLUMN = 70
LEAST_DECIMAL = 0.0005  # A smaller number would show as 0.000.


def workbook_bytes(sheets: Sequence[Sheet]) -> bytes:
    """A list of contents, then each table. One that is too long for a sheet goes on in the next."""
    parts = [part for sheet in sheets for part in _split(sheet)]
    listing = pd.DataFrame(
        [(title, about, len(table)) for title, about, table in parts], columns=["sheet", "holds", "rows"]
    )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for title, _about, table in (Sheet(_("Contents"), "", worded_table(listing)), *parts):
            _fill(book, book.add_worksheet(title), table)
    return buffer.getvalue()


def _split(sheet: Sheet) -> Iterator[Sheet]:
    for number, start in enumerate(range(0, len(sheet.table) or 1, MOST_ROWS), 1):
        title = f"{sheet.title} {number}" if start else sheet.title
        yield Sheet(title, sheet.about, sheet.table.iloc[start : start + MOST_ROWS])


def _fill(book: Any, page: Any, table: pd.DataFrame) -> None:
    header = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EAF2F9"})
    decimals, powers = (book.add_format({"num_format": form}) for form in ("#,##0.000", "0.00E+00"))
    for column, (name, cells) in enumerate(table.items()):
        values, fractional = cells.tolist(), cells.dtype.kind == "f"
        width = min(WIDEST_COLUMN, max(_widest(cells), cell_len(str(name)) + 2) + 2)
        page.set_column(column, column, width, decimals if fractional else None)
        page.write_string(0, column, str(name), header)
        for row, value in enumerate(values, 1):
            if isinstance(value, float) and 0 < abs(value) < LEAST_DECIMAL:
                page.write_number(row, column, value, powers)
            else:
                _write(page, row, column, value)
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, len(table), len(table.columns) - 1)


def _widest(cells: "pd.Series[Any]") -> int:
    """In letters. A spreadsheet shows ### for a number that its column cannot hold."""
    if cells.dtype.kind == "f":
        return max(10, len(f"-{cells.abs().replace(math.inf, 0).max():,.3f}"))
    return max((cell_len(str(value)) for value in set(cells.iloc[:2000].tolist())), default=0)


def _write(page: Any, row: int, column: int, value: object) -> None:
    """Each type has its own call, because the general one turns text into formulas and links. Blanks stay empty."""
    if isinstance(value, bool):
        page.write_boolean(row, column, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        page.write_number(row, column, value)
    elif isinstance(value, str) and value:
        text = value if len(value) <= LONGEST_TEXT else value[: LONGEST_TEXT - 1] + "…"
        if text.startswith("<r>"):  # The library would take it for its own XML, unless it comes in pieces.
            page.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            page.write_string(row, column, text)
