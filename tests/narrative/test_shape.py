import numpy as np
import pandas as pd

import engine
from engine.narrative import describe_shape


def test_a_network_with_no_open_direction_says_so_without_a_count_of_zero():
    a, b, c = np.random.default_rng(0).normal(size=(3, 600))
    run = engine.learn(pd.DataFrame({"a": a, "b": b, "c": a + b + c}), bins=3, tiers=[["a"], ["b"], ["c"]])
    assert "every link has a fixed direction" in describe_shape(run, "all")
    assert "no link's direction in doubt" in describe_shape(engine.check(run, "bootstrap", 5), "all")
