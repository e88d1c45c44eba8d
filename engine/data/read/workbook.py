"""Read Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from engine.data.columns.table import Dialect, RawTable, spell_cell
from engine.data.read.body import to_columns, to_table
from engine.data.read.header import TOP_ROWS, read_top
from engine.data.read.percent import LEGACY_EXCEL, hundredfold, xls_percent_cells
from engine.data.read.zipped import as_shown
from engine.errors import InputError
from engine.settings.data import DataSettings
from engine.text import Note

_SUMMARY_ROWS = 20
_OPEN_DOCUMENT = b"opendocument"  # At the start of every ODS file. Their merged cells cannot be listed.


class Sheet(NamedTuple):
    grid: CalamineSheet
    fractions: list[tuple[int, int]]  # Cells that are shown as percentages, and still hold a hundredth of that.


def open_sheets(name: str, content: bytes, wanted: str | None = None) -> dict[str, Sheet]:
    """The sheets that hold something. A hidden one is included only when it is the one wanted."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(as_shown(name, content)))
        grids = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=_OPEN_DOCUMENT not in content[:200])
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
            and (sheet.visible == SheetVisibleEnum.Visible or sheet.name == wanted)
        }
        fractions = xls_percent_cells(content) if content.startswith(LEGACY_EXCEL) else {}
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ValueError):
        raise InputError(Note.of("bad_workbook", table=name)) from None
    sheets = {title: Sheet(grid, fractions.get(title, [])) for title, grid in grids.items() if grid.height}
    if not sheets:
        raise InputError(Note.of("empty", table=name))
    return sheets


def read_workbook(name: str, content: bytes, settings: DataSettings) -> RawTable:
    """The sheet asked for, or else the first that is not a mere cover or summary beside the others."""
    sheets = open_sheets(name, content, settings.sheet)
    sizes = {title: sheet.grid.height * (sheet.grid.width - 1) for title, sheet in sheets.items()}
    large = {title: sheets[title].grid.height for title, size in sizes.items() if size >= max(sizes.values()) / 10}
    enough = min(_SUMMARY_ROWS, max(large.values()) / 2)
    title = settings.sheet or next(title for title, rows in large.items() if rows >= enough)
    if title not in sheets:
        raise InputError(Note.of("no_sheet", table=name, sheet=title, sheets=sheets))
    table = read_sheet(name, sheets, title, settings)
    if len(sheets) == 1 or settings.sheet:
        return table
    note = Note.of("sheet_chosen", sheet=title, sheets=sheets)
    return replace(table, dialect=replace(table.dialect, notes=(note, *table.dialect.notes)))


def read_sheet(name: str, sheets: dict[str, Sheet], title: str, settings: DataSettings) -> RawTable:
    cells = sheets[title].grid.to_python(skip_empty_area=False)
    for row, column in sheets[title].fractions:
        cells[row][column] = hundredfold(str(cells[row][column]))
    top_rows = [[spell_cell(cell) for cell in row] for row in cells[: TOP_ROWS + (settings.skip_rows or 0)]]
    top = read_top(name, top_rows, settings)
    _fill_merged(sheets[title].grid, cells, top.first_data_row)
    body = to_columns((list(map(spell_cell, row)) for row in cells[top.first_data_row :]), top.width)
    return to_table(name, top, body, Dialect(sheet=title, sheets=tuple(sheets)))


def _fill_merged(sheet: CalamineSheet, cells: list[list[Any]], first_data_row: int) -> None:
    """A value merged down over several rows belongs to each of them, though the file holds it only once."""
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            if first_data_row <= top < len(cells) and column < len(cells[top]):
                for row in cells[top + 1 : bottom + 1]:
                    row[column] = cells[top][column]
