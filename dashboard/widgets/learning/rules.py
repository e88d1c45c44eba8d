"""Overruling an edge, and lifting such a rule again."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

import engine
from dashboard.session.state import workspace
from dashboard.widgets.learning.revisions import MOST_LISTED, revise
from dashboard.widgets.learning.run_words import rules_of
from dashboard.widgets.text import label, note
from engine.settings.search import EdgeRule
from engine.text import N_, _, ngettext

if TYPE_CHECKING:
    from engine.runs import Run

BUTTONS: dict[EdgeRule, tuple[str, str]] = {
    "forbid": (N_("Forbid"), N_("Learn again with no link between these two")),
    "require": (N_("Require"), N_("Learn again with this link fixed as it points")),
    "reverse": (N_("Reverse"), N_("Learn again with this link fixed the other way")),
}
BUTTONS_OF_A_GIVEN_GRAPH: dict[EdgeRule, tuple[str, str]] = {
    "forbid": (N_("Remove"), N_("Fit your graph without this link")),
    "reverse": (N_("Reverse"), N_("Fit your graph with this link the other way")),
}
TITLES: dict[EdgeRule, str] = {
    "forbid": N_("Forbidding {parent} – {child}"),
    "require": N_("Requiring {parent} → {child}"),
    "reverse": N_("Reversing {parent} → {child}"),
    "free": N_("Lifting the rule on {parent} – {child}"),
}


def edge_buttons(run: "Run", parent: str, child: str) -> None:
    if run.averaged_at is not None:
        note(_("Links of an averaged network cannot be overruled. Open the run that it came from, under Past runs."))
        return
    buttons = BUTTONS if run.settings.graph is None else BUTTONS_OF_A_GIVEN_GRAPH
    with st.container(horizontal=True, gap="xsmall"):
        pressed = [
            rule
            for rule, (text, meaning) in buttons.items()
            if st.button(_(text), key=rule, help=_(meaning), disabled=workspace().busy)
        ]
    for rule in pressed:
        _overrule(run, parent, child, rule)


def rules_in_force(run: "Run") -> None:
    """A forbidden edge is not in the graph to be clicked, so this is the way back to it."""
    rules = rules_of(run.settings)
    if not rules or run.averaged_at is not None:
        return
    label(_("Your rules"))
    for number, (edge, wording) in enumerate(list(rules.items())[-MOST_LISTED:]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            note(wording)
            lifted = st.button(_("Lift"), key=f"lift_{number}", disabled=workspace().busy)
        if lifted:
            _overrule(run, *edge, "free")
    if len(rules) > MOST_LISTED:
        more = len(rules) - MOST_LISTED
        note(ngettext("{count} more is on the Parameters page.", "{count:,} more are on the Parameters page.", more))


def _overrule(run: "Run", parent: str, child: str, rule: EdgeRule) -> None:
    revise(_(TITLES[rule], parent=parent, child=child), run, partial(engine.relearn, run, parent, child, rule))
