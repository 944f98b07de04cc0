from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nearfield import InputError
from nearfield.model.reader import ColumnReader
from nearfield.models.features import Feature, FeatureSpace
from nearfield.tables import read_table
from nearfield.tables.answers import with_results

FAULTS = Path(__file__).parents[1] / "faults" / "tables"


def test_a_column_of_units_is_converted_and_comes_back_as_typed():
    table = read_table(FAULTS / "unit_column.csv")
    assert_allclose(table.numbers("PCT (g/L)").values, pd.read_csv(FAULTS / "glasses.csv")["PCT (g/L)"])
    assert (2, "1365 mg/L converted to 1.365 g/L") in [(edit.row, edit.reason) for edit in table.edits]
    echoed = with_results(table, pd.DataFrame(index=range(30)), None, [])
    assert (float(echoed["PCT"][0]), echoed["unit"][0]) == (1365, "mg/L")


@pytest.mark.parametrize(
    "text",
    [
        "id,time,Units\nA,2,d\nB,12,h\nC,>7,d\n",
        "id,UOM,time\nA,d,2\nB,hours,12\nC,d,>7\n",
        "time,y,time_unit\n2,1,d\n12,5,h\n>7,3,Days\n",
        "time,SD,unit\n2,0.1,d\n12,1,h\n>7,,d\n",
        "id,time (d)\n,days\nA,2\nB,0.5\nC,>7\n",
        "time,by,unit\n2,Ann,[d]\n12,Bo,[h]\n>7,Ann,[d]\n",
        "id,time\nA,2 d\nB,12 h\nC,>7 d\n",
        "id,time (d)\nA,2\nB,720min\nC,>7\n",
        "Leaching tests (time in d)\nid,time\nA,2\nB,0.5\nC,>7\n",
        "id,time\nA,2\nB,0.5\nC,>7\n\nNote: Time is given in d.\n",
        ",Duration (d),,Result\nid,time,pause,y\nA,2,1,1\nB,0.5,1,2\nC,>7,1,4\n",
        "id,time (d)\nA,2\n,days\nB,0.5\nC,>7\n",
    ],
)
def test_a_unit_is_read_wherever_it_stands(read, text):
    assert_allclose(read(text).numbers("time (d)"), [[2, 0.5, 7], [0, 0, 1]])
    assert "time (d)" in read(text).columns


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x,unit\nA,2,g/L\nB,3,g/m2\nC,1,g/L\n", "row 3.*cannot be converted"),
        ("id,x,unit\nA,2,g/L\nB,3,\n", "row 3.*has no unit"),
        ("id,x,unit\nA,2,g/L\nB,3,gpl\n", "row 3.*not a known unit"),
        ("id,x (g/L),unit\nA,2,g/L\nB,3,mg/L\n", "row 3.*by its header"),
        ("id,x (g/L)\nA,2%\nB,3%\n", "row 2.*has a % sign"),
        ("id,x (g/L),comment\nA,2,\nB,3000,x in mg/L\n", "row 3.*note gives it in mg/L"),
        ("id,x (g/L),y\nA,2,1\nBelow in mg/L,,\nB,3000,1\n", "row 3.*note gives it in mg/L"),
        ("x in mg/L\nid,x (g/L)\nA,2\nB,3\n", "note gives it in mg/L"),
        ("id,x (g/L),y\nA,2,1\nSeries 2: x in mg/L,,\nB,3000,1\n", "row 3.*note gives it in mg/L"),
        ("id,x (g/L)\nA,2\n,mg/L\nB,3000\n", "row 3.*note gives it in mg/L"),
        ("x,T,unit\n" + "1.1,20,g/L\n1200,40,mg/L\n1.3,40,g/L\n900,20,mg/L\n" * 2, "may be in the units"),
    ],
)
def test_units_that_disagree_stop(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).numbers("x")


@pytest.mark.parametrize("cells", [("A", "B"), ("C", "D"), ("upper", "lower"), ("1C", "2C"), ("wt%", "wt%")])
def test_other_things_are_called_unit_too(read, cells):
    table = read("x,unit\n1,{}\n2,{}\n".format(*cells))
    assert (table.columns, table.edits) == (["x", "unit"], [])


def test_a_garbled_unit_is_named(caplog):
    read_table(FAULTS / "gbk.csv")
    assert '"¡æ" is not a known unit' in caplog.text and "UTF-8" in caplog.text


def features_of(fitted, given, value):
    return ColumnReader(FeatureSpace([fitted])).read(read_table(pd.DataFrame({given: [value]}))).X[0, 0]


def test_a_model_takes_its_features_in_other_units():
    assert features_of(Feature("stirring (rpm)"), "stirring (min-1)", 300) == pytest.approx(300)
    assert features_of(Feature("time (d)"), "TIME (H)", 12) == pytest.approx(0.5)
    assert features_of(Feature("w/b"), "w/b (-)", 0.4) == 0.4
    assert features_of(Feature("age", "category", levels=["28 d", "7 d"]), "age", "7 d") == 1


@pytest.mark.parametrize(
    ("fitted", "given", "value"), [("time", "time (h)", 24), ("time", "time", "24 h"), ("slag (wt%)", "slag (vol%)", 9)]
)
def test_a_model_refuses_a_unit_that_it_cannot_convert(fitted, given, value):
    with pytest.raises(InputError, match=r"no unit|counts volume"):
        features_of(Feature(fitted), given, value)
