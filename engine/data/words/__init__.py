"""The words that the reader knows, in text files beside this one. They are in lower case, and "# " opens a comment."""

import re
from functools import cache
from importlib.resources import files

_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_.:-]+")
_UNIT_OR_SIGN = re.compile(r"[(（\[].*|[\W_]")


@cache
def lines(name: str) -> list[str]:
    text = files(__name__).joinpath(f"{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(word for line in lines(name) for word in line.split("|"))


def ends_with(title: str, name: str) -> bool:
    """Whether a column's title ends with a word of this list, as "plot_id", "PlotID" and "样地编号" do."""
    spaced = _BETWEEN_WORDS.sub(" ", title).strip().lower()
    return f" {spaced}".endswith(_endings(name))


@cache
def _endings(name: str) -> tuple[str, ...]:
    return tuple(f" {word}" if word.isascii() else word for word in words(name))


def bare(title: str) -> str:
    """A column's title without its unit, spaces and signs: "UTM_X (m)" is "utmx"."""
    return _UNIT_OR_SIGN.sub("", title.lower())
