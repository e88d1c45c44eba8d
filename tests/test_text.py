"""Every sentence is a whole template, so that another language needs only a catalogue."""

import ast
from collections import Counter
from importlib import import_module
from pathlib import Path
from string import Formatter

import pandas as pd
import pytest

import engine
from engine.text import Note, _, free_name, in_language, joined, told_apart
from engine.text.note import TEMPLATES

ROOT = Path(__file__).parent.parent
SOURCES = [path for package in ("engine", "dashboard", "pages") for path in (ROOT / package).rglob("*.py")]
CALLS = [
    (f"{path.relative_to(ROOT)}:{node.lineno}", node)
    for path in SOURCES
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Call)
]


def calls_of(name):
    return [(place, call) for place, call in CALLS if ast.unparse(call.func) == name]


def lacking(templates, call, implied=()):
    """The templates' fields that the call gives no value for."""
    given = {keyword.arg for keyword in call.keywords}
    fields = {field for template in templates for _, field, _, _ in Formatter().parse(template) if field is not None}
    return set() if None in given else fields - given - set(implied)


def test_templates_are_literal_and_get_a_value_for_each_field():
    faults = []
    for name, forms, implied in (("_", 1, ()), ("ngettext", 2, ["count"])):
        for place, call in calls_of(name):
            texts = call.args[:forms]
            if any(isinstance(text, ast.JoinedStr | ast.BinOp) for text in texts):
                faults.append(f"{place} builds its template")
            if fields := lacking([text.value for text in texts if isinstance(text, ast.Constant)], call, implied):
                faults.append(f"{place} lacks {fields}")
    assert faults == []


def test_every_note_has_a_template_and_its_values():
    for place, call in calls_of("Note.of"):
        if isinstance(call.args[0], ast.Constant):
            template = TEMPLATES[call.args[0].value]
            forms = [template] if isinstance(template, str) else template
            assert not lacking(forms, call, ["table", "column"]), place  # A doubt gets these when it is raised.


def test_no_two_notes_share_a_code():
    modules = [import_module(f"engine.text.{path.stem}") for path in (ROOT / "engine/text").glob("*_notes.py")]
    uses = Counter(code for module in modules for code in module.TEMPLATES)
    assert uses == dict.fromkeys(TEMPLATES, 1)


def test_no_error_is_raised_with_unmarked_words():
    unmarked = [
        place for place, call in calls_of("InputError") if isinstance(call.args[0], ast.Constant | ast.JoinedStr)
    ]
    assert unmarked == []


def test_a_saved_run_is_worded_in_the_language_of_its_reader():
    frame = pd.DataFrame({"a": [0, 1] * 20, "b": [0, 1, 2, 3] * 10, "same": 1})
    run = engine.open_run("run.zip", engine.learn(frame).to_zip())
    english = run.left_out["same"]
    with in_language("zh"):
        assert not any(letter.isascii() and letter.isalpha() for letter in run.left_out["same"])
    assert run.left_out["same"] == english


def test_a_note_keeps_users_text_as_it_is_and_survives_an_unknown_code():
    assert str(Note.of("about_column", column="{0}", note=Note.of("text", text="{x}"))) == "{0}: {x}"
    assert str(Note.of("from_a_later_release", rows=3)) == "from_a_later_release: 3"


@pytest.mark.parametrize(
    ("parts", "expected"),
    [("", ""), ("a", "a"), ("abc", "a, b and c"), ("abcd", "a, b, c and d"), ("abcde", "a, b, c and 2 more")],
)
def test_lists(parts, expected):
    assert joined(parts, most=3) == expected


def test_names_are_told_apart():
    assert told_apart(["a", "a", "a (2)", "a"]) == ["a", "a (3)", "a (2)", "a (4)"]
    assert (free_name("a", {"b"}), free_name("a", {"a"}, "{}_{}")) == ("a", "a_2")


def test_chinese_needs_no_space_beside_a_chinese_value():
    with in_language("zh"):
        assert joined(["“甲”", "“乙”"]) == "“甲”和“乙”"
        assert joined(["a", "b"]) == "a 和 b"
        assert _("Expected value of {name}", name="坡度") == "坡度的期望值"
        assert _("Chance of {outcome}", outcome="吸烟 = 是") == "吸烟 = 是 的概率"
        assert _("Chance of {outcome}", outcome="坡度（度） 大 {x}（高）") == "坡度（度） 大 {x}（高）的概率"
