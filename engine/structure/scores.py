"""Scores: of one family, and of every family that differs from it by one parent.

Scores are fixed-point integers. Sums of whole numbers do not depend on their order, so equivalent
graphs tie exactly, and neither the order of rows nor of columns can tip a decision.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import as_int, inlined_kernel, inner_kernel, lean_kernel
from engine.model.variable import MAX_STATES
from engine.structure.counting import (
    MAX_CELLS,
    MAX_VARIABLES,
    Cells,
    Family,
    Rows,
    count_cells,
    lanes_in,
    new_cells,
    new_families,
)

LIKELIHOOD, K2, BDEU = range(3)
WEIGHTED_TERMS = 1 << 20  # With weights, the terms of larger counts are worked out each time.
EMPTY_CELL_SHARE = 0.05  # Were empty cells free, repeated rows would pay for a table with a cell for each.
LEAST_LINK_PRICE = 5.0  # Below it, resamples of a few variables often take a chance link, and cast doubt on directions.
IMPOSSIBLE = -(1 << 62)  # The score of a family whose table is too large.


class Criterion(NamedTuple):
    """A score, as a sum of terms over cells, less one over parent combinations, less a penalty for size."""

    kind: int
    unit: float  # The integer that stands for one natural-log unit.
    terms: NDArray[np.int64]  # By count: N ln N, or ln N! for K2.
    per_parameter: float
    least_share: float  # Of that, what a cell costs even if it is empty.
    link_prices: NDArray[np.int64]  # For each variable. A link costs the prices of its two ends.
    per_pair: int  # For every two parents of one child.
    prior_rows: float
    parts: int  # The count that stands for one case.
    all_listed: bool  # Whether `terms` reaches to every count.


class Scratch(NamedTuple):
    """Working space, a value for each lane except where noted."""

    in_cell: NDArray[np.uint32]
    in_combination: NDArray[np.uint32]
    uncounted: NDArray[np.uint32]
    fit: NDArray[np.int64]
    filled_cells: NDArray[np.uint32]
    filled_combinations: NDArray[np.uint32]
    merged: NDArray[np.uint32]  # For each cell of a table with one parent summed out.
    toggled: NDArray[np.int64]  # For each variable: the score once it joins or leaves the parents.


def criterion_for(score: str, rows: Rows, prior_rows: float = 1, extra_penalty: float = 0) -> Criterion:
    """`extra_penalty` is added for each free parameter. The score `likelihood` charges nothing else."""
    log_rows = math.log(max(rows.worth, 1))
    largest = (rows.worth + MAX_CELLS) * (log_rows + 20)
    unit = 2.0 ** math.floor(math.log2(2**61 / MAX_VARIABLES / largest))
    kind = {"k2": K2, "bdeu": BDEU}.get(score, LIKELIHOOD)
    per_parameter = {"bic": log_rows / 2, "aic": 1, "sparse-aic": 1}.get(score, 0) + extra_penalty
    needed = rows.total + MAX_STATES * rows.parts
    # Resamples differ in their total weight, and share one table if its length is rounded.
    listed = min(1 << needed.bit_length(), WEIGHTED_TERMS) if len(rows.weights) else needed
    terms = _terms(kind == K2, listed, rows.parts, unit)
    criterion = Criterion(
        kind=kind,
        unit=unit,
        terms=terms,
        per_parameter=per_parameter * unit,
        least_share=1.0,
        link_prices=np.zeros(len(rows.states), np.int64),
        per_pair=0,
        prior_rows=float(prior_rows),
        parts=rows.parts,
        all_listed=listed >= needed,
    )
    return _with_sparse_prices(criterion, rows) if score == "sparse-aic" else criterion


def _with_sparse_prices(criterion: Criterion, rows: Rows) -> Criterion:
    """A link must stand out from all the pairs. One of a variable that has such a link is likelier, and costs less."""
    count, log_rows = len(rows.states), math.log(max(rows.worth, 1))
    first = math.log(count) + max(log_rows / 2, math.log(2 * count))
    later = min(first, max(math.log(count) + log_rows / 4, 1.5 * math.log(count), LEAST_LINK_PRICE))
    strict = criterion._replace(
        least_share=EMPTY_CELL_SHARE,
        link_prices=np.full(count, round(first / 2 * criterion.unit)),
        # A needless v-structure adds parameters but no link, and AIC alone would often let it pass.
        per_pair=round(criterion.unit / 2),
    )
    scorer, linked = FamilyScorer(rows, strict), np.zeros(count, np.bool_)
    for variable in range(count):
        if not linked[variable]:
            partners = scorer.gains(variable, (), grow=True)[1] > 0
            linked |= partners
            linked[variable] = partners.any()
    return strict._replace(link_prices=np.where(linked, round(later / 2 * criterion.unit), strict.link_prices))


@lru_cache(maxsize=8)
def _terms(factorial: bool, length: int, parts: int, unit: float) -> NDArray[np.int64]:
    terms = np.zeros(length, np.int64)
    _fill_terms(factorial, parts, unit, terms)
    return terms


@lean_kernel
def _fill_terms(factorial: bool, parts: int, unit: float, terms: NDArray[np.int64]) -> None:
    for count in range(1, len(terms)):
        terms[count] = _work_out_term(factorial, count / parts, unit)


@inner_kernel
def _work_out_term(factorial: bool, cases: float, unit: float) -> int:
    return round((math.lgamma(cases + 1) if factorial else cases * math.log(cases)) * unit)


def new_scratch(rows: Rows) -> Scratch:
    in_cell, in_combination, uncounted, *filled = np.empty((5, len(rows.totals)), np.uint32)
    fit, toggled = np.empty(len(rows.totals), np.int64), np.empty(len(rows.states), np.int64)
    return Scratch(
        in_cell, in_combination, uncounted, fit, filled[0], filled[1], np.empty(MAX_CELLS, np.uint32), toggled
    )


@inner_kernel
def _term(criterion: Criterion, count: int, merged_states: int, size: int) -> int:
    """The term for `count` rows in a cell of a table, or in a combination that merges several such cells."""
    if count == 0:
        return 0
    if criterion.kind == BDEU:
        prior = criterion.prior_rows * merged_states / size
        return round((math.lgamma(count / criterion.parts + prior) - math.lgamma(prior)) * criterion.unit)
    shift = (merged_states - 1) * criterion.parts if criterion.kind == K2 else 0
    return _look_up_term(criterion, count + shift) - _look_up_term(criterion, shift)


@inner_kernel
def _look_up_term(criterion: Criterion, count: int) -> int:
    if count < len(criterion.terms):
        return int(criterion.terms[count])
    return _work_out_term(criterion.kind == K2, count / criterion.parts, criterion.unit)


@inner_kernel
def _price(criterion: Criterion, cells: int, filled: int) -> int:
    """Of a table of counts. A sparse one costs about as much as saying which cells are filled, and filling them."""
    charged = float(cells)
    if filled < cells and criterion.least_share < 1:
        described = filled * (1 + math.log(cells / filled)) if filled else 0.0
        charged = criterion.least_share * cells + (1 - criterion.least_share) * described
    return round(criterion.per_parameter * charged)


@inner_kernel
def _penalty(criterion: Criterion, size: int, states: int, filled_cells: int, filled_combinations: int) -> int:
    # Each price depends only on a set of variables, so the penalties of equivalent graphs add up to the same integer.
    free = _price(criterion, size, filled_cells) - _price(criterion, size // states, filled_combinations)
    return free if states > 1 else round(criterion.per_parameter)


@inner_kernel
def _link_price(criterion: Criterion, child: int, parent: int, other_parents: int) -> int:
    return int(criterion.link_prices[child] + criterion.link_prices[parent] + criterion.per_pair * other_parents)


@inner_kernel
def _table_score(criterion: Criterion, counts: NDArray[np.uint32], states: int) -> tuple[int, int]:
    """The score before the price of the links, and how many combinations of the parents' states occur."""
    fit, filled_cells, filled_combinations = 0, as_int(0), as_int(0)
    one = as_int(1)
    for first in range(0, len(counts), states):
        in_combination = 0
        for cell in range(first, first + states):
            fit += _term(criterion, as_int(counts[cell]), one, len(counts))
            in_combination += counts[cell]
            filled_cells += counts[cell] > 0
        fit -= _term(criterion, in_combination, states, len(counts))
        filled_combinations += in_combination > 0
    return fit - _penalty(criterion, len(counts), states, filled_cells, filled_combinations), filled_combinations


@inner_kernel
def _score_removals(
    rows: Rows, criterion: Criterion, family: Family, counts: NDArray[np.uint32], links: int, scratch: Scratch
) -> None:
    states = inner = rows.states[family["child"]]
    for slot in range(family["size"]):
        parent = family["parents"][slot]
        merged = scratch.merged[: len(counts) // rows.states[parent]]
        for cell in range(len(merged)):
            merged[cell] = 0
        source = 0
        for first in range(0, len(merged), inner):
            for _ in range(rows.states[parent]):
                for cell in range(first, first + inner):
                    merged[cell] += counts[source]
                    source += 1
        saved = _link_price(criterion, as_int(family["child"]), as_int(parent), family["size"] - 1)
        scratch.toggled[parent] = _table_score(criterion, merged, states)[0] - links + saved
        inner *= rows.states[parent]


@inlined_kernel
def _add_terms(
    rows: Rows,
    criterion: Criterion,
    counts: NDArray[np.uint32],
    states: int,
    size: int,
    fit: NDArray[np.int64],
    sign: int,
) -> None:
    """`_term` for every lane, as if the lane's variable were one more parent of a table of `size` cells."""
    most = 0
    if not criterion.all_listed:  # No lane holds more than those of one variable together.
        most = MAX_STATES * criterion.parts
        for lane in range(rows.first_lane[1]):
            most += counts[lane]
    if criterion.kind == BDEU or most >= len(criterion.terms):
        _add_terms_one_by_one(rows.first_lane, criterion, counts, states, size, fit, sign)
    else:
        terms = criterion.terms[(states - 1) * criterion.parts if criterion.kind == K2 else 0 :]
        empty = terms[0]
        for lane in range(rows.first_lane[-1]):
            fit[lane] += sign * (terms[counts[lane]] - empty)


@inner_kernel
def _add_terms_one_by_one(
    first_lane: NDArray[np.int64],
    criterion: Criterion,
    counts: NDArray[np.uint32],
    states: int,
    size: int,
    fit: NDArray[np.int64],
    sign: int,
) -> None:
    for variable in range(len(first_lane) - 1):
        start, stop = first_lane[variable], first_lane[variable + 1]
        for lane in range(start, stop):
            fit[lane] += sign * _term(criterion, as_int(counts[lane]), states, size * (stop - start))


@inner_kernel
def _fit_lanes(rows: Rows, criterion: Criterion, cells: Cells, size: int, states: int, scratch: Scratch) -> None:
    """Each lane's share of the fit that the family would have with the lane's variable as a further parent."""
    in_cell, in_combination, uncounted, fit = scratch.in_cell, scratch.in_combination, scratch.uncounted, scratch.fit
    filled_cells, filled_combinations = scratch.filled_cells, scratch.filled_combinations
    for lane in range(len(fit)):
        fit[lane], in_combination[lane], uncounted[lane] = 0, 0, rows.totals[lane]
        filled_cells[lane], filled_combinations[lane] = 0, 0
    # The fullest cell goes last, when it holds whatever is uncounted, so its rows are never read.
    fullest = 0
    for cell in range(size):
        if cells.sizes[cell] > cells.sizes[fullest]:
            fullest = cell
    one = as_int(1)
    for step in range(states, size + 1, states):
        first = (fullest - fullest % states + step) % size
        occupied = False
        for state in range(1, states + 1):
            cell = first + (fullest + state) % states
            if cells.sizes[cell] == 0:
                continue
            occupied = True
            counts = uncounted if cell == fullest else lanes_in(rows, cells, size, cell, in_cell)
            _add_terms(rows, criterion, counts, one, size, fit, one)
            for lane in range(len(fit)):
                count = counts[lane]
                in_combination[lane] += count
                uncounted[lane] -= count
                filled_cells[lane] += np.uint32(count > 0)
        if occupied:
            _add_terms(rows, criterion, in_combination, states, size, fit, -one)
            for lane in range(len(fit)):
                filled_combinations[lane] += np.uint32(in_combination[lane] > 0)
                in_combination[lane] = 0


@lean_kernel
def score_family(
    rows: Rows, criterion: Criterion, family: Family, cells: Cells, scratch: Scratch, may_grow: bool
) -> int:
    """The family's score. `scratch.toggled` gets its neighbours': larger ones only if it `may_grow`."""
    states, size = rows.states[family["child"]], count_cells(rows, family, cells, may_grow)
    child, parents, links = as_int(family["child"]), as_int(family["size"]), as_int(0)
    for slot in range(parents):
        links += _link_price(criterion, child, as_int(family["parents"][slot]), slot)
    score, filled = _table_score(criterion, cells.sizes[:size], states)
    # No fit is above zero, so the least that a further parent can cost may already rule them all out.
    least = _penalty(criterion, 2 * size, states, filled, filled) + criterion.link_prices[child]
    may_grow = may_grow and -least > score
    if may_grow:
        _fit_lanes(rows, criterion, cells, size, states, scratch)
    for variable in range(len(rows.states)):
        grown = size * rows.states[variable]
        scratch.toggled[variable] = IMPOSSIBLE
        if may_grow and grown <= MAX_CELLS and variable != family["child"]:
            fit, filled_cells, filled_combinations = 0, as_int(0), as_int(0)
            for lane in range(rows.first_lane[variable], rows.first_lane[variable + 1]):
                fit += scratch.fit[lane]
                filled_cells += scratch.filled_cells[lane]
                filled_combinations += scratch.filled_combinations[lane]
            fit -= _penalty(criterion, grown, states, filled_cells, filled_combinations)
            scratch.toggled[variable] = fit - links - _link_price(criterion, child, variable, parents)
    _score_removals(rows, criterion, family, cells.sizes[:size], links, scratch)
    return score - links


class FamilyScorer:
    """Scores families one at a time, for callers in Python."""

    def __init__(self, rows: Rows, criterion: Criterion) -> None:
        self.rows, self.criterion = rows, criterion
        self._cells, self._scratch = new_cells(rows.codes.shape[1]), new_scratch(rows)
        self._family = new_families(1)[0]

    def gains(self, child: int, parents: tuple[int, ...], grow: bool) -> tuple[int, NDArray[np.int64]]:
        """The family's score, and the change if each variable left it or, with `grow`, joined it. In fixed point."""
        family = self._family
        family["child"], family["size"], family["parents"][: len(parents)] = child, len(parents), parents
        score = score_family(self.rows, self.criterion, family, self._cells, self._scratch, grow)
        return score, self._scratch.toggled - score

    def counts(self, child: int, parents: tuple[int, ...]) -> NDArray[np.uint32]:
        """The weight in each cell, with an axis for each parent and then the child. It holds until the next call."""
        self.gains(child, parents[::-1], grow=False)
        shape = self.rows.states[[*parents, child]]
        return self._cells.sizes[: shape.prod()].reshape(shape)
