"""Small runs with known links, shared by the tests of the wording and of the reports."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import engine
from engine.inference import Scenario

AWKWARD = [
    "<b>x</b>",
    "</script><script>window.hacked=1</script>",
    "![a](b)",
    "<= 3",
    "=1+1",
    "href_count",
    "../x",
    "植被 高度",
    "<img src=b>",
    "<r>a&b</r>",
    "a|b `c` $d$ {{ 7 * 7 }}",
]


def noisy_copy(rng, values, states, keep=0.8):
    return np.where(rng.random(len(values)) < keep, values, rng.integers(0, states, len(values)))


def weather(rows, seed=0, wind_matters=True):
    """growth rises with rain; fire falls with it; waves follow the wind only if it matters; lottery is unrelated."""
    rng = np.random.default_rng(seed)
    rain, wind = rng.integers(0, 3, (2, rows))
    return pd.DataFrame(
        {
            "src_rain": rain,
            "resp_growth": np.array(["low", "medium", "high"])[noisy_copy(rng, rain, 3, 0.9)],
            "fire": np.where(rng.random(rows) < 0.7 - 0.3 * rain, "yes", "no"),
            "wind": wind,
            "waves": noisy_copy(rng, wind, 3, 0.6 if wind_matters else 0),
            "lottery": rng.choice(["red", "green"], rows),
        }
    )


WEATHER = {"1km": weather(2000), "2km": weather(1500, 1), "4km": weather(900, 2, wind_matters=False)}


@cache
def plain_run():
    return engine.learn(WEATHER)


@cache
def full_run():
    """With every check, a validation at two scales, and scenarios that do and do not have an answer."""
    run = engine.check(plain_run(), ["bootstrap", "size-matched", "settings", "orders", "pc"], replicates=10)
    run = engine.recover(engine.validate(engine.validate(run, "fire", "1km", 2), "fire", "2km", 2), 1000)
    scenarios = {
        "Dry": Scenario.of(target="fire", findings={"src_rain": "0", "wind": "2"}),
        "Watered": Scenario.of(target="fire", interventions={"src_rain": "2"}, scale="2km"),
        "No target": Scenario.of(findings={"wind": "0"}),
        "Outdated": Scenario.of(target="fire", findings={"snow": "deep"}),
    }
    return replace(run, scenarios=scenarios)


@cache
def empty_run():
    rng = np.random.default_rng(0)
    return engine.check(engine.learn(pd.DataFrame(rng.integers(0, 2, (400, 3)), columns=list("abc"))), replicates=5)


@cache
def awkward_run():
    """A chain whose variables, states, scales, scenarios and own name are all awkward text."""
    rng = np.random.default_rng(0)

    def table(rows):
        codes, columns = rng.integers(0, 3, rows), {}
        for position, name in enumerate(AWKWARD):
            codes = noisy_copy(rng, codes, 3)
            columns[name] = np.roll(AWKWARD, position)[codes]
        return pd.DataFrame(columns)

    run = engine.learn({AWKWARD[1]: table(700), AWKWARD[2]: table(600), AWKWARD[4]: table(500)})
    run = engine.validate(engine.check(run, ["bootstrap"], replicates=5), AWKWARD[1], folds=2)
    states = run.network().states
    scenarios = {
        name: Scenario.of(target=AWKWARD[1], findings={name: states[name][0]}) for name in (AWKWARD[2], AWKWARD[8])
    }
    return replace(run, name=AWKWARD[1], scenarios=scenarios)
