"""Verdicts while the checks are still running."""

from engine.narrative.stability import stability_headline
from engine.runs import Run
from engine.text import ngettext, paragraph

COLUMNS = ["parent", "child", "verdict", "confidence"]


def so_far_headline(run: Run) -> str:
    """The verdicts of a `Progress.so_far`, marked as not final."""
    resamples = min(tallies.graphs for tallies in run.checks.bootstrap.values())
    warning = ngettext(
        "Not final, after {count} resample: the checks are still running.",
        "Not final, after {count:,} resamples: the checks are still running.",
        resamples,
    )
    return paragraph([warning, stability_headline(run)])
