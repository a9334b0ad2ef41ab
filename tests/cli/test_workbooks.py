"""Workbooks that other programs wrote, and ours as another program reads them."""

import datetime as dt
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

GIVEN = "--y y --kernel matern32 --noise 0.1 --no-learn -o m.kriga"
SHEET = "xl/worksheets/sheet1.xml"


def with_openpyxl(rows, formats=(), from_1904=False, name="a.xlsx"):
    book = openpyxl.Workbook()
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    for row in rows:
        book.active.append(row)
    for column, code in zip(book.active.columns, formats, strict=False):
        for cell in column:
            cell.number_format = code
    book.save(name)


def with_xlsxwriter(rows, formats, from_1904, inline=False):
    with xlsxwriter.Workbook("a.xlsx", {"date_1904": from_1904, "constant_memory": inline}) as book:
        sheet = book.add_worksheet()
        styles = [book.add_format({"num_format": code}) for code in formats]
        for i, row in enumerate(rows):
            for j, value in enumerate(row):
                sheet.write(i, j, value, styles[j])


def with_inline_text(rows, formats, from_1904):
    with_xlsxwriter(rows, formats, from_1904, inline=True)


def rewrite(parts):
    """a.xlsx, with these parts in place of its own."""
    with_openpyxl([["x", "y"]])
    with zipfile.ZipFile("a.xlsx") as old:
        parts = {name: old.read(name) for name in old.namelist()} | parts
    with zipfile.ZipFile("a.xlsx", "w", zipfile.ZIP_DEFLATED) as new:
        for name, text in parts.items():
            new.writestr(name, text)


def sheet_of(rows):
    return {SHEET: f"<worksheet><sheetData>{rows}</sheetData></worksheet>"}


def cells_of(name):
    return [list(row) for row in openpyxl.load_workbook(name).active.values]


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize("save", [with_openpyxl, with_xlsxwriter, with_inline_text])
def test_a_workbook_gives_the_model_of_its_csv(run, write, save, from_1904):
    random = np.random.default_rng(0)
    start = dt.datetime(2024, 2, 1, 8, 30, 15)
    columns = {
        "when": [start + dt.timedelta(hours=7 * i) for i in range(12)],
        "day": [dt.date(1950, 1 + i, 2) for i in range(12)],
        "site": ["Åre, north", 'the "pit"', "a & <b>"] * 4,
        "noon": [dt.time(11, 5 * i) for i in range(12)],
        "wet": [True, False] * 6,
        "share": [i / 200 for i in range(12)],
        "depth": [1 + i / 1000 for i in range(1, 12)] + [None],
        "y": random.normal(size=12).round(9).tolist(),
    }
    formats = ["d/m/yy h:mm", "mm-dd-yy", "@", "h:mm AM/PM", "General", "0.0%", '0.0" m"', "0.00"]
    save([list(columns), *zip(*columns.values(), strict=True)], formats, from_1904)
    shown = {"wet": ["TRUE", "FALSE"] * 6, "share": [f"{i / 2}%" for i in range(12)]}
    write("a.csv", **columns | shown)

    results = []
    for name in ["a.csv", "a.xlsx"]:
        summary = run(f"fit {name} --y y --plug-in --starts 1 --kernel rbf -o m.kriga").out
        means = [run("predict m.kriga", new).texts("mean") for new in ["a.csv", "a.xlsx"]]
        results.append((summary, run("cv m.kriga -o -").out, *means))
    assert results[0] == results[1]
    assert results[1][2] == results[1][3]


def test_a_sheet_is_laid_out_as_freely_as_a_text_file(run):
    rows = [["Trial 7"], [], [None, "x", "y\n", "remark"], [None, "m", "kg"]]
    rows += [[None, 1, 2.5, "two\nlines"], [], [None, 2, "#DIV/0!"], [None, "3", 4], [None, 5, 1]]
    with_openpyxl([*rows, ["Total", 11, 7.5]])
    fit = run(f"fit - {GIVEN} --x x --json", stdin=Path("a.xlsx").read_bytes())
    assert fit.json["rows"] == 3
    assert "in 'y': line 7" in fit.err
    assert "line 10 as totals" in fit.err
    assert run("predict m.kriga a.xlsx").texts("remark") == ["two\nlines", "", "", ""]


def test_a_number_in_a_sheet_has_a_decimal_point_whatever_its_neighbours(run):
    with_openpyxl([["x", "y"], [1.234, "1,5"], [2.345, "2,5"]])
    run(f"fit a.xlsx {GIVEN}")
    held = run("cv m.kriga -o -")
    assert (held["x"].tolist(), held["observed"].tolist()) == ([1.234, 2.345], [1.5, 2.5])
    with_openpyxl([["x", "y"], [1.5, "1,234"], [2.5, "2,345"]])
    assert "--decimal" in run(f"fit a.xlsx {GIVEN}", status=1).err


def test_the_sheet_is_the_first_that_shows_the_columns_unless_one_is_named(run):
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Exported in May")
        for count, name in enumerate(["Old", "Spring", "1"], 2):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["x", "y"])
            for i in range(count):
                sheet.write_row(1 + i, 0, [i, i % 2])
        book.worksheets()[1].hide()
    fit = f"fit a.xlsx {GIVEN} --json"
    assert "reading the sheet 'Spring'" in run(fit).err
    rows = [run(fit, "--sheet", name).json["rows"] for name in ["old", "3", "1"]]
    assert rows == [2, 3, 4]
    assert "it has 'Notes', 'Old', 'Spring', '1'" in run(fit, "--sheet", "5", status=1).err


@pytest.mark.usefixtures("wave")
def test_a_formula_is_the_value_that_was_saved_with_it(run):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "k"])
        for i, (x, k) in enumerate([(2.5, "text"), ("#N/A", True), (4, "")], 1):
            sheet.write_formula(i, 0, "=C1", None, x)
            sheet.write_formula(i, 1, "=C1", None, k)
        sheet.write_rich_string(3, 1, "ri", book.add_format({"bold": True}), "ch")
    result = run("predict wave.kriga a.xlsx")
    assert result.texts("x") == ["2.5", "#N/A", "4"]
    assert result.texts("k") == ["text", "TRUE", "rich"]

    rows = [["x", "k"], ["=1+1", "a"], ["=2+2", "b"]]
    with_openpyxl(rows)
    assert "in A2 have no saved value" in run("predict wave.kriga a.xlsx").err
    with_xlsxwriter(rows, ["General"] * 2, from_1904=False)
    assert "every formula was saved as 0" in run("predict wave.kriga a.xlsx").err


@pytest.mark.usefixtures("wave")
def test_cells_need_no_places_and_tags_may_have_prefixes(run):
    text = '<s:c t="inlineStr"><s:is><s:t>{}</s:t><s:rPh><s:t>sound</s:t></s:rPh></s:is></s:c>'
    rows = f"<s:row>{text.format('k')}{text.format('x')}</s:row>"
    rows += '<s:row><s:c t="d"><s:v>2024-01-31</s:v></s:c><s:c><s:v>1.1000000000000001</s:v></s:c>'
    rewrite({SHEET: f'<s:worksheet xmlns:s="s">{rows}</s:row></s:worksheet>'})
    result = run("predict wave.kriga a.xlsx")
    assert (result.texts("k"), result.texts("x")) == (["2024-01-31"], ["1.1"])


def numbers_at(*places):
    return "".join(f'<row r="{row}"><c r="{name}{row}"><v>1</v></c></row>' for name, row in places)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (sheet_of(numbers_at(("A", 1), ("XFD", 1048576))), "limit of 10000 columns"),
        (sheet_of(numbers_at(*(("NTP", row) for row in range(1, 6000)))), "50000000 cells"),
        (sheet_of(numbers_at(("A", 4_000_000_000))), "off the sheet"),
        (sheet_of(numbers_at(("A", 2), ("A", 1))), "out of order"),
        (sheet_of('<row><c t="s"><v>9</v></c></row>'), "text is missing"),
        (sheet_of("<row>"), "mismatched tag"),
        (sheet_of("<a>" * 1000), "nested too deeply"),
        (sheet_of(" " * 5_000_000), "limit of 4 MiB"),
        ({SHEET: '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}, "document type"),
        ({"_rels/.rels": "<a/>"}, "no .xlsx workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook_that_is_damaged_or_past_a_limit_is_refused(run, parts, message):
    rewrite(parts)
    assert message in run("fit a.xlsx --y y", status=1).err


@pytest.mark.parametrize(("size", "message"), [(2**31, "limit of 1 GiB"), (9, "does not unpack")])
def test_a_part_unpacks_no_further_than_it_states(run, size, message):
    rewrite(sheet_of(numbers_at(("A", 1), ("A", 2))))
    with zipfile.ZipFile("a.xlsx") as archive:
        entry = archive.getinfo(SHEET)
    stated = struct.pack("<II", entry.CRC, entry.compress_size)
    true, false = (stated + struct.pack("<I", value) for value in (entry.file_size, size))
    Path("a.xlsx").write_bytes(Path("a.xlsx").read_bytes().replace(true, false))
    assert message in run("fit a.xlsx --y y", status=1).err


@pytest.mark.usefixtures("wave")
def test_a_written_workbook_has_numbers_times_and_text(run):
    Path("new.csv").write_text(
        "x;day;noon;share;k;code;serial;zoned;dose\n"
        "1,5;13/02/2024;12:30;7%;=1+1;007;12345678901234567;2024-01-01T10:00+02:00;2 mg\n"
        "NA;01/02/1850;;0,5%;b;120;5;2024-01-01T11:00+02:00;3 mg\n"
    )
    run("predict wave.kriga new.csv -o out.xlsx")
    printed = run("predict wave.kriga new.csv")
    header, first, second = cells_of("out.xlsx")
    assert header == printed.header
    assert first[:3] == [1.5, dt.datetime(2024, 2, 13), "12:30"]
    assert first[3:9] == [
        0.07,
        "=1+1",
        "007",
        "12345678901234567",
        printed.texts("zoned")[0],
        "2 mg",
    ]
    assert second[:7] == ["NA", "1850-02-01", None, 0.005, "b", "120", 5]
    assert [first[9], second[9]] == printed["mean"].tolist()
    assert openpyxl.load_workbook("out.xlsx").active["E2"].data_type == "s"
    assert run("predict wave.kriga out.xlsx").texts("mean") == printed.texts("mean")

    with_openpyxl([["x", "code"], [1, "12"], [2, "13"]])
    run("predict wave.kriga a.xlsx -o out.xlsx")
    assert cells_of("out.xlsx")[1][:2] == [1, "12"]


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("predict m.kriga --ahead 1", [dt.datetime(2024, 1, 25)]),
        ("predict m.kriga a.csv --average-by t", [dt.datetime(2024, 1, 20), 1]),
        ("predict m.kriga a.csv --total-by year(t)", [2024, 5]),
        ("sample m.kriga --grid t=2024-01-31T06:00", [dt.datetime(2024, 1, 31, 6)]),
        ("sample --kernel rbf(x) --grid x=0.5 k=a", [0.5, "a"]),
        ("cv m.kriga", [dt.datetime(2024, 1, 20), "y", 0, 1.5]),
        ("invert m.kriga a.csv", [dt.datetime(2024, 1, 20), 1.5]),
        ("sobol m.kriga", ["t"]),
        ("suggest --candidates one.csv", [dt.datetime(2024, 1, 20), 2]),
    ],
)
def test_each_table_may_be_a_workbook(run, write, words, start):
    write("a.csv", t=[f"{day}/01/2024" for day in range(20, 25)], y=[1.5, 2, 3, 5, 6])
    write("one.csv", t=["20/01/2024"], x=[2])
    run(f"fit a.csv {GIVEN}")
    run(f"{words} -o out.xlsx")
    cells, printed = cells_of("out.xlsx"), run(f"{words} -o -")
    assert (cells[0], len(cells) - 1) == (printed.header, len(printed.rows))
    assert cells[1][: len(start)] == start


@pytest.mark.usefixtures("wave")
def test_more_rows_than_a_sheet_holds_are_refused(run):
    refusal = run("predict wave.kriga --grid x=0:1:1048576 -o out.xlsx", status=1)
    assert "limit of 1,048,575 rows" in refusal.err
    assert not Path("out.xlsx").exists()


@pytest.mark.usefixtures("wave")
def test_what_may_be_a_code_stays_text_in_a_column_that_was_not_used(run, write):
    codes = {"a": "12E3", "b": "+4915112345", "c": "2024-045", "d": "20240131", "e": "1:10"}
    write(
        "new.csv",
        x=["+1E0"],
        f=["+1.5"],
        y=["7%"],
        **{name: [code] for name, code in codes.items()},
    )
    run("predict wave.kriga new.csv -o out.xlsx")
    assert cells_of("out.xlsx")[1][:8] == [1, 1.5, 7, *codes.values()]


def test_runs_and_candidates_may_be_two_sheets(run):
    with xlsxwriter.Workbook("a.xlsx") as book:
        runs, pool = book.add_worksheet("runs"), book.add_worksheet("pool")
        runs.write_column(0, 0, ["x", 1, 2])
        runs.write_column(0, 1, ["y", 5, 6])
        pool.write_column(0, 0, ["x", 1, 2, 3])
    words = "--y y --goal max --sheet runs --candidates a.xlsx --candidates-sheet pool"
    assert run(f"suggest a.xlsx {words}")["x"].tolist() == [3]
