"""Variables whose states were declared. Those that the data lack come last in a table, and are never observed."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from engine.data import UNOBSERVED, Encoded, Study, Variable
from engine.data.columns.choose import role_of
from engine.data.encode.states import place
from engine.errors import InputError
from engine.settings import Settings
from engine.text import _, listed, quoted


def declared(settings: Settings, measured: Collection[str]) -> list[Variable]:
    """Those with data, then those without."""
    variables = [
        Variable(name, states, role=role_of(name, settings), measured=name in measured)
        for name, states in settings.states.items()
    ]
    return sorted(variables, key=lambda variable: not variable.measured)


def values_without_a_state(study: Study, variable: Variable) -> list[str]:
    found: dict[str, None] = {}
    for columns in study.tables.values():
        column = columns[variable.name]
        strays = column.take(np.flatnonzero((place(variable, column) == UNOBSERVED) & ~column.blank)).as_categories()
        found |= dict.fromkeys(strays.labels[code] for code in np.unique(strays.codes))
    return list(found)


def check_declared(study: Study, settings: Settings) -> None:
    for variable in declared(settings, study.variables):
        if variable.measured and (strays := values_without_a_state(study, variable)):
            message = _(
                "{name} holds {values}, but its states were given as {states}.",
                name=quoted(variable.name),
                values=listed(strays),
                states=listed(variable.states),
            )
            raise InputError(message)


def with_unmeasured(table: Encoded, variables: Sequence[Variable]) -> Encoded:
    """The table's measured variables, and then those of `variables` that have no data."""
    table, added = table.measured, tuple(variable for variable in variables if not variable.measured)
    if not added:
        return table
    blanks = np.full((len(added), table.rows), UNOBSERVED, np.uint8)
    return replace(table, variables=table.variables + added, codes=np.vstack([table.codes, blanks]))
