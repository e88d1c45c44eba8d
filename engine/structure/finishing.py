"""From what a search found, or a user gave, to the graph that is kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.autocorrelation.screen import Screen
from engine.model.graph import Arc, Parents, arcs, from_arcs
from engine.progress import Progress
from engine.structure.copies import favour_first_copy, find_copies
from engine.structure.descent import Budget
from engine.structure.equivalence import Pattern, relabel
from engine.structure.further_links import FurtherLink, GrowingGraph, tell_further_links
from engine.structure.moves import FORBIDDEN, REQUIRED
from engine.structure.observed import ObservedLinks
from engine.structure.order_search import WORK, OrderSearch, refine
from engine.structure.preparing import Prepared
from engine.structure.result import SearchResult, Step, take_edges
from engine.structure.scores import FamilyScorer
from engine.structure.survey import drop_inflated_links

MENDINGS = 2


@dataclass(frozen=True)
class Structure:
    """A learned graph, with variables numbered as in its table. Stored as JSON with each run."""

    parents: tuple[tuple[int, ...], ...]
    reversible: tuple[Arc, ...]
    trace: tuple[Step, ...] = ()
    finished: bool = True
    restart_scores: tuple[float, ...] = ()
    order: tuple[int, ...] = ()  # The order that limited the search, if one did.
    further: tuple[FurtherLink, ...] = ()  # The edges of `parents` that were added after the search.


def finish(search: Prepared, results: Sequence[SearchResult], progress: Progress) -> Structure:
    """The best restart's graph, with weak edges dropped, every tie settled by one rule, and its further links."""
    results = _together(search, results, progress)
    best, unit = max(results, key=lambda result: result.score), search.problem.criterion.unit
    parents = _without_likeness(search, best.parents, search.guard, progress) if search.guard else best.parents
    if search.blanks_mislead:
        parents = _by_observed_cells(search, parents, progress)
    parents, least_gain = _drop_weak_edges(search, drop_inflated_links(search.problem, parents))
    parents, open_links = _settle_ties(search, parents)
    further = []
    if search.settings.further_links:
        tests = search.stratified_tests()
        graph = GrowingGraph(
            search.problem, tests, parents, search.target, search.binned, search.repetition, search.guard, progress
        )
        further = graph.grow(max(least_gain / unit, search.settings.min_improvement))
        parents = from_arcs(len(parents), [*arcs(parents), *(link[:2] for link in further)])
        open_links = _pattern(search, parents).open_links()
    column = [*search.columns, -1]
    return replace(
        _structure(search, parents, open_links, further),
        trace=tuple(Step(action, column[a], column[b], gain) for action, a, b, gain in best.trace),
        finished=best.finished,
        restart_scores=tuple(result.score / unit for result in results),
    )


def adopt(search: Prepared, edges: Iterable[Arc]) -> Structure:
    """The graph made of these edges, taken in turn as far as they are allowed."""
    own = np.argsort(search.columns).tolist()
    parents = take_edges(search.problem, [(own[parent], own[child]) for parent, child in edges])
    if search.settings.further_links:
        parents, open_links = _settle_ties(search, parents)
        return _structure(search, parents, open_links, tell_further_links(search.problem, parents))
    return _structure(search, *_settle_ties(search, _drop_weak_edges(search, parents)[0]), further=[])


def given(search: Prepared, parents: Parents) -> Structure:
    """Exactly this graph, whatever the rules. It tells which of its edges a full table could not pay for."""
    own = relabel(parents, np.argsort(search.columns).tolist())
    return _structure(search, own, (), tell_further_links(search.problem, own) if search.settings.further_links else ())


def _together(search: Prepared, results: Sequence[SearchResult], progress: Progress) -> list[SearchResult]:
    """The restarts, of which the best has taken over whatever the others did better."""
    together = list(results)
    if search.settings.algorithm == "order" and len({result.score for result in results}) > 1:
        crossing = OrderSearch(search.searched, np.random.default_rng(search.settings.seed), 0, progress)
        crossing.take_from_restarts(results)
        together[int(np.argmax([result.score for result in results]))] = crossing.best
    return together


def _without_likeness(search: Prepared, parents: Parents, screen: Screen, progress: Progress) -> Parents:
    """Drop the links that are chance likeness. They bend the graph around them, so order search then mends it."""
    required, rules = search.rules == REQUIRED, search.searched.rules.copy()
    for mending in range(MENDINGS if search.settings.algorithm == "order" else 0):
        kept = screen.prune(parents, required)
        if not (dropped := set(arcs(parents)) - set(arcs(kept))):
            return kept
        for a, b in dropped:
            rules[a, b] = rules[b, a] = FORBIDDEN
        rng, budget = np.random.default_rng([search.settings.seed, mending]), Budget(len(kept), WORK // 25)
        parents = refine(search.screened._replace(rules=rules), kept, rng, budget, progress).parents
    return screen.prune(parents, required)


def _by_observed_cells(search: Prepared, parents: Parents, progress: Progress) -> Parents:
    """Drop the links that only guesses or shared blanks support, and add those that guesses hide."""
    links = ObservedLinks(search.screened, search.apart)
    parents = links.drop_unsupported(parents)
    # A search that the user has cut short, or that goes by tests, is not carried further.
    if search.settings.algorithm == "pc" or search.settings.max_iterations:
        return parents
    parents = links.add_overlooked(parents, progress)
    return search.guard.prune(parents, search.rules == REQUIRED) if search.guard else parents


def _structure(
    search: Prepared, parents: Parents, open_links: Iterable[Arc], further: Iterable[FurtherLink]
) -> Structure:
    """A finished graph, numbered as the table is."""
    column = search.columns
    reversible = [(a, b) if a in parents[b] else (b, a) for a, b in open_links]
    return Structure(
        parents=relabel(parents, column),
        reversible=tuple(sorted((column[a], column[b]) for a, b in reversible)),
        order=tuple(column[variable] for variable in search.order),
        further=tuple(FurtherLink(column[a], column[b], gain) for a, b, gain in further),
    )


def _settle_ties(search: Prepared, parents: Parents) -> tuple[tuple[tuple[int, ...], ...], list[Arc]]:
    """Of the graphs that score as this one does, the one that the ranks choose; and the links that were open."""
    if search.interchangeable:
        for group in find_copies(search.problem.rows, search.interchangeable):
            parents = favour_first_copy(parents, group, search.rank)
    pattern = _pattern(search, parents)
    open_links = pattern.open_links()
    if search.settings.score == "k2":  # The one score under which equivalent graphs differ.
        return tuple(parents), open_links
    return pattern.complete(search.rank), open_links


def _pattern(search: Prepared, parents: Parents) -> Pattern:
    rules = search.rules
    fixed = [(a, b) for a, b in arcs(parents) if rules.item(b, a) == REQUIRED or rules.item(a, b) == FORBIDDEN]
    return Pattern.of(parents, fixed)


def _drop_weak_edges(search: Prepared, parents: Parents) -> tuple[Parents, float]:
    """The graph without the edges that `min_gain_share` drops, and the gain that an edge needed to stay."""
    if not search.settings.min_gain_share:
        return parents, 0.0
    scorer = FamilyScorer(search.problem.rows, search.problem.criterion)
    losses = [-scorer.gains(child, family, grow=False)[1] for child, family in enumerate(parents)]
    floor = search.settings.min_gain_share * max((int(losses[b][a]) for a, b in arcs(parents)), default=0)
    kept = [(a, b) for a, b in arcs(parents) if losses[b][a] >= floor or search.rules[b, a] == REQUIRED]
    return from_arcs(len(parents), kept), floor
