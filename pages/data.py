"""Choose data, see how they were understood, and go on to learn."""

import streamlit as st

from dashboard.session import intake
from dashboard.session.state import workspace
from dashboard.widgets.frame import open_tab
from dashboard.widgets.setup.controls import action
from dashboard.widgets.setup.sources import source_chooser, way_back
from dashboard.widgets.text import headline, note
from engine.text import _

space = workspace()
waiting = intake.unsettled(space)

if waiting is None and (space.study is None or st.session_state.get("choosing_data")):
    headline(
        _("Find out what depends on what in your data"),
        _("Open a sample or a table of your own. One more click learns a network that answers what-if questions."),
    )
    if space.study:
        action(_("Keep the data you have"), "keep_data", lambda: st.session_state.update(choosing_data=False))
    else:
        way_back()
    source_chooser()
    st.stop()

# These import pandas and numba, for which the first screen should not wait.
from dashboard.widgets.setup import blanks, formulas, reading, scales, summary, variables, weights  # noqa: E402

if waiting:
    reading.unsettled_panel(waiting)
elif space.study:
    summary.study_summary(space.study)
    if source := intake.read_files(space):
        reading.batch_picker(source.origin)
    titles = {
        "variables": _("Variables"),
        "blanks": _("Blanks"),
        "formulas": _("Filter and derive"),
        "scales": _("Scales"),
        "weights": _("Weights"),
        "reading": _("How it was read"),
        "changes": _("What was changed"),
    }
    if not blanks.has_blanks(space.study):
        del titles["blanks"]
    shown, tab = open_tab("data_tab", titles)
    with tab:
        match shown:
            case "variables":
                variables.variables_panel(space.study)
            case "blanks":
                blanks.blanks_panel(space.study)
            case "formulas":
                formulas.formulas_panel(space.study)
            case "scales":
                scales.scales_panel(space.study)
            case "weights":
                weights.weights_panel(space.study)
            case "reading" if source:
                reading.reading_panel(source)
            case "reading":
                note(_(summary.FROM_A_RUN))
            case _:
                summary.decisions_panel()
