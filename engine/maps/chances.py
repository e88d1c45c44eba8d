"""The target's chances in every cell. Cells that agree in all that bears on the target are solved once."""

from typing import NamedTuple

import numpy as np

from engine.inference import Network, predict_codes
from engine.inference.factors import Codes, Floats, Integers
from engine.libraries import pd
from engine.model.graph import markov_blankets, place_parents_first
from engine.model.variable import UNOBSERVED

LARGEST_KEY = 2**62


class Kinds(NamedTuple):
    """Cells sorted into kinds that share an answer."""

    of_cell: Integers
    codes: Codes  # (variables, kinds): one cell of each kind.


def kinds_of(network: Network, target: int, codes: Codes) -> Kinds:
    keys, span = np.zeros(codes.shape[1], np.int64), 1
    for variable in sorted(_bearing(network, target, codes)):
        states = len(network.variables[variable].states)
        if span * (states + 1) > LARGEST_KEY:
            keys, distinct = pd.factorize(keys)
            span = len(distinct)
        keys *= states + 1
        keys += np.minimum(codes[variable], np.uint8(states))
        span *= states + 1
    of_cell, distinct = pd.factorize(keys)
    examples = np.empty(len(distinct), np.intp)
    examples[of_cell] = np.arange(len(of_cell))
    return Kinds(of_cell, codes[:, examples])


def _bearing(network: Network, target: int, codes: Codes) -> set[int]:
    """The target's Markov blanket, and that of each member which some cell lacks, and so on outwards."""
    if not all(table.all() for table in network.tables):  # Any variable may then make a cell impossible.
        return set(range(len(codes))) - {target}
    informed = [target, *np.flatnonzero((codes != UNOBSERVED).any(axis=1)).tolist()]
    relevant = set(place_parents_first(informed, network.parents))
    blankets = markov_blankets([family if child in relevant else () for child, family in enumerate(network.parents)])
    reached, waiting = {target}, [target]
    while waiting:
        fresh = blankets[waiting.pop()] - reached
        reached |= fresh
        waiting += [variable for variable in fresh if (codes[variable] == UNOBSERVED).any()]
    return reached - {target}


def chances_of(network: Network, target: int, codes: Codes) -> Floats:
    """(cases, states), with NaN for a case that the network holds impossible."""
    return predict_codes(network, network.names[target], codes)
