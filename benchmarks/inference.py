"""Posteriors and case scoring beside pyAgrum: `python -m benchmarks.inference DATA_FOLDER`.

DATA_FOLDER holds `networks/NAME.bif.gz` from the Bayesian Network Repository. Both tools use one thread, except
that pyAgrum is also timed with all cores, and its faster time counts.
"""

import os
import statistics
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
import pyagrum

from benchmarks.protocol import timed
from engine.data import UNOBSERVED, Variable
from engine.formats import read_network
from engine.inference import Network, predict, warm_up

STANDARD = ("alarm", "hailfinder", "hepar2", "win95pts", "andes", "pigs", "munin2")
SCORED = ("alarm", "hepar2", "andes")
QUERIES, FINDINGS = 11, 5
CASES, LOOPED_CASES, BLANK_SHARE = 100_000, 500, 0.1


def as_pyagrum(network: Network) -> Any:
    """An inference engine over the very same numbers. (pyAgrum reads BIF files in single precision.)"""
    model = pyagrum.BayesNet()
    for variable in network.variables:
        model.add(pyagrum.LabelizedVariable(variable.name, "", list(variable.states)))
    for child, (parents, table) in enumerate(zip(network.parents, network.tables, strict=True)):
        for parent in reversed(parents):
            model.addArc(parent, child)
        model.cpt(child).fillWith(table.ravel().tolist())
    return pyagrum.LazyPropagation(model)


def pyagrum_posteriors(peer: Any, names: Sequence[str], findings: dict[str, str]) -> dict[str, list[float]]:
    peer.setEvidence(findings)
    peer.makeInference()
    return {name: peer.posterior(name).tolist() for name in names}


def synthetic(size: int, states: int, parents: int, reach: int) -> Network:
    """Each variable takes its parents from the `reach` before it, which sets the size of the cliques."""
    rng = np.random.default_rng(0)
    families = [tuple(rng.permutation(np.arange(max(0, v - reach), v))[:parents]) for v in range(size)]
    variables = [Variable(f"v{v}", tuple(f"s{state}" for state in range(states))) for v in range(size)]
    return Network(variables, families, [rng.dirichlet(np.ones(states), (states,) * len(f)) for f in families])


def time_posteriors(network: Network) -> dict[str, float]:
    """Median time for all posteriors after findings that neither tool has seen before."""
    first, _ = timed(network.posteriors)
    rng = np.random.default_rng(0)
    questions = [
        {network.names[v]: network.variables[v].states[case[v]] for v in rng.permutation(len(case))[:FINDINGS]}
        for case in network.sample(QUERIES).codes.T
    ]
    seconds, ours = zip(*(timed(partial(network.posteriors, findings)) for findings in questions), strict=True)
    peer, medians = as_pyagrum(network), []
    for threads in {1, os.cpu_count() or 1}:
        peer.setNumberOfThreads(threads)
        runs = [timed(partial(pyagrum_posteriors, peer, network.names, findings)) for findings in questions]
        medians.append(statistics.median(run[0] for run in runs))
    gaps = (
        np.abs(np.subtract(list(mine[name].values()), theirs[name])).max()
        for mine, (_, theirs) in zip(ours, runs, strict=True)
        for name in network.names
    )
    return {
        "variables": len(network.names),
        "first ms": 1000 * first,
        "ours ms": 1000 * statistics.median(seconds),
        "pyAgrum ms": 1000 * min(medians),
        "speed-up": min(medians) / statistics.median(seconds),
        "largest gap": max(gaps),
    }


def time_scoring(network: Network, looped: int) -> dict[str, float]:
    """From a DataFrame of labels with blanks, for the variable with the largest blanket."""
    target = max(network.names, key=lambda name: len(network.blanket(name)))
    codes = network.sample(CASES).codes
    codes[np.random.default_rng(0).random(codes.shape) < BLANK_SHARE] = UNOBSERVED
    labels = [np.array([*v.states, *[None] * (256 - len(v.states))], object) for v in network.variables]
    cases = pd.DataFrame({name: labels[v][codes[v]] for v, name in enumerate(network.names) if name != target})
    seconds, found = timed(lambda: predict(network, target, cases))

    peer = as_pyagrum(network)
    peer.setNumberOfThreads(1)
    peer.setTargets({target})
    rows = [{str(name): label for name, label in row.dropna().items()} for _, row in cases.head(looped).iterrows()]
    loop, theirs = timed(lambda: [pyagrum_posteriors(peer, [target], row)[target] for row in rows])
    ours = found.table.filter(like=f"P({target} = ").head(looped).to_numpy()
    whole = loop * CASES / len(rows)
    return {
        "ours s": seconds,
        "pyAgrum s": whole,
        "speed-up": whole / seconds,
        "largest gap": np.abs(ours - theirs).max(),
    }


def show(title: str, rows: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(rows).T
    click.echo(f"\n{title}\n{table.to_string(float_format='{:.4g}'.format)}")
    click.echo(f"Geometric mean speed-up: {statistics.geometric_mean(table['speed-up']):.1f}x")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--looped", default=LOOPED_CASES, help="Cases that pyAgrum scores; its time is scaled up to all.")
def main(folder: Path, looped: int) -> None:
    warm_up()
    standard = {name: read_network(folder / "networks" / f"{name}.bif.gz") for name in STANDARD}
    show(f"All posteriors after {FINDINGS} new findings", {name: time_posteriors(n) for name, n in standard.items()})
    hard = {
        "30 states": synthetic(40, 30, 2, 3),
        "100 states": synthetic(20, 100, 2, 2),
        "large cliques, 2 states": synthetic(60, 2, 4, 19),
        "large cliques, 5 states": synthetic(50, 5, 3, 8),
        "2,000 variables": synthetic(2000, 3, 2, 6),
    }
    show("The same on random networks", {name: time_posteriors(network) for name, network in hard.items()})
    show(
        f"Scoring {CASES:,} cases with {BLANK_SHARE:.0%} blanks (pyAgrum timed on {looped:,})",
        {name: time_scoring(standard[name], looped) for name in SCORED},
    )


if __name__ == "__main__":
    main()
