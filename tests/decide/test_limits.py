import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import nearfield

GLASSES = pd.DataFrame(
    {
        "glass": ["nominal", "min", "max"],
        "SiO2 (wt%)": [79.5, 84, 59],
        "Na2O (wt%)": [20, 14, 40],
        "SO3 (wt%)": [0.5, 2, 1],
    }
)
SOLUBILITY = 5 * np.array([20 / 99.5, 14 / 98, 40 / 99])


@pytest.fixture
def solubility(publish):
    ranges = dict.fromkeys(["SiO2", "Na2O", "SO3"], (0, 1))
    return publish({"SiO2": 0.0, "Na2O": 5.0}, "solubility", unit="wt%", rmse=0.1, without=["SO3"], ranges=ranges)


@pytest.fixture
def viscosity(publish):
    """1 Pa s at 1000 K, and 10 at 500 K, for 50 wt% of SiO2."""
    temperature = {"form": "arrhenius", "unit": "K", "range": ["400 K", "1500 K"]}
    terms = {"A": -1.0, "SiO2": 2000.0, "Others": 0.0}
    return publish(terms, "viscosity", unit="Pa s", transform="log10", rmse=0.01, temperature=temperature)


@pytest.mark.parametrize("limit", [4, "4", "40 P", "4000 mPa·s", "40 dPa s", "4Pa s"])
def test_a_limit_is_converted_from_its_unit(viscosity, limit):
    table = nearfield.qualify(viscosity, GLASSES, max=limit, conditions={"temperature": "1000 K"}).table
    assert table["limit"][0] == "at most 4 Pa s"
    assert table["predicted"].tolist() == pytest.approx(10 ** (GLASSES["SiO2 (wt%)"] / 50 - 1))
    assert table["verdict"].tolist() == ["uncertain", "fail", "pass"]


def test_a_far_limit_stops_unless_it_has_its_unit(glass_study, glasses):
    unitless = glass_study[0].model
    model = replace(unitless, target=replace(unitless.target, unit="g/m²/d"))
    logarithm = replace(model, target=replace(model.target, name="ln rate", transform="none"))
    problem = {"waste": {"Na2O": 100}, "additives": {x: x for x in ["SiO2", "B2O3", "Al2O3", "ZrO2"]}}
    commands = [
        lambda model, limit: nearfield.qualify(model, glasses, max=limit, basis="wt"),
        lambda model, limit: nearfield.suggest(model, 1, max=limit, candidates=glasses, basis="wt"),
        lambda model, limit: nearfield.formulate(problem | {"limits": [{"model": model, "max": limit}]}),
    ]
    for run in commands:
        for subject, limit, message in [
            (model, 3000, 'as in "3000 g/m²/d"'),
            (logarithm, 4, "logarithm"),
            (model, "80 P", "cannot be converted"),
            (unitless, "3 g/m2/d", "states no unit"),
        ]:
            with pytest.raises(nearfield.InputError, match=message):
                run(subject, limit)
    lenient = commands[0](model, "3 kg/m2/d").table
    assert set(lenient["verdict"][lenient["in_domain"]]) == {"pass"}
    assert commands[0](logarithm, "4 g/m2/d").table["verdict"].equals(commands[0](model, 4).table["verdict"])
    assert len(commands[1](model, "3000 g/m2/d")) == 1


@pytest.mark.parametrize(("limit", "needed"), [("SO3", [0.5, 2, 1]), ("1.5 SO₃ + 0.3", [1.05, 3.3, 1.8])])
def test_a_limit_may_follow_the_glass(solubility, limit, needed):
    table = nearfield.qualify(solubility, GLASSES, min=limit).table
    assert table["min"].tolist() == pytest.approx(needed)
    assert table["probability"].tolist() == pytest.approx(norm.sf(needed, SOLUBILITY, 0.1))
    with pytest.raises(nearfield.InputError, match="has no SO3"):
        nearfield.qualify(solubility, GLASSES.rename(columns={"SO3 (wt%)": "Others (wt%)"}), min=limit)


def test_the_scatter_of_the_sulfate_itself_counts(solubility):
    glass = GLASSES.iloc[:1].assign(**{"SO3 (wt%)": 0.8, "SiO2 (wt%)": 79.2})
    row = nearfield.qualify(solubility, glass, min="SO3", sd={"SO3": 0.2}).table.iloc[0]
    assert row["probability"] == pytest.approx(norm.sf(0.8, 100 / 99.2, np.hypot(0.1, 0.2)), abs=0.01)


def test_a_fitted_solubility_model_reads_the_glass_without_its_sulfate(glass_study, glasses):
    model, plain = glass_study[0].model, glasses.iloc[:5, 2:7]
    table = nearfield.qualify(model, (plain * 0.98).assign(SO3=2.0), min="SO3", basis="wt").table
    assert table["predicted"].tolist() == pytest.approx(
        nearfield.predict(model, plain, basis="wt")["predicted"].tolist()
    )
    assert table["in_domain"].all()


def test_a_file_of_limits_gives_one_table(cli, solubility, viscosity, tmp_path):
    GLASSES.to_csv("glasses.csv", index=False)
    (tmp_path / "limits.toml").write_text(
        'glass_mass = "1 kg"\n[retention]\nSO3 = 0.8\n[bounds]\nNa2O = [0, 30]\n'
        '[[limits]]\nmodel = "solubility"\nmin = "SO3"\n'
        '[[limits]]\nmodel = "viscosity"\nconditions = { temperature = "1000 K" }\nmin = 1\nmax = "45 P"\n'
    )
    outcome = cli("qualify", "limits.toml", "glasses.csv")
    table = pd.read_csv(io.StringIO(outcome.out))
    assert table["solubility min"].tolist() == pytest.approx([0.625, 2.5, 1.25])
    assert table["solubility verdict"].tolist() == ["pass", "fail", "pass"]
    assert table["viscosity at 1000 K verdict"].tolist() == ["pass", "fail", "pass"]
    assert table["verdict"].tolist() == ["pass", "fail", "fail"]
    assert table["not passed"].fillna("").tolist() == ["", "solubility; viscosity at 1000 K", "Na2O"]
    assert table["probability"][0] == pytest.approx(norm.sf(0.625, SOLUBILITY[0], 0.1))
    assert "not used by this command: glass_mass" in outcome.err
    for options, message in [(["--max", 3], "under [[limits]]"), (["--out", "limits.toml"], "overwritten")]:
        assert message in cli("qualify", "limits.toml", "glasses.csv", *options).err


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"max": 3, "conditions": {"temperature": 800, "time": 1}}, 'no condition "time"'),
        ({"max": 3}, "temperature"),
        ({"maximum": 3}, "not a known key"),
        ({"min": "S03"}, "Did you mean SO3"),
        ({"max": True}, "number"),
    ],
)
def test_bad_entries(viscosity, entry, message):
    with pytest.raises(nearfield.InputError, match=message):
        nearfield.qualify({"limits": [{"model": viscosity} | entry]}, GLASSES)


def test_a_probability_and_one_of_several_targets_are_limited(glasses, tmp_path):
    table = glasses.assign(crystals=np.where(glasses["Al2O3"] > 8, "yes", "no"))
    nearfield.fit_glass(
        table, ["rate", "crystals"], basis="wt", models=["linear"], folds=2, jobs=1, figures="none", out=tmp_path
    )
    limits = [{"model": tmp_path, "target": "crystals", "max": "10%"}, {"model": tmp_path, "target": "rate", "max": 6}]
    judged = nearfield.qualify({"limits": limits}, glasses, basis="wt").table
    passed = judged[judged["verdict"] == "pass"]
    assert len(passed) > 10
    assert (passed["Al2O3"] < 8).all()
    problem = {"waste": {"Na2O": 60, "Al2O3": 40}, "additives": {x: x for x in ["SiO2", "B2O3", "ZrO2", "Na2O"]}}
    assert 5 < nearfield.formulate(problem | {"limits": limits}).recipe.glass["Al2O3"] < 8
    with pytest.raises(nearfield.InputError, match="is a probability"):
        nearfield.qualify(tmp_path, glasses, target="crystals", max=10, basis="wt")


def test_ones_own_laboratory_is_judged_as_predict_answers_it(glass_study, glasses):
    model, options = glass_study[0].model, {"basis": "wt", "source": "lab 3"}
    judged = nearfield.qualify(model, glasses, max=5, **options).table
    assert judged["upper"].equals(nearfield.predict(model, glasses, **options)["upper"])
    assert not judged["upper"].equals(nearfield.predict(model, glasses, basis="wt")["upper"])
