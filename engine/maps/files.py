"""A map as a table, a GeoTIFF or a GeoPackage."""

from __future__ import annotations

import io
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.read.gis import require
from engine.errors import InputError
from engine.files import write_whole
from engine.inference import describe_conditions
from engine.libraries import pd
from engine.maps.gridding import means, modes, pixel_count, snapped, usual_side
from engine.maps.map import Map
from engine.model.ground import Ground, Pixels
from engine.spreadsheet import csv_bytes
from engine.text import N_, _, free_name, told_apart

MOST_PIXELS = 100_000_000
GEOTIFF = (".tif", ".tiff")
SUFFIXES = (*GEOTIFF, ".gpkg", ".csv")
# Well-known binary: the byte order, the kind of shape, and for a polygon its rings and the corners of each.
_POINT = np.dtype([("order", "u1"), ("kind", "<u4"), ("xy", "<f8", 2)])
_SQUARE = np.dtype([("order", "u1"), ("kind", "<u4"), ("rings", "<u4"), ("corners", "<u4"), ("xy", "<f8", (5, 2))])
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2


def map_table(found: Map) -> pd.DataFrame:
    """A row for each place: its x and y, the chance of the state asked about, and then the other results.

    Args:
        found: From `make_map`.

    Example:
        >>> cells = cells_of(engine.learn("sample_data/ames.csv", variables=["central_air", "year_built"]))
        >>> list(map_table(make_map(cells, Scenario(target="central_air", state="yes"))))[:3]
        ['x', 'y', 'P(central_air = yes)']
    """
    name, states, asked = found.variable.name, found.variable.states, found.question.state
    columns: list[tuple[str, Any]] = [("x", found.cells.ground.x), ("y", found.cells.ground.y)]
    columns.append((f"P({name} = {states[asked]})", found.chance))
    if found.changes:
        columns += [("before", found.chance_before), ("change", found.change)]
    chances = found.chances
    columns += [(f"P({name} = {states[state]})", chances[:, state]) for state in found.counted if state != asked]
    columns.append((f"predicted {name}", _labelled(found.likeliest, states)))
    if found.expected is not None:
        columns.append((f"expected {name}", found.expected))
    columns.append(("uncertainty", found.uncertainty))
    if found.cells.has(found.question.target):
        columns.append((f"observed {name}", _labelled(found.observed, states)))
    if found.match is not None:
        columns.append(("match", found.match))
    titles = told_apart(_printable(title) for title, _values in columns)
    return pd.DataFrame({title: column[1] for title, column in zip(titles, columns, strict=True)})


def write_map(found: Map, path: str | Path, cell_size: float | None = None) -> None:
    """Write a GeoTIFF, whose first band is the chance of the state asked about; a GeoPackage; or a CSV file.

    Args:
        found: From `make_map`.
        path: It ends in .tif, .gpkg or .csv.
        cell_size: For a GeoTIFF, the side of its pixels in the unit of the coordinates. Each holds the mean of its
            places. By default a grid keeps its cells, and scattered points get about as many pixels as they are.

    Example:
        >>> cells = cells_of(engine.learn("sample_data/ames.csv", variables=["central_air", "year_built"]))
        >>> write_map(make_map(cells, Scenario(target="central_air")), "air.gpkg")
    """
    path = Path(path)
    check_map_name(path, cell_size)
    if path.suffix.lower() in GEOTIFF:
        write_whole(path, geotiff_bytes(found, cell_size))
    elif path.suffix.lower() == ".gpkg":
        write_whole(path, geopackage_bytes(found))
    else:
        write_whole(path, csv_bytes(map_table(found)))


def check_map_name(path: Path, cell_size: float | None) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(_("Cannot write {name}. Name a file ending in .tif, .gpkg or .csv.", name=path.name))
    if cell_size is not None and path.suffix.lower() not in GEOTIFF:
        raise InputError(_("A cell size applies only to a GeoTIFF."))


def file_notes(found: Map, cell_size: float | None = None) -> list[str]:
    """What someone who opens the files in a GIS needs to know."""
    ground, notes = found.cells.ground, []
    if ground.crs is None:
        notes.append(_("The data name no coordinate system, so the files have none."))
    if ground.y_down:
        notes.append(_("In a GIS, y is minus the row's number, so that the first row is at the top."))
    if cell_size is not None or ground.cell is None:
        template = N_("In a GeoTIFF, each pixel is {size:g} wide, in the coordinates' unit, and has its places' mean.")
        notes.append(_(template, size=cell_size or usual_side(ground)))
    return notes


def geotiff_bytes(found: Map, cell_size: float | None = None) -> bytes:
    rasterio = require("rasterio")
    bands, pixels, weights = map_table(found).iloc[:, 2:], _pixels(found, cell_size), found.weights
    height, width = pixels.shape
    groups, filled = pd.factorize(pixels.rows * width + pixels.columns)
    layout = {"width": width, "height": height, "count": bands.shape[1], "dtype": "float32", "nodata": np.nan}
    place = {"crs": found.cells.ground.crs, "transform": rasterio.Affine(*pixels.transform)}
    with rasterio.MemoryFile() as memory:
        with memory.open(driver="GTiff", compress="deflate", interleave="band", **layout, **place) as raster:
            raster.update_tags(**_about(found))
            for band, (title, column) in enumerate(bands.items(), 1):
                image = np.full(height * width, np.nan, np.float32)
                if isinstance(column.dtype, pd.CategoricalDtype):
                    numbers = np.where(column.isna(), np.nan, column.cat.codes + 1.0)
                    image[filled] = modes(groups, len(filled), numbers, weights)
                    labels = enumerate(column.cat.categories, 1)
                    raster.update_tags(band, **{f"state_{number}": _printable(label) for number, label in labels})
                else:
                    image[filled] = means(groups, len(filled), column.to_numpy(), weights)
                raster.write(image.reshape(height, width), band)
                raster.set_band_description(band, title)
        return bytes(memory.read())


def geopackage_bytes(found: Map) -> bytes:
    pyogrio = require("pyogrio")
    table, ground, file = map_table(found).iloc[:, 2:], _upright(found.cells.ground), io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")  # A table need not say what its x and y are.
        pyogrio.raw.write(
            file,
            _shapes(ground),
            [_field(column) for _title, column in table.items()],
            _field_names(list(table.columns)),
            layer="map",
            driver="GPKG",
            geometry_type="Polygon" if ground.cell else "Point",
            crs=ground.crs,
            layer_metadata=_about(found),
        )
    return file.getvalue()


def _upright(ground: Ground) -> Ground:
    """A GIS draws y upwards, so rows that are counted from the top get a negative one."""
    return replace(ground, y=-ground.y, y_down=False) if ground.y_down else ground


def _pixels(found: Map, cell_size: float | None) -> Pixels:
    ground = _upright(found.cells.ground)
    if cell_size is not None or ground.cell is None:
        ground = snapped(ground, cell_size)
    elif found.cells.frame:
        return found.cells.frame
    if pixel_count(ground) > MOST_PIXELS:
        raise InputError(_("The raster would have over {most:,} pixels. Give a larger cell size.", most=MOST_PIXELS))
    return ground.pixels()


def _shapes(ground: Ground) -> NDArray[np.object_]:
    centres = np.column_stack([ground.x, ground.y])
    shapes = np.ones(len(centres), _SQUARE if ground.cell else _POINT)
    if ground.cell:
        shapes["kind"], shapes["corners"], shapes["xy"] = 3, len(_CORNERS), centres[:, None] + _CORNERS * ground.cell
    else:
        shapes["xy"] = centres
    return shapes.view(f"V{shapes.itemsize}").astype(object)


def _field(column: pd.Series[Any]) -> NDArray[Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.array([*column.cat.categories, None], object)[column.cat.codes.to_numpy()]
    return column.to_numpy()


def _field_names(titles: list[str]) -> list[str]:
    """SQLite does not tell letter cases apart."""
    names: list[str] = []
    for title in titles:
        free = free_name(title.lower(), [name.lower() for name in names])
        names.append(title + free.removeprefix(title.lower()))
    return names


def _labelled(numbers: NDArray[np.float64], states: tuple[str, ...]) -> pd.Categorical[str]:
    return pd.Categorical.from_codes(np.nan_to_num(numbers, nan=-1).astype(np.int16), pd.Index(states))


def _about(found: Map) -> dict[str, str]:
    about = {"target": found.variable.name, "scenario": "; ".join(describe_conditions(found.scenario))}
    return {key: _printable(text) for key, text in about.items() if text}


def _printable(text: str) -> str:
    """Neither format can hold control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
