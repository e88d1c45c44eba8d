"""Yes/no variables as surveys write them: a mark or nothing in a tick box, or several answers in one cell."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from string import digits

import numpy as np

from engine.data.columns.column import Categories, Column, fold, stack
from engine.data.words import words
from engine.model.variable import Tick

_SEPARATORS = ("┋", ";", "|", "、", ",")
_ANY_SEPARATOR = re.compile("[┋;|、,；，｜]")
_HALF_WIDTH = str.maketrans("；，｜", ";,|")
_WRITTEN_IN = re.compile("〖.*?〗")  # What Wenjuanxing adds to the option "other".
_EXPLAINED = ("blank_codes", "declared_missing", "infinite", "not_numbers")  # Notes on why a cell is blank.
_MOST_OPTIONS = 50
_LEAST_ROWS = 3


def find_ticks(columns: Mapping[str, Sequence[Column]]) -> dict[str, list[Tick]]:
    """The ticks that each column holds, if any. `columns` has each column at every scale."""
    marks = {name: _only_mark(parts) for name, parts in columns.items()}
    stems = Counter(name.rstrip(digits) for name, mark in marks.items() if mark)
    found = {name: _options(name, parts) for name, parts in columns.items() if isinstance(parts[0], Categories)}
    for name, mark in marks.items():
        if mark and (fold(mark) in words("ticks") or _is_option(name, mark, stems[name.rstrip(digits)] > 1)):
            found[name] = [Tick(name, mark)]
    return found


def _only_mark(parts: Sequence[Column]) -> str | None:
    if sum([part.blanks for part in parts]) < 2 or any(part.distinct > 2 or part.date_part for part in parts):
        return None
    held = [part.as_categories() for part in parts]
    labels = sorted(label for part in held for label, count in zip(part.labels, part.counts, strict=True) if count)
    explained = any(note.code in _EXPLAINED for part in parts for note in part.remarks)
    return labels[0] if len(set(map(fold, labels))) == 1 and not explained else None  # NA is no empty box.


def _is_option(name: str, mark: str, numbered: bool) -> bool:
    """The mark is a word: the column's own name, or one of a list in columns that are numbered, as Q3_1 and Q3_2."""
    listed = numbered or fold(name).rstrip(")]").endswith(fold(mark))
    return listed and any(map(str.isalpha, mark)) and fold(mark) not in words("nothing")


def _answers(label: str, separator: str) -> list[str]:
    outside_brackets = re.escape(separator) + r"(?![^(（]{0,200}[)）])"
    parts = re.split(outside_brackets, _WRITTEN_IN.sub("", label).translate(_HALF_WIDTH)) if separator else [label]
    return [part.strip() for part in parts if part.strip()]


def _options(name: str, parts: Sequence[Column]) -> list[Tick]:
    """Cells list options that are fewer than their combinations, and that can come first or later."""
    sample = [label for part in parts if isinstance(part, Categories) for label in part.labels[:500]]
    joined = "\n".join(sample)
    if not _ANY_SEPARATOR.search(joined):
        return []
    joined = joined.translate(_HALF_WIDTH)
    separator = next((sign for sign in _SEPARATORS if joined.count(sign) > len(sample) / 10), None)
    if separator is None or len(set(_answers(joined.replace("\n", separator), separator))) > 5 * _MOST_OPTIONS:
        return []
    column = stack([part for part in parts if isinstance(part, Categories)])
    assert isinstance(column, Categories)
    cells = [_answers(label, separator) for label in column.labels]
    rows: Counter[str] = Counter()
    for answers, count in zip(cells, column.counts, strict=True):
        rows.update(dict.fromkeys(answers, count))
    options = sorted(option for option, count in rows.items() if count >= _LEAST_ROWS)
    combinations = {frozenset(answers).intersection(options) for answers in cells} - {frozenset()}
    listed = sum(rows[option] for option in options) >= 0.9 * rows.total() and len(options) <= _MOST_OPTIONS
    movable = {answers[0] for answers in cells if answers} & {answer for answers in cells for answer in answers[1:]}
    paired = any(len(set(answers)) == 1 < len(answers) for answers in cells)  # As in the genotype A|A.
    if paired or not (listed and movable) or len(combinations) <= len(options):
        return []
    real = {fold(option): option for option in options if fold(option) not in words("nothing")}
    return [Tick(name, option, separator) for option in real.values()]


def is_mark(label: str, tick: Tick) -> bool:
    return fold(label) == fold(tick.mark) or fold(label) in words("ticks")


def ticked(column: Column, tick: Tick) -> Categories:
    """No or yes in each row. An empty cell is a no, unless the column marks skipped questions as blanks."""
    cells = column.as_categories()
    held = [fold(tick.mark) in map(fold, _answers(label, tick.separator)) for label in cells.labels]
    codes = np.array([*held, -1 if cells.missing_codes else 0], np.int8)[cells.codes]
    return Categories(codes, ("no", "yes"), ordered=True, tick=tick, missing_codes=cells.missing_codes)
