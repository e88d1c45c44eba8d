"""The learned graph, with what went wrong above it and what is selected beside it."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from dashboard import navigation
from dashboard.figures.edge_graphs import learned_graph
from dashboard.session.state import workspace
from dashboard.widgets.explain import explain
from dashboard.widgets.graph import graph_panel
from dashboard.widgets.knowledge.drawing import draw_button
from dashboard.widgets.learning.revisions import GRAPH_AND_SIDE, GRAPH_HEIGHT
from dashboard.widgets.learning.rules import edge_buttons, rules_in_force
from dashboard.widgets.text import figures, headline, label, message, note
from engine import narrative
from engine.narrative.knowledge import idle_warning, knowledge_findings
from engine.text import _, joined, ngettext, paragraph

if TYPE_CHECKING:
    from engine.runs import Run

MOST_IDLE = 4


def network_lead(run: "Run", scale: str) -> None:
    details = [narrative.describe_shape(run, scale)]
    details += knowledge_findings(run, scale)
    if run.averaged_at:
        details.insert(0, _("Averaged over resamples, at {confidence:.0%} confidence.", confidence=run.averaged_at))
    headline(narrative.network_headline(run, scale), paragraph(details))


def what_if_button() -> None:
    if st.button(
        _("Ask what-if"), key="what_if", type="primary", icon=":material/arrow_forward:", icon_position="right"
    ):
        workspace().close_import()
        navigation.go("inference")


def caveats(run: "Run") -> None:
    if idle := idle_warning(run):
        message("\n".join(idle[:MOST_IDLE]), "warning")
    if run.failures:
        lines = (
            _("No network for {scale}: {cause}", scale=scale, cause=cause) for scale, cause in run.failures.items()
        )
        message("\n".join(lines), "warning")
    if unfinished := [scale for scale, learned in run.learned.items() if not learned.structure.finished]:
        cause = _("The search was cut off by its step limit, so links may be missing or wrong.")
        if len(run.scales) > 1:
            cause = _(
                "The search was cut off by its step limit at {scales}, so links may be missing or wrong.",
                scales=joined(unfinished),
            )
        message(paragraph([cause, _("Raise the limit on the Parameters page and learn again.")]), "warning")


def network_view(run: "Run", scale: str) -> None:
    main, side = st.columns(GRAPH_AND_SIDE, gap="medium")
    with main:
        graph = workspace().remember("learned graph", (run, scale), lambda: learned_graph(run, scale))
        node, edge = graph_panel(graph, "learned", run.settings.target, height=GRAPH_HEIGHT)
    with side:
        if edge:
            _edge(run, scale, *edge)
        elif node:
            label(node)
            note(narrative.blanket_headline(run, scale, node))
        else:
            _at_a_glance(run, scale)
        draw_button(run, scale)
        rules_in_force(run)
    if edge:
        explain("edge", partial(narrative.explain_edge, run, scale, *edge), _("Explain this link"))
    elif node:
        explain("node", partial(narrative.explain_blanket, run, scale, node), _("Explain this variable"))
    else:
        explain("network", partial(narrative.explain_network, run, scale), _("Explain this network"))


def _edge(run: "Run", scale: str, parent: str, child: str) -> None:
    label(f"{parent} → {child}")
    edge_buttons(run, parent, child)
    note(narrative.describe_link(run.network(scale), parent, child))
    note(narrative.describe_support(run, parent, child, scale))


def _at_a_glance(run: "Run", scale: str) -> None:
    network = run.network(scale)
    rows, variables, links = network.rows or 0, len(network.names), len(network.edges)
    figures(
        {
            ngettext("row", "rows", rows): f"{rows:,}",
            ngettext("variable", "variables", variables): f"{variables:,}",
            ngettext("link", "links", links): f"{links:,}",
        }
    )
    if links:
        note(_("A → B says that B depends on A. Click a link to read it, or to overrule it."))
        navigation.link("stability", _("Which links can I trust?"))
    else:
        navigation.link("parameters", _("Try other settings"))
