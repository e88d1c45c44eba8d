"""The graph under a pointer and a finger, and the files that it gives."""

import io
import struct
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import engine
from benchmarks.browsing import GRAPH, click_graph, drawn_texts, settle
from dashboard.figures.edge_graphs import network_graph
from dashboard.figures.graph_export import graph_html
from dashboard.figures.graph_marks import graph_marks
from engine.data import Variable
from engine.inference import Network, Scenario
from sample_data import SAMPLES

LONG = "过去十二个月样方内的平均归一化植被指数"
LIT = """({view}) => [...view.lighting().lit].map(({from, to}) => [from, to].map((id) => view.scene.graph.names[id]))"""
PLACES = "({view}) => [...view.scene.nodes.keys()].map((id) => view.locate(view.scene.graph.names[id]))"


@pytest.fixture(scope="module")
def credit(served_folder):
    run = engine.learn(SAMPLES["credit"].path, target="credit_status")
    run.save(served_folder / "graph_credit", overwrite=True)
    return run


@pytest.fixture
def saved_page(tmp_path):
    """An exported graph that asks about the rarest of 29 states."""
    variables = [Variable("living_area_sqft", ("no", "yes")), Variable(LONG, ("常绿阔叶林与落叶阔叶混交林", "草地"))]
    variables.append(Variable("place", tuple(f"town {k}" for k in range(29))))
    shares = np.arange(29, 0, -1) / 435
    network = Network(variables, [(), (0,), (1,)], [[0.945, 0.055], [[0.7, 0.3], [0.2, 0.8]], [shares, shares]])
    marks = graph_marks(network, Scenario(target="place", state="town 28"))
    page = graph_html(network_graph(network), "Title", marks) + '<p style="height: 2000px">'
    (tmp_path / "graph.html").write_text(page, "utf-8")
    return (tmp_path / "graph.html").as_uri()


def lit(page):
    return set(map(tuple, page.locator(GRAPH).evaluate(LIT)))


def download(page, item):
    page.locator(GRAPH).get_by_role("button", name="Download this figure").click()
    with page.expect_download() as started:
        page.get_by_role("button", name=item).click()
    return started.value.path().read_bytes()


def test_pointing_lights_links_and_a_finding_its_paths_while_boxes_stay(server, visit, credit):
    page = visit(f"{server}inference?" + urlencode({"run": "graph_credit", "section": "export"}))
    graph = page.locator(GRAPH)
    expect(graph).to_contain_text("more links are not drawn")
    settle(page)
    assert min(text.size for text in drawn_texts(page)) >= 11
    places = graph.evaluate(PLACES)
    shown = set(graph.evaluate("({view: {scene}}) => [...scene.nodes.keys()].map((id) => scene.graph.names[id])"))
    page.mouse.move(**graph.evaluate("({view}) => view.locate('credit_status')"))
    assert lit(page) == {edge for edge in credit.network().edges if "credit_status" in edge and shown.issuperset(edge)}

    click_graph(page, "has_records", 1)
    expect(graph).to_contain_text("path to the target")
    settle(page)
    assert {"has_records", "credit_status"} in list(map(set, lit(page)))
    graph.get_by_label("Links shown").select_option(index=1)
    expect(graph).not_to_contain_text("not drawn")
    assert graph.evaluate(PLACES) == [pytest.approx(place, abs=1) for place in places]


def test_a_short_name_is_refused_if_taken_and_saved_with_the_run(server, served_folder, visit):
    engine.learn(SAMPLES["asia"].path).save(served_folder / "to_name")
    page = visit(f"{server}learning?run=to_name")
    page.locator(GRAPH).get_by_label("More options").click()
    page.get_by_role("button", name="Give short names").click()
    field, save = (
        page.get_by_label("Short name of variable 1"),
        page.get_by_role("dialog").get_by_role("button", name="Save"),
    )
    field.fill("smoke")
    save.click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Two variables would be called smoke")
    field.fill("<b>去过亚洲")
    save.click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert engine.open_run(served_folder / "to_name").presentation.short_names == {"asia": "<b>去过亚洲"}
    other = visit(f"{server}inference?run=to_name&section=export")
    assert "<b>去过亚洲" in [text.text for text in drawn_texts(other)]


def test_the_state_asked_about_has_a_row_and_find_takes_words(visit, saved_page):
    page = visit(saved_page)
    texts = drawn_texts(page)
    assert {"town 28", "22 more…", "5.5%", "94.5%"} <= {text.text for text in texts}
    assert not [text.text for text in texts if text.squeezed]
    for typed, found in (("植被", 1), ("living area", 0), ("PLACE", 2), ("sqft Living", 0)):
        page.get_by_label("Find a variable").fill(typed)
        page.keyboard.press("Enter")
        assert page.locator(GRAPH).evaluate("({view}) => view.scene.selected.node") == found


def test_the_graph_as_a_figure_for_a_paper(visit, saved_page):
    page = visit(saved_page, color_scheme="dark")
    words = "".join(text.text or "" for text in ElementTree.fromstring(download(page, "SVG")).findall("{*}text"))
    assert LONG in words and "5.5%" in words and "strength" in words
    png = download(page, "PNG")
    assert struct.unpack_from(">I", png, 16) == (2008,)  # 170 mm.
    assert struct.unpack_from(">IIB", png, png.index(b"pHYs") + 4) == (11811, 11811, 1)  # 300 dpi, by the metre.
    numbers = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert numbers["child"].dropna().tolist() == [LONG, "place"]
    assert numbers.set_index("state").loc["yes", "probability"] == 0.055


def test_on_a_phone_text_is_readable_and_a_swipe_scrolls_the_page(visit, saved_page):
    page = visit(saved_page, has_touch=True, is_mobile=True)
    page.set_viewport_size({"width": 390, "height": 700})
    page.wait_for_function("document.querySelector('canvas').clientWidth < 390")
    expect(page.get_by_text("Ctrl + scroll")).to_be_hidden()
    assert min(text.size for text in drawn_texts(page)) >= 11
    touch = page.context.new_cdp_session(page)
    for kind, y in (("touchStart", 500), *(("touchMove", y) for y in range(480, 200, -40))):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("scrollY > 100", timeout=20_000)
