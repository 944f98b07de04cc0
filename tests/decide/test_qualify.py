import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import nearfield

SODA = np.linspace(5, 45, 41)
GLASSES = pd.DataFrame({"SiO2 (wt%)": 100 - SODA, "Na2O (wt%)": SODA})


def test_the_papers_effective_limit_and_the_closed_form(publish):
    model = publish({"SiO2": 0.0, "Na2O": 14.0}, transform="ln", unit="g/m²/d", rmse=0.9034)
    result = nearfield.qualify(model, GLASSES, max=50)
    table, ln_rate = result.table, 0.14 * SODA
    assert result.effective_limits["measurement"][0] == pytest.approx(15.7, abs=0.02)
    assert table["probability"].to_numpy() == pytest.approx(norm.cdf((np.log(50) - ln_rate) / 0.9034))
    assert table["margin"].to_numpy() == pytest.approx(50 - np.exp(ln_rate + norm.ppf(0.9) * 0.9034))
    assert ((table["verdict"] == "pass") == (table["predicted"] < 15.71)).all()
    assert ((table["verdict"] == "fail") == (table["predicted"] > 50 * 50 / 15.71)).all()
    assert set(table["limit"]) == {"at most 50 g/m²/d"}


def test_two_limits_pass_only_together(publish):
    table = nearfield.qualify(publish({"SiO2": 0.0, "Na2O": 100.0}, rmse=2.0), GLASSES, min=17, max=23).table
    middle = table[SODA == 20].iloc[0]
    assert middle["probability"] == pytest.approx(2 * norm.cdf(1.5) - 1)
    assert middle[["verdict_min", "verdict_max", "verdict"]].tolist() == ["pass", "pass", "uncertain"]


def test_composition_uncertainty_adds_in_quadrature(publish, tmp_path):
    model = publish({"SiO2": 0.0, "Na2O": 100.0}, rmse=0.5)
    glass, total = GLASSES[SODA == 20], np.sqrt(0.5**2 + (0.8 * 0.6) ** 2 + (0.2 * 0.8) ** 2)
    (tmp_path / "sd.csv").write_text("Na2O,SiO2\n0.6,0.8\n")
    for given in [{"sd": {"Na2O": 0.6}, "relative_sd": 0.01}, {"sd": tmp_path / "sd.csv"}]:
        row = nearfield.qualify(model, glass, max=20.8, **given).table.iloc[0]
        assert row["probability"] == pytest.approx(norm.cdf(0.8 / total), abs=0.005)
        assert row["margin"] == pytest.approx(0.8 - norm.ppf(0.9) * total, abs=0.02)


@pytest.mark.parametrize("confidence", [0.5, 0.9])
def test_scatter_around_a_peak_passes_nothing_new(publish, confidence):
    peak = publish({"SiO2": 0.0, "Na2O": 50.0, "Na2O^2": -100.0}, rmse=0.001)
    exact, scattered = (
        nearfield.qualify(peak, GLASSES, max=6.249, confidence=confidence, sd=sd).table["verdict"]
        for sd in (None, {"Na2O": 8})
    )
    assert exact[SODA == 25].item() != "pass"
    assert (exact[scattered == "pass"] == "pass").all()


def test_a_fitted_model_keeps_its_promise_on_new_sources(glass_study):
    study, _ = glass_study
    rng = np.random.default_rng(5)
    new = pd.DataFrame(100 * rng.dirichlet([50, 14, 18, 8, 5], 2000), columns=["SiO2", "B2O3", "Na2O", "Al2O3", "ZrO2"])
    measured = np.exp(0.12 * new["Na2O"] - 0.2 * new["ZrO2"] + rng.normal(0, 0.1 * np.sqrt(2), len(new)))
    result = nearfield.qualify(study.model, new, max=3.5, basis="wt")
    table = result.table
    assert (measured[table["verdict"] == "pass"] > 3.5).mean() < 0.1
    assert (table["verdict"][(measured < 2) & table["in_domain"]] == "pass").mean() > 0.9
    assert ((table["verdict"] == "outside") == ~table["in_domain"]).all()
    assert (table["verdict"] == "outside").any()
    record = result.track_record
    assert (record.failing, record.good) == ((np.exp(study.data.y) > 3.5).sum(), (np.exp(study.data.y) < 3.5).sum())
    assert record.failing_passed < 0.1 * record.failing
    assert 0 < record.good_refused < 0.6 * record.good


def test_what_cannot_decide_passes_nothing(glass_study, glasses, publish):
    model = glass_study[0].model
    useless = replace(model, evidence=replace(model.evidence, beats_constant=False))
    assert "pass" in set(nearfield.qualify(model, glasses, max=9, basis="wt").table["verdict"])
    for subject, limit, reason in [
        (useless, 9, "constant"),
        (publish({"SiO2": 1.0, "Others": 1.0}), 9, "no uncertainty"),
    ]:
        table = nearfield.qualify(subject, glasses, max=limit, basis="wt").table
        assert set(table["verdict"]) <= {"uncertain", "outside"}
        assert table["note"].str.contains(reason).all()


def test_command(cli, glass_study, glasses):
    glasses.to_csv("new.csv", index=False)
    command = ["qualify", glass_study[1], "new.csv", "--basis", "wt"]
    outcome = cli(*command, "--max", 5, "--sd", "Na2O=0.3,ZrO2=0.1")
    table = pd.read_csv(io.StringIO(outcome.out))
    assert list(table)[: glasses.shape[1]] == list(glasses)
    assert {"predicted", "lower", "upper", "in_domain", "nearest_row", "probability", "verdict"} <= set(table)
    assert table["note"].str.contains("simulated").all()
    assert "Effective limit" in outcome.err
    assert "left-out sources" in outcome.err
    for options, message in [
        ([], "No limit"),
        (["--max", 5, "--confidence", 0.4], "0.5"),
        (["--max", 5, "--confidence", 0.9999], "too few"),
        (["--max", -1], "logarithm"),
        (["--max", 5, "--min", 6], "not below"),
        (["--max", 5, "--sd", "Na20=0.3"], "Did you mean Na2O"),
        (["--max", 5, "--out", "new.csv"], "overwritten"),
    ]:
        outcome = cli(*command, *options)
        assert outcome.code == 2
        assert message in outcome.err
