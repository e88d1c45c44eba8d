"""What a run found of neighbouring rows that are alike, for its tables and its words."""

from __future__ import annotations

from engine.libraries import pd
from engine.model.autocorrelation import Autocorrelation
from engine.runs.results import Results


def allowed_for(run: Results, scale: str) -> Autocorrelation | None:
    """None unless neighbouring rows are alike at this scale."""
    found = run.learned[scale].fit.autocorrelation
    return found if found and found.ways else None


def allowed_anywhere(run: Results) -> bool:
    return any(allowed_for(run, scale) for scale in run.scales)


def unchecked(run: Results, scale: str) -> bool:
    """Whether the rows are presumably cells of a map, though nothing says where they lie.

    They are if the study has several scales, unless it was split by some other column or its rows were called
    independent.
    """
    settings, found = run.settings, run.learned[scale].fit.autocorrelation
    mapped = len(run.scales) > 1 and (settings.split_by or "scale").lower() == "scale"
    return mapped and settings.positions is not False and found is not None and not found.placed


def effective_rows(run: Results, scale: str, one: int, other: int) -> float:
    """Those of a link of the scale's graph."""
    found = allowed_for(run, scale)
    link = found and found.link(one, other)
    return float(round(link.effective_rows) if link else run.learned[scale].rows)


def look_alikes(run: Results) -> pd.DataFrame:
    """By scale, then by falling strength."""
    names, records = run.variables, []
    for scale in run.scales:
        found = allowed_for(run, scale)
        for pair in found.look_alikes if found else ():
            figures = abs(pair.correlation), round(pair.effective_rows), pair.p_value
            records.append((scale, names[pair.first], names[pair.second], *figures))
    return pd.DataFrame(records, columns=["scale", "variable", "other", "closeness", "effective_rows", "p_value"])
