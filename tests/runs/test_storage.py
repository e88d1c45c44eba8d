import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from dashboard.report.exports import EXPORTS
from engine.inference import Scenario
from engine.storage import edit_scenarios, list_runs
from engine.storage.folders import previous_folder

LABELS = ["(1, 20]", "a b", "高", "0", "=1+1", "</script>"]


@pytest.fixture(scope="module")
def run():
    rng = np.random.default_rng(0)

    def frame(rows):
        codes = rng.integers(6, size=rows)
        return pd.DataFrame({"../x": np.take(LABELS, codes), "=A1": codes + rng.normal(size=rows), "高": codes % 2})

    run = engine.learn({"../up": frame(900), "con:/高": frame(400)})
    run = engine.check(run, ["bootstrap", "size-matched", "settings", "orders", "pc"], replicates=5)
    run = engine.recover(engine.validate(run, "高"), 200)
    run.scenarios["<b>s</b>"] = Scenario.of(target="高", findings={"../x": "(1, 20]"})
    return run


def assert_same(opened, run):
    for name in ("id", "name", "scales", "settings", "requested", "reasons", "notes", "checks", "scenarios"):
        assert getattr(opened, name) == getattr(run, name)
    for name in ("overview", "edges", "stability", "blankets", "verdicts"):
        pd.testing.assert_frame_equal(getattr(opened, name), getattr(run, name))
    for scale in run.scales:
        assert opened.network(scale).variables == run.network(scale).variables
        assert opened.network(scale).posteriors({"../x": "0"}) == run.network(scale).posteriors({"../x": "0"})


def test_a_run_opens_as_it_was_saved_and_names_never_become_paths(run, tmp_path):
    run.save(tmp_path / "run")
    assert_same(engine.open_run(tmp_path / "run"), run)
    assert set(run.network().states["../x"]) == set(LABELS)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]
    names = {path.name for path in (tmp_path / "run").rglob("*")}
    assert names >= {"scale_1__up", "scale_2_con", "bn_report.md", "bn_edges.csv", "bn_cpt.csv", "rows.parquet"}
    assert [(saved.name, saved.scales) for saved in list_runs(tmp_path)] == [(run.name, 2)]


def test_a_run_travels_as_a_zip_whoever_packed_it(run, tmp_path):
    assert_same(engine.open_run("upload.zip", run.to_zip()), run)
    run.save(tmp_path / "run")
    assert_same(engine.open_run(shutil.make_archive(str(tmp_path / "packed"), "zip", tmp_path, "run")), run)


def test_nothing_is_overwritten_unasked_and_the_users_own_files_stay(run, tmp_path):
    folder = tmp_path / "run"
    run.save(folder)
    (folder / "notes.txt").write_text("mine")
    other = engine.average(run, 0.9)
    with pytest.raises(engine.InputError, match="already holds a run"):
        other.save(folder)
    with pytest.raises(engine.InputError, match="is not a run"):
        other.save(tmp_path, overwrite=True)
    other.save(folder, overwrite=True)
    assert engine.open_run(folder).averaged_at == 0.9
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["scale_1__up/mine.csv", "scale_1_notes/a.txt", "scale_9.txt", "bn_edge_notes.csv"])
@pytest.mark.parametrize("same", [True, False])
def test_a_file_that_only_looks_like_the_runs_own_is_kept(run, tmp_path, name, same):
    run.save(tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    new = run if same else engine.learn(pd.DataFrame({"a": [0, 1] * 9, "b": [0, 1, 2] * 6}))
    new.save(tmp_path, overwrite=True)
    assert (tmp_path / name).read_text() == "mine"
    assert engine.open_run(tmp_path).id == new.id
    assert len(list(tmp_path.rglob("rows.parquet"))) == len(new.scales)
    assert (tmp_path / "scale_2_con").exists() == (tmp_path / "bn_edge_verdicts.csv").exists() == same


def test_reports_stay_with_their_run_and_never_pass_to_another(run, tmp_path):
    run.save(tmp_path)
    reports = [tmp_path / export.file_name for export in EXPORTS]
    for report in reports:
        report.write_text("old")
    run.save(tmp_path, overwrite=True)
    assert all(report.exists() for report in reports)
    engine.average(run).save(tmp_path, overwrite=True)
    assert not any(report.exists() and report.read_bytes() == b"old" for report in reports)


def test_scenarios_are_not_saved_over_those_of_another_run(run, tmp_path):
    run.save(tmp_path)
    other = engine.average(run)
    with pytest.raises(engine.InputError, match="another run"):
        edit_scenarios(tmp_path, dict.clear, other.id)
    assert engine.open_run(tmp_path).scenarios == run.scenarios


def test_a_full_disk_leaves_the_old_run_whole(run, tmp_path, monkeypatch):
    run.save(tmp_path / "run")
    room = iter(range(4))

    def fill_up(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(engine.InputError, match="the disk is full"):
        engine.average(run).save(tmp_path / "run", overwrite=True)
    with pytest.raises(engine.InputError, match="the disk is full"):
        edit_scenarios(tmp_path / "run", dict.clear)
    assert_same(engine.open_run(tmp_path / "run"), run)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_a_save_killed_between_its_renames_loses_nothing(run, tmp_path):
    run.save(previous_folder(tmp_path / "run"))
    assert_same(engine.open_run(tmp_path / "run"), run)


def edit(change):
    def damage(folder):
        manifest = json.loads((folder / "run.json").read_bytes())
        change(manifest)
        (folder / "run.json").write_text(json.dumps(manifest))

    return damage


def link_outside(folder):
    (folder / "run.json").rename(folder.parent / "elsewhere.json")
    (folder / "run.json").symlink_to(folder.parent / "elsewhere.json")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda folder: (folder / "run.json").write_text("{"), "run.json is missing, changed or damaged"),
        (lambda folder: (folder / "scale_1__up/rows.parquet").unlink(), "rows.parquet"),
        (lambda folder: (folder / "scale_1__up/rows.parquet").write_text("x" * 99), "rows.parquet"),
        (lambda folder: shutil.copy(folder / "scale_2_con/rows.parquet", folder / "scale_1__up"), "changed or damaged"),
        (edit(lambda manifest: manifest.update(format=3)), "format 3"),
        (edit(lambda manifest: manifest.update(id="../x")), "damaged"),
        (edit(lambda manifest: manifest.pop("settings")), "settings is missing"),
        (edit(lambda manifest: manifest["scales"][0]["structure"].update(parents=[[9], [], []])), "graph of scale"),
        (edit(lambda manifest: manifest["scales"][0]["variables"][0].update(states=["a"])), "changed or damaged"),
        (edit(lambda manifest: manifest["scales"][0]["variables"][1].update(cuts=list(range(20)))), "damaged"),
        (edit(lambda manifest: manifest["scales"][0]["variables"][0].update(other_state=77)), "damaged"),
        (lambda folder: (folder / "scale_1__up/tables.parquet").write_text("x"), "tables.parquet"),
        pytest.param(link_outside, "link", marks=pytest.mark.skipif(os.name == "nt", reason="Links need privileges.")),
    ],
)
def test_a_damaged_run_is_refused_with_the_cause(run, tmp_path, damage, message):
    run.save(tmp_path / "run")
    damage(tmp_path / "run")
    with pytest.raises(engine.InputError, match=message):
        engine.open_run(tmp_path / "run")


def test_a_file_that_is_no_zip_is_refused():
    with pytest.raises(engine.InputError, match=r"table\.csv as a run"):
        engine.open_run("table.csv", b"a,b\n1,2\n")


def test_a_run_saved_in_format_1_opens_whole():
    """The folder must never be written again: it stands for what users have stored."""
    folder = Path(__file__).parent / "format_1"
    run = engine.open_run(folder)
    stored = pd.read_csv(folder / "bn_edges.csv", dtype={"scale": str})
    pd.testing.assert_frame_equal(run.edges, stored)
    assert run.verdicts["verdict"].tolist() == pd.read_csv(folder / "bn_edge_verdicts.csv")["verdict"].tolist()
    assert run.scales == ["6km", "8km"]
    assert run.scenarios["Bare ground"].findings == {"resp_vegetation_pct": "20"}
    assert (run.checks.validations[0].rows, run.checks.recoveries[0].trials[0].rows) == (1024, 300)
    assert len(run.checks.orders["8km"]) == 20
    answer = run.network("8km").posteriors({"resp_vegetation_pct": 20})["resp_erosion_t_ha"]
    assert list(answer.values()) == pytest.approx([0.000578, 0.156557, 0.842865], abs=1e-6)


def test_a_run_saved_in_format_2_opens_whole():
    """The folder must never be written again: it stands for what users have stored."""
    folder = Path(__file__).parent / "format_2"
    run = engine.open_run(folder)
    pd.testing.assert_frame_equal(run.edges, pd.read_csv(folder / "bn_edges.csv", dtype={"confidence": float}))
    assert run.verdicts["verdict"].tolist() == pd.read_csv(folder / "bn_edge_verdicts.csv")["verdict"].tolist()
    assert (run.scales, run.settings.target, run.warnings) == (["6km", "8km"], "resp_erosion_t_ha", ())
    assert run.left_out["grid_row"] == "An index of the grid or the scale."
    assert run.scenarios["Bare ground"].findings == {"resp_vegetation_pct": "20"}
    assert (run.checks.validations[0].rows, run.checks.recoveries[0].trials[0].rows) == (1024, 300)
    answer = run.network("8km").posteriors({"resp_vegetation_pct": 20})["resp_erosion_t_ha"]
    assert list(answer.values()) == pytest.approx([0.001462, 0.00146, 0.323059, 0.674019], abs=1e-6)
    assert run.study.tables["8km"]["src_rainfall_mm"].values[0] == 957.0
    assert list(run.study.positions["8km"]) == ["grid_col", "grid_row"]
    assert engine.validate(run, "src_grazing", "8km", folds=2).checks.validations[-1].rows == 576
