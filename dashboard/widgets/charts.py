"""Putting a chart on a page."""

from importlib.metadata import version

import streamlit as st

from dashboard.assets import asset
from dashboard.assets.bundles import CHART_SCRIPT_URL, PLOTLY_URL
from dashboard.figures.chart_data import chart_csv, chart_data
from dashboard.figures.style import Chart
from dashboard.session.state import workspace

# The browser keeps Plotly under an address with its version, and a chart holds its place while that loads.
LOADER = f"""
await import(location.origin + "{CHART_SCRIPT_URL}");
const loading = import(location.origin + "{PLOTLY_URL}?{version("plotly")}");
export default ({{ data, parentElement, setTriggerValue }}) =>
  showChart(parentElement.querySelector(".bs-chart"), data, loading, () => setTriggerValue("csv", true));
"""


def chart(shown: Chart, key: str, description: str | None = None) -> None:
    """`key` also names its files. `description` is what a screen reader says in the chart's place."""
    data = chart_data(shown, key, description, workspace().presentation.short_names)
    if asked_for_csv(key):
        data["csv"] = chart_csv(shown)
    component = st.components.v2.component(
        "chart", html='<div class="bs-chart"></div>\n<i></i>', css=asset("chart.css"), js=LOADER, isolate_styles=False
    )
    component(key=key, data=data, height="content", on_csv_change=lambda: None)


def asked_for_csv(key: str) -> bool:
    """Whether the figure's menu has just asked for its numbers, which are not made or sent until then."""
    return bool(st.session_state.get(key, {}).get("csv"))
