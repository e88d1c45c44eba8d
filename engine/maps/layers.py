"""What a map can show: a value for each cell, and what the values mean."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from engine.data.columns.ordering import ladder_steps
from engine.inference.factors import Floats
from engine.inference.wording import describe_finding
from engine.maps.cells import Cells
from engine.maps.map import Map, make_map
from engine.model.variable import UNOBSERVED, Variable
from engine.text import _

LayerName = Literal["chance", "before", "change", "likeliest", "expected", "uncertainty", "wrong", "observed"]
LAYERS: tuple[LayerName, ...] = get_args(LayerName)
RIGHT, MISSED, FALSE_ALARM, OTHERWISE_WRONG = range(4)


class Layer(NamedTuple):
    title: str
    kind: Literal["share", "change", "number", "ordered", "classes", "errors"]
    values: Floats  # For each cell, a number or the place of its class among the labels. NaN where there is none.
    labels: tuple[str, ...] = ()
    blank: int | None = None  # The class that stands for blanks.


def layers_of(found: Map) -> list[LayerName]:
    """The layers that this map has."""
    absent = set[LayerName]()
    if not found.changes:
        absent |= {"before", "change"}
    if not found.variable.means:
        absent.add("expected")
    if not found.cells.has(found.question.target):
        absent |= {"wrong", "observed"}
    return [name for name in LAYERS if name not in absent]


def layer(found: Map, name: LayerName) -> Layer:
    variable = found.variable
    outcome = describe_finding(variable, variable.states[found.question.state])
    match name:
        case "chance":
            return Layer(_("Chance of {outcome}", outcome=outcome), "share", found.chance)
        case "before":
            return Layer(_("Chance of {outcome} before", outcome=outcome), "share", found.chance_before)
        case "change":
            return Layer(_("Change in the chance of {outcome}", outcome=outcome), "change", found.change)
        case "likeliest":
            return _states(_("Likeliest state of {name}", name=variable.name), variable, found.likeliest)
        case "expected":
            assert found.expected is not None
            return Layer(_("Expected value of {name}", name=variable.name), "number", found.expected)
        case "uncertainty":
            return Layer(_("Uncertainty about {name}", name=variable.name), "share", found.uncertainty)
        case "wrong":
            return _errors(found)
        case "observed":
            return observed_states(found.cells, variable.name)


def observed_states(cells: Cells, name: str) -> Layer:
    variable, codes = cells.network.variable(name), cells.codes[cells.network.index(name)]
    states = np.where(codes == UNOBSERVED, np.nan, codes)
    return _states(_("{name}, as observed", name=variable.name), variable, states)


def observed_values(cells: Cells, name: str) -> Layer:
    """The numbers before binning where they are at hand, and else the states."""
    states = observed_states(cells, name)
    return Layer(states.title, "number", cells.numbers[name]) if name in cells.numbers else states


def without_scenario(found: Map) -> Map:
    """The map that can be compared with what was observed."""
    return make_map(found.cells, found.scenario.but(interventions={})) if found.scenario.interventions else found


def _states(title: str, variable: Variable, states: Floats) -> Layer:
    values = variable.value_states
    ordered = variable.numeric or ladder_steps(frozenset(values)) == values
    return Layer(title, "ordered" if ordered else "classes", states, variable.labels, variable.missing_state)


def _errors(found: Map) -> Layer:
    plain, state = without_scenario(found), found.question.state
    likeliest, observed = plain.likeliest, plain.observed
    cases = [np.isnan(likeliest + observed), likeliest == observed, observed == state, likeliest == state]
    errors = np.select(cases, [np.nan, RIGHT, MISSED, FALSE_ALARM], OTHERWISE_WRONG)
    label = found.variable.labels[state]
    labels = [_("Right"), _("Missed: {state}", state=label), _("Wrongly expected: {state}", state=label)]
    if len(found.variable.states) > 2:
        labels.append(_("Wrong between other states"))
    return Layer(_("Where the network is wrong about {name}", name=found.variable.name), "errors", errors, (*labels,))
