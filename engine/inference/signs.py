"""Whether a link's child rises or falls with its parent."""

import numpy as np

from engine.inference.association import association, ranked_states
from engine.inference.factors import Floats
from engine.inference.network import Network

CLEAR = 3  # Standard errors, for the trend as a whole.
DOUBTFUL = 2  # Standard errors, for a step against it, and for the trend by the rows' effective number.
SLIGHT = 0.1  # A step back by this share of the whole movement is let pass.
ROUNDING = 1e-9


def link_sign(network: Network, parent: str, child: str, effective_rows: float | None = None) -> int:
    """1 if the child rises with the parent, -1 if it falls, and 0 if that cannot be said.

    Both variables need an order. The plain counts of the pair must go one way, beyond chance, and so must the counts
    with the child's other parents held fixed. In a network without counts, each part of the table must go that way.

    Args:
        network: A learned or imported network.
        parent, child: The ends of one of its links.
        effective_rows: What the rows are worth for this link, where neighbouring rows are alike.

    Example:
        >>> link_sign(engine.read_network("sample_data/asia.bif"), "smoke", "lung")
        1
    """
    tail, head = network.index(parent), network.index(child)
    steps, ranks = ranked_states(network.variables[tail]), ranked_states(network.variables[head])
    if min(len(steps), len(ranks)) < 2:
        return 0
    cells = network.counts[head] if network.counts else network.tables[head]
    cells = np.moveaxis(cells, network.parents[head].index(tail), -2)
    cells = cells.reshape(-1, *cells.shape[-2:])
    if network.counts is None:
        return _sign_of_table(cells[:, steps][:, :, ranks])
    # A table's counts hold a guess for each blank parent.
    plain = network.data.counts(head, [tail]) if network.data and network.data.has_blanks else cells.sum(axis=0)
    worth = min((effective_rows or np.inf) / max(network.rows or 1, 1), 1)
    sign = sign_of_counts(plain[steps][:, ranks].astype(float), worth)
    return sign if sign and association(network, parent, child).trend == ("rises" if sign > 0 else "falls") else 0


def sign_of_counts(counts: Floats, worth: float = 1) -> int:
    """From rows by [step up the parent, rank of the child]. Each row is `worth` that much of an independent one.

    A link may point either way, and a J seen from its side is a steady rise, so the trend must hold from both ends.
    """
    counts = counts[counts.sum(axis=1) > 0][:, counts.sum(axis=0) > 0]
    if min(counts.shape) < 2:
        return 0
    total = counts.sum()
    steps, ranks = _scores(counts.sum(axis=1) / total), _scores(counts.sum(axis=0) / total)
    correlation = steps @ counts @ ranks / total  # Spearman's.
    if abs(correlation) * np.sqrt(total) < max(CLEAR, DOUBTFUL / np.sqrt(worth)):
        return 0
    sign = 1 if correlation > 0 else -1
    return 0 if _turns_back(counts, sign * ranks) or _turns_back(counts.T, sign * steps) else sign


def _turns_back(counts: Floats, scores: Floats) -> bool:
    """Whether the mean score of the columns clearly falls anywhere on the way down the rows."""
    rows = counts.sum(axis=1)
    means = counts @ scores / rows
    falls = np.triu(means[:, None] - means)  # From each step to each later one.
    errors = np.sqrt(1 / rows[:, None] + 1 / rows)
    return bool((falls > np.maximum(DOUBTFUL * errors, SLIGHT * np.ptp(means))).any())


def _scores(shares: Floats) -> Floats:
    """The states' mid-ranks, with mean 0 and variance 1."""
    centred = shares.cumsum() - shares / 2 - 0.5
    return np.asarray(centred / np.sqrt(shares @ centred**2))


def _sign_of_table(chances: Floats) -> int:
    """From chances by [combination of the other parents, step up the parent, rank of the child]."""
    at_most = chances.cumsum(axis=2) / np.maximum(chances.sum(axis=2, keepdims=True), ROUNDING)
    moves = np.diff(at_most, axis=1)
    return int((moves < -ROUNDING).any()) - int((moves > ROUNDING).any())
