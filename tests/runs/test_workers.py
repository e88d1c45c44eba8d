"""Checkpoints, a killed command, and a cluster. None of them may change a result."""

import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import engine
from dashboard.cli import main
from engine.structure.search import Search
from sample_data import SAMPLES
from tests import naive

ASIA, CREDIT = SAMPLES["asia"].path, SAMPLES["credit"].path
KILLED = 9
# The process ends itself in the middle of a task. As when it is killed, it tidies nothing and tells nobody.
DIE_AT_RESTART = f"""
import os
from engine.structure.search import Search

def run(search, restart, *arguments, real=Search.run, **keywords):
    if restart >= {{}}:
        os._exit({KILLED})
    return real(search, restart, *arguments, **keywords)

Search.run = run
"""
WORKER = """
import asyncio, sys, distributed

async def work():
    async with distributed.Worker(sys.argv[1], nthreads=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()

asyncio.run(work())
"""


@pytest.fixture
def restarts_run(monkeypatch):
    calls, run = [], Search.run

    def counted(search, restart, *arguments, **keywords):
        if not keywords.get("brief"):  # The search for states makes brief ones.
            calls.append(restart)
        return run(search, restart, *arguments, **keywords)

    monkeypatch.setattr(Search, "run", counted)
    return calls


def test_checkpoints_serve_only_the_same_data_and_settings_and_go_once_saved(tmp_path, restarts_run):
    frame, store = engine.read_table(CREDIT), tmp_path / "checkpoints"
    first = engine.learn(frame, checkpoints=store)
    restarts_run.clear()
    again = engine.learn(frame, checkpoints=store)
    assert (restarts_run, again.learned["all"].structure) == ([], first.learned["all"].structure)
    next(again.checkpoints.iterdir()).write_text("{torn")
    engine.learn(frame, checkpoints=store)
    assert len(restarts_run) == 1
    engine.learn(frame[1:], checkpoints=store)
    engine.learn(frame, checkpoints=store, seed=1)
    assert len(restarts_run) == 5
    again.save(tmp_path / "run")
    assert not again.checkpoints.exists()


def test_a_killed_command_resumes_without_redoing_finished_tasks(tmp_path, restarts_run):
    arguments = ["learn", str(ASIA), "--restarts", "6", "--jobs", "1", "--out", str(tmp_path / "run")]
    script = DIE_AT_RESTART.format(3) + "from dashboard.cli import main; main()"
    assert subprocess.run([sys.executable, "-c", script, *arguments], check=False).returncode == KILLED
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert restarts_run == [3, 4, 5]
    resumed, expected = engine.open_run(tmp_path / "run"), engine.learn(ASIA, restarts=6)
    assert resumed.learned["asia"].structure == expected.learned["asia"].structure
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_near_copies_give_one_graph_in_every_process(tmp_path):
    rng = np.random.default_rng(0)
    codes = (rng.random(300) < 0.5) ^ (rng.random((4, 300)) < 0.02)
    naive.frame_of(naive.table_of(codes)).to_csv(tmp_path / "copies.csv", index=False)
    settings = {"preset": "classic", "max_parents": 1, "restarts": 100}
    network = engine.learn(tmp_path / "copies.csv", **settings).network()
    assert naive.is_acyclic(network.parents)
    assert sorted(map(len, network.parents)) == [0, 1, 1, 1]
    script = f"import sys, engine; print(engine.learn(sys.argv[1], **{settings}).network().edges)"
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "copies.csv"], text=True)
    assert printed.strip() == str(network.edges)


class Watched(engine.Progress):
    """Calls `act` once, when the given number of tasks has finished."""

    def __init__(self, tasks, act):
        super().__init__()
        self.left, self.act = tasks, act

    def advance(self, step):
        super().advance(step)
        self.left -= 1
        if self.left == 0:
            self.act()


def test_cancel_stops_the_remaining_tasks(restarts_run):
    progress = Watched(2, lambda: progress.cancel())
    with pytest.raises(engine.Cancelled):
        engine.learn(CREDIT, restarts=500, progress=progress, jobs=2)
    assert len(restarts_run) < 500


def test_a_cluster_gives_the_local_result_even_if_a_worker_is_killed():
    distributed = pytest.importorskip("distributed")
    local = engine.check(engine.learn(ASIA, restarts=4), "bootstrap")
    options = {"threads_per_worker": 1, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, processes=False, **options) as cluster:
        address = cluster.scheduler_address
        # The only worker dies with the only copy of the rows, and then another joins.
        victim = subprocess.Popen([sys.executable, "-c", DIE_AT_RESTART.format(0) + WORKER, address])
        relief = threading.Thread(target=lambda: (victim.wait(), cluster.scale(1)))
        relief.start()
        try:
            cluster.wait_for_workers(1)
            remote = engine.check(engine.learn(ASIA, restarts=4, cluster=address), "bootstrap", cluster=address)
        finally:
            victim.kill()
            relief.join()
    assert victim.returncode == KILLED
    pd.testing.assert_frame_equal(remote.edges, local.edges)
    assert remote.checks == local.checks
