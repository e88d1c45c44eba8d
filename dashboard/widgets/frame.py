"""What every page needs around it: notices, tabs, and what to say when it is opened too early."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import streamlit as st

from dashboard import navigation
from dashboard.session.state import workspace
from dashboard.widgets.progress import learn_button
from dashboard.widgets.text import headline, message
from engine.errors import InputError
from engine.text import _
from engine.text.networks import data_title

if TYPE_CHECKING:
    from engine.data import Study
    from engine.runs import Run


@contextmanager
def noting_errors(place: str = "") -> Iterator[None]:
    """For callbacks, also as a decorator: bad input is told where the next page calls `show_notices(place)`."""
    try:
        yield
    except InputError as error:
        workspace().tell(error.unnamed, "error", place)


def show_notices(place: str = "") -> None:
    """What the control or job named `place` has to say. Call it right after that control.

    With no place, what is about the page as a whole.
    """
    space = workspace()
    if place:
        st.session_state.setdefault("places", set()).add(place)
        if reply := space.replies.pop(place, None):
            message(*reply)
        return
    while space.notices:
        message(*space.notices.pop(0))


def show_stray_notices(page: str) -> None:
    """For the frame: the page's own notices, and those whose control is on another page or is folded away."""
    space, places = workspace(), st.session_state.pop("places", set())
    if st.session_state.get("places_page") != page:
        places = set()
    st.session_state["places_page"] = page
    space.notices += [space.replies.pop(place) for place in list(space.replies) if place not in places]
    show_notices()


def open_tab(key: str, titles: Mapping[str, str]) -> tuple[str, Any]:
    """The id and container of the tab in view. It alone is drawn, and it is still in view on coming back."""
    asked = workspace().choices.get(key, "")
    shown = asked if asked in titles else next(iter(titles))
    return shown, tab_row(key, key, titles, shown)


def tab_row(key: str, choice: str, titles: Mapping[str, str], shown: str) -> Any:
    """The container of the tab `shown`. A click on another stores its id as the workspace's `choice`."""
    choices, ids = workspace().choices, {title: name for name, title in titles.items()}
    st.session_state[key] = titles[shown]
    tabs = st.tabs(list(ids), key=key, on_change=lambda: choices.update({choice: ids.get(st.session_state[key])}))
    return tabs[list(titles).index(shown)]


def need_study() -> "Study":
    """The loaded study. Without one, the page ends here."""
    study = workspace().study
    if study is None:
        headline(_("No data yet"), _("Pick a sample or bring your own tables."))
        navigation.link("data", _("Choose data"))
        st.stop()
    return study


def invite_learning(then: navigation.PageName | None = None) -> None:
    """Stand in for results that do not exist yet, with the one step that leads to them."""
    space = workspace()
    lacking = _("No learned network yet") if space.imported else _("No network yet")
    if space.busy:
        headline(_("The network is on its way"), _("This page fills in as soon as it is learned."))
    elif space.study is None:
        headline(lacking, _("Pick a sample or bring your own tables, then learn a network from them."))
        navigation.link("data", _("Choose data"))
    else:
        headline(lacking, _("{data} is loaded and ready.", data=data_title(space.study.name)))
        learn_button(then=then)


def need_run() -> "Run":
    """The current run, under a warning if it is out of date. Without one, the page ends here."""
    run = workspace().run
    if run is None:
        invite_learning()
        st.stop()
    stale_notice()
    return run


def stale_notice() -> None:
    space = workspace()
    if space.stale and not space.busy:
        with st.container(horizontal=True, vertical_alignment="center"):
            message(_("The data or settings have changed since these results were learned."), "warning")
            learn_button(_("Learn again"), key="learn_again")
