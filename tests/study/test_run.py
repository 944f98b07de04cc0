import numpy as np
import pandas as pd
import pytest

import nearfield

QUICK = {"models": ["linear"], "jobs": 1}


def mixes(count=120):
    rng = np.random.default_rng(1)
    water, slag, cement = rng.uniform(0.3, 0.6, count), rng.uniform(0, 50, count), rng.choice(["OPC", "SRC"], count)
    strength = 90 - 100 * water - 0.2 * slag + 8 * (cement == "SRC") + rng.normal(0, 1, count)
    columns = {"id": np.arange(count), "Reference": np.arange(count) // 10, "water": water, "cement": cement}
    return pd.DataFrame(columns | {"slag": np.where(np.arange(count) % 7, slag, np.nan), "strength": strength})


def test_a_test_folds_targets_change_nothing_fitted_for_that_fold():
    table = mixes()
    first = nearfield.fit_table(table, "strength", log=False, folds=3, jobs=1)
    test = first.folds[0][1]
    table.loc[test, "strength"] = np.random.default_rng(0).normal(500, 50, len(test))
    second = nearfield.fit_table(table, "strength", log=False, folds=3, jobs=1)
    X = first.data.X
    np.testing.assert_array_equal(first.fold_predictors[0].predict(X), second.fold_predictors[0].predict(X))
    assert not np.allclose(first.fold_predictors[1].predict(X), second.fold_predictors[1].predict(X))


def test_any_table_with_text_and_gaps():
    study = nearfield.fit_table(mixes(), "strength", **QUICK)
    assert study.data.space.names == ["water", "cement", "slag"]
    new = pd.DataFrame(
        {"slag": [20, None, 20, 20], "Cement": ["src ", "OPC", "lime", "OPC"], "water": [0.4, 0.4, 0.4, None]}
    )
    predicted = nearfield.predict(study.model, new)
    assert predicted["predicted"][0] == pytest.approx(54, abs=1.5)
    assert predicted["in_domain"].tolist() == [True, True, False, False]
    assert predicted["note"][1].startswith("filled slag = ")
    assert "cement has a value that the model never saw" in predicted["note"][2]


def test_a_feature_in_another_unit_is_converted():
    table = mixes().drop(columns="slag").assign(**{"T (°C)": lambda x: x["strength"] / 2})
    model = nearfield.fit_table(table, "strength", features=["water", "T"], **QUICK).model
    kelvin = table.assign(**{"T (K)": table["T (°C)"] + 273.15}).drop(columns="T (°C)")
    in_celsius = nearfield.predict(model, table)["predicted"]
    np.testing.assert_allclose(in_celsius, table["strength"], rtol=0.05)
    np.testing.assert_allclose(nearfield.predict(model, kelvin)["predicted"], in_celsius, rtol=1e-6)


def test_slipped_responses_are_the_first_thing_said(glasses):
    study = nearfield.fit_glass(glasses.assign(rate=np.roll(glasses["rate"], 1)), "rate", basis="wt", log=True, **QUICK)
    assert "better than the mean" in study.summary[0]
    assert "no better than the mean" in " ".join(study.model.cautions)


def test_a_single_source_says_that_it_knows_no_other_laboratory(glasses):
    study = nearfield.fit_glass(glasses.assign(source="ours"), "rate", basis="wt", **QUICK)
    assert "know nothing of other laboratories" in " ".join(study.warnings)
    assert "know nothing of other laboratories" in " ".join(study.model.cautions)


def test_a_gross_misfit_is_flagged_and_kept(glasses):
    table = glasses.assign(rate=glasses["rate"] * np.where(glasses["glass"] == "G5", 100, 1))
    study = nearfield.fit_glass(table, "rate", basis="wt", log=True, **QUICK)
    assert study.data.log().query("reason.str.contains('misfit')")["label"].tolist() == ["G5"]
    assert len(study.data) == len(glasses)


def test_eliminated_oxides_still_bound_the_domain(glasses):
    study = nearfield.fit_glass(glasses, "rate", basis="wt", features=["SiO2", "Na2O", "ZrO2"], **QUICK)
    kept = glasses[["SiO2", "Na2O", "ZrO2"]].mean()
    rows = [{**(kept / kept.sum() * (92 - boron)), "B2O3": boron, "Al2O3": 8} for boron in (14, 45)]
    predicted = nearfield.predict(study.model, pd.DataFrame(rows), basis="wt")
    assert predicted["predicted"][0] == pytest.approx(predicted["predicted"][1])
    assert predicted["in_domain"].tolist() == [True, False]


def test_pass_or_fail_rates(glasses):
    study = nearfield.fit_glass(glasses, "rate", basis="wt", log=True, limit=glasses["rate"].median(), **QUICK)
    rates = study.pass_fail
    assert rates["rows_failing"].tolist() == [48, 48]
    assert (rates[["false_pass", "false_fail"]] < 0.2).all(axis=None)


def test_the_paper_protocol_compares_its_four_models(glasses):
    study = nearfield.fit_glass(glasses, "rate", basis="wt", log=True, paper=True, folds=3, jobs=1)
    assert list(study.plan.holdout.params) == ["pqm", "ann", "llr", "gpr"]
    assert study.scores.set_index("model").loc[study.model.name, "r2"] > 0.8


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda x: x.head(5), {}, "5 rows have rate"),
        (lambda x: x.assign(rate=3.0), {}, "fewer than two different"),
        (lambda x: x.assign(rate=-x["rate"]), {"log": True}, "row 2.*no logarithm"),
        (lambda x: x.assign(source=["A"] + [""] * 95), {}, "cells are merged"),
        (lambda x: x.rename(columns={"SiO2": "Si02"}), {}, "SiO2"),
        (lambda x: x, {"basis": None}, "by mass or by mole"),
        (lambda x: x, {"models": ["best"]}, 'no model "best"'),
        (lambda x: x, {"conditions": ["rate"]}, "is the target"),
        (lambda x: x, {"colour": "red"}, "not a known key"),
    ],
)
def test_bad_input_is_named(glasses, change, settings, message):
    with pytest.raises(nearfield.InputError, match=message):
        nearfield.fit_glass(change(glasses), "rate", **{"basis": "wt", **QUICK, **settings})
