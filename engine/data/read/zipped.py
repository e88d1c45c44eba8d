"""Rewrite an xlsx or ODS file for calamine, which ignores number formats and keeps every empty cell in memory."""

import io
import re
import zipfile

from engine.data.read.percent import ods_in_percent, percent_styles, xlsx_in_percent
from engine.errors import InputError
from engine.text import Note

_WIDEST_GAP = 30  # Of empty rows or columns, once a sheet is closed up.
_MOST_CELLS = 20_000_000  # In the rectangle of a nearly empty sheet.
_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d')
_ROW = re.compile(rb'row [^>]*?\br="(\d+)"')
_ADDRESSES = re.compile(rb' r(?:ef)?="[A-Z\d:]+"')


def as_shown(name: str, content: bytes) -> bytes:
    """The workbook with 12% stored as 12, and with far-off cells moved near. Any other file is returned as it is."""
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        parts = {path: book.read(path) for path in book.namelist() if path.endswith((".xml", ".rels", "mimetype"))}
    percent = percent_styles(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else []
    sheets = {path: xml for path, xml in parts.items() if path.startswith("xl/worksheets/") and path.endswith(".xml")}
    shown = {path: _closed_up(name, xlsx_in_percent(xml, percent)) for path, xml in sheets.items()}
    if "content.xml" in parts:
        shown["content.xml"] = ods_in_percent(parts["content.xml"])
    if all(xml == parts[path] for path, xml in shown.items()):
        return content
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w") as book:
        for path, xml in (parts | shown).items():
            book.writestr(path, xml)
    return written.getvalue()


def _closed_up(name: str, xml: bytes) -> bytes:
    from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name  # Slow to import.

    rows = sorted(set(map(int, _ROW.findall(xml))))
    columns = sorted(xl_cell_to_rowcol(f"{letters.decode()}1")[1] for letters in set(_COLUMN.findall(xml)))
    if not rows or not columns or rows[-1] * (columns[-1] + 1) <= max(len(xml), 100_000):
        return xml
    new_rows, new_columns = _without_gaps(rows), _without_gaps(columns)
    if new_rows[rows[-1]] * new_columns[columns[-1]] > max(len(xml), _MOST_CELLS):
        raise InputError(Note.of("too_large", table=name))
    moves = {b"%d" % old: b"%d" % new for old, new in new_rows.items()}
    moves |= {xl_col_to_name(old).encode(): xl_col_to_name(new).encode() for old, new in new_columns.items()}

    def moved(addresses: re.Match[bytes]) -> bytes:
        return re.sub(rb"[A-Z]+|\d+", lambda part: moves.get(part[0], part[0]), addresses[0])

    return _ADDRESSES.sub(moved, xml)


def _without_gaps(positions: list[int]) -> dict[int, int]:
    moves, old, new = {}, 0, 0
    for position in positions:
        old, new = position, new + min(position - old, _WIDEST_GAP)
        moves[old] = new
    return moves
