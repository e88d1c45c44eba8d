"""Place a table's rows on a plane, and lay square cells over them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.data.columns.column import Column, Floats, Integers, Numbers
from engine.data.scales.axes import guess_coordinates, may_be_degrees, named_as_degrees, named_axes
from engine.data.scales.projection import KM_PER_DEGREE, centre_of, equal_area, project
from engine.errors import InputError
from engine.libraries import pd
from engine.model.layout import Axes
from engine.settings.data import DataSettings
from engine.text import Note, _, spell

_ROUND_SIZES = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_SUGGESTIONS = 5


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of one size that hold enough points."""

    size: float
    x: Floats  # Centres.
    y: Floats
    points: Integers  # In each cell.
    rows: Integers  # The table's rows that lie in a cell,
    cells: Integers  # the cell of each,
    offsets: Floats  # and its distance from the centre.


@dataclass(frozen=True, eq=False)
class Points:
    coordinates: tuple[str, str]
    degrees: bool  # If so, x and y are kilometres east and north of the middle of the study.
    crs: str | None  # Of x and y.
    rows: Integers  # The table's rows that have both coordinates.
    x: Floats
    y: Floats
    counts: Integers | None = None  # How many points each row stands for, if rows have counts.
    unit: str = ""
    origin: tuple[float, float] = (0, 0)  # A corner of every grid. x and y are measured from it.
    pixel: float | None = None  # If the points are a raster's pixels, the side of a square of their area.

    def scale_name(self, size: float) -> str:
        return f"{spell(size)} {self.unit}".rstrip()

    def fewest(self, size: float, min_points: int) -> int:
        """The points that a cell must hold. By default, one that is hardly larger than a pixel needs only one."""
        if self.pixel is None:
            return min_points
        if size < 0.95 * self.pixel:
            pixel = self.scale_name(float(f"{self.pixel:.3g}"))
            raise InputError(Note.of("below_pixel", size=self.scale_name(size), pixel=pixel))
        return 1 if size < 1.99 * self.pixel and min_points == DataSettings.of().min_points else min_points

    def _places(self, size: float) -> Integers:
        """A number for each point's cell."""
        across, up = np.floor(self.x / size), np.floor(self.y / size)
        height = np.ptp(up) + 1
        if not (np.ptp(across) + 1) * height < 2**53:
            raise InputError(_("A cell size of {size} is far too small for these coordinates.", size=spell(size)))
        places: Integers = ((across - across.min()) * height + (up - up.min())).astype(np.int64)
        return places

    def grid(self, size: float, min_points: int) -> Grid:
        cells = pd.factorize(self._places(size), sort=True)[0]
        points = np.bincount(cells, self.counts).astype(np.int64)
        member = np.empty(len(points), dtype=np.intp)  # Any one point of each cell.
        member[cells] = np.arange(len(cells))
        full = points >= min_points
        inside = full[cells]
        x, y = (np.floor(self.x / size) + 0.5) * size, (np.floor(self.y / size) + 0.5) * size
        offsets = np.hypot(self.x - x, self.y - y)[inside]
        renumbered = (np.cumsum(full) - 1)[cells[inside]]
        x, y = x + self.origin[0], y + self.origin[1]
        return Grid(size, x[member[full]], y[member[full]], points[full], self.rows[inside], renumbered, offsets)

    def suggest_sizes(self, min_points: int) -> tuple[float, ...]:
        """Round sizes, from the finest whose cells gather most of the points to the coarsest with enough cells."""
        extent = max(np.ptp(self.x), np.ptp(self.y))
        total = len(self.rows) if self.counts is None else int(self.counts.sum())
        enough = min(100, max(10, len(self.rows) // 20))
        if self.pixel and not self.degrees:  # The pixels themselves, and whole blocks of them.
            blocks = [2**power for power in range(_SUGGESTIONS) if not power or total >= enough * 4**power]
            return tuple(float(f"{self.pixel * block:.12g}") for block in blocks)
        top = int(np.log10(extent))
        ladder = [float(f"{step}e{power}") for power in range(top - 6, top + 1) for step in _ROUND_SIZES]
        usable: list[float] = []
        for size in reversed([size for size in ladder if size <= extent / 3]):
            points = np.bincount(pd.factorize(self._places(size))[0], self.counts)
            points = points[points >= min_points]
            if points.sum() < 0.8 * total or len(points) > 0.6 * len(self.rows):
                break
            if len(points) >= enough:
                usable.insert(0, size)
            if len(usable) >= 3 * len(_ROUND_SIZES):
                break
        if not usable:
            raise InputError(_("The points are too few, or too bunched, to suggest cell sizes for."))
        picks = np.linspace(0, len(usable) - 1, _SUGGESTIONS).round().astype(int)
        return tuple(sorted({usable[pick] for pick in picks}))


def axes_for_cells(columns: Mapping[str, Column], settings: DataSettings) -> Axes:
    """Where the names leave degrees in doubt the user is asked, since a wrong guess gives cells of a wrong size."""
    names = settings.coordinates or guess_coordinates(columns)
    if not names:
        raise InputError(Note.of("no_coordinates"))
    axes = named_axes(columns, names, settings)
    x, y = (columns[name] for name in axes.names)
    assert isinstance(x, Numbers) and isinstance(y, Numbers)
    if settings.degrees is None and not named_as_degrees(names) and may_be_degrees(x, y):
        raise InputError(Note.of("degrees_or_not", names=names))
    return axes


def locate(columns: Mapping[str, Column], axes: Axes) -> Points:
    across, up = (columns[name] for name in axes.names)
    assert isinstance(across, Numbers) and isinstance(up, Numbers)
    x, y, crs = across.values, up.values, axes.crs
    if axes.degrees:
        centre = centre_of(x, y)
        (x, y), crs = project(x, y, centre), equal_area(centre)
    rows = np.flatnonzero(~np.isnan(x) & ~np.isnan(y))
    x, y = x[rows], y[rows]
    if not len(rows) or not (np.ptp(x) or np.ptp(y)):
        raise InputError(Note.of("one_place", names=axes.names))
    counts = None if across.repeats is None else across.repeats[rows]
    points = Points(axes.names, axes.degrees, crs, rows, x, y, counts, _unit(crs))
    if axes.kind != "pixels" or axes.cell is None:
        return points
    width, height = axes.cell
    if axes.degrees:
        area = width * height * KM_PER_DEGREE**2 * np.cos(np.radians(up.values)).mean()
        return replace(points, pixel=float(np.sqrt(area)))
    west, north = float(x.min()) - width / 2, float(y.max()) + height / 2
    return replace(points, x=x - west, y=y - north, origin=(west, north), pixel=float(np.sqrt(width * height)))


def _unit(crs: str | None) -> str:
    if crs is None:
        return ""
    import pyproj

    return {"metre": "m", "kilometre": "km"}.get(pyproj.CRS(crs).axis_info[0].unit_name, "")
