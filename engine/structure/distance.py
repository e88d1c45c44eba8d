"""How far apart two graphs are, edge by edge."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple, TypeVar

Node = TypeVar("Node", bound=Hashable)


class Distance(NamedTuple):
    """Counts of linked pairs, taking the first graph as the reference."""

    same: int
    turned: int  # Linked in both, but not with the same direction.
    missing: int
    extra: int

    @property
    def shd(self) -> int:
        """The structural Hamming distance."""
        return self.turned + self.missing + self.extra

    @property
    def precision(self) -> float:
        """The share of the second graph's links that the first has, whatever their direction."""
        found = self.same + self.turned
        return found / (found + self.extra) if found + self.extra else 1.0

    @property
    def recall(self) -> float:
        found = self.same + self.turned
        return found / (found + self.missing) if found + self.missing else 1.0


def marks(
    edges: Iterable[tuple[Node, Node]], reversible: Iterable[tuple[Node, Node]] = ()
) -> dict[frozenset[Node], Node | None]:
    """For each linked pair, the end that the arrow points at; None where the direction is open."""
    open_edges = set(reversible)
    return {frozenset(edge): None if edge in open_edges else edge[1] for edge in edges}


def distance(reference: dict[frozenset[Node], Node | None], other: dict[frozenset[Node], Node | None]) -> Distance:
    """Compare two sets of `marks`: of graphs or, if made with the reversible edges, of equivalence classes."""
    shared = reference.keys() & other.keys()
    same = sum(reference[pair] == other[pair] for pair in shared)
    return Distance(same, len(shared) - same, len(reference) - len(shared), len(other) - len(shared))
