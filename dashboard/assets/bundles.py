"""The scripts that draw charts and maps, for pages and saved reports alike."""

import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from dashboard.assets import asset

CHART_SCRIPT_URL = "/assets/chart.js"
PLOTLY_URL = "/assets/plotly.js"


def chart_script() -> str:
    return _defining("showChart", "paper.js", "chart_text.js", "chart_fit.js", "chart.js")


def map_script() -> str:
    return _defining("showMap", "paper.js", "svg_context.js", "map.js")


@cache
def plotly_script() -> str:
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(path)).read_text(encoding="utf-8")


def embedded(function: str, data: object, attributes: str) -> str:
    """An element of a saved page with these `attributes`, and the script that has `function` draw `data` in it."""
    safe = json.dumps(data).replace("<", "\\u003c")  # Now no name can close the script.
    return f"<div {attributes}></div><script>{function}(document.currentScript.previousElementSibling, {safe})</script>"


def _defining(function: str, *files: str) -> str:
    """The files as one script, which leaves only `function` behind."""
    source = "\n".join(map(asset, files))
    return f'(() => {{\n"use strict";\n{source}\nglobalThis.{function} = {function};\n}})();\n'
