"""What format 1 stored must open in every later version. The files in 1/ are never written again.

They hold models of simulated tables, and one invented equation, with what each predicted when it was saved.
"""

from pathlib import Path

import pandas as pd
import pytest

import nearfield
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
