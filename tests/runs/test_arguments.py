"""What people really pass to the public functions either works or gets a sentence."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.inference import Scenario

_RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(_RNG.integers(2, size=(200, 1)) ^ (_RNG.random((200, 3)) < 0.1), columns=["a", "b", "c"])


@pytest.fixture(scope="module")
def run():
    return engine.learn(FRAME)


def test_paths_and_numpy_values_are_taken_as_their_plain_twins(run, tmp_path):
    run.save(tmp_path)
    given = engine.learn({1: FRAME, 2: FRAME}, scales=np.array([2]), cuts_from=tmp_path, jobs=np.int64(2))
    assert given.requested == engine.Settings.of(scales=["2"], cuts_from=str(tmp_path))
    assert engine.recover(run, np.int64(50)).checks.recoveries == engine.recover(run, [5e1]).checks.recoveries
    findings = {"a": np.int64(1), "b": np.True_, "c": [np.int8(0)]}
    assert Scenario.of(findings=findings).findings == {"a": "1", "b": "True", "c": ("0",)}


def test_a_saved_run_is_not_taken_for_data(run, tmp_path):
    run.save(tmp_path)
    with pytest.raises(engine.InputError, match="is a saved run"):
        engine.learn(tmp_path)


def test_one_check_needs_no_list(run):
    checks = engine.check(run, "bootstrap", replicates=1e1).checks
    assert (checks.bootstrap["all"].graphs, checks.settings) == (10, {})


def test_a_row_of_a_table_serves_as_findings_or_interventions(run):
    row, posteriors = FRAME.iloc[0, :2], run.network().posteriors
    assert posteriors(row) == posteriors(row.to_dict())
    assert posteriors(None, row) == posteriors(None, row.to_dict())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: engine.learn(FRAME, "classic"), "as keywords"),
        (lambda _: engine.learn(FRAME, variables="a"), "should be a list"),
        (lambda _: engine.learn(FRAME, bootstrap=True), "number of replicates"),
        (lambda _: engine.learn(FRAME, progress=True), "engine.Progress"),
        (lambda _: engine.check("some/folder"), "engine.open_run"),
        (lambda run: engine.check(run, bootstrap=10), "no keyword called bootstrap"),
        (lambda run: engine.check(run, replicates=2.5), "replicates cannot be 2.5"),
        (lambda run: engine.validate(run, "a", fold=3), "no keyword called fold"),
        (lambda run: engine.validate(run, "a", folds="3"), "folds cannot be '3'"),
        (lambda run: engine.recover(run, known="asia.bif"), "engine.read_network"),
        (lambda run: engine.average(run, 70), "It is a share"),
        (lambda run: engine.relearn(run, "a", "b", "required"), "no rule called required"),
        (lambda run: engine.relearn(run, "a", "z", "free"), "no variable called z"),
        (lambda run: engine.compare(run, run), r"run\.network\(\)"),
        (lambda run: engine.write_network(run, "unwritten.bif"), r"run\.network\(\)"),
        (lambda run: run.network().posteriors([("a", 1)]), "variable: state"),
        (lambda run: run.network().sample(-1), "rows cannot be -1"),
    ],
)
def test_a_slip_is_named(run, call, message):
    with pytest.raises(engine.InputError, match=message):
        call(run)
