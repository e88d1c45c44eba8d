"""Learning again on resampled rows, and tallying the edges that come back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.model.graph import Arc, arcs
from engine.progress import Progress
from engine.structure.search import Search
from engine.workers import Task

REPLICATES = 200
THRESHOLD = 0.7
BETWEEN_LOOKS = 10  # Replicates. It is also the most in one task.
LARGE_CELLS = 1_000_000  # In a larger table each replicate is a task, so that all workers share the way to a look.


class Tally(NamedTuple):
    """How many graphs had parent → child, and in how many of them that direction was compelled."""

    parent: int
    child: int
    drawn: int
    compelled: int


class Link(NamedTuple):
    """Shares of the graphs. The pair is given in the direction that was drawn more often."""

    parent: int
    child: int
    confidence: float  # Linked, in either direction.
    forward: float  # Compelled as parent → child.
    backward: float  # Compelled the other way. The rest of the confidence was reversible.


@dataclass(frozen=True)
class Tallies:
    graphs: int
    edges: tuple[Tally, ...]
    stopped_early: bool = False  # Since the verdicts were settled.

    def links(self, names: Sequence[str]) -> list[Link]:
        """Every pair that was ever linked, by falling confidence. Names settle ties, so column order never does."""
        tallies = {tally[:2]: tally for tally in self.edges}
        links = []
        for (a, b), ahead in tallies.items():
            back = tallies.get((b, a), Tally(b, a, 0, 0))
            if (ahead.drawn, ahead.compelled, names[b]) > (back.drawn, back.compelled, names[a]):
                counts = ahead.drawn + back.drawn, ahead.compelled, back.compelled
                links.append(Link(a, b, *(count / self.graphs for count in counts)))
        return sorted(links, key=lambda link: (-link.confidence, names[link.parent], names[link.child]))

    def confidence(self) -> dict[frozenset[int], float]:
        linked: Counter[frozenset[int]] = Counter()
        for edge in self.edges:
            linked[frozenset(edge[:2])] += edge.drawn
        return {pair: times / self.graphs for pair, times in linked.items()}


def merge(batches: Iterable[Tallies]) -> Tallies:
    drawn: Counter[Arc] = Counter()
    compelled: Counter[Arc] = Counter()
    graphs = 0
    for batch in batches:
        graphs += batch.graphs
        for parent, child, times, fixed in batch.edges:
            drawn[parent, child] += times
            compelled[parent, child] += fixed
    return Tallies(graphs, tuple(Tally(*edge, drawn[edge], compelled[edge]) for edge in sorted(drawn)))


def tally(edges: Iterable[Arc], reversible: Sequence[Arc]) -> Tallies:
    open_edges = set(reversible)
    return Tallies(1, tuple(Tally(*edge, 1, edge not in open_edges) for edge in edges))


def resampling_tasks(
    step: str, search: Search, replicates: int, size: int | None = None, label: str = ""
) -> list[Task]:
    """Batches of replicates, whose results `merge` adds up. `size` is all the rows by default.

    `label` tells apart the checkpoints of searches that share a step.
    """
    each = 1 if search.problem.rows.codes.size > LARGE_CELLS else BETWEEN_LOOKS
    batches = [range(start, min(start + each, replicates)) for start in range(0, replicates, each)]
    return [Task(step, f"{label} {size} {batch}", _relearn, search, (batch, size)) for batch in batches]


def _relearn(search: Search, replicates: range, size: int | None, progress: Progress) -> Tallies:
    graphs = []
    for replicate in replicates:
        rng = np.random.default_rng([search.settings.seed, replicate, size or 0])
        structure = search.resampled(rng, size).quick(progress, replicate)
        graphs.append(tally(arcs(structure.parents), structure.reversible))
    return merge(graphs)
