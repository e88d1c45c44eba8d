"""GeoPackages and shapefiles. GDAL reads a checked copy, under a fixed name, in a folder that holds nothing else."""

from __future__ import annotations

import codecs
import io
import re
import sqlite3
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from engine.data.columns.table import Dialect, RawTable
from engine.data.read.encoding import find_encoding
from engine.data.read.features import Features, choose_layer, feature_table
from engine.data.read.gis import check_definition, require
from engine.errors import InputError
from engine.libraries import pd
from engine.settings.data import DataSettings
from engine.text import Note

SQLITE = b"SQLite format 3\0"
SHAPES = b"\0\0\x27\x0a"
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")

_NEEDED = SHAPEFILE_PARTS[:3]
_EVERY_BYTE = "ISO-8859-1"


def read_geopackage(name: str, content: bytes, settings: DataSettings) -> RawTable:
    pyogrio = require("pyogrio")
    with _scratch(name) as folder:
        path = folder / "map.gpkg"
        path.write_bytes(content)
        _keep_plain_tables(name, path)
        pinned = f"GPKG:{path}"
        layers = [layer for layer, geometry in pyogrio.list_layers(pinned) if geometry]
        sizes = {layer: pyogrio.read_info(pinned, layer=layer)["features"] for layer in layers}
        dialect = choose_layer(name, sizes, settings.sheet)
        features = _read_layer(pinned, layer=dialect.sheet)
    return feature_table(name, features, dialect)


def _keep_plain_tables(name: str, path: Path) -> None:
    """Virtual tables, views and triggers are programs, which can open other files."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA writable_schema = ON")
        database.execute("DELETE FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE %'")
    with closing(sqlite3.connect(path)) as database:
        for definition in database.execute("SELECT * FROM gpkg_spatial_ref_sys"):
            check_definition(name, " ".join(map(str, definition)))


def is_zipped_shapefile(file: bytes | Path) -> bool:
    if isinstance(file, bytes) and not file.startswith(b"PK"):
        return False
    opened = io.BytesIO(file) if isinstance(file, bytes) else file
    with suppress(OSError, zipfile.BadZipFile, UnicodeError, NotImplementedError), zipfile.ZipFile(opened) as archive:
        return bool(_shapefiles(archive))
    return False


def _shapefiles(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """A Mac adds a hidden twin of each file."""
    return [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith(".shp") and not PurePosixPath(member.filename).name.startswith("._")
    ]


def read_zipped_shapefile(name: str, content: bytes, settings: DataSettings) -> RawTable:
    """Members are read in place, so their names never reach the disk."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {member.filename.lower(): member for member in archive.infolist()}
            stems = {_title(member): member.filename[:-4].lower() for member in _shapefiles(archive)}
            sizes = {title: members.get(f"{stem}.shx", zipfile.ZipInfo()).file_size for title, stem in stems.items()}
            dialect = choose_layer(name, sizes, settings.sheet)
            stem = stems[dialect.sheet or ""]
            parts = {end: archive.read(members[stem + end]) for end in SHAPEFILE_PARTS if stem + end in members}
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError):
        raise InputError(Note.of("damaged", table=name)) from None
    table = read_shapefile(name, parts, settings)
    notes = (*dialect.notes, *table.dialect.notes)
    return replace(table, dialect=replace(dialect, encoding=table.dialect.encoding, notes=notes))


def _title(member: zipfile.ZipInfo) -> str:
    """Windows writes a member's name in its own code page, and does not say which."""
    title = member.filename[:-4]
    if title.isascii() or member.flag_bits & 0x800:
        return title
    written = title.encode("cp437", "replace")
    return written.decode(find_encoding(written) or "cp437", "replace")


def read_shapefile(name: str, parts: Mapping[str, bytes], settings: DataSettings) -> RawTable:
    """`parts` holds the content of each of its files, by ending."""
    if lacking := [end for end in _NEEDED if end not in parts]:
        raise InputError(Note.of("shapefile_parts", table=name, parts=lacking))
    if not parts[".shp"].startswith(SHAPES):
        raise InputError(Note.of("damaged", table=name))
    with _scratch(name) as folder:
        for end in _NEEDED:
            (folder / f"map{end}").write_bytes(parts[end])
        features = _read_layer(str(folder / "map.shp"), encoding=_EVERY_BYTE)
    declared = settings.encoding or _code_page(parts.get(".cpg", b""))
    attributes, encoding = _decoded(name, features.attributes, declared)
    crs = parts.get(".prj", b"").decode("utf-8-sig", "replace").strip()
    dialect = Dialect(encoding=encoding)
    if declared is None and encoding not in ("ascii", "utf-8"):
        dialect = replace(dialect, notes=(Note.of("encoding_guessed", encoding=encoding),))
    return feature_table(name, Features(attributes, features.shapes, crs or None), dialect)


def _code_page(content: bytes) -> str | None:
    title = re.sub(r"^(ANSI|OEM)\s*", "", content.decode("ascii", "ignore").strip())
    with suppress(LookupError, ValueError):
        return codecs.lookup(f"cp{title}" if title.isdigit() else title).name
    return None


def _decoded(name: str, attributes: pd.DataFrame, encoding: str | None) -> tuple[pd.DataFrame, str]:
    """A shapefile cuts text off at a number of bytes, even in the middle of a letter, which is then left out."""
    textual = [title for title in attributes if pd.api.types.infer_dtype(attributes[title]) == "string"]
    texts = {*attributes, *(text for title in textual for text in attributes[title].dropna().unique())}
    written = {text: text.encode(_EVERY_BYTE) for text in sorted(map(str, texts))}
    encoding = encoding or _guess_encoding(list(written.values()))
    try:
        decoder = codecs.getincrementaldecoder(encoding)
        read = {text: decoder().decode(own) for text, own in written.items()}
    except LookupError:
        raise InputError(Note.of("unknown_encoding", table=name, encoding=encoding)) from None
    except (ValueError, AssertionError):
        raise InputError(Note.of("wrong_encoding", table=name, encoding=encoding)) from None
    for title in textual:
        attributes[title] = attributes[title].map(read)
    return attributes.rename(columns=read), encoding


def _guess_encoding(texts: list[bytes]) -> str:
    with suppress(UnicodeError):
        for text in texts:
            codecs.getincrementaldecoder("utf-8")().decode(text)
        return "utf-8"
    return find_encoding(b"\n".join(texts)) or _EVERY_BYTE


def _read_layer(path: str, **options: Any) -> Features:
    read = require("pyogrio.raw").read
    described, _ids, outlines, fields = read(path, force_2d=True, datetime_as_string=True, **options)
    attributes = pd.DataFrame(dict(enumerate(fields))).set_axis(list(described["fields"]), axis="columns")
    shapes = require("shapely").from_wkb(outlines, on_invalid="fix")
    return Features(attributes, shapes, described["crs"])


@contextmanager
def _scratch(name: str) -> Iterator[Path]:
    """A folder for the copy. GDAL's own messages are about that copy, and so are not passed on."""
    errors = require("pyogrio.errors")
    try:
        with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            yield Path(folder)
    except InputError:
        raise
    except (errors.DataSourceError, errors.DataLayerError, sqlite3.Error, ValueError):
        raise InputError(Note.of("bad_layer", table=name)) from None
