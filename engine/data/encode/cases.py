"""Put new rows, and single typed values, in the states of variables that were learned earlier."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.data.columns.column import Categories, Column, Mask, Numbers, fold
from engine.data.columns.missing import NINES, blank_numbers
from engine.data.columns.numbers import BLANKS, MARKERS, read_each
from engine.data.columns.table import RawTable, Text, spell_label
from engine.data.columns.ticks import is_mark, ticked
from engine.data.columns.understand import Conventions, check_settled, conventions_of, holds_numbers, understand_column
from engine.data.encode.states import Codes, place, state_of_labels
from engine.data.formulas.tables import derive_for_cases
from engine.data.read.sources import OneTable, read_one
from engine.data.scales.study import Study
from engine.errors import InputError
from engine.libraries import pd
from engine.model.variable import UNOBSERVED, Tick, Variable
from engine.settings.data import ColumnSettings, DataSettings
from engine.settings.formulas import columns_in
from engine.text import Note, _, listed, quoted

_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_TYPED = Conventions(decimal=None, marks=frozenset(), markers=frozenset(), separator=None, day_first=None)


class PlacedColumn(NamedTuple):
    variable: Variable
    raw: Text | Column
    column: Column  # As it was understood.
    codes: Codes
    blank: Mask
    unseen: Mask  # Neither blank nor in any state: a new category, or a word among numbers.


def encode_cases(
    variables: Sequence[Variable], cases: OneTable | RawTable | Study, settings: DataSettings | None = None
) -> tuple[Codes, pd.DataFrame]:
    """The codes, one row a variable, and for each variable whether it is `absent` and its `blank` and `unseen` cells.

    Such cells are UNOBSERVED, unless the variable has a state for blanks or for other categories.

    Args:
        variables: Those of a network, or of an encoded table.
        cases: One case a row. Of a study, the first scale is taken.
        settings: How to read a file.

    Example:
        >>> encode_cases([Variable("wet", ("no", "yes"))], pd.DataFrame({"Wet": ["YES", "no", None]}))[0].tolist()
        [[1, 0, 255]]
    """
    settings = settings or DataSettings.of()
    if not isinstance(cases, Study):
        table = cases if isinstance(cases, RawTable) else read_one(cases, settings)
        return collect(variables, place_cases(variables, table, settings), table.rows)
    columns = cases.tables[cases.scales[0]]
    placed = []
    for variable in variables:
        if (raw := columns.get(variable.name)) is not None:
            column = raw if variable.numeric else raw.as_categories()
            check_settled(cases.name, variable.name, column)
            placed.append(_placed(variable, raw, column))
    return collect(variables, placed, cases.rows(cases.scales[0]))


def collect(variables: Sequence[Variable], columns: Sequence[PlacedColumn], rows: int) -> tuple[Codes, pd.DataFrame]:
    by_name = {placed.variable.name: placed for placed in columns}
    codes = np.full((len(variables), rows), UNOBSERVED, dtype=np.uint8)
    summary = []
    for position, variable in enumerate(variables):
        if placed := by_name.get(variable.name):
            codes[position] = placed.codes
            summary.append((variable.name, False, int(placed.blank.sum()), int(placed.unseen.sum())))
        else:
            summary.append((variable.name, True, 0, 0))
    return codes, pd.DataFrame(summary, columns=["variable", "absent", "blank", "unseen"])


def place_cases(variables: Sequence[Variable], table: RawTable, settings: DataSettings) -> list[PlacedColumn]:
    """Headers are matched whatever their case, spaces and underscores, and by a renamed column's old name too.

    A derived variable that has no column is worked out from those that the cases have.
    """
    conventions = conventions_of(table, settings)
    names = {variable.name for variable in variables}  # A column that belongs to one cannot stand in for another.
    by_key = {header_key(title): title for title in reversed(table.columns) if title not in names}
    old_names = {new: old for old, new in settings.column_names.items()}

    def column_called(name: str) -> Text | Column | None:
        old = old_names.get(name, name)
        titles = (name, by_key.get(header_key(name)), None if old in names else old, by_key.get(header_key(old)))
        return next((table.columns[title] for title in titles if title in table.columns), None)

    def input_called(name: str) -> Column | None:
        if name in by_name:
            return by_name[name].column
        raw = column_called(name)
        return None if raw is None else _as_input(raw, settings.column(name), conventions)

    placed = []
    for variable in variables:
        raw = column_called(variable.name)
        listing = raw is None and variable.tick is not None
        if variable.tick and listing:
            raw = column_called(variable.tick.column)
        if raw is not None:
            column = _as_learned(variable, raw, conventions)
            if variable.tick and isinstance(column, Categories):
                column = _as_ticks(variable.tick, column, listing)
            check_settled(table.name, variable.name, column)
            placed.append(_placed(variable, raw, column))
    by_name = {own.variable.name: own for own in placed}
    for variable in variables:
        if variable.formulas and variable.name not in by_name:
            derived = derive_for_cases(variable.formulas, input_called, settings.day_first)
            if derived is not None:
                own = _placed(variable, derived, _as_learned(variable, derived, conventions))
                _leave_unknown(own, by_name)
                placed.append(own)
    return placed


def _leave_unknown(derived: PlacedColumn, by_name: Mapping[str, PlacedColumn]) -> None:
    """What is blank for want of an unknown input is unknown too. Its state for blanks may mean a division by zero."""
    inputs = {name for _name, formula in derived.variable.formulas for name in columns_in(formula)}
    for name in inputs & by_name.keys():
        derived.codes[derived.blank & (by_name[name].codes == UNOBSERVED)] = UNOBSERVED


def _as_input(raw: Text | Column, own: ColumnSettings, conventions: Conventions) -> Column:
    """A column that only a formula uses. A few cases cannot show which numbers stand for blanks, so the usual do."""
    numeric = own.type == "number" or (own.type is None and holds_numbers(raw))
    column = understand_column(raw, numeric, own, conventions)
    codes = list(map(str, NINES)) if own.missing_codes is None else own.missing_codes
    return blank_numbers(column, codes) if isinstance(column, Numbers) else column


def header_key(title: str) -> str:
    return fold(title).replace(" ", "").replace("_", "")


def _as_ticks(tick: Tick, column: Categories, listing: bool) -> Categories:
    """Marks and empty boxes as yes and no. Cells that name a state already, or hold something else, stay."""
    if listing:
        return ticked(column, tick)
    if tick.separator:
        return column
    labels = ["yes" if is_mark(label, tick) else label for label in column.labels]
    return Categories(np.where(column.blank, len(labels), column.codes), (*labels, "no"))


def _as_learned(variable: Variable, raw: Text | Column, conventions: Conventions) -> Column:
    """The column, read as the variable's was."""
    own = ColumnSettings.of(match_case=True, missing_codes=variable.missing_codes)
    if variable.date_part:
        column = understand_column(raw, False, own.but(date_part=variable.date_part), conventions)
        if column.date_part:  # Otherwise the cells are not dates, and may be years or months already.
            return column
    own = own.but(state_names=variable.states) if variable.numeric and not isinstance(raw, Numbers) else own

    def read(way: Conventions) -> Column:
        column = understand_column(raw, variable.numeric, own, way)
        return blank_numbers(column, variable.missing_codes) if isinstance(column, Numbers) else column

    column = read(conventions)
    if not (column.doubt and variable.means and isinstance(column, Numbers)):
        return column
    point, comma = read(replace(conventions, decimal=".")), read(replace(conventions, decimal=","))
    likelier = comma if _misfit(variable, comma) < _misfit(variable, point) else point
    remark = Note.of(
        "settled_by_run", column=variable.name, mark="," if likelier is comma else ".", **column.doubt.values
    )
    return replace(likelier, remarks=(remark,))


def _misfit(variable: Variable, column: Column) -> tuple[int, float]:
    """Whether 1,200 is 1200 or 1.2: the one within the variable's range, or else the one nearer its usual size."""
    assert isinstance(column, Numbers)
    usual = np.median([abs(mean) for mean in variable.means if mean is not None]) or 1
    sizes = np.abs(column.values[np.abs(column.values) > 0])
    return int(variable.outside(column.values).sum()), float(np.abs(np.log(sizes / usual)).sum())


def _placed(variable: Variable, raw: Text | Column, column: Column) -> PlacedColumn:
    codes, blank = _states_and_blanks(variable, column, raw)
    if isinstance(column, Numbers) and variable.limits:  # A code for a blank that the run never met is no low value.
        codes[variable.outside(column.values) & np.isin(column.values, NINES)] = UNOBSERVED
    unseen = (codes == UNOBSERVED) & ~blank
    for cells, state in ((blank, variable.missing_state), (unseen, variable.other_state)):
        codes[cells] = UNOBSERVED if state is None else state
    return PlacedColumn(variable, raw, column, codes, blank, unseen)


def typed_column(variable: Variable, text: str) -> Column:
    if variable.numeric and not variable.date_part and _PLAIN_NUMBER.fullmatch(text):  # It needs no reader.
        return _as_learned(variable, Numbers(np.array([float(text)])), _TYPED)
    return _as_learned(variable, Categories(np.zeros(1, np.int8), (text,)), _TYPED)


def _states_and_blanks(variable: Variable, column: Column, raw: Text | Column) -> tuple[Codes, Mask]:
    """The states, and which cells are blank."""
    if isinstance(column, Categories):
        states = _states_of_texts(variable, column.labels)
        pairs = zip(column.labels, states, strict=True)
        marked = [state == UNOBSERVED and fold(label) in BLANKS for label, state in pairs]
        return np.array([*states, UNOBSERVED], np.uint8)[column.codes], np.array([*marked, True])[column.codes]
    codes, blank = place(variable, column), column.blank
    if column.blanks and not isinstance(raw, Numbers):
        # What is not a number may be a bin's label, as in rows that were drawn from a network.
        words = raw.as_categories().take(np.flatnonzero(blank))
        gaps = MARKERS | set(map(fold, variable.missing_codes))
        counted = zip(words.labels, words.counts, strict=True)
        words = words.relabel([label if count and fold(label) not in gaps else None for label, count in counted])
        coded = np.append(np.isfinite(read_each(list(words.labels)).with_point), True)
        codes[blank] = place(variable, words)
        blank[blank.copy()] = coded[words.codes]
    return codes, blank


def _states_of_texts(variable: Variable, texts: Sequence[str]) -> list[int]:
    """By label, or else by value: a spreadsheet turns the code 01 into 1, and 1 into 1.0."""
    states = state_of_labels(variable, texts)
    if UNOBSERVED in states:
        values = read_each(list(variable.states)).with_point.tolist()
        by_value = {value: state for state, value in enumerate(values) if values.count(value) == 1}
        numbers = read_each(list(texts)).with_point.tolist()
        states = [by_value.get(n, UNOBSERVED) if s == UNOBSERVED else s for s, n in zip(states, numbers, strict=True)]
    return states


def find_state(variable: Variable, value: object) -> int:
    """The state with this label or, failing that, the one that this raw value falls in. Never a position.

    Args:
        variable: The variable of a finding.
        value: A state's label, or a value as the data would hold it.

    Example:
        >>> find_state(Variable("floors", ("2", "1")), 1.0)
        1
    """
    text = spell_label(value)
    if text in variable.states:
        return variable.states.index(text)
    unspaced = text.replace(" ", "")  # Chinese is typed without spaces.
    for state, label in enumerate(variable.labels):
        is_translated = label != variable.states[state]
        if is_translated and label.replace(" ", "") == unspaced and text not in dict(variable.aliases):
            return state
    (state,) = (state_of_labels if variable.numeric else _states_of_texts)(variable, [text])
    if state == UNOBSERVED and (value is None or fold(text) in MARKERS or text in variable.missing_codes):
        state = UNOBSERVED if variable.missing_state is None else variable.missing_state
    elif state == UNOBSERVED and (variable.numeric or variable.date_part):
        column = typed_column(variable, text)
        check_settled(quoted(text), variable.name, column)
        state = int(place(variable, column)[0])
    if state == UNOBSERVED:
        known = {"name": quoted(variable.name), "state": quoted(text), "states": listed(variable.labels, 40)}
        raise InputError(_("{name} has no state {state}. Its states are {states}.", **known))
    return state
