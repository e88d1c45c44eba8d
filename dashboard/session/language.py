"""The language of a tab: its switch's or its address's, else that of `--language`, else the browser's."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.server import hosting
from dashboard.session.state import workspace
from engine.text.catalogue import ENGLISH, LANGUAGES, follow_language, hold_language

_KEY = "tab_language"


def settle_language() -> None:
    """Before anything is worded."""
    follow_language(_language_of_thread)
    if _KEY not in st.session_state:
        space = workspace()
        if st.query_params.get("language") in LANGUAGES:
            space.language = st.query_params["language"]
        browser = str(st.context.locale).partition("-")[0].lower()
        usual = hosting.site.language or (browser if browser in LANGUAGES else ENGLISH)
        st.session_state[_KEY] = space.language or usual
    hold_language(st.session_state[_KEY])


def switch_language(code: str) -> None:
    st.session_state[_KEY] = workspace().language = code
    hold_language(code)


def _language_of_thread() -> str:
    """Callbacks and fragments run in a new thread, before the app's script or without it."""
    if get_script_run_ctx(suppress_warning=True) is None:
        return hosting.site.language or ENGLISH
    code: str = st.session_state.get(_KEY, ENGLISH)
    hold_language(code)
    return code
