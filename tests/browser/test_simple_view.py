from urllib.parse import urljoin

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import engine
from benchmarks.browsing import GRAPH, running_server, settle
from engine.inference import Scenario, ask, percent
from engine.storage import edit_presentation
from sample_data import SAMPLES

TITLE = "Who has <b>bronchitis</b>?"
VARIABLES = ["smoke", "dysp", "xray", "either", "tub", "lung", "asia"]
SMOKERS = Scenario(target="bronc", findings={"smoke": "yes", "dysp": "yes"})
PHONE = {"width": 390, "height": 664}


@pytest.fixture(scope="module")
def network():
    return engine.learn(SAMPLES["asia"].path).network()


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    run, folder = engine.learn(SAMPLES["asia"].path), tmp_path_factory.mktemp("viewed") / "run"
    run.scenarios["Breathless smokers"] = SMOKERS
    run.save(folder)
    edit_presentation(folder, lambda saved: saved.but(title=TITLE, target="bronc", state="yes", variables=VARIABLES))
    with running_server("view", folder) as url:
        yield url


def figure_for(network, **findings):
    return percent(ask(network, Scenario(target="bronc", findings=findings)).probability)


def radio(page, variable, state):
    return page.get_by_role("group", name=variable).get_by_role("radio", name=state, exact=True)


def test_a_phone_opens_on_it_and_keeps_the_answer_in_view(viewer, visit, network):
    page = visit(viewer, viewport=PHONE)
    figure = page.locator(".figure")
    expect(page.get_by_role("heading", level=1)).to_have_text(TITLE)
    radio(page, "smoke", "yes").check()
    radio(page, "dysp", "no").check()  # Before the first is answered.
    radio(page, "asia", "no").check()
    expect(figure).to_have_text(figure_for(network, smoke="yes", dysp="no", asia="no"))
    expect(radio(page, "smoke", "yes")).not_to_be_in_viewport()
    expect(page.get_by_role("status", name="Answer")).to_be_in_viewport(ratio=1)
    assert page.locator(".pinned").bounding_box()["height"] < PHONE["height"] / 3
    assert radio(page, "asia", "no").bounding_box()["height"] >= 44
    assert page.get_by_test_id("stMain").evaluate("(main) => main.scrollWidth <= main.clientWidth")

    page.get_by_role("link", name="Full view").click()
    page.locator(GRAPH).scroll_into_view_if_needed()
    expect(page.locator(".bs-headline")).to_contain_text("dysp = no")
    expect(page.locator(".bs-headline")).to_be_in_viewport(ratio=1)


def test_a_wide_screen_is_one_click_from_it_and_needs_no_mouse_there(viewer, visit, network):
    page = visit(viewer)
    expect(page.locator(GRAPH)).to_be_visible()
    page.get_by_role("link", name="Simple view").first.click()
    status, figure = page.get_by_role("status", name="Answer"), page.locator(".figure")
    expect(figure).to_have_text(figure_for(network))
    expect(page.locator(".bs-simple")).to_match_aria_snapshot(
        """
        - heading [level=1]
        - status "Answer":
          - paragraph: The chance of bronc = yes
          - paragraph: /90% interval/
        - button "Breathless smokers"
        - button "Start again"
        - group "smoke":
          - radio "Any" [checked]
          - radio "no"
          - radio "yes"
        """
    )
    region, scenario = status.element_handle(), page.get_by_role("button", name="Breathless smokers")
    for _ in range(20):
        page.keyboard.press("Tab")
        if scenario.evaluate("(button) => button.matches(':focus')"):
            break
    page.keyboard.press("Enter")
    expect(figure).to_have_text(figure_for(network, **SMOKERS.findings))
    expect(scenario).to_have_attribute("aria-current", "true")
    for key in ("Tab", "Tab", "ArrowLeft"):
        page.keyboard.press(key)
    expect(figure).to_have_text(figure_for(network, smoke="no", dysp="yes"))
    expect(radio(page, "smoke", "no")).to_be_focused()
    settle(page)
    page.go_back()
    expect(radio(page, "smoke", "yes")).to_be_checked()
    for key in ("Shift+Tab", "Space"):
        page.keyboard.press(key)
    expect(figure).to_have_text(figure_for(network))
    assert region.evaluate("(region) => region.isConnected")  # A live region that is made anew is not read out.


def test_a_variable_of_many_states_is_a_labelled_list(server, served_folder, visit):
    towns = np.repeat([f"town {letter}" for letter in "abcdefghijkl"], 40)
    rows = pd.DataFrame({"town": towns, "wet": towns > "town f"})
    engine.learn(rows, target="wet", preset="classic", max_categories=12).save(served_folder / "towns")
    page = visit(urljoin(server, "simple?run=towns"))
    page.get_by_role("combobox", name="town").select_option("town k")
    expect(page.get_by_role("status", name="Answer")).to_contain_text("Up from 50%")
