"""Settings that would have no effect on a study. Learning refuses them, and the pages switch their controls off."""

from collections.abc import Iterator, Mapping, Sequence

from engine.data import UNOBSERVED, Study, Variable
from engine.data.columns.column import Categories, Numbers, stack
from engine.data.encode.states import fit_variable, state_of_labels
from engine.data.encode.tables import lent_variables
from engine.runs.recipe import States, shape_of
from engine.settings import Resolved, Settings, automatic_values, resolve
from engine.settings.data import ColumnSettings
from engine.text import _, ngettext, quoted

Place = tuple[str | None, str]  # The column, or None for the whole study; and the setting's name.

_FOR_NUMBERS = ("bins", "binning", "cuts", "state_names")
_FOR_CATEGORIES = ("rename", "order", "max_categories")


def idle_settings(requested: Settings, study: Study, borrowed: States) -> dict[Place, str]:
    """Each setting that was given and would change nothing, with a sentence that says why.

    A setting that the states of `cuts_from` already follow is not among them, so one settings file serves both runs.

    Args:
        requested: The settings as the user gave them.
        study: The study that they were used to load.
        borrowed: The states of the run that `cuts_from` names.

    Example:
        idle_settings(Settings.of(columns={"age": {"order": ["old", "young"]}}), study, {})
    """
    if not (requested.columns or borrowed):
        return {}
    settings = resolve(requested, shape_of(study))[0]
    lent = lent_variables(study, settings, borrowed) if borrowed else {}
    idle: dict[Place, str] = {}
    for name, own in requested.columns.items():
        if name in study.variables:
            for setting in (*_FOR_NUMBERS, *_FOR_CATEGORIES):
                if getattr(own, setting) and (why := _why_idle(name, setting, study, settings, lent.get(name, ()))):
                    idle[name, setting] = why
        elif own.date_part and name != requested.split_by:
            idle[name, "date_part"] = _(
                "{name} is left out, so taking a part of its dates has no effect (date_part).", name=quoted(name)
            )
    if lent:
        for setting in _overruled(requested, study, lent):
            idle[None, setting] = _(
                "{setting} has no effect, as the states come from an earlier run (cuts_from).", setting=setting
            )
    return idle


def _holds_numbers(study: Study, name: str) -> bool:
    columns = [study.tables[scale][name] for scale in study.scales]
    return isinstance(max(columns, key=lambda column: column.distinct), Numbers)


def _why_idle(name: str, setting: str, study: Study, settings: Resolved, lent: Sequence[Variable]) -> str | None:
    own, numbers = settings.column(name), _holds_numbers(study, name)
    names = {"setting": setting, "name": quoted(name)}
    if numbers and setting in _FOR_CATEGORIES:
        return _("{setting} has no effect on {name}, which holds numbers. Set its type to category.", **names)
    if not numbers and setting in _FOR_NUMBERS:
        return _("{setting} has no effect on {name}, which holds categories and not numbers.", **names)
    if own.cuts and setting in ("bins", "binning"):
        return _("{setting} has no effect on {name}, which has its own cut points.", **names)
    if lent:
        if any(_follows(variable, setting, own) for variable in lent):
            return None
        return _("{setting} has no effect on {name}, whose states come from an earlier run (cuts_from).", **names)
    if setting in ("rename", "order") and _categories(name, setting, study, own).isdisjoint(getattr(own, setting)):
        return _("{setting} has no effect on {name}, which has none of the categories that it names.", **names)
    if setting == "state_names" and len(own.state_names) not in (counts := _bin_counts(name, study, settings)):
        return ngettext(
            "{name} has {count} bin, so it needs one name, not {given} (state_names).",
            "{name} has {count} bins, so it needs {count} names, not {given} (state_names).",
            max(counts),
            name=quoted(name),
            given=len(own.state_names),
        )
    return None


def _categories(name: str, setting: str, study: Study, own: ColumnSettings) -> set[str]:
    """The labels that the setting could name. `order` goes by the new names."""
    columns = (study.tables[scale][name] for scale in study.scales)
    labels = {label for column in columns if isinstance(column, Categories) for label in column.labels}
    return {own.rename.get(label, label) for label in labels} if setting == "order" else labels


def _bin_counts(name: str, study: Study, settings: Resolved) -> set[int]:
    columns = [study.tables[scale][name] for scale in study.scales]
    if settings.shared_cuts:
        columns = [stack(columns)]
    return {len(fit_variable(name, column, settings, []).states) for column in columns}


def _overruled(requested: Settings, study: Study, lent: Mapping[str, Sequence[Variable]]) -> Iterator[str]:
    """The study's own settings for states, where every variable that they bear on has its states already."""
    unset = requested.but(bins=None, binning=None, max_categories=None)
    automatic = automatic_values(unset, shape_of(study))
    own = ColumnSettings.of(bins=requested.bins, binning=requested.binning, max_categories=requested.max_categories)
    for setting in ("bins", "binning", "max_categories"):
        if getattr(own, setting) in (None, automatic[setting].value):
            continue
        names = [name for name in study.variables if _holds_numbers(study, name) == (setting in _FOR_NUMBERS)]
        names = [name for name in names if not requested.column(name).cuts]
        if not names or not all(name in lent for name in names):
            continue
        variables = [variable for name in names for variable in lent[name]]
        if setting == "max_categories":
            variables = [max(variables, key=lambda variable: len(variable.states))]
        elif any(variable.binned for variable in variables):
            variables = [variable for variable in variables if variable.binned]
        if not any(_follows(variable, setting, own) for variable in variables):
            yield setting


def _follows(variable: Variable, setting: str, own: ColumnSettings) -> bool:
    """Whether an earlier run's states are such as this setting would have made."""
    states = variable.states[: variable.missing_state]
    match setting:
        case "bins" | "max_categories":
            limit = int(getattr(own, setting))
            if variable.kind == "adaptive_numeric":
                return own.binning == "adaptive" and len(states) <= limit
            cut_to_limit = variable.binned or variable.other_state is not None
            return len(states) == limit or (len(states) < limit and not cut_to_limit)
        case "binning":
            return not variable.binned or variable.kind == f"{own.binning}_numeric"
        case "state_names":
            return states == own.state_names
        case "order":
            listed = [label for label in dict.fromkeys(own.order) if label in states]
            return list(states[: len(listed)]) == listed
        case _:
            old, new = (state_of_labels(variable, labels) for labels in (own.rename.keys(), own.rename.values()))
            return all(before in (after, UNOBSERVED) for before, after in zip(old, new, strict=True))
