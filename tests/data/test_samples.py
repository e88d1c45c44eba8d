import pandas as pd
import pytest

import engine
from sample_data import ASIA_NETWORK, SAMPLES
from sample_data.make_landscape import draw_scale


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_has_something_to_say_about_its_target(name, whole_landscape):
    sample = SAMPLES[name]
    run = whole_landscape if name == "landscape" else engine.learn(sample.path)
    assert run.network().blanket(sample.target)


def test_a_coarse_scale_is_the_mean_of_the_finest():
    fine, coarse = draw_scale("2km"), draw_scale("8km")
    means = fine.groupby([fine["grid_row"] // 4, fine["grid_col"] // 4])["ctrl_slope_deg"].mean()
    assert coarse["ctrl_slope_deg"].to_numpy() == pytest.approx(means.to_numpy(), abs=0.051)


def test_the_landscape_is_what_its_script_draws():
    (path,) = SAMPLES["landscape"].path.glob("*/8km/*.csv")
    pd.testing.assert_frame_equal(pd.read_csv(path), draw_scale("8km"), check_dtype=False)


def test_asia_has_its_published_probabilities():
    answers = engine.read_network(ASIA_NETWORK).posteriors({"smoke": "yes", "dysp": "yes"})
    assert answers["lung"]["yes"] == pytest.approx(0.148334, abs=1e-6)


def test_plain_ascii_needs_no_note_on_its_encoding():
    assert "" not in engine.learn(SAMPLES["credit"].path).notes
