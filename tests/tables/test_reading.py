import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from nearfield import InputError
from nearfield.tables import body, delimited, read_table, split_header

CLEAN = "glass,SiO2,B2O3,Na2O,Tg\nA,60.5,20,19.5,520\nB,55,25.25,19.75,498\n"


def known(header):
    return header.split()[0] in ("SiO2", "B2O3", "Na2O")


LAYOUTS = {
    "semicolons": (CLEAN.replace(",", ";").replace(".", ","), [2, 3]),
    "tabs": (CLEAN.replace(",", "\t"), [2, 3]),
    "declared": ("sep=|\n" + CLEAN.replace(",", "|"), [3, 4]),
    "windows": (CLEAN.replace("\n", "\r\n"), [2, 3]),
    "titles": ("Table 1. Glasses, as melted\nYear:,2024\n\n" + CLEAN, [5, 6]),
    "numbers in the title": ("Exported,2024,5,1\n\n" + CLEAN, [4, 5]),
    "comments": ("# a, b, c, d, e, f\n" + CLEAN.replace("\nB", "\n# checked twice\nB"), [3, 5]),
    "groups": ("glass,Oxides,,,Properties\n" + CLEAN.replace("glass", ""), [3, 4]),
    "units": (CLEAN.replace("Tg\n", "Tg\n,wt%,wt%,wt%,°C\n"), [3, 4]),
    "dashes for units": (CLEAN.replace("Tg\n", "Tg\n,-,-,-,-\n"), [3, 4]),
    "footnotes": (CLEAN + "\n* Measured twice, by DSC\nNotes: none\n", [2, 3]),
    "summary": (CLEAN + "Mean,57.75,22.6,19.6,509\n", [2, 3]),
    "margins": ("".join(f",{line},,\n,,,,,,,\n" for line in CLEAN.splitlines()), [3, 5]),
    "joined files": (CLEAN.replace("\nB", "\nglass,SiO2,B2O3,Na2O,Tg\nB"), [2, 4]),
}


def assert_clean(table):
    assert len(table.columns) == 5
    assert_array_equal(table.text("glass"), ["A", "B"])
    values = [table.numbers(name).values for name in ("SiO2", "B2O3", "Na2O", "Tg")]
    assert_array_equal(values, [[60.5, 55], [20, 25.25], [19.5, 19.75], [520, 498]])


@pytest.mark.parametrize("vocabulary", [None, known])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_clean_table_and_true_row_numbers(read, layout, vocabulary):
    text, rows = LAYOUTS[layout]
    table = read(text, known=vocabulary)
    assert_clean(table)
    assert_array_equal(table.rows, rows)


def test_a_narrow_table_under_a_block_of_particulars(read):
    table = read("Operator,Ann\nTemperature,25\n\ntime,amount\n1,2\n3,4\n")
    assert (table.columns, len(table)) == (["time", "amount"], 2)


def test_rows_left_out_are_reported(read, caplog):
    read(LAYOUTS["summary"][0])
    assert 'row 4: left out, as "Mean" names a statistic' in caplog.text


def test_units_join_the_headers(read):
    assert read("id,depth,T\n-,[µm],°C\nA,1,2\n").columns == ["id", "depth (µm)", "T (°C)"]


def test_glasses_in_columns(read):
    text = "Ours\nglass,unit,A,B\nSiO2,wt%,60.5,55\nB2O3,wt%,20,25.25\nNa2O,wt%,19.5,19.75\nTg,°C,520,498\n* by DSC\n"
    table = read(text, known=known)
    assert_clean(table)
    assert table.columns[1] == "SiO2 (wt%)"
    with pytest.raises(InputError, match=r'column D, row "Tg \(°C\)"'):
        read(text.replace("498", "49B"), known=known).numbers("Tg")
    with pytest.raises(InputError, match="row 6: has 3 cells under 4"):
        read(text.replace("520,", ""), known=known)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    table = read("De (m²/s),d (µm),by\n1 ± 0.1,–,Müller\n", encoding)
    assert table.columns == ["De (m²/s)", "d (µm)", "by"]
    assert table.text("by")[0] == "Müller"


@pytest.mark.parametrize("header", ["SiO₂", "α", "y −", "北山"])
def test_one_symbol_is_enough_for_utf_8(read, header):
    assert read(f"id,x,{header}\nG0,0.809,0").columns[2] == header


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;y\n1,234;0,5\n2,345;1\n", [1.234, 2.345]),
        ("x;y\n1.234,5;1\n2.000;1\n", [1234.5, 2000]),
        ("x;y\n>1,5;1\n1,234E-11;1\n", [1.5, 1.234e-11]),
        ('x,y\n"13,848",0.5\n7,1\n', [13848, 7]),
        ("x,y\n1.234,1\n2.650,1\n", [1.234, 2.65]),
        ("x\n1,5\n2,5\n", [1.5, 2.5]),
        ("x,y\n45%,1\n0,1\n", [0.45, 0]),
        ("x (%),y\n45%,1\n30,1\n", [45, 30]),
    ],
)
def test_notations(read, text, values):
    assert_array_equal(read(text).numbers("x").values, values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;y\n7;1\n1,234;1\n", 'row 3, column "x": "1,234" is ambiguous'),
        ("x;y\n1.600;1\n", '"1.600" is ambiguous'),
        ("x;y\n2,5;1\n2.650;1\n", '"2.650" is ambiguous'),
        ("x,y\n1,1\n2,1\n3O,1\n", 'row 4, column "x": "3O" is not a number'),
        ("id,x\nA,abc\nB,1\nC,2\n", 'row 2, column "x": "abc" is not a number'),
        ("x,y\n45%,1\n30,1\n", "row 3.* has no % sign"),
        ("x,y,z\n1,2,3\n1,2,5,3\n", "row 3: has 4 cells under 3"),
        ("x,y,z\n1,2,3\n1,3\n4,5,6\n", "row 3: has 2 cells under 3"),
        ('x,y\n1,"a\n2,b\n', "row 2: .*quotation marks"),
        ("x,y,x\n1,2,3\n", 'column "x": this header appears twice'),
        ("x,y\n1,2\n\nx,y\n3,4\n", "row 4: a second table"),
        ("1,2\n3,4\n", "Add a row of headers"),
        ("x,y\n", "no rows"),
        ("", "is empty"),
        ("x1,y\n1,2\n", 'no column "x". Did you mean "x1"'),
        ("x (K),x (°C)\n1,2\n", "could mean any of"),
    ],
)
def test_bad_input_names_the_place_and_cause(read, text, message):
    with pytest.raises(InputError, match=r"t\.csv.*" + message) as caught:
        read(text).numbers("x")
    error = caught.value
    assert error.file.endswith("t.csv")
    assert (f", row {error.row}" in str(error)) == (", row " in str(error))
    assert (f', column "{error.column}"' in str(error)) == (", column " in str(error))


def test_a_typo_does_not_make_a_category(read):
    table = read("x,kind\n1,a\n2,b\n3O,7\nn.d.,c\n")
    assert table.is_numeric("x")
    assert not table.is_numeric("kind")


def test_absent_against_unmeasured(read):
    table = read("id,x,y\nA,-,1\nB,,not measured\nC,n.d.,2\nD,<0.1,3\n")
    assert_array_equal(table.numbers("x").values, [np.nan, np.nan, np.nan, 0.1])
    assert_array_equal(table.numbers("x", absent_is_zero=True), [[0, 0, 0, 0.1], [0, 0, 0, -1]])
    with pytest.raises(InputError, match=r"row 3.*not an amount"):
        table.numbers("y", absent_is_zero=True)


def test_a_stated_unit_never_matches_another(read):
    table = read("Dry density (g/cm3),T\n1.6,25\n")
    assert table.find("dry_density") == "Dry density (g/cm3)"
    assert table.find("dry density (kg/m3)") is None


def test_take_keeps_row_numbers(read):
    table = read("x,y\n1,1\n\n2,1\nbad,1\n").take([False, True, True])
    assert_array_equal(table.rows, [4, 5])
    assert len(table.take([]).numbers("x").values) == 0
    with pytest.raises(InputError, match="row 5"):
        table.numbers("x")


def test_a_frame_keeps_its_index_and_stays_unchanged():
    frame = pd.DataFrame({"x": [1.0, np.nan], "y": [">3", None]}, index=pd.Index(["A", "B"], name="glass"))
    table = read_table(frame)
    assert_array_equal(table.numbers("x", absent_is_zero=True).values, [1, 0])
    assert_array_equal(table.numbers("y"), [[3, np.nan], [1, 0]])
    assert list(table.cells.index) == list(table.text("glass")) == ["A", "B"]
    assert np.isnan(frame.loc["B", "x"])


@pytest.mark.parametrize("exact_cells", [60, 10**6])
def test_both_sides_of_the_size_switch_agree(read, monkeypatch, exact_cells):
    monkeypatch.setattr(body, "EXACT_ECHO_CELLS", exact_cells)
    monkeypatch.setattr(body, "_BLOCK_CELLS", 1)
    lines = [f"{row:04};{row},50;{'>9' if row == 700 else row}" for row in range(1000)]
    table = read("\n".join(["id;x;y", *lines, "", "* a note", *[";;"] * 300]))
    assert_array_equal(table.numbers("x").values, np.arange(1000) + 0.5)
    assert_array_equal(np.flatnonzero(table.numbers("y").censoring), [700])
    assert_array_equal(table.rows, np.arange(1000) + 2)
    assert table.text("id")[7] == "0007"


@pytest.mark.parametrize("limit", ["MAX_TEXT_BYTES", "MAX_CELLS"])
def test_oversized_input_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(delimited, limit, 5)
    with pytest.raises(InputError, match="limit"):
        read(CLEAN)


def test_importing_loads_no_heavy_library():
    code = "import sys, nearfield.tables; sys.exit(any(m in sys.modules for m in ('pint', 'pydantic', 'openpyxl')))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@given(
    values=st.lists(st.tuples(*[st.floats(-1e15, 1e15)] * 3), min_size=1, max_size=6),
    dialect=st.sampled_from([",.", ";,", ";.", "\t,", "\t."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from(["", "Résultats, 2024\n\n"]),
)
def test_any_numbers_survive_any_dialect(tmp_path_factory, values, dialect, encoding, title):
    delimiter, mark = dialect
    values = [(0.5, 0.5, 0.5), *values]
    lines = [["a (µm)", "b", "c"], *([repr(value).replace(".", mark) for value in row] for row in values)]
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes((title + "\r\n".join(map(delimiter.join, lines))).encode(encoding))
    table = read_table(path)
    assert_array_equal(np.transpose([table.numbers(name).values for name in ("a (µm)", "b", "c")]), values)


@given(st.text(alphabet='ab1.,;"\n\t -<%', max_size=40) | st.binary(max_size=20))
def test_any_file_gives_a_table_or_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    try:
        table = read_table(path, known=known)
        assert all(len(table.numbers(column).values) == len(table) > 0 for column in table.columns)
    except InputError as error:
        assert "noise.csv" in str(error)


def test_a_block_of_statistics_under_the_data_is_left_out(read):
    labels = ["Average (n=2)", "Std. dev.", "RSD (%)", "Mean value", "n"]
    assert_clean(read(CLEAN + "".join(f"{label},2,2,2,2\n" for label in labels)))


@pytest.mark.parametrize("header", ["d (mm)*", "d (mm)ᵃ", "d (mm)(a)", "d [mm] b", "d (mm) mean", "d/(mm)"])
def test_a_mark_or_a_word_does_not_hide_a_unit(header):
    name, unit = split_header(header)
    assert (name.split()[0], unit) == ("d", "mm")


def test_each_column_may_have_its_error_beside_it(read):
    table = read("x (mm),±,y,±\n1,0.1,2,0.2\n")
    assert table.columns == ["x (mm)", "x (mm) ±", "y", "y ±"]
    assert [table.numbers(name).values[0] for name in "xy"] == [1, 2]


@pytest.mark.parametrize("cell", ["<LOD", "b.d.l.", "not detected", "trace"])
def test_an_undetected_value_is_no_gap(read, cell):
    table = read(f"id,x\nA,1\nB,{cell}\n")
    assert_array_equal(table.numbers("x", absent_is_zero=True), [[1, 0], [0, 0]])
    with pytest.raises(InputError, match=r"row 3.*below a limit"):
        table.numbers("x")


def test_a_frame_with_a_level_of_units():
    columns = pd.MultiIndex.from_tuples([("id", "Unnamed: 0_level_1"), ("depth", "mm")])
    assert read_table(pd.DataFrame([["A", 1]], columns=columns)).columns == ["id", "depth (mm)"]


def test_what_is_no_table_is_named():
    with pytest.raises(InputError, match="of type dict"):
        read_table({"x": 1})


def test_rows_named_like_statistics_are_cases_if_there_are_no_others(read):
    assert_array_equal(read("case,x\nmin,1\nmean,2\nmax,3\n").numbers("x").values, [1, 2, 3])


def test_spaces_between_thousands_beside_decimal_commas(tmp_path):
    (path := tmp_path / "french.csv").write_text("verre;viscosité\nA;78,91\nB;1\u00a0648,7\n", encoding="utf-8")
    assert read_table(path).numbers("viscosité").values.tolist() == [78.91, 1648.7]


def test_a_number_in_brackets_is_no_unit_and_its_row_stays(tmp_path):
    (path := tmp_path / "terms.csv").write_text("term,value\nA,(2.5)\nB,580\nC,[-12]\nD,9\n", encoding="utf-8")
    table = read_table(path)
    assert (table.columns, len(table)) == (["term", "value"], 4)
    with pytest.raises(InputError, match=r"row 2.*is not a number"):
        table.numbers("value")


@pytest.mark.parametrize("numbers", ["(1),(2),(3),(4),(5)", "1,2,3,4,5"])
def test_a_row_that_numbers_the_columns_is_left_out_and_listed(numbers, tmp_path):
    (tmp_path / "t.csv").write_text(f"SiO2,B2O3,Na2O,CaO,Tg\n{numbers}\n7,8,9,6,5\n1,2,3,4,5\n")
    table = read_table(tmp_path / "t.csv")
    assert table.numbers("B2O3").values.tolist() == [8, 2]
    assert [(edit.action, edit.row) for edit in table.edits] == [("left out", 2)]
