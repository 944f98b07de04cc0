import json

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
