"""Read SPSS and Stata files, with their value labels and their declared missing values."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine.data.columns.column import Categories, Column
from engine.data.columns.table import RawTable, Text, check_width, spell_label
from engine.data.read.frames import from_frame
from engine.errors import InputError
from engine.libraries import pd
from engine.text import Note

_SPSS = (b"$FL2", b"$FL3")
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")  # Older files: the release, the byte order and a 1.
_FEW_VALUES = 12  # A rating scale may have labels at its ends only.


def is_labelled(content: bytes) -> bool:
    return content.startswith(_SPSS) or bool(_STATA.match(content))


def read_labelled(name: str, content: bytes, most_bytes: int) -> RawTable:
    import pyreadstat  # Slow to import.

    read: Any = pyreadstat.read_sav if content.startswith(_SPSS) else pyreadstat.read_dta
    try:
        declared = read(io.BytesIO(content), metadataonly=True, user_missing=True)[1]
        check_width(name, declared.number_columns)
        if 8 * declared.number_columns * (declared.number_rows or 0) > most_bytes:
            raise InputError(Note.of("too_large", table=name))
        frame = read(io.BytesIO(content))[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError):
        raise InputError(Note.of("damaged", table=name)) from None
    table = from_frame(name, frame)
    columns = dict(table.columns)
    for title, labels in declared.variable_value_labels.items():
        columns[title] = _with_labels(columns[title], frame[title], labels, declared.missing_ranges.get(title, []))
    lettered = [  # Stata's .a to .z show among the labels of a column of numbers.
        title
        for title, labels in declared.variable_value_labels.items()
        if any(isinstance(code, str) for code in labels) and declared.readstat_variable_types[title] != "string"
    ]
    for title in (*declared.missing_ranges, *lettered):
        if not isinstance(column := columns[title], Text) and column.blanks:
            columns[title] = replace(column, remarks=(Note.of("declared_missing"),))
    return replace(table, columns=columns)


def _with_labels(
    plain: Text | Column, series: "pd.Series[Any]", labels: Mapping[Any, str], missing: list[dict[str, Any]]
) -> Text | Column:
    """Categories in the order of their codes. A measurement stays one, though a few of its values have labels."""
    textual = pd.api.types.infer_dtype(series) == "string"
    real = [code for code in labels if isinstance(code, str) == textual]  # Stata's blanks, .a to .z, can have labels.
    real = [code for code in real if not any(span["lo"] <= code <= span["hi"] for span in missing)]
    held = set(series.dropna().unique())
    if not real or (len(held) > _FEW_VALUES and len(held.difference(real)) > len(held) / 2):
        return plain
    codes = pd.Index(sorted(held.union(real)))
    spelled = [labels.get(code) or spell_label(code) for code in codes.tolist()]
    return Categories(np.asarray(codes.get_indexer(pd.Index(series))), tuple(spelled), ordered=True).relabel(spelled)
