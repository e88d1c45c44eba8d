"""Laying out a junction tree for one question, and pricing it before any table is allocated.

The tree has one clique for each hidden variable: the variable and its neighbours at the time it is eliminated.
It is laid out afresh for every question, in microseconds, so that observed variables drop out of the cliques and
tables that the question does not need are never touched.

See Stanford's CS228 notes, "Junction tree algorithm" (github.com/ermongroup/cs228-notes), which also give the
max-product form that finds the most probable explanation.
"""

from typing import NamedTuple

import numpy as np

from engine.compiled import as_int, inner_kernel, lean_kernel
from engine.inference.factors import Evidence, Factors, Flags, Integers, Records, mark_relevant
from engine.model.variable import UNOBSERVED

MAX_WIDTH = 40  # Variables in a clique. Each has two states or more, so no budget reaches this.
NONE = -1

CLIQUE = np.dtype(
    [
        ("rank", np.int64),  # The variable's place in the elimination order.
        ("width", np.int64),  # How many variables the clique holds; 0 if the question needs no clique here.
        ("size", np.int64),
        ("start", np.int64),  # Where its cells lie in the buffer. Its message follows them.
        ("first_input", np.int64),  # An input is a variable's table (v) or the message of its clique (p + v).
        ("wanted", np.int64),  # Whether it, or a clique below it, has a variable whose posterior is asked for.
        ("stride", np.int64),  # Scratch: the variable's stride in the input being lined up with a clique.
        ("scale", np.float64),  # What its message was divided by.
    ]
)


class Tree(NamedTuple):
    cliques: Records
    scopes: Integers  # Each clique's variables by rank: its own is the slowest axis, and the next names its parent.
    next_input: Integers
    used: Flags
    order: Integers


def empty_tree(variables: int, order: Integers) -> Tree:
    return Tree(
        np.empty(variables, CLIQUE),
        np.empty((variables, MAX_WIDTH), np.int64),
        np.empty(2 * variables, np.int64),
        np.empty(variables, np.bool_),
        order,
    )


@inner_kernel
def _include(cliques: Records, scopes: Integers, owner: int, variable: int) -> None:
    """Put a variable in its place in a clique's scope, unless it is there or the scope is full."""
    width = cliques[owner].width
    place = 0
    while place < width and cliques[scopes[owner, place]].rank < cliques[variable].rank:
        place += 1
    if width == MAX_WIDTH or (place < width and scopes[owner, place] == variable):
        return
    for later in range(width, place, -1):
        scopes[owner, later] = scopes[owner, later - 1]
    scopes[owner, place] = variable
    cliques[owner].width = width + 1


@lean_kernel
def lay_out(factors: Factors, evidence: Evidence, wanted: Flags, tree: Tree) -> float:
    """Fill in `tree`, and return how many cells of buffer it takes."""
    cliques, scopes, codes = tree.cliques, tree.scopes, evidence.codes
    mark_relevant(factors, evidence, wanted, tree.used)
    for rank, variable in enumerate(tree.order):
        clique = cliques[variable]
        clique.rank, clique.wanted, clique.first_input = rank, wanted[variable], NONE
        clique.width = clique.stride = 0

    # A table goes to the clique of its first hidden variable to be eliminated.
    for family, node in enumerate(factors.nodes):
        if not tree.used[family]:
            continue
        owner = as_int(NONE)
        for member in range(node.first_member, node.end_member):
            variable = factors.members[member].variable
            if codes[variable] == UNOBSERVED and (owner == NONE or cliques[variable].rank < cliques[owner].rank):
                owner = variable
        if owner == NONE:
            continue
        tree.next_input[family], cliques[owner].first_input = cliques[owner].first_input, family
        for member in range(node.first_member, node.end_member):
            if codes[factors.members[member].variable] == UNOBSERVED:
                _include(cliques, scopes, owner, factors.members[member].variable)

    cells = largest = 0.0
    for variable in tree.order:
        clique = cliques[variable]
        if clique.width == 0:
            continue
        if clique.width == MAX_WIDTH:
            return np.inf
        size = 1.0
        for axis in range(clique.width):
            size *= factors.nodes[scopes[variable, axis]].states
        clique.start, clique.size = cells, size
        cells += size + size / factors.nodes[variable].states
        largest = size if size > largest else largest
        if clique.width > 1:
            parent, message = scopes[variable, 1], len(cliques) + variable
            tree.next_input[message], cliques[parent].first_input = cliques[parent].first_input, message
            cliques[parent].wanted |= clique.wanted
            for axis in range(1, clique.width):
                _include(cliques, scopes, parent, scopes[variable, axis])
    return cells + largest  # The end of the buffer is scratch, as large as any clique.
