"""Figures of what-if answers."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.colours import BLUE, FALL, GREY, RISE
from dashboard.figures.labels import tick
from dashboard.figures.style import named_axis, rows_height, styled
from engine.inference import describe_finding, percent

NAME_WIDTH = 42


def before_and_after(prior: Mapping[str, float], posterior: Mapping[str, float] | None) -> go.Figure:
    """Each state's chance overall and, beside it, given the findings."""
    series = [("Before", prior, GREY), ("After", posterior, BLUE)] if posterior else [("Overall", prior, BLUE)]
    bars = [
        _bars(list(chances.values()), [percent(p) for p in chances.values()], name=name, marker_color=colour)
        for name, chances, colour in series
    ]
    largest = max(max(chances.values()) for _, chances, _ in series)
    return _by_row(bars, list(prior), row=24 * len(series) + 10, xaxis_range=[0, largest * 1.2])


def tornado(influences: pd.DataFrame, now: float) -> go.Figure:
    """How far each variable could pull the chance below and above what it is `now`."""
    bars = [
        _bars(
            list(influences[end] - now),
            [f"{tick(state, 24, 1)}: {percent(p)}" for state, p in influences[[f"{end}_state", end]].to_numpy()],
            base=now,
            marker_color=colour,
        )
        for end, colour in (("low", FALL), ("high", RISE))
    ]
    low, high = min(influences["low"].min(), now), max(influences["high"].max(), now)
    room = (high - low) * 0.3
    ticks = [share / 20 for share in range(0, 21, 4 if high - low > 0.5 else 1)] if high - low > 0.15 else None
    layout: dict[str, Any] = {
        "barmode": "overlay",
        "showlegend": False,
        "xaxis_range": [low - room, high + room],
        "xaxis_tickvals": ticks,
    }
    figure = _by_row(bars, list(influences["variable"]), **layout)
    return figure.add_vline(now, line_color=GREY, annotation_text=f"now {percent(now)}", annotation_position="top")


def effect_bars(effects: pd.DataFrame) -> go.Figure:
    """The change in the answer that each finding makes."""
    changes = list(effects["effect"])
    texts = [f"{100 * change:+.1f} points" for change in changes]
    bars = _bars(changes, texts, marker_color=[RISE if change > 0 else FALL for change in changes])
    low, high = min(0, *changes), max(0.01, *changes)
    room = (high - low) * 0.2
    return _by_row(
        [bars], list(effects["finding"]), xaxis_range=[low - room if low else 0, high + room], xaxis_visible=False
    )


def side_by_side(answers: pd.DataFrame, by: str) -> go.Figure:
    """One bar for each row of a comparison, with its credible interval and a mark at its prior."""
    chances, rows = answers["probability"], list(range(len(answers)))
    whiskers = {"array": answers["high"] - chances, "arrayminus": chances - answers["low"], "color": BLUE}
    outcomes = [describe_finding(*pair) if pair[0] else "" for pair in answers[["target", "state"]].to_numpy()]
    texts = [
        "no answer" if pd.isna(p) else f"<b>{percent(p)}</b>  {tick(o, 44, 1)}"
        for p, o in zip(chances, outcomes, strict=True)
    ]
    ends = answers[["probability", "high", "prior"]].max(axis=1).fillna(0)
    traces = [
        _bars(
            list(chances),
            [""] * len(rows),
            name="With the findings (90% interval)",
            marker_color=BLUE,
            marker_opacity=0.5,
            error_x=whiskers,
        ),
        go.Scatter(
            x=answers["prior"],
            y=rows,
            mode="markers",
            name="Before",
            hovertemplate="%{x:.1%}<extra></extra>",
            marker={"symbol": "triangle-up", "size": 12, "color": GREY, "line": {"color": "white", "width": 1}},
        ),
        go.Scatter(
            x=ends + ends.max() / 60,
            y=rows,
            text=texts,
            mode="text",
            textposition="middle right",
            showlegend=False,
            hoverinfo="skip",
            cliponaxis=False,
        ),
    ]
    ticks = [share / 5 for share in range(6)] if ends.max() > 0.6 else None
    return _by_row(traces, list(answers[by]), row=38, xaxis_range=[0, 1.5 * (ends.max() or 1)], xaxis_tickvals=ticks)


def _bars(lengths: Sequence[float], texts: Sequence[str], **style: Any) -> go.Bar:
    rows = list(range(len(lengths)))
    return go.Bar(
        x=lengths,
        y=rows,
        text=texts,
        orientation="h",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
        **style,
    )


def _by_row(traces: Sequence[Any], names: Sequence[str], row: int = 32, **layout: Any) -> go.Figure:
    axis = {**named_axis(names, NAME_WIDTH), "range": [len(names) - 0.5, -0.5], "showgrid": False}
    height = rows_height(names, row, NAME_WIDTH)
    return styled(go.Figure(traces), height, **{"yaxis": axis, "xaxis_tickformat": ".1~%", "bargap": 0.3, **layout})
