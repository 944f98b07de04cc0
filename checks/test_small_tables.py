"""Small tables and the user's own laboratory, by repeated trials. `pytest -s` prints the figures."""

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.materials.glass.borosilicates import PROPERTIES, VISCOSITY, sciglass

OXIDES = ["SiO2", "B2O3", "Na2O", "Al2O3", "CaO", "Fe2O3", "Li2O", "ZrO2"]
FIT = {"basis": "wt", "jobs": 1}


def simulated_matrix(count, rng):
    """One laboratory's glasses, whose rate has a cross term and heavy-tailed noise."""
    glasses = pd.DataFrame(100 * rng.dirichlet([46, 12, 15, 9, 5, 6, 3, 4], count), columns=OXIDES)
    ln_rate = glasses.eval("0.12 * Na2O + 0.2 * Li2O - 0.15 * Al2O3 - 0.1 * ZrO2 + 0.01 * (B2O3 - 12) * (Na2O - 15)")
    return glasses.assign(rate=np.exp(ln_rate + 0.2 * rng.standard_t(5, count)))


def inside(predicted, target):
    return predicted[target].between(predicted["lower"], predicted["upper"])


@pytest.mark.parametrize(("count", "trials"), [(15, 30), (30, 15), (80, 8)])
def test_intervals_hold_and_passes_are_right_on_simulated_matrices(count, trials):
    coverages, passes, wrong, usable = [], 0, 0, 0
    for seed in range(trials):
        rng = np.random.default_rng(seed)
        model, new = nearfield.fit_glass(simulated_matrix(count, rng), "rate", **FIT).model, simulated_matrix(200, rng)
        coverages.append(inside(nearfield.predict(model, new, basis="wt"), "rate").mean())
        limit = new["rate"].median()
        verdicts = nearfield.qualify(model, new, max=limit, basis="wt").table
        passed = verdicts[verdicts["verdict"] == "pass"]
        passes, wrong = passes + len(passed), wrong + (passed["rate"] > limit).sum()
        usable += model.evidence.beats_constant
    print(f"\n{count} glasses: coverage {np.mean(coverages):.3f}, usable {usable}/{trials}, wrong {wrong}/{passes}")
    assert 0.87 <= np.mean(coverages) <= 0.98
    assert passes > 0 and wrong <= 0.1 * passes


@pytest.mark.parametrize("count", [15, 30])
def test_intervals_hold_and_passes_are_right_for_real_laboratories(count):
    held, passes, wrong, trials = [], 0, 0, 0
    for target in PROPERTIES:
        table = sciglass().dropna(subset=target)
        sizes = table["source"].value_counts()
        for source in sizes.index[sizes >= count + 8][:5]:
            own = table[table["source"] == source].sample(frac=1, random_state=0)
            model, new = nearfield.fit_glass(own[:count], target, **FIT).model, own[count : count + 30]
            held.append(inside(nearfield.predict(model, new, basis="wt"), target).mean())
            limit = own[target].median()
            verdicts = nearfield.qualify(model, new, max=limit, basis="wt").table
            passed = verdicts[verdicts["verdict"] == "pass"]
            passes, wrong, trials = passes + len(passed), wrong + (passed[target] > limit).sum(), trials + 1
    print(f"\n{count} glasses of {trials} real laboratories: coverage {np.mean(held):.3f}, wrong {wrong}/{passes}")
    assert 0.85 <= np.mean(held) <= 0.98
    assert passes > 0 and wrong <= 0.1 * passes


def test_shuffled_responses_are_vetoed():
    real, vetoed = sciglass().dropna(subset=VISCOSITY), []
    for seed in range(100):
        rng, count = np.random.default_rng(seed), [15, 25, 40, 80][seed // 2 % 4]
        table, target = (
            (real.sample(count, random_state=seed), VISCOSITY) if seed % 2 else (simulated_matrix(count, rng), "rate")
        )
        shuffled = table.assign(**{target: rng.permutation(table[target].to_numpy())})
        vetoed.append(not nearfield.fit_glass(shuffled, target, **FIT).evidence.beats_constant)
    print(f"\nshuffled: {sum(vetoed)} of {len(vetoed)} vetoed")
    assert np.mean(vetoed) >= 0.95


@pytest.mark.parametrize("target", [VISCOSITY, "liquidus_C", "Tg_C"])
def test_a_known_source_gets_smaller_errors_and_narrower_intervals_that_hold(target):
    table = sciglass().dropna(subset=target).sample(frac=1, random_state=0)[:800]
    table, new = table[len(table) // 4 :], table[: len(table) // 4]
    new = new[new["source"].isin(table["source"])]
    model = nearfield.fit_glass(table, target, **FIT).model
    answers = {
        "new laboratory": nearfield.predict(model, new, basis="wt"),
        "own source": pd.concat(
            nearfield.predict(model, x, basis="wt", source=name) for name, x in new.groupby("source")
        ),
    }
    figures = pd.DataFrame(
        {
            "error": (x["predicted"] - x[target]).abs().mean(),
            "width": (x["upper"] - x["lower"]).median(),
            "coverage": inside(x, target).mean(),
        }
        for x in answers.values()
    ).set_axis(list(answers))
    print(f"\n{target}, {len(new)} glasses\n{figures.round(3)}")
    own, other = figures.loc["own source"], figures.loc["new laboratory"]
    assert own["error"] < other["error"] and own["width"] < other["width"]
    assert own["coverage"] >= 0.85
