"""A table as it was read, before anything is decided about its columns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.columns import Categories, Column, Integers, Numbers, tidy
from engine.data.numbers import Digits, may_be_numbers, read_digits, read_plain
from engine.data.threads import once
from engine.data.wording import counted, spell, told_apart
from engine.errors import InputError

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
        return Categories(codes, tuple(spellings.to_numpy(zero_copy_only=False)))

    @once
    def digits(self) -> Digits:
        return read_plain(self.cells) or read_digits(*self._dictionary)

    @once
    def holds_numbers(self) -> bool:
        """A few words among many different numbers are gaps; among few numbers, as in 0, 1, 2+, they are answers."""
        if not may_be_numbers(self.cells) or self.digits.coded:
            return False
        if not self.digits.words:
            return True
        numbers = Numbers(self.digits.with_point)
        rare = self.digits.word_cells <= 0.05 * (len(numbers) - numbers.blanks) + 1
        return numbers.distinct > 10 if rare else numbers.distinct > 20 and len(self.digits.words) <= 3


@dataclass(frozen=True)
class Layout:
    """How a file was understood. The first five fields are named after the settings that correct them."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: dict[str, Text | Column]
    rows: int
    layout: Layout = Layout()
    understood: dict[str, tuple[object, Column]] = field(default_factory=dict)  # Each column's latest reading.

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
        raise InputError(f"{name} has {counted(columns, 'column')}. The limit is {MAX_VARIABLES:,} variables.")


def column_names(header: list[str]) -> list[str]:
    return told_apart(tidy(name) or f"column_{position}" for position, name in enumerate(header, 1))


def spell_label(value: object) -> str:
    return spell(value) if isinstance(value, float) else str(value)


def spell_cell(cell: object) -> str:
    """A true number never gets exactly three decimals, which could be taken for a group of thousands."""
    text = spell_label(cell)
    return text + "0" if isinstance(cell, float) and text[-4:-3] == "." else text


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    check_width(name, frame.shape[1])
    names = told_apart(map(str, frame.columns.tolist()))
    columns = {column: _from_series(series) for column, (_, series) in zip(names, frame.items(), strict=True)}
    return Table(name, columns, len(frame))


def _from_series(series: "pd.Series[Any]") -> Text | Column:
    array = series.array
    if isinstance(array, pd.Categorical):
        return Categories(array.codes, tuple(map(spell_label, array.categories.tolist())), bool(array.ordered))
    if series.dtype.kind in "iuf":
        return _from_numbers(series)
    if isinstance(series.dtype, pd.StringDtype):
        return Text(pa.chunked_array(series.fillna("")))
    if series.dtype.kind in "bM":
        codes, values = pd.factorize(series)
        return Categories(codes, tuple(values.astype(str).tolist()))
    cells = ["" if blank else spell_cell(cell) for cell, blank in zip(series.tolist(), series.isna(), strict=True)]
    return Text(pa.chunked_array([cells], pa.string()))


def _from_numbers(series: "pd.Series[Any]") -> Text | Numbers:
    values = series.to_numpy(np.float64, copy=True, na_value=np.nan)
    if series.dtype.kind != "f" and (np.abs(values) > 2**53).any():  # Floats would merge long identifiers.
        return Text(pa.chunked_array(series).cast(pa.string()).fill_null(""))
    if series.dtype == np.float32:  # By way of text, or 0.1 would become 0.10000000149.
        values = pa.array(series).cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    infinite = np.isinf(values)
    if not infinite.any():
        return Numbers(values)
    values[infinite] = np.nan
    return Numbers(values, remarks=(f"{counted(int(infinite.sum()), 'infinite value')} read as blank.",))
