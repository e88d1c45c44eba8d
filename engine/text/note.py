"""A sentence that is stored with a run. It is kept as a code and its values, and worded when it is read."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral
from typing import Any

from engine.text import (
    fitting_notes,
    formula_notes,
    position_notes,
    reading_notes,
    run_notes,
    state_notes,
    update_notes,
    weight_notes,
)
from engine.text.catalogue import _, ngettext
from engine.text.phrases import MOST_LISTED, joined, quoted
from engine.text.states import own_label

# Saved runs hold these codes. Once released, a code stays, and its template keeps to the same fields.
TEMPLATES = reading_notes.TEMPLATES | state_notes.TEMPLATES | fitting_notes.TEMPLATES | run_notes.TEMPLATES
TEMPLATES |= position_notes.TEMPLATES | weight_notes.TEMPLATES | update_notes.TEMPLATES
TEMPLATES |= formula_notes.TEMPLATES
_ABOUT_OWN_STATES = {"filled_with_median", "blanks_as_state", "blanks_tell", "merged_rare"}  # We named their `state`.


@dataclass(frozen=True)
class Excerpt:
    """The first few of a list of users' texts."""

    texts: tuple[str, ...]
    unshown: int

    def __str__(self) -> str:
        return joined(map(quoted, self.texts), unshown=self.unshown)


@dataclass(frozen=True)
class Note:
    """`str(note)` is the sentence. A template with two forms is chosen by the value `count`."""

    code: str
    values: "dict[str, str | int | float | Excerpt | Note]" = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, code: str, /, **values: object) -> "Note":
        """A value is a text, a number, another note, or a collection of users' texts."""
        return cls(code, {name: _storable(value) for name, value in values.items()})

    def without_cells(self) -> "Note":
        """The same note, without any free text that it quotes from the data."""
        if f"{self.code}_unquoted" in TEMPLATES:
            return Note(f"{self.code}_unquoted", {name: own for name, own in self.values.items() if name == "count"})
        inner = {name: own.without_cells() for name, own in self.values.items() if isinstance(own, Note)}
        return Note(self.code, self.values | inner)

    def __str__(self) -> str:
        values: dict[str, Any] = dict(self.values)
        try:
            if self.code in _ABOUT_OWN_STATES:
                values["state"] = own_label(values["state"])
            if values.get("other_state_is_ours"):
                values["other_state"] = own_label(values["other_state"])
            if values.get("source") == update_notes.A_TABLE:
                values["source"] = _(update_notes.A_TABLE)
            template = TEMPLATES[self.code]
            if isinstance(template, str):
                return _(template, **values)
            return ngettext(template[0], template[1], values.pop("count"), **values)
        except (KeyError, ValueError, TypeError):  # A later release wrote it, or someone edited the file.
            return f"{self.code}: {joined(map(str, self.values.values()))}"


def _storable(value: Any) -> Any:
    if isinstance(value, str | Note):
        return value
    if isinstance(value, Collection):
        return Excerpt(tuple(islice(value, MOST_LISTED)), max(0, len(value) - MOST_LISTED))
    return int(value) if isinstance(value, Integral) else float(value)
