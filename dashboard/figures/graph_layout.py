"""The layered layout: boxes in layers, with edges routed between them.

fast-sugiyama chooses each node's layer and its order there. It takes all nodes to be of one size, so the spacing is
done here. A point is (along the flow, across it) until the last step turns it into (x, y).
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import networkx
from fast_sugiyama import from_edges
from scipy.optimize import isotonic_regression

Point = tuple[float, float]
Link = tuple[int, int]

LAYER_GAP = 52
LEAST_LAYER_GAP = 28
NODE_GAP = 16
PART_GAP = 30
PORT_GAP = 17
LANE = (0.0, -6.0)  # The size of a point where an edge crosses a layer: lanes pack closer than boxes.
FILL = 0.85
MOST_STRETCH = 1.6
SWEEPS = 12
MOST_ROUTED = 1500


class Layout(NamedTuple):
    centres: dict[int, Point]
    routes: dict[Link, list[Point]]
    size: Point
    flow: Literal["rightward", "downward", "none"] = "rightward"

    def zoom(self, frame: Point) -> float:
        """The scale at which it fits the frame."""
        return min(room / max(extent, 1) for room, extent in zip(frame, self.size, strict=True))


class Part(NamedTuple):
    """A connected piece of the graph. A lane, where an edge crosses a layer, has a negative id."""

    layers: list[list[int]]
    chains: dict[Link, list[int]]  # Each edge's nodes and lanes, from the earlier layer to the later.


def layered(sizes: Mapping[int, Point], links: Sequence[Link], frame: Point) -> Layout:
    """Lay out boxes of these (width, height), left to right or top down, whichever can be shown larger."""
    parts = list(_parts(sizes, links))
    turned = {node: (height, width) for node, (width, height) in sizes.items()}
    # A piece that is most of the graph spreads out to the frame's shape. Small pieces stay compact, to pack well.
    shapes = [frame[1] / frame[0] if sum(map(len, part.layers)) > 0.7 * len(sizes) else None for part in parts]
    shaped = list(zip(parts, shapes, strict=True))
    rightward = _pack([_place(part, sizes, shape, frame[0]) for part, shape in shaped], frame)
    downward = _pack([_turn(_place(part, turned, shape and 1 / shape, frame[1])) for part, shape in shaped], frame)
    return max(rightward, downward._replace(flow="downward"), key=lambda layout: min(layout.zoom(frame), 1.1))


def _parts(sizes: Mapping[int, Point], links: Sequence[Link]) -> Iterator[Part]:
    # One piece at a time: given several, fast-sugiyama numbers the lanes of one like the nodes of another.
    whole = networkx.Graph(list(links))
    whole.add_nodes_from(sizes)
    for piece in sorted(networkx.connected_components(whole), key=min):
        own = {link for link in links if link[0] in piece}
        yield _order(sorted(piece), own) if own else Part([list(piece)], {})


def _order(nodes: Sequence[int], links: set[Link]) -> Part:
    once = sorted((a, b) for a, b in links if a < b or (b, a) not in links)
    number = {node: index for index, node in enumerate(nodes)}
    numbered = [(number[a], number[b]) for a, b in once]
    [(spots, _, _, steps)] = from_edges(numbered, dummy_vertices=len(once) <= MOST_ROUTED, check_layout=False)

    def node_of(index: int | str) -> int:
        return nodes[int(index)] if int(index) < len(nodes) else -int(index)

    by_height = defaultdict(list)
    for index, (_, y) in sorted(spots, key=lambda spot: (-spot[1][1], spot[1][0])):
        by_height[y].append(node_of(index))
    layers = list(by_height.values())
    return Part(layers, _chains(layers, sorted((node_of(a), node_of(b)) for a, b in steps or numbered), links))


def _chains(layers: list[list[int]], pieces: Sequence[Link], links: set[Link]) -> dict[Link, list[int]]:
    depth = {node: index for index, layer in enumerate(layers) for node in layer}
    steps = [(a, b) if depth[a] < depth[b] else (b, a) for a, b in pieces]
    after = {a: b for a, b in steps if a < 0}
    chains = {}
    for chain in ([a, b] for a, b in steps if a >= 0):
        while chain[-1] < 0:
            chain.append(after[chain[-1]])
        chains.update({link: chain for link in [(chain[0], chain[-1]), (chain[-1], chain[0])] if link in links})
    return chains


def _place(part: Part, sizes: Mapping[int, Point], shape: float | None, room: float) -> Layout:
    """`shape` is the breadth to aim at, as a share of the length along the flow. Layers close up to fit `room`."""
    size = {node: sizes.get(node, LANE) for layer in part.layers for node in layer}
    depths = [max(size[node][0] for node in layer) for layer in part.layers]
    across = _straighten(part, size)
    gap = min(max((room - sum(depths)) / len(depths), LEAST_LAYER_GAP), LAYER_GAP)
    length = sum(depths) + gap * (len(depths) - 1)
    if shape:
        breadth = max(across[node] + size[node][1] / 2 for node in size)
        stretch = min(max(FILL * shape * length / breadth, 1), MOST_STRETCH)
        across = {node: position * stretch for node, position in across.items()}
        gap += min(max(FILL * breadth / shape - length, 0) / len(depths), 6 * max(map(len, part.layers)))
    first = min(across[node] - size[node][1] / 2 for node in size)
    across = {node: position - first for node, position in across.items()}
    band: dict[int, Point] = {}
    end = -gap
    for layer, depth in zip(part.layers, depths, strict=True):
        band.update(dict.fromkeys(layer, (end + gap, end + gap + depth)))
        end += gap + depth
    centres = {node: (sum(band[node]) / 2, across[node]) for node in size if node in sizes}
    exits, entries = _ports(part, size, across, 0, 1), _ports(part, size, across, -1, -2)
    routes = {}
    for link, (first, *lanes, last) in part.chains.items():
        route = [(centres[first][0] + size[first][0] / 2, exits[link]), (band[first][1], exits[link])]
        route += [(edge, across[lane]) for lane in lanes for edge in band[lane]]
        route += [(band[last][0], entries[link]), (centres[last][0] - size[last][0] / 2, entries[link])]
        routes[link] = list(dict.fromkeys(route if link[0] == first else reversed(route)))
    return Layout(centres, routes, (end, max(across[node] + size[node][1] / 2 for node in size)))


def _straighten(part: Part, size: Mapping[int, Point]) -> dict[int, float]:
    """Positions across the flow: each node near its neighbours, within little more than the fullest layer."""
    linked = defaultdict(list)
    for a, b in (step for chain in part.chains.values() for step in pairwise(chain)):
        linked[a].append(b)
        linked[b].append(a)
    ends = [list(accumulate(size[node][1] + NODE_GAP for node in layer)) for layer in part.layers]
    breadth = 1.1 * max(layer_ends[-1] for layer_ends in ends)
    packed, slack = {}, {}
    for layer, layer_ends in zip(part.layers, ends, strict=True):
        for node, end in zip(layer, layer_ends, strict=True):
            packed[node], slack[node] = end - NODE_GAP - size[node][1] / 2, breadth - layer_ends[-1]
    across = {node: packed[node] + slack[node] / 2 for node in packed}
    for layer in (part.layers + part.layers[::-1]) * (SWEEPS // 2) if linked else []:
        wishes = [sum(across[other] for other in linked[node]) / len(linked[node]) - packed[node] for node in layer]
        # The nearest shifts that never fall along the layer, which keeps packed boxes apart.
        for node, shift in zip(layer, isotonic_regression(wishes).x.tolist(), strict=True):
            across[node] = packed[node] + min(max(shift, 0), slack[node])
    return across


def _ports(
    part: Part, size: Mapping[int, Point], across: Mapping[int, float], end: int, next_to_end: int
) -> dict[Link, float]:
    """Where edges meet one side of their boxes: fanned out, in the order that keeps them from crossing."""
    meeting = defaultdict(list)
    for link, chain in sorted(part.chains.items(), key=lambda item: across[item[1][next_to_end]]):
        meeting[chain[end]].append(link)
    return {
        link: across[node] + (index - (len(links) - 1) / 2) * min(PORT_GAP, size[node][1] * 0.85 / len(links))
        for node, links in meeting.items()
        for index, link in enumerate(links)
    }


def _turn(layout: Layout) -> Layout:
    return Layout(
        {node: (y, x) for node, (x, y) in layout.centres.items()},
        {link: [(y, x) for x, y in route] for link, route in layout.routes.items()},
        (layout.size[1], layout.size[0]),
    )


def _pack(parts: Sequence[Layout], frame: Point) -> Layout:
    """Put the pieces on shelves, largest first, at the shelf width that fits the frame best."""
    parts = sorted(parts, key=lambda part: (-len(part.centres), -part.size[1]))
    widest = max((part.size[0] for part in parts), default=1)
    corners, size = min(
        (_shelve(parts, widest * 1.15**step) for step in range(24)),
        key=lambda shelved: max(shelved[1][0] / frame[0], shelved[1][1] / frame[1]),
    )
    whole = Layout({}, {}, size)
    for part, (left, top) in zip(parts, corners, strict=True):
        whole.centres.update({node: (x + left, y + top) for node, (x, y) in part.centres.items()})
        whole.routes.update({link: [(x + left, y + top) for x, y in route] for link, route in part.routes.items()})
    return whole


def _shelve(parts: Sequence[Layout], room: float) -> tuple[list[Point], Point]:
    """Each piece's corner, and the size of it all. Small pieces stack up beside a tall one."""
    corners: list[Point] = []
    left = top = shelf_top = right = bottom = shelf_right = 0.0
    for width, height in (part.size for part in parts):
        if corners and (top + height > bottom or left + width > room):
            left, top = shelf_right + PART_GAP, shelf_top
            if left + width > room:
                left, shelf_right, top, shelf_top = 0, 0, bottom + PART_GAP, bottom + PART_GAP
        corners.append((left, top))
        shelf_right, bottom = max(shelf_right, left + width), max(bottom, top + height)
        right, top = max(right, shelf_right), top + height + NODE_GAP
    return corners, (right, bottom)
