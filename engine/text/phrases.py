"""Numbers, names and lists as they appear in labels and sentences."""

from collections.abc import Container, Iterable
from itertools import count

from engine.text.catalogue import N_, N_context, _, ngettext

MOST_LISTED = 6
_WIDE_STOPS = tuple("。？！；：）")


def spell(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def quoted(text: str) -> str:
    shown = text if len(text) <= 80 else f"{text[:77]}..."
    return _('"{text}"', text=shown)


def joined(parts: Iterable[str], most: int = MOST_LISTED, *, either: bool = False, unshown: int = 0) -> str:
    """As in "a, b and c", "a, b or c", or "a, b and 7 more". `unshown` counts parts that were not passed."""
    return _list(parts, most, unshown, N_("{first} or {last}") if either else N_("{first} and {last}"))


def all_of(conditions: Iterable[str], most: int = MOST_LISTED) -> str:
    """As `joined`, for conditions that hold together. Chinese has another "and" for those than for things."""
    return _list(conditions, most, 0, N_context("conditions", "{first} and {last}"))


def _list(parts: Iterable[str], most: int, unshown: int, template: str) -> str:
    shown = list(parts)
    if unshown or len(shown) > most + 1:
        unshown += len(shown[most:])
        shown[most:] = [ngettext("{count:,} more", "{count:,} more", unshown)]
    if len(shown) < 2:
        return "".join(shown)
    return _(template, first=_(", ").join(shown[:-1]), last=shown[-1])


def paragraph(parts: Iterable[str]) -> str:
    """Whole sentences as one text, without the empty ones. A Chinese stop brings its own space."""
    text = ""
    for part in filter(None, parts):
        text += f" {part}" if text and not text.endswith(_WIDE_STOPS) else part
    return text


def listed(texts: Iterable[str], most: int = MOST_LISTED) -> str:
    """Users' texts, each in quotes."""
    return joined(map(quoted, texts), most)


def free_name(name: str, taken: Container[str], pattern: str = "{} ({})") -> str:
    """The name or, if it is taken, the name with the lowest number from 2 that makes it free."""
    if name not in taken:
        return name
    numbered = (pattern.format(name, number) for number in count(2))
    return next(candidate for candidate in numbered if candidate not in taken)


def told_apart(names: Iterable[str], pattern: str = "{} ({})") -> list[str]:
    """The names, with a number after each that repeats an earlier one."""
    names = list(names)
    taken, seen = set(names), set()
    for position, name in enumerate(names):
        if name in seen:
            names[position] = free_name(name, taken, pattern)
            taken.add(names[position])
        seen.add(name)
    return names
