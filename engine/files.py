"""The one way in which a file is written: it ends up whole, or stays as it was."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import InputError, system_cause
from engine.text import _


def write_whole(path: Path, content: bytes, shown: Path | None = None) -> None:
    """Write beside the file and rename into its place. A link is followed, and permissions are kept.

    An error names the file as `shown`, if that is given.
    """
    with plain_write_errors(shown or path):
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(content)
            return
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(_("Cannot write {path}: it is read-only.", path=path))
        draft = target.with_name(f".{target.name[:50]}.{uuid.uuid4().hex[:8]}")
        try:
            with draft.open("xb") as file:
                with suppress(OSError):
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # A full disk may only show here.
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def plain_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(_("Cannot write {path}: {cause}.", path=path, cause=system_cause(error))) from None
