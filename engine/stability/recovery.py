"""The results of the recovery test: draw rows from a known network, learn again, and see how much of it comes back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from engine.libraries import pd
from engine.stability.comparison import Comparison
from engine.text.networks import OWN_NETWORK as OWN_NETWORK
from engine.text.networks import network_title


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
    def title(self) -> str:
        return network_title(self.name)

    def trial(self, preferred: Iterable[int | None] = ()) -> Trial:
        """The trial at the first of these row counts that has one, or else that with the most rows."""
        by_rows = {trial.rows: trial for trial in self.trials}
        return next((by_rows[rows] for rows in preferred if rows in by_rows), self.trials[-1])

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
