"""The presets: a value, and the reason for it, for every setting left automatic."""

import math
from bisect import bisect
from typing import Any, NamedTuple

from engine.settings.data import MAX_STATES
from engine.settings.search import MAX_PARENTS
from engine.settings.study import Resolved, Settings
from engine.text import Note

PARALLEL_TASKS = 8
ORDER_CHAINS = 2
ROUNDING_NOISE = 1e-6
READABLE_BINS = 8


class Shape(NamedTuple):
    """The size of a study. `rows` is that of its smallest scale, and `most_rows` that of its largest."""

    rows: int
    variables: int
    scales: int
    most_rows: int | None = None


class Choice(NamedTuple):
    value: str | int | float
    reason: Note


def automatic_values(settings: Settings, shape: Shape) -> dict[str, Choice]:
    """What the preset would choose for each setting, given the values that the user has fixed."""
    choices = (_classic if settings.preset == "classic" else _recommended)(settings, shape)
    if shape.scales <= 2:
        choices["stable_threshold"] = Choice(1.0, Note.of("few_scales"))
    else:
        choices["stable_threshold"] = Choice(0.6, Note.of("majority_of_scales", scales=shape.scales))
    if (settings.algorithm or choices["algorithm"].value) in ("k2", "pc"):
        choices["restarts"] = Choice(1, Note.of("one_restart"))
    return choices


def resolve(settings: Settings, shape: Shape) -> tuple[Resolved, dict[str, Note]]:
    """The settings with no value left automatic, and the reason for each value that was."""
    choices = {k: v for k, v in automatic_values(settings, shape).items() if getattr(settings, k) is None}
    values: dict[str, Any] = vars(settings) | {name: choice.value for name, choice in choices.items()}
    resolved = Resolved.model_construct(**values)
    return resolved, {name: choice.reason for name, choice in choices.items()}


def _parent_limit(limit: int, shape: Shape, reason: Note) -> Choice:
    if limit < shape.variables:
        return Choice(limit, reason)
    return Choice(shape.variables - 1, Note.of("few_variables", variables=shape.variables))


def bins_for_rows(rows: int) -> int:
    """The bins of equal frequency that so many rows fill well."""
    return 3 + (rows >= 1_000) + (rows >= 10_000)


def _states(settings: Settings, rows: int) -> dict[str, Choice]:
    """States adapt to the data unless the user has said how many there are to be."""
    binning = Choice("adaptive", Note.of("adaptive_bins"))
    if settings.bins:
        binning = Choice("quantile", Note.of("given_bins"))
    bins = Choice(bins_for_rows(rows), Note.of("bins_by_rows", rows=rows, bins=bins_for_rows(rows)))
    if (settings.binning or binning.value) == "adaptive":
        bins = Choice(READABLE_BINS, Note.of("readable_bins"))
    grouping = Choice("adaptive", Note.of("adaptive_groups"))
    if settings.max_categories:
        grouping = Choice("past-limit", Note.of("given_categories"))
    categories = Choice(MAX_STATES, Note.of("all_categories"))
    return {"binning": binning, "bins": bins, "grouping": grouping, "max_categories": categories}


def _recommended(settings: Settings, shape: Shape) -> dict[str, Choice]:
    n = shape.most_rows or shape.rows  # A small scale is held back by the score, not by limits.
    restarts = Choice(ORDER_CHAINS, Note.of("independent_chains"))
    algorithm = Choice("order", Note.of("order_search"))
    if settings.order:
        algorithm = Choice("hill-climb", Note.of("given_order"))
    further_links = _further_links(settings, settings.algorithm or str(algorithm.value))
    responses_last = Choice(True, Note.of("responses_last"))
    if (settings.algorithm or algorithm.value) != "order":
        responses_last = Choice(False, Note.of("greedy_search_and_roles"))
    if further_links.value if settings.further_links is None else settings.further_links:
        parents = _parent_limit(MAX_PARENTS, shape, Note.of("parents_by_evidence"))
    else:
        ceiling = (2, 3, 4, 6)[bisect((100, 300, 1_000), n)]
        parents = _parent_limit(ceiling, shape, Note.of("parent_ceiling", rows=n))
    return {
        "algorithm": algorithm,
        "score": Choice("sparse-aic", Note.of("sparse_aic")),
        **_states(settings, n),
        "max_parents": parents,
        "further_links": further_links,
        "responses_last": responses_last,
        "max_iterations": Choice(0, Note.of("no_step_limit")),
        "min_improvement": Choice(ROUNDING_NOISE, Note.of("rounding_noise")),
        "restarts": _spread_restarts(shape) if (settings.algorithm or algorithm.value) == "hill-climb" else restarts,
    }


def _further_links(settings: Settings, algorithm: str) -> Choice:
    if settings.prior is not None:
        return Choice(False, Note.of("plain_counts_no_further_links"))
    if algorithm != "order" or settings.score not in (None, "sparse-aic"):
        return Choice(False, Note.of("chosen_search_no_further_links"))
    return Choice(True, Note.of("further_links"))


def _classic(settings: Settings, shape: Shape) -> dict[str, Choice]:
    n, p, scales = shape.rows, shape.variables, shape.scales
    crowding = p / n
    if n < 40 or crowding > 0.6:
        bins = 3
    elif n >= 250 and p <= 24:
        bins = 5
    else:
        bins = 4
    steps = [(120, 0.25), (300, 0.1), (1_000, 0.03)]
    limit = 2 + sum(n >= rows and crowding <= most for rows, most in steps)
    parents = _parent_limit(limit, shape, Note.of("classic_parents", rows=n, variables=p, limit=limit))
    used_parents = int(parents.value) if settings.max_parents is None else settings.max_parents
    iterations = min(30 + 5 * p + 12 * scales + 18 * used_parents, 120 if n < 50 else 500)
    improvement = (0.05, 0.02, 0.01, 0.005)[bisect((40, 120, 300), n)]
    return {
        "algorithm": Choice("hill-climb", Note.of("classic_search")),
        "score": Choice("bic", Note.of("classic_score")),
        "further_links": Choice(False, Note.of("classic_links")),
        "responses_last": Choice(False, Note.of("classic_roles")),
        "prior": Choice(1.0, Note.of("classic_prior")),
        "binning": Choice("quantile", Note.of("classic_binning")),
        "grouping": Choice("rarest", Note.of("classic_grouping")),
        "bins": Choice(bins, Note.of("classic_bins", rows=n, variables=p, bins=bins)),
        "max_categories": Choice(settings.bins or bins, Note.of("classic_categories")),
        "max_parents": parents,
        "max_iterations": Choice(iterations, Note.of("classic_steps")),
        "min_improvement": Choice(improvement, Note.of("classic_gain", rows=n)),
        "restarts": _spread_restarts(shape),
    }


def _spread_restarts(shape: Shape) -> Choice:
    restarts = math.ceil(PARALLEL_TASKS / shape.scales)
    return Choice(restarts, Note.of("parallel_tasks", tasks=PARALLEL_TASKS))
