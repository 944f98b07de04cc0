import datetime
from pathlib import Path

import openpyxl
import pytest
from numpy.testing import assert_array_equal

from nearfield import InputError
from nearfield.tables import read_table

FAULTS = Path(__file__).parents[1] / "faults" / "tables"
DATA = [["id", "x", "y"], ["007", 1.234, ">5"], ["008", 2, 3.5]]


@pytest.fixture
def book(tmp_path):
    def book(edit=lambda sheet: None, **sheets):
        workbook = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
            edit(sheet)
        workbook.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return book


def test_the_only_sheet_with_a_table_is_read(book):
    table = read_table(book(Notes=[["Read me"], ["by", "us"]], Data=[["Title"], [], *DATA]))
    assert_array_equal(table.rows, [4, 5])
    assert_array_equal(table.text("id"), ["007", "008"])
    assert_array_equal(table.numbers("x").values, [1.234, 2])
    assert_array_equal(table.numbers("y"), [[5, 3.5], [1, 0]])


def test_several_tables_need_a_name_or_a_known_header(book):
    path = book(One=DATA, Two=[["a", "b"], [1, 2]])
    with pytest.raises(InputError, match=r'"One", "Two".*`sheet`'):
        read_table(path)
    assert read_table(path, sheet="two").columns == ["a", "b"]
    assert read_table(path, known=lambda header: header == "x").columns == DATA[0]
    with pytest.raises(InputError, match='no sheet "Three"'):
        read_table(path, sheet="Three")


@pytest.mark.parametrize("cell", ["#DIV/0!", "#REF!", datetime.date(2024, 5, 1)])
def test_errors_and_accidental_dates_are_not_gaps(book, cell):
    with pytest.raises(InputError, match=r'sheet "Data", row 4, column "x": .* is not a number'):
        read_table(book(Data=[*DATA, ["009", cell, 1]])).numbers("x")


def test_percent_formats_are_read_as_shown(book):
    def as_percent(sheet):
        sheet["A2"].number_format, sheet["B2"].number_format, sheet["C2"].number_format = "0%", "0.0%", '0"%"'

    table = read_table(book(as_percent, Data=[["a (%)", "b", "c (%)"], [0.45, 0.375, 45]]))
    assert [table.numbers(name).values[0] for name in "abc"] == [45, 0.375, 45]


def test_a_merged_cell_belongs_to_each_of_its_rows(book):
    rows = [["source", "x"], [None, "µm"], ["Lab A", 1], [None, 2], [None, 3]]
    table = read_table(book(lambda sheet: [sheet.merge_cells(span) for span in ("A1:A2", "A3:A4")], Data=rows))
    assert table.columns == ["source", "x (µm)"]
    assert_array_equal(table.text("source"), ["Lab A", "Lab A", ""])


def test_a_truncated_workbook(book):
    path = book(Data=DATA)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="cannot be opened as a workbook"):
        read_table(path)


def test_with_glasses_in_columns_a_cell_merges_across(book):
    rows = [["Ours"], ["id", "A", "B", "C"], ["source", "Lab A", None, "Lab B"], *([x, 1, 2, 3] for x in "xyz")]
    path = book(lambda sheet: [sheet.merge_cells(span) for span in ("A1:D1", "B3:C3")], Data=rows)
    table = read_table(path, known=lambda header: header in "xyz")
    assert_array_equal(table.text("source"), ["Lab A", "Lab A", "Lab B"])
    assert table.titles == ["Data", "Ours"]


@pytest.mark.parametrize("suffix", [".xls", ".ods"])
def test_older_and_open_formats(suffix):
    table = read_table(Path(__file__).with_name("glasses" + suffix))
    assert table.columns == ["glass", "SiO₂ (wt%)", "depth (µm)"]
    assert_array_equal(table.rows, [5, 6])
    assert_array_equal(table.numbers("SiO2").values, [45.5, 50])
    assert_array_equal(table.numbers("depth"), [[12.3, 1200], [0, 1]])


@pytest.mark.parametrize("suffix", [".xls", ".ods"])
def test_percentages_merges_and_raised_text_in_other_formats(suffix):
    table = read_table(Path(__file__).with_name("formatted" + suffix))
    assert_array_equal(table.numbers("slag").values, [40, 40, 40, 70])
    assert_array_equal(table.numbers("viscosity").values, [241, 100, 25, 47])


@pytest.mark.parametrize(("name", "slag"), [("merged_percent", [40, 40, 40, 70]), ("strict", [40, 50, 60, 70])])
def test_percentages_that_are_merged_or_in_the_strict_dialect(name, slag):
    assert_array_equal(read_table(FAULTS / f"{name}.xlsx").numbers("slag").values, slag)


def test_raised_digits_are_a_footnote_or_a_power():
    table = read_table(FAULTS / "superscript.xlsx")
    values = table.numbers("viscosity").values
    assert values[[2, 6]].tolist() == [241, 100]
    assert [(edit.row, edit.column) for edit in table.edits] == [(4, "viscosity (Pa s)")]


@pytest.mark.parametrize(
    ("name", "column", "row"), [("formula_zero", "strength (MPa)", 18), ("formula_empty", "SiO2", 2)]
)
def test_a_formula_that_was_never_calculated_is_no_number(name, column, row):
    with pytest.raises(InputError, match="never calculated") as caught:
        read_table(FAULTS / f"{name}.xlsx").numbers(column, absent_is_zero=True)
    assert (caught.value.row, caught.value.column) == (row, column)


def test_an_uncalculated_formula_that_is_not_used_does_no_harm(book):
    rows = [["id", "x", "twice"], ["A", 1, "=2*B2"], ["B", 4, "=2*B3"], ["Mean", "=AVERAGE(B2:B3)", "=2*B4"]]
    assert_array_equal(read_table(book(Data=rows)).numbers("x").values, [1, 4])


def test_a_stray_cell_is_named():
    with pytest.raises(InputError, match="cell XFD1048576"):
        read_table(FAULTS / "stray_cell.xlsx")


def test_a_unit_in_the_number_format_is_read(book):
    def with_units(sheet):
        sheet["B2"].number_format, sheet["B3"].number_format = '0" h"', '0" d"'

    table = read_table(book(with_units, Data=[["id", "time (d)"], ["A", 12], ["B", 7]]))
    assert_array_equal(table.numbers("time").values, [0.5, 7])
