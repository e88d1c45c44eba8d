"""Where a table's blanks are, what becomes of them, and what they most likely held."""

from functools import partial

import streamlit as st

from dashboard.figures.blanks import MOST_COLUMNS, blank_pattern
from dashboard.session import effective, intake
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.setup.column import BLANK_RULES
from dashboard.widgets.setup.controls import choose
from dashboard.widgets.tables import download
from dashboard.widgets.text import label, note, plain_errors, translated
from engine.data import Study
from engine.data.encode.blanks import BLANK_NOTES
from engine.runs import fill_blanks
from engine.spreadsheet import csv_bytes
from engine.text import _, ngettext


def has_blanks(study: Study) -> bool:
    return any(study.tables[scale][name].blanks for scale in study.scales for name in study.variables)


def blanks_panel(study: Study) -> None:
    space = workspace()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rules = translated(BLANK_RULES)
        choose(
            _("Blanks"),
            "blank_rule",
            space.settings.blanks,
            rules,
            lambda rule: intake.change(space, blanks=rule),
            width=340,
        )
        scale = scale_picker(study.scales, width=130)
        _offer_filled_table(study, scale)
    columns = {name: study.tables[scale][name] for name in study.variables if study.tables[scale][name].blanks}
    if not columns:
        note(_("No variable has a blank at this scale."))
        return
    label(
        ngettext(
            "{count} variable has blanks, which are {share:.1%} of all cells.",
            "{count:,} variables have blanks, which are {share:.1%} of all cells.",
            len(columns),
            share=sum(column.blanks for column in columns.values()) / (study.rows(scale) * len(study.variables)),
        )
    )
    figure = space.remember("blank_pattern", (study, scale), partial(blank_pattern, columns))
    chart(figure, "blank_pattern", _("Which cells are blank"))
    if len(columns) > MOST_COLUMNS:
        note(_("The picture has the {count} variables with the most blanks.", count=MOST_COLUMNS))
    with plain_errors(), st.spinner(_("Choosing the states")):
        notes = effective.encoded(space).notes.get(scale, [])
        label(_("What becomes of them"))
        note("\n".join(str(own) for own in notes if own.code in BLANK_NOTES))
        if any(own.code == "blanks_tell" for own in notes):
            note(_("A state for blanks brings links of its own. For the links among the values alone, infer them all."))


def _offer_filled_table(study: Study, scale: str) -> None:
    space = workspace()
    run = space.run
    if run is None or space.stale or scale not in run.scales:
        note(_("Once the network is learned, you can download each blank's likeliest value here."))
        return
    text = _("Download the table with each blank's likeliest value")
    download(text, lambda: csv_bytes(fill_blanks(run, scale, study)), "likeliest_values.csv", key="filled_table")
