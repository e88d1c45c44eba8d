"""The verdicts as they stand while the checks are running."""

from typing import TYPE_CHECKING

import streamlit as st

from dashboard.session.state import workspace
from dashboard.widgets.results import result_table
from dashboard.widgets.text import message
from engine.narrative.so_far import COLUMNS, so_far_headline

if TYPE_CHECKING:
    from engine.runs import Run

POLL_SECONDS = 2


def verdicts_so_far(run: "Run") -> None:
    if workspace().busy:
        _follow(run)


@st.fragment(run_every=POLL_SECONDS)
def _follow(run: "Run") -> None:
    job = workspace().job
    so_far = job and job.progress.so_far
    if so_far and so_far.learned is run.learned and len(so_far.verdicts):
        message(so_far_headline(so_far))
        result_table(so_far.verdicts[COLUMNS], "verdicts_not_final")
