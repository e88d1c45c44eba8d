"""What a page in Chinese keeps in English."""

import json

import engine
from dashboard.session.keeping import Kept
from engine.inference import Scenario, Stakes
from sample_data import SAMPLES


def test_tables_of_advice_keep_their_csv_column_names(open_page, space):
    run = engine.learn(SAMPLES["asia"].path, graph=[("smoke", "bronc"), ("bronc", "dysp")])
    space.show(Kept(run, None))
    space.question = Scenario(target="dysp", state="yes")
    space.set_stakes(Stakes.of(target="dysp", state="yes", goal="lower", levers={"bronc": {}}, informed_by=["smoke"]))
    space.language, space.choices["section"] = "zh", "levers"
    app = open_page("inference")
    (policy,) = (own for own in app.dataframe if "If you see" in own.value)
    assert not json.loads(policy.proto.columns)["If you see"]["label"].isascii()
