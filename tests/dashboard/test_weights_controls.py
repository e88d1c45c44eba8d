import io

import numpy as np
import pandas as pd
import pytest

from dashboard.session import intake
from sample_data import SAMPLES

COUNTS = b"treated,recovered,Freq\nyes,yes,90\nyes,no,10\nno,yes,20\nno,no,80\n"


@pytest.fixture
def weights_tab(open_page, space):
    def weights_tab(content):
        open_page("data").file_uploader[0].upload("trial.csv", content).run()
        space.choices["data_tab"] = "weights"
        return open_page("data")

    return weights_tab


def test_a_count_that_was_found_can_be_undone_and_chosen_again(weights_tab, space, text_of):
    app = weights_tab(COUNTS)
    assert "the 4 rows stand for 200" in text_of(app)
    assert app.dataframe[0].value.iloc[0].tolist() == ["recovered", "yes", 0.5, 0.55]
    app.button(key="undo_counts").click().run()
    assert (space.study.variables, space.study.cases("trial")) == (("treated", "recovered", "Freq"), 4)
    app.selectbox(key="weights").select("Freq").run()
    assert (space.study.variables, space.study.cases("trial")) == (("treated", "recovered"), 200)
    app.radio(key="weighting").set_value("survey").run()
    assert space.study.weights("trial").kind == "survey"


def test_a_survey_weight_is_offered_and_a_bad_column_is_refused(weights_tab, space, text_of):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=50), "b": rng.choice(["x", "y"], 50), "c": rng.choice(["x", "y"], 50)})
    content = io.BytesIO()
    frame.assign(final_weight=rng.integers(100, 900, 50)).to_csv(content, index=False)
    app = weights_tab(content.getvalue())
    intake.switch_variables(space, {"c": False})
    app.button(key="take_weights").click().run()
    assert (space.study.variables, space.study.weights("trial").kind) == (("a", "b"), "survey")
    app.selectbox(key="weights").select("a").run()
    assert "A weight cannot be negative" in text_of(app)
    assert app.selectbox(key="weights").value == "final_weight"
    app.selectbox(key="weights").select("(nothing)").run()
    assert space.study.variables == ("a", "b", "final_weight")


def test_cells_are_weighted_by_their_points_until_they_are_undone(open_page, space):
    space.load(SAMPLES["ames"].path)
    intake.make_scales(space, cell_sizes=[0.4])
    space.choices["data_tab"] = "weights"
    open_page("data").selectbox(key="weights").select("(the points or pixels in each cell)").run()
    assert space.study.weights("0.4 km").given.tolist() == space.study.grids["0.4 km"].points.tolist()
    intake.make_scales(space)
    assert space.study.weights("ames") is None


def test_copied_rows_can_be_brought_back_and_left_out_again(weights_tab, space, text_of):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=["a", "b", "c"])
    app = weights_tab(pd.concat([frame, frame]).to_csv(index=False).encode())
    assert "Left out 50 copied rows" in text_of(app)
    app.button(key="undo_counts").click().run()
    assert space.study.rows("trial") == 100
    app.button(key="find_weights").click().run()
    assert space.study.rows("trial") == 50
