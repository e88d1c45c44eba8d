"""Simulated networks and tables, for cases that the standard networks do not cover."""

import math

import numpy as np
import pandas as pd

from benchmarks.protocol import Edge
from engine.data import Variable
from engine.inference import Network


def _random_parents(size: int, rng: np.random.Generator) -> list[tuple[int, ...]]:
    return [tuple(rng.permutation(child)[: rng.choice([0, 1, 1, 2, 2, 3])].tolist()) for child in range(size)]


def _names(size: int, rng: np.random.Generator) -> list[str]:
    """Shuffled, so that the alphabet gives no hint of the graph."""
    return [f"v{number}" for number in rng.permutation(size)]


def random_network(size: int, states: tuple[int, int], seed: int) -> Network:
    rng = np.random.default_rng(seed)
    parents, counts = _random_parents(size, rng), rng.integers(*states, size, endpoint=True)
    variables = [
        Variable(name, tuple(f"s{k}" for k in range(r))) for name, r in zip(_names(size, rng), counts, strict=True)
    ]
    tables = [rng.dirichlet(np.full(r, 0.5), counts[list(own)]) for r, own in zip(counts, parents, strict=True)]
    return Network(variables, parents, tables)


def continuous(size: int, rows: int, seed: int) -> tuple[pd.DataFrame, list[Edge]]:
    """Each variable is noise plus a line, a saturating curve or a V of each of its parents."""
    rng = np.random.default_rng(seed)
    parents, names, values = _random_parents(size, rng), _names(size, rng), rng.normal(size=(size, rows))
    for child, family in enumerate(parents):
        for parent in family:
            own = values[parent] / values[parent].std()
            effect = (own, own, np.tanh(2 * own), np.abs(own))[rng.integers(4)]
            values[child] += rng.choice([-1, 1]) * rng.uniform(0.5, 1) * (effect - effect.mean()) / effect.std()
    edges = [(names[parent], names[child]) for child, family in enumerate(parents) for parent in family]
    return pd.DataFrame(dict(zip(names, values, strict=True))).sort_index(axis=1), edges


def independent_columns(columns: int, rows: int, kind: str, seed: int) -> pd.DataFrame:
    rng, names = np.random.default_rng(seed), [f"v{column}" for column in range(columns)]
    if kind == "continuous":
        return pd.DataFrame(rng.normal(size=(rows, columns)), columns=names)
    return pd.DataFrame(rng.choice(list("ab" if kind == "binary" else "abcde"), (rows, columns)), columns=names)


def with_blanks(frame: pd.DataFrame, share: float) -> pd.DataFrame:
    """A share of the cells of every third column are blank, at random."""
    blank = np.random.default_rng(0).random(frame.shape, np.float32) < share
    return frame.mask(blank & (np.arange(frame.shape[1]) % 3 == 1))


def on_a_grid(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows as the cells of a square map. They are sorted, so that neighbours are alike in the first column."""
    north, east = np.divmod(np.arange(len(frame)), math.isqrt(len(frame)))
    return frame.sort_values(frame.columns[0], ignore_index=True).assign(grid_row=north, grid_col=east)
