"""The one way from a study, settings and a choice of rows to a fitted network.

Learning, validation folds, other bins, resamples and the recovery test all go through it, so a check always tests the
model that was learned.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engine.blanks import completed
from engine.data import Encoded, EncodedStudy, Study, Variable, encode_study
from engine.data.columns.column import Integers
from engine.errors import InputError
from engine.knowledge.graphs import check_families, parents_of
from engine.knowledge.variables import declared, with_unmeasured
from engine.model.estimation import Estimator
from engine.model.graph import Arc, Parents, arcs
from engine.progress import Progress
from engine.runs.results import Learned
from engine.settings import Resolved, Shape
from engine.stability import bootstrap
from engine.states.choosing import StateChooser
from engine.states.sampling import spread_rows
from engine.structure.result import SearchResult
from engine.structure.search import Search, Structure
from engine.text import Note, paragraph
from engine.workers import Task, Workers

States = dict[str, tuple[Variable, ...]]  # By scale.


class Averaging(NamedTuple):
    """Keep the links that this share of so many resamples have."""

    threshold: float
    replicates: int


@dataclass(frozen=True)
class Recipe:
    settings: Resolved
    borrowed: States = field(default_factory=dict)  # Those of the run that `cuts_from` names.
    averaging: Averaging | None = None

    @property
    def estimator(self) -> Estimator:
        prior = self.settings.prior
        return Estimator("shrinkage") if prior is None else Estimator("counts", prior)

    def encode(self, study: Study, progress: Progress | None = None, extra_bins: int = 0) -> EncodedStudy:
        """`extra_bins` asks for more bins than would be chosen, or fewer."""
        choose = StateChooser(self.settings, extra_bins, max(map(study.cases, study.scales)), progress or Progress())
        return self._encode(study, {}, choose)

    def _encode(self, study: Study, kept: Mapping[str, Sequence[Variable]], choose: StateChooser) -> EncodedStudy:
        variables = declared(self.settings, study.variables)
        with_data = [variable for variable in variables if variable.measured]
        fixed = {scale: [*with_data, *kept.get(scale, ())] for scale in study.scales}
        encoded = encode_study(study, self.settings, self.borrowed, fixed, choose)
        return replace(encoded, tables={name: with_unmeasured(own, variables) for name, own in encoded.tables.items()})

    def encode_rows(
        self, study: Study, scale: str, rows: Integers, kept: Sequence[Variable] = (), counts: Integers | None = None
    ) -> Encoded:
        """Some rows of one scale, encoded as if it had no others. The `kept` variables keep their states.

        Where rows have counts, `counts` may take only so many of each one's cases.
        """
        part = study.take(scale, rows, counts)
        if self.settings.shared_cuts:
            part = replace(part, tables=study.tables | part.tables)
        choose = StateChooser(self.settings, most_rows=max(map(study.cases, study.scales)))
        encoded = self._encode(part, {scale: kept}, choose)
        if scale not in encoded.tables:
            raise InputError(encoded.failures[scale])
        return encoded.tables[scale]

    def encode_as_if_shorter(self, study: Study, scale: str, share: float) -> Encoded:
        """All the rows of one scale, in the states that only this share of them would have been given."""
        columns = {name: study.tables[scale][name] for name in study.variables}
        some = spread_rows(columns, max(2, round(share * study.cases(scale))))
        states = {scale: self.encode_rows(study, scale, some.rows, counts=some.counts).variables}
        return replace(self, borrowed=states).encode_rows(study, scale, np.arange(study.rows(scale)))

    def search(self, table: Encoded, progress: Progress | None = None) -> Search:
        """The search for a table's graph, with a guess in each unobserved cell. Resamples are drawn from it.

        It knows neither a given graph nor variables without data, so it shows what the rows would find by themselves.
        """
        table = table.measured
        return Search(completed(table, self.settings.seed, progress), self.settings.about(table.names))

    def fit(
        self, tables: Mapping[str, Encoded], workers: Workers, step: str | None = None, brief: bool = False
    ) -> tuple[dict[str, Learned], dict[str, Note]]:
        """A network for each table, and the cause for each that has none.

        Progress is reported under `step`, or else under each table's name. A `brief` search has one short restart.
        """
        if self.settings.graph is not None:
            return {name: self.given(table, workers.progress) for name, table in tables.items()}, {}
        searches, failures = {}, {}
        for name, table in tables.items():
            workers.progress.check()
            try:
                searches[name] = self.search(table, workers.progress)
            except InputError as error:
                failures[name] = error.note
        if not searches:
            raise InputError(paragraph(dict.fromkeys(map(str, failures.values()))))
        if self.averaging:
            replicates = self.averaging.replicates
            plans = {n: bootstrap.resampling_tasks(step or n, own, replicates, label=n) for n, own in searches.items()}
            tallies = workers.run_groups(plans, bootstrap.Tallies)
            return {
                n: self.average(tables[n], own, bootstrap.merge(tallies[n])) for n, own in searches.items()
            }, failures
        restarts = range(1 if brief else self.settings.restarts)
        tasks = {
            name: [Task(step or name, f"{name} {n}", _restart, search, (n, brief)) for n in restarts]
            for name, search in searches.items()
        }
        results = workers.run_groups(tasks, SearchResult)
        return {
            n: self.learned(tables[n], own, own.finish(results[n], workers.progress)) for n, own in searches.items()
        }, failures

    def average(self, table: Encoded, search: Search, tallies: bootstrap.Tallies) -> Learned:
        """The network of the links that reach the threshold, taken by falling confidence."""
        assert self.averaging is not None
        links = [link for link in tallies.links(table.names) if link.confidence >= self.averaging.threshold]
        return self.learned(table, search, search.adopt((link.parent, link.child) for link in links))

    def learned(self, table: Encoded, search: Search, structure: Structure) -> Learned:
        """`structure` is over the measured variables, so any others are linked to nothing."""
        unlinked = [()] * (len(table.names) - len(structure.parents))
        return self._learned(table, search, structure, [*structure.parents, *unlinked])

    def given(self, table: Encoded, progress: Progress | None = None) -> Learned:
        """The network of the graph that the settings give."""
        parents = parents_of(table.names, self.settings.graph or ())
        in_doubt = [(a, b) for a, b in arcs(parents) if (table.names[a], table.names[b]) in self.settings.in_doubt]
        return self.fitted(table, parents, in_doubt, progress)

    def fitted(
        self, table: Encoded, parents: Parents, reversible: Iterable[Arc], progress: Progress | None = None
    ) -> Learned:
        """The network of exactly this graph."""
        check_families(table.variables, parents)
        search, count = self.search(table, progress), len(table.measured.names)
        structure = search.given([tuple(parent for parent in family if parent < count) for family in parents[:count]])
        return self._learned(table, search, replace(structure, reversible=tuple(sorted(reversible))), parents)

    def _learned(self, table: Encoded, search: Search, measured: Structure, parents: Parents) -> Learned:
        """`parents` adds the variables without data, whose links gain nothing."""
        fit = search.measure(measured.parents, measured.further)
        gains = dict(zip(arcs(measured.parents), (gain for family in fit.gains for gain in family), strict=True))
        fit = replace(fit, gains=tuple(tuple(gains.get((a, b), 0.0) for a in own) for b, own in enumerate(parents)))
        if (alike := fit.autocorrelation) and alike.ways:
            effects = alike.design_effects + (1.0,) * (len(parents) - len(measured.parents))
            fit = replace(fit, autocorrelation=replace(alike, design_effects=effects))
        structure = replace(measured, parents=tuple(parents))
        return Learned.of(table, structure, fit, self.estimator, self.settings.opinions)


def shape_of(study: Study) -> Shape:
    rows = [study.cases(scale) for scale in study.scales]
    return Shape(min(rows), len(study.variables), len(rows), max(rows))


def _restart(search: Search, restart: int, brief: bool, progress: Progress) -> SearchResult:
    return search.run(restart, progress, brief)
