"""Sentences are whole templates with named fields, so that another language needs only a gettext catalogue."""

import gettext
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "zh": "中文"}  # Each by its own name.
CONTEXT_END = "\x04"  # What gettext puts between a context and its message.
_SPACE_BESIDE_FIELD = re.compile(r"(?<=\}) | (?=\{)")
_BOTH_CHINESE = re.compile(r"[\u4e00-\u9fff）”][\u4e00-\u9fff（“]")
_ENDS_IN_STATE = re.compile(r"= [\u4e00-\u9fff]+$")  # Without a space, it would run into the next word.

# One server speaks to many browsers, so the language belongs to the running task and not to the process.
_language: ContextVar[str | None] = ContextVar("language", default=None)


def _english() -> str:
    return ENGLISH


_default: Callable[[], str] = _english


def language() -> str:
    """The code of the language that words come out in: "en" or "zh"."""
    return _language.get() or _default()


def set_language(code: str) -> None:
    """Word all explanations, reports and errors in this language from now on.

    Args:
        code: "en" or "zh".

    Example:
        >>> set_language("en")
    """
    known = _known(code)
    follow_language(lambda: known)


def hold_language(code: str) -> None:
    """Set the language for the rest of this thread."""
    _language.set(code)


def follow_language(find: Callable[[], str]) -> None:
    """Outside `in_language`, ask `find` for the language."""
    global _default
    _default = find


@contextmanager
def in_language(code: str) -> Iterator[None]:
    """Word what the block writes in this language. Other threads keep their own.

    Args:
        code: "en" or "zh".

    Example:
        >>> with in_language("zh"):
        ...     language()
        'zh'
    """
    token = _language.set(_known(code))
    try:
        yield
    finally:
        _language.reset(token)


def in_this_language(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """`work`, for another thread to call in the language of this one."""
    return in_language(language())(work)


def _known(code: str) -> str:
    from engine.errors import InputError

    if code not in LANGUAGES:
        raise InputError(_("There is no language {name}. Choose en or zh.", name=code))
    return code


def catalogue_path(code: str) -> Path:
    return Path(__file__).parent / "locale" / code / "LC_MESSAGES" / "bayescape.po"


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    """Compiled in memory at first use, so that there is no build step to forget."""
    if code == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    write_mo(compiled, read_po(io.BytesIO(catalogue_path(code).read_bytes())))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def translate(template: str) -> str:
    """The template in the current language, with its fields still empty."""
    if not template:  # Under the empty message, a catalogue keeps its header.
        return template
    return _catalogue(language()).gettext(template).rpartition(CONTEXT_END)[2]


def translate_plural(one: str, many: str, count: int) -> str:
    return _catalogue(language()).ngettext(one, many, count)


def _filled(template: str, values: dict[str, object]) -> str:
    """Chinese templates set a field apart by spaces, which are dropped where the value is Chinese too."""
    if language() == ENGLISH:
        return template.format(**values)
    text, *pieces = (piece.format(**values) for piece in _SPACE_BESIDE_FIELD.split(template))
    for piece in pieces:
        close = _BOTH_CHINESE.fullmatch(text[-1:] + piece[:1]) and not _ENDS_IN_STATE.search(text)
        text += piece if close else f" {piece}"
    return text


def _(template: str, /, **values: object) -> str:
    """The template, translated and filled in: `_("There is no scale {name}.", name=name)`."""
    return _filled(translate(template), values)


def ngettext(one: str, many: str, count: int, /, **values: object) -> str:
    """The form that suits `count`, which is also a field: `ngettext("{count} row", "{count:,} rows", 3)`."""
    return _filled(translate_plural(one, many, count), {"count": count, **values})


def pgettext(context: str, template: str, /, **values: object) -> str:
    """As `_`, for a word with two meanings: `pgettext("zoom", "Fit")`. Only translators see the context."""
    return _(N_context(context, template), **values)


def N_(template: str) -> str:
    """Mark a template in a constant. Pass it to `_` where it is shown."""
    return template


def N_context(context: str, template: str) -> str:
    """As `N_`, with a context as in `pgettext`."""
    return context + CONTEXT_END + template


def N_plural(one: str, many: str) -> tuple[str, str]:
    """Mark both forms of a template in a constant. Pass them to `ngettext` where it is shown."""
    return one, many
