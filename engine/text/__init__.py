"""Everything that puts words before a user: templates marked for gettext, lists, names and stored notes."""

from engine.text.catalogue import (
    N_,
    N_context,
    N_plural,
    _,
    in_language,
    in_this_language,
    language,
    ngettext,
    pgettext,
    set_language,
)
from engine.text.note import Note
from engine.text.phrases import all_of, free_name, joined, listed, paragraph, quoted, spell, told_apart

__all__ = [
    "N_",
    "N_context",
    "N_plural",
    "Note",
    "_",
    "all_of",
    "free_name",
    "in_language",
    "in_this_language",
    "joined",
    "language",
    "listed",
    "ngettext",
    "paragraph",
    "pgettext",
    "quoted",
    "set_language",
    "spell",
    "told_apart",
]
