"""Read more cases for a study that a run keeps, as its own were read, and join the two."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.data.columns.column import Categories, Column, Floats, Numbers, fold, stack, take_rows, with_weights
from engine.data.columns.table import RawTable
from engine.data.columns.understand import Columns
from engine.data.encode.case_files import read_cases
from engine.data.encode.case_notes import out_of_range
from engine.data.encode.cases import PlacedColumn, collect, header_key, place_cases
from engine.data.encode.states import Codes
from engine.data.encode.tables import kept_rows
from engine.data.read.sources import Readable, Source, read_source
from engine.data.scales.copies import weighs_copies
from engine.data.scales.groups import group_checksums, group_numbers
from engine.data.scales.placing import GROUP, GROUP_CHECKSUM, TIME, Positions, on_axes
from engine.data.scales.study import Study, draft_study
from engine.data.scales.times import named_time
from engine.data.scales.weighing import weights_column
from engine.errors import InputError
from engine.libraries import pd
from engine.model.variable import Variable
from engine.model.weights import Weights, count_cases
from engine.settings import Resolved
from engine.text import Note, _, formula_notes, joined, listed, weight_notes
from engine.text.update_notes import A_TABLE


class Addition(NamedTuple):
    """The new cases of one scale."""

    columns: Columns  # One for each variable of the study, with the rows' weights.
    positions: Positions  # On the study's own axes.
    codes: Codes  # Of the rows that are learned from.
    weights: Weights | None  # Likewise.
    notes: list[Note]


def read_additions(
    study: Study, variables: Mapping[str, Sequence[Variable]], source: Readable, settings: Resolved
) -> tuple[str, dict[str, Addition]]:
    """The name of the source, and its cases by scale. `variables` are those that each scale was learned with."""
    if settings.cell_sizes:
        raise InputError(
            _(
                "This run's rows are cells that were made from points, so new points would change them. Learn again "
                "from all the points, with this run's graph and states (graph and cuts_from)."
            )
        )
    read = _read(study, variables, source, settings)
    tables = {scale: _with_known_headers(table, study, settings) for scale, table in read.tables.items()}
    for table in tables.values():
        if not table.rows:
            raise InputError(Note.of("no_rows", table=table.name))
    new = draft_study(replace(read, tables=tables), _reading(study, list(tables.values()), settings), later=True)
    new_scales = [scale for scale in new.scales if scale in (settings.scales or new.scales) or len(new.scales) == 1]
    for scale, cause in new.failures.items():
        if scale in variables:
            raise InputError(cause)
    own_scales = dict(zip(new_scales, new_scales, strict=True))
    if len(variables) == len(new_scales) == 1 and not settings.split_by:  # Next month's file has another name.
        own_scales = dict(zip(new_scales, variables, strict=True))
    if not own_scales or not variables.keys() >= set(own_scales.values()):
        names = {"new": listed(new.scales), "known": listed(variables)}
        raise InputError(_("The new cases are of the scales {new}, but the run has {known}.", **names))
    return read.name, {
        own: _addition(study, own, variables[own], new, scale, settings) for scale, own in own_scales.items()
    }


def _read(study: Study, variables: Mapping[str, Sequence[Variable]], source: Readable, settings: Resolved) -> Source:
    """One table is read as cases are, so it may have a single row or another layout."""
    if isinstance(source, list) and len(source) == 1:
        source = source[0]
    is_folder = isinstance(source, str | Path) and Path(source).is_dir()
    several = is_folder or isinstance(source, Mapping) or type(source) in (list, tuple)
    if several or settings.sheets_as_scales or (len(variables) > 1 and not settings.split_by):
        return read_source(source, settings.but(batch=None))
    one: Any = source
    table = read_cases(next(iter(variables.values())), one, settings.for_cases()).table
    name = A_TABLE if isinstance(source, pd.DataFrame) else table.name
    return Source(name, {study.scales[0]: table}, {}, source)


def _with_known_headers(table: RawTable, study: Study, settings: Resolved) -> RawTable:
    """Headers are matched whatever their case, spaces and underscores."""
    layouts = [own.layout for own in study.positions.values()]
    known = [*study.variables, *study.advice, *(name for own in layouts for name in own.time)]
    new_names = {name: name for name in known} | settings.column_names
    by_key = {header_key(old): new for old, new in new_names.items()}
    renamed: dict[str, str] = {}
    for title in table.columns:
        meant = by_key.get(header_key(title))
        if meant and title not in known and meant not in table.columns and meant not in renamed.values():
            renamed[title] = meant
    return table.renamed(renamed)


def _reading(study: Study, tables: Sequence[RawTable], settings: Resolved) -> Resolved:
    """The settings under which a few rows are understood as the many were, whatever columns they lack."""
    present = {name for table in tables for name in table.columns}
    columns = {name: own for name, own in settings.columns.items() if name in present or name in settings.derive}
    for name, column in study.tables[study.scales[0]].items():
        if name in present and not (column.date_part or column.tick):
            kind = "number" if isinstance(column, Numbers) else "category"
            columns[name] = settings.column(name).but(type=kind, missing_codes=column.missing_codes or None)
        elif name in present and column.date_part:
            columns[name] = settings.column(name).but(date_part=column.date_part)
    changes: dict[str, Any] = {"columns": columns, "column_names": {}, "variables": None, "scales": None}
    changes |= {"time": None, "groups": None, "coordinates": None}
    weights, title = study.weights(study.scales[0]), weights_column(study.notes)
    if title is not None and weights and weights.kind == "survey":
        changes |= {"weights": title, "weighting": "survey"}
    elif title in present:
        changes |= {"weights": title, "weighting": "counts"}
    elif title is not None:  # The old rows had counts, and each new one is a case.
        changes |= {"weights": None, "weighting": None}
    return settings.but(**changes)


def _addition(
    study: Study, scale: str, variables: Sequence[Variable], new: Study, new_scale: str, settings: Resolved
) -> Addition:
    given, rows, weights = new.tables[new_scale], new.rows(new_scale), new.weights(new_scale)
    if weighs_copies(study.notes, study.weights(scale)):
        weights = Weights(weights.given if weights else np.ones(rows), "survey")
    table = RawTable(new.name, dict(given), rows)
    placed = {own.variable.name: own for own in place_cases(variables, table, settings.for_cases())}
    if not placed:
        names = {"table": new.name, "names": joined(study.variables)}
        raise InputError(_("{table} has none of the run's variables, which are {names}.", **names))
    notes = [note for note in new.notes.get("", ()) if note.code in (*weight_notes.OF_COPIES, *formula_notes.OF_FILTER)]
    if absent := [name for name in study.variables if name not in placed]:
        notes.append(Note.of("columns_absent", names=absent))
    headers = set(map(header_key, given))
    if unused := [name for name in settings.states if name not in study.variables and header_key(name) in headers]:
        notes.append(Note.of("columns_without_data", names=unused))
    for name, own in placed.items():
        notes += [Note.of("about_column", column=name, note=note) for note in _odd_values(own, weights)]
    columns = {name: _like(old, placed.get(name), rows) for name, old in study.tables[scale].items()}
    columns = with_weights(columns, weights)
    positions = _on_own_axes(study.positions[scale], new.positions[new_scale], table, given, settings, notes)
    codes = collect(variables, list(placed.values()), rows)[0]
    if (complete := kept_rows(columns, settings)) is not None:
        if not len(complete):
            raise InputError(_("Every new case has a blank, and this run drops such rows."))
        left = next(iter(take_rows(columns, complete).values()))
        notes.append(Note.of("dropped_rows", count=new.cases(new_scale) - left.cases, left=left.cases))
        codes, weights = codes.take(complete, axis=1), left.weights
    return Addition(columns, positions, codes, weights, notes)


def _odd_values(placed: PlacedColumn, weights: Weights | None) -> list[Note]:
    notes, raw = [], placed.raw
    assert isinstance(raw, Numbers | Categories)
    if placed.unseen.any():
        cells = raw.take(np.flatnonzero(placed.unseen)).as_categories()
        values = [cells.labels[code] for code in np.unique(cells.codes) if code >= 0]
        code = "unseen_unknown" if placed.variable.other_state is None else "unseen_other"
        notes.append(Note.of(code, count=count_cases(placed.unseen, weights), values=values))
    if beyond := count_cases(out_of_range(placed) & ~placed.unseen, weights):
        notes.append(Note.of("new_out_of_range", count=beyond))
    return [*raw.remarks, *notes]


def _like(old: Column, placed: PlacedColumn | None, rows: int) -> Column:
    """The new values in the old column's type and spelling."""
    found = (placed.column, placed.raw) if placed else ()
    new = next((own for own in found if isinstance(own, type(old))), None)
    if isinstance(old, Numbers):
        return replace(old, values=new.values if isinstance(new, Numbers) else np.full(rows, np.nan), unreadable=0)
    if not isinstance(new, Categories):
        return replace(old, codes=np.full(rows, -1), unreadable=0)
    spelling = {fold(label): label for label in old.labels} | dict(zip(old.labels, old.labels, strict=True))
    return new.relabel([spelling.get(label) or spelling.get(fold(label), label) for label in new.labels])


def _on_own_axes(
    old: Positions, found: Positions, table: RawTable, columns: Columns, settings: Resolved, notes: list[Note]
) -> Positions:
    layout, lacking = old.layout, []
    values = {name: np.full(table.rows, np.nan) for name in old}
    if axes := layout.axes:
        theirs = found.layout.axes
        if theirs and theirs.crs and axes.crs and theirs.crs != axes.crs:
            raise InputError(_("The new cases are in another coordinate system than the run's. Convert them first."))
        for name in axes.names:
            if isinstance(column := columns.get(name), Numbers):
                values[name] = column.values
            else:
                lacking.append(name)
    if TIME in old and found.layout.time == layout.time:
        values[TIME] = found[TIME].values
    elif TIME in old and layout.time[0] in columns:
        values[TIME] = named_time(table, columns, layout.time[0], settings.day_first, varying=False)[1]
    elif TIME in old:
        lacking += layout.time
    if GROUP in old and layout.groups in columns:
        values |= _in_groups(old, columns[layout.groups], notes)
    elif GROUP in old:
        lacking.append(str(layout.groups))
    if lacking:
        notes.append(Note.of("new_not_placed", names=lacking))
    return Positions({name: Numbers(own) for name, own in values.items()}, layout)


def _in_groups(old: Positions, column: Column, notes: list[Note]) -> dict[str, Floats]:
    """A group that the run has already keeps its number."""
    numbers = group_numbers(column) + np.nanmax(old[GROUP].values) + 1
    if GROUP_CHECKSUM not in old:
        notes.append(Note.of("new_groups", name=old.layout.groups))
        return {GROUP: numbers}
    checksums = group_checksums(column, old.layout.group_key)
    known = pd.Series(old[GROUP].values).groupby(old[GROUP_CHECKSUM].values).min()
    earlier = known.reindex(checksums).to_numpy()
    seen = ~np.isnan(earlier)
    counts = {"known": len(np.unique(earlier[seen])), "total": column.distinct}
    notes.append(Note.of("groups_matched", name=old.layout.groups, **counts))
    return {GROUP: np.where(seen, earlier, numbers), GROUP_CHECKSUM: checksums}


def joined_weights(old: Weights | None, new: Weights | None, rows: tuple[int, int], fading: float) -> Weights | None:
    """For the old rows and then the new, of which there are so many `rows`."""
    kinds = {own.kind for own in (old, new) if own}
    if "survey" in kinds and not (old and new and len(kinds) == 1):
        raise InputError(_("Either both the run's rows and the new cases have survey weights, or neither."))
    if not kinds and not fading:
        return None
    before, after = (own.given if own else np.ones(count) for own, count in zip((old, new), rows, strict=True))
    given = np.concatenate([before * (1 - fading), after])
    if "survey" in kinds:
        return Weights(given, "survey")
    return Weights(given, "faded" if fading or "faded" in kinds else "counts")


def with_addition(study: Study, scale: str, addition: Addition, weights: Weights | None) -> Study:
    """The study with the new rows after those of one scale. `weights` are for all of them."""
    old, new = with_weights(study.tables[scale], None), with_weights(addition.columns, None)
    columns = with_weights({name: stack([column, new[name]]) for name, column in old.items()}, weights)
    places = study.positions[scale]
    values = {name: Numbers(np.append(own.values, addition.positions[name].values)) for name, own in places.items()}
    layout = places.layout
    if (axes := layout.axes) and axes.kind == "coordinates":  # The new places may be off the lattice, or far away.
        anew = on_axes(replace(axes, cell=None), *(values[name] for name in axes.names))
        values, layout = values | anew.columns, replace(layout, axes=anew.layout.axes)
    positions = study.positions | {scale: Positions(values, layout)}
    return replace(study, tables=study.tables | {scale: columns}, positions=positions)
