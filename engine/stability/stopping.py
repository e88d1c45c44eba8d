"""When a bootstrap has shown enough: once the replicates still to come could hardly change a verdict."""

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.stability.bootstrap import BETWEEN_LOOKS, REPLICATES, THRESHOLD, Tallies
from engine.stability.verdicts import SOLID_CONFIDENCE

FEWEST = 40  # The shares of the directions need this many, however plain the links are.
# Even all the replicates tell a share near a threshold only to about this much, so a link may end this far across.
LEEWAY = 0.03
RISK = 0.05


def is_settled(tallies: Tallies) -> bool:
    """Whether every pair's share would stay on its side of each threshold, were all `REPLICATES` made."""
    if tallies.graphs < FEWEST or tallies.graphs % BETWEEN_LOOKS:
        return False
    found = {round(share * tallies.graphs) for share in tallies.confidence().values()}
    return all(chance_of_crossing(times, tallies.graphs) < RISK for times in found)


def chance_of_crossing(found: int, made: int) -> float:
    """The chance that a pair found in so many of the replicates made ends more than `LEEWAY` across a threshold.

    It is a chance given the replicates so far, under Jeffreys's prior, so it holds however often it has been asked.
    """
    more = np.arange(REPLICATES - made + 1)
    final, crosses = found + more, np.zeros(len(more), np.bool_)
    for threshold in (THRESHOLD, SOLID_CONFIDENCE):
        if found / made >= threshold:
            crosses |= final < round(REPLICATES * (threshold - LEEWAY))
        else:
            crosses |= final >= round(REPLICATES * (threshold + LEEWAY))
    return float(_beta_binomial(REPLICATES - made, found + 0.5, made - found + 0.5)[crosses].sum())


def _beta_binomial(trials: int, hits: float, misses: float) -> NDArray[np.float64]:
    """The chance of each count. `scipy.stats` has it too, but takes a second to import."""
    counts, betaln = np.arange(trials + 1), scipy.special.betaln
    ways = scipy.special.binom(trials, counts)
    return np.asarray(ways * np.exp(betaln(counts + hits, trials - counts + misses) - betaln(hits, misses)))
