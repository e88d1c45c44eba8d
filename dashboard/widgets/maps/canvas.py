"""The interactive map on a page."""

from collections.abc import Callable, Sequence

import streamlit as st

from dashboard.assets import Json, asset
from dashboard.assets.bundles import map_script
from dashboard.figures.maps import Panel, map_numbers
from dashboard.widgets.charts import asked_for_csv
from engine.spreadsheet import csv_bytes

LOADER = """
export default ({ data, parentElement, setTriggerValue }) => {
  const send = data.clickable ? (click) => setTriggerValue("click", click) : undefined;
  return showMap(parentElement.querySelector(".bs-map"), data, send, () => setTriggerValue("csv", true));
};
"""


def map_canvas(
    panels: Sequence[Panel],
    data: Json,
    key: str,
    description: str,
    on_click: Callable[[int, int], object] | None = None,
) -> None:
    """Show `data`, the `map_data` of `panels`.

    `on_click` is called, before the page is drawn again, with the numbers of a panel and of its mark.
    """

    def receive() -> None:
        match st.session_state[key].get("click"):
            case {"panel": int(panel), "mark": int(mark)} if on_click and 0 <= panel < len(panels):
                on_click(panel, mark)

    component = st.components.v2.component(
        "map", html='<div class="bs-map"></div>\n<i></i>', css=asset("map.css"), js=map_script() + LOADER
    )
    shown = data | {"description": description, "clickable": on_click is not None}
    if asked_for_csv(key):
        shown["csv"] = csv_bytes(map_numbers(panels)).decode()
    component(key=key, data=shown, height="content", on_click_change=receive, on_csv_change=lambda: None)
