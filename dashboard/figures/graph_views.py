"""Which part of a graph to show."""

from dataclasses import replace
from typing import Literal, NamedTuple

from dashboard.figures.graph import Graph, Pair

View = Literal["whole", "neighbourhood", "blanket", "key"]
Labels = Literal["bars", "names", "few"]

AS_FIT = 0  # The cap that shows as many nodes as stay readable.
LAPTOP = (930, 440)  # The pixels that a graph has on a screen of 1366 x 768, less its margins.
CAPS = (12, 20, 35, 60, 100, 200, 400, 600)


class Display(NamedTuple):
    view: View = "whole"
    centre: str | None = None  # The node whose neighbourhood or blanket is shown.
    cap: int = CAPS[-1]
    layout: Literal["spread", "layered", "force"] = "spread"
    labels: Labels = "bars"
    links: Literal["main", "all"] = "main"
    also: tuple[str, ...] = ()  # Nodes that are drawn whatever the cap, with their way to the centre.
    room: tuple[int, int] = LAPTOP


def usual_cap(view: View) -> int:
    return CAPS[-1] if view in ("whole", "blanket") else AS_FIT


def as_drawn(graph: Graph, display: Display) -> Graph:
    """The graph without the minor links that the display leaves out. A Markov blanket keeps those that make it."""
    if display.links == "all" or not graph.minor:
        return graph
    kept = _blanket_links(graph, _centre(graph, display)) if display.view == "blanket" else set()
    left_out = graph.minor - kept
    return replace(graph, edges=tuple(edge for edge in graph.edges if edge[:2] not in left_out), minor=frozenset())


def candidates(graph: Graph, display: Display) -> list[str]:
    """The names that the view would draw if it had no cap, the most relevant first."""
    if not graph.nodes:
        return []
    centre, shared = _centre(graph, display), graph.shared
    if display.view == "blanket":
        blanket = {name for pair in _blanket_links(graph, centre) for name in pair}
        return [name for name in _by_distance(graph, centre) if name == centre or name in blanket]
    ways = _by_distance(shared, centre)
    names = [centre, *(name for name in display.also if name in graph.ids)]
    for name in names[1:]:
        while name := ways.get(name, ""):
            names.append(name)
    return list(dict.fromkeys([*names, *(ways if display.view == "neighbourhood" else shared.key_nodes)]))


def _centre(graph: Graph, display: Display) -> str:
    return display.centre if display.centre in graph.ids else graph.shared.key_nodes[0]


def _blanket_links(graph: Graph, centre: str) -> set[Pair]:
    children = {edge.child for edge in graph.edges if edge.parent == centre}
    return {edge[:2] for edge in graph.edges if edge.child == centre or edge.child in children}


def _by_distance(graph: Graph, centre: str) -> dict[str, str]:
    """The nodes that `centre` is connected to, each with the next on the way back.

    The nearest come first, and among equals the most strongly linked.
    """
    ways, ring = {centre: ""}, [centre]
    while ring:
        links = [(weight, name, way) for way in ring for name, weight in graph.neighbours[way].items()]
        ring = []
        for _weight, name, way in sorted(links, key=lambda link: -link[0]):
            if name not in ways:
                ways[name] = way
                ring.append(name)
    return ways
