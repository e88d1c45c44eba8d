"""The one way to compile a kernel: without the GIL, and cached under the source of its package."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from engine.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Inside a kernel, a literal or a narrow integer passed on would make numba compile the callee once more.
as_int = cast(Callable[[Any], int], np.int64)


def _compile(function: Function, cache: bool = False, **options: Any) -> Function:
    kernel = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    if cache:
        kernel._cache = KernelCache(function)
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
