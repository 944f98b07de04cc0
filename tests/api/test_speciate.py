import json
import sys

import pytest

from nearfield import InputError, speciate
from nearfield.materials.clay.species import find_species


def test_the_edta_complex_dominates_in_the_paper_s_water(cli, tmp_path):
    outcome = cli("speciate", "Eu=1e-3", "EDTA=1 mmol/L", "NaCl=0.6", "--pH", 5.3, "--json", "--out", "out")
    result = json.loads(outcome.out)
    assert result["dominant"] == find_species(result["dominant"]).name == "EuEDTA-"
    assert result["fractions"]["EuEDTA-"] > 0.99
    assert result["crossovers"][-1]["pH"] == pytest.approx(2.0, abs=0.5)
    assert "americium analogues" in outcome.err
    assert (tmp_path / "out" / "figures" / "species.svg").exists()


def test_dilute_carbonate_crosses_over_at_the_textbook_constants():
    result = speciate({"C(IV)": 1e-5}, pH=8.25)
    assert result.dominant == "HCO3-"
    assert [each.pH for each in result.crossovers] == pytest.approx([6.35, 10.33], abs=0.04)
    assert result.fractions.drop(columns="pH").sum(axis=1).to_numpy() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("element", "dominant"), [("Cr", "HCrO4-"), ("Tc(VII)", "TcO4-"), ("Se(+4)", "HSeO3-")])
def test_an_oxidation_state_is_kept_and_its_species_spelled_as_elsewhere(element, dominant):
    result = speciate({element: 1e-4, "NaCl": 0.1}, pH=5.3)
    assert result.dominant == find_species(dominant).name
    assert not any("oversaturated" in warning for warning in result.warnings)
    assert any("is taken as" in warning for warning in result.warnings) == ("(" not in element)


@pytest.mark.parametrize(
    ("state", "dominant", "share"),
    [
        ("Se(-II)", "HSe-", 0.999),
        ("selenide", "HSe-", 0.999),
        ("S(−II)", "HS-", 0.9),
        ("S(2-)", "HS-", 0.9),
        ("S(IV)", "SO3-2", 0.5),
    ],
)
def test_no_species_of_another_oxidation_state_forms(state, dominant, share):
    result = speciate({state: 1e-6, "NaCl": 0.1}, pH=8)
    assert result.at_pH[dominant] > share
    assert not {"Se4-2", "S5-2", "S3O6-2", "S4O6-2"} & set(result.fractions)


def test_the_oxidation_state_that_has_the_complex_is_bound():
    assert "Cit" in speciate({"U(VI)": 1e-9, "citrate": 1e-2, "NaCl": 0.1}, pH=5).dominant


def test_a_constant_in_analogy_to_another_is_named():
    assert "PuO2NO3+ from U" in " ".join(speciate({"Pu(VI)": 1e-9, "N(V)": 1, "Na": 1}, pH=2).warnings)


def test_a_solid_that_would_form_is_named():
    assert any("oversaturated in Eu(OH)3" in warning for warning in speciate({"Eu": 1e-3}, pH=9).warnings)


@pytest.mark.parametrize(
    ("totals", "message"),
    [
        ({"Co": 1e-4, "EDTA": 1e-4}, "no complex of Co with Edta"),
        ({"U(IV)": 1e-9, "citrate": 1e-2, "NaCl": 0.1}, r"no complex of U\(\+4\) with Cit"),
        ({"Eu\nEND": 1e-4}, "not an element or ligand"),
        ({"Tc(V)": 1e-4}, r"Did you mean Tc\(\+4\)"),
        ({"Eu": 1e-4, "NaCl": 6}, "at most 3"),
        ({"Eu": "1 mm"}, "cannot be converted"),
    ],
)
def test_what_the_database_cannot_answer_is_refused(totals, message):
    with pytest.raises(InputError, match=message):
        speciate(totals)


def test_without_phreeqc_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "phreeqc", None)
    with pytest.raises(InputError, match=r"pip install .*speciation"):
        speciate({"Eu": 1e-3})


def test_a_salt_stands_for_its_ions():
    salts = {"NaCl": 0.1, "CaCl2": 0.01, "NaHCO3": "2 mM", "Na2SO4": 0.005, "Mg(NO3)2": 0.001}
    ions = {"Na": 0.112, "Cl": 0.12, "Ca": 0.01, "C(IV)": 0.002, "S(VI)": 0.005, "Mg": 0.001, "N(V)": 0.002}
    found, expected = (speciate({"U(VI)": 1e-8} | water, pH=8) for water in (salts, ions))
    assert found.totals == pytest.approx(expected.totals)
    assert found.dominant == "Ca2UO2(CO3)3"
