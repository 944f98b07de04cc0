"""A cell's log as it is kept at the bench. The files are simulated, with the De that each test expects."""

import tomllib
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nearfield import InputError, fit_cell
from nearfield.tables import read_toml
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.reading import read_measurement

FILES = Path(__file__).parents[1] / "faults" / "cells"
IODIDE, CHLORIDE, HTO = (
    tomllib.loads((FILES / f"{name}.toml").read_text(encoding="utf-8")) for name in ("iodide", "chloride", "hto")
)
IN_BQ = CHLORIDE | {"source": CHLORIDE["source"] | {"concentration": "1000 Bq/mL"}}
STARTED = IN_BQ | {"start": datetime(2026, 3, 2, 9)}
DAYS = np.arange(1.0, 7)


def read(columns, cell=IN_BQ, times=None):
    return read_measurement(pd.DataFrame((times or {"time (d)": DAYS}) | columns), read_toml(cell, Cell))


@pytest.mark.parametrize(
    ("name", "cell", "De"),
    [
        ("percent.csv", IODIDE, 1.96e-12),
        ("dilution.csv", IODIDE, 2.0e-11),
        ("sample_volume.csv", IODIDE, 2.0e-11),
        ("aliquot.csv", CHLORIDE, 3.0e-12),
        ("efficiency.csv", CHLORIDE | {"source": CHLORIDE["source"] | {"concentration": "950 Bq/mL"}}, 3.0e-12),
        ("bench_log.xlsx", STARTED, 3.0e-12),
    ],
)
def test_a_log_gives_the_right_de(name, cell, De):
    assert fit_cell(FILES / name, cell).estimates["De"].value / De == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [
        ("efficiency.csv", CHLORIDE, "Give that concentration in Bq"),
        ("aliquot.csv", IN_BQ, 'Add a column "efficiency"'),
        ("bench_log.xlsx", IN_BQ, "Add start ="),
        ("out_diffusion.csv", HTO, r"\[out_diffusion\]"),
    ],
)
def test_a_log_that_the_cell_file_does_not_explain_stops(name, cell, message):
    with pytest.raises(InputError, match=message):
        fit_cell(FILES / name, cell)


def test_out_diffusion_is_fitted_once_the_file_says_so():
    fit = fit_cell(FILES / "out_diffusion.csv", HTO | {"duration": "30 d", "out_diffusion": {"side": "receiver"}})
    assert fit.values["measurements"] == ["out-diffusion"]
    assert not fit.misfit


@pytest.mark.parametrize(
    "columns",
    [
        {"C/C0 (%)": 0.2},
        {"C/C₀ %": 0.2},
        {"Ct/C0": 0.002},
        {"C/C0": "0.2%"},
        {"C/C0 (1e-3)": 2.0},
        {"Conc. (Bq/mL)": 0.2, "Dilution": "1:10"},
        {"concentration_Bq_per_mL": 0.2, "DF": "10x"},
        {"36Cl (Bq/mL)": 2.0, "Sample vol. (mL)": 5},
        {"Activity (Bq)": 10.0, "Aliquot volume (mL)": 5, "efficiency": 0.4},
        {"Activity (Bq)": 10.0, "sample mass (g)": 5},
        {"DPM": 600.0, "CPM": 240.0, "Sample volume (mL)": 20, "Aliquot (mL)": 5},
        {"Gross CPM": 270.0, "Bkg": 30, "Eff. (%)": 40, "aliquot_mL": 5},
        {"Net cpm": 240.0, "background (cpm)": 30, "Efficiency": 40, "aliquot (µL)": 5000},
        {"counts": 2700, "count time (min)": 10, "blank (cpm)": 30, "efficiency": 0.4, "volume counted (mL)": 5},
        {"activity (Bq/mL)": 40 / 19, "Tare (g)": 12, "Vial + sample (g)": 31},
        {"activity (Bq/mL)": 40 / 19, "Tare (g)": 12, "Gross (g)": 31},
        {"Activity (Bq)": 10.0, "Sample (mL)": 5},
        {"Activity (Bq)": 10.0, "Sample (g)": 5},
        {"CPMA": 240.0, "Efficiency": 0.4, "Counted (mL)": 5},
    ],
    ids=lambda columns: ", ".join(columns),
)
def test_each_spelling_gives_40_bq_a_sample(columns):
    np.testing.assert_allclose(read(columns).values, 40 * DAYS)


def test_what_a_log_records_beside_the_tracer_is_listed():
    aside = {"Vial no.": DAYS, "pH": 7.5, "T (°C)": 25, "SD (Bq/mL)": 0.1, "flux (Bq/d)": 1, "operator": "A"}
    found = read({"concentration (Bq/mL)": 2.0, "source concentration (Bq/mL)": 990.0} | aside)
    np.testing.assert_allclose(found.values, 40 * DAYS)
    assert all(f'"{name}"' in found.notes[0] for name in [*aside, "source concentration (Bq/mL)"])


@pytest.mark.parametrize(
    "columns",
    [
        {"concentration (Bq/mL)": 2.0, "factor": 10},
        {"concentration (Bq/mL)": 2.0, "water added (mL)": 10},
        {"concentration (Bq/mL)": 2.0, "Vial (g)": 10},
        {"cumulative (Bq)": DAYS, "dilution": 10},
    ],
)
def test_any_other_column_of_numbers_stops_unless_it_is_declared(columns):
    other = list(columns)[-1]
    with pytest.raises(InputError, match="unused = "):
        read(columns)
    assert other in read(columns, IN_BQ | {"unused": [other.upper()]}).notes[0]


def test_a_volume_removed_that_contradicts_the_cell_file_stops():
    with pytest.raises(InputError, match="all 20 mL were replaced"):
        read({"concentration (Bq/mL)": 2.0, "volume withdrawn (mL)": 5})


STAMPS = pd.Timestamp("2026-03-02 09:00") + pd.to_timedelta(3 * DAYS, unit="D")


@pytest.mark.parametrize(
    "times",
    [
        {"Date": STAMPS},
        {"Time": STAMPS.strftime("%d.%m.%Y %H:%M")},
        {"Date/Time": STAMPS.strftime("%m/%d/%Y %I:%M %p")},
        {"Date": STAMPS.strftime("%d/%m/%y"), "Time": "09:00"},
        {"Sampling date": STAMPS.strftime("%d %b %Y")},
        {"Date": STAMPS, "Day": 3 * DAYS, "time (h)": 72 * DAYS},
    ],
)
def test_dates_count_from_the_start(times):
    np.testing.assert_allclose(read({"activity (Bq)": 1.0}, STARTED, times).schedule.times, 3 * 86400 * DAYS)


@pytest.mark.parametrize("start", [STAMPS[0].date().replace(day=2), "2026-03-02"])
def test_a_start_needs_its_time_of_day_if_the_log_has_those(start):
    cell = IN_BQ | {"start": start}
    for times in ({"Date": STAMPS}, {"Date": STAMPS.date, "Time": "09:00"}):
        with pytest.raises(InputError, match="start has none"):
            read({"activity (Bq)": 1.0}, cell, times)
    found = read({"activity (Bq)": 1.0}, cell, {"Date": STAMPS.date})
    np.testing.assert_allclose(found.schedule.times, 3 * 86400 * DAYS)


def test_dates_that_could_be_read_two_ways_stop():
    times = {"date": [f"{day:02}/06/2026" for day in range(4, 10)]}
    with pytest.raises(InputError, match="day or the month first"):
        read({"activity (Bq)": 1.0}, STARTED, times)


@pytest.mark.parametrize(
    ("species", "stops"), [("36Cl", False), ("HTO", False), ("85Sr2+", True), ("I-", True), ("x", True)]
)
def test_undeclared_decay_stops_where_it_matters(species, stops):
    cell = {key: value for key, value in CHLORIDE.items() if key != "decay"} | {"species": species}
    if stops:
        with pytest.raises(InputError, match=r"no \[decay\]"):
            fit_cell(FILES / "aliquot.csv", cell)
    else:
        assert "no [decay]" in fit_cell(FILES / "aliquot.csv", cell).values["notes"][-1]


def test_filters_false_silences_the_warning_and_contradicts_a_filter():
    bare = IODIDE | {"source": {"concentration": "1 mmol/L"}, "receiver": {"volume": "10 mL", "replaced": True}}
    assert "No filters" in " ".join(fit_cell(FILES / "dilution.csv", bare).warnings)
    assert "No filters" not in " ".join(fit_cell(FILES / "dilution.csv", bare | {"filters": False}).warnings)
    with pytest.raises(InputError, match="a filter is described"):
        read_toml(IODIDE | {"filters": False}, Cell)


def through_a_slab():
    """Return uneven days, and the Bq that have crossed by each, from Crank's series for De = 5e-11 m²/s and α = 0.4."""
    days, terms = np.array([0.5, 1, 1.5, 2, 3, 4, 5, 7, 9, 11, 14]), np.arange(1, 100)[:, None]
    scaled = 5e-11 * days * 86400 / 0.01**2 / 0.4
    series = ((-1.0) ** terms / terms**2 * np.exp(-(terms**2) * np.pi**2 * scaled)).sum(axis=0)
    return days, 5e-4 * 0.01 * 1e9 * 0.4 * (scaled - 1 / 6 - 2 / np.pi**2 * series)


SLAB_DAYS, CROSSED = through_a_slab()
SAMPLED = np.diff(CROSSED, prepend=0)
REPLACED = {
    "species": "HTO",
    "sample": {"thickness": "10 mm", "area": "5 cm2"},
    "source": {"concentration": "1 kBq/mL"},
    "receiver": {"volume": "1 L", "replaced": True},
}


@pytest.mark.parametrize(
    ("columns", "change"),
    [
        ({"Total diffused activity (Bq)": CROSSED}, {}),
        ({"Activity (Bq g-1)": SAMPLED / 1200}, {"water_density": "1.2 g/mL"}),
        ({"Activity (Bq/L)": SAMPLED}, {"source": {"concentration": "800 Bq/g"}, "water_density": "1.25 g/mL"}),
        ({"I (ppb)": SAMPLED}, {"source": {"concentration": "1000 ppm"}, "species": "I-"}),
        ({"CPM": SAMPLED * 30}, {"Efficiency": "50%"}),
    ],
)
def test_readings_by_weight_or_in_percent(columns, change):
    fit = fit_cell(pd.DataFrame({"time (d)": SLAB_DAYS} | columns), REPLACED | change)
    assert [fit.estimates["De"].value / 5e-11, fit.estimates["alpha"].value / 0.4] == pytest.approx([1, 1], rel=0.005)


@pytest.mark.parametrize(
    ("readings", "replaced", "message"),
    [(CROSSED, True, "fit a running total"), (SAMPLED, False, "fit single samples")],
)
def test_a_running_total_and_single_samples_are_not_taken_for_each_other(readings, replaced, message):
    noisy = readings * np.random.default_rng(0).normal(1, 0.02, len(readings))
    cell = REPLACED | {"receiver": {"volume": "1 L", "replaced": replaced}}
    with pytest.raises(InputError, match=message):
        fit_cell(pd.DataFrame({"time (d)": SLAB_DAYS, "activity (Bq/L)": noisy}), cell)
