"""How much each variable tells about one target, scale by scale."""

import streamlit as st

from dashboard.figures.drivers import drivers_plot
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.results import variable_picker
from dashboard.widgets.tables import percent_column, table
from dashboard.widgets.text import label, note
from dashboard.widgets.whatif.question import question_about
from engine.inference import Scenario, drivers
from engine.inference.wording import with_labels
from engine.narrative.drivers import (
    describe_direction,
    drivers_headline,
    drivers_note,
    leading,
    networks_of,
    variables_of,
)
from engine.runs import Run
from engine.text import _


def drivers_by_scale(run: Run) -> None:
    target, asked = variable_picker(run, "drivers_target", _("Target")), question_about(run)
    about = Scenario(target=target, state=asked.state if target == asked.target else None, scale=asked.scale)
    found = workspace().remember("drivers", (run, about), lambda: drivers(networks_of(run), about))
    label(drivers_headline(found, target))
    variables = variables_of(run)
    chart(
        drivers_plot(leading(found), run.scales, variables),
        "drivers",
        _("How much each variable tells about the target"),
    )
    note(drivers_note(run, about))
    number = st.column_config.NumberColumn
    columns = {
        "scale": _("Scale") if len(run.scales) > 1 else None,
        "variable": _("Variable"),
        "rows": None,
        "information": number(_("Information (bits)"), format="%.3f"),
        "information_low": number(_("90% from"), format="%.3f"),
        "information_high": number(_("90% to"), format="%.3f"),
        "variance_reduction": percent_column(_("Variance reduction")),
        "variance_reduction_low": percent_column(_("90% from")),
        "variance_reduction_high": percent_column(_("90% to")),
        "direction": _("Direction"),
        "highest_state": _("Target is highest at"),
    }
    worded = found.assign(
        direction=[describe_direction(row) for row in with_labels(found, variables).to_dict("records")]
    )
    table(
        worded,
        "drivers_by_scale",
        variables=variables,
        columns=columns | {name: None for name in columns if found[name].isna().all()},
    )
