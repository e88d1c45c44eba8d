"""Figures with one row for each edge or variable: their labels, and a grid of cells to fill."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from rich.cells import cell_len

from dashboard.figures.colours import SEQUENTIAL
from dashboard.figures.labels import tick
from dashboard.figures.style import in_rows, named_axis

WIDTH = 56
PALE_ENOUGH = 0.42
MOST_ROWS = 40
FIRST_ROWS = slice(MOST_ROWS)


def edge_labels(edges: Iterable[Sequence[str]]) -> list[str]:
    """Each edge on one line, or on two if its names are long. The labels are ready for Plotly."""
    return [
        f"{link_end(parent)}{' ' if cell_len(parent + child) < WIDTH else '<br>'}→ {link_end(child)}"
        for parent, child in edges
    ]


def link_end(name: str) -> str:
    return tick(name, WIDTH, most_lines=1)


def cell_grid(
    shades: ArrayLike, labels: Sequence[str], heads: Sequence[str], variables: bool = True, **cells: Any
) -> go.Figure:
    """A heat map with `labels` down its side and `heads` over its columns. See `in_rows` and `shaded_cells`."""
    across = named_axis(heads) | {"side": "top"}
    return in_rows(shaded_cells(shades, **cells), labels, variables=variables, xaxis=across)


def shaded_cells(shades: ArrayLike, words: ArrayLike | None = None, **hover: Any) -> go.Figure:
    """Cells with `shades` from 0 to 1. Any `words` are written in them, on paler shades."""
    deepest = 1 if words is None else 1 / PALE_ENOUGH
    cells = go.Heatmap(z=shades, zmin=0, zmax=deepest, xgap=3, ygap=3, colorscale=SEQUENTIAL, showscale=False)
    figure = go.Figure(cells.update(hover or {"hoverinfo": "skip"}))
    if words is not None:
        # A heat map's own text picks black or white as if its cells were opaque; this takes the page's colour.
        y, x = np.indices(np.shape(words)).reshape(2, -1)
        style = {"mode": "text", "textfont_weight": 600, "hoverinfo": "skip"}
        figure.add_scatter(x=x, y=y, text=np.ravel(words).tolist(), **style)
    return figure.update_layout(showlegend=False)
