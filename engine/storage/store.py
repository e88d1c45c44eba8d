"""The one place where runs, checks and scenarios are written: lock, read, merge, replace."""

import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.files import plain_write_errors, write_whole
from engine.inference import Scenario, Stakes
from engine.runs import Presentation, Run, carry_scenarios
from engine.runs.run import carry_stakes
from engine.storage import format as stored
from engine.storage import writing
from engine.storage.folders import locked, previous_folder, replace_folder
from engine.storage.merging import merged_checks, merged_presentation, merged_scenarios, merged_stakes
from engine.storage.opening import read_folder
from engine.storage.reading import stored_id
from engine.storage.work import (
    Work,
    fitted_to,
    read_presentation,
    read_scenarios,
    read_stakes,
    read_work,
    with_questions,
)
from engine.text import _, free_name


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse a place where saving would fail or destroy something. Callers may ask before they start work."""
    with plain_write_errors(folder):
        real = folder.resolve()
        if (real / stored.MANIFEST).is_file() or (not real.exists() and previous_folder(real).is_dir()):
            if not overwrite:
                raise InputError(
                    _("{folder} already holds a run. Choose another folder, or ask to overwrite it.", folder=folder)
                )
        elif real.exists() and (not real.is_dir() or any(real.iterdir())):
            raise InputError(_("{folder} exists and is not a run. Choose a new or empty folder.", folder=folder))
        if real.exists() and Path.cwd().is_relative_to(real):
            # A save replaces the folder, which would leave the user's shell in one that is gone.
            raise InputError(_("Cannot save to {folder} from inside it. Work from the folder above.", folder=real))
        above = next(place for place in real.parents if place.exists())
        for place in (above, real) if real.exists() else (above,):
            if not place.is_dir() or not os.access(place, os.W_OK):
                raise InputError(
                    _(
                        "Cannot save to {folder}: {place} is not a folder that can be written to.",
                        folder=folder,
                        place=place,
                    )
                )


def save_run(run: Run, folder: Path, overwrite: bool = False, base: Work | None = None) -> None:
    """Write a whole run, or leave what was there.

    Over another save of the same run, whatever has been added to that one since `base` is kept. A different
    run that is replaced passes on its scenarios, stakes and short names.
    """
    if not folder.exists() or not overwrite:
        check_destination(folder, overwrite)  # Before the lock makes any folder above it.
    with locked(folder):
        check_destination(folder, overwrite)
        folder = folder.resolve()
        same, base = stored_id(folder) == run.id, base or Work()
        if same:
            run = _with_work(run, Work.of(run), _work_in(folder, run, base), base)
        else:
            inherited = carry_scenarios(read_scenarios(folder), run)
            run = replace(
                run,
                scenarios=merged_scenarios(
                    run.scenarios, inherited, {n: own for n, own in base.scenarios.items() if n in inherited}
                ),
                stakes=carry_stakes(read_stakes(folder) or Stakes(), run) if run.stakes == Stakes() else run.stakes,
                presentation=merged_presentation(
                    run.presentation, read_presentation(folder).carried_to(run.variables), Presentation()
                ),
            )
        replace_folder(folder, writing.all_files(run), same_run=same)
    _drop_checkpoints(run)


def add_to_run(run: Run, folder: Path, since: Run | None = None, create: bool = True) -> Run:
    """Add a run's checks and scenarios to its saved copy, and return it with those of both.

    `since` is the run that it was made from: a check that has been run since replaces the saved result. Without it,
    saved results stay. If the folder holds no run, the whole run is saved there, unless `create` is off.
    """
    with locked(folder):
        if create and not (folder / stored.MANIFEST).exists():
            replace_folder(folder.resolve(), writing.all_files(run), same_run=False)
        else:
            _expect_saved(folder, run.id)
            base = Work.of(since) if since else Work()
            saved, own = _work_in(folder, run, base), Work.of(run)
            run = _with_work(run, own, saved, base) if since else _with_work(run, saved, own, base)
            if run.has_rows and not any(folder.glob(f"scale_*/{stored.ROWS}")):
                replace_folder(folder.resolve(), writing.all_files(run), same_run=True)
            else:
                _write_each(folder, [*writing.check_files(run), *writing.work_files(run)])
    _drop_checkpoints(run)
    return run


def edit_scenarios(
    folder: Path, change: Callable[[dict[str, Scenario]], object], run_id: str | None = None, known: Run | None = None
) -> dict[str, Scenario]:
    """Let `change` edit the scenarios that are saved now, and return the result. `run_id` is the run expected there."""
    with locked(folder):
        work = _work_to_edit(folder, stored.SCENARIOS, run_id)
        scenarios = work.scenarios
        change(scenarios)
        if run_id or stored_id(folder):  # Its report lists them.
            _write_each(folder, list(writing.scenario_files(_saved_run(folder, work, known))))
        else:
            folder.mkdir(exist_ok=True)
            write_whole(folder / stored.SCENARIOS, stored.SCENARIOS_JSON.dump_json(scenarios, indent=1))
    return scenarios


def edit_stakes(
    folder: Path, change: Callable[[Stakes], Stakes], run_id: str | None = None, known: Run | None = None
) -> Stakes:
    """Replace the stakes that are saved now with what `change` makes of them. `run_id` is the run expected there."""
    with locked(folder):
        work = _work_to_edit(folder, stored.STAKES, run_id)
        stakes = change(work.stakes)
        if run_id or stored_id(folder):
            _write_each(folder, list(writing.stakes_files(_saved_run(folder, replace(work, stakes=stakes), known))))
        else:
            folder.mkdir(exist_ok=True)
            write_whole(folder / stored.STAKES, stakes.model_dump_json(indent=1).encode())
    return stakes


def edit_presentation(
    folder: Path, change: Callable[[Presentation], Presentation], run_id: str | None = None
) -> Presentation:
    """Replace the presentation that is saved now with what `change` makes of it. `run_id` is the run expected there."""
    with locked(folder):
        presentation = change(_work_to_edit(folder, stored.PRESENTATION, run_id).presentation)
        folder.mkdir(exist_ok=True)
        _write_each(folder, [(stored.PRESENTATION, presentation.model_dump_json(indent=1).encode())])
    return presentation


def _work_to_edit(folder: Path, file: str, run_id: str | None) -> Work:
    """What is saved now, under the folder's lock. The file that is about to be written is set aside if damaged."""
    if run_id:
        _expect_saved(folder, run_id)
    work = read_work(folder)
    if file in work.damaged:
        _set_aside(folder / file)
    return work


def _saved_run(folder: Path, work: Work, known: Run | None) -> Run:
    """A `known` copy that is up to date spares working out the report's answers anew."""
    current = known and (known.id, known.checks) == (stored_id(folder), work.checks)
    return with_questions(known if known and current else read_folder(folder), work.scenarios, work.stakes)


def _expect_saved(folder: Path, run_id: str) -> None:
    if not (folder / stored.MANIFEST).exists():
        raise InputError(_("The saved run has been deleted, so nothing was added to it."))
    if stored_id(folder) != run_id:
        raise InputError(_("{folder} now holds another run, so nothing was added to it.", folder=folder))


def _with_work(run: Run, first: Work, second: Work, base: Work) -> Run:
    return replace(
        run,
        checks=merged_checks(first.checks, second.checks, base.checks),
        scenarios=merged_scenarios(first.scenarios, second.scenarios, base.scenarios),
        stakes=merged_stakes(first.stakes, second.stakes, base.stakes),
        presentation=merged_presentation(first.presentation, second.presentation, base.presentation),
        warnings=(),
    )


def _work_in(folder: Path, run: Run, base: Work) -> Work:
    """What is saved with the run there. A damaged file counts as unchanged since `base`."""
    work = fitted_to(run.scales, len(run.variables), read_work(folder))
    for name in work.damaged:
        _set_aside(folder / name)
    if stored.STAKES in work.damaged:
        work = replace(work, stakes=base.stakes)
    if stored.PRESENTATION in work.damaged:
        work = replace(work, presentation=base.presentation)
    return replace(work, scenarios=base.scenarios) if stored.SCENARIOS in work.damaged else work


def _set_aside(damaged: Path) -> None:
    """The file is about to be replaced, and its owner may be able to mend it."""
    if damaged.is_file() and not damaged.is_symlink():
        name = free_name(f"{damaged.name}.damaged", {path.name for path in damaged.parent.iterdir()}, "{}{}")
        write_whole(damaged.with_name(name), damaged.read_bytes())


def _write_each(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """What is read back goes first, so that a table which is open in another program costs no work."""
    for name, content in sorted(files, key=lambda file: not file[0].endswith(".json")):
        if (folder / name).is_symlink():  # A run from elsewhere must not steer a write to another place.
            (folder / name).unlink()
        try:
            write_whole(folder / name, content)
        except InputError as error:
            if name.endswith(".json"):
                raise
            raise InputError(
                _("The change was saved, but {name} is out of date. {cause}", name=name, cause=error)
            ) from None


def _drop_checkpoints(run: Run) -> None:
    if run.checkpoints:
        shutil.rmtree(run.checkpoints, ignore_errors=True)
