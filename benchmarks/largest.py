"""A table that is long and wide at once, from a CSV file to a saved run: `python -m benchmarks.largest`.

It has 1,000,000 rows of 500 variables. `--rows 50000` is a quick trial.
"""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click

import engine
from benchmarks.protocol import Edge, Result, class_distance, draw, timed, warm_up, write_csv
from benchmarks.synthetic import continuous, random_network
from engine.data import load_study

VARIABLES = 500


def write_table(path: Path, rows: int, numbers: bool) -> list[Edge]:
    """Returns the true edges."""
    if numbers:
        frame, edges = continuous(VARIABLES, rows, seed=1)
        frame = frame.round(3)
    else:
        network = random_network(VARIABLES, states=(2, 4), seed=1)
        frame, edges = draw(network, rows, seed=1), list(network.edges)
    write_csv(frame, path)
    return edges


def step(name: str, work: Callable[[], Result]) -> Result:
    start = time.process_time()
    seconds, result = timed(work)
    cpu = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # As Linux counts it.
    click.echo(f"{name:12} {seconds:7.1f} s ({cpu:.1f} s of CPU), peak memory so far {peak / 1e9:.1f} GB")
    return result


@click.command()
@click.option("--rows", default=1_000_000, show_default=True)
@click.option("--numbers", is_flag=True, help="Continuous columns, in the place of categories with 2 to 4 states.")
def main(rows: int, numbers: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:  # Its memory is not ours.
            truth = other.submit(write_table, path, rows, numbers).result()
        click.echo(f"{rows:,} rows x {VARIABLES} columns, {path.stat().st_size / 1e9:.2f} GB")
        warm_up()
        study = step("read", partial(load_study, path, engine.Settings.of()))
        run = step("learn", partial(engine.learn, study))
        network = step("fit", run.network)
        step("first query", network.posteriors)
        step("save", partial(run.save, Path(folder, "run")))
    wrong = class_distance(network.names, [edge for edge in truth if set(edge) <= set(network.names)], network.edges)
    click.echo(f"{len(network.edges)} links, {len(truth)} true: {wrong}")


if __name__ == "__main__":
    main()
