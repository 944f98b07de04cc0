"""What format 1 stored must open in every later version. The files in 1/ are never written again.

They hold models of simulated tables, and one invented equation, with what each predicted when it was saved.
"""

from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import tomli_w

import nearfield
from nearfield.materials.format_1 import migrate_settings
from nearfield.materials.saved import save_model
from nearfield.model.predictor import fit_predictors
from nearfield.study.file import read_study_file
from nearfield.tables import read_table
from nearfield.transport.saved_fit import load_fit

STORED = Path(__file__).parent / "1"
PREDICTIONS = pd.read_csv(STORED / "predictions.csv")


@pytest.mark.parametrize("path", sorted(STORED.glob("*.nearfield")), ids=lambda path: path.stem)
def test_a_stored_model_predicts_what_it_did(path):
    then = PREDICTIONS[PREDICTIONS["model"] == path.stem].reset_index(drop=True)
    now = nearfield.predict(path, STORED / then["table"][0]).head(len(then))
    columns = ["predicted", "lower", "upper", "in_domain"]
    pd.testing.assert_frame_equal(now[columns], then[columns], rtol=1e-5, atol=0)


def test_a_stored_model_still_serves_decisions_and_explanations():
    model, table = STORED / "glass.nearfield", pd.read_csv(STORED / "simulated_glasses.csv")
    explained = nearfield.explain_model(model, table.head(3), jobs=1)
    assert len(explained.shap) == 3
    assert {"pass", "fail"} <= set(nearfield.qualify(model, table, max=table["rate"].median()).table["verdict"])
    assert len(nearfield.suggest(model, 2)) == 2


def test_the_stored_study_file_runs_with_its_settings():
    study = nearfield.run(STORED / "study.toml")
    stored = nearfield.load_model(STORED / "glass.nearfield").settings
    assert study.model.settings.items() >= stored.items()
    assert len(study.data) == 30


def test_a_stored_cell_fit_opens():
    fit = load_fit(STORED / "simulated_cell_fit.json")
    assert (fit.species, fit.simulated, len(fit.draws)) == ("HCrO4-", True, 20)
    assert fit.draws[0].De == pytest.approx(6.003e-11, rel=1e-3, abs=0)


@pytest.mark.parametrize("name", ["glass", "clay", "extremes", "tuned"])
def test_a_stored_model_holds_its_recipe(name):
    """Fitted again on its own rows, as explanations do on folds, it is still about as near to them."""
    model = nearfield.load_model(STORED / f"{name}.nearfield")
    data, predictor = model.evidence.data, model.predictor
    again = fit_predictors(predictor.steps, {name: predictor.estimator}, data, model.evidence.groups)[name]
    assert np.std(again.predict(data.X) - predictor.predict(data.X)) < 0.3 * np.std(data.y)


@pytest.mark.parametrize("name", ["glass", "clay", "imported"])
def test_a_stored_model_saved_again_keeps_its_answers_and_loses_its_table(name, tmp_path):
    model = nearfield.load_model(STORED / f"{name}.nearfield")
    table = STORED / PREDICTIONS.set_index("model")["table"][name].iloc[0]
    save_model(model, tmp_path / "model.nearfield", model.reader.read(read_table(table)).X)
    pd.testing.assert_frame_equal(nearfield.predict(tmp_path, table), nearfield.predict(model, table))
    assert "table.csv" not in ZipFile(tmp_path / "model.nearfield").namelist()


@pytest.mark.parametrize(
    ("material", "written", "meant"),
    [
        (
            "glass",
            {"target": "PCT", "log": False, "paper": False, "density": 2.65, "jobs": 8, "scheduler": "tcp://head:8786"},
            {"target": "PCT", "log": False, "start_from": "none", "law": "none"},
        ),
        (
            "glass",
            {"depth": "d", "days": 24, "log": False, "density": 2.8},
            {"depth": "d", "days": 24, "density": 2.8, "start_from": "none", "law": "none"},
        ),
        ("clay", {"log": False, "cutoff": 8.0, "sorption": False, "paper": True}, {"paper": True}),
        ("table", {"target": "y"}, {"target": "y", "log": False}),
    ],
)
def test_what_a_study_file_was_given_by_default_is_not_the_users(tmp_path, material, written, meant):
    path = tmp_path / "study.toml"
    path.write_text(tomli_w.dumps({"format": 1, "domain": material, "table": "t.csv"} | written), encoding="utf-8")
    assert read_study_file(path, migrate_settings) == (material, tmp_path / "t.csv", meant)
