"""A run: one network for each scale, with how it was made and what has been checked since."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from engine.arguments import expect
from engine.data import Encoded, Study
from engine.errors import InputError
from engine.inference import Network, Scenario
from engine.runs import evidence, saving, tables
from engine.settings import Settings
from engine.stability.across_scales import edge_stability
from engine.stability.checks import Checks
from engine.structure.search import Fit, Structure
from engine.workers import digest


@dataclass(frozen=True)
class Learned:
    """One scale's result."""

    network: Network
    structure: Structure
    fit: Fit

    @classmethod
    def of(cls, table: Encoded, structure: Structure, fit: Fit, prior: float) -> "Learned":
        return cls(Network.fit(table, structure.parents, prior, frozenset(structure.reversible)), structure, fit)

    @property
    def table(self) -> Encoded:
        if self.network.data is None:
            raise InputError("This run is shared without its rows.")
        return self.network.data


@dataclass(eq=False, repr=False)
class Run:
    """Only `scenarios` is meant to change. Checks return a new run."""

    name: str
    requested: Settings  # As given.
    settings: Settings  # With every automatic value filled in.
    reasons: dict[str, str]  # For each automatic value.
    learned: dict[str, Learned]
    failures: dict[str, str]  # The cause, for each scale that failed.
    left_out: dict[str, str]  # The reason, for each column that is not a variable.
    notes: dict[str, list[str]]  # Decisions about the data, by scale; under "" if about all.
    averaged_at: float | None = None  # The confidence threshold, if the graphs are bootstrap averages.
    checks: Checks = field(default_factory=Checks)
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    study: Study | None = None  # The values before binning. They are not saved.
    checkpoints: Path | None = None  # Removed once the run is saved.
    known_id: str | None = None

    def __repr__(self) -> str:
        return f"<Run {self.name!r}: {len(self.variables)} variables at {', '.join(self.scales)}>"

    @property
    def id(self) -> str:
        """The same for the same rows, settings and release."""
        if self.known_id is None:
            rows = {scale: learned.table for scale, learned in self.learned.items()}
            # An average also depends on the replicates behind it, which no setting records.
            averaged = self.averaged_at and (self.averaged_at, [own.structure.parents for own in self.learned.values()])
            self.known_id = identify(rows, self.settings, averaged)
        return self.known_id

    @property
    def scales(self) -> list[str]:
        return list(self.learned)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.network().names

    def scale(self, scale: str | int | None = None) -> str:
        """The name of a scale of this run; by default, the first."""
        name = self.scales[0] if scale is None else str(scale)
        if name in self.learned:
            return name
        raise InputError(
            self.failures.get(name) or f"There is no scale {name}. The scales are {', '.join(self.scales)}."
        )

    def network(self, scale: str | int | None = None) -> Network:
        return self.learned[self.scale(scale)].network

    @cached_property
    def overview(self) -> pd.DataFrame:
        return tables.overview(self)

    @cached_property
    def edges(self) -> pd.DataFrame:
        return tables.edges(self)

    @cached_property
    def blankets(self) -> pd.DataFrame:
        return tables.blankets(self)

    @cached_property
    def stability(self) -> pd.DataFrame:
        return self.stability_at(self.settings.stable_threshold or 1)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """One row for each linked pair; none until the bootstrap has been run."""
        return evidence.verdicts(self)

    def stability_at(self, threshold: float) -> pd.DataFrame:
        return edge_stability({scale: learned.network.edges for scale, learned in self.learned.items()}, threshold)

    def without_rows(self) -> "Run":
        """A run that answers the same questions, but holds only counts."""
        learned = {scale: replace(own, network=own.network.without_rows()) for scale, own in self.learned.items()}
        return replace(self, learned=learned, study=None, known_id=self.id)

    def save(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write the run to a new folder, whole or not at all. `overwrite` allows replacing an earlier run."""
        saving.save_run(self, Path(folder), overwrite)

    def save_scenarios(self, folder: str | Path) -> None:
        saving.save_scenarios(self, Path(folder))

    def to_zip(self) -> bytes:
        """The run's folder as a zip file, which `open_run` reads."""
        return saving.zip_run(self)


def expect_run(run: Run) -> None:
    expect(run, Run, "a run, from engine.learn or engine.open_run")


def identify(rows: Mapping[str, Encoded], settings: Settings, averaged: object = None) -> str:
    parts = (
        version("bayescape"),
        {scale: digest(table) for scale, table in rows.items()},
        settings.to_json(),
        averaged,
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
