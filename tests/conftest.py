import sys

import pytest
from hypothesis import settings

import engine
from sample_data import SAMPLES

# The same examples every time, and no deadline, since the first one may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

MAIN = sys.modules["__main__"]


@pytest.fixture(autouse=True)
def own_main_module():
    """AppTest leaves the app's script as `__main__`, which any process spawned later would run again."""
    sys.modules["__main__"] = MAIN


@pytest.fixture(scope="session")
def whole_landscape():
    """The landscape sample, learned at all five scales."""
    return engine.learn(SAMPLES["landscape"].path)
