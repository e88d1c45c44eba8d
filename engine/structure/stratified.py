"""Mantel-Haenszel tests: whether a variable still depends on each other one, once its parents are allowed for.

The question is whether the other variable has an effect that is the same whatever the parents' states. That takes
(r - 1)(s - 1) parameters however large the table is, where a full table would take as many for each of its rows.

See R's `mantelhaen.test` (search.r-project.org/R/refmans/stats/html/mantelhaen.test.html).
"""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import as_int, inlined_kernel, inner_kernel, lean_kernel
from engine.structure.counting import (
    Cells,
    Family,
    Rows,
    count_cells,
    count_lanes,
    lanes_in,
    new_cells,
    new_families,
    rows_in,
)

Floats = NDArray[np.float64]


class Residuals(NamedTuple):
    """For each state of the child and each lane: rows observed less rows expected, and the variance of that."""

    excess: Floats
    variance: Floats


class Stratum(NamedTuple):
    """Working space, for one combination of the parents' states. All but the last have a value for each lane."""

    in_cell: NDArray[np.uint32]
    weights: NDArray[np.uint32]
    squares: NDArray[np.uint32]
    spreads: Floats
    squares_by_state: Floats


class Association(NamedTuple):
    """For each variable, a statistic that is about chi-squared if the child does not depend on it."""

    statistic: Floats
    degrees: Floats


class StratifiedTests:
    """Holds working space, so each thread needs its own."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._cells, self._family = rows, new_cells(rows.codes.shape[1]), new_families(1)[0]

    def test(self, child: int, parents: tuple[int, ...]) -> Association:
        """Compare the child with every variable at once, within each combination of its parents' states.

        A few heavy rows of a survey can feign a dependence, so there the unweighted rows have a say, if they show less.
        """
        found = self._test(child, parents)
        if not len(self._rows.squares):
            return found
        unweighted, none = copy.copy(self), self._rows.squares[:0]
        unweighted._rows = self._rows._replace(weights=none, squares=none, parts=1)
        plain = unweighted._test(child, parents)
        return Association(*np.where(plain.statistic - plain.degrees < found.statistic - found.degrees, plain, found))

    def _test(self, child: int, parents: tuple[int, ...]) -> Association:
        rows, family = self._rows, self._family
        family["child"], family["size"], family["parents"][: len(parents)] = child, len(parents), parents
        residuals = Residuals(*np.zeros((2, rows.states[child], rows.first_lane[-1])))
        in_cell, weights, squares = np.empty((3, len(rows.totals)), np.uint32)
        stratum = Stratum(in_cell, weights, squares, np.empty(len(rows.totals)), np.empty(rows.states[child]))
        self._add_residuals(child, stratum, residuals)
        association = Association(*np.zeros((2, len(rows.states))))
        _sum_squares(rows.first_lane, residuals, np.empty(rows.states[child]), association)
        return association

    def _add_residuals(self, child: int, stratum: Stratum, residuals: Residuals) -> None:
        _add_strata(self._rows, self._family, self._cells, stratum, residuals)


@lean_kernel
def _add_strata(rows: Rows, family: Family, cells: Cells, stratum: Stratum, residuals: Residuals) -> None:
    states, lanes = residuals.excess.shape
    case = 1 / rows.parts
    cell_count = count_cells(rows, family, cells, np.bool_(True))  # A literal would compile the callee once more.
    for first in range(0, cell_count, states):
        size = fullest = 0
        for cell in range(first, first + states):
            size += cells.sizes[cell]
            fullest = max(fullest, cells.sizes[cell])
        if fullest == size:  # All its rows have one state, so it compares nothing.
            continue
        for lane in range(lanes):
            stratum.weights[lane], stratum.squares[lane] = 0, 0
        all_squares = 0
        for state in range(states):
            squares = as_int(cells.sizes[first + state])
            if squares:
                counts = lanes_in(rows, cells, cell_count, first + state, stratum.in_cell)
                for lane in range(lanes):
                    stratum.weights[lane] += counts[lane]
                    residuals.excess[state, lane] += case * counts[lane]
                if len(rows.squares):  # Otherwise each case weighs one, which is its own square.
                    own, counts, squares = rows_in(cells, first + state), stratum.in_cell, 0
                    count_lanes(rows.one_hot, rows.squares, own, counts)
                    for row in own:
                        squares += rows.squares[row]
                for lane in range(lanes):
                    stratum.squares[lane] += counts[lane]
            stratum.squares_by_state[state] = squares
            all_squares += squares
        by_state = cells.sizes[first : first + states]
        expect(residuals, by_state, stratum, float(size), float(all_squares), case, (as_int(0), lanes))


@inner_kernel
def expect(
    residuals: Residuals,
    by_state: NDArray[np.uint32],
    stratum: Stratum,
    size: float,
    squares: float,
    case: float,
    lanes: tuple[int, int],
) -> None:
    """Allow for the hypergeometric mean and variance of each state's count in a stretch of lanes.

    With survey weights, each lane and each state gets the variance of its own rows' weights, not the average row's.
    """
    # The shares come from the stratum itself, which hides one row's worth of the variance. Squares are rounded up.
    hidden = min(squares / case / size**2, 1 - 1 / size)
    for lane in range(lanes[0], lanes[1]):
        spread = _squared_deviations(stratum.weights[lane] / size, stratum.squares[lane], squares)
        stratum.spreads[lane] = case * spread / (1 - hidden)
    for state in range(len(by_state)):
        if by_state[state]:
            share = by_state[state] / size
            spread = _squared_deviations(share, stratum.squares_by_state[state], squares) / squares
            # Where one row outweighs the rest, its own deviation is next to nothing, and is not to be trusted.
            spread += min(2 * hidden, 1) * max(share * (1 - share) - spread, 0)
            for lane in range(lanes[0], lanes[1]):
                residuals.excess[state, lane] -= case * share * stratum.weights[lane]
                residuals.variance[state, lane] += spread * stratum.spreads[lane]


@inlined_kernel
def _squared_deviations(share: float, own_squares: float, all_squares: float) -> float:
    """The sum of w²(x − share)², where x is 1 in the rows that have `own_squares` and 0 in the others."""
    return own_squares * (1 - share) ** 2 + (all_squares - own_squares) * share**2


@lean_kernel
def _sum_squares(
    first_lane: NDArray[np.int64], residuals: Residuals, by_state: Floats, association: Association
) -> None:
    """Sum the squared standardised residuals.

    The residuals of a line or a column add up to zero, so each counts for less by the share of the variance that its
    line and its column have. In a two-by-two table that gives Mantel and Haenszel's statistic.
    """
    excess, variance = residuals
    for variable in range(len(first_lane) - 1):
        start, stop = first_lane[variable], first_lane[variable + 1]
        whole = 0.0
        for state in range(len(excess)):
            by_state[state] = variance[state, start:stop].sum()
            whole += by_state[state]
        for lane in range(start, stop if whole > 0 else start):
            by_lane = variance[:, lane].sum()
            for state in range(len(excess)):
                own, size = variance[state, lane], abs(excess[state, lane])
                if own > 0:
                    weight = (1 - by_lane / whole) * (1 - by_state[state] / whole)
                    # As in Bernstein's inequality, the third keeps a few rows in a rare cell from looking impossible.
                    association.statistic[variable] += weight * size**2 / (own + size / 3)
                    # What chance gives that at most: by Jensen's inequality, or for a cell that is seldom hit at all.
                    association.degrees[variable] += weight * min(own / (own + math.sqrt(own) / 3), 4 * own)
