"""Compile the kernels when the package is built, so that the first network does not wait for them."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SHIPPED = "engine/kernels"
PATIENCE_SECONDS = 600


class CompileKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            _ship_kernels(Path(self.root))
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"The kernels will be compiled when they are first used. {error}")
        build_data["artifacts"].append(f"/{SHIPPED}/*/*.nb[ic]")


def _ship_kernels(root: Path) -> None:
    """They come by way of the user's cache, so a second build compiles nothing."""
    shutil.rmtree(root / SHIPPED, ignore_errors=True)  # Kernels that are found there would not reach the cache.
    command = [sys.executable, "-X", "utf8", "-m", "engine.compiling"]
    listing = subprocess.check_output(command, cwd=root, encoding="utf-8", timeout=PATIENCE_SECONDS)
    for folder in map(Path, listing.splitlines()):
        shutil.copytree(folder, root / SHIPPED / folder.name)
