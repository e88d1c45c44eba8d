"""What `bayescape query` prints. Each part of the answer has a form for people and a form for programs."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from rich.cells import cell_len

import engine
from dashboard.cli.networks import network_of
from dashboard.cli.terminal import lined_up
from dashboard.report.headings import heading
from engine import inference
from engine.inference import Answer, Network, Scenario
from engine.inference.conflicts import refuse_impossible
from engine.inference.sentences import UNRELIABLE
from engine.libraries import pd
from engine.model.variable import Variable
from engine.narrative.drivers import SHOWN_VARIABLES, networks_of, variables_of
from engine.narrative.segments import segments_headline, segments_note, segments_table
from engine.narrative.what_if import describe_certainty
from engine.text import _, joined

SHOWN_ROWS = 15


class Part(NamedTuple):
    values: dict[str, Any]
    text: str


def with_usual_target(source: engine.Run | Network, scenario: Scenario) -> Scenario:
    """A question without a target is about the run's own, unless that is given."""
    target = None if isinstance(source, Network) else source.settings.target
    if scenario.target or target in scenario.findings or target in scenario.interventions:
        return scenario
    return scenario.but(target=target)


def answered(network: Network, scenario: Scenario, extras: Sequence[str]) -> list[Part]:
    parts = [Part({"scenario": inference.resolve(network, scenario).model_dump()}, "")]
    if scenario.target:
        parts.append(_answer(network, scenario))
    else:
        refuse_impossible(network, scenario)
    return parts + [_EXTRAS[name](network, scenario) for name in extras or ([] if scenario.target else ["posteriors"])]


def compared(source: engine.Run | Network, scenarios: Mapping[str, Scenario]) -> list[Part]:
    table = inference.compare_scenarios(partial(network_of, source), scenarios)
    variables = source.variables if isinstance(source, Network) else variables_of(source)
    return [_comparison("scenarios", _("Scenarios"), table, variables)]


def across_scales(run: engine.Run, scenario: Scenario) -> list[Part]:
    table = inference.compare_networks(networks_of(run), scenario)
    return [_comparison("scales", _("At each scale"), table, variables_of(run))]


def drivers(source: engine.Run | Network, scenario: Scenario) -> list[Part]:
    networks = {"": source} if isinstance(source, Network) else networks_of(source)
    table = inference.drivers(networks, scenario)
    variables = [variable for network in networks.values() for variable in network.variables]
    return [_table("drivers", _("Drivers by scale"), table, variables, SHOWN_VARIABLES * len(networks))]


def as_json(parts: Sequence[Part]) -> str:
    return json.dumps({key: value for part in parts for key, value in part.values.items()}, indent=1)


def as_text(parts: Sequence[Part]) -> str:
    return "\n\n".join(part.text for part in parts if part.text)


def _answer(network: Network, scenario: Scenario) -> Part:
    answer = inference.ask(network, scenario)
    interval, turned = inference.credible_interval(network, scenario), answer.orientation_range
    lines = [answer.sentence, *describe_certainty(network, scenario, answer)]
    if answer.shows_effect and answer.error <= UNRELIABLE:
        lines += ["", *_state_lines(network.variable(answer.target), answer)]
    values = {"interval": interval and interval._asdict(), "orientation_range": turned and turned._asdict()}
    values["like_for_like"] = answer.like_for_like and answer.like_for_like._asdict()
    return Part(asdict(answer) | values, "\n".join(lines))


def _state_lines(target: Variable, answer: Answer) -> list[str]:
    """Laid out as `_printed` would, but without pandas, whose import is a third of the usual query."""
    columns = [[heading("state"), *map(target.label, answer.posterior)]]
    for name, chances in {"prior": answer.prior, "posterior": answer.posterior, "rows": answer.row_shares}.items():
        if chances:
            columns.append([f" {heading(name)}", *(f"{chances[own]:.4f}" for own in answer.posterior)])
    widths = [max(map(cell_len, column)) for column in columns]
    return [
        " ".join(" " * (width - cell_len(cell)) + cell for cell, width in zip(line, widths, strict=True))
        for line in zip(*columns, strict=True)
    ]


def _posteriors(network: Network, scenario: Scenario) -> Part:
    beliefs = network.beliefs(scenario.findings, scenario.interventions)
    lines = []
    for name, states in beliefs.posteriors.items():
        chances = [f"{network.variable(name).label(state)} {chance:.4f}" for state, chance in states.items()]
        line, error = f"{name}: {', '.join(chances)}", beliefs.errors.get(name)
        lines.append(_("{chances} (sampled, ±{error:.4f})", chances=line, error=error) if error else line)
    values = asdict(beliefs)
    if scenario.target:
        del values["evidence_probability"]  # The answer has it already, and exactly in more cases.
    return Part(values, "\n".join(lines))


def _explanation(network: Network, scenario: Scenario) -> Part:
    best = inference.most_probable(network, scenario)
    title = _("The best explanation that a search found (probability {chance:.3g})", chance=best.probability)
    if best.exact:
        title = _("The most probable explanation (probability {chance:.3g})", chance=best.probability)
    lines = [f"  {inference.describe_finding(network.variable(name), state)}" for name, state in best.states.items()]
    return Part({"explanation": asdict(best)}, "\n".join([title, *lines]))


def _table(key: str, title: str, table: pd.DataFrame, variables: Sequence[Variable], most: int | None = None) -> Part:
    shown = table.head(most or len(table)).dropna(axis="columns", how="all")
    shown = shown.drop(columns=[name for name in ("error", "note") if name in shown and not shown[name].any()])
    lines = [title, _printed(shown, variables) if len(shown) else _("None.")]
    if len(shown) < len(table):
        lines.append(_("... and {count:,} more, which --json lists.", count=len(table) - len(shown)))
    return Part({key: records(table)}, "\n".join(lines))


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _impact(network: Network, scenario: Scenario) -> Part:
    return _table("impact", _("What moved most"), inference.impact(network, scenario), network.variables, SHOWN_ROWS)


def _influences(network: Network, scenario: Scenario) -> Part:
    table = inference.influences(network, scenario)
    return _table("influences", _("What would tell most"), table, network.variables, SHOWN_ROWS)


def _effects(network: Network, scenario: Scenario) -> Part:
    table = inference.finding_effects(network, scenario)
    return _table("effects", _("What each finding did"), table, network.variables)


def _segments(network: Network, scenario: Scenario) -> Part:
    found = inference.segments(network, scenario)
    lines = [segments_headline(network, scenario, found)]
    if found:
        lines += [_printed(segments_table(found)), segments_note(network, found)]
    return Part({"segments": list(map(asdict, found))}, "\n".join(lines))


def _comparison(key: str, title: str, table: pd.DataFrame, variables: Sequence[Variable]) -> Part:
    """The notes go under the table, where a wide one would push them out of sight."""
    noted = table[table["note"] != ""].groupby("note", sort=False)[table.columns[0]]
    notes = [_("{label}: {text}", label=joined(names), text=note) for note, names in noted]
    text = _table(key, title, table.drop(columns=["note", "evidence_probability"]), variables).text
    return Part(_table(key, title, table, variables).values, "\n".join([text, *notes]))


def _printed(table: pd.DataFrame, variables: Sequence[Variable] = ()) -> str:
    return lined_up(table, variables, float_format="{:.4f}".format)


_EXTRAS = {
    "impact": _impact,
    "influences": _influences,
    "effects": _effects,
    "segments": _segments,
    "explain": _explanation,
    "posteriors": _posteriors,
}
