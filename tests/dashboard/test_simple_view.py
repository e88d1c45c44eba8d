"""The simple view's choices and what it hands to the browser. tests/browser has its controls."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from dashboard.server import hosting
from dashboard.widgets.simple.viewers import for_viewers
from engine.inference import Scenario, ask, distinct_influences
from engine.inference.overruling import overruling_matches
from engine.runs import Presentation
from sample_data import ASIA_NETWORK, SAMPLES

TITLE = "Who has <b>bronchitis</b>?"


def shown(app):
    (component,) = app.get("bidi_component")
    return json.loads(component.proto.json)


def offered(app):
    return [control["label"] for control in shown(app)["controls"]]


def link(**question):
    return Scenario(**question).to_json()


def customise(app):
    app.selectbox(key="simple_target").select("bronc").run()
    app.text_input(key="simple_title").input(TITLE).run()
    return app.multiselect(key="simple_variables").set_value(["smoke", "dysp"]).run()


def test_it_offers_what_tells_most_whatever_the_findings(space, asia_run, open_page):
    space.keep(asia_run)
    best = list(distinct_influences(asia_run.network(), Scenario(target="lung"))["variable"][:4])
    assert offered(open_page("simple")) == best
    assert offered(open_page("simple", ask=link(target="lung", findings={best[0]: "no"}))) == best


def test_the_analysts_choices_outlast_a_restart_and_reach_a_viewer(
    space, asia_run, open_page, new_tab, restart, monkeypatch
):
    space.keep(asia_run)
    address = customise(open_page("simple")).query_params["run"]
    restart()
    again = new_tab("simple", run=address)
    assert (shown(again)["title"], offered(again)) == (TITLE, ["smoke", "dysp"])

    copy = engine.open_run("copy.zip", engine.open_run(space.run_folder).without_rows().to_zip())
    monkeypatch.setattr(hosting, "site", hosting.Site(None, viewed=copy))
    viewer = new_tab("simple", browser="stakeholder")
    assert (shown(viewer)["title"], offered(viewer)) == (TITLE, ["smoke", "dysp"])
    assert shown(viewer)["question"] == "The chance of bronc = yes"
    assert not viewer.text_input and not viewer.multiselect


@pytest.mark.parametrize("question", [{"target": "lung"}, {"target": "bronc", "state": "no"}])
def test_the_title_never_stands_over_another_question(space, open_page, question):
    space.import_network("asia.bif", ASIA_NETWORK.read_bytes())
    assert shown(customise(open_page("simple")))["title"] == TITLE
    elsewhere = shown(open_page("simple", ask=link(**question)))
    assert elsewhere["title"] == "" and TITLE in elsewhere["texts"]["restart"]


def test_nothing_that_is_given_goes_unseen(space, asia_run, open_page):
    space.keep(asia_run)
    customise(open_page("simple"))
    question = link(target="bronc", findings={"dysp": "yes", "xray": "no"}, interventions={"smoke": "no"})
    data = shown(open_page("simple", ask=question))
    smoke, dysp = data["controls"]
    assert smoke["chosen"] is None and dysp["options"][dysp["chosen"]] == "yes"
    assert [other["label"] for other in data["others"]] == ["smoke set to no", "xray = no"]


def test_a_viewer_is_warned_of_rare_cases_without_seeing_their_count(site, new_tab, monkeypatch):
    rows = pd.DataFrame({"soil": np.repeat(["bog", "sand"], [13, 400]), "wet": np.repeat(["yes", "no"], [90, 323])})
    monkeypatch.setattr(hosting, "site", hosting.Site(None, viewed=engine.learn(rows).without_rows()))
    rare = shown(new_tab("simple", ask=link(target="wet", findings={"soil": "bog"})))["answer"]
    assert rare["cautions"] == ["Few rows are likely to match, so this is a rough guide."]
    assert "13 " not in " ".join([rare["basis"], *rare["details"]])
    common = shown(new_tab("simple", ask=link(target="wet", findings={"soil": "sand"})))["answer"]
    assert not common["cautions"] and common["basis"] == "Not checked against matching rows."


def test_a_viewer_gets_the_figure_of_rows_that_overrule_the_network(site, new_tab, monkeypatch):
    kinds = {"soil": ["bog", "bog", "sand", "sand", "rock"], "shade": ["no", "yes", "no", "yes", "yes"]}
    kinds |= {"wet": ["yes", "no", "no", "yes", "yes"], "slope": ["flat", "steep", "steep", "flat", "flat"]}
    rows = pd.DataFrame(kinds).loc[np.repeat(range(5), [200, 200, 200, 200, 19])]
    run = engine.learn(rows, graph=[("slope", "shade")], target="wet")
    run = replace(run, presentation=Presentation(target="wet", state="yes", variables=("soil", "shade")))
    run.scenarios["Flat bogs"] = Scenario(findings={"slope": "flat", "soil": "bog"})
    viewed = for_viewers(run, maps=False)
    assert not viewed.has_rows and viewed.network().data is None
    monkeypatch.setattr(hosting, "site", hosting.Site(None, viewed=viewed))
    for findings in ({"shade": "no", "soil": "bog"}, run.scenarios["Flat bogs"].findings):
        question = Scenario(target="wet", state="yes", findings=findings)
        answer = shown(new_tab("simple", ask=question.to_json()))["answer"]
        assert answer["chance"] == 1 and answer["details"][0] == ask(run.network(), question).sentence
    for section in ("changed", "matters", "scenarios"):
        assert not new_tab("inference", ask=question.to_json(), section=section).exception
    for findings in ({"soil": "rock"}, {"slope": "steep"}):  # Too few rows to pass on, and not among the controls.
        question = Scenario(target="wet", state="yes", findings=findings)
        assert ask(run.network(), question).rows_disagree
        assert ask(viewed.network(), question).matching_rows is None


def test_a_run_is_viewed_though_one_scale_lacks_the_state_asked_about():
    fine = pd.DataFrame({"cover": ["bog", "heath", "wood"] * 60, "wet": ["yes", "no", "no"] * 60})
    run = engine.learn({"fine": fine, "coarse": fine[fine["cover"] != "heath"]})
    run = replace(run, presentation=Presentation(target="cover", state="heath", scale="fine"))
    assert for_viewers(run, maps=False).scales == run.scales


def test_the_title_holds_at_every_scale(space, open_page):
    space.keep(engine.learn(SAMPLES["landscape"].path, scales=["4km", "8km"]))
    app = open_page("simple")
    app.text_input(key="simple_title").input("Erosion").run()
    before = offered(app)
    space.choices["scale"] = "8km"
    assert (shown(app.run())["title"], offered(app)) == ("Erosion", before)
    assert shown(app)["question"].endswith("at scale 8km") and before[-1] == "Scale"


@pytest.mark.parametrize("name", ["format_1", "format_2"])
def test_an_older_run_opens_and_takes_a_title(site, new_tab, name):
    shutil.copytree(Path(__file__).parent.parent / "runs" / name, site.folder / "old")
    app = new_tab("simple", run="old")
    assert shown(app)["answer"]["figure"] and shown(app)["scenarios"]
    app.text_input(key="simple_title").input("Old").run()
    assert engine.open_run(site.folder / "old").presentation.title == "Old"


def test_the_title_goes_on_only_to_a_run_with_its_target():
    chosen = Presentation(title="Fire", target="fire", state="yes", variables=("wind", "rain"))
    assert chosen.carried_to(["fire", "wind"]) == chosen.but(variables=["wind"])
    assert chosen.carried_to(["wind", "rain"]) == Presentation()


def test_a_short_name_gives_way_to_a_new_variable_of_that_name():
    chosen = Presentation(short_names={"wind_ms": "wind", "rain_mm": "rain"})
    assert chosen.carried_to(["wind_ms", "rain_mm", "wind"]).short_names == {"rain_mm": "rain"}


@pytest.mark.parametrize(("odd_rows", "bog_groups"), [(2, [100, 202]), (5, [100, 100, 205])])
def test_no_kept_counts_differ_by_only_a_few_rows(odd_rows, bog_groups):
    kinds = {"soil": ["bog", "bog", "bog", "sand"], "shade": ["a", "b", "c", "c"], "wet": ["yes", "yes", "no", "no"]}
    rows = pd.DataFrame(kinds).loc[np.repeat(range(4), [100, 100, odd_rows, 400])]
    network = engine.learn(rows, graph=[("soil", "shade")]).network()
    kept = overruling_matches(network, Scenario(target="wet", state="yes"), ["soil", "shade"])
    bog = network.index("soil"), network.states["soil"].index("bog")
    assert sorted(matches.rows for key, matches in kept.items() if bog in key.given.findings) == bog_groups
