import io

import numpy as np
import pandas as pd
import pytest

from dashboard.session import effective, intake
from dashboard.widgets.setup.controls import read_numbers
from engine import InputError
from engine.data.read import sources
from engine.settings import Settings
from sample_data import SAMPLES

TABLE = b"a;b;when\n1,5;u;2024-01-05\n2,5;v;2024-02-06\n-9999;u;2024-01-07\n-9999;v;2024-02-08\n4,5;v;2024-01-09\n"


@pytest.fixture
def upload(open_page, space):
    def upload(content, name="plots.csv"):
        app = open_page("data")
        if space.study:
            app.button(key="other_data").click().run()
        app.file_uploader[0].upload(name, content).run()
        assert not app.exception
        return app

    return upload


@pytest.fixture
def open_tab(open_page, space):
    def open_tab(title):
        space.choices["data_tab"] = title
        return open_page("data")

    return open_tab


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_opens_in_one_click_and_every_tab_draws(open_page, open_tab, text_of, name):
    app = open_page("data").button(key=f"sample_{name}").click().run()
    assert "is ready" in text_of(app)
    for title in ("scales", "reading", "changes", "settings"):
        assert 'role="alert"' not in "".join(part.proto.body for part in open_tab(title).get("html"))


def test_blanks_have_a_tab_that_says_what_becomes_of_them(upload, open_tab, space, text_of):
    assert "Blanks" not in [tab.label for tab in upload(b"a,b\n" + b"u,x\nv,y\n" * 9 + b"u,y\n").tabs]
    upload(b"a,b\n" + b"u,x\nv,y\n" * 9 + b"u,\nv,x\n", "gaps.csv")
    app = open_tab("blanks")
    assert "b: 1 blank taken as an unobserved value" in text_of(app)
    app.selectbox(key="blank_rule").select("A state of their own").run()
    assert 'b: 1 blank kept as the state "(missing)"' in text_of(app)
    assert not app.get("download_button")
    app.button(key="learn").click().run()
    space.finish_job()
    assert len(open_tab("blanks").get("download_button")) == 1


def test_the_second_click_learns(open_page, space):
    open_page("data").button(key="sample_asia").click().run().button(key="learn").click().run()
    space.finish_job()
    assert ("smoke", "lung") in space.run.network().edges or ("lung", "smoke") in space.run.network().edges


def test_widgets_change_the_study_without_reading_again(upload, open_page, space, monkeypatch):
    app = upload(TABLE)
    monkeypatch.setattr(sources, "read_file", None)
    app.button(key="keep_all_codes").click().run()
    app.text_input(key="column_cuts").set_value("2; 3,5").run()
    app.selectbox(key="column").select("when").run()
    app.selectbox(key="column_type").select("Date, as its month").run()
    states = [variable.states for variable in effective.encoded(space).tables["plots"].variables]
    assert states == [("up to 2", "2 to 3.5", "over 3.5"), ("u", "v"), ("January", "February")]
    assert open_page("data").selectbox(key="column_type").value == "Date, as its month"


def test_a_refused_change_says_why_and_changes_nothing(upload, space, text_of):
    app = upload(TABLE)
    app.text_input(key="column_cuts").set_value("low").run()
    assert '"low" is not a number' in text_of(app)
    assert (app.text_input(key="column_cuts").value, space.settings.columns) == ("low", {})


@pytest.mark.parametrize("mend", ["correct", "discard"])
def test_learning_waits_for_refused_cut_points(upload, space, text_of, mend):
    app = upload(TABLE)
    app.text_input(key="column_cuts").set_value("1,000; 2,500; 5,000")
    app.button(key="learn").click().run()
    assert space.job is None and space.run is None and "Learning waits" in text_of(app)
    if mend == "correct":
        app.text_input(key="column_cuts").set_value("2").run()
    else:
        app.button(key="discard_refused").click().run()
    app.button(key="learn").click().run()
    space.finish_job()
    assert space.run.requested.column("a").cuts == {"correct": (2,), "discard": ()}[mend]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("", []),
        ("12.5", [12.5]),
        ("2; 3,5;", [2, 3.5]),
        ("10, 25, 1e3", [10, 25, 1000]),
        ("1\uff1b2\u30013", [1, 2, 3]),
    ],
)
def test_a_list_of_numbers_is_read_as_typed(text, numbers):
    assert read_numbers(text) == numbers


@pytest.mark.parametrize(
    "text", ["12,5", "1,5", "1,000; 2,500; 5,000", "1,2,3", "1 000; 2 000", "1; 2,5,0", "1\uff0c5"]
)
def test_a_list_of_numbers_that_could_be_misread_is_refused(text):
    with pytest.raises(InputError):
        read_numbers(text)


def test_a_blank_value_may_hold_a_comma(upload, space):
    app = upload(b'rude,seat\n"Yes, very rude",a\nYes,b\nvery rude,a\nNo,b\nNo,a\n')
    app.text_area(key="column_codes").set_value("Yes, very rude\n").run()
    assert space.study.frame("plots")["rude"].isna().tolist() == [True, False, False, False, False]


def test_names_must_match_the_bins_and_are_never_dropped_unannounced(upload, space, text_of):
    app = upload(TABLE).text_input(key="column_cuts").set_value("2; 3").run()
    assert "needs 3 names" in text_of(app.text_area(key="column_state_names").set_value("low\nhigh").run())
    app.text_area(key="column_state_names").set_value("low\nso, so\nhigh").run()
    assert effective.encoded(space).tables["plots"].variables[0].states[:3] == ("low", "so, so", "high")
    app.text_input(key="column_cuts").set_value("2").run().button(key="learn").click().run()
    shown = text_of(app)
    space.finish_job()
    assert space.run and "needs 2 names" in shown + text_of(app.run())


def test_a_column_is_renamed_with_its_settings_and_rules(upload, open_tab, space, text_of):
    app = upload(TABLE).text_input(key="column_cuts").set_value("2").run()
    intake.change(space, required=[("a", "b")], target="b")
    assert "already a column" in text_of(app.text_input(key="column_name").set_value("b").run())
    app.text_input(key="column_name").set_value("rain").run()
    assert app.selectbox(key="column").value == "rain" and space.study.variables == ("rain", "b")
    renamed = space.settings
    assert (renamed.column("rain").cuts, renamed.required) == ((2,), (("rain", "b"),))
    open_tab("reading").selectbox(key="header").select("Data").run().selectbox(key="header").select("Automatic").run()
    assert space.settings == renamed


def test_uploads_of_one_name_are_given_scale_names(open_page, space, text_of):
    files = [("cells.csv", TABLE + b"7,5;u;2024-03-01\n" * extra, "text/csv") for extra in (0, 3)]
    app = open_page("data").file_uploader[0].set_value(files).run().button(key="name_scales").click().run()
    app.text_input(key="scale_name_1").set_value("8 km").run()
    assert "name of its own" in text_of(app.text_input(key="scale_name_2").set_value("8 km").run())
    app.text_input(key="scale_name_2").set_value("2 km").run()
    assert {scale: space.study.rows(scale) for scale in space.study.scales} == {"2 km": 8, "8 km": 5}
    assert space.study.name == "cells" and "same name" not in text_of(app)


def test_a_stata_file_is_uploaded_with_its_labels(upload, space):
    content = io.BytesIO()
    answers = {"view": pd.Categorical(["agree", "disagree"] * 5), "age": np.arange(10) * 2.5}
    pd.DataFrame(answers).to_stata(content, write_index=False)
    upload(content.getvalue(), "survey.dta")
    assert set(space.study.frame("survey")["view"]) == {"agree", "disagree"}


def survey(*names):
    rng = np.random.default_rng(0)
    cause = rng.integers(0, 2, 300)
    answers = {name: np.where(rng.random(300) < 0.8, cause, rng.integers(0, 2, 300)) for name in names}
    columns = {name: own + rng.random(300) if name.startswith("x") else own for name, own in answers.items()}
    return pd.DataFrame(columns).to_csv(index=False).encode()


@pytest.mark.parametrize(
    ("names", "guess"),
    [
        (["x1", "Survived", "paid"], "Survived"),
        (["x1", "是否流失", "x2"], "是否流失"),
        (["x1", "x2", "paid"], "paid"),
        (["forested", "x1", "x2"], "forested"),
        (["x1", "default", "y"], "y"),
        (["resp_cover", "resp_birds", "paid"], None),
        (["x1", "x2", "sex"], None),
        (["x1", "x2", "x3"], None),
    ],
)
def test_the_target_is_guessed_only_on_a_sign(upload, space, names, guess):
    app = upload(survey(*names))
    assert (space.settings.target, app.selectbox(key="explained").value) == (guess, guess or "Nothing in particular")


def test_the_chosen_target_shapes_the_graph_and_opens_the_question(upload, open_page, space, text_of):
    upload(survey("sick", "cough", "fever")).button(key="learn").click().run()
    space.finish_job()
    assert open_page("inference").selectbox(key="target").value == "fever"
    assert all(parent != "fever" for parent, child in space.run.network().edges)
    app = open_page("data").selectbox(key="explained").select("sick").run()
    app.selectbox(key="target_is").select_index(1).run().button(key="learn").click().run()
    space.finish_job()
    assert {("sick", "cough"), ("sick", "fever")} <= set(space.run.network().edges)
    assert open_page("inference").selectbox(key="target").value == "sick"
    assert open_page("report").selectbox(key="report_target").value == "sick"
    open_page("data").selectbox(key="explained").select("Nothing in particular").run()
    intake.change_reading(space, skip_rows=0)
    assert space.settings.target is None


def test_an_ambiguous_file_is_mended_on_the_page(upload, space, text_of):
    app = upload(b"price;kind\n1,234;u\n12;v\n2,500;u\n")
    assert '"price" holds 1,234' in text_of(app)
    app.selectbox(key="decimal").select("Comma: 1.234,5").run()
    assert space.study.frame("plots")["price"].tolist() == [1.234, 12, 2.5]


def test_a_bad_file_loses_nothing(upload, space, text_of):
    upload(TABLE).text_input(key="column_cuts").set_value("2").run()
    study, settings = space.study, space.settings
    app = upload(b"%PDF-1.7", "report.csv")
    assert "report.csv is a PDF" in text_of(app)
    assert "plots is ready" in text_of(app.button(key="give_up").click().run())
    assert (space.study, space.settings) == (study, settings)


def test_the_reading_can_be_corrected(upload, open_tab, space):
    upload(TABLE).text_input(key="column_cuts").set_value("2").run()
    open_tab("reading").selectbox(key="header").select("Data").run()
    assert (space.study.rows("plots"), space.study.candidates[0], space.settings.columns) == (6, "column_1", {})


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


def test_each_sheet_keeps_its_own_choices(upload, open_tab, space):
    plots = {"rain": [1.5, 2.5, 3.5, 4.5], "soil": list("uvuv"), "cover": list("aabb")}
    app = upload(workbook(Plots=plots, Birds={"kind": list("xyxy"), "seen": list("ppqq")}), "field.xlsx")
    app.text_input(key="column_cuts").set_value("2").run()
    intake.switch_variables(space, {"cover": False})
    intake.change(space, required=[("rain", "soil")])
    app = open_tab("reading").number_input(key="skip_rows").set_value(0).run()
    chosen = space.settings
    app.selectbox(key="sheet").select("Birds").run()
    assert (space.study.variables, space.settings) == (("kind", "seen"), Settings.of(sheet="Birds", target="seen"))
    app.selectbox(key="sheet").select("Plots").run()
    assert space.settings == chosen.but(sheet="Plots") and space.settings.column("rain").cuts == (2,)


def test_a_sheet_that_cannot_be_used_still_offers_the_others(upload, open_tab, space, text_of):
    upload(workbook(Plots={"kind": list("xyxy"), "seen": list("ppqq")}, Notes={"note": ["a", "b"]}), "field.xlsx")
    app = open_tab("reading").selectbox(key="sheet").select("Notes").run()
    assert "cannot be used" in text_of(app)
    assert "field is ready" in text_of(app.selectbox(key="sheet").select("Plots").run())


def test_other_data_start_afresh_and_the_earlier_can_be_had_back(upload, space):
    upload(TABLE)
    intake.change(space, preset="classic")
    app = upload(TABLE, "other.csv")
    assert space.settings.preset == "recommended"
    app.button(key="earlier_data").click().run()
    assert (space.study.name, space.settings.preset) == ("plots", "classic")


def test_the_scan_stays_inside_the_served_folder(open_page, site, space, text_of, tmp_path):
    (site.folder / "mine.csv").write_bytes(TABLE)
    (tmp_path / "private.csv").write_bytes(TABLE)
    app = open_page("data")
    app.text_input(key="subfolder").set_value("..").run().button(key="scan").click().run()
    assert "outside the folder" in text_of(app)
    app.text_input(key="subfolder").set_value("").run().button(key="scan").click().run()
    assert app.selectbox(key="found").options == ["mine.csv (table)"]
    app.selectbox(key="found").select_index(0).run()
    assert space.study.name == "mine"


def test_points_become_scales_or_groups(open_page, space):
    app = open_page("data").button(key="sample_ames").click().run().button(key="offer_cells").click().run()
    assert len(space.study.scales) == 5
    app.text_input(key="cell_sizes").set_value("0.2; 0.4").run()
    assert space.study.scales == ("0.2 km", "0.4 km")
    app.multiselect(key="scales").unselect("0.2 km").run().number_input(key="min_points").set_value(3).run()
    assert (space.study.scales, space.settings.min_points) == (("0.4 km",), 3)
    app.number_input(key="min_points").set_value(None).run()
    assert space.settings.min_points == 2
    app.radio(key="scaling").set_value("split").run().selectbox(key="split_by").select("central_air").run()
    assert space.study.scales == ("no", "yes")
    app.multiselect(key="scales").unselect("no").run()
    assert space.study.scales == ("yes",)


def test_awkward_names_never_reach_markdown(upload, open_page):
    names = ["![a](b)", "<b>x</b>", "</script>", "<= 3", "=1+1", "../x"]
    cells = np.random.default_rng(0).choice([f"{name}." for name in names], (40, 6))
    for app in (upload(pd.DataFrame(cells, columns=names).to_csv(index=False).encode()), open_page("parameters")):
        markup = "".join(part.proto.body for part in app.get("html"))
        assert "<b>x" not in markup
        assert not app.markdown
    assert "&lt;b&gt;x" in markup
