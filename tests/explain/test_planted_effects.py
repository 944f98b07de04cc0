"""The analyses recover what the simulators planted. checks/test_planted_effects.py does this for the default models."""

import numpy as np
import pytest

from nearfield import models
from nearfield.explain.interactions import strongest_partners
from nearfield.explain.samples import median_row, representative
from nearfield.explain.shapley import shapley_values
from nearfield.explain.traces import Traces
from nearfield.materials.clay.material import Bentonite
from nearfield.materials.clay.settings import ClaySettings
from nearfield.materials.clay.simulation import TRENDS, simulate_clay
from nearfield.materials.clay.trends import against_paper, learnt_trends
from nearfield.materials.glass.dataset import load_glasses
from nearfield.materials.glass.settings import GlassSettings
from nearfield.materials.glass.simulation import INFLUENTIAL, simulate_vht
from nearfield.model.predictor import fit_predictors
from nearfield.tables import read_table


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_glass(seed):
    data = load_glasses(read_table(simulate_vht(seed)), GlassSettings(depth="depth", days="days", paper=True))
    space, X, columns = data.space, data.X, list(range(data.X.shape[1]))
    model = models.Encoded(models.SupportVectors(), space).fit(X, data.y)
    traces = Traces.of(space, median_row(space, X), X, columns)
    effects = traces.effects(model.predict(traces.X), np.empty((0, len(traces.X)))).set_index("feature")["effect"]
    assert set(effects[["Na2O", "Li2O", "K2O"]]) == {"raises"}
    assert set(effects[["ZrO2", "TiO2", "SnO2", "SiO2"]]) == {"lowers"}

    rows = X[representative(space, X, 60)]
    values = shapley_values(model, space, rows, X[representative(space, X, 16)]).values
    ranked = [space.names[column] for column in np.argsort(-np.abs(values).mean(axis=0))]
    assert set(ranked[:3]) == set(INFLUENTIAL[:3]) and set(ranked[:6]) == set(INFLUENTIAL[:6])
    partners = strongest_partners(space, rows, values, columns).set_index("feature")
    assert partners.loc[["CaO", "Al2O3"], ["partner", "slope"]].to_numpy().tolist() == [["total alkali", "falls"]] * 2


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_clay(seed):
    domain, settings = Bentonite(), ClaySettings()
    data = domain.load(read_table(simulate_clay(seed).table), settings)
    # Plain trees, since a hybrid would have the physics model's signs whatever the table said.
    trees = {"lgbm": domain.candidates(data, settings)["lgbm"]}
    predictor = fit_predictors(domain.steps(data, settings), trees, data, data.sources)["lgbm"]
    table = against_paper(learnt_trends(data.space, predictor.prepare(data.X), predictor, [])).set_index("feature")
    for feature in ("dry density", "porosity", "montmorillonite", "temperature"):
        assert table.loc[feature, "all rows"] == {1: "rises", -1: "falls"}[TRENDS[feature]]
        assert table.loc[feature, "verdict"] == "agrees"
    assert table.loc["ionic strength", ["anions", "cations"]].tolist() == ["rises", "falls"]
    assert table.loc["ionic strength", "verdict"] == "depends on the charge"
