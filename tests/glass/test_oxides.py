import pytest

from nearfield.materials.glass.oxides import component, misspelling, molar_mass


@pytest.mark.parametrize(
    "header",
    ["SiO₂", "SIO2", "sio2", "SiO2 (wt%)", "SiO2_mol%", "wt% SiO2", "SiO2 [mass fraction]", "SiO2, wt.%", "SiO2*"],
)
def test_spellings_of_silica(header):
    assert component(header) == "SiO2"


def test_other_components():
    headers = ["F", "CL", "others", "RE2O3", "COO", "CO2", "CO3O4", "Fe2O3(T)", "MoO3 mol%", "WO3 w%"]
    assert list(map(component, headers)) == [
        "F",
        "Cl",
        "Others",
        "RE2O3",
        "CoO",
        "CO2",
        "Co3O4",
        "Fe2O3",
        "MoO3",
        "WO3",
    ]


@pytest.mark.parametrize(
    "header",
    [
        "No",
        "No.",
        "NO",
        "No 2",
        "ID",
        "pH",
        "T",
        "SD",
        "Tg",
        "year",
        "Info",
        "rho",
        "Na2O/SiO2",
        "SO3 solubility",
        "mass",
        "F1",
        "C1",
    ],
)
def test_ordinary_columns(header):
    assert component(header) is None
    assert misspelling(header) is None


@pytest.mark.parametrize(
    ("header", "advice"),
    [("Si02", "SiO2"), ("A12O3 (wt%)", "Al2O3"), ("Na20", "Na2O"), ("NaO2", "Na2O"), ("CO", "CoO"), ("F (ppm)", "wt%")],
)
def test_near_misses(header, advice):
    assert component(header) is None
    assert advice in misspelling(header)


def test_molar_masses():
    assert [molar_mass(name) for name in ("B2O3", "CoO", "CO2", "F")] == pytest.approx(
        [69.62, 74.93, 44.01, 19.0], abs=0.01
    )
