from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.api import explain as workflow

OXIDES = ["Al2O3", "B2O3", "Na2O", "SiO2", "ZrO2"]
QUICK = ["--figures", "none", "--jobs", "1"]


def read(name, folder="why"):
    return pd.read_csv(f"{folder}/tables/{name}.csv")


def test_a_studys_report_explains_its_model(glass_study):
    _, folder = glass_study
    ranking, effects = read("ranking", folder), read("effects", folder).set_index("feature")
    assert set(ranking["feature"][:2]) == {"Na2O", "ZrO2"} and (ranking["worst rank"][:2] <= 2).all()
    assert effects.loc[["Na2O", "ZrO2"], "effect"].tolist() == ["raises", "lowers"]
    assert set(effects["unit"]) == {"wt%"}
    # Adding 1 wt% Na2O adds 0.12, and dilutes the 5.3 wt% of ZrO2 by one part in 81.
    assert effects.loc["Na2O", "slope"] == pytest.approx(0.12 + 0.2 * 5.3 / 81, rel=0.1)
    assert (folder / "figures" / "shap_summary.svg").exists()


def test_values_add_up_to_each_input_rows_prediction(cli, glass_study, glasses):
    _, folder = glass_study
    rows = glasses[:7].copy()
    rows.loc[6, OXIDES] = [8, 14, 18, 30, 30]
    rows.to_csv("new.csv", index=False)
    outcome = cli("explain", folder, "new.csv", "--basis", "wt", "--out", "why", "--row", "g3", *QUICK)
    assert outcome.code == 0 and "1 of 7 rows are outside" in outcome.err and "Starting from G3" in outcome.out
    shap = read("shap")
    assert shap.columns.tolist() == [*OXIDES, "base_value", "output"]
    predicted = nearfield.predict(folder, rows, basis="wt")["predicted"]
    np.testing.assert_allclose(shap["output"], np.log(predicted), rtol=1e-6)
    np.testing.assert_allclose(shap.drop(columns="output").sum(axis=1), shap["output"], rtol=0, atol=1e-6)
    np.testing.assert_allclose(read("traces_centre")["value"], rows.loc[3, OXIDES].astype(float))
    assert read("shap_rows")["in_domain"].tolist() == [True] * 6 + [False]
    alone = nearfield.explain_model(folder, rows[2:3], basis="wt", jobs=1).shap
    np.testing.assert_allclose(alone.iloc[0], shap.iloc[2], atol=1e-6)


def test_without_a_table_the_saved_model_is_refitted_and_tested(cli, glass_study, monkeypatch):
    _, folder = glass_study
    monkeypatch.setattr(workflow, "MOST_OWN_ROWS", 20)
    assert cli("explain", folder, "--out", "why", "--row", "50", "--reference", "mean", *QUICK).code == 0
    assert 50 in read("shap_rows")["row"].tolist()
    page = Path("why/report.html").read_text(encoding="utf-8")
    assert " of the 96 rows" in page and "the mean row" in page and "<script>window.injected" not in page
    assert read("effects")["margin"].notna().all()
    errors = read("extremes").pivot(index="held out", columns="model", values="RMSE")
    assert (errors["auto"] < errors["constant"] / 2).all()
    assert len(read("overfitting_sweep")) == 7


def test_categories_gaps_and_awkward_names(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"output": rng.normal(size=60), "T [K]": 10 ** rng.uniform(-12, -8, 60), "flat": 1.0})
    table["kind"] = rng.choice(["x", "</script>", "z"], 60)
    table["y"] = table["output"] + np.log10(table["T [K]"]) + 3 * (table["kind"] == "z")
    table.loc[::9, "output"], table.loc[::13, "kind"] = np.nan, None
    model = nearfield.fit_table(table, "y", models=["linear"], folds=2, jobs=1).model
    found = nearfield.explain_model(model, table.replace({"x": "new"}), out=tmp_path, jobs=1)
    assert found.shap.columns.tolist() == ["input output", "T [K]", "flat", "kind", "base_value", "output"]
    effects = found.effects.set_index("feature")
    assert effects["effect"].to_dict() == {"kind": "differs by level", "output": "raises", "T [K]": "raises"}
    assert effects.loc["T [K]", "slope"] == pytest.approx(1, abs=0.15)
    assert "&lt;/script&gt;" in (tmp_path / "figures" / "traces_by_level.svg").read_text(encoding="utf-8")


def test_an_imported_model_is_explained_against_the_table(tmp_path, glasses):
    (tmp_path / "terms.csv").write_text("term,coefficient\nNa2O,12\nOthers,2\n", encoding="utf-8")
    description = {"target": "rate", "unit": "", "transform": "ln", "amounts": "mass fraction"}
    ranges = {"Na2O": [0, 0.4], "Others": [0.6, 1]}
    model = nearfield.import_model(description | {"coefficients": tmp_path / "terms.csv", "ranges": ranges})
    found = nearfield.explain_model(model, glasses[:30], basis="wt", out=tmp_path / "why", figures="none", jobs=1)
    np.testing.assert_allclose(found.shap["output"], 2 + 0.1 * glasses["Na2O"][:30])
    assert found.effects.set_index("feature").loc["Na2O", "slope"] == pytest.approx(0.1)
    for table, message in [(None, "Give a TABLE"), (glasses[:1], "two or more that differ")]:
        with pytest.raises(nearfield.InputError, match=message):
            nearfield.explain_model(model, table, basis="wt")


def test_a_study_tuned_for_extrapolation_is_saved_and_tested(cli, glasses):
    glasses[:40].to_csv("glasses.csv", index=False)
    options = ["--target", "rate", "--basis", "wt", "--log", "--models", "gpr", "--folds", "2", *QUICK]
    assert cli("fit", "glass", "glasses.csv", "--extrapolate", "--out", "why", *options).code == 0
    assert "gpr" in read("extremes")["model"].tolist()
    assert type(nearfield.load_model("why").predictor.estimator).__name__ == "ExtremesTuned"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--row", "G999"], 'no row is "G999"'),
        (["--reference", "median"], '"table" or "mean"'),
        (["--figures", "png"], "figures"),
        (["--jobs", "0"], "jobs"),
    ],
)
def test_bad_options_are_refused(cli, glass_study, options, message):
    outcome = cli("explain", glass_study[1], "--out", "why", *options)
    assert outcome.code == 2 and message in outcome.err and not Path("why").exists()


def test_a_studys_report_is_never_replaced_and_a_long_table_is_refused(glass_study, glasses, monkeypatch):
    _, folder = glass_study
    with pytest.raises(nearfield.InputError, match="output of another command"):
        nearfield.explain_model(folder, out=folder)
    monkeypatch.setattr(workflow, "MOST_ROWS", 95)
    with pytest.raises(nearfield.InputError, match="96 rows, and explain takes 95"):
        nearfield.explain_model(folder, glasses, basis="wt")
