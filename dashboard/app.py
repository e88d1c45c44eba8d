"""The script that Streamlit runs on every interaction: the frame, then the chosen page."""

import streamlit as st

from dashboard import assets, navigation
from dashboard.server.preparing import wait_for_imports
from dashboard.session.language import settle_language
from dashboard.session.state import catch_up, publish_address
from dashboard.widgets.frame import show_stray_notices
from dashboard.widgets.language import language_switch
from dashboard.widgets.progress import job_panel, refused_entries
from dashboard.widgets.text import plain_errors

st.set_page_config(page_icon=assets.asset("icon.svg"), layout="wide")
st.logo(assets.asset("logo.svg"), size="large")
st.html(assets.FOLDER / "page.css")
settle_language()
page = navigation.menu()
st.set_page_config(page_title=f"{page.title} · Bayescape")
is_first_screen = page.url_path in ("", "data") and st.query_params.keys() <= {"tab", "language"}
if not is_first_screen:  # That needs no engine.
    wait_for_imports()
catch_up()
language_switch()
if page.url_path not in navigation.QUESTION_PAGES:  # Those do it once their question is settled.
    publish_address()

# One slot of fixed position: the page below keeps its place, and so the graph keeps its zoom.
with st.container(key="frame"):
    job_panel()
    refused_entries()
    if page.url_path:
        show_stray_notices(page.url_path)

with plain_errors():
    page.run()
