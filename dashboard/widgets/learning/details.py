"""The tabs under the graph. Each takes the run and the scale in view."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

import engine
from dashboard.figures.edge_graphs import change_meanings
from dashboard.figures.learning import cpt_plot, trace_plot
from dashboard.report.headings import HEADINGS
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.difference import show_difference
from dashboard.widgets.explain import explain
from dashboard.widgets.graph import focus_graph
from dashboard.widgets.knowledge.opinions import opinion_editor
from dashboard.widgets.results import check_button, page_of, result_table, variable_picker
from dashboard.widgets.tables import download
from dashboard.widgets.text import label, note
from dashboard.widgets.wrapping import wrapped
from engine import narrative
from engine.inference.tables import SPARSE_ROWS
from engine.narrative.knowledge import table_sources
from engine.narrative.methods import describe_step
from engine.narrative.neighbours import look_alike_headline
from engine.runs import evidence, tables
from engine.spreadsheet import csv_bytes
from engine.text import N_, _, joined, ngettext, paragraph

if TYPE_CHECKING:
    from engine.runs import Run

BLANKET_PARTS = ("parents", "children", "co_parents")
TALLEST_ROW = 110
SEARCHES = {
    "order": N_("Order search finds a good order of the variables, then keeps disturbing it. Each new best is a step."),
    "hill-climb": N_("Hill climbing adds, removes or reverses one link at each step."),
    "k2": N_("K2 takes the variables in order, and adds one parent at each step."),
    "pc": N_("PC starts with every pair linked, and removes those that other variables separate."),
}


def overview(run: "Run", scale: str) -> None:
    result_table(run.overview, "overview")
    decisions = [*run.notes.get("", ()), *run.notes.get(scale, ())]
    decisions += [
        _("{column} was left out. {reason}", column=name, reason=reason) for name, reason in run.left_out.items()
    ]
    if decisions:
        with st.expander(_("What was done to the data")):
            note("\n".join(map(str, decisions)))


def edges(run: "Run", scale: str) -> None:
    own = run.edges[run.edges["scale"] == scale]
    if own.empty:
        note(_("This network has no links."))
        return
    has_roles = any(variable.role != "other" for variable in run.network(scale).variables)
    hidden = ["scale"] if has_roles else ["scale", "parent_role", "child_role"]
    result_table(own, "edges", hidden, on_pick=lambda row: _show_edge(row["parent"], row["child"]))


def _show_edge(parent: str, child: str) -> None:
    focus_graph("learned", child, edge=(parent, child))


def look_alikes(run: "Run", scale: str) -> None:
    own = run.look_alikes[run.look_alikes["scale"] == scale]
    if own.empty:
        note(_("At this scale, no pair only looks linked."))
        return
    label(look_alike_headline(run, scale)[0])
    note(_("A link is not ruled out, but these rows do not prove one. What-if answers make no use of it."))
    result_table(own, "look_alikes", ["scale"])


def blankets(run: "Run", scale: str) -> None:
    name = variable_picker(run, "blanket_variable", _("Variable"))
    label(narrative.blanket_headline(run, scale, name))
    explain("blanket", partial(narrative.explain_blanket, run, scale, name), _("Explain this blanket"))
    own = run.blankets[run.blankets["scale"] == scale]
    hidden = ["scale", "role"]
    if wrapped(own, dict.fromkeys(hidden)).get("row_height", 0) > TALLEST_ROW:  # Lists of whole survey questions.
        hidden += BLANKET_PARTS
        chosen = own[own["variable"] == name].iloc[0]
        for place, part in zip(st.columns(len(BLANKET_PARTS)), BLANKET_PARTS, strict=True):
            with place:
                label(_(HEADINGS[part]))
                note(chosen[part] or "–")
    result_table(own, "blankets", hidden, on_pick=lambda row: _pick_blanket(row["variable"]))


def _pick_blanket(name: str) -> None:
    st.session_state["blanket_variable"] = name


def probability_tables(run: "Run", scale: str) -> None:
    network = run.network(scale)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = variable_picker(run, "cpt_variable", _("Variable"))
        listing = workspace().remember("cpt", (run, scale, name), lambda: network.cpt(name))
        rows = page_of(len(listing) // len(network.states[name]), "cpt")
        download(_("All variables"), lambda: csv_bytes(tables.cpts(run, scale)), "probability_tables.csv")
    if parents := [network.names[parent] for parent in network.parents[network.index(name)]]:
        key = [
            _("Each row is a state of {parents}, with its number of cases in brackets.", parents=" · ".join(parents))
        ]
        if len(listing) < network.tables[network.index(name)].size:
            key.append(_("Combinations with no cases are left out."))
        if listing["sparse"].any():
            key.append(_("Italics mark those with under {least}.", least=SPARSE_ROWS))
        note(paragraph(key))
    if sources := table_sources(network, name):
        note(paragraph(sources))
    chart(cpt_plot(network, name, rows), "cpt_plot", _("The chance of each state, given the parents' states"))
    opinion_editor(run, scale, name)
    with st.expander(_("Counts and exact values")):
        result_table(listing, "probability_table", ["variable"], variables=network.variables)
    explain("cpt", partial(narrative.explain_cpt, run, scale, name), _("Explain this table"))


def v_structures(run: "Run", scale: str) -> None:
    found = workspace().remember("v-structures", (run, scale), lambda: tables.colliders(run, scale))
    if found.empty:
        note(_("No variable here has two parents that are not linked to each other, so the data settle no direction."))
        return
    note(_("Two unlinked parents that meet in one child. This is the pattern that lets data settle a direction."))
    result_table(found, "v_structures", on_pick=lambda row: focus_graph("learned", row["child"]))


def search(run: "Run", scale: str) -> None:
    structure, algorithm = run.learned[scale].structure, str(run.settings.algorithm)
    steps = workspace().remember("trace", (run, scale), lambda: tables.trace(run, scale))
    if steps.empty:
        note(
            _("No step improved on the starting graph.")
            if structure.restart_scores
            else _("No search made this network.")
        )
        return
    note(_(SEARCHES[algorithm]))
    if structure.order:
        note(
            _(
                "The order: {variables}.",
                variables=joined((run.variables[own] for own in structure.order), len(run.variables)),
            )
        )
    if len(scores := structure.restart_scores) > 1:
        note(
            ngettext(
                "{best} of {count} restart reached the best score, {score:,.1f}.",
                "{best} of {count} restarts reached the best score, {score:,.1f}.",
                len(scores),
                best=scores.count(max(scores)),
                score=max(scores),
            )
        )
    if algorithm != "pc" and len(steps) > 2:
        chart(trace_plot(steps), "trace_plot", _("The score after each step of the search"))
    unused = {"order": ["parent", "child"], "pc": ["parent", "child", "gain", "score"]}
    result_table(steps.assign(action=steps["action"].map(describe_step)), "search_trace", unused.get(algorithm, ()))


def second_opinion(run: "Run", scale: str) -> None:
    if run.settings.algorithm == "pc":
        note(_("PC learned this network. For a second opinion, learn with another search and compare on Stability."))
    elif scale not in run.checks.pc:
        note(_("The PC algorithm looks for links by statistical tests, not by a score. Where both agree, trust grows."))
        check_button(_("Ask PC"), _("Asking PC"), partial(engine.check, run, ["pc"]), "ask_pc")
    else:
        found = workspace().remember("pc", (run, scale), lambda: evidence.against(run, scale, run.checks.pc[scale]))
        label(narrative.comparison_headline(found, _("your network"), _("PC's")))
        show_difference(found, change_meanings(_("only in your network"), _("only by PC")), "pc_difference")
