"""Which variables are drawn, and where. All the scales of a run get one arrangement, and findings do not change it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dashboard.figures.graph import Graph
from dashboard.figures.graph_boxes import DOT, TEXT_SIZE, Box, box_of
from dashboard.figures.graph_layout import Layout, Link, Point, layered
from dashboard.figures.graph_routes import routed
from dashboard.figures.graph_spread import overlapping, spread
from dashboard.figures.graph_views import AS_FIT, Display, as_drawn, candidates

LEAST_TEXT = 11.1  # Pixels on the screen.
LEAST_ZOOM = LEAST_TEXT / TEXT_SIZE
PLANNED_ZOOM = 0.82  # It leaves some slack for a frame that is smaller than expected.
LARGEST_ZOOM = 1.15
MOST_SPREAD = 45  # Variables.
MOST_SPREAD_LINKS = 250
BERTH = 38  # What a box needs beyond its own width and height.
LINK_ROOM = 2000  # Square pixels.
SPARSE = 0.45  # A graph that takes less of its frame than this is drawn larger.
FULL = 0.66  # The share of a frame that boxes and links may take,
CROWDED = 0.8  # and the share if that shows the whole graph.


class Arrangement(NamedTuple):
    boxes: dict[int, Box]  # By index in the graph's nodes, the most relevant first.
    layout: Layout


def opening_display(graph: Graph, wanted: Display) -> Display:
    """The whole graph if it would be readable, and otherwise a neighbourhood."""
    if len(graph.nodes) <= MOST_SPREAD:
        roomy = _needed(graph, _boxes(graph, list(graph.ids), wanted), wanted.room) <= CROWDED
        if roomy and arrange(graph, wanted).layout.zoom(wanted.room) >= LEAST_ZOOM:
            return wanted
    # A neighbourhood of one node shows nothing: look around the best linked node instead.
    centre = wanted.centre if graph.shared.neighbours.get(wanted.centre or "") else None
    return wanted._replace(view="neighbourhood", centre=centre, cap=AS_FIT)


def visible(graph: Graph, display: Display) -> list[str]:
    return [graph.nodes[index].name for index in arrange(graph, display).boxes]


def arrange(graph: Graph, display: Display) -> Arrangement:
    """A graph keeps its arrangements, as each is asked for several times."""
    if display not in graph.arrangements:
        graph.arrangements[display] = _arrange(graph, display)
    arrangement: Arrangement = graph.arrangements[display]
    return arrangement


def _arrange(graph: Graph, display: Display) -> Arrangement:
    names = candidates(graph, display)[: display.cap or MOST_SPREAD]
    boxes = _boxes(graph, names, display)
    if display.cap != AS_FIT:
        return _placed(graph, boxes, display)
    for count in range(len(names), 1, -1):
        first = dict(list(boxes.items())[:count])
        if _needed(graph, first, display.room) <= (CROWDED if count == len(graph.nodes) else FULL):
            arrangement = _placed(graph, first, display)
            if arrangement.layout.zoom(display.room) >= LEAST_ZOOM:
                return arrangement
    return _placed(graph, dict(list(boxes.items())[:1]), display)


def _planned(room: Point) -> Point:
    return room[0] / PLANNED_ZOOM, room[1] / PLANNED_ZOOM


def _boxes(graph: Graph, names: Sequence[str], display: Display) -> dict[int, Box]:
    """A box is as large as its variable needs at any scale."""
    labelled = max(8, len(names) // 10) if display.labels == "few" else len(names)
    boxes = dict.fromkeys((graph.ids[name] for name in names), DOT)
    bars = display.labels == "bars"
    for index in list(boxes)[:labelled]:
        node = graph.nodes[index]
        box = box_of(node, bars)
        others = {scale.nodes[scale.ids[node.name]].states for scale in graph.scales} - {node.states}
        sizes = [box.size, *(box_of(node._replace(states=states), bars).size for states in others)]
        boxes[index] = box._replace(size=(max(size[0] for size in sizes), max(size[1] for size in sizes)))
    return boxes


def _links(graph: Graph, drawing: Graph, boxes: dict[int, Box]) -> list[Link]:
    links = ((graph.ids[edge.parent], graph.ids[edge.child]) for edge in drawing.edges)
    return [link for link in links if link[0] in boxes and link[1] in boxes]


def _needed(graph: Graph, boxes: dict[int, Box], room: Point) -> float:
    """The share of the room that these boxes and their links take."""
    links = max(len(_links(graph, drawing, boxes)) for drawing in graph.drawings)
    area = sum((box.size[0] + BERTH) * (box.size[1] + BERTH) for box in boxes.values()) + LINK_ROOM * links
    return area / math.prod(_planned(room))


def _placed(graph: Graph, boxes: dict[int, Box], display: Display) -> Arrangement:
    boxes_by_name = dict(sorted(boxes.items(), key=lambda item: graph.nodes[item[0]].name))
    drawn = _links(graph, as_drawn(graph, display), boxes)
    if display.layout == "spread" and 1 < len(boxes) <= MOST_SPREAD and len(drawn) <= MOST_SPREAD_LINKS:
        width, height = _planned(display.room)
        stretch = _stretch(_needed(graph, boxes, display.room))
        for growth in (stretch, 1.2 * stretch):
            frame = width * growth, height * growth
            if centres := _spread(graph, boxes_by_name, frame):
                return _with_routes(graph, boxes, centres, frame)
    sizes = {index: box.size for index, box in boxes_by_name.items()}
    return Arrangement(boxes, layered(sizes, sorted({*drawn, *_links(graph, graph.shared, boxes)}), display.room))


def _stretch(needed: float) -> float:
    """How much larger than planned to make a frame, of which boxes and links need this share."""
    if needed > CROWDED:
        return math.sqrt(needed / FULL)
    return min(max(math.sqrt(needed / SPARSE), PLANNED_ZOOM / LARGEST_ZOOM), 1)


def _spread(graph: Graph, boxes: dict[int, Box], frame: Point) -> dict[int, Point] | None:
    """Only the main links decide the places, so the boxes stay when the others are brought in."""
    sizes = tuple(box.size for box in boxes.values())
    number = {index: position for position, index in enumerate(boxes)}
    drawings = tuple(
        tuple(sorted((number[a], number[b]) for a, b in _links(graph, drawing, boxes))) for drawing in graph.drawings
    )
    centres = spread(sizes, drawings, frame)
    return None if overlapping(sizes, centres) else dict(zip(boxes, centres, strict=True))


def _with_routes(graph: Graph, boxes: dict[int, Box], centres: dict[int, Point], frame: Point) -> Arrangement:
    """A box with fewer states here than at another scale is cut short, and its top stays."""
    cut = {index: box.without_spare_rows() for index, box in boxes.items()}
    centres = {index: (x, y - (boxes[index].size[1] - cut[index].size[1]) / 2) for index, (x, y) in centres.items()}
    main = _links(graph, graph.backbone, boxes)
    minor = [link for link in _links(graph, graph, boxes) if link not in main][:MOST_SPREAD_LINKS]
    routes = routed({index: box.size for index, box in cut.items()}, centres, main, minor, frame)
    return Arrangement(cut, Layout(centres, routes, frame, flow="none"))
