"""Importing the engine and loading or compiling its kernels while the visitor reads the first page."""

import logging
import threading
from importlib import import_module

from engine.compiling import PACKAGES, warm_up

compiling = threading.Event()
_importing = threading.Lock()


def wait_for_imports() -> None:
    """A thread that imports from a package which another is still importing can be handed half a module."""
    with _importing:
        pass


def prepare_in_background(learning: bool) -> None:
    compiling.set()
    _importing.acquire()
    threading.Thread(target=_prepare, args=[learning], name="prepare", daemon=True).start()


def _prepare(learning: bool) -> None:
    try:
        try:
            for module in ("pandas", "pyarrow.compute", "engine.api", "engine.formats", "engine.narrative"):
                import_module(module)
        finally:
            _importing.release()
        for package in PACKAGES if learning else ["inference"]:
            warm_up(package)
    except Exception:
        logging.getLogger("bayescape").exception("Could not prepare the kernels")
    finally:
        compiling.clear()
