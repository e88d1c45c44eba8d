"""How long work reports on itself, and how it is stopped."""

import threading
from typing import Any

from engine.errors import Cancelled


class Progress:
    """Counts finished tasks by step. One thread works, and any other may read `steps` and `so_far`, or `cancel`.

    While a bootstrap or the checks after it are under way, `so_far` is the run with the verdicts that it has by now.
    They are not final. At other times it is None.
    """

    def __init__(self) -> None:
        self.so_far: Any = None
        self._steps: dict[str, tuple[int, int]] = {}
        self._lock = threading.Lock()
        self._cancelled = threading.Event()

    def __reduce__(self) -> tuple[type["Progress"], tuple[()]]:
        return Progress, ()  # A task sent to another process gets one of its own.

    @property
    def steps(self) -> dict[str, tuple[int, int]]:
        """{step: (tasks done, tasks in all)}, in the order planned."""
        with self._lock:
            return dict(self._steps)

    def plan(self, step: str, tasks: int) -> None:
        with self._lock:
            self._steps[step] = (0, tasks)

    def advance(self, step: str) -> None:
        with self._lock:
            done, tasks = self._steps[step]
            self._steps[step] = (done + 1, tasks)

    def skip(self, step: str) -> None:
        """One of the tasks that were planned is not needed after all."""
        with self._lock:
            done, tasks = self._steps[step]
            self._steps[step] = (done, tasks - 1)

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        """Raise `Cancelled` if asked to stop. Long loops call this between short kernel calls."""
        if self._cancelled.is_set():
            raise Cancelled


class Part(Progress):
    """A part of some work. It is cancelled with the whole, or by itself."""

    def __init__(self, whole: Progress) -> None:
        super().__init__()
        self._whole = whole

    def check(self) -> None:
        self._whole.check()
        super().check()
