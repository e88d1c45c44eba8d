"""Learn discrete Bayesian networks from tables, and ask them questions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.errors import Cancelled, ImpossibleEvidence, InputError
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.data import read_table
    from engine.formats import read_network, write_network
    from engine.inference import Network
    from engine.runs import Run, average, check, learn, open_run, recover, relearn, validate
    from engine.settings import Settings
    from engine.stability.comparison import compare

__all__ = [
    "Cancelled",
    "ImpossibleEvidence",
    "InputError",
    "Network",
    "Progress",
    "Run",
    "Settings",
    "average",
    "check",
    "compare",
    "learn",
    "open_run",
    "read_network",
    "read_table",
    "recover",
    "relearn",
    "validate",
    "write_network",
]

# pandas and numba take a second to import, which `bayescape --help` and the first page should not wait for.
_HOMES = {
    "Network": "inference",
    "Run": "runs",
    "Settings": "settings",
    "average": "runs",
    "check": "runs",
    "compare": "stability.comparison",
    "learn": "runs",
    "open_run": "runs",
    "read_network": "formats",
    "read_table": "data",
    "recover": "runs",
    "relearn": "runs",
    "validate": "runs",
    "write_network": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(f"engine.{_HOMES[name]}"), name)
