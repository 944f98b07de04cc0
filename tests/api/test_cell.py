import json

import numpy as np
import pandas as pd
import pytest
import tomli_w

from nearfield import InputError, fit_cell, fit_cells, plan_cell
from nearfield.materials.clay.row_inputs import Inputs
from nearfield.tables import read_table, read_toml
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.run import Schedule, amounts_found

DAY, DE, THICKNESS, AREA = 86400, 3e-11, 0.012, 5e-4
SAMPLE = {"thickness": "12 mm", "area": "5 cm2", "dry_density": "1600 kg/m3", "grain_density": "2700 kg/m3"}
POROSITY = 1 - 1600 / 2700
FILTER = {"thickness": "1.5 mm", "porosity": 0.3, "De": "2e-10 m2/s"}


def cell(species="HTO", source=None, receiver=None, **sample):
    source = {"concentration": "1 mol/m3"} | (source or {})
    return {"species": species, "sample": SAMPLE | sample, "source": source, "receiver": receiver or {}}


def series(alpha, lags=6.0, samples=24):
    """Return the days and the cumulative amounts of a bare slab, from the closed-form series."""
    tau, n = np.arange(1, samples + 1) / samples * lags / 6, np.arange(1, 200)[:, None]
    shape = tau - 1 / 6 - 2 / np.pi**2 * ((-1.0) ** n / n**2 * np.exp(-(n**2) * np.pi**2 * tau)).sum(axis=0)
    return tau * alpha * THICKNESS**2 / DE / DAY, AREA * THICKNESS * alpha * shape


def table(days, cumulative):
    return pd.DataFrame({"time (d)": days, "cumulative (mol)": cumulative})


def curve(alpha, noise=0.01, **run):
    days, exact = series(alpha, **run)
    return table(days, np.cumsum(np.diff(exact, prepend=0) * np.random.default_rng(0).normal(1, noise, len(days))))


def write_cell(folder, name, settings, frame):
    (folder / f"{name}.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
    frame.to_csv(folder / f"{name}.csv", index=False)
    return folder / f"{name}.toml"


def relative_width(interval):
    return np.log(interval.upper / interval.lower)


@pytest.mark.parametrize(("alpha", "lags"), [(0.05, 30), (0.4, 6), (800, 1.0)])
def test_an_exact_curve_gives_its_parameters_back(alpha, lags):
    fit = fit_cell(table(*series(alpha, lags)), cell())
    assert fit.estimates["De"].value == pytest.approx(DE, rel=1e-4, abs=0)
    assert fit.estimates["alpha"].value == pytest.approx(alpha, rel=1e-4)
    assert not fit.misfit
    assert any("too short" in warning for warning in fit.warnings) == (lags < 3)


def test_a_sample_that_soaks_up_its_source_is_not_mistaken_for_a_tight_one():
    settings = cell(source={"volume": "70 mL"}, receiver={"volume": "10 mL", "replaced": True})
    described, days = read_toml(settings, Cell), np.arange(1.0, 21) * 1500
    found = amounts_found(described, DE, 800, Schedule.regular(described.receiver, days * DAY))
    fit = fit_cell(table(days, np.cumsum(found * np.random.default_rng(0).normal(1, 0.01, 20))), settings)
    assert fit.estimates["alpha"].value == pytest.approx(800, rel=0.1)


def test_a_flux_gives_the_same():
    days, n = series(0.4)[0], np.arange(1, 200)[:, None]
    decays = np.exp(-(n**2) * np.pi**2 * DE / 0.4 * days * DAY / THICKNESS**2)
    flux = DE / THICKNESS * (1 + 2 * ((-1.0) ** n * decays).sum(axis=0))
    fit = fit_cell(pd.DataFrame({"time (d)": days, "flux (mol/m2/s)": flux}), cell())
    assert fit.estimates["alpha"].value == pytest.approx(0.4, rel=1e-4)


def test_the_time_lag_line_is_right_without_filters_and_low_with_them():
    line = fit_cell(table(*series(0.4, lags=15)), cell()).time_lag_line
    assert (line.De / DE, line.alpha) == pytest.approx((1, 0.4), rel=0.02)
    slow = {"filter": FILTER | {"De": "5e-12 m2/s"}}
    settings, days = cell(source=slow, receiver=slow), np.arange(1.0, 31) * 12
    described = read_toml(settings, Cell)
    fit = fit_cell(
        table(days, np.cumsum(amounts_found(described, DE, 0.4, Schedule.regular(described.receiver, days * DAY)))),
        settings,
    )
    assert fit.time_lag_line.De / DE == pytest.approx(0.4, rel=0.02)
    assert fit.estimates["De"].value / DE == pytest.approx(1, rel=1e-3)
    assert any("filters dominate: they make 60%" in warning for warning in fit.warnings)


@pytest.mark.parametrize("kind", ["per sample", "independent", "correlated"])
def test_intervals_suit_the_noise_that_the_curve_has(kind):
    """The full count of 200 runs for each receiver is in checks/test_cell_coverage.py."""
    (days, exact), rng, scores = series(0.4), np.random.default_rng(1), []
    for _ in range(12):
        errors = rng.normal(0, 0.03, len(days))
        for index in range(1, len(days) * (kind == "correlated")):
            errors[index] = 0.7 * errors[index - 1] + 0.71 * errors[index]
        noisy = exact * (1 + errors) if kind == "independent" else np.cumsum(np.diff(exact, prepend=0) * (1 + errors))
        De = fit_cell(table(days, noisy), cell()).estimates["De"]
        scores.append(np.log(De.value / DE) / (relative_width(De) / 2 / 1.645))
    # Errors in units of the stated deviation. Mild correlation is hard to see in 24 samples, so some runs miss it.
    assert 0.3 < np.median(np.abs(scores)) < 1.3


@pytest.mark.parametrize(
    ("stated", "De_sd", "alpha_sd"),
    [
        (cell(thickness_sd="0.6 mm"), 0.05, 0.05),
        (cell(source={"concentration_sd": "0.03 mol/m3"}), 0.03, 0.03),
    ],
)
def test_stated_uncertainties_are_carried_through(stated, De_sd, alpha_sd):
    estimates = fit_cell(table(*series(0.4)), stated).estimates
    assert relative_width(estimates["De"]) == pytest.approx(3.29 * De_sd, rel=0.04)
    assert relative_width(estimates["alpha"]) == pytest.approx(3.29 * alpha_sd, rel=0.04)
    # Da goes with the thickness squared, and not at all with the concentration.
    assert relative_width(estimates["Da"]) == pytest.approx(0.329 * ("thickness_sd" in stated["sample"]), abs=0.01)


def test_the_density_s_uncertainty_reaches_the_porosity():
    porosity = fit_cell(curve(0.4), cell(dry_density_sd="27 kg/m3")).estimates["total_porosity"]
    assert porosity.upper - porosity.lower == pytest.approx(0.0329, rel=0.04)


@pytest.mark.parametrize(
    ("settings", "alpha", "accessible", "Kd", "basis"),
    [
        (cell("Cs+"), 5.0, POROSITY, (5 - POROSITY) / 1600, "no anion"),
        (cell("I-"), 0.1, 0.1, 0.0, "Kd is assumed zero"),
        (cell("EuEDTA-", accessible_porosity=0.1), 0.9, 0.1, 5e-4, "stated"),
        (cell("EuEDTA-"), 0.9, None, None, "between 0.00031 and 0.00056"),
    ],
)
def test_kd_rests_on_the_right_porosity(settings, alpha, accessible, Kd, basis):
    fit = fit_cell(table(*series(alpha)), settings)
    found = [fit.estimates[name].value for name in ("accessible_porosity", "Kd") if name in fit.estimates]
    assert found == pytest.approx([accessible, Kd] if accessible else [], rel=1e-3)
    assert basis in fit.porosity_basis


def test_a_curve_that_the_model_cannot_follow_is_a_misfit():
    days, exact = series(0.4, samples=40)
    leaking = np.diff(exact, prepend=0) * np.linspace(1.3, 0.7, 40) * np.random.default_rng(0).normal(1, 0.02, 40)
    fit = fit_cell(table(days, np.cumsum(leaking)), cell())
    assert fit.misfit
    assert not fit_cell(curve(0.4, noise=0.1), cell()).misfit


@pytest.mark.parametrize(
    ("cumulative", "message"),
    [
        (np.zeros(24), "does not rise above its noise"),
        (np.random.default_rng(0).normal(0, 1e-9, 24), "does not rise above its noise"),
        (series(0.4)[1] * 1e6, "more tracer came through than diffusion could carry"),
    ],
)
def test_a_curve_that_fixes_nothing_is_refused(cumulative, message):
    with pytest.raises(InputError, match=message):
        fit_cell(table(series(0.4)[0], cumulative), cell())


def test_the_command_prints_json_and_its_folder_serves_as_a_companion(cli, tmp_path):
    write_cell(tmp_path, "iodide", cell("I-"), curve(0.1))
    first = cli("cell", "fit", "iodide.csv", "--cell", "iodide.toml", "--json", "--level", 0.8, "--out", "iodide")
    assert json.loads(first.out)["De"]["value"] / DE == pytest.approx(1, rel=0.02)
    assert "No filters are declared" in first.err
    assert {path.stem for path in (tmp_path / "iodide" / "figures").iterdir()} >= {"curve", "flux", "residuals"}
    second = fit_cell(curve(0.9), write_cell(tmp_path, "europium", cell("EuEDTA-", companion="iodide"), curve(0.9)))
    assert second.estimates["Kd"].lower < 5e-4 * 1.02
    assert second.estimates["Kd"].value == pytest.approx(5e-4, rel=0.03)
    assert cli("cell", "fit", "europium.csv", "--cell", "europium.toml", "--out", "iodide").code == 2


def test_a_series_gives_rows_that_the_clay_reader_takes(tmp_path):
    conditions = {"clay": "MX-80", "temperature": "40 degC", "pH": 8.0, "ionic_strength": "600 mmol/L"}
    files = [write_cell(tmp_path, name, cell(name) | conditions, curve(0.3)) for name in ("HTO", "Cl-")]
    fitted = fit_cells(files)
    assert ["assumed" in text for text in fitted.overview.iloc[:, -1]] == [False, True]
    values = Inputs(read_table(fitted.experiments)).values
    assert values["charge"].tolist() == [0, -1]
    assert (values["dry density"][0], values["ionic strength"][0], values["pH"][0]) == pytest.approx((1600, 0.6, 8))


def test_a_plan_runs_past_the_steady_state_and_samples_the_rise():
    plan, lag = plan_cell(cell(), DE, 0.4), 0.4 * THICKNESS**2 / 6 / DE
    assert plan.lag == pytest.approx(lag)
    assert plan.samples["time (d)"].iloc[-1] * DAY > 4 * lag
    assert (plan.samples["time (d)"] * DAY < 2 * lag).sum() >= 8
    assert 0.03 / np.sqrt(20) < plan.precision["De"] < 0.03


def test_the_demo_recovers_what_was_planted_and_says_that_it_is_simulated(cli, tmp_path):
    outcome = cli("demo", "cell", "--out", "demo")
    planted = pd.read_csv(tmp_path / "demo" / "simulated_truth.csv")
    fitted = pd.read_csv(tmp_path / "demo" / "tables" / "parameters.csv")
    np.testing.assert_allclose(fitted["De (m²/s)"], planted["De (m2/s)"], rtol=0.05)
    assert "Simulated" in outcome.err
    assert "Simulated data" in (tmp_path / "demo" / "report.html").read_text(encoding="utf-8")


def test_an_unlike_companion_is_named(tmp_path):
    fit_cell(curve(0.3), cell("HTO", dry_density="1300 kg/m3"), out=tmp_path)
    warnings = " ".join(fit_cell(curve(0.9), cell("EuEDTA-", companion=str(tmp_path))).warnings)
    assert "1300 kg/m³, not 1600" in warnings
    assert "HTO, is no anion" in warnings
