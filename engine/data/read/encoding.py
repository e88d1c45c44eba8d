"""Which encoding a text file is in, for tables and network files alike."""

import io
import re
from itertools import chain, islice

from engine.libraries import chardet

LEGACY_ENCODINGS = ("cp1252", "cp1250", "cp1254", "cp1251", "cp1253", "gb18030", "big5hkscs", "cp932", "cp949")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", *LEGACY_ENCODINGS)
# These settle near ties, as when µg/m³ is all there is to go by: a unit is likelier than Polish, and Turkish than
# Icelandic.
_PRIORS = {"cp1250": 0.8, "cp1254": 1.02}
_WORD = re.compile(rb"[^\t-?]+")


def find_encoding(content: bytes) -> str | None:
    """None if it is not text. Each word is shown to chardet once: thousands of equal labels look like no language."""
    lines = io.BytesIO(content)
    telling = () if content.isascii() else (line for line in lines if not line.isascii())
    sample = b"".join(chain(islice(lines, 40), islice(telling, 2_000)))
    words = b",".join(dict.fromkeys(_WORD.findall(sample, 0, 1 << 22)))
    found = chardet.detect_all(words, ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False)
    return max(found, key=lambda guess: guess["confidence"] * _PRIORS.get(guess["encoding"] or "", 1))["encoding"]
