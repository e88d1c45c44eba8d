"""The places of a map, each with its states of a network's variables."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.data.columns.column import Numbers
from engine.errors import InputError
from engine.inference import Finding, Network, Scenario
from engine.inference.factors import Flags, Floats, Integers
from engine.libraries import pd
from engine.maps.intervening import downstream, reaching
from engine.model.ground import Pixels
from engine.model.located import Located
from engine.model.variable import UNOBSERVED
from engine.runs.locating import locate, placed_rows
from engine.runs.run import Run, expect_run
from engine.text import _, ngettext


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Cells(Located):
    """The cells of a grid, or scattered points."""

    network: Network
    numbers: dict[str, Floats] = field(default_factory=dict)  # Of the binned variables, where they are at hand.
    frame: Pixels | None = None  # The places in the raster that they were read from.
    learned_from: bool = False
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Cells: {self.count():,} places>"

    def has(self, variable: int) -> bool:
        """Whether any place has a state of this variable."""
        return bool((self.codes[variable] != UNOBSERVED).any())

    @cached_property
    def shared_places(self) -> Integers | None:
        """The number of each row's place, if any place has several rows, as a plot that was visited twice has."""
        if self.frame:
            return None
        numbers, places = pd.factorize(self.ground.x + 1j * self.ground.y)
        return numbers if len(places) < len(self) else None

    def count(self, match: Floats | None = None) -> int:
        """How many places there are, or how many have a row that matches."""
        chosen = np.ones(len(self), bool) if match is None else match > 0
        return int(chosen.sum()) if self.shared_places is None else len(np.unique(self.shared_places[chosen]))

    def weighed(self, match: Floats | Flags | None = None) -> Floats:
        """What each row counts for in a total: its weight, or else its part of its place's ground."""
        parts = np.ones(len(self)) if match is None else match.astype(np.float64)
        if self.weights is not None:
            return parts * self.weights
        if self.shared_places is not None:
            parts /= np.bincount(self.shared_places, parts > 0).clip(min=1)[self.shared_places]
        if self.ground.degrees and self.ground.cell:  # Meridians draw together towards the poles.
            parts *= np.cos(np.radians(self.ground.y))
        return parts

    def mean(self, values: Floats | Flags, match: Floats | None = None) -> float:
        """Over the places that have a value; NaN if none has."""
        known = ~np.isnan(values)
        weights = self.weighed(known if match is None else known * match)[known]
        return float(values[known] @ weights / weights.sum()) if weights.any() else np.nan

    def assumed_in(self, scenario: Scenario) -> dict[str, Finding]:
        """The findings on variables that no place has."""
        return {name: own for name, own in scenario.findings.items() if not self.has(self.network.index(name))}

    def as_findings(self, place: int, scenario: Scenario) -> Scenario:
        """The scenario with a place's states as its findings, so that its answer is the one on the map."""
        network = self.network
        target, forced = (
            network.index(scenario.target or ""),
            dict(network.given({}, scenario.interventions).interventions),
        )
        unused = {target, *forced, *downstream(network.parents, reaching(network, target, forced))}
        findings = self.assumed_in(scenario)
        for index, (variable, code) in enumerate(zip(network.variables, self.codes[:, place], strict=True)):
            if index not in unused and code != UNOBSERVED:
                findings[variable.name] = variable.states[code]
        return scenario.but(findings=findings)


def cells_of(run: Run, scale: str | None = None) -> Cells:
    """The rows of a run as places on a map.

    Args:
        run: A run whose rows have positions, or a copy of one that was made with maps.
        scale: One of its scales; None for the first.

    Example:
        >>> cells_of(engine.learn("sample_data/ames.csv", variables=["sale_price", "year_built"]))
        <Cells: 2,924 places>
    """
    expect_run(run)
    scale = run.scale(scale)
    if not run.has_map(scale):
        if not run.has_rows:
            raise InputError(_("This copy was made without maps."))
        raise InputError(_("The rows of this run have no positions on a map. Set coordinates, and learn again."))
    network, study, numbers, notes = run.network(scale), run.study, {}, []
    if study is None:
        own = run.kept_for_maps[scale]
    else:
        own, rows = locate(study, scale, run.learned[scale].table), placed_rows(study, scale)
        for variable in network.variables:
            if variable.binned and isinstance(column := study.tables[scale][variable.name], Numbers):
                numbers[variable.name] = column.values[rows]
        if count := study.rows(scale) - len(own):
            notes.append(ngettext("{count} row has no position.", "{count:,} rows have no position.", count))
    return Cells(
        own.codes, own.ground, own.weights, network=network, numbers=numbers, learned_from=True, notes=tuple(notes)
    )
