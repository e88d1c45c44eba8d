"""Looking before acting: the best action for each thing that may be seen, and what seeing it is worth."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.inference.decision import Decision, Plan, chances_of, decision_of
from engine.inference.factors import Floats
from engine.inference.network import Network
from engine.inference.plans import search_plans
from engine.inference.scenario import Scenario
from engine.inference.stakes import Stakes
from engine.inference.wording import describe_finding, describe_intervention, named
from engine.libraries import pd
from engine.text import N_, _, all_of, joined

MOST_SITUATIONS = 4096
MOST_OPTIONS = 81  # Of more plans, a look chooses among the single actions and the best few combinations.
BEST_COMBINATIONS = 10


class Policy(NamedTuple):
    value: float  # The expected value less the cost. Without values, the target's chance.
    rules: pd.DataFrame  # For each thing that may be `seen`: its `probability`, the best `action`, and its `gain`.


class Outlook(NamedTuple):
    situations: list[tuple[int, ...]]  # The states that may be seen together.
    chances: Floats
    baselines: Floats
    gains: Floats  # (situations, plans)

    @property
    def best(self) -> float:
        return float(self.chances @ self.gains.max(axis=1))


def best_policy(network: Network, scenario: Scenario, stakes: Stakes) -> Policy:
    """The best plan for each combination of the variables that are seen first. This solves an influence diagram.

    Args:
        network: A learned or imported network.
        scenario: Any findings.
        stakes: The levers and values, with `informed_by`.

    Example:
        >>> from engine.inference import Values
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> values = [Values.by_state("dysp", {"yes": -100})]
        >>> stakes = Stakes.of(levers={"bronc": {"no": 30}}, values=values, informed_by=["smoke"])
        >>> best_policy(asia, Scenario(), stakes).rules["action"].tolist()
        ['bronc set to no', 'Do nothing']
    """
    decision = decision_of(network, scenario, stakes)
    seen, plans = _seen_first(decision), _options(decision)
    outlook = _outlook(decision, seen, plans)
    rules = pd.DataFrame(
        {
            "seen": [_describe_seen(network, seen, states) for states in outlook.situations],
            "probability": outlook.chances,
            "action": [describe_plan(network, plans[best]) for best in outlook.gains.argmax(axis=1)],
            "gain": outlook.gains.max(axis=1),
        }
    )
    value = outlook.best + float(outlook.chances @ outlook.baselines)
    return Policy(value if stakes.values else abs(value), rules)


def value_of_information(network: Network, scenario: Scenario, stakes: Stakes) -> pd.DataFrame:
    """What it is worth to see one more variable of each case before acting, the most valuable first.

    `value` is in the unit of the gains, and `changes` is the share of cases in which the best plan would be another.
    What a lever can change cannot be seen beforehand, and is not listed. Nor is the target.

    Args:
        network: A learned or imported network.
        scenario: Any findings, and the target if the stakes name none.
        stakes: The levers, with any costs, values and budget.

    Example:
        >>> from engine.inference import Values
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> stakes = Stakes.of(levers={"bronc": {"no": 30}}, values=[Values.by_state("dysp", {"yes": -100})])
        >>> value_of_information(asia, Scenario(), stakes)["variable"][0]
        'smoke'
    """
    decision = decision_of(network, scenario, stakes)
    seen, plans = _seen_first(decision), _options(decision)
    unseen = decision.moved_by(decision.levers) | decision.given.variables | set(seen) | decision.suspects
    if decision.aim:
        unseen.add(decision.aim.target)
    rows = []
    for variable in set(range(len(network.names))) - unseen:
        outlook = _outlook(decision, [*seen, variable], plans)
        losses = _losses_without_the_last(outlook)
        changed = losses > 1e-10 * decision.scale
        chosen = outlook.gains.argmax(axis=1)
        rules = (
            _(
                "{action} if {seen}",
                action=describe_plan(network, plans[chosen[index]]),
                seen=_describe_seen(network, [*seen, variable], outlook.situations[index]),
            )
            for index in np.flatnonzero(changed)
        )
        value, changes = float(outlook.chances @ (losses * changed)), float(outlook.chances @ changed)
        rows.append((network.names[variable], value, changes, joined(rules, 3)))
    rows.sort(key=lambda row: (-round(row[1] / decision.scale, 11), row[0]))
    return pd.DataFrame(rows, columns=["variable", "value", "changes", "instead"])


def describe_plan(network: Network, plan: Plan) -> str:
    actions = [describe_intervention(network.variables[v], network.variables[v].states[state]) for v, state in plan]
    return joined(actions, len(actions)) or _("Do nothing")


def _describe_seen(network: Network, seen: Sequence[int], states: Sequence[int]) -> str:
    variables = [network.variables[v] for v in seen]
    findings = [describe_finding(own, own.states[state]) for own, state in zip(variables, states, strict=True)]
    return all_of(findings, len(findings))


def _seen_first(decision: Decision) -> list[int]:
    network = decision.network
    known = {v for v, finding in decision.given.findings if not isinstance(finding, tuple)}
    known.update(dict(decision.given.interventions))
    seen = [v for v in dict.fromkeys(map(network.index, decision.stakes.informed_by)) if v not in known]
    for variable in decision.moved_by(decision.levers).intersection(seen):
        template = N_("{name} cannot be seen before acting, since a lever changes it.")
        raise InputError(_(template, name=named(network.names[variable])))
    return seen


def _options(decision: Decision) -> list[Plan]:
    plans = list(search_plans(decision).gains)
    if not decision.stakes.must_act:
        plans = [plan for plan in plans if decision.suspects.isdisjoint(dict(plan))]
    if len(plans) > MOST_OPTIONS and not decision.stakes.must_act:
        return [plan for place, plan in enumerate(plans) if len(plan) < 2 or place < BEST_COMBINATIONS]
    return plans


def _outlook(decision: Decision, seen: Sequence[int], plans: Sequence[Plan]) -> Outlook:
    network = decision.network
    if math.prod(len(network.variables[v].states) for v in seen) > MOST_SITUATIONS:
        raise InputError(_("Too much is seen before acting: over {most:,} combinations.", most=MOST_SITUATIONS))
    chances = chances_of(network, tuple(seen), decision.given) if seen else np.ones(())
    situations = [states for states in np.ndindex(chances.shape) if chances[states] > 0]
    informed = [decision.knowing(zip(seen, states, strict=True)) for states in situations]
    return Outlook(
        situations,
        np.array([chances[states] for states in situations]),
        np.array([own.baseline for own in informed]),
        np.array([[own.gain(plan) for plan in plans] for own in informed]),
    )


def _losses_without_the_last(outlook: Outlook) -> Floats:
    """In each situation, what is lost by the plan that would be chosen without the last variable."""
    losses = np.zeros(len(outlook.situations))
    for others in {states[:-1] for states in outlook.situations}:
        alike = np.array([states[:-1] == others for states in outlook.situations])
        gains = outlook.gains[alike]
        losses[alike] = gains.max(axis=1) - gains[:, (outlook.chances[alike] @ gains).argmax()]
    return losses
