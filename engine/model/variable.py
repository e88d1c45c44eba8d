"""A discrete variable: its states, and what it takes to put a new value in one of them."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.settings.data import MAX_STATES, DatePart, Role
from engine.text import free_name
from engine.text.states import own_label

__all__ = ["MAX_STATES", "UNOBSERVED", "Kind", "Role", "Variable"]

Kind = Literal[
    "categorical",
    "ordinal_numeric",
    "adaptive_numeric",
    "quantile_numeric",
    "width_numeric",
    "custom_numeric",
    "empty_numeric",
    "constant_numeric",
]

UNOBSERVED = 255  # The code of a cell that says nothing. A blank gets it unless its variable has a state for blanks.


class Tick(NamedTuple):
    """Where a yes/no variable comes from: it is yes if the column's cell holds the mark."""

    column: str
    mark: str
    separator: str = ""  # Between the answers, if a cell can hold several.


@dataclass(frozen=True)
class Variable:
    """Stored as JSON with each run, so every field is plain data and never NaN."""

    name: str
    states: tuple[str, ...]
    kind: Kind = "categorical"
    role: Role = "other"
    cuts: tuple[float, ...] = ()  # A number equal to a cut is in the state below it.
    means: tuple[float | None, ...] = ()  # For numbers: each state's mean in original units; None for blanks.
    missing_state: int | None = None
    other_state: int | None = None
    aliases: tuple[tuple[str, int], ...] = ()  # (spelling in the data, state) for renamed and grouped categories.
    missing_codes: tuple[str, ...] = ()  # Values, such as -9999, that stood for a blank.
    date_part: DatePart | None = None
    limits: tuple[float, float] | None = None  # For numbers: the smallest and largest value, rounded outward.
    pooled: tuple[int, ...] = ()  # Checksums of the categories in `other`, so that they can be typed but not listed.
    tick: Tick | None = None
    blank_apart: bool = False  # Whether chances are among the cases with a value, which leaves `missing_state` out.
    measured: bool = True  # False for one that a run has no data on.
    formulas: tuple[tuple[str, str], ...] = ()  # If it is derived: (column, formula) for each step, its own last.

    @property
    def apart_state(self) -> int | None:
        """The state for blanks, if chances leave it out. It is the last."""
        return self.missing_state if self.blank_apart else None

    @property
    def value_states(self) -> tuple[str, ...]:
        """The states without that for blanks."""
        return tuple(label for state, label in enumerate(self.states) if state != self.missing_state)

    @property
    def is_sound(self) -> bool:
        """Whether its cuts, means and state numbers fit its states. One that was read from a file may not."""
        size = len(self.states)
        named = [self.missing_state or 0, self.other_state or 0, *(alias[1] for alias in self.aliases)]
        counts_fit = len(self.cuts) < size <= MAX_STATES and len(self.means) in (0, size)
        return counts_fit and all(0 <= state < size for state in named)

    def among_values(self, chances: NDArray[np.float64]) -> NDArray[np.float64]:
        """Chances by state, on the last axis, given that there is a value. If there can be none, they stay."""
        if self.apart_state is None:
            return chances
        valued = np.where(np.arange(len(self.states)) == self.apart_state, 0, chances)
        total = valued.sum(axis=-1, keepdims=True)
        return np.asarray(np.divide(valued, total, out=chances.copy(), where=total > 0))

    def outside(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which values are beyond those that the variable was learned from, as far as it knows."""
        low, high = self.limits or (-np.inf, np.inf)
        return (values < low) | (values > high)

    @property
    def numeric(self) -> bool:
        return self.kind != "categorical"

    @property
    def binned(self) -> bool:
        return self.kind in ("adaptive_numeric", "quantile_numeric", "width_numeric", "custom_numeric")

    def is_ours(self, state: str) -> bool:
        """Whether the name of this state may be one that we gave: a range, a month, `other` and the like."""
        added = [self.states[place] for place in (self.missing_state, self.other_state) if place is not None]
        is_truth = bool(self.formulas) and self.states[:2] == ("no", "yes")
        return state in added or self.binned or is_truth or bool(self.tick or self.date_part)

    def label(self, state: str) -> str:
        """How to show a state. One that we named is in the reader's language; a user's own is left as it is."""
        shown = own_label(state) if self.is_ours(state) else state
        return state if shown == state else free_name(shown, self.states)

    @property
    def labels(self) -> tuple[str, ...]:
        """The `label` of each state."""
        return tuple(map(self.label, self.states))

    def without_blank_state(self) -> Self:
        states = self.states[: self.missing_state]
        return replace(self, states=states, means=self.means[: len(states)], missing_state=None, blank_apart=False)

    def without_rare_values(self) -> Self:
        """For passing on: a value that only a few rows hold can give those rows away."""
        aliases = tuple(alias for alias in self.aliases if alias[1] != self.other_state)
        return replace(self, aliases=aliases, pooled=())
