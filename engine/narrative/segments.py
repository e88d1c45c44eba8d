"""The profiles in which a target is most and least likely, in plain words."""

from __future__ import annotations

from collections.abc import Sequence

from engine.inference import Network, Scenario, Segment, percent
from engine.inference.question import pose
from engine.inference.segments import has_rows_of
from engine.inference.wording import describe_state
from engine.libraries import pd
from engine.text import N_, _, ngettext


def segments_headline(network: Network, scenario: Scenario, found: Sequence[Segment]) -> str:
    question = pose(network, Scenario(target=scenario.target, state=scenario.state))
    variable = network.variables[question.target]
    values = {"outcome": describe_state(variable, variable.states[question.state])}
    if not found and has_rows_of(question):
        return _("No profile stands out in the chance of {outcome}, once checked on held-out rows.", **values)
    if not found:
        return _("In this network, no profile stands out in the chance of {outcome}.", **values)
    first = found[0] if found[0].higher else found[-1]
    template = N_("The chance of {outcome} is lowest with {findings}: {share}, against {overall} overall.")
    if first.higher:
        template = N_("The chance of {outcome} is highest with {findings}: {share}, against {overall} overall.")
    share = percent(first.probability if first.share is None else first.share)
    return _(template, findings=first.label, share=share, overall=percent(question.probability()), **values)


def segments_table(found: Sequence[Segment]) -> pd.DataFrame:
    columns = {
        _("Segment"): [own.label for own in found],
        _("Share of cases"): [percent(own.size) for own in found],
        _("Cases"): [f"{own.cases:,}" if own.cases else "" for own in found],
        _("In held-out rows"): [held_out_share(own) for own in found],
        _("By the network"): [percent(own.probability) if own.probability >= 0 else "" for own in found],
    }
    return pd.DataFrame({title: cells for title, cells in columns.items() if any(cells)})


def held_out_share(segment: Segment) -> str:
    if segment.share is None or segment.low is None or segment.high is None:
        return ""
    return ngettext(
        "{share} of {count} ({low} to {high})",
        "{share} of {count:,} ({low} to {high})",
        segment.held_out or 0,
        share=percent(segment.share),
        low=percent(segment.low),
        high=percent(segment.high),
    )


def segments_note(network: Network, found: Sequence[Segment]) -> str:
    if all(own.share is None for own in found):
        return _("There are no rows to check these on, so the figures are the network's own.")
    if network.blocks:
        return _(
            "Segments are chosen in half of the blocks of neighbouring rows, and their shares and 90% intervals come "
            "from the other half. They say who differs, not why."
        )
    return _(
        "Segments are chosen on half of the rows, and their shares and 90% intervals come from the other half. "
        "They say who differs, not why."
    )
