"""Passing messages in a junction tree without ever filling its cliques.

Where variables have dozens of states, a clique is far larger than the tables and messages that meet in it. Each message
is then quicker as a product of matrices, which multiplies and sums at once.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.inference.factors import Evidence, Factors, Floats, span
from engine.inference.junction import NONE, Tree
from engine.inference.propagation import INPUTS_BETWEEN_LIFTS, log_observed
from engine.model.variable import UNOBSERVED

LEAST_CELLS = 100_000  # In the average clique. The kernels get through so many while numpy sets up its products.
MOST_AXES = 5  # A large clique of more variables has few states in each, which makes for poor matrices.


class Factor(NamedTuple):
    variables: tuple[int, ...]
    values: Floats


def suits(tree: Tree, cells: float) -> bool:
    """Whether `contract` is the quicker way, and safe: it cannot lift the tiny products of many inputs."""
    if cells < LEAST_CELLS:
        return False
    order = _eliminated(tree)
    if cells < LEAST_CELLS * len(order) or tree.cliques["width"][order].max() > MOST_AXES:
        return False
    return all(len(_sources(tree, variable)) <= INPUTS_BETWEEN_LIFTS for variable in order)


def contract(factors: Factors, evidence: Evidence, tree: Tree, posteriors: Floats) -> float:
    """Write the posteriors of the wanted cliques' variables, and return the log probability of the evidence."""
    order = _eliminated(tree)
    logarithm = log_observed(factors, evidence.codes, tree.used)
    tables: dict[int, list[Factor]] = {}
    children: dict[int, list[int]] = {}
    up: dict[int, Factor] = {}
    for variable in order:
        sources = _sources(tree, variable)
        tables[variable] = [_table(factors, evidence, source) for source in sources if source < len(tree.cliques)]
        if evidence.soft[variable]:
            tables[variable].append(Factor((variable,), evidence.likelihoods[span(factors, variable)]))
        children[variable] = [source - len(tree.cliques) for source in sources if source >= len(tree.cliques)]
        separator = tree.scopes[variable, 1 : tree.cliques["width"][variable]].tolist()
        up[variable], scale = _message([*tables[variable], *(up[child] for child in children[variable])], separator)
        if scale == 0:
            return -math.inf
        logarithm += math.log(scale)

    down: dict[int, Factor] = {}
    for variable in reversed(order):
        if not tree.cliques["wanted"][variable]:
            continue
        known = tables[variable] + ([down[variable]] if variable in down else [])
        for child in children[variable]:
            others = [up[other] for other in children[variable] if other != child]
            down[child] = _message(known + others, up[child].variables)[0]
        for child in children[variable][:1]:  # A separator below holds the variable too, and is smaller.
            known = [up[child], down[child]]
        posteriors[span(factors, variable)] = _message(known, [variable])[0].values
    return logarithm


def _eliminated(tree: Tree) -> list[int]:
    """The variables that have a clique, in order."""
    return [variable for variable in tree.order.tolist() if tree.cliques["width"][variable]]


def _sources(tree: Tree, variable: int) -> list[int]:
    sources, source = [], int(tree.cliques["first_input"][variable])
    while source != NONE:
        sources.append(source)
        source = int(tree.next_input[source])
    return sources


def _table(factors: Factors, evidence: Evidence, family: int) -> Factor:
    """A view of a table at the observed states."""
    node = factors.nodes[family]
    members = factors.members["variable"][node["first_member"] : node["end_member"]]
    shape, codes = factors.nodes["states"][members], evidence.codes[members]
    table = factors.values[node["first_cell"] :][: shape.prod()].reshape(shape)
    cells = tuple(slice(None) if code == UNOBSERVED else code for code in codes.tolist())
    return Factor(tuple(members[codes == UNOBSERVED].tolist()), table[cells])


def _message(inputs: Sequence[Factor], onto: Sequence[int]) -> tuple[Factor, float]:
    """The product, summed over all other variables and scaled to sum to one; and what it summed to."""
    variables = list(dict.fromkeys(variable for own in inputs for variable in own.variables))
    kept = tuple(variable for variable in variables if variable in onto)
    operands: list[Any] = [1.0, []] if not inputs else []
    for own in inputs:
        operands += [own.values, list(map(variables.index, own.variables))]
    # By default numpy allows no product larger than an input, and then sums cell by cell. None can pass the clique.
    values = np.einsum(*operands, list(map(variables.index, kept)), optimize=("optimal", sys.maxsize))
    scale = float(values.sum())
    return Factor(kept, values / (scale or 1)), scale
