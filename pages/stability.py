"""Which edges and predictions to trust: a verdict for each link, then one fold for each question."""

from functools import partial

import streamlit as st

from dashboard.widgets.explain import explain
from dashboard.widgets.frame import need_run
from dashboard.widgets.stability import comparisons, resamples
from dashboard.widgets.stability.drivers import drivers_by_scale
from dashboard.widgets.stability.folds import question_folds
from dashboard.widgets.stability.prediction import prediction
from dashboard.widgets.stability.scales import across_scales
from dashboard.widgets.stability.so_far import verdicts_so_far
from dashboard.widgets.stability.verdicts import verdicts, verdicts_lead
from engine.narrative import explain_stability
from engine.text import _

with st.container():
    run = need_run()
    verdicts_lead(run)
    verdicts_so_far(run)
    if run.checks.bootstrap and not run.edges.empty:
        verdicts(run)
    explain(
        "stability", partial(explain_stability, run, trials=comparisons.chosen_trials()), _("Explain these results")
    )

by_scale = {
    _("Which links hold across scales?"): across_scales,
    _("What tells most about the target, scale by scale?"): drivers_by_scale,
}
usual = {
    _("How well does it predict?"): prediction,
    _("Do I have enough rows?"): comparisons.recovery,
    _("How does it differ from another network?"): comparisons.compare,
}
further = {
    _("Which links come back when the rows are resampled?"): resamples.bootstrap,
    _("Which links last under other settings?"): resamples.settings,
    _("Does the order of the variables matter to K2?"): resamples.orders,
}
if len(run.scales) > 1:
    question_folds(run, by_scale | usual, further, first_open=True)
else:
    question_folds(run, usual, further | by_scale)
