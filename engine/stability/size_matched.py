"""Too few rows, or truly absent? Cut a scale that has a link down to the size of one that lacks it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from engine.model.graph import Parents, arcs
from engine.stability.bootstrap import BETWEEN_LOOKS, Tallies, merge, resampling_tasks
from engine.structure.search import Search
from engine.text import _
from engine.workers import Workers

REPEATS = 40
# The bar is high because a weak link can look strong by luck at the one scale that is sampled from.
SURVIVES = 39 / 40


class Absence(NamedTuple):
    """A link that `scale` lacks, and how often it survives at `source` with no more rows than `scale` has."""

    a: int
    b: int
    scale: str
    source: str
    survival: float

    @property
    def truly_absent(self) -> bool:
        return self.survival >= SURVIVES


def home_scales(graphs: Mapping[str, Parents], rows: Mapping[str, int]) -> dict[frozenset[int], str]:
    """For each linked pair, the scale with the most rows among those that have it."""
    home: dict[frozenset[int], str] = {}
    for scale in sorted(graphs, key=lambda scale: -rows[scale]):
        for edge in arcs(graphs[scale]):
            home.setdefault(frozenset(edge), scale)
    return home


def check_absences(
    search_for: Callable[[str, str], Search],
    graphs: Mapping[str, Parents],
    rows: Mapping[str, int],
    workers: Workers,
    may_stop: bool,
) -> list[Absence]:
    """`search_for` gives the search on a scale's rows, as if it had no more of them than a second scale.

    If it `may_stop`, a trial ends once all its links have been lost too often to be truly absent.
    """
    linked = {scale: set(map(frozenset, arcs(graph))) for scale, graph in graphs.items()}
    gaps = [
        (pair, source, scale)
        for pair, source in home_scales(graphs, rows).items()
        for scale in graphs
        if pair not in linked[scale]
    ]
    # Rows are drawn with replacement: subsets of distinct rows are too alike to show what chance can do.
    plans = {
        (source, scale): resampling_tasks(
            _("Size-matched check, {scale}", scale=source),
            search_for(source, scale),
            REPEATS,
            min(rows[scale], rows[source]),
            label=scale,
        )
        for source, scale in sorted({gap[1:] for gap in gaps})
    }

    def all_lost(trial: tuple[str, str], batches: Sequence[Tallies]) -> bool:
        tallies = merge(batches)
        shares = tallies.confidence()
        losses = [round(tallies.graphs * (1 - shares.get(gap[0], 0))) for gap in gaps if gap[1:] == trial]
        return may_stop and tallies.graphs % BETWEEN_LOOKS == 0 and (REPEATS - min(losses)) / REPEATS < SURVIVES

    trials = workers.run_groups(plans, Tallies, all_lost)
    survival = {trial: merge(batches).confidence() for trial, batches in trials.items()}
    return [
        Absence(min(pair), max(pair), scale, source, survival[source, scale].get(pair, 0))
        for pair, source, scale in gaps
    ]
