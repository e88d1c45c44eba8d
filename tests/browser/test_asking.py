"""The Inference page gives back what was typed, and what was asked before."""

from urllib.parse import urlencode, urljoin

import pytest
from playwright.sync_api import expect

import engine
from benchmarks.browsing import settle
from engine.inference import Scenario
from sample_data import SAMPLES


@pytest.fixture(scope="module")
def address(server, served_folder):
    engine.learn(SAMPLES["landscape"].path, scales=["4km", "8km"], bins=2).save(served_folder / "two_scales")
    question = Scenario(target="resp_erosion_t_ha", findings={"src_rainfall_mm": "900"})
    return urljoin(
        server, "inference?" + urlencode({"run": "two_scales", "ask": question.to_json(), "section": "export"})
    )


def pick(page, key, option):
    settle(page)
    page.locator(f".st-key-{key}").get_by_role("combobox").click()
    page.get_by_role("option", name=option, exact=True).click()


def test_back_undoes_one_change_at_a_time(address, visit):
    page = visit(address)
    headline = page.locator(".bs-headline")
    expect(page.get_by_text("credible interval")).to_be_visible()
    settle(page)
    sentences, entries = [], page.evaluate("history.length")
    for change in (lambda: pick(page, "scale", "8km"), page.get_by_role("button", name="Clear", exact=True).click):
        sentences.append(headline.inner_text())
        change()
        expect(headline).not_to_have_text(sentences[-1])
        settle(page)
    assert page.evaluate("history.length") == entries + 2
    for sentence in reversed(sentences):
        page.go_back()
        expect(headline).to_have_text(sentence)
        settle(page)


def test_likelihoods_reopen_as_they_were_typed(address, visit):
    page = visit(address)
    expect(page.locator(".bs-condition")).to_be_visible()
    pick(page, "variable", "src_rainfall_mm")
    boxes = [page.get_by_label(f"Likelihood of state {number}") for number in (1, 2)]
    page.get_by_role("button", name="Not sure?").click()
    boxes[0].fill("-1")
    page.get_by_role("button", name="Use these likelihoods").click()
    expect(page.get_by_test_id("stPopoverBody").get_by_role("alert")).to_contain_text("not negative")
    boxes[0].fill("0.9")
    boxes[1].fill("0.003")
    page.get_by_role("button", name="Use these likelihoods").click()
    expect(page.locator(".bs-condition")).to_contain_text("0.003 for")
    expect(boxes[0]).to_be_hidden()
    settle(page)
    page.get_by_role("button", name="Not sure?").click()
    expect(boxes[0]).to_have_value("0.9")
    expect(boxes[1]).to_have_value("0.003")
