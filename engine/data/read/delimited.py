"""Read CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from engine.data.columns.table import Dialect, RawTable
from engine.data.read.body import are_tick_boxes, to_columns, to_table
from engine.data.read.encoding import find_encoding
from engine.data.read.header import TOP_ROWS, Top, read_top
from engine.data.read.rows import Row
from engine.errors import InputError
from engine.settings.data import DataSettings
from engine.text import Note

_SEPARATORS = ",;\t|"
_LONGEST_LINE = 1 << 22
_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 40
_ESCAPED_QUOTE = re.compile(r"""\\(["'])(?:(?!\1)[^,;\t|\r\n]|\1(?:[,;\t|\r\n]|$))""")  # Not the end of "C:\data\".
_EXCEL_HINT = re.compile(r'"?sep=([^\w"])"?\W*?[\r\n]')


def read_delimited(name: str, content: bytes, settings: DataSettings) -> RawTable:
    encoding = settings.encoding or find_encoding(content)
    if encoding is None:
        raise InputError(Note.of("not_text", table=name))
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise InputError(Note.of("unknown_encoding", table=name, encoding=encoding)) from None
    try:
        text = content if encoding in ("ascii", "utf-8") else content.decode(encoding).encode()
        return _read_utf8(name, text.removeprefix(codecs.BOM_UTF8), encoding.lower(), settings)
    except UnicodeError:
        raise InputError(Note.of("wrong_encoding", table=name, encoding=encoding)) from None


def _read_utf8(name: str, content: bytes, encoding: str, settings: DataSettings) -> RawTable:
    sample = "".join(content[:_SAMPLE_BYTES].decode(errors="ignore").splitlines(keepends=True)[:_SAMPLE_LINES])
    if len(content) > _LONGEST_LINE and not re.search(rb"[\r\n]", content[:_LONGEST_LINE]):
        raise InputError(Note.of("long_line", table=name, megabytes=_LONGEST_LINE >> 20))
    if "\0" in sample:
        raise InputError(Note.of("nul_bytes", table=name, encoding=encoding))
    dialect = _dialect(sample, settings.separator)
    top = read_top(name, list(islice(_rows(name, content, dialect), TOP_ROWS + (settings.skip_rows or 0))), settings)
    guessed = settings.encoding is None and not encoding.startswith(("ascii", "utf"))
    notes = [Note.of("encoding_guessed", encoding=encoding)] if guessed else []
    body = _read_regular(content, dialect, top) or to_columns(_ragged(name, content, dialect, top, notes), top.width)
    if are_tick_boxes(body):  # A row of empty boxes is an answer, but an empty line is not.
        body = to_columns(filter(None, _ragged(name, content, dialect, top, [])), top.width)
    return to_table(name, top, body, Dialect(encoding, dialect.delimiter, notes=tuple(notes)))


def _dialect(sample: str, separator: str | None) -> type[csv.Dialect]:
    if hint := _EXCEL_HINT.match(sample):
        separator = separator or hint[1]
    lines = [line for line in sample.splitlines() if line.strip()]
    everywhere = "".join(sign for sign in _SEPARATORS if all(sign in line for line in lines))
    offered = separator or everywhere or _SEPARATORS + (" " if _parted_by_spaces(sample) else "")
    found = None
    if offered != (separator or ",") or "'" in sample or "\\" in sample:  # Otherwise nothing is left to find.
        import clevercsv  # Slow to import, and slow to run.

        found = clevercsv.Detector().detect(sample, delimiters=offered)

    class Sniffed(csv.excel):
        delimiter = separator or (found and found.delimiter) or ","
        quotechar = "'" if found and found.quotechar == "'" else '"'
        escapechar = "\\" if found and found.escapechar == "\\" and _ESCAPED_QUOTE.search(sample) else None
        skipinitialspace = delimiter == " " or f"{delimiter} {quotechar}" in sample

    return Sniffed


def _parted_by_spaces(sample: str) -> bool:
    """Any label may hold spaces, so they part columns only where nothing else does, and all rows split alike."""
    lines = sample.strip().splitlines()
    if max(map(sample.count, _SEPARATORS)) >= len(lines) / 2:
        return False
    widths = [len(re.findall(r'"[^"]*"|\S+', line)) for line in lines]
    usual, count = Counter(widths).most_common(1)[0]
    return widths[0] > 1 and count >= 0.9 * len(lines) - 3 and (usual > 2 or bool(re.search(r'[\d"]', sample)))


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _rows(name: str, content: bytes, dialect: type[csv.Dialect]) -> Iterator[Row]:
    reader = csv.reader(_lines(content), dialect)
    line = 0
    try:
        for row in reader:
            if row and "\n" in row[-1] and _ends_inside(row[-1], content):
                raise csv.Error
            line = reader.line_num
            yield row
    except csv.Error:
        raise InputError(Note.of("open_quote", table=name, line=line + 1)) from None


def _ends_inside(cell: str, content: bytes) -> bool:
    """Whether the cell runs to the end of the file, as it does when its closing quote is missing."""
    return content.endswith(cell.encode())


def _read_regular(content: bytes, dialect: type[csv.Dialect], top: Top) -> list[pa.ChunkedArray] | None:
    """The fast way, which needs every row to be of one length."""
    if dialect.skipinitialspace:
        return None
    reader = csv.reader(_lines(content), dialect)
    list(islice(reader, top.first_data_row))
    start = len("".join(islice(_lines(content), reader.line_num)).encode())
    names = [str(position) for position in range(top.width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(1 << 22, top.width << 14)),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quotechar,
                escape_char=dialect.escapechar or False,
                newlines_in_values=content.find(str(dialect.quotechar).encode(), start) >= 0,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    last = table.columns[-1][-1].as_py() if table.num_rows else ""
    return None if "\n" in last and _ends_inside(last, content) else list(table.columns)


def _ragged(name: str, content: bytes, dialect: type[csv.Dialect], top: Top, notes: list[Note]) -> Iterator[Row]:
    """The rows below the top. A long one is refused, as there is no telling which of its cells have slipped."""
    short = 0
    for number, row in islice(enumerate(_rows(name, content, dialect), 1), top.first_data_row, None):
        if any(cell.strip() for cell in row[top.width :]):
            raise InputError(Note.of("long_row", table=name, row=number, cells=len(row), count=top.width))
        short += 1 < len(row) < top.width
        yield row
    if short:
        notes.append(Note.of("short_rows", count=short))
