"""Tables as survey tools, statistics packages, spreadsheets and Chinese users write them."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
import xlwt

from benchmarks.encodings import is_read, samples
from engine import InputError, learn, read_table
from engine.data import encode_cases
from engine.data.columns.ordering import in_order, yes_state
from engine.data.read.workbook import open_sheets
from engine.settings import Settings

NAN = np.nan
BODY = "".join(f"P{i},{'林地' if i % 3 else '草地'},{i}.5,{i * 2},{i * i},{i % 7}\n" for i in range(30))


def column(cells, **settings):
    return read_table(pd.DataFrame({"a": cells}), **settings)["a"].tolist()


@pytest.mark.parametrize("mark", ["x", "√", "1", "是", "Spade"])
def test_a_mark_or_nothing_is_yes_or_no(write, study_of, mark):
    study = study_of(write("n,spade\n" + "".join(f"{i % 4},{mark if i % 5 == 0 else ''}\n" for i in range(30))))
    assert study.variables == ("n", "spade")
    assert study.frame("table")["spade"].tolist() == ["yes", "no", "no", "no", "no"] * 6


def test_a_constant_with_gaps_is_no_tick_box():
    np.testing.assert_equal(column(["Peru", None, "Peru", None]), ["Peru", NAN, "Peru", NAN])
    np.testing.assert_equal(column(["1", "NA", "1", "NA"]), [1, NAN, 1, NAN])


@pytest.mark.parametrize("separator", [";", "|", "┋", ", ", "、"])
def test_several_answers_in_a_cell_become_one_variable_each(write, study_of, separator):
    chosen = [["oak"], ["ash", "oak"], ["none"], ["elm", "ash"], ["oak", "elm", "ash"], []] * 5
    frame = pd.DataFrame({"n": [1, 2] * 15, "trees": [separator.join(cell) for cell in chosen]})
    path = write(frame.to_csv(index=False))
    study = study_of(path)
    assert study.variables == ("n", "trees: ash", "trees: elm", "trees: oak")
    assert study.frame("table")["trees: elm"].tolist() == ["yes" if "elm" in cell else "no" for cell in chosen]
    assert study_of(path, columns={"trees": {"type": "category"}}).variables == ("n", "trees")


@pytest.mark.parametrize(
    "labels",
    [
        ["No, never", "Yes, a little", "Yes, a lot", "No"],
        ["a|b", "a|c", "a", "d|e|f"],
        ["u;v", "v;w", "u;w"],
        ["Yes", "No", "Yes, often", "No, often", "Yes, once"],
    ],
)
def test_labels_that_only_hold_a_separator_stay_whole(labels):
    assert read_table(pd.DataFrame({"a": labels * 9})).to_dict("list") == {"a": labels * 9}


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("样地,类型,表层,,深层,\n,,氮,磷,氮,磷\n", "表层 氮"),
        (",,表层,,深层,\n样地,类型,氮,磷,氮,磷\n", "表层 氮"),
        ("样地,类型,表层,表层,深层,深层\n样地,类型,氮,磷,氮,磷\n", "表层 氮"),
        ("调查表,,,,,\n样地,类型,土壤,,,\n,,表层,,深层,\n,,氮,磷,氮,磷\n", "土壤 表层 氮"),
        ("样地,类型,产量,,面积,\n,,2019,2020,2019,2020\n", "产量 2019"),
        ("样地,类型,氮,,磷,\n,,10cm,20cm,10cm,20cm\n", "氮 10cm"),
        ("调查表,,单位:,林场,日期:,2024-05-01\n样地,类型,氮,磷,钾,水\n", "氮"),
        ("地点,甲,,,,\n年份,2024,人员,3,天气,\n样地,类型,氮,磷,钾,水\n", "氮"),
        ("调查表,第一批,林场,东区,春季,初稿\n样地,类型,氮,磷,钾,水\n", "氮"),
        ("样地,类型,氮,磷,钾,水\n编号,植被,g/kg,g/kg,g/kg,%\n", "氮"),
        ("样地,类型,400,410,420,430\n", "400"),
        ("样地,类型,氮,磷,钾,水\n,,g/kg,g/kg,g/kg,%\n", "氮"),
    ],
)
def test_headers_of_several_rows(write, top, names):
    frame = read_table(write(top + BODY))
    assert (len(frame), list(frame.columns[:3])) == (30, ["样地", "类型", names])


def test_tick_boxes_under_a_question(write):
    rows = "".join(f"{i * 7},{['', 'Cat'][i % 2]},{['', 'Dog', ''][i % 3]}\n" for i in range(30))
    frame = read_table(write(f"id,Pets?,\n,Cat,Dog\n{rows}"))
    assert (len(frame), list(frame.columns)) == (30, ["id", "Pets? Cat", "Pets? Dog"])


def test_an_empty_row_among_tick_boxes_does_not_end_a_title(write):
    rows = "x,,x\n,,\nx,x,x\n" + "x,x,\n,x,x\n" * 10
    assert list(read_table(write(f"a,b,c\n{rows}")).columns) == ["a", "b", "c"]


def test_the_separator_is_one_that_every_line_has(write):
    rows = "".join(f"{i} 200;{i} 300,5\n" for i in range(1, 20))
    assert read_table(write(f"a;b\n{rows}")).iloc[0].to_dict() == {"a": 1200, "b": 1300.5}


def test_a_title_above_a_table_of_words(write):
    rows = "".join(f"{'uv'[i % 2]},{'pqr'[i % 3]},{'yn'[i % 5 > 1]}\n" for i in range(30))
    assert list(read_table(write(f"Report,Printed today,\na,b,c\n{rows}")).columns) == ["a", "b", "c"]


@pytest.mark.parametrize("labels", [["Bank transfer", "Cash", "Credit card (automatic)"], ["New York", "San Diego"]])
def test_one_column_of_phrases_is_not_split_at_its_spaces(write, study_of, labels):
    for name in ("Method", "The method"):
        with pytest.raises(InputError, match="only one column"):
            study_of(write("\n".join([name, *labels * 20])))


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *{"35 or older": 35, "35岁以上": 35, "35岁及以上": 35, "35+": 35, "over 34": 35, "≥35": 35}.items(),
        *{"under 18": 17, "<18": 17, "18岁以下": 17, "17 or younger": 17, "<0.5": 0.4, "$1,000 or more": 1000}.items(),
    ],
)
def test_an_open_end_lies_beyond_the_other_numbers_however_common_it_is(cell, number):
    assert column([*map(str, range(18, 35)), *[cell] * 9]) == [*range(18, 35), *[number] * 9]


def test_chinese_units_and_dates():
    assert column([f"{i}秒" for i in range(20)]) == list(range(20))
    assert column(["44岁", *map(str, range(20))]) == [44, *range(20)]
    assert column(["1.5万元", *(f"{i}元" for i in range(20))]) == [15_000, *range(20)]
    assert column(["19岁", "19", "20岁"]) == [19, 19, 20]
    assert column([f"{i} stems" for i in range(20)]) == list(range(20))
    assert column([f"{i}号" for i in range(20)])[3] == "3号"
    days = ["2021-01-01 周五", "2024年2月5日", "2023年12月25日 星期一 8时", "2022/3/4 Fri"]
    assert column(days, columns={"a": {"date_part": "month"}}) == ["January", "February", "December", "March"]


def test_a_star_is_a_blank_in_every_column(write):
    assert read_table(write("a,b,c\n*,*,*\n1.5,1,elm\n2.5,2,oak\n")).iloc[0].isna().all()


def test_genotypes_stay_apart_beside_other_labels():
    labels = ["AA", "Aa", "aa", "Bb", "bb", "AaBb", "aabb", "A/a", "a/a", "unknown"]
    assert column([*labels, "unknown", "Unknown"]) == [*labels, "unknown", "unknown"]


@pytest.mark.parametrize(
    "states",
    [
        ("低", "中", "高"),
        ("非常不同意", "不同意", "一般", "同意", "非常同意"),
        ("很不重要", "不太重要", "一般", "比较重要", "非常重要"),
        ("大一", "大二", "大三", "大四"),
        ("18岁以下", "18-25岁", "26-35岁", "35岁以上"),
        ("5000元以下", "5000-1万", "1-2万", "2万以上"),
        ("Very unfavorable", "Somewhat unfavorable", "Neutral", "Somewhat favorable", "Very favorable"),
        ("(-inf, -50]", "(-50, -10]", "(-10, 0]", "(0,100]", "(100,1e+03]"),
        ("Nein", "Ja"),
    ],
)
def test_answers_come_in_their_order(states):
    assert in_order(frozenset(states)) == states


def test_the_word_for_yes():
    assert [yes_state(labels) for labels in (["是", "否"], ["Tak", "Nie"], ["oak", "no"])] == ["是", "Tak", None]


def test_windows_encodings():
    whole = [sample for sample in samples(10) if sample.part == "whole table"]
    assert [sample.title for sample in whole if not is_read(sample)] == []


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_spss_and_stata_files_keep_their_labels(tmp_path, study_of, suffix):
    frame = pd.DataFrame({"mood": [3.0, 1, 9, 1] * 5, "age": np.arange(20.0) * 2 + 20, "town": ["u", "v"] * 10})
    labels = {"mood": {1: "sad", 2: "calm", 3: "glad"}, "age": {20: "youngest"}}
    path = tmp_path / f"survey.{suffix}"
    if suffix == "sav":
        labels["mood"][9] = "refused"
        pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"mood": [9]})
    else:
        labels["mood"]["a"] = "refused"
        frame["mood"] = pd.Series([3, 1, "a", 1] * 5, dtype=object)
        pyreadstat.write_dta(frame, path, variable_value_labels=labels, missing_user_values={"mood": ["a"]})
    found = read_table(path)
    np.testing.assert_equal(found["mood"].tolist()[:4], ["glad", "sad", NAN, "sad"])
    assert list(found["mood"].cat.categories) == ["sad", "calm", "glad"]
    assert found["age"].tolist() == frame["age"].tolist()
    assert [note.code for note in study_of(path).remarks[""]["mood"]] == ["declared_missing", "unused_categories"]
    with pytest.raises(InputError, match="damaged"):
        read_table(io.BytesIO(path.read_bytes()[:300]))


def test_parquet_keeps_long_integers_and_nanoseconds(tmp_path):
    columns = {"code": pa.array([2**60, None, 2**60 + 1]), "time": pa.array([1, 3_600 * 10**9, None], pa.time64("ns"))}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    found = read_table(tmp_path / "t.parquet")
    assert (found["code"][2], found["time"][1]) == (str(2**60 + 1), "01:00:00")


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Summary").write_row(0, 0, ["Plots", "Cover", "Trees", "Year", "Area", "Owner"] * 2)
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["site", "cover", "share", "sign"])
        formats = [book.add_format({"num_format": code}) for code in (9, "0.0%", '0"%"')]
        sheet.merge_range(1, 0, 12, 0, "north")
        for row in range(1, 13):
            sheet.write(row, 1, row * 0.07, formats[0])
            sheet.write_formula(row, 2, f"=B{row + 1}", formats[1], row * 0.07)
            sheet.write(row, 3, row, formats[2])
        sheet.write(1_048_575, 16_383, "stray")
    assert open_sheets("t", path.read_bytes())["Data"].grid.height < 50
    shares = [7 * row for row in range(1, 13)]
    expected = {"site": ["north"] * 12, "cover": shares, "share": shares, "sign": list(range(1, 13))}
    assert read_table(path).to_dict("list") == expected


def test_a_column_is_renamed_in_every_setting(write, study_of):
    path = write("1,5\n2,7\n4,5\n")
    before = Settings.of(variables=["column_1", "column_2"], required=[("column_1", "column_2")])
    settings = before.with_column("column_1", bins=2).with_column_name("column_1", "a").with_column_name("a", "age")
    assert settings.column_names == {"column_1": "age"}
    assert (settings.required, list(settings.columns)) == ((("age", "column_2"),), ["age"])
    assert settings.with_column_name("age", "column_1") == before.with_column("column_1", bins=2)
    assert study_of(path, column_names=settings.column_names).variables == ("age", "column_2")
    for names, cause in [({"column_1": "column_2"}, "two columns of one name"), ({"colum_1": "a"}, "Did you mean")]:
        with pytest.raises(InputError, match=cause):
            study_of(path, column_names=names)


@pytest.mark.parametrize("depth", [600, 100_000])
def test_a_deeply_nested_settings_file_is_refused(depth):
    with pytest.raises(InputError, match=r"deep\.json is not a settings file"):
        Settings.from_json(b'{"columns":' * depth + b"{}" + b"}" * depth, "deep.json")


@pytest.mark.parametrize("questions", ["Do you smoke?,Where do you live?", "是否吸烟,您的住处"])
def test_a_row_of_questions_above_words_is_no_case(write, questions):
    frame = read_table(write(f"Q1,Q2\n{questions}\n" + "yes,town\nno,town\nno,farm\n" * 5))
    assert (len(frame), list(frame.columns)) == (15, ["Q1", "Q2"])


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_row_of_empty_boxes_is_an_answer(write, tmp_path, gap):
    rows = [",", "x,", ",", "x,x", ",x", ",", "x,"] * 3 + [","]
    expected = [["yes" if cell else "no" for cell in row.split(",")] for row in rows]
    assert read_table(write(gap.join(["a,b", *rows, "", ""]))).to_numpy().tolist() == expected
    pd.DataFrame([row.split(",") for row in rows], columns=["a", "b"]).to_excel(tmp_path / "t.xlsx", index=False)
    assert read_table(tmp_path / "t.xlsx").to_numpy().tolist() == expected[:-1]  # A sheet ends at its last mark.


def test_tick_boxes_go_by_their_names_and_not_by_their_neighbours():
    marks = {"Q3_1": "Cat", "country": "Peru", "unit": "kg", "Q3_2": "Dog"}
    found = read_table(pd.DataFrame({name: [mark, None] * 3 for name, mark in marks.items()}))
    assert found.iloc[0].tolist() == ["yes", "Peru", "kg", "yes"]


def test_a_skipped_question_is_not_a_no():
    cells = ["电视", "电视┋网络", "网络", "网络┋朋友", "朋友", "(跳过)"] * 4
    frame = pd.DataFrame({"a": cells, "b": [1, 2, 3] * 8})
    np.testing.assert_equal(read_table(frame)["a: 电视"].tolist()[:6], ["yes", "yes", "no", "no", "no", NAN])
    run = learn(frame, restarts=1, blanks="state")
    variable = run.network().variable("a: 电视")
    codes = encode_cases([variable], frame, run.settings)[0][0]
    assert [variable.states[code] for code in codes[4:6]] == ["no", "(missing)"]


def test_a_declared_missing_value_is_not_a_no(tmp_path):
    frame, path = pd.DataFrame({"a": [1.0, 9] * 5}), tmp_path / "t.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels={"a": {1: "Yes", 9: "Refused"}}, missing_ranges={"a": [9]})
    np.testing.assert_equal(read_table(path)["a"].tolist()[:2], ["Yes", NAN])


def test_an_option_may_list_examples_in_brackets():
    cells = ["TV", "Web (news, blogs)", "TV, Web (news, blogs)"] * 4
    assert list(read_table(pd.DataFrame({"a": cells}))) == ["a", "a: TV", "a: Web (news, blogs)"]


def test_a_percentage_is_the_same_in_xls_and_ods(tmp_path, write_ods):
    book = xlwt.Workbook()
    sheet = book.add_sheet("plots")
    for column, (name, shown) in enumerate({"cover": "0%", "sign": '0.00"%"'}.items(), 1):
        sheet.write(1, column, name)
        for row, value in enumerate([0.07, 0.125], 2):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=shown))
    book.save(tmp_path / "t.xls")

    names = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{name}</text:p></table:table-cell>'
        for name in ("cover", "sign")
    )
    cells = '<table:table-cell office:value-type="percentage" office:value="{0}"/>'
    cells += '<table:table-cell office:value-type="float" office:value="{0}"/>'
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in (names, *map(cells.format, [0.07, 0.125])))
    for path in (tmp_path / "t.xls", write_ods(rows)):
        assert read_table(path).to_dict("list") == {"cover": [7, 12.5], "sign": [0.07, 0.125]}
