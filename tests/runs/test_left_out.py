import numpy as np
import pandas as pd
import pytest

import engine

A, B = np.random.default_rng(0).integers(3, size=(2, 90))
TABLE = pd.DataFrame({"a": A, "b": B, "twin": A})


@pytest.mark.parametrize(
    "settings",
    [
        {"required": [("twin", "b")]},
        {"forbidden": [("b", "twin")]},
        {"tiers": [["twin"], ["b"]]},
        {"order": ["a", "twin", "b"]},
        {"target": "twin"},
        {"graph": [("twin", "b")]},
    ],
)
def test_naming_a_column_that_was_left_out_gives_the_reason_and_a_remedy_that_works(settings):
    with pytest.raises(engine.InputError, match=r'twin.*left out\. An exact copy of "a"\..*\(variables\)'):
        engine.learn(TABLE, **settings)
    assert "twin" in engine.learn(TABLE, variables=list(TABLE), **settings).variables


def test_a_column_that_some_scale_lacks_is_not_offered_as_a_variable():
    with pytest.raises(engine.InputError, match=r'it is missing from "2"\.$'):
        engine.learn({"1": TABLE.assign(c=A + B), "2": TABLE}, required=[("c", "b")])
