"""Several targets, results on other sheets, and results as they are measured."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import nearfield
from nearfield import InputError

OXIDES = ["SiO2", "B2O3", "Na2O", "Al2O3", "ZrO2"]
QUICK = {"basis": "wt", "models": ["linear"], "folds": 3, "jobs": 1, "figures": "none", "start_from": "none"}


def log_viscosity(glasses, celsius):
    return -2.6 + (3300 + 25 * (glasses["SiO2"] - 52) - 40 * (glasses["Na2O"] - 19)) / (celsius - 260)


@pytest.fixture(scope="module")
def campaign(glasses):
    noise = np.random.default_rng(1).normal(0, 1, (5, len(glasses)))
    wide = {
        f"viscosity {t} °C (Pa s)": 10 ** (log_viscosity(glasses, t) + 0.02 * noise[i])
        for i, t in enumerate([950, 1050, 1150, 1250])
    }
    return glasses.assign(**{"Tg (°C)": 700 - 8 * glasses["Na2O"] + 3 * noise[4]}, **wide)


def test_several_targets_give_one_folder_that_predict_takes_whole(campaign, cli, tmp_path):
    campaign.to_csv("table.csv", index=False)
    options = ["--basis", "wt", "--models", "linear", "--folds", 3, "--jobs", 1, "--figures", "none", "--out", "out"]
    assert cli("fit", "glass", "table.csv", "--target", "rate", "--target", "tg", *options).code == 0
    assert [path.name for path in tmp_path.rglob("*.html")] == ["report.html"]
    assert [nearfield.load_model("out", name).target.transform for name in ("rate", "Tg")] == ["ln", "none"]
    predicted = nearfield.predict("out", campaign, basis="wt")
    np.testing.assert_allclose(predicted["tg predicted"], 700 - 8 * campaign["Na2O"], atol=4)
    assert (predicted["rate lower"] < predicted["rate predicted"]).all()
    assert list(nearfield.run("out", jobs=1).studies) == ["rate", "tg"]
    with pytest.raises(InputError, match="has models of rate, tg"):
        nearfield.load_model("out")


def test_one_target_is_no_feature_of_another(campaign):
    settings = {"models": ["linear"], "folds": 3, "jobs": 1}
    fitted = nearfield.fit_table(campaign[[*OXIDES[1:], "rate", "Tg (°C)"]], ["rate", "Tg"], **settings)
    assert [model.space.names for model in fitted.model.values()] == [OXIDES[1:]] * 2


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return path


def test_results_on_other_sheets_are_joined_by_name(campaign, tmp_path):
    results = campaign[["glass", "source", "rate"]][::-1][:80].rename(columns={"glass": "Sample ID"})
    results["Sample ID"] = results["Sample ID"].str.lower()
    path = workbook(tmp_path / "book.xlsx", Leaching=results, Oxides=campaign[["glass", *OXIDES, "Tg (°C)"]])
    fitted = nearfield.fit_glass(path, ["rate", "Tg"], **QUICK)
    alone = nearfield.fit_glass(campaign[::-1][:80], "rate", **QUICK)
    np.testing.assert_allclose(fitted.studies["rate"].evidence.held_out, alone.evidence.held_out, atol=1e-8)
    assert len(fitted.studies["Tg"].data) == 96
    assert any("no row for 16" in notice.text for notice in fitted.notices)


def test_a_fault_in_a_joined_workbook_is_named_on_its_own_sheet(campaign, tmp_path):
    oxides, results = campaign[["glass", *OXIDES]].astype(object), campaign[["glass", "rate"]][::-1]
    misnamed = workbook(tmp_path / "a.xlsx", Oxides=oxides, Results=results.replace("G7", "G-7x"))
    with pytest.raises(InputError, match=r'"Results", row 90.*"G-7x" is not a name'):
        nearfield.fit_glass(misnamed, "rate", **QUICK)
    oxides.loc[3, "B2O3"] = "1O.5"
    with pytest.raises(InputError, match=r'"Oxides", row 5, column "B2O3"'):
        nearfield.fit_glass(workbook(tmp_path / "b.xlsx", Oxides=oxides, Results=results), "rate", **QUICK)


@pytest.fixture(scope="module")
def viscosity(campaign, tmp_path_factory):
    folder = tmp_path_factory.mktemp("viscosity")
    nearfield.fit_glass(campaign[:60], "viscosity", out=folder, **QUICK)
    return folder


def test_viscosity_follows_the_planted_vft_law_beyond_the_measured_temperatures(campaign, viscosity):
    new = campaign[60:][OXIDES]
    for celsius in (850, 1100, 1350):
        predicted = nearfield.predict(viscosity, new.assign(**{"temperature (K)": celsius + 273.15}), basis="wt")
        assert np.abs(np.log10(predicted["predicted"]) - log_viscosity(new, celsius)).mean() < 0.03


def test_long_rows_give_the_model_of_wide_columns(campaign, viscosity):
    columns = [name for name in campaign if name.startswith("visc")]
    long = campaign[:60].melt(["glass", "source", *OXIDES], columns, "T (K)", "η (Pa s)")
    long["T (K)"] = long["T (K)"].str.extract(r"(\d+)").astype(float) + 273.15
    new = campaign[60:][OXIDES].assign(**{"T (K)": 1373.15, "temperature (°C)": 1100})
    models = [nearfield.fit_glass(long, "η", **QUICK).model, viscosity]
    np.testing.assert_allclose(*(nearfield.predict(x, new, basis="wt")["predicted"] for x in models), rtol=1e-6)


def test_the_temperature_at_a_viscosity(campaign, viscosity):
    new = campaign[60:70][["glass", *OXIDES]]
    found = nearfield.curve(viscosity, new, at=["100 P"], basis="wt").temperatures
    exact = 260 + (log_viscosity(new, 261) + 2.6).to_numpy() / 3.6
    np.testing.assert_allclose(found["temperature (°C)"], exact, atol=8)
    assert (found["lower"] < found["temperature (°C)"]).all()
    assert (found["upper"] > found["temperature (°C)"]).all()


def test_a_yes_or_no_gives_the_planted_probability(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(100 * rng.dirichlet([50, 14, 18, 8, 5], 1300), columns=OXIDES)
    chance = expit(0.5 * (table["Al2O3"] - 9) + 0.3 * (table["Na2O"] - 19) - 0.5)
    table["nepheline"] = np.where(rng.random(1300) < chance, "Yes", "no")
    nearfield.fit_glass(table[:150], "nepheline", basis="wt", folds=3, jobs=1, figures="none", out=tmp_path)
    predicted = nearfield.predict(tmp_path, table[150:], basis="wt")
    assert np.abs(predicted["predicted"] - chance[150:]).mean() < 0.08
    assert ((predicted["lower"] < chance[150:]) & (chance[150:] < predicted["upper"])).mean() > 0.8
    verdicts = nearfield.qualify(tmp_path, table[150:], basis="wt", max=0.2).table["verdict"]
    assert (verdicts == "pass").sum() > 100
    assert (chance[150:][verdicts == "pass"] > 0.2).mean() < 0.1
    table.loc[5, "nepheline"] = "trace"
    with pytest.raises(InputError, match=r'row 7.*"trace" is neither yes nor no'):
        nearfield.fit_glass(table, "nepheline", basis="wt")


def test_raw_leachates_become_normalised_releases(glasses):
    boron = glasses["B2O3"] / 100 * 0.31055
    raw = glasses.drop(columns="rate").assign(**{"B (ppm)": glasses["rate"] * boron * 1000 / 10 + 0.2, "dilution": 10})
    settings = QUICK | {"leachate": "B", "blank": 0.2}
    per_litre = nearfield.fit_glass(raw, dilution="dilution", **settings)
    per_area = nearfield.fit_glass(raw, dilution=10, release_unit="g/m2", surface_to_volume=4000, **settings)
    np.testing.assert_allclose(np.exp(per_litre.data.y), glasses["rate"], rtol=1e-3)
    np.testing.assert_allclose(np.exp(per_area.data.y), glasses["rate"] / 4, rtol=1e-3)
    assert [study.model.target.title for study in (per_litre, per_area)] == ["PCT B (g/L)", "PCT B (g/m²)"]
    for study, limit, same in ((per_litre, "3 g/m2", 6), (per_area, "6 g/L", 1.5)):
        tables = [nearfield.qualify(study.model, glasses, basis="wt", max=x).table for x in (limit, same)]
        pd.testing.assert_frame_equal(*tables)
    with pytest.raises(InputError, match=r'"dilution": would change the releases'):
        nearfield.fit_glass(raw, **settings)


@pytest.mark.parametrize("setting", [{"density": 2.6}, {"dilution": 10}, {"slope_after": 7}, {"law": "vft"}])
def test_a_setting_that_would_go_unused_stops(glasses, setting):
    with pytest.raises(InputError, match=f"`{next(iter(setting))}` needs"):
        nearfield.fit_glass(glasses, "rate", **QUICK, **setting)


def test_the_sheet_of_compositions_is_found_beside_sheets_of_results(campaign, viscosity, tmp_path):
    oxides = campaign[:3][["glass", *OXIDES]].assign(**{"Temp (K)": 1373.15})
    melts = pd.DataFrame({"glass": ["G0", "G1"], "temperature (°C)": 1100, "viscosity": [3.0, 4.0]})
    predicted = nearfield.predict(viscosity, workbook(tmp_path / "book.xlsx", Melts=melts, Oxides=oxides), basis="wt")
    np.testing.assert_allclose(np.log10(predicted["predicted"]), log_viscosity(oxides, 1100), atol=0.05)


def test_a_logarithm_is_known_however_its_header_is_joined(glasses):
    def verdicts(header, limit):
        model = nearfield.fit_glass(glasses.assign(**{header: np.log10(glasses["rate"])}), header, **QUICK).model
        return nearfield.qualify(model, glasses[OXIDES], basis="wt", max=limit).table["verdict"].tolist()

    middle = glasses["rate"].median()
    assert verdicts("logRelease (g/L)", np.log10(middle)) == verdicts("log10Release (g/L)", f"{middle} g/L")
    with pytest.raises(InputError, match="unstated base"):
        verdicts("logRelease (g/L)", f"{middle} g/L")
