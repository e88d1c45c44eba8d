"""The Chinese catalogue is whole, and a run reads wholly in either language, whichever it was learned in."""

import json
import os
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po
from click.testing import CliRunner
from markdown_it import MarkdownIt

import engine
from dashboard import messages
from dashboard.cli import COMMANDS, main
from dashboard.report.sheets import sheets
from engine import narrative
from engine.inference import Scenario, ask
from engine.inference.wording import named
from engine.knowledge.opinions import place_opinions
from engine.model.variable import Variable
from engine.narrative.blocks import Code
from engine.narrative.knowledge import explain_knowledge
from engine.settings.knowledge import Opinion
from engine.text import in_language, in_this_language, joined, language, paragraph, pgettext
from engine.text.catalogue import catalogue_path
from engine.text.networks import network_title
from engine.workers import Task, Workers

ABBREVIATIONS = {"AUC", "AIC", "BIC", "PC", "SHD", "Bayescape", "Excel"}
AUTHORS = {"Mantel", "Haenszel", "Benjamini", "Hochberg", "Teyssier", "Koller", "Dirichlet", "Bonferroni"}
CODE = {"ln", "Python", "DATA", "run", "id"}  # In the methods, and beside the code that repeats a run.


def latin_words(text):
    return set(re.findall(r"[A-Za-z]{2,}", text)) - ABBREVIATIONS - AUTHORS - CODE


def grassland(rows=900):
    """Every name is Chinese, so any Latin word about it is ours. It has bins, rare categories and telling blanks."""
    chance = np.random.default_rng(0)
    rain, grazed = chance.gamma(4, 200, rows).round(), chance.random(rows) < 0.5
    soil = chance.choice(["沙土", "黏土", "壤土"], rows).astype(object)
    soil[:12] = [f"稀{number}" for number in range(12)]
    cover = rain / 800 + (soil == "壤土") + chance.normal(0, 0.5, rows)
    erosion = 3 - cover + grazed + chance.normal(0, 0.5, rows)
    slope = np.where(erosion > 2.5, np.nan, 3 * erosion + chance.normal(10, 3, rows))
    columns = {
        "降雨": rain,
        "土壤": soil,
        "植被": cover,
        "放牧": np.where(grazed, "重", "轻"),
        "坡度": slope,
        "侵蚀": erosion,
    }
    return pd.DataFrame(columns | {"常数": 1}).round(2)


def checked_run():
    run = engine.learn({"细": grassland(), "粗": grassland()[:500]}, target="侵蚀")
    run = engine.check(run, ["bootstrap", "size-matched", "settings", "orders", "pc"], replicates=5)
    return replace(engine.validate(run, "侵蚀", folds=2), name="草地")


@pytest.fixture(scope="module")
def run():
    return checked_run()


@pytest.fixture(scope="module")
def saved(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages") / "草地"
    run.save(folder)
    return str(folder)


def test_every_message_is_translated(capsys):
    """`python -m dashboard.messages` adds new messages to the catalogue, and lists the same faults."""
    source = messages.source_messages()
    assert list(messages.faults(messages.brought_up_to_date("zh", source))) == []
    assert capsys.readouterr().err == ""  # Where Babel warns of a template that it cannot read.


def test_bold_text_stays_bold():
    """Markdown does not close `**` between a Chinese stop and a letter."""
    with catalogue_path("zh").open("rb") as file:
        bold = [str(message.string) for message in read_po(file) if "**" in message.id]
    assert bold
    assert [text for text in [*bold, "**注意。**甲"] if "**" in MarkdownIt().render(text)] == ["**注意。**甲"]


def test_each_kind_of_fault_in_a_catalogue_is_found():
    catalogue = Catalog(locale="zh")
    catalogue.add("{rows:,} rows", "{rows:,} 行")
    catalogue.add("Empty", "")
    catalogue.add("Doubtful", "存疑", flags=["fuzzy"])
    catalogue.add("At {scale}", "在 {name}")
    catalogue.add("{share:.0%} of all", "{share}")
    catalogue.add(("{count} link", "{count:,} links"), ("{count:, 条",))
    kinds = [line.partition(":")[0] for line in messages.faults(catalogue)]
    assert kinds == ["untranslated", "fuzzy", "fields differ", "fields differ", "fields differ"]


def test_no_english_is_left_in_the_report_the_explanations_or_the_workbook(run):
    about = Scenario(target="侵蚀", findings={"降雨": "500", "坡度": "(missing)"}, interventions={"土壤": "other"})
    with in_language("zh"):
        passages = [
            [block for block in narrative.write_report(run, about=about) if not isinstance(block, Code)],
            narrative.explain_edge(run, "细", "植被", "侵蚀"),
            narrative.explain_cpt(run, None, "侵蚀"),
            narrative.explain_blanket(run, None, "坡度"),
            narrative.explain_what_if(run.network(), about),
        ]
        texts = [narrative.to_markdown(passage).replace(run.id, "") for passage in passages]
        for sheet in sheets(run, about=about):
            cells = sheet.table.select_dtypes(exclude=["number", "bool"]).fillna("")
            if "max_parents" in cells.to_numpy():  # The settings' keywords and values are those that Python takes.
                cells = cells.iloc[:, 2:]
            texts += [sheet.title, sheet.about, *sheet.table.columns, *map(str, cells.to_numpy().ravel())]
    assert not "\n".join(line for text in texts for line in text.splitlines() if latin_words(line))


def test_what_is_stored_is_the_same_in_any_language(run):
    def files(own):
        with zipfile.ZipFile(BytesIO(own.to_zip())) as archive:
            texts = {name: archive.read(name) for name in archive.namelist() if not name.endswith(".parquet")}
        return {name: re.sub(rb"\d{4}-\d\d-\d\d[T ][\d:.]+", b"", text) for name, text in texts.items()}

    with in_language("zh"):
        in_chinese = files(checked_run())
    assert in_chinese == files(run)


@pytest.mark.parametrize(
    ("variable", "shown"),
    [
        (Variable("a", ("-1 to 2.5", "up to 3", "over 3", "low"), "custom_numeric"), ("-1 至 2.5", "low")),
        (Variable("a", ("18 to 24", "other", "yes", "May")), ("18 to 24", "May")),
        (Variable("a", ("other", "other (2)"), other_state=1), ("other", "其他 (2)")),
        (Variable("a", ("其他", "other"), other_state=1), ("其他", "其他 (2)")),
        (Variable("a", ("May", "(missing)"), date_part="month", missing_state=1), ("五月", "（缺失）")),
    ],
)
def test_only_the_states_that_we_named_are_translated(variable, shown):
    assert variable.labels == variable.states
    with in_language("zh"):
        assert (variable.labels[0], variable.labels[-1]) == shown


def test_a_state_can_be_typed_as_it_is_shown(run):
    variable = run.network().variable("降雨")
    with in_language("zh"):
        shown, stored = (
            Scenario(target="侵蚀", findings={"降雨": own[0]}) for own in (variable.labels, variable.states)
        )
        assert shown != stored
        assert ask(run.network(), shown) == ask(run.network(), stored)


def test_lists_and_sentences_are_joined_as_in_chinese():
    with in_language("zh"):
        assert (joined("甲乙丙"), joined("ab", either=True)) == ("甲、乙和丙", "a 或 b")
    assert (paragraph(["甲。", "", "乙。"]), paragraph(["A.", "B."])) == ("甲。乙。", "A. B.")


def test_a_context_tells_two_meanings_apart():
    assert pgettext("state", "other") == "other"
    with in_language("zh"):
        assert pgettext("state", "over {low}", low=3) != "over 3"
        assert pgettext("no such context", "Data") == "Data"


def test_the_language_reaches_workers_and_no_other_thread():
    tasks = [Task("step", str(number), lambda data, progress: language(), None) for number in range(4)]
    with in_language("zh"), ThreadPoolExecutor(1) as pool:
        assert Workers(jobs=2).run(tasks, str) == ["zh"] * 4
        assert (pool.submit(in_this_language(language)).result(), pool.submit(language).result()) == ("zh", "en")
    with pytest.raises(engine.InputError, match="no language fr"):
        engine.set_language("fr")


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_is_in_the_language_asked_for(command):
    chinese = CliRunner().invoke(main, [*command, "--help", "--language=zh"]).output
    english = CliRunner().invoke(main, [*command, "--help"]).output
    assert chinese.startswith("用法")
    assert not re.search(r"\b(the|this|of|Options)\b", chinese)
    assert not re.search("[一-鿿]", english)


def test_a_query_and_a_mistake_are_in_chinese_but_json_keeps_its_names(saved):
    asked = [
        "query",
        saved,
        "--given",
        "降雨=500",
        "--impact",
        "--influences",
        "--effects",
        "--explain",
        "--all-scales",
    ]
    assert not latin_words(CliRunner().invoke(main, ["--language", "zh", *asked]).output) - {"Jensen", "Shannon"}
    refused = CliRunner().invoke(main, ["query", saved, "--given", "雪=1"], env={"BAYESCAPE_LANGUAGE": "zh"})
    assert (refused.exit_code, latin_words(refused.output)) == (1, set())
    chinese, english = (
        json.loads(CliRunner().invoke(main, [*asked, "--json", "--language", code]).output) for code in ("zh", "en")
    )
    assert chinese.keys() == english.keys()
    assert (chinese["posterior"], chinese["impact"]) == (english["posterior"], english["impact"])


@pytest.mark.parametrize(("given", "read_as"), [("cp1252", "utf-8"), ("gbk", "gbk")])
def test_chinese_names_can_be_written_in_any_encoding(saved, given, read_as):
    command = [sys.executable, "-c", "from dashboard.cli import main; main()", "query", saved, "--given", "放牧=重"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": given}, check=True)
    assert "放牧 = 重" in done.stdout.decode(read_as)


def test_the_names_that_we_give_to_networks_are_worded_when_read():
    names = [
        "this run at 粗",
        "the run of 2026-01-02 03:04:05 at 细",
        "the chest clinic network",
        "the learned network",
    ]
    assert list(map(network_title, names)) == names
    with in_language("zh"):
        assert not latin_words(" ".join(map(network_title, names)))
        assert network_title("rain at noon.bif (#1a2b3c)") == "rain at noon.bif (#1a2b3c)"


def test_an_opinion_and_nameless_data_are_reported_in_chinese():
    run = engine.learn(grassland(), graph=[("降雨", "放牧")], bins=2)
    lowest = run.network().variable("降雨").states[0]
    opinion = {"variable": "放牧", "given": {"降雨": lowest}, "chances": {"轻": 0.2, "重": 0.8}, "cases": 20}
    run = engine.with_opinions(run, [opinion])
    with in_language("zh"):
        text = narrative.to_markdown([narrative.write_report(run)[0], *explain_knowledge(run, run.scale())])
    assert "降雨 = " in text
    assert not latin_words(text)


def test_chinese_names_are_set_apart_and_conditions_joined_as_conditions(run):
    """Unquoted, a name such as 是否放牧 reads as a part of the sentence."""
    about = Scenario(target="侵蚀", findings={"放牧": "重", "土壤": "沙土"})
    assert named("是否放牧") == "是否放牧"
    with in_language("zh"):
        assert (named("是否放牧"), named("NDVI")) == ("“是否放牧”", "NDVI")
        assert re.search("放牧 = 重 且土壤 = 沙土|土壤 = 沙土 且放牧 = 重", ask(run.network(), about).sentence)
        assert not re.search("。 [^|]", narrative.to_markdown(narrative.write_report(run, about=about)))


def test_a_question_can_be_typed_on_a_chinese_keyboard(run, saved):
    lowest = run.network().variable("降雨").states[0]

    def answer(*arguments):
        return json.loads(CliRunner().invoke(main, ["query", saved, "--language=zh", "--json", *arguments]).output)

    typed = answer(
        "--target", "放牧＝重", "--given", "土壤＝沙土，黏土", "--given", f"降雨={lowest.replace(' to ', '至')}"
    )
    assert typed == answer("--target", "放牧=重", "--given", "土壤=沙土,黏土", "--given", f"降雨={lowest}")


def test_refusals_list_the_states_as_they_are_shown(run):
    network = run.network()
    opinion = Opinion.of(variable="降雨", chances={"1 to 2": 1})
    with in_language("zh"):
        refusals = list(place_opinions([network.variable("降雨")], [()], [opinion]).idle.values())
        with pytest.raises(engine.InputError) as refused:
            ask(network, Scenario(target="侵蚀", findings={"降雨": {"500": 0.5}}))
    assert [(" 至 " in text, latin_words(text)) for text in [*refusals, str(refused.value)]] == [(True, set())] * 2
