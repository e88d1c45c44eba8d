"""Where data come from: the samples, uploads, and the served folder."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

import engine
from dashboard import navigation
from dashboard.session import intake
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.setup.controls import action, bound, upload
from dashboard.widgets.text import label, message, note, plain_errors
from engine.settings import Settings
from engine.text import _, listed, ngettext
from sample_data import SAMPLES

if TYPE_CHECKING:
    from engine.data.read.files import Upload

MOST_LISTED = 2_000


def source_chooser() -> None:
    if st.session_state.pop("network_imported", False):
        navigation.go("inference")
    for place, (name, sample) in zip(st.columns(len(SAMPLES), border=True), SAMPLES.items(), strict=True):
        with place:
            with st.container(height="stretch", gap="xsmall"):
                label(_(sample.title))
                st.text(_(sample.question))
                note(_(sample.credit))
            action(_("Open this sample"), f"sample_{name}", partial(_open, sample.path), width="stretch")
    uploads, folder = st.columns(2, border=True)
    with uploads:
        label(_("Upload your own"))
        note(_("CSV, text, Excel, ODS, Parquet, SPSS, Stata or a network file. Several tables are one scale each."))
        note(_("Maps: GeoTIFFs (one a variable), a GeoPackage, GeoJSON or a shapefile."))
        upload(_("Tables"), "tables", _open_uploads, accept_multiple_files=True, label_visibility="collapsed")
        _waiting_settings()
    with folder, plain_errors():
        label(_("Or look in this dashboard's folder"))
        _folder_scan()


def way_back() -> None:
    """To the data, with all their settings, that other data or a saved run took the place of."""
    space = workspace()
    earlier = space.set_aside
    if earlier and earlier.study and earlier.source is not space.source:
        action(_("Back to the data you had"), "earlier_data", partial(space.swap_in, earlier), icon=":material/undo:")


def _open(origin: "Path | Sequence[Upload]") -> None:
    st.session_state["choosing_data"] = False
    intake.open_data(workspace(), origin)


def _open_uploads(files: "Sequence[Upload]") -> None:
    from engine.formats import is_network_file

    given = [file for file in files if _is_settings_file(file)]
    tables = [file for file in files if not _is_settings_file(file)]
    if len(given) > 1:
        raise engine.InputError(
            _("Give one settings file at a time, not {files}.", files=listed(f.name for f in given))
        )
    if given:
        settings = Settings.from_json(given[0].getvalue(), given[0].name)
        workspace().choices["settings_file"] = intake.SettingsFile(given[0].name, settings)
    if len(tables) == 1 and is_network_file(tables[0].name):
        workspace().import_network(tables[0].name, tables[0].getvalue())
        st.session_state["network_imported"] = True
    elif tables:
        _open(tables)


def _is_settings_file(file: "Upload") -> bool:
    from engine.data.read.geojson import is_geojson

    if not file.name.lower().endswith(".json"):
        return False
    return not is_geojson(file.getvalue()) and not file.getvalue().lstrip().startswith(b"[")


def _waiting_settings() -> None:
    """A settings file that came alone may be meant for the data at hand or for the next, so the user says which."""
    space = workspace()
    given: intake.SettingsFile | None = space.choices.get("settings_file")
    if given is None:
        return

    def use_now() -> None:
        intake.adopt(space, given.settings)
        del space.choices["settings_file"]
        st.session_state["choosing_data"] = False
        space.tell(_("The settings of {file} are in use.", file=given.name), "success")

    message(_("{file} holds settings. They will be used for the data that you open next.", file=given.name))
    with st.container(horizontal=True):
        if space.study:
            action(_("Use them on the data you have"), "use_settings", use_now, "waiting_settings")
        action(_("Discard them"), "drop_settings", lambda: space.choices.pop("settings_file", None), "waiting_settings")
    show_notices("waiting_settings")


def _folder_scan() -> None:
    space = workspace()
    note(_("It finds tables and maps, folders of them, and batches from a spatial pipeline."))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        under = st.text_input(_("Subfolder"), key="subfolder", placeholder=_("All of it"), label_visibility="collapsed")
        action(_("Scan"), "scan", partial(_scan, under or "."), icon=":material/search:")
    found: dict[str, Path] | None = space.choices.get("scanned")
    if found:
        hint = ngettext("{count} found: choose it", "{count:,} found: choose one", len(found))
        more = {"options": list(found), "placeholder": hint, "index": None, "label_visibility": "collapsed"}
        bound(st.selectbox, _("Found"), "found", None, lambda name: _open(found[name]) if name else None, **more)
    elif found is not None:
        note(_("No table was found there. To work in another folder, start Bayescape with its name: bayescape FOLDER"))


def _scan(under: str) -> None:
    from engine.data.read.folders import find_sources

    space = workspace()
    files = space.files
    root = files.folder if under == "." else files.confine(under)
    if not root.is_dir():
        raise engine.InputError(_("There is no folder called {folder} here.", folder=under))
    allowed = [(path, what) for path, what in find_sources(root).items() if files.allows(path)][:MOST_LISTED]
    space.choices["scanned"] = {f"{_relative(path, files.folder)} ({what})": path for path, what in allowed}


def _relative(path: Path, folder: Path) -> str:
    return f"{folder.name}/" if path == folder else path.relative_to(folder).as_posix()
