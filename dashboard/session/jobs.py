"""Engine calls that run in the background, outliving the page that started them."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, Literal, TypeVar

from engine.errors import Cancelled, InputError
from engine.progress import Progress
from engine.text import _, in_this_language

Result = TypeVar("Result")
Status = Literal["running", "done", "failed", "cancelled"]

# Each job already uses every core, so more at once would only take more memory.
_places = threading.BoundedSemaphore(3)


def explain_failure(error: Exception) -> str:
    """What to tell the visitor. A fault of the program's own goes to the terminal in full."""
    if isinstance(error, InputError):
        return error.unnamed
    if isinstance(error, MemoryError):
        return _("The machine ran out of memory. Try fewer rows, variables or states.")
    logging.getLogger("bayescape").error("Unexpected error", exc_info=error)
    return _("Something went wrong inside Bayescape. Your results are kept; the terminal that runs it has the details.")


class Job(Generic[Result]):
    """Runs `work` in a thread, in the language of the page that started it."""

    result: Result  # Once it is done.

    def __init__(self, title: str, work: Callable[[Progress], Result]) -> None:
        self.title = title
        self.progress = Progress()
        self.status: Status = "running"
        self.queued = True
        self.error = ""
        self.started = time.monotonic()
        self._ending = threading.Lock()
        self._ended = threading.Event()
        threading.Thread(target=in_this_language(self._run), args=(work,), name="job", daemon=True).start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job ended within that time."""
        return self._ended.wait(seconds)

    def cancel(self) -> None:
        """End the job at once for the visitor, even if its thread is still inside a compiler or a reader."""
        self.progress.cancel()
        self._end("cancelled")

    def _run(self, work: Callable[[Progress], Result]) -> None:
        try:
            with _places:
                self.queued = False
                self.progress.check()
                self.result = work(self.progress)
            self._end("done")
        except Cancelled:
            self._end("cancelled")
        except Exception as error:
            self.error = explain_failure(error)
            self._end("failed")

    def _end(self, status: Status) -> None:
        with self._ending:
            if self.status == "running":
                self.status = status
                self._ended.set()
