"""Installing, the first network, and the start of each command: `python -m benchmarks.startup`.

It installs this clone with uv into a temporary folder, as a user who has no compiled kernel would. Run it twice if uv
has yet to download the libraries. Like any build, it fills the clone's `engine/kernels`.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
from playwright.sync_api import Page, sync_playwright

from benchmarks.browsing import GRAPH, find_chromium, settle
from benchmarks.protocol import timed
from sample_data import SAMPLES

ROOT = Path(__file__).parents[1]
QUESTION = "query credit --target credit_status=bad"
COMMANDS = (
    "--help",
    f"{QUESTION} --given job=part-time",
    f"{QUESTION} --given age=35",
    f"{QUESTION} --given job=part-time --influences",
    f"{QUESTION} --do job=part-time",
)


def environment(folder: Path, cache: str) -> dict[str, str]:
    """With the kernel cache of this name, and nothing of this process's own Python settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    own = {"NUMBA_CACHE_DIR": folder / cache, "UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin"}
    return inherited | {name: str(path) for name, path in own.items()}


def run(folder: Path, cache: str, *command: str | Path) -> None:
    subprocess.run(command, cwd=folder, env=environment(folder, cache), check=True, capture_output=True)


def show(title: str, work: Callable[[], object], repeats: int = 1) -> None:
    before = os.times()
    seconds = timed(work, repeats)[0]
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    on_processors = f"{used / repeats:.2f}" if used > 0.01 else ""
    click.echo(f"{seconds:7.2f} {on_processors:>9}  {title}")


def first_launch(folder: Path, page: Page) -> None:
    """Each button is pressed as soon as it appears."""
    command = [str(folder / "bin" / "bayescape"), "--port", "0", "--no-browser"]
    sample, learn = (page.get_by_role("button", name=name).first for name in ("Open this sample", "Learn the network"))
    with subprocess.Popen(command, cwd=folder, env=environment(folder, "user"), stdout=subprocess.PIPE) as server:

        def start() -> None:
            assert server.stdout is not None
            page.goto(server.stdout.readline().split()[-1].decode())
            sample.wait_for()

        def open_sample() -> None:
            sample.click()
            learn.wait_for()

        def draw() -> None:
            learn.click()
            page.locator(GRAPH).wait_for()
            settle(page)

        try:
            show("Dashboard: to the first page", start)
            show("Dashboard: opening Landscape", open_sample)
            show("Dashboard: learning it, to the drawn graph", draw)
        finally:
            server.kill()


@click.command(help=__doc__)
def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        install = ["uv", "tool", "install", "--compile-bytecode", "--reinstall-package", "bayescape", "--python"]
        bayescape = partial(run, folder, "user", folder / "bin" / "bayescape")
        click.echo("Seconds Processor")
        show("Install", partial(run, folder, "builder", *install, sys.executable, ROOT))
        page = playwright.chromium.launch(executable_path=find_chromium(playwright)).new_page()
        page.set_default_timeout(600_000)
        first_launch(folder, page)
        page.close()
        for sample in ("landscape", "credit"):
            show(f"bayescape learn {sample}", partial(bayescape, "learn", SAMPLES[sample].path, "--out", sample))
        for line in COMMANDS:
            show(f"bayescape {line}", partial(bayescape, *line.split()), repeats=5)
        click.echo(f"Kernels compiled after the install: {len(list(folder.glob('user/*/*.nbc')))}")


if __name__ == "__main__":
    main()
