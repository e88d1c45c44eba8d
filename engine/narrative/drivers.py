"""What tells most about a target at each scale, in words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from engine.inference import Network, Scenario, drivers, resolve
from engine.inference.wording import describe_state, named, with_labels
from engine.libraries import pd
from engine.model.variable import Variable
from engine.narrative.blocks import Passage, Picture, Text, note, tabled
from engine.narrative.phrases import names_of
from engine.runs import Run
from engine.text import N_, _, joined, paragraph

SHOWN_VARIABLES = 8
DIRECTIONS = {
    "rises": N_("rises"),
    "falls": N_("falls"),
    "mixed": N_("no steady direction"),
    "unordered": N_("highest at “{state}”"),
    "unclear": N_("unclear"),
}


def networks_of(run: Run) -> Mapping[str, Network]:
    return {scale: run.network(scale) for scale in run.scales}


def variables_of(run: Run) -> list[Variable]:
    """Those of every scale."""
    return [variable for network in networks_of(run).values() for variable in network.variables]


def leading(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `drivers` for the variables that tell most."""
    return table[table["variable"].isin(table["variable"].unique()[:SHOWN_VARIABLES])]


def describe_direction(row: Mapping[Any, Any]) -> str:
    return _(DIRECTIONS[row["direction"]], state=row["highest_state"])


def drivers_headline(table: pd.DataFrame, target: str) -> str:
    """Which variable tells most, from the table of `drivers`. The lead changes hands only if the intervals part."""
    clear, scales = table[table["direction"] != "unclear"], table["scale"].nunique()
    if clear.empty:
        return _("On its own, no variable tells more about {target} than chance would.", target=named(target))
    low, high = (clear[f"information_{end}"].fillna(clear["information"]) for end in ("low", "high"))
    contenders = clear[high >= low.groupby(clear["scale"]).transform("max")]
    contenders = contenders.sort_values("variable", key=lambda names: -names.map(names.value_counts()), kind="stable")
    leaders = contenders.drop_duplicates("scale").groupby("variable", sort=False)["scale"]
    if len(leaders) > 1 or leaders.size().sum() < scales:
        template = N_("At {scales}, no variable clearly tells more about {target} than {name}.")
        return paragraph(
            _(template, scales=joined(own), target=named(target), name=named(str(name))) for name, own in leaders
        )
    name, *rivals = contenders["variable"].unique()
    if rivals:
        template = N_("No variable clearly tells more about {target} than {name}, with {rivals} close by.")
    elif scales > 1:
        template = N_("On its own, {name} tells most about {target} at every scale.")
    else:
        template = N_("On its own, {name} tells most about {target}.")
    return _(template, name=named(name), target=named(target), rivals=names_of(rivals, 3))


def drivers_note(run: Run, about: Scenario) -> str:
    """How to read the table of `drivers`."""
    network = run.network(about.scale)
    asked = resolve(network, Scenario(target=about.target, state=about.state))
    target = network.variable(asked.target or "")
    template = N_(
        "Each variable is taken alone. Information is its mutual information with {target}. Variance reduction is the "
        "share of the variance in {outcome} that it explains. Direction is what the chance of that does as it goes up."
    )
    if target.means:
        template = N_(
            "Each variable is taken alone. Information is its mutual information with {target}. Variance reduction is "
            "the share of the variance in {target}, taken at its bins' means, that it explains. Direction is what "
            "{target} does as it goes up."
        )
    sentences = [_(template, target=named(target.name), outcome=describe_state(target, asked.state or ""))]
    if network.data is None:
        sentences.append(_("This copy holds no rows, so these are the network's own figures, without intervals."))
    else:
        sentences.append(_("Both are counted from the rows, less what chance would give, with 90% intervals."))
    if len({tuple(map(len, other.states.values())) for other in networks_of(run).values()}) > 1:
        sentences.append(_("Some scales have more states than others, and so can show more. Shared cuts remove that."))
    return paragraph(sentences)


def explain_drivers(run: Run, about: Scenario) -> Passage:
    table = drivers(networks_of(run), about)
    shown, several = with_labels(leading(table), variables_of(run)), len(run.scales) > 1
    rows = (
        (
            row["variable"],
            row["scale"] if several else "",
            describe_direction(row),
            _figure(row, "information", "{:.3f}"),
            _figure(row, "variance_reduction", "{:.1%}"),
        )
        for row in shown.to_dict("records")
    )
    heads = _("Variable"), _("Scale"), _("Direction"), _("Information (bits)"), _("Variance reduction")
    caption = _("How much each variable tells about {target}.", target=named(about.target or ""))
    return [
        *([Text(drivers_headline(table, about.target or ""))] if several else []),
        Picture("drivers", run.scale(about.scale), caption, about),
        *tabled(heads, rows, 3, len(table), len(shown)),
        note(drivers_note(run, about)),
    ]


def _figure(row: Mapping[Any, Any], measure: str, form: str) -> str:
    value, low, high = (form.format(row[measure + end]) for end in ("", "_low", "_high"))
    if pd.isna(row[f"{measure}_low"]):
        return "" if pd.isna(row[measure]) else value
    return _("{value} ({low} to {high})", value=value, low=low, high=high)
