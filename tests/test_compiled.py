"""The kernel cache only saves time: whatever state it is in, kernels run."""

import errno
import importlib.util
import sys

import pytest
from numba.core import codegen
from numba.core.caching import IndexDataCacheFile

from engine import kernel_cache

SOURCE = """
from engine.compiled import lean_kernel

@lean_kernel
def double(number):
    return 2 * number
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Import a kernel afresh, as a new process would."""
    (tmp_path / "kernels.py").write_text(SOURCE)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def load():
        spec = importlib.util.spec_from_file_location("kernels", tmp_path / "kernels.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "kernels", module)
        spec.loader.exec_module(module)
        return module.double

    return load


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_empty_cache_files_are_replaced(load, tmp_path, pattern):
    load()(1)
    (file,) = (tmp_path / "cache").rglob(pattern)
    file.write_bytes(b"")
    assert load()(2) == 4
    kernel = load()
    assert (kernel(3), kernel.stats.cache_hits.total()) == (6, 1)


def test_a_full_disk_costs_only_the_cache(load, monkeypatch):
    def fill_up(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", fill_up)
    assert load()(2) == 4


def test_kernels_run_where_no_folder_can_be_written(load, tmp_path, monkeypatch):
    for name in ("cache", "__pycache__", "home"):
        (tmp_path / name).write_text("A file in the folder's place.")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    assert load()(2) == 4


@pytest.fixture
def shipped(load, tmp_path, monkeypatch):
    """A package that was built with the kernel, for a user whose own cache is empty."""
    load()(1)
    monkeypatch.setattr(kernel_cache, "SHIPPED", (tmp_path / "cache").rename(tmp_path / "shipped"))
    return kernel_cache.SHIPPED


def test_a_shipped_kernel_is_not_compiled_again(load, shipped, tmp_path):
    kernel = load()
    assert (kernel(3), kernel.stats.cache_hits.total()) == (6, 1)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("part", range(3), ids=["system", "processor", "features"])
def test_a_kernel_shipped_for_another_machine_is_never_run(load, shipped, monkeypatch, part):
    here = codegen.JITCPUCodegen.magic_tuple
    monkeypatch.setattr(
        codegen.JITCPUCodegen, "magic_tuple", lambda self: (*here(self)[:part], "other", *here(self)[part + 1 :])
    )
    for hits in (0, 1):  # The second time, it is in the user's cache.
        kernel = load()
        assert (kernel(3), kernel.stats.cache_hits.total()) == (6, hits)


def test_a_damaged_shipped_kernel_is_passed_over_and_left_alone(load, shipped):
    (file,) = shipped.rglob("*.nbi")
    file.write_bytes(b"damaged")
    assert load()(2) == 4
    assert file.read_bytes() == b"damaged"
