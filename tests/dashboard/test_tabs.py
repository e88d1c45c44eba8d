"""A tab acts on what it shows, whatever other tabs do, and its address brings it back."""

import threading

import pytest

import engine
from dashboard.session import intake
from dashboard.session.runs import start_check
from engine.inference import Scenario
from sample_data import ASIA_NETWORK, SAMPLES


@pytest.fixture(scope="module")
def landscape():
    return engine.learn(SAMPLES["landscape"].path, scales=["6km", "8km"])


@pytest.fixture
def saved(site, asia_run, landscape):
    asia_run.save(site.folder / "asia")
    landscape.save(site.folder / "landscape")


def space_of(app):
    return app.session_state["workspace"]


def go(app, page):
    app.switch_page(f"../pages/{page}.py")
    app.query_params.clear()
    assert not app.run().exception
    return app


def save_scenario(app, name):
    app.text_input(key="scenario_name").input(name)
    next(button for button in app.button if button.label == "Save").click().run()


def test_resampling_in_one_tab_leaves_the_run_of_another_alone(site, landscape, asia_run, new_tab):
    landscape.save(site.folder / "landscape")
    engine.check(asia_run, ["bootstrap"], 30).save(site.folder / "asia")
    first = new_tab("stability", run="landscape")
    new_tab("stability", run="asia")
    first.session_state["fold_bootstrap"] = True
    first.run().number_input(key="replicates").set_value(10)
    first.session_state["fold_bootstrap"] = True
    first.button(key="bootstrap").click().run()
    space_of(first).finish_job()
    assert engine.open_run(site.folder / "asia").checks.bootstrap["asia"].graphs == 30
    assert engine.open_run(site.folder / "landscape").checks.bootstrap["6km"].graphs == 10


def test_a_jobs_result_goes_to_the_run_that_it_was_started_from(saved, site, space):
    space.open("asia")
    checked, release = engine.check(space.run, ["pc"]), threading.Event()
    start_check(space, "Asking PC", lambda **options: release.wait() and checked)
    space.open("landscape")
    release.set()
    space.finish_job()
    assert space.run_folder.name == "landscape" and not space.run.checks.pc
    assert engine.open_run(site.folder / "asia").checks.pc


def test_a_reloaded_tab_takes_the_result_of_its_job(saved, new_tab):
    before, release = new_tab("learning", run="asia"), threading.Event()
    checked = engine.check(space_of(before).run, ["pc"])
    start_check(space_of(before), "Asking PC", lambda **options: release.wait() and checked)
    after = new_tab("learning", **before.query_params)
    release.set()
    space_of(after).finish_job()
    assert space_of(after).run.checks.pc


def test_a_scale_belongs_to_its_tab_and_its_address(saved, new_tab, restart, text_of):
    first = new_tab("inference", run="landscape")
    answer = text_of(first)
    second = new_tab("inference", **first.query_params).selectbox(key="scale").select("8km").run()
    assert text_of(first.run()) == answer != text_of(second)
    address = go(second, "learning").query_params
    restart()
    assert new_tab("learning", **address).selectbox(key="scale").value == "8km"


def test_a_link_may_name_a_section_by_its_title(saved, new_tab):
    assert new_tab("inference", run="asia", section="Scenarios").session_state["section"] == "Scenarios"


def test_a_wrong_number_of_resamples_is_refused_and_not_replaced(saved, site, new_tab, text_of):
    page = new_tab("stability", run="asia")
    page.session_state["fold_bootstrap"] = True
    box = page.run().number_input(key="replicates")
    assert box.min is None and box.max is None
    box.set_value(0)
    page.session_state["fold_bootstrap"] = True
    page.button(key="bootstrap").click().run()
    space_of(page).finish_job()
    assert "0 cannot be used here" in text_of(page) + text_of(page.run())
    assert not engine.open_run(site.folder / "asia").checks.bootstrap


def test_a_save_in_one_browser_keeps_what_another_saved(saved, site, new_tab):
    first, second = (new_tab("inference", browser, run="asia", section="scenarios") for browser in "ab")
    save_scenario(second, "Theirs")
    save_scenario(first, "Mine")
    assert list(engine.open_run(site.folder / "asia").scenarios) == ["Theirs", "Mine"]
    assert second.run().selectbox(key="saved_scenario").options == ["Theirs", "Mine"]


def test_an_opened_run_brings_its_data_settings_and_rules_to_its_own_tab(site, new_tab, text_of):
    settings = engine.Settings.of(max_parents=2, required=[("smoke", "lung")], tiers=[["smoke"], ["dysp"]])
    run = engine.learn(SAMPLES["asia"].path, settings)
    run.save(site.folder / "ruled")
    other = new_tab("data").button(key="sample_credit").click().run()
    app = new_tab("parameters", run="ruled")
    assert space_of(app).settings == settings and not space_of(app).stale
    assert "credit is ready" in text_of(new_tab("data", **other.query_params))
    for tab in ("variables", "scales", "reading", "changes", "settings"):
        space_of(app).choices["data_tab"] = tab
        assert "asia is ready" in text_of(go(app, "data"))
    app.button(key="learn").click().run()
    space_of(app).finish_job()
    assert space_of(app).run.id == run.id


def test_a_run_from_any_folder_can_be_downloaded_and_its_values_are_not_read_anew(saved, space, open_page):
    space.choices["details"] = "runs"
    labels = [button.proto.label for button in open_page("learning", run="asia").get("download_button")]
    assert labels == ["Without rows", "With rows"]
    app = open_page("data")
    assert app.selectbox(key="column_type").disabled and not app.selectbox(key="column_blanks").disabled


def test_opening_a_run_sets_aside_the_data_that_the_tab_had(saved, space, open_page):
    intake.open_data(space, SAMPLES["credit"].path)
    intake.change(space, bins=3)
    space.open("asia")
    space.open("landscape")
    open_page("data").button(key="earlier_data").click().run()
    assert (space.study.name, space.settings.bins) == ("credit", 3)


@pytest.mark.parametrize("page", ["inference", "report"])
def test_the_question_survives_a_page_switch_and_a_restart(saved, new_tab, restart, text_of, page):
    question = Scenario(target="bronc", findings={"smoke": "no"})
    before = go(new_tab("inference", run="asia", ask=question.to_json()), page)
    restart()
    assert text_of(new_tab(page, **before.query_params)) == text_of(before)
    assert "smoke = no, the chance of bronc" in text_of(before)


def test_the_report_keeps_its_own_lead_over_a_restart(saved, new_tab, restart):
    before = new_tab("report", run="asia").selectbox(key="report_target").select("xray").run()
    restart()
    assert new_tab("report", **before.query_params).selectbox(key="report_target").value == "xray"


def test_a_link_that_leads_nowhere_says_so(site, asia_run, new_tab, text_of):
    asia_run.save(site.folder.parent / "elsewhere")
    for address in ({"run": "../elsewhere"}, {"network": "gone.bif"}):
        assert "is not here" in text_of(new_tab("inference", **address))


def test_an_imported_network_and_its_scenarios_survive_a_restart(new_tab, restart, text_of):
    before = new_tab("inference", section="scenarios")
    before.file_uploader(key="network_file_0").upload("asia.bif", ASIA_NETWORK.read_bytes()).run()
    save_scenario(before, "Plain")
    restart()
    assert new_tab("inference", **before.query_params).selectbox(key="saved_scenario").options == ["Plain"]
    restart()
    app = new_tab("learning").selectbox(key="kept_network").select_index(0).run()
    assert "From the file asia.bif" in text_of(app) and list(space_of(app).scenarios) == ["Plain"]
