"""The presets: a value, and the reason for it, for every setting left automatic."""

import math
from typing import NamedTuple

from engine.settings.study import Settings

PARALLEL_TASKS = 8
ORDER_CHAINS = 2
ROUNDING_NOISE = 1e-6


class Shape(NamedTuple):
    """The size of a study. `rows` is that of its smallest scale."""

    rows: int
    variables: int
    scales: int


class Choice(NamedTuple):
    value: str | int | float
    reason: str


def automatic_values(settings: Settings, shape: Shape) -> dict[str, Choice]:
    """What the preset would choose for each setting, given the values that the user has fixed."""
    choices = (_classic if settings.preset == "classic" else _recommended)(settings, shape)
    if shape.scales <= 2:
        choices["stable_threshold"] = Choice(1.0, "With one or two scales, an edge must be in all of them.")
    else:
        choices["stable_threshold"] = Choice(0.6, f"A clear majority of the {shape.scales} scales.")
    if (settings.algorithm or choices["algorithm"].value) in ("k2", "pc"):
        choices["restarts"] = Choice(1, "This search makes no random choice, so once is enough.")
    return choices


def resolve(settings: Settings, shape: Shape) -> tuple[Settings, dict[str, str]]:
    """The settings with no value left automatic, and the reason for each value that was."""
    choices = {k: v for k, v in automatic_values(settings, shape).items() if getattr(settings, k) is None}
    resolved = settings.model_copy(update={name: choice.value for name, choice in choices.items()})
    return resolved, {name: choice.reason for name, choice in choices.items()}


def _parent_limit(limit: int, shape: Shape, reason: str) -> Choice:
    if limit < shape.variables:
        return Choice(limit, reason)
    return Choice(shape.variables - 1, f"There are only {shape.variables} variables.")


def _recommended(settings: Settings, shape: Shape) -> dict[str, Choice]:
    n = shape.rows
    bins = 3 if n < 1_000 else 4 if n < 10_000 else 5
    parents = 2 if n < 100 else 3 if n < 300 else 4 if n < 1_000 else 6
    restarts = Choice(ORDER_CHAINS, "Independent chains guard against one that gets stuck.")
    algorithm = Choice("order", "Searching over orders escapes the poor graphs where hill climbing stops.")
    if settings.order:
        algorithm = Choice("hill-climb", "You gave an order: hill climbing keeps to it, and order search would not.")
    return {
        "algorithm": algorithm,
        "score": Choice("sparse-aic", "It finds weak links between many-state variables and keeps chance links out."),
        "bins": Choice(bins, f"{n:,} rows fill {bins} bins well; more would hide weak links."),
        "max_categories": Choice(
            min(32, max(settings.bins or bins, n // 50)), "One category for every 50 rows, from the bin count up to 32."
        ),
        "max_parents": _parent_limit(
            parents, shape, f"A ceiling for {n:,} rows; the score stops most variables well below it."
        ),
        "max_iterations": Choice(0, "No limit: the search goes on until no move helps."),
        "min_improvement": Choice(ROUNDING_NOISE, "Only rounding noise is ignored; the score prices each edge."),
        "restarts": _spread_restarts(shape) if (settings.algorithm or algorithm.value) == "hill-climb" else restarts,
    }


def _classic(settings: Settings, shape: Shape) -> dict[str, Choice]:
    n, p, scales = shape
    crowding = p / n
    size = f"{n:,} rows for {p} variables"
    bins = 3 if n < 40 or crowding > 0.6 else 5 if n >= 250 and p <= 24 else 4
    steps = [(120, 0.25), (300, 0.1), (1_000, 0.03)]
    limit = 2 + sum(n >= rows and crowding <= most for rows, most in steps)
    parents = _parent_limit(limit, shape, f"{size} can support tables with up to {limit} parents.")
    used_parents = int(parents.value) if settings.max_parents is None else settings.max_parents
    iterations = min(30 + 5 * p + 12 * scales + 18 * used_parents, 120 if n < 50 else 500)
    improvement = 0.05 if n < 40 else 0.02 if n < 120 else 0.01 if n < 300 else 0.005
    return {
        "algorithm": Choice("hill-climb", "The textbook search: add, remove or reverse one edge at a time."),
        "score": Choice("bic", "The textbook score: fit, less a price for each free parameter."),
        "bins": Choice(bins, f"{size} fill {bins} bins."),
        "max_categories": Choice(settings.bins or bins, "As many categories as bins."),
        "max_parents": parents,
        "max_iterations": Choice(iterations, "It grows with the variables, scales and parent limit, up to a cap."),
        "min_improvement": Choice(improvement, f"With {n:,} rows, smaller gains are noise."),
        "restarts": _spread_restarts(shape),
    }


def _spread_restarts(shape: Shape) -> Choice:
    restarts = math.ceil(PARALLEL_TASKS / shape.scales)
    return Choice(restarts, f"{PARALLEL_TASKS} parallel tasks, shared between the scales.")
