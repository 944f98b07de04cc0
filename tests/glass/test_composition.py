import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from nearfield import InputError
from nearfield.materials.glass.composition import convert_basis, read_composition
from nearfield.materials.glass.oxides import is_component
from nearfield.tables import read_table

OXIDES = ["SiO2", "B2O3", "Na2O", "ZrO2", "F", "Others"]
glasses = (
    st.lists(st.just(0.0) | st.floats(1e-4, 1), min_size=6, max_size=6).filter(any).map(lambda x: np.array(x) / sum(x))
)


@pytest.fixture
def read(tmp_path):
    def read(text, basis="wt", ignore=()):
        (tmp_path / "g.csv").write_text(text, encoding="utf-8")
        return read_composition(read_table(tmp_path / "g.csv", known=is_component), basis, ignore)

    return read


def test_sodium_disilicate_by_mass():
    soda = 61.979 / (61.979 + 2 * 60.084)
    assert_allclose(convert_basis([1 / 3, 2 / 3], ["Na2O", "SiO2"], "mol", "wt"), [soda, 1 - soda], rtol=1e-4)


@given(glasses, st.permutations(range(6)))
def test_conversion_is_reversible_in_any_order(mass, order):
    moles = convert_basis(mass, OXIDES, "wt", "mol")
    assert moles.sum() == pytest.approx(1)
    assert_allclose(convert_basis(moles[order], [OXIDES[i] for i in order], "mol", "wt"), mass[order], rtol=1e-12)


@given(st.lists(glasses, min_size=1, max_size=5), st.sampled_from([1, 100]), st.floats(0.96, 1.04))
def test_scale_and_total_do_not_change_the_fractions(rows, scale, total):
    composition = read_composition(read_table(pd.DataFrame(np.array(rows) * scale * total, columns=OXIDES)), "mol")
    assert_allclose(composition.fractions, rows, rtol=1e-12)
    assert_allclose(composition.totals, 100 * total)


def test_changed_rows_are_noted(read):
    composition = read("id,SiO₂,NA2O,F,Total\nA,80,20,-,100\nB,78,20,,98\nC,80,20,<0.01,\n")
    assert composition.oxides == ["SiO2", "Na2O", "F"]
    assert composition.notes == [(1, "renormalised from a total of 98%"), (2, "F <0.01 taken as 0.005")]
    assert_allclose(composition.fractions[:, 2], [0, 0, 0.005 / 100.005])


@pytest.mark.parametrize(
    "text",
    [
        "SiO2 (mol%),Na2O (mol%)\n80,20\n",
        "SiO2,Na2O\nmol%,mol%\n80%,20\n",
        "SiO2,Na2O,basis\n0.8,0.2,mol\n",
        "Table 1. Glass compositions (mol%)\nSiO2,Na2O\n80,20\n",
        "All values in mole percent\nSiO2,Na2O\n80,20\n",
        "SiO2,Na2O\n80,20\n\nNote: compositions are given in mol%\n",
        "Oxide,A (mol%)\nSiO2,80\nNa2O,20\nF,-\n",
        "Oxide,A\nSiO2,80\nNa2O,20\nF,-\n\n* Oxides in mol%\n",
        "Oxide (mol%),A\nSiO2,80\nNa2O,20\nF,-\nTotal,100\n",
    ],
)
def test_a_stated_basis_is_used_and_defended(read, text):
    composition = read(text, None)
    assert composition.basis == "mol"
    assert_allclose(composition.fractions[0, :2], [0.8, 0.2])
    with pytest.raises(InputError, match=r"`basis` says wt, but .* says mol"):
        read(text, "wt")


def test_the_basis_chooses_between_two_sets_of_columns(read):
    text = "SiO2 wt%,Li2O wt%,SiO2 mol%,Li2O mol%\n66.8,33.2,50,50\n"
    assert_allclose(read(text, "mol").fractions, [[0.5, 0.5]])
    with pytest.raises(InputError, match="Choose one with `basis=wt`"):
        read(text, None)


def test_a_target_can_be_an_oxide(read):
    assert read("SiO2,Na2O,SO3 (wt%),Total\n80,20,1,100\n79,20,1,100\n", "mol", ["SO3"]).oxides == ["SiO2", "Na2O"]


@pytest.mark.parametrize(
    ("text", "basis", "message"),
    [
        ("Mass loss (%)\nSiO2,Na2O,mass,Total mass\n80,20,1,3\n", None, "by mass or by mole"),
        ("SiO2,Na2O\n80,20\n\n* wt% of crystals, by XRD\n", None, "by mass or by mole"),
        ("Crystal values in wt%\nSiO2,Na2O\n80,20\n", None, "by mass or by mole"),
        ("Oxide,A,A\n,wt%,mol%\nSiO2,80,81\nNa2O,20,19\nF,-,-\n", "wt", "says wt, but .* says mol"),
        ("SiO2,Na2O,Tg,Rest\n80,17,500,3\n80,20,510,-\n", "wt", 'column "Rest": holds what'),
        ("SiO2,Na2O,PbO (XRF)\n80,16,3\n", "wt", r'column "PbO \(XRF\)": holds what'),
        ("SiO2 (wt%),Na2O (mol%)\n80,20\n", None, "says wt, but .* says mol"),
        ("SiO2,Na2O,Ti02\n80,19,1\n", "wt", r'column "Ti02": not an oxide. Did you mean TiO2 \(letter O\)'),
        ("SiO2,Na2O\n80,20\n80,2\n", "wt", "row 3: the components sum to 82"),
        ("SiO2,Na2O\n80,20\n80,20\n0.8,0.2\n", "wt", "row 4: the components sum to 1,"),
        ("SiO2,Na2O,Sum\n80,17,100\n", "wt", 'row 2, column "Sum": says 100%, but the components sum to 97%'),
        ("SiO2,Na2O\n101,-1\n", "wt", 'row 2, column "Na2O": .*negative'),
        ("SiO2,Na2O\n80,>20\n", "wt", "lower bound"),
        ("SiO2,SIO2,Na2O\n40,40,20\n", "wt", "gives SiO2, and so does"),
        ("a,b\n80,20\n", "wt", "fewer than two oxide columns"),
    ],
)
def test_bad_compositions(read, text, basis, message):
    with pytest.raises(InputError, match=message):
        read(text, basis)


def test_footnote_marks_hide_no_component_and_a_loss_is_normalised_away(read):
    composition = read("SiO2,Na2Oᵃ,Others(b),LOI\n78.4,17.64,1.96,2\n")
    assert composition.oxides == ["SiO2", "Na2O", "Others"]
    assert_allclose(composition.fractions, [[0.8, 0.18, 0.02]])
