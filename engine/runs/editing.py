"""Putting knowledge into a run: another graph, opinions on its tables, and variables without data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.knowledge.graphs import check_families, parents_of
from engine.knowledge.opinions import place_opinions
from engine.knowledge.variables import declared, with_unmeasured
from engine.libraries import pd
from engine.model.graph import arcs
from engine.runs.checking import AnyRun
from engine.runs.results import Learned
from engine.runs.run import Run, expect_run
from engine.settings.knowledge import KnowledgeSettings, Opinion
from engine.settings.search import Edge
from engine.stability.checks import Checks
from engine.structure.advice import Advised
from engine.text import _


class Advice(NamedTuple):
    """`wanted` and `unsupported` have a row for each link: `parent`, `child`, `gain`, `p_value` and `look_alike`."""

    fit: float  # The score, with the gains of any further links.
    wanted: pd.DataFrame
    unsupported: pd.DataFrame


def redraw(
    run: AnyRun,
    graph: Sequence[Edge],
    states: Mapping[str, Sequence[str]] | None = None,
    scale: str | None = None,
    sure: Sequence[Edge] = (),
) -> AnyRun:
    """Fit a run's own rows and states to exactly this graph, at every scale. Its checks start afresh.

    Args:
        run: The run to start from. Its opinions and scenarios are kept, and its rules where the graph agrees.
        graph: (parent, child) for each link.
        states: The states of each variable without data; by default, of those that the run has.
        scale: The one whose graph was changed. A link that it had stays as much in doubt as it was.
        sure: Links whose direction is no longer in doubt.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> redraw(run, [("ban", "smoke"), ("smoke", "lung")], {"ban": ["no", "yes"]}).network().edges
        [('ban', 'smoke'), ('smoke', 'lung')]
    """
    expect_run(run)
    network, measured = run.network(scale), run.learned[run.scale()].table.measured.names
    given = KnowledgeSettings.of(graph=graph, states=states or {})
    if taken := [name for name in given.states if name in measured]:
        raise InputError(_("There is already a variable called {name}.", name=taken[0]))
    edges = given.graph or ()
    unsettled = {(network.names[parent], network.names[child]) for parent, child in network.directions.unsettled}
    with_data = {name: own for name, own in run.settings.states.items() if name in measured}
    changes: dict[str, Any] = {
        "graph": edges,
        "in_doubt": [edge for edge in edges if edge in unsettled and edge not in sure],
        "states": run.settings.states if states is None else with_data | given.states,
        "required": [edge for edge in run.settings.required if edge in edges],
        "forbidden": [edge for edge in run.settings.forbidden if edge not in edges],
    }
    recipe = replace(run.recipe, settings=run.settings.but(**changes), averaging=None)
    variables = declared(recipe.settings, measured)
    return replace(
        run,
        requested=run.requested.but(**changes),
        settings=recipe.settings,
        learned={name: recipe.given(with_unmeasured(own.table, variables)) for name, own in run.learned.items()},
        averaging=None,
        checks=Checks(),
        known_id=None,
    )


def with_opinions(run: AnyRun, opinions: Sequence[Opinion | Mapping[str, Any]]) -> AnyRun:
    """The same graphs, with these opinions in place of the run's own. Checks of the links are kept.

    Args:
        run: A run that holds its rows.
        opinions: Each has a `variable`, the states `given` of its parents, its `chances`, and the `cases` that it is
            worth. Without `cases` it overrules the rows. A new opinion must fit the network of some scale.

    Example:
        >>> run = engine.learn("sample_data/asia.csv", graph=[("smoke", "lung")])
        >>> line = {"variable": "lung", "given": {"smoke": "yes"}, "chances": {"yes": 0.25, "no": 0.75}}
        >>> round(with_opinions(run, [line]).network().posteriors({"smoke": "yes"})["lung"]["yes"], 6)
        0.25
    """
    expect_run(run)
    settings = run.settings.but(opinions=opinions)
    earlier = {own.place for own in run.settings.opinions}
    estimator = run.recipe.estimator
    changed = replace(
        run,
        requested=run.requested.but(opinions=settings.opinions),
        settings=settings,
        learned={
            scale: Learned.of(own.table, own.structure, own.fit, estimator, settings.opinions)
            for scale, own in run.learned.items()
        },
        checks=replace(run.checks, validations=(), recoveries=()),
        known_id=None,
    )
    for opinion, why in idle_opinions(changed):
        if opinion.place not in earlier:
            raise InputError(_("The opinion on {line} does not fit. {why}", line=opinion.line, why=why))
    return changed


def idle_opinions(run: Run, scale: str | None = None) -> list[tuple[Opinion, str]]:
    """The opinions that a run keeps but does not use at a scale, or by default at any, each with the reason."""
    opinions = run.settings.opinions
    scales = run.scales if scale is None else [run.scale(scale)]
    idle = [
        place_opinions(run.learned[own].variables, run.learned[own].structure.parents, opinions).idle
        for own in (scales if opinions else ())
    ]
    everywhere = [number for number in range(len(opinions)) if all(number in own for own in idle)]
    return [(opinions[number], idle[0][number]) for number in everywhere]


class Adviser:
    """Weighs any graph against the rows of one scale. Links of a variable without data are passed over.

    Args:
        run: A run that holds its rows.
        scale: By default, the first.

    Example:
        >>> run = engine.learn("sample_data/asia.csv", graph=[("asia", "smoke")])
        >>> Adviser(run).weigh(run.network().edges).unsupported[["parent", "child"]].values.tolist()
        [['asia', 'smoke']]
    """

    def __init__(self, run: Run, scale: str | None = None) -> None:
        self._table = run.learned[run.scale(scale)].table.measured
        self._search = run.recipe.search(self._table)

    def fit(self, graph: Sequence[Edge]) -> float:
        structure = self._search.given(self._parents(graph))
        score = self._search.measure(structure.parents, structure.further).score
        return score + sum(link.gain for link in structure.further)

    def weigh(self, graph: Sequence[Edge]) -> Advice:
        wanted, unsupported = self._search.advise(self._parents(graph))
        return Advice(self.fit(graph), self._listed(wanted), self._listed(unsupported))

    def _parents(self, graph: Sequence[Edge]) -> tuple[tuple[int, ...], ...]:
        names = self._table.names
        parents = parents_of(names, filter(set(names).issuperset, graph))
        check_families(self._table.variables, parents)
        return parents

    def _listed(self, links: Sequence[Advised]) -> pd.DataFrame:
        names = self._table.names
        records = [(names[link.parent], names[link.child], *link[2:]) for link in links]
        return pd.DataFrame(records, columns=list(Advised._fields))


def weigh_graph(run: Run, scale: str | None = None) -> Advice:
    """The links that the rows most want added to a run's graph, and those of its links that they do not support.

    Args:
        run: A run that holds its rows.
        scale: By default, the first.

    Example:
        >>> weigh_graph(engine.learn("sample_data/asia.csv", graph=[])).wanted.empty
        False
    """
    expect_run(run)
    learned = run.learned[run.scale(scale)]
    names = learned.table.names
    return Adviser(run, scale).weigh([(names[a], names[b]) for a, b in arcs(learned.structure.parents)])
