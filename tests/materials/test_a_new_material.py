"""A material that the package has never heard of gets every command from one folder and one line."""

import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.materials.registry import MATERIALS, Entry


def strength(mixes):
    return 200 * np.exp(-3 * (mixes["water"] - 10) / mixes["cement"]) * mixes["age"] ** 0.1


def test_a_toy_cement_is_fitted_saved_explained_qualified_and_suggested(cli, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parent / "cement")
    monkeypatch.setitem(MATERIALS, "cement", Entry("toy_cement:Cement", "Model a cement paste."))

    rng = np.random.default_rng(0)
    mixes = pd.DataFrame(
        {"water": rng.uniform(150, 220, 60), "cement": rng.uniform(330, 450, 60), "age": rng.uniform(3, 90, 60)}
    )
    mixes.assign(strength=strength(mixes) * rng.lognormal(0, 0.02, 60)).to_csv("pastes.csv", index=False)
    options = ["--target", "strength", "--log", "--absorbed", 10, "--jobs", 1, "--figures", "none", "--out", "paste"]
    assert cli("fit", "cement", "pastes.csv", *options).code == 0
    assert "Strength falls exponentially" in (tmp_path / "paste" / "report.html").read_text(encoding="utf-8")

    model = nearfield.load_model("paste")
    np.testing.assert_allclose(nearfield.predict(model, mixes)["predicted"], strength(mixes), rtol=0.03)
    assert nearfield.explain_model(model, mixes, jobs=1).ranking["feature"][0] == "w/c"
    verdicts = nearfield.qualify(model, mixes, min=75).table["verdict"]
    assert strength(mixes)[verdicts == "pass"].min() > 75 > strength(mixes)[verdicts == "fail"].max()
    suggested = nearfield.suggest(model, 3)
    np.testing.assert_allclose(suggested["predicted"], strength(suggested), rtol=0.04)


def test_each_setting_is_a_parameter_and_an_option(cli):
    parameters = inspect.signature(nearfield.fit_glass).parameters
    assert list(parameters)[:2] == ["table", "target"]
    assert parameters["folds"].default == 5
    assert "--slope-after DAYS" in cli("fit", "glass", "--help").out
    assert "slope_after" in parameters


def test_an_option_given_twice_stops(cli):
    outcome = cli("fit", "glass", "table.csv", "--basis", "wt", "--basis", "mol")
    assert (outcome.code, "--basis is given as wt and as mol" in outcome.err) == (2, True)


def test_only_the_command_line_speaks_of_flags(cli, glasses):
    glasses.to_csv("table.csv", index=False)
    assert "--basis wt or --basis mol" in cli("fit", "glass", "table.csv", "--target", "rate").err
    with pytest.raises(nearfield.InputError, match="`basis=wt` or `basis=mol`"):
        nearfield.fit_glass("table.csv", "rate")
