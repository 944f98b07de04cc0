import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nearfield import InputError
from nearfield.materials.glass.vht import alteration_rate, depth_slopes, read_vht, shorter_test_deeper
from nearfield.tables import read_table


def test_the_papers_largest_rate():
    assert np.log(alteration_rate(13848, 24)) == pytest.approx(7.33, abs=0.005)


@pytest.mark.parametrize(("depth", "time"), [("depth (mm)", "time (h)"), ("depth_mm", "hours")])
def test_units_bounds_and_zero_depth(depth, time):
    table = read_table(pd.DataFrame({depth: ["0.24", ">1.2", "0", "0.012", ""], time: [576, 144, 576, 576, None]}))
    tests = read_vht(table, depth, time, 2.5)
    assert_allclose(tests.rate, [25, 500, 1.25, 1.25, np.nan])
    assert_array_equal(tests.censoring, [0, 1, -1, 0, 0])
    assert tests.notes == [(2, "zero depth taken as <12 µm")]


@pytest.mark.parametrize(
    ("columns", "density", "message"),
    [
        ({"depth": [5, -1], "days": 24}, 2.65, "row 3.*negative"),
        ({"depth": [5, 6], "days": [24, 0]}, 2.65, 'row 3, column "days"'),
        ({"depth": [5, 6], "days": [24, None]}, 2.65, 'row 3, column "days"'),
        ({"depth (g)": [5], "days": 24}, 2.65, "cannot be converted"),
        ({"depth": [0], "days": 24}, 2.65, "no depth above zero"),
        ({"depth": [5], "days": 24}, 2650, "g/cm³"),
    ],
)
def test_bad_tests(columns, density, message):
    with pytest.raises(InputError, match=message):
        read_vht(read_table(pd.DataFrame(columns)), "depth", "days", density)


@pytest.mark.parametrize(
    ("days", "depth", "censoring", "flagged"),
    [
        ([7, 24], [90, 50], [0, 0], [0]),
        ([7, 24], [50, 90], [0, 0], []),
        ([7, 24], [90, 50], [0, 1], []),
        ([7, 24], [90, 50], [-1, 0], []),
        ([7, 24], [90, 50], [1, -1], [0]),
        ([7, 24, 24], [90, 50, 200], [0, 0, 0], []),
        ([3, 7, 14, 24], [30, 70, 140, 20], [0, 0, 0, 0], [3]),
    ],
)
def test_shorter_test_deeper(days, depth, censoring, flagged):
    another_glass = ([*[0] * len(days), 1], [*days, 48], [*depth, 1.0], [*censoring, 0])
    assert np.flatnonzero(shorter_test_deeper(*map(np.array, another_glass))).tolist() == flagged


def test_the_slope_skips_initial_days_and_bounds():
    glass, days = np.array([0, 0, 0, 0, 1]), np.array([2.0, 10, 20, 30, 24])
    slopes = depth_slopes(glass, days, np.array([1.0, 50, 150, 160, 9]), np.array([0, 0, 0, 1, 0]), initial_days=3)
    assert_allclose(slopes, [10, 10, 10, 10, np.nan])
