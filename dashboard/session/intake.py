"""Bringing data into a workspace and changing its settings. Nothing is read again unless the reading changes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import sample_data
from dashboard.session.effective import check_rules, idle, loaded_study
from dashboard.session.workspace import Workspace
from engine import InputError
from engine.settings import Settings
from engine.settings.data import READING, SHAPING
from engine.text import _, quoted

if TYPE_CHECKING:
    from engine.data import Readable, Source, Study
    from engine.data.read.files import File
    from engine.inference import Network
    from engine.model.layout import Axes

_SCALE_MAKING = ("scales", "split_by", "cell_sizes")
# These name columns, so they belong to one set of columns and wait on a shelf while another is looked at.
_ABOUT_COLUMNS = {
    *_SCALE_MAKING,
    *("coordinates", "degrees", "time", "groups", "where", "derive"),
    "variables",
    "columns",
    "column_names",
    "required",
    "forbidden",
    "tiers",
    "order",
    "target",
    "target_is",
}
_RULES = ("required", "forbidden", "tiers", "order", "target", "target_is", "algorithm", "max_parents", "preset")
_ABOUT_SHEET = {"skip_rows", "header"}
_DEFAULTS = Settings.of()


@dataclass(frozen=True)
class Unsettled:
    """Data that cannot be learned from as it is. It waits beside the loaded study, which it does not disturb."""

    origin: "Readable"
    settings: Settings
    source: "Source | None"
    problem: str = ""


class SettingsFile(NamedTuple):
    name: str
    settings: Settings


def unsettled(space: Workspace) -> Unsettled | None:
    waiting: Unsettled | None = space.choices.get("unsettled")
    return waiting


def give_up(space: Workspace) -> None:
    space.choices.pop("unsettled", None)


def open_data(space: Workspace, origin: "Readable") -> None:
    """Start afresh with new data. No setting carries over, but for those of a file that was waiting for data."""
    if space.study:
        space.set_aside = space.loaded
    space.choices.update(shelf={}, guessed_for=frozenset(), data_tab=None)
    given: SettingsFile | None = space.choices.pop("settings_file", None)
    if given:
        try:
            _adopt_for(space, _read(space, origin, given.settings), given.settings)
        except InputError as error:
            space.tell(_("The settings of {file} were not used. {cause}", file=given.name, cause=error), "warning")
        else:
            give_up(space)
            space.tell(_("The settings of {file} are in use.", file=given.name), "success")
            return
    _attempt(space, origin, _DEFAULTS, None)


def read_files(space: Workspace) -> "Source | None":
    """The tables as they were read. None where the data came out of a saved run, which holds only their values."""
    from engine.data import Source

    return space.source if isinstance(space.source, Source) else None


def current_settings(space: Workspace) -> Settings:
    waiting = unsettled(space)
    return waiting.settings if waiting else space.settings


def change_reading(space: Workspace, **changes: Any) -> None:
    """Correct how the data are read. What was set for one sheet, or one set of columns, comes back with it."""
    now = _being_read(space)
    shelf = dict(space.choices.get("shelf", {}))
    shelf[_sheet(now.settings)] = now.settings
    if now.source:
        shelf[_columns(now.source, now.settings)] = now.settings
        shelf[_sheet(now.settings, now.source)] = now.settings
    space.choices["shelf"] = shelf
    settings = now.settings.but(**changes)
    if _sheet(settings) != _sheet(now.settings):
        settings = _taking(settings, _ABOUT_SHEET, shelf.get(_sheet(settings), _DEFAULTS))
    if _differ(now.settings, settings, READING):
        _attempt(space, now.origin, settings, None, shelf)
    else:
        _attempt(space, now.origin, settings, now.source)


def adopt(space: Workspace, settings: Settings) -> None:
    """Take over a whole settings file, or refuse it and change nothing."""
    source = space.source
    if read_files(space) and _differ(space.settings, settings, READING):
        source = _read(space, _being_read(space).origin, settings)
    _adopt_for(space, source, settings)


def _adopt_for(space: Workspace, source: "Source | Study | None", settings: Settings) -> None:
    trial = space.fork()
    trial.load(source, settings)
    check_rules(trial, trial.confined(settings))
    space.source, space.study, space.settings = trial.loaded
    space.refused.clear()


def change(space: Workspace, **changes: Any) -> None:
    """Change settings of the loaded study. A change that cannot be learned with is refused, and changes nothing."""
    trial, settings = space.fork(), space.settings.but(**changes)
    if _differ(space.settings, settings, (*SHAPING, "target_inputs")):
        trial.load(space.source, settings)
    if isinstance(settings.order, tuple):  # A new variable goes last in an order made by hand.
        settings = settings.but(order=tuple(dict.fromkeys([*settings.order, *loaded_study(trial).variables])))
    trial.settings = settings
    if _differ(space.settings, settings, _RULES) and "variables" not in changes:
        check_rules(trial)
    space.source, space.study, space.settings = trial.loaded


def take_network(space: Workspace, network: "Network", cases: float | None) -> None:
    """Set the loaded study up to be fitted to a network, each line of whose tables is worth so many `cases`."""
    from engine.api import for_network

    assert space.source is not None
    bare = space.settings.without_knowledge().but(variables=None, required=(), forbidden=())
    source, settings = for_network(network, space.source, bare, cases)
    space.load(source, settings.about(settings.variables or ()))


def change_column(space: Workspace, name: str, /, **changes: Any) -> None:
    """A setting that would have no effect is refused."""
    trial, variables = space.fork(), space.settings.variables
    if variables is not None and changes.get("date_part"):
        variables = tuple(dict.fromkeys([*variables, name]))
    change(trial, columns=space.settings.with_column(name, **changes).columns, variables=variables)
    for (column, setting), reason in idle(trial).items():
        if column == name and setting in changes:
            raise InputError(reason)
    space.source, space.study, space.settings = trial.loaded


def rename_column(space: Workspace, old: str, new: str) -> None:
    if new.strip() != old and new.strip() in loaded_study(space).candidates:
        raise InputError(_("There is already a column called {name}.", name=quoted(new.strip())))
    settings = space.settings.with_column_name(old, new)
    space.load(replace(_read(space, _being_read(space).origin, settings), name=loaded_study(space).name), settings)


def switch_variables(space: Workspace, wanted: dict[str, bool]) -> None:
    study = loaded_study(space)
    chosen = [name for name in study.candidates if wanted.get(name, name in study.variables)]
    automatic = [name for name in study.candidates if name not in study.advice]
    change(space, variables=None if chosen == automatic and read_files(space) else chosen)


def make_scales(space: Workspace, **how: Any) -> None:
    """Replace the way in which scales are made from the one table; with no keywords, make none."""
    spent = {how.get("split_by"), *(how.get("coordinates") or ())}
    variables = space.settings.variables
    if variables:  # The column that split the table until now is a variable again.
        variables = tuple(name for name in (*variables, space.settings.split_by) if name and name not in spent)
    if space.settings.cell_sizes and not how.get("cell_sizes") and space.settings.weighting in ("area", "points"):
        how["weighting"] = None  # It goes with the cells.
    change(space, **(dict.fromkeys(_SCALE_MAKING) | how), variables=variables)


def make_cells(space: Workspace, coordinates: tuple[str, str] | None = None) -> None:
    """Cells of suggested sizes. Where degrees are in doubt the values decide, since the page shows the choice."""
    from engine.data.scales.axes import guess_coordinates, named_axes

    how: dict[str, Any] = {"coordinates": coordinates, "degrees": None} if coordinates else {}
    try:
        make_scales(space, cell_sizes="auto", **how)
    except InputError as error:
        base, settings = loaded_study(space).base or {}, space.settings.but(**how)
        pair = settings.coordinates or guess_coordinates(base)
        if error.note.code != "degrees_or_not" or pair is None:
            raise
        make_scales(space, cell_sizes="auto", **how | {"degrees": named_axes(base, pair, settings).degrees})


def change_positions(space: Workspace, **changes: Any) -> None:
    """Name the coordinates, the time or the groups. Such a column stops being a variable until it is replaced."""

    def spent(settings: Settings) -> set[str | None]:
        time = None if settings.column(settings.time or "").date_part else settings.time
        return {time, settings.groups, *(settings.coordinates or ())}

    before, after = spent(space.settings), spent(space.settings.but(**changes))
    trial, variables = space.fork(), space.settings.variables
    target = None if space.settings.target in after - before else space.settings.target
    change(trial, **changes, target=target, variables=variables)
    if variables:
        study = loaded_study(trial)
        freed = [name for name in study.candidates if name in before - after and name not in study.advice]
        change(trial, variables=[name for name in (*variables, *freed) if name not in after - before])
    space.source, space.study, space.settings = trial.loaded


def declared_axes(space: Workspace) -> "Axes | None":
    """Those of a file that is a map in itself."""
    source = read_files(space)
    return next(iter(source.tables.values())).axes if source else None


def uploads_by_scale(space: Workspace) -> "dict[str, File]":
    """The files of a study that was uploaded as several, in the order in which they came."""
    from engine.data.read.folders import by_scale
    from engine.data.read.sidecars import without_sidecars

    source = read_files(space)
    origin: Any = source and source.origin
    if source and isinstance(origin, list) and len(source.tables) + len(source.failures) > 1:
        return by_scale(without_sidecars(origin)) if len(origin) > 1 else {}
    return origin if isinstance(origin, dict) else {}


def rename_scale(space: Workspace, old: str, new: str) -> None:
    uploads, new, chosen = uploads_by_scale(space), new.strip(), space.settings.scales
    if not new or (new != old and new in uploads):
        raise InputError(_("Each scale needs a name of its own."))
    origin = {new if scale == old else scale: file for scale, file in uploads.items()}
    settings = space.settings.but(scales=chosen and [new if scale == old else scale for scale in chosen])
    space.load(replace(_read(space, origin, settings), name=loaded_study(space).name), settings)


def _being_read(space: Workspace) -> Unsettled:
    if waiting := unsettled(space):
        return waiting
    if source := read_files(space):
        return Unsettled(source.origin, space.settings, source)
    raise InputError(_("Choose some data first."))


def _differ(one: Settings, other: Settings, names: tuple[str, ...]) -> bool:
    return any(getattr(one, name) != getattr(other, name) for name in names)


def _taking(settings: Settings, names: set[str], other: Settings) -> Settings:
    return settings.but(**{name: getattr(other, name) for name in names})


def _read(space: Workspace, origin: "Readable", settings: Settings) -> "Source":
    from engine.data import read_source

    if isinstance(origin, Path) and all(origin != sample.path for sample in sample_data.SAMPLES.values()):
        origin = space.files.confine(origin)
    return read_source(origin, settings)


def _attempt(
    space: Workspace,
    origin: "Readable",
    settings: Settings,
    source: "Source | None",
    shelf: dict[object, Settings] | None = None,
) -> None:
    try:
        if shelf:
            source = _read(space, origin, settings.but(column_names={}))
            settings = _taking(settings, _ABOUT_COLUMNS, shelf.get(_columns(source, _DEFAULTS), _DEFAULTS))
        if source is None or (shelf and settings.column_names):
            source = _read(space, origin, settings)
        space.load(source, settings)
    except InputError as error:
        space.choices["unsettled"] = Unsettled(origin, settings, source, str(error))
    else:
        give_up(space)
        space.refused.clear()
        guessed_for, columns = space.choices.get("guessed_for", frozenset()), _columns(source, settings)
        if columns not in guessed_for:
            space.settings = settings.but(target=_guess_target(origin, loaded_study(space), settings))
            space.choices["guessed_for"] = guessed_for | {columns}


def _guess_target(origin: "Readable", study: "Study", settings: Settings) -> str | None:
    from engine.data.columns.target import guess_target

    for sample in sample_data.SAMPLES.values():
        if isinstance(origin, Path) and origin == sample.path:
            return sample.target if sample.is_outcome else None
    return guess_target({name: study.tables[study.scales[0]][name] for name in study.variables}, settings)


def _sheet(settings: Settings, found_in: "Source | None" = None) -> object:
    """The shelf's key for a sheet or batch, as it was chosen or as it was found."""
    sheet = next(iter(found_in.tables.values())).dialect.sheet if found_in else settings.sheet
    return settings.batch, settings.sheets_as_scales, sheet


def _columns(source: "Source", settings: Settings) -> object:
    """The shelf's key for a set of columns, by their names in the files."""
    in_file = {new: old for old, new in settings.column_names.items()}
    names = frozenset(in_file.get(name, name) for table in source.tables.values() for name in table.columns)
    return names, len(source.tables)
