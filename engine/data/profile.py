"""Figures that describe a study before anything is learned from it."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.data.columns.choose import holds_dates, role_of
from engine.data.columns.column import Categories, Column, Floats, Integers, Numbers
from engine.data.columns.ordering import in_order
from engine.data.encode.tables import EncodedStudy
from engine.data.scales.study import Study
from engine.libraries import pd
from engine.settings.data import DataSettings
from engine.text import spell

FEW_ROWS = 5  # For each combination of parents.

_OUTLINE_BARS = 16


class Histogram(NamedTuple):
    edges: Floats
    counts: Integers
    beyond: int  # Rows in a far tail, left off so that it does not flatten the rest.


class Sparseness(NamedTuple):
    scale: str
    combinations: int
    rows_each: float


def histogram(column: Numbers, bars: int = 40) -> Histogram:
    """The counts are of cases. With survey weights, each value's are in proportion to its weight."""
    values, counts = column.tally[0], _in_cases(column.masses, column)
    if not len(values):
        return Histogram(np.array([0.0, 1.0]), np.array([0]), 0)
    low, high = values[np.searchsorted(np.cumsum(counts), np.array([0.02, 0.98]) * counts.sum())]
    span = (high - low) or np.inf
    low, high = values[0] if low - values[0] < span else low, values[-1] if values[-1] - high < span else high
    if column.whole:  # Each bar must cover equally many whole numbers, or the outline is a comb.
        step = np.ceil((high - low + 1) / bars)
        edges = low - 0.5 + step * np.arange(np.ceil((high - low + 1) / step) + 1)
    else:
        edges = np.linspace(low, high, bars + 1) if high > low else np.array([low - 0.5, low + 0.5])
    shown = np.histogram(values, edges, weights=counts)[0]
    return Histogram(edges, np.rint(shown).astype(np.int64), round(counts.sum() - shown.sum()))


def category_counts(column: Categories, most: int) -> dict[str, int]:
    """The cases in each of the commonest categories, weighted, in their natural order."""
    weighted = _in_cases(column.masses, column)
    commonest = np.sort(np.argsort(weighted, kind="stable")[-most:])
    counts = {column.labels[code]: round(weighted[code]) for code in commonest if column.counts[code]}
    return counts if column.ordered else {label: counts[label] for label in in_order(frozenset(counts))}


def _in_cases(masses: Floats | Integers, column: Column) -> Floats:
    return np.asarray(masses * ((column.cases - column.blank_cases) / (masses.sum() or 1)))


def type_of(name: str, column: Column) -> str:
    if holds_dates(name, column):
        return "date"
    return column.date_part or ("number" if isinstance(column, Numbers) else "category")


def describe_columns(study: Study, scale: str, settings: DataSettings) -> pd.DataFrame:
    """One row a candidate: whether it is used, what it holds at this scale, and anything to know about it."""
    chosen = set(study.variables)
    remarks = study.remarks.get(scale) or study.remarks.get("", {})
    rows = []
    for name in study.candidates:
        column = study.tables[scale][name]
        if isinstance(column, Numbers):
            outline = histogram(column, _OUTLINE_BARS).counts.tolist()
        else:
            outline = list(category_counts(column, _OUTLINE_BARS).values())
        said = " ".join(map(str, [study.advice.get(name, ""), *remarks.get(name, ())])).strip()
        kind, blank = type_of(name, column), column.blank_cases / column.cases
        rows.append((name in chosen, name, kind, role_of(name, settings), column.distinct, blank, outline, said))
    return pd.DataFrame(rows, columns=["use", "column", "type", "role", "values", "blank", "distribution", "note"])


def describe_scales(study: Study) -> pd.DataFrame:
    rows = []
    for scale, columns in study.tables.items():
        blanks = sum(columns[name].blank_cases for name in study.variables)
        rows.append((scale, study.cases(scale), blanks / (study.cases(scale) * len(study.variables))))
    return pd.DataFrame(rows, columns=["scale", "rows", "blank"])


def weighted_shifts(study: Study, scale: str) -> pd.DataFrame:
    """For each variable, the category or the half whose share the weights raise most. The largest come first."""
    weights, rows = study.weights(scale), []
    for name in study.variables if weights else ():
        column = study.tables[scale][name]
        if isinstance(column, Numbers) and column.distinct > 1:
            middle = min(float(np.nanquantile(column.values, 0.5, method="lower")), column.tally[0][-2])
            above = np.where(column.blank, -1, column.values > middle)
            column = Categories(above, (f"≤ {spell(middle)}", f"> {spell(middle)}"), weights=weights)
        if isinstance(column, Categories) and column.distinct > 1:
            plain, weighted = (own.masses / own.masses.sum() for own in (replace(column, weights=None), column))
            most = int((weighted - plain).argmax())
            rows.append((name, column.labels[most], plain[most], weighted[most]))
    rows.sort(key=lambda row: row[2] - row[3])
    return pd.DataFrame(rows, columns=["variable", "values", "plain", "weighted"])


def sparseness(encoded: EncodedStudy, max_parents: int) -> Sparseness:
    """How thinly the rows would spread over a table with the most parents allowed, at the scale where it is worst."""
    found = []
    for scale, table in encoded.tables.items():
        typical = np.exp(np.mean(np.log([len(variable.states) for variable in table.variables])))
        combinations = round(typical ** min(max_parents, len(table.variables) - 1))
        found.append(Sparseness(scale, combinations, table.worth / combinations))
    return min(found, key=lambda sparse: sparse.rows_each)
