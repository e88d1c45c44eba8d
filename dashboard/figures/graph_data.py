"""A graph as the data that the renderer draws: nodes and edges, with their boxes and routes."""

import hashlib
import json
import math
from collections.abc import Sequence
from itertools import pairwise

from dashboard.assets import Json
from dashboard.assets.paper_words import paper_words
from dashboard.assets.words import graph_words
from dashboard.figures import graph_boxes
from dashboard.figures.colours import FALL, INTERVENTION, ORANGE, RISE, ROLE_COLOURS, VERMILION
from dashboard.figures.graph import TONE_COLOURS, Edge, Graph
from dashboard.figures.graph_arrangement import LEAST_ZOOM, Arrangement, arrange
from dashboard.figures.graph_layout import Layout, Link, Point
from dashboard.figures.graph_views import Display, as_drawn
from engine.text import N_, _, language, ngettext

ROLES = N_("source"), N_("control"), N_("response"), N_("other")
SIGNS = {1: ("plus", RISE, N_("rise together")), -1: ("minus", FALL, N_("go opposite ways"))}
DISC = "M2 0a8 8 0 0 0 16 0a8 8 0 0 0 -16 0Z"
SWATCHES = {  # The legend's shapes, as SVG paths 20 wide.
    "box": "M4 -6h12v12H4Z",
    "line": "M0 -1.5h20v3H0Z",
    "wedge": "M0 -0.5L20 -3.5v7L0 0.5Z",
    "dash": "M0 -1h8v2H0ZM12 -1h8v2h-8Z",
    "dots": "M2 -1h2v2H2ZM9 -1h2v2H9ZM16 -1h2v2h-2Z",
    "band": "M0 -4h20v8H0Z",
    "ring": "M4 -6h12v12H4ZM6 -4v8h8v-8Z",
    "mark": "M10 -4l5 8H5Z",
    "plus": f"{DISC}M5 -1h4v-4h2v4h4v2h-4v4h-2v-4h-4Z",
    "minus": f"{DISC}M5 -1h10v2h-10Z",
}

MOST_LANDMARKS = 30
HEAD = 9  # A line stops this short of its box, for the arrowhead.
LABEL_ROOM = (20, 9)  # Half the width and height of an edge's label.
SIGN_ROOM = (9, 9)
LABEL_PLACES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)  # Shares of the way along an edge.


def link_control(graph: Graph, display: Display) -> Json:
    """The choice between the backbone and every link."""
    count = len(graph.edges)
    main = ngettext("{count} main link", "{count:,} main links", len(graph.backbone.edges))
    options = [["main", main], ["all", _("All {count:,} links", count=count)]]
    return {"name": "links", "title": _("Links shown"), "options": options, "value": display.links}


def graph_data(graph: Graph, display: Display) -> Json:
    """Nodes are known by their index in `graph.nodes`, so that no name is ever read as anything but text.

    The `spare` edges are drawn only while they are pointed at, or carry a finding.
    """
    arrangement = boxes, layout = arrange(graph, display)
    drawn = as_drawn(graph, display)
    shown = {graph.nodes[index].name for index in boxes}
    nodes: list[Json] = []
    for index, box in sorted(boxes.items()):
        node, (x, y) = graph.nodes[index], layout.centres[index]
        beyond = len(drawn.neighbours[node.name].keys() - shown)
        texts = {"box": box.size, "lines": box.lines, "states": box.states, "rows": box.rows}
        look = {"color": ROLE_COLOURS[node.role], "role": node.role}
        nodes.append({"id": index, "x": x, "y": y, "beyond": beyond, **look, **texts})
    pairs = {(graph.ids[edge.parent], graph.ids[edge.child]) for edge in drawn.edges}
    by_link = _edges(graph, arrangement)
    edges = [edge for link, edge in by_link.items() if link in pairs]
    data = {
        "nodes": nodes,
        "edges": edges,
        "spare": [edge for link, edge in by_link.items() if link not in pairs],
        "names": list(graph.ids),
        "shortNames": [node.short_name or node.name for node in graph.nodes],
        "landmarks": [graph.ids[name] for name in graph.key_nodes if name in shown][:MOST_LANDMARKS],
        "force": display.layout == "force",
        "extent": _extent(arrangement, pairs),
        "leastZoom": LEAST_ZOOM if layout.zoom(display.room) >= LEAST_ZOOM and display.layout != "force" else 0,
        "legend": _legend(drawn, {edge["sign"] for edge in edges}, len(graph.edges) - len(drawn.edges)),
        "sizes": {
            "name": graph_boxes.NAME_SIZE,
            "text": graph_boxes.TEXT_SIZE,
            "line": graph_boxes.LINE,
            "row": graph_boxes.ROW,
            "pad": graph_boxes.PAD,
            "mostRows": graph_boxes.MOST_ROWS,
        },
        "colours": {"forced": INTERVENTION, "conflict": VERMILION, "trail": ORANGE, "rise": RISE, "fall": FALL},
        "swatches": SWATCHES,
        "language": language(),
        "words": graph_words(),
        "paperWords": paper_words(),
    }
    # The renderer keeps its zoom and any dragged nodes until the placement changes.
    places = [(node["id"], node["x"], float(node["y"] - node["box"][1] / 2), node["box"][0]) for node in nodes]
    placement = json.dumps([data["names"], data["force"], places])
    return {**data, "placement": hashlib.sha256(placement.encode()).hexdigest()[:16]}


def _extent(arrangement: Arrangement, links: set[Link]) -> Json:
    """The rectangle that holds the boxes and the routes of these links."""
    boxes, layout = arrangement
    points = [point for link, route in layout.routes.items() if link in links for point in route]
    for index, box in boxes.items():
        (x, y), (width, height) = layout.centres[index], box.size
        points += [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)]
    across, down = zip(*points or [(0, 0)], strict=True)
    left, top = math.floor(min(across)), math.floor(min(down))
    return {"left": left, "top": top, "width": math.ceil(max(across)) - left, "height": math.ceil(max(down)) - top}


def _edges(graph: Graph, arrangement: Arrangement) -> dict[Link, Json]:
    """All those between the boxes. One that has no route is left to the renderer."""
    boxes, layout = arrangement
    heaviest = max((edge.weight for edge in graph.edges), default=0)
    obstacles: list[tuple[Point, Point]] = [(layout.centres[index], box.size) for index, box in boxes.items()]
    main = {(graph.ids[edge.parent], graph.ids[edge.child]) for edge in graph.backbone.edges}
    lines = {link: _dotted(route) for link, route in layout.routes.items() if link in main and layout.flow == "none"}
    edges = {}
    for edge in sorted(graph.edges, key=lambda edge: edge[:2] in graph.minor):
        link = graph.ids[edge.parent], graph.ids[edge.child]
        if link[0] not in boxes or link[1] not in boxes:
            continue
        edges[link] = {"from": link[0], "to": link[1], **_stroke(edge, heaviest)}
        if route := layout.routes.get(link):
            room = LABEL_ROOM if edge.label else SIGN_ROOM
            middle = _label_spot(route, room, [])
            if edge.label or edge.sign:
                crossing = [(point, (0.0, 0.0)) for other, line in lines.items() if other != link for point in line]
                middle = _label_spot(route, room, [*obstacles, *crossing])
                obstacles.append((middle, (2 * room[0], 2 * room[1])))
            edges[link] |= {**_path(route, layout), "middle": middle}
    return edges


def _stroke(edge: Edge, heaviest: float) -> Json:
    share = max(edge.weight, 0) / heaviest if heaviest > 0 else 0
    return {
        "width": round(1.1 + 3.4 * math.sqrt(share), 1),
        "dashes": bool(edge.reversible),
        "colour": TONE_COLOURS[edge.tone],
        "plain": edge.tone == "plain",
        "text": edge.label,
        "tooltip": edge.tooltip,
        "sign": edge.sign,
    }


def _path(route: Sequence[Point], layout: Layout) -> Json:
    """An SVG path through the route, which stops short for the arrowhead."""
    if layout.flow != "none":
        return _flowing_path(route, layout.flow == "downward")
    tip, stop = route[-1], _along(route[::-1], HEAD)
    points = [point for point in route if math.dist(point, tip) > HEAD] or [route[0]]
    angle = math.atan2(tip[1] - points[-1][1], tip[0] - points[-1][0])
    path = "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in (*points, stop))
    return {"path": path, "tip": [round(tip[0]), round(tip[1]), round(angle, 3)]}


def _flowing_path(route: Sequence[Point], downward: bool) -> Json:
    """It leaves and arrives along the flow."""
    axis = int(downward)
    sign = math.copysign(1, route[-1][axis] - route[0][axis])
    heading = (0, sign) if downward else (sign, 0)
    tip = route[-1]
    stop = (tip[0] - HEAD * heading[0], tip[1] - HEAD * heading[1])
    points = [*(point for point in route if (stop[axis] - point[axis]) * sign > 0), stop]
    path = "M{:.0f} {:.0f}".format(*points[0])
    for (x0, y0), (x1, y1) in pairwise(points):
        bend = (x0, (y0 + y1) / 2, x1, (y0 + y1) / 2) if downward else ((x0 + x1) / 2, y0, (x0 + x1) / 2, y1)
        path += "C" + " ".join(f"{value:.0f}" for value in (*bend, x1, y1))
    return {"path": path, "tip": [round(tip[0]), round(tip[1]), round(math.atan2(heading[1], heading[0]), 3)]}


def _label_spot(route: Sequence[Point], room: Point, boxes: Sequence[tuple[Point, Point]]) -> Point:
    """The place nearest the middle of the line that leaves a label clear of the boxes, each as (centre, size)."""
    length = _length(route) - HEAD
    spots = [_along(route, share * length) for share in LABEL_PLACES]

    def clear(spot: Point) -> bool:
        return all(any(abs(spot[i] - at[i]) >= size[i] / 2 + room[i] for i in (0, 1)) for at, size in boxes)

    return next(filter(clear, spots), spots[0])


def _dotted(route: Sequence[Point]) -> list[Point]:
    """Points along a route, too close for a sign to lie between them."""
    return [_along(route, distance) for distance in range(0, round(_length(route)), SIGN_ROOM[0])]


def _length(route: Sequence[Point]) -> float:
    return sum(math.dist(*step) for step in pairwise(route))


def _along(route: Sequence[Point], distance: float) -> Point:
    for start, end in pairwise(route):
        step = math.dist(start, end)
        if distance < step:
            share = distance / step
            return round(start[0] + share * (end[0] - start[0])), round(start[1] + share * (end[1] - start[1]))
        distance -= step
    return route[-1]


def _legend(graph: Graph, signs: set[int], left_out: int) -> list[Json]:
    roles = {node.role for node in graph.nodes}
    entries = [("box", ROLE_COLOURS[role], _(role)) for role in ROLES if role in roles and roles != {"other"}]
    entries += [("line", TONE_COLOURS[tone], meaning) for tone, meaning in graph.tones]
    if graph.width_means and graph.edges:
        entries.append(("wedge", TONE_COLOURS["plain"], graph.width_means))
    if any(edge.reversible for edge in graph.edges):
        entries.append(("dash", TONE_COLOURS["plain"], _("direction not settled")))
    entries += [(shape, colour, _(meaning)) for sign, (shape, colour, meaning) in SIGNS.items() if sign in signs]
    if left_out:
        text = ngettext("{count} more link is not drawn", "{count:,} more links are not drawn", left_out)
        entries.append(("dots", TONE_COLOURS["plain"], text))
    return [{"shape": shape, "colour": colour, "text": text} for shape, colour, text in entries]
