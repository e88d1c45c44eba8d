"""Find the table in a grid of cells: below the titles, above the footnotes, with or without a header."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.columns import Mask, fold, tidy
from engine.data.dates import look_like_dates
from engine.data.numbers import MARKERS, read_each
from engine.data.table import Layout, Table, Text, check_width, column_names
from engine.data.wording import counted, listed, quoted
from engine.errors import InputError
from engine.settings.data import DataSettings

Row = list[str]

TOP_ROWS = 200
_FOOT_ROWS = 10
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|合计|总计")


@dataclass(frozen=True)
class Top:
    """What the first rows of a grid say about it."""

    skipped: int
    header: Row | None
    width: int
    units: bool = False  # Whether a row of units follows the header.

    @property
    def first_data_row(self) -> int:
        return self.skipped + (self.header is not None) + self.units


def read_top(name: str, rows: list[Row], settings: DataSettings) -> Top:
    rows = [[cell.strip() for cell in row] for row in rows]
    check_width(name, max(map(_filled, rows), default=0))
    skipped = _count_titles(rows) if settings.skip_rows is None else settings.skip_rows
    while skipped < len(rows) and not any(rows[skipped]):
        skipped += 1
    if skipped >= len(rows):
        raise InputError(f"{name} is empty." if not settings.skip_rows else f"{name} ends within the rows to skip.")
    first, body = rows[skipped], [row for row in rows[skipped + 1 :] if any(row)]
    if body and all(len(row) == len(first) + 1 for row in body) and _has_row_names(body):
        first = ["", *first]
    if _header_votes(first, body) >= 0 if settings.header is None else settings.header:
        return Top(skipped, first, len(first), _has_units(rows[skipped + 1 :]))
    while settings.skip_rows is None and skipped and _is_sparse_data(rows[skipped - 1], len(first)):
        skipped -= 1
    return Top(skipped, None, max(map(len, [first, *body])))


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _numeric(cells: Sequence[str]) -> Mask:
    return np.isfinite(read_each(list(cells)).with_point)


def _is_sparse_data(row: Row, width: int) -> bool:
    return len(row) == width and (_filled(row) > 1 or bool(_numeric(row).any()))


def _has_row_names(body: list[Row]) -> bool:
    """R writes a name before each row, and nothing above those names."""
    return any(row[-1] for row in body) and len({row[0] for row in body}) == len(body) > 1


def _count_titles(rows: list[Row]) -> int:
    """Titles are much narrower than the table, or are set off from its header, as by an empty row."""
    widths = [_filled(row) for row in rows]
    used = sorted(width for width in widths if width)
    if not used or used[-1] == 1:
        return 0
    usual = used[len(used) * 3 // 4]
    start = next(i for i, width in enumerate(widths) if width > max(1, usual / 2) or width == used[-1])
    for i in range(start + 1, min(len(rows) - 1, 30)):
        wider = widths[i] > max(widths[start:i])
        set_off = not widths[i - 1] or rows[i - 1][0].startswith("#") or len(rows[i - 1]) < len(rows[i]) - 1
        if widths[i] >= usual and (wider or (set_off and widths[i + 1] and i < start + 6)):
            needed = 0 if wider else 1
            named = set_off and not _numeric(rows[i]).any() and _header_votes(rows[i], rows[i + 1 :]) >= needed
            return i if named else start
    return start


def _over(first: Row, body: list[Row]) -> list[tuple[str, Row]]:
    """Each cell of a row, with the cells below it that are not blank."""
    columns = zip_longest(first, *(row for row in body if row != first), fillvalue="")
    return [(top, [cell for cell in cells if cell.lower() not in MARKERS]) for top, *cells in columns]


def _over_numbers(columns: list[tuple[str, Row]]) -> Mask:
    cells = [cell for _, below in columns for cell in (below[:20] * 20)[:20] or [""] * 20]
    mostly: Mask = _numeric(cells).reshape(-1, 20).mean(axis=1) >= 0.9
    return mostly


def _has_units(rows: list[Row]) -> bool:
    """A first row with a word over every column of numbers, and nothing that belongs in the others."""
    if len(rows) < 5 or not any(rows[0]) or _numeric(rows[0]).any():
        return False
    columns = _over(rows[0], rows[1:])
    numeric = _over_numbers(columns)
    units = [top for (top, _), numbers in zip(columns, numeric, strict=True) if numbers]
    others = [(top, cells) for (top, cells), numbers in zip(columns, numeric, strict=True) if top and not numbers]
    words = [unit for unit in units if fold(unit) not in MARKERS]
    if any(top in cells for top, cells in others):
        return False
    return len(words) > 1 or (not others and (bool(words) or set(units) - {""} == {"-"}))


def _header_votes(first: Row, body: list[Row]) -> int:
    """Above zero for names, which are unlike the cells below them; below zero for a row of data."""
    columns = [(top, cells) for top, cells in _over(first, body) if fold(top) not in MARKERS]
    is_number = _numeric([top for top, _ in columns])
    if _count_upwards([top for (top, _), number in zip(columns, is_number, strict=True) if number]):
        return -1 if all(top in cells for top, cells in columns) else 1
    over_numbers = _over_numbers(columns)
    if (over_numbers & ~is_number).sum() > 0.1 * over_numbers.sum():
        return 1
    votes = 0
    for (top, cells), number in zip(columns, is_number, strict=True):
        if number or top in cells or look_like_dates([top]):
            votes -= 1
        elif len(set(cells)) <= len(cells) / 5:
            votes += 1
    return votes


def _count_upwards(cells: list[str]) -> bool:
    """Columns are often named 0, 1, 2, 3 or after years."""
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    steps = {after - before for before, after in pairwise(numbers)}
    if numbers[0] >= 1900 and numbers[-1] <= 2100:
        return steps in ({1}, {5}, {10})
    return steps == {1} and numbers[0] <= 1 and len(numbers) > 2


def to_columns(rows: Iterable[Row], width: int) -> list[pa.ChunkedArray]:
    """Short rows are padded, and long ones cut. Rows are taken a few at a time, as Python's strings are large."""
    rows = iter(rows)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(islice(rows, 500_000 // width + 1)):
        for column, cells in zip(chunks, zip_longest([""] * width, *batch, fillvalue=""), strict=False):
            column.append(pa.array(cells[1:], pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def to_table(name: str, top: Top, body: list[pa.ChunkedArray], layout: Layout) -> Table:
    """Drop what is not data from the rows below the top. `body` is emptied on the way, to save memory."""
    header = top.header or [""] * top.width
    kept = [(title, cells) for title, cells in zip(header, body, strict=True) if title or _has_text(cells).any()]
    body.clear()
    check_width(name, len(kept))
    if not kept:
        raise InputError(f"{name} is empty.")
    titles, columns = [title for title, _ in kept], [cells for _, cells in kept]
    kept.clear()
    wanted, notes = _data_rows(titles, columns, top)
    names = column_names(titles)
    if copies := [new for old, new in zip(titles, names, strict=True) if old and tidy(old) != new]:
        notes.append(f"Columns that share a name were told apart: {listed(copies)}.")
    texts = {}
    for column in names:
        cells = columns.pop(0)
        texts[column] = Text(cells if wanted.all() else cells.filter(wanted))
    layout = replace(layout, skip_rows=top.skipped, header=top.header is not None, notes=(*notes, *layout.notes))
    return Table(name, dict(texts), int(wanted.sum()), layout)


def _has_text(cells: pa.ChunkedArray) -> Mask:
    return np.asarray(pc.not_equal(pc.utf8_trim_whitespace(cells), ""), dtype=bool)


def _data_rows(titles: Row, columns: list[pa.ChunkedArray], top: Top) -> tuple[Mask, list[str]]:
    notes = [f"Skipped {counted(top.skipped, 'row')} above the table."] if top.skipped else []
    if top.header is None:
        notes.append("The first row is data, so the columns were given names.")
    if top.units:
        notes.append("Skipped the row of units below the header.")
    wanted = np.zeros(len(columns[0]), dtype=bool)
    repeats = np.full(len(wanted), top.header is not None)
    for title, cells in zip(titles, columns, strict=True):
        if not wanted.all():
            wanted |= _has_text(cells)
        if repeats.any():
            repeats &= np.asarray(pc.equal(pc.utf8_trim(cells, " \ufeff"), title), dtype=bool)
    if repeats.any() and repeats.mean() < 0.1:
        wanted &= ~repeats
        notes.append(f"Skipped {counted(int(repeats.sum()), 'row')} repeating the header.")
    last = np.flatnonzero(wanted)[-_FOOT_ROWS - 1 :].tolist()
    for row in reversed(last[1:]):
        set_off = not wanted[last[0] : row].all()
        if not (opening := _footnote(columns, row, set_off)):
            break
        wanted[row] = False
        notes.append(f"Skipped the row {quoted(opening)} below the table.")
    return wanted, notes


def _footnote(columns: list[pa.ChunkedArray], row: int, set_off: bool) -> str | None:
    """How the row begins, if it is a total or a remark and not a case."""
    cells = [column[row].as_py().strip() for column in columns]
    opening: str = next(cell for cell in cells if cell)
    remark = _filled(cells) == 1 < len(cells) and not _numeric([opening])[0]
    remark = remark and (set_off or opening.startswith(("#", "```")) or ": " in opening or opening.count(" ") >= 3)
    if not remark and not _TOTAL.fullmatch(opening.casefold()):
        return None
    return None if pc.any(pc.equal(columns[cells.index(opening)][:row], opening)).as_py() else opening
