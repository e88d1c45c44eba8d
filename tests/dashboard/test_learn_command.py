import subprocess
import sys

import pytest
from click.testing import CliRunner

import engine
from dashboard.cli import main
from sample_data import ASIA_NETWORK, SAMPLES

ASIA = SAMPLES["asia"].path


def bayescape(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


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
        (["--bins", "many"], "bins cannot be 'many'"),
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


def test_an_existing_run_is_kept_unless_asked(tmp_path):
    arguments = "learn", ASIA, "--out", tmp_path / "run"
    bayescape(*arguments)
    assert "already holds a run" in bayescape(*arguments, "--seed", 1).output
    assert engine.open_run(tmp_path / "run").settings.seed == 0
    bayescape(*arguments, "--seed", 1, "--overwrite")
    assert engine.open_run(tmp_path / "run").settings.seed == 1


def test_help_loads_no_heavy_library():
    script = "import sys; from dashboard.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "learn" in loaded
    assert {"numba", "pandas", "streamlit"}.isdisjoint(loaded)
