"""Keeping chance likeness out of a search: which pairs are barred, and which links of a graph stand."""

import copy
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Self
from weakref import WeakValueDictionary

import numpy as np

from engine.autocorrelation.evidence import Evidence, Resample, design_effects, weigh
from engine.autocorrelation.lineup import Positions
from engine.autocorrelation.neighbours import Flags, Neighbours, find_neighbours
from engine.model.autocorrelation import FEW_BLOCKS, Autocorrelation, LookAlike, Way, WeighedLink
from engine.model.encoded import Encoded
from engine.model.graph import Parents, arcs, topological_order
from engine.model.places import Floats

PAIR_RATE = 0.1  # The false discovery rate among the pairs that the search may link,
LINK_RATE = 0.03  # and among the links that stand.
PASSING, STRONG = 0.05, 0.5
MOST_THIRDS = 3
REMEMBERED = 1 << 17  # Tests times their blocks: about 100 MB.
LOOK_ALIKE = 0.2  # The least correlation that is worth a mention,
LOOK_ALIKES = 100  # and the most pairs.


class Screen:
    """Variables are numbered by name. Threads may share it, and its resamples share what it has worked out."""

    def __init__(self, neighbours: Neighbours) -> None:
        self.neighbours, count = neighbours, len(neighbours.smooth)
        self._pairs = count * (count - 1) / 2
        self._labelled: Flags = np.logical_or.outer(neighbours.labels, neighbours.labels)
        self._draws: Floats | None = None
        self._whole_share, self._local_share = np.ones((count, count)), 1.0
        self._smooth = smooth = tuple(np.flatnonzero(neighbours.smooth).tolist())
        self._by_pair = {
            first: (later, weigh(neighbours, first, (), later))
            for place, first in enumerate(smooth)
            if (later := smooth[place + 1 :])
        }
        self._remember()

    def _remember(self) -> None:
        blocks = len(self.neighbours.ways[0].sample_cuts) - 1
        self._weigh = lru_cache(maxsize=REMEMBERED // blocks)(partial(weigh, self.neighbours))
        self._known: dict[tuple[int, int, tuple[int, ...]], float] = {}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("_weigh", "_known")}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._remember()

    @cached_property
    def effective_rows(self) -> Floats:
        """For each pair of variables, with no other allowed for."""
        rows = np.full(self._whole_share.shape, float(self.neighbours.cases))
        for first, (later, evidence) in self._by_pair.items():
            rows[first, later] = rows[later, first] = self._effective_rows(evidence)
        return rows

    def barred(self) -> Flags:
        """The pairs that go together no more than chance would have them."""
        p_values = self._pair_p_values()
        ascending = np.sort(p_values[np.triu(p_values > 0)])
        levels = PAIR_RATE * np.arange(1, len(ascending) + 1) / max(len(ascending), 1)
        return np.asarray((p_values > levels[ascending <= levels].max(initial=0)) & ~self._labelled)

    def p_values(self, child: int, parents: Sequence[int], resampled: bool = True) -> Floats:
        """For a link of the child with each variable, given the parents. It is 0 where there is no need to ask."""
        p_values = np.zeros(len(self.neighbours.smooth))
        others = tuple(other for other in self._smooth if other != child and other not in parents)
        if self.neighbours.smooth[child] and others:
            evidence = self._weigh(child, tuple(sorted(parents)), others)
            p_values[list(others)] = self._p_values(evidence, child, others, resampled)
        return p_values

    def trusted(self, parents: Parents, addable: Flags) -> Flags:
        """The pairs that may be linked without proof. `addable` is by [child, parent].

        Usually they are only those with a label. But a table may be dense with proven links: the graph has one for
        each variable, and far more of those that could be added pass than chance would let through. What the few
        effective rows cannot prove is then probably real too, and helps to predict held-out blocks. Any two variables
        that each have a proven link, or go strongly with another, may then be linked.
        """
        if len(arcs(parents)) < len(parents) or not self._many_pass(parents, addable):
            return self._labelled
        proven = np.zeros(len(parents), np.bool_)
        proven[[end for edge in arcs(parents) for end in edge]] = True
        for first, (later, evidence) in self._by_pair.items():
            if strong := np.compress(np.abs(evidence.correlation) >= STRONG, later).tolist():
                proven[[first, *strong]] = True
        return np.outer(proven, proven) | self._labelled

    def _many_pass(self, parents: Parents, addable: Flags) -> bool:
        """It is asked of the table itself, since a resample has chance in it twice over."""
        addable = addable & (self._pair_p_values(resampled=False) > 0)
        lacking = PASSING * addable.sum() + np.sqrt(addable.sum())
        for child in np.argsort(list(map(len, parents)), kind="stable").tolist():
            p_values = self.p_values(child, parents[child], resampled=False)[addable[child]]
            lacking -= np.count_nonzero((p_values > 0) & (p_values < PASSING))
            if lacking < 0:
                return True
        return False

    def level(self, links: int) -> float:
        """Benjamini and Hochberg's threshold, if so many links stand."""
        return LINK_RATE * max(links, 1) / self._pairs

    def prune(self, parents: Parents, required: Flags) -> Parents:
        """Drop the weakest link until all stand. `required` is by [child, parent]."""
        kept = [tuple(family) for family in parents]

        def weakest(child: int) -> tuple[float, int]:
            free = [parent for parent in kept[child] if not required[child, parent]]
            return max(((self._link_p_value(parent, child, kept), parent) for parent in free), default=(0.0, -1))

        doubts = [weakest(child) for child in range(len(kept))]
        while max(doubts)[0] > self.level(sum(map(len, kept))):
            child = doubts.index(max(doubts))
            changed = [child, *kept[child]]
            kept[child] = tuple(parent for parent in kept[child] if parent != doubts[child][1])
            for variable in changed:
                doubts[variable] = weakest(variable)
        return kept

    def resampled(self, rng: np.random.Generator, share: float, match: Floats | None) -> tuple[Self, Positions | None]:
        """The screen of a resample of blocks, and its rows. They are None if there are too few blocks to draw.

        The resample has a `share` of the rows. `match` may give the effective rows that each pair is to have in it.
        """
        way = self.neighbours.ways[0]
        count = len(way.sample_cuts) - 1
        times = rng.multinomial(count, np.full(count, 1 / count))
        twin = copy.copy(self)
        twin._weigh, twin._draws, twin._local_share = self._weigh, times.astype(np.float64), share
        twin._whole_share = np.full(self._whole_share.shape, share)
        if match is not None:
            twin._whole_share = (match / self.effective_rows).clip(max=1)
        if len(way.block_cuts) - 1 <= FEW_BLOCKS:
            return twin, None
        rows = way.whole.order.repeat(times.repeat(np.diff(way.block_cuts)))
        if share < 1:
            rows = rng.choice(rows, max(2, round(share * len(rows))), replace=False)
        return twin, rows

    def describe(
        self, parents: Parents, further: Sequence[tuple[int, int]], columns: Sequence[int], screened: bool
    ) -> Autocorrelation:
        """What is stored with a graph. `columns` has each variable's number in its table.

        If the search was not `screened`, a link must also pass alone: its child's other parents may all be false.
        """
        searched = [tuple(a for a in family if (a, b) not in further) for b, family in enumerate(parents)]
        given = {
            (a, b): tuple(sorted(set(searched[b] if a in searched[b] else parents[b]) - {a})) for a, b in arcs(parents)
        }
        p_values = dict.fromkeys(given, 0.0)
        for (a, b), others in given.items():
            if self.neighbours.smooth[[a, b]].all():
                p_values[a, b] = max(self._given(a, b, others), 0 if screened else self._given(a, b, ()))
        ascending = sorted(p_values.values())
        level = self.level(max((rank for rank, own in enumerate(ascending, 1) if own <= self.level(rank)), default=0))
        links = [
            self._weighed(a, b, others, p_values[a, b], level)._replace(parent=columns[a], child=columns[b])
            for (a, b), others in given.items()
        ]
        return Autocorrelation(
            ways=tuple(Way(way.whole.along, len(way.block_cuts) - 1, way.asked) for way in self.neighbours.ways),
            design_effects=tuple(design_effects(self.neighbours)[np.argsort(columns)].tolist()),
            effective_rows=float(np.median(self.effective_rows[np.triu_indices(len(columns), 1)])),
            level=level,
            cycles=bool(self.neighbours.waves),
            labels=tuple(sorted(columns[label] for label in np.flatnonzero(self.neighbours.labels).tolist())),
            links=tuple(sorted(links)),
            look_alikes=self._look_alikes(parents, columns),
        )

    def _weighed(self, parent: int, child: int, given: tuple[int, ...], p_value: float, level: float) -> WeighedLink:
        if not p_value:
            return WeighedLink(parent, child, float(self.neighbours.cases), None)
        evidence = self._weigh(child, given, (parent,))
        too_few, alone = bool(evidence.by_test()[0, 0] > level), self._given(parent, child, ()) <= level
        return WeighedLink(parent, child, float(self._effective_rows(evidence)[0]), p_value, too_few, alone)

    def _look_alikes(self, parents: Parents, columns: Sequence[int]) -> tuple[LookAlike, ...]:
        """Two variables that descend from one are left out, since the graph has them go together."""
        barred, p_values, found = self.barred(), self._pair_p_values(), []
        lineage: dict[int, set[int]] = {}
        for child in topological_order(parents):
            lineage[child] = {child}.union(*(lineage[parent] for parent in parents[child]))
        clear = max(LOOK_ALIKE, 5 / np.sqrt(self.neighbours.cases))  # Independent rows would leave no doubt of it.
        for a, (later, evidence) in self._by_pair.items():
            for b, correlation in zip(later, evidence.correlation.tolist(), strict=True):
                if barred[a, b] and abs(correlation) >= clear and lineage[a].isdisjoint(lineage[b]):
                    figures = correlation, float(self.effective_rows[a, b]), float(p_values[a, b])
                    found.append(LookAlike(columns[a], columns[b], *figures))
        return tuple(sorted(found, key=lambda pair: -abs(pair.correlation))[:LOOK_ALIKES])

    def _link_p_value(self, parent: int, child: int, parents: Parents) -> float:
        """The largest: given the child's other parents, and given also a variable that is linked to both.

        A search that counts every row may take a variable that stands between the two for an effect of both.
        """
        if self._labelled[parent, child] or not self.neighbours.smooth[[parent, child]].all():
            return 0.0
        others = [other for other in parents[child] if other != parent]
        shared = [third for third, family in enumerate(parents) if child in family and parent in family]
        trials = [others, *([*others, third] for third in shared[:MOST_THIRDS])]
        return max(self._given(parent, child, tuple(sorted(given))) for given in trials)

    def _given(self, parent: int, child: int, given: tuple[int, ...]) -> float:
        if (parent, child, given) not in self._known:
            p_values = self._p_values(self._weigh(child, given, (parent,)), child, (parent,))
            self._known[parent, child, given] = float(p_values[0])
        return self._known[parent, child, given]

    def _pair_p_values(self, resampled: bool = True) -> Floats:
        p_values = np.zeros(self._whole_share.shape)
        for first, (later, evidence) in self._by_pair.items():
            p_values[first, later] = p_values[later, first] = self._p_values(evidence, first, later, resampled)
        return p_values

    def _p_values(self, evidence: Evidence, child: int, others: Sequence[int], resampled: bool = True) -> Floats:
        resample = None
        if resampled and self._draws is not None:
            shares = np.full(evidence.totals.shape[:2], self._local_share)
            shares[0] = self._whole_share[child, list(others)]
            resample = Resample(self._draws, shares)
        return np.where(evidence.needed, evidence.by_test(resample).min(axis=0).clip(1e-300), 0)

    def _effective_rows(self, evidence: Evidence) -> Floats:
        return self.neighbours.cases / evidence.design_effect


_in_use: WeakValueDictionary[Encoded, Screen] = WeakValueDictionary()


def screen_of(table: Encoded) -> Screen | None:
    """None if the rows are independent. A screen is slow to build and large, so it is shared while in use."""
    screen = _in_use.get(table)
    if screen is None and (neighbours := find_neighbours(table.without_guesses())):
        screen = _in_use[table] = Screen(neighbours)
    return screen
