"""The Stability page's questions, each in a fold that is worked out only while it is open."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.widgets.text import plain_errors
from engine.text import _

if TYPE_CHECKING:
    from engine.runs import Run

Answer = Callable[["Run"], None]


def question_folds(
    run: "Run", usual: Mapping[str, Answer], further: Mapping[str, Answer], first_open: bool = False
) -> None:
    """The `further` questions wait behind a switch, unless their fold is open."""
    for position, (question, answer) in enumerate(usual.items()):
        _fold(run, question, answer, first_open and position == 0)
    everything = st.toggle(_("More questions"), key="more_questions", persist_state="session")
    for question, answer in further.items():
        if everything or st.session_state.get(_key(answer)):
            _fold(run, question, answer)


def _key(answer: Answer) -> str:
    return f"fold_{answer.__name__}"


def _fold(run: "Run", question: str, answer: Answer, starts_open: bool = False) -> None:
    fold = st.expander(question, starts_open, key=_key(answer), on_change="rerun")
    if fold.open:
        with fold, plain_errors():
            answer(run)
