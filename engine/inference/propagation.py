"""Passing messages up and down a junction tree.

A clique's own variable is its slowest axis, so its cells are one contiguous slab for each state. Summing the
variable out adds slabs, and taking in the parent's news multiplies each slab by one vector.
"""

import math

import numpy as np

from engine.compiled import inner_kernel, lean_kernel
from engine.inference.alignment import Buffers, align, marginalise, multiply, total
from engine.inference.factors import Codes, Evidence, Factors, Flags, Floats
from engine.inference.junction import NONE, Tree, lay_out
from engine.model.variable import UNOBSERVED

TOO_DENSE = -1.0
TINY = 1e-100
INPUTS_BETWEEN_LIFTS = 4


@inner_kernel
def _lift(cells: Floats, lifts: Floats, first: bool) -> None:
    """Scale tiny cells up one by one, so that a state which many findings tell against can still recover."""
    for cell in range(len(cells)):
        times = 2.0 if cells[cell] < TINY**2 else 1.0 if cells[cell] < TINY else 0.0
        cells[cell] *= TINY**-2 if times == 2 else 1 / TINY if times == 1 else 1.0
        lifts[cell] = times + (0.0 if first else lifts[cell])


@inner_kernel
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
def log_observed(factors: Factors, codes: Codes, used: Flags) -> float:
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


@inner_kernel
def _send(cells: Floats, message: Floats, maximise: bool) -> float:
    """Eliminate the clique's own variable. The message is scaled to sum to one; returns what it summed to."""
    for cell in range(len(message)):
        message[cell] = cells[cell]
    for start in range(len(message), len(cells), len(message)):
        slab = cells[start:]
        for cell in range(len(message)):
            larger = slab[cell] if slab[cell] > message[cell] else message[cell]
            message[cell] = larger if maximise else slab[cell] + message[cell]
    scale = total(message)
    for cell in range(len(message)):
        message[cell] /= scale
    return scale


@lean_kernel
def collect(factors: Factors, evidence: Evidence, tree: Tree, work: Buffers, maximise: bool) -> float:
    """Pass messages to the roots. Returns the log probability of the evidence, or of its best explanation."""
    logarithm = log_observed(factors, evidence.codes, tree.used)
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
            shape = align(factors, evidence.codes, tree, work.offsets, variable, source)
            values = factors.values if source < len(tree.cliques) else work.cells
            multiply(cells, values, work, shape, taken == 0)
            source, taken = tree.next_input[source], taken + 1
        if evidence.soft[variable]:
            for state in range(node.states):
                for cell in range(state * slab, (state + 1) * slab):
                    cells[cell] *= evidence.likelihoods[node.first_state + state]
        if taken > INPUTS_BETWEEN_LIFTS:
            logarithm += _settle(cells, lifts)
        clique.scale = _send(cells, work.cells[end : end + slab], maximise)
        if clique.scale == 0:
            return -np.inf
        logarithm += math.log(clique.scale)
    return logarithm


@lean_kernel
def distribute(factors: Factors, codes: Codes, tree: Tree, work: Buffers, posteriors: Floats) -> None:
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
            shape = align(factors, codes, tree, work.offsets, parent, len(tree.cliques) + variable)
            marginalise(work.cells[above.start :], news, work, shape)
        for cell in range(slab):
            sent = message[cell] * clique.scale
            news[cell] = news[cell] / sent if sent > 1e-307 else 0.0  # Any smaller, and the ratio could overflow.
        for state in range(node.states):
            part = cells[state * slab : (state + 1) * slab]
            for cell in range(slab):
                part[cell] *= news[cell]
            chance = total(part)
            posteriors[node.first_state + state] = chance if chance < 1 else 1.0


@lean_kernel
def trace_back(factors: Factors, tree: Tree, work: Buffers, codes: Codes) -> None:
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
    work: Buffers,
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
