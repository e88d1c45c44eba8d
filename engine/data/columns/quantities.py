"""Numbers that come with words: a unit, as in 44 kg, or an open end, as in "35 or older" and "<5"."""

import re
from decimal import Decimal
from functools import cache

import pyarrow as pa

from engine.data.columns.column import fold
from engine.data.words import lines, words
from engine.libraries import pc

_UNIT = "|".join(map(re.escape, sorted(words("units"), key=lambda unit: (-len(unit), unit))))
_AMOUNT = rf"[$€£¥]?(-?[\d.,]*\d)([万亿]?) ?(?:{_UNIT}|%)?"
_POWERS = {"万": "e4", "亿": "e8"}


@cache
def _open_ends() -> list[tuple[int, tuple[str, ...], str]]:
    """Each form's step from the limit, its words, and its pattern. Few of these are ever worth compiling."""
    return [
        (int(step), tuple(form.replace("#", " ").split()), re.escape(form).replace(r"\ ", " ?").replace(r"\#", _AMOUNT))
        for step, forms in (line.split(": ") for line in lines("open_ends"))
        for form in forms.split("|")
    ]


def is_quantity(text: str) -> bool:
    return bool(re.fullmatch(_AMOUNT, fold(text)) or open_end(text))


def open_end(text: str) -> str | None:
    """The number nearest the limit that an open-ended answer allows, in its last digit: 17 for "under 18"."""
    key = fold(text) if len(text) < 40 and any(map(str.isdigit, text)) else ""
    for step, own_words, form in _open_ends() if key else ():
        if all(map(key.__contains__, own_words)) and (found := re.fullmatch(form, key)):
            limit = re.sub(r"(?<=[1-9]),(?=\d{3})|(?<=\d0),(?=\d{3})", "", found[1]).replace(",", ".")
            if re.fullmatch(r"-?\d*\.?\d+", limit):
                place = Decimal(1).scaleb(-len(limit.partition(".")[2]))
                return f"{Decimal(limit) + step * place}{_POWERS.get(found[2], '')}"
    return None


def without_unit(texts: pa.Array) -> tuple[pa.Array, bool]:
    """The texts without their commonest unit, and whether no number came bare. One in another unit stays a word.

    A word that is not a known unit must follow most of the texts, after a space.
    """
    if not pc.any(pc.match_substring_regex(texts, r"\d\s?[^\x00-@\]°€]")).as_py():
        return texts, False
    found = pc.extract_regex(texts, rf"^\W*[\d.,' ]*\d[万亿]?(?P<unit>\s?(?i:{_UNIT})|\s\pL[^\s\d]{{0,9}})\s*$")
    units = pc.value_counts(pc.utf8_lower(pc.utf8_trim_whitespace(found.drop_null().field(0)))).to_pylist()
    units = [unit for unit in units if unit["values"] in words("units") or unit["counts"] > len(texts) / 2]
    bare = texts
    if units:
        unit = max(units, key=lambda unit: (unit["counts"], unit["values"]))["values"]
        bare = pc.replace_substring_regex(texts, rf"([\d万亿])\s?(?i:{re.escape(unit)})\s*$", r"\1")
    for word, power in _POWERS.items():
        bare = pc.replace_substring_regex(bare, rf"(\d){word}$", rf"\1{power}")
    return bare, not (bare.equals(texts) or pc.any(pc.match_substring_regex(texts, r"^[\d.,]+$")).as_py())
