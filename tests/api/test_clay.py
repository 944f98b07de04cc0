import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import nearfield
from nearfield.materials.clay.candidates import clay_candidates
from nearfield.materials.clay.dataset import load_experiments
from nearfield.materials.clay.settings import ClaySettings
from nearfield.materials.clay.simulation import DE, DENSITY, simulate_clay, simulate_unseen, true_log_De
from nearfield.tables import read_table

SIMULATED = simulate_clay()
QUICK = {"folds": 2, "jobs": 1, "figures": "none"}


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clay")
    simulate_unseen().to_csv(folder / "unseen.csv", index=False)
    study = nearfield.fit_clay(SIMULATED.table[::3], external=folder / "unseen.csv", out=folder, **QUICK)
    return study, folder


def test_the_saved_model_predicts_the_planted_truth_and_names_the_cells_it_filled(fitted):
    new = simulate_unseen().drop(columns=[DE, "stacking number"])
    truth = true_log_De(new)
    new.loc[3, "pH"] = new.loc[4, "T (°C)"] = np.nan
    predictions = nearfield.predict(fitted[1], new)
    assert np.abs(np.log10(predictions["predicted"]) - truth).mean() < 0.2
    assert "filled pH = " in predictions["note"][3]
    assert "filled temperature = " in predictions["note"][4]
    assert "filled" not in predictions["note"][5]


def test_external_errors_are_percentages_of_the_measurement(fitted):
    unseen, errors = simulate_unseen(), pd.read_csv(fitted[1] / "tables" / "external.csv")
    archie = 2.299e-9 * (1 - unseen[DENSITY].iloc[-1] / 2760) ** 2
    assert errors["Archie's law (%)"].iloc[-1] == pytest.approx(100 * (archie / unseen[DE].iloc[-1] - 1))
    predicted = nearfield.predict(fitted[1], unseen)["predicted"]
    np.testing.assert_allclose(errors["auto (%)"], 100 * (predicted / unseen[DE] - 1), rtol=1e-6)


def test_the_report_has_the_gaps_the_arms_and_the_density_curves(fitted):
    study, folder = fitted
    assert study.details.gaps["tied_to"].tolist() == ["the source"]
    cells = pd.read_csv(folder / "tables" / "imputed_cells.csv")
    assert cells["row"].tolist() == study.data.rows[SIMULATED.table["pH"][::3].isna()].tolist()
    only_complete, *all_rows = study.details.arms.scores["MAE"]
    assert only_complete > max(all_rows)
    series = study.details.density_series.query("species == 'Cs+' and series == 'table'")
    caesium = SIMULATED.table[::3].query("species == 'Cs+'")
    np.testing.assert_allclose(series["ratio"], caesium[DE] / 2.058e-9)


def test_a_test_folds_targets_change_nothing_fitted_for_that_fold(fitted):
    first, table = fitted[0], SIMULATED.table[::3].copy()
    table.iloc[first.folds[0][1], table.columns.get_loc(DE)] = 1e-13
    second, X = nearfield.fit_clay(table, **QUICK), first.data.X
    np.testing.assert_array_equal(first.fold_predictors[0].predict(X), second.fold_predictors[0].predict(X))
    assert not np.allclose(first.fold_predictors[1].predict(X), second.fold_predictors[1].predict(X))


def test_the_hybrid_keeps_the_trend_below_the_densities_that_it_has_seen():
    data = load_experiments(read_table(SIMULATED.table), ClaySettings())
    density, candidates = SIMULATED.table[DENSITY].to_numpy(), clay_candidates(data, seed=0)
    dense, loose = data.take(density >= 1400), replace(data, y=SIMULATED.log_De).take(density == 800)
    hybrid, trees = (candidates[x].fit(dense.X, dense.y).predict(loose.X) - loose.y for x in ("hybrid", "lgbm-catb"))
    assert trees.mean() < -0.3
    assert np.abs(hybrid).mean() < 0.8 * np.abs(trees).mean()


def test_predictions_keep_the_targets_unit():
    table = SIMULATED.table[:324:4]
    scaled = table.drop(columns=DE).assign(**{"De (cm2/s)": table[DE] * 1e4})
    plain, other = (nearfield.fit_clay(x, models=["hybrid"], **QUICK) for x in (table, scaled))
    assert np.mean(other.evidence.held_out - plain.evidence.held_out) == pytest.approx(4, abs=0.02)
    np.testing.assert_allclose(other.details.theory["mae"][1:], plain.details.theory["mae"][1:])


def test_the_papers_protocol(cli, tmp_path):
    table = SIMULATED.table[(SIMULATED.table.index % 3 == 0) | SIMULATED.table.index.isin(SIMULATED.outliers[:2])]
    table.to_csv("table.csv", index=False)
    options = ["--models", "lgbm,svm", "--tune", 4, "--folds", 2, "--jobs", 1, "--figures", "none", "--out", "out"]
    outcome = cli("fit", "clay", "table.csv", "--paper", *options)
    assert outcome.code == 0
    assert "Kd or α is an input" in outcome.out + outcome.err

    def listing(name):
        return pd.read_csv(tmp_path / "out" / "tables" / f"{name}.csv")

    dropped = listing("curation").query("action == 'dropped'")
    planted = np.flatnonzero(table.index.isin(SIMULATED.outliers)) + 2
    assert len(dropped) > 0 and set(dropped["row"]) <= set(planted)
    assert len(listing("paper_scores")) == 2 * 2 * 3
    assert listing("paper_times")["evaluations"].tolist() == [4] * 4
    assert (
        listing("paper_datasets").query("dataset == 'Dataset III'")["count"].tolist()
        == [len(table) - len(dropped)] * 17
    )
    assert listing("without_sorption")["MSE"].is_monotonic_increasing
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    charts = json.loads(re.search("const charts = (.*);", page)[1])
    for panel in charts["paper_parity"]["concat"]:
        points = pd.DataFrame(charts["paper_parity"]["datasets"][panel["data"]["name"]]).query("part == 'test'")
        assert points["measured"].between(1e-15, 1e-8).all()
        r2 = r2_score(np.log(points["measured"]), np.log(points["predicted"]))
        assert panel["layer"][-1]["mark"]["text"][0].startswith(f"R² = {r2:.3f}")


def test_a_table_without_species_still_fits_and_says_what_it_lacks():
    study = nearfield.fit_clay(SIMULATED.table[:324:5][["source", DENSITY, "pH", DE]], **QUICK)
    assert "hybrid" not in study.fitted
    assert "for want of Dw and charge" in " ".join(study.warnings)


def test_the_paper_protocol_needs_complete_rows():
    with pytest.raises(nearfield.InputError, match="pH has the most gaps"):
        nearfield.fit_clay(SIMULATED.table[310:], paper=True, **QUICK)
