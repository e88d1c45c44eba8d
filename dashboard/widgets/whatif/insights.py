"""Looking further into one answer: what moved, what would move it, and the likeliest whole case."""

from typing import Any

import pandas as pd
import streamlit as st

from dashboard.figures.whatif import answer_bars, effect_bars, tornado
from dashboard.widgets.charts import chart
from dashboard.widgets.tables import percent_column, table
from dashboard.widgets.text import label, note
from dashboard.widgets.whatif.controls import point_at
from dashboard.widgets.whatif.question import WhatIf
from dashboard.widgets.wrapping import PAGE_WIDTH
from engine.inference import ask, distinct_influences, finding_effects, impact, influences, most_probable, percent
from engine.inference.wording import describe_state, named
from engine.text import _


def number_column(title: str, explanation: str) -> Any:
    return st.column_config.NumberColumn(title, format="%.3f", help=explanation)


def what_changed(what_if: WhatIf) -> None:
    answer = what_if.answer(ask)
    left, right = st.columns([2, 3], gap="large")
    with left:
        label(what_if.target)
        if answer.target_given:
            note(answer.sentence)
        else:
            figure = answer_bars(answer, what_if.has_conditions, what_if.network.variables)
            chart(
                figure, "before_and_after", _("The chance of each state of the target, before and after the findings")
            )
    with right:
        if not what_if.has_conditions:
            _what_could_move_it(what_if)
            return
        label(_("Every other variable, by how far it moved"))
        columns = {
            "variable": _("Variable"),
            "state": _("State that moved most"),
            "prior": percent_column(_("Before")),
            "posterior": percent_column(_("After")),
            "delta": None,  # These two are for specialists, who find them in the CSV file.
            "js": None,
            "delta_max": st.column_config.ProgressColumn(_("Size of the change"), format="percent", step=0.001),
            "error": percent_column(_("Sampling error")),
        }
        _pickable(what_if, what_if.answer(impact).round(12), "impact", columns, room=PAGE_WIDTH * 3 // 5)


def _outcome(what_if: WhatIf) -> str:
    return describe_state(what_if.network.variable(what_if.target), what_if.answer(ask).state)


def _what_could_move_it(what_if: WhatIf) -> bool:
    """Returns False, having said so, if nothing could."""
    telling = what_if.answer(distinct_influences)
    if telling.empty:
        label(_("In this network, no other variable tells anything more about {target}.", target=named(what_if.target)))
        return False
    best = named(telling["variable"].iloc[0])
    label(_("{variable} would tell you most about {target}", variable=best, target=named(what_if.target)))
    note(
        _(
            "Each bar shows how far knowing that one variable could move the chance of {outcome}. "
            "Faint bars rest on few rows, and a state that repeats one above is left out.",
            outcome=_outcome(what_if),
        )
    )
    figure = tornado(telling, what_if.answer(ask).probability, what_if.network.variables)
    chart(figure, "tornado", _("How far each variable could move the answer"))
    return True


def what_matters(what_if: WhatIf) -> None:
    if (answer := what_if.answer(ask)).target_given:
        note(answer.sentence)
        return
    if what_if.exact.findings and len(effects := what_if.answer(finding_effects)):
        label(_("What each finding adds to the chance of {outcome}, given the others", outcome=_outcome(what_if)))
        chart(effect_bars(effects), "finding_effects", _("The change in the answer that is due to each finding"))
    if not _what_could_move_it(what_if):
        return
    ranking = what_if.answer(influences)
    columns = {
        "variable": _("Variable"),
        "information": number_column(_("Information"), _("Mutual information with the target, in bits.")),
        "share": percent_column(_("Uncertainty removed")),
        "low": percent_column(_("Lowest")),
        "low_state": _("When"),
        "high": percent_column(_("Highest")),
        "high_state": _("When"),
        "low_rows": _("Rows at lowest") if ranking["low_rows"].notna().any() else None,
        "high_rows": _("Rows at highest") if ranking["high_rows"].notna().any() else None,
        "low_rows_share": percent_column(_("Rows say")) if ranking["low_rows_share"].notna().any() else None,
        "high_rows_share": percent_column(_("Rows say")) if ranking["high_rows_share"].notna().any() else None,
        "swing": percent_column(_("Swing")),
        "error": percent_column(_("Sampling error")) if ranking["error"].any() else None,
    }
    with st.expander(_("The figures for every variable"), key="all_influences"):
        _pickable(what_if, ranking, "influences", columns)


def likeliest_case(what_if: WhatIf) -> None:
    explanation = what_if.answer(most_probable)
    if not explanation.states:
        label(_("Every variable is already given."))
        return
    chance = percent(explanation.probability)
    if explanation.exact:
        label(_("The most probable combination of everything not given has a chance of {chance}", chance=chance))
    else:
        label(_("The best found combination of everything not given has a chance of {chance}", chance=chance))
    note(_("It is the likeliest whole case, so it can differ from each variable's own likeliest state."))
    case = pd.DataFrame(explanation.states.items(), columns=["variable", "state"])
    _pickable(what_if, case, "most_probable", {"variable": _("Variable"), "state": _("State")})


def _pickable(
    what_if: WhatIf, results: pd.DataFrame, name: str, columns: dict[str, Any], room: int = PAGE_WIDTH
) -> None:
    """A table of variables. Ticking one shows it on the graph."""
    variables = what_if.network.variables
    table(results, name, columns=columns, variables=variables, room=room, on_pick=lambda row: point_at(row["variable"]))
