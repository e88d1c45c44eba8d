"""One verdict for each link, and the figures behind the one selected."""

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

import engine
from dashboard.figures.edge_graphs import verdict_graph
from dashboard.session.state import workspace
from dashboard.widgets.graph import graph_panel
from dashboard.widgets.results import check_button, result_table, view_picker
from dashboard.widgets.text import headline, label, note
from dashboard.widgets.whatif.question import question_about
from engine import narrative
from engine.narrative.neighbours import weigh_link
from engine.narrative.stability import verdicts_of
from engine.runs.checking import USUAL_CHECKS
from engine.stability.verdicts import MEANINGS, meaning, share
from engine.text import N_, _, paragraph

if TYPE_CHECKING:
    from engine.runs import Run

UNCHECKED = N_("Run the checks for a verdict on each link: solid, likely, specific to scale or fragile.")
UNFINISHED = N_("Some checks have not been run yet, and could lower these verdicts.")
BADGES: dict[str, Any] = {
    "required": "violet",
    "given": "violet",
    "solid": "blue",
    "provisional": "blue",
    "likely": "gray",
    "specific to scale": "green",
    "fragile": "orange",
    "look-alike": "red",
}
IN_THE_CARD = ("forward", "backward", "scale", "found_at", "truly_absent_at", "too_few_rows_at")
PLACES = {
    "found_at": N_("Found at {scales}."),
    "truly_absent_at": N_("Truly absent at {scales}."),
    "too_few_rows_at": N_("Too few rows to tell at {scales}."),
}


def verdicts_lead(run: "Run") -> None:
    """The finding so far, and the one button for whichever of the usual checks are still to be run."""
    checks, title, job = run.checks, _("Checking the links"), workspace().job
    if job and workspace().busy and job.title == title and not checks.bootstrap:
        headline(_("The links are being checked."), _("Their verdicts are shown here as they come."))
        return
    done = {"bootstrap": checks.bootstrap, "size-matched": checks.absences is not None, "settings": checks.settings}
    due = [] if run.edges.empty else [check for check in USUAL_CHECKS if not done[check]]
    finding = workspace().remember("stability headline", run, lambda: narrative.stability_headline(run))
    advice = _(UNFINISHED if checks.bootstrap else UNCHECKED)
    target = question_about(run).target or ""
    own = workspace().remember("target's verdicts", (run, target), lambda: verdicts_of(run, target))
    headline(finding, advice if due else own)
    if due:
        text = _("Finish the checks") if checks.bootstrap else _("Run the checks")
        check_button(text, title, partial(engine.check, run, due), "run_checks", "primary")


def verdicts(run: "Run") -> None:
    target = question_about(run).target
    main, side = st.columns([2.6, 1], gap="medium")
    with main:
        with st.container(horizontal=True, gap="medium"):
            view = view_picker({"list": _("List"), "graph": _("Graph")}, "verdict_view")
            links = _target_first(run.verdicts, target)
            links = links if view == "graph" else _of_one_verdict(links)
        if view == "graph":
            graph = workspace().remember("verdict graph", run, lambda: verdict_graph(run))
            selected = graph_panel(graph, "verdict_graph", target, height=460).edge
            pairs = list(zip(links["parent"], links["child"], strict=True))
            link: pd.Series[Any] | None = links.iloc[pairs.index(selected) if selected in pairs else 0]
        else:
            link = result_table(links, "verdicts", IN_THE_CARD, pickable=True, room=880)
    if link is not None:
        with side, st.container(border=True):
            _evidence(run, link)


def _target_first(links: pd.DataFrame, target: str | None) -> pd.DataFrame:
    own = (links["parent"] == target) | (links["child"] == target)
    return pd.concat([links[own], links[~own]], ignore_index=True)


def _of_one_verdict(links: pd.DataFrame) -> pd.DataFrame:
    """The doubtful links come last in a long list, so one click brings them forward."""
    counts = {verdict: count for verdict in MEANINGS if (count := int(links["verdict"].eq(verdict).sum()))}
    if len(counts) == 1:
        return links
    chosen = st.pills(
        _("Show only"),
        list(counts),
        format_func=lambda verdict: f"{counts[verdict]:,} {_(verdict)}",
        key="verdict_filter",
        label_visibility="collapsed",
    )
    return links[links["verdict"] == chosen] if chosen in counts else links


def _evidence(run: "Run", link: pd.Series) -> None:
    label(f"{link['parent']} → {link['child']}")
    st.badge(_(link["verdict"]).capitalize(), color=BADGES[link["verdict"]])
    weighed = weigh_link(run, link["scale"], link["parent"], link["child"])
    note(paragraph(weighed if link["verdict"] == "look-alike" else [meaning(link["verdict"], run.checks), *weighed]))
    st.progress(link["confidence"], _("Found in {share} of resamples", share=share(link["confidence"])))
    ways = {"forward": share(link["forward"]), "backward": share(link["backward"])}
    st.progress(link["forward"], _("Direction settled as shown in {forward}, opposite in {backward}", **ways))
    if pd.notna(nearby := link["settings_share"]):
        st.progress(nearby, _("Found under {share} of nearby settings", share=share(nearby)))
    if len(run.scales) > 1:
        places = [_(wording, scales=link[column]) for column, wording in PLACES.items() if link[column]]
        note("\n".join([*places, _("The shares above are for {scale}.", scale=link["scale"])]))
