"""The interval of `compare`, against planted effects and against pairs of published glasses."""

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.decide.differences import near_pairs
from nearfield.materials.glass.borosilicates import VISCOSITY, sciglass
from nearfield.materials.glass.differences import differences
from nearfield.materials.glass.simulation import OXIDES, simulate_vht_with_truth, true_ln_rate
from nearfield.model.reader import Rows
from nearfield.models.fitting import grouped_folds
from nearfield.tables import read_table

HEADERS = [f"{oxide} (wt%)" for oxide in OXIDES]


@pytest.mark.parametrize(("glasses", "models"), [(60, None), (200, None), (200, ["linear"]), (200, ["lgbm"])])
def test_true_differences_of_simulated_glasses(glasses, models):
    """Swaps of 0.5, 1 and 3 points between any two oxides, on a curved surface that was measured with noise."""
    rng, held = np.random.default_rng(glasses), {0.5: [], 1: [], 3: []}
    for seed in range(3):
        simulated = simulate_vht_with_truth(seed)
        table = simulated.table[simulated.outliers == ""]
        model = nearfield.fit_glass(table[:glasses], depth="depth", days="days", models=models, jobs=1).model
        before = table[HEADERS].to_numpy(float)[-300:]
        for points, found in held.items():
            more, less = np.eye(len(OXIDES))[rng.permuted(np.tile(range(len(OXIDES)), (300, 1)), axis=1)[:, :2].T]
            after = before + points * (more - less)
            possible = (after >= 0).all(axis=1)
            rows = [model.reader.read(read_table(pd.DataFrame(x[possible], columns=HEADERS))) for x in (before, after)]
            result, truth = (
                differences(model, *rows),
                np.exp(true_ln_rate(after[possible]) - true_ln_rate(before[possible])),
            )
            found += ((result["ratio lower"] <= truth) & (truth <= result["ratio upper"]))[result["in_domain"]].tolist()
    coverage = {points: round(float(np.mean(found)), 3) for points, found in held.items()}
    print(glasses, models, coverage)
    assert min(coverage.values()) >= 0.85


@pytest.mark.parametrize("name", [VISCOSITY, "liquidus_C"])
def test_measured_differences_within_unseen_publications(name):
    rows, held = sciglass().dropna(subset=name), []
    for train, test in grouped_folds(rows["source"].to_numpy(str), 3, seed=0):
        model = nearfield.fit_glass(rows.iloc[train], name, basis="wt", models=["gp"], folds=3, jobs=1).model
        X, measured = model.reader.read(read_table(rows.iloc[test]), "wt").X, rows[name].to_numpy()[test]
        first, second = near_pairs(X, rows["source"].to_numpy(str)[test])
        result, truth = (
            differences(model, Rows(X[first]), Rows(X[second]), claim="measurement"),
            measured[second] - measured[first],
        )
        held += ((result["lower"] <= truth) & (truth <= result["upper"]))[result["in_domain"]].tolist()
    print(name, len(held), np.mean(held))
    assert 0.85 <= np.mean(held) <= 0.97
