"""How far an answer would move with the errors in the tables: the delta method.

A probability times the answer's derivative in it is a difference of two posteriors of that table's cell, so passes
through the junction tree give every derivative at once (Darwiche 2003). Van Allen, Singh, Greiner and Hooper (2008)
turn those into the answer's variance.
"""

from typing import NamedTuple

import numpy as np

from engine.compiled import inner_kernel, lean_kernel
from engine.inference.alignment import Buffers, align, marginalise
from engine.inference.factors import Codes, Factors, Flags, Floats, Integers
from engine.inference.junction import NONE, Tree
from engine.model.estimation import Estimation


class Errors(NamedTuple):
    """What is known of the errors in a network's tables.

    Each row of a table has an error of its own. Rows that borrow strength also share the errors in each parent's
    effect, which averaging over rows does not cancel. A *margin* is a table summed down to one parent and the child,
    or, in the child's own place, to the child alone.
    """

    own: Floats  # By cell: its row's variance, in units of one case's.
    borrowed: Floats  # By cell: the root of the share of its row's weight that is not its own cases.
    first_margin: Integers  # For each member of each family.
    shared: Floats  # By cell of each margin: the variance of that effect.


def table_errors(factors: Factors, estimation: Estimation) -> Errors:
    states = factors.nodes["states"]
    worth = np.concatenate([own.ravel().repeat(r) for own, r in zip(estimation.concentrations, states, strict=True)])
    cases = np.concatenate([own.sum(axis=-1).repeat(own.shape[-1]) for own in estimation.counts])
    members = factors.members
    is_child = members["variable"] == members["family"]
    sizes = np.where(is_child, 1, states[members["variable"]]) * states[members["family"]]
    errors = Errors(1 / (worth + 1), np.zeros(len(worth)), np.append(0, sizes.cumsum()), np.zeros(sizes.sum()))
    if not estimation.borrows_strength:
        return errors
    expected, information = np.zeros((2, len(errors.shared)))
    everything = np.ones(len(states), np.bool_)
    _sum_margins(factors, everything, errors.first_margin, cases * factors.values, expected)
    _sum_margins(factors, everything, errors.first_margin, cases * factors.values * (1 - factors.values), information)
    lengths = states[members["family"]].repeat(sizes // states[members["family"]])
    totals = np.add.reduceat(expected, lengths.cumsum() - lengths).repeat(lengths)
    # Each parent's margin holds the error in the child's overall level, which is to count once.
    parents = (factors.nodes["end_member"] - factors.nodes["first_member"] - 1)[members["family"]]
    times = np.where(is_child, 1 - parents, 1).repeat(sizes)
    shared = times * (1 - expected / np.maximum(totals, 1e-300)) / (information + 1)
    if estimation.opinions is not None:  # An opinion is a row's own, as its cases are.
        worths = zip(estimation.opinions, states, strict=True)
        cases = cases + np.concatenate([own.ravel().repeat(size) for own, size in worths])
    return errors._replace(borrowed=np.sqrt((1 - cases / np.maximum(worth, 1e-300)).clip(0)), shared=shared)


def answer_variance(factors: Factors, errors: Errors, used: Flags, slopes: Floats) -> float:
    """`slopes` is the answer's derivative in the logarithm of each probability. It is overwritten."""
    own = _own_variance(factors, errors, used, slopes)
    margins = np.zeros(len(errors.shared))
    _sum_margins(factors, used, errors.first_margin, slopes, margins)
    return own + max(0.0, float(margins**2 @ errors.shared))


@lean_kernel
def cell_posteriors(factors: Factors, codes: Codes, tree: Tree, work: Buffers, posteriors: Floats) -> None:
    """After `distribute` to every clique, write the posterior of each cell of each table that a clique took in."""
    for variable in tree.order:
        clique = tree.cliques[variable]
        source = clique.first_input if clique.width else NONE
        while source != NONE:
            if source < len(tree.cliques):
                shape = align(factors, codes, tree, work.offsets, variable, source)
                end = _end_of_table(factors, source)
                marginalise(work.cells[clique.start :], posteriors[shape.start : end], work, shape)
            source = tree.next_input[source]


@inner_kernel
def _end_of_table(factors: Factors, family: int) -> int:
    return factors.nodes[family + 1].first_cell if family + 1 < len(factors.nodes) else len(factors.values)


@lean_kernel
def _own_variance(factors: Factors, errors: Errors, used: Flags, slopes: Floats) -> float:
    """The variance from each row's Dirichlet. `slopes` is left with the derivatives in what the rows borrow."""
    variance = 0.0
    for family, node in enumerate(factors.nodes):
        if not used[family]:
            continue
        for first in range(node.first_cell, _end_of_table(factors, family), node.states):
            in_row = 0.0
            for cell in range(first, first + node.states):
                in_row += slopes[cell]
            for cell in range(first, first + node.states):
                slope = slopes[cell] - factors.values[cell] * in_row  # A row must still sum to one.
                if slope != 0 and factors.values[cell] > 0:
                    variance += slope * slope / factors.values[cell] * errors.own[cell]
                slopes[cell] = slope * errors.borrowed[cell]
    return variance


@lean_kernel
def _sum_margins(factors: Factors, used: Flags, first_margin: Integers, cells: Floats, margins: Floats) -> None:
    for family, node in enumerate(factors.nodes):
        if not used[family]:
            continue
        for first in range(node.first_cell, _end_of_table(factors, family), node.states):
            empty = True
            for state in range(node.states):
                empty &= cells[first + state] == 0
            if empty:
                continue
            for place in range(node.first_member, node.end_member):
                member = factors.members[place]
                parent_state = (first - node.first_cell) // member.stride % factors.nodes[member.variable].states
                start = first_margin[place] + parent_state * node.states  # In the child's own place, that state is 0.
                for state in range(node.states):
                    margins[start + state] += cells[first + state]
