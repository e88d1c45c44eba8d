"""Numbers as people write them: decimal commas, grouped digits, currency signs and words for a blank."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.columns import Categories, Floats, Integers, Mask, fold
from engine.settings.data import DecimalMark

# These are blanks in any column. Words such as NA can be real answers, so they are blanks only among numbers.
BLANKS = frozenset(
    ["", "?", "nan", "null", "<na>", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"]
)
MARKERS = BLANKS | {"na", "n/a", "n.a", "-", "--", ".", "..", "inf", "-inf", "+inf", "infinity", "-infinity"}

_SAMPLE = 300
_UNITS = r"(?:US|R|A|C)?[$€£¥₹₩]|\s*(?:%|‰|[°º]\s?[CF]?)$|^(?:USD|EUR|GBP|CHF)\s|\s(?:USD|EUR|GBP|CHF)$"
_SPACE = r"[\s\x{a0}\x{202f}\x{2009}]"
_CODE = r"^(?:0\d+|\d{16,})$"  # A leading zero, or more digits than a float can hold.
_DECIMAL_POINT = r"^-?(?:0\.\d+|\d+\.(?:\d{1,2}|\d{4,})|\d{4,}\.\d+)$"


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


def may_be_numbers(cells: pa.ChunkedArray) -> bool:
    """A quick look at a spread of cells, so that plain text is never parsed in full."""
    if len(cells) <= 10 * _SAMPLE:
        return True
    step = len(cells) // 10
    sample = pc.unique(pa.chunked_array([cells[i * step :][: _SAMPLE // 10].combine_chunks() for i in range(10)]))
    digits = read_digits(sample, np.arange(len(sample)))
    return digits.word_cells <= 3 or digits.word_cells < len(sample) / 2


def read_plain(cells: pa.ChunkedArray) -> Digits | None:
    """The fast way, for a column of nothing but empty cells and numbers as programs write them."""
    filled = pa.chunked_array([_empty_as_null(chunk) for chunk in cells.chunks], cells.type)
    pointed = bool(_matches(cells[:_SAMPLE], _DECIMAL_POINT).any())
    values, start = np.empty(len(cells)), 0
    try:
        for chunk in filled.chunks:  # Each stays in the processor's cache, and a word ends the attempt early.
            numbers = chunk.cast(pa.float64() if pointed else pa.int64())
            values[start : start + len(chunk)] = numbers.to_numpy(zero_copy_only=False)
            start += len(chunk)
    except pa.ArrowInvalid:
        return None
    if np.count_nonzero(np.isfinite(values)) + filled.null_count < len(values):
        return None
    if not pointed:
        from_zero = cells.filter(pc.starts_with(cells, "0"))
        if pc.any(pc.not_equal(from_zero, "0")).as_py() or np.fmax.reduce(values, initial=0) >= 1e15:
            return None
    return Digits(values, values, frozenset(["."] if pointed else []))


def _empty_as_null(cells: pa.Array) -> pa.Array:
    """The same strings under a new validity mask, so that none is copied."""
    if cells.offset:
        cells = pa.concat_arrays([cells])
    filled = pc.binary_length(cells).cast(pa.bool_())
    return pa.Array.from_buffers(cells.type, len(cells), [filled.buffers()[1], *cells.buffers()[1:]])


def read_digits(spellings: pa.Array, codes: Integers) -> Digits:
    """Read each distinct spelling once; `codes` says which one each row holds."""
    texts = _without_units(spellings)
    point, comma = _read(texts, ".", ","), _read(texts, ",", ".")
    by_point, by_comma = np.isfinite(point), np.isfinite(comma)
    unsure = np.flatnonzero(by_point & by_comma & (point != comma))
    proofs: dict[DecimalMark, Mask] = {".": by_point & ~by_comma, ",": by_comma & ~by_point}

    others = np.flatnonzero(~by_point & ~by_comma)
    counts = np.bincount(codes, minlength=len(spellings))[others].tolist()
    rest = [(text, fold(text), count) for text, count in zip(spellings.take(others).to_pylist(), counts, strict=True)]
    with_point = np.where(by_point, point, np.where(by_comma, comma, np.nan))[codes]
    return Digits(
        with_point,
        np.where(by_comma, comma, np.where(by_point, point, np.nan))[codes] if len(unsure) else with_point,
        marks=frozenset(mark for mark, proof in proofs.items() if proof.any()),
        unsure=spellings[unsure[0]].as_py().strip() if len(unsure) else None,
        markers=frozenset(text.strip() for text, key, _ in rest if key and key in MARKERS),
        words=tuple(sorted({text.strip() for text, key, _ in rest if key not in MARKERS})),
        word_cells=sum(count for _, key, count in rest if key not in MARKERS),
        marker_cells=sum(count for _, key, count in rest if key and key in MARKERS),
        coded=bool(_matches(pc.utf8_trim_whitespace(spellings), _CODE).any()),
    )


def read_digits_of(column: Categories) -> Digits:
    return read_digits(pa.array(["", *column.labels], pa.string()), column.codes + 1)


def read_each(texts: list[str]) -> Digits:
    return read_digits(pa.array(texts, pa.string()), np.arange(len(texts)))


def _matches(texts: pa.Array, pattern: str) -> Mask:
    found: Mask = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
    return found


def _without_units(texts: pa.Array) -> pa.Array:
    if _matches(texts, r"[^\d.,-]|.-").any():
        texts = pc.if_else(_matches(texts, r"[０-９]"), pc.utf8_normalize(texts, "NFKC"), texts)
        texts = pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), _UNITS, "")
        texts = pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), r"^[−–-]\s*", "-")
        texts = pc.replace_substring_regex(texts, r"^\(\s*([\d.,' ]*\d)\s*\)$|^([\d.,]*\d)-$", r"-\1\2")  # Accounts.
    return texts


def _read(texts: pa.Array, decimal: str, group: str) -> Floats:
    valid = pc.if_else(_matches(texts, _pattern(decimal, group)), texts, None)
    bare = pc.replace_substring(pc.replace_substring_regex(valid, rf"^\+|[{group}'’]|{_SPACE}", ""), ",", ".")
    values: Floats = bare.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values
