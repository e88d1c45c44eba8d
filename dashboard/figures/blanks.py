"""Which cells of a table are blank, and which of them go together."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.colours import SEQUENTIAL
from dashboard.figures.labels import literal
from dashboard.figures.style import Chart, axis_label, hover, in_rows
from engine.data.columns.column import Column
from engine.text import _

MOST_COLUMNS = 40
STRIPES = 400  # Each stands for an equal share of the rows.
ROW_HEIGHT = 21


def blank_pattern(columns: Mapping[str, Column]) -> Chart:
    """A line for each column, the emptiest first. Rows are sorted, so those with the same blanks lie side by side."""
    names = sorted(columns, key=lambda name: (-columns[name].blanks, name))[:MOST_COLUMNS]
    blank = np.array([columns[name].blank for name in names])
    blank = blank[:, np.lexsort(~blank[::-1])]
    ends = np.linspace(0, blank.shape[1], min(STRIPES, blank.shape[1]) + 1).astype(int)
    shares = np.add.reduceat(blank, ends[:-1], axis=1, dtype=np.int64) / np.diff(ends)
    stripes = go.Heatmap(
        x=ends / ends[-1],
        z=shares.round(3),
        zmin=0,
        zmax=1,
        colorscale=SEQUENTIAL,
        showscale=False,
        ygap=3,
        hovertemplate=hover(_("{share} of these rows are blank", share="%{z:.0%}")),
    )
    across = {"tickformat": ".0%", "title": literal(_("The rows, sorted by their blanks"))}

    def numbers() -> pd.DataFrame:
        line, stripe = np.indices(shares.shape).reshape(2, -1)
        rows = {"first_row": ends[stripe] + 1, "last_row": ends[stripe + 1]}
        return pd.DataFrame({"variable": np.array(names)[line], **rows, "blank_share": shares.ravel()})

    return Chart(in_rows(go.Figure(stripes), list(map(axis_label, names)), ROW_HEIGHT, xaxis=across), numbers)
