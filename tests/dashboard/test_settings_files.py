"""Settings files on the Parameters page and in the main uploader, and what a workbook's first view says."""

import io

import pandas as pd
import pytest

from dashboard.widgets.setup import settings_file
from engine.settings import Settings

ROWS = pd.DataFrame({"a": range(0, 60), "b": list("xyz") * 20, "c": [0.5, 1.5, 4.5, 9.5] * 15})
TABLE = ("rows.csv", ROWS.to_csv(index=False).encode(), "text/csv")
WANTED = Settings.of(bins=2, variables=["b", "c"])


def file_of(settings):
    return "s.json", settings.to_json().encode(), "application/json"


@pytest.fixture
def drop(open_page):
    def drop(*files):
        app = open_page("data")
        if not app.file_uploader:
            app.button("other_data").click().run()
        return app.file_uploader[0].set_value(list(files)).run()

    return drop


def test_parameters_saves_what_it_loads_and_refuses_a_file_whole(drop, open_page, space, text_of, monkeypatch):
    offered = []
    monkeypatch.setattr(settings_file, "download", lambda text, content, *names, **more: offered.append(content))
    drop(TABLE)
    app = open_page("parameters")
    app.file_uploader[0].upload(*file_of(WANTED)).run()
    assert space.settings == WANTED == Settings.from_json(offered[-1]().encode(), "saved")
    app.file_uploader[0].upload("s.json", b'{"bins": 3, "variables": ["b", "gone"]}').run()
    assert 'no column called "gone"' in text_of(app) and space.settings == WANTED


def test_settings_dropped_with_a_table_decide_how_it_is_read(drop, space):
    settings = WANTED.but(column_names={"b": "kind"}, variables=["kind", "c"])
    drop(TABLE, file_of(settings))
    assert space.settings == settings and space.study.variables == ("kind", "c")


def test_settings_dropped_alone_wait_for_the_next_table_only(drop, space, text_of):
    assert "s.json holds settings" in text_of(drop(file_of(WANTED)))
    assert "The settings of s.json are in use" in text_of(drop(TABLE)) and space.settings == WANTED
    drop(TABLE)
    assert space.settings.bins is None


def test_settings_dropped_alone_can_be_used_on_the_data_at_hand(drop, space):
    drop(TABLE)
    drop(file_of(WANTED)).button("use_settings").click().run()
    assert space.settings == WANTED


def test_a_table_opens_without_settings_that_do_not_fit_it(drop, space, text_of):
    app = drop(TABLE, file_of(Settings.of(bins=2, variables=["b", "gone"])))
    assert "were not used" in text_of(app) and space.study and space.settings.bins is None


@pytest.mark.parametrize("sheets", [["Plots"], ["Plots", "Repeat"]])
def test_a_workbook_s_first_view_names_its_sheet(drop, space, text_of, sheets):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for position, sheet in enumerate(sheets):
            ROWS[position * 10 :].to_excel(writer, sheet_name=sheet, index=False)
    app = drop(("book.xlsx", book.getvalue(), "application/octet-stream"))
    if len(sheets) == 1:
        assert 'From the sheet "Plots".' in text_of(app)
    else:
        assert app.selectbox("sheet_shown").value == "Plots"
        assert "50 rows" in text_of(app.selectbox("sheet_shown").select("Repeat").run())
