"""Giving variables short names."""

from collections.abc import Sequence

import streamlit as st

from dashboard.session.state import workspace
from dashboard.widgets.text import note, plain_errors
from engine.text import _

MOST_OFFERED = 60
LONGEST = 60


def short_names_dialog(offered: Sequence[str], variables: Sequence[str]) -> None:
    """A form for the first of the `offered` variables. No name may be taken that another of `variables` has."""
    st.dialog(_("Short names"), width="medium")(_form)(offered[:MOST_OFFERED], variables)


def _form(offered: Sequence[str], variables: Sequence[str]) -> None:
    space = workspace()
    saved = space.presentation.short_names
    note(
        _("They are shown in place of the names, and saved with the network. Sentences and tables keep the full ones.")
    )
    with st.form("short_names", border=False):
        typed = {}
        with st.container(height=360, border=False, gap="xsmall"):
            for name in offered:
                number = variables.index(name) + 1
                left, right = st.columns([3, 2], vertical_alignment="center")
                with left:
                    note(name)
                typed[name] = right.text_input(
                    _("Short name of variable {number}", number=number),
                    saved.get(name, ""),
                    max_chars=LONGEST,
                    key=f"short_name_{number}",
                    label_visibility="collapsed",
                )
        if st.form_submit_button(_("Save"), type="primary", key="save_short_names"):
            changed = {name: short for name, short in typed.items() if short != saved.get(name, "")}
            with plain_errors():
                space.edit_presentation(lambda now: now.with_short_names(changed, variables))
                st.rerun()
