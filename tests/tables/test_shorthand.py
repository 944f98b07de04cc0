import pandas as pd
import pytest

from nearfield import InputError
from nearfield.tables import read_table


def test_a_ditto_mark_repeats_the_cell_above():
    table = read_table(pd.DataFrame({"lab": ["A", '"', "ibid.", "B"], "T": [90, "〃", 40, 70], "y": [1, 2, 3, 5]}))
    assert table.text("lab").tolist() == ["A", "A", "A", "B"]
    assert table.numbers("T").values.tolist() == [90, 90, 40, 70]


@pytest.mark.parametrize("order", [["depth", "flag"], ["flag", "depth"], ["days", "depth sign", "depth"]])
def test_signs_in_a_column_of_their_own_make_bounds(order):
    signs = ["<", "", "=", "≥"]
    frame = pd.DataFrame({"days": 24, "depth": [0.5, 20, 31, 1200], "flag": signs, "depth sign": signs})
    values, censoring = read_table(frame[order]).numbers("depth")
    assert (values.tolist(), censoring.tolist()) == ([0.5, 20, 31, 1200], [-1, 0, 0, 1])


def test_signs_between_two_columns_of_numbers_stop_either():
    table = read_table(pd.DataFrame({"days": [7, 24, 24], "flag": ["", ">", ""], "depth": [5, 1200, 40]}))
    with pytest.raises(InputError, match='as in "depth sign"'):
        table.numbers("depth")
