import numpy as np
import pandas as pd
import pytest

from nearfield import InputError
from nearfield.materials.clay.dataset import load_experiments
from nearfield.materials.clay.inputs import PAPER_INPUTS, read_header
from nearfield.materials.clay.settings import ClaySettings
from nearfield.materials.clay.simulation import simulate_clay
from nearfield.tables import read_table

DENSITIES = np.linspace(1200, 1750, 12)


def table(columns=None, without=()):
    usual = {"species": ["HTO", "36Cl", "Cs-137"] * 4, "ρd": DENSITIES, "De": np.geomspace(1e-10, 1e-11, 12)}
    return pd.DataFrame(usual | (columns or {})).drop(columns=list(without))


def load(frame, **settings):
    return load_experiments(read_table(frame), ClaySettings(**settings))


def inputs(data, X=None):
    return pd.DataFrame(data.X if X is None else X, columns=data.space.names)


def test_the_papers_symbols_name_its_sixteen_inputs():
    symbols = ["I", "T", "pH", "m", "A_ext", "ρ_d", "ρ_s", "ε_tot", "n_c", "D_w", "MW", "λ", "r", "z", "K_d", "α"]
    assert [read_header(symbol).name for symbol in symbols] == list(PAPER_INPUTS)
    assert [read_header(text).name for text in ("t (d)", "Dp", "log")] == [None] * 3


@pytest.mark.parametrize(
    ("header", "value", "name", "expected"),
    [
        ("T (K)", 298.15, "temperature", 25),
        ("T/K", 298.15, "temperature", 25),
        ("Temperature, T / K", 298.15, "temperature", 25),
        ("I.S. (mol/kg H2O)", 0.5, "ionic strength", 0.5),
        ("Temp. (℃)", 25, "temperature", 25),
        ("Temperature, T (K)*", 298.15, "temperature", 25),
        ("I/mmol dm-3", 100, "ionic strength", 0.1),
        ("Dw × 10⁹ (m²/s)", 2, "Dw", 2e-9),
        ("Dw ×10⁻⁹", 2, "Dw", 2e-9),
        ("Dw/(cm2·s-1)", 2e-5, "Dw", 2e-9),
        ("temperature_C", 25, "temperature", 25),
        ("ionic_strength_mol_L", 0.1, "ionic strength", 0.1),
        ("Ionic strength (mM)", 100, "ionic strength", 0.1),
        ("Smectite content (wt%)", 100, "montmorillonite", 1),
        ("montmorillonite (m)", 0.8, "montmorillonite", 0.8),
        ("r (Å)", 1.8, "ionic radius", 1.8e-10),
        ("Logr", -10, "ionic radius", 1e-10),
        ("log10(Dw) (cm2/s)", -5, "Dw", 1e-9),
        ("λ (S cm2/mol)", 76, "molar conductivity", 0.0076),
        ("Kd (mL/g)", 5, "Kd", 0.005),
    ],
)
def test_units_come_from_headers(header, value, name, expected):
    data = load(table({header: value}), paper=True)
    np.testing.assert_allclose(inputs(data)[name], expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"ρd": DENSITIES / 1000}, r'row 2, column "ρd".*"dry density \(g/cm³\)"'),
        ({"ρd": [*DENSITIES[:-1], 1.6]}, "row 13.*looks like g/cm³. Convert"),
        ({"T": 298.0}, "looks like K"),
        ({"T (K)": 25.0}, "looks like °C"),
        ({"m": 75.0}, "looks like %"),
        ({"r": 1.8}, "looks like Å"),
        ({"De": np.linspace(-11, -10, 12)}, '"log10 De"'),
        ({"De": np.linspace(2, 90, 12)}, "has a factor"),
        ({"I (kg)": 0.1}, "cannot be converted"),
        ({"dry density": 1500.0}, "both give dry density"),
        ({"species": "Unobtainium"}, "not a known species.*Dw and charge"),
        ({"ρd": 2390.0, "ρs": 2300.0}, "no pores"),
    ],
)
def test_impossible_input_is_named(columns, message):
    with pytest.raises(InputError, match=message):
        load(table(columns))


def test_an_apparent_diffusivity_is_not_taken_for_De():
    assert load(table({"D apparent": DENSITIES * 1e-14}), target="D apparent").target.name == "Da"
    with pytest.raises(InputError, match="is not De"):
        load(table({"Dp (m2/s)": 1e-11}), target="Dp")


def test_names_fill_in_properties_and_given_cells_win():
    data = load(table({"clay": ["FEBEX", "Kunigel V1"] * 6, "Dw": [2.24e-9] + [np.nan] * 11}))
    found = inputs(data)
    assert found["charge"][:3].tolist() == [0, -1, 1]
    assert found["Dw"][[0, 3, 1]].tolist() == [2.24e-9, 2.24e-9, 2.033e-9]
    assert found["montmorillonite"][:2].tolist() == [0.92, 0.5]
    assert found["exchangeable charge"][:2].tolist() == [2, 1]
    assert found["porosity"][0] == pytest.approx(1 - 1200 / 2700)


def test_a_new_row_is_filled_in_as_the_tables_own_were():
    data = load(table({"clay": "Zhisin", "m": 0.6, "nc": 30.0, "species": "tracer X", "Dw": 1e-9, "z": -1}))
    new = pd.DataFrame({"tracer": ["tracer X"], "bentonite": ["Zhisin"], "dry density (g/cm3)": [1.2]})
    np.testing.assert_allclose(data.reader.read(read_table(new)).X, data.X[:1], rtol=1e-12)


def test_a_missing_column_is_an_error_and_an_unused_one_is_noted():
    data = load(table({"I": 0.1}))
    with pytest.raises(InputError, match="no column for ionic strength"):
        data.reader.read(read_table(table()))
    assert "temperature is not an input" in data.reader.read(read_table(table({"I": 0.1, "T": 80}))).changed[0]


def test_porosity_is_checked_against_the_densities():
    porosity = 1 - DENSITIES / 2700
    data = load(table({"ρs": 2700.0, "ε": [0.2, *porosity[1:]]}))
    assert [(note.row, note.reason[:18]) for note in data.notes] == [(2, "porosity disagrees")]
    np.testing.assert_allclose(inputs(data)["porosity"], porosity)
    np.testing.assert_allclose(inputs(load(table({"ρs": 2700.0, "ε": porosity}, ["ρd"])))["dry density"], DENSITIES)


def test_moving_one_tied_feature_moves_the_others_in_the_users_units():
    data = load(table({"ρd (g/cm3)": DENSITIES / 1000, "ρs": 2700.0}, ["ρd"]))
    for name, value, density, porosity in [("dry density", 1.35, 1350, 0.5), ("porosity", 0.4, 1620, 0.4)]:
        moved = inputs(data, data.space.move(data.X, data.space.names.index(name), value))
        np.testing.assert_allclose(moved[["dry density", "porosity"]], [[density, porosity]] * 12)


def test_kd_and_alpha_are_features_only_on_request():
    simulated = simulate_clay().table
    assert (len(simulated), simulated["pH"].isna().sum()) == (838, 514)
    assert (
        load(simulated, paper=True).space.names == load(simulated, sorption=True).space.names[:16] == list(PAPER_INPUTS)
    )
    assert load(simulated).space.names == [*list(PAPER_INPUTS)[:-2], "hydrolysis pK", "anion exposure"]
    assert load(simulated, features=["Kd", "ρd"]).space.names == ["dry density", "Kd"]


def test_errors_and_other_words_after_a_name_are_other_columns():
    others = ["De error %", "De (m2/s) ±", "T max", "pH change", "clay content %", "density SD"]
    assert [read_header(header).name for header in others] == [None] * 6


def test_fractions_under_a_percent_sign_are_refused():
    with pytest.raises(InputError, match="holds fractions"):
        load(table({"montmorillonite (%)": 0.8}))


def test_blank_species_and_unknown_clays_are_announced():
    warnings = " ".join(load(table({"species": ["HTO", "", "I-", ""] * 3, "clay": "ours"})).warnings)
    assert "6 of 12 rows name no species" in warnings
    assert "12 of 12 rows the clay is not known" in warnings


def test_a_new_row_cannot_hide_its_filler_or_its_cation(caplog):
    new = read_table(table({"clay": "MX-80", "exchangeable cation": ["Na", "Ca"] * 6, "quartz (%)": 30}))
    rows = load(table({"clay": "MX-80"})).reader.read(new)
    assert ["divalent" in reason for reason in rows.outside[:2]] == [False, True]
    assert 'not used: "quartz (%)"' in caplog.text
    assert load(new.cells).reader.read(new).outside is None


def test_an_isotope_names_the_species_unless_another_column_does():
    alone = table({"Isotope": ["H-3", "Cl-36", "Cs-137"] * 4}, without=["species"])
    beside = table({"Tracer": ["HTO", "Cl", "Cs"] * 4, "Isotope": [3, 36, 137] * 4}, without=["species"])
    for frame in (alone, beside):
        assert inputs(load(frame))["charge"].tolist() == [0, -1, 1] * 4


@pytest.mark.parametrize("header", ["10^11 De (m2/s)", "De·10^11 (m2/s)"])
def test_a_power_of_ten_may_lead_the_symbol(header):
    data = load(table({header: np.geomspace(10, 1, 12)}, without=["De"]))
    assert (data.target.unit, data.y[0]) == ("1e-11 m2/s", pytest.approx(1))
