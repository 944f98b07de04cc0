from pathlib import Path

import pytest

import nearfield
from nearfield.materials.glass.formulation.chemistry import count_atoms, oxides_from
from nearfield.materials.glass.formulation.ingredients import read_waste

NA2O, SIO2, K2O, CAO, SO3, H2O, CO2 = 61.979, 60.084, 94.196, 56.077, 80.063, 18.015, 44.009
WATER_GLASS = {"Na2O": NA2O / (NA2O + 2.5 * SIO2), "SiO2": 2.5 * SIO2 / (NA2O + 2.5 * SIO2)}
POTASH = {"K2O": K2O / (K2O + CO2 + 1.5 * H2O)}
PLASTER = {"CaO": CAO / (CAO + SO3 + H2O / 2), "SO3": SO3 / (CAO + SO3 + H2O / 2)}
SPELLINGS = [
    (["Na2O·2.5SiO2", "Na2O.2.5SiO2", "Na2O • 2,5 SiO2", "2Na2O*5SiO2", "Na2Si2.5O6", "(Na2O)(SiO2)2.5"], WATER_GLASS),
    (["K2CO3·1.5H2O", "K2CO3.1.5H2O", "K₂CO₃·1½H₂O", "K2CO3·3/2H2O", "K2CO3 x 1.5 H2O", "2K2CO3.3H2O"], POTASH),
    (["CaSO4·0.5H2O", "CaSO4.0.5H2O", "CaSO4·½H2O", "CaSO4 ⋅ 1/2 H2O", "CaSO4-0.5H2O", "CaSO4(H2O)0.5"], PLASTER),
    (["Na2B4O7·10H2O", "Na2B4O7.10H2O", "Na2[B4O5(OH)4]·8H2O"], {"Na2O": 0.1625, "B2O3": 0.3651}),
    (["Al2O3.2SiO2.2H2O", "Al2Si2O5(OH)4"], {"Al2O3": 0.3950, "SiO2": 0.4655}),
    (["Na₂CO₃", "Na2CO3"], {"Na2O": NA2O / (NA2O + CO2)}),
    (["AlO1.5", "Al2O3"], {"Al2O3": 1.0}),
    (["Mg1.8Fe1.2SiO4"], {"MgO": 1.8 * 40.304 / 202.844, "Fe2O3": 0.6 * 159.688 / 202.844, "SiO2": SIO2 / 202.844}),
    (["SO4", "SO4-2", "SO42-", "SO₄²⁻"], {"SO3": 0.8334}),
    (["CaCO3"], {"CaO": 0.5603}),
    (["Al(OH)3"], {"Al2O3": 0.6536}),
    (["Fe"], {"Fe2O3": 1.4297}),
    (["Co"], {"CoO": 1.2715}),
    (["FeO"], {"FeO": 1.0}),
    (["NO3", "NO3-", "CO3"], {}),
]


@pytest.mark.parametrize(("formula", "oxides"), [(text, oxides) for texts, oxides in SPELLINGS for text in texts])
def test_handbook_factors(formula, oxides):
    assert oxides_from(formula) == pytest.approx(oxides, abs=2e-4)


def test_a_decimal_after_oxygen_is_no_hydrate():
    assert count_atoms("YBa2Cu3O6.5") == {"Y": 1, "Ba": 2, "Cu": 3, "O": 6.5}
    assert count_atoms("Ca5(PO4)3(OH)0.5F0.5") == {"Ca": 5, "P": 3, "O": 12.5, "H": 0.5, "F": 0.5}


@pytest.mark.parametrize("formula", ["Al2O3·xH2O", "Na2C03", "H3B03", "Al(OH3", "CaSO4·", "2.5", "quartz", "Na2O+SiO2"])
def test_what_is_not_wholly_a_formula_stops(formula):
    with pytest.raises(nearfield.InputError):
        oxides_from(formula)


def test_a_recipe_with_decimal_formulas_melts_to_its_glass():
    recipe = nearfield.formulate(Path(__file__).parents[1] / "faults" / "recipes" / "decimal_formulas.toml").recipe
    assert recipe.loading == pytest.approx(0.2610, abs=1e-4)
    assert (recipe.batch["in the glass (g)"] <= recipe.batch["mass (g)"] + 1e-9).all()


@pytest.mark.parametrize("parts", [{"Na2O": 20, "Al2O3": 10, "S": 0.5}, {"NaNO3": 20, "Fe": 3}, {"Na": 20, "LOI": 9}])
def test_one_element_does_not_turn_off_the_total(parts):
    with pytest.raises(nearfield.InputError, match="not to 100"):
        read_waste(parts)


def test_elements_count_as_their_oxides():
    assert read_waste({"Na": 37.09, "LOI": 50.0}).oxides == pytest.approx({"Na2O": 0.5}, abs=1e-3)
    analysis = read_waste({"Na": 45.98, "SO4": 96.06, "NO3": 300, "Cl": 0})
    assert analysis.oxides == pytest.approx({"Na2O": NA2O / (NA2O + SO3), "SO3": SO3 / (NA2O + SO3)}, abs=1e-3)
