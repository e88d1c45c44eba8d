"""Short names and titles are saved with a run, and no other save loses them."""

import pandas as pd
import pytest

import engine
from engine.runs import Presentation
from engine.storage import edit_presentation


@pytest.fixture
def table():
    return pd.DataFrame({"rain": ["yes", "no"] * 40, "wet grass": ["yes", "no"] * 40, "wind": list("aabb") * 20})


def shorten(folder, **short_names):
    edit_presentation(folder, lambda saved: saved.with_short_names(short_names, ["rain", "wet grass", "wind"]))


def test_short_names_outlast_an_older_copy_a_zip_and_a_new_run(table, tmp_path):
    run, folder = engine.learn(table), tmp_path / "run"
    run.save(folder)
    shorten(folder, rain=" 雨 ")
    edit_presentation(folder, lambda saved: saved.but(name="First try"))
    run.save(folder, overwrite=True)
    (tmp_path / "run.zip").write_bytes(engine.open_run(folder).without_rows().to_zip())
    assert engine.open_run(tmp_path / "run.zip").presentation == Presentation(
        name="First try", short_names={"rain": "雨"}
    )
    engine.learn(table[:60]).save(folder, overwrite=True)
    assert engine.open_run(folder).presentation == Presentation(short_names={"rain": "雨"})


def test_a_short_name_that_was_taken_away_stays_away(table, tmp_path):
    folder = tmp_path / "run"
    engine.learn(table).save(folder)
    shorten(folder, rain="R")
    opened = engine.open_run(folder)
    shorten(folder, rain="", wind="W")
    opened.save(folder, overwrite=True)
    assert engine.open_run(folder).presentation.short_names == {"wind": "W"}


@pytest.mark.parametrize("short_names", [{"a": "b"}, {"a": "x", "b": "x"}])
def test_no_two_variables_read_the_same(short_names):
    with pytest.raises(engine.InputError, match="Two variables would be called"):
        Presentation().with_short_names(short_names, ["a", "b"])


def test_a_damaged_presentation_costs_only_a_warning(table, tmp_path):
    engine.learn(table).save(tmp_path / "run")
    (tmp_path / "run" / "presentation.json").write_text("{")
    with pytest.warns(UserWarning, match="presentation.json"):
        opened = engine.open_run(tmp_path / "run")
    assert opened.presentation == Presentation()
