"""Structure learning beside its peers: `python -m benchmarks.structure DATA_FOLDER`.

DATA_FOLDER holds `networks/NAME.bif.gz` from the Bayesian Network Repository, `binary/{nltcs,plants,baudio}.data`
and `tables/sachs.2005.*`.
"""

import tracemalloc
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np
import pandas as pd

import engine
from benchmarks import held_out, peers
from benchmarks.protocol import SEVEN, class_distance, data_folder, draw, known_network, learn, numbered, report, timed
from benchmarks.synthetic import independent_columns, random_network
from engine.structure import warm_up
from engine.structure.search import Search

ONE_CLIMB = {"algorithm": "hill-climb", "score": "bic", "restarts": 1}
NLTCS_OPTIMUM = -20033.5955


def hill_climbs(data: Path, _: str) -> None:
    results = {}
    for name, rows in [*((name, 5000) for name in (*SEVEN, "pigs")), ("alarm", 100_000)]:
        frame = draw(known_network(data, name), rows, seed=0)
        peer, _edges = peers.pybnesian(frame, repeats=1 if name == "pigs" else 5)
        whole, run = timed(partial(learn, frame, **ONE_CLIMB), repeats=9)
        from_text, _run = timed(partial(learn, frame.astype(str), **ONE_CLIMB), repeats=9)
        alone, _found = timed(partial(_search_alone, run), repeats=9)
        results[f"{name}, {rows:,} rows"] = [peer, alone, whole, from_text]
    ours = ["search", "learn", "learn from text"]
    table = 1000 * pd.DataFrame.from_dict(results, "index", columns=["PyBNesian", *ours])
    ratios = table[ours].rdiv(table["PyBNesian"], axis="index").add_prefix("x ")
    table = table.join(ratios)
    means = [f"{geometric_mean(ratios[ratio]):.1f}{ratio}" for ratio in ratios]
    report("One BIC hill climb, ms", table, f"Geometric mean: {', '.join(means)}", digits=1)


def _search_alone(run: engine.Run) -> object:
    """From the encoded table to the finished graph, packing included."""
    return Search(run.learned["all"].table, run.settings).solve(engine.Progress())


def accuracy(data: Path, rscript: str) -> None:
    records = []
    for name in SEVEN:
        known = known_network(data, name)
        for seed in range(3):
            frame = draw(known, 5000, seed)
            seconds, run = timed(partial(learn, frame))
            by_bic, run_by_bic = timed(partial(learn, frame, score="bic"))
            found = {
                "default": (seconds, run.network().edges),
                "order, bic": (by_bic, run_by_bic.network().edges),
                "MIIC": peers.miic(frame),
                "bnlearn hc": peers.bnlearn(frame, peers.BNLEARN_HC, rscript),
                "tabu": peers.bnlearn(frame, peers.BNLEARN_TABU, rscript),
                "30 restarts": peers.bnlearn(frame, peers.BNLEARN_RESTARTS, rscript),
                "PyBNesian": peers.pybnesian(frame),
            }
            judge = Search(run.learned["all"].table, run_by_bic.settings)
            for learner, (seconds, edges) in found.items():
                wrong = class_distance(known.names, known.edges, edges).shd
                graph = numbered(run.variables, edges)
                bic = np.nan if learner in ("default", "MIIC") else judge.measure(graph).bic
                records.append((name, seed, learner, wrong, seconds, bic))
    results = pd.DataFrame(records, columns=["network", "seed", "learner", "shd", "seconds", "bic"])
    shd, seconds_taken = (results.pivot_table(value, "network", "learner", sort=False) for value in ("shd", "seconds"))
    errors, times = shd.sum(), seconds_taken.sum()
    shd.loc["sum"], seconds_taken.loc["sum"] = errors, times
    report("SHD, mean of 3 samples", shd, f"Default / MIIC: {errors['default'] / errors['MIIC']:.3f}", digits=1)
    report("Seconds", seconds_taken, f"Default / bnlearn hc: {times['default'] / times['bnlearn hc']:.2f}", digits=3)
    bics = results.pivot_table("bic", ["network", "seed"], "learner", sort=False)
    lead = bics.pop("order, bic") - bics.max(axis=1)
    report("Order search's BIC above the best peer's, by sample", pd.DataFrame(lead.unstack()), digits=1)


def optimum(data: Path, _: str) -> None:
    frame = engine.read_table(data / "binary" / "nltcs.data")
    found = [learn(frame, score="bic", seed=seed).overview["total_bic"].item() for seed in range(20)]
    hits = sum(abs(bic - NLTCS_OPTIMUM) < 1e-3 for bic in found)
    click.echo(f"\n## NLTCS\nBIC {found[0]:.4f}; the optimum, {NLTCS_OPTIMUM}, with {hits} of 20 seeds")


def false_edges(_data: Path, _: str) -> None:
    means = {
        (f"{columns} columns", f"{rows} rows"): {
            kind: np.mean([len(engine.learn(independent_columns(columns, rows, kind, s)).edges) for s in range(20)])
            for kind in ("binary", "5 categories", "continuous")
        }
        for columns, rows in [(10, 100), (10, 2000), (30, 500), (30, 5000), (100, 500), (100, 5000)]
    }
    table = pd.DataFrame(means).T
    report("False edges a table, independent columns, 20 tables each", table, f"Mean: {table.to_numpy().mean():.2f}")


def workers(data: Path, _: str) -> None:
    frames = {name: draw(known_network(data, name), 5000, seed=0) for name in SEVEN}
    table = pd.DataFrame(
        {jobs: {name: timed(partial(learn, frames[name], jobs=jobs), 3)[0] for name in SEVEN} for jobs in (1, 2)}
    )
    table.loc["sum"] = table.sum()
    report("Default search by workers, seconds", table.assign(ratio=table[1] / table[2]), digits=3)


def growth(_data: Path, _: str) -> None:
    network, results = random_network(50, states=(2, 5), seed=0), {}
    for rows in (100_000, 1_000_000):
        frame = draw(network, rows, seed=0)
        seconds, run = timed(partial(engine.learn, frame), repeats=3)
        tracemalloc.start()
        engine.learn(frame)
        shd = class_distance(network.names, network.edges, run.network().edges).shd
        results[f"{rows:,} rows"] = {
            "seconds": seconds,
            "peak MB": tracemalloc.get_traced_memory()[1] / 1e6,
            "SHD": shd,
        }
        tracemalloc.stop()
    table = pd.DataFrame(results)
    report("50 variables, default settings", table.assign(ratio=table.iloc[:, 1] / table.iloc[:, 0]))


PARTS = {
    "hill-climb": hill_climbs,
    "accuracy": accuracy,
    "optimum": optimum,
    "false-edges": false_edges,
    "workers": workers,
    "growth": growth,
    "held-out": held_out.compare_on_other_data,
    "generated": held_out.compare_on_generated,
    "large": held_out.compare_on_large,
}


@click.command()
@data_folder
@peers.rscript_option
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)))
def main(data: Path, rscript: str, only: tuple[str, ...]) -> None:
    warm_up()
    for part in only or PARTS:
        PARTS[part](data, rscript)


if __name__ == "__main__":
    main()
