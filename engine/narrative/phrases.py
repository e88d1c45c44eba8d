"""Small pieces of English that every passage needs."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from engine.inference.wording import describe_finding, named

if TYPE_CHECKING:
    from engine.runs import Run

OBSERVATIONAL = (
    "The structure is observational. A link means that one variable depends on another in these data; "
    "it does not show that changing one would change the other."
)


def being(name: str, state: str) -> str:
    return describe_finding(named(name), state)


def joined(parts: Sequence[str], most: int = 6) -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    *first, last = [*parts[:most], f"{len(parts) - most:,} more"] if len(parts) > most + 1 else parts
    return f"{', '.join(first)} and {last}" if first else last


def names_of(names: Iterable[str], most: int = 6) -> str:
    return joined([named(name) for name in names], most)


def by_number(count: int, one: str, many: str) -> str:
    return one if count == 1 else many


def sentence(clause: str) -> str:
    """For clauses that start with a word of ours, or a figure. Users' names keep their case."""
    return f"{clause[0].upper()}{clause[1:]}."


def at_scale(run: "Run", scale: str) -> str:
    """The opening of a clause about one scale; nothing if there is no other."""
    return f"at {scale}, " if len(run.scales) > 1 else ""
