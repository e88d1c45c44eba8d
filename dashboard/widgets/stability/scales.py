"""Which links hold from one scale to the next."""

from typing import TYPE_CHECKING

import streamlit as st

from dashboard.figures.across_scales import MANY_SCALES, blanket_heatmap, density_plot, presence_heatmap
from dashboard.figures.edge_graphs import stable_graph
from dashboard.figures.edge_rows import MOST_ROWS
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.graph import graph_panel
from dashboard.widgets.results import edges_to_draw, result_table, variable_picker, view_picker
from dashboard.widgets.text import label, note
from engine import narrative
from engine.runs import evidence
from engine.text import _, ngettext

if TYPE_CHECKING:
    from engine.runs import Run


def across_scales(run: "Run") -> None:
    if len(run.scales) == 1:
        note(_("This run has one scale, so nothing was compared. Load one table for each scale on the Data page."))
    elif run.settings.graph is not None:
        note(narrative.scales_headline(run))
    elif run.edges.empty:
        note(_("No scale has any link."))
    else:
        titles = {"presence": _("Link by scale"), "stable": _("Stable links"), "blanket": _("Blanket and density")}
        views = {"presence": _heat_map, "stable": _stable_edges, "blanket": _one_target}
        views[view_picker(titles, "scales_view")](run)


def _heat_map(run: "Run") -> None:
    cells = workspace().remember("presence", run, lambda: evidence.presence(run))
    varies = cells["status"].ne(evidence.PRESENT).groupby([cells["parent"], cells["child"]]).transform("any")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        long = len(cells) > MOST_ROWS * len(run.scales) and varies.any()
        only_varying = long and st.toggle(_("Only links that differ between scales"), key="varying")
        edges, rows = edges_to_draw(cells[varies] if only_varying else cells, "presence")
    chart(presence_heatmap(edges, rows), "presence_heatmap", _("Which links are found at which scales"))
    if run.checks.absences is None:
        note(_("A gap may only mean that a scale has too few rows. Run the checks to mark which."))


def _stable_edges(run: "Run") -> None:
    total = len(run.scales)
    shares = [count / total for count in range(1, total + 1)]
    threshold = st.select_slider(
        _("Stable when found at"),
        shares,
        next(share for share in shares if share >= run.settings.stable_threshold - 1e-9),
        format_func=lambda share: ngettext(
            "{found} of {count} scale", "{found} of {count} scales", total, found=round(share * total)
        ),
        key=f"stable_threshold_{total}",
        width=420,
    )
    table, graph = workspace().remember(
        "stable edges", (run, threshold), lambda: (run.stability_at(threshold), stable_graph(run, threshold))
    )
    label(narrative.scales_headline(run, threshold))
    graph_panel(graph, "stable", height=460)
    result_table(table, "edge_stability", ["count"])


def _one_target(run: "Run") -> None:
    blanket, density = st.columns([3, 2], gap="large") if len(run.scales) <= MANY_SCALES else [st.container()] * 2
    with blanket:
        label(_("What bears directly on one variable"))
        target = variable_picker(run, "blanket_target", _("Variable"))
        if any(run.network(scale).blanket(target) for scale in run.scales):
            figure = workspace().remember("blanket", (run, target), lambda: blanket_heatmap(run, target))
            chart(figure, "blanket_heatmap", _("The variable's Markov blanket at each scale"))
        else:
            note(_("It is linked to nothing at any scale."))
    with density:
        label(_("How dense each network is"))
        chart(density_plot(run), "density_plot", _("The share of pairs that are linked at each scale"))
