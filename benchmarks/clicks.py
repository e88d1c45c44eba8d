"""From a click on the graph to its redraw, in Chromium, against the same click with no inference behind it.

    python -m benchmarks.clicks FOLDER_WITH_BIF_FILES

The baseline is the same server and page, replaying the same clicks with every engine answer stored beforehand.
"""

import functools
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from playwright.sync_api import Page, sync_playwright

from benchmarks.browsing import GRAPH, click_graph, find_chromium, running_server, settle

NETWORKS = ("alarm", "pigs")
STOPWATCH = """() => {
    window.redrawn = new Promise((resolve) => {
        let start;
        document.addEventListener("pointerup", () => (start = performance.now()), {once: true, capture: true});
        const stop = () => requestAnimationFrame(() => resolve(performance.now() - start));
        document.addEventListener("graph-drawn", stop, {once: true});
    });
}"""
SHOWN = "({view: {scene}}) => [...scene.nodes.keys()].map((id) => scene.graph.names[id])"


def serve_with_stored_answers() -> None:
    """`bayescape`, with each question worked out only the first time that it is asked."""
    import engine.inference
    from dashboard.cli import main as bayescape
    from dashboard.figures import graph_marks

    def stored(question: Callable[..., Any]) -> Callable[..., Any]:
        answers: dict[object, Any] = {}

        @functools.wraps(question)
        def answer(network: Any, scenario: Any) -> Any:
            key = (network, scenario.to_json())
            if key not in answers:
                answers[key] = question(network, scenario)
            return answers[key]

        return answer

    for name in ("ask", "impact", "credible_interval", "intervention_range"):
        setattr(engine.inference, name, stored(getattr(engine.inference, name)))
    graph_marks.graph_marks = stored(graph_marks.graph_marks)
    bayescape(sys.argv[1:])


def timed_click(page: Page, name: str) -> float:
    page.evaluate(STOPWATCH)
    click_graph(page, name, 1)
    milliseconds: float = page.evaluate("() => window.redrawn")
    settle(page)
    page.wait_for_timeout(400)  # The charts under the graph are still being drawn.
    return milliseconds


def measure(page: Page, path: Path, clicks: int) -> tuple[int, float, float]:
    """The nodes drawn, and the median milliseconds with inference and without."""
    page.locator("input[type=file]").set_input_files(path)
    page.locator(GRAPH).get_by_label("View", exact=True).select_option(label="Whole graph")
    page.locator(GRAPH).locator(".count:empty").wait_for(state="attached")
    page.wait_for_timeout(2000)
    names = page.locator(GRAPH).evaluate(SHOWN)
    fresh: list[float] = []
    replayed: list[float] = []
    for name in names[:: len(names) // (clicks + 1)][: clicks + 1]:
        # Setting, clearing and setting again, so that both kinds of click meet the same noise.
        for times in (fresh, replayed):
            times.append(timed_click(page, name))
            timed_click(page, name)
    return len(names), statistics.median(fresh[1:]), statistics.median(replayed[1:])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--clicks", default=9, help="Clicks of each kind on each network.")
def main(folder: Path, clicks: int) -> None:
    with tempfile.TemporaryDirectory() as empty, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        with running_server(empty, module="benchmarks.clicks") as url:
            print("| Network | Nodes drawn | Click, ms | No inference, ms | Ratio |\n|---|---|---|---|---|")
            for name in NETWORKS:
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.set_default_timeout(120_000)
                page.goto(f"{url}inference")
                nodes, real, baseline = measure(page, next(folder.glob(f"{name}.bif*")), clicks)
                print(f"| {name} | {nodes} | {real:.0f} | {baseline:.0f} | {real / baseline:.2f} |", flush=True)
                page.close()


if __name__ == "__main__":
    serve_with_stored_answers() if "--no-browser" in sys.argv else main()
