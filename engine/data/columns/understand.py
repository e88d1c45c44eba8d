"""Decide what each column is. Columns vouch for each other: on the decimal mark, and on what stands for a blank."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from engine.data.columns.column import Categories, Column, Numbers, fold, tidy
from engine.data.columns.dates import look_like_dates, take_date_part
from engine.data.columns.missing import blank_categories, blank_numbers, find_codes, find_markers
from engine.data.columns.numbers import BLANKS, Digits, read_digits_of
from engine.data.columns.quantities import open_end
from engine.data.columns.table import RawTable, Text
from engine.data.columns.ticks import find_ticks, ticked
from engine.data.threads import for_each
from engine.errors import InputError
from engine.libraries import pc
from engine.settings.data import MAX_STATES, ColumnSettings, DataSettings, DecimalMark
from engine.text import Note, free_name

Columns = dict[str, Column]

_MANY_LABELS = 10_000
_CASE_MATTERS = re.compile(r"(?i:(?:([a-z])/?\1\W?)+)|[a-z][A-Z][a-z]?")  # Genotypes, as AaBb, and units, as mW.


@dataclass(frozen=True)
class Conventions:
    """How one table writes its cells."""

    decimal: DecimalMark | None  # As the user has set it.
    marks: frozenset[DecimalMark]
    markers: frozenset[str]
    separator: str | None
    day_first: bool | None


def understand(tables: Mapping[str, RawTable], settings: DataSettings) -> dict[str, Columns]:
    """Every column of every table, with a column of one name being of one type throughout."""
    textual: set[str] = set()
    for table in tables.values():
        numeric = for_each(holds_numbers, table.columns.values(), table.rows)
        textual.update(name for name, holds in zip(table.columns, numeric, strict=True) if not holds)
    understood = {scale: _understand_table(table, textual, settings) for scale, table in tables.items()}
    numbers = [
        (scale, name, column)
        for scale, columns in understood.items()
        for name, column in columns.items()
        if isinstance(column, Numbers)
    ]
    found = find_codes((name, column) for _, name, column in numbers)
    for scale, name, column in numbers:
        codes = settings.column(name).missing_codes
        understood[scale][name] = blank_numbers(column, found.get(name, ()) if codes is None else codes)
    _spell_alike(understood, settings)
    return _with_ticks(understood, settings)


def _with_ticks(understood: dict[str, Columns], settings: DataSettings) -> dict[str, Columns]:
    """A tick box becomes no and yes. A column of several answers is followed by such a column for each."""
    names = dict.fromkeys(name for columns in understood.values() for name in columns)
    automatic = [name for name in names if not settings.column(name).type]
    ticks = find_ticks({name: [table[name] for table in understood.values() if name in table] for name in automatic})
    if not any(ticks.values()):
        return understood
    tables: dict[str, Columns] = {scale: {} for scale in understood}
    for scale, columns in understood.items():
        for name, column in columns.items():
            tables[scale][name] = column
            for tick in ticks.get(name, ()):
                title = free_name(f"{name}: {tick.mark}", names) if tick.separator else name
                remark = Note.of("one_answer" if tick.separator else "tick_box", mark=tick.mark, source=name)
                title = settings.column_names.get(title, title) if tick.separator else title
                tables[scale][title] = replace(ticked(column, tick), remarks=(remark,))
    return tables


def _spell_alike(understood: dict[str, Columns], settings: DataSettings) -> None:
    """Yes at one scale and YES at another are one category, spelled as at the first scale that has it."""
    if len(understood) == 1:
        return
    spellings: dict[str, dict[str, str]] = {}
    for columns in understood.values():
        for name, column in columns.items():
            if isinstance(column, Numbers) or settings.column(name).match_case or len(column.labels) > MAX_STATES:
                continue
            keys = list(map(_spelling_key, column.labels))
            if len(set(keys)) == len(keys):
                known = spellings.setdefault(name, {})
                labels = tuple(map(known.setdefault, keys, column.labels))
                columns[name] = column if labels == column.labels else replace(column, labels=labels)


def check_settled(table: str, name: str, column: Column) -> None:
    if column.doubt:
        raise InputError(Note.of(column.doubt.code, table=table, column=name, **column.doubt.values))


def holds_numbers(raw: Text | Column) -> bool:
    return raw.holds_numbers if isinstance(raw, Text) else isinstance(raw, Numbers)


def conventions_of(table: RawTable, settings: DataSettings) -> Conventions:
    digits = [raw.digits for raw in table.columns.values() if isinstance(raw, Text) and raw.holds_numbers]
    marks = frozenset(mark for column in digits for mark in column.marks)
    markers = frozenset(fold(marker) for column in digits for marker in column.markers)
    return Conventions(settings.decimal, marks, markers, table.dialect.separator, settings.day_first)


def _understand_table(table: RawTable, textual: set[str], settings: DataSettings) -> Columns:
    conventions = conventions_of(table, settings)

    def reading(name: str) -> Column:
        own = settings.column(name)
        numeric = own.type == "number" or (own.type is None and name not in textual)
        question = (numeric, own.date_part, own.match_case, own.missing_codes, conventions)
        latest = table.understood.get(name)
        if latest is None or latest[0] != question:
            column = understand_column(table.columns[name], numeric, own, conventions)
            latest = table.understood[name] = question, column
            _ = column.distinct  # Count now, while there are threads to do it.
        return latest[1]

    # Text first: an identifier takes longest, and the numbers can be sorted meanwhile.
    names = sorted(table.columns, key=lambda name: name not in textual)
    columns = dict(zip(names, for_each(reading, names, table.rows), strict=True))
    return {name: columns[name] for name in table.columns}


def understand_column(raw: Text | Column, numeric: bool, own: ColumnSettings, conventions: Conventions) -> Column:
    if numeric and not own.date_part:
        if isinstance(raw, Numbers):
            return raw
        return _read_numbers(raw, own, conventions)
    column = _to_categories(raw.as_categories(), own, conventions.markers)
    if own.date_part:
        return take_date_part(column, own.date_part, conventions.day_first)
    if isinstance(raw, Categories) and raw.distinct < len(raw.labels):
        unused = [label for label, count in zip(raw.labels, raw.counts, strict=True) if not count]
        column = replace(column, remarks=(*column.remarks, Note.of("unused_categories", labels=unused)))
    return replace(column, dates=True) if look_like_dates(column.labels) else column


def _read_numbers(raw: Text | Categories, own: ColumnSettings, conventions: Conventions) -> Numbers:
    """An open-ended answer, such as <0.5 or 90+, becomes a number at its limit, which puts it in the end bin."""
    digits = raw.digits if isinstance(raw, Text) else read_digits_of(raw)
    ends = {word: open_end(word) for word in digits.words if word not in own.state_names}
    limits = {word: limit for word, limit in ends.items() if limit}
    if not limits:
        return _to_numbers(digits, conventions)
    spellings = raw.as_categories()
    labels = [label.strip() for label in spellings.labels]
    rest = spellings.relabel([None if label in limits else label for label in labels])
    column = _to_numbers(read_digits_of(rest), conventions)
    at_limits = np.array([float(limits.get(label, "nan")) for label in (*labels, "")])[spellings.codes]
    remark = Note.of("open_ended", cells=limits)
    return replace(column, values=np.fmax(column.values, at_limits), remarks=(*column.remarks, remark))


def _to_numbers(digits: Digits, conventions: Conventions) -> Numbers:
    count = digits.marker_cells + digits.word_cells
    remarks = (Note.of("not_numbers", count=count, cells=[*digits.words, *sorted(digits.markers)]),) if count else ()
    mark = _decimal_mark(digits, conventions)
    doubt = Note.of("decimal_or_thousands", cell=digits.unsure) if mark is None else None
    infinite = any("inf" in marker.lower() for marker in digits.markers)
    values = digits.with_comma if mark == "," else digits.with_point
    return Numbers(values, remarks=remarks, doubt=doubt, unreadable=count if infinite else digits.word_cells)


def _decimal_mark(digits: Digits, conventions: Conventions) -> DecimalMark | None:
    """What settles a cell like 1,234: the user, or else its own column, or else the rest of the table."""
    if digits.unsure is None:
        return "."
    pointed = "." in digits.unsure
    if conventions.decimal:
        return conventions.decimal
    if not digits.marks and not pointed and digits.unsure.lstrip("-(").startswith(("$", "£", "¥", "₹")):
        return "."
    if marks := digits.marks or conventions.marks:
        if len(marks) == 1:
            return next(iter(marks))
        return "." if pointed and not digits.marks else None
    return "." if pointed and conventions.separator != ";" else None


def _to_categories(column: Categories, own: ColumnSettings, markers: frozenset[str]) -> Categories:
    joined = "|".join(column.labels)  # One look at all labels, as a column of identifiers may have millions.
    if tidy(joined) != joined or (" " in joined and (" |" in joined or "| " in joined)):
        column = column.relabel([tidy(label) for label in column.labels])
    plain = joined.isascii() and ".|" not in joined and not joined.endswith(".")
    if plain and len(column.labels) > _MANY_LABELS and not own.missing_codes and _in_one_case(joined, BLANKS | markers):
        return column
    keys = list(map(str.lower if plain else fold, column.labels))
    distinct = set(keys)
    if own.missing_codes or not (BLANKS.isdisjoint(distinct) and markers.isdisjoint(distinct)):
        codes = find_markers(column, keys, markers) if own.missing_codes is None else own.missing_codes
        column = blank_categories(column, codes)
    if len(distinct) == len(keys):
        return column
    column = column.relabel(column.labels)
    return column if own.match_case else _merge_cases(column)


def _in_one_case(joined: str, markers: frozenset[str]) -> bool:
    """Whether there is nothing to merge or to blank. This spares folding each of a million identifiers."""
    lower = joined.lower()
    if joined != lower and joined != joined.upper():
        return False
    # Arrow's engine reads the text once, however many markers there are.
    pattern = rf"\|(?:{'|'.join(map(re.escape, markers))})\|"
    return not pc.match_substring_regex(pa.scalar(f"|{lower}|", pa.large_string()), pattern).as_py()


def _spelling_key(label: str) -> str:
    return label if _CASE_MATTERS.fullmatch(label) else fold(label)


def _merge_cases(column: Categories) -> Categories:
    """Yes, yes and YES become whichever is commonest, or else Yes."""
    chosen: dict[str, str] = {}
    counts = dict(zip(column.labels, column.counts, strict=True))
    for label in sorted(counts, key=lambda label: (-counts[label], label != label.capitalize(), label)):
        chosen.setdefault(_spelling_key(label), label)
    if len(chosen) == 1 and len(column.labels[0]) <= 2:
        return column  # As in the alleles A and a, case is all that there is to tell.
    respelled = sorted(set(column.labels) - set(chosen.values()))
    remarks = (Note.of("respelled", labels=respelled),) if respelled else ()
    merged = column.relabel([chosen[_spelling_key(label)] for label in column.labels])
    return replace(merged, remarks=column.remarks + remarks)
