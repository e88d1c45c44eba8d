import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import engine
from dashboard.cli import main
from sample_data import ASIA_NETWORK
from tests.inference.networks import asia


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds asia.bif, and a run at two scales in which the crop depends on the rain."""
    monkeypatch.chdir(tmp_path)
    engine.write_network(asia(), "asia.bif")
    rng = np.random.default_rng(0)
    rains = {"1": rng.uniform(0, 100, 600), "2": rng.uniform(20, 80, 300)}
    tables = {
        scale: pd.DataFrame({"rain": rain, "crop": np.where(rain + rng.normal(0, 15, len(rain)) > 50, ">=5", "=low")})
        for scale, rain in rains.items()
    }
    engine.learn(tables, preset="classic", bins=3, restarts=1).save("run")
    return tmp_path


def bayescape(line, succeeds=True):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds, result.output
    return result.stdout if succeeds else result.stderr


def test_every_question_in_words_and_in_json(folder):
    line = "query asia.bif --target lung --given smoke=yes --given Dysp=YES"
    line += " --impact --influences --effects --explain --posteriors"
    assert bayescape(line).startswith("Among cases with smoke = yes and dysp = yes, the chance of lung = yes rises")
    found = json.loads(bayescape(line + " --json"))
    assert (found["probability"], found["evidence_probability"]) == pytest.approx((0.148334, 0.276404), abs=1e-6)
    assert [found[table][0]["variable"] for table in ("impact", "influences", "effects")] == ["bronc", "either", "dysp"]
    assert found["explanation"]["states"]["bronc"] == "yes"
    assert found["posteriors"]["lung"] == pytest.approx(found["posterior"])


@pytest.mark.parametrize(
    ("options", "chance"),
    [
        ("--target lung --likelihood xray=0.8:0.2", 0.162826),
        ("--target lung=no --given xray=yes|no --given asia=yes,no", 0.945),
        ("--target smoke --do lung=yes", 0.5),
    ],
)
def test_kinds_of_finding(folder, options, chance):
    assert json.loads(bayescape(f"query asia.bif {options} --json"))["probability"] == pytest.approx(chance, abs=1e-6)


def test_a_run_gives_intervals_ranges_and_every_scale(folder):
    found = json.loads(bayescape("query run --target crop=>=5 --do rain=70 --all-scales --json"))
    assert found["interval"]["low"] <= found["probability"] < 0.9 < found["interval"]["high"]
    assert found["orientation_range"]["low"] < found["prior_probability"] < found["like_for_like"]["share"]
    assert found["orientation_range"]["high"] > 0.9
    assert len({row["findings"] for row in found["scales"]}) == 2
    assert "90% credible interval" in bayescape("query run --target crop --given rain=70 --all-scales")
    text = bayescape("query run --target crop --do rain=70 --all-scales --drivers")
    assert "If links in doubt point the other way" in text and "direction_high" in text and "variance_reduction" in text


def test_scenarios_are_saved_and_compared(folder):
    bayescape("query run --target crop=>=5 --given rain=90 --save wet")
    bayescape("query run --scenario wet --given rain=5 --save dry")
    assert "already has another" in bayescape("query run --target rain --save wet", succeeds=False)
    wet, dry = json.loads(bayescape("query run --scenario wet --scenario dry --json"))["scenarios"]
    assert wet["probability"] > 0.9 > 0.1 > dry["probability"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("query asia.bif --given lung=yes --given either=no", "impossible"),
        ("query asia.bif --given smoke", "VARIABLE=VALUE"),
        ("query asia.bif --given smoke=yes --do smoke=no", "given twice"),
        ("query asia.bif --likelihood xray=1", "one likelihood for each"),
        ("query asia.bif --influences", "Choose a target"),
        ("query asia.bif --scale 2", "no scales"),
        ("query run --scenario storm", "no scenario called storm"),
        ("query nowhere", "nowhere"),
        ("predict run nothing.csv --target crop", "nothing.csv"),
        ("export run asia.bif", "already exists"),
        ("export run a.png", "cannot be saved as .png"),
    ],
)
def test_mistakes_get_a_message(folder, line, cause):
    assert cause in bayescape(line, succeeds=False)


def test_scored_cases_are_safe_in_a_spreadsheet(folder):
    (folder / "cases.csv").write_text("site,rain\n=1+1,2\nb,\nc,250\n")
    bayescape("predict run cases.csv --target crop --out scored.csv")
    table = pd.read_csv("scored.csv")
    assert table[["site", "predicted crop"]].to_numpy().tolist()[::2] == [["'=1+1", "'=low"], ["c", ">=5"]]
    assert pd.read_csv(io.StringIO(bayescape("predict run cases.csv --target crop"))).equals(table)
    assert json.loads(bayescape("predict run cases.csv --target crop --json"))["summary"][0]["blank"] == 1


def test_an_exported_network_answers_as_its_run_does(folder):
    bayescape("export run coarse.xdsl --scale 2")
    lines = (f"query {source} --target crop --given rain=45 --json" for source in ("run --scale 2", "coarse.xdsl"))
    run, file = (json.loads(bayescape(line))["posterior"] for line in lines)
    assert file == pytest.approx(run)


def test_a_question_at_all_scales_needs_a_target(folder):
    assert "Choose a target" in bayescape("query run --all-scales", succeeds=False)


def test_the_known_network_of_a_recovery_test_can_be_a_run(folder):
    assert "Recovery of run:" in bayescape("check run --known run --rows 100")


def test_a_runs_own_target_is_asked_about_and_reported_on(folder):
    engine.learn(ASIA_NETWORK.with_suffix(".csv"), target="dysp").save(folder / "aimed")
    assert "the chance of dysp = yes rises" in bayescape("query aimed --given smoke=yes")
    assert "bronc: " in bayescape("query aimed --given dysp=yes")
    report = (folder / "aimed" / "bn_report.md").read_text(encoding="utf-8")
    assert "## What bears on dysp" in report and "dysp was taken as the outcome" in report


def test_the_usual_query_loads_no_library_that_it_can_do_without(folder):
    line = ["query", "run", "--target", "crop", "--given", "rain=35.5"]
    bayescape(" ".join(line))  # Any compiling is done here.
    script = f"import sys; from dashboard.cli import main; main({line}, standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "posterior" in loaded
    slow = {"pandas", "pyarrow.compute", "scipy.linalg", "scipy.special", "joblib", "numba.np.linalg", "xlsxwriter"}
    assert slow.isdisjoint(loaded)


def test_the_table_of_states_is_laid_out_like_every_other(folder):
    line = "query run --target rain --given crop=>=5"
    found = json.loads(bayescape(f"{line} --json"))
    table = pd.DataFrame({"prior": found["prior"], "posterior": found["posterior"], "rows": found["row_shares"]})
    laid_out = table.rename_axis("state").reset_index().to_string(index=False, float_format="{:.4f}".format)
    assert bayescape(line).endswith(f"\n\n{laid_out}\n")
