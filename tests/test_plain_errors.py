"""No refusal is worded by Python, pydantic, the operating system or a file parser."""

import errno
import re

import pytest

import engine
from dashboard.widgets.setup.controls import read_numbers
from engine import InputError
from engine.data.read.workbook import open_sheets
from engine.errors import system_cause
from engine.files import write_whole
from engine.inference import Scenario, Stakes
from engine.settings import Settings
from engine.settings.data import ColumnSettings
from engine.settings.knowledge import Opinion
from sample_data import ASIA_NETWORK

PROGRAM_TERMS = re.compile(r"Input should|valid|\w\.\d\b|literal|tuple|dict|constrained|function-|Errno|Error|mapping")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[1]", "It does not list settings by their names."),
        (b" ", "s.json is empty."),
        (b'{\n"bins": 3,}', "a slip near line 2, character 1"),
        ('{"target": "海拔"}'.encode("gbk"), "not saved as UTF-8 text."),
        (b'{"bins": 3, "bins": 4}', 'two different values for "bins".'),
        (b'{"alpha": NaN}', "alpha cannot be nan. It should be a number."),
        (b'{"a": 1, "b": 2}', 'There are no settings called "a" and "b".'),
        (b'{"bins": 2.5}', "bins cannot be 2.5. It should be a whole number."),
        (b'{"columns": {"age": {"cuts": ["x"]}}}', 'cuts of the column "age" cannot have "x" in it.'),
        (b'{"cell_sizes": 3}', 'cell_sizes cannot be 3. It should be "auto" or a list.'),
        (b'{"cell_sizes": [-1]}', "used. cell_sizes cannot have -1 in it. It must be above 0."),
        (b'{"required": [["a"]]}', 'required cannot have ["a"] in it. It has too few entries.'),
    ],
)
def test_a_settings_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Settings.from_json(content, "s.json")


@pytest.mark.parametrize("record", [Settings, ColumnSettings, Opinion, Scenario, Stakes])
def test_no_wrong_value_of_any_field_is_told_in_program_terms(record):
    wrong = [None, "x", -1, 1e12, 0.5, float("nan"), [], [None], [["a"]], {"a": None}, {"a": [None]}, {"a": {"b": []}}]
    refusals = set()
    for field in record.model_fields:
        for value in wrong:
            try:
                record.of(**{field: value})
            except InputError as error:
                refusals.add(str(error))
    assert len(refusals) > len(record.model_fields)
    assert not [text for text in refusals if PROGRAM_TERMS.search(re.sub(r"\d\.\d", "", text))]
    assert not [text for text in refusals if "wrong kind of value" in text]


@pytest.mark.parametrize("entry", ["nan", "inf", "1e999"])
def test_a_typed_cut_must_be_an_ordinary_number(entry):
    with pytest.raises(InputError, match=f'"{entry}" is not a number'):
        read_numbers(f"1; {entry}")


def test_the_system_s_refusals_are_in_our_words(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv: there is no such file or folder\.$"):
        write_whole(tmp_path / "nowhere" / "a.csv", b"")
    with pytest.raises(InputError, match=r"there is no such file or folder\.$"):
        Settings.read(tmp_path / "s.json")
    assert str(system_cause(OSError(errno.EXDEV, "Rare"))) == 'the system says "Rare"'


def test_a_parser_s_refusals_are_in_our_words():
    with pytest.raises(InputError, match=r"not well-formed XML, near line 2, character \d+\.$"):
        engine.read_network("a.xdsl", b"<smile>\n</nodes>")
    with pytest.raises(InputError, match=r'holds "lots", which is not a number\.$'):
        engine.read_network("a.bif", ASIA_NETWORK.read_bytes().replace(b"0.99", b"lots", 1))
    with pytest.raises(InputError, match=r"damaged, or have a password\.$"):
        open_sheets("a.xlsx", b"PK\x03\x04 cut off")
    with pytest.raises(InputError, match=r"It is cut off or mistyped\.$"):
        Scenario.from_json('{"target"')
