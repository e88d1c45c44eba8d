"""Tables as files that a spreadsheet opens correctly, and in which text never runs as a formula."""

from __future__ import annotations

import codecs
import io
from typing import Any

import pyarrow as pa
import pyarrow.csv

from engine.libraries import pc, pd

_FORMULA = r"^(?:[\s\pZ]*[=+\-@]|[\t\r])"
_NEGATIVE_NUMBER = r"^-[\d.]+(?:e[+-]?\d+)?$"  # It starts like a formula, but is harmless.


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs to see it as such. Formula-like text gets a leading apostrophe."""
    names = _defused(pa.array(map(str, frame.columns), pa.string())).to_pylist()
    buffer = io.BytesIO()
    buffer.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table([_cells(column) for _, column in frame.items()], names=names), buffer)
    return buffer.getvalue()


def _cells(column: pd.Series[Any]) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column)
    return _defused(pa.array(column.astype("str")))


def _defused(texts: pa.Array) -> pa.Array:
    risky = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NEGATIVE_NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts) if pc.any(risky).as_py() else texts
