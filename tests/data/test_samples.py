import pandas as pd
import pytest

import engine
from sample_data import ASIA_NETWORK, SAMPLES
from sample_data.make_landscape import COARSE, LINKS, SCALES, draw_scale


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_has_something_to_say_about_its_target(name):
    sample = SAMPLES[name]
    assert engine.learn(sample.path).network().blanket(sample.target)


@pytest.mark.parametrize("preset", ["recommended", "classic"])
def test_the_planted_links_are_found(preset):
    run = engine.learn(SAMPLES["landscape"].path, preset=preset)
    assert list(run.scales) == list(SCALES)
    for scale in SCALES:
        seen = [link for link in LINKS if scale in link.scales and not (link.kind == "weak" and scale in COARSE)]
        assert set(run.network(scale).edges) == {(link.parent, link.child) for link in seen}


def test_the_landscape_is_what_its_script_draws():
    (path,) = SAMPLES["landscape"].path.glob("*/8km/*.csv")
    pd.testing.assert_frame_equal(pd.read_csv(path), draw_scale("8km"), check_dtype=False)


def test_asia_has_its_published_probabilities():
    answers = engine.read_network(ASIA_NETWORK).posteriors({"smoke": "yes", "dysp": "yes"})
    assert answers["lung"]["yes"] == pytest.approx(0.148334, abs=1e-6)


def test_plain_ascii_needs_no_note_on_its_encoding():
    assert "" not in engine.learn(SAMPLES["credit"].path).notes
