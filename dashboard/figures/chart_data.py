"""A chart as the data that `assets/chart.js` draws, on a page or in a saved report."""

import re
from collections.abc import Mapping

import plotly.io
from rich.cells import cell_len

from dashboard.assets import Json, asset
from dashboard.assets.bundles import chart_script, embedded, plotly_script
from dashboard.assets.paper_words import paper_words
from dashboard.figures.edge_rows import WIDTH, link_end
from dashboard.figures.style import Chart, axis_label
from engine.spreadsheet import csv_bytes

AROUND_NAMES = re.compile(r"(</?i>|(?: |<br>)→ )")


def chart_data(chart: Chart, name: str, description: str | None, short_names: Mapping[str, str]) -> Json:
    """`name` is that of the files that it is saved as. `description` is what a screen reader says in its place."""
    figure = chart.figure.to_dict()
    layout = figure["layout"]
    layout.pop("template", None)
    if short_names and layout.get("meta", {}).get("variables"):
        short = {form(long): form(own) for long, own in short_names.items() for form in (axis_label, link_end)}
        layout["yaxis"]["ticktext"] = [_shortened(label, short) for label in layout["yaxis"]["ticktext"]]
    drawing = plotly.io.to_json(figure, validate=False)
    return {"figure": drawing, "name": name, "description": description, "texts": paper_words()}


def _shortened(label: str, short: Mapping[str, str]) -> str:
    own = "".join(short.get(part, part) for part in AROUND_NAMES.split(label))
    return own.replace("<br>", " ") if cell_len(own) < WIDTH else own


def chart_csv(chart: Chart) -> str:
    return csv_bytes(chart.numbers()).decode()


def chart_head() -> str:
    """What a page must hold once, before any `chart_embed`."""
    return f"<style>{asset('chart.css')}</style>\n<script>{plotly_script()}</script><script>{chart_script()}</script>"


def chart_embed(chart: Chart, name: str, description: str, short_names: Mapping[str, str]) -> str:
    shown = chart_data(chart, name, description, short_names) | {"csv": chart_csv(chart)}
    return embedded("showChart", shown, 'class="bs-chart"')
