"""Controls that always show what the workspace holds, so that nothing is lost on a page switch or a reload."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from dashboard.server.preparing import wait_for_imports
from dashboard.session.state import workspace
from dashboard.session.workspace import Refused
from dashboard.widgets.frame import noting_errors, show_notices
from dashboard.widgets.text import message
from engine import InputError
from engine.text import _, quoted, spell

_BETWEEN_NUMBERS = re.compile(r"\s*[;\N{FULLWIDTH SEMICOLON}\N{IDEOGRAPHIC COMMA}]\s*|,\s+")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def guarded(key: str, act: Callable[[], object]) -> Callable[[], None]:
    def callback() -> None:
        wait_for_imports()
        with noting_errors(key):
            act()

    return callback


def bound(
    widget: Callable[..., Any], label: str, key: str, value: Any, apply: Callable[[Any], object], /, **more: Any
) -> None:
    """A widget that shows `value`, and hands a new one to `apply`. If that refuses it, the old value is back."""
    st.session_state[key] = value
    widget(label, key=key, on_change=guarded(key, lambda: apply(st.session_state[key])), **more)
    show_notices(key)


def typed(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    apply: Callable[[Any], object],
    /,
    column: str | None = None,
    **more: Any,
) -> None:
    """As `bound`, for a box that is typed in, perhaps about one `column`.

    Such a box sends its text as the next thing is clicked, which may be Learn. So what is refused stays in the box,
    and learning waits until it is corrected or discarded.
    """
    space, place = workspace(), (key, column)

    def send() -> None:
        space.refused.pop(place, None)
        try:
            apply(st.session_state[key])
        except InputError as error:
            space.refused[place] = Refused(label, column, st.session_state[key], error.unnamed)

    refused = space.refused.get(place)
    st.session_state[key] = refused.entry if refused else value
    widget(label, key=key, on_change=send, **more)
    if refused:
        message(refused.cause, "error")


def number_box(label: str, key: str, value: float | None, apply: Callable[[Any], object], **more: Any) -> None:
    """`apply` is given None when the box is emptied, which means automatic.

    Give it no limits. The browser would hold back a number beyond them, and learning would go ahead without it.
    """
    more.setdefault("step", 1)
    typed(st.number_input, label, key, value, apply, value=None, **more)


def number_list(
    label: str, key: str, numbers: Sequence[float], apply: Callable[[list[float]], object], **more: Any
) -> None:
    typed(st.text_input, label, key, "; ".join(map(spell, numbers)), lambda text: apply(read_numbers(text)), **more)


def text_list(label: str, key: str, texts: Sequence[str], apply: Callable[[list[str]], object], **more: Any) -> None:
    """One text a line, so that any punctuation is part of its text."""

    def apply_lines(text: str) -> None:
        apply([line.strip() for line in text.splitlines() if line.strip()])

    typed(st.text_area, label, key, "\n".join(texts), apply_lines, height="content", **more)


def choose(
    label: str, key: str, value: Any, names: Mapping[Any, str], apply: Callable[[Any], object], **more: Any
) -> None:
    """A select box of the values in `names`, which may include None. Its options are shown literally."""
    values = {name: option for option, name in names.items()}
    shown = names.get(value, next(iter(values)))
    bound(st.selectbox, label, key, shown, lambda name: apply(values[name]), options=list(values), **more)


def action(label: str, key: str, act: Callable[[], object], group: str | None = None, **more: Any) -> None:
    """A button. Buttons in a row share a `group`, whose refusal the caller shows below them."""
    st.button(label, key=key, on_click=guarded(group or key, act), **more)
    if group is None:
        show_notices(key)


def upload(label: str, key: str, take: Callable[[Any], object], **more: Any) -> None:
    """An uploader that hands its files over and is then empty again."""
    turn = st.session_state.get(f"{key}_turn", 0)

    def hand_over() -> None:
        st.session_state[f"{key}_turn"] = turn + 1
        if files := st.session_state[f"{key}_{turn}"]:
            take(files)

    st.file_uploader(label, key=f"{key}_{turn}", on_change=guarded(key, hand_over), **more)
    show_notices(key)


def read_numbers(text: str) -> list[float]:
    """Numbers with semicolons between them. A comma that could mean two things is refused.

    >>> read_numbers("2; 3,5"), read_numbers("10, 25, 50")
    ([2.0, 3.5], [10.0, 25.0, 50.0])
    """
    items = [item for item in _BETWEEN_NUMBERS.split(text.strip().replace("\N{FULLWIDTH COMMA}", ",")) if item]
    numbers = []
    for item in items:
        if "," in item and (len(items) == 1 or _THOUSANDS.fullmatch(item)):
            raise InputError(
                _(
                    "The comma in {entry} could mean two things. Type numbers like 1000 or 12.5, "
                    "with semicolons between them.",
                    entry=quoted(item),
                )
            )
        number = math.nan
        with suppress(ValueError):
            number = float(item.replace(",", "."))
        if not math.isfinite(number):
            raise InputError(_("{entry} is not a number. Type a list like this: 5; 10; 22.5", entry=quoted(item)))
        numbers.append(number)
    return numbers
