"""How much each variable tells about the target at each scale."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale
from plotly.subplots import make_subplots

from dashboard.figures.colours import BLUE, GREY, ORANGE
from dashboard.figures.labels import literal, tick
from dashboard.figures.style import Chart, axis_label, in_rows
from engine.inference.wording import with_labels
from engine.model.variable import Variable
from engine.narrative.drivers import describe_direction
from engine.text import N_, _

SCALE_HEIGHT = 11
PANELS = {
    "information": (N_("Mutual information (bits)"), ".3~f"),
    "variance_reduction": (N_("Variance reduction"), ".1~%"),
}
SYMBOLS = {"rises": "triangle-up", "falls": "triangle-down", "unclear": "circle-open"}
KEY = {
    "triangle-up": N_("target rises with it"),
    "triangle-down": N_("target falls"),
    "circle": N_("no one direction"),
    "circle-open": N_("could be chance"),
}
FINE_TO_COARSE = ["#1F5FAE", "#7FB8A4", ORANGE]


def drivers_plot(table: pd.DataFrame, scales: Sequence[str], variables: Sequence[Variable] = ()) -> Chart:
    """From `inference.drivers`: a dot with its interval for each scale, in a band for each variable."""
    names = list(table["variable"].unique())
    marks = with_labels(table, variables).assign(
        symbol=table["direction"].map(SYMBOLS).fillna("circle"), band=table["variable"].map(names.index)
    )
    colours = sample_colorscale(FINE_TO_COARSE, len(scales)) if len(scales) > 1 else [BLUE]
    offsets = (np.arange(len(scales)) - (len(scales) - 1) / 2) * 0.8 / len(scales)
    figure = make_subplots(cols=len(PANELS), shared_yaxes=True, horizontal_spacing=0.08)
    for column, (measure, (title, form)) in enumerate(PANELS.items(), 1):
        for scale, colour, offset in zip(scales, colours, offsets, strict=True):
            own = marks[marks["scale"] == scale]
            whiskers = {
                "array": own[f"{measure}_high"] - own[measure],
                "arrayminus": own[measure] - own[f"{measure}_low"],
            }
            dots = go.Scatter(
                x=own[measure],
                y=own["band"] + offset,
                mode="markers",
                marker={"color": colour, "symbol": own["symbol"], "size": 10},
                error_x=whiskers | {"color": colour, "width": 0, "thickness": 1.5},
                text=[literal(describe_direction(row)) for row in own.to_dict("records")],
                hovertemplate=f"{literal(scale)}: %{{x:{form}}}<br>%{{text}}<extra></extra>",
                showlegend=False,
            )
            figure.add_trace(dots, 1, column)
        figure.update_xaxes(title=_(title), tickformat=form, rangemode="tozero", showgrid=True, col=column)
    keys = [
        (tick(scale, 30, 1), "square", colour) for scale, colour in zip(scales, colours, strict=True) if len(scales) > 1
    ]
    keys += [(_(meaning), symbol, GREY) for symbol, meaning in KEY.items() if symbol in set(marks["symbol"])]
    for name, symbol, colour in keys:
        figure.add_scatter(
            x=[None], y=[None], mode="markers", name=name, marker={"symbol": symbol, "color": colour, "size": 11}
        )
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "fillcolor": GREY, "opacity": 0.09, "line_width": 0}
    bands = [band | {"y0": row - 0.5, "y1": row + 0.5} for row in range(0, len(names), 2)]
    row = 16 + SCALE_HEIGHT * min(len(scales), 8)
    figure = in_rows(figure, list(map(axis_label, names)), row, variables=True, shapes=bands, showlegend=True)
    return Chart(figure, lambda: table)
