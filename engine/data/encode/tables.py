"""From a study to state numbers: one `Encoded` table a scale."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.data.columns.choose import role_of
from engine.data.columns.column import Column, Integers, Numbers, stack, take_rows, weights_of
from engine.data.columns.understand import Columns
from engine.data.encode.bins import bin_means
from engine.data.encode.blanks import blank_together, settle_blanks
from engine.data.encode.states import fit_variable, place_all
from engine.data.scales.positions import has_places, places_of
from engine.data.scales.study import Study
from engine.data.threads import for_each
from engine.errors import InputError
from engine.lazy import Lazy
from engine.libraries import pd
from engine.model.encoded import Encoded
from engine.model.places import Surroundings
from engine.model.variable import UNOBSERVED, Variable
from engine.model.weights import count_cases
from engine.settings import Resolved
from engine.settings.formulas import inputs_of
from engine.text import Note

_STRAY_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class EncodedStudy:
    tables: dict[str, Encoded]
    failures: dict[str, Note]
    notes: dict[str, list[Note]]  # Each decision about the data, by scale; under "" if it is about all of them.


class Fitted(NamedTuple):
    variable: Variable
    notes: list[Note]


# Given a table's columns and the variables that have their states already, it gives states to the rest.
Chooser = Callable[[Columns, Mapping[str, Variable]], dict[str, Fitted]]


def fit_separately(
    settings: Resolved, columns: Columns, given: Mapping[str, Variable], extra_bins: int = 0
) -> dict[str, Fitted]:
    """Each column's states, without a look at the other columns."""

    def fit(name: str) -> Fitted:
        notes: list[Note] = []
        return Fitted(fit_variable(name, columns[name], settings, notes, extra_bins), notes)

    new = [name for name in columns if name not in given]
    return dict(zip(new, for_each(fit, new, max(map(len, columns.values()))), strict=True))


def encode_study(
    study: Study,
    settings: Resolved,
    reuse: Mapping[str, Sequence[Variable]] | None = None,
    kept: Mapping[str, Sequence[Variable]] | None = None,
    choose: Chooser | None = None,
) -> EncodedStudy:
    """By scale, `reuse` holds an earlier run's variables, and `kept` those that must keep their states.

    `choose` gives states to the other columns; by default, to each by itself.
    """
    choose = choose or partial(fit_separately, settings)
    failures = dict(study.failures)
    notes = _reading_notes(study)
    tables = {}
    for scale in study.scales:
        columns = _complete_rows({name: study.tables[scale][name] for name in study.variables}, settings, notes[scale])
        if len(columns[study.variables[0]]) >= 2:
            tables[scale] = columns
        else:
            failures[scale] = Note.of("no_complete_rows", scale=scale)
    if not tables:
        raise InputError(" ".join(map(str, failures.values())))

    given = {}
    for scale, columns in tables.items():
        earlier = _earlier_variables(reuse, scale, notes[scale]) if reuse else None
        given[scale] = {} if earlier is None else _reusable(earlier, columns, settings, notes[scale])
        given[scale] |= {variable.name: variable for variable in (kept or {}).get(scale, ())}
    shared = {}
    if settings.shared_cuts and len(tables) > 1:
        stacked = {name: stack([table[name] for table in tables.values()]) for name in study.variables}
        for name, fitted in choose(stacked, {}).items():
            shared[name] = fitted.variable
            notes[""] += fitted.notes
    encoded = {
        scale: _encode_table(columns, settings, shared | given[scale], choose, notes[scale])
        for scale, columns in tables.items()
    }
    if settings.derive:
        encoded = {scale: _with_formulas(table, settings.derive) for scale, table in encoded.items()}
    for scale, table in encoded.items():
        if has_places(study, scale):
            encoded[scale] = replace(table, surroundings=Lazy(partial(surroundings_of, study, scale, settings)))
    return EncodedStudy(encoded, failures, {scale: lines for scale, lines in notes.items() if lines})


def _with_formulas(table: Encoded, derive: Mapping[str, str]) -> Encoded:
    """A derived variable carries its formulas, so that a network alone can work it out for new cases."""
    steps = {
        name: tuple((step, derive[step]) for step in (*inputs, name) if step in derive)
        for name, inputs in inputs_of(derive).items()
    }
    return replace(table, variables=tuple(replace(own, formulas=steps.get(own.name, ())) for own in table.variables))


def _reading_notes(study: Study) -> dict[str, list[Note]]:
    notes = {scale: list(study.notes.get(scale, ())) for scale in ("", *study.scales)}
    for scale, lines in notes.items():
        if remarks := study.remarks.get(scale):
            lines += [
                Note.of("about_column", column=name, note=remark)
                for name in study.variables
                for remark in remarks.get(name, ())
            ]
    return notes


def kept_rows(columns: Columns, settings: Resolved) -> Integers | None:
    """The rows that are learned from, or None if all are."""
    gaps = [column.blank for name, column in columns.items() if settings.blank_rule(name) == "drop" and column.blanks]
    return np.flatnonzero(~np.logical_or.reduce(gaps)) if gaps else None


def surroundings_of(study: Study, scale: str, settings: Resolved) -> Surroundings:
    """For the rows of a scale's encoded table."""
    columns, places = {name: study.tables[scale][name] for name in study.variables}, places_of(study, scale)
    numbers = {name: column.values for name, column in columns.items() if isinstance(column, Numbers)}
    if (rows := kept_rows(columns, settings)) is None:
        return Surroundings(places, numbers)
    return Surroundings(places.take(rows), {name: values[rows] for name, values in numbers.items()})


def _complete_rows(columns: Columns, settings: Resolved, notes: list[Note]) -> Columns:
    if (rows := kept_rows(columns, settings)) is None:
        return columns
    complete, name = take_rows(columns, rows), next(iter(columns))
    left = complete[name].cases
    notes.append(Note.of("dropped_rows", count=columns[name].cases - left, left=left))
    return complete


def _earlier_variables(
    reuse: Mapping[str, Sequence[Variable]], scale: str, notes: list[Note]
) -> dict[str, Variable] | None:
    """A run of one scale serves any scale, since next month's file will have another name."""
    if scale not in reuse and len(reuse) > 1:
        notes.append(Note.of("scale_not_lent"))
        return None
    return {variable.name: variable for variable in reuse.get(scale, next(iter(reuse.values())))}


def lent_variables(
    study: Study, settings: Resolved, reuse: Mapping[str, Sequence[Variable]]
) -> dict[str, list[Variable]]:
    """The columns that take an earlier run's states at every scale, with those states."""
    found = []
    for scale in study.scales:
        columns = {name: study.tables[scale][name] for name in study.variables}
        found.append(_reusable(_earlier_variables(reuse, scale, []) or {}, columns, settings, []))
    return {name: [own[name] for own in found] for name in study.variables if all(name in own for own in found)}


def _reusable(
    earlier: Mapping[str, Variable], columns: Columns, settings: Resolved, notes: list[Note]
) -> dict[str, Variable]:
    """The earlier variables that serve these columns. A column's own cuts come first."""
    names = [name for name in columns if not settings.column(name).cuts]
    rows = max(map(len, columns.values()))
    found = for_each(lambda name: _reused(earlier.get(name), columns[name], settings), names, rows)
    reused = {variable.name: variable for variable in found if variable}
    notes += [Note.of("states_not_lent", column=name) for name in names if name not in reused]
    notes += [Note.of("stray_numbers", column=name) for name, own in reused.items() if own.kind != earlier[name].kind]
    return reused


def _encode_table(
    columns: Columns, settings: Resolved, given: Mapping[str, Variable], choose: Chooser, notes: list[Note]
) -> Encoded:
    names = list(columns)
    codes = np.empty((len(names), len(columns[names[0]])), dtype=np.uint8)
    fitted = choose(columns, given)
    remarks = [fitted[name].notes if name in fitted else [] for name in names]

    def encode(position: int) -> Variable:
        name, column = names[position], columns[names[position]]
        variable = fitted[name].variable if name in fitted else with_own_means(given[name], column, settings)
        codes[position] = place_all(variable, column)
        return variable

    encoded = Encoded(tuple(for_each(encode, range(len(names)), codes.shape[1])), codes, weights=weights_of(columns))
    encoded = settle_blanks(encoded, list(columns.values()), settings, remarks)
    notes += [*chain.from_iterable(remarks), *blank_together(encoded, settings)]
    return encoded


def _reused(variable: Variable | None, column: Column, settings: Resolved) -> Variable | None:
    """The earlier variable, if it has a state for every value, or for all but a few stray numbers."""
    if variable is None or variable.date_part != column.date_part:
        return None
    grouped_codes = isinstance(column, Numbers) and variable.aliases
    if variable.numeric != isinstance(column, Numbers) and not grouped_codes:
        return None
    if unseen := count_cases(place_all(variable, column) == UNOBSERVED, column.weights) - column.blank_cases:
        if variable.kind != "ordinal_numeric" or settings.binning != "adaptive" or unseen > _STRAY_SHARE * column.cases:
            return None
        variable = replace(variable, kind="adaptive_numeric")  # As bins, its states have a place for any number.
    return replace(variable, role=role_of(variable.name, settings), missing_codes=column.missing_codes)


def with_own_means(variable: Variable, column: Column, settings: Resolved) -> Variable:
    if not variable.binned or not isinstance(column, Numbers):
        return variable
    means = bin_means(column, variable.cuts, exact=settings.preset == "classic")
    return replace(variable, means=(*means, *variable.means[len(means) :]))


def describe_bins(encoded: Encoded) -> pd.DataFrame:
    """One row for each state of each variable. A bin holds the values above `lower`, up to and including `upper`."""
    rows, repeats = [], encoded.weights.repeats if encoded.weights else None
    for variable, codes in zip(encoded.variables, encoded.codes, strict=True):
        counts = np.bincount(codes, repeats, len(variable.states)).astype(np.int64).tolist()
        limits = [None, *variable.cuts, None] if variable.binned else []
        for state, label in enumerate(variable.states):
            lower, upper = limits[state : state + 2] if state + 1 < len(limits) else (None, None)
            mean = variable.means[state] if variable.means else None
            rows.append((variable.name, variable.role, variable.kind, state, label, lower, upper, mean, counts[state]))
    table = pd.DataFrame(rows, columns=["variable", "role", "kind", "state", "label", "lower", "upper", "mean", "rows"])
    return table.astype({"lower": float, "upper": float, "mean": float})
