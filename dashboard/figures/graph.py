"""What a graph shows, apart from where and how it is drawn."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from dashboard.figures import colours

Pair = tuple[str, str]
Tone = Literal["plain", "faint", "blue", "orange", "green", "red", "purple"]

TONE_COLOURS: dict[Tone, str] = {
    "plain": "#77849A",
    "faint": "#8792A259",
    "blue": colours.BLUE,
    "orange": colours.ORANGE,
    "green": colours.GREEN,
    "red": colours.VERMILION,
    "purple": colours.INTERVENTION,
}


class Node(NamedTuple):
    name: str
    role: str = "other"
    states: tuple[str, ...] = ()  # Given only where belief bars are wanted.
    short_name: str = ""


class Edge(NamedTuple):
    parent: str
    child: str
    weight: float = 1.0  # In any unit: widths are relative to the largest.
    reversible: bool = False
    tone: Tone = "plain"
    label: str = ""
    tooltip: str = ""
    sign: int = 0  # 1 if the child rises with the parent, and -1 if it falls.
    numbers: tuple[tuple[str, float], ...] = ()  # For the CSV file, by column.


@dataclass(frozen=True)
class Graph:
    """It may have cycles, as a union of several networks does."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    width_means: str = ""  # For the legend, as are the meanings of the tones.
    tones: tuple[tuple[Tone, str], ...] = ()
    minor: frozenset[Pair] = frozenset()  # The edges that are drawn only on request.
    scales: "tuple[Graph, ...]" = ()  # The main edges of each scale of its run, which all share one layout.
    target: str | None = None  # Marked in exports.

    def with_short_names(self, short_names: Mapping[str, str]) -> "Graph":
        nodes = tuple(node._replace(short_name=short_names.get(node.name, "")) for node in self.nodes)
        return self if nodes == self.nodes else replace(self, nodes=nodes)

    def among(self, names: set[str]) -> "Graph":
        """The part that has only these nodes."""
        return replace(
            self,
            nodes=tuple(node for node in self.nodes if node.name in names),
            edges=tuple(edge for edge in self.edges if names.issuperset(edge[:2])),
            scales=tuple(scale.among(names) for scale in self.scales),
        )

    @cached_property
    def backbone(self) -> "Graph":
        return Graph(self.nodes, tuple(edge for edge in self.edges if edge[:2] not in self.minor))

    @property
    def drawings(self) -> "tuple[Graph, ...]":
        """All that its layout must serve."""
        return self.scales or (self.backbone,)

    @cached_property
    def shared(self) -> "Graph":
        """The edges of all the `drawings`. In each, the weights count as shares of their sum."""
        weights: Counter[Pair] = Counter()
        for drawing in self.drawings:
            total = sum(edge.weight for edge in drawing.edges) or 1
            weights.update({edge[:2]: edge.weight / total for edge in drawing.edges})
        return Graph(self.nodes, tuple(Edge(*pair, weight) for pair, weight in weights.items()))

    @cached_property
    def arrangements(self) -> dict[Any, Any]:
        """Filled by `graph_arrangement`."""
        return {}

    @cached_property
    def ids(self) -> dict[str, int]:
        return {node.name: index for index, node in enumerate(self.nodes)}

    @cached_property
    def has_bars(self) -> bool:
        return any(node.states for node in self.nodes)

    @cached_property
    def neighbours(self) -> dict[str, dict[str, float]]:
        """{name: {neighbour in either direction: the edge's weight}}."""
        linked: dict[str, dict[str, float]] = {name: {} for name in self.ids}
        for edge in self.edges:
            linked[edge.parent][edge.child] = linked[edge.child][edge.parent] = edge.weight
        return linked

    @cached_property
    def key_nodes(self) -> list[str]:
        """All the names, those with the most links first."""
        linked = self.neighbours
        return sorted(linked, key=lambda name: (-len(linked[name]), -sum(linked[name].values())))
