"""What pydantic found wrong, in our own sentences. Its English cannot be translated, and speaks of types."""

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from engine.errors import WrongValue
from engine.text import N_, _, joined, listed, ngettext, paragraph, quoted, spell

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

MOST_TOLD = 4
MOST_SHOWN = 80

# By the first word of pydantic's type of error, as in `int_parsing` and `int_from_float`.
KINDS = {
    "int": N_("a whole number"),
    "float": N_("a number"),
    "finite": N_("a number"),
    "bool": N_("true or false"),
    "string": N_("a text"),
    **dict.fromkeys(["tuple", "list", "set", "frozen"], N_("a list")),
    **dict.fromkeys(["dict", "model", "dataclass"], N_("names with a value for each")),
}
LIMITS = {
    "ge": N_("The least is {limit}."),
    "le": N_("The most is {limit}."),
    "gt": N_("It must be above {limit}."),
    "lt": N_("It must be below {limit}."),
}
# Where a value may be of several types, pydantic puts the name of the one that it tried into the path.
_ALTERNATIVE = re.compile(r"str|int|float|bool|constrained-\w+|(literal|tuple|list|dict|function-\w+)\[.*\]")


def refusal(error: ValidationError) -> WrongValue:
    return WrongValue(describe(error), describe(error, named=False))


def describe(error: ValidationError, named: bool = True) -> str:
    """A sentence or two for each of the first few wrong values."""
    unknown: list[str] = []
    by_place: dict[tuple[str | int, ...], list[ErrorDetails]] = {}
    for fault in error.errors():
        if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            unknown.append(str(fault["loc"][-1]))
        else:
            place = tuple(part for part in fault["loc"] if not _ALTERNATIVE.fullmatch(str(part)))
            by_place.setdefault(place, []).append(fault)
    sentences = []
    if unknown:
        count, names = len(unknown), listed(unknown)
        sentences.append(
            ngettext("There is no setting called {names}.", "There are no settings called {names}.", count, names=names)
        )
    for place, faults in list(by_place.items())[: 10 * MOST_TOLD]:
        # A list with one wrong item also fails as a whole, as each other type that it could have been.
        if not any(other != place and other[: len(place)] == place for other in by_place):
            sentences.append(_sentence(place, faults, named))
    return paragraph(list(dict.fromkeys(sentences))[:MOST_TOLD])


def _sentence(place: Sequence[str | int], faults: "list[ErrorDetails]", named: bool) -> str:
    first, name = faults[0], _name(place)
    if own := [fault for fault in faults if fault["type"] == "value_error"]:
        return str(own[0]["ctx"]["error"])
    if first["type"] == "json_invalid":
        return _("It is cut off or mistyped.")
    in_list = bool(place) and isinstance(place[-1], int)
    if first["type"].startswith("missing") and not in_list:
        return _("{name} is missing.", name=name)
    value, rule = _shown(first["input"]), _rule(faults)
    if not named or not name:
        return _("{value} cannot be used here. {rule}", value=value, rule=rule)
    if in_list:
        return _("{name} cannot have {value} in it. {rule}", name=name, value=value, rule=rule)
    return _("{name} cannot be {value}. {rule}", name=name, value=value, rule=rule)


def _rule(faults: "list[ErrorDetails]") -> str:
    kinds = []
    for fault in faults:
        context = fault.get("ctx", {})
        for bound, template in LIMITS.items():
            if bound in context:
                return _(template, limit=spell(context[bound]))
        if "max_length" in context:
            return ngettext("It can have {count} entry.", "It can have {count:,} entries.", context["max_length"])
        if fault["type"] in ("missing", "too_short"):
            return _("It has too few entries.")
        if fault["type"] == "literal_error":
            kinds += [quoted(choice) for choice in re.findall("'([^']*)'", context["expected"])]
        elif kind := KINDS.get(fault["type"].partition("_")[0]):
            kinds.append(_(kind))
    if not kinds:
        return _("It is the wrong kind of value.")
    return _("It should be {kinds}.", kinds=joined(dict.fromkeys(kinds), len(kinds), either=True))


def _name(place: Sequence[str | int]) -> str:
    match [part for part in place if isinstance(part, str) and part != "[key]"]:
        case []:
            return ""
        case [name]:
            return name
        case ["columns", column, name, *_within]:
            return _("{setting} of the column {column}", setting=name, column=quoted(column))
        case parts:
            return _("{part} under {whole}", part=quoted(parts[-1]), whole=" / ".join(parts[:-1]))


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, float):
        return spell(value)
    try:
        text = json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError):  # It came from Python, so its author will know it in that form.
        text = repr(value)
    return text if len(text) <= MOST_SHOWN else f"{text[:MOST_SHOWN]}..."
