"""A study: the understood tables of a source, one a scale, and the variables chosen from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from engine.data.columns.choose import reasons_to_leave_out
from engine.data.columns.column import Column, Integers, take_rows, weights_of
from engine.data.columns.ordering import scales_in_order
from engine.data.columns.table import MAX_VARIABLES, RawTable
from engine.data.columns.understand import Columns, check_settled, understand
from engine.data.read.sources import OneTable, Readable, Source, read_one, read_source
from engine.data.scales.copies import copies_note, merge_copies
from engine.data.scales.filtering import filtered, giving_target_away, with_derived
from engine.data.scales.making import Scales, gather, split
from engine.data.scales.placing import Positions, place_tables, spent_on_axes, spent_on_named, table_axes, with_named
from engine.data.scales.points import Grid
from engine.data.scales.weighing import check_same_weights, weigh_cells, weigh_rows, weights_column
from engine.errors import InputError
from engine.libraries import pd
from engine.model.variable import Variable
from engine.model.weights import Weights
from engine.settings.data import DataSettings
from engine.text import Note, _


@dataclass(frozen=True, eq=False)
class Study:
    """Nothing in it changes once it is made, so threads may share it."""

    name: str
    tables: dict[str, Columns]
    candidates: tuple[str, ...]  # The columns that every scale has.
    variables: tuple[str, ...]
    advice: dict[str, Note]  # Why a column would be left out unless it is asked for.
    failures: dict[str, Note] = field(default_factory=dict)
    notes: dict[str, list[Note]] = field(default_factory=dict)  # On reading and on making scales; "" for all scales.
    remarks: dict[str, dict[str, tuple[Note, ...]]] = field(default_factory=dict)  # Likewise, by column.
    grids: dict[str, Grid] = field(default_factory=dict)
    all_scales: tuple[str, ...] = ()  # Those not chosen too.
    base: Columns | None = None  # The one table that scales were, or could be, made from.
    positions: dict[str, Positions] = field(default_factory=dict)
    independent: bool = False  # Whether learning is to ignore the positions.
    # The rest is set in the study that a run keeps.
    read_with: DataSettings | None = None
    borrowed: dict[str, tuple[Variable, ...]] = field(default_factory=dict)  # The states that `cuts_from` lent.

    @property
    def scales(self) -> tuple[str, ...]:
        return tuple(self.tables)

    @property
    def left_out(self) -> dict[str, Note]:
        chosen = set(self.variables)
        names = dict.fromkeys([*self.candidates, *self.advice])
        return {name: self.advice.get(name, Note.of("switched_off")) for name in names if name not in chosen}

    def rows(self, scale: str) -> int:
        return _rows(self.tables[scale])

    def cases(self, scale: str) -> int:
        """The rows, or the sum of their counts."""
        weights = self.weights(scale)
        return weights.cases if weights else self.rows(scale)

    def weights(self, scale: str) -> Weights | None:
        return weights_of(self.tables[scale])

    def frame(self, scale: str) -> pd.DataFrame:
        """One scale's columns, among which is the one that gives its weights."""
        frame, weights, name = _to_frame(self.tables[scale]), self.weights(scale), weights_column(self.notes)
        if weights and name is not None and name not in frame:
            frame[name] = weights.given if weights.survey else weights.repeats
        return frame

    def take(self, scale: str, row_indices: Sequence[int] | Integers, counts: Integers | None = None) -> Study:
        """A study of some rows of one scale, with the same variables. `counts` replace those that the rows have."""
        rows = np.asarray(row_indices, dtype=np.intp)
        columns = take_rows({name: self.tables[scale][name] for name in self.candidates}, rows, counts)
        part = Study(self.name, {scale: columns}, self.candidates, self.variables, self.advice, all_scales=(scale,))
        positions = {scale: self.positions.get(scale, Positions()).take(rows)}
        return replace(part, positions=positions, independent=self.independent)


def read_table(path: OneTable, **settings: Any) -> pd.DataFrame:
    """One file as a DataFrame, understood as `learn` would.

    Args:
        path: A file, an open file or a buffer.
        settings: Corrections, such as `sheet` or `decimal`. They are the fields of `DataSettings`.

    Example:
        >>> read_table("sample_data/asia.csv", column_names={"lung": "cancer"})["cancer"].nunique()
        2
    """
    chosen = DataSettings.of(**settings)
    table = read_one(path, chosen).renamed(chosen.column_names)
    if not table.rows:
        raise InputError(Note.of("no_rows", table=table.name))
    columns = understand({"": table}, chosen)[""]
    for name, column in columns.items():
        check_settled(table.name, name, column)
    return _to_frame(columns)


def load_study(source: Readable | Source | Study, settings: DataSettings) -> Study:
    """Read, understand and choose, and refuse a study that cannot be learned from.

    A `Source` is not read again. A `Study` is taken as it stands, but for its scales, variables, time and groups.

    Args:
        source: Whatever `learn` takes, or what `read_source` or this function returned.
        settings: How to read it, and which scales and variables to keep.

    Example:
        >>> load_study("sample_data/ames.csv", DataSettings.of(cell_sizes=[0.2, 0.4])).scales
        ('0.2 km', '0.4 km')
    """
    if isinstance(source, Study):
        wanted = [scale for scale in source.scales if scale in (settings.scales or source.scales)]
        study = replace(source, tables=_chosen_scales(source.tables, {}, wanted or settings.scales))
        check_same_weights(study.notes, settings)
        study = _placed_again(study, settings)
        study = study if settings.variables is None else _with_variables(study, settings.variables)
        _check_usable(study, study.name)
        return study
    if not isinstance(source, Source):
        source = read_source(source, settings, None if settings.makes_scales else settings.scales)
    study = draft_study(source, settings)
    _check_usable(study, next(iter(source.tables.values())).name if len(source.tables) == 1 else study.name)
    return study


def draft_study(source: Source, settings: DataSettings, later: bool = False) -> Study:
    """The study, even if it cannot yet be learned from: a page needs it to show what to mend.

    `later` rows are to be added to others, so they may be few, and lack a category that a formula names.
    """
    tables, failures = dict(source.tables), dict(source.failures)
    making = settings.makes_scales
    if making and len(tables) > 1:
        raise InputError(_("Scales can be made from one table only, and {name} has several.", name=source.name))
    if not making:
        tables = _chosen_scales(tables, failures, settings.scales)
        _fail_strangers(tables, failures, {scale: table.columns for scale, table in tables.items()})
    as_read = understand(tables, settings)
    tables, understood, derived = with_derived(tables, as_read, settings, later)
    _check_named(understood, settings)
    merged = merge_copies(understood, place_tables(tables, understood, settings), settings, as_read, later)
    kept_rows = filtered(merged.tables, merged.positions, settings, later)
    failures |= kept_rows.failures
    tables = {scale: tables[scale] for scale in kept_rows.tables}
    weighed = weigh_rows(kept_rows.tables, kept_rows.positions, settings, as_read)
    candidates, advice = _candidates(weighed.tables, settings)

    positions = weighed.positions
    for scale, columns in kept_rows.tables.items():
        advice |= spent_on_axes(positions[scale], columns, settings)
    advice |= spent_on_named(settings) | weighed.used | giving_target_away(settings)
    scales = Scales(weighed.tables, positions)
    base = next(iter(weighed.tables.values())) if len(source.tables) == 1 else None
    if making and base:
        scales = _make_scales(next(iter(tables.values())), base, next(iter(positions.values())), settings)
    all_scales = tuple(scales_in_order(scales.tables) if making else source.tables)
    kept = _usable_scales(scales, failures, settings.scales) if making else weighed.tables
    cells = weigh_cells(kept, scales.positions, scales.grids, settings)

    notes = {scale: list(lines) for scale, lines in scales.notes.items()}
    if said := [*merged.notes, *kept_rows.notes, *derived, *weighed.notes, *cells.notes]:
        notes[""] = [*said, *notes.get("", [])]
    remarks = {}
    for scale, table in tables.items():
        key = scale if len(source.tables) > 1 else ""
        notes[key] = [*table.dialect.notes, *notes.get(key, [])]
        remarks[key] = {name: column.remarks for name, column in understood[scale].items() if column.remarks}
    advice |= scales.used
    variables = tuple(name for name in candidates if name not in advice)
    study = Study(
        source.name,
        cells.tables,
        candidates,
        variables,
        advice,
        failures,
        notes,
        remarks,
        scales.grids,
        all_scales,
        base,
    )
    placed = {scale: scales.positions[scale] for scale in kept}
    study = replace(study, positions=placed, independent=settings.positions is False)
    return study if settings.variables is None else _with_variables(study, settings.variables)


def _make_scales(table: RawTable, columns: Columns, positions: Positions, settings: DataSettings) -> Scales:
    if settings.split_by is not None:
        return split(columns, positions, settings.split_by)
    axes = table_axes(table, columns, settings)
    assert axes is not None
    return gather(columns, positions, axes, settings)


def _placed_again(study: Study, settings: DataSettings) -> Study:
    """The study with any other time or groups that the settings name among its columns."""
    if settings.positions is not None:
        study = replace(study, independent=not settings.positions)
    layouts = [own.layout for own in study.positions.values()]
    time = None if any(layout.time[:1] == (settings.time,) for layout in layouts) else settings.time
    groups = None if any(layout.groups == settings.groups for layout in layouts) else settings.groups
    if time is None and groups is None:
        return study
    named, positions = settings.but(time=time, groups=groups), {}
    for scale, columns in study.tables.items():
        table = RawTable(study.name, dict(columns), study.rows(scale))
        positions[scale] = with_named(study.positions.get(scale, Positions()), table, columns, named)
    spent = spent_on_named(named)
    variables = tuple(name for name in study.variables if name not in spent)
    return replace(study, positions=positions, variables=variables, advice=study.advice | spent)


def _check_usable(study: Study, title: str) -> None:
    if len(study.variables) > MAX_VARIABLES:
        raise InputError(Note.of("too_wide", table=title, columns=len(study.variables), limit=MAX_VARIABLES))
    for columns in study.tables.values():
        for name in study.variables:
            check_settled(title, name, columns[name])
    if len(study.variables) < 2:
        reasons = [Note.of("about_column", column=[name], note=why) for name, why in study.left_out.items()]
        sentences = [Note.of("too_few_columns", table=title, count=len(study.variables)), *reasons[:6]]
        if merged := copies_note(study.notes):
            sentences.append(merged)
        raise InputError(" ".join(map(str, sentences)))


def _rows(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def _to_frame(columns: Columns) -> pd.DataFrame:
    return pd.DataFrame({name: column.to_pandas() for name, column in columns.items()})


def _chosen_scales(tables: dict[str, Any], failures: dict[str, Note], wanted: Sequence[str] | None) -> dict[str, Any]:
    """The tables wanted. Failures among the others are forgotten."""
    wanted = [*tables, *failures] if wanted is None else wanted
    _check_known("scale", wanted, [*tables, *failures])
    for scale in failures.keys() - set(wanted):
        del failures[scale]
    if tables.keys().isdisjoint(wanted):
        raise InputError(" ".join(map(str, failures.values())) or _("Choose at least one scale."))
    return {scale: table for scale, table in tables.items() if scale in wanted}


def _usable_scales(scales: Scales, failures: dict[str, Note], wanted: Sequence[str] | None) -> dict[str, Columns]:
    tables = {}
    for scale in scales_in_order(scales.tables):
        if (rows := _rows(scales.tables[scale])) >= 2:
            tables[scale] = scales.tables[scale]
        else:
            failures[scale] = Note.of("few_cells" if scales.grids else "few_rows", scale=scale, count=rows)
    return _chosen_scales(tables, failures, wanted)


def _fail_strangers(tables: dict[str, Any], failures: dict[str, Note], names: Mapping[str, Collection[str]]) -> None:
    """A table with next to nothing in common with the rest fails, so that it does not take them with it."""
    if len(tables) < 3:
        return
    holders = Counter(name for columns in names.values() for name in columns)
    usual = {name for name, count in holders.items() if count > len(tables) / 2}
    for scale, columns in names.items():
        if len(usual) >= 2 > len(usual.intersection(columns)):
            failures[scale] = Note.of("other_columns", table=tables.pop(scale).name)


def _check_named(tables: dict[str, Columns], settings: DataSettings) -> None:
    everywhere = dict.fromkeys(name for columns in tables.values() for name in columns)
    _check_known("column", settings.columns, everywhere)
    _check_known("column", [old for old, new in settings.column_names.items() if new not in everywhere], everywhere)
    named = (settings.time, settings.groups, settings.weights)
    _check_known("column", [name for name in named if name is not None], everywhere)


def _candidates(tables: dict[str, Columns], settings: DataSettings) -> tuple[tuple[str, ...], dict[str, Note]]:
    """The columns common to all scales, and the reasons to leave columns out."""
    everywhere = dict.fromkeys(name for columns in tables.values() for name in columns)
    largest_first = sorted(tables.values(), key=_rows, reverse=True)
    common: dict[str, list[Column]] = {}
    absent = {}
    for name in everywhere:
        if lacking := [scale for scale, columns in tables.items() if name not in columns]:
            absent[name] = Note.of("not_at_every_scale", scales=lacking)
        else:
            common[name] = [columns[name] for columns in largest_first]
    ticks = [parts[0].tick for parts in common.values()]
    split_up = {tick.column: Note.of("several_answers") for tick in ticks if tick and tick.separator}
    return tuple(common), reasons_to_leave_out(common, settings) | split_up | absent


def _with_variables(study: Study, names: Sequence[str]) -> Study:
    wanted = set(names)
    for name in sorted(wanted.difference(study.candidates) & study.advice.keys()):
        raise InputError(_('"{name}" cannot be a variable. {reason}', name=name, reason=study.advice[name]))
    _check_known("column", names, dict.fromkeys(study.candidates))
    return replace(study, variables=tuple(name for name in study.candidates if name in wanted))


def _check_known(noun: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            near = get_close_matches(name, known, n=1)
            raise InputError(Note.of(f"misspelt_{noun}" if near else f"unknown_{noun}", name=name, known=near or known))
