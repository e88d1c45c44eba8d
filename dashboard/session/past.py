"""Naming and deleting a visitor's saved runs."""

from pathlib import Path

from dashboard.session.keeping import keep_run
from dashboard.session.workspace import Workspace
from engine import InputError
from engine.storage import SavedRun, delete_run, edit_presentation
from engine.text import _, quoted


def rename(space: Workspace, saved: SavedRun, name: str) -> None:
    """With no name, the run goes by that of its data again."""
    edit_presentation(_own_folder(space, saved), lambda own: own.but(name=" ".join(name.split())), saved.manifest.id)


def delete(space: Workspace, saved: SavedRun, place: str) -> None:
    """A tab that shows the run goes on showing it, as one that is not saved. The outcome is told at `place`."""
    folder = _own_folder(space, saved)
    if space.busy:
        raise InputError(_("A job is still running. Wait for it, or cancel it, and then delete the run."))
    if delete_run(folder, saved.manifest.id):
        space.tell(_("{run} was deleted.", run=quoted(saved.name)), "success", place)
    else:
        kept = _("{run} was deleted. Your own files are still in {folder}.", run=quoted(saved.name), folder=folder.name)
        space.tell(kept, "success", place)
    if space.run_folder == folder:
        space.run_folder = None


def save_shown(space: Workspace) -> None:
    if space.run:
        space.show(keep_run(space.files, space.run))


def _own_folder(space: Workspace, saved: SavedRun) -> Path:
    """A read-only dashboard has no files, and a visitor has only the runs that are listed for them."""
    files = space.files
    if saved.folder.parent != files.runs or not files.allows(saved.folder):
        raise InputError(_("{path} is not one of your runs.", path=saved.folder.name))
    return saved.folder
