"""Which edges last when the settings change a little, or when K2 is given another order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.blanks import completed
from engine.model.encoded import Encoded
from engine.model.graph import Arc, arcs, from_arcs
from engine.progress import Progress
from engine.settings import Resolved
from engine.settings.search import MAX_PARENTS
from engine.structure.distance import distance, marks
from engine.structure.result import random_order
from engine.structure.search import Search, Structure
from engine.text import _
from engine.workers import Task, digest

ORDERS = 20
SUBSETS = 5


@dataclass(frozen=True)
class Variant:
    """The graph under one changed setting, with variables numbered as in the run."""

    kind: str  # bins, parent limit, variables or order
    label: str
    edges: tuple[Arc, ...]
    reversible: tuple[Arc, ...]
    dropped: tuple[int, ...] = ()


def setting_tasks(scale: str, table: Encoded, settings: Resolved, rebinned: Mapping[int, Encoded]) -> list[Task]:
    """A task for one bin more and fewer, for one parent more and fewer, and for each fifth of the variables left out.

    `rebinned` holds the table by how many bins more it has.
    """
    step = _("Settings, {scale}", scale=scale)
    tasks = [
        Task(step, digest(other), _relearn, other, ("bins", _bins_label(settings, extra), settings, ()))
        for extra, other in rebinned.items()
        if other.variables != table.variables
    ]
    for kind, label, changed, dropped in _nearby(table, settings):
        tasks.append(Task(step, f"{label} {dropped}", _relearn, table, (kind, label, changed, dropped)))
    return tasks


def _bins_label(settings: Resolved, extra: int) -> str:
    if settings.binning == "adaptive":
        return "one bin more" if extra > 0 else "one bin fewer"
    return f"{settings.bins + extra} bins"


def _nearby(table: Encoded, settings: Resolved) -> Iterator[tuple[str, str, Resolved, tuple[int, ...]]]:
    count, limit = len(table.names), settings.max_parents
    needed = max(Counter(child for _, child in set(settings.required)).values(), default=1)
    for parents in (limit - 1, limit + 1):
        if needed <= parents <= min(MAX_PARENTS, count - 1):
            yield "parent limit", f"at most {parents} parents", settings.but(max_parents=parents), ()
    if count > 3:
        shuffled = np.random.default_rng(settings.seed).permutation(table.by_name)
        for number, part in enumerate(np.array_split(shuffled, min(SUBSETS, count)), start=1):
            yield "variables", f"subset {number}", settings, tuple(sorted(part.tolist()))


def order_tasks(scale: str, table: Encoded, settings: Resolved, orders: int = ORDERS) -> list[Task]:
    names = sorted(table.names)
    required = from_arcs(len(names), {(names.index(a), names.index(b)) for a, b in settings.required})
    tasks = []
    for number in range(1, orders + 1):
        order = random_order(required, np.random.default_rng([settings.seed, number]))
        shuffled = settings.but(algorithm="k2", further_links=False, order=tuple(names[variable] for variable in order))
        tasks.append(
            Task(
                _("K2, {scale}", scale=scale), str(number), _relearn, table, ("order", f"order {number}", shuffled, ())
            )
        )
    return tasks


def opinion_tasks(scale: str, table: Encoded, settings: Resolved) -> list[Task]:
    """One task, for PC's graph of the same rows."""
    pc = settings.but(algorithm="pc", further_links=False, min_gain_share=0)
    return [Task(_("PC, {scale}", scale=scale), "", _relearn, table, ("algorithm", "PC", pc, ()))]


def _relearn(
    table: Encoded, kind: str, label: str, settings: Resolved, dropped: tuple[int, ...], progress: Progress
) -> Variant:
    kept = [variable for variable in range(len(table.names)) if variable not in dropped]
    subset = completed(table, settings.seed, progress)
    if dropped:  # The table itself may have a screen already.
        subset = subset.select(kept)
    found: Structure = Search(subset, settings.about(subset.names)).quick(progress)
    edges, reversible = (tuple((kept[a], kept[b]) for a, b in own) for own in (arcs(found.parents), found.reversible))
    return Variant(kind, label, edges, reversible, dropped)


def link_shares(variants: Sequence[Variant]) -> dict[frozenset[int], float]:
    """For each pair that was ever linked, its share of the variants that kept both variables."""
    linked = Counter(frozenset(edge) for variant in variants for edge in variant.edges)
    return {
        pair: times / sum(pair.isdisjoint(variant.dropped) for variant in variants) for pair, times in linked.items()
    }


def pairwise_distances(variants: Sequence[Variant]) -> list[int]:
    """The SHD between the equivalence classes of every two variants."""
    classes = [marks(variant.edges, variant.reversible) for variant in variants]
    return [distance(first, second).shd for first, second in combinations(classes, 2)]
