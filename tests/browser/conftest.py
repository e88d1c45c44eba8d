"""Real servers on loopback addresses, and real browsers that fail a test by asking any other host for anything."""

import os
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browsing import find_chromium, running_server

PATIENCE = 180_000  # Milliseconds. The first test may have to wait for the kernels to compile.

# With no graphics card, emulating one costs more than it saves. Tabs in one process compile the scripts once.
LEAN = ["--disable-gpu", "--disable-software-rasterizer", "--process-per-site"]

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: Playwright holds this thread's event loop, which other tests need.
    with sync_playwright() as playwright:
        chromium = find_chromium(playwright)
        if chromium is None:
            stop = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
            stop("Chromium was not found. Install it, or run: playwright install chromium")
        yield playwright.chromium.launch(executable_path=chromium, args=LEAN)


@pytest.fixture
def serve(browser):
    """`serve(*arguments)` runs `bayescape` until the test ends, and returns the URL that it prints."""
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(running_server(*arguments, **options))


@pytest.fixture(scope="session")
def served_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="session")
def server(served_folder):
    """The URL of a dashboard that all tests share. Learning waits while `served_folder` holds a file named `hold`."""
    with running_server(served_folder, module="tests.browser.held_server") as url:
        yield url


@pytest.fixture
def hold(served_folder):
    """Learning on `server` does not finish until this file is deleted."""
    path = served_folder / "hold"
    path.touch()
    yield path
    path.unlink(missing_ok=True)


@pytest.fixture
def visit(browser):
    """`visit(url)` opens a page as a new visitor."""
    contexts, faults = [], []

    def visit(url, viewport=None, **options):
        context = browser.new_context(viewport=viewport or {"width": 1366, "height": 768}, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE)

        def note_if_outside(request):
            if request.url.startswith("http") and urlsplit(request.url).netloc != urlsplit(url).netloc:
                faults.append(request.url)

        context.on("request", note_if_outside)
        # A request that the page's policy blocks is a fault too: the policy is only the second line.
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("weberror", lambda error: faults.append(error.error.message))
        page = context.new_page()
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
