"""What all charts share. Colours of text, line breaks and the room for labels are left to `assets/chart_fit.js`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.colours import PALETTE
from dashboard.figures.labels import tick
from engine.model.variable import Variable

CLEAR = "rgba(0,0,0,0)"
LONGEST_NAME = 160
SHARE_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


class Chart(NamedTuple):
    figure: go.Figure
    numbers: Callable[[], pd.DataFrame]  # What it draws, with names in full and column names that never change.


def styled(figure: go.Figure, height: int = 320, **layout: Any) -> go.Figure:
    figure.update_layout(
        height=height,
        colorway=PALETTE,
        paper_bgcolor=CLEAR,
        plot_bgcolor=CLEAR,
        barcornerradius=3,
        dragmode=False,
    )
    return figure.update_layout(**layout)


def in_rows(
    figure: go.Figure, labels: Sequence[str], row: int = 26, variables: bool = False, **layout: Any
) -> go.Figure:
    """Style a figure whose y positions 0, 1, 2… are `labels`, from the top down, each at least `row` pixels high.

    Labels that name `variables`, or links between them, give way to the user's short names.
    """
    axis = {"tickvals": list(range(len(labels))), "ticktext": list(labels), "range": [len(labels) - 0.5, -0.5]}
    figure.update_yaxes(axis, showgrid=False, zeroline=False)
    return styled(figure, 70 + len(labels) * row, meta={"row": row, "variables": variables}, **layout)


def hover(template: str) -> str:
    """A hover template that leaves out the trace's name."""
    return f"{template}<extra></extra>"


def axis_label(name: object) -> str:
    return tick(name, LONGEST_NAME, most_lines=1)


def state_label(variables: Sequence[Variable], name: str, state: str) -> str:
    """The state as the variable of that name shows it, or as it is stored if there is none."""
    return next((variable.label(state) for variable in variables if variable.name == name), state)


def named_axis(names: Sequence[object]) -> dict[str, Any]:
    """An axis whose positions 0, 1, 2… carry `names`. Plot by position: names may repeat or look like numbers."""
    return {"tickvals": list(range(len(names))), "ticktext": list(map(axis_label, names)), "zeroline": False}


def share_axis(largest: float) -> dict[str, Any]:
    """An axis of percentages from nothing to `largest`. Room that is added for labels gets no ticks."""
    step = next((step for step in SHARE_STEPS if largest <= 6 * step), SHARE_STEPS[-1])
    ticks = [count * step for count in range(round(largest / step) + 1)]
    return {"range": [0, max(largest, ticks[-1], step)], "tickvals": ticks, "tickformat": ".1~%"}
