import shutil

import numpy as np
import pandas as pd
import pytest

import engine
from dashboard.session import effective, intake
from dashboard.widgets.setup import parameters
from engine.settings import Settings, automatic_values
from engine.settings.data import READING, SHAPING
from sample_data import SAMPLES
from tests.dashboard.charts import charts_on


@pytest.fixture
def open_tab(open_page, space, site):
    fine_scales = shutil.ignore_patterns("2km", "3km", "4km")
    intake.open_data(space, shutil.copytree(SAMPLES["landscape"].path, site.folder / "landscape", ignore=fine_scales))

    def open_tab(title="bins"):
        space.choices["parameters_tab"] = title
        return open_page("parameters")

    return open_tab


def test_without_data_it_says_where_to_start(open_page, text_of):
    assert "No data yet" in text_of(open_page("parameters"))


def test_every_automatic_value_is_shown_with_its_reason(open_tab, space, text_of):
    shown = text_of(open_tab()) + text_of(open_tab("expert"))
    choices = automatic_values(space.settings, effective.shape(space))
    assert all(str(choices[name].reason) in shown for name in choices.keys() - effective.unused_by_the_search(space))


def test_every_setting_has_a_control():
    reading = {*READING, *SHAPING, "target", "target_is"} - {"blanks"}  # On the Data page.
    of_their_own = {"preset", "shared_cuts", "cuts_from", "order", "required", "forbidden", "tiers"}
    of_their_own |= {"graph", "in_doubt", "states", "opinions"}  # On the Learning page.
    assert Settings.model_fields.keys() - reading - of_their_own == parameters.CONTROLS.keys()


def test_classic_is_one_click_away(open_tab, text_of):
    app = open_tab().button_group(key="preset").set_value("classic").run()
    assert "Hill climbing on the BIC score, with 5 bins" in text_of(app)


def test_an_edit_is_kept_drawn_and_undone(open_tab, space, text_of):
    app = open_tab().number_input(key="bins").set_value(9).run()
    assert "up to 9 bins, cut where the dependence changes" in text_of(app)
    app.selectbox(key="binning").select("At equal frequency").run()
    app = open_tab()
    assert "9 bins of equal frequency" in text_of(app)
    assert charts_on(app)[0].count('"type":"line"') == 8
    app.button(key="all_automatic").click().run()
    assert (space.settings.bins, space.settings.binning) == (None, None)


@pytest.mark.parametrize(("name", "value"), [("max_parents", 1), ("bins", 3), ("seed", 7), ("prior", 2.0)])
def test_an_emptied_box_means_automatic(open_tab, space, name, value):
    untouched, box = space.settings, open_tab("expert").number_input(key=name)
    assert not box.proto.HasField("default")  # Or the browser would put that in the emptied box.
    app = box.set_value(value).run()
    assert getattr(space.settings, name) == value
    app.number_input(key=name).set_value(None).run()
    assert space.settings == untouched


def test_a_number_out_of_range_reaches_the_server_and_holds_up_learning(open_tab, space, text_of):
    box = open_tab().number_input(key="max_parents")
    assert (box.min, box.max) == (None, None)
    app = box.set_value(50).run()
    assert "50 cannot be used here. The most is 12." in text_of(app) and app.button(key="learn").disabled


def test_alpha_is_checked_and_offered_only_under_pc(open_tab, space, text_of):
    app = open_tab("expert")
    assert app.number_input(key="alpha").disabled
    app.selectbox(key="algorithm").select("PC (independence tests)").run()
    assert "0 cannot be used here. It must be above 0." in text_of(app.number_input(key="alpha").set_value(0.0).run())
    app.number_input(key="alpha").set_value(0.05).run()
    assert space.settings.alpha == 0.05 and not space.refused


def test_the_states_of_an_earlier_run_switch_off_the_controls_for_states(open_tab, open_page, space, text_of):
    engine.learn(space.study, scales=["8km"], bins=2).save(space.files.runs / "earlier")
    intake.change(space, scales=["8km"], bins=4)
    app = open_tab().selectbox(key="cuts").select_index(1).run()
    assert app.number_input(key="bins").disabled and "with the states of an earlier run" in text_of(app)
    assert open_page("data").number_input(key="column_bins").disabled
    app.button(key="learn").click().run()
    space.finish_job()
    assert len(space.run.network().states["src_rainfall_mm"]) == 2


def test_a_link_is_forbidden_one_way_or_both(open_tab, space):
    edge = space.study.variables[:2]
    app = open_tab("knowledge").button(key="forbid_one_way").click().run()
    assert space.settings.forbidden == (edge,)
    app.button(key="forbid").click().run()
    assert space.settings.forbidden == (edge, edge[::-1])


def test_k2s_order_is_rearranged_by_hand(open_tab, space):
    app = open_tab().selectbox(key="algorithm").select("K2").run()
    app.selectbox(key="order").select("Arranged by hand").run()
    app.selectbox(key="moved").select("resp_fire_risk").run()
    app.button(key="move_first").click().run().button(key="move_later").click().run()
    assert space.settings.order[:3] == ("src_rainfall_mm", "resp_fire_risk", "ctrl_protected")
    intake.switch_variables(space, {"grid_row": True})
    assert (space.settings.order[1], space.settings.order[-1]) == ("resp_fire_risk", "grid_row")


def test_an_order_that_limits_hill_climbing_stays_in_view(open_tab, space):
    app = open_tab().selectbox(key="algorithm").select("K2").run()
    app.selectbox(key="order").select("As the columns stand").run()
    app.selectbox(key="algorithm").select("Hill climbing").run()
    assert app.selectbox(key="order").value == "As the columns stand"


def test_constraints_are_set_checked_and_follow_the_variables(open_tab, space, text_of):
    app = open_tab("knowledge")
    app.button(key="require").click().run().button(key="forbid").click().run()
    assert "both required and forbidden" in text_of(app)
    app.button(key="tiers_by_role").click().run()
    assert space.settings.required == (("src_rainfall_mm", "ctrl_protected"),)
    assert (space.settings.forbidden, "resp_fire_risk" in space.settings.tiers[1]) == ((), True)
    intake.switch_variables(space, {"ctrl_protected": False})
    assert space.in_force.required == () and "switched off" in text_of(app.run())
    intake.switch_variables(space, {"ctrl_protected": True})
    assert space.in_force.required == (("src_rainfall_mm", "ctrl_protected"),)
    assert "ctrl_protected" in space.in_force.tiers[0]


def test_sparse_tables_alarm_only_with_plain_counts(space, open_page, text_of):
    rng = np.random.default_rng(0)
    space.load(pd.DataFrame(rng.choice(list("abcdefg"), (1000, 8)), columns=list("stuvwxyz")))
    assert "Sparse tables" not in text_of(open_page("parameters"))
    intake.change(space, prior=1)
    assert "Sparse tables" in text_of(open_page("parameters"))
