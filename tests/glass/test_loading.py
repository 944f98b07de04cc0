import numpy as np
import pandas as pd
import pytest

from nearfield import InputError
from nearfield.materials.glass.dataset import load_glasses
from nearfield.materials.glass.settings import GlassSettings
from nearfield.materials.glass.simulation import simulate_vht_with_truth
from nearfield.tables import read_table


def load(frame, **settings):
    return load_glasses(read_table(frame), GlassSettings(**{"depth": "depth", "days": "days", **settings}))


def coupons(**columns):
    soda = np.arange(10.0, 26.0)
    return pd.DataFrame({"SiO2 (wt%)": 100 - soda, "Na2O (wt%)": soda, "depth": 10 * soda, "days": 24} | columns)


def test_depths_and_bounds_become_ln_rates():
    data = load(coupons(depth=["453", ">1200", "0", "", *["50"] * 12]))
    np.testing.assert_allclose(np.exp(data.y[:3]), [50.02, 132.5, 5.52], rtol=1e-3)
    assert data.censoring[:4].tolist() == [0, 1, -1, 0]
    assert data.log()[["row", "action"]].to_numpy().tolist() == [[4, "changed"], [5, "skipped"]]


def test_the_screens_find_the_planted_outliers_and_only_the_paper_drops_them():
    simulated = simulate_vht_with_truth(0)
    planted = {row for row, kind in enumerate(simulated.outliers, 2) if "extreme" in kind or "short" in kind}
    kept, screened = load(simulated.table), load(simulated.table, paper=True)
    dropped = set(kept.rows) - set(screened.rows)
    assert len(kept) == 654
    assert len(planted) == 14
    assert planted <= dropped
    assert len(dropped - planted) <= 6
    assert dropped == set(kept.log().query("action == 'flagged'")["row"])


def test_a_quenched_glass_is_no_replicate_of_a_canister_cooled_one():
    series = {"quenched": 0.0, "Quenched": 3.17, "CCC": 40.0}
    data = load(pd.concat([coupons(cooling=x).eval(f"depth = depth + {more}") for x, more in series.items()]))
    assert data.replicates[0] == data.replicates[16] != data.replicates[32]
    assert "`conditions`" in data.warnings[0]


def test_the_slope_leaves_out_the_initial_days():
    series = pd.concat(
        [coupons(days=days, depth=depth + np.arange(16) * days) for days, depth in [(3, 1), (10, 40), (20, 140)]]
    )
    data = load(series, slope_after=5)
    np.testing.assert_allclose(np.exp(data.y), 2.65 * (10 + np.arange(16)))


def test_an_oxide_without_a_column_is_absent_only_if_the_rest_add_up():
    reader = load(coupons(**{"SiO2 (wt%)": 88 - np.arange(16.0), "CaO (wt%)": 2})).reader
    assert reader.read(read_table(pd.DataFrame({"SiO2": [80], "Na2O": [20]})), "wt").X[0, 0] == 0
    with pytest.raises(InputError, match="no column for CaO"):
        reader.read(read_table(pd.DataFrame({"SiO2": [80], "Na2O": [18]})), "wt")


def test_assumed_units_and_short_totals_are_announced():
    assert load(coupons()).warnings == ['"depth" states no unit, and is read as µm.']
    short = coupons(**{"SiO2 (wt%)": 87 - np.arange(16.0)}).rename(columns={"depth": "depth (mm)*"})
    data = load(short)
    assert ["sum to 97%" in warning for warning in data.warnings] == [True]
    assert np.exp(data.y[0]) == pytest.approx(100_000 * 2.65 / 24)


def test_a_reference_number_per_sample_is_no_source():
    numbered = coupons(Ref=np.arange(16))
    assert load(numbered).sources is None
    assert "`group`" in load(numbered).warnings[0]
    assert len(set(load(numbered, group="Ref").sources)) == 16


def test_a_source_is_one_however_it_is_typed():
    data = load(coupons(**{"Author, year": ["Müller", "Mu\u0308ller.", "Li", ""] * 4}))
    assert data.sources[:4].tolist() == [1, 1, 0, -1]
    assert "empty in 4 of 16 rows" in data.warnings[0]


def test_a_condition_keeps_its_unit_at_prediction():
    reader = load(coupons(**{"RH (%)": np.arange(16) + 80}), conditions="RH").reader
    assert reader.read(read_table(coupons(RH="85%"))).X[0, -1] == pytest.approx(85)
    with pytest.raises(InputError, match=r'column "RH \(K\)"'):
        reader.read(read_table(coupons(**{"RH (K)": 85})))
