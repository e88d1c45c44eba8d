"""Adding a file of cases to the run, and what that changed."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

import engine
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.learning.revisions import revise_in_place
from dashboard.widgets.results import result_table
from dashboard.widgets.text import label, message, note
from engine.narrative.knowledge import describe_misfit, update_headline
from engine.text import _

if TYPE_CHECKING:
    from engine.model.update import Update
    from engine.runs import Run


def new_cases(run: "Run", scale: str) -> None:
    updates = [own for own in run.updates if own.scale == scale]
    if updates:
        _show(run, updates[-1])
        for earlier in reversed(updates[:-1]):
            note(update_headline(run, earlier))
    if run.values is None:
        note(_("Adding cases needs the run's rows and their values, which this run does not hold."))
    elif not workspace().read_only:
        _add(run)


def _add(run: "Run") -> None:
    label(_("Add cases to the same graph and states"))
    if len(run.scales) > 1 and not run.settings.split_by:
        note(_("Give one file for each scale that has new cases, named as its scale is."))
    files = st.file_uploader(
        _("New cases"), key=f"new_cases_{run.id}", accept_multiple_files=True, label_visibility="collapsed"
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        meaning = _("At 50, each earlier case counts as half a case. At 0, all count alike.")
        fading = st.slider(_("Fade the earlier cases by (%)"), 0, 95, 0, 5, key="fading", help=meaning, width=320)
        pressed = st.button(
            _("Add these cases"), key="add_cases", type="primary", disabled=not files or workspace().busy
        )
    title = _("Adding the new cases")
    show_notices(title)
    if pressed:
        revise_in_place(title, run, partial(engine.update, run, list(files), fading / 100))


def _show(run: "Run", update: "Update") -> None:
    label(update_headline(run, update))
    if update.misfits:
        message("\n".join(describe_misfit(own, run.network(update.scale)) for own in update.misfits), "warning")
    if update.notes:
        message("\n".join(map(str, update.notes)))
    note(_("What moved: for each variable, the state whose overall chance changed most."))
    result_table(pd.DataFrame(update.moves), "moves", variables=run.network(update.scale).variables)
