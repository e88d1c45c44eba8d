"""From a layer of points, lines or polygons to a table with the centre of each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.data.columns.column import Numbers
from engine.data.columns.table import Dialect, RawTable
from engine.data.read.frames import from_frame
from engine.data.read.gis import axis_names, plain_crs, require
from engine.errors import InputError
from engine.libraries import pd
from engine.model.layout import Axes
from engine.text import Note, free_name


class Features(NamedTuple):
    attributes: pd.DataFrame
    shapes: Any  # An array of shapely's geometries, with None for a feature that has none.
    crs: str | None  # As the file defines it.


def feature_table(name: str, features: Features, dialect: Dialect) -> RawTable:
    shapely = require("shapely")
    table = replace(from_frame(name, features.attributes), rows=len(features.shapes), dialect=dialect)
    with np.errstate(all="ignore"):
        centres = shapely.centroid(features.shapes)
    centres[shapely.is_empty(centres)] = None
    x, y = shapely.get_x(centres), shapely.get_y(centres)
    placed = np.isfinite(x) & np.isfinite(y)
    notes = list(dialect.notes)
    if not placed.all():
        notes.append(Note.of("unplaced_shapes", count=np.count_nonzero(~placed)))
    if not placed.any() or not (np.ptp(x[placed]) or np.ptp(y[placed])):
        return replace(table, dialect=replace(dialect, notes=tuple(notes)))
    crs, degrees = plain_crs(name, features.crs) if features.crs else (None, False)
    if degrees and (np.abs(x[placed]).max() > 360 or np.abs(y[placed]).max() > 90):
        crs, degrees = None, False
        notes.append(Note.of("crs_contradicted"))
    if shapely.get_dimensions(features.shapes).max() > 0:
        notes.append(Note.of("centroids"))
        x, y = (axis.round(9 if degrees else 5) for axis in (x, y))  # So that the squares of a grid line up exactly.
    across, up = (free_name(axis, table.columns) for axis in axis_names(degrees))
    columns = {across: Numbers(np.where(placed, x, np.nan)), up: Numbers(np.where(placed, y, np.nan))}
    axes = Axes("coordinates", (across, up), degrees, crs)
    return replace(table, columns=table.columns | columns, dialect=replace(dialect, notes=tuple(notes)), axes=axes)


def choose_layer(name: str, sizes: Mapping[str, int], wanted: str | None) -> Dialect:
    """Layers are chosen as a workbook's sheets are. By default it is the largest."""
    if not sizes:
        raise InputError(Note.of("no_layers", table=name))
    if wanted is not None and wanted not in sizes:
        raise InputError(Note.of("no_layer", table=name, layer=wanted, layers=sizes))
    layer = wanted or min(sizes, key=lambda layer: (-sizes[layer], layer))
    notes = (Note.of("layer_chosen", layer=layer, layers=sizes),) if len(sizes) > 1 else ()
    return Dialect(sheet=layer, sheets=tuple(sizes), notes=notes)
