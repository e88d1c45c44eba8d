import io
import json
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import engine
from dashboard.server import hosting
from dashboard.widgets.whatif import cases, scenarios
from dashboard.widgets.wrapping import LEAST_HEIGHT
from engine.inference import Scenario, ask
from sample_data import ASIA_NETWORK, SAMPLES

SECTIONS = ["changed", "matters", "likeliest", "scenarios", "cases", "export"]


@pytest.fixture
def asia(space):
    space.import_network("asia.bif", ASIA_NETWORK.read_bytes())


@pytest.fixture(scope="module")
def landscape(whole_landscape):
    return whole_landscape


def link(**question):
    return Scenario(**question).to_json()


def show(app, section):
    app.session_state["workspace"].choices["section"] = section
    assert not app.run().exception
    return app


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_opened_early_it_says_what_to_do_and_takes_a_network_file(open_page, text_of):
    app = open_page("inference")
    assert "No network yet" in text_of(app)
    app.file_uploader(key="network_file_0").upload("broken.bif", b"network {").run()
    assert "broken.bif cannot be opened" in text_of(app)
    app.file_uploader(key="network_file_1").upload("asia.bif", ASIA_NETWORK.read_bytes()).run()
    assert "lung = yes is 5.5%" in text_of(app)


def test_findings_and_interventions_by_ordinary_controls(asia, open_page, text_of):
    app = open_page("inference")
    app.selectbox(key="target").select("smoke").run()
    app.selectbox(key="variable").select("lung").run()
    app.multiselect(key="states").select("yes").run()
    assert "rises from 50% to 91%" in text_of(app)
    app.segmented_control(key="mode").set_value("intervene").run()
    app.selectbox(key="forced").select("yes").run()
    assert "cannot show an effect of lung on smoke" in text_of(app)
    assert json.loads(app.query_params["ask"]) == {"target": "smoke", "interventions": {"lung": "yes"}}


def test_a_link_asks_its_question_and_drops_what_does_not_apply(asia, open_page, text_of):
    findings = {"xray": {"yes": 0.8, "no": 0.2}, "height": "tall"}
    text = text_of(open_page("inference", ask=link(target="lung", findings=findings)))
    assert "rises from 5.5% to 16%" in text and "height was left out" in text
    assert "cannot be read" in text_of(open_page("inference", ask="{"))


@pytest.mark.parametrize("findings", [{}, {"smoke": "yes"}, {"lung": "no"}, {"lung": "yes", "either": "no"}])
def test_every_section_draws(asia, open_page, text_of, findings):
    app = open_page("inference", ask=link(target="lung", findings=findings))
    assert ("impossible" in text_of(app)) == ("either" in findings)
    for section in SECTIONS:
        assert "went wrong" not in text_of(show(app, section))


def test_a_typed_number_finds_its_bin_at_each_scale(space, landscape, open_page, text_of):
    space.keep(landscape)
    app = open_page("inference")
    app.selectbox(key="variable").select("src_rainfall_mm").run()
    app.text_input(key="value").input("wet").run()
    assert "wet" in text_of(app) and "With no findings" in text_of(app)
    app.text_input(key="value").input("900").run()
    for scale in ("8km", "2km"):
        app.selectbox(key="scale").select(scale).run()
        rainfall = landscape.network(scale).variable("src_rainfall_mm")
        assert (
            f"src_rainfall_mm = 900, in the bin {rainfall.states[sum(cut < 900 for cut in rainfall.cuts)]}"
            in text_of(app)
        )
    assert len(show(app, "scales").dataframe[0].value["probability"].dropna()) == len(landscape.scales)


def test_scenarios_are_saved_with_the_run_and_never_overwritten(space, asia_run, open_page, text_of):
    space.keep(asia_run)
    for answer in ("yes", "no"):
        app = show(open_page("inference", ask=link(target="lung", findings={"smoke": answer})), "scenarios")
        app.text_input(key="scenario_name").input("Smoking")
        press(app, "Save")
    assert list(engine.open_run(space.run_folder).scenarios) == ["Smoking", "Smoking (2)"]
    assert "smoke = yes, the chance" in text_of(press(app, "Open"))
    press(app, "Delete")
    assert list(engine.open_run(space.run_folder).scenarios) == ["Smoking (2)"]
    press(app, "Delete")
    press(press(app, "Undo"), "Undo")
    assert engine.open_run(space.run_folder).scenarios["Smoking"].findings == {"smoke": "yes"}
    assert len(space.scenarios) == 2 and "was deleted" not in text_of(app)


def test_a_file_of_cases_is_scored(asia, space, open_page):
    app = show(open_page("inference"), "cases")
    app.file_uploader(key="cases_0").upload("people.csv", b"smoke,dysp\nyes,yes\nno,\n")
    show(app, "cases")
    space.finish_job()
    assert show(app, "cases").dataframe[0].value["P(lung = yes)"].tolist() == [0.148, 0.01]
    assert space.choices["scoring"].predictions.table["P(lung = yes)"].tolist() == pytest.approx(
        [0.148334, 0.01], abs=1e-4
    )
    assert app.dataframe[0].proto.column_order[1].startswith("P(lung")


def scored(app, space):
    app.run()
    space.finish_job()
    return app.run()


def test_cases_on_another_sheet_are_scored_once_it_is_chosen(asia, space, open_page, text_of):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        pd.DataFrame({"clinic": list("abcdef"), "town": list("uvwxyz")}).to_excel(writer, index=False)
        pd.DataFrame({"smoke": ["yes", "no"], "town": "u"}).to_excel(writer, sheet_name="People", index=False)
    app = open_page("inference", section="cases")
    app.file_uploader(key="cases_0").upload("people.xlsx", content.getvalue())
    assert "none of the network's columns" in text_of(scored(app, space))
    app.selectbox(key="cases_sheet").select("People")
    assert scored(app, space).dataframe[0].value["P(lung = yes)"].tolist() == [0.1, 0.01]


def test_cases_are_read_as_the_runs_data_were(space, open_page):
    rows = pd.DataFrame({"depth": [1.1, 1.2, 2.8, 2.9] * 30, "wet": ["no", "no", "yes", "yes"] * 30})
    space.keep(engine.learn(rows, decimal=",", column_names={"depth": "metres"}, bins=2))
    app = open_page("inference", section="cases", ask=link(target="wet"))
    app.file_uploader(key="cases_0").upload("new.csv", b"depth;plot\n1,150;a\n2,850;b\n")
    assert scored(app, space).dataframe[0].value["predicted wet"].tolist() == ["no", "yes"]


def test_a_viewer_is_offered_no_uploads(asia_run, new_tab, text_of, monkeypatch):
    monkeypatch.setattr(hosting, "site", hosting.Site(None, viewed=asia_run.without_rows()))
    app = show(new_tab("inference", run="anything"), "export")
    assert "credible interval" in text_of(app)
    assert not app.file_uploader and "Score cases" not in [tab.label for tab in app.tabs]


@pytest.mark.parametrize(("last_states", "target"), [(2, "last"), (8, "first")])
def test_the_opening_target_looks_like_an_outcome(space, open_page, text_of, last_states, target):
    rng = np.random.default_rng(0)
    cause = rng.integers(0, 8, 2000)
    noisy = np.where(rng.random(2000) < 0.8, cause, rng.integers(0, 8, 2000))
    columns = {"first": cause % 2, "middle": cause, "last": noisy % last_states}
    space.keep(engine.learn(pd.DataFrame({name: [f"s{v}" for v in values] for name, values in columns.items()})))
    app = open_page("inference")
    assert app.selectbox(key="target").value == target
    assert f"would tell you most about {target}" in text_of(app)


def test_a_grouped_category_is_asked_for_by_its_own_name(space, open_page, text_of):
    towns = np.repeat([f"town {letter}" for letter in "abcdefghijkl"], 40)
    space.keep(engine.learn(pd.DataFrame({"town": towns, "wet": towns > "town f"}), max_categories=3))
    app = open_page("inference", ask=link(target="wet", state="True"))
    assert "town k" not in space.run.network().states["town"]
    app.selectbox(key="variable").select("town").run().multiselect(key="states").select("town k").run()
    assert space.question.findings == {"town": "town k"} and "rises from 50%" in text_of(app)


def test_ranges_are_worded_by_their_place():
    network = engine.learn(SAMPLES["landscape"].path, scales=["2km"], bins=3).network()
    dry, middling = network.states["src_rainfall_mm"][:2]

    def sentence(rainfall):
        return ask(network, Scenario(target="resp_erosion_t_ha", findings={"src_rainfall_mm": rainfall})).sentence

    most = network.states["resp_erosion_t_ha"][-1]
    assert f"with low src_rainfall_mm ({dry}), the chance of high resp_erosion_t_ha ({most}) " in sentence(dry)
    assert f"with src_rainfall_mm between {middling.replace('to', 'and')}," in sentence(middling)


def beside(app, key):
    """The message that follows the control with this key, or one of the few elements after it."""
    elements = [element for element in app.main if not hasattr(element, "children")]
    place = next(place for place, element in enumerate(elements) if getattr(element, "key", None) == key)
    return " ".join(element.proto.body for element in elements[place : place + 4] if element.type == "html")


def test_a_refusal_is_told_beside_its_control(space, landscape, open_page, monkeypatch):
    space.keep(landscape)
    app = open_page("inference", section="export")
    app.selectbox(key="variable").select("src_rainfall_mm").run()
    assert "has no state" in beside(app.text_input(key="value").input("wet").run(), "value")
    app.file_uploader(key="network_file_0").upload("broken.bif", b"network {").run()
    assert "broken.bif cannot be opened" in beside(app, "network_file_1")

    show(app, "cases").file_uploader(key="cases_0").upload("cases.csv", b"a,b\n1,2\n")
    assert "none of the network" in beside(scored(app, space), "cases_1")

    monkeypatch.setattr(scenarios, "MOST_SCENARIOS", 0)
    assert "The limit is 0" in beside(press(show(app, "scenarios"), "Save"), "scenario_name")


def test_a_scoring_job_that_stops_is_told_under_its_file(asia, space, open_page, monkeypatch):
    monkeypatch.setattr(cases, "predict", Mock(side_effect=MemoryError))
    app = open_page("inference", section="cases")
    app.file_uploader(key="cases_0").upload("people.csv", b"smoke\nyes\n")
    assert "This job stopped" in beside(app.run(), "cases_1")


def test_across_scales_shows_a_typed_number_and_each_of_its_bins(space, landscape, open_page, text_of):
    space.keep(landscape)
    app = open_page("inference", section="scales", ask=link(findings={"src_rainfall_mm": "900"}))
    rainfalls = [landscape.network(scale).variable("src_rainfall_mm") for scale in landscape.scales]
    bins = [own.states[sum(cut < 900 for cut in own.cuts)] for own in rainfalls]
    labels = [f"src_rainfall_mm = 900, in the bin {own}" for own in bins]
    assert list(app.dataframe[0].value["findings"]) == labels and labels[0] in text_of(app)
    assert f"{bins[-1]} at {landscape.scales[-1]}. Each answer is for the whole bin" in text_of(app)


def test_scenarios_are_compared_with_their_scales(space, landscape, open_page):
    space.keep(landscape)
    asked = {"Coarse": Scenario(target="resp_erosion_t_ha", scale="8km"), "Any": Scenario(target="resp_erosion_t_ha")}
    space.edit_scenarios(lambda saved: saved.update(asked))
    assert list(open_page("inference", section="scenarios").dataframe[0].value["scale"]) == ["8km", landscape.scales[0]]


def test_a_target_that_is_observed_is_not_said_to_rise(asia, open_page, text_of):
    app = open_page("inference", ask=link(target="smoke", findings={"smoke": "yes"}))
    for section in ("changed", "matters"):
        text = text_of(show(app, section))
        assert "smoke is already given" in text and "to 100%" not in text


def test_a_newcomer_sees_few_tabs_and_a_link_still_opens_a_folded_one(asia, open_page, text_of):
    titles = [tab.label for tab in open_page("inference").tabs]
    assert titles == ["What changed", "What matters", "What to do", "Scenarios", "More"]
    assert "most probable combination" in text_of(open_page("inference", section="likeliest"))


def test_long_findings_wrap_in_a_comparison(asia, space, open_page):
    findings = {key: {"yes": 0.9, "no": 0.2} for key in ["asia", "tub", "smoke", "bronc", "either", "xray", "dysp"]}
    space.edit_scenarios(lambda saved: saved.update({"A long name " * 6: Scenario(target="lung", findings=findings)}))
    assert open_page("inference", section="scenarios").dataframe[0].proto.row_height >= LEAST_HEIGHT
