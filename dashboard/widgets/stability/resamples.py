"""Which edges come back when the rows are resampled, or when the settings change."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

import engine
from dashboard.figures.resampling import bootstrap_plot, distance_plot, sensitivity_heatmap
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.frame import show_notices
from dashboard.widgets.learning.revisions import revise
from dashboard.widgets.results import check_button, count_box, edges_to_draw, result_table
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.tables import download
from dashboard.widgets.text import label, note
from engine import narrative
from engine.runs import evidence
from engine.spreadsheet import csv_bytes
from engine.stability.bootstrap import REPLICATES, THRESHOLD
from engine.stability.sensitivity import ORDERS, Variant, pairwise_distances
from engine.text import _, ngettext, paragraph

if TYPE_CHECKING:
    from engine.runs import Run

RARE = 0.1  # Links outside the network that came up less often than this are left out of the bootstrap plot.
OFTEN = 0.5


def bootstrap(run: "Run") -> None:
    if run.checks.bootstrap:
        _confidence(run)
    else:
        note(_("The network is learned again on many random redraws of the rows. A real link keeps coming back."))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        replicates = count_box(_("Resamples"), "replicates", REPLICATES, step=50)
        text = _("Resample again") if run.checks.bootstrap else _("Resample")
        check_button(text, _("Resampling"), partial(engine.check, run, ["bootstrap"], replicates), "bootstrap")


def _confidence(run: "Run") -> None:
    finding, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with controls:
        scale = scale_picker(run.scales, "bootstrap_scale")
        threshold = (
            st.slider(_("Confidence needed"), 5, 100, round(100 * THRESHOLD), 5, "%d%%", "needed", width=300) / 100
        )
        links = workspace().remember("confidence", (run, scale), lambda: evidence.confidence(run, scale))
        edges, rows = edges_to_draw(
            links[links["learned"] | (links["confidence"] >= min(RARE, threshold))], "bootstrap"
        )
    with finding:
        label(narrative.bootstrap_headline(run, scale, threshold))
    if len(edges):
        chart(bootstrap_plot(edges, threshold, rows), "bootstrap_plot", _("How often each link came back"))
    missed = links[~links["learned"] & (links["confidence"] >= threshold)]
    if len(missed):
        label(_("Strong links that the run missed"))
        result_table(missed, "missed_links", ["learned"])
    with st.container(horizontal=True):
        meaning = _("Replace each scale's network with the links that reach the confidence needed. It can be undone.")
        adopted = st.button(_("Use the averaged network"), key="adopt", help=meaning, disabled=workspace().busy)
        download("CSV", partial(csv_bytes, links), "bootstrap.csv", "bootstrap_download")
    title = _("Averaging at {confidence:.0%}", confidence=threshold)
    show_notices(title)
    if adopted:
        revise(title, run, lambda **options: engine.average(run, threshold))


def settings(run: "Run") -> None:
    if not run.checks.settings:
        note(_("The network is learned again with other bins, other parent limits and some variables left out."))
        check_button(
            _("Vary the settings"), _("Varying the settings"), partial(engine.check, run, ["settings"]), "settings"
        )
        return
    scale = _shares(run, run.checks.settings, "settings")
    binned = any(variable.binned for variable in run.network(scale).variables)
    if binned and run.study is None and all(trial.kind != "bins" for trial in run.checks.settings[scale]):
        note(_("Other bins were not tried: that needs the original values, which this copy of the run does not hold."))


def orders(run: "Run") -> None:
    if not run.checks.orders:
        note(
            _(
                "The K2 search depends on the order of the variables. This runs it on {orders} shuffled orders.",
                orders=ORDERS,
            )
        )
        check_button(
            _("Shuffle the order"), _("Shuffling K2's order"), partial(engine.check, run, ["orders"]), "orders"
        )
        return
    shares, spread = st.columns([3, 2], gap="large")
    with shares:
        scale = _shares(run, run.checks.orders, "orders")
    with spread:
        distances = workspace().remember("spread", (run, scale), lambda: pairwise_distances(run.checks.orders[scale]))
        label(
            ngettext(
                "Two orders give networks {least:,} to {count} link apart.",
                "Two orders give networks {least:,} to {count:,} links apart.",
                max(distances),
                least=min(distances),
            )
        )
        chart(distance_plot(distances), "distance_plot", _("How far apart the networks of two orders are"))


def _shares(run: "Run", trials: Mapping[str, Sequence[Variant]], kind: str) -> str:
    """How often each link came back at the scale that the visitor picks, which is returned."""
    finding, controls = st.container(), st.container(horizontal=True)
    with controls:
        scale = scale_picker(run.scales, f"{kind}_scale")
        links = workspace().remember(kind, (run, scale), lambda: evidence.sensitivity(run, scale, trials[scale]))
    if links.empty or not trials[scale]:
        note(
            _("No trial found any link.")
            if trials[scale]
            else _("There are no nearby settings to try on so small a table.")
        )
        return scale
    own, others = links[links["learned"]], links[~links["learned"] & (links["share"] >= OFTEN)]
    with finding:
        label(
            ngettext(
                "{always:,} of the network's {count} link came back in every trial.",
                "{always:,} of the network's {count:,} links came back in every trial.",
                len(own),
                always=(own["share"] == 1).sum(),
            )
        )
    with controls:
        edges, rows = edges_to_draw(pd.concat([own, others]), kind)
    if len(edges):
        chart(sensitivity_heatmap(edges, rows), f"{kind}_heatmap", _("The share of the trials that found each link"))
    with st.container(horizontal=True, vertical_alignment="center"):
        key = [ngettext("{count} trial.", "{count:,} trials.", len(trials[scale]))]
        if len(others):
            key.append(_("Links in italics are not in the network, but came up in half the trials or more."))
        note(paragraph(key))
        download("CSV", partial(csv_bytes, links), f"sensitivity_to_{kind}.csv", f"{kind}_download")
    return scale
