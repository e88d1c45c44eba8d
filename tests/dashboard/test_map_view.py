"""The Map view of the Inference page, and what is sent to its canvas."""

import base64
import re
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import rasterio

import engine
from dashboard.assets.bundles import map_script
from dashboard.figures.map_marks import marks_of
from dashboard.figures.maps import Panel, map_data, map_embed, map_texts
from dashboard.widgets.maps import view
from engine.inference import Scenario
from engine.maps import cells_of, layer, make_map
from engine.maps.files import geotiff_bytes
from engine.model.ground import Ground
from tests.maps.grounds import HILLSIDE, hillside

LAYERS = [
    "What the scenario changes",
    "Chance",
    "Likeliest state",
    "Uncertainty",
    "Where it is wrong",
    "Observed values",
]


@pytest.fixture(scope="module")
def run():
    return engine.learn({"fine": hillside(), "coarse": hillside(15, 20)}, **HILLSIDE)


def unpacked(text, kind):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), kind)


def test_only_a_run_with_positions_offers_a_map(space, open_page, run, asia_run):
    for shown, offered in ((run, True), (run.without_rows(), False), (asia_run, False)):
        space.keep(shown)
        space.choices["view"] = "map"
        assert bool([own for own in open_page("inference").get("button_group") if own.key == "view"]) == offered


def test_every_layer_leads_with_its_sentence_and_survives_a_restart(space, open_page, new_tab, restart, text_of, run):
    space.keep(run)
    space.question = Scenario(target="erosion", interventions={"grazing": "light"}, scale="fine")
    space.choices |= {"view": "map", "scale": "fine"}
    app = open_page("inference")
    assert re.search(r"set to light everywhere, the share of the map with erosion = yes would fall", text_of(app))
    assert app.selectbox(key="map_layer").options == LAYERS
    app.toggle(key="map_scales").set_value(True).run()
    for title, words in zip(
        LAYERS[2:], ["likeliest state is", "two in three", "is wrong in", "commonest"], strict=True
    ):
        app.selectbox(key="map_layer").select(title).run()
        assert not app.exception and words in text_of(app)
    app.selectbox(key="map_variable").select("cover").run()
    restart()
    address = {name: np.ravel(value)[0] for name, value in app.query_params.items()}
    again = new_tab("inference", **address)
    assert "The commonest state is cover" in text_of(again) and again.toggle(key="map_scales").value


def test_scales_side_by_side_give_the_total_that_the_headline_gives(space, open_page, text_of, run, monkeypatch):
    drawn = []
    monkeypatch.setattr(view, "map_canvas", lambda panels, data, *rest: drawn.extend(data["panels"]))
    space.keep(run)
    space.question = Scenario(target="erosion", findings={"cover": "bare"}, scale="fine")
    space.choices |= {"view": "map", "scale": "fine", "all_scales": "yes"}
    share = re.search(r"the chance of erosion = yes is (\d+%), against", text_of(open_page("inference")))[1]
    assert f"fine: {share}" in [panel["title"] for panel in drawn]


def test_a_new_scenario_is_shown_whatever_layer_was(space, open_page, run):
    space.keep(run)
    space.choices |= {"view": "map", "layer": "observed"}
    app = open_page("inference")
    assert app.selectbox(key="map_layer").value == "Observed values"
    space.question = space.question.intervene("grazing", "light")
    assert app.run().selectbox(key="map_layer").value == LAYERS[0]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ({"interventions": {"noise": "a"}}, "cannot show an effect of noise"),
        ({"interventions": {"erosion": "yes"}}, "to 100%"),
        ({"findings": {"erosion": "yes"}}, "observed in 100% of them"),
        ({"findings": {"cover": {"bare": 1, "grass": 0.5}}}, "In the places with cover weighted"),
    ],
)
def test_an_unusual_question_has_a_map_too(space, open_page, text_of, run, question, words):
    space.keep(run)
    space.question, space.choices["view"] = Scenario(target="erosion", **question), "both"
    assert words in text_of(open_page("inference"))


def test_north_is_up_and_a_large_grid_is_drawn_in_block_means(run):
    found = make_map(cells_of(run, "fine"), Scenario(target="erosion"))
    image = found.chance.reshape(30, 40)[::-1]
    for most_side, expected in ((40, image), (20, image.reshape(15, 2, 20, 2).mean(axis=(1, 3)))):
        marks = marks_of(found.cells.ground, most_side)
        (panel,) = map_data([Panel("", found, layer(found, "chance"), marks)])["panels"]
        np.testing.assert_allclose(unpacked(panel["values"], "<f4").reshape(panel["rows"], -1), expected, rtol=1e-6)
        assert panel["aspect"] == pytest.approx(4 / 3)
    assert marks_of(found.cells.ground).place_at(0) == 29 * 40


def test_a_finding_on_the_season_maps_that_season_alone():
    seasons = pd.concat([hillside(seed=1).assign(season="dry"), hillside(seed=2).assign(season="wet")])
    found = make_map(
        cells_of(engine.learn(seasons, **HILLSIDE)), Scenario(target="erosion", findings={"season": "dry"})
    )
    marks, dry = marks_of(found.cells.ground), found.chance[:1200].reshape(30, 40)[::-1]
    (panel,) = map_data([Panel("", found, layer(found, "chance"), marks)])["panels"]
    np.testing.assert_allclose(unpacked(panel["values"], "<f4").reshape(30, 40), dry, rtol=1e-6)
    with rasterio.MemoryFile(geotiff_bytes(found)) as file, file.open() as raster:
        np.testing.assert_allclose(raster.read(1), dry, rtol=1e-6)
    assert marks.place_at(0, found.match) == 29 * 40


def test_degrees_keep_their_true_shape_across_the_date_line():
    ground = Ground(np.array([179.0, -179.0]), np.array([59.5, 60.5]), ("lon", "lat"), degrees=True)
    drawing = marks_of(ground).drawing
    assert drawing["aspect"] == pytest.approx(1)
    assert unpacked(drawing["across"], "<f4").round().tolist() == [0, 1]
    assert unpacked(drawing["down"], "<f4").round().tolist() == [1, 0]
    assert marks_of(replace(ground, degrees=False)).drawing["aspect"] > 10


def test_no_name_can_close_the_script(run):
    found = make_map(cells_of(run), Scenario(target="erosion"))
    panel = Panel("</script><b>", found, layer(found, "chance"), marks_of(found.cells.ground))
    assert map_embed([panel], 100).count("</script>") == 1


def test_the_maps_script_takes_every_text_from_python():
    assert set(re.findall(r"\btexts\.(\w+)", map_script())) | {"page", "column"} == map_texts().keys()
