from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.materials.glass.composition import convert_basis
from nearfield.materials.glass.knowledge.components import COMPONENTS, counted_as
from nearfield.materials.glass.knowledge.index import GlassSearch, shipped_index

# In wt%: a soda-lime glass, and one like the French reference waste glass, whose values SciGlass holds.
SODA_LIME = {"SiO2": 67.55, "Al2O3": 2.1, "CaO": 8.5, "Na2O": 8.05, "K2O": 9.3, "ZnO": 3.6, "TiO2": 0.4, "Others": 0.5}
WASTE = {"SiO2": 45.5, "B2O3": 14, "Na2O": 9.9, "Al2O3": 4.9, "CaO": 4, "Li2O": 2, "ZnO": 2.5, "ZrO2": 2.7}
WASTE |= {"Fe2O3": 2.9, "NiO": 0.7, "Cr2O3": 0.5, "P2O5": 0.3, "MoO3": 1.7, "Cs2O": 1.4, "Nd2O3": 1.6, "La2O3": 0.9}
WASTE |= {"Ce2O3": 0.9, "Pr2O3": 0.4, "BaO": 0.6, "MnO2": 0.7, "U3O8": 0.5, "PuO2": 0.3, "RuO2": 0.4, "Others": 0.7}


def predict(name, glass, basis="wt", **conditions):
    return nearfield.predict(f"sciglass:{name}", pd.DataFrame([glass | conditions]), basis=basis).iloc[0]


@pytest.mark.parametrize(
    ("name", "glass", "conditions", "measured", "tolerance"),
    [
        ("softening", SODA_LIME, {}, 731, 0.03),
        ("viscosity", SODA_LIME, {"temperature": 1205}, 100, 0.4),
        ("density", WASTE, {}, 2.75, 0.02),
        ("viscosity", WASTE, {"T_K": 1373.15}, 9, 0.4),
        ("tg", WASTE, {}, 502, 0.04),
        ("viscosity", WASTE, {"temperature (K)": 1373.15}, 9, 0.4),
        ("expansion", WASTE, {}, 8.5, 0.1),
    ],
)
def test_well_known_glasses_get_their_values_in_the_stated_units(name, glass, conditions, measured, tolerance):
    found = predict(name, glass, **conditions)
    assert found["predicted"] == pytest.approx(measured, rel=tolerance)
    assert found["lower"] < measured < found["upper"] and found["in_domain"]


def test_a_warmer_melt_flows_and_conducts_better():
    melts = pd.DataFrame([WASTE | {"temperature": celsius} for celsius in range(800, 1401, 50)])
    assert nearfield.predict("sciglass:viscosity", melts, basis="wt")["predicted"].is_monotonic_decreasing
    assert nearfield.predict("sciglass:conductivity", melts, basis="wt")["predicted"].is_monotonic_increasing


def test_the_basis_changes_nothing():
    moles = dict(zip(WASTE, 100 * convert_basis(list(WASTE.values()), list(WASTE), "wt", "mol"), strict=True))
    assert predict("tg", moles, "mol")["predicted"] == pytest.approx(predict("tg", WASTE)["predicted"], rel=1e-9)


def test_other_valences_keep_their_atoms():
    assert counted_as("MnO2") == {"MnO": pytest.approx(70.937 / 86.937, rel=1e-4)}
    assert counted_as("U3O8") == {"UO2": pytest.approx(3 * 270.03 / 842.08, rel=1e-4)}
    assert counted_as("NaCl") == {"Na2O": pytest.approx(0.5303, rel=1e-3), "Cl": pytest.approx(0.6066, rel=1e-3)}


@pytest.mark.parametrize(
    ("glass", "celsius", "reason"),
    [
        ({"P2O5": 60, "Fe2O3": 40}, 1100, "SiO2 + B2O3|far from"),
        (SODA_LIME, 2500, "temperature"),
        (SODA_LIME, 410, "solid"),
        ({"SiO2": 50, "Na2O": 20, "Others": 30}, 1100, "Others"),
    ],
)
def test_the_domain_says_what_is_outside(glass, celsius, reason):
    found = predict("viscosity", glass, temperature=celsius)
    assert not found["in_domain"] and any(text in found["note"] for text in reason.split("|"))


def test_properties_agree_with_predict_and_account_for_each_minor_component():
    table = pd.DataFrame([WASTE | {"T (K)": 1373.15}, SODA_LIME | {"T (K)": 1500}]).fillna(0)
    found = nearfield.properties(table, basis="wt", closest=2)
    alone = predict("viscosity", WASTE, temperature=1100)
    for column in ("predicted", "lower", "upper"):
        assert found[f"viscosity (Pa s) {column}"][0] == pytest.approx(alone[column], rel=1e-6)
    assert found["density (g/cm³) closest"][0].startswith("Ji Hui 2005: 2.75 g/cm³")
    assert (alone["nearest_name"], alone["nearest_value"]) == ("Ji Hui 2005, at 1100 °C", pytest.approx(9, rel=0.01))
    assert found["Tg (°C) closest"][1].count("differs by") == 2
    told = " ".join(notice.text for notice in found.attrs["notices"])
    assert all(text in told for text in ["MnO2 as MnO", "PuO2 as ThO2", "RuO2 and Others as an average"])


def test_a_formulation_predicts_what_predict_does():
    limit = {"model": "sciglass:viscosity", "max": 20, "conditions": {"temperature": 1150}}
    waste = {"Fe2O3": 25, "Al2O3": 45, "MnO2": 12, "ZrO2": 12, "RuO2": 1, "U3O8": 5}
    bounds = {"SiO2": {"min": 40}, "B2O3": {"max": 16}, "Na2O": {"max": 20}}
    additives = {oxide: {oxide: 100} for oxide in ("SiO2", "B2O3", "Na2O")}
    found = nearfield.formulate({"waste": waste, "additives": additives, "bounds": bounds, "limits": [limit]})
    again = nearfield.predict("sciglass:viscosity", found.tables["glasses"].assign(temperature=1150), level=0.8)
    assert again["predicted"][0] == pytest.approx(found.tables["limits"]["predicted"][0], rel=1e-4)
    assert again["upper"][0] == pytest.approx(20, rel=0.01)


def test_the_search_finds_what_a_plain_comparison_does():
    known, glasses = np.split(np.random.default_rng(0).dirichlet(np.ones(5), 500), [300])
    distances = np.linalg.norm(glasses[:, None] - known, axis=2)
    assert (GlassSearch(known.T.astype(np.float32)).nearest(glasses, 3) == distances.argsort(axis=1)[:, :3]).all()


def test_no_reserved_source_is_shipped():
    reserved = np.loadtxt(Path(__file__).parents[2] / "training" / "reserved_sources.txt")
    assert len(reserved) > 1000 and not np.isin(shipped_index().codes, reserved).any()


def test_a_published_glass_is_unfamiliar_only_to_networks_that_missed_it():
    index = shipped_index()
    glasses = np.flatnonzero(index.seen[:, -1])[::4000]
    unfamiliar = index.unfamiliar_networks(index.by_component.T[glasses], np.ones(len(COMPONENTS), bool))
    assert unfamiliar.any(axis=1).all() and not (unfamiliar & index.seen[glasses]).any()
