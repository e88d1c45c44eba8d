"""Another language should need only a catalogue."""

import ast
import re
from pathlib import Path

import dashboard
from dashboard.assets.words import graph_words
from dashboard.messages import MARKERS

ROOT = Path(dashboard.__file__).parent.parent
SENTENCE = re.compile(r"\s*[A-Z][a-z]* [a-z]+\b")


def unmarked(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or (isinstance(node, ast.Call) and getattr(node.func, "id", None) in MARKERS):
        return []
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and SENTENCE.match(node.value):
        return [node.value]
    return [text for child in ast.iter_child_nodes(node) for text in unmarked(child)]


def test_no_sentence_on_a_page_is_unmarked():
    assert unmarked(ast.parse('note(f"Left out: {names}"); note(_("Left in"))')) == ["Left out: "]
    paths = [*ROOT.glob("pages/*.py"), *ROOT.glob("dashboard/widgets/**/*.py")]
    assert not [(path.name, text) for path in paths for text in unmarked(ast.parse(path.read_text("utf-8")))]


def test_the_graphs_script_takes_every_text_from_python():
    script = "".join(path.read_text("utf-8") for path in ROOT.glob("dashboard/assets/graph_*.js"))
    assert set(re.findall(r"\bwords\.(\w+)", script)) - {"py"} == graph_words().keys()
