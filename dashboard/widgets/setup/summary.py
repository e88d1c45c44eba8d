"""What the Data page leads with once a study is loaded."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dashboard.session import effective, intake
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.progress import learn_button
from dashboard.widgets.setup.controls import action
from dashboard.widgets.setup.formulas import filter_notice
from dashboard.widgets.setup.positions import positions_line
from dashboard.widgets.setup.reading import sheet_line
from dashboard.widgets.setup.sources import way_back
from dashboard.widgets.setup.target import target_question
from dashboard.widgets.setup.weights import weights_notice
from dashboard.widgets.text import headline, label, message, note, plain_errors
from engine.data import Study
from engine.data.columns.column import Numbers
from engine.data.read.files import stem
from engine.data.scales.positions import layout_of
from engine.data.scales.weighing import weights_column
from engine.text import N_, _, ngettext
from engine.text.networks import data_title
from engine.text.phrases import listed

MOST_NOTES = 200
FROM_A_RUN = N_(
    "These values come from a saved run, which holds only the variables in use. "
    "To read them differently, or to use other columns, open the original file."
)


def study_summary(study: Study) -> None:
    space = workspace()
    rows = sorted(map(study.rows, study.scales))
    size = ngettext("{count} row", "{count:,} rows", rows[0])
    if len(rows) > 1 and rows[0] == rows[-1]:
        size = _("{scales} scales of {rows} each", scales=len(rows), rows=size)
    elif len(rows) > 1:
        size = _("{scales} scales of {fewest:,} to {most:,} rows", scales=len(rows), fewest=rows[0], most=rows[-1])
    variables = ngettext("{count} variable", "{count:,} variables", len(study.variables))
    left_out = [name for name in study.left_out if name != weights_column(study.notes)]
    headline(
        _("{data} is ready: {variables}, {size}", data=data_title(study.name), variables=variables, size=size),
        _("Left out: {columns}.", columns=listed(left_out, 5)) if left_out else _("Every column is used."),
    )
    if source := intake.read_files(space):
        sheet_line(source)
    target_question(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        learn_button(_("Learn the network and ask what if"), then="inference")
        if study.base and intake.read_files(space) and len(study.all_scales) == 1:
            _offer_scales(study)
        action(
            _("Other data"), "other_data", lambda: st.session_state.update(choosing_data=True), icon=":material/folder:"
        )
        way_back()
    show_notices("offer")
    positions_line(study)
    filter_notice(study)
    weights_notice(study)
    uploads = intake.uploads_by_scale(space)
    if any(scale.startswith(f"{stem(file)} (") for scale, file in uploads.items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            message(_("Some files have the same name, so their scales are only numbered."))
            action(_("Name the scales"), "name_scales", lambda: space.choices.update(data_tab="scales"))
    for scale, cause in study.failures.items():
        message(_("The scale {scale} is left out. {cause}", scale=scale, cause=cause), "warning")
    coded = {
        name: column.missing_codes
        for columns in study.tables.values()
        for name, column in columns.items()
        if isinstance(column, Numbers) and column.missing_codes and space.settings.column(name).missing_codes is None
    }
    if coded and intake.read_files(space):
        _offer_to_keep(coded)


def _offer_scales(study: Study) -> None:
    """The way to scales that the table itself suggests."""
    space, base = workspace(), study.base or {}
    scale = next((name for name, column in base.items() if name.lower() == "scale" and column.distinct > 1), None)
    if scale:
        split = partial(_make_scales_and_show, partial(intake.make_scales, space, split_by=scale))
        action(_("Split by the scale column"), "offer_split", split, "offer", icon=":material/layers:")
    elif (axes := layout_of(study).axes) and not study.grids:
        title = _("Make coarser scales") if axes.cell else _("Make scales from the points")
        make = partial(_make_scales_and_show, partial(intake.make_cells, space))
        action(title, "offer_cells", make, "offer", icon=":material/grid_on:")


def _make_scales_and_show(make: Callable[[], None]) -> None:
    make()
    workspace().choices["data_tab"] = "scales"


def _offer_to_keep(coded: dict[str, tuple[str, ...]]) -> None:
    def keep() -> None:
        settings = workspace().settings
        for name in coded:
            settings = settings.with_column(name, missing_codes=())
        intake.change(workspace(), columns=settings.columns)

    codes = listed(sorted({code for codes in coded.values() for code in codes}))
    with st.container(horizontal=True, vertical_alignment="center"):
        message(
            ngettext(
                "{codes} lies far below the other values in {count} column, and is read as blank.",
                "{codes} lies far below the other values in {count:,} columns, and is read as blank.",
                len(coded),
                codes=codes,
            )
        )
        action(_("Undo"), "keep_all_codes", keep, icon=":material/undo:")


def decisions_panel() -> None:
    """Everything that is done to the data on the way to states."""
    with plain_errors():
        notes = effective.encoded(workspace()).notes
        if not notes:
            note(_("Nothing: no cell was blank, and no category was merged."))
        for scale, lines in notes.items():
            if len(notes) > 1:
                label(scale or _("On reading"))
            more = [_("And {count:,} more.", count=len(lines) - MOST_NOTES)] if len(lines) > MOST_NOTES else []
            note("\n".join([*map(str, lines[:MOST_NOTES]), *more]))
