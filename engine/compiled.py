"""The one way to compile a kernel: without the GIL, and cached under the source of its package."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator

Function = TypeVar("Function", bound=Callable[..., Any])

# Inside a kernel, a literal or a narrow integer passed on would make numba compile the callee once more.
as_int = cast(Callable[[Any], int], np.int64)


@cache
def _cache_folder(package: Path) -> str:
    # numba notices edits to a kernel's own file only. Keying on its neighbours too keeps a changed callee
    # from running stale, as long as kernels call only kernels of their own package.
    sources = [path.read_bytes() for path in [Path(__file__), *sorted(package.glob("*.py"))]]
    digest = hashlib.sha256(b"".join(source for source in sources if b"engine.compiled" in source))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("bayescape")
    return str(Path(root, f"{package.name}-{digest.hexdigest()[:16]}"))


class _BySource(UserProvidedCacheLocator):  # type: ignore[misc]
    """The same source has the same cache, wherever it is installed."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = _cache_folder(Path(file).parent)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_BySource":
        return cls(function, file)


class _CacheFiles(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_BySource,)


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """The cache only saves time. A kernel that cannot be read from it is compiled, whether or not it can be kept."""

    _impl_class = _CacheFiles

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def _compile(function: Function, cache: bool = False, **options: Any) -> Function:
    kernel = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    if cache:
        kernel._cache = _OptionalCache(function)
    return cast(Function, kernel)


def lean_kernel(function: Function) -> Function:
    """Compile a kernel that allocates no array and returns none.

    It then needs no reference counting, which otherwise costs two atomic operations for every array in
    every argument of every call.
    """
    return _compile(function, cache=True, _nrt=False)


def inner_kernel(function: Function) -> Function:
    """Compile a lean kernel that only other kernels call. Having no entry from Python halves its compile time."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inlined_kernel(function: Function) -> Function:
    """Paste a kernel into its callers. Each compiled layer optimises all those below it again, which takes time."""
    return _compile(function, inline="always")
