"""Saving, opening, merging and migrating runs."""

from engine.storage.deleting import delete_run
from engine.storage.listing import SavedRun, list_runs
from engine.storage.opening import open_run
from engine.storage.store import add_to_run, check_destination, edit_presentation, edit_scenarios, edit_stakes, save_run
from engine.storage.work import read_presentation, read_scenarios
from engine.storage.writing import zip_run

__all__ = [
    "SavedRun",
    "add_to_run",
    "check_destination",
    "delete_run",
    "edit_presentation",
    "edit_scenarios",
    "edit_stakes",
    "list_runs",
    "open_run",
    "read_presentation",
    "read_scenarios",
    "save_run",
    "zip_run",
]
