"""Past runs are told apart, named and deleted."""

import os
import threading
from functools import partial

import pytest

import engine
from dashboard.server.hosting import Site
from dashboard.session import past
from dashboard.session.runs import start_check, start_revision
from dashboard.session.workspace import Workspace
from dashboard.widgets.learning.run_words import choices_of
from engine import InputError
from engine.storage import delete_run, list_runs
from sample_data import SAMPLES


@pytest.fixture(scope="module")
def rows():
    return engine.read_table(SAMPLES["asia"].path)[:500]


@pytest.fixture
def saved(rows, space):
    space.keep(engine.learn(rows))
    space.choices["details"] = "runs"
    return list_runs(space.files.runs)[0]


def test_runs_with_different_rules_and_settings_read_differently(rows, tmp_path):
    variants = {
        "Automatic settings": {},
        "Always smoke → lung": {"required": [("smoke", "lung")]},
        "Never smoke → lung": {"forbidden": [("smoke", "lung")]},
        "Never smoke → bronc": {"forbidden": [("smoke", "bronc")]},
        "Explains lung": {"target": "lung"},
        "Search: Hill climbing · Seed: 3": {"algorithm": "hill-climb", "seed": 3},
        "Tiers: smoke → lung and bronc": {"tiers": [["smoke"], ["lung", "bronc"]]},
        "Without xray": {"variables": [name for name in engine.learn(rows).variables if name != "xray"]},
    }
    for number, settings in enumerate(variants.values()):
        engine.learn(rows, **settings).save(tmp_path / str(number))
    runs = sorted(list_runs(tmp_path))
    assert [choices_of(own, runs) for own in runs] == list(variants)


def test_saving_a_check_does_not_move_a_run_s_time(saved):
    os.utime(saved.folder / "run.json", (1e9, 1e9))
    engine.check(engine.open_run(saved.folder), ["pc"]).save(saved.folder, overwrite=True)
    assert engine.open_run(saved.folder).checks.pc
    assert list_runs(saved.folder.parent)[0].saved.timestamp() == 1e9


def test_a_name_is_saved_and_stays_with_its_own_run(saved, space, open_page, text_of):
    app = open_page("learning").text_input(f"name_{saved.folder.name}").set_value(" First  try ").run()
    assert "First try" in text_of(app) and engine.open_run(saved.folder).presentation.name == "First try"
    start_revision(space, "Requiring", space.run, partial(engine.relearn, space.run, "smoke", "lung", "require"))
    space.finish_job()
    assert sorted(own.own_name for own in list_runs(space.files.runs)) == ["", "First try"]


def test_the_compare_picker_describes_the_chosen_run_in_full(saved, rows, space, open_page, text_of):
    space.keep(engine.learn(rows, target="lung"))
    app = open_page("stability")
    app.session_state["fold_compare"] = True
    app.run().selectbox("second_source").set_value(saved.folder)
    app.session_state["fold_compare"] = True
    assert f"Automatic settings\n{saved.saved:%Y-%m-%d %H:%M:%S} · 8 variables · 500 rows" in text_of(app.run())


def test_a_deleted_run_stays_on_show_in_each_tab_and_can_be_saved_again(saved, space, open_page, new_tab, text_of):
    other = new_tab("learning", workspace=space.fork())
    app = open_page("learning").button(f"delete_{saved.folder.name}").click().run()
    assert not saved.folder.exists() and "which is not saved" in text_of(app)
    assert "The saved copy of this run was deleted" in text_of(other.run()) and not saved.folder.exists()
    other.button("save_shown").click().run()
    assert engine.open_run(saved.folder).id == space.run.id


def test_a_check_that_ends_after_its_run_was_deleted_does_not_bring_it_back(saved, space):
    other, go_on = space.fork(), threading.Event()
    start_check(other, "Asking PC", lambda **options: go_on.wait() and engine.check(space.run, ["pc"]))
    with pytest.raises(InputError, match="still running"):
        past.delete(other, saved, "")
    past.delete(space, saved, "")
    go_on.set()
    other.finish_job()
    assert other.run.checks.pc and other.run_folder is None and not saved.folder.exists()
    assert "has been deleted" in other.notices[0][0]


def test_only_a_run_s_own_files_are_deleted(saved, space, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    mine = [saved.folder / "notes.txt", next(saved.folder.glob("scale_*")) / "plot.png", elsewhere / "rows.parquet"]
    for file in mine:
        file.write_text("mine")
    (saved.folder / "scale_9").symlink_to(elsewhere)
    assert not delete_run(saved.folder, saved.manifest.id)
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == set(mine)
    (saved.folder / "scale_9").unlink()
    past.save_shown(space)
    assert engine.open_run(saved.folder).id == space.run.id and all(file.exists() for file in mine)


def test_nothing_is_deleted_by_a_viewer_another_visitor_through_a_link_or_by_mistake(saved, site, space):
    link = saved.folder.with_name("link")
    link.symlink_to(saved.folder)
    for refused, cause in [
        (lambda: past.delete(Workspace(Site(None, viewed=space.run), "guest"), saved, ""), "read-only"),
        (lambda: past.delete(Workspace(Site(site.folder, shared=True), "guest"), saved, ""), "not one of your runs"),
        (lambda: delete_run(link, saved.manifest.id), "is a link"),
        (lambda: delete_run(saved.folder, "0" * 32), "another run"),
    ]:
        with pytest.raises(InputError, match=cause):
            refused()
    assert engine.open_run(saved.folder).id == space.run.id
