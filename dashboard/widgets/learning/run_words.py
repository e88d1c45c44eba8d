"""What tells one saved run from another."""

from collections.abc import Iterator, Sequence
from typing import Any

from dashboard.widgets.setup.parameter_names import CONTROLS
from engine.settings import Settings
from engine.settings.search import Edge
from engine.storage import SavedRun
from engine.text import N_, _, joined, ngettext, spell

MOST_PARTS = 8
TITLES = {
    "where": N_("Filter"),
    "derive": N_("Derived columns"),
    "weights": N_("Weights"),
    "groups": N_("Groups"),
    "time": N_("Time"),
    "coordinates": N_("Coordinates"),
    "split_by": N_("Split by"),
    "cell_sizes": N_("Cell sizes"),
    "scales": N_("Scales"),
    "sheet": N_("Sheet"),
    "batch": N_("Batch"),
    "preset": N_("Preset"),
    "order": N_("Order"),
    "tiers": N_("Tiers"),
    "cuts": N_("Cuts"),
    "states": N_("Given states"),
}
WORDED_APART = {"target", "target_is", "required", "forbidden", "graph", "in_doubt", "opinions", "variables", "columns"}


def size_of(saved: SavedRun) -> str:
    """When it was learned, and from how much."""
    first = saved.manifest.scales[0]
    parts = [f"{saved.saved:%Y-%m-%d %H:%M:%S}", *([saved.manifest.name] if saved.own_name else [])]
    parts.append(ngettext("{count} variable", "{count:,} variables", len(saved.variables)))
    if saved.scales > 1:
        parts.append(ngettext("{count} scale", "{count:,} scales", saved.scales))
    else:
        parts.append(ngettext("{count} row", "{count:,} rows", first.rows))
        parts.append(ngettext("{count} link", "{count:,} links", sum(map(len, first.structure.parents))))
    return " · ".join(parts)


def choices_of(saved: SavedRun, among: Sequence[SavedRun]) -> str:
    """What the user chose for it. First comes what the fewest other runs of the same data share."""
    kin = [other for other in among if other.manifest.name == saved.manifest.name]
    variables = list(dict.fromkeys(name for other in kin for name in other.variables))
    graphs = [set(graph) for other in kin if (graph := other.manifest.requested.graph) is not None]
    in_all_graphs = set.intersection(*graphs) if graphs else set()
    theirs = [set(_parts(other, variables, in_all_graphs)) for other in kin]
    parts = sorted(_parts(saved, variables, in_all_graphs), key=lambda part: sum(part in own for own in theirs))
    if len(parts) > MOST_PARTS:
        parts[MOST_PARTS:] = [_("and {count:,} more", count=len(parts) - MOST_PARTS)]
    return " · ".join(parts) or _("Automatic settings")


def rules_of(settings: Settings) -> dict[Edge, str]:
    """Each rule on a link, in words."""
    rules = {(a, b): _("Always {parent} → {child}", parent=a, child=b) for a, b in settings.required}
    for a, b in settings.forbidden:
        if (b, a) not in settings.forbidden:
            rules[a, b] = _("Never {parent} → {child}", parent=a, child=b)
        elif a < b:
            rules[a, b] = _("No link {one} – {other}", one=a, other=b)
    return rules


def _parts(saved: SavedRun, variables: Sequence[str], in_all_graphs: set[Edge]) -> Iterator[str]:
    manifest, asked = saved.manifest, saved.manifest.requested
    if asked.target and asked.target_is == "cause":
        yield _("Diagnoses {target}", target=asked.target)
    elif asked.target:
        yield _("Explains {target}", target=asked.target)
    yield from rules_of(asked).values()
    used = set(saved.variables)
    if unused := [name for name in variables if name not in used]:
        yield _("Without {variables}", variables=joined(unused, 3))
    if asked.graph is not None:
        yield ngettext("{count} given link", "{count:,} given links", len(asked.graph))
        yield from (f"{a} → {b}" for a, b in asked.graph if (a, b) not in in_all_graphs)
    for opinion in asked.opinions:
        yield _("Opinion on {line}: {chances}", line=opinion.line, chances=_value(opinion.chances))
    for name, value in asked.model_dump(exclude_defaults=True, exclude=WORDED_APART).items():
        yield _setting(name, value)
    for column, own in asked.columns.items():
        for name, value in own.model_dump(exclude_defaults=True).items():
            yield _("{setting} for {column}", setting=_setting(name, value), column=column)
    for source in dict.fromkeys(update.source for update in manifest.decisions.updates):
        yield _("Updated with {source}", source=source)
    if manifest.averaging:
        yield _("Averaged at {confidence:.0%}", confidence=manifest.averaging[0])
    if manifest.scales[0].data_hash is None:
        yield _("With maps") if manifest.maps else _("Without rows")


def _setting(name: str, value: Any) -> str:
    """A setting with no title of its own goes by its keyword in the manual."""
    title, shown = name.replace("_", " ").capitalize(), _value(value)
    if name in CONTROLS:
        title, names = _(CONTROLS[name].title), CONTROLS[name].widget.get("names")
        shown = _(names[value]) if names else shown
    elif name in TITLES:
        title = _(TITLES[name])
    return _("{label}: {text}", label=title, text=shown)


def _value(value: Any) -> str:
    match value:
        case bool():
            return _("yes") if value else _("no")
        case float():
            return spell(round(value, 6))
        case dict():
            return joined(f"{key} = {_value(own)}" for key, own in value.items())
        case tuple() if any(isinstance(own, tuple) for own in value):
            return " → ".join(map(_value, value))
        case tuple():
            return joined(map(_value, value))
    return str(value)
