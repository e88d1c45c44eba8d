"""Long texts in tables get the room that they need."""

import pandas as pd
import pytest

from dashboard.widgets.wrapping import LINE, wrapped

QUESTION = "Under normal circumstances, does a person who reclines their seat have any obligation to the person behind?"


def test_short_texts_and_hidden_ones_change_nothing():
    frame = pd.DataFrame({"parent": ["age"], "note": [QUESTION * 3], "gain": [1.5]})
    assert wrapped(frame, {"note": None}) == {"column_config": {"note": None}}


@pytest.mark.parametrize(("text", "pixels"), [(QUESTION, 570), ("海拔" * 40, 1050)])  # As Chromium draws them.
@pytest.mark.parametrize("room", [700, 1000])
def test_long_texts_wrap_within_the_room_and_keep_their_headings(text, pixels, room):
    frame = pd.DataFrame({"parent": ["age", text], "child": [text, None], "gain": [1.5, 2]})
    options = wrapped(frame, {"parent": "From"}, room)
    parent, child = options["column_config"]["parent"], options["column_config"]["child"]
    assert parent["label"] == "From" and parent["width"] + child["width"] < room
    assert options["row_height"] // LINE * parent["width"] > pixels


def test_a_given_width_grows_to_fit_its_text():
    options = wrapped(pd.DataFrame({"note": [QUESTION]}), {"note": {"label": "Note", "width": 60}})
    assert options["column_config"]["note"]["width"] > 570 and "row_height" not in options


@pytest.mark.parametrize("row", [3, 15])
def test_one_long_name_among_short_ones_is_given_its_width(row):
    """Streamlit takes it for an outlier, or does not read that far."""
    names = ["坡度"] * 20
    assert wrapped(pd.DataFrame({"parent": names}), {}) == {"column_config": {}}
    names[row] = "表层土壤有机碳含量（克每千克）"
    assert wrapped(pd.DataFrame({"parent": names}), {})["column_config"]["parent"]["width"] > 15 * 13
