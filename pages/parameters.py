"""The values that the preset chose, each with its reason, and every way to overrule them."""

import streamlit as st

from dashboard.session import effective
from dashboard.session.state import workspace
from dashboard.widgets.frame import need_study, open_tab
from dashboard.widgets.knowledge.building import fit_to_data
from dashboard.widgets.knowledge.given import given_knowledge
from dashboard.widgets.progress import learn_button
from dashboard.widgets.setup import knowledge, parameters, settings_file
from dashboard.widgets.text import headline
from dashboard.widgets.whatif.files import network_uploader
from engine.text import _
from engine.text.networks import data_title

study = need_study()
settings = effective.resolved(workspace())

headline(_("Chosen to suit {data}. You need change nothing here.", data=data_title(study.name)), parameters.summary())
with st.container(horizontal=True, vertical_alignment="center"):
    learn_button(then="learning")
    parameters.preset_picker()
    st.space("stretch")
    settings_file.save_and_load()

parameters.parameter_row("algorithm", "alpha" if settings.algorithm == "pc" else "score", "bins", "max_parents")
if settings.algorithm in ("k2", "hill-climb"):
    knowledge.order_controls(study)
parameters.sparse_warning()

titles = {"bins": _("Bins"), "knowledge": _("What you already know"), "expert": _("Expert settings")}
shown, tab = open_tab("parameters_tab", titles)
with tab:
    if shown == "bins":
        with st.expander(_("How states are chosen")):
            parameters.state_controls(study)
        parameters.histograms(study)
    elif shown == "knowledge":
        edges, tiers = st.columns(2, gap="large")
        with edges:
            knowledge.edge_constraints(study)
        with tiers:
            knowledge.tier_constraints(study)
        drawn, from_file = st.columns(2, gap="large")
        with drawn:
            given_knowledge()
        with from_file:
            if imported := workspace().imported:
                fit_to_data(imported)
            network_uploader()
    else:
        other_test = "score" if settings.algorithm == "pc" else "alpha"
        parameters.parameter_row("further_links", "responses_last", "prior", "min_gain_share")
        parameters.parameter_row("restarts", "max_iterations", "min_improvement", "seed")
        parameters.parameter_row("stable_threshold", "bootstrap", other_test, "equivalent_sample_size")
