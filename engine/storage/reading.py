"""The files of a saved run, from its folder or from a zip of it. Nothing in them is trusted."""

import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
from pydantic import ValidationError

from engine.errors import InputError, system_cause
from engine.settings.wrong_values import describe
from engine.storage import format as stored
from engine.text import _, joined

MAX_ZIP_BYTES = 4 << 30


_DAMAGE = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
    pa.ArrowException,
)


Reader = Callable[[str], bytes]


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Whatever goes wrong with a file becomes a message that names it."""
    try:
        yield
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(_("{name} is damaged. {cause}", name=name, cause=describe(error))) from None
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.errno:
            raise InputError(_("Cannot read {name}: {cause}.", name=name, cause=system_cause(error))) from None
        raise InputError(_("{name} is missing, changed or damaged.", name=name)) from None


def folder_reader(folder: Path) -> Reader:
    def read(name: str) -> bytes:
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise InputError(_("{name} is a link to a place outside it.", name=name))
        return (folder / name).read_bytes()

    return read


def zip_reader(archive: zipfile.ZipFile) -> Reader:
    """Members are read in place and never unpacked, so their names cannot reach the disk."""
    manifests = [PurePosixPath(name) for name in archive.namelist() if PurePosixPath(name).name == stored.MANIFEST]
    if len(manifests) != 1:
        raise InputError(_("It holds several runs.") if manifests else _("It has no {name}.", name=stored.MANIFEST))
    if sum(member.file_size for member in archive.infolist()) > MAX_ZIP_BYTES:
        raise InputError(_("Unpacked, it is over the limit of {limit} GB.", limit=MAX_ZIP_BYTES >> 30))
    return lambda name: archive.read(str(manifests[0].parent / name))


def read_manifest(read: Reader) -> stored.Manifest:
    with naming(stored.MANIFEST):
        content = json.loads(read(stored.MANIFEST))
        if content["format"] not in (1, stored.FORMAT):
            formats = {"found": str(content["format"])[:20], "known": joined(["1", str(stored.FORMAT)])}
            raise InputError(
                _("It has format {found}, and this release reads formats {known}. Please upgrade.", **formats)
            )
        manifest = stored.MANIFEST_JSON.validate_python(
            stored.from_format_1(content) if content["format"] == 1 else content
        )
        names = {tuple(variable.name for variable in scale.variables) for scale in manifest.scales}
        if len(names) != 1 or not re.fullmatch("[0-9a-f]{32}", manifest.id):
            raise ValueError
        return manifest


def stored_id(folder: Path) -> object:
    with suppress(OSError, *_DAMAGE):
        return json.loads((folder / stored.MANIFEST).read_bytes())["id"]
    return None


def read_json(read: Reader, name: str, validate: Callable[[Any], Any]) -> Any:
    with suppress(OSError, *_DAMAGE):
        return validate(json.loads(read(name)))
    return None
