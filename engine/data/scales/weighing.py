"""Give a study's rows their weights: from a column of counts or survey weights, or from the size of their cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.data.columns.column import Floats, Numbers, take_rows, with_weights
from engine.data.columns.counts import (
    are_whole,
    is_obvious_count,
    is_tabulated,
    margin_rows,
    named_as_count,
    named_beyond_doubt,
    table_by_products,
)
from engine.data.columns.understand import Columns, check_settled
from engine.data.scales.placing import Positions
from engine.data.scales.points import Grid
from engine.data.words import ends_with
from engine.errors import InputError
from engine.model.weights import MAX_CASES, WeightKind, Weights
from engine.settings.data import DataSettings
from engine.text import Note, _, spell, weight_notes

_PIXELS = "block_pixels"  # In the tables of a batch: the pixels with data in each cell.
_WAYS: dict[str, tuple[str | None, ...]] = {  # The values of `weighting` that give each note.
    "counts": ("counts",),
    "counts_found": ("counts",),
    "survey_weights": ("survey",),
    "by_area": ("area",),
    "by_points": ("points",),
    "by_copies": (None,),
    "equal_copies": (None,),
    "equal_cells": ("area", "points"),
}


@dataclass(frozen=True)
class Weighed:
    tables: dict[str, Columns]
    positions: dict[str, Positions]
    used: dict[str, Note] = field(default_factory=dict)  # The columns that are spent on it.
    notes: list[Note] = field(default_factory=list)


def weighing_note(notes: Mapping[str, list[Note]]) -> Note | None:
    """Among a study's notes, or a run's: the one that says what its rows are weighted by, if they are."""
    return next((note for note in notes.get("", ()) if note.code in weight_notes.WEIGHING), None)


def weights_column(notes: Mapping[str, list[Note]]) -> str | None:
    note = weighing_note(notes)
    return str(note.values["column"]) if note and "column" in note.values else None


def check_same_weights(notes: Mapping[str, list[Note]], settings: DataSettings) -> None:
    """For a study that is loaded already, and has these notes."""
    ways = {way for note in notes.get("", ()) for way in _WAYS.get(note.code, ())} or {"none"}
    if settings.weights not in (None, weights_column(notes)) or settings.weighting not in (None, *ways):
        raise InputError(_("A study keeps the weights that it was loaded with. Give them to load_study."))


def likely_weights(columns: Columns) -> tuple[str, WeightKind] | None:
    """A column that only its name speaks for. It is offered, since weighting changes what every answer is about."""
    for name, column in columns.items():
        if isinstance(column, Numbers) and ends_with(name, "survey_weights"):
            return name, "survey"
        if named_beyond_doubt(name) and are_whole(column):
            return name, "counts"
    return None


def weigh_rows(
    tables: dict[str, Columns], positions: dict[str, Positions], settings: DataSettings, as_read: dict[str, Columns]
) -> Weighed:
    """By the column that the settings name, or else by an obvious count. Totals and weightless rows are left out.

    A count is recognised in the tables `as_read`, since a filter or a derived column can hide a cross-table's shape.
    """
    name = settings.weights if settings.weights is not None else _obvious_count(as_read, settings)
    if name is None:
        if settings.weighting in ("counts", "survey"):
            raise InputError(_("weighting={kind} needs a column. Name it with weights.", kind=settings.weighting))
        return Weighed(tables, positions)
    given = {scale: _checked(name, scale, columns) for scale, columns in tables.items()}
    kind, used = _kind(name, tables, settings), {name: Note.of("gives_weights")}
    weighed = Weighed({}, {}, used)
    totals = 0
    for scale, columns in tables.items():
        counted = given[scale] > 0
        if kind == "counts":
            margins = counted & margin_rows(name, columns)
            counted, totals = counted & ~margins, totals + int(margins.sum())
        kept = np.flatnonzero(counted)
        weights = Weights(given[scale][kept], kind)
        if kind == "counts":
            _check_counts(name, weights)
            used |= dict.fromkeys(table_by_products(name, columns), Note.of("follows_from_counts", column=name))
        whole = len(kept) == len(given[scale])
        weighed.tables[scale] = with_weights(columns if whole else take_rows(columns, kept), weights)
        weighed.positions[scale] = positions[scale] if whole else positions[scale].take(kept)
    weighed.notes.extend(_describe(name, weighed.tables, np.concatenate(list(given.values())), settings))
    if totals:
        weighed.notes.append(Note.of("total_rows", count=totals))
    return weighed


def _obvious_count(tables: Mapping[str, Columns], settings: DataSettings) -> str | None:
    """A column that the user has given any other part is no count."""
    if not settings.finds_counts:
        return None
    first, taken = next(iter(tables.values())), settings.named_columns
    found = [
        name
        for name in filter(named_as_count, first)
        if all(name in columns and is_obvious_count(name, columns) for columns in tables.values())
    ]
    return found[0] if len(found) == 1 and found[0] not in taken else None


def _checked(name: str, scale: str, columns: Columns) -> Floats:
    if name not in columns:
        raise InputError(_('The scale {scale} has no column "{name}" to take weights from.', scale=scale, name=name))
    column = columns[name]
    check_settled(_("The table"), name, column)
    if not isinstance(column, Numbers) and column.distinct:
        raise InputError(_('"{name}" cannot give weights, as it does not hold numbers.', name=name))
    if not (isinstance(column, Numbers) and column.values.any(where=~column.blank)):
        raise InputError(_('"{name}" cannot give weights, as it is zero or blank in every row.', name=name))
    if len(negative := np.flatnonzero(column.values < 0)):
        found = {"row": negative[0] + 1, "value": spell(column.values[negative[0]])}
        raise InputError(Note.of("negative_weights", count=len(negative), column=name, **found))
    return column.values


def _kind(name: str, tables: Mapping[str, Columns], settings: DataSettings) -> WeightKind:
    """In doubt they are survey weights, since those can never pass for more evidence than there are rows."""
    if settings.weighting in ("counts", "survey"):
        return settings.weighting
    if not all(are_whole(columns[name]) for columns in tables.values()):
        return "survey"
    tabulated = named_as_count(name) or all(is_tabulated(name, columns) for columns in tables.values())
    return "counts" if tabulated else "survey"


def _check_counts(name: str, weights: Weights) -> None:
    if len(fractions := weights.given[weights.given % 1 > 0]):
        raise InputError(Note.of("fractional_counts", column=name, value=spell(fractions[0])))
    if weights.given.sum() > MAX_CASES:
        raise InputError(Note.of("too_many_cases", column=name, cases=weights.given.sum(), limit=MAX_CASES))


def _describe(name: str, tables: Mapping[str, Columns], given: Floats, settings: DataSettings) -> list[Note]:
    all_weights = [weights for columns in tables.values() if (weights := columns[name].weights)]
    rows = sum(len(weights.given) for weights in all_weights)
    if all_weights[0].survey:
        worth = round(sum(weights.worth for weights in all_weights))
        notes = [Note.of("survey_weights", column=name, rows=rows, worth=worth)]
        if settings.weighting is None and all(are_whole(columns[name]) for columns in tables.values()):
            notes.append(Note.of("may_be_counts", column=name))
    else:
        cases = sum(weights.cases for weights in all_weights)
        notes = [Note.of("counts_found" if settings.weights is None else "counts", column=name, rows=rows, cases=cases)]
    for code, rows_of_kind in (("zero_weights", given == 0), ("blank_weights", np.isnan(given))):
        if count := np.count_nonzero(rows_of_kind):
            notes.append(Note.of(code, count=count, column=name))
    return notes


def weigh_cells(
    tables: dict[str, Columns], positions: dict[str, Positions], grids: Mapping[str, Grid], settings: DataSettings
) -> Weighed:
    """By their area or their points. These are survey weights: a large cell is still one observation."""
    if settings.weighting not in ("area", "points"):
        return Weighed(tables, positions)
    weighed = {}
    for scale, columns in tables.items():
        sizes = _cell_sizes(columns, positions[scale], grids.get(scale), settings.weighting)
        if sizes is None:
            raise InputError(Note.of(f"no_cell_{settings.weighting}"))
        weighed[scale] = with_weights(columns, Weights(sizes, "survey") if np.ptp(sizes) else None)
    equal = not any(column.weights for columns in weighed.values() for column in columns.values())
    return Weighed(weighed, positions, notes=[Note.of("equal_cells" if equal else f"by_{settings.weighting}")])


def cell_weightings(columns: Columns, positions: Positions, grid: Grid | None) -> list[str]:
    """The ways of weighting cells that would make a difference to this scale."""
    sizes = {weighting: _cell_sizes(columns, positions, grid, weighting) for weighting in ("area", "points")}
    return [weighting for weighting, own in sizes.items() if own is not None and np.ptp(own)]


def _cell_sizes(columns: Columns, positions: Positions, grid: Grid | None, weighting: str) -> Floats | None:
    if grid:  # It lies on an equal-area projection.
        return grid.points.astype(np.float64) if weighting == "points" else np.ones(len(grid.points))
    pixels = next((column for name, column in columns.items() if name.lower() == _PIXELS), None)
    sizes = pixels.values if isinstance(pixels, Numbers) else None
    ground = positions.ground
    if weighting == "area" and ground and ground.cell:
        sizes = np.ones(len(ground.y)) if sizes is None else sizes
        if ground.degrees:  # Meridians draw together towards the poles. A row without a place is of the usual size.
            sizes = sizes * np.cos(np.radians(np.nan_to_num(ground.y, nan=np.nanmedian(ground.y))))
    return sizes if sizes is not None and (sizes > 0).all() else None
