"""Figures of what-if answers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.colours import BLUE, FALL, GREY, INTERVENTION, ORANGE, RISE
from dashboard.figures.labels import tick
from dashboard.figures.style import Chart, axis_label, hover, in_rows, share_axis, state_label
from engine.inference import Answer, describe_finding, percent
from engine.inference.association import QUOTED_ROWS
from engine.inference.interventions import WIDE_RANGE
from engine.model.variable import Variable
from engine.text import _, ngettext

STATE_WIDTH = 36
FAINT = 0.3
MOST_STATES = 15  # The one asked about, and the likeliest others.
INFLUENCE_COLUMNS = ["variable", "low_state", "low", "low_rows", "low_rows_share"]
INFLUENCE_COLUMNS += ["high_state", "high", "high_rows", "high_rows_share"]
COMPARED_COLUMNS = ["target", "state", "findings", "prior", "probability", "low", "high"]
COMPARED_COLUMNS += ["direction_low", "direction_high", "matching_rows", "row_share", "like_for_like"]


def answer_bars(answer: Answer, conditions: bool = True, variables: Sequence[Variable] = ()) -> Chart:
    """Each state's chance before and, if the scenario has `conditions`, after them and in the matching rows."""
    series = [(_("Before"), answer.prior, GREY)] if conditions else [(_("Overall"), answer.prior, BLUE)]
    drawn = {"prior": answer.prior}
    if conditions and answer.shows_effect:
        drawn["probability"] = answer.posterior
        series.append((_("After"), answer.posterior, BLUE))
    confounded = answer.like_for_like and answer.like_for_like.alike_in  # Their plain shares would pass for an effect.
    if conditions and answer.row_shares and not confounded:
        name = ngettext("In the {count} matching row", "In the {count:,} matching rows", answer.matching_rows or 0)
        drawn["row_share"] = answer.row_shares
        series.append((name, answer.row_shares, ORANGE))
    states = sorted(answer.prior, key=lambda state: (state != answer.state, -answer.posterior[state]))[:MOST_STATES]
    states = [state for state in answer.prior if state in states]
    bars = [
        _bars([chances[s] for s in states], [percent(chances[s]) for s in states], name=name, marker_color=colour)
        for name, chances, colour in series
    ]
    largest = max(max(bar.x) for bar in bars)
    names = [state_label(variables, answer.target, state) for state in states]
    figure = _by_row(bars, names, row=24 * len(series) + 10, xaxis=share_axis(largest))
    columns, index = ["prior", "probability", "row_share"], pd.Index(states, name="state")
    return Chart(figure, lambda: pd.DataFrame(drawn, index, columns).reset_index())


def tornado(influences: pd.DataFrame, now: float, variables: Sequence[Variable] = ()) -> Chart:
    """How far each variable could pull the chance below and above what it is `now`. Bars of few rows are faint."""
    low, high = min(influences["low"].min(), now), max(influences["high"].max(), now)
    bars, labels = [], []
    middle = np.clip(now, influences["low"], influences["high"])  # With a state left out, both may lie on one side.
    for end, colour, side in (("low", FALL, "left"), ("high", RISE, "right")):
        states = [state_label(variables, *own) for own in influences[["variable", f"{end}_state"]].to_numpy()]
        chances, rows = influences[end], influences[f"{end}_rows"]
        texts = [_bar_label(*own) for own in zip(states, chances, rows, influences[f"{end}_rows_share"], strict=True)]
        opacity = [FAINT if few else 1 for few in rows.lt(QUOTED_ROWS).fillna(False)]
        marker = {"color": colour, "opacity": opacity}
        bars.append(_bars(list(chances - middle), [""] * len(rows), base=middle, marker=marker))
        place = {"x": list(chances), "y": list(range(len(rows))), "textposition": f"middle {side}"}
        labels.append(go.Scatter(text=texts, mode="text", hoverinfo="skip", cliponaxis=False, **place))
    ends = [low, max(high, low + 1e-9)]
    layout: dict[str, Any] = {"barmode": "overlay", "showlegend": False, "xaxis_visible": False, "xaxis_range": ends}
    figure = _by_row(bars + labels, list(influences["variable"]), row=42, variables=True, **layout)
    figure.add_vline(
        now, line_color=GREY, annotation_text=_("now {chance}", chance=percent(now)), annotation_position="top"
    )
    return Chart(figure, lambda: influences[INFLUENCE_COLUMNS].assign(now=now))


def effect_bars(effects: pd.DataFrame) -> Chart:
    """The change in the answer that each finding makes."""
    changes = list(effects["effect"])
    errors = [f" ± {100 * error:.1f}" if error else "" for error in effects.get("error", [0] * len(changes))]
    figures = [f"{100 * change:+.1f}{error}" for change, error in zip(changes, errors, strict=True)]
    texts = [_("{change} points", change=figure) for figure in figures]
    bars = _bars(changes, texts, marker_color=[RISE if change > 0 else FALL for change in changes])
    low, high = min(0, *changes), max(0.01, *changes)
    figure = _by_row([bars], list(effects["finding"]), xaxis_range=[low, high], xaxis_visible=False)
    return Chart(figure, lambda: effects.reindex(columns=["finding", "effect", "error"]))


def side_by_side(answers: pd.DataFrame, by: str, variables: Sequence[Variable] = ()) -> Chart:
    """One bar for each row of a comparison, with its interval, its range over directions, its prior and its rows."""
    chances, rows = answers["probability"], list(range(len(answers)))
    whiskers = {"array": answers["high"] - chances, "arrayminus": chances - answers["low"], "color": BLUE}
    ends = (
        answers[["probability", "high", "prior", "row_share", "like_for_like", "direction_high"]].max(axis=1).fillna(0)
    )
    bars = {"marker_color": BLUE, "marker_opacity": 0.5, "error_x": whiskers, "width": 0.55}
    traces = [_bars(list(chances), [""] * len(rows), name=_("After (90% interval)"), **bars)]
    low, high = answers["direction_low"], answers["direction_high"]
    if low.notna().any():
        band = {"base": low, "marker_color": INTERVENTION, "width": 0.14, "offset": 0.3}
        traces.append(_bars(list(high - low), [""] * len(rows), name=_("With the directions in doubt"), **band))
    marks = [("prior", _("Before"), "triangle-up", GREY), ("row_share", _("In the matching rows"), "diamond", ORANGE)]
    marks.append(("like_for_like", _("Those rows, like for like"), "circle", ORANGE))
    for column, name, symbol, colour in marks:
        if answers[column].notna().any():
            marker = {"symbol": symbol, "size": 12, "color": colour, "line": {"color": "white", "width": 1}}
            traces.append(
                go.Scatter(
                    x=answers[column], y=rows, mode="markers", name=name, marker=marker, hovertemplate=hover("%{x:.1%}")
                )
            )
    texts = [_result(answer, variables) for answer in answers.to_dict("records")]
    labels = {"mode": "text", "textposition": "middle right", "showlegend": False, "hoverinfo": "skip"}
    traces.append(go.Scatter(x=list(ends + ends.max() / 30), y=rows, text=texts, cliponaxis=False, **labels))
    figure = _by_row(traces, list(answers[by]), row=48, barmode="overlay", xaxis=share_axis(ends.max() or 1))
    return Chart(figure, lambda: answers[[by, *COMPARED_COLUMNS]])


def _result(answer: Mapping[Any, Any], variables: Sequence[Variable]) -> str:
    """A row of a comparison in two short lines: the change, and what qualifies it."""
    if not answer["target"]:
        return _("no answer")
    before, after = answer["prior"], answer["probability"]
    if pd.isna(after):
        change = _("cannot show an effect")
    else:
        change = (
            f"<b>{percent(after)}</b>"
            if percent(before) == percent(after)
            else f"{percent(before)} → <b>{percent(after)}</b>"
        )
    outcome = describe_finding(answer["target"], state_label(variables, answer["target"], answer["state"]))
    lines = [f"{change} · {tick(outcome, 44, 1)}"]
    if answer["direction_high"] - answer["direction_low"] >= WIDE_RANGE:
        low, high = percent(answer["direction_low"]), percent(answer["direction_high"])
        lines.append(_("{low} to {high} with the directions in doubt", low=low, high=high))
    elif pd.notna(answer["like_for_like"]):
        lines.append(_("{share} in the rows, like for like", share=percent(answer["like_for_like"])))
    elif answer["findings"] and pd.notna(answer["row_share"]):
        share = percent(answer["row_share"])
        lines.append(
            ngettext("{share} in {count} row", "{share} in {count:,} rows", int(answer["matching_rows"]), share=share)
        )
    return "<br>".join(lines)


def _bar_label(state: str, chance: float, rows: Any, disagreeing_share: float) -> str:
    lines = [f"{tick(state, STATE_WIDTH, 1)}: <b>{percent(chance)}</b>"]
    if pd.notna(disagreeing_share):
        share = percent(disagreeing_share)
        lines.append(ngettext("but {share} in {count} row", "but {share} in {count:,} rows", int(rows), share=share))
    elif pd.notna(rows):
        lines.append(ngettext("{count} row", "{count:,} rows", int(rows)))
    return "<br>".join(lines)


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
    return in_rows(go.Figure(traces), list(map(axis_label, names)), row, bargap=0.3, **layout)
