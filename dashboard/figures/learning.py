"""A learned network from the inside: one variable's probability table, and the course of the search."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.edge_rows import FIRST_ROWS, cell_grid
from dashboard.figures.labels import literal, tick
from dashboard.figures.style import Chart, hover, styled
from engine.inference import describe_finding
from engine.inference.tables import SPARSE_ROWS
from engine.model.variable import Variable
from engine.settings.knowledge import MOST_CASES
from engine.text import _

if TYPE_CHECKING:
    from engine.inference import Network

MOST_NUMBERED = 16  # States, above which percentages no longer fit in their cells.


def cpt_plot(network: "Network", name: str, rows: slice = FIRST_ROWS) -> Chart:
    """One row for each combination of the parents' states. Those with too few cases to trust are in italics.

    Those that hold an opinion are in bold.
    """
    node = network.index(name)
    shown = network.listed_combinations(node)[rows]
    grid = network.cpt_grid(name).iloc[shown]
    parents = [network.variables[parent] for parent in network.parents[node]]
    given = grid.index if parents else [()]
    labels = [_given_label(parents, states) for states in given]
    cases = np.full(len(shown), np.nan)
    if estimation := network.estimation:
        cases = np.ravel(estimation.counts[node].sum(axis=-1))[shown]
        opinions = np.ravel(estimation.opinions[node])[shown] if estimation.opinions else np.zeros(len(shown))
        if not all(member.measured for member in network.family(node)):
            cases = np.where(opinions > 0, 0, cases)
        labels = list(map(_with_evidence, labels, cases, opinions))
    chances = grid.to_numpy()
    words = grid.map("{:.0%}".format).to_numpy() if grid.shape[1] <= MOST_NUMBERED else None
    tip = hover("%{z:.1%}")

    def numbers() -> pd.DataFrame:
        names = [parent.name for parent in parents]
        conditions = ["; ".join(map(describe_finding, names, states)) for states in given]
        row, column = np.indices(chances.shape).reshape(2, -1)
        cells = {"given": np.array(conditions)[row], "state": grid.columns[column], "probability": chances.ravel()}
        return pd.DataFrame({"variable": name, **cells, "given_cases": cases[row]})

    heads = list(map(network.variables[node].label, grid.columns))
    figure = cell_grid(chances, labels, heads, variables=False, words=words, hovertemplate=tip)
    return Chart(figure, numbers)


def _given_label(parents: Sequence[Variable], states: Sequence[str]) -> str:
    if not parents:
        return literal(_("All cases"))
    width = max(18, 100 // len(parents))
    return " · ".join(tick(parent.label(state), width, 1) for parent, state in zip(parents, states, strict=True))


def _with_evidence(label: str, cases: float, opinion: float) -> str:
    if opinion >= MOST_CASES:
        return f"<b>{label}  ({literal(_('opinion alone'))})</b>"
    if opinion:
        worth = _("{cases:,.0f} + {opinion:,g} of opinion", cases=cases, opinion=opinion)
        return f"<b>{label}  ({literal(worth)})</b>"
    return f"<i>{label}  ({cases:.0f})</i>" if cases < SPARSE_ROWS else f"{label}  ({cases:,.0f})"


def trace_plot(trace: pd.DataFrame) -> Chart:
    """The score after each accepted step of `tables.trace`."""
    steps = [
        literal(action) + (f"<br>{tick(parent, 50)} → {tick(child, 50)}" if parent else "")
        for action, parent, child in trace[["action", "parent", "child"]].to_numpy()
    ]
    line = go.Scatter(
        x=trace["step"],
        y=trace["score"],
        mode="lines+markers",
        text=steps,
        hovertemplate=hover(_("{step}<br>Score {score}", step="%{text}", score="%{y:,.1f}")),
    )
    across = {"title": _("Step"), "dtick": 1 if len(trace) < 12 else None}
    up = {"title": _("Score (higher is better)"), "tickformat": ",~f"}
    figure = styled(go.Figure(line), 320, xaxis=across, yaxis=up)
    return Chart(figure, lambda: trace[["step", "action", "parent", "child", "score"]])
