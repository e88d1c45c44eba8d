"""The difference between any two networks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.inference.network import Network, expect_network
from engine.libraries import pd
from engine.structure.distance import Distance, distance, marks
from engine.structure.equivalence import reversible_edges

Edge = tuple[str, str]
Status = Literal["same", "turned", "missing", "extra"]


class Change(NamedTuple):
    """One linked pair, directed as in the second network unless it is `missing` there."""

    parent: str
    child: str
    status: Status  # Between equivalence classes: a reversible edge that merely points the other way is the same.
    reversible: bool


@dataclass(frozen=True)
class Comparison:
    """The second network against the first, over the variables that they share."""

    variables: tuple[str, ...]
    changes: tuple[Change, ...]
    graphs: Distance
    classes: Distance

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.changes, columns=list(Change._fields))


def compare(first: Network, second: Network) -> Comparison:
    """How the second network differs from the first, over the variables that they share.

    Example:
        print(engine.compare(run.network("4km"), run.network("8km")).classes.shd)
    """
    expect_network(first)
    expect_network(second)
    others = set(second.names)
    shared = tuple(name for name in first.names if name in others)
    return compare_edges(shared, first.edges, _open_edges(first), second.edges, _open_edges(second))


def compare_edges(
    variables: tuple[str, ...],
    first: Iterable[Edge],
    first_open: set[Edge],
    second: Iterable[Edge],
    second_open: set[Edge],
) -> Comparison:
    known = set(variables)
    old, new = ([edge for edge in edges if known.issuperset(edge)] for edges in (first, second))
    before, after = marks(old, first_open), marks(new, second_open)
    changes = []
    for edge in new:
        pair = frozenset(edge)
        status: Status = "extra" if pair not in before else "same" if before[pair] == after[pair] else "turned"
        changes.append(Change(*edge, status, edge in second_open))
    changes += [Change(*edge, "missing", edge in first_open) for edge in old if frozenset(edge) not in after]
    return Comparison(variables, tuple(changes), distance(marks(old), marks(new)), distance(before, after))


def _open_edges(network: Network) -> set[Edge]:
    if network.estimation:
        return network.reversible_edges
    # A network from a file has no marks, but data drawn from it could settle no more than its class does.
    return {(network.names[a], network.names[b]) for a, b in reversible_edges(network.parents)}
