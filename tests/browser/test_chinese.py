"""The manual's walk-through in a Chinese browser, and the switch between languages."""

import re
from urllib.parse import urlencode, urljoin

import pandas as pd
import pytest
from playwright.sync_api import expect

import engine
from benchmarks.browsing import GRAPH, click_graph, settle
from engine.inference import Scenario
from engine.text import _, in_language
from sample_data import SAMPLES

CREDIT = SAMPLES["credit"].path
NAMES = """Bayescape English AUC AIC BIC PC SHD JS ROC CSV HTML SVG PNG PDF JSON ODS SPSS Stata Parquet Excel Markdown
GeoTIFF GeoPackage GeoJSON Shapefile GB MB km Ctrl dpi Python Belanche Sanchez De Cock Lauritzen Spiegelhalter Asia
modeldata MIT Mantel Haenszel Benjamini Hochberg Teyssier Koller Dirichlet Bonferroni ln DATA run id
EM ZIP zip credit csv"""
KNOWN = set(re.findall(r"[A-Za-z]+", NAMES + "\n" + CREDIT.read_text(encoding="utf-8")))

# Every text and label, in components and in the tables' copies for screen readers too. Code and icons are not words.
TEXTS = """() => {
  const skipped = "style, script, noscript, pre, code, [translate=no], [data-testid=stIconMaterial]";
  const texts = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return [node.nodeValue];
    if (node.matches?.(skipped)) return [];
    const labels = ["aria-label", "placeholder", "title", "alt"].map((name) => node.getAttribute?.(name) ?? "");
    const cell = node.matches?.("canvas td") ? node.textContent : null;
    if (cell !== null) return ["true", "false"].includes(cell) ? [] : [cell];
    return [...labels, ...[...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])].flatMap(texts)];
  };
  return [document.title, ...texts(document.body)];
}"""


def chinese(template):
    with in_language("zh"):
        return _(template)


def english_on(page):
    """The texts with a Latin word that is not the sample's own, a name or a run's id."""
    settle(page)
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    texts = (re.sub(r"\b[0-9a-f]{6,}\b", "", text) for text in page.evaluate(TEXTS))
    return {text for text in texts if set(re.findall(r"[A-Za-z]{2,}", text)) - KNOWN}


def go_to(page, title):
    page.locator("header").get_by_role("link", name=chinese(title)).click()
    expect(page).to_have_title(f"{chinese(title)} · Bayescape")


def press(page, label):
    page.get_by_role("button", name=chinese(label)).first.click()


def open_tab(page, title):
    page.get_by_role("tab", name=chinese(title)).click()


def test_the_walk_through_has_no_english_of_ours(server, visit, tmp_path):
    page = visit(server, locale="zh-CN")
    headline = page.locator(".bs-headline").first
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    expect(page.get_by_test_id("stFileUploaderDropzone")).to_contain_text("上传")
    english = english_on(page)

    page.locator(".st-key-sample_credit button").click()
    expect(page.locator(".st-key-learn button")).to_be_visible()
    english |= english_on(page)
    page.locator(".st-key-learn button").click()
    expect(headline).to_contain_text("credit_status = bad")
    page.wait_for_selector(GRAPH)
    english |= english_on(page)
    shown = page.locator(GRAPH).evaluate("({view}) => JSON.stringify(view.scene)")
    assert re.search(r"\d 至 \d", shown)
    click_graph(page, "job", 0)
    expect(headline).to_contain_text("job = ")
    open_tab(page, "Scenarios")
    page.get_by_role("button", name=re.compile(f"{chinese('Save')}$")).click()
    english |= english_on(page)

    go_to(page, "Stability")
    press(page, "Run the checks")
    expect(page.locator(".st-key-verdict_filter")).to_be_visible()
    expect(page.locator(".st-key-cancel_job")).to_have_count(0)
    english |= english_on(page)
    page.get_by_text(chinese("How well does it predict?")).click()
    page.locator(".st-key-validate button").click()
    expect(page.get_by_text(chinese("Explain this test"))).to_be_visible()
    english |= english_on(page)

    go_to(page, "Inference")
    open_tab(page, "More")
    open_tab(page, "Score cases")
    page.locator(".st-key-cases_0 input[type=file]").set_input_files(CREDIT)
    expect(page.get_by_role("button", name=chinese("Download all scored rows"))).to_be_visible()
    english |= english_on(page)
    for title in ("Parameters", "Learning", "Report"):
        go_to(page, title)
        english |= english_on(page)

    with page.expect_download() as download:
        press(page, "Report (HTML)")
    download.value.save_as(tmp_path / "report.html")
    report = visit((tmp_path / "report.html").as_uri(), offline=True)
    expect(report.locator("html")).to_have_attribute("lang", "zh")
    report.wait_for_selector(GRAPH)
    report.evaluate("document.body.dataset.testScriptState = 'notRunning'")
    assert english | english_on(report) == set()


@pytest.fixture(scope="module")
def address(server, served_folder):
    engine.learn(CREDIT, target="credit_status").save(served_folder / "loans", overwrite=True)
    asked = Scenario(target="income", findings={"job": "fixed"})
    return urljoin(server, "inference?" + urlencode({"run": "loans", "ask": asked.to_json(), "section": "scenarios"}))


def test_the_switch_changes_one_tab_and_loses_nothing(address, visit):
    page = visit(address)
    headline, switch = page.locator(".bs-headline").first, page.locator(".st-key-switch_language button")
    expect(headline).to_contain_text("Among cases with job = fixed")
    english = headline.inner_text()
    other = page.context.new_page()
    other.goto(address)
    expect(other.locator(".bs-headline").first).to_have_text(english)
    name = page.get_by_role("tabpanel").get_by_role("textbox").first
    name.fill("typed but not saved")
    page.locator(".st-key-mode button").last.click()
    settle(page)

    switch.click()
    expect(headline).to_contain_text("job = fixed 的")
    expect(page).to_have_url(re.compile("language=zh"))
    expect(name).to_have_value("typed but not saved")
    other.locator(".st-key-mode button").last.click()
    expect(other.locator(".st-key-mode button").last).to_be_checked()
    settle(other)
    expect(other.locator(".bs-headline").first).to_have_text(english)
    expect(visit(page.url).locator(".bs-headline").first).to_have_text(headline.inner_text())

    switch.click()
    expect(headline).to_have_text(english)
    expect(page.locator(".st-key-mode button").last).to_be_checked()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.get_by_role("button", name="Main menu")).to_be_visible()


def test_a_choice_whose_label_is_translated_outlives_the_switch(address, visit):
    page = visit(address.replace("inference", "stability"))
    page.get_by_text("Do I have enough rows?").click()
    source = page.locator(".st-key-known_source").get_by_role("combobox")
    source.click()
    page.get_by_role("option", name="The chest clinic").click()
    settle(page)
    page.locator(".st-key-switch_language button").click()
    expect(source).to_have_value(chinese("The chest clinic sample's true network"))
    page.get_by_text(chinese("How well does it predict?")).click()  # The browser sends all its choices again.
    expect(page.locator(".st-key-validate")).to_be_visible()
    settle(page)
    expect(source).to_have_value(chinese("The chest clinic sample's true network"))


def test_the_flag_sets_the_language_that_tabs_open_in(serve, visit, tmp_path):
    page = visit(serve(tmp_path, "--language", "zh"), locale="en-GB")
    expect(page).to_have_title(f"{chinese('Data')} · Bayescape")
    page.locator(".st-key-switch_language button").click()
    expect(page).to_have_title("Data · Bayescape")
    page.reload()
    expect(page.get_by_role("button", name="Open this sample").first).to_be_visible()


def test_the_menu_and_the_question_fit_beside_the_switch_on_small_screens(address, visit):
    page = visit(address, viewport={"width": 768, "height": 1024})
    expect(page.locator(GRAPH)).to_be_visible()
    expect(page.locator("header").get_by_role("link")).to_have_count(6)
    observe, intervene = (page.get_by_role("radio", name=name).bounding_box() for name in ("Observe", "Intervene"))
    assert observe["y"] == intervene["y"]
    assert observe["x"] + 200 < page.locator(GRAPH).bounding_box()["x"]

    page.set_viewport_size({"width": 390, "height": 800})
    page.locator(".st-key-switch_language button").click()
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("aria-label", "侧边栏")


def test_a_users_option_is_not_taken_for_one_of_streamlits_words(server, served_folder, visit):
    table = pd.DataFrame({"lab": ["No results", "Clear", "Select all"] * 20, "ill": ["no", "yes", "yes"] * 20})
    engine.learn(table).save(served_folder / "lab")
    asked = {"run": "lab", "ask": Scenario(target="lab").to_json()}
    page = visit(urljoin(server, "inference?" + urlencode(asked)), locale="zh-CN")
    page.get_by_role("combobox", name=chinese("Target's state")).click()
    expect(page.get_by_role("option")).to_have_count(3)
    english_on(page)  # By now the page has been reworded.
    assert sorted(page.get_by_role("option").all_inner_texts()) == ["Clear", "No results", "Select all"]
    page.keyboard.type("zzz")
    expect(page.get_by_role("option")).to_have_text("没有结果")
