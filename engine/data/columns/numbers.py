"""Numbers as people write them: decimal commas, grouped digits, currency signs and words for a blank."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.data.columns.column import Categories, Floats, Integers, Mask, fold
from engine.data.columns.quantities import without_unit
from engine.data.words import words
from engine.libraries import pc
from engine.settings.data import DecimalMark

BLANKS = words("blanks") | {""}
MARKERS = BLANKS | words("markers")

_SAMPLE = 300
_SIGNS = r"(?:US|R|A|C)?[$€£¥￥₹₩]|\s*(?:[%％‰]|[°º]\s?[CF]?)$|^(?:USD|EUR|GBP|CHF)\s|\s(?:USD|EUR|GBP|CHF)$"
_WORD = re.compile(r"(?![A-Z]{1,2}[$€£¥￥₹₩]|USD|EUR|GBP|CHF)[^\W\d_]|$")  # No number begins so.
_SPACE = r"[\s\x{a0}\x{202f}\x{2009}]"
_CODE = r"^(?:0\d+|-?\d{16,})$"  # A leading zero, or more digits than a float can hold.
_PLAIN = re.compile(r"-?[\d.,]*\d(?:[eE][-+]?\d+)?")
_PLAIN_MARKERS = ("NA", "NaN", "nan", "NULL", "N/A", "n/a", "#N/A", "?", "-", "\\N")
_DECIMAL = re.compile(r"-?(?:0[.,]\d+|\d+[.,](?:\d{1,2}|\d{4,})|\d{4,}[.,]\d+)")  # The mark cannot part thousands.


def _pattern(decimal: str, group: str) -> str:
    group = rf"(?:[{group}'’]|{_SPACE})"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"^[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?$"


@dataclass(frozen=True, eq=False)
class Digits:
    """Cells read as numbers both ways. The two differ only where a cell, such as 1,234, can be read either way."""

    with_point: Floats
    with_comma: Floats
    marks: frozenset[DecimalMark] = frozenset()  # The decimal marks that some cell proves.
    unsure: str | None = None  # A cell that can be read either way.
    markers: frozenset[str] = frozenset()  # The words that stand for a blank.
    words: tuple[str, ...] = ()  # Other cells that are not numbers.
    word_cells: int = 0
    marker_cells: int = 0
    coded: bool = False  # Some cell, such as 007, would lose its spelling as a number.
    unit: bool = False  # Every number had a unit after it.


def may_be_numbers(cells: pa.ChunkedArray) -> bool:
    """A quick look at a spread of cells, so that plain text is never parsed in full."""
    if len(cells) <= 10 * _SAMPLE:
        return True
    # `take` would first join all the chunks.
    sample = pa.array([cells[row] for row in np.linspace(0, len(cells) - 1, _SAMPLE, dtype=np.intp)], cells.type)
    spellings = sample.dictionary_encode()
    digits = read_digits(spellings.dictionary, spellings.indices.to_numpy())
    return digits.word_cells < _SAMPLE / 2 or bool(np.isfinite(digits.with_point).any())


def begins_with_word(cells: pa.ChunkedArray) -> bool:
    """The quickest look of all: such a column's labels will have to be listed, whatever else it holds."""
    return are_words(cells[:1])


def are_words(spellings: pa.Array) -> bool:
    """A quick look at a short list of labels, which spares most text columns all parsing."""
    labels = spellings.to_pylist() if len(spellings) <= _SAMPLE else []
    return all(map(_WORD.match, labels)) and any(fold(label) not in MARKERS for label in labels)


def read_plain_digits(cells: pa.ChunkedArray) -> Digits | None:
    """The fast way, for numbers as programs write them: with one decimal mark, and perhaps NA for a blank."""
    top = [cell for cell in cells[:_SAMPLE].to_numpy().tolist() if cell]
    if not all(_PLAIN.fullmatch(cell) or cell in _PLAIN_MARKERS for cell in top[:20]):
        return None
    marks: frozenset[DecimalMark] = frozenset()
    if any(_DECIMAL.fullmatch(cell) for cell in top if "." in cell):
        marks = frozenset(["."])
    elif any(_DECIMAL.fullmatch(cell) for cell in top if "," in cell):
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        marks, cells = frozenset([","]), pc.replace_substring(cells, ",", ".")
    values, markers = read_plain(cells, bool(marks)), []
    if values is None:
        marked = pc.is_in(cells, pa.array(_PLAIN_MARKERS))
        markers = cells.filter(marked).to_pylist()
        values = read_plain(pc.if_else(marked, "", cells), bool(marks)) if markers else None
    if values is None:
        return None
    return Digits(values, values, marks, markers=frozenset(markers), marker_cells=len(markers))


def read_plain(cells: pa.ChunkedArray, decimals: bool) -> Floats | None:
    """None if any cell is something else: a word, a code such as 007, or a decimal where none is expected."""
    has_text = pc.binary_length(cells).cast(pa.bool_())
    filled = cells if pc.all(has_text).as_py() else pc.if_else(has_text, cells, None)
    try:
        numbers = filled.cast(pa.float64() if decimals else pa.int64())
    except pa.ArrowInvalid:
        return None
    values: Floats = numbers.cast(pa.float64(), safe=False).to_numpy()
    if np.count_nonzero(np.isfinite(values)) + filled.null_count < len(values):
        return None
    if decimals:
        return values
    padded = pc.sum(pc.starts_with(cells, "0"), min_count=0).as_py() > pc.sum(pc.equal(cells, "0"), min_count=0).as_py()
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    return None if padded or largest >= 1e15 else values


def read_digits(spellings: pa.Array, codes: Integers, units: bool = True) -> Digits:
    """Read each distinct spelling once; `codes` says which one each row holds."""
    point = comma = np.full(len(spellings), np.nan)
    unit = False
    if has_digits := _matches(spellings, r"[\d０-９]").any():
        texts, unit = without_unit(spellings) if units else (spellings, False)
        texts = _without_signs(texts)
        point, comma = _read(texts, ".", ","), _read(texts, ",", ".")
    by_point, by_comma = np.isfinite(point), np.isfinite(comma)
    unsure = np.flatnonzero(by_point & by_comma & (point != comma))
    proofs: dict[DecimalMark, Mask] = {".": by_point & ~by_comma, ",": by_comma & ~by_point}

    marks = frozenset(mark for mark, proof in proofs.items() if proof.any())
    others = np.flatnonzero(~by_point & ~by_comma)
    counts = np.bincount(codes, minlength=len(spellings))[others].tolist()
    rest = [(text, fold(text), count) for text, count in zip(spellings.take(others).to_pylist(), counts, strict=True)]
    with_point = np.where(by_point, point, np.where(by_comma, comma, np.nan))[codes]
    return Digits(
        with_point,
        np.where(by_comma, comma, np.where(by_point, point, np.nan))[codes] if len(unsure) else with_point,
        marks=marks,
        unsure=spellings[unsure[0]].as_py().strip() if len(unsure) else None,
        markers=frozenset(text.strip() for text, key, _ in rest if key and key in MARKERS),
        words=tuple(sorted({text.strip() for text, key, _ in rest if key not in MARKERS})),
        word_cells=sum(count for _, key, count in rest if key not in MARKERS),
        marker_cells=sum(count for _, key, count in rest if key and key in MARKERS),
        unit=unit,
        coded=bool(has_digits and not marks and _matches(pc.utf8_trim_whitespace(spellings), _CODE).any()),
    )


def read_digits_of(column: Categories) -> Digits:
    return read_digits(pa.array(["", *column.labels], pa.string()), column.codes + 1)


def read_each(texts: list[str]) -> Digits:
    return read_digits(pa.array(texts, pa.string()), np.arange(len(texts)), units=False)


def _matches(texts: pa.Array, pattern: str) -> Mask:
    found: Mask = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
    return found


def _without_signs(texts: pa.Array) -> pa.Array:
    if _matches(texts, r"[^\d.,-]|.-").any():
        texts = pc.if_else(_matches(texts, r"[０-９]"), pc.utf8_normalize(texts, "NFKC"), texts)
        texts = pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), _SIGNS, "")
        texts = pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), r"^[−–-]\s*", "-")
        texts = pc.replace_substring_regex(texts, r"^\(\s*([\d.,' ]*\d)\s*\)$|^([\d.,]*\d)-$", r"-\1\2")  # Accounts.
    return texts


def _read(texts: pa.Array, decimal: str, group: str) -> Floats:
    valid = pc.if_else(_matches(texts, _pattern(decimal, group)), texts, None)
    bare = pc.replace_substring(pc.replace_substring_regex(valid, rf"^\+|[{group}'’]|{_SPACE}", ""), ",", ".")
    values: Floats = bare.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values
