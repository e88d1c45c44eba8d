import io

import pandas as pd
import pytest

from engine import InputError, Settings
from engine.settings import Shape, resolve
from engine.spreadsheet import csv_bytes


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (Shape(30, 5, 1), (3, 2, 103, 0.05, 8, 1.0)),
        (Shape(45, 30, 2), (3, 2, 120, 0.02, 4, 1.0)),
        (Shape(200, 10, 3), (4, 3, 170, 0.01, 3, 0.6)),
        (Shape(469, 7, 6), (5, 4, 209, 0.005, 2, 0.6)),
        (Shape(5000, 100, 9), (4, 5, 500, 0.005, 1, 0.6)),
        (Shape(5000, 3, 1), (5, 2, 93, 0.005, 8, 1.0)),
    ],
)
def test_the_classic_preset(shape, expected):
    s, reasons = resolve(Settings.of(preset="classic"), shape)
    assert (s.bins, s.max_parents, s.max_iterations, s.min_improvement, s.restarts, s.stable_threshold) == expected
    assert (s.algorithm, s.score, s.max_categories) == ("hill-climb", "bic", s.bins)
    assert len(reasons) == 14


@pytest.mark.parametrize(("rows", "parents"), [(99, 2), (299, 3), (999, 4), (1000, 6)])
def test_the_recommended_preset_is_the_default_and_goes_by_the_largest_scale(rows, parents):
    assert resolve(Settings.of(), Shape(rows, 20, 1))[0].max_parents == 12
    s, _ = resolve(Settings.of(further_links=False), Shape(12, 20, 2, most_rows=rows))
    assert (s.algorithm, s.score, s.max_parents) == ("order", "sparse-aic", parents)
    assert (s.binning, s.bins, s.grouping, s.max_categories) == ("adaptive", 8, "adaptive", 255)


def test_states_adapt_only_where_their_number_is_not_given():
    shape = Shape(5000, 20, 1)
    given = resolve(Settings.of(bins=6, max_categories=9), shape)[0]
    assert (given.binning, given.bins, given.grouping, given.max_categories) == ("quantile", 6, "past-limit", 9)
    assert resolve(Settings.of(binning="width"), shape)[0].bins == 4


def test_a_given_value_is_kept_and_others_follow_it():
    s, reasons = resolve(Settings.of(preset="classic", bins=7, algorithm="k2"), Shape(500, 10, 1))
    assert (s.bins, s.max_categories, s.restarts) == (7, 7, 1)
    assert "bins" not in reasons


@pytest.mark.parametrize(
    ("values", "message"),
    [({"bins": 1}, "bins cannot be 1"), ({"score": "mdl"}, "sparse-aic"), ({"binz": 3}, 'called "binz"')],
)
def test_a_wrong_setting_is_named(values, message):
    with pytest.raises(InputError, match=message):
        Settings.of(**values)


def test_settings_survive_a_file():
    settings = Settings.of(required=[("高", "a,b")], order=["columns"], tiers=[["高"]]).with_column("x", cuts=[1.5])
    assert Settings.from_json(settings.to_json().encode(), "s.json") == settings
    with pytest.raises(InputError, match=r"s\.json is not a settings file"):
        Settings.from_json(b"[1]", "s.json")


def test_a_new_rule_for_a_pair_replaces_the_old_one():
    settings = Settings.of().with_edge("a", "b", "forbid")
    assert set(settings.forbidden) == {("a", "b"), ("b", "a")}
    assert settings.with_edge("a", "b", "reverse") == Settings.of(required=[("b", "a")])
    assert settings.with_edge("b", "a", "free") == Settings.of()


def test_csv_files_open_in_excel_with_no_formula():
    frame = pd.DataFrame({"=A1": ["=1+1", "+x", "@y", "-2 to 3", "-2.5", "高"], "n": [-1.5] * 6})
    content = csv_bytes(frame)
    read = pd.read_csv(io.BytesIO(content), dtype=str)
    assert content.startswith(b"\xef\xbb\xbf")
    assert read["'=A1"].tolist() == ["'=1+1", "'+x", "'@y", "'-2 to 3", "-2.5", "高"]
    assert set(read["n"]) == {"-1.5"}
