"""Which columns start switched off, and why; and the role that a name suggests."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from engine.data.columns.column import Categories, Column, Numbers
from engine.data.columns.dates import are_date_numbers
from engine.data.words import ends_with, words
from engine.settings.data import DataSettings, Role
from engine.text import Note

_INDEXES = frozenset(["grid_row", "grid_col", "block_pixels"])
_DATE_NAME = re.compile(r"(?i:(?<![a-z])(?<!to.)(?:date|datum|fecha)(?![a-z]))|[a-z]Date|日期")
_EMAIL = re.compile(r"[^@\s]@[\w-]+\.\w")
_PREFIXES: dict[str, Role] = {
    **dict.fromkeys(["src", "source", "main"], "source"),
    **dict.fromkeys(["ctrl", "control"], "control"),
    **dict.fromkeys(["target", "resp", "response"], "response"),
}
_MANY = 32
_FEW_ROWS = 5
_ENOUGH_VALUES = 50  # For a column that is mostly blank to be used.


def role_of(name: str, settings: DataSettings) -> Role:
    prefix, underscore, _ = name.partition("_")
    return settings.column(name).role or (_PREFIXES.get(prefix.lower(), "other") if underscore else "other")


def holds_dates(name: str, column: Column) -> bool:
    if isinstance(column, Categories):
        return column.dates
    return bool(_DATE_NAME.search(name) and column.distinct and are_date_numbers(*column.tally[0][[0, -1]]))


def reasons_to_leave_out(columns: Mapping[str, Sequence[Column]], settings: DataSettings) -> dict[str, Note]:
    """`columns` has each column at every scale, the scale with most rows first."""
    reasons = {name: Note.of("coordinate") for name in _coordinates(columns, settings)}
    originals: dict[object, list[str]] = {}
    # Of two copies, the plainer name stays.
    for name in sorted(columns.keys() - reasons, key=lambda name: (len(name), name)):
        parts = columns[name]
        chosen = settings.column(name).type or parts[0].date_part
        reason = _uninformative(name, parts, settings) or (None if chosen else _unsuited(name, parts[0]))
        if reason is None:
            alike = originals.setdefault(_fingerprint(parts[0]), [])
            original = next((other for other in alike if all(map(_same, parts, columns[other]))), None)
            if original is None:
                alike.append(name)
                continue
            reason = Note.of("copy", original=original)
        reasons[name] = reason
    return reasons


def _coordinates(columns: Mapping[str, Sequence[Column]], settings: DataSettings) -> list[str]:
    """Longitude and latitude go by their names. So do x and y, but only beside a grid's index or as a map's metres."""
    numbers = {name: parts[0] for name, parts in columns.items() if isinstance(parts[0], Numbers)}
    values = {name: column.tally[0] for name, column in numbers.items() if column.distinct > 2}
    angles = [name for name in values if name.lower() in words("longitudes") and abs(values[name]).max() <= 360]
    angles += [name for name in values if name.lower() in words("latitudes") and abs(values[name]).max() <= 90]
    plane = [name for name in values if name.lower() in ("x", "y")]
    in_metres = all(abs(values[name]).min() > 100_000 for name in plane)
    mapped = len(plane) == 2 and (in_metres or not _INDEXES.isdisjoint(map(str.lower, columns)))
    return (angles if angles != ["long"] else []) + (plane if mapped or settings.coordinates_by_name else [])


def _uninformative(name: str, parts: Sequence[Column], settings: DataSettings) -> Note | None:
    if name.lower() in _INDEXES:
        return Note.of("grid_index")
    blank = sum(part.blank_cases for part in parts) / sum(part.cases for part in parts)
    enough = any(part.cases - part.blank_cases >= _ENOUGH_VALUES and part.distinct > 1 for part in parts)
    if blank > 0.5 and not (enough and settings.weighs_blanks(name)):
        return Note.of("all_blank") if blank == 1 else Note.of("mostly_blank", share=blank)
    if all(part.distinct <= 1 for part in parts):
        return Note.of("constant")
    return None


def _unsuited(name: str, column: Column) -> Note | None:
    filled, distinct = column.cases - column.blank_cases, column.distinct
    if holds_dates(name, column):
        return Note.of("raw_dates")
    many = distinct == filled > 3 or (isinstance(column, Numbers) and distinct > max(_MANY, filled / 10))
    if many and ends_with(name, "identifiers") and (isinstance(column, Categories) or column.whole):
        return Note.of("identifier", distinct=distinct, rows=filled)
    if isinstance(column, Numbers):
        counts_rows = distinct == column.cases >= 20 and column.tally[0][0] in (0, 1) and column.whole
        return Note.of("numbers_rows") if counts_rows and np.ptp(column.tally[0]) < filled else None
    if len(_EMAIL.findall(" ".join(column.labels[:10_000]))) >= max(3, min(distinct, 10_000) / 10):
        return Note.of("addresses")
    # In a tiny table, twelve months are no sign of an identifier.
    if distinct == filled > 12 or distinct > max(20, filled / 2) or _scattered(column, filled):
        return Note.of("free_text", distinct=distinct, rows=filled)
    return None


def _scattered(column: Categories, filled: int) -> bool:
    return column.distinct > 100 and sum(count for count in column.counts if count < _FEW_ROWS) > filled / 2


def _fingerprint(column: Column) -> object:
    if isinstance(column, Numbers):
        return column.distinct, column.blanks, float(column.tally[0].sum()), int(column.tally[1][:1].sum())
    return frozenset(zip(column.labels, column.counts, strict=True))


def _same(one: Column, other: Column) -> bool:
    if isinstance(one, Numbers) and isinstance(other, Numbers):
        return np.array_equal(one.values, other.values, equal_nan=True)
    if isinstance(one, Categories) and isinstance(other, Categories):
        positions = {label: position for position, label in enumerate(other.labels)}
        moves = np.array([*(positions.get(label, -2) for label in one.labels), -1])
        return np.array_equal(moves[one.codes], other.codes)
    return False
