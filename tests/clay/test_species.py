import pytest

from nearfield import InputError
from nearfield.materials.clay.clays import find_cation, find_clay
from nearfield.materials.clay.species import find_species

SPELLINGS = {
    "Cs+": ["137Cs", "Cs-137", "Cs137", "¹³⁷Cs⁺", "cs", "Cs(I)", "134Cs+", "caesium"],
    "Sr+2": ["Sr2+", "Sr+2", "Sr++", "85Sr2+", "Sr-90", "Sr²⁺", "Sr^{2+}"],
    "ReO4-": ["ReO₄⁻", "Re(VII)", "ReO4"],
    "TcO4-": ["99TcO4-", "99mTc", "Tc-99m"],
    "MoO4-2": ["93Mo", "MoO42-"],
    "EuEDTA-": ["EuEDTA-", "Eu-EDTA", "[Eu(EDTA)]-", "Eu(III)-EDTA"],
    "CoEDTA-2": ["CoEDTA2-"],
    "Cl-": ["36Cl", "Cl-36", "36Cl−", "Cl-1"],
    "HTO": ["3H", "H-3", "tritium"],
    "HCO3-": ["H14CO3-"],
    "CO3-2": ["CO3 2-", "14CO32-"],
    "Co+2": ["60Co", "Co2+"],
    "UO2(CO3)3-4": ["UO2(CO3)3 4-", "UO2(CO3)34-", "[UO2(CO3)3]4-", "UO2(CO3)3^{4-}", "UO₂(CO₃)₃⁴⁻", "233UO2(CO3)3-4"],
    "Pu(OH)4": ["Pu(IV)", "Pu(OH)4(aq)", "239Pu(IV)"],
    "Pu+3": ["Pu3+", "Pu(III)", "Pu+++"],
    "Zr4(OH)15+": ["Zr4(OH)15+"],
    "HSeO3-": ["Se(IV)", "75Se(IV)", "H75SeO3-"],
}


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, texts in SPELLINGS.items() for text in texts])
def test_spellings(name, text):
    assert find_species(text).name == name


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("Re04-", "ReO4-"),
        ("79Se", "HSeO3-"),
        ("Cr(VI)", "CrO4-2"),
        ("Cs2+", "Cs"),
        ("Sr+", "Sr"),
        ("", "HTO"),
        ("Pu", "Pu.OH.4"),
        ("UO2(CO3)3", "cannot have"),
        ("UO2(CO3)3-", "cannot have"),
    ],
)
def test_unknown_or_ambiguous_species_get_suggestions(text, remedy):
    with pytest.raises(InputError, match=remedy):
        find_species(text)


@pytest.mark.parametrize(("name", "handbook"), [("Na+", 50.08e-4), ("Cl-", 76.31e-4), ("Sr+2", 118.8e-4)])
def test_conductivity_matches_the_handbook(name, handbook):
    assert find_species(name).conductivity == pytest.approx(handbook, rel=0.01)


def test_edta_complexes_take_the_papers_value():
    assert {find_species(name).Dw for name in ("EuEDTA-", "CeEDTA-", "CoEDTA2-")} == {5e-10}


def test_clays():
    assert find_clay("Kunigel-V1").montmorillonite == 0.5
    assert find_cation("Ba²⁺") == "Ba"
    with pytest.raises(InputError, match="Did you mean FEBEX"):
        find_clay("Febx")


@pytest.mark.parametrize(("name", "mass"), [("Ca2UO2(CO3)3", 530.2), ("AmCit", 432.2), ("NpO2CO3-", 329.0)])
def test_a_formula_gives_its_mass(name, mass):
    assert find_species(name).weight == pytest.approx(mass, abs=0.3)


def test_radii_are_on_one_scale():
    radii = [find_species(name).radius for name in ("La", "Nd", "Am", "Sm", "Eu")]
    assert radii == sorted(radii, reverse=True)
