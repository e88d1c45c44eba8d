import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from defusedxml import ElementTree

import engine
from dashboard.cli import main
from dashboard.report import workbook
from dashboard.report.exports import EXPORTS
from dashboard.report.sheets import Sheet, sheets
from dashboard.report.workbook import workbook_bytes
from engine.data import describe_bins
from engine.inference import Scenario, drivers
from tests.narrative.studies import AWKWARD, awkward_run, empty_run, full_run, plain_run

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")  # Between pandas and its reader.

NAMES = {export.file_name for export in EXPORTS}


def make(file_name, run):
    return next(export for export in EXPORTS if export.file_name == file_name).make(run, run.scales[0])


def read_sheets(content):
    return pd.read_excel(io.BytesIO(content), sheet_name=None, engine="calamine", keep_default_na=False)


@pytest.mark.parametrize("make_run", [plain_run, full_run, empty_run, lambda: full_run().without_rows()])
def test_every_export_of_every_kind_of_run_names_its_variables(make_run):
    run = make_run()
    for name in NAMES - {"bn_tables.xlsx"}:
        content = make(name, run)
        assert all(variable.encode() in content for variable in run.variables), name
    assert set(read_sheets(make("bn_tables.xlsx", run))["States"]["variable"]) == set(run.variables)


def test_the_plotting_library_is_left_out_if_there_is_no_plot():
    assert len(make("bn_report.html", empty_run())) < 1_000_000 < len(make("bn_report.html", full_run()))


def test_the_image_holds_awkward_names_as_text():
    root = ElementTree.fromstring(make("bn_graph.svg", awkward_run()))
    assert {"<b>x</b>", "![a](b)", "<= 3", "植被 高度"} <= {element.text for element in root.iter()}


def test_the_workbook_holds_every_table_with_its_values():
    run = full_run()
    book = read_sheets(make("bn_tables.xlsx", run))
    assert list(book["Contents"]["sheet"]) == list(book)[1:]
    assert {"Verdicts", "Bootstrap", "Scenarios", "Validation", "Recovery", "Probabilities", "Settings"} <= set(book)
    pd.testing.assert_frame_equal(book["Edges"], run.edges, check_dtype=False)
    assert book["Confusion"].groupby("scale")["rows"].sum().to_dict() == {"1km": 2000, "2km": 1500}
    assert list(book["States"].query("scale == '1km'")["rows"]) == list(describe_bins(run.network().data)["rows"])


def test_a_run_without_rows_shares_no_cell_counts():
    assert {sheet.title for sheet in sheets(full_run())} - {
        sheet.title for sheet in sheets(full_run().without_rows())
    } == {"Probabilities"}


def test_workbook_text_is_never_a_formula_a_link_or_a_number():
    texts = [*AWKWARD, "{=SUM(A1)}", "https://a.example", "mailto:a@a.example", "@x", "+1", "007", "_x0041_", "<r>"]
    content = workbook_bytes([Sheet("Texts", "", pd.DataFrame({"=name": texts}))])
    assert list(read_sheets(content)["Texts"]["=name"]) == texts
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        page = archive.read("xl/worksheets/sheet2.xml")
    assert b"<f" not in page and b"hyperlink" not in page


def test_awkward_names_reach_the_workbook_unchanged():
    states = read_sheets(make("bn_tables.xlsx", awkward_run()))["States"]
    assert set(states["variable"]) == set(states["label"]) == set(AWKWARD)


def test_the_limits_of_a_sheet_lose_no_row(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    table = pd.DataFrame({"n": [1, 2, 3, 4, 5], "odd": [float("inf"), None, pd.NA, "x" * 40_000, True]})
    book = read_sheets(workbook_bytes([Sheet("Long", "", table)]))
    joined = pd.concat(book[title] for title in ("Long", "Long 2", "Long 3"))
    assert list(joined["n"]) == [1, 2, 3, 4, 5]
    assert list(joined["odd"]) == ["", "", "", "x" * 32_766 + "…", True]


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain_run().save("run")
    return lambda *arguments: CliRunner().invoke(main, ["report", *arguments])


def test_the_command_writes_into_the_run_again_and_again(report, tmp_path):
    assert report("run").exit_code == 0
    assert report("run", "--scale", "4km").exit_code == 0
    assert {path.name for path in (tmp_path / "run").iterdir()} >= NAMES
    assert "The network at 4km" in (tmp_path / "run" / "bn_report.html").read_text(encoding="utf-8")


def test_the_command_overwrites_nothing_elsewhere_unasked(report, tmp_path):
    mine = tmp_path / "out" / "bn_graph.svg"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert "already exists" in report("run", "--out", "out").output
    assert "already exists" in report("run", "--out", str(mine)).output
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "mine"
    assert report("run", "--out", str(mine), "--overwrite").exit_code == 0
    assert mine.read_text(encoding="utf-8").startswith("<svg")


def test_the_command_reads_a_zip_and_words_its_refusals(report, tmp_path):
    (tmp_path / "sent.v1.zip").write_bytes(plain_run().to_zip())
    assert report("sent.v1.zip").exit_code == 0
    assert {path.name for path in (tmp_path / "sent.v1_report").iterdir()} == NAMES
    assert "ending in .html" in report("run", "--out", "report.pdf").output
    assert "There is no scale 9km" in report("run", "--scale", "9km").output
    assert "Cannot write" in report("run", "--out", "sent.v1.zip/inside").output
    assert "Cannot open" in report("nothing").output


def test_the_workbook_follows_the_target_and_the_latest_question():
    about = Scenario(target="waves", state="0", findings={"wind": "2"})
    book = read_sheets(next(own for own in EXPORTS if own.file_name.endswith("xlsx")).make(full_run(), "1km", about))
    assert book["Target"].iloc[0][["target", "variable"]].tolist() == ["waves", "wind"]
    assert book["Drivers"].iloc[0][["target", "scale", "variable"]].tolist() == ["waves", "1km", "wind"]
    latest = book["Scenarios"].iloc[0]
    assert latest["scenario"] == "Latest question"
    assert latest["probability"] == pytest.approx(full_run().network().posteriors({"wind": "2"})["waves"]["0"])


def test_the_workbook_lists_no_rare_combination_of_a_large_table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(list("pqrs"), (600, 6), p=[0.7, 0.1, 0.1, 0.1]), columns=list("abcdef"))
    run = engine.learn(frame, required=[(name, "f") for name in "abcde"])
    listed = next(sheet.table for sheet in sheets(run) if sheet.title == "Probabilities").query("variable == 'f'")
    combinations = frame.groupby(list("abcde")).size()
    assert sorted(listed.groupby("parent_states")["count"].sum()) == sorted(combinations[combinations >= 5])


def test_a_printed_report_numbers_its_pages_without_words():
    [content] = re.findall(r"@bottom-right \{ content: ([^;]*);", make("bn_report.html", plain_run()).decode())
    assert content == 'counter(page) " / " counter(pages)'


@pytest.mark.parametrize(("count", "letters"), [(40, 1), (12, 100)])
def test_a_graph_too_large_for_paper_is_printed_in_part(count, letters):
    chain = (np.random.default_rng(0).random((500, count)) < 0.1).cumsum(axis=1) % 2
    run = engine.learn(pd.DataFrame(chain).add_prefix("v" * letters))
    assert f"of the {count} variables are shown" in make("bn_report.html", run).decode()


def test_a_run_whose_outcome_never_occurs_at_one_scale_is_saved_and_exported(tmp_path):
    rng = np.random.default_rng(0)
    wet, region = rng.choice(["yes", "no"], 600), np.repeat(["a", "b"], 300)
    present = np.where((region == "a") & (wet == "yes") & (rng.random(600) < 0.8), "yes", "no")
    frame = pd.DataFrame({"wet": wet, "present": present, "region": region})
    run = engine.learn(frame, split_by="region", target="present")
    run.save(tmp_path / "run")
    assert all(export.make(run, scale) for export in EXPORTS for scale in run.scales)
    networks = {scale: run.network(scale) for scale in run.scales}
    table = drivers(networks, Scenario(target="present", state="yes")).set_index("scale")
    assert table.loc["a", "information"] > 0.3 and np.isnan(table.loc["b", "information"])
