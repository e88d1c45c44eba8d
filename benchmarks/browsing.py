"""Running the dashboard and clicking its graph, for benchmarks and browser tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page, Playwright

GRAPH = ".bs-graph:has(canvas)"
WATCH_TEXT = """({view}) => {
  const ctx = view.parts.stage.querySelector("canvas").getContext("2d"), texts = [];
  ctx.fillText = (text, x, y, room) => {
    const size = (ctx.font.match(/([\\d.]+)px/)[1] * ctx.getTransform().d) / devicePixelRatio;
    texts.push([text, size, ctx.measureText(text).width > room]);
  };
  view.network.redraw();
  delete ctx.fillText;
  view.network.redraw();
  return texts;
}"""


class DrawnText(NamedTuple):
    text: str
    size: float  # Pixels on the screen.
    squeezed: bool


def find_chromium(playwright: Playwright) -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def running_server(*arguments: object, module: str | None = None, port: int = 0) -> Iterator[str]:
    """Run `bayescape`, or a module that wraps it, by default on a free port. Yields the URL that it prints."""
    entry = ["-m", module] if module else ["-c", "from dashboard.cli import main; main()"]
    command = [sys.executable, *entry, *map(str, arguments), "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parent.parent) as server:
        try:
            first_line = server.stdout.readline() if server.stdout else ""
            if "http" not in first_line:
                raise RuntimeError("The server did not start.")
            yield first_line.split()[-1]
        finally:
            server.kill()


def settle(page: Page) -> None:
    """Wait until the page's script has run to its end."""
    page.wait_for_selector("[data-test-script-state=notRunning]")


def drawn_texts(page: Page) -> list[DrawnText]:
    """Every text that the first graph paints on its canvas."""
    return [DrawnText(*text) for text in page.locator(GRAPH).first.evaluate(WATCH_TEXT)]


def click_graph(page: Page, name: str, state: int | None = None) -> None:
    """Click a node's title, or its state of that index, with the mouse."""
    point = page.locator(GRAPH).evaluate("(graph, [name, state]) => graph.view.locate(name, state)", [name, state])
    page.mouse.click(point["x"], point["y"])
