from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browsing import settle
from dashboard.figures.graph import Edge, Graph, Node
from dashboard.figures.graph_export import graph_html
from dashboard.report.exports import EXPORTS
from tests.narrative.studies import AWKWARD, awkward_run
from tests.report.model_server import event, model_server


@pytest.fixture
def open_export(browser, tmp_path):
    """Opens a file offline. Any request but the file itself, and any error or blocked load, fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_export(file_name):
        run, path = awkward_run(), tmp_path / file_name
        path.write_bytes(next(own for own in EXPORTS if own.file_name == file_name).make(run, run.scales[0]))
        context.on("request", lambda request: request.url != path.as_uri() and faults.append(request.url))
        context.on("console", lambda line: line.type == "error" and faults.append(line.text))
        context.on("weberror", lambda error: faults.append(error.error.message))
        page = context.new_page()
        page.goto(path.as_uri())
        page.wait_for_load_state("networkidle")
        return page

    yield open_export
    context.close()
    assert not faults


@pytest.mark.parametrize("file_name", ["bn_report.html", "bn_graph.html"])
def test_an_export_makes_no_request_and_runs_no_name(open_export, file_name):
    page = open_export(file_name)
    expect(page.locator("h1")).to_contain_text(AWKWARD[1])
    expect(page.locator(".bs-graph canvas")).to_be_visible()
    assert page.evaluate("document.querySelector('.bs-graph').view.scene.graph.names") == AWKWARD
    assert page.evaluate("window.hacked") is None
    assert page.locator("body img, body a[href]").count() == 0


def test_a_saved_graph_brings_in_its_minor_links(browser):
    edges = tuple(Edge(*pair) for pair in combinations("abc", 2))
    with browser.new_page(offline=True) as page:
        page.set_content(graph_html(Graph(tuple(map(Node, "abc")), edges, minor=frozenset([("a", "c")])), "Title"))
        expect(page.locator(".legend")).to_contain_text("1 more link is not drawn")
        page.get_by_label("Links shown").select_option(label="All 3 links")
        assert page.evaluate("document.querySelector('.bs-graph').view.scene.graph.edges.length") == 3


def test_the_report_draws_its_plots_and_fits_on_paper(open_export):
    page = open_export("bn_report.html")
    assert set(AWKWARD) <= set(page.locator("td").all_text_contents())
    expect(page.locator(".bs-chart[data-width] .cartesianlayer")).to_have_count(8)
    assert {"<b>x</b>", "![a](b)"} <= set(page.locator("figure.influence .ytick").all_text_contents())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 900})
    expect(page.locator(".still svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 680


def test_a_viewer_downloads_the_report_and_a_models_reply_stays_text(serve, visit, tmp_path, monkeypatch):
    awkward_run().save(tmp_path / "run")
    with model_server(monkeypatch) as model:
        reply = f'![a]({model.url}/a.png) <img src="{model.url}/b.png"> <script>window.hacked=1</script>'
        model.pieces = [event(reply)]
        page = visit(serve("view", tmp_path / "run").rstrip("/") + "/report")
        expect(page.locator(".bs-passage h1")).to_have_text(AWKWARD[1])
        with page.expect_download() as download:
            page.get_by_role("button", name="Report (HTML)").click()
        assert "To repeat this work" in Path(download.value.path()).read_text(encoding="utf-8")
        settle(page)
        page.get_by_text("Explain this report").click()
        expect(page.get_by_text("Sends this explanation")).to_be_visible()
        settle(page)
        page.get_by_role("button", name="Ask the language model").click()
        expect(page.locator(".bs-message", has_text="Written by a language model")).to_contain_text(reply)
        expect(page.locator(".bs-message", has_text=reply)).to_contain_text("This reply may be incomplete")
        assert page.evaluate("window.hacked") is None
        assert len(model.requests) == 1
