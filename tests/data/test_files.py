"""A table saved in any ordinary way is read as the clean one is, or refused with the cause."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine import InputError, read_table
from engine.data.read import files

HEADER = ["région", "height", "count", "zone"]
PLACES = ["Côte d'Azur", "Zürich, Süd", "Besançon"]
ROWS = [[PLACES[i % 3], 1000.25 + i * 7.5, i * i % 17, ["01", "02", "10"][i // 2 % 3]] for i in range(40)]
CLEAN = pd.DataFrame(ROWS, columns=HEADER)


def text(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def with_heights(spell, **dialect):
    return text([HEADER, *([place, spell(height), *rest] for place, height, *rest in ROWS)], **dialect)


FORMS = {
    "plain": text(),
    "windows lines": text(lineterminator="\r\n"),
    "old mac lines": text(lineterminator="\r"),
    "no last line end": text().rstrip(),
    "tabs": text(delimiter="\t"),
    "bars": text(delimiter="|"),
    "spaces": text(delimiter=" "),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "space after commas": "".join(f'"{a}", {b}, {c}, {d}\n' for a, b, c, d in [HEADER, *ROWS]),
    "decimal commas": with_heights(lambda x: str(x).replace(".", ","), delimiter=";"),
    "grouped digits": with_heights(lambda x: f"{x:,}"),
    "german grouping": with_heights(lambda x: f"{x:,}".translate(str.maketrans(",.", ".,")), delimiter=";"),
    "french grouping": with_heights(lambda x: f"{x:,} €".translate(str.maketrans(",.", "\u202f,")), delimiter=";"),
    "excel's hint": "sep=;\r\n" + text(delimiter=";"),
    "titles": "Survey of 2024\nSecond round, corrected\n\n" + text(),
    "padded titles": "Survey of 2024,,,\n,,,\n" + text(),
    "labelled titles": "Made by,the lab,version 2\n\n" + text(),
    "title as wide as the table": "Plots, heights, counts, 2024\n\n" + text(),
    "blank line below the header": text().replace("\n", "\n\n", 1),
    "blank line first": "\n" + text(),
    "comments": "# one\n# two\n" + text(),
    "empty rows and columns": text(
        [["", *row[:2], "", *row[2:], ""] for row in [HEADER, *ROWS[:9], [""] * 4, *ROWS[9:]]]
    ),
    "blank lines between": text().replace("\n", "\n\n"),
    "trailing separators": text([HEADER, *([*row, ""] for row in ROWS)]),
    "units": text([HEADER, ["", "m", "plants", ""], *ROWS]),
    "no units": text([HEADER, ["", "-", "-", ""], *ROWS]),
    "total": text() + "Total,45860,300,\n",
    "footnote": text() + "\nSource: the survey\n",
    "pandas index": CLEAN.to_csv(),
    "r row numbers": text([["", *HEADER], *([i, *row] for i, row in enumerate(ROWS, 1))], quoting=csv.QUOTE_ALL),
    "title one cell short": "Plots, heights, 2024\n" + text(),
    "title as wide, no gap": "Plots, heights, counts, 2024\n" + text(),
    "markdown": text([["", *row, ""] for row in [HEADER, ["---"] * 4, *ROWS]], delimiter="|"),
    "qualtrics": text([HEADER, ["Where?", "How high?", "How many?", "Zone?"], ['{"ImportId":"QID1"}'] * 4, *ROWS]),
    "one unit": with_heights(lambda x: f"{x} m"),
    "kroner": with_heights(lambda x: f"{x} kr".replace(".", ","), delimiter=";"),
    "two files joined": text([HEADER, *ROWS[:20], HEADER, *ROWS[20:]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_in_any_form_gives_the_clean_table(write, form):
    pd.testing.assert_frame_equal(read_table(write(FORMS[form])), CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_any_encoding_gives_the_same_labels(write, encoding):
    pd.testing.assert_frame_equal(read_table(write(text(), encoding=encoding)), CLEAN)


def test_gbk(write):
    rows = [["土地利用", "海拔"], *([["森林", "草地", "农田"][i % 3], i] for i in range(30))]
    frame = read_table(write(text(rows), encoding="gbk"))
    assert list(frame.columns) == rows[0]
    assert set(frame["土地利用"]) == {"森林", "草地", "农田"}


@pytest.mark.parametrize("rows", [4, 300])
@pytest.mark.parametrize(
    ("legacy", "labels"),
    [
        ("cp1252", ["Åre", "Umeå"]),
        ("cp1252", ["Ålesund", "Tromsø"]),
        ("cp1252", ["niño", "año"]),
        ("cp1252", ["più", "città"]),
        ("cp1252", ["µg/m³", "°C"]),
        ("gbk", ["是", "否"]),
        ("gbk", ["高", "中", "低"]),
        ("cp1251", ["да", "нет"]),
        ("cp1253", ["ναι", "όχι"]),
        ("cp932", ["はい", "いいえ"]),
    ],
)
def test_a_few_labels_are_the_same_in_any_encoding(write, legacy, labels, rows):
    cells = (labels * rows)[:rows]
    for encoding in ("utf-8", "utf-8-sig", "utf-16", legacy):
        path = write(text([["site", "n"], *zip(cells, range(rows), strict=True)]), encoding=encoding)
        assert read_table(path)["site"].tolist() == cells


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_the_file_is_not_garbled(write, encoding):
    assert read_table(write("a,b\n" + "plain,1\n" * 50_000 + "Zürich,2\n", encoding=encoding))["a"].iloc[-1] == "Zürich"


def test_gzip_parquet_and_excel(write, tmp_path):
    CLEAN.to_parquet(tmp_path / "t.parquet")
    CLEAN.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    misnamed = write((tmp_path / "t.xlsx").read_bytes(), "really_excel.csv")
    for path in (write(gzip.compress(text().encode()), "t.csv.gz"), tmp_path / "t.parquet", misnamed):
        pd.testing.assert_frame_equal(read_table(path), CLEAN)


def test_ods(write_ods):
    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [HEADER, *ROWS])
    pd.testing.assert_frame_equal(read_table(write_ods(rows)), CLEAN)


def test_sheets(tmp_path, study_of):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Read me"]}).to_excel(book, sheet_name="cover", index=False)
        CLEAN.to_excel(book, sheet_name="10 km", index=False)
        CLEAN[:30].to_excel(book, sheet_name="2 km", index=False)
    assert len(read_table(path)) == 40
    assert len(read_table(path, sheet="2 km")) == 30
    study = study_of(path, sheets_as_scales=True)
    assert (study.scales, list(study.failures)) == (("2 km", "10 km"), ["cover"])
    with pytest.raises(InputError, match=r'"nope".*"10 km"'):
        read_table(path, sheet="nope")


def test_a_value_merged_over_rows_is_in_each(tmp_path):
    CLEAN.sort_values("zone").set_index(["zone", "height"]).to_excel(tmp_path / "t.xlsx", merge_cells=True)
    assert read_table(tmp_path / "t.xlsx")["zone"].tolist() == sorted(CLEAN["zone"])


def test_true_numbers_in_a_workbook_are_never_thousands(tmp_path):
    pd.DataFrame({"a": [1.234, 2.345], "b": ["1,5", "2,5"], "c": ["1.234", "987"]}).to_excel(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx", decimal=",").iloc[0].tolist() == [1.234, 1.5, 1234]


@pytest.mark.parametrize(
    "rows", [ROWS, [["yes", "no"], ["no", "no"], ["yes", "yes"]] * 5, [[0, 1], [1, 1], [0, 0]] * 5]
)
def test_without_a_header_every_row_is_data(write, rows):
    frame = read_table(write(text(rows)))
    assert frame.to_numpy().tolist() == rows
    assert list(frame.columns[:2]) == ["column_1", "column_2"]


@pytest.mark.parametrize("header", [["country", "2019", "2020"], ["0", "1", "2"]])
def test_numbers_can_be_names(write, header):
    rows = [[f"c{i % 4}" if header[0] == "country" else i + 7, i + 0.5, i * 3] for i in range(20)]
    assert list(read_table(write(text([header, *rows]))).columns) == header


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("My title, 2024\na,b\n1,x\n2,y\n", {"a": [1, 2], "b": ["x", "y"]}),
        ("Survey, wave 2\n\na,b\nu,x\nv,y\n", {"a": ["u", "v"], "b": ["x", "y"]}),
        ("# by hand, today\na,b\nu,x\nv,y\n", {"a": ["u", "v"], "b": ["x", "y"]}),
        ("a, b\nu,x\nv,y\nu,x\n", {"a": ["u", "v", "u"], "b": ["x", "y", "x"]}),
        ("a,b\n#1,x\n#2,y\nnone,z\n5,x\n", {"a": ["#1", "#2", "none", "5"], "b": ["x", "y", "z", "x"]}),
        ("# a b\n1 2\n4 5\n", {"a": [1, 4], "b": [2, 5]}),
        ("0,1\n1.5,3.5\n2.5,7.5\n", {"0": [1.5, 2.5], "1": [3.5, 7.5]}),
        (",0,1\n0,1,5\n1,3,1\n2,0,2\n", {"0": [1, 3, 0], "1": [5, 1, 2]}),
        ("1,2,3\n4,5,6\n", {"column_1": [1, 4], "column_2": [2, 5], "column_3": [3, 6]}),
        ("A,B,C\nA,B,x\nB,A,y\n", {"A": ["A", "B"], "B": ["B", "A"], "C": ["x", "y"]}),
        ('Title\na,b\n"C:\\dir\\",x\nu\\v,y\n', {"a": ["C:\\dir\\", "u\\v"], "b": ["x", "y"]}),
        ('a,b\n"say \\"hi\\"",x\n"no",y\n', {"a": ['say "hi"', "no"], "b": ["x", "y"]}),
        (
            "id,Smoke?,Pets?,\n,Response,Cat,Dog\n7,Yes,Cat,Dog\n9,No,Cat,Dog\n",
            {"id": [7, 9], "Smoke?": ["Yes", "No"], "Pets? Cat": ["Cat"] * 2, "Pets? Dog": ["Dog"] * 2},
        ),
    ],
)
def test_the_header_of_a_tiny_table(write, content, columns):
    assert read_table(write(content)).to_dict("list") == columns


def test_a_name_may_also_be_a_value(write):
    rows = [[["smoker", "no"][i % 2], ["cancer", "healthy"][i % 3 > 0], "mf"[i % 5 > 1]] for i in range(99)]
    assert list(read_table(write(text([["smoker", "cancer", "sex"], *rows]))).columns) == ["smoker", "cancer", "sex"]


def test_row_labels_start_switched_off(write, study_of):
    for source in (write(CLEAN[::2].to_csv()), pd.read_csv(io.StringIO(CLEAN[:4].to_csv()))):
        assert study_of(source).variables == tuple(HEADER)


def test_open_files_and_buffers(write):
    with write(text()).open(encoding="utf-8") as opened:
        for source in (opened, io.StringIO(text()), io.BytesIO(text().encode())):
            pd.testing.assert_frame_equal(read_table(source), CLEAN)


def test_a_parquet_file_of_too_many_numbers_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 50_000)
    monkeypatch.delattr("pyarrow.parquet.ParquetFile.iter_batches")
    pd.DataFrame({"a": [1] * 16_000, "b": [2] * 16_000}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="limit of 4 GB"):
        read_table(tmp_path / "t.parquet")


def test_row_names_as_r_writes_them(write):
    frame = read_table(write('"a" "b"\n"1" 5.5 "u"\n"2" 6.5 "v"\n"3" 7.5 "u"\n'))
    assert frame["a"].tolist() == [5.5, 6.5, 7.5]


def test_two_columns_with_one_name_are_both_kept(write):
    frame = read_table(write("a,a,a (2)\n1,2,3\n4,5,6\n"))
    assert frame.to_dict("list") == {"a": [1, 4], "a (3)": [2, 5], "a (2)": [3, 6]}


def test_short_rows_keep_their_place(write):
    frame = read_table(write("a,b,c\n1,2,3\n4,5\n7,8,9\n"))
    np.testing.assert_equal(frame["c"].tolist(), [3, np.nan, 9])


def test_a_last_row_with_one_answer_is_a_case(write):
    assert len(read_table(write("a,b\nyes,1\nno,2\nyes,3\nmaybe,\n"))) == 4
    assert len(read_table(write("a,b\nyes,1\nno,2\n\nyes,3\nmaybe,\n"))) == 4


def test_overrides(write):
    path = write("x:y\nu:v\n1:2\n3:4\n", encoding="utf-16-le")
    assert read_table(path, encoding="utf-16-le", separator=":", skip_rows=1).to_dict("list") == {
        "u": [1, 3],
        "v": [2, 4],
    }
    assert len(read_table(path, encoding="utf-16-le", separator=":", header=False)) == 4


def test_awkward_names_and_labels_stay_as_written(write):
    names = ["<b>x</b>", "</script>", "![a](b)", "<= 3", "=1+1", "href_count", "../x"]
    rows = [[names[(i + j) % 7] + " !" for j in range(7)] for i in range(30)]
    frame = read_table(write(text([names, *rows])))
    assert [list(frame.columns), *frame.to_numpy().tolist()] == [names, *rows]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b",,\n,,\n", "is empty"),
        (b"a,b\n", "header but no rows"),
        (b"a,b\n1,2\n", "only one row"),
        (b"a\n1\n2\n", "only one column"),
        (b"a,b\n1,7\n2,7\n3,7\n", "1 usable column"),
        (b"%PDF-1.7\n1 0 obj\n", "PDF"),
        (bytes(range(256)) * 8, "does not hold text"),
        (gzip.compress(b"a,b\n1,2\n" * 99, mtime=0)[:-12], "cut short"),
        (b"PK\x03\x04 not really", "damaged"),
        (b"PAR1 not really PAR1", "damaged"),
        (b"a,b\n" + b"1,2\n" * 300 + b"3,4,5\n", "row 302: there are 3 cells"),
        (b"a,b\n" + b"1,u\n" * 300 + b'3,"v\n4,u\n5,u\n', "line 302: a quotation mark"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(write, study_of, content, cause):
    with pytest.raises(InputError, match=rf"^bad\.csv.*{cause}"):
        study_of(write(content, "bad.csv"))


def test_a_wrong_encoding_or_path_is_named(write, tmp_path):
    path = write(text(), encoding="cp1252")
    for options, cause in [({"encoding": "utf-8"}, "not utf-8 text"), ({"encoding": "nope"}, "no encoding called")]:
        with pytest.raises(InputError, match=f"table.csv.*{cause}"):
            read_table(path, **options)
    with pytest.raises(InputError, match=r"Cannot read gone\.csv"):
        read_table(tmp_path / "gone.csv")


def test_the_size_limit_counts_after_unpacking(write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 50_000)
    large = pd.DataFrame({"a": [7] * 20_000, "b": [2] * 20_000})
    large.to_parquet(tmp_path / "t.parquet")
    large[:2000].to_excel(tmp_path / "t.xlsx")
    large.to_csv(tmp_path / "t.csv.gz")
    large.to_csv(tmp_path / "t.csv")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="limit of 1 GB"):
            read_table(io.BytesIO(path.read_bytes()))
    for packed in ("t.xlsx", "t.csv.gz"):
        with pytest.raises(InputError, match="limit of 1 GB"):
            read_table(tmp_path / packed)
    assert len(read_table(tmp_path / "t.csv")) == 20_000
    pd.concat([large, large]).to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match="limit of 4 GB"):
        read_table(tmp_path / "t.csv")


def test_the_limit_on_variables(write, study_of):
    values = np.random.default_rng(0).random((4, 2_001))
    assert len(study_of(pd.DataFrame(values[:, 1:])).variables) == 2_000
    for source in (pd.DataFrame(values), write(text([range(3_000)] * 3))):
        with pytest.raises(InputError, match="limit is 2,000"):
            study_of(source)


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*"ab10,,;;.\"'\n\n\r\t -#\\é", "NA", "1,234", "sep="]), max_size=40).map("".join))
def test_any_text_is_read_or_refused_in_words(write, encode, content):
    try:
        (table,) = encode(write(content)).tables.values()
    except InputError as error:
        assert "table" in str(error)
    else:
        assert all(codes.max() < len(v.states) for v, codes in zip(table.variables, table.codes, strict=True))
