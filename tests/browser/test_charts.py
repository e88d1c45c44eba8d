import json
from urllib.parse import urljoin
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import engine
from benchmarks.browsing import settle
from dashboard.assets import asset
from dashboard.figures.chart_data import chart_data, chart_embed, chart_head
from dashboard.report.page import html_report
from engine.text import in_language
from tests.maps.grounds import HILLSIDE, hillside
from tests.report.gallery import gallery, long_named_run

# For each chart, the lines of text that meet another, leave the chart, or are too small, and a plot that is too narrow.
FAULTS = """(charts) => charts.flatMap((chart) => {
  const frame = chart.getBoundingClientRect();
  const lines = [...chart.querySelectorAll("text")].filter((text) => text.textContent.trim()).flatMap((text) => {
    const parts = text.querySelector(".line") ? [...text.querySelectorAll(".line")] : [text];
    return parts.map((part) => ({ text, words: part.textContent, box: part.getBoundingClientRect() }));
  });
  const shared = (one, other, from, to) => Math.min(one[to], other[to]) - Math.max(one[from], other[from]);
  const meet = (one, other) => shared(one, other, "left", "right") > 2 && shared(one, other, "top", "bottom") > 4;
  const faults = lines.flatMap(({ text, words, box }, at) => {
    const own = lines.slice(at + 1).filter((other) => other.text !== text && meet(box, other.box));
    const [wide, high] = [shared(box, frame, "left", "right"), shared(box, frame, "top", "bottom")];
    const cut = wide < box.width - 2 || high < box.height - 4;
    const { a, b } = text.getCTM();
    const small = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) < 10.9;
    const meetings = own.map((other) => `${words} meets ${other.words}`);
    return [...meetings, cut && `${words} is cut`, small && `${words} is small`];
  });
  const plots = [...chart.querySelectorAll(".nsewdrag")].map((plot) => plot.getBoundingClientRect());
  if (plots.reduce((sum, plot) => sum + plot.width, 0) < 100) faults.push("the plot is narrow");
  const legend = chart.querySelector(".legend")?.getBoundingClientRect();
  if (legend && meet(legend, plots[0])) faults.push("the legend covers the plot");
  return faults.filter(Boolean).map((fault) => `${chart.view.data.name}: ${fault}`);
})"""


def gallery_page(language):
    with in_language(language):
        charts = "".join(chart_embed(chart, name, name, {}) for name, chart in gallery(language).items())
    return f'<meta charset="utf-8">{chart_head()}<body style="margin: 0; font-family: sans-serif">{charts}'


def saved(figure, item, width=None):
    figure.get_by_role("button", name="Download this figure").click()
    if width:
        figure.get_by_label(width).check()
    with figure.page.expect_download() as download:
        figure.get_by_role("button", name=item).click()
    return download.value.path()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_label_meets_another_on_a_phone_or_a_tablet(browser, language):
    with browser.new_page(offline=True, viewport={"width": 340, "height": 800}) as page:
        page.set_content(gallery_page(language))
        for width in (340, 780):  # A phone, or a column of a tablet; and a tablet, or the printed page.
            page.set_viewport_size({"width": width, "height": 800})
            expect(page.locator(f".bs-chart[data-width='{width}']")).to_have_count(len(gallery(language)))
            assert page.locator(".bs-chart").evaluate_all(FAULTS) == []


def test_a_report_keeps_its_bars_on_a_phone_and_saves_its_figures(browser):
    run = long_named_run("zh")
    with browser.new_page(offline=True, viewport={"width": 390, "height": 800}) as page:
        page.set_content(html_report(run))
        first = page.locator(".bs-chart[data-width]").first
        bars = first.locator(".bars path").evaluate_all("(bars) => bars.map((bar) => bar.getBoundingClientRect())")
        assert max(bar["right"] for bar in bars) - min(bar["left"] for bar in bars) > 100
        assert max(bar["right"] for bar in bars) < 390 == page.evaluate("document.documentElement.scrollWidth")
        names = pd.read_csv(saved(first, "CSV"))["variable"]
        assert len(names) == 3 and set(names) <= set(run.network().names)
        svg = ElementTree.parse(saved(first, "SVG", "One column")).getroot()
        assert svg.get("width") == "85mm" and all(name in "".join(svg.itertext()) for name in names)


def test_a_wrapped_label_keeps_its_minus_signs_and_its_end(browser):
    with browser.new_page(offline=True) as page:
        page.add_script_tag(content=asset("chart_text.js"))
        wrap = "([text, lines]) => new Ruler('sans-serif', 13).wrap(text, 60, lines)"
        assert page.evaluate(wrap, ["-4 to -0.0002", 3]) == "-4 to<br>-0.0002"
        cut = page.evaluate(wrap, ["<i>Is it rude to wake a passenger up?</i>", 2])
        assert cut.count("<br>") == 1 and "…" in cut and cut.endswith("up?</i>")


def test_short_names_label_a_chart_and_full_names_its_numbers():
    chart, names = gallery("en")["presence"], long_named_run("en").network().names
    short = {name: f"Q{number}" for number, name in enumerate(names)}
    labels = json.loads(chart_data(chart, "links", None, short)["figure"])["layout"]["yaxis"]["ticktext"]
    links = chart.numbers()[["parent", "child"]].drop_duplicates().to_numpy()
    assert labels == [f"{short[parent]} → {short[child]}" for parent, child in links]


def test_a_dark_page_saves_a_chart_and_a_map_for_print(server, served_folder, visit):
    run = engine.learn(hillside(), **HILLSIDE)
    run.save(served_folder / "hillside")
    page = visit(urljoin(server, "report?run=hillside"), color_scheme="dark")
    chart, drawn_map = page.locator(".bs-chart[data-width]").first, page.locator(".bs-map:has(canvas)").first
    expect(drawn_map).to_be_visible()
    settle(page)
    for figure, column in ((chart, "variable"), (drawn_map, "panel")):
        with Image.open(saved(figure, "PNG")) as image:  # It checks each chunk's sum.
            assert image.width == 2008 and image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
            assert image.convert("RGBA").getpixel((1, 1)) == (255, 255, 255, 255)
            assert np.asarray(image.convert("L")).min() < 60
        svg = ElementTree.parse(saved(figure, "SVG")).getroot()
        points = 13 * 170 / float(svg.get("viewBox").split()[2]) / 25.4 * 72
        assert svg.get("width") == "170mm" and points == pytest.approx(8, abs=0.1)
        assert pd.read_csv(saved(figure, "CSV")).columns[0] == column
        settle(page)
