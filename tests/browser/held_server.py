"""`bayescape FOLDER`, except that learning waits while FOLDER/hold exists, and that the checks are shorter."""

import sys
import time
from pathlib import Path

import engine
from dashboard.cli import main
from engine.stability import bootstrap, validation

bootstrap.REPLICATES, validation.FOLDS = 10, 2  # Before the pages import them.
hold, learn = Path(sys.argv[1], "hold"), engine.learn


def held_learn(*arguments, progress, **options):
    """Tests of a job in progress then need no timing."""
    while hold.exists():
        progress.check()
        time.sleep(0.05)
    return learn(*arguments, progress=progress, **options)


engine.learn = held_learn
main()
