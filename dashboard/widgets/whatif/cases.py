"""Scoring a file of cases, which is read as the run's own data were unless the visitor corrects that."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from dashboard.report.headings import heading, worded_table
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.progress import QUICK_SECONDS
from dashboard.widgets.setup.controls import action, upload
from dashboard.widgets.setup.dialect import dialect_controls, unread_workbook
from dashboard.widgets.tables import download, grid, percent_column
from dashboard.widgets.text import label, message, note
from dashboard.widgets.whatif.question import WhatIf
from engine import InputError, Progress
from engine.data.columns.table import Dialect
from engine.data.read.files import Upload
from engine.data.read.sources import read_one
from engine.inference import Network, predict
from engine.inference.cases import Predictions
from engine.model.variable import Variable
from engine.settings import Settings
from engine.settings.data import DataSettings
from engine.spreadsheet import csv_bytes
from engine.text import N_, _, paragraph

PREVIEW_ROWS = 200
JOB = N_("Scoring the cases")


@dataclass(frozen=True)
class Scoring:
    file: Upload
    corrections: dict[str, Any] = field(default_factory=dict)
    dialect: Dialect | None = None
    scored_for: tuple[Network, str] | None = None
    predictions: Predictions | None = None
    problem: str = ""


def score_cases(what_if: WhatIf) -> None:
    space = workspace()
    label(_("The chance of each state of {target}, for every row of a file", target=what_if.target))
    note(_("Each row's own cells are its findings; those on this page play no part. Columns may be missing."))
    upload(_("Cases to score"), "cases", lambda file: _score(what_if, Scoring(file)), label_visibility="collapsed")
    show_notices(_(JOB))
    scoring: Scoring | None = space.choices.get("scoring")
    if scoring is None:
        return
    label(scoring.file.name)
    if scoring.scored_for != (what_if.network, what_if.target):
        action(_("Score these cases"), "score", partial(_score, what_if, scoring), disabled=space.busy)
        return
    if scoring.problem:
        message(scoring.problem, "error")

    def correct(**changes: Any) -> None:
        _score(what_if, replace(scoring, corrections=scoring.corrections | changes))

    dialect_controls(scoring.dialect, Settings.of().for_cases(**scoring.corrections), correct, "cases_")
    if scoring.predictions:
        _show(scoring.predictions, what_if.network.variable(what_if.target), PurePath(scoring.file.name).stem)


def _score(what_if: WhatIf, scoring: Scoring) -> None:
    space, network, target = workspace(), what_if.network, what_if.target
    settings = (what_if.run.settings if what_if.run else Settings.of()).for_cases(**scoring.corrections)
    space.choices["scoring"] = scoring = Scoring(scoring.file, scoring.corrections)

    def work(progress: Progress) -> Scoring:
        done = replace(scoring, scored_for=(network, target))
        try:
            predictions = predict(network, target, scoring.file, progress, settings)
        except InputError as error:
            return replace(done, dialect=_dialect_of(scoring.file, settings), problem=str(error))
        return replace(done, dialect=predictions.dialect, predictions=predictions)

    space.start(_(JOB), work, lambda tab, done: tab.choices.update(scoring=done))
    space.finish_job(QUICK_SECONDS)


def _dialect_of(file: Upload, settings: DataSettings) -> Dialect | None:
    """For a file that could not be scored, its sheets and its layout are what the visitor needs to mend that."""
    try:
        return read_one(file, settings).dialect
    except InputError:
        return unread_workbook(file)


def _show(predictions: Predictions, target: Variable, name: str) -> None:
    note(paragraph(predictions.notes))
    download(_("Download all scored rows"), partial(csv_bytes, predictions.table), f"{name}_scored.csv")
    preview = predictions.table.head(PREVIEW_ROWS)
    # The answers come last in the file, where a wide table would hide them on screen.
    titles = {f"P({target.name} = {state})": f"P({target.name} = {target.label(state)})" for state in target.states}
    chance_names = [column for column in preview.columns if str(column).startswith(f"P({target.name}")]
    chances = {column: percent_column(titles.get(column, column)) for column in chance_names}
    predicted = f"predicted {target.name}"
    headings = {
        predicted: _("predicted {name}", name=target.name),
        f"expected {target.name}": _("expected {name}", name=target.name),
        "sampling error": _("sampling error"),
    }
    notes = [column for column in preview.columns[-1:] if column == "note"]
    order = list(dict.fromkeys([*preview.columns[:1], *chances, *notes, *preview.columns]))
    headings |= {column: heading(column) for column in notes}
    preview = preview.assign(**{predicted: preview[predicted].map(target.label, na_action="ignore")})
    grid(preview, columns=chances | headings, column_order=order)
    with st.expander(_("Blank and unseen cells, by column")):
        grid(worded_table(predictions.summary))
