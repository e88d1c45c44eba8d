"""What holds from one scale to the next."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.colours import BLUE, GREY, ORANGE, VERMILION
from dashboard.figures.edge_rows import FIRST_ROWS, WIDTH, cell_grid, edge_labels
from dashboard.figures.labels import literal, tick
from dashboard.figures.style import Chart, axis_label, hover, named_axis, styled
from engine.runs.check_tables import ABSENT, PRESENT, REVERSED, TOO_FEW_ROWS, TRULY_ABSENT
from engine.runs.tables import blanket_across_scales
from engine.stability.verdicts import share
from engine.text import N_, _, ngettext

if TYPE_CHECKING:
    from engine.runs import Run

STATUS_WORDS = {
    PRESENT: N_("found"),
    REVERSED: N_("found, pointing the other way"),
    TRULY_ABSENT: N_("truly absent"),
    TOO_FEW_ROWS: N_("too few rows to tell"),
    ABSENT: N_("not found"),
}
_MARKS = {
    REVERSED: {"symbol": "triangle-left", "color": ORANGE, "size": 13},
    TRULY_ABSENT: {"symbol": "x", "color": VERMILION, "size": 11},
    TOO_FEW_ROWS: {"symbol": "circle-open", "color": GREY, "size": 10, "line": {"width": 2}},
}
RELATIONS = {"parent": N_("parent"), "child": N_("child"), "co-parent": N_("co-parent")}
MANY_SCALES = 7
_PALEST = 0.4  # Even the weakest edge must not look like a gap.


def presence_heatmap(presence: pd.DataFrame, rows: slice = FIRST_ROWS) -> Chart:
    """Edges by scales, from `evidence.presence`, the most widely found first. Gaps carry the size-matched marks."""
    scales = list(presence["scale"].unique())
    strength = presence["gain"].clip(lower=0) / presence.groupby("scale")["gain"].transform("max").clip(lower=1e-9)
    shades = (_PALEST + (1 - _PALEST) * np.sqrt(strength)).fillna(0)
    # The table has one row for each scale of each edge in turn, so it folds into the grid.
    shade, status, texts = (
        np.asarray(column).reshape(-1, max(1, len(scales))) for column in (shades, presence["status"], _hover(presence))
    )
    found = shade > 0
    shown = np.lexsort((-shade.sum(axis=1), *~found.T[::-1], -found.sum(axis=1)))[rows]
    labels = edge_labels(presence[["parent", "child"]].to_numpy()[shown * len(scales)])
    figure = cell_grid(shade[shown], labels, scales, hovertext=texts[shown], hoverinfo="text")
    key = {"symbol": "square", "color": BLUE, "size": 14}
    figure.add_scatter(x=[None], y=[None], mode="markers", marker=key, name=_("found (deeper is stronger)"))
    for kind, marker in _MARKS.items():
        y, x = np.nonzero(status[shown] == kind)
        if len(x):
            figure.add_scatter(x=x, y=y, mode="markers", marker=marker, name=_(STATUS_WORDS[kind]), hoverinfo="skip")
    records = (shown[:, None] * len(scales) + np.arange(len(scales))).ravel()
    return Chart(figure.update_layout(showlegend=True), lambda: presence.iloc[records])


def _hover(presence: pd.DataFrame) -> list[str]:
    texts = []
    for parent, child, scale, status, gain, survival in presence.itertuples(index=False):
        lines = [f"{tick(parent, WIDTH)} →", tick(child, WIDTH), f"{literal(scale)}: {_(STATUS_WORDS[status])}"]
        if pd.notna(gain):
            lines.append(_("Gain {gain:,.1f}", gain=gain))
        if pd.notna(survival):
            lines.append(
                _("With this many rows, a scale that has it finds it {share} of the time", share=share(survival))
            )
        texts.append("<br>".join(lines))
    return texts


def blanket_heatmap(run: "Run", target: str) -> Chart:
    """The members of the target's Markov blanket by scales, each cell saying how it is related there."""
    members = blanket_across_scales(run, target)
    parts = members.pivot(index="variable", columns="scale", values="relation")
    parts = parts.reindex(index=members["variable"].value_counts().index, columns=run.scales).fillna("")
    shades = np.select([parts == "", parts == "co-parent"], [0, 0.4], 1)
    labels = list(map(axis_label, parts.index))
    words = parts.map(lambda part: _(RELATIONS[part]) if part else part).to_numpy()
    return Chart(cell_grid(shades, labels, run.scales, words=words), lambda: members[["variable", "scale", "relation"]])


def density_plot(run: "Run") -> Chart:
    """The share of all pairs of variables that are linked at each scale, with the count of edges."""
    overview = run.overview
    links = [ngettext("{count} link", "{count:,} links", count) for count in overview["edges"]]
    bars = go.Bar(
        y=overview["density"],
        text=links if len(overview) <= MANY_SCALES else list(map(str, overview["edges"])),
        textposition="outside",
        cliponaxis=False,
        customdata=overview["rows"],
        hovertemplate=hover(_("{share} of pairs are linked<br>{rows} rows", share="%{y:.1%}", rows="%{customdata:,}")),
    )
    axis = {"title": _("Share of pairs linked"), "tickformat": ".1~%", "rangemode": "nonnegative"}
    figure = styled(go.Figure(bars), 300, xaxis=named_axis(run.scales), yaxis=axis, bargap=0.4)
    return Chart(figure, lambda: overview[["scale", "rows", "edges", "density"]])
