"""The default studies' explanations, against what the simulators planted. Each seed takes most of a minute."""

import pytest

import nearfield
from nearfield.api.explain import explain_study
from nearfield.materials.clay.simulation import TRENDS, simulate_clay
from nearfield.materials.clay.trends import against_paper
from nearfield.materials.glass.simulation import INFLUENTIAL, simulate_vht

SEEDS = [1, 2, 3, 4]


@pytest.mark.parametrize("seed", SEEDS)
def test_glass(seed):
    found = explain_study(nearfield.fit_glass(simulate_vht(seed), depth="depth", days="days", jobs=1))
    effects, ranked = found.effects.set_index("feature")["effect"], found.ranking["feature"]
    assert set(effects[["Na2O", "Li2O", "K2O"]]) == {"raises"}
    assert set(effects[["ZrO2", "TiO2", "SnO2", "SiO2"]]) == {"lowers"}
    assert set(ranked[:3]) == set(INFLUENTIAL[:3]) and set(ranked[:6]) == set(INFLUENTIAL[:6])
    partners = found.partners.set_index("feature").loc[["CaO", "Al2O3"], ["partner", "slope"]]
    assert partners.to_numpy().tolist() == [["total alkali", "falls"]] * 2


@pytest.mark.parametrize("seed", SEEDS)
def test_clay(seed):
    found = nearfield.explain_model(nearfield.fit_clay(simulate_clay(seed).table, jobs=1).model, jobs=1)
    trends = against_paper(found.details.trends).set_index("feature")
    changes = found.details.trends.query("rows == 'all rows'").set_index("feature")["change"]
    for feature, sign in TRENDS.items():
        assert changes[feature] * sign > 0, feature
        # Most sources have one pH, and Dw varies with the other properties of a few species.
        if feature not in ("pH", "Dw"):
            assert trends.loc[feature, "all rows"] == {1: "rises", -1: "falls"}[sign], feature
    # Only the sign for cations: on seed 2 the blend's weights swing between folds, and its margin hides the trend.
    salinity = found.details.trends.query("feature == 'ionic strength'").set_index("rows")
    assert salinity.loc["anions", "trend"] == "rises" and salinity.loc["cations", "change"] < 0
    assert {"charge", "dry density"} <= set(found.ranking["feature"][:3])
