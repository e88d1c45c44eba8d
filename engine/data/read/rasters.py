"""Lay GeoTIFFs on one grid, with a column for each band and a row for each pixel."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.data.columns.column import Column, Integers, Numbers, tidy
from engine.data.columns.table import Dialect, RawTable, Text, check_width
from engine.data.read.files import File, read_bytes, stem
from engine.data.read.frames import from_frame
from engine.data.read.geotiff import GeoTiff, RasterGrid, check_size, open_geotiff
from engine.data.read.gis import axis_names
from engine.data.read.raster_classes import holds_classes
from engine.errors import InputError
from engine.libraries import pd
from engine.model.ground import Ground, Transform
from engine.model.layout import Axes
from engine.text import Note, _, free_name, told_apart


@dataclass(frozen=True, eq=False)
class Stack:
    columns: dict[str, Column]  # In the order of the files and their bands.
    ground: Ground
    shape: tuple[int, int]
    transform: Transform
    crs: str | None
    pixels: Integers  # Each row's place in the flattened grid.
    notes: tuple[Note, ...]


class _Layer(NamedTuple):
    tiff: GeoTiff
    band: int


def read_rasters(files: Sequence[File], nearest: bool = False) -> Stack:
    """Read GeoTIFFs onto one grid. Each pixel takes the value that lies under its centre.

    By default the grid is the finest raster's, cut to the area that all cover. Its rows are the pixels in which most
    bands have data, and bands of classes become categories.

    Args:
        files: Paths or uploads.
        nearest: Use the first raster's whole grid, keep each pixel in which any band has data, and give only numbers.

    Example:
        stack = read_rasters([Path("slope.tif"), Path("land_use.tif")])
    """
    with ExitStack() as opened:
        tiffs = [opened.enter_context(open_geotiff(file.name, read_bytes(file))) for file in files]
        layers = _layers(files, tiffs)
        _check_comparable(tiffs)
        model = tiffs[0] if nearest else _finest(tiffs)
        grid = _north_up(model) if nearest else _overlap(_north_up(model), tiffs)
        check_size(model.name, grid.shape, len(layers))
        bands = {name: layer.tiff.sample(layer.band, grid) for name, layer in layers.items()}
        palettes = {name for name, layer in layers.items() if layer.tiff.palette}
    filled = sum((~np.isnan(band) for band in bands.values()), np.zeros(grid.shape, np.int16)).ravel()
    with_data = sum(not np.isnan(band).all() for band in bands.values())
    pixels = np.flatnonzero(filled > (0 if nearest else with_data / 2))
    if not len(pixels):
        raise InputError(Note.of("no_shared_pixels"))
    columns = {}
    for name in layers:
        band = bands.pop(name)
        numbers = from_frame(name, pd.DataFrame({name: band.ravel()[pixels]}, copy=False)).columns
        (column,) = numbers.values()
        assert isinstance(column, Numbers)
        classes = not nearest and holds_classes(name, column, band, name in palettes)
        columns[name] = _as_classes(column) if classes else column
    notes = _notes(model, tiffs, int(np.count_nonzero(filled)) - len(pixels))
    return Stack(columns, _ground(model, grid, pixels), grid.shape, tuple(grid.transform)[:6], grid.crs, pixels, notes)


def raster_table(name: str, files: Sequence[File]) -> RawTable:
    stack = read_rasters(files)
    ground = stack.ground
    x, y = (free_name(axis, stack.columns) for axis in ground.names)
    columns: dict[str, Text | Column] = {**stack.columns, x: Numbers(ground.x), y: Numbers(ground.y)}
    axes = Axes(
        "grid" if ground.y_down else "pixels", (x, y), ground.degrees, ground.crs, ground.cell, y_down=ground.y_down
    )
    return RawTable(name, columns, len(stack.pixels), Dialect(notes=stack.notes), axes=axes)


def _layers(files: Sequence[File], tiffs: Sequence[GeoTiff]) -> dict[str, _Layer]:
    names: list[str] = []
    layers: list[_Layer] = []
    for file, tiff in zip(files, tiffs, strict=True):
        bands = tiff.bands
        check_width(tiff.name, len(layers) + len(bands))
        for band, description in bands.items():
            described = tidy(description) or f"{stem(file)}_{band}"
            names.append(stem(file) if len(bands) == 1 else described)
            layers.append(_Layer(tiff, band))
    if not layers:
        raise InputError(_("No raster was given."))
    return dict(zip(told_apart(names), layers, strict=True))


def _check_comparable(tiffs: Sequence[GeoTiff]) -> None:
    """Images without a place can only be laid on each other pixel by pixel."""
    for tiff in tiffs:
        if not tiff.placed and any(other.placed or other.grid.shape != tiff.grid.shape for other in tiffs):
            raise InputError(Note.of("unplaced_raster", table=tiff.name))


def _finest(tiffs: Sequence[GeoTiff]) -> GeoTiff:
    """Pixels are compared on the ground. Among equals a projected grid wins, so that cell sizes are in its unit."""

    def coarseness(tiff: GeoTiff) -> tuple[bool, float, bool, str]:
        area = abs(tiff.grid.transform.determinant)
        if tiff.degrees:
            south, north = tiff.grid.bounds[1::2]
            area *= 111_195**2 * abs(math.cos(math.radians((south + north) / 2)))
        return tiff.grid.crs is None, float(f"{area:.3g}"), tiff.degrees, tiff.name

    return min(tiffs, key=coarseness)


def _north_up(tiff: GeoTiff) -> RasterGrid:
    transform = tiff.grid.transform
    if not tiff.placed or (transform.b == transform.d == 0 and transform.a > 0 > transform.e):
        return tiff.grid
    west, south, east, north = tiff.grid.bounds
    width, height = math.hypot(transform.a, transform.d), math.hypot(transform.b, transform.e)
    shape = math.ceil(round((north - south) / height, 6)), math.ceil(round((east - west) / width, 6))
    return RasterGrid(shape, type(transform)(width, 0, west, 0, -height, north), tiff.grid.crs)


def _overlap(grid: RasterGrid, tiffs: Sequence[GeoTiff]) -> RasterGrid:
    rows, columns = range(grid.shape[0]), range(grid.shape[1])
    for tiff in tiffs:
        # The outline of a raster of the whole world says nothing once it is drawn in a local projection.
        touched = tiff.grid.window(grid.bounds_in(tiff.grid.crs), margin=2)
        if all(touched):
            own_rows, own_columns = grid.window(tiff.grid.part(*touched).bounds_in(grid.crs))
            rows = range(max(rows.start, own_rows.start), min(rows.stop, own_rows.stop))
            columns = range(max(columns.start, own_columns.start), min(columns.stop, own_columns.stop))
        if not (all(touched) and rows and columns):
            raise InputError(Note.of("rasters_apart", table=tiff.name))
    return grid.part(rows, columns)


def _as_classes(column: Numbers) -> Column:
    return replace(column.as_categories(), ordered=False, remarks=(Note.of("raster_classes"),))


def _ground(model: GeoTiff, grid: RasterGrid, pixels: Integers) -> Ground:
    rows, columns = np.divmod(pixels, grid.shape[1])
    if not model.placed:
        return Ground(columns + 0.0, rows + 0.0, ("grid_col", "grid_row"), cell=(1, 1), y_down=True)
    transform = grid.transform
    x, y = transform.c + (columns + 0.5) * transform.a, transform.f + (rows + 0.5) * transform.e
    return Ground(x, y, axis_names(model.degrees), grid.crs, model.degrees, (transform.a, -transform.e))


def _notes(model: GeoTiff, tiffs: Sequence[GeoTiff], dropped: int) -> tuple[Note, ...]:
    notes = []
    if moved := [tiff.name for tiff in tiffs if not tiff.is_aligned(model.grid)]:
        notes.append(Note.of("resampled", names=moved, grid=model.name))
    if model.grid.crs and (unknown := [tiff.name for tiff in tiffs if tiff.grid.crs is None]):
        notes.append(Note.of("crs_assumed", names=unknown, grid=model.name))
    if dropped:
        notes.append(Note.of("sparse_pixels", count=dropped))
    return tuple(notes)
