"""De, Da and Kd as targets, sand, and empty or unitless Kd, on a simulated table laid out like a database's export."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield import InputError
from nearfield.materials.clay.candidates import physics_baseline
from nearfield.materials.clay.dataset import load_experiments
from nearfield.materials.clay.protocol import imputed_column
from nearfield.materials.clay.settings import ClaySettings
from nearfield.tables import read_table

TESTS = Path(__file__).parents[1]
DATABASE = pd.read_csv(TESTS / "faults" / "studies" / "simulated_clay_database.csv")
DE, DA, KD, SAND = "De [m2/s]", "Da [m2/s]", "Kd [m3/kg]", "Sand mixing ratio [wt%]"
SMECTITE = "Smectite content [wt%]"


def load(frame=DATABASE, **settings):
    return load_experiments(read_table(frame), ClaySettings(**settings))


def feature(data, name):
    return data.X[:, data.space.names.index(name)]


@pytest.mark.parametrize(("target", "column"), [(None, DE), ("Da", DA), ("kd", KD), (DA, DA)])
def test_each_target_keeps_the_rows_that_have_it(target, column):
    data = load(target=target)
    np.testing.assert_allclose(10**data.y, DATABASE[column].dropna())
    assert not {"Kd", "alpha"} & set(data.space.names)


@pytest.mark.parametrize("mixed", [False, True], ids=["of the bentonite", "of the mixture"])
def test_sand_dilutes_the_montmorillonite_once(mixed):
    expected = DATABASE[SMECTITE] * (1 - DATABASE[SAND] / 100)
    data = load(DATABASE.assign(**{SMECTITE: expected}) if mixed else DATABASE, target="Da")
    np.testing.assert_allclose(feature(data, "montmorillonite"), expected / 100)


def test_a_stored_model_lists_sand_as_unused_and_keeps_its_radii():
    model, rows = (TESTS / "formats" / "1" / name for name in ("clay.nearfield", "simulated_clays.csv"))
    rows = pd.read_csv(rows).head(3)
    plain, sandy = (nearfield.predict(model, table) for table in (rows, rows.assign(**{SAND: 30})))
    assert sandy["predicted"].tolist() == plain["predicted"].tolist()
    assert any(SAND in notice.text for notice in sandy.attrs["notices"])
    inputs = nearfield.load_model(model).reader.inputs(read_table(rows.assign(species="Eu")))
    assert inputs.values["ionic radius"][0] == 1.12e-10
    with pytest.raises(InputError, match="`basis`"):
        nearfield.predict(model, rows, basis="wt")


def test_derived_rows_are_marked_and_learnt_from_but_never_scored():
    lacking = DATABASE[DATABASE[DE].isna() & DATABASE[KD].notna()]
    data = load(derive=True)
    assert data.unscored.rows.tolist() == (lacking.index + 2).tolist()
    assert set(data.log().query("reason.str.contains('derived')")["row"]) == set(data.unscored.rows)
    alpha = lacking["Porosity [%]"] / 100 + 1000 * lacking["Dry density [Mg/m3]"] * lacking[KD]
    cations = (feature(data.unscored, "charge") > 0).tolist()
    np.testing.assert_allclose(10 ** data.unscored.y[cations], (lacking[DA] * alpha)[cations], rtol=0.01)

    def study(table):
        return nearfield.fit_clay(table, derive=True, models=["lgbm"], folds=2, jobs=1)

    first = study(DATABASE)
    assert len(first.evidence.held_out) == DATABASE[DE].notna().sum()
    # Spoiling the derived rows of the first fold's sources must change the other fold's model alone.
    tested = DATABASE["Reference"][first.data.rows[first.folds[0][1]] - 2]
    spoilt = DATABASE.copy()
    spoilt.loc[lacking.index[lacking["Reference"].isin(tested)], DA] /= 100
    second = study(spoilt)
    same = [np.allclose(first.evidence.held_out[test], second.evidence.held_out[test]) for _, test in first.folds]
    assert same == [True, False]


def test_no_kd_is_derived_for_a_tracer_that_does_not_sorb():
    table = DATABASE.assign(**{KD: DATABASE[KD].where(DATABASE["Species"] != "Cs+")})
    derived = load(table, target="Kd", derive=True).unscored
    assert set(DATABASE["Species"][derived.rows - 2]) == {"Cs+"}
    assert np.median(10**derived.y / DATABASE[KD][derived.rows - 2]) == pytest.approx(1, rel=0.5)


def test_the_paper_s_protocol_invents_no_sorption_and_imputes_ph():
    data = load(paper=True)
    assert (feature(data, "Kd")[DATABASE.dropna(subset=DE)[KD].isna()] == 0).all()
    assert data.space.names[imputed_column(data)] == "pH"


@pytest.mark.parametrize("size", [1, 1000])
def test_a_kd_with_no_unit_stops_where_it_is_used_and_nothing_tells(size):
    bare = DATABASE.drop(columns=KD).assign(Kd=size * DATABASE[KD])
    assert len(load(bare.drop(columns=DA))) == 290
    with pytest.raises(InputError, match="both m³/kg and mL/g"):
        load(bare.drop(columns=DA), sorption=True)
    np.testing.assert_allclose(10 ** load(bare, target="Kd").y, DATABASE[KD].dropna())


def test_the_baseline_of_a_study_is_the_physics_of_diffusivity():
    cases = [
        (species, clay) for species in ("ReO4-", "Ni2+", "HTO", "UO2(CO3)3 4-") for clay in ("GMZ", "FEBEX", "Kunigel")
    ]
    table = pd.DataFrame(cases, columns=["species", "clay"]).assign(density=1600, De=np.geomspace(1e-12, 1e-10, 12))
    expected = [nearfield.diffusivity(species, 1600, clay=clay).De.value for species, clay in cases]
    data = load(table)
    np.testing.assert_allclose(10 ** physics_baseline(data)(data.X), expected)
    paper = load(table, paper=True)
    np.testing.assert_allclose(10 ** physics_baseline(paper)(paper.X, dict(paper.details.items())), expected)
