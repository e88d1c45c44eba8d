"""A table that can be filtered and downloaded."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.report.headings import with_worded_cells
from dashboard.widgets.text import note
from dashboard.widgets.wrapping import PAGE_WIDTH, wrapped
from engine.model.variable import Variable
from engine.spreadsheet import csv_bytes
from engine.text import _, in_this_language, ngettext

FILTER_FROM_ROWS = 9


def table(
    frame: pd.DataFrame,
    name: str,
    *,
    columns: Mapping[str, Any] | None = None,
    on_pick: Callable[["pd.Series[Any]"], object] | None = None,
    pickable: bool = False,
    variables: Sequence[Variable] = (),
    **options: Any,
) -> "pd.Series[Any] | None":
    """Show `frame`. `name` is the widgets' key and the download's file name; `columns` is a `column_config`.

    Returns the row that is ticked, or else the first in view. Rows can be ticked if they are `pickable`, or with
    `on_pick`, which is called with the row before the page is drawn again.
    The states of `variables` are shown in the reader's language, and downloaded as they are stored.
    Other `options` go to `grid`, and from there to `st.dataframe`.
    """
    body = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = frame
        worded = with_worded_cells(frame, variables)
        if len(frame) >= FILTER_FROM_ROWS:
            words = st.text_input(
                _("Filter rows"),
                key=f"{name}_filter",
                placeholder=_("Filter rows"),
                icon=":material/filter_list:",
                label_visibility="collapsed",
                width=260,
            )
            if words and words.split():
                kept = matching_rows(worded.reset_index(drop=True), words).index
                shown, worded = frame.iloc[kept], worded.iloc[kept]
            if shown is frame:
                note(ngettext("{count} row", "{count:,} rows", len(frame)))
            else:
                note(ngettext("{shown:,} of {count} row", "{shown:,} of {count:,} rows", len(frame), shown=len(shown)))
        download("CSV", partial(csv_bytes, shown), f"{name}.csv", key=f"{name}_download")

    key = f"{name}_table"
    if pickable or on_pick:  # Streamlit keeps a tick by its position, so other rows need a table of their own.
        key += f"_{hash(tuple(map(tuple, shown.select_dtypes(exclude='number').astype(str).to_numpy())))}"

    def ticked() -> list[int]:
        return [row for row in st.session_state.get(key, {}).get("selection", {}).get("rows", ()) if row < len(shown)]

    def pick() -> None:
        if on_pick and ticked():
            on_pick(shown.iloc[ticked()[0]])

    with body:
        on_select = pick if pickable or on_pick else "ignore"
        grid(
            worded,
            columns=columns,
            key=key,
            on_select=on_select,
            selection_mode="single-row",
            **options,
        )
    return shown.iloc[next(iter(ticked()), 0)] if len(shown) else None


def grid(
    frame: pd.DataFrame, *, columns: Mapping[str, Any] | None = None, room: int = PAGE_WIDTH, **options: Any
) -> None:
    """A `table` with no filter or download. Long texts wrap, to suit a place that is about `room` pixels wide."""
    columns = columns or {}
    options |= wrapped(frame, columns, room)
    st.dataframe(rounded_to_steps(frame, columns), hide_index=True, placeholder="", **options)


def percent_column(title: str) -> Any:
    return st.column_config.NumberColumn(title, format="percent", step=0.001)


def rounded_to_steps(frame: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Streamlit cuts off the digits beyond a column's `step`, which would show 49.09% as 49.0%."""
    steps = {name: own["type_config"].get("step") for name, own in columns.items() if isinstance(own, dict)}
    return frame.round({name: round(-np.log10(step)) for name, step in steps.items() if step})


def download(text: str, content: Callable[[], bytes | str], file_name: str, key: str | None = None) -> None:
    """A button whose file is made only when it is clicked. `content` runs on another thread, without Streamlit."""
    st.download_button(
        text, in_this_language(content), file_name, key=key, on_click="ignore", icon=":material/download:"
    )


def matching_rows(frame: pd.DataFrame, words: str) -> pd.DataFrame:
    """The rows in which each of the words appears in some cell, in any letter case."""
    for word in words.split():
        found = [cells.astype(str).str.contains(word, case=False, regex=False) for name, cells in frame.items()]
        frame = frame.loc[np.any(found, axis=0)]
    return frame
