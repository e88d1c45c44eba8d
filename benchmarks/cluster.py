"""What a second Dask worker gains on the usual checks: `python -m benchmarks.cluster`. It takes about a minute.

The table is a simulated map at two scales, with positions, blanks and survey weights.
"""

from functools import partial

import click
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import engine
from benchmarks.fields import NOISE, SLOPE, grid
from benchmarks.protocol import report, timed, warm_up
from benchmarks.synthetic import with_blanks

VARIABLES = 10


def survey_map(side: int) -> pd.DataFrame:
    """Each variable is a smooth field and noise. All but the first two depend on an earlier one."""
    rng = np.random.default_rng(side)
    layout = grid(rng, sigma=side / 40, side=side)
    values = [layout.field() + rng.normal(0, NOISE, side * side) for _ in range(VARIABLES)]
    for child in range(2, VARIABLES):
        values[child] += 3 * SLOPE / child * values[child // 2 - 1]
    frame = with_blanks(pd.DataFrame({f"v{number}": own for number, own in enumerate(values)}), 0.1)
    return frame.assign(weight=rng.lognormal(0, 0.5, side * side), **layout.places)


def _prepare() -> None:
    """A worker's first task would otherwise include its imports."""
    warm_up()
    engine.check(engine.learn(survey_map(20), weights="weight", blanks="infer"), replicates=1, jobs=1)


@click.command()
@click.option("--side", default=96, show_default=True, help="Cells along the finer map.")
@click.option("--replicates", default=100, show_default=True)
def main(side: int, replicates: int) -> None:
    _prepare()
    tables = {"1": survey_map(side), "2": survey_map(side // 2)}
    run = engine.learn(tables, weights="weight", blanks="infer")
    assert run.decisions.placed == ("1", "2")
    seconds, found = {}, []
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **options) as cluster, Client(cluster, set_as_default=False) as client:
        for name, workers in {"1 Dask worker": 1, "2 Dask workers": 2}.items():
            cluster.scale(workers)
            client.wait_for_workers(workers)
            client.run(_prepare)
            work = partial(engine.check, run, replicates=replicates, cluster=cluster.scheduler_address)
            seconds[name], checked = timed(work)
            found.append(checked.checks)
    seconds["2 threads, no cluster"], checked = timed(partial(engine.check, run, replicates=replicates, jobs=2))
    table = pd.DataFrame({"seconds": seconds})
    report(
        f"The usual checks on {side}² and {side // 2}² cells of {VARIABLES} variables",
        table.assign(gain=table["seconds"].iloc[0] / table["seconds"]),
        f"The same results each time: {all(own == checked.checks for own in found)}",
    )


if __name__ == "__main__":
    main()
