"""Compile the kernels when the package is built, so that the first network does not wait for them."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PATIENCE_SECONDS = 600


class CompileKernels(BuildHookInterface):
    """They go through the user's cache, which makes a second build quick, and is where an editable install looks."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        command = [sys.executable, "-X", "utf8", "-m", "engine.compiling"]
        try:
            listing = subprocess.check_output(command, cwd=self.root, encoding="utf-8", timeout=PATIENCE_SECONDS)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"The kernels will be compiled when they are first used. {error}")
            return
        if version == "editable":
            return
        for folder in map(Path, listing.splitlines()):
            for file in folder.glob("*.nb[ic]"):
                build_data["force_include"][str(file)] = f"engine/kernels/{folder.name}/{file.name}"
