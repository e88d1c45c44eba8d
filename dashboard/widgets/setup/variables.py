"""The list of columns with a switch for each, and one column's picture."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.figures.columns import distribution
from dashboard.server import preparing
from dashboard.session import effective, intake
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.frame import show_notices
from dashboard.widgets.scales import chosen_scale, scale_picker
from dashboard.widgets.setup.column import FOUND_TYPES, ROLES, column_settings
from dashboard.widgets.setup.controls import action, bound, guarded
from dashboard.widgets.text import note, plain_errors, translated
from dashboard.widgets.wrapping import wrapped
from engine.data import Study, Variable
from engine.data.columns.column import Column
from engine.data.profile import describe_columns
from engine.text import _, pgettext
from engine.text.phrases import listed

MOST_STATES_NAMED = 12


def variables_panel(study: Study) -> None:
    listing, detail = st.columns([5, 3], gap="medium")
    with detail:
        with st.container(horizontal=True):
            remembered = workspace().choices.get("column")
            name = remembered if remembered in study.candidates else study.variables[0]
            remember = lambda name: workspace().choices.update(column=name)  # noqa: E731
            bound(st.selectbox, _("Look at a column"), "column", name, remember, options=study.candidates)
            scale_picker(study.scales, width=130)
        column = study.tables[chosen_scale(study.scales)][name]
        picture = st.container()
        _missing_codes_notice(name, column)
        with st.expander(_("Settings for this column")):
            column_settings(study, name, column)
    with listing:
        _switches(study)
        for absent in study.advice.keys() - set(study.candidates):
            note(f"{absent}: {study.advice[absent]}")
    with picture:  # Last, because choosing the states of a long table takes seconds.
        column_picture(study, name, "column_picture", 190)


def column_picture(study: Study, name: str, key: str, height: int) -> None:
    """The column's distribution, and under it the states that it will have."""
    scale = chosen_scale(study.scales)
    variable: Variable | None = None
    waiting = _("Choosing the states")
    if preparing.compiling.is_set():
        waiting = _("Bayescape is still preparing its code for this machine. Only the first launch is slow.")
    with plain_errors(), st.spinner(waiting):
        table = effective.encoded(workspace()).tables.get(scale)
        variable = table.variables[table.names.index(name)] if table and name in table.names else None
    draw = partial(distribution, study.tables[scale][name], variable, height)
    chart(
        workspace().remember(key, (study, scale, name, variable), draw),
        key,
        _("The distribution of {column}", column=name),
    )
    if variable:
        more = len(variable.states) - MOST_STATES_NAMED
        rest = [_("and {count:,} more", count=more)] if more > 0 else []
        note("  ·  ".join([*variable.labels[:MOST_STATES_NAMED], *rest]))
    elif name in study.left_out:
        note(str(study.left_out[name]))


def _switches(study: Study) -> None:
    space = workspace()
    scale = chosen_scale(study.scales)
    frame = space.remember(
        "columns", (study, scale, space.settings.columns), lambda: describe_columns(study, scale, space.settings)
    )

    def edits(key: str) -> dict[str, bool]:
        rows = st.session_state.get(key, {}).get("edited_rows", {})
        return {study.candidates[int(row)]: edit["use"] for row, edit in rows.items() if int(row) < len(frame)}

    # The editor keeps its ticks, and its scroll position, under its key. It gets a new key when they are out of date.
    turn, candidates = st.session_state.get("switches_turn", (0, study.candidates))
    ticks = edits(f"switches_{turn}")
    turn += candidates != study.candidates or any(use != (name in study.variables) for name, use in ticks.items())
    st.session_state["switches_turn"] = turn, study.candidates
    key = f"switches_{turn}"
    show_notices("switches")
    with_roles = (frame["role"] != "other").any()
    shown = frame.round({"blank": 3}).replace({"type": translated(FOUND_TYPES), "role": translated(ROLES)})
    columns = {
        "use": st.column_config.CheckboxColumn(_("Use"), width=58),
        "column": st.column_config.TextColumn(_("Column"), width=100),
        "type": st.column_config.TextColumn(_("Type"), width=72),
        "role": st.column_config.TextColumn(_("Role"), width=72) if with_roles else None,
        "blank": st.column_config.NumberColumn(_("Blank"), format="percent", step=0.001, width=56),
        "values": None,
        "distribution": st.column_config.BarChartColumn(
            pgettext("of values", "Spread"), y_min=0, width=70, color="blue"
        ),
        "note": st.column_config.TextColumn(_("Note"), width=60),
    }
    layout: dict[str, Any] = {"height": min(len(frame), 15) * 28 + 37, "row_height": 28}
    st.data_editor(
        shown,
        key=key,
        on_change=guarded("switches", lambda: intake.switch_variables(space, edits(key))),
        hide_index=True,
        disabled=[name for name in frame.columns if name != "use"],
        **layout | wrapped(shown, columns, room=780),
    )


def _missing_codes_notice(name: str, column: Column) -> None:
    space = workspace()
    if column.missing_codes and space.settings.column(name).missing_codes is None and intake.read_files(space):
        with st.container(horizontal=True, vertical_alignment="center"):
            note(_("Taken to mean a blank: {codes}.", codes=listed(column.missing_codes)))
            action(_("It is a real value"), "keep_codes", partial(intake.change_column, space, name, missing_codes=()))
