"""Pages under AppTest: no browser, and a served folder of the test's own."""

import html
import re
from functools import cache, partial
from pathlib import Path

import pytest
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

import dashboard
import engine
from dashboard.server import hosting
from dashboard.session import state
from sample_data import SAMPLES

ROOT = Path(dashboard.__file__).parent.parent

# Each new AppTest would read the metadata of every installed package again, which takes longer than most pages.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = (tmp_path / "served").resolve()
    folder.mkdir()
    monkeypatch.setattr(hosting, "site", hosting.Site(folder))
    monkeypatch.setattr(state, "workspaces", state.Workspaces())
    return hosting.site


@pytest.fixture
def space(site):
    """The workspace that `open_page` shows."""
    return state.workspaces.for_new_tab("visitor", {})


@pytest.fixture
def new_tab(site):
    """`new_tab("inference", run="…")` draws a page at that address. Its workspace is `session_state["workspace"]`."""

    def new_tab(name, browser="visitor", workspace=None, **query):
        app = AppTest.from_file(ROOT / "dashboard" / "app.py", default_timeout=120)
        app.session_state["visitor"] = browser
        if workspace:
            app.session_state["workspace"] = workspace
        app.switch_page(f"../pages/{name}.py")
        app.query_params.update(query)
        app.run()
        assert not app.exception
        return app

    return new_tab


@pytest.fixture
def open_page(new_tab, space):
    """As `new_tab`, in the tab of `space`."""
    return partial(new_tab, workspace=space)


@pytest.fixture
def restart(monkeypatch):
    """`restart()` makes the server forget all that is not on disk."""
    return lambda: monkeypatch.setattr(state, "workspaces", state.Workspaces())


@pytest.fixture
def text_of():
    """The literal text on a page: headlines, notes and messages."""
    return lambda app: "\n".join(html.unescape(re.sub("<[^>]+>", " ", part.proto.body)) for part in app.get("html"))


@pytest.fixture
def asia_run():
    return engine.learn(SAMPLES["asia"].path)
