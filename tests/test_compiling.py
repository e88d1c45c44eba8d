"""What a build compiles is all that a user needs, and a build that cannot compile still installs."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from engine import compiling

ROOT = Path(__file__).parents[1]
USE = """
import sys
import numba
import pandas as pd
from engine import compiling

def signatures():
    modules = [module for name, module in sys.modules.items() if name.startswith("engine.")]
    kernels = [own for module in modules for own in vars(module).values() if numba.extending.is_jitted(own)]
    return {(kernel.__name__, own) for kernel in kernels for own in kernel.signatures}

for package in compiling.PACKAGES:
    compiling.warm_up(package)
ready = signatures()

import engine
from engine.inference import Scenario, ask, credible_interval

credit = pd.read_csv("sample_data/credit.csv").iloc[:600, :7].assign(weight=[1, 2.5, 4] * 200)
for run in (
    engine.learn("sample_data/landscape", scales=["8km"]),
    engine.learn(credit, weights="weight", blanks="infer"),
    engine.learn(credit, preset="classic"),
):
    question = Scenario(target=run.variables[0])
    ask(run.network(), question), credible_interval(run.network(), question)
    engine.check(run, ["bootstrap", "pc"], replicates=2)
print(sorted(name for name, _ in signatures() - ready))
"""


def test_no_kernel_is_left_for_the_first_use():
    late = subprocess.check_output([sys.executable, "-c", USE], cwd=ROOT, text=True)
    assert late.strip() == "[]", "Call these in their package's warm_up, with the types that they get in use."


def shipped_by(root, script):
    """The kernels in the wheel of a project whose `engine.compiling` is this script."""
    (root / "engine" / "kernels" / "stale").mkdir(parents=True)
    (root / "engine" / "kernels" / "stale" / "old.nbi").touch()
    (root / "engine" / "__init__.py").touch()
    (root / "engine" / "compiling.py").write_text(script)
    for name in ("hatch_build.py", ".gitignore"):
        shutil.copy(ROOT / name, root)
    wheel = {"packages": ["engine"], "hooks": {"custom": {}}}
    config = {"project": {"name": "own", "version": "1"}, "tool": {"hatch": {"build": {"targets": {"wheel": wheel}}}}}
    (built,) = WheelBuilder(str(root), config=config).build(versions=["standard"])
    with zipfile.ZipFile(built) as archive:
        return [name for name in archive.namelist() if "kernels" in name]


def test_a_wheel_takes_the_kernels_from_the_cache(tmp_path):
    folder = tmp_path / "缓存" / "own-1"
    folder.mkdir(parents=True)
    (folder / "a.nbi").touch()
    (folder / "a.nbi.tmp.half_written").touch()
    assert shipped_by(tmp_path, f"print({str(folder)!a})") == ["engine/kernels/own-1/a.nbi"]


@pytest.mark.parametrize("script", ["import no_such_library", "import os; os._exit(139)", "print('no folder')"])
def test_a_failed_compile_does_not_fail_the_build(tmp_path, script):
    assert shipped_by(tmp_path, script) == []


def test_every_package_with_kernels_is_shipped():
    names = {folder.name.partition("-")[0] for folder in compiling.cache_folders()}
    assert names >= {"fitting", "inference", "model", "states", "structure"}
