"""Scripts, styles and images, read from this folder."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

FOLDER = Path(__file__).parent
GRAPH_SCRIPT_URL = "/assets/graph.js"
VIS_NETWORK = "pyvis/lib/vis-9.1.2/vis-network.min.js"


@cache
def asset(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


@cache
def graph_script() -> str:
    """vis-network and our renderer as one script, which defines `showGraph` for pages and exports alike."""
    vis = Path(str(distribution("pyvis").locate_file(VIS_NETWORK))).read_text(encoding="utf-8")
    vis = vis.partition("//# sourceMappingURL")[0]
    parts = ("pens", "lighting", "drawing", "image", "chrome", "view")
    ours = "\n".join([asset("paper.js"), *(asset(f"graph_{part}.js") for part in parts)])
    exports = "Object.assign(globalThis, { showGraph, showSavedGraph });"
    return f'{vis}\n;(() => {{\n"use strict";\n{ours}\n{exports}\n}})();\n'
