"""The report: read it here, or download it to send on."""

from functools import partial

import streamlit as st

from dashboard.report.exports import EXPORTS
from dashboard.session.state import workspace
from dashboard.widgets.explain import explain
from dashboard.widgets.frame import need_run
from dashboard.widgets.report_preview import report_preview
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.setup.controls import bound
from dashboard.widgets.tables import download
from dashboard.widgets.text import note
from dashboard.widgets.whatif.question import question_about
from engine.inference import Scenario
from engine.narrative import explain_report
from engine.text import _, paragraph

run, space = need_run(), workspace()

with st.container(horizontal_alignment="center"), st.container(width=960):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scale = scale_picker(run.scales, width=150)
        about = question_about(run)
        lead = space.choices["lead"] if space.choices.get("lead") in run.variables else about.target
        more = {"options": run.variables, "width": 420}
        bound(st.selectbox, _("Lead with"), "report_target", lead, lambda name: space.choices.update(lead=name), **more)
        if lead != about.target:
            about = Scenario(target=lead)
    with st.container(horizontal=True):
        for export in EXPORTS:
            download(_(export.label), partial(export.make, run, scale, about), export.file_name)
    advice = [_("The HTML report is one file that opens offline. For a PDF, print it from the browser.")]
    if not space.read_only and not run.checks.bootstrap:
        advice.append(_("The Stability page can add verdicts on the links."))
    if not space.read_only and not run.checks.validations:
        advice.append(_("The Stability page can add a test of predictions."))
    note(paragraph(advice))
    explain("report", partial(explain_report, run, scale, about), _("Explain this report"))
    with st.container(border=True):
        report_preview(run, scale, about)
