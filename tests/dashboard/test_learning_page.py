from functools import partial

import numpy as np
import pandas as pd
import pytest

import engine
from dashboard.session.runs import start_check, start_learning
from dashboard.widgets.graph import Selection
from dashboard.widgets.learning import past_runs
from engine.inference import Scenario
from sample_data import SAMPLES

TABS = ["links", "overview", "blankets", "tables", "v_structures", "search", "pc"]


@pytest.fixture
def learned(space):
    space.load(SAMPLES["asia"].path)
    start_learning(space)
    space.finish_job()
    return space.run


def tab(app, name):
    app.session_state["workspace"].choices["details"] = name
    assert not app.run().exception
    return app


def press(app, space, key):
    app.button(key).click().run()
    space.finish_job()
    assert not app.run().exception
    return app


def select(app, parent, child):
    app.session_state["learned_panel"].selection = Selection(edge=(parent, child))
    return app.run()


def smoking_edge(run):
    return next(edge for edge in run.network().edges if set(edge) == {"smoke", "bronc"})


def test_it_leads_with_the_finding_and_lists_the_edges(learned, open_page, text_of):
    app = open_page("learning")
    assert f"{len(learned.edges)} links join the 8 variables" in text_of(app)
    assert list(app.dataframe[0].value["gain"]) == list(learned.edges["gain"])


def test_each_tab_shows_its_table(learned, open_page):
    app = open_page("learning")
    assert tab(app, "overview").dataframe[0].value["rows"].tolist() == [10_000]
    assert len(tab(app, "blankets").dataframe[0].value) == 8
    assert set(tab(app, "tables").dataframe[0].value["variable"]) == {"lung"}
    assert {"either", "dysp"} <= set(tab(app, "v_structures").dataframe[0].value["child"])
    assert tab(app, "search").dataframe[0].value["score"].iloc[-1] == pytest.approx(learned.overview["score"][0])


@pytest.mark.parametrize("algorithm", ["hill-climb", "k2", "pc"])
def test_the_search_tab_describes_each_algorithm(algorithm, space, open_page, text_of):
    space.keep(engine.learn(SAMPLES["asia"].path, algorithm=algorithm))
    app = tab(open_page("learning"), "search")
    assert {"hill-climb": "Hill climbing adds", "k2": "The order: ", "pc": "PC starts"}[algorithm] in text_of(app)
    assert len(app.dataframe[0].value) == len(space.run.learned["asia"].structure.trace)


def test_forbidding_an_edge_shows_its_cost_and_can_be_undone(learned, space, open_page, text_of):
    edge = smoking_edge(learned)
    app = press(select(open_page("learning"), *edge), space, "forbid")
    cost = learned.overview["score"][0] - space.run.overview["score"][0]
    assert f"costs {cost:,.1f} in score" in text_of(app)
    assert not {edge, edge[::-1]} & set(space.run.network().edges)
    assert edge in space.settings.forbidden and not space.stale

    press(app, space, "undo")
    assert space.run.id == learned.id
    assert space.settings.forbidden == () and not space.stale


def test_reversing_an_open_edge_costs_nothing_and_the_rule_can_be_lifted(learned, space, open_page, text_of):
    edge = smoking_edge(learned)
    app = press(select(open_page("learning"), *edge), space, "reverse")
    assert edge[::-1] in space.run.network().edges
    assert "costs nothing" in text_of(app)
    assert "Always {} → {}".format(*edge[::-1]) in text_of(press(app, space, "keep"))
    press(app, space, "lift_0")
    assert space.run.id == learned.id


def test_an_edge_of_a_reopened_run_can_be_required(asia_run, space, open_page):
    space.keep(engine.open_run("run.zip", asia_run.to_zip()))
    edge = smoking_edge(asia_run)
    press(select(open_page("learning"), *edge), space, "require")
    assert space.run.settings.required == (edge,)


def test_pc_gives_a_second_opinion_that_is_saved(learned, space, open_page, text_of):
    app = press(tab(open_page("learning"), "pc"), space, "ask_pc")
    assert "Compared with your network" in text_of(app)
    assert engine.open_run(space.run_folder).checks.pc


def test_an_empty_network_is_explained_on_every_tab(space, open_page, text_of):
    space.keep(engine.learn(pd.DataFrame(np.random.default_rng(0).integers(3, size=(500, 3)), columns=list("abc"))))
    app = open_page("learning")
    for name in TABS:
        assert "may be independent" in text_of(tab(app, name))


def test_failed_scales_and_unfinished_searches_are_named(space, open_page, text_of):
    rows = engine.read_table(SAMPLES["asia"].path)
    space.keep(engine.learn({"fine": rows, "coarse": rows[:1]}, algorithm="hill-climb", max_iterations=2))
    text = text_of(open_page("learning"))
    assert space.run.failures["coarse"] in text
    assert "cut off by its step limit" in text


def test_a_past_run_reopens_before_anything_is_learned(asia_run, space, open_page):
    asia_run.save(space.files.runs / "earlier")
    open_page("learning").button("open_earlier").click().run()
    assert space.run.id == asia_run.id


def test_the_first_download_of_a_run_holds_no_rows(learned, open_page, monkeypatch):
    offered = []
    monkeypatch.setattr(past_runs, "download", lambda text, content, *names: offered.append(content))
    tab(open_page("learning"), "runs")
    without_rows, with_rows = (engine.open_run("run.zip", content()) for content in offered)
    assert without_rows.study is None and without_rows.network().data is None
    assert with_rows.study.rows("asia") == 10_000


def test_a_zip_is_uploaded_and_a_bad_one_loses_nothing(asia_run, space, open_page, text_of):
    app = open_page("learning")
    app.file_uploader[-1].set_value(("run.zip", asia_run.to_zip(), "application/zip")).run()
    assert space.run.id == asia_run.id and space.run_folder.is_dir()

    tab(app, "runs").file_uploader[-1].set_value(("notes.zip", b"not a zip", "application/zip")).run()
    assert "Cannot open notes.zip" in text_of(app)
    assert space.run.id == asia_run.id


def test_an_upload_of_a_saved_run_loses_the_checks_and_scenarios_of_neither(asia_run, space, open_page):
    mine, theirs = engine.check(asia_run, ["bootstrap"], 10), engine.check(asia_run, ["bootstrap", "pc"], 12)
    mine.scenarios["A"], theirs.scenarios["A"] = Scenario(target="lung"), Scenario(target="xray")
    space.keep(mine)
    checked = theirs.to_zip()
    app = tab(open_page("learning"), "runs")
    app.file_uploader[-1].set_value(("run.zip", checked, "application/zip")).run()
    assert engine.open_run(space.run_folder).checks.pc
    start_check(space, "Shuffling", partial(engine.check, space.run, ["orders"]))
    space.finish_job()
    for run in (space.run, engine.open_run(space.run_folder)):
        assert run.checks.pc and run.checks.orders and run.checks.bootstrap == mine.checks.bootstrap
        assert {name: own.target for name, own in run.scenarios.items()} == {"A": "lung", "A (2)": "xray"}
