import io

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.stats import norm

import nearfield

OXIDES = ["SiO2", "B2O3", "Na2O", "Al2O3", "ZrO2"]
WASTE = {"Na2O": 40.0, "Al2O3": 10.0, "LOI": 50.0}
ADDITIVES = {
    "sand": {"SiO2": 98.0, "Al2O3": 1.0, "LOI": 1.0},
    "boric acid": "H3BO3",
    "zircon": {"ZrO2": 66.0, "SiO2": 34.0},
    "alumina": "Al2O3",
}
# Grams of each oxide from a gram of each material.
YIELDS = pd.DataFrame(
    [
        [0, 0, 0.4, 0.1, 0],
        [0.98, 0, 0, 0.01, 0],
        [0, 69.620 / (2 * 61.833), 0, 0, 0],
        [0.34, 0, 0, 0, 0.66],
        [0, 0, 0, 1, 0],
    ],
    ["waste", *ADDITIVES],
    OXIDES,
)
GLASSES = (YIELDS.T / YIELDS.sum(axis=1)).T.to_numpy()
RATE, MELT = np.array([-3.0, 2, 14, -5, -20]), np.array([6.0, -4, -5, 8, 9])


def problem(*limits, **keys):
    return {"waste": WASTE, "additives": ADDITIVES, "limits": list(limits)} | keys


@pytest.fixture
def linear_limits(publish):
    return [
        {"model": publish(dict(zip(OXIDES, RATE, strict=True)), "rate", transform="ln", rmse=0.4), "max": 2.0},
        {"model": publish(dict(zip(OXIDES, MELT, strict=True)), "melt", rmse=0.2), "min": 1.0, "max": 2.6},
    ]


def linear_programme(confidence):
    z = norm.ppf(confidence)
    rows = np.array([RATE, MELT, -MELT, [0, -1, 0, 0, 0], [0, 0, 0, 0, 1], [-1, 0, 0, 5, 0]]) @ GLASSES.T
    ends = [np.log(2) - 0.4 * z, 2.6 - 0.2 * z, -1 - 0.2 * z, -0.08, 0.06, 0]
    return linprog([-1, 0, 0, 0, 0], rows, ends, np.ones((1, 5)), [1])


BOUNDS = {"B2O3": {"min": 8}, "ZrO2": {"max": 6}, "SiO2 / Al2O3": {"min": 5}}


def test_linear_models_give_the_linear_programmes_optimum(linear_limits):
    result = nearfield.formulate(problem(*linear_limits, bounds=BOUNDS, weigh_to="0.001 g"))
    assert result.recipe.loading == pytest.approx(linear_programme(0.9).x[0], abs=1e-5)
    assert result.curve == pytest.approx({level: linear_programme(level).x[0] for level in result.curve}, abs=1e-5)
    assert len(result.curve) == 6
    assert not result.recipe.ceiling
    names = ["rate at most 2", "melt at most 2.6", "melt at least 1"]
    names += ["B2O3 at least 8 wt%", "ZrO2 at most 6 wt%", "SiO2 / Al2O3 at least 5"]
    assert result.recipe.binding == np.array(names)[linear_programme(0.9).slack < 1e-9].tolist()


@pytest.mark.parametrize("step", [0.01, 1.0])
def test_the_recipe_holds_as_printed(linear_limits, step):
    recipe = nearfield.formulate(
        problem(*linear_limits, bounds=BOUNDS, glass_mass="0.2 kg", weigh_to=f"{step} g")
    ).recipe
    masses = recipe.batch.set_index("material")["mass (g)"]
    assert (masses / step).to_numpy() == pytest.approx((masses / step).round().to_numpy())
    grams = masses @ YIELDS.loc[masses.index]
    glass = grams / grams.sum()
    assert grams.sum() == pytest.approx(200, abs=3 * step)
    assert recipe.loading == pytest.approx(0.5 * masses["waste"] / grams.sum(), rel=1e-4)
    assert glass["B2O3"] >= 0.08 - 1e-5
    assert glass["ZrO2"] <= 0.06 + 1e-6
    rate, melt = norm.cdf(np.log(2), glass @ RATE, 0.4), np.diff(norm.cdf([1, 2.6], glass @ MELT, 0.2))[0]
    assert rate >= 0.9 - 1e-5
    assert recipe.joint_confidence == pytest.approx(rate * melt, abs=1e-4)
    assert recipe.least_joint_confidence == pytest.approx(rate + melt - 1, abs=1e-4)


def test_a_curved_model_beats_100_000_feasible_random_recipes(publish):
    terms = dict(zip(OXIDES, RATE, strict=True)) | {"ZrO2^2": 90.0, "B2O3*Al2O3": 60.0, "B2O3^2": -9.0, "Al2O3^2": 20.0}
    model = publish(terms, rmse=0.3, ranges=dict.fromkeys(OXIDES, (0, 1)) | {"SiO2": (0.2, 1)})
    shares = np.random.default_rng(0).dirichlet([3, 4, 0.7, 1, 0.7], 600_000)
    _, boron, _, alumina, zirconia = (glass := shares @ GLASSES).T
    value = glass @ RATE + 90 * zirconia**2 + 60 * boron * alumina - 9 * boron**2 + 20 * alumina**2
    feasible = shares[(value + 0.3 * norm.ppf(0.9) <= 2) & (glass[:, 0] >= 0.2)]
    assert len(feasible) >= 100_000
    assert nearfield.formulate(problem({"model": model, "max": 2})).recipe.loading >= feasible[:, 0].max()


def test_among_equal_loadings_the_safest_is_chosen(linear_limits):
    bounds = {"Na2O": {"max": 20}, "ZrO2": {"max": 6}, "Al2O3": {"max": 9}}
    recipe = nearfield.formulate(problem(linear_limits[0], bounds=bounds)).recipe
    assert recipe.loading == pytest.approx(0.25, abs=1e-4)
    assert recipe.glass[["ZrO2", "Al2O3"]].tolist() == pytest.approx([6, 9], abs=0.1)
    assert recipe.ceiling == ["Na2O at most 20 wt%"]
    assert nearfield.formulate(problem(bounds=bounds)).recipe.loading == pytest.approx(0.25, abs=1e-4)


def test_a_fitted_models_glass_is_in_its_domain_and_qualifies(glass_study, tmp_path):
    result = nearfield.formulate(problem({"model": glass_study[1], "max": 6}), out=tmp_path)
    judged = nearfield.qualify(glass_study[1], tmp_path / "tables" / "glasses.csv", max=6).table.iloc[0]
    assert judged["verdict"] == "pass"
    assert result.recipe.loading > 0.25
    assert "simulated" in repr(result)
    assert all(
        "simulated" in (tmp_path / "tables" / f"{x}.csv").read_text() for x in ("batch", "glasses", "limits", "recipes")
    )
    assert "Simulated" in (tmp_path / "figures" / "loading_curve.svg").read_text(encoding="utf-8")

    chloride = problem({"model": glass_study[1], "max": 6}) | {"waste": WASTE | {"Cl": 0.2}}
    with pytest.raises(nearfield.InputError, match=r"no Cl \(domain of rate"):
        nearfield.formulate(chloride)


def test_an_unseen_oxide_may_count_as_others(glasses):
    lumped = glasses.rename(columns={"Al2O3": "Others"})
    model = nearfield.fit_glass(lumped, "rate", basis="wt", log=True, models=["linear"], folds=2, jobs=1).model
    result = nearfield.formulate(problem({"model": model, "max": 6}, count_as_others=["Al2O3"]))
    verdicts = [nearfield.qualify(model, result.glasses, max=6, count_as_others=x).table for x in ([], ["Al2O3"])]
    assert [table["verdict"][0] for table in verdicts] == ["outside", "pass"]
    assert verdicts[1]["predicted"][0] == pytest.approx(result.recipe.limits["predicted"][0])


def test_conflicts_are_named_and_bystanders_are_not(linear_limits, publish):
    bounds = {"B2O3": {"min": 2}, "SiO2": {"min": 60}, "Na2O + Al2O3": {"min": 45}}
    with pytest.raises(nearfield.InputError, match=r"all of: SiO2 at least 60 wt%; Na2O \+ Al2O3 at least 45 wt%\.$"):
        nearfield.formulate(problem(*linear_limits, bounds=bounds))
    opposed = {"model": publish(dict(zip(OXIDES, RATE, strict=True)), "twin"), "min": 1.0}
    with pytest.raises(nearfield.InputError, match=r"all of: rate at most 2; twin at least 1\."):
        nearfield.formulate(problem(*linear_limits, opposed))


def test_conditions_and_point_values(publish):
    terms = {"A": 0.0, "SiO2": 3000.0, "Others": 0.0}
    model = publish(terms, temperature={"form": "arrhenius", "unit": "K", "range": ["900 C", "1300 C"]})
    result = nearfield.formulate(problem({"model": model, "min": 1, "conditions": {"temperature": "1500 K"}}))
    assert result.recipe.glass["SiO2"] == pytest.approx(50, abs=0.01)
    assert np.isnan(result.recipe.joint_confidence)
    assert any("no confidence claim" in text for text in result.warnings)
    for conditions, message in [({}, "takes conditions"), ({"temperature": 1500}, "only for 900 to 1300")]:
        with pytest.raises(nearfield.InputError, match=message):
            nearfield.formulate(problem({"model": model, "min": 1, "conditions": conditions}))


def test_a_table_gives_a_recipe_each(cli, tmp_path):
    (tmp_path / "p.toml").write_text('[additives]\nsand = "SiO2"\n[bounds]\nNa2O = {max = 20}\nF = {max = 0}\n')
    (tmp_path / "w.csv").write_text("tank,Na (mg/kg),Al (mg/kg),F (mg/kg)\n1,22990,0,0\n2,22990,26982,0\n3,9,9,9\n")
    outcome = cli("formulate", "p.toml", "--wastes", "w.csv", "--jobs", 1, "--out", "out")
    table = pd.read_csv(tmp_path / "out" / "tables" / "recipes.csv")
    assert outcome.code == 0
    assert table["loading (wt%)"][:2].tolist() == pytest.approx([20, 20 * (1 + 101.96 / 61.98)], abs=0.01)
    assert "F at most 0" in pd.read_csv(io.StringIO(outcome.out))["conflict"][2]
    (tmp_path / "w.csv").write_text("tank,Na (M),Al (wt%)\n1,5,0.3\n")
    assert "all per volume" in cli("formulate", "p.toml", "--wastes", "w.csv").err


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"additives": {"sand": {"Si02": 100}}}, "Did you mean SiO2"),
        ({"additives": {"soda": {"Na2O": 58.5}}}, "LOI"),
        ({"additives": {"sand": "quartz"}}, "not a formula"),
        ({"waste": {"Na2O": 0.8, "Al2O3": 0.2}}, "100 wt%"),
        ({"bounds": {"Na2O + K2O / SiO2": {"max": 1}}}, "brackets"),
        ({"bounds": {"Na2O": {"min": 9, "max": 8}}}, "below max"),
        ({"bounds": {}}, "neither"),
        ({"confidence": 0.3}, "0.5"),
    ],
)
def test_bad_problems(keys, message):
    with pytest.raises(nearfield.InputError, match=message):
        nearfield.formulate(problem(bounds=BOUNDS) | keys)


def test_a_limit_whose_passes_have_failed_is_named(glasses):
    def warnings(rate):
        table = glasses.assign(rate=rate)
        model = nearfield.fit_glass(table, "rate", basis="wt", log=True, models=["linear"], folds=2, jobs=1).model
        return " ".join(nearfield.formulate(problem({"model": model, "max": 3})).warnings)

    # Some of the few glasses that look safe enough fail all the same, as if they had crystallised.
    spoilt = glasses["rate"].copy()
    spoilt[spoilt.nsmallest(12).index[::3]] = 4.5
    assert "may not hold here" in warnings(spoilt)
    assert "may not hold here" not in warnings(glasses["rate"])
