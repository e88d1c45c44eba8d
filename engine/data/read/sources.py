"""Read a source into one table a scale. This is the slow step, and only the `READING` settings bear on it."""

import io
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO, Any, TypeAlias, Union, cast

from engine.data.columns.ordering import scales_in_order
from engine.data.columns.table import RawTable
from engine.data.read.files import File, Stream, Upload, is_raster, is_workbook, read_bytes, read_file, stem
from engine.data.read.folders import by_scale, files_in
from engine.data.read.frames import from_frame
from engine.data.read.rasters import raster_table
from engine.data.read.sidecars import with_parts, without_sidecars
from engine.data.read.vector import SQLITE, is_zipped_shapefile
from engine.data.read.workbook import open_sheets, read_sheet
from engine.errors import InputError
from engine.libraries import pd
from engine.settings.data import MAX_SCALES, DataSettings
from engine.text import Note, _

OneTable: TypeAlias = Union[str, os.PathLike[str], Upload, IO[Any], "pd.DataFrame"]
Readable: TypeAlias = OneTable | Sequence[str | os.PathLike[str] | Upload] | Mapping[Any, OneTable]
Readers = dict[str, Callable[[], RawTable]]

ONLY_SCALE = "all"


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    tables: dict[str, RawTable]
    failures: dict[str, Note]
    origin: Readable  # What was read, so that it can be read again in another way.


def read_source(source: Readable, settings: DataSettings, only: Collection[str] | None = None) -> Source:
    """Read every scale, or `only` some. One that fails is named with its cause, and the others go on."""
    name, readers = _readers(source, settings)
    if only and readers.keys() >= set(only):
        readers = {scale: readers[scale] for scale in only}
    if len(readers) > MAX_SCALES:
        raise InputError(Note.of("too_many_tables", table=name, tables=len(readers), limit=MAX_SCALES))
    tables, failures = {}, {}
    for scale in scales_in_order(readers):
        try:
            tables[scale] = _with_rows(readers[scale]().renamed(settings.column_names))
        except InputError as error:
            failures[scale] = error.note
    if not tables:
        raise InputError(" ".join(map(str, list(failures.values())[:5])) or _("No table was given."))
    return Source(name, tables, failures, source)


def read_one(source: OneTable, settings: DataSettings, name: str = "") -> RawTable:
    if isinstance(source, pd.DataFrame):
        return from_frame(name or _("The table"), source)
    file = with_parts(_as_file(source))
    return raster_table(file.name, [file]) if is_raster(file.name) else read_file(file, settings)


def _as_file(source: object) -> File:
    if isinstance(source, str | os.PathLike):
        return Path(source).expanduser() if str(source).startswith(("~/", "~\\")) else Path(source)
    if isinstance(source, Upload):
        return source
    if isinstance(source, io.IOBase):
        return Stream(Path(str(getattr(source, "name", "table"))).name, cast(IO[Any], source))
    raise InputError(Note.of("not_a_source", kind=type(source).__name__))


def _readers(source: Readable, settings: DataSettings) -> tuple[str, Readers]:
    if isinstance(source, pd.DataFrame):
        return "table", {ONLY_SCALE: partial(read_one, source, settings)}
    if isinstance(source, Mapping):
        titles = {key: _("Scale {name}", name=key) for key in source}
        return "tables", {str(key): partial(read_one, one, settings, titles[key]) for key, one in source.items()}
    given = [_as_file(one) for one in source] if isinstance(source, list | tuple) else [_as_file(source)]
    given = without_sidecars(given)
    files: Mapping[str, File] = by_scale(given)
    shared = "".join(same[0] for same in takewhile(lambda letters: len(set(letters)) == 1, zip(*files, strict=False)))
    name = shared.rstrip("_-. ") or "tables"
    if len(given) == 1 and isinstance(given[0], Path) and given[0].is_dir():
        name, files = files_in(given[0], settings.batch)
    elif len(given) == 1 and settings.sheets_as_scales:
        return stem(given[0]), _sheet_readers(given[0], settings)
    if any(is_raster(file.name) for file in files.values()):
        return _raster_reader(name, list(files.values()))
    return name, {scale: partial(read_one, file, settings) for scale, file in files.items()}


def _raster_reader(name: str, files: Sequence[File]) -> tuple[str, Readers]:
    """Each raster is a variable, so together they are one table."""
    if others := [file.name for file in files if not is_raster(file.name)]:
        raise InputError(Note.of("rasters_and_tables", names=others))
    name = "rasters" if name == "tables" or len(name) < 3 else name
    return name, {ONLY_SCALE: partial(raster_table, name, sorted(files, key=lambda file: file.name))}


def _sheet_readers(file: File, settings: DataSettings) -> Readers:
    content = read_bytes(file)
    if content.startswith(SQLITE) or is_zipped_shapefile(content):
        layers = read_file(file, settings).dialect.sheets
        return {layer: partial(read_file, file, settings.but(sheet=layer)) for layer in layers}
    if not is_workbook(content):
        raise InputError(_("{name} is not a workbook, so it has no sheets to use as scales.", name=file.name))
    sheets = open_sheets(file.name, content)
    names = {title: _("{file}, sheet {sheet}", file=file.name, sheet=title) for title in sheets}
    return {title: partial(read_sheet, names[title], sheets, title, settings) for title in sheets}


def _with_rows(table: RawTable) -> RawTable:
    if table.rows < 2:
        raise InputError(Note.of("one_row" if table.rows else "no_rows", table=table.name))
    if table.axes and table.axes.kind != "coordinates" and len(table.columns) < 4:
        raise InputError(Note.of("one_raster", table=table.name))
    if len(table.columns) < 2:
        raise InputError(Note.of("one_text_column" if table.dialect.separator else "one_column", table=table.name))
    return table
