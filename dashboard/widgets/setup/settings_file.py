"""Saving all settings as a file, and loading one."""

from typing import TYPE_CHECKING

import streamlit as st

from dashboard.session import effective, intake
from dashboard.session.state import workspace
from dashboard.widgets.setup.controls import upload
from dashboard.widgets.tables import download
from dashboard.widgets.text import note
from engine.settings import Settings
from engine.text import _

if TYPE_CHECKING:
    from engine.data.read.files import Upload


def save_and_load() -> None:
    with st.popover(_("Save settings"), icon=":material/save:", key="saving_settings"):
        note(_("The file holds what you set here and on the Data page. To repeat it on new data without clicking:"))
        st.code("bayescape learn DATA --settings settings.json --out RUN", language=None, wrap_lines=True)
        download("settings.json", effective.for_learning(workspace()).to_json, "settings.json", key="save_settings")
    with st.popover(_("Load settings"), icon=":material/folder_open:", key="loading_settings"):
        note(_("They replace what you have set here and on the Data page."))
        upload(_("Settings file"), "settings_file", _load, type="json", label_visibility="collapsed", width=420)


def _load(file: "Upload") -> None:
    intake.adopt(workspace(), Settings.from_json(file.getvalue(), file.name))
    workspace().tell(_("The settings of {file} are in use.", file=file.name), "success", "settings_file")
