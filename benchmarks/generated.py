"""Generated networks of many kinds, for tuning and testing structure learning away from the standard ones."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engine.data import Variable
from engine.inference import Network

Rng = np.random.Generator
Table = NDArray[np.float64]


def _local_parents(size: int, rng: Rng) -> list[tuple[int, ...]]:
    """Among the eight variables before each, as in a process with stages."""
    counts = rng.choice([0, 1, 1, 2, 2, 2, 3], size)
    return [tuple((child - 1 - rng.permutation(min(child, 8))[: counts[child]]).tolist()) for child in range(size)]


def _hub_parents(size: int, rng: Rng) -> list[tuple[int, ...]]:
    """A variable with children is likelier to get more, as a disease has symptoms."""
    appeal = np.ones(size)
    parents: list[tuple[int, ...]] = [()]
    for child in range(1, size):
        count = min(child, rng.choice([0, 1, 1, 1, 2, 2, 3]))
        chosen = rng.choice(child, count, replace=False, p=appeal[:child] / appeal[:child].sum())
        appeal[chosen] += 2
        parents.append(tuple(chosen.tolist()))
    return parents


def _curve(shape: list[int], states: int, rng: Rng) -> Table:
    """Ordered states: a blurred sum of the parents, as when an equation is cut into bins."""
    grids = np.meshgrid(*(np.linspace(-1, 1, count) for count in shape), indexing="ij")
    slopes = rng.choice([-1, 1], len(shape)) * rng.uniform(0.5, 1, len(shape))
    centre = np.tanh(np.asarray(sum(slope * grid for slope, grid in zip(slopes, grids, strict=True))))
    blur = np.hypot(rng.uniform(0.02, 0.25), 0.6 / states) if shape else 0.6
    return np.asarray(np.exp(-0.5 * ((np.linspace(-1, 1, states) - centre[..., None]) / blur) ** 2))


def _rule(shape: list[int], states: int, rng: Rng) -> Table:
    """Nearly or wholly a function of the parents."""
    return np.asarray(np.eye(states)[rng.integers(states, size=shape)] + rng.choice([0, 0.002, 0.03] if shape else [1]))


def _sparse(shape: list[int], states: int, rng: Rng) -> Table:
    return rng.dirichlet(np.full(states, 0.15 if shape else 1), shape)


def _additive(shape: list[int], states: int, rng: Rng) -> Table:
    """Each parent shifts the log odds, strongly or weakly."""
    logits = np.broadcast_to(rng.normal(size=states), [*shape, states])
    for axis, count in enumerate(shape):
        effect = rng.normal(0, rng.choice([0.3, 0.7, 1.5]), (count, states))
        logits = logits + np.expand_dims(effect, [other for other in range(len(shape)) if other != axis])
    return np.asarray(np.exp(logits))


def _worst(shape: list[int], states: int, rng: Rng) -> Table:
    """A noisy maximum: mostly normal, and as bad as the worst parent makes it."""
    at_most = np.cumsum(rng.dirichlet([20 if shape else 4, *[1] * (states - 1)]))
    for axis, count in enumerate(shape):
        own = np.cumsum([np.eye(states)[0], *rng.dirichlet(np.full(states, 0.4), count - 1)], axis=1)
        at_most = at_most * np.expand_dims(own, [other for other in range(len(shape)) if other != axis])
    return np.maximum(np.diff(at_most, prepend=0), 0)


# For each kind: its variables, their least and most states, its graph and its tables.
KINDS: dict[str, tuple[int, tuple[int, int], Callable[..., list[tuple[int, ...]]], Callable[..., Table]]] = {
    "curves": (40, (3, 9), _local_parents, _curve),
    "fine curves": (30, (4, 40), _local_parents, _curve),
    "rules": (50, (2, 5), _local_parents, _rule),
    "sparse tables": (40, (3, 12), _hub_parents, _sparse),
    "weak effects": (60, (2, 4), _hub_parents, _additive),
    "additive": (40, (2, 10), _local_parents, _additive),
    "noisy maxima": (120, (2, 7), _hub_parents, _worst),
    "long process": (200, (3, 6), _local_parents, _curve),
}


def generated_network(kind: str, seed: int) -> Network:
    size, (least, most), make_parents, make_table = KINDS[kind]
    rng = np.random.default_rng([seed, size, most])
    states = np.exp(rng.uniform(np.log(least), np.log(most + 1), size)).astype(int).tolist()
    parents = make_parents(size, rng)
    tables = [make_table([states[a] for a in family], states[b], rng) for b, family in enumerate(parents)]
    names = [f"v{number}" for number in rng.permutation(size)]  # The alphabet gives no hint of the graph.
    variables = [Variable(name, tuple(f"s{k}" for k in range(r))) for name, r in zip(names, states, strict=True)]
    return Network(variables, parents, [table / table.sum(axis=-1, keepdims=True) for table in tables])
