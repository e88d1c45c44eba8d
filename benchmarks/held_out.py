"""Structure learning on data that the search was not tuned on. `benchmarks.structure` runs it."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from benchmarks import peers
from benchmarks.generated import KINDS, generated_network
from benchmarks.protocol import SEVEN, Edge, class_distance, draw, known_network, learn, numbered, report, timed
from benchmarks.synthetic import continuous, random_network
from engine.inference import Network
from engine.structure.search import Search

Case = tuple[str, pd.DataFrame, list[Edge]]


def _labels(frame: pd.DataFrame) -> pd.DataFrame:
    """The table as the default settings bin it, for the peers to learn from too."""
    table = engine.learn(frame, max_parents=0).learned["all"].table
    return pd.DataFrame(
        {
            name: pd.Categorical(np.char.add("s", row.astype(str)))
            for name, row in zip(table.names, table.codes, strict=True)
        }
    )


def _cases(data: Path) -> Iterator[Case]:
    for name in SEVEN:
        known = known_network(data, name)
        yield "the seven, 500 rows", draw(known, 500, seed=20), known.edges
        # Of two columns that are exact copies, the first by name takes the edges, so names can bring luck.
        alias = dict(zip(known.names, (f"v{n}" for n in np.random.default_rng(0).permutation(999)), strict=False))
        edges = [(alias[parent], alias[child]) for parent, child in known.edges]
        yield "the seven, new rows, random names", draw(known, 5000, seed=21).rename(columns=alias), edges
    pigs = known_network(data, "pigs")
    yield "pigs", draw(pigs, 5000, seed=0), pigs.edges
    for seed in range(4):
        network = random_network(30, states=(4, 10), seed=seed)
        yield "4 networks of 4 to 10 states", draw(network, 5000, seed), network.edges
    for rows in (120, 500, 2500, 20_000):
        for seed in range(8):
            frame, edges = continuous(14, rows, seed)
            yield f"8 continuous tables, {rows:,} rows", _labels(frame), edges
    accepted = re.findall(r"(\w+) --> (\w+)", (data / "tables" / "sachs.2005.ground.truth.graph.txt").read_text())
    yield "Sachs measurements", _labels(engine.read_table(data / "tables" / "sachs.2005.continuous.txt")), accepted


def compare_on_other_data(data: Path, rscript: str) -> None:
    records = []
    for case, frame, truth in _cases(data):
        found = {
            "default": learn(frame).network().edges,
            "order, bic": learn(frame, score="bic").network().edges,
            "bnlearn hc": peers.bnlearn(frame, peers.BNLEARN_HC, rscript)[1],
        }
        if case != "pigs":  # MIIC takes many minutes on it.
            found["MIIC"] = peers.miic(frame)[1]
        names = dict.fromkeys([*frame.columns, *(name for edge in truth for name in edge)])
        records += [(case, learner, class_distance(names, truth, edges).shd) for learner, edges in found.items()]
    results = pd.DataFrame(records, columns=["case", "learner", "shd"])
    report("Summed SHD on other data", results.pivot_table("shd", "case", "learner", aggfunc="sum", sort=False))
    dense = {name: _dense_table(data / "binary" / f"{name}.data", rscript) for name in ("nltcs", "plants", "baudio")}
    report("Dense real tables: BIC, and seconds", pd.DataFrame(dense).T)


def compare_on_generated(_data: Path, rscript: str) -> None:
    """The prices and the search were tuned on seeds 0 to 2."""
    networks = [(kind, generated_network(kind, seed)) for kind in KINDS for seed in (100, 101)]
    _compare("Summed SHD on two generated networks of each kind", networks, rscript)


def compare_on_large(data: Path, rscript: str) -> None:
    _compare("SHD on large networks", [(name, known_network(data, name)) for name in ("diabetes", "link")], rscript)


def _compare(title: str, networks: list[tuple[str, Network]], rscript: str) -> None:
    records = []
    for name, network in networks:
        frame = draw(network, 5000, seed=100)
        seconds, run = timed(partial(learn, frame))
        found = {
            "default": (seconds, run.network().edges),
            "bnlearn hc": peers.bnlearn(frame, peers.BNLEARN_HC, rscript),
        }
        if len(network.names) <= 200:  # MIIC takes many minutes on larger ones.
            found["MIIC"] = peers.miic(frame)
        for learner, (seconds, edges) in found.items():
            records.append((name, learner, class_distance(network.names, network.edges, edges).shd, seconds))
    results = pd.DataFrame(records, columns=["network", "learner", "shd", "seconds"])
    table = results.pivot_table(["shd", "seconds"], "network", "learner", aggfunc="sum", sort=False)
    table.loc["sum"] = table.sum()
    report(title, table, digits=1)


def _dense_table(path: Path, rscript: str) -> dict[str, float]:
    frame = _labels(engine.read_table(path))
    seconds, run = timed(partial(learn, frame, score="bic"))
    peer_seconds, edges = peers.bnlearn(frame, peers.BNLEARN_RESTARTS, rscript)
    peer_bic = Search(run.learned["all"].table, run.settings).measure(numbered(run.variables, edges)).bic
    ours = {"order, bic": run.overview["total_bic"].item(), "seconds": seconds}
    return ours | {"bnlearn, 30 restarts": peer_bic, "its seconds": peer_seconds}
