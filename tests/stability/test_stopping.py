"""Checks that stop once their verdicts are settled, and show them meanwhile."""

import threading

import numpy as np
import pandas as pd
import pytest
from scipy.stats import betabinom

import engine
from dashboard.cli import terminal
from engine.narrative.methods import describe_checks
from engine.runs import evidence
from engine.stability import bootstrap
from engine.stability.bootstrap import Tallies, Tally
from engine.stability.stopping import chance_of_crossing, is_settled
from engine.workers import Task, Workers


def chain(rows=400, strength=1.0):
    a, b, c = np.random.default_rng(0).normal(size=(3, rows))
    return pd.DataFrame({"a": a, "b": a + b, "c": strength * (a + b) + c})


@pytest.fixture(scope="module")
def run():
    return engine.learn(chain(), bins=3)


def test_the_chance_of_crossing_is_the_beta_binomial_one():
    still_to_come = betabinom(150, 40.5, 10.5)
    assert chance_of_crossing(40, 50) == pytest.approx(still_to_come.cdf(133 - 40) + still_to_come.sf(185 - 40))


@pytest.mark.parametrize(
    ("found", "made", "settled"),
    [(40, 40, True), (10, 40, True), (30, 30, False), (41, 41, False), (36, 40, False), (27, 40, False)],
)
def test_a_pair_near_a_threshold_keeps_the_resamples_going(found, made, settled):
    assert is_settled(Tallies(made, (Tally(0, 1, made, 0), Tally(1, 2, found, 0)))) == settled


def test_plain_links_take_few_resamples_unless_a_number_is_given_or_the_preset_is_classic(run):
    def resamples(run, *replicates):
        return engine.check(run, "bootstrap", *replicates).checks.bootstrap["all"].graphs

    assert (resamples(run), resamples(run, 70)) == (40, 70)
    assert resamples(engine.learn(chain(), bins=3, bootstrap=50)) == 50
    assert resamples(engine.learn(chain(), preset="classic")) == 200


def test_the_report_says_that_resampling_stopped_and_how_to_repeat_it(run):
    checked = engine.open_run("run.zip", engine.check(run).to_zip())
    assert "40 resamples" in describe_checks(checked)[0]
    assert "stopped once" in describe_checks(checked)[0]
    assert "replicates=" not in engine.narrative.markdown_report(checked)


def test_the_report_does_not_give_one_scales_number_of_resamples_to_all():
    run = engine.learn({"1": chain(), "2": chain(strength=0.18)}, bins=3, positions=False)
    checked = engine.check(run, "bootstrap")
    assert f"from up to {checked.checks.bootstrap['2'].graphs} resamples" in describe_checks(checked)[0]
    assert "40 at 1" in describe_checks(checked)[0]


def test_where_it_stops_depends_on_neither_workers_nor_batches_nor_a_resume(tmp_path, monkeypatch):
    run = engine.learn(chain(strength=0.18), bins=3)
    expected = engine.check(run, "bootstrap", jobs=1).checks
    assert 40 < expected.bootstrap["all"].graphs < 200
    engine.check(run, "bootstrap", 200, checkpoints=tmp_path)
    next(tmp_path.glob("*/*.json")).unlink()
    assert engine.check(run, "bootstrap", checkpoints=tmp_path).checks == expected
    monkeypatch.setattr(bootstrap, "LARGE_CELLS", 0)
    progress = engine.Progress()
    assert engine.check(run, "bootstrap", jobs=3, progress=progress).checks == expected
    ((done, tasks),) = progress.steps.values()
    assert done == tasks < 200


def test_results_count_in_order_however_they_finish():
    third_is_done = threading.Event()

    def work(number, progress):
        if number == 0:
            third_is_done.wait()
        if number == 3:
            third_is_done.set()
        return number

    tasks = [Task("", str(number), work, number) for number in range(9)]
    assert Workers(jobs=2).run_groups({"": tasks}, int, lambda key, found: found[-1] >= 1) == {"": (0, 1)}


def test_stopping_the_size_matched_check_changes_no_verdict(monkeypatch):
    run = engine.learn({"1": chain(3000, 0.1), "2": chain(60, 0.1)}, bins=3, positions=False)
    progress = engine.Progress()
    stopped = engine.check(run, "size-matched", progress=progress, jobs=1)
    monkeypatch.setattr("engine.runs.checking._may_stop", lambda run: False)
    assert list(progress.steps.values()) == [(1, 1)]
    assert evidence.presence(stopped)["status"].equals(evidence.presence(engine.check(run, "size-matched"))["status"])


def test_noise_gets_no_solid_link():
    rng = np.random.default_rng(0)
    for _ in range(5):
        run = engine.check(engine.learn(pd.DataFrame(rng.integers(3, size=(200, 8)), columns=list("abcdefgh"))))
        assert "solid" not in set(run.verdicts["verdict"])


def test_verdicts_are_there_before_the_end_and_the_command_marks_them(run, monkeypatch, capsys):
    printed, real = threading.Event(), terminal._unfinished
    monkeypatch.setattr(terminal, "QUIET_SECONDS", 0)
    monkeypatch.setattr(terminal, "_unfinished", lambda *given, **more: (real(*given, **more), printed.set())[0])
    with terminal.progress_bars() as progress:
        monkeypatch.setattr(progress, "advance", lambda step: progress.so_far and printed.wait())
        engine.check(run, progress=progress, jobs=1)
    shown = capsys.readouterr().err
    assert "Not final, after 10 resamples" in shown
    assert "All 2 links are solid" in shown
    assert progress.so_far is None
