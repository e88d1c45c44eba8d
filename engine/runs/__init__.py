"""Learning a whole study, checking it, and saving and opening it."""

from engine.runs.checking import average, check, recover, validate
from engine.runs.learning import learn, relearn
from engine.runs.opening import SavedRun, list_runs, open_run
from engine.runs.run import Run

__all__ = ["Run", "SavedRun", "average", "check", "learn", "list_runs", "open_run", "recover", "relearn", "validate"]
