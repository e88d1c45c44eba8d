"""What a build compiles is all that a user needs, and a build that cannot compile still installs."""

import subprocess
import sys
from pathlib import Path

import pytest

from engine import compiling
from hatch_build import CompileKernels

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


def build(root, version):
    data = {"force_include": {}}
    CompileKernels(str(root), {}, None, None, "dist", "wheel").initialize(version, data)
    return data["force_include"]


def stand_in(root, script):
    (root / "engine").mkdir()
    (root / "engine" / "__init__.py").touch()
    (root / "engine" / "compiling.py").write_text(script)


@pytest.mark.parametrize(("version", "shipped"), [("standard", ["engine/kernels/own-1/a.nbi"]), ("editable", [])])
def test_a_wheel_takes_the_kernels_from_the_cache(tmp_path, version, shipped):
    folder = tmp_path / "缓存" / "own-1"
    folder.mkdir(parents=True)
    (folder / "a.nbi").touch()
    (folder / "a.nbi.tmp.half_written").touch()
    stand_in(tmp_path, f"print({str(folder)!a})")
    assert list(build(tmp_path, version).values()) == shipped


@pytest.mark.parametrize("script", ["import no_such_library", "import os; os._exit(139)"])
def test_a_failed_compile_does_not_fail_the_build(tmp_path, script):
    stand_in(tmp_path, script)
    assert build(tmp_path, "standard") == {}


def test_every_package_with_kernels_is_shipped():
    names = {folder.name.partition("-")[0] for folder in compiling.cache_folders()}
    assert names >= {"fitting", "inference", "model", "states", "structure"}
