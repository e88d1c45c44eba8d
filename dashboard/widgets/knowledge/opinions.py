"""Typing or pasting lines of a table, and withdrawing them."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

import engine
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.learning.revisions import revise_in_place
from dashboard.widgets.setup.controls import read_numbers
from dashboard.widgets.text import label, note, plain_errors
from engine import InputError
from engine.inference import Network, percent
from engine.knowledge.opinions import shown_opinion
from engine.narrative.drivers import variables_of
from engine.narrative.knowledge import rows_worth
from engine.runs.editing import idle_opinions
from engine.settings.knowledge import Opinion
from engine.text import _, ngettext

if TYPE_CHECKING:
    from engine.runs import Run

USUAL_CASES = 20
MOST_LISTED = 12
_BETWEEN_CHANCES = re.compile(r"\s*;\s*|,?\s+")


def opinion_editor(run: "Run", scale: str, name: str) -> None:
    if not run.has_rows or workspace().read_only:
        return
    earlier, title = run.settings.opinions, _("Giving your opinion on {name}", name=name)
    with st.expander(_("Give your own opinion on this table")), plain_errors():
        new = opinion_form(run.network(scale), name, weighed=True)
        show_notices(title)
        if new:
            opinions = list({own.place: own for own in (*earlier, *new)}.values())
            revise_in_place(title, run, partial(engine.with_opinions, run, opinions))
    _withdrawable(run, [own for own in earlier if own.variable == name], _("Your opinions on this table"), "own")
    _withdrawable(
        run, [own for own, why in idle_opinions(run) if own.variable != name], _("Kept, but not used"), "idle"
    )


def opinion_form(network: Network, name: str, weighed: bool) -> list[Opinion]:
    """The lines that have just been sent, if any. Where there are rows, an opinion is `weighed` against them."""
    child = network.index(name)
    *parents, variable = network.family(child)
    states, table = variable.states[: variable.apart_state], variable.among_values(network.tables[child])
    given = st.container(horizontal=True, vertical_alignment="bottom")
    first = []
    for parent in parents:
        with given, st.container(gap=None, width=220):
            note(parent.name)
            key = f"opinion_given_{hash((parent.name, parent.states))}"
            first.append(
                parent.states.index(
                    st.selectbox(
                        _("Given"), parent.states, format_func=parent.label, key=key, label_visibility="collapsed"
                    )
                )
            )
    now = "; ".join(f"{100 * chance:.4g}" for chance in table[tuple(first)][: len(states)])
    with st.form("opinion", border=False):
        note(_("The chances of {states}, in percent.", states="; ".join(map(variable.label, states))))
        text = st.text_area(
            _("Chances"),
            now,
            key=f"opinion_{hash((name, tuple(first), now))}",
            height="content",
            help=_("Paste several lines from a spreadsheet to fill this line and those that follow it in the table."),
        )
        if weighed and (worth := rows_worth(network, name)):
            note(worth)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            cases, overrule = None, True
            if weighed:
                cases = st.number_input(
                    _("Worth how many cases?"), value=float(USUAL_CASES), step=10.0, format="%g", width=200
                )
                overrule = st.checkbox(_("Overrule the rows"))
            if not st.form_submit_button(_("Use these chances"), type="primary", disabled=workspace().busy):
                return []
    start = int(np.ravel_multi_index(first, table.shape[:-1])) if first else 0
    lines = [line for line in text.splitlines() if line.strip()]
    if not 0 < len(lines) <= (left := table[..., 0].size - start):
        message = _("You gave {given} lines, and from this one on the table has {left:,}.", given=len(lines), left=left)
        raise InputError(message)
    if not overrule and not (cases and cases > 0):
        raise InputError(_("An opinion must be worth more than no cases."))
    opinions = []
    for number, line in enumerate(lines, start):
        place = zip(parents, np.unravel_index(number, table.shape[:-1]), strict=True)
        opinions.append(
            Opinion.of(
                variable=name,
                given={parent.name: parent.states[state] for parent, state in place},
                chances=read_chances(line, states),
                cases=None if overrule else cases,
            )
        )
    return opinions


def read_chances(line: str, states: Sequence[str]) -> dict[str, float]:
    """A number for each state, in percent or as shares of one.

    >>> read_chances("25%\\t75 %", ["no", "yes"]) == read_chances("0,25; 0,75", ["no", "yes"])
    True
    """
    numbers = read_numbers(_BETWEEN_CHANCES.sub(";", line.replace("%", "").strip()))
    if len(numbers) != len(states):
        raise InputError(
            ngettext(
                "A line needs {count} number, one for each state, and not {given}.",
                "A line needs {count} numbers, one for each state, and not {given}.",
                len(states),
                given=len(numbers),
            )
        )
    whole = 100 if "%" in line or sum(numbers) > 2 else 1
    return {state: number / whole for state, number in zip(states, numbers, strict=True)}


def _withdrawable(run: "Run", opinions: Sequence[Opinion], title: str, key: str) -> None:
    def withdraw(gone: Sequence[Opinion]) -> None:
        places = {own.place for own in gone}
        kept = [own for own in run.settings.opinions if own.place not in places]
        revise_in_place(_("Withdrawing your opinion"), run, partial(engine.with_opinions, run, kept))

    if not opinions:
        return
    label(title)
    busy = workspace().busy
    for number, opinion in enumerate(opinions[-MOST_LISTED:]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            pressed = st.button(_("Withdraw"), key=f"withdraw_{key}_{number}", disabled=busy)
            note(_describe(shown_opinion(opinion, variables_of(run))))
        if pressed:
            withdraw([opinion])
    if len(opinions) > 1 and st.button(
        _("Withdraw all {count:,}", count=len(opinions)), key=f"all_{key}", disabled=busy
    ):
        withdraw(opinions)


def _describe(opinion: Opinion) -> str:
    chances = "; ".join(f"{state} {percent(chance)}" for state, chance in opinion.chances.items())
    if opinion.cases is None:
        return _("{line}: {chances}. It overrules the rows.", line=opinion.line, chances=chances)
    return _(
        "{line}: {chances}. Its worth in cases is {cases:,g}.", line=opinion.line, chances=chances, cases=opinion.cases
    )
