"""Multiplying a smaller table into a clique, and summing a clique down to a smaller table.

A clique is cut into contiguous blocks along its last axes. A block meets the smaller table's cells in a pattern
that is the same for all blocks, and blocks that differ only in variables which that table lacks meet the very same
cells. So the scattered accesses are made once for each such group of blocks, and the rest is vector arithmetic.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import as_int, inner_kernel, lean_kernel
from engine.inference.factors import Codes, Factors, Floats
from engine.inference.junction import Tree
from engine.model.variable import MAX_STATES, UNOBSERVED

BLOCK = 48  # The least number of cells in a block, where a clique has that many.
Offsets = NDArray[np.uint32]  # Unsigned, so that numba adds no check for negative indexes.

# The rows of `Buffers.offsets`.
PATTERN = 0  # For each cell of a block, its offset in the smaller table.
GROUP_IN_TABLE = 1  # Where each group starts in the smaller table,
GROUP_IN_CLIQUE = 2  # and in the clique.
BLOCK_IN_GROUP = 3  # Each block's offset from the start of its group.


class Buffers(NamedTuple):
    cells: Floats
    block: Floats
    offsets: Offsets


class Alignment(NamedTuple):
    start: int  # Of the smaller table, once observed variables are accounted for.
    block: int
    groups: int
    blocks: int  # In each group.


def buffers(cells: float) -> Buffers:
    size = int(cells)
    block = min(size, BLOCK * MAX_STATES) + 1
    return Buffers(np.empty(size), np.empty(block), np.empty((4, max(block, size // BLOCK)), np.uint32))


@inner_kernel
def _add_axis(offsets: Offsets, length: int, states: int, stride: int) -> int:
    for place in range(length, length * states):
        offsets[np.uint64(place)] = offsets[np.uint64(place - length)] + stride
    return length * states


@lean_kernel
def align(factors: Factors, codes: Codes, tree: Tree, offsets: Offsets, owner: int, source: int) -> Alignment:
    """Line a clique up with one of its inputs."""
    cliques = tree.cliques
    if source < len(cliques):
        node = factors.nodes[source]
        start = node.first_cell
        for place in range(node.first_member, node.end_member):
            member = factors.members[place]
            if codes[member.variable] == UNOBSERVED:
                cliques[member.variable].stride = member.stride
            else:
                start += codes[member.variable] * member.stride
    else:
        child = source - len(cliques)
        start, stride = cliques[child].start + cliques[child].size, 1
        for axis in range(cliques[child].width - 1, 0, -1):
            cliques[tree.scopes[child, axis]].stride = stride
            stride *= factors.nodes[tree.scopes[child, axis]].states

    block = groups = blocks = as_int(1)
    for row in range(len(offsets)):
        offsets[row, 0] = 0
    for axis in range(cliques[owner].width - 1, -1, -1):
        variable = tree.scopes[owner, axis]
        states, step = factors.nodes[variable].states, block * groups * blocks
        stride, cliques[variable].stride = cliques[variable].stride, 0
        if block < BLOCK:
            block = _add_axis(offsets[PATTERN], block, states, stride)
        elif stride == 0:
            blocks = _add_axis(offsets[BLOCK_IN_GROUP], blocks, states, step)
        else:
            _add_axis(offsets[GROUP_IN_TABLE], groups, states, stride)
            groups = _add_axis(offsets[GROUP_IN_CLIQUE], groups, states, step)
    return Alignment(start, block, groups, blocks)


@inner_kernel
def multiply(cells: Floats, values: Floats, work: Buffers, shape: Alignment, first: bool) -> None:
    """Multiply the cells by the smaller table, which lies in `values`. The first table sets them instead."""
    offsets, block = work.offsets, work.block
    for group in range(shape.groups):
        table = values[shape.start + offsets[GROUP_IN_TABLE, group] :]
        for cell in range(shape.block):
            block[cell] = table[offsets[PATTERN, cell]]
        for member in range(shape.blocks):
            part = cells[offsets[GROUP_IN_CLIQUE, group] + offsets[BLOCK_IN_GROUP, member] :]
            if first:
                for cell in range(shape.block):
                    part[cell] = block[cell]
            else:
                for cell in range(shape.block):
                    part[cell] *= block[cell]


@inner_kernel
def marginalise(cells: Floats, sums: Floats, work: Buffers, shape: Alignment) -> None:
    offsets, block = work.offsets, work.block
    for cell in range(len(sums)):
        sums[cell] = 0.0
    for group in range(shape.groups):
        for cell in range(shape.block):
            block[cell] = 0.0
        for member in range(shape.blocks):
            part = cells[offsets[GROUP_IN_CLIQUE, group] + offsets[BLOCK_IN_GROUP, member] :]
            for cell in range(shape.block):
                block[cell] += part[cell]
        table = sums[offsets[GROUP_IN_TABLE, group] :]
        for cell in range(shape.block):
            table[offsets[PATTERN, cell]] += block[cell]


@inner_kernel
def total(cells: Floats) -> float:
    """In four running sums, which the processor can add at the same time."""
    a = b = c = d = 0.0
    for four in range(len(cells) // 4):
        a, b, c, d = a + cells[4 * four], b + cells[4 * four + 1], c + cells[4 * four + 2], d + cells[4 * four + 3]
    for cell in range(len(cells) - len(cells) % 4, len(cells)):
        a += cells[cell]
    return a + b + c + d
