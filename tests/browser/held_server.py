"""`bayescape FOLDER`, except that learning waits while FOLDER/hold exists. Tests then need no timing."""

import sys
import time
from pathlib import Path

import engine
from dashboard.cli import main

hold, learn = Path(sys.argv[1], "hold"), engine.learn


def held_learn(*arguments, progress, **options):
    while hold.exists():
        progress.check()
        time.sleep(0.05)
    return learn(*arguments, progress=progress, **options)


engine.learn = held_learn
main()
