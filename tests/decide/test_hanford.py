"""Formulation with a sulfate limit, against the linear programme that linear models make of it."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.stats import norm

import nearfield

OXIDES = ["SiO2", "B2O3", "Na2O", "CaO", "SO3"]
WASTE = {"Na2O": 90.0, "SiO2": 4.0, "SO3": 6.0}
SOLUBILITY, MELT = np.array([-1.0, 3, 2, 6, 0]), np.array([6.0, -4, -5, -2, 0])
Z = norm.ppf(0.9)


@pytest.fixture
def problem(publish):
    solubility = publish(
        dict(zip(OXIDES, SOLUBILITY, strict=True)), "solubility", unit="wt%", rmse=0.05, reference="R-1"
    )
    melt = publish(dict(zip(OXIDES, MELT, strict=True)), "melt", rmse=0.1)
    return {
        "waste": WASTE,
        "additives": {oxide: oxide for oxide in ["SiO2", "B2O3", "CaO"]},
        "bounds": {"B2O3": {"max": 14}, "CaO": {"max": 10}},
        "limits": [{"model": solubility, "min": "SO3"}, {"model": melt, "min": 1.0}],
        "weigh_to": "0.001 g",
    }


def programme(kept=1.0, boron=14.0, lime=10.0, melt=1.0, allowance=0.0):
    """The unknowns are the grams of waste, SiO2, B2O3 and CaO fed for a gram of glass."""
    glass = np.array([[0.04, 0, 0.9, 0, 0.06 * kept], [1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 1, 0]]).T
    rows = [[6, 0, 0, 0] - SOLUBILITY @ glass, -MELT @ glass, 100 * glass[1], 100 * glass[3]]
    ends = [allowance - 0.05 * Z, -melt - 0.1 * Z, boron, lime]
    fed = linprog([-1, 0, 0, 0], rows, ends, [glass.sum(axis=0)], [1]).x
    fed = np.full(4, np.nan) if fed is None else fed
    return 100 * fed[0] * glass[:, 0].sum(), 100 * glass @ fed


@pytest.mark.parametrize("kept", [1.0, 0.7])
def test_sulfate_as_fed_sets_the_loading(problem, kept):
    problem |= {"retention": {"so3": kept}}
    result, (loading, glass) = nearfield.formulate(problem), programme(kept)
    assert 100 * result.recipe.loading == pytest.approx(loading, abs=1e-3)
    assert result.recipe.glass[OXIDES].tolist() == pytest.approx(glass, abs=5e-3)
    assert "solubility at least SO3" in result.recipe.binding
    assert nearfield.qualify(problem, result.glasses).table["verdict"].tolist() == ["pass"]


def test_gains_and_curves_are_those_of_the_programme(problem):
    result, base = nearfield.formulate(problem, curve=["B2O3 max=8:16", "solub"]), programme()[0]
    gains = result.gains.set_index("constraint")
    for name, moved, eased, removed in [
        ("B2O3 at most 14 wt%", "15", {"boron": 15}, {"boron": 100}),
        ("CaO at most 10 wt%", "11", {"lime": 11}, {"lime": 100}),
        ("solubility at least SO3", "SO3 - 0.05", {"allowance": 0.05}, {"allowance": 100}),
    ]:
        assert gains.loc[name, "relaxed to"] == moved
        assert gains.loc[name].iloc[1:].tolist() == pytest.approx(
            [programme(**x)[0] - base for x in (eased, removed)], abs=2e-3
        )
    boron, sulfate = result.limit_curves
    assert boron.iloc[:, 0].tolist() == list(range(8, 17))
    assert boron["loading (wt%)"].tolist() == pytest.approx(
        [programme(boron=x)[0] for x in range(8, 17)], abs=2e-3, nan_ok=True
    )
    assert sulfate["loading (wt%)"].tolist() == pytest.approx(
        [programme(allowance=-x)[0] for x in sulfate.iloc[:, 0]], abs=2e-3, nan_ok=True
    )
    assert result.tables["models"]["reference"][0] == "R-1"
    assert result.tables["materials"]["as stated"][0] == "Na2O 90, SiO2 4, SO3 6"


def test_bounds_may_be_by_mole(problem):
    recipe = nearfield.formulate(
        problem | {"basis": "mol", "limits": [], "bounds": {"Na2O": {"max": 20}, "B2O3": {"max": 0}}}
    ).recipe
    moles = recipe.glass / pd.Series({"SiO2": 60.084, "Na2O": 61.979, "CaO": 56.077, "SO3": 80.063})
    assert moles["Na2O"] / moles.sum() == pytest.approx(0.2, abs=1e-4)


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        ({"retention": {"SO3": 85}}, {}, "0.85"),
        ({"retention": {"SO3": 0}}, {}, "above 0"),
        ({"retention": {"S03": 0.5}}, {}, "Did you mean SO3"),
        ({}, {"curve": "liquidus"}, "is none of"),
        ({}, {"curve": "max"}, "could mean"),
        ({}, {"sheet": "tanks"}, "none is given"),
    ],
)
def test_what_cannot_be_used_stops(problem, keys, options, message):
    with pytest.raises(nearfield.InputError, match=message):
        nearfield.formulate(problem | keys, **options)


def test_a_batch_of_pure_chemicals_by_hand():
    sheet = nearfield.batch_sheet("SiO2=60,B2O3=19,Na2O=20,SO3=1", mass="0.2 kg", basis="wt").table.set_index(
        "material"
    )
    sulfate = 2 * 142.04 / 80.06
    expected = {"SiO2": 120, "H3BO3": 38 * 123.66 / 69.62, "Na2CO3": (42 - sulfate) * 105.99 / 61.98, "Na2SO4": sulfate}
    assert sheet["mass (g)"].to_dict() == pytest.approx(expected | {"total": sum(expected.values())}, abs=0.02)
    assert sheet["in the glass (g)"]["total"] == pytest.approx(200, abs=0.02)
    by_mole = nearfield.batch_sheet({"SiO2 (mol%)": 75, "Na2O (mol%)": 25}).table["mass (g)"]
    assert by_mole[1] / by_mole[0] == pytest.approx(105.99 / (3 * 60.084), rel=1e-4)


def test_a_batch_from_assays_allows_for_losses_and_says_what_it_cannot_make():
    stock = {"additives": {"sand": {"SiO2": 98, "LOI": 2}, "borax": "Na2B4O7·10H2O", "soda": "Na2CO3"}}
    glass = {"SiO2": 60, "B2O3": 20, "Na2O": 20}
    masses = nearfield.batch_sheet(glass, stock | {"retention": {"B2O3": 0.9}}, basis="wt").table.set_index("material")
    assert masses["mass (g)"][["sand", "borax"]].tolist() == pytest.approx([600 / 0.98, 200 / 0.9 / 0.36510], abs=0.05)
    for changes, message in [
        ({"Na2O": 15, "CaO": 5}, "no material supplies CaO"),
        ({"Na2O": 2, "B2O3": 38}, "closest batch"),
    ]:
        with pytest.raises(nearfield.InputError, match=message):
            nearfield.batch_sheet(glass | changes, stock, basis="wt")


def test_sulfate_comes_as_the_sodium_salt_beside_potassium():
    table = nearfield.batch_sheet("SiO2=60,Na2O=20,B2O3=10,CaO=4,K2O=5,SO3=1", basis="wt").table
    assert set(table["material"]) == {"SiO2", "Na2CO3", "H3BO3", "CaCO3", "K2CO3", "Na2SO4", "total"}


@pytest.mark.parametrize("waste", [{"Na": "5 M", "NO3": "3 M"}, {"Na": "114949 mg/L"}])
def test_a_liquid_waste_is_also_given_in_litres(waste):
    """A litre holds 2.5 mol of Na2O, which is 154.95 g."""
    problem = {"waste": waste, "additives": {"sand": "SiO2"}, "bounds": {"Na2O": {"max": 20}}}
    assert nearfield.formulate(problem).table["waste (L)"][0] == pytest.approx(200 / 154.95, rel=1e-3)
