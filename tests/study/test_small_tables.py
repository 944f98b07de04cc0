"""One laboratory's designed matrix, and predictions for a laboratory that is in the table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.validation.press import LeastSquaresFit
from nearfield.validation.scores import beats_constant, falls_short

FAULTS = Path(__file__).parents[1] / "faults" / "studies"
QUICK = {"models": ["linear"], "jobs": 1}
MATRIX = {"basis": "wt", "fractions": "wt", **QUICK}


@pytest.fixture(scope="module")
def matrix():
    return nearfield.fit_glass(FAULTS / "one_at_a_time.csv", "visc1100", **MATRIX)


def test_a_design_point_is_no_outlier_and_minor_oxides_are_lumped(matrix):
    assert not matrix.data.log()["reason"].str.contains("extreme").any()
    fit = matrix.tables["mixture_fits"].iloc[0]
    assert (fit["terms"], round(fit["press_r2"], 2)) == (12, 0.91)
    assert matrix.scores["r2"][0] > 0.85 and matrix.evidence.beats_constant


def test_a_trace_does_not_veto_and_a_main_oxide_does(matrix):
    glass = pd.read_csv(FAULTS / "one_at_a_time.csv")[:1]
    changed = [glass.assign(BaO=0), glass.assign(BaO=0.1), glass.assign(BaO=1.5), glass.assign(Li2O=0)]
    predicted = nearfield.predict(matrix.model, pd.concat(changed), basis="wt")
    assert predicted["in_domain"].tolist() == [True, True, False, False]
    assert predicted[["nearest_name", "nearest_value"]].iloc[0].tolist() == ["SG35574-427541", pytest.approx(11.67)]


def test_traces_cover_the_design_and_lithium_leads(matrix):
    effects = nearfield.explain_model(matrix.model, jobs=1).effects.set_index("feature")
    assert effects.index[0] == "Li2O"
    assert effects.loc["Al2O3", ["low", "high"]].tolist() == pytest.approx([6.25, 18.18], abs=0.02)


def test_others_among_the_features_takes_the_oxides_that_are_not_named():
    kept = ["SiO2", "B2O3", "Na2O", "Al2O3", "Fe2O3", "CaO", "K2O"]
    table = pd.read_csv(FAULTS / "one_at_a_time.csv").dropna(subset="visc1100 (Pa s)")
    study = nearfield.fit_glass(table, "visc1100", features=[*kept, "Others"], **MATRIX)
    shares = table[kept].div(table.loc[:, "Al2O3":"Others"].sum(axis=1), axis=0)
    design, y = shares.assign(rest=1 - shares.sum(axis=1)).to_numpy(), np.log(table["visc1100 (Pa s)"])
    np.testing.assert_allclose(
        study.model.predictor.predict(study.data.X), design @ np.linalg.lstsq(design, y)[0], atol=1e-6
    )


def test_press_is_what_refitting_without_each_row_gives():
    rng = np.random.default_rng(0)
    design, y = rng.dirichlet([2, 2, 2, 2], 15), rng.normal(size=15)
    fit = LeastSquaresFit.of(design, y)
    missed = [y[i] - design[i] @ np.linalg.lstsq(np.delete(design, i, 0), np.delete(y, i))[0] for i in range(15)]
    assert fit.press == pytest.approx(np.sum(np.square(missed)))
    np.testing.assert_allclose(fit.leverage, np.diag(design @ np.linalg.pinv(design)))
    assert fit.adjusted_r2 == pytest.approx(1 - np.linalg.lstsq(design, y)[1][0] / 11 / y.var(ddof=1))


def test_a_model_with_skill_is_not_vetoed():
    campaigns = nearfield.fit_glass(FAULTS / "six_campaigns.xlsx", "η1100", **QUICK)
    together = nearfield.fit_glass(FAULTS / "six_campaigns.xlsx", "η1100", group="none", folds=5, **QUICK)
    zeros = nearfield.fit_table(FAULTS / "mostly_zero.csv", "crystals", models=["gp"], jobs=1)
    assert [x.values["held_out"] for x in (campaigns, together)] == ["sources", "samples"]
    assert all(study.evidence.beats_constant for study in (campaigns, together, zeros))


def test_noise_has_no_skill():
    rng = np.random.default_rng(0)
    trials = [beats_constant(*rng.normal(0, [[1], [0.3]], (2, 20)), np.zeros(20), np.arange(20)) for _ in range(100)]
    assert sum(trials) <= 5


@pytest.mark.parametrize(
    ("held", "count", "short"), [(17, 20, False), (16, 20, False), (13, 20, True), (850, 1000, True)]
)
def test_coverage_is_too_low_only_beyond_chance(held, count, short):
    assert falls_short(np.arange(count) < held, np.arange(count), 0.9) is short


def test_a_source_gets_its_offset_and_a_narrower_interval(glasses, tmp_path):
    planted = {f"lab {number}": 0.4 * (number % 3 - 1) for number in range(12)}
    truth = 0.12 * glasses["Na2O"] - 0.2 * glasses["ZrO2"]
    rate = np.exp(truth + glasses["source"].map(planted) + np.random.default_rng(0).normal(0, 0.05, 96))
    nearfield.fit_glass(glasses.assign(rate=rate), "rate", basis="wt", figures="none", out=tmp_path, **QUICK)
    new, own = (nearfield.predict(tmp_path, glasses, basis="wt", source=name) for name in (None, "LAB 2"))
    assert np.mean(np.log(own["predicted"]) - truth) == pytest.approx(0.4, abs=0.07)
    assert np.log(own["upper"] / own["lower"]).median() < 0.5 * np.log(new["upper"] / new["lower"]).median()
    assert new["nearest_name"].iloc[2] == "G2 (lab 2)"
    with pytest.raises(nearfield.InputError, match=r'no source "lab Z"\. It has "lab 0"'):
        nearfield.predict(tmp_path, glasses, basis="wt", source="lab Z")
