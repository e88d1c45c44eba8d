"""What stopping the bootstrap early saves and changes: `python -m benchmarks.stopping DATA_FOLDER`.

For comparison, a second 200 replicates of the same network show how far verdicts differ by chance in any case.
"""

import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import click
import pandas as pd

import engine
from benchmarks.protocol import data_folder, report
from benchmarks.synthetic import independent_columns
from engine.stability.bootstrap import REPLICATES

TABLES = {
    "penguins": "tables/penguins_raw.csv",
    "titanic": "tables/titanic3.xls",
    "sachs": "tables/sachs.2005.continuous.txt",
    "telco": "tables/Telco-Customer-Churn.csv",
    "bank": "tables/bank-additional.csv",
    "flying": "tables/flying-etiquette.csv",
}


def compare(path: Path) -> dict[str, float]:
    run = engine.learn(path)
    with tempfile.TemporaryDirectory() as folder:  # So that no replicate is made twice.
        stopped, full = (engine.check(run, "bootstrap", count, checkpoints=folder) for count in (None, REPLICATES))
    reseeded = replace(run, settings=run.settings.but(seed=run.settings.seed + 1))
    ours, theirs, again = (
        own.verdicts.set_index(["parent", "child"]).sort_index()
        for own in (stopped, full, engine.check(reseeded, "bootstrap", REPLICATES))
    )
    differs = ours["verdict"] != theirs["verdict"]
    return {
        "links": len(theirs),
        "replicates": stopped.checks.bootstrap[run.scale()].graphs,
        "verdicts that differ": differs.sum(),
        "solid against fragile": (differs & (ours["verdict"] != "likely") & (theirs["verdict"] != "likely")).sum(),
        "differ in a second 200": (again["verdict"] != theirs["verdict"]).sum(),
    }


def noise() -> None:
    cases = list(product([(10, 200), (30, 2000)], ["binary", "5 categories", "continuous"], range(10)))
    runs = (engine.learn(independent_columns(*size, kind, seed)) for size, kind, seed in cases)
    verdicts = [word for run in runs if len(run.edges) for word in engine.check(run).verdicts["verdict"]]
    click.echo(f"{len(cases)} tables of independent columns: {len(verdicts)} links, {verdicts.count('solid')} solid")


@click.command()
@data_folder
@click.option("--table", "names", multiple=True, type=click.Choice(list(TABLES)))
def main(data: Path, names: tuple[str, ...]) -> None:
    rows = {}
    for name in names or TABLES:
        rows[name] = compare(data / TABLES[name])
        click.echo(f"{name}: {', '.join(f'{value} {what}' for what, value in rows[name].items())}", err=True)
    table = pd.DataFrame(rows).T
    report(f"Stopping early, against all {REPLICATES}", pd.concat([table, table.sum().to_frame("all").T]), digits=0)
    noise()


if __name__ == "__main__":
    main()
