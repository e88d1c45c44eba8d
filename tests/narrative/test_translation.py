"""Another language needs only a catalogue."""

import gettext
import re
from dataclasses import replace

import engine
from dashboard.messages import source_messages
from dashboard.report.pictures import plots
from dashboard.report.sheets import sheets
from engine import narrative
from engine.inference import Scenario
from engine.narrative.blocks import Code, Picture
from engine.text import N_context, in_language
from tests.narrative.studies import WEATHER

NAMES = dict(zip(WEATHER["1km"], "雨草火风浪彩", strict=True))


class MadeUp(gettext.NullTranslations):
    """A language without Latin letters, which knows just the templates that Babel finds in the source."""

    def __init__(self):
        super().__init__()
        self.known = set()
        for message in source_messages():
            template = message.id[0] if message.pluralizable else message.id
            self.known.add(N_context(message.context, template) if message.context else template)

    def gettext(self, message):
        return (
            re.sub(r"({.*?})|[A-Za-z]+", lambda found: found[1] or "字", message) if message in self.known else message
        )

    def ngettext(self, one, many, count):
        return self.gettext(one)


def test_no_english_is_left_in_the_report_or_the_explanations(monkeypatch):
    spelling = {"low": 1, "medium": 2, "high": 3, "yes": 1, "no": 0, "red": "红", "green": "绿"}
    tables = {scale[0]: table.replace(spelling).astype(str).rename(columns=NAMES) for scale, table in WEATHER.items()}
    run = engine.check(engine.learn(tables), ["bootstrap", "size-matched", "settings", "orders", "pc"], replicates=5)
    run = replace(engine.validate(run, "火", folds=2), name="山")
    about = Scenario(target="火", findings={"风": ("0", "1")}, interventions={"雨": "2"})
    made_up = MadeUp()
    monkeypatch.setattr("engine.text.catalogue._catalogue", lambda code: made_up)
    with in_language("zh"):
        report = narrative.write_report(run, about=about)
        passages = [
            [
                block for block in report if not isinstance(block, Code) and "bins" not in repr(block)
            ],  # Settings' names.
            narrative.explain_edge(run, "2", "风", "浪"),
            narrative.explain_cpt(run, None, "火"),
            narrative.explain_blanket(run, None, "浪"),
            narrative.explain_what_if(run.network(), about),
        ]
        texts = [narrative.to_markdown(passage).replace(run.id, "") for passage in passages]
        texts += [sheet.title + sheet.about for sheet in sheets(run, about=about)]
        for picture in (block for block in report if isinstance(block, Picture) and block.kind != "graph"):
            texts += [picture.caption, *(trace.name or "" for plot in plots(run, picture) for trace in plot.data)]
    assert set(re.findall(r"[A-Za-z]{2,}", " ".join(texts))) <= {"AUC"}
