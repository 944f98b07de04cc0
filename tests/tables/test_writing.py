import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from nearfield import InputError
from nearfield.tables import read_table, write_csv, write_table
from nearfield.tables.answers import with_results


def written(frame):
    stream = io.StringIO()
    write_csv(frame, stream)
    return stream.getvalue()


def test_formulas_stay_text_and_numbers_stay_numbers():
    texts = ["=1+1", "@SUM(A1)", "-A1", "+1+1", " =1", "-2.5", "<0.01", "-", "<script>"]
    rows = list(csv.reader(io.StringIO(written(pd.DataFrame({"=h": texts, "x": -1.5})))))
    assert [row[0] for row in rows] == ["'=h", *("'" + text for text in texts[:5]), *texts[5:]]
    assert rows[1][1] == "-1.5"


def test_a_file_is_echoed_as_typed(tmp_path):
    text = "id,well,batch,x,n\n007,1E5,1.10,12.50,3\n008,2E3,1.1,n.d.,\n"
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    assert written(read_table(tmp_path / "t.csv").cells) == text


# Alone in a cell, these are ditto marks or the sign of a bound.
TEXTS = st.text("=+-@'\",;\n\t aé<").filter(lambda text: text not in ('"', "''", "<", "<="))


@given(st.lists(st.tuples(TEXTS, st.floats(allow_infinity=False)), min_size=1, max_size=8))
def test_what_is_written_is_read_back(tmp_path_factory, rows):
    frame = pd.DataFrame(rows, columns=["=name", "x"]).assign(n=range(len(rows)))
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(read_table(frame).cells, path)
    table = read_table(path)
    assert table.cells["=name"].astype("string").fillna("").tolist() == frame["=name"].tolist()
    assert_array_equal(table.numbers("x").values, frame["x"])


def test_computed_numbers_keep_eight_digits_and_given_ones_all(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n0.123456789012,1.50\n", encoding="utf-8")
    results = pd.DataFrame({"x": [2 / 3], "De": [1e-20 / 3]})
    joined = with_results(read_table(tmp_path / "t.csv"), results, None, [])
    assert written(joined) == "input x,y,x,De\n0.123456789012,1.50,0.66666667,3.3333333e-21\n"
    assert joined["x"][0] == 2 / 3


def test_computed_numbers_of_any_size_are_rounded_as_python_rounds_them():
    rng = np.random.default_rng(0)
    numbers = [*(rng.normal(size=5000) * 10.0 ** rng.integers(-40, 40, 5000)), 0.0, 1e-15, 99999999.9, np.inf, -np.inf]
    write_csv(pd.DataFrame({"x": numbers}), text := io.StringIO())
    assert list(map(float, text.getvalue().split()[1:])) == [float(f"{x:.8g}") for x in numbers]


def test_a_workbook_keeps_text_as_text_and_reads_back_the_same(tmp_path):
    texts = {"=h": ["=1+1", "#REF!"], "id": ["007", "8"], "well": ["1E5", "2E3"], "batch": ["1.1", "1.10"]}
    frame = pd.DataFrame(texts | {"typed": ["12.50", "<0.1"], "x": [1 / 3, None], "ok": [True, False]})
    write_table(frame, tmp_path / "t.xlsx")
    first = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [cell.value for cell in first] == ["=1+1", "007", "1E5", "1.1", 12.5, 0.33333333, True]
    assert "".join(cell.data_type for cell in first) == "ssssnnb"
    table = read_table(tmp_path / "t.xlsx")
    assert {name: table.text(name).tolist() for name in texts} == texts
    assert_array_equal(table.numbers("typed"), [[12.5, 0.1], [0, -1]])


def test_other_workbooks_are_not_written(tmp_path):
    with pytest.raises(InputError, match=r"\.csv or \.xlsx"):
        write_table(pd.DataFrame({"x": [1]}), tmp_path / "t.xls")
