"""Take a DataFrame as a table, whatever its types."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from engine.data.columns.column import Categories, Column, Numbers
from engine.data.columns.table import RawTable, Text, check_width, spell_cell, spell_label
from engine.errors import InputError
from engine.libraries import pd
from engine.text import Note, told_apart


def from_frame(name: str, frame: pd.DataFrame) -> RawTable:
    check_width(name, frame.shape[1])
    names = told_apart(_spell_name(title) or f"column_{i}" for i, title in enumerate(frame.columns.tolist(), 1))
    columns = {}
    for column, (_, series) in zip(names, frame.items(), strict=True):
        try:
            columns[column] = _from_series(series)
        except UnicodeError:
            raise InputError(Note.of("bad_bytes", table=name, column=column)) from None
    return RawTable(name, columns, len(frame))


def _spell_name(title: Any) -> str:
    if isinstance(title, tuple):
        return " ".join(filter(None, map(_spell_name, title)))
    if isinstance(title, str):
        return title
    return "" if pd.isna(title) else str(title)


def _from_series(series: pd.Series[Any]) -> Text | Column:
    array, kind = series.array, series.dtype.kind
    if isinstance(array, pd.Categorical):
        return Categories(array.codes.copy(), _labels(array.categories), bool(array.ordered))
    if kind in "iuf":
        return _from_numbers(series)
    if kind == "m":
        seconds = _from_floats(series.dt.total_seconds())
        return replace(seconds, remarks=(Note.of("durations"),))
    held = pd.api.types.infer_dtype(array)
    if kind in "bM" or held in ("date", "boolean"):
        codes, values = pd.factorize(series)
        return Categories(codes, tuple(values.astype(str).tolist()))
    if held == "string":
        cells = pa.array(array, pa.large_string(), from_pandas=True)
        cells = cells.fill_null("") if cells.null_count else cells
        return Text(cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]))
    texts = ["" if blank else spell_cell(cell) for cell, blank in zip(series.tolist(), series.isna(), strict=True)]
    return Text(pa.chunked_array([texts], pa.string()))


def _labels(categories: pd.Index[Any]) -> tuple[str, ...]:
    if isinstance(categories.array, pd.arrays.ArrowStringArray):  # Arrow lists them four times as fast as pandas.
        return tuple(pa.array(categories.array).to_pylist())
    return tuple(map(spell_label, categories.tolist()))


def _from_numbers(series: pd.Series[Any]) -> Text | Numbers:
    numbers = _from_floats(series)
    if series.dtype.kind != "f" and (np.abs(numbers.values) > 2**53).any():  # Floats would merge long identifiers.
        return Text(pa.chunked_array(series).cast(pa.string()).fill_null(""))
    return numbers


def _from_floats(series: pd.Series[Any]) -> Numbers:
    values = series.to_numpy(np.float64, copy=True, na_value=np.nan)
    if series.dtype.kind == "f" and (size := getattr(series.dtype, "itemsize", 8)) < 8:
        # By way of text, or 0.1 would become 0.10000000149.
        texts = pa.array(values.astype(np.float16).astype(str) if size == 2 else values.astype(np.float32))
        values = texts.cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    infinite = np.isinf(values)
    if not infinite.any():
        return Numbers(values)
    values[infinite] = np.nan
    count = int(infinite.sum())
    return Numbers(values, remarks=(Note.of("infinite", count=count),), unreadable=count)
