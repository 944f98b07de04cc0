import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.materials.glass.borosilicates import sciglass
from nearfield.materials.glass.knowledge.start import NetworkKnowledge
from nearfield.materials.glass.reader import GlassSpace
from nearfield.models.features import Feature
from nearfield.models.start import Start

OXIDES = ["SiO2", "B2O3", "Na2O", "Al2O3", "CaO", "Li2O"]
QUICK = {"basis": "wt", "folds": 3, "jobs": 1}


def melts(count, seed):
    return pd.DataFrame(100 * np.random.default_rng(seed).dirichlet([104, 26, 28, 14, 14, 6], count), columns=OXIDES)


def built_in(name, glasses, **conditions):
    return nearfield.predict(f"sciglass:{name}", glasses.assign(**conditions), basis="wt")["predicted"].to_numpy()


@pytest.mark.parametrize(
    ("name", "conditions", "measure"),
    [
        ("viscosity", {"temperature": 1150}, lambda Pa_s: np.log(10 * Pa_s)),
        ("viscosity", {"temperature": 1000}, lambda Pa_s: Pa_s),
        ("conductivity", {"temperature": 1100}, lambda S_cm: np.log10(0.01 / S_cm)),
        ("tg", {}, lambda celsius: 1.8 * celsius + 32),
        ("density", {}, lambda g_cm3: 1000 * g_cm3),
        ("expansion", {}, lambda ppm: 1e-6 * ppm),
        ("liquidus", {}, lambda celsius: 3 - celsius / 77),
    ],
)
def test_the_quantity_and_its_unit_are_found_from_the_values_alone(name, conditions, measure):
    glasses = melts(60, 0)
    X, truth = glasses.to_numpy() / 100, measure(built_in(name, glasses, **conditions))
    noisy = truth[:20] + np.random.default_rng(0).normal(0, 0.1 * truth.std(), 20)
    space = GlassSpace([Feature(oxide, "fraction") for oxide in OXIDES], "wt", "wt")
    start = Start(NetworkKnowledge.of(space, X[:20])).fit(X[:20], noisy)
    assert np.median(np.abs(start(X[20:]) - truth[20:])) < 0.15 * truth.std()


def test_noise_starts_from_nothing():
    X = melts(40, 1).to_numpy() / 100
    knowledge = NetworkKnowledge.of(GlassSpace([Feature(oxide, "fraction") for oxide in OXIDES], "wt", "wt"), X)
    noise = np.random.default_rng(0).normal(17, 4, 40)
    assert Start(knowledge).fit(X, noise)(X).std() < 0.2 * noise.std()


def test_the_networks_memory_does_not_flatter_a_published_table():
    table = sciglass().dropna(subset="liquidus_C").groupby("source").head(1).head(60)
    remembered = np.abs(built_in("liquidus", table) - table["liquidus_C"]).median()
    study = nearfield.fit_glass(table, "liquidus_C", models="sciglass", log=False, **QUICK)
    assert np.median(np.abs(study.held_out["sciglass"] - study.data.y)) > 1.5 * remembered


def test_a_small_study_gains_from_the_start_and_is_saved_whole(tmp_path):
    from nearfield.materials.saved import save_model

    glasses, new = melts(15, 2), melts(40, 3)
    table = glasses.assign(response=built_in("tg", glasses) + 273.15 + 12 + glasses["CaO"])
    truth, errors = built_in("tg", new) + 273.15 + 12 + new["CaO"], {}
    for start, models in (("none", "gp"), (None, "auto")):
        study = nearfield.fit_glass(table, "response", start_from=start, models=models, **QUICK)
        save_model(study.model, tmp_path / "model.nearfield", study.data.X)
        errors[start] = np.abs(nearfield.predict(tmp_path, new, basis="wt")["predicted"] - truth).mean()
    assert errors[None] < 0.6 * errors["none"]


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """A saved model of a simulated rate that no network knows, in mol% and against temperature."""
    from nearfield.materials.saved import save_model

    table = melts(80, 4).assign(**{"T (°C)": np.tile([50, 70, 90, 110], 20)})
    table["rate"] = rate(table, table["T (°C)"]) * np.random.default_rng(0).lognormal(0, 0.15, 80)
    study = nearfield.fit_glass(table, "rate", conditions=["T (°C)"], log=True, models="gp", **QUICK)
    path = tmp_path_factory.mktemp("earlier") / "model.nearfield"
    save_model(study.model, path, study.data.X)
    return path, table, study


def rate(glasses, celsius):
    return np.exp(0.3 * glasses["Na2O"] - 0.4 * glasses["Al2O3"] + 0.02 * (glasses["B2O3"] - 14) ** 2 + 0.03 * celsius)


@pytest.mark.parametrize("conditions", [["T (K)"], None])
def test_a_few_glasses_update_a_saved_model_in_other_units(earlier, conditions, tmp_path):
    from nearfield.materials.saved import save_model

    def measured(count, seed):
        celsius = np.random.default_rng(seed).uniform(50, 110, count) if conditions else np.full(count, 90.0)
        glasses = melts(count, seed)[OXIDES[::-1]]
        return glasses.assign(**{"T (K)": celsius + 273.15, "r": 2000 * rate(glasses, celsius)})

    table, new, errors = measured(12, 5), measured(40, 6), {}
    for start, models in (("none", "gp"), (earlier[0], "updated")):
        settings = {"start_from": start, "models": models, "conditions": conditions, "fractions": "wt", "log": True}
        study = nearfield.fit_glass(table, "r", **settings, **QUICK)
        save_model(study.model, tmp_path / "model.nearfield", study.data.X)
        errors[models] = np.abs(np.log(nearfield.predict(tmp_path, new, basis="wt")["predicted"] / new["r"])).mean()
    assert errors["updated"] < 0.85 * errors["gp"]


def test_a_saved_model_is_not_flattered_on_its_own_rows(earlier):
    path, table, first = earlier
    again = nearfield.fit_glass(
        table, "rate", conditions=["T (°C)"], log=True, start_from=path, models="updated", **QUICK
    )
    start = again.model.predictor.estimator.baseline.knowledge
    assert start.values(again.data.X, np.array([0]))[:, 0] * np.log(10) == pytest.approx(
        first.evidence.held_out * (np.log(10) if first.model.target.transform == "log10" else 1)
    )


def test_a_start_that_no_model_would_use_is_refused():
    table = melts(15, 2).assign(response=np.arange(15.0))
    with pytest.raises(nearfield.InputError, match="auto and sciglass"):
        nearfield.fit_glass(table, "response", start_from="sciglass:tg", models="gp", **QUICK)


def test_a_rate_that_only_varies_like_conductivity_keeps_the_whole_blend_and_no_start():
    table = melts(30, 7)
    scatter = np.random.default_rng(0).lognormal(0, 0.25, 30)
    table["release"] = built_in("conductivity", table, temperature=1000) * scatter
    plan = nearfield.fit_glass(table, "release", log=True, **QUICK | {"folds": 2}).plan
    assert "sciglass" not in plan.candidates["auto"].members and "lgbm-catb" in plan.candidates["auto"].members
