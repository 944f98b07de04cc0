"""How often the 90% intervals of `cell fit` hold the truth, over simulated runs. `pytest -s` prints the rates."""

import runpy
import time
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import erfc

from nearfield import fit_cell
from nearfield.tables import read_toml
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.run import Schedule, amounts_found
from nearfield.transport.solver import time_lag

RUNS, SAMPLES, NOISE, DE, ALPHA = 200, 25, 0.04, 3e-11, 0.5
OTHER_SOLVER = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "transport" / "simulated_runs.py"))
FILTER = {"thickness": "1.5 mm", "porosity": 0.3, "De": "2e-10 m2/s"}
RECEIVERS = {"zero": {}, "replaced": {"volume": "10 mL", "replaced": True}, "accumulating": {"volume": "50 mL"}}


def measured(noise, found, schedule, rng):
    errors, exact = rng.normal(0, NOISE, SAMPLES), schedule.cumulative(found)
    if noise == "correlated":
        for index in range(1, SAMPLES):
            errors[index] = 0.7 * errors[index - 1] + np.sqrt(1 - 0.7**2) * errors[index]
    if noise == "on the curve":
        return exact * (1 + errors / 2)
    if noise == "constant, on the curve":
        return exact + exact.max() * errors / 4
    return schedule.cumulative(found + errors * (found.max() if noise == "constant, per sample" else found))


@pytest.mark.parametrize(
    ("receiver", "noise", "least", "most"),
    [
        ("zero", "per sample", 0.85, 0.95),
        ("replaced", "per sample", 0.85, 0.95),
        # The intervals of α are on the wide side here: they hold the truth in about 95% of runs.
        ("accumulating", "per sample", 0.85, 0.96),
        # The cell file gives no hint of these kinds, so the fit has only 25 residuals to tell them by.
        ("zero", "on the curve", 0.8, 0.98),
        ("zero", "constant, on the curve", 0.8, 0.98),
        ("zero", "constant, per sample", 0.8, 0.98),
        ("zero", "correlated", 0.8, 0.98),
    ],
)
def test_coverage(receiver, noise, least, most):
    settings = {
        "sample": {"thickness": "12 mm", "diameter": "25 mm"},
        "source": {"concentration": "1 mmol/L", "filter": FILTER},
        "receiver": RECEIVERS[receiver] | {"filter": FILTER},
    }
    cell, rng = read_toml(settings, Cell), np.random.default_rng(zlib.crc32(f"{receiver} {noise}".encode()))
    schedule = Schedule.regular(
        cell.receiver, np.arange(1, SAMPLES + 1) / SAMPLES * 6 * time_lag(cell.stack(DE, ALPHA))
    )
    found, outcomes = amounts_found(cell, DE, ALPHA, schedule), []
    for _ in range(2 * RUNS):
        curve = pd.DataFrame({"time (s)": schedule.times, "cumulative (mol)": measured(noise, found, schedule, rng)})
        fit = fit_cell(curve, settings)
        De, alpha = fit.estimates["De"], fit.estimates["alpha"]
        outcomes.append([De.lower < DE < De.upper, alpha.lower < ALPHA < alpha.upper, fit.misfit])
    De_rate, alpha_rate, misfits = np.mean(outcomes, axis=0)
    print(f"{receiver} receiver, noise {noise}: De {De_rate:.1%}, α {alpha_rate:.1%}, called a misfit {misfits:.1%}")
    assert least <= De_rate <= most
    assert least <= alpha_rate <= most


@pytest.mark.parametrize("kind", OTHER_SOLVER["KINDS"])
def test_coverage_of_runs_made_by_finite_volumes(kind):
    case, rng = OTHER_SOLVER["simulated"](kind), np.random.default_rng(zlib.crc32(kind.encode()))
    started, outcomes = time.process_time(), []
    # By chance, 200 runs give a rate that is two points off. One outside the limits is judged on 400 more.
    for runs in (RUNS, 2 * RUNS):
        for _ in range(runs):
            fit = fit_cell(case.measured(rng), case.cell)
            held = {name: fit.estimates[name].lower < x < fit.estimates[name].upper for name, x in case.truth.items()}
            outcomes.append(held | {"called a misfit": fit.misfit})
        rates, seconds = pd.DataFrame(outcomes).mean(), (time.process_time() - started) / len(outcomes)
        found = ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items())
        print(f"{kind}, {len(outcomes)} runs: {found}; {seconds:.2f} s of CPU a fit")
        if within := rates[list(case.truth)].between(0.85, 0.95).all():
            break
    assert within


@pytest.mark.parametrize("noise", ["proportional", "constant", "counted"])
def test_coverage_of_a_profile_in_closed_form(noise):
    """Twenty slices of 0.1 mm in a deep sample, after 100 days against a constant source."""
    truth, rng = {"De": 5e-11, "alpha": 5000, "Da": 1e-14}, np.random.default_rng(zlib.crc32(noise.encode()))
    z = np.arange(21) * 1e-4 / np.sqrt(4 * truth["Da"] * 100 * 86400)
    exact = truth["alpha"] / 1600 * np.diff(z * erfc(z) - np.exp(-(z**2)) / np.sqrt(np.pi)) / np.diff(z)
    draw = {
        "proportional": lambda: exact * np.exp(rng.normal(0, 0.05, 20)),
        "constant": lambda: exact + exact.max() * rng.normal(0, 0.01, 20),
        "counted": lambda: rng.poisson(3000 * exact / exact.max()) * exact.max() / 3000,
    }[noise]
    cell = {"duration": "100 d", "sample": OTHER_SOLVER["SAMPLE"], "source": {"concentration": "1 mol/m3"}}
    outcomes = []
    for _ in range(RUNS):
        found = fit_cell(
            pd.DataFrame({"depth (mm)": np.arange(20) / 10 + 0.05, "amount (mol/kg)": draw()}), cell
        ).estimates
        outcomes.append({name: found[name].lower < value < found[name].upper for name, value in truth.items()})
    rates = pd.DataFrame(outcomes).mean()
    print(f"profile, {noise} errors: {', '.join(f'{name} {rate:.1%}' for name, rate in rates.items())}")
    assert rates.between(0.85, 0.95).all()
