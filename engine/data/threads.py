"""Work on the columns of a large table side by side. Arrow and numpy let go of the GIL, so threads are enough."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import pyarrow as pa

from engine.text import in_this_language

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGE_ROWS = 100_000


def for_each(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    if rows < LARGE_ROWS:
        return list(map(work, items))
    with ThreadPoolExecutor(min(8, pa.cpu_count())) as pool:
        return list(pool.map(in_this_language(work), items))


class once(Generic[Result]):
    """`functools.cached_property` without the lock by which Python 3.11 makes all instances wait for each other."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> Result:
        result = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return result
