"""The joint distribution of a few variables, by variable elimination. Junction trees give only their margins.

See Stanford's CS228 notes, "Variable elimination" (github.com/ermongroup/cs228-notes).
"""

import math
from collections.abc import Sequence

import numpy as np

from engine.inference.contraction import Factor
from engine.inference.factors import Floats, only, relevant, span
from engine.inference.network import Given, Network, evidence_of
from engine.model.variable import UNOBSERVED

MAX_CELLS = 2**24


class TooDense(Exception):
    """A step of the elimination would pass `MAX_CELLS`."""


def joint(network: Network, kept: Sequence[int], given: Given) -> Floats:
    """In proportion to P(kept variables, findings), with an axis for each. None of them may be intervened on."""
    layout, evidence = network.solver.factors, evidence_of(network.solver, given)
    sizes = [len(variable.states) for variable in network.variables]
    observed = {v: int(code) for v, code in enumerate(evidence.codes) if code != UNOBSERVED}
    factors = []
    for child in np.flatnonzero(relevant(layout, evidence, only(layout, *kept))).tolist():
        weights = evidence.likelihoods[span(layout, child)]
        if child in observed and child in kept:
            weights = np.arange(sizes[child]) == observed[child]
        family = (*network.parents[child], child)
        free = [v for v in family if v in kept or v not in observed]
        cells = tuple(slice(None) if v in free else observed[v] for v in family)
        factors.append(Factor(tuple(free), (network.tables[child] * weights)[cells]))
    hidden = {v for factor in factors for v in factor.variables} - set(kept)
    while hidden:
        scopes: dict[int, set[int]] = {v: set() for v in sorted(hidden)}
        for factor in factors:
            for v in hidden.intersection(factor.variables):
                scopes[v].update(factor.variables)
        cheapest = min(scopes, key=lambda v: math.prod(sizes[other] for other in scopes[v]))
        hidden.remove(cheapest)
        inputs = [factor for factor in factors if cheapest in factor.variables]
        factors = [factor for factor in factors if cheapest not in factor.variables]
        rest = sorted(scopes[cheapest] - {cheapest})
        factors.append(Factor(tuple(rest), _product(inputs, [cheapest, *rest], sizes).sum(axis=0)))
    return _product(factors, kept, sizes)


def _product(factors: Sequence[Factor], axes: Sequence[int], sizes: Sequence[int]) -> Floats:
    if math.prod(sizes[v] for v in axes) > MAX_CELLS:
        raise TooDense
    product = np.ones([1] * len(axes))
    for variables, values in sorted(factors, key=lambda factor: factor.values.size):
        aligned = values.transpose(np.argsort([axes.index(v) for v in variables]))
        # Scaled, so that hundreds of findings do not round the product to zero.
        product = product * (aligned / (aligned.max() or 1)).reshape([sizes[v] if v in variables else 1 for v in axes])
    return product
