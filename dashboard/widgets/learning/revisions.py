"""Overruling an edge or adopting the averaged network, then seeing what changed before keeping it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

import streamlit as st

import engine
from dashboard import navigation
from dashboard.figures.edge_graphs import difference_graph
from dashboard.state import workspace
from dashboard.widgets.difference import busiest_change
from dashboard.widgets.graph import graph_panel
from dashboard.widgets.progress import QUICK_SECONDS
from dashboard.widgets.text import headline, label, note, plain_errors
from engine import Progress

if TYPE_CHECKING:
    from engine.runs import Run

Rule = Literal["forbid", "require", "reverse", "free"]

GRAPH_HEIGHT = 500
GRAPH_AND_SIDE = (3, 1)
MOST_LISTED = 8
CLEAR_CHANGE = 5  # In log score: odds of about 150 to 1.
BUTTONS: dict[Rule, str] = {
    "forbid": "Learn again with no link between these two",
    "require": "Learn again with this edge fixed as it points",
    "reverse": "Learn again with this edge fixed the other way",
}
DEEDS: dict[Rule, str] = {
    "forbid": "Forbidding {0} – {1}",
    "require": "Requiring {0} → {1}",
    "reverse": "Reversing {0} → {1}",
    "free": "Lifting the rule on {0} – {1}",
}
MEANINGS = {"same": "unchanged", "extra": "new", "missing": "gone", "turned": "direction changed or settled"}


class Revision(NamedTuple):
    deed: str  # What was done, as the subject of a sentence.
    before: "Run"
    after_id: str


def revise(deed: str, before: "Run", work: Callable[[Progress], "Run"]) -> None:
    """Make a new run from `before` in the background, and hold it up for review on the Learning page."""
    space = workspace()

    def keep(after: "Run") -> None:
        space.revise(after)
        space.choices["revision"] = Revision(deed, before, after.id)

    with plain_errors():
        space.start(deed, work, keep).wait(QUICK_SECONDS)
        navigation.go("learning")


def under_review(run: "Run") -> Revision | None:
    revision: Revision | None = workspace().choices.get("revision")
    return revision if revision and revision.after_id == run.id else None


def review(revision: Revision, run: "Run", scale: str) -> None:
    """The difference that a revision made at one scale, with the choice to keep it or go back."""
    space, before = workspace(), revision.before
    found = space.remember("revision", (run, scale), lambda: engine.compare(before.network(scale), run.network(scale)))
    main, side = st.columns(GRAPH_AND_SIDE, gap="medium")
    with main:
        graph_panel(difference_graph(found, MEANINGS), "revision", busiest_change(found), GRAPH_HEIGHT)
    with side:
        with st.container(horizontal=True):
            st.button("Keep", key="keep", type="primary", on_click=_end_review)
            st.button("Undo", key="undo", on_click=_end_review, args=(before,), disabled=space.busy)
        changes = [change for change in found.changes if change.status != "same"]
        for status in dict.fromkeys(change.status for change in changes):
            edges = [f"{change.parent} → {change.child}" for change in changes if change.status == status]
            more = [f"and {len(edges) - MOST_LISTED:,} more"] if len(edges) > MOST_LISTED else []
            label(MEANINGS[status].capitalize())
            note("\n".join([*edges[:MOST_LISTED], *more]))
        if len(run.scales) > 1:
            label("Change in score")
            note("\n".join(f"{own}: {change:+,.1f}" for own, change in _score_changes(before, run).items()))


def _end_review(back_to: "Run | None" = None) -> None:
    workspace().choices.pop("revision", None)
    if back_to:
        workspace().revise(back_to)


def revision_lead(revision: Revision, run: "Run", scale: str) -> None:
    change = _score_changes(revision.before, run)[scale]
    where = f" at {scale}" if len(run.scales) > 1 else ""
    if not change:
        headline(f"{revision.deed} costs nothing{where}.", "The data fit the new network as well as the old one.")
        return
    verb, fit = ("gains", "better") if change > 0 else ("costs", "worse")
    degree = "slightly " if abs(change) < CLEAR_CHANGE else ""
    headline(
        f"{revision.deed} {verb} {abs(change):,.1f} in score{where}.",
        f"The new network describes the data {degree}{fit} than the old one.",
    )


def _score_changes(before: "Run", after: "Run") -> dict[str, float]:
    return {
        scale: round(own.fit.score - before.learned[scale].fit.score, 1) + 0.0 for scale, own in after.learned.items()
    }


def edge_buttons(run: "Run", parent: str, child: str) -> None:
    if run.averaged_at is not None:
        note("Edges of an averaged network cannot be overruled. Open the run that it came from, under Past runs.")
        return
    with st.container(horizontal=True, gap="xsmall"):
        pressed = [
            rule
            for rule, meaning in BUTTONS.items()
            if st.button(rule.title(), key=rule, help=meaning, disabled=workspace().busy)
        ]
    for rule in pressed:
        _overrule(run, parent, child, rule)


def rules_in_force(run: "Run") -> None:
    """A forbidden edge is not in the graph to be clicked, so this is the way back to it."""
    required, forbidden = run.settings.required, run.settings.forbidden
    rules = dict.fromkeys(required, "Always {} → {}")
    for a, b in forbidden:
        if (b, a) not in forbidden:
            rules[a, b] = "Never {} → {}"
        elif a < b:
            rules[a, b] = "No link {} – {}"
    if not rules or run.averaged_at is not None:
        return
    label("Your rules")
    for number, (edge, wording) in enumerate(list(rules.items())[-MOST_LISTED:]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            note(wording.format(*edge))
            lifted = st.button("Lift", key=f"lift_{number}", type="tertiary", disabled=workspace().busy)
        if lifted:
            _overrule(run, *edge, "free")
    if len(rules) > MOST_LISTED:
        note(f"{len(rules) - MOST_LISTED:,} more are on the Parameters page.")


def _overrule(run: "Run", parent: str, child: str, rule: Rule) -> None:
    deed = DEEDS[rule].format(parent, child)
    revise(deed, run, lambda progress: engine.relearn(run, parent, child, rule, progress=progress))
