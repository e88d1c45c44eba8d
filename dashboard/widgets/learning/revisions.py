"""A run made from the current one, by an edge rule or by averaging: what changed, and whether to keep it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

import engine
from dashboard.figures.edge_graphs import difference_graph
from dashboard.session.runs import Revision, show_revised, start_revision
from dashboard.session.state import workspace
from dashboard.widgets.difference import busiest_change
from dashboard.widgets.graph import graph_panel
from dashboard.widgets.progress import follow_job
from dashboard.widgets.text import headline, label, note, plain_errors, translated
from engine.text import N_, _, joined, paragraph

if TYPE_CHECKING:
    from engine.runs import Run
    from engine.stability.comparison import Comparison

GRAPH_HEIGHT = 500
GRAPH_AND_SIDE = (3, 1)
MOST_LISTED = 8
CLEAR_CHANGE = 5  # In log score: odds of about 150 to 1.
MEANINGS = {
    "same": N_("unchanged"),
    "extra": N_("new"),
    "missing": N_("gone"),
    "turned": N_("direction changed or settled"),
}


def revise(title: str, run: "Run", work: Callable[..., "Run"]) -> None:
    """`title` names the change, as the subject of a sentence. See `start_revision`."""
    with plain_errors():
        start_revision(workspace(), title, run, work)
        follow_job("learning")


def revise_in_place(title: str, run: "Run", work: Callable[[], "Run"]) -> None:
    """As `revise`, for a quick change after which the page shows the new run at once, with a way back."""
    with plain_errors():
        start_revision(workspace(), title, run, lambda **options: work(), in_place=True)
        follow_job()


def undo_bar(revision: Revision) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        note(
            _("Done: {change}. The run before it is under Past runs.", change=revision.title),
        )
        st.button(_("Undo"), key="undo", on_click=_end_review, args=(revision,), disabled=workspace().busy)


def under_review(run: "Run") -> Revision | None:
    revision: Revision | None = workspace().choices.get("revision")
    return revision if revision and revision.after_id == run.id else None


def review(revision: Revision, run: "Run", scale: str) -> None:
    """The difference that a revision made at one scale, with the choice to keep it or go back."""
    space, before = workspace(), revision.before.run
    found = space.remember("revision", (run, scale), lambda: engine.compare(before.network(scale), run.network(scale)))
    main, side = st.columns(GRAPH_AND_SIDE, gap="medium")
    with main:
        graph_panel(difference_graph(found, translated(MEANINGS)), "revision", busiest_change(found), GRAPH_HEIGHT)
    with side:
        with st.container(horizontal=True):
            st.button(_("Keep"), key="keep", type="primary", on_click=_end_review)
            st.button(_("Undo"), key="undo", on_click=_end_review, args=(revision,), disabled=space.busy)
        _list_changes(found)
        if len(run.scales) > 1:
            label(_("Change in score"))
            changes = _score_changes(before, run).items()
            note(
                "\n".join(
                    f"{own}: {change:+,.1f}" if change else _("{scale}: none", scale=own) for own, change in changes
                )
            )


def _list_changes(found: "Comparison") -> None:
    if not found.classes.shd:
        note(_("No link was gained, lost or turned."))
    for status in ("missing", "extra", "turned"):
        if edges := [f"{change.parent} → {change.child}" for change in found.changes if change.status == status]:
            label(_(MEANINGS[status]).capitalize())
            note(joined(edges, MOST_LISTED))


def _end_review(undone: Revision | None = None) -> None:
    workspace().choices.pop("revision", None)
    if undone:
        show_revised(workspace(), undone.before)


def revision_lead(revision: Revision, run: "Run", scale: str) -> None:
    gain = _score_changes(revision.before.run, run)[scale]
    if gain > 0:
        finding = _("{change} gains {points:,.1f} in score.", change=revision.title, points=gain)
    elif gain < 0:
        finding = _("{change} costs {points:,.1f} in score.", change=revision.title, points=-gain)
    else:
        finding = _("{change} costs nothing.", change=revision.title)
    where = [_("That is at the scale {scale}.", scale=scale)] if len(run.scales) > 1 else []
    headline(finding, paragraph([*where, _describe_gain(gain)]))


def _describe_gain(gain: float) -> str:
    if gain >= CLEAR_CHANGE:
        return _("The new network describes the data better than the old one.")
    if gain > 0:
        return _("The new network describes the data slightly better than the old one.")
    if gain == 0:
        return _("The new network describes the data just as well.")
    if gain > -CLEAR_CHANGE:
        return _("The new network describes the data slightly worse than the old one.")
    return _("The new network describes the data worse than the old one.")


def _score_changes(before: "Run", after: "Run") -> dict[str, float]:
    return {scale: round(own.fit.score - before.learned[scale].fit.score, 1) for scale, own in after.learned.items()}
