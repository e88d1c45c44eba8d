"""What to do, and for whom."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from dashboard.session.state import workspace
from dashboard.widgets.tables import download, grid, table
from dashboard.widgets.text import label, message, note, plain_errors
from dashboard.widgets.whatif.question import WhatIf, ask_instead
from dashboard.widgets.whatif.stakes import current_stakes, stakes_controls
from engine.inference import Advice, Scenario, Segment, advise, aim, percent, segments, value_of_information
from engine.narrative import levers as words
from engine.narrative.segments import held_out_share, segments_headline, segments_note
from engine.spreadsheet import csv_bytes
from engine.text import _, in_language, language, paragraph
from engine.text.catalogue import ENGLISH


def what_to_do(what_if: WhatIf) -> None:
    stakes = current_stakes(what_if)
    stakes_controls(what_if, stakes)
    advice = None
    if not stakes.levers:
        note(_("Choose what you could change, and the actions are ranked. With findings, it is for those cases."))
    elif not (stakes.goal or stakes.values):
        message(_("Say whether this chance is to be lowered or raised."))
    else:
        with plain_errors():
            key = (what_if.network, what_if.scenario, stakes)
            advice = workspace().remember("advice", key, lambda: advise(*key))
            _ranking(what_if, advice)
    if stakes.target:
        _segments(what_if, Scenario(target=stakes.target, state=stakes.state), advice)
    if advice and st.toggle(_("What should we find out first?"), key="information"):
        _information(what_if, advice)


def _ranking(what_if: WhatIf, advice: Advice) -> None:
    doubted = advice.best is None or advice.best.doubts
    message(words.advice_headline(advice), "warning" if doubted else "success")
    if notes := words.advice_notes(advice):
        note(paragraph(notes))
    grid(words.options_table(advice), key="lever_ranking")
    with st.container(horizontal=True, vertical_alignment="center"):
        download("CSV", lambda: csv_bytes(advice.table), "levers.csv", key="levers_download")
        note(words.reading_note(advice))
    if advice.decision.stakes.informed_by:
        label(_("After looking"))
        _table_of_words("policy", advice, lambda: words.policy_table(advice, what_if.scenario))


def _information(what_if: WhatIf, advice: Advice) -> None:
    key = (what_if.network, what_if.scenario, advice.decision.stakes)
    worth = workspace().remember("information", key, lambda: value_of_information(*key))
    label(words.information_headline(advice, worth))
    _table_of_words("information_worth", key, lambda: words.information_table(advice, worth))
    note(_("What a lever can change cannot be seen before acting, and is left out."))


def _table_of_words(name: str, key: object, make: Callable[[], pd.DataFrame]) -> None:
    """A table that comes with its headings worded. Its CSV file keeps the English ones in any language."""
    shown = workspace().remember(name, key, make)
    is_english = language() == ENGLISH
    if len(shown):
        with in_language(ENGLISH):
            columns = workspace().remember(name if is_english else f"{name} in English", key, make).columns
        table(shown.set_axis(columns, axis=1), name, columns=dict(zip(columns, shown.columns, strict=True)))


def _segments(what_if: WhatIf, asked: Scenario, advice: Advice | None) -> None:
    space, network = workspace(), what_if.network
    found = space.remember("segments", (network, asked), lambda: segments(network, asked))
    st.divider()
    label(segments_headline(network, asked, found))
    aimed = advice and space.remember("aim", advice, lambda: aim(advice, found))
    if aimed:
        message(words.aim_sentence(aimed))
    _segment_rows(what_if, asked, found, aimed.segment if aimed else None)
    if found:
        note(segments_note(network, found))


def _segment_rows(what_if: WhatIf, asked: Scenario, found: Sequence[Segment], aimed: Segment | None) -> None:
    everyone = asked.but(scale=what_if.scenario.scale)
    for place, segment in enumerate(found):
        loaded = what_if.exact.findings == segment.findings
        action, profile = st.columns([1, 7], vertical_alignment="center")
        action.button(
            _("Clear") if loaded else _("Load"),
            key=f"segment_{place}",
            type="primary" if loaded or segment is aimed else "secondary",
            width="stretch",
            on_click=ask_instead,
            args=(everyone if loaded else everyone.but(findings=segment.findings),),
        )
        with profile, st.container(gap=None):
            label(segment.label)
            note(_figures(segment))


def _figures(segment: Segment) -> str:
    size = percent(segment.size)
    if segment.share is None:
        return _("{size} of the cases. Chance: {chance}.", size=size, chance=percent(segment.probability))
    return _("{size} of the cases. In held-out rows: {share}.", size=size, share=held_out_share(segment))
