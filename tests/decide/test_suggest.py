import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import nearfield

OXIDES = [f"{oxide} (wt%)" for oxide in ["Al2O3", "B2O3", "Na2O", "SiO2", "ZrO2"]]


@pytest.fixture(scope="module")
def table_model():
    """Measured everywhere but in the corner where both numbers are high."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"a": rng.uniform(0, 10, 150), "n": rng.integers(0, 11, 150), "kind": rng.choice(["x", "y"], 150)}
    )
    table = table[(table["a"] < 5) | (table["n"] < 5)]
    return nearfield.fit_table(
        table.assign(y=table["a"] + rng.normal(0, 0.3, len(table))), "y", models=["linear"], jobs=1
    ).model


def test_accuracy_fills_the_hole_and_a_limit_draws_to_its_boundary(table_model):
    first = nearfield.suggest(table_model, 2)
    assert ((first["a"] > 5) & (first["n"] > 5)).all()
    assert (first["n"] % 1 == 0).all()
    assert set(first["kind"]) == {"x", "y"}
    near = nearfield.suggest(table_model, 6, max=3, bounds={"kind": "Y"})
    assert near["a"].between(2, 4).all()
    assert np.ptp(near["n"]) >= 6
    assert set(near["kind"]) == {"y"}


def test_candidates_are_chosen_once_each(table_model):
    pool = pd.DataFrame({"id": [1, 2, 3], "a": [2, 9, 9], "n": [2, 9, 9], "kind": "x"})
    assert nearfield.suggest(table_model, 3, candidates=pool)["a"].tolist() == [9, 2]


def test_glasses_add_up_within_their_bounds_and_spread_out(cli, glass_study, glasses):
    bounds = ["--bound", "SiO2=50:54", "--bound", "ZrO2=3", "--bound", "Na2O + B2O3=:36"]
    outcome = cli("suggest", glass_study[1], "--n", 8, *bounds)
    table = pd.read_csv(io.StringIO(outcome.out))
    alumina, boron, soda, silica, zirconia = table[OXIDES].to_numpy().T
    assert table[OXIDES].sum(axis=1).to_numpy() == pytest.approx(np.full(8, 100))
    assert ((silica >= 50) & (silica <= 54) & (zirconia == 3) & (soda + boron <= 36 + 1e-6)).all()
    assert alumina.max() <= glasses["Al2O3"].max()
    assert pdist(table[OXIDES]).min() > 1
    assert table["note"].str.contains("simulated").all()
    for bound, message in [
        ("Si02=1:2", "Choose from"),
        ("SiO2=60:50", "lower first"),
        ("SiO2=0.4:0.5", "unit"),
        ("SiO2=95:", "Widen"),
    ]:
        outcome = cli("suggest", glass_study[1], "--bound", bound)
        assert outcome.code == 2
        assert message in outcome.err


def test_a_narrow_sum_and_a_fixed_oxide_are_kept_as_printed(glass_study):
    bounds = {"Na2O + B2O3": 30, "ZrO2": 2.125, "Na2O / SiO2": (0.3, 0.302)}
    _, boron, soda, silica, zirconia = nearfield.suggest(glass_study[0].model, 5, bounds=bounds)[OXIDES].to_numpy().T
    assert soda + boron == pytest.approx(np.full(5, 30))
    assert ((zirconia == 2.125) & (soda / silica >= 0.3) & (soda / silica <= 0.302)).all()


def test_clay_finds_the_missing_caesium_at_low_density():
    rng = np.random.default_rng(0)
    species = rng.choice(["HTO", "Cs", "Cl", "Sr", "I"], 200)
    density = np.where(species == "Cs", rng.uniform(1400, 1800, 200), rng.uniform(800, 1800, 200)).round(-1)
    table = pd.DataFrame(
        {
            "species": species,
            "clay": rng.choice(["MX-80", "GMZ"], 200),
            "dry density (g/cm3)": density / 1000,
            "ionic strength (mol/L)": rng.choice([0.01, 0.1, 1], 200),
            "De (m2/s)": 10 ** (-9 - density / 1000 + rng.normal(0, 0.1, 200)),
        }
    )
    model = nearfield.fit_clay(table, models=["linear"], folds=2, jobs=1).model
    suggested = nearfield.suggest(model, 5)
    assert suggested["species"][0] == "Cs+"
    assert suggested["dry density (g/cm3)"][0] < 1.1
    assert set(suggested["clay"]) <= {"MX-80", "GMZ"}
    assert (suggested["dry density (g/cm3)"] / (1 - suggested["porosity"])).between(2.6, 2.85).all()
    assert nearfield.predict(model, suggested)["predicted"].tolist() == pytest.approx(
        suggested["predicted"].tolist(), abs=0
    )

    bounded = nearfield.suggest(model, 3, bounds={"species": ["137Cs", "Sr"], "porosity": (None, 0.4)})
    assert set(bounded["species"]) <= {"Cs+", "Sr+2"}
    assert (bounded["porosity"] <= 0.4).all()
    assert set(nearfield.qualify(model, table, max=6e-11).table["verdict"]) >= {"pass", "fail"}


def test_a_published_model_cannot_suggest(publish):
    with pytest.raises(nearfield.InputError, match="where it was measured"):
        nearfield.suggest(publish({"SiO2": 1.0, "Others": 1.0}))


def test_the_mixtures_of_any_table_add_up():
    parts, shares = ["cement", "slag", "ash"], np.random.default_rng(0).dirichlet([8, 4, 3], 60)
    table = pd.DataFrame(shares, columns=parts).assign(y=np.sin(shares @ [1, 3, 2]))
    model = nearfield.fit_table(table, "y", models=["linear"], jobs=1).model
    free, bounded = (nearfield.suggest(model, 5, bounds=x) for x in (None, {"cement": (0.4, 0.5), "slag": 0.2}))
    assert pd.concat([free, bounded])[parts].sum(axis=1).tolist() == pytest.approx([1] * 10)
    assert bounded["cement"].between(0.4, 0.5).all() and (bounded["slag"] == 0.2).all()
    with pytest.raises(nearfield.InputError, match="meets the bounds"):
        nearfield.suggest(model, 5, bounds={"cement": 0.7, "slag": 0.4})
