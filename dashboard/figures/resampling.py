"""Which edges come back when the rows, the settings or K2's order change."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.colours import BLUE, GREY, ORANGE
from dashboard.figures.edge_rows import FIRST_ROWS, cell_grid, edge_labels
from dashboard.figures.style import Chart, hover, in_rows, styled
from engine.stability.bootstrap import THRESHOLD
from engine.stability.verdicts import share
from engine.text import N_, _

VARIANT_HEADS = {
    "share": N_("All changes"),
    "bins": N_("Other bins"),
    "parent limit": N_("Other parent limits"),
    "variables": N_("Fewer variables"),
    "order": N_("Shuffled orders"),
}


def bootstrap_plot(confidence: pd.DataFrame, threshold: float = THRESHOLD, rows: slice = FIRST_ROWS) -> Chart:
    """A bar for each pair of `evidence.confidence`. Its solid part is the share that settled the direction shown."""
    shown, figure = confidence.iloc[rows].reset_index(drop=True), go.Figure()
    template = N_("Linked in {either} of resamples<br>Direction settled as shown in {forward}, the other way in {back}")
    tip = hover(_(template, either="%{customdata[0]}", forward="%{customdata[1]}", back="%{customdata[2]}"))
    for learned, name, colour in ((True, _("in the network"), BLUE), (False, _("not in the network"), ORANGE)):
        own = shown[shown["learned"] == learned]
        shares = own[["confidence", "forward", "backward"]].map(share).to_numpy()
        bar = {"y": own.index, "orientation": "h", "marker_color": colour, "legendgroup": name, "width": 0.66}
        bar |= {"customdata": shares, "hovertemplate": tip}
        figure.add_bar(x=own["confidence"], opacity=0.45, showlegend=False, **bar)
        figure.add_bar(x=own["forward"], name=name, **bar)
    pale = {"symbol": "square", "color": GREY, "opacity": 0.45, "size": 14}
    figure.add_scatter(
        x=[None], y=[None], mode="markers", marker=pale, name=_("faint part: direction open, or the other way")
    )
    figure.add_vline(threshold, line={"color": GREY, "dash": "dash", "width": 2})
    axis = {"title": _("Share of resamples with the link"), "tickformat": ".0%", "range": [0, 1.01], "dtick": 0.1}
    labels = edge_labels(shown[["parent", "child"]].to_numpy())
    figure = in_rows(figure, labels, variables=True, xaxis=axis, barmode="overlay")
    return Chart(figure, lambda: shown[["parent", "child", "confidence", "forward", "backward", "learned"]])


def sensitivity_heatmap(shares: pd.DataFrame, rows: slice = FIRST_ROWS) -> Chart:
    """Each pair of `evidence.sensitivity` by kind of change. Pairs outside the learned network are in italics."""
    shown = shares.iloc[rows]
    kinds = [kind for kind in VARIANT_HEADS if kind in shown]
    kinds = kinds if len(kinds) > 2 else kinds[-1:]  # One kind of change needs no total.
    labels = edge_labels(shown[["parent", "child"]].to_numpy())
    labels = [label if learned else f"<i>{label}</i>" for label, learned in zip(labels, shown["learned"], strict=True)]
    heads, cells = [_(VARIANT_HEADS[kind]) for kind in kinds], shown[kinds].to_numpy(float)
    figure = cell_grid(cells, labels, heads, words=shown[kinds].map(share).to_numpy())
    links = shown.set_index(["parent", "child", "learned"])[kinds].rename_axis(columns="change")
    return Chart(figure, lambda: pd.Series(links.stack(), name="share").reset_index())


def distance_plot(distances: Sequence[int]) -> Chart:
    """How far apart the graphs of two orders are, from `sensitivity.pairwise_distances`."""
    values, counts = np.unique(distances, return_counts=True)
    bars = go.Bar(x=values, y=counts, width=0.8, hovertemplate=hover("%{x}: %{y}"))
    across = {"title": _("Links in which two orders' networks differ"), "range": [-0.5, max(values, default=0) + 4.5]}
    figure = styled(go.Figure(bars), 300, xaxis=across, yaxis_title=_("Pairs of orders"))
    return Chart(figure, lambda: pd.DataFrame({"differing_links": values, "pairs": counts}))
