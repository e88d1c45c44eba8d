import random
from urllib.parse import urlencode, urljoin

import pandas as pd
import pytest
from playwright.sync_api import expect

import engine
from benchmarks.browsing import GRAPH, click_graph, settle
from engine.inference import Scenario, ask
from sample_data import SAMPLES

AWKWARD = ["<b>x</b>", "</script>", "![a](http://127.0.0.2:9/b)", "<= 3", "=1+1", "href_count", "../x", "$a$ %{x} 高"]


@pytest.fixture(scope="module")
def asia(served_folder):
    run = engine.learn(SAMPLES["asia"].path)
    run.save(served_folder / "asia", overwrite=True)
    return run


def headline(page):
    return page.locator(".bs-headline")


def link(server, run, **question):
    return urljoin(server, "inference?" + urlencode({"run": run, "ask": Scenario(**question).to_json()}))


def start_learning(page, sample="asia"):
    page.locator(f".st-key-sample_{sample} button").click()
    page.locator(".st-key-learn button").click()


def view_of(page):
    return page.locator(GRAPH).evaluate("({view}) => [view.network.getScale(), view.network.getViewPosition()]")


def test_from_a_sample_to_a_changed_posterior(server, visit, asia):
    page = visit(server)
    start_learning(page)
    expect(headline(page)).to_contain_text("With no findings, the chance of lung = yes")
    page.get_by_role("button", name="Zoom out").click()
    settle(page)
    zoomed, yes = view_of(page), asia.network().states["smoke"].index("yes")
    answer = ask(asia.network(), Scenario(target="lung", findings={"smoke": "yes"}))

    click_graph(page, "smoke", yes)
    expect(headline(page)).to_have_text(answer.sentence)
    settle(page)
    bars = page.locator(GRAPH).evaluate("({view: {scene}}) => scene.marks.beliefs[scene.marks.target]")
    assert bars == pytest.approx(list(answer.posterior.values()), abs=1e-4)
    assert view_of(page) == zoomed
    expect(headline(visit(page.url))).to_have_text(answer.sentence)

    click_graph(page, "smoke", yes)
    expect(headline(page)).to_contain_text("With no findings")


def test_no_click_is_lost_in_a_quick_series(server, visit, asia):
    page = visit(link(server, "asia", target="lung"))
    expect(page.get_by_text("credible interval")).to_be_visible()
    locate = "({view}) => ['smoke', 'xray', 'dysp'].map((name) => view.locate(name, 0))"
    for point in page.locator(GRAPH).evaluate(locate):
        page.mouse.click(point["x"], point["y"])
    expect(page.locator(".bs-condition")).to_have_count(3)


def test_a_reload_finds_the_job_and_cancel_loses_nothing(server, visit, hold):
    page = visit(server)
    start_learning(page)
    cancel = page.get_by_role("button", name="Cancel")
    expect(cancel).to_be_visible()
    page.reload()
    expect(cancel).to_be_visible()
    hold.unlink()
    expect(headline(page)).to_contain_text("lung = yes")

    hold.touch()
    page.get_by_role("link", name="Data").first.click()
    page.locator(".st-key-learn button").click()
    cancel.click()
    expect(page.get_by_text("was cancelled")).to_be_visible()
    expect(headline(page)).to_contain_text("lung = yes")


def test_ten_visitors_get_their_own_answers_while_a_job_runs(server, visit, hold, asia):
    analyst = visit(server)
    start_learning(analyst, "credit")
    expect(analyst.get_by_role("button", name="Cancel")).to_be_visible()
    network = asia.network()
    clicks = [(name, state) for name in ("smoke", "xray", "dysp", "bronc", "either") for state in (0, 1)]
    without_charts = link(server, "asia", target="lung") + "&section=export"  # Ten copies of Plotly load slowly.
    pages = [visit(without_charts)]
    cookies, context = set(), pages[0].context
    for _ in clicks[1:]:
        # A visitor is known by a cookie, so new ones can share a browser's cache once the last has connected.
        pages[-1].wait_for_selector(GRAPH)
        cookies.add(str(context.cookies()))
        context.clear_cookies()
        pages.append(context.new_page())
        pages[-1].goto(without_charts)
    assert len(cookies | {str(context.cookies())}) == len(clicks)
    for page, click in zip(pages, clicks, strict=True):
        click_graph(page, *click)
    for page, (name, state) in zip(pages, clicks, strict=True):
        question = Scenario(target="lung", findings={name: network.states[name][state]})
        expect(headline(page)).to_have_text(ask(network, question).sentence)
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    expect(analyst.get_by_role("button", name="Cancel")).to_be_visible()


def test_awkward_names_stay_text(server, served_folder, visit, tmp_path):
    chance = random.Random(0)
    rows = []
    for _ in range(600):
        usual = chance.choice(AWKWARD[:4])
        rows.append([usual if chance.random() < 0.8 else chance.choice(AWKWARD[:4]) for _ in AWKWARD])
    engine.learn(pd.DataFrame(rows, columns=[f"{name}." for name in AWKWARD])).save(served_folder / "names")
    target, finding = f"{AWKWARD[0]}.", f"{AWKWARD[2]}."
    page = visit(link(server, "names", target=target, state=AWKWARD[1], findings={finding: AWKWARD[3]}))

    for text in (target, finding, AWKWARD[1], AWKWARD[3]):
        expect(headline(page)).to_contain_text(text)
    expect(page.locator(".ytick text", has_text=AWKWARD[0])).to_have_text(AWKWARD[0])
    page.get_by_role("tab", name="What matters").click()
    expect(page.locator(".ytick text", has_text="高")).to_have_text(f"{AWKWARD[-1]}.")
    assert page.locator("[data-testid=stMain] :is(b, img)").count() == 0

    page.get_by_role("tab", name="More").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Interactive HTML").click()
    download.value.save_as(tmp_path / "graph.html")
    offline = visit((tmp_path / "graph.html").as_uri(), offline=True)
    assert offline.locator(GRAPH).evaluate("({view}) => view.scene.graph.names") == [f"{name}." for name in AWKWARD]
    with offline.expect_download() as download:
        offline.get_by_role("button", name="Download this figure").click()
        offline.get_by_role("button", name="PNG").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
