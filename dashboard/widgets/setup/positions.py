"""One line on where the rows lie, and the folded controls that change it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from dashboard.session import intake
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.setup.controls import action, bound, choose
from dashboard.widgets.text import note
from engine.data import Study
from engine.data.columns.choose import holds_dates
from engine.data.columns.column import Numbers
from engine.data.scales.positions import layout_of, position_notes
from engine.model.layout import Layout
from engine.text import _, free_name, joined, paragraph, quoted


def positions_line(study: Study) -> None:
    space, layout = workspace(), layout_of(study)
    sentences = list(map(str, position_notes(study)))
    likely = layout.likely_groups if layout.likely_groups in study.candidates and not study.independent else None
    if likely:
        sentences.append(_("{column} repeats: are rows that share it alike?", column=quoted(likely)))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        with st.container(width="content"):
            note(paragraph(sentences))
        if likely:
            group = partial(intake.change_positions, space, groups=likely)
            action(_("Use it as groups"), "use_groups", group, "placing", type="tertiary", icon=":material/check:")
        with st.popover(_("Positions"), type="tertiary", icon=":material/location_on:"):
            _controls(study, layout)
    show_notices("placing")


def _controls(study: Study, layout: Layout) -> None:
    space = workspace()
    note(_("Rows that are near in space or time, or in one group, tend to be alike, and so hold less evidence."))
    switch = lambda on: intake.change(space, positions=on)  # noqa: E731
    bound(st.toggle, _("Allow for the rows' positions"), "positions", not study.independent, switch)
    columns = {name: study.tables[study.scales[0]][name] for name in study.candidates}
    numbers = dict.fromkeys(name for name, column in columns.items() if isinstance(column, Numbers))
    if intake.read_files(space) and not study.grids and not intake.declared_axes(space):
        _axes(layout, list(numbers))
    timed = [name for name, own in columns.items() if name in numbers or own.date_part or holds_dates(name, own)]
    settings, automatic = space.settings, _("Automatic")
    if layout.time and settings.time is None:
        automatic = _("Automatic ({found})", found=joined(layout.time))
    with st.container(horizontal=True):
        _column(_("Time"), "time", settings.time, automatic, timed)
        _column(_("Groups, such as sites"), "groups", settings.groups, _("None"), list(columns))


def _column(title: str, setting: str, chosen: str | None, unset: str, columns: list[str]) -> None:
    def apply(name: str | None) -> None:
        intake.change_positions(workspace(), **{setting: name})

    offered = [*columns, chosen] if chosen else columns
    names: dict[str | None, str] = {None: free_name(unset, offered), **{name: name for name in offered}}
    choose(title, f"position_{setting}", chosen, names, apply, width=220)


def _axes(layout: Layout, numbers: list[str]) -> None:
    space = workspace()
    axes_picker("position_axis", layout.axes.names if layout.axes else None, numbers, _set_axes)
    if layout.axes and layout.axes.kind == "coordinates":
        set_degrees = lambda on: intake.change(space, degrees=on)  # noqa: E731
        bound(st.checkbox, _("These are longitude and latitude"), "position_degrees", layout.axes.degrees, set_degrees)
    if space.settings.coordinates:
        action(_("Find the coordinates automatically"), "position_reset", partial(_set_axes, None))


def _set_axes(pair: tuple[str, str] | None) -> None:
    intake.change_positions(workspace(), coordinates=pair, degrees=None)


def axes_picker(
    key: str, pair: tuple[str, str] | None, numbers: list[str], apply: Callable[[tuple[str, str]], None]
) -> None:
    """Two select boxes. A half-made choice waits in the workspace, and choosing the other box's column swaps them."""
    space = workspace()
    axes: list[Any] = list(pair or space.choices.get("axes", (None, None)))

    def set_axis(position: int, name: str) -> None:
        if name == axes[1 - position]:
            axes[1 - position] = axes[position]
        axes[position] = name
        complete = all(axis in numbers for axis in axes)
        if complete:
            apply((axes[0], axes[1]))
        space.choices["axes"] = (None, None) if complete else axes

    with st.container(horizontal=True):
        for position, title in enumerate([_("East: x or longitude"), _("North: y or latitude")]):
            shown = axes[position] if axes[position] in numbers else None
            more = {"options": numbers, "index": None, "width": 220}
            bound(st.selectbox, title, f"{key}_{position}", shown, partial(set_axis, position), **more)
