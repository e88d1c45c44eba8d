"""Counts and survey weights: what the rows are weighted by, and how to change that."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.session import intake
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.setup.controls import action, bound, choose
from dashboard.widgets.tables import grid, percent_column
from dashboard.widgets.text import label, message, note, translated
from engine.data import Study
from engine.data.columns.column import Numbers
from engine.data.profile import weighted_shifts
from engine.data.scales.copies import copies_note
from engine.data.scales.weighing import cell_weightings, likely_weights, weighing_note, weights_column
from engine.text import N_, _, paragraph, weight_notes

KINDS = {"counts": N_("Counts: a row stands for so many cases"), "survey": N_("Survey weights: a row is one case")}
OF_CELLS = {"area": N_("(the area of each cell)"), "points": N_("(the points or pixels in each cell)")}
LIKELY = {
    "counts": N_('"{column}" is named like a count of cases.'),
    "survey": N_('"{column}" is named like a survey weight.'),
}
SHIFTS = 8


def weights_notice(study: Study) -> None:
    """What the user must see before learning: that rows are weighted, or left out for their weights."""
    space, weighing = workspace(), weighing_note(study.notes) or copies_note(study.notes)
    changeable = intake.read_files(space) is not None
    if weighing:
        blank = [own for own in study.notes[""] if own.code == "blank_weights"]
        with st.container(horizontal=True, vertical_alignment="center"):
            message(paragraph(map(str, [weighing, *blank])), "warning" if blank else "info")
            if changeable and weighing.code in ("counts_found", *weight_notes.OF_COPIES):
                action(_("Undo"), "undo_counts", lambda: _weight_by(study, None), "notice", icon=":material/undo:")
    elif changeable and space.settings.weighting is None and (likely := likely_weights(study.tables[study.scales[0]])):
        with st.container(horizontal=True, vertical_alignment="center"):
            message(_(LIKELY[likely[1]], column=likely[0]))
            action(_("Weight the rows by it"), "take_weights", lambda: _weight_by(study, *likely), "notice")
    show_notices("notice")


def weights_panel(study: Study) -> None:
    controls, effect = st.columns([2, 3], gap="large")
    with controls:
        if intake.read_files(workspace()):
            _controls(study)
        else:
            note(_("These values come from a saved run. To weight them differently, open the original file."))
        said = [own for own in study.notes.get("", ()) if own.code in weight_notes.TEMPLATES]
        if not said:
            note(_("Each row counts once. Choose a column if it holds counts or survey weights."))
        for own in said:
            if own.code in ("zero_weights", "total_rows", "equal_cells"):  # The notice and the controls say the rest.
                note(str(own))
    with effect:
        _shifts(study)


def _controls(study: Study) -> None:
    settings, column = workspace().settings, weights_column(study.notes)
    scale = max(study.scales, key=study.rows)
    columns = study.tables[scale]
    of_cells = cell_weightings(columns, study.positions[scale], study.grids.get(scale))
    names: dict[tuple[str | None, str | None], str] = {(None, None): _("(nothing)")}
    names |= {(None, way): _(OF_CELLS[way]) for way in OF_CELLS if way in of_cells or way == settings.weighting}
    names |= {(name, None): name for name in study.candidates if isinstance(columns[name], Numbers)}
    now: tuple[str | None, str | None]
    now = (None, settings.weighting) if settings.weighting in OF_CELLS else (column, None)
    if copies_note(study.notes) and weighing_note(study.notes):
        now = (None, "copies")
        names[now] = _("(the copies of each row)")
    choose(_("Weight the rows by"), "weights", now, names, lambda chosen: _weight_by(study, *chosen))
    if settings.weighting == "none":
        look_again = partial(intake.change, workspace(), weighting=None)
        action(_("Look for counts and copied rows again"), "find_weights", look_again, icon=":material/search:")
    if now[0] is not None and (weighing := weighing_note(study.notes)):
        bound(
            st.radio,
            _("What the numbers are"),
            "weighting",
            "counts" if weighing.code in weight_notes.COUNTING else "survey",
            lambda kind: _weight_by(study, column, kind),
            options=list(KINDS),
            format_func=translated(KINDS).get,
            help=_("Counts add evidence. Survey weights change only the shares, whatever their size."),
        )


def _weight_by(study: Study, column: str | None, weighting: str | None = None) -> None:
    """The column that gave the weights until now is a variable again."""
    space = workspace()
    variables = space.settings.variables
    if variables is not None:
        variables = tuple(name for name in (*variables, weights_column(study.notes)) if name and name != column)
    if column is None:
        weighting = weighting or "none"
    intake.change(space, weights=column, weighting=weighting, variables=variables)


def _shifts(study: Study) -> None:
    shifts = weighted_shifts(study, max(study.scales, key=study.rows)).head(SHIFTS)
    if shifts.empty:
        return
    label(_("What the weights change most"))
    columns: dict[str, Any] = {
        "variable": _("Variable"),
        "values": _("Values"),
        "plain": percent_column(_("Share of the rows")),
        "weighted": percent_column(_("Weighted share")),
    }
    grid(shifts.round(3), columns=columns, room=700, row_height=28)
