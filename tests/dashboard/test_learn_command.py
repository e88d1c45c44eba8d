import subprocess
import sys

import pytest
from click.testing import CliRunner

import engine
from dashboard.cli import main
from engine.inference import Scenario
from sample_data import ASIA_NETWORK, SAMPLES

ASIA = SAMPLES["asia"].path


def bayescape(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_what_was_changed_in_the_data_is_printed_briefly(tmp_path):
    rows = [[f"v{column}" for column in range(12)]]
    rows += [
        ["" if row == column + 20 else "abc"[row * (column + 1) // 7 % 3] for column in range(12)] for row in range(99)
    ]
    (tmp_path / "gaps.csv").write_text("\n".join(map(",".join, rows)))
    output = bayescape("learn", tmp_path / "gaps.csv", "--out", tmp_path / "run").output
    changes = engine.open_run(tmp_path / "run").notes["gaps"]
    assert [change in output for change in changes] == [True] * 10 + [False] * 2
    assert "2 more changes" in output


def test_flags_become_settings_and_override_a_settings_file(tmp_path):
    (tmp_path / "s.json").write_text(engine.Settings.of(seed=5, max_parents=1, preset="classic").to_json())
    flags = ["--max-parents", 2, "--required", "asia -> tub", "--tiers", "smoke, asia", "--tiers", '"lung"']
    result = bayescape(
        "learn", ASIA, "--out", tmp_path / "run", "--settings", tmp_path / "s.json", "--shared-cuts", *flags
    )
    assert result.exit_code == 0, result.output
    assert engine.open_run(tmp_path / "run").requested == engine.Settings.of(
        seed=5,
        max_parents=2,
        preset="classic",
        required=[("asia", "tub")],
        tiers=[["smoke", "asia"], ["lung"]],
        shared_cuts=True,
    )


def test_learn_check_and_compare(tmp_path):
    run, averaged = tmp_path / "run", tmp_path / "averaged"
    assert "lung is predicted right in" in bayescape("learn", ASIA, "--out", run, "--validate", "lung").output
    assert "solid" in bayescape("check", run, "--replicates", 10).output
    assert "PC finds" in bayescape("check", run, "--only", "pc", "--only", "orders").output
    assert "Recovery of asia.bif" in bayescape("check", run, "--known", ASIA_NETWORK, "--average-to", averaged).output
    checks = engine.open_run(run).checks
    assert (checks.bootstrap["asia"].graphs, len(checks.validations), len(checks.recoveries)) == (10, 1, 1)
    assert "Over 8 shared variables" in bayescape("compare", ASIA_NETWORK, averaged).output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--bins", "many"], 'bins cannot be "many"'),
        (["--required", "asia"], "PARENT->CHILD"),
        (["--variables", "asia,lungs"], 'Did you mean "lung"?'),
        (["--settings", "nowhere.json"], "Cannot read nowhere.json"),
        (["--validate", "lungs"], "lungs"),
        (["--cluster", "nonsense://"], "No Dask scheduler"),
    ],
)
def test_bad_flags_get_a_message_and_leave_nothing(tmp_path, flags, message):
    result = bayescape("learn", ASIA, "--out", tmp_path / "run", *flags)
    assert result.exit_code == 1
    assert message in result.output
    assert not (tmp_path / "run").exists()


def test_a_report_leads_with_the_target_asked_for(tmp_path):
    bayescape("learn", ASIA, "--out", tmp_path / "run")
    for target in ("xray", "bronc"):
        bayescape("report", tmp_path / "run", "--target", target, "--out", tmp_path / f"{target}.md")
        assert f"To predict {target}," in (tmp_path / f"{target}.md").read_text(encoding="utf-8")


def test_an_existing_run_is_kept_unless_asked(tmp_path):
    arguments = "learn", ASIA, "--out", tmp_path / "run"
    bayescape(*arguments)
    assert "already holds a run" in bayescape(*arguments, "--seed", 1).output
    assert engine.open_run(tmp_path / "run").settings.seed == 0
    bayescape(*arguments, "--seed", 1, "--overwrite")
    assert engine.open_run(tmp_path / "run").settings.seed == 1


@pytest.mark.parametrize(("out", "message"), [(".", "from inside it"), ("../file/run", "not a folder that can be")])
def test_a_place_that_cannot_take_a_run_is_refused_before_any_work(tmp_path, monkeypatch, out, message):
    (tmp_path / "file").touch()
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    assert message in bayescape("learn", "never_read.csv", "--out", out).output


def test_a_scenario_saved_during_the_checks_is_kept(tmp_path, monkeypatch):
    bayescape("learn", ASIA, "--out", tmp_path / "run")
    real_check = engine.check

    def check_while_another_saves(*arguments, **options):
        other = engine.open_run(tmp_path / "run")
        other.scenarios["new"] = Scenario.of(target="lung")
        other.save(tmp_path / "run", overwrite=True)
        return real_check(*arguments, **options)

    monkeypatch.setattr(engine, "check", check_while_another_saves)
    bayescape("check", tmp_path / "run", "--only", "pc")
    run = engine.open_run(tmp_path / "run")
    assert (list(run.scenarios), list(run.checks.pc)) == (["new"], ["asia"])


def test_unrelated_networks_are_not_called_identical(tmp_path):
    bayescape("learn", SAMPLES["credit"].path, "--out", tmp_path / "run")
    result = bayescape("compare", ASIA_NETWORK, tmp_path / "run")
    assert result.exit_code == 1
    assert "no pair of variables in common" in result.output


def test_help_loads_no_heavy_library():
    script = "import sys; from dashboard.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "learn" in loaded
    assert {"numba", "pandas", "streamlit"}.isdisjoint(loaded)
