"""`python -m dashboard.messages`: bring each catalogue up to date with the source, and list what it still lacks."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

from babel.messages.catalog import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from dashboard.cli import COMMANDS, command_called, main
from dashboard.cli.wording import help_texts
from engine.files import write_whole
from engine.text.catalogue import ENGLISH, LANGUAGES, catalogue_path

ROOT = Path(__file__).parent.parent
PACKAGES = ("engine", "dashboard", "pages", "sample_data")
IN_CONTEXT = ((1, "c"), 2)
MARKERS = {
    "_": None,
    "N_": None,
    "ngettext": (1, 2),
    "N_plural": (1, 2),
    "pgettext": IN_CONTEXT,
    "N_context": IN_CONTEXT,
}


def source_messages() -> Catalog:
    """Every marked template, and the help of every command."""
    found = Catalog()
    for package in PACKAGES:
        for _file, _line, text, _comments, context in extract_from_dir(ROOT / package, keywords=MARKERS):
            found.add(text, context=context)
    for text in help_texts([main, *map(command_called, COMMANDS)]):
        found.add(text)
    return found


def brought_up_to_date(code: str, source: Catalog) -> Catalog:
    """The language's catalogue with just the messages of `source`. New ones are empty."""
    catalogue = read_po(io.BytesIO(catalogue_path(code).read_bytes()))
    catalogue.update(source, no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel takes any "% o" for a format.
    return catalogue


def faults(catalogue: Catalog) -> Iterator[str]:
    """A line for each message that is untranslated, fuzzy, or has other fields than its source."""
    for message in catalogue:
        if message.id and (fault := _fault(message)):
            yield f"{fault}: {message.id!r}" + (f" (context: {message.context})" if message.context else "")


def _fault(message: Message) -> str | None:
    source = message.id if isinstance(message.id, str) else message.id[-1]
    forms = message.string if isinstance(message.string, tuple | list) else [message.string]
    if not all(forms):
        return "untranslated"
    if message.fuzzy:
        return "fuzzy"
    optional = set() if isinstance(message.id, str) else {"count"}  # `ngettext` always passes it.
    if not all(_fields(source) <= _fields(form) <= _fields(source) | _named(optional, form) for form in forms if form):
        return "fields differ"
    return None


def _named(names: set[str], template: str) -> set[tuple[str | None, ...]]:
    return {field for field in _fields(template) if field[0] in names}


def _fields(template: str) -> set[tuple[str | None, ...]]:
    """Each field's name, format and conversion."""
    try:
        return {part[1:] for part in Formatter().parse(template) if part[1] is not None}
    except ValueError:
        return {("a stray brace",)}


def update_catalogues() -> int:
    source, lines = source_messages(), []
    for code in LANGUAGES.keys() - {ENGLISH}:
        catalogue, written = brought_up_to_date(code, source), io.BytesIO()
        write_po(written, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
        if "--list" not in sys.argv:
            write_whole(catalogue_path(code), written.getvalue())
        lines += [f"{code}: {fault}" for fault in faults(catalogue)]
    print(*lines, f"{len(source):,} messages, {len(lines):,} to mend.", sep="\n")
    return 1 if lines else 0


if __name__ == "__main__":
    sys.exit(update_catalogues())
