"""Libraries that are imported when they are first used. Together they take longer than the rest of a `query`.

A module that names one in an annotation begins with `from __future__ import annotations`.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["chardet", "joblib", "natsort", "pc", "pd", "threadpoolctl"]

_imported = cache(import_module)


class _Deferred:
    """Unlike importlib's `LazyLoader` in Python 3.11, this is safe among threads."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(_imported(self._name), attribute)


if TYPE_CHECKING:
    import chardet
    import joblib
    import natsort
    import pandas as pd
    import pyarrow.compute as pc
    import threadpoolctl
else:
    chardet = _Deferred("chardet")
    joblib = _Deferred("joblib")
    natsort = _Deferred("natsort")
    pd = _Deferred("pandas")
    pc = _Deferred("pyarrow.compute")
    threadpoolctl = _Deferred("threadpoolctl")
