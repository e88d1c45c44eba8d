"""What a workspace's settings come to. One that has no effect for now is kept, but left out of learning."""

from contextlib import suppress
from typing import TYPE_CHECKING

from dashboard.session.workspace import Workspace
from engine import InputError
from engine.settings import Resolved, Settings, Shape, resolve
from engine.settings.data import ColumnSettings, DataSettings
from engine.text import _

if TYPE_CHECKING:
    from engine.data import EncodedStudy, Study
    from engine.runs.idle import Place
    from engine.runs.recipe import States


def loaded_study(space: Workspace) -> "Study":
    if space.study is None:
        raise InputError(_("Choose some data first."))
    return space.study


def shape(space: Workspace) -> Shape:
    from engine.runs.recipe import shape_of

    return shape_of(loaded_study(space))


def for_learning(space: Workspace) -> Settings:
    settings = space.in_force
    for column, name in idle(space):
        if column is None:
            settings = settings.but(**{name: Settings.model_fields[name].default})
        else:
            settings = settings.with_column(column, **{name: ColumnSettings.model_fields[name].default})
    return settings


def resolved(space: Workspace) -> Resolved:
    def compute() -> Resolved:
        return resolve(for_learning(space), shape(space))[0]

    return space.remember("resolved", space.loaded, compute)


def encoded(space: Workspace) -> "EncodedStudy":
    """The study in states, as learning would see it now."""
    from engine.runs.recipe import Recipe

    study, settings = loaded_study(space), resolved(space)
    key = study, settings.model_dump(include={*DataSettings.model_fields, "target"})
    return space.remember("encoded", key, lambda: Recipe(settings, _borrowed(space)).encode(study))


def borrowing(space: Workspace) -> set[str]:
    """The variables whose states come from an earlier run."""
    with suppress(InputError):  # `encoded` says why that run cannot be read.
        lent = {variable.name for variables in _borrowed(space).values() for variable in variables}
        return {name for name in lent if not space.settings.column(name).cuts}
    return set()


def idle(space: Workspace) -> "dict[Place, str]":
    """The settings for states that were given and would change nothing, each with the reason."""
    from engine.runs.idle import idle_settings

    with suppress(InputError):
        study, borrowed = loaded_study(space), _borrowed(space)
        return space.remember("idle", space.loaded, lambda: idle_settings(space.in_force, study, borrowed))
    return {}


def unused_by_the_search(space: Workspace) -> dict[str, str]:
    """The settings that the chosen search and score never read, each with the reason."""
    settings, unused = resolved(space), {}
    if settings.algorithm != "pc":
        unused["alpha"] = _("This search runs no tests. PC's second opinion uses the level shown.")
    if settings.score != "bdeu":
        unused["equivalent_sample_size"] = _("Only the BDeu score uses this.")
    if settings.algorithm in ("k2", "pc"):
        unused["restarts"] = _("This search makes no random choice, so once is enough.")
    if settings.algorithm != "hill-climb":
        unused["max_iterations"] = _("Only hill climbing uses this.")
    if len(loaded_study(space).scales) == 1:
        unused["stable_threshold"] = _("There is only one scale.")
    return unused


def check_rules(space: Workspace, settings: Settings | None = None) -> None:
    """Refuse rules that contradict each other."""
    from engine.runs.left_out import named_by_rules, refuse_left_out
    from engine.structure.constraints import edge_rules

    study, resolved = loaded_study(space), resolve(settings or for_learning(space), shape(space))[0]
    refuse_left_out(study, named_by_rules(resolved))
    edge_rules(study.variables, resolved)


def _borrowed(space: Workspace) -> "States":
    from engine.api import borrowed_states

    return space.remember(
        "borrowed",
        (space.settings.cuts_from, space.source),
        lambda: borrowed_states(space.confined(space.settings), space.study),
    )
