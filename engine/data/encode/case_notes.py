"""Say which cells of new rows, and which typed findings, the network cannot take at face value."""

from collections.abc import Sequence

import numpy as np

from engine.data.columns.column import Mask, Numbers
from engine.data.columns.table import Text, spell_label
from engine.data.encode.cases import PlacedColumn, typed_column
from engine.libraries import pd
from engine.model.variable import Variable
from engine.text import _, quoted, spell


def finding_warning(variable: Variable, value: object) -> str | None:
    """A sentence if a typed number is outside the range that the variable was learned from, and otherwise None.

    Args:
        variable: The variable of the finding.
        value: What was typed: a state's label or a raw value.

    Example:
        >>> age = Variable("age", ("young", "old"), "custom_numeric", cuts=(40,), limits=(18, 70))
        >>> finding_warning(age, 200)
        'age: 200 is out of range (18 to 70), and was taken as "old".'
    """
    text = spell_label(value)
    if not variable.binned or text in variable.states:
        return None
    column = typed_column(variable, text)
    if not isinstance(column, Numbers) or not variable.outside(column.values)[0]:
        return None
    return _out_of_range(variable, text, int(np.searchsorted(variable.cuts, column.values[0])))


def out_of_range(placed: PlacedColumn) -> Mask:
    if isinstance(placed.column, Numbers):
        return placed.variable.outside(placed.column.values)
    return np.zeros(len(placed.codes), bool)


def row_notes(columns: Sequence[PlacedColumn], rows: int) -> "pd.Series[str]":
    """For each row, a sentence on each cell that was unseen, unreadable or out of range. Most are empty."""
    notes = np.full(rows, "", dtype=object)
    for placed in columns:
        odd = np.flatnonzero(placed.unseen | out_of_range(placed))
        if not len(odd):
            continue
        cells = (placed.raw.spellings if isinstance(placed.raw, Text) else placed.raw).take(odd).as_categories()
        spellings, first, copies = np.unique(cells.codes, return_index=True, return_inverse=True)
        said = [
            _about(placed, cells.labels[code].strip(), row) for code, row in zip(spellings, odd[first], strict=True)
        ]
        notes[odd] += np.array([f" {sentence}" for sentence in said], dtype=object)[copies]
    return pd.Series(notes, dtype="str").str.lstrip()


def _about(placed: PlacedColumn, cell: str, row: int) -> str:
    variable, state = placed.variable, int(placed.codes[row])
    known = {"name": variable.name, "cell": quoted(cell)}
    if isinstance(placed.column, Numbers):
        value = placed.column.values[row : row + 1]
        if np.isnan(value[0]):
            return _("{name}: {cell} is unreadable as a number, and was taken as unknown.", **known)
        if variable.outside(value)[0]:
            return _out_of_range(variable, cell, state)
    if state < len(variable.states):
        return _("{name}: {cell} is unseen, and was taken as {state}.", state=quoted(variable.labels[state]), **known)
    return _("{name}: {cell} is unseen, and was taken as unknown.", **known)


def _out_of_range(variable: Variable, cell: str, state: int) -> str:
    assert variable.limits is not None
    known = {"name": variable.name, "cell": cell, "low": spell(variable.limits[0]), "high": spell(variable.limits[1])}
    if state >= len(variable.states):
        return _("{name}: {cell} is out of range ({low} to {high}), and was taken as unknown.", **known)
    taken = quoted(variable.labels[state])
    return _("{name}: {cell} is out of range ({low} to {high}), and was taken as {state}.", state=taken, **known)
