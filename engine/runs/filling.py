"""What each blank of a table most likely held."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from engine.data import UNOBSERVED, Study, encode_cases
from engine.data.scales.copies import weighs_copies
from engine.data.scales.weighing import weights_column
from engine.errors import InputError
from engine.inference import Network, predict_codes
from engine.inference.answers import expected_value
from engine.inference.factors import Codes, Flags
from engine.libraries import pd
from engine.model.weights import Integers
from engine.runs.run import Run, expect_run
from engine.text import _, free_name

EXPECTED_VALUES = 10  # Where so many cases would have a value by chance and none has, the variable does not apply.


def fill_blanks(run: Run, scale: str | int | None = None, study: Study | None = None) -> pd.DataFrame:
    """The table, with each blank's likeliest state given the rest of its row, and the chance of that state.

    The values stay as they are. A variable X with blanks is followed by `likeliest X` and `chance of likeliest X`, and
    a number by `expected X` too. These are empty where X has a value. A blank that was kept as a state gets the value
    that such a row has when it has one, and none if no such row has: the question did not apply.

    Args:
        run: A run that holds its values.
        scale: By default, the first.
        study: What the run was learned from, if the columns that it left out are wanted too.

    Example:
        >>> table = pd.read_csv("sample_data/asia.csv")
        >>> table.loc[0, "either"] = None
        >>> fill_blanks(engine.learn(table)).filter(like="either").columns.tolist()
        ['either', 'likeliest either', 'chance of likeliest either']
    """
    expect_run(run)
    scale, study = run.scale(scale), study or run.study
    if study is None:
        raise InputError(_("Filling blanks needs the original values, which this run does not hold."))
    network, columns = run.network(scale), study.tables[scale]
    codes = encode_cases(network.variables, study.take(scale, np.arange(study.rows(scale))))[0]
    table: dict[str, Any] = {}
    for name, column in columns.items():
        table[name] = column.to_pandas()
        if name in network.names and column.blanks and column.distinct:
            guessed = column.blank
            if network.variable(name).missing_state is not None:
                guessed = guessed & ~_never_asked(network, codes, column.blank, column.repeats)
            for title, cells in _likeliest(network, name, codes, guessed).items():
                table[free_name(title, {*columns, *table})] = cells
    if (weights := study.weights(scale)) and (weights_name := weights_column(study.notes)):
        table.setdefault(weights_name, weights.given if weights.repeats is None else weights.repeats)
    elif weights and weighs_copies(study.notes, weights):
        table[free_name("copies", table)] = weights.given
    return pd.DataFrame(table)


def _never_asked(network: Network, codes: Codes, blank: Flags, repeats: Integers | None) -> Flags:
    """The rows with a value of another variable beside which this one is always blank."""
    cases = np.ones(len(blank)) if repeats is None else repeats
    valued, skipped = cases * ~blank, np.zeros(len(blank), np.bool_)
    for own, other in zip(codes, network.variables, strict=True):
        expected = np.bincount(own, cases) * valued.sum() / cases.sum()
        never = (np.bincount(own, valued) == 0) & (expected >= EXPECTED_VALUES)
        skipped |= never[own] & (own != UNOBSERVED) & (own != other.missing_state)
    return skipped


def _likeliest(network: Network, name: str, codes: Codes, blank: Flags) -> dict[str, Any]:
    variable, cases = replace(network.variable(name), blank_apart=True), codes[:, blank]
    # Other blanks of the row would say that this one is blank too, which leaves no like rows to go by.
    for own, other in zip(cases, network.variables, strict=True):
        own[own == other.missing_state] = UNOBSERVED
    chances = np.full((len(blank), len(variable.states)), np.nan)
    chances[blank] = variable.among_values(predict_codes(network, name, cases))
    likeliest = np.where(np.isnan(chances[:, 0]), -1, chances.argmax(axis=1))
    guesses = {
        f"likeliest {name}": pd.Categorical.from_codes(likeliest, pd.Index(variable.states)),
        f"chance of likeliest {name}": chances.max(axis=1),
    }
    if variable.means:
        guesses[f"expected {name}"] = expected_value(variable, chances)
    return guesses
