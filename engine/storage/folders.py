"""Locking a run's folder, and putting a new one in its place without losing the user's own files."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import InputError, system_cause
from engine.files import plain_write_errors, write_whole
from engine.storage import format as stored
from engine.text import _


def previous_folder(folder: Path) -> Path:
    """Where an old run waits for the instant in which a new one takes its place."""
    return _beside(folder, "previous")


def _beside(folder: Path, purpose: str) -> Path:
    return folder.with_name(f".{folder.name}.{purpose}")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder against other threads and processes, and mend what a killed save left."""
    from filelock import FileLock  # Slow to import, and a question needs no lock.

    folder = folder.resolve()
    with plain_write_errors(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Beside the folder, since that may be replaced; and where it cannot be, inside.
        home = folder.parent if os.access(folder.parent, os.W_OK) else folder
        lock = home / f".{folder.name}.lock"
        with FileLock(lock):
            try:
                if previous_folder(folder).is_dir() and not (folder.exists() and any(folder.iterdir())):
                    with suppress(FileNotFoundError):
                        folder.rmdir()
                    previous_folder(folder).rename(folder)
                for leftover in ("draft", "old"):
                    _remove(_beside(folder, leftover))
                yield
            finally:
                with suppress(OSError):  # filelock notices a lock file that was removed while it waited.
                    lock.unlink()


def replace_folder(folder: Path, files: Iterable[tuple[str, bytes]], same_run: bool) -> None:
    """Under the lock: write a whole new folder beside the old one, and swap the two."""
    draft, previous = _beside(folder, "draft"), previous_folder(folder)
    try:
        for name, content in files:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(draft / name, content, shown=folder / name)
        for old in (previous, folder):
            if old.is_dir():
                _carry_over(old, draft, same_run and old == folder)
        if same_run and (folder / stored.MANIFEST).is_file():  # Its time says when the run was learned.
            learned = (folder / stored.MANIFEST).stat()
            with suppress(OSError):
                os.utime(draft / stored.MANIFEST, ns=(learned.st_atime_ns, learned.st_mtime_ns))
        _swap(folder, draft)
    finally:
        _remove(draft)


def _carry_over(folder: Path, draft: Path, keep_reports: bool) -> None:
    """Whatever the user has put anywhere in the old run's folder stays."""

    def ours(path: Path) -> bool:
        name = path.relative_to(folder).as_posix()
        if path.parent == folder and name.startswith("scale_") and any(path.glob("*.parquet")):
            return all(map(ours, path.iterdir()))
        return bool(stored.OWN_FILE.fullmatch(name) or (not keep_reports and stored.REPORT_FILE.fullmatch(name)))

    def left_behind(directory: str, names: list[str]) -> list[str]:
        return [name for name in names if ours(Path(directory, name))]

    shutil.copytree(folder, draft, symlinks=True, ignore=left_behind, dirs_exist_ok=True)


def _swap(folder: Path, draft: Path) -> None:
    previous = previous_folder(folder)
    if previous.exists():  # Left by a save that was killed just before its end. Its files are in the draft now.
        _remove(previous.rename(_beside(folder, "old")))
    try:
        if folder.exists():
            folder.rename(previous)
        draft.rename(folder)
    except OSError as error:
        with suppress(OSError):
            previous.rename(folder)
        message = _(
            "Cannot replace {folder}: {cause}. If one of its files is open in another program, close it and try again.",
            folder=folder,
            cause=system_cause(error),
        )
        raise InputError(message) from None
    with suppress(OSError):  # Half removed, it must not be taken for the run.
        _remove(previous.rename(_beside(folder, "old")))


def _remove(folder: Path) -> None:
    """Remove a folder of our own making, even if it took on read-only permissions."""
    if folder.is_symlink():
        return
    for parent, _folders, files in os.walk(folder):
        for path in (Path(parent), *(Path(parent, name) for name in files if os.name == "nt")):
            with suppress(OSError):
                path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
