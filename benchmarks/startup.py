"""Installing, the first network, and the start of each command: `python -m benchmarks.startup`.

It installs this clone with uv into a temporary folder, as a user who has no compiled kernel would. Downloads are not
timed if uv has them in its cache.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import click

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


def run(folder: Path, cache: str, *command: str | Path) -> None:
    """With the kernel cache of this name, and nothing of this process's own Python settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    own = {"NUMBA_CACHE_DIR": folder / cache, "UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin"}
    environment = inherited | {name: str(path) for name, path in own.items()}
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


@click.command(help=__doc__)
def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        install = ["uv", "tool", "install", "--compile-bytecode", "--python", sys.executable]
        bayescape = partial(run, folder, "user", folder / "bin" / "bayescape")
        steps = {
            "Install": partial(run, folder, "builder", *install, "--reinstall-package", "bayescape", ROOT),
            "First network, of Landscape": partial(bayescape, "learn", SAMPLES["landscape"].path, "--out", "landscape"),
            "Second, of the loan sample": partial(bayescape, "learn", SAMPLES["credit"].path, "--out", "credit"),
        }
        for title, step in steps.items():
            click.echo(f"{timed(step)[0]:6.2f} s  {title}")
        for line in COMMANDS:
            click.echo(f"{timed(partial(bayescape, *line.split()), repeats=5)[0]:6.2f} s  bayescape {line}")
        click.echo(f"Kernels compiled after the install: {len(list(folder.glob('user/*/*.nbc')))}")


if __name__ == "__main__":
    main()
