"""What is added to a run after it is learned: checks, scenarios, stakes and its presentation."""

import copy
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from engine.errors import InputError
from engine.inference import Scenario, Stakes
from engine.runs import Presentation, Run
from engine.stability.checks import Checks
from engine.storage import format as stored
from engine.storage.bounds import checks_belong
from engine.storage.reading import Reader, folder_reader, naming, read_json


@dataclass(frozen=True)
class Work:
    checks: Checks = field(default_factory=Checks)
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    stakes: Stakes = field(default_factory=Stakes)
    presentation: Presentation = field(default_factory=Presentation)
    damaged: tuple[str, ...] = ()  # The files that could not be read.

    @classmethod
    def of(cls, run: Run) -> Self:
        """As the run has it now. Later changes to its `scenarios` do not show here."""
        return cls(run.checks, dict(run.scenarios), run.stakes, run.presentation)


def with_questions(run: Run, scenarios: dict[str, Scenario], stakes: Stakes) -> Run:
    """Unlike `replace`, this keeps the run's networks, and so all that has been worked out about them."""
    twin = copy.copy(run)
    vars(twin).update(scenarios=dict(scenarios), stakes=stakes)
    return twin


def with_presentation(run: Run, presentation: Presentation) -> Run:
    """A copy that keeps the run's networks, as `with_questions` does."""
    twin = copy.copy(run)
    vars(twin).update(presentation=presentation)
    return twin


def read_work(folder: Path) -> Work:
    return work_from(folder_reader(folder)) if folder.is_dir() else Work()


def fitted_to(scales: Iterable[str], variables: int, work: Work) -> Work:
    """The checks of another run count as damaged."""
    if checks_belong(work.checks, set(scales), variables):
        return work
    return replace(work, checks=Checks(), damaged=(*work.damaged, stored.CHECKS))


def read_scenarios(folder: Path) -> dict[str, Scenario]:
    """The scenarios that are saved in a folder now."""
    return read_json(folder_reader(folder), stored.SCENARIOS, stored.SCENARIOS_JSON.validate_python) or {}


def read_stakes(folder: Path) -> Stakes | None:
    """The stakes that are saved in a folder now. None if there is no such file, or it is damaged."""
    stakes: Stakes | None = read_json(folder_reader(folder), stored.STAKES, Stakes.model_validate)
    return stakes


def read_presentation(folder: Path) -> Presentation:
    """The presentation that is saved in a folder now. An empty one if there is no such file, or it is damaged."""
    return read_json(folder_reader(folder), stored.PRESENTATION, Presentation.model_validate) or Presentation()


def work_from(read: Reader) -> Work:
    checks = read_json(read, stored.CHECKS, stored.CHECKS_JSON.validate_python)
    scenarios = read_json(read, stored.SCENARIOS, stored.SCENARIOS_JSON.validate_python)
    damaged = [name for name, found in ((stored.CHECKS, checks), (stored.SCENARIOS, scenarios)) if found is None]
    stakes = read_json(read, stored.STAKES, Stakes.model_validate)
    if stakes is None and _exists(read, stored.STAKES):  # Earlier releases wrote none.
        damaged.append(stored.STAKES)
    presentation = read_json(read, stored.PRESENTATION, Presentation.model_validate)
    if presentation is None and _exists(read, stored.PRESENTATION):
        damaged.append(stored.PRESENTATION)
    return Work(checks or Checks(), scenarios or {}, stakes or Stakes(), presentation or Presentation(), tuple(damaged))


def _exists(read: Reader, name: str) -> bool:
    with suppress(InputError), naming(name):
        try:
            read(name)
        except (FileNotFoundError, KeyError):
            return False
    return True
