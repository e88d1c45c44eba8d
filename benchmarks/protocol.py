"""How every learner is given its data, timed and judged."""

import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import engine
from engine import compiling
from engine.inference import Network
from engine.model.graph import Parents, arcs, from_arcs
from engine.structure.distance import Distance, distance, marks
from engine.structure.equivalence import reversible_edges

Result = TypeVar("Result")
Edge = tuple[str, str]

SEVEN = ("child", "insurance", "alarm", "hailfinder", "hepar2", "win95pts", "andes")
MAX_PARENTS = 8

data_folder = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))


def known_network(data: Path, name: str) -> Network:
    return engine.read_network(data / "networks" / f"{name}.bif.gz")


def draw(network: Network, rows: int, seed: int) -> pd.DataFrame:
    """Rows as text labels, with the columns shuffled and constant ones dropped."""
    codes = network.sample(rows, seed).codes
    columns = {}
    for index in np.random.default_rng(seed).permutation(len(codes)):
        seen, states = np.unique(codes[index], return_inverse=True)
        if len(seen) > 1:
            columns[network.names[index]] = pd.Categorical.from_codes(states, pd.Index([f"s{code}" for code in seen]))
    return pd.DataFrame(columns)


def learn(frame: pd.DataFrame, **settings: Any) -> engine.Run:
    """`engine.learn` under the peers' terms: every column, no merged categories, and up to 8 parents."""
    terms: dict[str, Any] = {"variables": list(frame.columns), "max_categories": 255, "max_parents": MAX_PARENTS}
    return engine.learn(frame, **(terms | settings))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Ten times as fast as `to_csv`. No cell may hold a comma."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def warm_up() -> None:
    """Load every kernel, so that no figure includes that."""
    for package in compiling.PACKAGES:
        compiling.warm_up(package)


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The median of the seconds taken, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def numbered(names: Iterable[str], edges: Iterable[Edge]) -> Parents:
    index = {name: position for position, name in enumerate(names)}
    return from_arcs(len(index), [(index[parent], index[child]) for parent, child in edges])


def class_distance(names: Iterable[str], truth: Iterable[Edge], found: Iterable[Edge]) -> Distance:
    """Between equivalence classes. Every learner's graph goes through this one function."""
    names = list(names)
    graphs = numbered(names, truth), numbered(names, found)
    return distance(*(marks(arcs(graph), reversible_edges(graph)) for graph in graphs))


def report(title: str, table: pd.DataFrame, *conclusions: str, digits: int = 2) -> None:
    click.echo(f"\n## {title}\n{table.to_string(float_format=f'{{:,.{digits}f}}'.format, na_rep='')}")
    for conclusion in conclusions:
        click.echo(conclusion)
