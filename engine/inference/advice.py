"""What to do: single actions and combinations in order of their gain, and the best that can be recommended."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from engine.arguments import whole_number
from engine.errors import ImpossibleEvidence
from engine.inference.decision import Action, Decision, Plan, decision_of
from engine.inference.network import Network
from engine.inference.plan_checks import Weighed, check, weigh
from engine.inference.plans import ranked, search_plans, without_idle_actions
from engine.inference.policy import describe_plan
from engine.inference.scenario import Scenario
from engine.inference.segments import Segment
from engine.inference.stakes import Goal, Stakes, Values
from engine.libraries import pd

CHECKED = 6  # Each check takes about as long as one what-if answer.
COMBINATIONS = 3


@dataclass(frozen=True, eq=False)
class Advice:
    decision: Decision
    actions: tuple[Weighed, ...]  # Every single action, the best first, and those over the budget last.
    combinations: tuple[Weighed, ...]  # The best few within the budget.
    complete: bool  # Whether every affordable combination was tried.
    best: Weighed | None  # What is recommended, with any doubts that it has. None means: do nothing.

    @property
    def options(self) -> list[Weighed]:
        """Everything in one ranking, with doing nothing in its place."""
        decision = self.decision
        options = [*self.actions, *self.combinations]
        if decision.stakes.must_act:
            options = [own for own in options if len(own.plan) == len(decision.levers)]
        else:
            options.append(weigh(decision, (), 0.0))
        by_plan = {own.plan: own for own in options}
        return [by_plan[plan] for plan in _in_order(decision, {own.plan: own.gain for own in options})]

    @property
    def table(self) -> pd.DataFrame:
        """The `options`, with the columns of `levers`, but `action` in place of `variable` and `state`."""
        options = self.options
        table = _table(self.decision, options, self.best.plan if self.best else ())
        table.insert(0, "action", [describe_plan(self.decision.network, own.plan) for own in options])
        return table


class Aim(NamedTuple):
    segment: Segment
    decision: Decision  # For the segment's cases.
    weighed: Weighed
    passed_over: bool = False  # Whether the network expects more in another segment, where it does not hold up.


def levers(
    network: Network,
    scenario: Scenario,
    variables: Iterable[str] | Mapping[str, Mapping[str, float]],
    *,
    goal: Goal | None = None,
    values: Mapping[str, float] | None = None,
    budget: float | None = None,
    checked: int = CHECKED,
) -> pd.DataFrame:
    """Every single action, the best first. `gain` is over doing nothing, and above 0 is always good.

    Read the `verdict` before acting. At most one row is `recommended`, and none if doing nothing is best.

    Args:
        network: A learned or imported network.
        scenario: The target and its state. With findings, the ranking is for those cases.
        variables: What can be changed; or {variable: {state: cost}}, which also limits the states.
        goal: To "lower" or "raise" the chance of the target's state. By default it is raised, unless it is plainly
            a harm, such as churn, default or death. The column `goal` says which.
        values: {state of the target: value}. The gain is then in expected value, less the cost.
        budget: The most that can be spent on one case.
        checked: How many of the best get intervals, and are compared with the rows.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> best = levers(asia, Scenario(target="dysp", state="yes"), ["smoke", "bronc"], goal="lower").iloc[0]
        >>> best["variable"], best["state"], round(float(best["gain"]), 2)
        ('bronc', 'no', 0.3)
    """
    if not isinstance(variables, Mapping):
        variables = {name: {} for name in ([variables] if isinstance(variables, str) else variables)}
    stakes = Stakes.of(target=scenario.target, state=scenario.state, goal=goal, levers=dict(variables), budget=budget)
    if values and scenario.target:
        stakes = stakes.but(values=[Values.by_state(scenario.target, dict(values))])
    decision = decision_of(network, scenario, stakes)
    actions = _single_actions(decision, whole_number("checked", checked, 0))
    best = _best(actions)
    table = _table(decision, actions, best.plan if best else ())
    chosen = [(network.variables[variable], state) for own in actions for variable, state in own.plan]
    table.insert(0, "variable", [variable.name for variable, state in chosen])
    table.insert(1, "state", [variable.states[state] for variable, state in chosen])
    return table


def advise(network: Network, scenario: Scenario, stakes: Stakes, checked: int = CHECKED) -> Advice:
    """The single actions, the best combinations within the budget, and the one plan to recommend, if any.

    Args:
        network: A learned or imported network.
        scenario: Any findings, and the target if the stakes name none.
        stakes: The levers, with any costs, values and budget.
        checked: How many of the best single actions get intervals, and are compared with the rows.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> costs = {"smoke": {"no": 1}, "bronc": {"no": 5}, "tub": {"no": 1}}
        >>> stakes = Stakes.of(target="dysp", state="yes", goal="lower", levers=costs, budget=4)
        >>> advise(asia, Scenario(), stakes).table["action"][0]
        'smoke set to no and tub set to no'
    """
    decision = decision_of(network, scenario, stakes)
    actions, search = _single_actions(decision, whole_number("checked", checked, 0)), search_plans(decision)
    several = [plan for plan in without_idle_actions(search) if len(plan) > 1]
    several = [plan for plan in several if decision.suspects.isdisjoint(dict(plan))]
    # A sound action must not carry an unsound one with it.
    sound = {own.plan[0] for own in actions if own.clear}
    plans = dict.fromkeys([*several[:COMBINATIONS], *islice(filter(sound.issuperset, several), 2)])
    combinations = [_combination(decision, plan, search.gains[plan], sound) for plan in plans]
    whole = [own for own in (*actions, *combinations) if not stakes.must_act or len(own.plan) == len(decision.levers)]
    return Advice(decision, tuple(actions), tuple(combinations), search.complete, _best(whole))


def aim(advice: Advice, found: Sequence[Segment]) -> Aim | None:
    """The segment in which the best plan, or one of its actions, gains most for each case and holds up.

    None if no segment gains more than all the cases do, or if the advice is for a segment already.

    Args:
        advice: For all the cases.
        found: The segments of the same target.

    Example:
        >>> from engine.inference import segments
        >>> network, asked = engine.read_network("sample_data/asia.bif"), Scenario(target="dysp", state="yes")
        >>> advice = advise(network, asked, Stakes.of(goal="lower", levers={"bronc": {}}))
        >>> aim(advice, segments(network, asked)).segment.findings["bronc"]
        'yes'
    """
    decision, best = advice.decision, advice.best
    if decision.stakes.must_act or decision.given.variables:
        return None
    if best:
        plans = list(dict.fromkeys([best.plan, *((action,) for action in best.plan)]))
    else:  # An action that does not pay for all the cases may pay for some.
        hopeless = {"no chain", "over budget", "could be a symptom"}
        plans = [own.plan for own in advice.actions if hopeless.isdisjoint(own.doubts)][:CHECKED]
    tries = []
    for segment in found:
        with suppress(ImpossibleEvidence):
            local = decision.among(segment.findings)
            if not local.symptoms and decision.suspects.isdisjoint(local.given.variables):
                tries += [Aim(segment, local, weigh(local, plan, local.gain(plan))) for plan in plans]
    tries.sort(key=lambda own: (-round(own.weighed.gain / decision.scale, 11), len(own.weighed.plan)))
    for segment, local, weighed, _passed_over in tries[:CHECKED]:
        if weighed.gain > (best.gain if best else 0):
            checked = check(local, weighed)
            if checked.clear and "few like cases" not in checked.doubts:
                return Aim(segment, local, checked, segment is not tries[0].segment)
    return None


def _single_actions(decision: Decision, checked: int) -> list[Weighed]:
    """Checking goes on past the first few until one holds up, or none is left that could."""
    gains: dict[Plan, float] = {(action,): decision.gain((action,)) for action in decision.costs}
    actions: list[Weighed] = []
    for place, plan in enumerate(_in_order(decision, gains)):
        weighed = weigh(decision, plan, gains[plan])
        needed = checked and "not checked" in weighed.doubts and not any(own.clear for own in actions)
        actions.append(check(decision, weighed) if place < checked or needed else weighed)
    return actions


def _in_order(decision: Decision, gains: dict[Plan, float]) -> list[Plan]:
    return sorted(ranked(decision, gains, gains), key=lambda plan: not decision.affords(plan))


def _combination(decision: Decision, plan: Plan, gain: float, sound: set[Action]) -> Weighed:
    """It is clear only if there are rows like it, and each action holds up alone or clearly adds to the others."""
    weighed = check(decision, weigh(decision, plan, gain))
    if decision.network.estimation is None or not weighed.clear:
        return weighed
    if "few like cases" in weighed.doubts:
        return replace(weighed, clear=False)
    rests = (tuple(other for other in plan if other != action) for action in set(plan) - sound)
    if any(weighed.interval.low <= decision.gain(rest) for rest in rests):
        return replace(weighed, doubts=("part could be chance", *weighed.doubts), clear=False)
    return weighed


def _best(options: Sequence[Weighed]) -> Weighed | None:
    """Where the rows disagree with the network, the lower of their two figures counts."""

    def credited(own: Weighed) -> float:
        return min(own.gain, own.rows_gain) if "rows disagree" in own.doubts else own.gain

    clear = [own for own in options if own.clear]
    return max(clear, key=lambda own: round(credited(own), 11), default=None)


def _table(decision: Decision, options: Sequence[Weighed], best: Plan) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "goal": "value" if decision.stakes.values else decision.stakes.goal,
            "prior": decision.chance(()),
            "probability": [own.chance for own in options],
            "cost": [own.cost for own in options],
            "gain": [own.gain for own in options],
            "low": [own.interval.low for own in options],
            "high": [own.interval.high for own in options],
            "direction_low": [own.turned.low for own in options],
            "direction_high": [own.turned.high for own in options],
            "rows_gain": [own.rows_gain for own in options],
            "verdict": [own.verdict if own.plan else "" for own in options],
            "recommended": [own.plan == best for own in options],
        }
    )
