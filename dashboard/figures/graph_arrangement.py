"""Which variables are drawn, and where. All the scales of a run get one arrangement, and findings do not change it."""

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
    if len(arrange(graph, wanted._replace(cap=AS_FIT)).boxes) == len(graph.nodes):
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
        return Arrangement(boxes, _layout(graph, boxes, display))
    frame = _planned(display.room)
    for count in range(len(names), 1, -1):
        first = dict(list(boxes.items())[:count])
        if _area(graph, first) <= (CROWDED if count == len(graph.nodes) else FULL) * frame[0] * frame[1]:
            layout = _layout(graph, first, display)
            if layout.zoom(display.room) >= LEAST_ZOOM:
                return Arrangement(first, layout)
    first = dict(list(boxes.items())[:1])
    return Arrangement(first, _layout(graph, first, display))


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


def _area(graph: Graph, boxes: dict[int, Box]) -> float:
    links = max(len(_links(graph, drawing, boxes)) for drawing in graph.drawings)
    return sum((box.size[0] + BERTH) * (box.size[1] + BERTH) for box in boxes.values()) + LINK_ROOM * links


def _layout(graph: Graph, boxes: dict[int, Box], display: Display) -> Layout:
    sizes = {index: boxes[index].size for index in sorted(boxes, key=lambda index: graph.nodes[index].name)}
    drawn = _links(graph, as_drawn(graph, display), boxes)
    if display.layout == "spread" and 1 < len(boxes) <= MOST_SPREAD and len(drawn) <= MOST_SPREAD_LINKS:
        width, height = _planned(display.room)
        needed = _area(graph, boxes) / (width * height)
        stretch = 1.0
        if needed > CROWDED:
            stretch = (needed / FULL) ** 0.5
        elif needed < SPARSE:
            stretch = max((needed / SPARSE) ** 0.5, PLANNED_ZOOM / LARGEST_ZOOM)
        for growth in (stretch, 1.2 * stretch):
            if layout := _spread(graph, boxes, display, (width * growth, height * growth)):
                return layout
    return layered(sizes, sorted({*drawn, *_links(graph, graph.shared, boxes)}), display.room)


def _spread(graph: Graph, boxes: dict[int, Box], display: Display, frame: Point) -> Layout | None:
    """Only the main links decide the places, so the boxes stay when the others are brought in."""
    sizes = {index: boxes[index].size for index in sorted(boxes, key=lambda index: graph.nodes[index].name)}
    number = {index: position for position, index in enumerate(sizes)}
    drawings = tuple(
        tuple(sorted((number[a], number[b]) for a, b in _links(graph, drawing, boxes))) for drawing in graph.drawings
    )
    spots = spread(tuple(sizes.values()), drawings, frame)
    if overlapping(list(sizes.values()), spots):
        return None
    centres = dict(zip(sizes, spots, strict=True))
    main = _links(graph, graph.backbone, boxes)
    minor = [link for link in _links(graph, graph, boxes) if link not in main][:MOST_SPREAD_LINKS]
    return Layout(centres, routed(sizes, centres, main, minor, frame), frame, flow="none")
