"""What only the browser knows: how wide its window is."""

import streamlit as st

NARROW = 768  # In pixels. Streamlit folds its menu away at the same width.
REPORTER = 'export default ({ setStateValue }) => setStateValue("width", innerWidth);'


def is_narrow() -> bool:
    """The page ends here until the browser has answered, and is then drawn again."""
    reporter = st.components.v2.component("screen", js=REPORTER)
    width = reporter(key="screen", on_width_change=lambda: None).get("width")
    if not isinstance(width, int):
        st.stop()
    return width < NARROW
