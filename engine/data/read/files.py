"""From a file or an upload to a table, within the limits. What a file is goes by its content, not its name."""

from __future__ import annotations

import gzip
import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any, Protocol, runtime_checkable

import pyarrow as pa
import pyarrow.parquet

from engine.data.columns.table import RawTable, check_width
from engine.data.read.delimited import read_delimited
from engine.data.read.frames import from_frame
from engine.data.read.geojson import is_geojson, read_geojson
from engine.data.read.geotiff import TIFF
from engine.data.read.labelled import is_labelled, read_labelled
from engine.data.read.percent import LEGACY_EXCEL
from engine.data.read.vector import (
    SHAPES,
    SQLITE,
    is_zipped_shapefile,
    read_geopackage,
    read_shapefile,
    read_zipped_shapefile,
)
from engine.data.read.workbook import read_workbook
from engine.errors import InputError, system_cause
from engine.libraries import pd
from engine.settings.data import DataSettings
from engine.text import Note

MAX_BYTES = 1 << 30
DISK_ALLOWANCE = 4  # A file on disk may be this many times larger: a million rows of 500 numbers.
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".tab", ".data", ".dat", ".gz"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".sav", ".zsav", ".dta"),
)
VECTOR_SUFFIXES = (".gpkg", ".geojson", ".shp")
RASTER_SUFFIXES = (".tif", ".tiff")

_ZIP = b"PK\x03\x04"
_NOT_TABLES = {
    "is_pdf": (b"%PDF",),
    "is_image": (b"\x89PNG", b"\xff\xd8\xff"),
    "is_tiff": TIFF,
    "is_markup": (b"<!doctype", b"<!DOCTYPE", b"<html", b"<?xml"),
    "is_json": (b'{"', b"{\n", b"[{", b"[\n"),
}


@runtime_checkable
class Upload(Protocol):
    """A file held in memory, such as Streamlit's uploads."""

    @property
    def name(self) -> str: ...

    def getvalue(self) -> bytes: ...


File = Path | Upload


@dataclass(frozen=True)
class Stream:
    """An open file or a buffer, as an upload."""

    name: str
    opened: IO[Any]

    def getvalue(self) -> bytes:
        if self.opened.seekable():  # It may be read more than once.
            self.opened.seek(0)
        content = self.opened.read()
        return content.encode() if isinstance(content, str) else bytes(content)


def stem(file: File) -> str:
    return PurePath(file.name.removesuffix(".gz")).stem


def is_raster(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(RASTER_SUFFIXES)


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, LEGACY_EXCEL))


def read_file(file: File, settings: DataSettings) -> RawTable:
    name, content = file.name, read_bytes(file)
    if not content or content.isspace():
        raise InputError(Note.of("empty", table=name))
    if is_geojson(content):
        return read_geojson(name, content, settings.encoding)
    if content.startswith(SQLITE):
        return read_geopackage(name, content, settings)
    if content.startswith(SHAPES):
        return read_shapefile(name, {".shp": content}, settings)
    if is_zipped_shapefile(content):
        return read_zipped_shapefile(name, content, settings)
    for kind, starts in _NOT_TABLES.items():
        if content.startswith(starts):
            raise InputError(Note.of(kind, table=name))
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return _read_parquet(name, content, isinstance(file, Path))
    if is_labelled(content):
        return read_labelled(name, content, MAX_BYTES)
    return (read_workbook if is_workbook(content) else read_delimited)(name, content, settings)


def read_bytes(file: File) -> bytes:
    """The content, with any gzip undone. Nothing past the limit is ever held in memory."""
    try:
        if isinstance(file, Path):
            _check_size(file.name, file.stat().st_size, on_disk=True)
        content = file.read_bytes() if isinstance(file, Path) else file.getvalue()
        _check_size(file.name, len(content), isinstance(file, Path))
        if content.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(content)) as packed:
                _check_size(file.name, packed.seek(MAX_BYTES + 1))
            content = gzip.decompress(content)
        if content.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                _check_size(file.name, sum(member.file_size for member in archive.infolist()))
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
        raise InputError(Note.of("damaged", table=file.name)) from None
    except UnicodeError as error:
        raise InputError(Note.of("opened_as_text", table=file.name, encoding=error.args[0])) from None
    except OSError as error:
        raise InputError(Note.of("cannot_read", table=file.name, cause=system_cause(error))) from None
    return content


def _check_size(name: str, size: int, on_disk: bool = False) -> None:
    if on_disk and size > DISK_ALLOWANCE * MAX_BYTES:
        raise InputError(Note.of("too_large_on_disk", table=name))
    if not on_disk and size > MAX_BYTES:
        raise InputError(Note.of("too_large", table=name))


def _least_bytes(kind: pa.DataType) -> int:
    """What a cell takes once it is read: a float for a number, and at least its offset or code for anything else."""
    return 8 if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_temporal(kind) else 4


def _safe_batch(metadata: pyarrow.parquet.FileMetaData) -> int:
    """Rows to unpack at a time. No text cell is longer than the piece of the file that it is stored in."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    pieces = ([group.column(i) for i in range(group.num_columns)] for group in groups)
    sizes = (
        sum(piece.total_uncompressed_size for piece in row if piece.physical_type == "BYTE_ARRAY") for row in pieces
    )
    return min(max(MAX_BYTES // (1 + max(sizes, default=0)), 512), 1 << 16)


def _to_frame(table: pa.Table) -> pd.DataFrame:
    """Left to itself, pandas rounds long integers that have a blank among them, and refuses times in nanoseconds."""
    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    for position, field in enumerate(table.schema):
        if field.type == pa.time64("ns"):
            table = table.set_column(position, field.name, table[position].cast(pa.time64("us"), safe=False))
    frame: pd.DataFrame = table.to_pandas(date_as_object=False, types_mapper=exact.get)
    return frame


def _read_parquet(name: str, content: bytes, on_disk: bool) -> RawTable:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        check_width(name, file.metadata.num_columns)
        # Parquet can pack a billion equal values into a few bytes.
        row_bytes = sum(_least_bytes(field.type) for field in file.schema_arrow)
        _check_size(name, file.metadata.num_rows * row_bytes, on_disk)
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=_safe_batch(file.metadata)):
            batches.append(batch)
            _check_size(name, size := size + batch.get_total_buffer_size(), on_disk)
        frame = _to_frame(pa.Table.from_batches(batches, file.schema_arrow))
    except MemoryError:
        raise InputError(Note.of("out_of_memory", table=name)) from None
    except (pa.ArrowException, OSError):
        raise InputError(Note.of("damaged", table=name)) from None
    named_index = [level for level in frame.index.names if level is not None and level not in frame]
    return from_frame(name, frame.reset_index(named_index) if named_index else frame)
