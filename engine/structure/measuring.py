"""How well any graph fits a table, and which links the rows speak for or against."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.model.autocorrelation import Autocorrelation
from engine.model.graph import Parents
from engine.structure.advice import Advised, unsupported_links, wanted_links
from engine.structure.equivalence import relabel
from engine.structure.further_links import FurtherLink
from engine.structure.observed import ObservedLinks
from engine.structure.preparing import Prepared
from engine.structure.scores import FamilyScorer, criterion_for


@dataclass(frozen=True)
class Fit:
    """How well a graph fits its table. `gains` lines up with its parents: the score lost without each edge.

    Scores price full tables, so they are those of the graph without its further links, which bring their own gains.
    """

    score: float
    bic: float
    gains: tuple[tuple[float, ...], ...]
    autocorrelation: Autocorrelation | None = None  # None in runs of earlier releases.


def measure(search: Prepared, parents: Parents, further: Iterable[FurtherLink] = ()) -> Fit:
    """The fit of any graph over the table's variables, of whose edges some may be `further` links."""
    rows, criterion = search.problem.rows, search.problem.criterion
    own = np.argsort(search.columns).tolist()
    brought = {(link.parent, link.child): link.gain for link in further}
    searched = [tuple(own[a] for a in family if (a, b) not in brought) for b, family in enumerate(parents)]
    scorer, total, gains = FamilyScorer(rows, criterion), 0, []
    observed = ObservedLinks(search.problem, search.apart) if search.blanks_mislead else None
    for child, family in enumerate(parents):
        score, changes = scorer.gains(own[child], searched[child], grow=False)
        total += score
        paid = {parent: -changes.item(parent) / criterion.unit for parent in searched[child]}
        if observed:
            paid |= observed.gains(own[child], searched[child])
        gains.append(tuple(brought[a, child] if (a, child) in brought else paid[own[a]] for a in family))
    bic = total
    if search.settings.score != "bic":
        scorer = FamilyScorer(rows, criterion_for("bic", rows))
        bic = sum(scorer.gains(own[child], family, grow=False)[0] for child, family in enumerate(searched))
    alike = Autocorrelation(search.placed)
    if search.screen:
        added = [(own[a], own[b]) for a, b in brought]
        alike = search.screen.describe(relabel(parents, own), added, search.columns, search.guard is not None)
    return Fit(total / criterion.unit, bic / criterion.unit, tuple(gains), alike)


def advise(search: Prepared, parents: Parents) -> tuple[list[Advised], list[Advised]]:
    """For any graph: the links that the rows most want added, and those that they do not support."""
    own, column = relabel(parents, np.argsort(search.columns).tolist()), search.columns
    tests = search.stratified_tests()
    wanted, unsupported = (
        [
            link._replace(parent=column[link.parent], child=column[link.child])
            for link in find(search.problem, tests, search.screen, own)
        ]
        for find in (wanted_links, unsupported_links)
    )
    return wanted, unsupported
