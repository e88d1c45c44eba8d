"""The two ways in which order search leaves a local optimum: shuffle some neighbours, or regrow one family."""

import numpy as np

from engine.compiled import as_int, inlined_kernel, inner_kernel
from engine.structure.chain import Chain, adopt, move, refit, send_back, slide
from engine.structure.counting import Family, has_parent, toggle_parent
from engine.structure.moves import FREE, Scorer, score_afresh

# Found by trial on simulated data. Results change little for values near these.
LONGEST_WALK = 5
THROW_ANYWHERE = 0.6  # The chance of that, rather than just past a neighbour.
PASS_CHILDREN = 0.3  # The chance that a regrown variable goes last alone, rather than with its descendants.
FORCED_PARENTS = 4
GREATEST_LOSS = 15.0  # In score, for one forced parent.

_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


@inlined_kernel
def perturb(scorer: Scorer, chain: Chain) -> None:
    """The two kinds take turns, and regrowing visits the variables in rotation."""
    turn, kind = divmod(chain.state[0]["rounds"], 2)
    if kind:
        _shuffle_neighbours(scorer, chain)
    else:
        _regrow(scorer, chain, turn % len(chain.order), turn >= len(chain.order))


@inner_kernel
def _random(chain: Chain) -> float:
    """Uniform on [0, 1), from Knuth's linear congruential generator."""
    state = chain.state[0]
    state["random"] = np.uint64(state["random"]) * _MULTIPLIER + _INCREMENT
    return float(state["random"] >> 32 & 0xFFFFFFFF) / 2**32


@inlined_kernel
def _throw(scorer: Scorer, chain: Chain, variable: int, end: int) -> None:
    move(chain, variable, slide(scorer, chain, variable, end, np.inf)[2])


@inlined_kernel
def _shuffle_neighbours(scorer: Scorer, chain: Chain) -> None:
    """Walk a few steps through the graph, throwing each variable met past the next one, or anywhere."""
    count = len(chain.order)
    variable = int(_random(chain) * count)
    for _ in range(1 + int(_random(chain) * LONGEST_WALK)):
        neighbour, seen = int(_random(chain) * count), 0
        for other in range(count):
            if has_parent(chain.families[variable], other) or has_parent(chain.families[other], variable):
                seen += 1
                if _random(chain) * seen < 1:
                    neighbour = other
        end = int(_random(chain) * count) if _random(chain) < THROW_ANYWHERE else chain.place[neighbour] // 2
        _throw(scorer, chain, variable, end)
        variable = neighbour


@inlined_kernel
def _regrow(scorer: Scorer, chain: Chain, variable: int, vary: bool) -> None:
    """Make a variable late, force a few parents on it even at a loss, and then refit it.

    This finds parents that matter only together, such as those of an AND or an XOR. With `vary`, chance has a say.
    """
    if _random(chain) < PASS_CHILDREN:
        _throw(scorer, chain, variable, len(chain.order) - 1)
    else:
        send_back(scorer, chain, variable)
    chain.mover_at[0] = chain.families[variable]
    family = chain.mover_at[0]
    for slot in range(family["size"] - 1, -1, -1):
        parent = as_int(family["parents"][slot])
        if vary and scorer.problem.rules[variable, parent] == FREE and _random(chain) < 0.5:
            toggle_parent(family, parent)
    for step in range(min(FORCED_PARENTS, scorer.problem.max_parents - family["size"])):
        parent = _least_bad_parent(scorer, chain, family, 0.5 if vary and step == 0 else 0.0)
        if parent < 0:
            break
        toggle_parent(family, parent)
    refit(scorer, family, chain.place)
    adopt(chain, family)


@inlined_kernel
def _least_bad_parent(scorer: Scorer, chain: Chain, family: Family, overlooked: float) -> int:
    """The best further parent, if any loses little enough. A share of the candidates is `overlooked`."""
    child, scores = family["child"], scorer.scratch.toggled
    best, best_score = -1, score_afresh(scorer, family) - round(GREATEST_LOSS * scorer.problem.criterion.unit)
    for other in chain.order[: chain.place[child] // 2]:
        candidate = scorer.problem.rules[child, other] == FREE and not has_parent(family, other)
        if candidate and scores[other] > best_score and _random(chain) >= overlooked:
            best, best_score = other, scores[other]
    return best
