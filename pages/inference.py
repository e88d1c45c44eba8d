"""What-if questions: the answer and the graph first, and everything slower after them."""

from functools import partial

import streamlit as st

from dashboard import navigation
from dashboard.session.state import workspace
from dashboard.widgets.explain import explain
from dashboard.widgets.frame import invite_learning, show_notices, stale_notice
from dashboard.widgets.maps.rasters import map_rasters
from dashboard.widgets.maps.view import chosen_view, map_section, map_sentence, view_switch
from dashboard.widgets.text import plain_errors
from dashboard.widgets.whatif import cases, comparisons, files, insights
from dashboard.widgets.whatif.answer import answer_ranges, answer_sentence, belief_graph
from dashboard.widgets.whatif.controls import question_controls
from dashboard.widgets.whatif.levers import what_to_do
from dashboard.widgets.whatif.question import current_what_if
from dashboard.widgets.whatif.scenarios import scenarios
from dashboard.widgets.whatif.sections import open_section
from engine.narrative import explain_what_if
from engine.text import _

what_if = current_what_if()
if what_if is None:
    invite_learning()
    if not workspace().busy:
        files.network_uploader()
    st.stop()

view = chosen_view(what_if)
with st.container(key="above_graph"):
    show_notices()
    if what_if.run:
        stale_notice()
    sentence = st.container(key="sentence")
with sentence:
    if view == "graph":
        possible = answer_sentence(what_if)
    else:
        possible = False  # The map has its own notes.
        map_sentence(what_if)
side, main = st.columns([1, 3.4], gap="medium")
with main:
    if view == "graph":
        belief_graph(what_if)
    elif view == "map":
        map_section(what_if, wide=True)
    else:
        left, right = st.columns([1.25, 1])
        with left:
            belief_graph(what_if)
        with right:
            map_section(what_if, wide=False)
with side:
    view_switch(what_if)
    question_controls(what_if, beside_graph=view != "map")
    navigation.link("simple", _("Simple view"))
    files.origin_note(what_if)

sections = {
    "changed": (_("What changed"), insights.what_changed),
    "matters": (_("What matters"), insights.what_matters),
    "levers": (_("What to do"), what_to_do),
}
if what_if.run and len(what_if.run.scales) > 1:
    sections["scales"] = (_("Across scales"), comparisons.across_scales)
sections["scenarios"] = (_("Scenarios"), scenarios)
folded = {"export": (_("Export"), files.exchange)}
if not workspace().read_only:
    folded["cases"] = (_("Score cases"), cases.score_cases)
if what_if.run is None:
    folded["rasters"] = (_("Map rasters"), map_rasters)
folded["likeliest"] = (_("Likeliest case"), insights.likeliest_case)
draw, tab = open_section(sections, folded)

if possible:
    with sentence:
        answer_ranges(what_if)
with tab, plain_errors():
    draw(what_if)
explain("what_if", partial(explain_what_if, what_if.network, what_if.scenario), _("Explain this answer"))
