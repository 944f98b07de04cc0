import json

import numpy as np
import pandas as pd
import pytest

from nearfield import diffusivity


def test_json_holds_a_published_value(cli):
    options = ["--dry-density", 1600, "--clay", "GMZ", "--ionic-strength", 1, "--temperature", 12, "--json"]
    answer = json.loads(cli("diffusivity", "Re(VII)", *options).out)
    assert answer["De"]["lower"] < 6.1e-11 < answer["De"]["upper"] < 100 * answer["De"]["lower"]
    assert answer["alpha"]["value"] == pytest.approx(0.38, abs=0.05)
    assert answer["cautions"] == []


def test_defaults_are_printed_and_given_values_are_not(cli):
    out = cli("diffusivity", "HTO", "--dry-density", 1600, "--temperature", 30).out
    for default in ["clay = MX-80", "montmorillonite = 0.8", "cation = Na", "grain density", "ionic strength = 0.1"]:
        assert default in out
    assert "temperature" not in out


def test_it_says_where_no_published_value_backs_it(cli):
    outcome = cli("diffusivity", "137Cs", "--dry-density", 800)
    assert "cations" in outcome.err
    assert "outside 1200 to 2000" in outcome.err
    assert "De is above Dw" in cli("diffusivity", "Sr", "--dry-density", 1600).err
    assert "not predicted" in outcome.out


def test_given_properties_replace_the_clays():
    own = diffusivity("I-", 1500, montmorillonite=0.92, cation="Ca2+", grain_density=2700)
    named = diffusivity("I-", 1500, clay="FEBEX")
    assert own.De.value == named.De.value
    assert own.De.upper > 2 * named.De.upper
    assert diffusivity("I-", 1500, clay="FEBEX", cation="Na").De.value < own.De.value


def test_the_band_is_wider_where_the_model_leans_on_theory():
    def width(species, **options):
        De = diffusivity(species, 1800, **options).De
        return De.upper / De.lower

    assert width("HTO", level=0.5) < width("HTO") < width("Cl-", clay="GMZ") < width("Cl-")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dry-density", 1.6], "looks like g/cm³"),
        (["--dry-density", "1800:1200"], "from:to"),
        (["--dry-density", 1600, "--Kd", "1,2"], "2 values, for 1"),
        (["--dry-density", "nan"], "cannot be nan"),
        (["--dry-density", 2300, "--grain-density", 2200], "no pores"),
        (["--dry-density", 1600, "--temperature", 298], "looks like K"),
        (["--dry-density", 1600, "--montmorillonite", 75], "looks like %"),
        (["--dry-density", 1600, "--ionic-strength", -1], "cannot be -1"),
        (["--dry-density", 1600, "--clay", "granite"], "not a known clay"),
        (["--dry-density", 1600, "--cation", "Xe"], "Na, K, Ca"),
        (["--dry-density", 1600, "--level", 90], "give 0.9"),
    ],
)
def test_bad_input(cli, options, message):
    outcome = cli("diffusivity", "Cl-", *options)
    assert outcome.code == 2
    assert message in outcome.err


def test_the_measured_order_holds_in_kunigel():
    found = diffusivity(["Cs+", "Sm3+", "HTO", "Ni2+", "I-", "CO3 2-"], 1800, clay="Kunigel V1").table["De (m²/s)"]
    assert found.is_monotonic_decreasing


def test_a_charge_of_minus_four_is_excluded_no_more_than_data_backs():
    uranyl, chloride = (diffusivity(name, 1600) for name in ("UO2(CO3)3⁴⁻", "Cl-"))
    assert (uranyl.charge, round(uranyl.molar_mass)) == (-4, 450)
    assert chloride.De.value / 30 < uranyl.De.value < chloride.De.value < uranyl.De.upper
    assert "assumed" in " ".join(uranyl.assumed)


def test_ranges_give_a_table_and_kd_gives_da(cli):
    options = ["--dry-density", "1200:1800:200", "--temperature", "25,60", "--Kd", "0,500 mL/g", "--json"]
    table = pd.DataFrame(json.loads(cli("diffusivity", "HTO", "Cs+", *options).out)["tables"]["diffusivity"])
    assert len(table) == 2 * 4 * 2
    density, Kd = table["dry density (kg/m³)"], (table["species"] == "Cs+") * 0.5
    np.testing.assert_allclose(table["alpha"], 1 - density / 2769 + density * Kd)
    np.testing.assert_allclose(table["Da (m²/s)"], table["De (m²/s)"] / table["alpha"])
    assert table["De (m²/s)"].iloc[-1] == diffusivity("Cs+", 1800, temperature=60).De.value


def test_charge_and_dw_describe_any_other_species():
    own, chloride = diffusivity("fulvic acid", 1600, charge=-1, Dw=2.033e-10), diffusivity("Cl-", 1600)
    assert 10 * own.De.value / chloride.De.value == pytest.approx(1)


def test_a_unit_after_a_range_holds_for_all_of_it():
    table = diffusivity("HTO", "1.2-1.8 g/cm3", ionic_strength="0.5:1000 mmol/kg").table
    assert table.iloc[[0, -1], 1:3].to_numpy().tolist() == [[1200, 0.0005], [1800, 1]]
