"""The report: read it here, or download it to send on."""

from functools import partial

import streamlit as st

from dashboard.report.exports import EXPORTS
from dashboard.state import workspace
from dashboard.widgets.explain import explain
from dashboard.widgets.frame import need_run
from dashboard.widgets.report_preview import report_preview
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.tables import download
from dashboard.widgets.text import note
from engine.narrative import explain_report

run = need_run()

with st.container(horizontal_alignment="center"), st.container(width=960):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scale = scale_picker(run.scales, width=150)
        for export in EXPORTS:
            download(export.label, partial(export.make, run, scale), export.file_name)
    extras = {
        "verdicts on the links": run.checks.bootstrap,
        "validation": run.checks.validations,
        "saved scenarios": run.scenarios,
    }
    advice = "The HTML report is one file that opens offline. For a PDF, print it from the browser."
    if not workspace().read_only and (absent := [name for name, present in extras.items() if not present]):
        advice += f" The Stability and Inference pages can add to it: {', '.join(absent)}."
    note(advice)
    explain("report", partial(explain_report, run, scale), "Explain this report")
    with st.container(border=True):
        report_preview(run, scale)
