"""Finding a tab's workspace. Streamlit makes a new session at each reload, which takes over where the last was."""

import secrets
import threading
from collections.abc import Mapping
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import TTLCache
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.server import hosting
from dashboard.server.guard import VISITOR_COOKIE
from dashboard.session.address import PLACES, address_of, follow
from dashboard.session.workspace import Workspace

MOST_WITH_DATA = 16
MOST_ONLOOKERS = 256
IDLE_SECONDS = 24 * 3600


class Workspaces:
    """The workspaces of open tabs, and of those closed most recently. A dropped one's run reopens from its address."""

    def __init__(self) -> None:
        self._tabs: WeakValueDictionary[tuple[str, str | None], Workspace] = WeakValueDictionary()
        # Tabs that only look are counted apart, so that a crowd of them cannot push out someone's upload.
        self._with_data: TTLCache[str, Workspace] = TTLCache(MOST_WITH_DATA, IDLE_SECONDS)
        self._onlookers: TTLCache[str, Workspace] = TTLCache(MOST_ONLOOKERS, IDLE_SECONDS)
        self._lock = threading.Lock()

    def for_new_tab(self, visitor: str, address: Mapping[str, str]) -> Workspace:
        """A fork of the tab that had this address or, if the address names no network, of the visitor's latest."""
        places = [address.get(name) for name in PLACES]
        with self._lock:
            earlier = self._tabs.get((visitor, address.get("tab")))
            if earlier and places == [address_of(earlier)[name] for name in PLACES]:
                self._with_data.pop(earlier.tab, None)  # Or reloads would push out other tabs.
                return earlier.fork()
            latest = self._tabs.get((visitor, None))
        return latest.fork() if latest and not any(places) else Workspace(hosting.site, visitor)

    def touch(self, space: Workspace) -> None:
        has_data = not space.read_only and bool(space.study or space.run or space.imported)
        with self._lock:
            self._tabs[space.visitor, space.tab] = self._tabs[space.visitor, None] = space
            self._onlookers.pop(space.tab, None)
            (self._with_data if has_data else self._onlookers)[space.tab] = space


workspaces = Workspaces()


def workspace() -> Workspace:
    """The workspace of the tab whose page is being drawn."""
    if "workspace" not in st.session_state:
        cookie = st.context.cookies.get(VISITOR_COOKIE)
        st.session_state.setdefault("visitor", cookie if isinstance(cookie, str) and cookie else secrets.token_hex(24))
        st.session_state["workspace"] = workspaces.for_new_tab(st.session_state["visitor"], st.query_params.to_dict())
    space: Workspace = st.session_state["workspace"]
    return space


def catch_up() -> None:
    """Before each page: follow the address on arriving or going back, and take in the work of jobs and tabs."""
    space, context = workspace(), get_script_run_ctx()
    # At any other time, a click may carry the address from just before the last change.
    if "arrived" not in st.session_state or (context and context.is_history_navigation):
        follow(space, st.query_params.to_dict())
        st.session_state["arrived"] = True
    space.finish_job(0)
    space.read_saved_work()
    workspaces.touch(space)
    _redraw_on_reconnecting()


@st.fragment(run_every=IDLE_SECONDS)
def _redraw_on_reconnecting() -> None:
    """Streamlit redraws a page after a restart only if it has a timer. A page switch before that has no address."""


def publish_address() -> None:
    """Streamlit empties the address at each page switch. Each change is a step for Back, so make one for a click."""
    wanted = {name: value for name, value in address_of(workspace()).items() if value}
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)
