"""What the data hold: a column's distribution with its cuts, and a map of cells."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.colours import BLUE, GREY, ORANGE, PALETTE
from dashboard.figures.labels import literal, tick
from dashboard.figures.style import Chart, hover, in_rows, styled
from engine.data import UNOBSERVED, Variable
from engine.data.columns.column import Categories, Column, Numbers
from engine.data.encode.states import state_of_labels
from engine.data.profile import category_counts, histogram
from engine.data.scales.points import Grid
from engine.text import _, ngettext

MOST_BARS = 12
MOST_CELLS_ACROSS = 300


def distribution(column: Column, variable: Variable | None, height: int = 230) -> Chart:
    if isinstance(column, Numbers):
        return _histogram(column, variable, height)
    return _category_bars(column, variable, height)


def _caption(figure: go.Figure, text: str) -> None:
    figure.add_annotation(
        text=text, x=0, y=1, xref="paper", yref="paper", yanchor="bottom", showarrow=False, font_size=12, opacity=0.7
    )


def _histogram(column: Numbers, variable: Variable | None, height: int) -> Chart:
    edges, counts, beyond = histogram(column)
    middles = (edges[:-1] + edges[1:]) / 2
    tip = hover(_("around {value}: {rows} rows", value="%{x:.4~g}", rows="%{y:,}"))
    figure = go.Figure(go.Bar(x=middles, y=counts, width=np.diff(edges) * 0.94, marker_color=BLUE, hovertemplate=tip))
    cuts = np.array(variable.cuts if variable and variable.binned else ())
    if column.whole:  # A whole number belongs wholly to one side, so the line goes between two of them.
        cuts = np.floor(cuts) + 0.5
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": ORANGE, "width": 2}}
    figure.update_layout(shapes=[{**line, "x0": cut, "x1": cut} for cut in cuts if edges[0] <= cut <= edges[-1]])
    if column.whole and edges[-1] - edges[0] <= 10:
        figure.update_xaxes(dtick=1, range=[edges[0], edges[-1]])
    if beyond:
        _caption(figure, ngettext("{count} row further out", "{count:,} rows further out", beyond))
    figure = styled(figure, height, barcornerradius=1)
    return Chart(figure, lambda: pd.DataFrame({"from": edges[:-1], "to": edges[1:], "rows": counts}))


def _category_bars(column: Categories, variable: Variable | None, height: int) -> Chart:
    """Categories that are merged into `other` are grey."""
    counts = category_counts(column, MOST_BARS)
    states = dict(zip(counts, state_of_labels(variable, counts), strict=True)) if variable else {}
    labels = sorted(counts, key=lambda label: states.get(label, 0))
    merged = (variable.other_state, UNOBSERVED) if variable else ()
    bars = go.Bar(
        x=[counts[label] for label in labels],
        orientation="h",
        marker_color=[GREY if states.get(label) in merged else BLUE for label in labels],
        customdata=[tick(label, 40) for label in labels],
        hovertemplate=hover(_("{label}: {rows} rows", label="%{customdata}", rows="%{x:,}")),
    )
    ticks = [tick(label, 52 if len(labels) <= 4 else 26, most_lines=1) for label in labels]
    figure = in_rows(go.Figure(bars), ticks, (height - 60) // max(1, len(labels)), barcornerradius=1)
    if column.distinct > len(labels):
        _caption(figure, _("the commonest {shown} of {total:,}", shown=len(labels), total=column.distinct))
    return Chart(figure, lambda: pd.DataFrame({"category": labels, "rows": [counts[label] for label in labels]}))


def cell_map(grid: Grid, column: Column | None, unit: str, height: int = 360) -> Chart:
    """Each cell coloured by a column, or by its points. Where cells are finer than pixels, one stands for several."""
    values, colours = (grid.points, _gradient()) if column is None else _cell_colours(column)
    step = grid.size * np.ceil((max(np.ptp(grid.x), np.ptp(grid.y)) / grid.size + 1) / MOST_CELLS_ACROSS)
    across, up = (((axis - axis.min() + grid.size / 2) // step).astype(int) for axis in (grid.x, grid.y))
    raster = np.full((up.max() + 1, across.max() + 1), np.nan, dtype=np.float32)
    raster[up, across] = values
    gap = 1 if max(raster.shape) <= 60 else 0
    shift = (step - grid.size) / 2
    cells = go.Heatmap(z=raster, x0=grid.x.min() + shift, dx=step, y0=grid.y.min() + shift, dy=step, xgap=gap, ygap=gap)
    cells.update(hoverongaps=False, hovertemplate="%{z:.4~g}<extra></extra>", colorbar_thickness=12).update(colours)
    figure = styled(go.Figure(cells), height)
    axes = {"showgrid": False, "zeroline": False, "ticksuffix": literal(unit), "constrain": "domain"}
    figure.update_xaxes(**axes, nticks=3).update_yaxes(**axes, scaleanchor="x")

    def numbers() -> pd.DataFrame:
        own = np.array([*column.labels, None])[column.codes] if isinstance(column, Categories) else values
        return pd.DataFrame({"x": grid.x, "y": grid.y, "value": own})

    return Chart(figure, numbers)


def _gradient() -> dict[str, object]:
    return {"colorscale": "Viridis"}


def _cell_colours(column: Column) -> tuple[np.ndarray, dict[str, object]]:
    if isinstance(column, Numbers):
        return column.values, _gradient()
    rest = column.distinct > len(PALETTE)
    labels = list(category_counts(column, len(PALETTE) - rest))
    positions = [labels.index(label) if label in labels else len(labels) for label in column.labels]
    names = [*labels, _("(the rest)")] if rest else labels or [_("(blank)")]
    steps = [((i + end) / len(names), PALETTE[i]) for i in range(len(names)) for end in (0, 1)]
    return np.array([*positions, np.nan])[column.codes], {
        "colorscale": steps,
        "zmin": -0.5,
        "zmax": len(names) - 0.5,
        "hovertemplate": None,
        "hoverinfo": "skip",
        "colorbar": {"tickvals": list(range(len(names))), "ticktext": [tick(name, 18, 2) for name in names]},
    }
