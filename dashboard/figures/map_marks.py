"""A map's places as marks on a screen: the pixels of an image, or dots. Places that share a mark are averaged."""

import base64
import math
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard.assets import Json
from engine.inference.factors import Floats, Integers
from engine.maps.gridding import snapped
from engine.model.ground import Ground

MOST_DOTS = 30_000
MOST_SIDE = 720


@dataclass(frozen=True, eq=False)
class Marks:
    of_place: Integers
    count: int
    drawing: Json  # Where the marks are.
    merged: bool  # Whether any places share one.

    def place_at(self, mark: int, match: Floats | None = None) -> int | None:
        """One of the mark's rows, and if any of them match the findings, one of those."""
        places = np.flatnonzero(self.of_place == mark)
        if match is not None and match[places].any():
            places = places[match[places] > 0]
        return int(places[len(places) // 2]) if len(places) else None


def marks_of(ground: Ground, most_side: int = MOST_SIDE) -> Marks:
    ground = _in_true_shape(ground)
    if ground.cell:
        return _pixels(ground, most_side)
    if len(ground.x) <= MOST_DOTS:
        return _dots(ground)
    return _pixels(snapped(ground), most_side)


def packed(values: NDArray[Any], kind: str) -> str:
    return base64.b64encode(zlib.compress(values.astype(kind).tobytes(), 1)).decode()


def _in_true_shape(ground: Ground) -> Ground:
    """Degrees east are shortened as they are at the map's middle latitude, and kept together over the date line."""
    if not ground.degrees:
        return ground
    x = ground.x % 360 if np.ptp(ground.x % 360) < np.ptp(ground.x) - 90 else ground.x
    shortening = math.cos(math.radians(np.clip((ground.y.min() + ground.y.max()) / 2, -80, 80)))
    cell = ground.cell and (ground.cell[0] * shortening, ground.cell[1])
    return replace(ground, x=x * shortening, cell=cell)


def _pixels(ground: Ground, most_side: int) -> Marks:
    assert ground.cell is not None
    pixels = ground.pixels()
    step = math.ceil(max(pixels.shape) / most_side)
    rows, columns = (math.ceil(length / step) for length in pixels.shape)
    of_place = pixels.rows // step * columns + pixels.columns // step
    drawing = {"rows": rows, "columns": columns, "aspect": columns * ground.cell[0] / (rows * ground.cell[1])}
    return Marks(of_place, rows * columns, drawing, bool(np.bincount(of_place).max() > 1))


def _dots(ground: Ground) -> Marks:
    of_place, spots = pd.factorize(ground.x + 1j * ground.y, sort=True)
    x, y = np.real(spots), np.imag(spots)
    margin = 0.02 * max(np.ptp(x), np.ptp(y)) or 1.0
    across, down = _between(x, margin), _between(y if ground.y_down else -y, margin)
    aspect = float((np.ptp(x) + 2 * margin) / (np.ptp(y) + 2 * margin))
    drawing = {"across": packed(across, "<f4"), "down": packed(down, "<f4"), "aspect": aspect}
    return Marks(of_place, len(spots), drawing, len(spots) < len(of_place))


def _between(values: Floats, margin: float) -> Floats:
    """From 0 to 1."""
    return np.asarray((values - values.min() + margin) / (np.ptp(values) + 2 * margin))
