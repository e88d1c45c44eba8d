"""Does the network predict rows that it has not seen?"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

import engine
from dashboard import navigation
from dashboard.figures.validation import calibration_plot, confusion_plot, roc_plot
from dashboard.widgets.charts import chart
from dashboard.widgets.explain import explain
from dashboard.widgets.results import check_button, count_box, variable_picker
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.text import figures, label, note
from engine import narrative
from engine.model.variable import Variable
from engine.stability.validation import FOLDS, Validation
from engine.text import _, joined

if TYPE_CHECKING:
    from engine.runs import Run


def prediction(run: "Run") -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = variable_picker(run, "validation_target", _("Predict"))
        scale = scale_picker(run.scales, "validation_scale")
        if run.study:
            folds = count_box(_("Folds"), "folds", FOLDS)
            check = partial(engine.validate, run, target, scale, folds)
            check_button(_("Test"), _("Testing the predictions"), check, "validate")
    done = {(own.target, own.scale): own for own in run.checks.validations}
    if found := done.pop((target, scale), None):
        _show(found, run.network(scale).variables)
    elif run.study:
        note(_("Each part of the rows is held out in turn, and predicted by a network learned from the others."))
    else:
        note(_("This copy of the run holds no original values. Load its data and learn again to test its predictions."))
        navigation.link("data", _("Choose data"))
    if done:
        tests = [_("{target} at {scale}", target=t, scale=s) if len(run.scales) > 1 else t for t, s in done]
        note(_("Already tested: {targets}.", targets=joined(tests, len(tests))))


def _show(found: Validation, variables: Sequence[Variable]) -> None:
    label(narrative.validation_headline(found))
    figures(
        {
            _("predicted right"): f"{found.accuracy:.1%}",
            _("right by guessing"): f"{found.baseline_accuracy:.1%}",
            _("log loss (lower is better)"): f"{found.log_loss:.3f}",
            _("log loss by guessing"): f"{found.baseline_log_loss:.3f}",
        }
    )
    plots = {
        "confusion": (_("What is mistaken for what"), confusion_plot),
        "roc": (_("Catches against false alarms (ROC)"), roc_plot),
        "calibration": (_("Do the chances come true?"), calibration_plot),
    }
    for column, (key, (title, plot)) in zip(st.columns(3, gap="medium"), plots.items(), strict=True):
        with column:
            label(title)
            chart(plot(found, variables), key, title)
    target = next(variable for variable in variables if variable.name == found.target)
    explain("validation", partial(narrative.explain_validation, found, target), _("Explain this test"))
