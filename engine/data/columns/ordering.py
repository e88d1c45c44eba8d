"""The order in which people expect categories and scales: low to high, Monday to Sunday, 2 before 10."""

import math
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from engine.data.columns.column import fold
from engine.data.columns.quantities import open_end
from engine.data.words import lines
from engine.libraries import natsort

_MOST_STEPS = 12
_INTERVAL = re.compile(r"[(\[] ?(-?(?:inf|\d+(?:\.\d+)?(?:e[-+]?\d+)?))")
_LEADING = re.compile(r"[$€£¥]?(-?\d+(?:,\d{3})*(?:\.\d+)?)(万)?(?:[-~至到](\d+(?:\.\d+)?)万)?")
_KILOMETRES = re.compile(r"(\d+(?:\.\d+)?) ?km\b")


@cache
def _by_numbers() -> Callable[[str], object]:
    return natsort.natsort_keygen(alg=natsort.ns.FLOAT | natsort.ns.NOEXP)


def _natural_key(label: str) -> tuple[object, ...]:
    """Ranges and open-ended answers go by where they begin, and come before words."""
    text, start = fold(label), math.inf
    if interval := _INTERVAL.match(text):
        start = float(interval[1])
    elif limit := open_end(label):
        start = float(limit)
    elif number := _LEADING.match(text):
        start = float(number[1].replace(",", ""))
        start *= 10_000 if number[2] or start < float(number[3] or "-inf") else 1  # As in 5万 and 5-10万.
    return start, _by_numbers()(text), label


@lru_cache(maxsize=1024)
def _ranks(ladder: str) -> dict[str, int]:
    return {word: rank for rank, step in enumerate(ladder.split(" < ")) for word in step.split("|")}


def _ranked(labels: frozenset[str], *lists: str) -> tuple[str, ...]:
    words = {label: fold(label).replace("_", " ").replace("-", " ") for label in labels}
    spoken = set(words.values())
    ladders = [ladder for name in lists for ladder in lines(name)]
    if "ladders" in lists and 2 < len(labels) <= _MOST_STEPS:
        stems = sorted({word.rpartition(" ")[2] if word.isascii() else word[-2:] for word in spoken})
        ladders += [ladder.replace("*", stem) for ladder in lines("degrees") for stem in stems]
    ranks = max(map(_ranks, ladders), key=lambda ladder: len(ladder.keys() & spoken))
    steps = [label for label in labels if words[label] in ranks]
    if len(steps) < max(2, 0.6 * len(labels)):
        return ()
    return tuple(sorted(steps, key=lambda label: (ranks[words[label]], label)))


@lru_cache(maxsize=1024)
def ladder_steps(labels: frozenset[str]) -> tuple[str, ...]:
    """The labels that are steps from low to high, if most are. Months and the like go round, so they have none."""
    return () if len(labels) == 2 and yes_state(labels) else _ranked(labels, "ladders")


def yes_state(labels: Iterable[str]) -> str | None:
    """The label that means yes, in any language that is known, if another means no."""
    steps = _ranked(frozenset(labels), "yes_no")
    ranks = _ranks(lines("yes_no")[0])
    return steps[-1] if len({ranks.get(fold(step)) for step in steps}) > 1 else None


@lru_cache(maxsize=1024)
def in_order(labels: frozenset[str]) -> tuple[str, ...]:
    """A known ladder's order if most labels are its steps, with the rest (such as "don't know") after them."""
    steps = _ranked(labels, "yes_no", "ladders", "cycles")
    return (*steps, *sorted(labels.difference(steps), key=_natural_key))


def scales_in_order(names: Iterable[str]) -> list[str]:
    """As `in_order`, but 500m comes before 1km."""
    metres = {name: _KILOMETRES.sub(lambda size: f"{float(size[1]) * 1000:f}m", name) for name in names}
    order = in_order(frozenset(metres.values()))
    return sorted(metres, key=lambda name: (order.index(metres[name]), name))
