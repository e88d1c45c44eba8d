"""How well a network predicts held-out rows, and how much of a known network comes back."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.colours import BLUE, GREY, ORANGE, PALETTE
from dashboard.figures.edge_rows import shaded_cells
from dashboard.figures.labels import tick
from dashboard.figures.style import Chart, hover, in_rows, named_axis, state_label, styled
from engine.model.variable import Variable
from engine.text import _

if TYPE_CHECKING:
    from engine.stability.recovery import Recovery
    from engine.stability.validation import Validation

HEIGHT = 380
MOST_NUMBERED = 10  # States, above which counts no longer fit in their cells.
_SHARE = {"tickformat": ".0%", "range": [-0.02, 1.03], "dtick": 0.25, "zeroline": False}


def confusion_plot(validation: "Validation", variables: Sequence[Variable] = ()) -> Chart:
    """Cases by true and predicted state, shaded by their share of the true state."""
    cases = np.array(validation.confusion)
    figure = shaded_cells(
        cases / cases.sum(axis=1, keepdims=True).clip(min=1),
        [[f"{count:,}" for count in row] for row in cases] if len(cases) <= MOST_NUMBERED else None,
        customdata=cases,
        hovertemplate=hover(_("Cases: {cases}, {share} of this true state", cases="%{customdata:,}", share="%{z:.0%}")),
    )
    axis, row = named_axis(_labels(validation, variables)), (HEIGHT - 70) // len(cases)
    across = axis | {"title": _("Predicted state")}
    figure = in_rows(figure, axis["ticktext"], row, xaxis=across, yaxis_title=_("True state"))
    pairs = pd.MultiIndex.from_product([validation.states] * 2, names=["true_state", "predicted_state"])
    return Chart(figure, lambda: pairs.to_frame(index=False).assign(cases=cases.ravel()))


def roc_plot(validation: "Validation", variables: Sequence[Variable] = ()) -> Chart:
    """Each state against all the others. The diagonal is guessing."""
    figure = _with_diagonal(_("False alarms"), _("Cases caught"))
    for state, colour in _drawn_states(validation):
        curves = validation.curves[state]
        figure.add_scatter(
            x=curves.false_positive_rate,
            y=curves.true_positive_rate,
            mode="lines",
            line={"color": colour, "width": 2.5},
            name=f"{tick(_labels(validation, variables)[state], 36, 1)} (AUC {curves.auc:.2f})",
            hovertemplate=hover(_("{hits} caught for {alarms} false alarms", hits="%{y:.0%}", alarms="%{x:.0%}")),
        )
    return Chart(figure, lambda: _curve_points(validation, "false_positive_rate", "true_positive_rate", "auc"))


def calibration_plot(validation: "Validation", variables: Sequence[Variable] = ()) -> Chart:
    """Predicted against observed shares. Dots on the diagonal are honest; larger dots hold more cases."""
    figure = _with_diagonal(_("Predicted chance"), _("How often it happened"))
    for state, colour in _drawn_states(validation):
        curves = validation.curves[state]
        figure.add_scatter(
            x=curves.predicted,
            y=curves.observed,
            mode="lines+markers",
            line={"color": colour, "width": 1.2},
            marker={"size": 4 + 22 * np.sqrt(np.array(curves.cases) / validation.rows), "line_width": 0},
            name=tick(_labels(validation, variables)[state], 36, 1),
            customdata=curves.cases,
            hovertemplate=hover(
                _("Predicted {x}, happened in {y} of {n}", x="%{x:.0%}", y="%{y:.0%}", n="%{customdata:,}")
            ),
        )
    return Chart(figure, lambda: _curve_points(validation, "predicted", "observed", "cases"))


def recovery_curve(recovery: "Recovery", have: int | None = None) -> Chart:
    """Recall and precision over row counts: where they level off, more data would add little. `have` is marked."""
    table, figure = recovery.table, go.Figure()
    lines = {
        "recall": (_("True links found (recall)"), BLUE, "solid"),
        "precision": (_("Found links that are true (precision)"), ORANGE, "dot"),
    }
    for column, (name, colour, dash) in lines.items():
        figure.add_scatter(
            x=table["rows"],
            y=table[column],
            mode="lines+markers",
            line={"color": colour, "dash": dash, "width": 2.5},
            marker_size=9,
            name=name,
            hovertemplate=hover(_("{share} with {rows} rows", share="%{y:.0%}", rows="%{x:,}")),
        )
    ticks = [_("<b>{rows:,}<br>(you have)</b>", rows=rows) if rows == have else f"{rows:,}" for rows in table["rows"]]
    rows = {"title": _("Rows drawn"), "type": "log", "tickvals": list(table["rows"]), "ticktext": ticks}
    figure = styled(figure, 320, xaxis=rows, yaxis=_SHARE | {"range": [0, 1.05]})
    return Chart(figure, lambda: table[["rows", "recall", "precision"]])


def _labels(validation: "Validation", variables: Sequence[Variable]) -> list[str]:
    return [state_label(variables, validation.target, state) for state in validation.states]


def _curve_points(validation: "Validation", *columns: str) -> pd.DataFrame:
    parts = []
    for state, _colour in _drawn_states(validation):
        points = {column: getattr(validation.curves[state], column) for column in columns}
        parts.append(pd.DataFrame({"state": validation.states[state], **points}))
    return pd.concat(parts) if parts else pd.DataFrame(columns=["state", *columns])


def _drawn_states(validation: "Validation") -> Sequence[tuple[int, str]]:
    """The commonest states, each with its colour. Of two, the rarer says it all."""
    cases = [sum(row) for row in validation.confusion]
    states = [state for state, curves in enumerate(validation.curves) if curves.auc is not None]
    states.sort(key=lambda state: -cases[state])
    return list(zip(sorted(states[1:] if len(states) == 2 else states[: len(PALETTE)]), PALETTE, strict=False))


def _with_diagonal(across: str, up: str) -> go.Figure:
    figure = go.Figure().add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": GREY, "dash": "dot", "width": 1})
    axes = {"xaxis": _SHARE | {"title": across}, "yaxis": _SHARE | {"title": up}}
    return styled(figure, HEIGHT, showlegend=True, **axes)
