import csv
import datetime
import io
import tempfile
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table as ExcelTable

from han_viz.data.corpus import Corpus
from han_viz.data.layout import TableLayout
from han_viz.data.sheets import write_table
from han_viz.data.table import Table
from han_viz.limits import MAX_CHARACTERS
from tests.tables.samples import SAID, rewritten, workbook


def written(data, name="out.xlsx", added=("=1+1", 0.25)):
    """The table with the columns `verdict` and `share` added, and the notices."""
    table, stream = Table(data, "in", TableLayout()), io.BytesIO()
    rows = ((row, added) for row in Corpus(table, 0, None))
    notices = write_table(table, ["verdict", "share"], rows, stream, name)
    return stream.getvalue(), notices


def loaded(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_workbook_comes_back_as_it_was():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [
        ["March"],
        [],
        ["Comment", "Day", "Region", "Stars", "Twice"],
        [SAID[0], datetime.datetime(2026, 3, 1), "#N/A", 4.4567, "=D4*2"],
        [SAID[1], None, "_x005F_x0041_", 1, "=D5*2"],
        ["Total", None, None, "=SUM(D4:D5)"],
    ]:
        sheet.append(row)
    sheet.merge_cells("A1:H1")
    sheet["A4"].hyperlink, sheet["D4"].number_format = "https://example.com/4", "0.0"
    for address in "E3", "F4", "J4":  # the last two are empty, and in the way of the new columns
        sheet[address].font = Font(bold=True)
    sheet.column_dimensions.group("E", "K", hidden=True)
    sheet.add_table(ExcelTable(displayName="Reviews", ref="A3:E5"))
    (chart := BarChart()).add_data(Reference(sheet, 4, 4, 4, 5))
    book.create_sheet("Chart").add_chart(chart)
    before = rewritten(saved(book), ("<f>D4*2</f><v></v>", "<f>D4*2</f><v>8.9134</v>"))
    after, notices = written(before)

    old, new = zipfile.ZipFile(io.BytesIO(before)), zipfile.ZipFile(io.BytesIO(after))
    changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert (changed, notices) == ({"xl/worksheets/sheet1.xml", "xl/tables/table1.xml"}, [])
    for values_only in False, True:
        first, second = (loaded(data, data_only=values_only).active for data in (before, after))
        for cell in (cell for row in first["A1:E6"] for cell in row):
            twin = second[cell.coordinate]
            assert (cell.value, cell.number_format) == (twin.value, twin.number_format)
    assert (second["E4"].value, second["A4"].hyperlink.target) == (8.9134, "https://example.com/4")
    added = [[cell.value for cell in row] for row in second["F3:G6"]]
    assert added == [["verdict", "share"], *[["=1+1", 0.25]] * 3]
    assert (second["F4"].data_type, second["G3"].font.b, second["J4"].font.b) == ("s", True, True)
    assert [second.column_dimensions[name].hidden for name in "EFGH"] == [True, False, False, True]
    table = second.tables["Reviews"]
    assert (table.ref, table.column_names[-2:]) == ("A3:G5", ["verdict", "share"])


def test_a_filter_takes_in_the_new_columns():
    book = loaded(workbook([["text"], *zip(SAID)]))
    book.active.auto_filter.ref = "A1:A5"
    after, _notices = written(saved(book))
    assert loaded(after).active.auto_filter.ref == "A1:C5"
    assert b"'S1'!$A$1:$C$5" in zipfile.ZipFile(io.BytesIO(after)).read("xl/workbook.xml")


def test_new_columns_take_free_names_and_without_a_header_they_are_said():
    after, _notices = written(workbook([["text", "Verdict"], [SAID[0], "old"]]))
    assert next(loaded(after).active.values) == ("text", "Verdict", "verdict (2)", "share")
    after, (notice,) = written(workbook([*zip(SAID)]))
    assert [*loaded(after).active.values] == [(text, "=1+1", 0.25) for text in SAID]
    assert "From column B on, the new columns are: verdict, share" in notice


def test_a_workbook_with_macros_is_copied_only_under_its_own_suffix():
    plain = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
    macros = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
    data = rewritten(workbook([["text"], *zip(SAID)], []), (plain, macros))
    after, notices = written(data, "out.xlsm")
    assert (loaded(after).sheetnames, notices) == (["S1", "S2"], [])
    after, (notice,) = written(data, "out.xlsx")
    assert loaded(after).sheetnames == ["Predictions"]
    assert "no formulas, formats, macros or other sheets" in notice


def test_a_new_workbook_holds_each_cell_as_typed():
    cells = ["=A1", "_x0041_", " 007 ", "a <b> & c\nd", "좋다"]
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([["text", *"bcde"], cells])
    after, _notices = written(text.getvalue().encode())
    (record,) = Table(after, "out", TableLayout()).records()
    assert record.cells == [*cells, "=1+1", "0.25"]
    assert loaded(after).active["A2"].data_type == "s"


def test_no_row_is_ever_in_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    table = Table("\n".join(SAID).encode(), "in", TableLayout())

    def interrupted():
        yield from ((row, []) for row in Corpus(table, 0, None))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_table(table, [], interrupted(), io.BytesIO(), "out.xlsx")
    assert not [*tmp_path.iterdir()]


def test_rows_keep_their_order_and_cells_and_an_unreadable_one_its_place(cli, tmp_path, bundled):
    texts = [
        "A lovely film.",
        "",
        "=a dull one",
        "x" * (MAX_CHARACTERS + 1),
        "Dull,\nslow and 지루해",
    ]
    with (tmp_path / "in.csv").open("w", newline="", encoding="utf-16") as stream:
        rows = [["id", "Text", "prediction"], *([f"00{i}", t, -1] for i, t in enumerate(texts))]
        csv.writer(stream, delimiter=";").writerows(rows)
    said = cli("predict", "in.csv", "--model", "han-en", "-o", "out.csv").err
    assert "No prediction for rows 3, 5" in said
    assert "was read as UTF-16" in said
    data = (tmp_path / "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    header, *found = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert header == [
        *("id", "Text", "prediction (input)"),
        *("prediction", "probability_negative", "probability_positive"),
    ]
    texts[2] = f"'{texts[2]}"
    assert [row[:3] for row in found] == [[f"00{i}", text, "-1"] for i, text in enumerate(texts)]
    assert [index for index, row in enumerate(found) if row[3:] == ["", "", ""]] == [1, 3]
    seen = bundled("han-en").explain(texts[4])
    assert found[4][3] == seen.label
    assert [*map(float, found[4][4:])] == pytest.approx([*seen.probabilities.values()], abs=1e-5)


def test_predict_takes_the_everyday_model_and_writes_no_format_under_a_false_name(cli, tmp_path):
    (tmp_path / "in.txt").write_text("A lovely film.\nA dull, boring one.\n", "utf-8")
    printed = cli("predict", "in.txt")
    rows = [*csv.reader(printed.out.splitlines())]
    assert [row[1] for row in rows] == ["prediction", "positive", "negative"]
    assert "han-en-everyday" in printed.err
    assert "one of the inputs" in cli("predict", "in.txt", "-o", "in.txt", status=2).err
    assert "End the name in .csv" in cli("predict", "in.txt", "-o", "out.xls", status=2).err
