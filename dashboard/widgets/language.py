"""The switch between languages, and Streamlit's own words in the language chosen."""

import streamlit as st

from dashboard import assets
from dashboard.assets.streamlit_words import streamlit_words
from dashboard.session.language import switch_language
from dashboard.session.state import workspace
from engine.text import language
from engine.text.catalogue import ENGLISH, LANGUAGES

_SWITCH = "switch_language"


def language_switch() -> None:
    """A button in the top bar that names the next language, in that language."""
    codes = list(LANGUAGES)
    other = codes[(codes.index(language()) + 1) % len(codes)]
    st.html(assets.FOLDER / "language.css")
    with st.container(key="language", gap=None):
        st.button(LANGUAGES[other], key=_SWITCH, type="tertiary", on_click=_switch, args=(other,))
        if language() != ENGLISH or workspace().language:  # The page starts out in English.
            reword = st.components.v2.component("language", js=assets.asset("language.js"))
            reword(key="reword", data={"language": language(), "scopes": streamlit_words()})


def _switch(code: str) -> None:
    switch_language(code)
    # The browser knows a choice, and an open fold, by its label. Setting them again sends them under the new one.
    for key, value in st.session_state.to_dict().items():
        if key != _SWITCH and _is_choice(value):
            st.session_state[key] = value


def _is_choice(value: object) -> bool:
    """Buttons, uploaders and tables may not be set, and hold no such value."""
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_choice, value))
    return isinstance(value, str | int | float) and value is not False
