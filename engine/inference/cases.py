"""Scoring many cases: the target's chances for each row of a table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.data.columns.table import Dialect
from engine.data.encode.case_files import read_cases
from engine.data.encode.case_notes import out_of_range, row_notes
from engine.data.encode.cases import PlacedColumn, collect
from engine.data.read.sources import OneTable
from engine.errors import InputError
from engine.inference.alignment import buffers
from engine.inference.answers import expected_value
from engine.inference.factors import Codes, Floats, Integers, only, span
from engine.inference.junction import empty_tree
from engine.inference.network import Network
from engine.inference.propagation import TOO_DENSE, solve_rows
from engine.inference.solver import BRIEF_CELLS, Solver, solve_briefly
from engine.libraries import pd
from engine.model.variable import UNOBSERVED, Variable
from engine.progress import Progress
from engine.settings.data import DataSettings
from engine.settings.formulas import columns_in
from engine.text import N_, N_plural, _, listed, ngettext, told_apart

STEP = N_("Scoring")
ROW_CELLS = 2**17  # A row whose tree is larger than this repays an elimination order of its own.
CHUNK = 512
MOSTLY_BLANK = 0.9
_UNREAD = {
    "blank": N_plural(
        "{count} blank cell in {names}: taken as unknown, unless the variable has a state for blanks.",
        "{count:,} blank cells in {names}: taken as unknown, unless the variable has a state for blanks.",
    ),
    "unseen": N_plural(
        "{count} unseen value in {names}: taken as unknown, unless the variable has a state for other categories.",
        "{count:,} unseen values in {names}: taken as unknown, unless the variable has a state for other categories.",
    ),
}
_OUT_OF_RANGE = N_plural(
    "{count} value in {names} is out of the range that was learned from.",
    "{count:,} values in {names} are out of the range that was learned from.",
)
_IMPOSSIBLE = N_plural(
    "{count} case is impossible, and left unanswered.", "{count:,} cases are impossible, and left unanswered."
)
_SAMPLED = N_plural("{count} case sampled, as too dense to solve.", "{count:,} cases sampled, as too dense to solve.")


@dataclass(frozen=True, eq=False)
class Predictions:
    table: pd.DataFrame  # The cases as given, and then the results.
    summary: pd.DataFrame  # For each variable: whether its column is absent, and its blank and unseen cells.
    notes: tuple[str, ...]
    dialect: Dialect  # How the file was read.


def predict(
    network: Network,
    target: str,
    cases: OneTable,
    progress: Progress | None = None,
    settings: DataSettings | None = None,
) -> Predictions:
    """Score a DataFrame, a file or an upload with the network's own cuts. `settings` corrects how a file is read.

    Args:
        network: A learned or imported network.
        target: The variable to predict. Its own column is ignored.
        cases: One case a row.
        progress: To follow or cancel the work.
        settings: How to read a file. `run.settings.for_cases()` reads it as the run's data were.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> predict(asia, "lung", pd.DataFrame({"smoke": ["yes", "no"]})).table["P(lung = yes)"].round(2).tolist()
        [0.1, 0.01]
    """
    index = network.index(target)
    variable = network.variables[index]
    others = [other for other in network.variables if other is not variable]
    table, columns = read_cases(others, cases, settings or DataSettings.of())
    codes, summary = collect(others, columns, table.rows)
    if summary["absent"].all():
        names = listed(other.name for other in others)
        raise InputError(_("{file} has none of the network's columns: {names}.", file=table.name, names=names))
    chances, errors = _score(network, index, np.insert(codes, index, UNOBSERVED, axis=0), progress or Progress())
    given = cases if isinstance(cases, pd.DataFrame) else table.preview(table.rows)
    results = pd.DataFrame(_results(variable, chances, errors, row_notes(columns, table.rows)), index=given.index)
    results.columns = pd.Index(told_apart([*map(str, given.columns), *results.columns])[given.shape[1] :])
    notes = _notes(summary, columns, chances, errors)
    return Predictions(pd.concat([given, results], axis=1), summary, notes, table.dialect)


def predict_codes(network: Network, target: str, codes: Codes) -> Floats:
    """The target's chances, a row for each case, from `codes[variable, case]`. An impossible case gets NaN.

    The target's own codes are ignored. A state for blanks has its column too, which `Variable.among_values` leaves out.

    Args:
        network: A learned or imported network.
        target: The variable to predict.
        codes: State numbers, with `UNOBSERVED` for what is not known.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> predict_codes(asia, "lung", asia.sample(3).codes).shape
        (3, 2)
    """
    return _score(network, network.index(target), codes, Progress())[0]


def _score(network: Network, target: int, codes: Codes, progress: Progress) -> tuple[Floats, Floats]:
    """Each case's chances, and their sampling error."""
    solver = network.solver
    factors, wanted = solver.factors, only(solver.factors, target)
    states = factors.nodes["states"]
    if len(codes) != len(states) or ((codes >= states[:, None].astype(np.uint8)) & (codes != UNOBSERVED)).any():
        raise InputError(_("The codes do not match the network's variables and states."))
    rows = np.array(codes.T, np.uint8, order="C")
    rows[:, [target, *_derived_from(network, target)]] = UNOBSERVED
    rows[:, states == 1] = 0
    if not len(rows):
        return np.empty((0, states[target])), np.empty(0)
    order, cells = _shared_order(solver, target, rows)
    rows, copies = _distinct(rows) if cells > 10 * len(states) + 1000 else (rows, np.arange(len(rows)))

    evidence = solver.no_evidence._replace(codes=solver.no_evidence.codes.copy())
    tree, work = empty_tree(len(states), order), buffers(min(BRIEF_CELLS, max(ROW_CELLS, 2 * cells)))
    posteriors, place = np.ones(states.sum()), span(factors, target)
    chances, errors = np.empty((len(rows), states[target])), np.zeros(len(rows))
    progress.plan(STEP, -(-len(rows) // CHUNK))
    for start in range(0, len(rows), CHUNK):
        progress.check()
        chunk = slice(start, start + CHUNK)
        solve_rows(factors, evidence, wanted, tree, work, rows[chunk], posteriors, posteriors[place], chances[chunk])
        for row in start + np.flatnonzero(chances[chunk, 0] == TOO_DENSE):
            progress.check()
            chances[row], errors[row] = _score_alone(solver, target, rows[row])
        progress.advance(STEP)
    return chances[copies], errors[copies]


def _derived_from(network: Network, target: int) -> list[int]:
    """These variables would give the target's own column away."""
    return [
        place
        for place, variable in enumerate(network.variables)
        if any(network.names[target] in columns_in(formula) for _name, formula in variable.formulas)
    ]


def _shared_order(solver: Solver, target: int, rows: Codes) -> tuple[Integers, float]:
    """One elimination order for all rows, made for the columns that most of them lack; and the cost with those."""
    lacking = (rows[:: len(rows) // 1000 + 1] == UNOBSERVED).mean(axis=0) >= MOSTLY_BLANK
    typical = solver.no_evidence._replace(codes=np.where(lacking, UNOBSERVED, 0).astype(np.uint8))
    plan = solver.plan(typical, only(solver.factors, target))
    stray = solver.usual_order[~np.isin(solver.usual_order, plan.tree.order)]
    return np.concatenate([stray, plan.tree.order]), plan.cells


def _distinct(rows: Codes) -> tuple[Codes, Integers]:
    first, copies = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_index=True, return_inverse=True)[1:]
    return rows[first], copies


def _score_alone(solver: Solver, target: int, row: Codes) -> tuple[Floats | float, float]:
    evidence, place = solver.no_evidence._replace(codes=row), span(solver.factors, target)
    try:
        solution = solve_briefly(solver.factors, evidence, solver.plan(evidence, only(solver.factors, target)))
    except InputError:
        return np.nan, 0.0
    return solution.posteriors[place], 0.0 if solution.errors is None else solution.errors[place].max()


def _results(variable: Variable, chances: Floats, errors: Floats, notes: pd.Series[str]) -> dict[str, Any]:
    name, impossible = variable.name, np.isnan(chances[:, 0])
    chances, labels = variable.among_values(chances), variable.states[: variable.apart_state]
    results: dict[str, Any] = {f"P({name} = {label})": chances[:, s] for s, label in enumerate(labels)}
    likeliest = np.where(impossible, -1, chances.argmax(axis=1))
    results[f"predicted {name}"] = pd.Categorical.from_codes(likeliest, pd.Index(variable.states))
    if variable.means:
        results[f"expected {name}"] = expected_value(variable, chances)
    if errors.any():
        results["sampling error"] = errors
    notes = (notes + np.where(impossible, " " + _("Impossible in this network"), "")).str.lstrip()
    if (notes != "").any():
        results["note"] = notes.array
    return results


def _notes(summary: pd.DataFrame, columns: list[PlacedColumn], chances: Floats, errors: Floats) -> tuple[str, ...]:
    notes = [ngettext("Scored {count} case.", "Scored {count:,} cases.", len(chances))]
    if absent := summary.loc[summary["absent"], "variable"].tolist():
        notes.append(_("No column for {names}: taken as unknown.", names=listed(absent)))
    for column, forms in _UNREAD.items():
        if names := summary.loc[summary[column] > 0, "variable"].tolist():
            notes.append(ngettext(*forms, int(summary[column].sum()), names=listed(names)))
    if beyond := {placed.variable.name: count for placed in columns if (count := int(out_of_range(placed).sum()))}:
        notes.append(ngettext(*_OUT_OF_RANGE, sum(beyond.values()), names=listed(beyond)))
    notes += [str(note) for placed in columns for note in placed.column.remarks if note.code == "settled_by_run"]
    counts = int(np.isnan(chances[:, 0]).sum()), int(np.count_nonzero(errors))
    notes += [ngettext(*forms, count) for forms, count in zip((_IMPOSSIBLE, _SAMPLED), counts, strict=True) if count]
    return tuple(notes)
