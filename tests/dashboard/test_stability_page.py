from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.formats import network_bytes
from engine.narrative.drivers import DIRECTIONS
from engine.stability.bootstrap import Tallies, Tally
from engine.stability.checks import Checks
from sample_data import ASIA_NETWORK, SAMPLES
from tests.dashboard.charts import charts_on

FOLDS = ["across_scales", "drivers_by_scale", "bootstrap", "settings", "orders", "prediction", "recovery", "compare"]
AWKWARD = ["<b>x</b>", "</script>", "![a](b)", "<= 3", "=1+1", "href_count", "../x", "高"]


@pytest.fixture(scope="module")
def three_scales():
    return engine.learn(SAMPLES["landscape"].path, scales=["4km", "6km", "8km"], bootstrap=10)


@pytest.fixture
def scaled(space, three_scales):
    space.keep(three_scales)
    return space.run


class Page:
    """AppTest cannot open a fold, so the wanted ones are opened again before each drawing."""

    def __init__(self, app, space, *folds):
        self.app, self.space, self.folds = app, space, folds
        self.draw()

    def draw(self):
        for fold in FOLDS:
            self.app.session_state[f"fold_{fold}"] = fold in self.folds
        assert not self.app.run().exception
        return self.app

    def press(self, key):
        self.app.button(key).click()
        self.draw()
        self.space.finish_job()
        return self.draw()

    def choose(self, key, value):
        self.app.get_by_key(key).set_value(value)
        return self.draw()


@pytest.fixture
def unfold(open_page, space):
    return lambda *folds: Page(open_page("stability"), space, *folds)


def test_one_button_gives_every_link_a_verdict_and_saves_it(asia_run, space, unfold, text_of):
    space.keep(asia_run)
    page = unfold("across_scales")
    assert "nothing was compared" in text_of(page.app)
    app = page.press("run_checks")
    assert len(app.dataframe[0].value) == len(asia_run.edges)
    assert engine.open_run(space.run_folder).verdicts.equals(space.run.verdicts)
    assert "run_checks" not in [button.key for button in app.button]


def test_finishing_the_checks_keeps_the_bootstrap(scaled, space, unfold):
    unfold().press("run_checks")
    assert space.run.checks.bootstrap == scaled.checks.bootstrap
    assert space.run.checks.settings and space.run.checks.absences is not None


def tick(app, row):
    app.session_state[app.dataframe[0].key] = {"selection": {"rows": [row], "columns": [], "cells": []}}


def test_the_card_describes_the_ticked_row_whatever_the_filter(scaled, unfold, text_of):
    page = unfold()
    last = page.app.dataframe[0].value.iloc[-1]
    page.choose("verdicts_filter", f"{last['parent']} {last['child']}")
    filtered = page.app.dataframe[0].key
    tick(page.app, 0)
    assert f"{last['parent']} → {last['child']}" in text_of(page.draw())
    assert page.choose("verdicts_filter", "").dataframe[0].key != filtered  # So no tick stays on another row.
    for row in (0, 2):
        link = page.app.dataframe[0].value.iloc[row]
        assert f"{link['parent']} → {link['child']}" in text_of(page.app)
        tick(page.app, 2)
        page.draw()


def test_the_threshold_decides_which_edges_are_stable(scaled, unfold):
    page = unfold("across_scales")
    page.choose("scales_view", "stable")
    for count in (1, 3):
        table = page.choose("stable_threshold_3", count / 3).dataframe[-1].value
        assert list(table["stable"]) == list(table["count"] >= count)
    assert len(charts_on(page.choose("scales_view", "blanket"))) == 2


def test_the_averaged_network_is_adopted_for_review(scaled, space, unfold, text_of):
    page = unfold("bootstrap")
    page.choose("needed", 90)
    app = page.press("adopt")
    assert space.run.averaged_at == 0.9
    assert "Averaging at 90%" in text_of(app)


def test_strong_links_that_the_run_missed_are_listed(asia_run, space, unfold):
    asia, smoke, xray = map(asia_run.variables.index, ("asia", "smoke", "xray"))
    tallies = Tallies(10, (Tally(asia, smoke, 9, 0), Tally(asia, xray, 6, 0)))
    space.keep(replace(asia_run, checks=Checks(bootstrap={"asia": tallies})))
    page = unfold("bootstrap")
    assert list(page.app.dataframe[-1].value["child"]) == ["smoke"]
    assert list(page.choose("needed", 50).dataframe[-1].value["child"]) == ["smoke", "xray"]


@pytest.mark.parametrize(("check", "finding"), [("settings", "came back in every"), ("orders", "Two orders give")])
def test_sensitivity(check, finding, asia_run, space, unfold, text_of):
    space.keep(asia_run)
    assert finding in text_of(unfold(check).press(check))


def test_validation_shows_its_figures_and_three_plots(asia_run, space, unfold, text_of):
    space.keep(asia_run)
    page = unfold("prediction")
    page.choose("validation_target", "dysp")
    app = page.press("validate")
    (result,) = space.run.checks.validations
    assert result.target == "dysp" and f"{result.accuracy:.1%}" in text_of(app)
    assert len(charts_on(app)) == 3


def test_a_copy_without_rows_says_what_validation_needs(asia_run, space, unfold, text_of):
    space.keep(asia_run.without_rows())
    assert "no original values" in text_of(unfold("prediction").app)


def test_recovery_of_the_sample_network(asia_run, space, unfold):
    space.keep(asia_run)
    page = unfold("recovery")
    page.choose("known_source", "sample")
    page.choose("recovery_rows", ["100", "3,000"])
    table = page.press("recover").dataframe[0].value
    assert list(table["rows"]) == [100, 3000]
    assert table["recall"][1] > table["recall"][0]


def test_scales_past_runs_and_files_are_compared(scaled, asia_run, space, unfold, text_of):
    asia_run.save(space.files.runs / "earlier")
    page = unfold("compare")
    assert "Compared with this run at 4km, this run at 8km" in text_of(page.app)
    assert "no pair of variables in common" in text_of(page.choose("second_source", space.files.runs / "earlier"))
    page.choose("first_source", "file")
    app = page.choose("first_file", ("true.bif", ASIA_NETWORK.read_bytes(), "text/plain"))
    assert "Compared with true.bif, the run of" in text_of(app)
    assert "bad.bif cannot be opened" in text_of(page.choose("first_file", ("bad.bif", b"{", "text/plain")))


def fully_checked(tables, target):
    run = engine.check(engine.learn(tables), ["bootstrap", "size-matched", "settings", "orders"], 10)
    return engine.recover(engine.validate(run, target), [50, 200], name="this run at a")


def test_every_fold_copes_with_an_empty_network(space, unfold, text_of):
    rows = pd.DataFrame(np.random.default_rng(0).integers(3, size=(600, 2)), columns=["p", "q"])
    space.keep(fully_checked({"a": rows[:300], "b": rows[300:]}, "p"))
    assert "none to check" in text_of(unfold(*FOLDS).app)


def test_awkward_names_never_reach_markdown_or_html(space, unfold):
    rows = engine.read_table(SAMPLES["asia"].path)[:2000].set_axis(AWKWARD, axis=1)
    space.keep(fully_checked({"a": rows, "<b>x</b>": rows[:500]}, AWKWARD[-1]))
    app = unfold(*FOLDS).app
    assert not any("<b>x</b>" in part.proto.body for part in app.get("html"))
    assert not any("\\u003cb\\u003ex" in figure or "<b>x" in figure for figure in charts_on(app))
    labels = [part.value for part in app.markdown] + [part.label for part in (*app.button, *app.selectbox)]
    assert not any(name in label for name in AWKWARD for label in labels)


def test_another_file_of_the_same_name_gets_its_own_recovery(asia_run, space, unfold):
    space.keep(asia_run)
    page = unfold("recovery")
    page.choose("known_source", "file")
    page.choose("known_file", ("true.bif", ASIA_NETWORK.read_bytes(), "text/plain"))
    page.choose("recovery_rows", ["100"])
    assert page.press("recover").selectbox[-1].label == "Learned from"
    other = ("true.bif", network_bytes(asia_run.network(), "bif"), "text/plain")
    assert "Learned from" not in [box.label for box in page.choose("known_file", other).selectbox]
    page.press("recover")
    assert len(space.run.checks.recoveries) == 2


def test_the_targets_links_come_first_and_a_required_one_says_so(space, open_page, text_of):
    space.keep(engine.learn(SAMPLES["asia"].path, required=[("smoke", "lung")], bootstrap=10))
    app = open_page("stability")
    assert "lung" in app.dataframe[0].value.loc[0, ["parent", "child"]].tolist()
    assert "1 is required" in text_of(app)
    assert not app.get_by_key("verdict_view").set_value("graph").run().exception
    space.keep(engine.check(space.run))
    assert "with smoke is required" in text_of(open_page("stability"))
    assert "with smoke is required" in text_of(open_page("report"))


def test_drivers_are_tabled_for_every_scale_and_follow_the_target(scaled, unfold, text_of):
    page = unfold("drivers_by_scale")
    target = scaled.variables[0]
    app = page.choose("drivers_target", target)
    table = next(own.value for own in app.dataframe if "variance_reduction" in own.value)
    assert len(table) == 3 * (len(scaled.variables) - 1) and target not in set(table["variable"])
    assert (table["information_low"] <= table["information"]).all() and f"about {target}" in text_of(app)


def test_the_drivers_directions_are_in_words(scaled, unfold, monkeypatch):
    monkeypatch.setitem(DIRECTIONS, "rises", "上升")
    app = unfold("drivers_by_scale").choose("drivers_target", scaled.variables[0])
    table = next(own.value for own in app.dataframe if "variance_reduction" in own.value)
    assert "上升" in set(table["direction"]) and "rises" not in set(table["direction"])
