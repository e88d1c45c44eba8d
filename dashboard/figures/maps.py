"""Maps side by side, as the data that `assets/map.js` draws."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dashboard.assets import Json, asset
from dashboard.assets.bundles import embedded, map_script
from dashboard.assets.paper_words import paper_words
from dashboard.figures.colours import CHANGE_RAMP, ERROR_COLOURS, PALETTE, UNREMARKABLE, VIRIDIS
from dashboard.figures.map_marks import Marks, packed
from engine.inference.factors import Floats
from engine.inference.wording import amount
from engine.maps import Layer, Map, layer
from engine.maps.gridding import means, modes
from engine.text import _, joined

EMPTY, FADED, SHOWN = range(3)
ROUND_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
TINTS = (0.0, 0.5, -0.4)  # Beyond the palette, its colours come again lighter and then darker.


class Panel(NamedTuple):
    title: str
    found: Map
    layer: Layer
    marks: Marks


def before_and_after(found: Map, marks: Marks) -> list[Panel]:
    after = layer(found, "chance")
    return [
        Panel(_("Before"), found, after._replace(values=found.chance_before), marks),
        Panel(_("After"), found, after, marks),
        Panel(_("Change"), found, layer(found, "change"), marks),
    ]


def map_data(panels: Sequence[Panel]) -> Json:
    """Panels whose layers have the same title and labels share a legend, and so their colours."""
    values = [_by_mark(panel) for panel in panels]
    keys = [(panel.layer.title, panel.layer.labels) for panel in panels]
    distinct, legends = list(dict.fromkeys(keys)), []
    for key in distinct:
        sharing = [number for number, own in enumerate(keys) if own == key]
        legend = _legend(panels[sharing[0]].layer, np.concatenate([values[number] for number in sharing]))
        if [title for title, _labels in distinct].count(key[0]) > 1:
            legend["title"] = joined(panels[number].title for number in sharing)
        legends.append(legend)
    drawn = [
        panel.marks.drawing
        | {"title": panel.title, "legend": distinct.index(key), "values": packed(own, "<f4"), "looks": _looks(panel)}
        for panel, key, own in zip(panels, keys, values, strict=True)
    ]
    return {"panels": drawn, "legends": legends, "texts": map_texts()}


def map_numbers(panels: Sequence[Panel]) -> pd.DataFrame:
    """A row for each place of each panel, with its position and the value that colours it."""
    parts = []
    for title, found, shown, _marks in panels:
        values = pd.Series(shown.values)
        if shown.labels:
            values = values.map(dict(enumerate(shown.labels)))
        place = {"x": found.cells.ground.x, "y": found.cells.ground.y}
        parts.append(pd.DataFrame({"panel": title, "layer": shown.title, **place, "value": values}))
    return pd.concat(parts)


def map_head() -> str:
    """What a page must hold once, before any `map_embed`."""
    return f"<style>{asset('map.css')}</style>\n<script>{map_script()}</script>"


def map_embed(panels: Sequence[Panel], height: int) -> str:
    return embedded("showMap", map_data(panels), f'class="bs-map" style="height: {height}px"')


def map_texts() -> dict[str, str]:
    return paper_words() | {
        "zoomOut": _("Zoom out"),
        "zoomIn": _("Zoom in"),
        "fit": _("Fit"),
        "fullScreen": _("Full screen"),
        "hint": _("Click a place to load it as findings"),
        "noValue": _("no value"),
        "points": _("{change} points", change="{change}"),
    }


def _by_mark(panel: Panel) -> Floats:
    marks, shown = panel.marks, panel.layer
    if not marks.merged:
        values = np.full(marks.count, np.nan)
        values[marks.of_place] = shown.values
        return values
    summary = modes if shown.labels else means
    return summary(marks.of_place, marks.count, shown.values, panel.found.weights)


def _looks(panel: Panel) -> str:
    looks, match = np.full(panel.marks.count, EMPTY, np.uint8), panel.found.match
    if match is None:
        looks[panel.marks.of_place] = SHOWN
    else:
        looks[panel.marks.of_place] = FADED
        looks[panel.marks.of_place[match > 0]] = SHOWN
    return packed(looks, "u1")


def _legend(shown: Layer, values: Floats) -> Json:
    legend = {"title": shown.title, "kind": shown.kind}
    if shown.labels:
        return legend | {"labels": shown.labels, "colours": _class_colours(shown)}
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    if shown.kind == "number":  # A few outliers must not take the whole ramp.
        low, high = np.quantile(known, [0.01, 0.99])
        if low == high:
            low, high = known.min(), known.max()
        ticks = [_end("≤", low, known.min()), _end("≥", high, known.max())]
        return legend | {"low": float(low), "high": float(high), "ticks": ticks, "colours": VIRIDIS}
    high = next(share for share in ROUND_SHARES if share >= min(1, np.abs(known).max()))
    if shown.kind == "share":
        ticks = ["0%", f"{high:.0%}"]
        return legend | {"low": 0, "high": high, "ticks": ticks, "colours": VIRIDIS}
    most = f"+{100 * high:g}"
    ticks = [f"−{100 * high:g}", _("{change} points", change=most)]
    return legend | {"low": -high, "high": high, "ticks": ticks, "colours": CHANGE_RAMP}


def _end(sign: str, end: float, extreme: float) -> str:
    return amount(end) if end == extreme else f"{sign} {amount(end)}"


def _class_colours(shown: Layer) -> list[str]:
    if shown.blank is not None:
        colours = _class_colours(shown._replace(labels=shown.labels[1:], blank=None))
        return [*colours[: shown.blank], UNREMARKABLE, *colours[shown.blank :]]
    count = len(shown.labels)
    if shown.kind == "errors":
        return list(ERROR_COLOURS[:count])
    if shown.kind == "ordered":
        places = np.linspace(0, len(VIRIDIS) - 1, count)
        return [_mixed(VIRIDIS[math.floor(place)], VIRIDIS[math.ceil(place)], place % 1) for place in places]
    tinted = [_mixed(colour, "#FFFFFF" if tint > 0 else "#000000", abs(tint)) for tint in TINTS for colour in PALETTE]
    return [tinted[number % len(tinted)] for number in range(count)]


def _mixed(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(one + share * (other - one)) for one, other in pairs).hex()
