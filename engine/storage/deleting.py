"""Deleting a saved run, and nothing else."""

from contextlib import suppress
from pathlib import Path

from engine.errors import InputError, system_cause
from engine.storage import format as stored
from engine.storage.folders import locked
from engine.storage.reading import stored_id
from engine.text import _


def delete_run(folder: Path, run_id: str) -> bool:
    """Remove the files that Bayescape wrote for a run. Whatever else is in its folder stays, and no link is followed.

    Args:
        folder: The run's folder. It is no error if the run has gone already.
        run_id: The run that is expected there. Another is not deleted.

    Returns:
        Whether the folder is gone, as it is unless it holds other files.

    Example:
        delete_run(Path("runs/first"), engine.open_run("runs/first").id)
    """
    if _is_link(folder):
        raise InputError(_("{folder} is a link to a run that is kept elsewhere. Delete it there.", folder=folder.name))
    with locked(folder):
        if not (folder / stored.MANIFEST).is_file():
            return not folder.exists()
        if stored_id(folder) != run_id:
            raise InputError(_("{folder} now holds another run, so nothing was deleted.", folder=folder.name))
        scales = [own for own in folder.glob("scale_*") if own.is_dir() and not _is_link(own)]
        files = [file for place in (*scales, folder) for file in place.iterdir() if _is_own(file, folder)]
        # The manifest goes last: if a file cannot be removed, the run is still listed and can be deleted again.
        for file in sorted(
            files, key=lambda file: (file.suffix in (".json", ".parquet"), file.name == stored.MANIFEST)
        ):
            try:
                file.unlink()
            except OSError as error:
                raise InputError(_("Cannot delete {path}: {cause}.", path=file, cause=system_cause(error))) from None
        for place in (*scales, folder):
            with suppress(OSError):
                place.rmdir()
        return not folder.exists()


def is_deleted(folder: Path) -> bool:
    """Whether a folder no longer holds a run. A save that is replacing it at this moment is waited for."""
    manifest = folder / stored.MANIFEST
    with suppress(InputError, OSError):
        if not manifest.is_file():
            with locked(folder):
                return not manifest.is_file()
    return False


def _is_link(folder: Path) -> bool:
    """Or a Windows junction, which only its real path gives away."""
    return folder.resolve() != folder.parent.resolve() / folder.name


def _is_own(file: Path, folder: Path) -> bool:
    name = file.relative_to(folder).as_posix()
    return not file.is_dir() and bool(stored.OWN_FILE.fullmatch(name) or stored.REPORT_FILE.fullmatch(name))
