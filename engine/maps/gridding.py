"""From places to pixels, several of which can share one."""

import math
from dataclasses import replace

import numpy as np

from engine.errors import InputError
from engine.inference.factors import Floats, Integers
from engine.libraries import pd
from engine.model.ground import Ground
from engine.text import _


def usual_side(ground: Ground) -> float:
    """The side of square cells that are about as many as the places."""
    width, height, places = np.ptp(ground.x), np.ptp(ground.y), len(ground.x)
    if ground.degrees:  # The places may lie on both sides of the date line.
        width = min(width, np.ptp(ground.x % 360))
    return float(f"{max(math.sqrt(width * height / places), max(width, height) / places):.2g}") or 1.0


def snapped(ground: Ground, side: float | None = None) -> Ground:
    """The places moved to the centres of square cells."""
    side = usual_side(ground) if side is None else side
    if not 0 < side < math.inf:
        raise InputError(_("The cell size must be a number above 0."))
    x, y = ((np.floor(axis / side) + 0.5) * side for axis in (ground.x, ground.y))
    return replace(ground, x=x, y=y, cell=(side, side))


def pixel_count(ground: Ground) -> float:
    """The size of the raster that holds these cells."""
    assert ground.cell is not None
    return float((np.ptp(ground.x) / ground.cell[0] + 1) * (np.ptp(ground.y) / ground.cell[1] + 1))


def means(groups: Integers, size: int, values: Floats, weights: Floats) -> Floats:
    """The mean of the values in each of `size` groups. NaN is no value, and the mean of none."""
    known = ~np.isnan(values)
    shares = known * weights
    with np.errstate(invalid="ignore"):
        return np.bincount(groups, np.where(known, values * shares, 0), size) / np.bincount(groups, shares, size)


def modes(groups: Integers, size: int, classes: Floats, weights: Floats) -> Floats:
    """The commonest class in each of `size` groups, and of equals the first. NaN is no class."""
    commonest, most = np.full(size, np.nan), np.zeros(size)
    for number in np.sort(pd.unique(classes[~np.isnan(classes)])):
        among = classes == number
        counts = np.bincount(groups[among], weights[among], size)
        commonest[counts > most] = number
        most = np.maximum(most, counts)
    return commonest
