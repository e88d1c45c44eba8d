"""The question's answer as a map, in place of the graph or beside it."""

import math
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

import streamlit as st

from dashboard.figures.maps import Panel, before_and_after, map_data
from dashboard.session.state import workspace
from dashboard.widgets.maps.canvas import map_canvas
from dashboard.widgets.maps.places import can_be_mapped, map_at, mapped_scales, maps_by_scale, marks_for
from dashboard.widgets.setup.controls import bound, choose
from dashboard.widgets.tables import download
from dashboard.widgets.text import headline, note, plain_errors, translated
from dashboard.widgets.whatif.question import WhatIf, ask_instead
from engine import ImpossibleEvidence
from engine.data.read.gis import require
from engine.inference import ask, percent
from engine.maps import Caption, Layer, LayerName, Map, describe_map, layer, layers_of, map_table
from engine.maps.files import file_notes, geopackage_bytes, geotiff_bytes
from engine.maps.layers import observed_values
from engine.maps.sentences import describe_observed
from engine.narrative.what_if import describe_certainty
from engine.spreadsheet import csv_bytes
from engine.text import N_, _, paragraph

View = Literal["graph", "map", "both"]
VIEWS: dict[View, str] = {"graph": N_("Graph"), "map": N_("Map"), "both": N_("Both")}
LAYER_TITLES: dict[LayerName, str] = {
    "change": N_("What the scenario changes"),
    "chance": N_("Chance"),
    "likeliest": N_("Likeliest state"),
    "expected": N_("Expected value"),
    "uncertainty": N_("Uncertainty"),
    "wrong": N_("Where it is wrong"),
    "observed": N_("Observed values"),
}


class Shown(NamedTuple):
    """What the tab has chosen to see on its map."""

    found: Map
    offered: list[LayerName]
    name: LayerName
    variable: str  # The one whose observed values are shown.
    all_scales: bool

    def layer_of(self, found: Map) -> Layer:
        return observed_values(found.cells, self.variable) if self.name == "observed" else layer(found, self.name)


def chosen_view(what_if: WhatIf) -> View:
    asked = workspace().choices.get("view")
    return asked if asked in VIEWS and can_be_mapped(what_if) else "graph"


def view_switch(what_if: WhatIf) -> None:
    if can_be_mapped(what_if):
        bound(
            st.segmented_control,
            _("Show"),
            "view",
            chosen_view(what_if),
            lambda view: workspace().choices.update(view=view),
            options=list(VIEWS),
            format_func=lambda view: _(VIEWS[view]),
            required=True,
            label_visibility="collapsed",
            width="stretch",
        )


def map_sentence(what_if: WhatIf) -> None:
    caption = _caption(what_if, _shown(what_if))
    headline(caption.sentence)
    note(paragraph(caption.notes[:1]))


def map_section(what_if: WhatIf, wide: bool) -> None:
    shown, space = _shown(what_if), workspace()
    _controls(what_if, shown)

    def draw() -> tuple[list[Panel], dict[str, object]]:
        panels = _side_by_side(what_if, shown) if shown.all_scales else _panels(shown, wide)
        return panels, map_data(panels)

    panels, data = space.remember("map drawing", (shown, wide), draw)
    caption = _caption(what_if, shown)
    map_canvas(panels, data, "whatif_map", caption.sentence, lambda panel, mark: _click(what_if, panels[panel], mark))
    notes = list(caption.notes[1:])
    if any(panel.marks.merged for panel in panels):
        notes.append(_("Places too close to draw apart are shown by their mean, or their commonest state."))
    if len({panel.found.scenario.state for panel in panels}) > 1:
        notes.append(_("The bins differ between scales, and are matched by rank."))
    note(paragraph(notes))
    if what_if.run and what_if.exact.interventions and shown.name in ("change", "chance"):
        with suppress(ImpossibleEvidence):  # The map's own notes say so.
            certainty = describe_certainty(what_if.network, what_if.scenario, what_if.answer(ask))
            note(_("Behind the answer for cases in general: {notes}", notes=paragraph(certainty)))


def _shown(what_if: WhatIf) -> Shown:
    choices, found = workspace().choices, map_at(what_if, what_if.scenario.scale)
    if found.changes and choices.get("had scenario") is False:  # A new scenario is shown, whatever was before.
        choices["layer"] = None
    choices["had scenario"] = found.changes
    offered = [name for name in LAYER_TITLES if name in (*layers_of(found), "observed")]
    name = choices["layer"] if choices.get("layer") in offered else offered[0]
    observed = _observed_variables(found)
    variable = next(own for own in (choices.get("observed"), what_if.target, *observed) if own in observed)
    return Shown(found, offered, name, variable, bool(choices.get("all_scales")) and len(mapped_scales(what_if)) > 1)


def _observed_variables(found: Map) -> list[str]:
    names = found.cells.network.names
    return [name for index, name in enumerate(names) if found.cells.has(index)] or list(names)


def _caption(what_if: WhatIf, shown: Shown) -> Caption:
    describe = partial(describe_map, shown.found, shown.name, lambda network, scenario: what_if.answer(ask))
    if shown.name == "observed":
        describe = partial(describe_observed, shown.found, shown.variable)
    return workspace().remember("map caption", shown, describe)


def _controls(what_if: WhatIf, shown: Shown) -> None:
    choices = workspace().choices

    def choose_layer(name: LayerName) -> None:
        choices["layer"] = None if name == shown.offered[0] else name  # The first follows the question.

    def choose_scales(every: bool) -> None:
        choices["all_scales"] = "yes" if every else None  # As it is written in the address.

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        titles = translated({name: LAYER_TITLES[name] for name in shown.offered})
        plain = {"label_visibility": "collapsed", "width": 215}
        choose(_("Layer"), "map_layer", shown.name, titles, choose_layer, **plain)
        if shown.name == "observed":
            names = {name: name for name in _observed_variables(shown.found)}
            title = _("Variable on the map")
            choose(title, "map_variable", shown.variable, names, lambda name: choices.update(observed=name), **plain)
        if len(mapped_scales(what_if)) > 1:
            bound(st.toggle, _("All scales"), "map_scales", shown.all_scales, choose_scales)
        _downloads(shown.found)


def _downloads(found: Map) -> None:
    popover = st.popover(_("For GIS"), type="tertiary", icon=":material/download:", key="map_files", on_change="rerun")
    if not popover.open:
        return
    with popover:
        note(_("Each file has the chance, the likeliest state, the uncertainty and any change, for every place."))
        with st.container(horizontal=True), plain_errors():
            download("CSV", lambda: csv_bytes(map_table(found)), "map.csv")
            require("rasterio")
            download("GeoTIFF", partial(geotiff_bytes, found), "map.tif")
            require("pyogrio")
            download("GeoPackage", partial(geopackage_bytes, found), "map.gpkg")
        note(paragraph(file_notes(found)))


def _panels(shown: Shown, wide: bool) -> list[Panel]:
    found, marks = shown.found, marks_for(shown.found.cells)
    if shown.name == "change" and wide:
        return before_and_after(found, marks)
    return [Panel("", found, shown.layer_of(found), marks)]


def _side_by_side(what_if: WhatIf, shown: Shown) -> list[Panel]:
    title, panels = shown.layer_of(shown.found).title, []
    for scale, found in maps_by_scale(what_if).items():
        if shown.name == "observed" or shown.name in layers_of(found):
            own = shown.layer_of(found)._replace(title=title)
            panels.append(Panel(_scale_title(scale, found, shown.name), found, own, marks_for(found.cells)))
    return panels or _panels(shown, wide=False)


def _scale_title(scale: str, found: Map, name: LayerName) -> str:
    """With the total of the places that the findings choose, as in the headline."""
    old, new = (found.share(before, matching=True) for before in (True, False))
    if name not in ("change", "chance") or math.isnan(new):
        return scale
    if name == "change":
        return _("{scale}: {old} → {new}", scale=scale, old=percent(old), new=percent(new))
    return _("{scale}: {share}", scale=scale, share=percent(new))


def _click(what_if: WhatIf, panel: Panel, mark: int) -> None:
    """A click on a place loads it as findings, or clears them if it was loaded."""
    place, found = panel.marks.place_at(mark, panel.found.match), panel.found
    if place is not None:
        loaded = found.cells.as_findings(place, found.scenario)
        if loaded == what_if.exact:
            loaded = loaded.but(findings=found.cells.assumed_in(loaded))
        ask_instead(loaded)
