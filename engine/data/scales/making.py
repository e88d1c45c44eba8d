"""Make scales out of one table: by gathering its points into cells, or by splitting it on a column."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.data.columns.column import Categories, Column, Floats, Integers, Numbers, take_rows
from engine.data.columns.understand import Columns, check_settled
from engine.data.scales.placing import CELL_AXES, GROUP, TIME, Positions
from engine.data.scales.points import Grid, locate
from engine.errors import InputError
from engine.libraries import pd
from engine.model.layout import Axes
from engine.settings.data import MAX_SCALES, DataSettings, Summary
from engine.text import Note, _, told_apart


@dataclass(frozen=True)
class Scales:
    tables: dict[str, Columns]
    positions: dict[str, Positions]
    used: dict[str, Note] = field(default_factory=dict)  # The columns spent on making the scales, and how.
    notes: dict[str, list[Note]] = field(default_factory=dict)
    grids: dict[str, Grid] = field(default_factory=dict)


def split(columns: Columns, positions: Positions, by: str) -> Scales:
    if by not in columns:
        raise InputError(_('There is no column called "{name}" to split by.', name=by))
    column = columns[by]
    check_settled(_("The table"), by, column)
    if column.distinct > MAX_SCALES:
        raise InputError(Note.of("too_many_groups", column=by, values=column.distinct, limit=MAX_SCALES))
    groups = column.as_categories()
    labels = told_apart([*groups.labels, "(missing)"])
    members = {labels[code]: np.flatnonzero(groups.codes == code) for code in np.unique(groups.codes)}
    tables = {label: take_rows(columns, rows) for label, rows in members.items()}
    return Scales(
        tables, {label: positions.take(rows).varying() for label, rows in members.items()}, {by: Note.of("splits")}
    )


def gather(columns: Columns, positions: Positions, axes: Axes, settings: DataSettings) -> Scales:
    points = locate(columns, axes)
    sizes = points.suggest_sizes(settings.min_points) if settings.cell_sizes == "auto" else settings.cell_sizes or ()
    if len(sizes) > MAX_SCALES:
        raise InputError(_("There are too many cell sizes. The limit is {limit} scales.", limit=MAX_SCALES))
    scales = Scales({}, {}, dict.fromkeys(points.coordinates, Note.of("makes_cells")))
    scales.notes[""] = [Note.of("projected", crs=points.crs)] if points.degrees else []
    if unplaced := len(columns[points.coordinates[0]]) - len(points.rows):
        scales.notes[""].append(Note.of("unplaced_rows", count=unplaced))
    for size in sizes:
        fewest = points.fewest(size, settings.min_points)
        scale, grid = points.scale_name(size), points.grid(size, fewest)
        scales.grids[scale] = grid
        cells = Axes("cells", CELL_AXES, crs=points.crs, cell=(size, size), y_down=axes.y_down)
        scales.positions[scale] = _of_cells(positions, grid, cells)
        scales.tables[scale] = {
            name: replace(_summarise(name, column, grid, settings.column(name).summary), weights=None)
            for name, column in take_rows(columns, grid.rows).items()
        }
        if dropped := len(points.rows) - len(grid.rows):
            scales.notes[scale] = [Note.of("sparse_cells", count=dropped, least=fewest)]
    return scales


def _of_cells(positions: Positions, grid: Grid, axes: Axes) -> Positions:
    """A cell has the mean time of its points, and belongs to their commonest group."""
    columns = dict(zip(CELL_AXES, (Numbers(grid.x), Numbers(grid.y)), strict=True))
    summaries: dict[str, Summary] = {TIME: "mean", GROUP: "commonest"}
    for name, summary in summaries.items():
        if name in positions:
            of_cells = _summarise(name, positions[name].take(grid.rows), grid, summary)
            assert isinstance(of_cells, Numbers)
            columns[name] = of_cells
    return Positions(columns, replace(positions.layout, axes=axes, likely_axes=None))


def _summarise(name: str, column: Column, grid: Grid, summary: Summary | None) -> Column:
    """One value a cell, from the points that are not blank, by their weights."""
    weights = column.weights.values if column.weights else None
    if isinstance(column, Categories):
        if summary in ("mean", "sum"):
            raise InputError(_('"{name}" holds categories, which have no sum or mean.', name=name))
        ranks = np.append(np.argsort(np.argsort(np.array(column.labels, dtype=object))), -1)
        return replace(column, codes=np.append(column.codes, -1)[_commonest(ranks[column.codes], grid, weights)])
    if summary == "commonest":
        commonest = _commonest(column.as_categories().codes, grid, weights)
        return replace(column, values=np.append(column.values, np.nan)[commonest])
    known = ~column.blank
    each = np.ones(np.count_nonzero(known))
    if column.weights:  # In a sum, survey weights average one, whatever their unit.
        each = column.weights.in_cases[known]
    counts = np.bincount(grid.cells[known], each, minlength=len(grid.points))
    totals = np.bincount(grid.cells[known], column.values[known] * each, minlength=len(grid.points))
    values = np.where(counts > 0, totals if summary == "sum" else totals / np.where(counts > 0, counts, 1), np.nan)
    # The last bits of a sum depend on the order of the rows, and would decide ties between cells.
    largest = np.abs(column.values[known]).max(initial=0) or 1
    return replace(column, values=values.round(min(300, 11 - int(np.log10(largest)))))


def _commonest(codes: Integers, grid: Grid, weights: Floats | None) -> Integers:
    """For each cell, a point that holds its commonest code; -1 if all are blank.

    A tie goes to the point nearest the centre. Giving it to the first label would favour that label everywhere.
    """
    known = np.flatnonzero(codes >= 0)
    cells = grid.cells[known]
    pairs = pd.factorize(cells * (int(codes.max(initial=0)) + 1) + codes[known])[0]
    rarity = np.zeros(len(codes))
    rarity[known] = -np.bincount(pairs, None if weights is None else weights[known])[pairs]
    for costs in (rarity, grid.offsets, codes):  # Each narrows down the points that are still in the running.
        cost, least = costs[known].astype(np.float64), np.full(len(grid.points), np.inf)
        np.minimum.at(least, cells, cost)
        best = np.flatnonzero(cost == least[cells])
        known, cells = known[best], cells[best]
    chosen = np.full(len(grid.points), -1)
    chosen[cells] = known
    return chosen
