"""What becomes of each column's blanks: a state of their own, unobserved cells, or a typical value."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from engine.data.columns.column import Column
from engine.data.encode.categories import added_label
from engine.data.threads import for_each
from engine.errors import InputError
from engine.model.encoded import Counts, Encoded
from engine.model.variable import MAX_STATES, UNOBSERVED, Variable
from engine.model.weights import count_cases
from engine.settings import Resolved
from engine.text import Note, _, quoted

FALSE_ALARMS = 0.01  # The chance that any blank in a table seems to tell something, if all fell at random.
LEAST_GAP = 0.1  # Between the shares in the blank rows and in the rest. A long table shows gaps too small to matter.
RARE_GAP = 5  # Unless a state is so many times as common among the blanks.
BLANK_NOTES = (
    *("blanks_tell", "blanks_tell_nothing", "blanks_inferred", "blanks_as_state"),
    *("filled_with_median", "filled_with_mode", "dropped_rows", "blank_together"),
)
_MANY_BLANKS = 30
_MANY_BLANKS_SHARE = 0.05


class Tell(NamedTuple):
    """A state of another variable, whose share differs between a column's blank rows and its other rows."""

    other: str
    other_state: str
    among_blank: float
    among_rest: float


def blanks_get_a_state(variable: Variable, column: Column, settings: Resolved) -> bool:
    """The classic rule, by which the others are filled. It also serves while cuts are chosen, before any is settled.

    A cell that could not be read is unlikely to be typical.
    """
    rule = settings.blank_rule(variable.name)
    if not column.blanks or (column.distinct and rule == "fill"):
        return False
    many = column.blank_cases >= min(_MANY_BLANKS, _MANY_BLANKS_SHARE * column.cases)
    return many or rule not in ("auto", "infer") or column.unreadable > 0 or variable.missing_state is not None


def settle_blanks(
    table: Encoded, columns: Sequence[Column], settings: Resolved, notes: Sequence[list[Note]]
) -> Encoded:
    """From a table whose blanks are all unobserved, the one to learn from. Each column's `notes` get the reason."""
    incomplete = [position for position, column in enumerate(columns) if column.blanks]
    if not incomplete:
        return table
    variables, codes, classic = list(table.variables), table.codes, settings.preset == "classic"
    level = FALSE_ALARMS / (len(incomplete) * len(columns))
    totals = for_each(partial(table.tally, size=UNOBSERVED + 1), table.codes, table.rows)
    for position in incomplete:
        variable, column = variables[position], columns[position]
        rule, facts = settings.blank_rule(variable.name), {"column": variable.name, "count": column.blank_cases}
        undecided = rule == "auto" and not classic and variable.missing_state is None
        tell = _clearest_tell(table, totals, position, level) if undecided else None
        if column.distinct and (rule == "infer" or (undecided and tell is None)):
            notes[position].append(Note.of("blanks_inferred" if rule == "infer" else "blanks_tell_nothing", **facts))
            variables[position] = variable.without_blank_state()  # An earlier run's variable may have one.
            continue
        if tell or blanks_get_a_state(variable, column, settings):
            variables[position] = variable = _with_blank_state(variable, apart=not classic)
            state, code = variable.missing_state or 0, "blanks_tell" if tell else "blanks_as_state"
        else:
            state = typical_state(variable, table.counts(position, ()))
            code = "filled_with_median" if variable.numeric else "filled_with_mode"
        told = tell._asdict() if tell else {}
        if tell and table.variables[table.names.index(tell.other)].is_ours(tell.other_state):
            told["other_state_is_ours"] = True
        notes[position].append(Note.of(code, **facts, state=variable.states[state], **told))
        codes = codes.copy() if codes is table.codes else codes
        codes[position, column.blank] = state
    return replace(table, variables=tuple(variables), codes=codes)


def typical_state(variable: Variable, counts: Counts) -> int:
    """The median of a number, and the mode of a category."""
    return int(np.searchsorted(np.cumsum(counts), counts.sum() / 2) if variable.numeric else counts.argmax())


def _with_blank_state(variable: Variable, apart: bool) -> Variable:
    if variable.missing_state is not None:
        return replace(variable, blank_apart=apart and variable.missing_state > 0)
    state = len(variable.states)
    if state == MAX_STATES:
        raise InputError(
            _("{name} needs more than the limit of {limit} states.", name=quoted(variable.name), limit=MAX_STATES)
        )
    states = (*variable.states, added_label("(missing)", (*variable.states, *dict(variable.aliases))))
    means = (*variable.means, None) if variable.numeric else ()
    return replace(variable, states=states, means=means, missing_state=state, blank_apart=apart and state > 0)


def _clearest_tell(table: Encoded, totals: Sequence[Counts], position: int, level: float) -> Tell | None:
    """Only the other variables' values are looked at, so blanks that are merely shared tell nothing.

    `totals` has each variable's states in all the rows, so only the blank rows need counting.
    """
    rows = np.flatnonzero(table.codes[position] == UNOBSERVED)
    weights = table.weights.values[rows] if table.weights else None
    best, most = None, 0.0
    for other in table.by_name:
        variable = table.variables[other]
        in_blanks = np.bincount(table.codes[other].take(rows), weights, UNOBSERVED + 1)
        counts = np.array([totals[other] - in_blanks, in_blanks])[:, : len(variable.states)]
        if not counts.any(axis=1).all():
            continue
        rest, blanks = counts / counts.sum(axis=1, keepdims=True)
        gap = blanks - rest
        # A few rows of a rare state would pass for many times as common by chance.
        rare = (blanks > RARE_GAP * rest) & (counts[1] >= RARE_GAP)
        statistic, degrees = _g_test(counts)
        matters = gap.clip(0).sum() >= LEAST_GAP or rare.any()
        if matters and degrees and scipy.special.chdtrc(degrees, statistic) < level and statistic - 2 * degrees > most:
            state, most = int(gap.argmax()), statistic - 2 * degrees
            best = Tell(variable.name, variable.states[state], float(blanks[state]), float(rest[state]))
    return best


def _g_test(counts: Counts) -> tuple[float, int]:
    """Pearson's statistic caps G. In a thin table each of the two overstates where the other does not."""
    counts = counts[:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    g = 2 * scipy.special.xlogy(counts, counts / expected).sum()
    return float(min(g, ((counts - expected) ** 2 / expected).sum())), counts.shape[1] - 1


def blank_together(table: Encoded, settings: Resolved) -> list[Note]:
    """Variables whose blanks are states like any other depend on each other wherever those go together."""
    gaps = [
        codes == variable.missing_state
        for variable, codes in zip(table.variables, table.codes, strict=True)
        if variable.missing_state is not None and not settings.weighs_blanks(variable.name)
    ]
    if len(gaps) < 3:
        return []
    rows = count_cases(np.array(gaps).sum(axis=0, dtype=np.uint16) > max(2, len(gaps) / 2), table.weights)
    if rows < max(_MANY_BLANKS, np.median([count_cases(gap, table.weights) for gap in gaps]) / 2):
        return []
    return [Note.of("blank_together", rows=rows)]
