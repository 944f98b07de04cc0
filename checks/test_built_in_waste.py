"""The built-in models, and a study that starts from an imported one, on simulated Hanford-like glasses."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfield

imported = runpy.run_path(str(Path(__file__).with_name("test_pnnl35884.py")))["imported"]
# In wt%: a high-level waste glass, about which the glasses scatter.
CENTRE = {"SiO2": 41, "B2O3": 12, "Na2O": 14, "Al2O3": 12, "Fe2O3": 7, "Li2O": 2.5, "CaO": 2, "ZrO2": 2.5, "MnO": 1.5}
CENTRE |= {"P2O5": 1, "K2O": 0.8, "MgO": 0.6, "ZnO": 0.8, "NiO": 0.5, "Cr2O3": 0.5, "SO3": 0.3, "Others": 1}


def glasses(count, seed):
    shares = np.random.default_rng(seed).dirichlet(1.5 * np.array(list(CENTRE.values())), count)
    return pd.DataFrame(100 * shares, columns=list(CENTRE))


def predicted(model, table):
    return nearfield.predict(model, table, basis="wt")


@pytest.mark.parametrize(
    ("ours", "theirs", "celsius"),
    [("viscosity", "viscosity_1150C", 1150), ("conductivity", "electrical_conductivity_1100C", 1100)],
)
def test_the_intervals_hold_what_pnnl_predicts(ours, theirs, celsius):
    table = glasses(300, 0)
    found, peer = predicted(f"sciglass:{ours}", table.assign(temperature=celsius)), predicted(imported(theirs), table)
    ratios = np.log10(found["predicted"] / peer["predicted"])
    print(f"{ours}: mean log10 ratio {ratios.mean():.2f}, spread {ratios.std():.2f}")
    assert peer["predicted"].between(found["lower"], found["upper"]).mean() >= 0.85
    assert found["in_domain"].mean() >= 0.85


def test_18_glasses_update_a_published_model(tmp_path):
    published = imported("pct_nl", tmp_path)

    def release(table):
        return 2 * predicted(published, table)["predicted"] * np.exp(0.08 * table["Fe2O3"])

    table, new = glasses(18, 1), glasses(100, 2)
    table["release"] = release(table) * np.random.default_rng(0).lognormal(0, 0.1, 18)
    errors = {}
    for start in ("none", tmp_path):
        study = nearfield.fit_glass(table, "release", basis="wt", log=True, start_from=start, jobs=1)
        errors[start] = np.abs(np.log(predicted(study.model, new)["predicted"] / release(new))).mean()
    print(errors)
    assert errors[tmp_path] < 0.6 * errors["none"]
