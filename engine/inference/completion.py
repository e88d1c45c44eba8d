"""Rows with blanks: draw a state for each blank, and count each row into the tables by its chances.

A row is solved exactly, in a junction tree over its blanks alone. Where that tree would be too large, some of the
blanks are held at the states that they were last given, which makes the pass a step of blocked Gibbs sampling.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import as_int, inner_kernel, lean_kernel
from engine.inference.alignment import BLOCK_IN_GROUP, GROUP_IN_CLIQUE, GROUP_IN_TABLE, PATTERN, Buffers, align
from engine.inference.factors import Codes, Evidence, Factors, Flags, Floats, mark_relevant
from engine.inference.junction import NONE, Tree, lay_out
from engine.inference.propagation import collect, distribute
from engine.model.variable import UNOBSERVED

HELD_SHARE = 0.25  # Of a row's blanks, so many more are held each time that its tree proves too large.


class Batch(NamedTuple):
    """Some rows, with one line for each."""

    observed: Codes
    drawn: Codes  # With a state in every cell. Each pass replaces the states of the blanks.
    weights: Floats
    seeds: NDArray[np.uint64]


class Workspace(NamedTuple):
    evidence: Evidence
    wanted: Flags
    tree: Tree
    work: Buffers
    posteriors: Floats


@inner_kernel
def _uniform(seeds: NDArray[np.uint64], row: int) -> float:
    """The row's next random number, by SplitMix64."""
    seeds[row] += np.uint64(0x9E3779B97F4A7C15)
    bits = seeds[row]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@inner_kernel
def _pick(chances: Floats, first: int, step: int, states: int, uniform: float) -> int:
    total = 0.0
    for state in range(states):
        total += chances[first + state * step]
    left = uniform * total
    for state in range(states - 1):
        left -= chances[first + state * step]
        if left < 0:
            return state
    return states - 1


@inner_kernel
def _table_row(factors: Factors, codes: Codes, family: int) -> int:
    """The first cell for the parents' states, or NONE if one of them is blank."""
    node = factors.nodes[family]
    cell = node.first_cell
    for place in range(node.first_member, node.end_member - 1):
        member = factors.members[place]
        if codes[member.variable] == UNOBSERVED:
            return as_int(NONE)
        cell += codes[member.variable] * member.stride
    return as_int(cell)


@inner_kernel
def _count(factors: Factors, space: Workspace, weight: float, counts: Floats) -> None:
    """After `distribute`, add the row's chance of each cell of each table that bears on its values."""
    codes, tree, offsets = space.evidence.codes, space.tree, space.work.offsets
    for variable in tree.order:
        first = _table_row(factors, codes, variable)
        if first != NONE and codes[variable] != UNOBSERVED:
            counts[first + codes[variable]] += weight
        clique = tree.cliques[variable]
        source = clique.first_input
        while source != NONE:
            if source < len(codes):
                shape = align(factors, codes, tree, offsets, variable, source)
                for group in range(shape.groups):
                    in_table = shape.start + offsets[GROUP_IN_TABLE, group]
                    for block in range(shape.blocks):
                        in_clique = clique.start + offsets[GROUP_IN_CLIQUE, group] + offsets[BLOCK_IN_GROUP, block]
                        for cell in range(shape.block):
                            counts[in_table + offsets[PATTERN, cell]] += weight * space.work.cells[in_clique + cell]
            source = tree.next_input[source]


@inner_kernel
def _draw(factors: Factors, space: Workspace, seeds: NDArray[np.uint64], row: int) -> None:
    """After `collect`, give the blanks in the tree their states from the root down, and then those below all values."""
    codes, tree = space.evidence.codes, space.tree
    for step in range(len(tree.order) - 1, -1, -1):
        variable = tree.order[step]
        clique = tree.cliques[variable]
        if clique.width:
            cell, slab = clique.start, 1
            for axis in range(clique.width - 1, 0, -1):
                cell += codes[tree.scopes[variable, axis]] * slab
                slab *= factors.nodes[tree.scopes[variable, axis]].states
            codes[variable] = _pick(space.work.cells, cell, slab, factors.nodes[variable].states, _uniform(seeds, row))
    for variable in factors.parents_first:
        if codes[variable] == UNOBSERVED:
            first, step = _table_row(factors, codes, variable), as_int(1)
            codes[variable] = _pick(factors.values, first, step, factors.nodes[variable].states, _uniform(seeds, row))


@lean_kernel
def complete_rows(factors: Factors, space: Workspace, batch: Batch, counts: Floats) -> None:
    """Draw every blank afresh, and add the expected counts to `counts` unless that is empty.

    A blank with no value below it in the graph says nothing of its own table, and is not counted there. That leaves
    EM's result as it is, and gets there sooner. A row that the tables call impossible is passed over.
    """
    evidence, wanted, tree, work = space.evidence, space.wanted, space.tree, space.work
    codes = evidence.codes
    for row in range(len(batch.observed)):
        for variable in range(len(codes)):
            codes[variable] = batch.observed[row, variable] if factors.nodes[variable].states > 1 else 0
            wanted[variable] = False
        mark_relevant(factors, evidence, wanted, wanted)
        too_dense = lay_out(factors, evidence, wanted, tree) > len(work.cells)
        while too_dense:
            for variable in range(len(codes)):
                if wanted[variable] and _uniform(batch.seeds, row) < HELD_SHARE:
                    codes[variable] = batch.drawn[row, variable]
            too_dense = lay_out(factors, evidence, wanted, tree) > len(work.cells)
        # `too_dense` is False here, but is no literal, for which numba would compile `collect` a second time.
        if collect(factors, evidence, tree, work, too_dense) == -np.inf:
            continue
        if len(counts):
            distribute(factors, codes, tree, work, space.posteriors)
            _count(factors, space, batch.weights[row], counts)
        _draw(factors, space, batch.seeds, row)
        for variable in range(len(codes)):
            batch.drawn[row, variable] = codes[variable]
