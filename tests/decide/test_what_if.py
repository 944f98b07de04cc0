import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import nearfield

GLASS = {"SiO2 (wt%)": 60.0, "B2O3 (wt%)": 20.0, "Na2O (wt%)": 15.0, "Li2O (wt%)": 5.0}
TERMS = {"SiO2": 10.0, "B2O3": 0.0, "Na2O": -10.0, "Li2O": -40.0}


def test_a_published_covariance_gives_the_textbook_interval(publish, tmp_path):
    covariance = pd.DataFrame(np.diag([1.0, 1, 4, 9]), TERMS, TERMS)
    covariance.loc["Na2O", "Li2O"] = covariance.loc["Li2O", "Na2O"] = 2
    covariance.to_csv(tmp_path / "c.csv", index_label="term")
    model = publish(TERMS, transform="ln", rmse=0.1, covariance=tmp_path / "c.csv")
    for claim, variance in {"mean": 9e-4, "measurement": 9e-4 + 2 * 0.1**2}.items():
        row = nearfield.compare(model, GLASS, swap="Na2O=-1,Li2O=+1", claim=claim).table.iloc[0]
        expected = np.exp([-0.3, *norm.interval(0.9, -0.3, np.sqrt(variance))])
        assert row[["ratio", "ratio lower", "ratio upper"]].tolist() == pytest.approx(expected)
        assert row["lower"] < row["difference"] < row["upper"] < 0


def test_other_oxides_make_room_for_an_addition_and_glasses_are_named(publish):
    model = publish(TERMS, rmse=0.1)
    row = nearfield.compare(model, GLASS, swap={"B2O3": 8}).table.iloc[0]
    assert row["after"] == pytest.approx(0.9 * 2.5)
    assert row["upper"] - row["difference"] == pytest.approx(norm.ppf(0.95) * 0.1 * np.sqrt(2))
    assert "independent" in row["note"]
    glasses = pd.DataFrame([{"glass": "A"} | GLASS, {"glass": "B"} | GLASS | {"SiO2 (wt%)": 50, "B2O3 (wt%)": 30}])
    table = nearfield.compare({"limits": [{"model": model, "min": 2}]}, glasses, against="b").table
    assert table.loc[0, ["from", "to", "verdict before", "verdict after"]].tolist() == ["B", "A", "fail", "pass"]
    assert table["difference"].tolist() == pytest.approx([1])
    for options, message in [
        ({}, "one glass"),
        ({"swap": "Li2O=-6"}, "too little Li2O"),
        ({"swap": "Li2O"}, "write it like"),
    ]:
        with pytest.raises(nearfield.InputError, match=message):
            nearfield.compare(model, GLASS, **options)


def test_a_fitted_models_interval_holds_the_planted_effect_and_is_narrow(glass_study, glasses):
    model, some = glass_study[0].model, glasses.iloc[:, 2:7]
    table = nearfield.compare(model, some, swap="SiO2=-1,Na2O=1", basis="wt").table
    assert ((table["ratio lower"] < np.exp(0.12)) & (np.exp(0.12) < table["ratio upper"])).mean() >= 0.9
    single = nearfield.predict(model, some, basis="wt")
    assert (
        np.log(table["ratio upper"] / table["ratio lower"]).median()
        < np.log(single["upper"] / single["lower"]).median() / 3
    )


def test_an_oxide_that_the_table_held_fixed_does_not_widen_a_swap_of_others():
    bounds = {"SiO2": [45, 60], "B2O3": [8, 18], "Na2O": [12, 24], "Li2O": [0, 5], "Cl": 0.3}
    table = nearfield.design({"basis": "wt", "bounds": bounds}, 30).table
    table["y"] = 0.2 * table["Li2O"] + 0.1 * table["Na2O"] + np.random.default_rng(0).normal(0, 0.05, 30)
    model = nearfield.fit_glass(table, "y", models=["linear"], jobs=1).model
    row = nearfield.compare(
        model, "SiO2=59,B2O3=16,Na2O=22,Li2O=2.8,Cl=0.2", swap="na2o=-1,li2o=1", basis="wt"
    ).table.iloc[0]
    assert 0.05 < row["lower"] < 0.1 < row["upper"] < 0.15
    assert row["to"] == "Na2O -1, Li2O +1 wt%"


def test_a_contour_map_rescales_the_rest_and_draws_the_limits_edge(publish):
    model = publish(TERMS, rmse=0.1)
    result = nearfield.map_region(model, GLASS, ["SiO2", "Na2O"], ranges={"SiO2": (50, 70)}, max=2.5)
    points = result.tables["points"]
    silica, soda = points["SiO2 (wt%)"], points["Na2O (wt%)"]

    def value(silica, soda):
        return (10 * silica - 10 * soda - 40 * (100 - silica - soda) / 5) / 100

    assert points["p predicted"].tolist() == pytest.approx(value(silica, soda).tolist())
    assert (points["verdict"] == "pass").tolist() == (value(silica, soda) <= 2.5 - 0.1 * norm.ppf(0.9)).tolist()
    edge, lines = result.found.edges(), result.found.contours(result.found.specification.criteria[0])
    assert value(edge["x"], edge["y"]).to_numpy() == pytest.approx(2.5 - 0.1 * norm.ppf(0.9))
    assert value(lines["x2"], lines["y2"]).tolist() == pytest.approx(lines["level"].tolist())
    areas = result.found.areas().eval("area = (x2 - x) * (y2 - y)").groupby("verdict")["area"].sum()
    assert (areas / areas.sum()).to_dict() == pytest.approx(
        points["verdict"].value_counts(normalize=True).to_dict(), abs=0.02
    )


def test_a_ternary_keeps_the_sum_of_its_oxides(cli, publish, tmp_path):
    publish(TERMS, rmse=0.1)
    glass = "SiO2=60,B2O3=20,Na2O=15,Li2O=5"
    outcome = cli("map", "p", glass, "--basis", "wt", "--oxides", "SiO2,B2O3,Na2O", "--range", "Na2O=5:", "--out", "m")
    points = pd.read_csv(tmp_path / "m" / "tables" / "points.csv")
    assert outcome.code == 0
    assert points.iloc[:, :3].sum(axis=1).to_numpy() == pytest.approx(95)
    assert points["Na2O (wt%)"].min() == 5
    assert "Contours: p" in (tmp_path / "m" / "figures" / "map_1.svg").read_text(encoding="utf-8")
    assert "two or three" in cli("map", "p", glass, "--basis", "wt", "--oxides", "SiO2").err


def test_lithium_for_sodium_thins_a_melt_by_the_built_in_model():
    glass = "SiO2=52,B2O3=12,Na2O=18,Al2O3=8,CaO=6,ZrO2=4"
    options = {"swap": "Na2O=-3,Li2O=3", "conditions": {"temperature": 1150}, "basis": "wt"}
    row = nearfield.compare("sciglass:viscosity", glass, **options).table.iloc[0]
    assert 0.3 < row["ratio lower"] < row["ratio"] < 1
    assert "independent" not in row["note"]


@pytest.mark.parametrize(("header", "factor"), [("log10 viscosity (Pa s)", 1), ("ln visc (Pa.s)", np.log(10))])
def test_the_temperature_at_a_viscosity_where_the_column_holds_logarithms(header, factor):
    rows = pd.DataFrame([{"SiO2": x, "Na2O": 100 - x, "T (°C)": t} for x in range(60, 80) for t in (1000, 1100, 1200)])
    rows[header] = factor * (-2 + 40 * rows["SiO2"] / (rows["T (°C)"] - 220))
    model = nearfield.fit_glass(rows, header, basis="wt", models=["linear"], folds=2, jobs=1).model
    found = nearfield.curve(model, pd.DataFrame({"SiO2": [66], "Na2O": [34]}), at="100 P", basis="wt").temperatures
    assert found["temperature (°C)"][0] == pytest.approx(220 + 40 * 66 / 3, abs=3)
