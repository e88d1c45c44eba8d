"""Numbers and lists as they appear in labels and messages."""

from collections.abc import Collection, Iterable
from itertools import islice


def spell(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


def listed(texts: Collection[str], most: int = 6) -> str:
    shown = ", ".join(quoted(text) for text in islice(texts, most))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def told_apart(names: Iterable[str]) -> list[str]:
    """The names, with a number after each that repeats an earlier one."""
    names = list(names)
    taken = set(names)
    copies: dict[str, int] = {}
    for position, name in enumerate(names):
        copies[name] = copies.get(name, 0) + 1
        if copies[name] > 1:
            while f"{name} ({copies[name]})" in taken:
                copies[name] += 1
            names[position] = f"{name} ({copies[name]})"
            taken.add(names[position])
    return names
