"""A discrete variable: its states, and what it takes to put a new value in one of them."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["source", "control", "response", "other"]
Kind = Literal[
    "categorical",
    "ordinal_numeric",
    "quantile_numeric",
    "width_numeric",
    "custom_numeric",
    "empty_numeric",
    "constant_numeric",
]

MAX_STATES = 255
UNOBSERVED = 255  # The code of a cell that says nothing. It appears in cases to score, never in training rows.


@dataclass(frozen=True)
class Variable:
    """Stored as JSON with each run, so every field is plain data and never NaN."""

    name: str
    states: tuple[str, ...]
    kind: Kind = "categorical"
    role: Role = "other"
    cuts: tuple[float, ...] = ()
    means: tuple[float | None, ...] = ()  # For numbers: each state's mean in original units; None for blanks.
    missing_state: int | None = None
    other_state: int | None = None
