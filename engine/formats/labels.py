"""Names and labels that other programs accept, and the comments from which the exact ones are read back."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from pydantic import TypeAdapter, ValidationError

from engine.formats.nodes import Node
from engine.model.variable import Variable
from engine.text import told_apart

Spelling = Callable[[str], str]

# Words that some reader of BIF or NET takes for its own.
KEYWORDS = {
    *("network", "variable", "probability", "property", "type", "discrete", "default", "table"),
    *("net", "node", "potential", "data", "states", "experience", "class", "continuous", "decision", "utility"),
    *("function", "instance", "temporal"),
}
SIGNS = {"<=": "le", "≤": "le", ">=": "ge", "≥": "ge", "<": "lt", ">": "gt", "–": "to", "+": "plus", "%": "pct"}
MARK = "bayescape-variable"
# XML forbids "--" in a comment, and pgmpy looks for the words of NET in comments too.
_MISREAD = re.compile(r"(?<=-)-|(?<=node) |[=(]|/(?=[/*])")
_VARIABLE = TypeAdapter(Variable)
_RECORD = TypeAdapter(tuple[str, list[str], Variable])


def identifier(text: str) -> str:
    """ASCII letters, digits and underscores, starting with a letter."""
    text = re.sub("|".join(map(re.escape, SIGNS)), lambda sign: f" {SIGNS[sign[0]]} ", text)
    text = re.sub(r"(?<!\w)[-−](?=\d)", " minus ", text)
    word = "_".join(re.findall(r"\w+", _ascii(text)))
    return word if word[:1].isalpha() and word not in KEYWORDS else f"x{word}"


def quotable(text: str) -> str:
    """ASCII that needs no escapes between double quotes."""
    text = text.replace("≤", "<=").replace("≥", ">=").replace("–", "-").replace("−", "-")
    return printable(_ascii(text)).replace('"', "'").replace("\\", "/")


def printable(text: str) -> str:
    """Text that XML holds unchanged: no control characters, and single spaces between words."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split()) or "_"


def respell(texts: Iterable[str], spelling: Spelling) -> tuple[str, ...]:
    """Each text in the given spelling, numbered where two would otherwise be alike."""
    return tuple(told_apart(map(spelling, texts), "{}_{}"))


def comments(nodes: Sequence[Node], variables: Sequence[Variable]) -> list[str]:
    """A line of ASCII for each variable that its node does not tell in full: exact labels, role, cut points."""
    shared = [variable.without_rare_values() for variable in variables]
    records = [
        [node.name, node.states, _VARIABLE.dump_python(variable, mode="json", exclude_defaults=True)]
        for node, variable in zip(nodes, shared, strict=True)
        if variable != Variable(node.name, node.states)
    ]
    return [f"{MARK} {_MISREAD.sub(_escaped, json.dumps(record))}" for record in records]


def exact_variables(text: str, nodes: Sequence[Node]) -> dict[str, Variable]:
    """The variables in a file's comments, except any whose node has since been edited."""
    states = {node.name: list(node.states) for node in nodes}
    exact = {}
    for record in re.findall(rf"{MARK} (\[.*\])", text):
        try:
            name, written, variable = _RECORD.validate_json(record)
        except ValidationError:
            continue  # It is only a comment, and the file is a network without it.
        if states.get(name) == written and len(variable.states) == len(written) and variable.is_sound:
            exact[name] = variable
    return exact


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _ascii(text: str) -> str:
    letters = (char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return "".join(char if char.isascii() else f"u{ord(char):04X}" if char.isalnum() else " " for char in letters)
