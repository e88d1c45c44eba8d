"""Choosing the scale to look at."""

from collections.abc import Sequence

import streamlit as st

from dashboard.state import workspace


def scale_picker(scales: Sequence[str], key: str = "scale") -> str:
    """The chosen scale, which follows the visitor from page to page. With one scale, nothing is drawn."""
    if len(scales) == 1:
        return scales[0]
    choices = workspace().choices
    st.session_state[key] = choices["scale"] if choices.get("scale") in scales else scales[0]
    return st.selectbox(
        "Scale", scales, key=key, width=220, on_change=lambda: choices.update(scale=st.session_state[key])
    )
