import pytest

from nearfield import InputError
from nearfield.materials.glass.formulation.ingredients import names_an_amount, read_waste, read_wastes
from nearfield.tables import read_table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Tank contents, mol/L\n\nbatch,Na,Al,K\nA,5,0.4,0.1\n", "not masses"),
        ("analyte,tank A (M)\nNa,5\nAl,0.4\nK,0.1\n", "not masses"),
        ("batch,Na,Al,K\nA,120,9,3\nB,n/a,9,3\n", "row 3.*main part"),
        ("batch,Na,Al,CS\nA,5,0.4,0.1\n", "Write the element as Cs"),
    ],
)
def test_a_table_of_wastes_that_would_be_misread_stops(tmp_path, text, message):
    (tmp_path / "w.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_wastes(read_table(tmp_path / "w.csv", known=names_an_amount))


def test_an_analysis_may_mix_molarities_and_masses(tmp_path):
    (tmp_path / "w.csv").write_text("tank,Na_M,Al (mg/L),SO4 mmol/L,TOC (g/L)\nA,5.6,8094,80,2\n")
    typed = {"Na": "5.6 M", "Al": "8094 mg/L", "SO4": "<80 mM", "TOC": "2 g/L", "NO3": "2 mol/L"}
    grams = {"Na2O": 2.8 * 61.979, "Al2O3": 0.15 * 101.96, "SO3": 0.08 * 80.06}
    expected = {oxide: mass / sum(grams.values()) for oxide, mass in grams.items()}
    assert read_waste(typed).oxides == pytest.approx(expected, rel=2e-4)
    assert read_wastes(read_table(tmp_path / "w.csv", known=names_an_amount))["A"].oxides == pytest.approx(
        expected, rel=2e-4
    )
    assert read_waste({"Na2O": "99%", "Cr2O3": "10000 ppm"}).oxides == pytest.approx({"Na2O": 0.99, "Cr2O3": 0.01})


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ({"Na": "5.6 M", "Al": 0.3}, "State each unit"),
        ({"Na": "129 g/L", "Al": 0.3}, "State each unit"),
        ({"Na": "5.6 M", "Al": "300 ppm"}, "all per volume"),
        ({"Na2O": "80 mol%", "Al2O3": "20 mol%"}, "shares by mass"),
        ({"Na": "5,6 M"}, "Write it like"),
    ],
)
def test_an_analysis_in_units_that_do_not_combine_stops(analysis, message):
    with pytest.raises(InputError, match=message):
        read_waste(analysis)


def test_an_empty_cell_of_a_minor_element_is_none(tmp_path):
    (tmp_path / "w.csv").write_text("batch,Na,Al,K\nA,120,9,3\nB,120,9,\n")
    assert set(read_wastes(read_table(tmp_path / "w.csv", known=names_an_amount))["B"].oxides) == {"Na2O", "Al2O3"}
