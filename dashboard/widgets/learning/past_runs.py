"""Saved runs: listing, reopening, naming, deleting, downloading and uploading them."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

import streamlit as st

from dashboard import navigation
from dashboard.session import past
from dashboard.session.keeping import kept_networks
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.learning.run_words import choices_of, size_of
from dashboard.widgets.setup.controls import action, bound, upload
from dashboard.widgets.tables import download
from dashboard.widgets.text import label, note
from engine.data.read.files import Upload, read_bytes
from engine.runs import Run
from engine.storage import SavedRun, list_runs, open_run, zip_run
from engine.text import _, quoted

RECENT = 6
LONGEST_NAME = 80


def saved_runs() -> list[SavedRun]:
    """This visitor's runs, newest first. They are read again only when their folder has changed."""
    files = workspace().files
    if not files.allows(files.runs) or not files.runs.is_dir():
        return []
    found = workspace().remember("saved runs", files.runs.stat().st_mtime_ns, lambda: list_runs(files.runs))
    return [saved for saved in found if files.allows(saved.folder)]


def past_runs() -> None:
    space, runs = workspace(), saved_runs()
    listing, opening = st.columns([3, 1], gap="large")
    with listing:
        if not runs and not space.run:
            note(_("Every run is saved, and will be listed here."))
        everything = len(runs) > RECENT and st.toggle(_("Show all {count:,}", count=len(runs)), key="all_runs")
        show_notices("past_runs")
        for saved in runs if everything else runs[:RECENT]:
            with st.container(key=f"run_{saved.manifest.id}_{saved.folder.name}", gap="xsmall"):
                _row(saved, runs)
        if (run := space.run) and space.run_folder not in [saved.folder for saved in runs]:
            with st.container(horizontal=True, vertical_alignment="center"):
                label(_("The run shown") if space.run_folder else _("The run shown, which is not saved"))
                if space.run_folder is None:
                    action(_("Save it"), "save_shown", partial(past.save_shown, space), disabled=space.busy)
                _downloads(lambda: run, "run", any(map(run.has_map, run.scales)))
        network_files()
    with opening:
        upload(_("Open a run from a zip file"), "run_zip", _open_upload, type="zip", disabled=space.busy)


def _row(saved: SavedRun, runs: list[SavedRun]) -> None:
    space, folder = workspace(), saved.folder
    files, current, place = space.files, folder == space.run_folder, f"run_{folder.name}"
    words, buttons = st.columns(2, vertical_alignment="center")
    with words, st.container(gap=None):
        label(saved.name)
        note(f"{choices_of(saved, runs)}\n{size_of(saved)}")
    with buttons, st.container(horizontal=True, gap="xsmall"):
        title = _("Showing") if current else _("Open")
        action(
            title, f"open_{folder.name}", partial(space.open, folder), place, disabled=current or space.busy, width=90
        )
        _downloads(lambda: open_run(files.confine(folder)), folder.name, saved.has_map)
        with st.popover(_("Name"), icon=":material/edit:", key=f"naming_{folder.name}"):
            more = {"placeholder": saved.manifest.name, "max_chars": LONGEST_NAME, "width": 320}
            rename = partial(past.rename, space, saved)
            bound(st.text_input, _("A name for this run"), f"name_{folder.name}", saved.own_name, rename, **more)
        with st.popover(_("Delete"), icon=":material/delete:", key=f"deleting_{folder.name}", disabled=space.busy):
            label(_("Delete {run}, of {time:%Y-%m-%d %H:%M:%S}?", run=quoted(saved.name), time=saved.saved))
            note(_("Its checks and scenarios go with it. Your data files are not touched."))
            delete = partial(past.delete, space, saved, "past_runs")
            action(_("Delete for good"), f"delete_{folder.name}", delete, place, type="primary", disabled=space.busy)
    show_notices(place)


def _downloads(run: Callable[[], Run], name: str, has_map: bool) -> None:
    with st.popover(_("Download"), icon=":material/download:", key=f"downloading_{name}"):
        without_rows = f"{name}-without-rows.zip"
        download(_("Without rows"), lambda: zip_run(run().without_rows()), without_rows, f"counts_{name}")
        note(_("It answers every question, and is the one to pass on."))
        if has_map:
            download(_("With maps"), lambda: zip_run(run().without_rows(maps=True)), f"{name}-maps.zip", f"maps_{name}")
            note(_("A copy with maps holds each row's position and states, but not its numbers."))
        download(_("With rows"), lambda: zip_run(run()), f"{name}.zip", f"zip_{name}")
        note(_("It holds your data's values."))


def network_files() -> None:
    """The network files opened before, each of which still has its scenarios."""
    if files := kept_networks(workspace().files):
        title = _("Network files opened before")
        if file := st.selectbox(title, files, None, format_func=_describe_file, key="kept_network", width=420):
            del st.session_state["kept_network"]
            workspace().import_network(file.name, read_bytes(file))
            navigation.go("inference")


def _describe_file(file: Path) -> str:
    return f"{file.name} · {datetime.fromtimestamp(file.stat().st_mtime):%Y-%m-%d %H:%M:%S}"


def _open_upload(file: Upload) -> None:
    workspace().keep(open_run(Path(file.name), file.getvalue()))
