"""Tables as files that a spreadsheet opens correctly, and in which text never runs as a formula."""

import re

import pandas as pd

# A plain negative number is harmless; anything else that starts like a formula is not.
_FORMULA = re.compile(r"(?!-[\d.]+(e[+-]?\d+)?$)\s*[=+\-@]|[\t\r]")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs to see it as such. Formula-like text gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = frame.iloc[:, position]
            risky = {value: _defuse(value) for value in column.unique() if _is_formula(value)}
            if risky:
                safe.isetitem(position, column.astype(object).replace(risky).array)
    header = [_defuse(name) if _is_formula(name) else str(name) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def _is_formula(value: object) -> bool:
    return isinstance(value, str) and _FORMULA.match(value) is not None


def _defuse(text: str) -> str:
    return "'" + text
