"""Passing messages up and down a junction tree.

A clique's own variable is its slowest axis, so its cells are one contiguous slab for each state. Summing the
variable out adds slabs, and taking in the parent's news multiplies each slab by one vector.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import lean_kernel
from engine.data.variable import MAX_STATES, UNOBSERVED
from engine.inference.factors import Codes, Evidence, Factors, Flags, Floats
from engine.inference.junction import NONE, Tree, lay_out

BLOCK = 64  # The least number of cells in an inner loop, where a clique has that many.
TOO_DENSE = -1.0
TINY = 1e-100
INPUTS_BETWEEN_LIFTS = 4


class Workspace(NamedTuple):
    cells: Floats
    offsets: NDArray[np.uint32]  # Unsigned, so that numba adds no check for negative indexes.


def workspace(cells: float) -> Workspace:
    size = int(cells)
    return Workspace(np.empty(size), np.empty(min(size, BLOCK * MAX_STATES) + size // BLOCK + 2, np.uint32))


@lean_kernel
def _line_up(
    factors: Factors, codes: Codes, tree: Tree, offsets: NDArray[np.uint32], owner: int, source: int
) -> tuple[int, int]:
    """Map a clique's cells to those of one of its inputs. Returns the block length and where the input starts.

    Cell `i` of block `b` meets the input's cell `offsets[block + b] + offsets[i]`. Two short lists thus stand
    for a map as large as the clique.
    """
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

    block, filled = 0, 1
    offsets[0] = 0
    for axis in range(cliques[owner].width - 1, -1, -1):
        variable = tree.scopes[owner, axis]
        stride, cliques[variable].stride = cliques[variable].stride, 0
        grown = filled * factors.nodes[variable].states
        for place in range(block + filled, block + grown):
            offsets[np.uint64(place)] = offsets[np.uint64(place - filled)] + stride
        filled = grown
        if block == 0 and (filled >= BLOCK or axis == 0):
            block, filled = filled, 1
            offsets[block] = 0
    return block, start


@lean_kernel
def _multiply(cells: Floats, values: Floats, offsets: NDArray[np.uint32], block: int, first: bool) -> None:
    for outer in range(len(cells) // block):
        part, source = cells[outer * block :], values[offsets[block + outer] :]
        if first:
            for inner in range(block):
                part[inner] = source[offsets[inner]]
        else:
            for inner in range(block):
                part[inner] *= source[offsets[inner]]


@lean_kernel
def _lift(cells: Floats, lifts: Floats, first: bool) -> None:
    """Scale tiny cells up one by one, so that a state which many findings tell against can still recover."""
    for cell in range(len(cells)):
        small = cells[cell] < TINY
        cells[cell] *= 1 / TINY if small else 1.0
        lifts[cell] = small + (0.0 if first else lifts[cell])


@lean_kernel
def _settle(cells: Floats, lifts: Floats) -> float:
    """Bring lifted cells back to one scale, and return its logarithm."""
    least = np.inf
    for cell in range(len(cells)):
        if lifts[cell] < least and cells[cell] > 0:
            least = lifts[cell]
    for cell in range(len(cells)):
        if lifts[cell] > least and cells[cell] > 0:
            cells[cell] *= TINY ** (lifts[cell] - least)
    return least * math.log(TINY)


@lean_kernel
def _log_observed(factors: Factors, codes: Codes, used: Flags) -> float:
    """The log probability of the tables whose variables are all observed, which belong to no clique."""
    logarithm, product = 0.0, 1.0
    for family, node in enumerate(factors.nodes):
        if not used[family] or codes[family] == UNOBSERVED:
            continue
        cell, known = node.first_cell, True
        for place in range(node.first_member, node.end_member):
            member = factors.members[place]
            known &= codes[member.variable] != UNOBSERVED
            cell += codes[member.variable] * member.stride
        if known:
            product *= factors.values[cell]
            if product < TINY:
                logarithm, product = logarithm + math.log(product), 1.0
    return logarithm + math.log(product)


@lean_kernel
def _send(cells: Floats, message: Floats, maximise: bool) -> float:
    """Eliminate the clique's own variable. The message is scaled to sum to one; returns what it summed to."""
    for cell in range(len(message)):
        message[cell] = cells[cell]
    for start in range(len(message), len(cells), len(message)):
        slab = cells[start:]
        for cell in range(len(message)):
            larger = slab[cell] if slab[cell] > message[cell] else message[cell]
            message[cell] = larger if maximise else slab[cell] + message[cell]
    total = 0.0
    for cell in range(len(message)):
        total += message[cell]
    for cell in range(len(message)):
        message[cell] /= total
    return total


@lean_kernel
def collect(factors: Factors, evidence: Evidence, tree: Tree, work: Workspace, maximise: bool) -> float:
    """Pass messages to the roots. Returns the log probability of the evidence, or of its best explanation."""
    logarithm = _log_observed(factors, evidence.codes, tree.used)
    for variable in tree.order:
        clique, node = tree.cliques[variable], factors.nodes[variable]
        if clique.width == 0:
            continue
        end, slab = clique.start + clique.size, clique.size // node.states
        cells, lifts = work.cells[clique.start : end], work.cells[len(work.cells) - clique.size :]
        source, taken = clique.first_input, 0
        while source != NONE:
            if taken and taken % INPUTS_BETWEEN_LIFTS == 0:
                _lift(cells, lifts, taken == INPUTS_BETWEEN_LIFTS)
            block, start = _line_up(factors, evidence.codes, tree, work.offsets, variable, source)
            values = factors.values if source < len(tree.cliques) else work.cells
            _multiply(cells, values[start:], work.offsets, block, taken == 0)
            source, taken = tree.next_input[source], taken + 1
        if evidence.soft[variable]:
            for state in range(node.states):
                for cell in range(state * slab, (state + 1) * slab):
                    cells[cell] *= evidence.likelihoods[node.first_state + state]
        if taken > INPUTS_BETWEEN_LIFTS:
            logarithm += _settle(cells, lifts)
        clique.total = _send(cells, work.cells[end : end + slab], maximise)
        if clique.total == 0:
            return -np.inf
        logarithm += math.log(clique.total)
    return logarithm


@lean_kernel
def _marginalise(cells: Floats, sums: Floats, offsets: NDArray[np.uint32], block: int) -> None:
    for cell in range(len(sums)):
        sums[cell] = 0.0
    for outer in range(len(cells) // block):
        part, target = cells[outer * block :], sums[offsets[block + outer] :]
        for inner in range(block):
            target[offsets[inner]] += part[inner]


@lean_kernel
def distribute(factors: Factors, codes: Codes, tree: Tree, work: Workspace, posteriors: Floats) -> None:
    """After `collect`, pass messages back to the wanted cliques and write their variables' posteriors."""
    for step in range(len(tree.order) - 1, -1, -1):
        variable = tree.order[step]
        clique, node = tree.cliques[variable], factors.nodes[variable]
        if clique.width == 0 or not clique.wanted:
            continue
        slab = clique.size // node.states
        cells = work.cells[clique.start : clique.start + clique.size]
        message = work.cells[clique.start + clique.size :]
        news = work.cells[len(work.cells) - slab :]
        if clique.width == 1:
            news[0] = 1.0
        else:
            parent = tree.scopes[variable, 1]
            above = tree.cliques[parent]
            block, _ = _line_up(factors, codes, tree, work.offsets, parent, len(tree.cliques) + variable)
            _marginalise(work.cells[above.start : above.start + above.size], news, work.offsets, block)
        for cell in range(slab):
            sent = message[cell] * clique.total
            news[cell] = news[cell] / sent if sent > 1e-307 else 0.0  # Any smaller, and the ratio could overflow.
        for state in range(node.states):
            part, total = cells[state * slab :], 0.0
            for cell in range(slab):
                part[cell] *= news[cell]
                total += part[cell]
            posteriors[node.first_state + state] = total if total < 1 else 1.0


@lean_kernel
def trace_back(factors: Factors, tree: Tree, work: Workspace, codes: Codes) -> None:
    """After a maximising `collect`, write each hidden variable's state in the best explanation."""
    for step in range(len(tree.order) - 1, -1, -1):
        variable = tree.order[step]
        clique = tree.cliques[variable]
        if clique.width == 0:
            continue
        cell, slab = clique.start, 1
        for axis in range(clique.width - 1, 0, -1):
            cell += codes[tree.scopes[variable, axis]] * slab
            slab *= factors.nodes[tree.scopes[variable, axis]].states
        best = 0
        for state in range(factors.nodes[variable].states):
            if work.cells[cell + state * slab] > work.cells[cell + best * slab]:
                best = state
        codes[variable] = best


@lean_kernel
def solve_rows(
    factors: Factors,
    evidence: Evidence,
    wanted: Flags,
    tree: Tree,
    work: Workspace,
    rows: Codes,
    posteriors: Floats,
    target: Floats,
    answers: Floats,
) -> None:
    """Answer one question for each row of codes. `target` is the view of `posteriors` to copy to `answers`.

    An impossible row gets NaN, and one too dense for the workspace gets TOO_DENSE.
    """
    for row in range(len(rows)):
        for variable in range(len(evidence.codes)):
            evidence.codes[variable] = rows[row, variable]
        fits = lay_out(factors, evidence, wanted, tree) <= len(work.cells)
        # `not fits` is False here, but is no literal, for which numba would compile `collect` a second time.
        possible = fits and collect(factors, evidence, tree, work, not fits) > -np.inf
        if possible:
            distribute(factors, evidence.codes, tree, work, posteriors)
        for state in range(len(target)):
            answers[row, state] = target[state] if possible else np.nan if fits else TOO_DENSE
