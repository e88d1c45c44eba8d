"""The simple view: for those who want the answer, and not the network."""

import streamlit as st

from dashboard import navigation
from dashboard.session.state import workspace
from dashboard.widgets.frame import invite_learning, show_notices, stale_notice
from dashboard.widgets.simple.editor import view_editor
from dashboard.widgets.simple.panel import simple_panel
from dashboard.widgets.whatif.question import current_what_if
from engine.text import _

what_if = current_what_if()
if what_if is None:
    invite_learning()
    st.stop()

with st.container(horizontal_alignment="center"), st.container(width=1120):
    with st.container(gap="xsmall", key="above_simple_view"):
        show_notices()
        if not workspace().read_only:
            if what_if.run:
                stale_notice()
            with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
                navigation.link("inference", _("Full view"))
                view_editor(what_if)
    simple_panel(what_if)
    if workspace().read_only:
        navigation.link("inference", _("Full view"))
