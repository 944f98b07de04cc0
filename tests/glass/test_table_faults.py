from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nearfield import InputError
from nearfield.materials.glass.composition import read_composition
from nearfield.materials.glass.oxides import mentions_component
from nearfield.materials.glass.reader import GlassReader, GlassSpace
from nearfield.models.features import Feature
from nearfield.tables import read_table

FAULTS = Path(__file__).parents[1] / "faults" / "tables"
FE2O3_PER_FEO = 1.11134


@pytest.fixture
def read(tmp_path):
    def read(source, basis="wt", **options):
        if isinstance(source, str):
            (tmp_path / "g.csv").write_text(source, encoding="utf-8")
            source = tmp_path / "g.csv"
        composition = read_composition(read_table(source, known=mentions_component, **options), basis)
        return pd.DataFrame(composition.fractions * composition.totals[:, None], columns=composition.oxides)

    return read


HEAD, A, B = "glass,SiO2,Na2O,PCT\n", "A,80,20,1.5\n", "B,70,30,2.5\n"


@pytest.mark.parametrize(
    "source",
    [
        FAULTS / "nominal_mol.xlsx",
        FAULTS / "second_series_mol.xlsx",
        *(f"{title}\n{HEAD}{A}{B}" for title in ("As batched, mol.%", "Molar compositions", "Hanford LAW, % mol")),
        *(f"{HEAD}{A}{row}\n{B}" for row in ("Series 2 (mol%),,,", "Series 2,mol%,,", ",mol%,mol%,", ",,by mole %,")),
        f"{HEAD}{A}{B.replace('B', 'B (mol%)')}",
        f"{HEAD.replace('glass', 'Glass (mol%)')}{A}{B}",
        f"Compositions in wt% (series 1) and mol% (series 2)\n{HEAD}{A}{B}",
        "Compositions (mol%)\nSiO2 (wt%),Na2O (wt%)\n80,20\n",
        "SiO2,Na2O,notes\n80,20,\n70,30,composition in mole percent\n",
        *(f"{title}\n{HEAD}{A}{B}" for title in ("Basis: molar", "Campaign 2024 mol%", "Nominal (mol)")),
        "SiO2,Na2O,all in mol%\n80,20,\n",
        f"Compositions (cation %)\n{HEAD}{A}{B}",
    ],
)
def test_a_stated_basis_is_never_overruled(read, source):
    with pytest.raises(InputError, match=r"says wt.* says (mol|cation)"):
        read(source)


@pytest.mark.parametrize(
    "title", ["Effect of 2 mol% ZrO2", "Compositions in wt%, converted from mol%", "Spinel in mol%", "PCT in mol%"]
)
def test_a_share_of_something_else_is_no_basis(read, title):
    assert read(f"{title}\n{HEAD}{A}{B}")["SiO2"].tolist() == [80, 70]


def test_a_unit_before_its_value_is_not_an_oxides():
    frame = pd.DataFrame({"SiO2": [80], "Na2O": [20], "unit": ["g/L"], "PCT": [1.5]})
    assert read_table(frame, known=mentions_component).columns == ["SiO2", "Na2O", "PCT (g/L)"]


def test_a_heading_over_the_oxides_gives_the_basis():
    assert read_composition(read_table(FAULTS / "nominal_mol.xlsx"), None).basis == "mol"


def test_total_iron_counts_once(read):
    typed, glasses = pd.read_csv(FAULTS / "total_iron.csv"), read(FAULTS / "total_iron.csv")
    assert_allclose(glasses["FeO"], typed["FeO"])
    assert_allclose(glasses["Fe2O3"] + FE2O3_PER_FEO * glasses["FeO"], typed["Fe2O3 (total)"], atol=0.02)
    typed, glasses = pd.read_csv(FAULTS / "three_irons.csv"), read(FAULTS / "three_irons.csv")
    assert_allclose(glasses[["Fe2O3", "FeO"]], typed[["Fe2O3", "FeO"]])


@pytest.mark.parametrize("total", ["FeOT", "FeO(t)", "TFeO", "ΣFeO", "Total Fe as FeO", "FeO tot (wt%)"])
def test_iron_is_settled_row_by_row(read, total):
    glasses = read(f"SiO2,Fe2O3,FeO,{total}\n96,2.222,2,4\n96,,,4\n96,,2,4\n96,2.222,,4\n96,2.222,2,\n")
    assert_allclose(glasses[["Fe2O3", "FeO"]], [[2.222, 2], [0, 4], *[[2.222, 2]] * 3], atol=1e-3)


def test_total_iron_in_a_set_of_columns(read):
    assert read("SiO2 XRF,FeOT XRF,Fe2O3 XRF\n96,4,2.222\n")["FeO"][0] == pytest.approx(2, abs=1e-3)


def test_iron_by_mole_and_by_footnote(read):
    assert_allclose(read("SiO2,Fe2O3*,FeO\n96,3,2\n* Total iron as Fe2O3\n", "mol").iloc[0], [96, 2, 2])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("SiO2,Fe2O3T,FeO\n97,1,2\n", "row 2.*total iron as 1"),
        ("SiO2,Fe2O3,FeO*\n97,1,3\n", "may be the total iron"),
        (FAULTS / "table_beside.xlsx", "second table"),
        ("glass,SiO2,Na2O,PCT,frit,Li2O\nA,80,20,1,F1,3\nB,70,30,2,,\n", 'column "Li2O": stands apart'),
        ("glass,SiO2,Na2O,,name,CaO\nA,78,20,,B,3\nB,67,30,,A,2\n", "second table"),
        (FAULTS / "target_and_analysed.csv", "`composition=target` or `composition=analysed`"),
    ],
)
def test_what_could_be_another_glass_stops(read, source, message):
    with pytest.raises(InputError, match=message):
        read(source)


def test_an_empty_column_within_one_table_does_no_harm(read):
    assert read("glass,SiO2,Na2O,,CaO,MgO\nA,77,20,,2,1\nB,70,30,,,\nC,71,29,,,\n")["CaO"].tolist() == [2, 0, 0]


@pytest.mark.parametrize(
    "header",
    [
        "SiO2 target,Na2O target,SiO2 analysed,Na2O analysed",
        "Target SiO2 (wt%),Target Na2O (wt%),Analyzed SiO2 (wt%),Analyzed Na2O (wt%)",
        "SiO2_target,Na2O_target,SiO2 (analysed),Na2O (analysed)",
        "Target (wt%),,Analysed (wt%),\nSiO2,Na2O,SiO2,Na2O",
    ],
)
def test_the_user_picks_a_set(read, header):
    for word, silica in (("target", 80), ("Analysed", 79)):
        assert read(f"{header}\n80,20,79,21\n", column_set=word)["SiO2"][0] == pytest.approx(silica)


def test_a_lone_set_is_read_and_releases_are_none(read):
    assert read("SiO2 nominal,Na2O nominal,SiO2 release,Na2O release\n80,20,3,7\n").iloc[0].tolist() == [80, 20]


def reader(column_set=None):
    return GlassReader(
        GlassSpace([Feature("SiO2", "fraction"), Feature("Na2O", "fraction")], "wt", "wt"), [], column_set=column_set
    )


def test_a_model_reads_the_set_that_it_was_fitted_on_or_plain_headers():
    both = pd.DataFrame([[80, 20, 79, 21]], columns=["SiO2 target", "Na2O target", "SiO2 XRF", "Na2O XRF"])
    assert reader("xrf").read(read_table(both), "wt").X[0, 0] == pytest.approx(0.79)
    assert reader("xrf").read(read_table(both, column_set="target"), "wt").X[0, 0] == pytest.approx(0.8)
    assert reader("xrf").read(read_table(pd.DataFrame({"SiO2": [75], "Na2O": [25]})), "wt").X[0, 0] == 0.75


def test_a_statistic_that_is_no_glass_is_answered_as_outside():
    frame = pd.DataFrame({"glass": ["A", "B", "max", "SD"], "SiO2": [80, 70, 72, 7.1], "Na2O": [20, 30, 28, 7.1]})
    rows = reader().read(read_table(frame, every_row=True), "wt")
    assert rows.outside.tolist() == ["", "", "", "is no glass, as its oxides sum to 14.2%"]
    assert np.isfinite(rows.X).all()
