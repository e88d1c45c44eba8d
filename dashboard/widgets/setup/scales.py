"""Choosing scales, and making them from one table: by cells, or by the groups of a column."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.figures.columns import cell_map
from dashboard.session import intake
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.setup.controls import bound, choose, number_box, number_list, typed
from dashboard.widgets.setup.positions import axes_picker
from dashboard.widgets.setup.summary import FROM_A_RUN
from dashboard.widgets.tables import percent_column
from dashboard.widgets.text import label, note, translated
from engine import InputError
from engine.data import Study
from engine.data.columns.column import Numbers
from engine.data.columns.understand import Columns
from engine.data.profile import describe_scales
from engine.data.scales.axes import guess_coordinates, named_as_degrees
from engine.settings import Settings
from engine.settings.data import MAX_SCALES
from engine.text import N_, _, ngettext

KEEP, GATHER, SPLIT = "keep", "gather", "split"
WAYS = {KEEP: N_("Keep one table"), GATHER: N_("Gather points into cells"), SPLIT: N_("Split by a column")}


def scales_panel(study: Study) -> None:
    controls, picture = st.columns([2, 3], gap="large")
    with controls:
        if study.base and intake.read_files(workspace()):
            _make_scales(study, study.base)
        if len(study.all_scales) > 1:
            _choose_scales(study)
        _name_scales(study)
        if intake.read_files(workspace()) is None:
            note(_(FROM_A_RUN))
    with picture:
        if study.grids:
            _map(study)
        columns: dict[str, Any] = {
            "scale": _("Scale"),
            "rows": st.column_config.NumberColumn(_("Rows"), format="localized"),
            "blank": percent_column(_("Blank cells")),
        }
        st.dataframe(describe_scales(study).round(3), hide_index=True, column_config=columns, row_height=28)


def _choose_scales(study: Study) -> None:
    def apply(scales: list[str]) -> None:
        intake.change(workspace(), scales=None if len(scales) == len(study.all_scales) else scales)

    chosen = [scale for scale in workspace().settings.scales or study.all_scales if scale in study.all_scales]
    bound(st.multiselect, _("Scales to learn at"), "scales", chosen, apply, options=study.all_scales)


def _name_scales(study: Study) -> None:
    space = workspace()
    if uploads := intake.uploads_by_scale(space):
        label(_("The name of each file's scale"))
    for number, (scale, file) in enumerate(uploads.items(), 1):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            rows = [ngettext("{count} row", "{count:,} rows", study.rows(scale))] if scale in study.scales else []
            note(" · ".join([file.name, *rows]))
            title, rename = _("Scale of file {number}", number=number), partial(intake.rename_scale, space, scale)
            typed(st.text_input, title, f"scale_name_{number}", scale, rename, label_visibility="collapsed")


def _make_scales(study: Study, base: Columns) -> None:
    space = workspace()
    settings = space.settings
    made = KEEP if settings.split_by is None else SPLIT
    if settings.cell_sizes:
        made = GATHER
    asked_for, asked = space.choices.get("scaling", (None, None))
    way = asked if made == KEEP and asked_for is space.source else made

    def set_way(way: str) -> None:
        space.choices["scaling"] = space.source, way
        intake.make_scales(space)
        if way == GATHER and (space.settings.coordinates or guess_coordinates(base)):
            intake.make_cells(space)

    note(_("One network is learned for each scale, and the Stability page shows what they share."))
    bound(
        st.radio,
        _("Scales"),
        "scaling",
        way,
        set_way,
        options=list(WAYS),
        format_func=translated(WAYS).get,
        label_visibility="collapsed",
    )
    if way == GATHER:
        _cell_controls(study, base)
    elif way == SPLIT:
        groups = [name for name, column in base.items() if 2 <= column.distinct <= MAX_SCALES]
        split = lambda name: intake.make_scales(space, split_by=name)  # noqa: E731
        bound(st.selectbox, _("One scale for each"), "split_by", settings.split_by, split, options=groups, index=None)


def _cell_controls(study: Study, base: Columns) -> None:
    space = workspace()
    settings = space.settings
    declared = intake.declared_axes(space)
    pair = declared.names if declared else settings.coordinates or guess_coordinates(base)
    if not declared:
        numbers = [name for name, column in base.items() if isinstance(column, Numbers)]
        axes_picker("axis", pair, numbers, partial(intake.make_cells, space))
    if pair is None:
        return
    degrees = named_as_degrees(pair) if settings.degrees is None else settings.degrees
    known = declared is not None and declared.crs is not None
    if declared and known:
        degrees = declared.degrees

    sizes = [grid.size for grid in study.grids.values()]
    removed = set(study.all_scales).difference(settings.scales or study.all_scales)

    def remake(**changes: object) -> None:
        """A scale that was removed stays so. Suggested sizes follow the fewest points, unless that would rename it."""
        kept_sizes = sizes if removed else settings.cell_sizes or "auto"
        intake.make_scales(space, **({"cell_sizes": kept_sizes} | changes))
        made = space.study.all_scales if space.study else ()
        if not removed.isdisjoint(made) and not removed.issuperset(made):
            intake.change(space, scales=[scale for scale in made if scale not in removed])

    def set_sizes(new: list[float]) -> None:
        if any(size <= 0 for size in new):
            raise InputError(_("Cell sizes must be above zero."))
        remake(cell_sizes=new or "auto")

    def set_fewest(points: int | None) -> None:
        remake(min_points=Settings.of().min_points if points is None else points)

    left, right = st.columns([2, 1])
    with left:
        title = _("Cell sizes in km") if degrees else _("Cell sizes")
        hint = _("With semicolons between them, as in 0.5; 1; 2. Empty the box for suggested sizes.")
        number_list(title, "cell_sizes", sizes, set_sizes, help=hint)
    with right:
        number_box(_("Fewest points"), "min_points", settings.min_points, set_fewest)
    set_degrees = lambda on: remake(degrees=on, cell_sizes="auto")  # noqa: E731
    if not known:
        bound(st.checkbox, _("These are longitude and latitude"), "degrees", degrees, set_degrees)


def _map(study: Study) -> None:
    space = workspace()
    with st.container(horizontal=True):
        scale = scale_picker(study.scales, "map_scale", 140)
        shown = space.choices.get("mapped", "")
        shown = shown if shown in (None, *study.variables) else study.variables[0]
        names: dict[str | None, str] = {None: _("(points in the cell)"), **{name: name for name in study.variables}}
        choose(_("Colour by"), "mapped", shown, names, lambda name: space.choices.update(mapped=name))
    grid = study.grids[scale]
    figure = cell_map(grid, study.tables[scale][shown] if shown else None, " km" if scale.endswith(" km") else "", 320)
    chart(figure, "cell_map", _("A map of the cells at the scale {scale}", scale=scale))
