"""A chain's progress: it descends until no move helps, is perturbed, and keeps the result unless it is worse."""

from typing import NamedTuple

from engine.compiled import inner_kernel, lean_kernel
from engine.structure.chain import Chain, improve, refit
from engine.structure.moves import WORK_BETWEEN_CHECKS, Scorer
from engine.structure.perturbation import perturb


class Budget(NamedTuple):
    """A search ends at whichever comes first. Neither counts seconds, so results do not depend on the machine."""

    rounds: int  # Of perturbing and descending.
    work: int  # A unit takes about a fifth of a nanosecond.


@lean_kernel
def advance(scorer: Scorer, chain: Chain, budget: Budget) -> bool:
    """Go on for a short while, or until there is a new best graph. Returns whether the budget is spent."""
    state, usage = chain.state[0], scorer.usage[0]
    pause_at = usage["work"] + WORK_BETWEEN_CHECKS
    while usage["work"] < pause_at:
        if state["fitted"] < len(chain.order):
            refit(scorer, chain.families[state["fitted"]], chain.place)
            state["fitted"] += 1
            continue
        variable = _next_stale(chain)
        if variable >= 0:
            improve(scorer, chain, variable)
        else:
            improved = _settle(chain)
            state["rounds"] += 1
            if state["rounds"] > budget.rounds or usage["work"] >= budget.work:
                return True
            perturb(scorer, chain)
            if improved:
                break
    return False


@inner_kernel
def _next_stale(chain: Chain) -> int:
    state, count = chain.state[0], len(chain.order)
    for _ in range(count):
        state["cursor"] = state["cursor"] + 1 if state["cursor"] + 1 < count else 0
        variable = chain.order[state["cursor"]]
        if chain.stale[variable]:
            chain.stale[variable] = False
            return int(variable)
    return -1


@inner_kernel
def _settle(chain: Chain) -> bool:
    """Keep the current graph unless it is worse than the best. Returns whether it is better."""
    state, score = chain.state[0], 0
    for variable in range(len(chain.order)):
        score += chain.families[variable]["score"]
    for index in range(len(chain.order)):
        if score >= state["best"]:
            chain.best_order[index], chain.best_families[index] = chain.order[index], chain.families[index]
        else:
            chain.order[index], chain.families[index] = chain.best_order[index], chain.best_families[index]
            chain.place[chain.order[index]] = 2 * index
    improved = score > state["best"]
    state["best"] = max(score, state["best"])
    return bool(improved)
