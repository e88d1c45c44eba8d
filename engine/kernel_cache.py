"""Where compiled kernels are kept: in the package, if its build compiled them, and in the user's cache.

numba files each one under its own version, Python's, the operating system, and the processor with all its features.
A kernel that was compiled for anything else is therefore never found, and is compiled afresh.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile, UserProvidedCacheLocator

SHIPPED = Path(__file__).with_name("kernels")  # Only ever read.


def has_kernels(source: bytes) -> bool:
    return b"engine.compiled" in source


@cache
def cache_folder(package: Path) -> Path:
    """The folder of the user's cache for a package's kernels. In `SHIPPED` they are under the same name."""
    # numba notices edits to a kernel's own file only. Keying on its neighbours too keeps a changed callee
    # from running stale, as long as kernels call only kernels of their own package.
    sources = filter(has_kernels, map(Path.read_bytes, sorted(package.glob("*.py"))))
    digest = hashlib.sha256(b"".join([Path(__file__).with_name("compiled.py").read_bytes(), *sources]))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("bayescape")
    return Path(root, f"{package.name}-{digest.hexdigest()[:16]}")


class _BySource(UserProvidedCacheLocator):  # type: ignore[misc]
    """The same source has the same cache, wherever it is installed."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(cache_folder(Path(file).parent))

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_BySource":
        return cls(function, file)


class _CacheFiles(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_BySource,)


class KernelCache(FunctionCache):  # type: ignore[misc]
    """The cache only saves time. A kernel that cannot be read from it is compiled, whether or not it can be kept."""

    _impl_class = _CacheFiles

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler and build its memory manager, which take a third of a second.
        # A lean kernel needs neither.
        with suppress(Exception):  # A damaged pickle can raise anything.
            if shipped := self._shipped_file().load(self._index_key(sig, target_context.codegen())):
                return self._impl.rebuild(target_context, shipped)
        try:
            return self._load_overload(sig, target_context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)

    def _shipped_file(self) -> IndexDataCacheFile:
        folder = SHIPPED / Path(self.cache_path).name
        return IndexDataCacheFile(str(folder), self._impl.filename_base, self._impl.locator.get_source_stamp())
