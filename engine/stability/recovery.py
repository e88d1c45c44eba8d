"""The recovery test: draw rows from a known network, learn again, and see how much of it comes back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.errors import InputError
from engine.inference import Network
from engine.progress import Progress
from engine.settings import Settings, Shape, resolve
from engine.settings.search import MAX_PARENTS
from engine.stability.comparison import Comparison, compare
from engine.structure.counting import MAX_CELLS
from engine.structure.search import Search
from engine.workers import Task, Workers

MIN_ROWS = 10
MAX_VALUES = 200_000_000


@dataclass(frozen=True)
class Trial:
    rows: int
    comparison: Comparison  # The learned network against the known one.
    true_score: float
    learned_score: float


@dataclass(frozen=True)
class Recovery:
    name: str
    score: str
    trials: tuple[Trial, ...]

    @property
    def table(self) -> pd.DataFrame:
        """One row for each row count. `shd` is between equivalence classes."""
        return pd.DataFrame(
            {
                "rows": trial.rows,
                "shd": trial.comparison.classes.shd,
                "shd_graphs": trial.comparison.graphs.shd,
                "precision": trial.comparison.classes.precision,
                "recall": trial.comparison.classes.recall,
                "true_score": trial.true_score,
                "learned_score": trial.learned_score,
            }
            for trial in self.trials
        )


def try_recovery(
    known: Network, name: str, row_counts: Sequence[int], settings: Settings, workers: Workers
) -> Recovery:
    """Values that `settings` leaves automatic are chosen afresh for each row count."""
    count, sizes = len(known.names), sorted(set(row_counts))
    if not sizes or sizes[0] < MIN_ROWS or sizes[-1] * count > MAX_VALUES:
        raise InputError(f"With {count} variables, draw between {MIN_ROWS} and {MAX_VALUES // count:,} rows.")
    for child, family in enumerate(known.parents):
        if len(family) > MAX_PARENTS or math.prod(len(v.states) for v in known.family(child)) > MAX_CELLS:
            raise InputError(f"The table of {known.names[child]} is too large for a search to find again.")
    plans = [resolve(settings.about(known.names), Shape(rows, count, 1))[0] for rows in sizes]
    tasks = [
        Task("Recovery test", str(rows), _draw_and_learn, known, (rows, plan))
        for rows, plan in zip(sizes, plans, strict=True)
    ]
    return Recovery(name, str(plans[0].score), tuple(workers.run(tasks, Trial)))


def _draw_and_learn(known: Network, rows: int, settings: Settings, progress: Progress) -> Trial:
    table = known.sample(rows, settings.seed)
    search = Search(table, settings)
    found = search.solve(progress)
    learned = Network.fit(table, found.parents, reversible=frozenset(found.reversible))
    return Trial(
        rows, compare(known, learned), search.measure(known.parents).score, search.measure(found.parents).score
    )
