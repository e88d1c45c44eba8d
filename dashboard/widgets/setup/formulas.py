"""Filter the rows and derive columns, with the count of what is kept and a way back."""

from functools import partial

import pandas as pd
import streamlit as st

from dashboard.session import formulas, intake
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.setup.controls import action, guarded, typed
from dashboard.widgets.text import label, message, note
from engine.data import Study
from engine.settings.formulas import columns_in, written
from engine.text import _, formula_notes, joined, paragraph

PREVIEW_ROWS = 8
MOST_COLUMNS = 60


def filter_notice(study: Study) -> None:
    """What the user must see before learning: that rows are left out."""
    if said := _said(study, formula_notes.OF_FILTER):
        with st.container(horizontal=True, vertical_alignment="center"):
            message(said)
            if intake.read_files(workspace()):
                clear = partial(formulas.filter_rows, workspace(), "")
                action(_("Use all rows"), "all_rows", clear, "filter_notice", icon=":material/filter_alt_off:")
        show_notices("filter_notice")


def formulas_panel(study: Study) -> None:
    space = workspace()
    if not intake.read_files(space):
        note(_said(study, formula_notes.OF_FORMULAS) or _("No rows were filtered out, and no column was derived."))
        note(_("These values come from a saved run. To filter them or derive columns, open the original file."))
        return
    controls, effect = st.columns([3, 2], gap="large")
    with controls:
        typed(
            st.text_input,
            _("Keep the rows where"),
            "where",
            space.settings.where or "",
            partial(formulas.filter_rows, space),
            placeholder='depth > 5 and habitat in ("marsh", "reed")',
        )
        _derived_columns()
        if said := _said(study, ("undefined",)):
            note(said)
        undo = partial(formulas.undo, space)
        action(_("Undo"), "undo_formulas", undo, icon=":material/undo:", disabled=not formulas.can_undo(space))
    with effect:
        _preview(study)
        _help(study)


def _said(study: Study, codes: tuple[str, ...]) -> str:
    return paragraph(str(own) for own in study.notes.get("", ()) if own.code in codes)


def _derived_columns() -> None:
    space = workspace()
    label(_("Derived columns"))
    for place, (name, formula) in enumerate(space.settings.derive.items()):
        title, box, button = st.columns([2, 5, 2], vertical_alignment="top")
        with title:
            note(f"{name} =")
        with box:
            change = partial(formulas.set_formula, space, name)
            typed(st.text_input, _("Formula"), f"formula_{name}", formula, change, name, label_visibility="collapsed")
        with button:
            action(_("Remove"), f"remove_formula_{place}", partial(formulas.remove, space, name), "remove_formula")
    show_notices("remove_formula")
    with st.form("new_column", border=False):
        title, box, button = st.columns([2, 5, 2], vertical_alignment="bottom")
        title.text_input(_("New column"), key="new_column_name", placeholder="density")
        box.text_input(_("Its formula"), key="new_column_formula", placeholder="birds / `area in ha`")
        button.form_submit_button(_("Add"), key="add_column", on_click=guarded("add_column", _add))
    show_notices("add_column")


def _add() -> None:
    formulas.add(workspace(), st.session_state["new_column_name"], st.session_state["new_column_formula"])
    st.session_state.update(new_column_name="", new_column_formula="")


def _preview(study: Study) -> None:
    settings, columns = workspace().settings, study.base or study.tables[study.scales[0]]
    used = [name for formula in (settings.where or "", *settings.derive.values()) for name in columns_in(formula)]
    if names := [name for name in dict.fromkeys([*settings.derive, *used]) if name in columns]:
        top = pd.RangeIndex(min(PREVIEW_ROWS, len(columns[names[0]]))).to_numpy()
        label(_("The first rows"))
        frame = pd.DataFrame({name: columns[name].take(top).to_pandas() for name in names})
        st.dataframe(frame, hide_index=True, row_height=28)


def _help(study: Study) -> None:
    label(_("How to write them"))
    lines = [
        _("Arithmetic: + - * / ^, and functions such as log, sqrt, abs, round, min, max and year."),
        _('Conditions: = != < <= > >=, and, or, not, in ("a", "b"). Categories and dates go in quotes.'),
        _('Choices and blanks: if(depth > 5, "deep", "shallow"), blank(depth), fill(depth, 0).'),
        _("A blank in gives a blank out, and so does a division by zero."),
        _("Columns: {names}.", names=joined(map(written, study.candidates), MOST_COLUMNS)),
    ]
    note("\n".join(lines))
