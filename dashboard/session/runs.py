"""The jobs that make or change a run. Each saves its own result, so it does not matter what a tab shows by then."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import engine
from dashboard.session.effective import for_learning, idle
from dashboard.session.keeping import Kept, checkpoint_folder, keep_run
from dashboard.session.workspace import Workspace
from engine import InputError, Progress
from engine.settings import Settings
from engine.settings.knowledge import KnowledgeSettings
from engine.text import _, listed
from engine.text.networks import data_title

if TYPE_CHECKING:
    from engine.runs import Run


class Revision(NamedTuple):
    """A run that was made from another, and waits to be kept or undone."""

    title: str
    before: Kept
    after_id: str
    in_place: bool = False  # Whether it is shown as any run is, and not as a difference of two graphs.


def start_learning(space: Workspace) -> None:
    """Learn from the loaded study. The scenarios of an earlier run of the same data come along."""
    from engine.runs import carry_scenarios
    from engine.runs.run import carry_stakes

    files, loaded, study, earlier = space.files, space.loaded, space.study, space.run
    if study is None:
        raise InputError(_("Choose some data first."))
    settings, warnings = space.confined(for_learning(space)), list(idle(space).values())
    same_data = earlier and (earlier.name == study.name or earlier.variables == study.variables)
    scenarios = dict(earlier.scenarios) if earlier and same_data else {}

    def work(progress: Progress) -> Kept:
        run = engine.learn(study, settings, progress=progress, checkpoints=checkpoint_folder(files))
        carried = carry_scenarios(scenarios, run)
        stakes = carry_stakes(earlier.stakes, run) if earlier and same_data else run.stakes
        shown = earlier.presentation.carried_to(run.variables) if earlier and same_data else run.presentation
        progress.check()
        kept = keep_run(files, replace(run, scenarios=carried, stakes=stakes, presentation=shown))
        if left := [name for name in scenarios if name not in carried]:
            warnings.append(
                _("What does not fit the new network stays with the earlier run: {names}.", names=listed(left))
            )
        return kept._replace(warnings=(*kept.warnings, *warnings))

    def show(space: Workspace, kept: Kept) -> None:
        target, earlier_target = kept.run.settings.target, space.run and space.run.settings.target
        space.close_import()
        space.show(kept)
        if target and target != earlier_target and space.question:
            space.question = space.question.clear(target).but(target=target, state=None)
            space.choices.pop("lead", None)
        space.basis = loaded

    space.start(_("Learning from {data}", data=data_title(study.name)), work, show)


def start_check(space: Workspace, title: str, check: Callable[..., "Run"]) -> None:
    """Run `check(progress=, checkpoints=)` of the run shown, and add its result to that run's saved copy."""
    files, run, folder = space.files, space.run, space.run_folder

    def work(progress: Progress) -> Kept:
        checked = check(progress=progress, checkpoints=checkpoint_folder(files))
        progress.check()
        return keep_run(files, checked, folder, since=run)

    def show(space: Workspace, kept: Kept) -> None:
        if space.run and space.run.id == kept.run.id:
            space.show(kept)

    space.start(title, work, show)


def start_revision(
    space: Workspace, title: str, before: "Run", revise: Callable[..., "Run"], in_place: bool = False
) -> None:
    """Make a run from the one shown by `revise(progress=, checkpoints=)`, and hold it up for review."""
    files, folder = space.files, space.run_folder

    def work(progress: Progress) -> Kept:
        revised = revise(progress=progress, checkpoints=checkpoint_folder(files))
        progress.check()
        return keep_run(files, replace(revised, presentation=revised.presentation.but(name="")))

    def show(space: Workspace, kept: Kept) -> None:
        show_revised(space, kept)
        space.choices.pop("drawing", None)
        space.choices["revision"] = Revision(title, Kept(before, folder), kept.run.id, in_place)

    space.start(title, work, show)


def show_revised(space: Workspace, kept: Kept) -> None:
    """Show a run that differs from the one shown in its rules, its knowledge or its cases.

    The settings and the data follow, so it is no more out of date.
    """
    if space.run and space.run.updates != kept.run.updates:
        space.restore(kept)
        return

    def with_rules(settings: Settings) -> Settings:
        rules = {}
        for kind in ("required", "forbidden"):
            old, new = getattr(space.run and space.run.requested, kind), getattr(kept.run.requested, kind)
            others = [edge for edge in getattr(settings, kind) if edge not in (*old, *new)]
            rules[kind] = [*others, *new]
        known = {name: getattr(kept.run.requested, name) for name in KnowledgeSettings.model_fields}
        return settings.but(**rules, **known)

    if space.source is space.basis.source:
        space.settings = with_rules(space.settings)
    space.basis = space.basis._replace(settings=with_rules(space.basis.settings))
    space.show(kept)
