from urllib.parse import urljoin

import pytest
from playwright.sync_api import Error, expect

import engine
from benchmarks.browsing import click_graph
from sample_data import SAMPLES


def test_a_shared_server_needs_its_token_and_keeps_visitors_apart(serve, visit, tmp_path):
    url = serve(tmp_path, "--token", "open-sesame")
    assert url.endswith("/?token=open-sesame")
    stranger = visit(urljoin(url, "/"))
    expect(stranger.locator("body")).to_contain_text("needs its access token")
    with pytest.raises(Error, match="refused"):
        stranger.evaluate("""() => new Promise((opened, failed) => {
            const socket = new WebSocket(`ws://${location.host}/_stcore/stream`);
            Object.assign(socket, {onopen: opened, onerror: () => failed("refused")});
        })""")

    analyst = visit(url)
    analyst.locator("input[type=file]").set_input_files(SAMPLES["asia"].path)
    analyst.locator(".st-key-learn button").click()
    analyst.wait_for_url("**/inference?*run=*")
    assert "open-sesame" not in analyst.url

    colleague = visit(f"{analyst.url}&token=open-sesame")
    expect(colleague.locator(".bs-headline")).to_have_text("No network yet")
    expect(colleague.get_by_role("alert")).to_contain_text("another visitor")


def test_a_viewer_asks_questions_and_changes_nothing(serve, visit, tmp_path):
    engine.learn(SAMPLES["asia"].path).save(tmp_path / "run")
    saved = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    page = visit(serve("view", tmp_path / "run"))
    click_graph(page, "smoke", 0)
    expect(page.locator(".bs-headline")).to_contain_text("Among cases with smoke")
    page.get_by_role("tab", name="Scenarios").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Delete")).to_be_visible()
    expect(page.locator("[data-testid=stTopNavLink]:visible")).to_have_count(3)
    assert saved == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
