"""The pages, and the ways between them."""

from pathlib import Path
from typing import Literal, NoReturn

import streamlit as st
from streamlit.navigation.page import Page

from dashboard.screen import is_narrow
from dashboard.server import hosting
from engine.text import N_, _

PageName = Literal["data", "parameters", "learning", "stability", "inference", "simple", "report"]

TITLES_AND_ICONS: dict[PageName, tuple[str, str]] = {
    "data": (N_("Data"), "table"),
    "parameters": (N_("Parameters"), "tune"),
    "learning": (N_("Learning"), "account_tree"),
    "stability": (N_("Stability"), "layers"),
    "inference": (N_("Inference"), "ads_click"),
    "simple": (N_("Simple view"), "smartphone"),
    "report": (N_("Report"), "description"),
}
READ_ONLY_PAGES: list[PageName] = ["inference", "simple", "report"]
QUESTION_PAGES: list[PageName] = ["inference", "simple"]


def offered() -> list[PageName]:
    return READ_ONLY_PAGES if hosting.site.viewed else list(TITLES_AND_ICONS)


def page(name: PageName) -> Page:
    title, icon = TITLES_AND_ICONS[name]
    script = Path(__file__).parent.parent / "pages" / f"{name}.py"
    # The analyst's menu is the steps of a study. The simple view is reached from Inference.
    visibility: Literal["hidden", "visible"] = "hidden" if name == "simple" and not hosting.site.viewed else "visible"
    return st.Page(script, title=_(title), icon=f":material/{icon}:", url_path=name, visibility=visibility)


def menu() -> Page:
    """Draw the menu and return the page chosen. The bare address leads to the first page."""
    home = st.Page(_go_to_first, title="Bayescape", default=True, visibility="hidden")
    return st.navigation([home, *map(page, offered())], position="top")


def _go_to_first() -> None:
    go("simple" if hosting.site.viewed and is_narrow() else offered()[0])


def link(name: PageName, label: str) -> None:
    if name in offered():
        address = st.query_params.to_dict()  # Or the browser's history would gain an entry without one.
        st.page_link(
            page(name), label=label, icon=":material/arrow_forward:", icon_position="right", query_params=address
        )


def go(name: PageName) -> NoReturn:
    st.switch_page(page(name), query_params=st.query_params.to_dict())
