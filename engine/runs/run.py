"""A run: one network for each scale, with how it was made and what has been checked since."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Self, TypeVar

import numpy as np

from engine.arguments import expect
from engine.data import Encoded, Study
from engine.data.columns.column import Numbers
from engine.data.scales.positions import ground_of
from engine.errors import InputError
from engine.inference import Network, Scenario, Stakes
from engine.lazy import Lazy
from engine.libraries import pd
from engine.model.located import Located
from engine.model.update import Update
from engine.runs import check_tables, neighbours, tables
from engine.runs.directions import doubting_network
from engine.runs.locating import locate
from engine.runs.presentation import Presentation
from engine.runs.recipe import Averaging, Recipe, States
from engine.runs.results import Results
from engine.settings import Settings
from engine.stability.across_scales import edge_stability
from engine.text import Note, _
from engine.workers import digest

AnySettings = TypeVar("AnySettings", bound=Settings)


@dataclass(frozen=True)
class Decisions:
    """What was decided for the user, and why."""

    reasons: dict[str, Note]  # For each automatic setting.
    left_out: dict[str, Note]  # For each column that is not a variable.
    notes: dict[str, list[Note]]  # On the data, by scale; under "" if about all.
    positions: tuple[Note, ...] = ()  # How the rows were placed.
    placed: tuple[str, ...] = ()  # The scales at which learning could allow for the rows' positions.
    updates: tuple[Update, ...] = ()  # The cases that were added since it was learned.

    def without_cells(self) -> Self:
        """For passing on: a stray remark in a file can hold a name or a telephone number."""
        return replace(
            self,
            notes={scale: [own.without_cells() for own in notes] for scale, notes in self.notes.items()},
            updates=tuple(replace(own, notes=tuple(map(Note.without_cells, own.notes))) for own in self.updates),
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run(Results):
    """Frozen, but for its own dictionary of `scenarios`. Checks return a new run, and each DataFrame is a copy."""

    name: str
    requested: Settings  # As given. `settings` has every automatic value filled in.
    decisions: Decisions
    values: Lazy[Study] | None  # Of the variables, before binning.
    kept_for_maps: dict[str, Located] = field(default_factory=dict)  # In a copy that was made with maps.
    borrowed: States = field(default_factory=dict)
    averaging: Averaging | None = None
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    stakes: Stakes = field(default_factory=Stakes)
    presentation: Presentation = field(default_factory=Presentation)
    warnings: tuple[str, ...] = ()  # On files of the saved run that could not be read.
    checkpoints: Path | None = None  # Removed once the run is saved.
    known_id: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "scenarios", dict(self.scenarios))

    def __repr__(self) -> str:
        return f"<Run {self.name!r}: {len(self.variables)} variables at {', '.join(self.scales)}>"

    @cached_property
    def id(self) -> str:
        """The same for the same rows, settings and release."""
        if self.known_id:
            return self.known_id
        found = identify({scale: learned.table for scale, learned in self.learned.items()}, self.recipe, self.study)
        if not self.updates:
            return found
        # An update keeps a graph that its rows and settings alone would not give.
        history = [own.structure.parents for own in self.learned.values()], self.updates
        return hashlib.sha256(repr((found, history)).encode()).hexdigest()[:32]

    @property
    def updates(self) -> tuple[Update, ...]:
        """What each addition of cases did to each scale, oldest first."""
        return self.decisions.updates

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.settings, self.borrowed, self.averaging)

    @property
    def study(self) -> Study | None:
        """The values of the variables, and the rows' positions. None in format 1 and in a copy without rows."""
        return self.values() if self.values else None

    @property
    def has_rows(self) -> bool:
        return self.learned[self.scale()].encoded is not None

    @property
    def averaged_at(self) -> float | None:
        """The confidence threshold, if the graphs are bootstrap averages."""
        return self.averaging.threshold if self.averaging else None

    @property
    def reasons(self) -> dict[str, str]:
        return _worded(self.decisions.reasons)

    @property
    def left_out(self) -> dict[str, str]:
        return _worded(self.decisions.left_out)

    @property
    def failures(self) -> dict[str, str]:
        return _worded(self.failed)

    @property
    def notes(self) -> dict[str, list[str]]:
        return {scale: list(map(str, notes)) for scale, notes in self.decisions.notes.items()}

    @property
    def overview(self) -> pd.DataFrame:
        return self._overview.copy()

    @property
    def edges(self) -> pd.DataFrame:
        return self._edges.copy()

    @property
    def look_alikes(self) -> pd.DataFrame:
        """The unlinked pairs that vary together, but no more than two such patterns would by chance."""
        return self._look_alikes.copy()

    @property
    def blankets(self) -> pd.DataFrame:
        return self._blankets.copy()

    @property
    def stability(self) -> pd.DataFrame:
        return self.stability_at(self.settings.stable_threshold)

    @property
    def verdicts(self) -> pd.DataFrame:
        """One row for each linked pair; none until the bootstrap has been run."""
        return self._verdicts.copy()

    _overview = cached_property(tables.overview)
    _edges = cached_property(tables.edges)
    _look_alikes = cached_property(neighbours.look_alikes)
    _blankets = cached_property(tables.blankets)
    _verdicts = cached_property(check_tables.verdicts)

    def network(self, scale: str | int | None = None) -> Network:
        """The network of one scale; by default, of the first."""
        return self._networks[self.scale(scale)]()

    @cached_property
    def _networks(self) -> dict[str, Lazy[Network]]:
        results = Results(settings=self.settings, learned=self.learned, failed=self.failed, checks=self.checks)
        return {scale: Lazy(partial(doubting_network, results, self.recipe, scale)) for scale in self.learned}

    def stability_at(self, threshold: float) -> pd.DataFrame:
        """Each edge's share of the scales. It is `stable` from `threshold` up. Empty if the graph was given."""
        searched = self.learned if self.settings.graph is None else {}
        return edge_stability({scale: learned.network.edges for scale, learned in searched.items()}, threshold)

    def without_rows(self, maps: bool = False) -> Self:
        """A copy to pass on. It answers the same questions from its tables, and holds no row, value or position.

        With `maps`, it does hold each row's position and states, though not its numbers.
        """
        return replace(
            self,
            learned={scale: own.without_rows() for scale, own in self.learned.items()},
            requested=without_paths(self.requested),
            settings=without_paths(self.settings),
            values=None,
            kept_for_maps=self._for_maps() if maps else {},
            decisions=self.decisions.without_cells(),
            borrowed={},
            known_id=self.id,
        )

    def has_map(self, scale: str | None = None) -> bool:
        """Whether the rows of a scale, by default the first, can be drawn on a map."""
        scale = self.scale(scale)
        return scale in self.kept_for_maps or bool(self.study and ground_of(self.study, scale))

    def _for_maps(self) -> dict[str, Located]:
        mapped, study = list(filter(self.has_map, self.scales)), self.study
        if not mapped:
            raise InputError(_("This run has no positions on a map."))
        if study is None:
            return self.kept_for_maps
        return {scale: locate(study, scale, self.learned[scale].table) for scale in mapped}


def expect_run(run: Run) -> None:
    expect(run, Run, _("a run, from engine.learn or engine.open_run"))


def identify(rows: Mapping[str, Encoded], recipe: Recipe, study: Study | None) -> str:
    digests = {scale: digest(table) for scale, table in rows.items()}
    parts = (version("bayescape"), digests, recipe.settings.to_json(), recipe.averaging, study and _checksum(study))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _checksum(study: Study) -> int:
    """Values and positions can be corrected without any row changing its states."""
    checksum = 0
    for columns in (*study.tables.values(), *study.positions.values()):
        for column in columns.values():
            if isinstance(column, Numbers):
                checksum = zlib.crc32(np.ascontiguousarray(column.values).data, checksum)
    return checksum


def carry_scenarios(scenarios: Mapping[str, Scenario], run: Run) -> dict[str, Scenario]:
    """The scenarios of an earlier run that are about this run's variables. One at a lost scale moves to the first.

    A scenario whose state no longer exists is kept, and says so when it is asked.
    """
    carried = {}
    for name, scenario in scenarios.items():
        named = {scenario.target, *scenario.findings, *scenario.interventions}
        if not named.isdisjoint(run.variables):
            carried[name] = scenario if scenario.scale in run.learned else scenario.but(scale=None)
    return carried


def carry_stakes(stakes: Stakes, run: Run) -> Stakes:
    """The stakes of an earlier run, if they are about this run's variables. What no longer fits says so when asked."""
    return Stakes() if stakes.variables.isdisjoint(run.variables) else stakes


def _worded(notes: Mapping[str, Note]) -> dict[str, str]:
    return {key: str(note) for key, note in notes.items()}


def without_paths(settings: AnySettings) -> AnySettings:
    path = settings.cuts_from
    return settings.but(cuts_from=PureWindowsPath(path).name) if path else settings  # It reads either slash.
