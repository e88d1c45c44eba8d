"""New rows and typed values fall in the states that training rows did."""

import numpy as np
import pandas as pd
import pytest

from engine import InputError
from engine.data import UNOBSERVED, Variable, encode_cases, find_state

TRAINING = pd.DataFrame(
    {
        "size": [*range(1, 91), *[-9999] * 10],
        "zone": ["01", "02"] * 50,
        "kind": ["oak"] * 60 + ["ash"] * 36 + ["elm", "fir"] * 2,
        "floors": [1, 2] * 50,
        "seen": ["2024-01-15", "2024-06-15"] * 50,
    }
)
SETTINGS = {
    "bins": 3,
    "max_categories": 3,
    "columns": {"seen": {"date_part": "month"}, "kind": {"rename": {"oak": "Q"}}},
}


@pytest.fixture
def learned(encode):
    return encode(TRAINING, **SETTINGS).tables["all"]


def test_training_rows_as_cases_get_their_training_codes(learned, write, study_of):
    pairs = zip(learned.variables, learned.codes, strict=True)
    labelled = pd.DataFrame({variable.name: np.array(variable.states)[codes] for variable, codes in pairs})
    for cases in (TRAINING, write(TRAINING.to_csv(index=False)), study_of(TRAINING, **SETTINGS), labelled):
        codes, summary = encode_cases(learned.variables, cases)
        assert (codes == learned.codes).all()
        assert summary["unseen"].sum() == 0


def test_blank_unseen_and_absent_cells(learned):
    cases = pd.DataFrame(
        {"Size": [500, None, "big"], "zone": [1, 3, None], "kind": ["OAK", "yew", None], "floors": [2, 3, 1]}
    )
    codes, summary = encode_cases(learned.variables, cases)
    u = UNOBSERVED
    assert codes.tolist() == [[2, 3, u], [0, u, u], [1, 2, u], [1, u, 0], [u, u, u]]
    assert summary.to_dict("list") == {
        "variable": list(TRAINING),
        "absent": [False] * 4 + [True],
        "blank": [1, 1, 1, 0, 0],
        "unseen": [1, 1, 1, 1, 0],
    }


def test_find_state(learned):
    size, zone, kind, floors, seen = learned.variables
    assert [find_state(size, value) for value in ("31 to 60", 30, "30.5", " 1e3", -9999, None)] == [1, 0, 1, 2, 3, 3]
    assert [find_state(kind, value) for value in ("q", "oak", "elm")] == [1, 1, 2]
    assert (find_state(zone, 2), find_state(floors, 1), find_state(floors, "2.0")) == (1, 0, 1)
    assert find_state(seen, "2030-06-01") == find_state(seen, "june") == find_state(seen, 45450) == 1
    assert find_state(Variable("named", ("2", "1")), 1) == 1


@pytest.mark.parametrize(("position", "value"), [(0, "large"), (2, "oka"), (3, 0), (3, 1.5), (3, None), (4, "May")])
def test_an_unknown_value_lists_the_states(learned, position, value):
    with pytest.raises(InputError, match=f'Its states are "{learned.variables[position].states[0]}"'):
        find_state(learned.variables[position], value)
