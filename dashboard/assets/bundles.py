"""The scripts that draw the graph, charts and maps, for pages and saved reports alike."""

import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from dashboard.assets import asset

GRAPH_SCRIPT_URL = "/assets/graph.js"
CHART_SCRIPT_URL = "/assets/chart.js"
PLOTLY_URL = "/assets/plotly.js"


@cache
def graph_script() -> str:
    """With vis-network."""
    vis = _packaged("pyvis", "pyvis/lib/vis-9.1.2/vis-network.min.js").partition("//# sourceMappingURL")[0]
    files = [f"graph_{part}.js" for part in ("pens", "lighting", "drawing", "image", "chrome", "view")]
    return f"{vis}\n;{_defining('showGraph, showSavedGraph', *files)}"


def chart_script() -> str:
    return _defining("showChart", "chart_text.js", "chart_fit.js", "chart.js")


def map_script() -> str:
    return _defining("showMap", "svg_context.js", "map.js")


@cache
def plotly_script() -> str:
    return _packaged("plotly", "plotly/package_data/plotly.min.js")


def embedded(function: str, data: object, attributes: str) -> str:
    """An element of a saved page with these `attributes`, and the script that has `function` draw `data` in it."""
    safe = json.dumps(data).replace("<", "\\u003c")  # Now no name can close the script.
    return f"<div {attributes}></div><script>{function}(document.currentScript.previousElementSibling, {safe})</script>"


def _packaged(package: str, path: str) -> str:
    return Path(str(distribution(package).locate_file(path))).read_text(encoding="utf-8")


def _defining(functions: str, *files: str) -> str:
    """The files, after those that every figure needs, as one script that leaves only `functions` behind."""
    source = "\n".join(map(asset, ("elements.js", "paper.js", *files)))
    return f'(() => {{\n"use strict";\n{source}\nObject.assign(globalThis, {{ {functions} }});\n}})();\n'
