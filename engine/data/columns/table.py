"""A table as it was read, before anything is decided about its columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import islice
from numbers import Number

import numpy as np
import pyarrow as pa

from engine.data.columns.column import Categories, Column, Floats, Integers, Numbers, tidy
from engine.data.columns.numbers import (
    Digits,
    are_words,
    begins_with_word,
    may_be_numbers,
    read_digits,
    read_plain_digits,
)
from engine.data.columns.quantities import open_end
from engine.data.threads import once
from engine.errors import InputError
from engine.libraries import pc, pd
from engine.model.layout import Axes
from engine.text import Note, spell, told_apart

ROW_NAMES = "row_name"  # Given to a first column that has no name and is different in each row.
MAX_VARIABLES = 2_000
MAX_COLUMNS = MAX_VARIABLES + 100  # Room for identifiers and the like beside a full set of variables.


@dataclass(frozen=True, eq=False)
class Text:
    """Cells as they were written. Each way of reading them is worked out once, when first asked for."""

    cells: pa.ChunkedArray  # Strings, with no nulls.

    def __len__(self) -> int:
        return len(self.cells)

    @once
    def _dictionary(self) -> tuple[pa.Array, Integers]:
        chunks = pc.dictionary_encode(self.cells).chunks or [pa.array([], pa.string()).dictionary_encode()]
        spellings = chunks[-1].dictionary  # All chunks share it.
        narrow = np.min_scalar_type(-len(spellings) - 1)
        return spellings, np.concatenate([chunk.indices.to_numpy() for chunk in chunks], dtype=narrow)

    @once
    def spellings(self) -> Categories:
        spellings, codes = self._dictionary
        return Categories(codes, tuple(spellings.to_numpy(zero_copy_only=False).tolist()))

    def as_categories(self) -> Categories:
        return self.spellings

    @once
    def digits(self) -> Digits:
        return self._plain or read_digits(*self._dictionary)

    @once
    def _plain(self) -> Digits | None:
        return read_plain_digits(self.cells)

    @once
    def holds_numbers(self) -> bool:
        """Among many different numbers, a few words are gaps. Among few, as in 0, 1, 2+, each cell is an answer."""
        if begins_with_word(self.cells) and are_words(self._dictionary[0]):
            return False
        if not self._plain and (not may_be_numbers(self.cells) or are_words(self._dictionary[0]) or self.digits.coded):
            return False
        if not (self.digits.words or self.digits.unit):
            return True
        numbers = Numbers(self.digits.with_point)
        filled = len(numbers) - numbers.blanks
        if numbers.distinct <= 10:
            return not (self.digits.unit or numbers.whole) and numbers.distinct > max(
                self.digits.word_cells, filled / 2
            )
        words = list(islice((word for word in self.digits.words if not open_end(word)), 4))
        varied = numbers.distinct > min(31, filled / 2)
        return not words or self.digits.word_cells <= 0.05 * filled + 1 or (varied and len(words) <= 3)


@dataclass(frozen=True)
class Dialect:
    """How a file was understood. The first five fields are named after the settings that correct them."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, eq=False)
class RawTable:
    name: str
    columns: dict[str, Text | Column]
    rows: int
    dialect: Dialect = Dialect()
    understood: dict[str, tuple[object, Column]] = field(default_factory=dict)  # Each column's latest reading.
    days: dict[tuple[str, bool | None], Floats] = field(default_factory=dict)  # Dates, by column and `day_first`.
    axes: Axes | None = None  # Where the file itself says what its coordinates are.

    def renamed(self, names: Mapping[str, str]) -> RawTable:
        columns = {names.get(name, name): column for name, column in self.columns.items()}
        if len(columns) < len(self.columns):
            raise InputError(Note.of("name_taken", table=self.name, names=names.values()))
        axes = self.axes
        if axes:
            x, y = (names.get(name, name) for name in axes.names)
            axes = replace(axes, names=(x, y))
        return RawTable(self.name, columns, self.rows, self.dialect, axes=axes)

    def preview(self, rows: int = 20) -> pd.DataFrame:
        """The first rows, spelled as in the file."""
        top = np.arange(min(rows, self.rows))
        return pd.DataFrame(
            {
                name: column.cells[:rows].to_pandas() if isinstance(column, Text) else column.take(top).to_pandas()
                for name, column in self.columns.items()
            }
        )


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(Note.of("too_wide", table=name, columns=columns, limit=MAX_VARIABLES))


def column_names(header: list[str]) -> list[str]:
    return told_apart(tidy(name) or f"column_{position}" for position, name in enumerate(header, 1))


def spell_label(value: object) -> str:
    return spell(value) if isinstance(value, float) else str(value)


def spell_cell(cell: object) -> str:
    """A true number never gets exactly three decimals, which could be taken for a group of thousands."""
    if type(cell) is str:
        return cell
    if type(cell) is float and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    text = spell_label(cell)
    return text + "0" if text[-4:-3] == "." and isinstance(cell, (float, Number)) else text
