"""Make a table of the cells below a header: without empty rows and columns, row numbers, totals and footnotes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa

from engine.data.columns.column import Mask, tidy
from engine.data.columns.numbers import read_plain
from engine.data.columns.table import ROW_NAMES, Dialect, RawTable, Text, check_width, column_names
from engine.data.read.footer import find_footer
from engine.data.read.header import Top
from engine.data.read.rows import Row
from engine.errors import InputError
from engine.libraries import pc
from engine.text import Note


def to_columns(rows: Iterable[Row], width: int) -> list[pa.ChunkedArray]:
    """Short rows are padded, and long ones cut. Rows are taken a few at a time, as Python's strings are large."""
    rows = iter(rows)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(islice(rows, 500_000 // width + 1)):
        for column, cells in zip(chunks, zip_longest([""] * width, *batch, fillvalue=""), strict=False):
            column.append(pa.array(cells[1:], pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def to_table(name: str, top: Top, body: list[pa.ChunkedArray], dialect: Dialect) -> RawTable:
    """Drop what is not data from the rows below the top. `body` is changed in place, to save memory."""
    titles, columns = list(top.header or [""] * top.width), body
    wanted, notes = _data_rows(titles, columns, top)
    for position in reversed(range(len(titles))):
        columns[position] = columns[position] if wanted.all() else columns[position].filter(wanted)
        if not (titles[position] or _has_text(columns[position]).any()):
            del titles[position], columns[position]
    check_width(name, len(titles))
    if not titles:
        raise InputError(Note.of("empty", table=name))
    if top.header and not titles[0] and any(titles):  # As pandas and R write their row labels.
        if _numbers_rows(columns[0]):
            del titles[0], columns[0]
            notes.append(Note.of("skipped_row_numbers"))
        elif pc.count_distinct(columns[0]).as_py() == len(columns[0]) and all(titles[1:]):
            titles[0] = ROW_NAMES
    names = column_names(titles)
    if copies := [new for old, new in zip(titles, names, strict=True) if old and tidy(old) != new]:
        notes.append(Note.of("shared_names", names=copies))
    dialect = replace(dialect, skip_rows=top.skipped, header=top.header is not None, notes=(*notes, *dialect.notes))
    return RawTable(name, dict(zip(names, map(Text, columns), strict=True)), int(wanted.sum()), dialect)


def _numbers_rows(cells: pa.ChunkedArray) -> bool:
    values = read_plain(cells, decimals=False)
    return values is not None and len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _has_text(cells: pa.ChunkedArray) -> Mask:
    return np.asarray(pc.not_equal(pc.utf8_trim_whitespace(cells), ""), dtype=bool)


def are_tick_boxes(columns: list[pa.ChunkedArray]) -> bool:
    """Each column holds one mark or nothing, and not all in the same rows. An empty row is then an answer."""
    marked = all(len(set(cells[:rows].unique().to_pylist()) - {""}) <= 1 for rows in (20, None) for cells in columns)
    return marked and len({_has_text(cells).tobytes() for cells in columns if _has_text(cells).any()}) > 1


def _data_rows(titles: Row, columns: list[pa.ChunkedArray], top: Top) -> tuple[Mask, list[Note]]:
    notes = [Note.of("skipped_titles", count=top.skipped)] if top.skipped else []
    if top.header is None:
        notes.append(Note.of("no_header"))
    if top.header_rows > 1:
        notes.append(Note.of("joined_header", rows=top.header_rows))
    if top.explaining:
        notes.append(Note.of("skipped_units", count=top.explaining))
    if are_tick_boxes(columns):
        return np.ones(len(columns[0]), dtype=bool), notes
    wanted = np.zeros(len(columns[0]), dtype=bool)
    repeats = np.full(len(wanted), top.header is not None)
    for title, cells in zip(titles, columns, strict=True):
        if not wanted.all():
            wanted |= _has_text(cells)
        if repeats.any():
            repeats &= np.asarray(pc.equal(pc.utf8_trim(cells, " \ufeff"), title), dtype=bool)
    if repeats.any() and repeats.mean() < 0.1:
        wanted &= ~repeats
        notes.append(Note.of("skipped_headers", count=repeats.sum()))
    for row, opening in find_footer(columns, wanted).items():
        wanted[row] = False
        notes.append(Note.of("skipped_footer", opening=[opening]))
    return wanted, notes
