from collections import Counter

import numpy as np
import pytest

from nearfield.materials.glass.composition import convert_basis, read_composition
from nearfield.materials.glass.simulation import (
    INFLUENTIAL,
    OXIDES,
    simulate_vht,
    simulate_vht_with_truth,
    true_ln_rate,
)
from nearfield.materials.glass.vht import read_vht, shorter_test_deeper
from nearfield.tables import read_table


@pytest.mark.parametrize("seed", range(3))
def test_the_table_has_the_papers_shape(seed):
    simulated = simulate_vht_with_truth(seed)
    table = read_table(simulated.table)
    tests, counts = read_vht(table, "depth", "days"), simulated.table["glass"].value_counts()
    assert (len(table), len(counts), (counts > 1).sum()) == (654, 595, 44)
    assert Counter(simulated.outliers) == {
        "": 639,
        "extreme composition": 13,
        "gross misfit": 1,
        "shorter test deeper": 1,
    }
    assert (tests.censoring > 0).any() and (tests.days == 7).any()
    flagged = shorter_test_deeper(table.text("glass"), tests.days, tests.depth, tests.censoring)
    assert simulated.outliers[flagged].tolist() == ["shorter test deeper"]
    residuals = np.log(tests.rate) - true_ln_rate(read_composition(table, None).fractions)
    assert residuals[simulated.outliers == ""].std() == pytest.approx(0.9, abs=0.08)


def test_the_seed_fixes_the_table():
    assert simulate_vht(1).equals(simulate_vht(1))
    assert not simulate_vht(1).equals(simulate_vht(2))


def trace(centre, oxide, low, high):
    """The rise in ln rate as one oxide's mole fraction goes from low to high, and the others rescale."""
    position = INFLUENTIAL.index(oxide)
    ends = np.outer([1 - low, 1 - high], centre / (centre.sum() - centre[position]))
    ends[:, position] = low, high
    return np.diff(true_ln_rate(convert_basis(ends, INFLUENTIAL, "mol", "wt"), INFLUENTIAL))[0]


def test_effects_are_those_that_the_paper_reports():
    mass = read_composition(read_table(simulate_vht(0)), None).fractions
    moles = convert_basis(mass[:, [OXIDES.index(oxide) for oxide in INFLUENTIAL]], INFLUENTIAL, "wt", "mol")
    centre = np.median(moles, axis=0)
    rise = {oxide: trace(centre, oxide, *np.percentile(moles[:, i], [15, 85])) for i, oxide in enumerate(INFLUENTIAL)}
    assert rise["Na2O"] > rise["Li2O"] > rise["K2O"] > 1
    assert rise["ZrO2"] < rise["TiO2"] < rise["SnO2"] < rise["SiO2"] < -0.5
    assert abs(rise["B2O3"]) < 0.3
    assert trace(centre, "Na2O", 0.22, 0.26) > 1.3 * trace(centre, "Na2O", 0.14, 0.18)
    lean, rich = (centre * np.where(np.array(INFLUENTIAL) == "Na2O", factor, 1) for factor in (0.6, 1.4))
    for oxide in ("CaO", "Al2O3"):
        assert trace(lean, oxide, 0.04, 0.07) > 0 > trace(rich, oxide, 0.04, 0.07)
