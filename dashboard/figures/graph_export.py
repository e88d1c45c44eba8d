"""The graph outside the dashboard: interactive HTML that needs no network, and a still image for print."""

import math
from html import escape

import pandas as pd

from dashboard.assets import Json, asset
from dashboard.assets.bundles import embedded, graph_script
from dashboard.figures.graph import Graph
from dashboard.figures.graph_boxes import LINE, text_width
from dashboard.figures.graph_data import DISC, SIGNS, SWATCHES, graph_data, link_control
from dashboard.figures.graph_views import Display
from engine.spreadsheet import csv_bytes
from engine.text import language

INK = "#1B2533"
TARGET = "#1668A8"
MARGIN = 12
SIZE = 13.5
FONT = "Arial, Helvetica, 'Liberation Sans', 'Microsoft YaHei', 'PingFang SC', 'Noto Sans CJK SC', sans-serif"
REPORT_ROOM = (830, 470)


def graph_head() -> str:
    """What a page must hold once, before any `graph_embed`."""
    return f"<style>{asset('graph.css')}</style>\n<script>{graph_script()}</script>"


def graph_embed(graph: Graph, height: str = "560px", marks: Json | None = None) -> str:
    """The interactive graph as a fragment of HTML. `marks` may hold a target and beliefs: see `graph_marks`."""
    whole = Display(room=REPORT_ROOM)
    displays = [whole, whole._replace(links="all")] if graph.minor else [whole]
    views = {
        display.links: {
            "graph": graph_data(graph, display),
            "marks": marks or {"target": graph.ids.get(graph.target or "")},
            "controls": [link_control(graph, display)] if graph.minor else [],
            "csv": graph_csv(graph, marks),
        }
        for display in displays
    }
    return embedded("showSavedGraph", views, f'class="bs-graph" style="height: {height}"')


def graph_html(graph: Graph, title: str, marks: Json | None = None) -> str:
    """A whole page that holds only the graph."""
    return f"""<!doctype html>
<html lang="{language()}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'unsafe-inline' data: blob:">
<title>{escape(title)}</title>
{graph_head()}
<body style="margin: 16px; font-family: system-ui, sans-serif; color: {INK}; background: white">
<h1 style="margin: 0 0 12px; font-size: 20px">{escape(title)}</h1>
{graph_embed(graph, "calc(100vh - 72px)", marks)}
</body>
</html>
"""


def graph_csv(graph: Graph, marks: Json | None = None) -> str:
    """A row for each link, drawn or not, and then one for each state that has a bar in `marks`."""
    rows: list[Json] = [
        {
            "parent": edge.parent,
            "child": edge.child,
            **dict(edge.numbers),
            "sign": edge.sign or None,
            "reversible": bool(edge.reversible),
            "main": edge[:2] not in graph.minor,
            "meaning": dict(graph.tones).get(edge.tone),
        }
        for edge in graph.edges
    ]
    if marks and "beliefs" in marks:
        for node, states, now, before in zip(
            graph.nodes, marks["states"], marks["beliefs"], marks["priors"], strict=True
        ):
            for state, probability, prior in zip(states, now, before, strict=False):  # A state for blanks has no bar.
                rows.append({"variable": node.name, "state": state, "probability": probability, "before": prior})
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["parent", "child"])
    return csv_bytes(table.drop(columns=[] if graph.tones else ["meaning"], errors="ignore")).decode()


def graph_svg(graph: Graph) -> str:
    """Names and edges, dark on white, as SVG that can stand alone or sit in HTML."""
    display = Display(labels="names", room=REPORT_ROOM)
    data = graph_data(graph, display)
    left, top = data["extent"]["left"], data["extent"]["top"]
    width, height = (data["extent"][side] + 2 * MARGIN for side in ("width", "height"))
    legend = [_svg_key(entry, left, top + height + LINE * row) for row, entry in enumerate(data["legend"])]
    width = max([width, *(round(1.1 * text_width(entry["text"], SIZE)) + 60 for entry in data["legend"])])
    height += LINE * len(legend) + MARGIN
    boxes = [_svg_node(node, data["names"][node["id"]] == graph.target) for node in data["nodes"]]
    shapes = "\n".join([*map(_svg_edge, data["edges"]), *map(_svg_label, data["edges"]), *boxes, *legend])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left - MARGIN} {top - MARGIN} {width} {height}" '
        f'width="{width}" style="max-width: 100%; background: white" role="img" '
        f'font-family="{FONT}" font-size="{SIZE}" text-anchor="middle">\n{shapes}\n</svg>'
    )


def _svg_edge(edge: Json) -> str:
    colour, (x, y, angle), wing = edge["colour"], edge["tip"], 3.4 + edge["width"] * 0.6
    dashes = ' stroke-dasharray="7 5"' if edge["dashes"] else ""
    return (
        f'<path d="{edge["path"]}" fill="none" stroke="{colour}" stroke-width="{edge["width"]}"{dashes}/>'
        f'<path d="M0 0L-11 {wing:.1f}V{-wing:.1f}Z" fill="{colour}" '
        f'transform="translate({x} {y}) rotate({math.degrees(angle):.0f})"/>'
    )


def _svg_label(edge: Json) -> str:
    """The edge's text and sign, on white."""
    (x, y), width = edge["middle"], text_width(edge["text"], SIZE)
    shapes = ""
    if edge["text"]:
        ground = f'<rect x="{x - width / 2:.0f}" y="{y - 8}" width="{width:.0f}" height="16" fill="white"/>'
        shapes, x = ground + _svg_text(edge["text"], x, y), round(x - width / 2 - 10)
    if edge["sign"]:
        shape, colour = SIGNS[edge["sign"]][:2]
        place = f'transform="translate({x - 10} {y})"'
        shapes += f'<path d="{DISC}" fill="white" {place}/><path d="{SWATCHES[shape]}" fill="{colour}" {place}/>'
    return shapes


def _svg_node(node: Json, is_target: bool) -> str:
    x, y, (width, height), lines = node["x"], node["y"], node["box"], node["lines"]
    first = y - (len(lines) - 1) * LINE / 2
    colour, opacity, ink = (TARGET, 1, "white") if is_target else (node["color"], 0.16, INK)
    return (
        f'<rect x="{x - width / 2:.0f}" y="{y - height / 2:.0f}" width="{width}" height="{height}" rx="7" '
        f'fill="{colour}" fill-opacity="{opacity}" stroke="{colour}"/>'
    ) + "".join(_svg_text(line, x, first + index * LINE, ink) for index, line in enumerate(lines))


def _svg_key(entry: Json, x: float, y: float) -> str:
    swatch = f'<path d="{SWATCHES[entry["shape"]]}" fill="{entry["colour"]}" transform="translate({x} {y})"/>'
    return f'<g text-anchor="start">{swatch}{_svg_text(entry["text"], x + 28, y)}</g>'


def _svg_text(text: str, x: float, y: float, ink: str = INK) -> str:
    printable = "".join(filter(str.isprintable, text))  # XML cannot hold control characters.
    return f'<text x="{x:.0f}" y="{y + 4.5:.0f}" fill="{ink}">{escape(printable)}</text>'
