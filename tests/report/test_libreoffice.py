"""Workbooks to and from LibreOffice itself. Opt in by naming its program in BAYESCAPE_TEST_SOFFICE."""

import os
import subprocess
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import engine
from dashboard.report.sheets import Sheet, sheets
from dashboard.report.workbook import workbook_bytes
from engine.text import in_language
from tests.narrative.studies import awkward_run, full_run

SOFFICE = os.environ.get("BAYESCAPE_TEST_SOFFICE")
pytestmark = pytest.mark.skipif(not SOFFICE, reason="Set BAYESCAPE_TEST_SOFFICE, such as to soffice.")

PLOTS = 60
NAMES = ["plot", "day", "trees", "dead", "dead_share", "状况", "healthy", "trees_per_dead"]
CSV = "csv:Text - txt - csv (StarCalc):44,34,76"  # Commas, double quotes, UTF-8.


@pytest.fixture(scope="module")
def resave(tmp_path_factory):
    """`resave(path, "ods")` has LibreOffice open a file and save it in that format."""
    profile = tmp_path_factory.mktemp("profile")

    def resave(path, form):
        folder = path.parent / "saved"
        options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", form, "--outdir", folder]
        subprocess.run([SOFFICE, *options, path], check=True, timeout=300)
        return folder / f"{path.stem}.{form.partition(':')[0]}"

    return resave


def cells_of(path):
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def to_its_digits(cell):
    return pytest.approx(cell, rel=1e-12) if isinstance(cell, float) else cell


@pytest.mark.parametrize(("run", "language"), [(full_run, "en"), (awkward_run, "zh")])
def test_libreoffice_finds_every_sheet_and_cell_of_our_workbook(resave, tmp_path, run, language):
    texts = pd.DataFrame({"=name": ["=1+1", "+1", "@A1", "007", "2024-01-02", "two\nlines", "_x0041_", "a  b"]})
    path = tmp_path / "tables.xlsx"
    with in_language(language):
        path.write_bytes(workbook_bytes([*sheets(run()), Sheet("Texts", "", texts)]))
    ours, theirs = cells_of(path), cells_of(resave(path, "ods"))
    assert list(theirs) == list(ours) and len(ours) > 12
    assert theirs["Texts"] == [[text] for text in ["=name", *texts["=name"]]]
    for name, rows in ours.items():
        assert theirs[name] == [list(map(to_its_digits, row)) for row in rows], name


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """A merged title, columns of formulas, and rows of totals and means. No formula has a value yet."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("survey") / "survey.xlsx"
    trees, dead = rng.integers(20, 60, PLOTS), rng.integers(0, 12, PLOTS)
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet("样地")
        day, share = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "0.0%"))
        page.merge_range(0, 0, 0, len(NAMES) - 1, "2024 年样地调查 (forest plots)", book.add_format({"bold": True}))
        page.write_formula(1, 0, f'="Plots counted: "&COUNT(C5:C{PLOTS + 4})', None, "")
        page.write_row(3, 0, NAMES)
        for plot, line in enumerate(range(5, PLOTS + 5)):
            page.write_row(f"A{line}", [f"P{plot}", None, trees[plot], dead[plot]])
            page.write_datetime(f"B{line}", date(2024, 5, 1) + timedelta(plot), day)
            page.write_formula(f"E{line}", f"=D{line}/C{line}", share, "")
            page.write_formula(f"F{line}", f'=IF(D{line}>5,"退化","良好")', None, "")
            page.write_formula(f"G{line}", f"=D{line}<3", None, "")
            page.write_formula(f"H{line}", f"=C{line}/D{line}", None, "")  # An error where no tree is dead.
        for line, (label, function) in enumerate([("Total", "SUM"), ("Average", "AVERAGE")], PLOTS + 5):
            page.write(f"A{line}", label)
            for column in "CD":
                page.write_formula(f"{column}{line}", f"={function}({column}5:{column}{PLOTS + 4})", None, "")
    return path, trees, dead


@pytest.mark.parametrize("form", ["xlsx", "ods", "xls", CSV], ids=lambda form: form[:4])
def test_we_read_the_cases_that_libreoffice_saved_among_formulas_a_title_and_totals(resave, survey, form):
    path, trees, dead = survey
    table = engine.read_table(resave(path, form))
    assert list(table) == NAMES and len(table) == PLOTS
    assert table["trees"].tolist() == trees.tolist()
    assert table["dead_share"].tolist() == pytest.approx(100 * dead / trees, abs=0.051)
    assert table["状况"].tolist() == np.where(dead > 5, "退化", "良好").tolist()
    assert table.groupby(dead < 3)["healthy"].nunique().tolist() == [1, 1] and table["healthy"].nunique() == 2
    assert table["day"].astype(str)[31].startswith("2024-06-01")
    assert 0 in dead and table["trees_per_dead"].isna().tolist() == (dead == 0).tolist()
    assert table["trees_per_dead"].dropna().tolist() == pytest.approx(trees[dead > 0] / dead[dead > 0])
