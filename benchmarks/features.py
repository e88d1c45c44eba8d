"""Every feature through Python, the command and the page, on a small, a long and a wide table.

`python -m benchmarks.features --size long --through python --only PC` times one thing, and each option may be repeated
or left out. Figures are printed as they come. To time a first-ever launch, give `--through page` and an empty
NUMBA_CACHE_DIR.
"""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import click
import pandas as pd
import psutil
from playwright.sync_api import Page, sync_playwright

import engine
from benchmarks.browsing import GRAPH, find_chromium, running_server, settle
from benchmarks.protocol import draw, report, timed, warm_up, write_csv
from benchmarks.synthetic import continuous, on_a_grid, random_network, with_blanks
from dashboard.report.exports import EXPORTS
from engine import inference, maps
from engine.runs.filling import fill_blanks
from sample_data import SAMPLES

Timings = Iterator[tuple[str, float]]
Wanted = Callable[[str], bool]
Work = Callable[[], object]

SIZES: dict[str, Callable[[], pd.DataFrame]] = {
    "small": lambda: pd.read_csv(SAMPLES["credit"].path),
    "long": lambda: continuous(40, 1_000_000, seed=1)[0].round(3),
    "wide": lambda: draw(random_network(500, states=(2, 4), seed=1), 5000, seed=1),
}
REPLICATES = 20
LEVERS = 5
NEW_CASES = 1000
BLANK_SHARE = 0.1
LEARN = "Learn the network"


def through_python(table: Path, folder: Path, wanted: Wanted) -> Timings:
    """Everything is first done on a few rows, so that no figure includes an import or the loading of a kernel."""
    warm_up()
    (trial := folder / "trial").mkdir()
    write_csv(continuous(8, 300, seed=0)[0].round(3), trial / "table.csv")
    for own, counted in ((_features(trial / "table.csv", trial), False), (_features(table, folder), True)):
        for name, prepare in own.items():
            if wanted(name):
                seconds = timed(prepare())[0]
                if counted:
                    yield name, seconds


def _features(table: Path, folder: Path) -> dict[str, Callable[[], Work]]:
    """Each gets ready what it needs, and returns the work to be timed."""
    frame = cache(partial(engine.read_table, table))
    gaps, grid = cache(lambda: with_blanks(frame(), BLANK_SHARE)), cache(lambda: on_a_grid(frame()))
    run = cache(partial(engine.learn, table))
    blank_run = cache(lambda: engine.learn(gaps(), blanks="infer"))
    placed_run = cache(lambda: engine.learn(grid()))
    target = pd.read_csv(table, nrows=0).columns[0]

    def asking(answer: Callable[..., object], *more: object) -> Work:
        network = run().network()
        other = network.names[1]
        question = inference.Scenario.of(target=target, findings={other: network.states[other][0]})
        return partial(answer, network, question, *more)

    def saved() -> Path:
        run().save(folder / "to_open")
        return folder / "to_open"

    def mapping() -> Work:
        own = placed_run()
        own.network()
        return lambda: maps.make_map(maps.cells_of(own), inference.Scenario.of(target=target)).chances

    return {
        "Read": lambda: partial(engine.read_table, table),
        "Read and learn": lambda: run,
        "Fit the tables": lambda: run().network,
        "First verdicts": lambda: partial(_first_verdicts, run()),
        "Usual checks": lambda: partial(engine.check, run()),
        f"Bootstrap, {REPLICATES} replicates": lambda: partial(engine.check, run(), "bootstrap", REPLICATES),
        "Settings check": lambda: partial(engine.check, run(), "settings"),
        "K2 orders": lambda: partial(engine.check, run(), "orders"),
        "PC": lambda: partial(engine.check, run(), "pc"),
        "Validation": lambda: partial(engine.validate, run(), target),
        "Recovery test, 5,000 rows": lambda: partial(engine.recover, run(), 5000),
        "First query": lambda: asking(inference.ask),
        "Credible interval": lambda: asking(inference.credible_interval),
        "What matters": lambda: asking(inference.influences),
        f"Rank {LEVERS} levers": lambda: asking(partial(inference.levers, goal="raise"), _levers(run(), target)),
        "Score the table": lambda: partial(inference.predict, run().network(), target, table),
        f"Update with {NEW_CASES:,} cases": lambda: partial(_update, run(), frame().head(NEW_CASES)),
        "Save": lambda: partial(run().save, folder / "saved"),
        "Open": lambda: partial(engine.open_run, saved()),
        "Every export": lambda: partial(_export, run()),
        f"Learn with {BLANK_SHARE:.0%} blanks": lambda: _after(gaps, blank_run),
        "Fill the blanks": lambda: partial(fill_blanks, blank_run()),
        "Learn with positions": lambda: _after(grid, placed_run),
        "Map": mapping,
    }


def _after(preparation: Work, work: Work) -> Work:
    preparation()
    return work


class _UntilVerdicts(engine.Progress):
    def check(self) -> None:
        if self.so_far:
            raise engine.Cancelled


def _first_verdicts(run: engine.Run) -> None:
    with suppress(engine.Cancelled):
        engine.check(run, progress=_UntilVerdicts())


def _levers(run: engine.Run, target: str) -> list[str]:
    """The target's parents first, since a lever with no path to it is quickly dealt with."""
    parents = [parent for parent, child in run.network().edges if child == target]
    return [name for name in dict.fromkeys([*parents, *run.variables]) if name not in run.variables[:2]][:LEVERS]


def _update(run: engine.Run, cases: pd.DataFrame) -> None:
    engine.update(run, cases).network()


def _export(run: engine.Run) -> None:
    for export in EXPORTS:
        export.make(run, run.scales[0])


def through_command(table: Path, folder: Path, wanted: Wanted) -> Timings:
    """Each figure includes starting Python."""
    run, top, cases = folder / "run", pd.read_csv(table, nrows=NEW_CASES), folder / "cases.csv"
    write_csv(top, cases)
    target, levers = top.columns[0], [f"--lever={name}" for name in top.columns[1 : 1 + LEVERS]]
    commands: dict[str, list[str | Path]] = {
        "--help": ["--help"],
        "learn": ["learn", table, "--out", run],
        f"check, {REPLICATES} replicates": ["check", run, "--replicates", str(REPLICATES)],
        "query": ["query", run, "--target", target],
        "levers": ["levers", run, "--raise", target, *levers],
        "predict": ["predict", run, table, "--target", target, "--out", folder / "scored.csv"],
        "update": ["update", run, cases, "--out", folder / "updated"],
        "report": ["report", run],
    }
    warm_up()  # It leaves the kernels compiled.
    for name, arguments in commands.items():
        if wanted(name) or name == "learn":
            command = [Path(sys.executable).with_name("bayescape"), *arguments]
            yield name, timed(partial(subprocess.run, command, check=True, capture_output=True))[0]


def through_page(table: Path, folder: Path, wanted: Wanted) -> Timings:
    """Each step leads to the next, so all are timed, whichever are wanted."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(playwright)).new_page()
        page.set_default_timeout(600_000)
        start = time.perf_counter()
        with running_server(folder) as url:
            page.goto(url)
            page.get_by_role("button", name="Open this sample").first.wait_for()
            yield "start to first page", time.perf_counter() - start
            yield "upload and read", timed(partial(_upload, page, table))[0]
            yield "learn, to the graph", timed(partial(_learn, page))[0]
            for visit in ("first", "later"):
                names = "Parameters", "Learning", "Stability", "Report", "Data", "Inference"
                seconds = {name: timed(partial(_switch, page, name))[0] for name in names}
                slowest = max(seconds, key=seconds.__getitem__)
                click.echo(f"Slowest {visit} page: {slowest}", err=True)
                yield f"slowest page switch, {visit} time", seconds[slowest]
            server = next(child for child in psutil.Process().children() if "--no-browser" in child.cmdline())
            yield "server memory, GB", server.memory_info().rss / 1e9


def _upload(page: Page, table: Path) -> None:
    page.locator("input[type=file]").set_input_files(table)
    page.get_by_role("button", name=LEARN).wait_for()
    settle(page)


def _learn(page: Page) -> None:
    page.get_by_role("button", name=LEARN).click()
    page.locator(GRAPH).wait_for()
    settle(page)


def _switch(page: Page, name: str) -> None:
    page.get_by_role("link", name=name).first.click()
    page.wait_for_function("name => document.title.startsWith(name)", arg=name)
    settle(page)


INTERFACES = {"python": through_python, "command": through_command, "page": through_page}


@click.command()
@click.option("--size", "sizes", multiple=True, type=click.Choice(list(SIZES)))
@click.option("--through", multiple=True, type=click.Choice(list(INTERFACES)))
@click.option("--only", multiple=True, metavar="WORD", help="Only the features whose names begin so.")
def main(sizes: tuple[str, ...], through: tuple[str, ...], only: tuple[str, ...]) -> None:
    def wanted(feature: str) -> bool:
        return not only or feature.lower().startswith(tuple(map(str.lower, only)))

    results: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for size in sizes or SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder, table = Path(name), Path(name, "table.csv")
            write_csv(SIZES[size](), table)
            for interface in through or INTERFACES:
                for feature, seconds in INTERFACES[interface](table, folder, wanted):
                    results[size][interface, feature] = seconds
                    click.echo(f"{size}, {interface}, {feature}: {seconds:.2f}")
    report("Seconds", pd.DataFrame(results))


if __name__ == "__main__":
    main()
