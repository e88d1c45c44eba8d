"""Figures with one row for each edge or variable: their labels, their size, and a grid of cells to fill."""

from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go
from numpy.typing import ArrayLike

from dashboard.figures.colours import SEQUENTIAL
from dashboard.figures.labels import columns, tick
from dashboard.figures.style import LINE_HEIGHT, named_axis, styled

WIDTH = 56
MOST_ROWS = 40
FIRST_ROWS = slice(MOST_ROWS)


def edge_labels(edges: Iterable[Sequence[str]], width: int = WIDTH) -> list[str]:
    """Each edge on one line, or on two if its names are long. The labels are ready for Plotly."""
    return [
        f"{tick(parent, width, 1)}{' ' if columns(parent + child) < width else '<br>'}→ {tick(child, width, 1)}"
        for parent, child in edges
    ]


def in_rows(figure: go.Figure, labels: Sequence[str], **layout: Any) -> go.Figure:
    """Style a figure whose y positions 0, 1, 2… are `labels`, from the top down."""
    lines = max((label.count("<br>") + 1 for label in labels), default=1)
    axis = {"tickvals": list(range(len(labels))), "ticktext": list(labels), "range": [len(labels) - 0.5, -0.5]}
    height = 100 + len(labels) * (lines * LINE_HEIGHT + 9)
    return styled(figure, height, yaxis=axis | {"showgrid": False, "zeroline": False}, **layout)


def cell_grid(shades: ArrayLike, labels: Sequence[str], heads: Sequence[str], **cells: Any) -> go.Figure:
    """A heat map of `shades` from 0 to 1, with `heads` over its columns. `cells` adds text or hover text."""
    cells = {"hoverinfo": "skip", "colorscale": SEQUENTIAL, **cells}
    figure = go.Figure(go.Heatmap(z=shades, zmin=0, zmax=1, xgap=3, ygap=3, showscale=False, **cells))
    across = {"side": "top", "showgrid": False, "range": [-0.5, len(heads) - 0.5]}
    below = {"y": 0, "yanchor": "top"}
    return in_rows(figure, labels, xaxis=named_axis(heads, 16) | across, legend=below)
