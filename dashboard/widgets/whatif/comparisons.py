"""Answers side by side: one question at every scale, or several scenarios."""

from collections.abc import Mapping
from contextlib import suppress

import pandas as pd

from dashboard.figures.whatif import side_by_side
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.tables import percent_column, table
from dashboard.widgets.text import label, note
from dashboard.widgets.whatif.question import WhatIf
from engine import InputError
from engine.data import find_state
from engine.inference import Network, compare_networks
from engine.narrative.drivers import networks_of
from engine.text import _, joined

OPTIONAL = ["low", "high", "expected", "matching_rows", "row_share", "like_for_like", "error", "note"]
# The findings need the room. The chart shows the range over directions, and the CSV file has them all.
LEFT_OUT = ["evidence_probability", "direction_low", "direction_high"]


def across_scales(what_if: WhatIf) -> None:
    networks = networks_of(what_if.run) if what_if.run else {}
    key = (what_if.network, what_if.scenario)
    answers = workspace().remember("across scales", key, lambda: compare_networks(networks, what_if.scenario))
    label(_("The same question, put to each scale's network"))
    for name, typed in (*what_if.scenario.findings.items(), *what_if.scenario.interventions.items()):
        if isinstance(typed, str):
            _bins_of_number(networks, name, typed)
    compare_answers(what_if, answers, "scale", _("The answer for each scale, with its credible interval"))


def _bins_of_number(networks: Mapping[str, Network], name: str, typed: str) -> None:
    """Say so if a typed number falls in different bins, which can move the answer more than the scale does."""
    bins = {}
    for scale, network in networks.items():
        with suppress(InputError):  # Its own row gives the reason.
            variable = network.variable(name)
            if variable.binned:
                bins[scale] = variable.label(variable.states[find_state(variable, typed)])
    if len(set(bins.values())) > 1:
        places = [_("{bin} at {scale}", bin=own, scale=scale) for scale, own in bins.items()]
        note(
            _(
                "{name} = {number} falls in the bin {bins}. Each answer is for the whole bin, "
                "so a jump may come from the bins and not from the scale.",
                name=name,
                number=typed,
                bins=joined(places, len(places)),
            )
        )


def compare_answers(what_if: WhatIf, answers: pd.DataFrame, by: str, description: str) -> None:
    variables = what_if.network.variables
    chart(side_by_side(answers, by, variables), f"by_{by}", description)
    columns = {
        "scale": _("Scale"),
        "scenario": _("Scenario"),
        "target": _("Target"),
        "state": _("State"),
        "findings": _("Findings"),
        "note": _("Note"),
        "prior": percent_column(_("Before")),
        "probability": percent_column(_("After")),
        "low": percent_column(_("90% from")),
        "high": percent_column(_("90% to")),
        "expected": _("Expected value"),
        "matching_rows": _("Matching rows"),
        "row_share": percent_column(_("Share in those rows")),
        "like_for_like": percent_column(_("Like for like")),
        "error": percent_column(_("Sampling error")),
    }
    unused = dict.fromkeys([*LEFT_OUT, *(name for name in OPTIONAL if not answers[name].dropna().any())])
    if answers["target"].nunique() == 1:  # The chart names it.
        unused["target"] = None
    table(answers, f"answers_by_{by}", columns=columns | unused, variables=variables)
