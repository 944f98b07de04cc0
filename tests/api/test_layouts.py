"""Results laid out and headed as laboratories keep them give the rows that a plain table does."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield import InputError
from nearfield.api.study_table import load_question, read_questions
from nearfield.materials.glass.settings import GlassSettings
from nearfield.materials.registry import find_material

MEASURED = pd.read_csv(Path(__file__).parents[1] / "faults" / "tables" / "glasses.csv")
GLASSES, PCT = MEASURED.drop(columns="PCT (g/L)"), MEASURED["PCT (g/L)"]
CELSIUS = [950, 1050, 1150]
# Boron is 31.06% of B2O3 by mass.
BORON_PPM = PCT * GLASSES["B2O3"] * 3.106


def viscosity(celsius):
    return 10 ** (-2.5 + 60 * GLASSES["SiO2"] / (celsius - 250))


def loaded(table, **settings):
    glass = find_material("glass")
    [question] = read_questions(glass, table, GlassSettings(basis="wt", **settings))[1]
    return load_question(glass, question)


def assert_viscosities(table, target="viscosity"):
    data, settings = loaded(table, target=target)
    assert settings.law == "vft"
    np.testing.assert_allclose(data.X[:, -1], np.repeat(CELSIUS, len(GLASSES)))
    np.testing.assert_allclose(np.exp(data.y), np.concatenate([viscosity(t) for t in CELSIUS]))


def workbook(folder, **sheets):
    with pd.ExcelWriter(path := folder / "book.xlsx") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return path


@pytest.mark.parametrize("header", ["η{c}", "visc_{c}C", "viscosity ({c} °C)", "Viscosity (Pa s, {f} °F)"])
def test_a_column_for_each_temperature(header):
    values = {header.format(c=t, f=t * 9 // 5 + 32): viscosity(t) for t in CELSIUS}
    assert_viscosities(GLASSES.assign(**values, **{f"viscosity {t} SD": 0.1 for t in CELSIUS}))


def test_temperatures_alone_under_a_heading_or_on_a_sheet_of_that_name(tmp_path):
    values = {f"{t} °C": viscosity(t) for t in CELSIUS}
    (path := tmp_path / "two_rows.csv").write_text(
        ",,,,,,,,Viscosity (Pa s),,\n" + GLASSES.assign(**values).to_csv(index=False), encoding="utf-8"
    )
    assert_viscosities(path)
    assert_viscosities(workbook(tmp_path, Oxides=GLASSES, Viscosity=GLASSES[["glass"]].assign(**values)))


@pytest.mark.parametrize("header", ["PCT {} h", "PCT {}"])
def test_durations_are_no_temperatures(header):
    with pytest.raises(InputError, match=r"PCT 168|PCT 672"):
        loaded(GLASSES.assign(**{header.format(hours): PCT for hours in (168, 672)}), target="PCT")


@pytest.mark.parametrize("header", ["T/°C", "Temperatur", "Actual temp", "Setpoint (°C)"])
def test_a_row_for_each_temperature_beside_that_of_melting(header):
    melted = GLASSES.assign(**{"melting temperature (°C)": np.resize([1300, 1400], len(GLASSES))})
    assert_viscosities(pd.concat(melted.assign(**{header: t, "mu (Pa s)": viscosity(t)}) for t in CELSIUS), "mu")


def test_tests_of_different_durations_are_no_replicates():
    table = pd.concat(GLASSES.assign(**{"time (d)": days, "PCT": PCT * days}) for days in (7, 28))
    data, _ = loaded(table, target="PCT")
    assert len(set(data.replicates)) == len(table)
    assert 'more than one "time (d)"' in data.warnings[0]


def test_leachates_of_one_element_are_replicates():
    leachates = {"B 1 (ug/g)": BORON_PPM, "B 2 ppm": 1.1 * BORON_PPM, "B_3_mg_L": 0.9 * BORON_PPM}
    data, _ = loaded(GLASSES.assign(**leachates), leachate=list(leachates))
    np.testing.assert_allclose(np.exp(data.y), np.concatenate([PCT, 1.1 * PCT, 0.9 * PCT]), rtol=1e-3)


@pytest.mark.parametrize("header", ["B_blank", "dilution_factor", "DilutionFactor", "D.F.", "SV"])
@pytest.mark.parametrize("cell", [5, "1:5"])
def test_a_correction_that_would_be_passed_over_stops(header, cell):
    with pytest.raises(InputError, match="would change the releases"):
        loaded(GLASSES.assign(**{"B (mg/L)": BORON_PPM, header: cell}), leachate=["B"])


@pytest.mark.parametrize(
    ("columns", "settings", "factor"),
    [
        ({"dilution": "1:10"}, {"dilution": "dilution"}, 10),
        ({"dilution": "10x"}, {"dilution": "dilution"}, 10),
        ({"SV_cm-1": 200}, {"surface_to_volume": "SV_cm-1", "release_unit": "g/m2"}, 1 / 20),
        ({}, {"surface_to_volume": "20 cm-1", "release_unit": "g/m2"}, 1 / 2),
        ({"PCT-B B mg L-1": BORON_PPM + 0.4}, {"leachate": "PCT-B B mg L-1", "blank": "400 ppb"}, 1),
        ({"B (mg/L)": BORON_PPM + 0.4}, {"blank": "<0.8"}, 1),
    ],
)
def test_a_leachates_corrections_as_they_are_typed(columns, settings, factor):
    data, _ = loaded(GLASSES.assign(**{"B (mg/L)": BORON_PPM} | columns), **{"leachate": "B"} | settings)
    np.testing.assert_allclose(np.exp(data.y), factor * PCT, rtol=1e-3)


@pytest.mark.parametrize(
    ("depth", "time", "days"), [("DepthMM", "hours exposed", None), ("mm altered (avg)", "t", "576 h")]
)
def test_a_unit_anywhere_in_a_depths_or_durations_name(depth, time, days):
    data, _ = loaded(GLASSES.assign(**{depth: PCT / 10, time: 576}), depth=depth, days=days or time)
    np.testing.assert_allclose(np.exp(data.y), 100 * PCT * 2.65 / 24)


@pytest.mark.parametrize("settings", [{"leachate": "B"}, {"depth": "depth", "days": 24}])
def test_a_code_for_missing_stops_among_raw_results(settings):
    values = BORON_PPM.mask(BORON_PPM.index == 3, 9999)
    with pytest.raises(InputError, match=r"row 5.*9999 looks like a code"):
        loaded(GLASSES.assign(**{"B (mg/L)": values, "depth": values}), **settings)


def test_the_names_of_glasses_with_several_rows_are_no_sources():
    names = {"Melt": [f"M{number + 1}" for number in range(len(GLASSES))]}
    table = pd.DataFrame(names).join(MEASURED.filter(regex="O|PCT"))
    table = pd.concat(table.assign(days=days, **{"PCT (g/L)": PCT * days}) for days in (7, 28)).sort_index()
    data, _ = loaded(table, target="PCT", conditions="days")
    assert (data.sources, data.labels[:3].tolist()) == (None, ["M1", "M1", "M2"])


def test_an_oxide_on_a_sheet_of_results_is_no_part_of_the_glass(tmp_path):
    results = MEASURED[["glass", "PCT (g/L)"]].assign(Na2O=GLASSES["Na2O"] - 2, Cl=0.3)
    data, _ = loaded(workbook(tmp_path, Oxides=GLASSES, Results=results), target="PCT")
    np.testing.assert_allclose(data.X, loaded(MEASURED, target="PCT")[0].X)


def test_sheet_chooses_among_sheets_of_results(tmp_path):
    names = GLASSES["glass"].str.replace("G", "G-0")
    quenched, cooled = (pd.DataFrame({"glass": names, "PCT": factor * PCT}) for factor in (1, 3))
    book = workbook(tmp_path, Oxides=GLASSES, Q=quenched, CCC=cooled)
    np.testing.assert_allclose(loaded(book, target="PCT", sheet="ccc", log=False)[0].y, 3 * PCT)
    assert nearfield.check(book, sheet="ccc", basis="wt").basis == "wt%"
    with pytest.raises(InputError, match='the sheets "Q", "CCC" have it'):
        loaded(book, target="PCT")
    with pytest.raises(InputError, match='Did you mean "PCT", on sheet "Q"'):
        loaded(book, target="PCT B")


def test_sheets_are_joined_by_name_and_never_by_a_counter_beside_it(tmp_path):
    count = np.arange(1, len(GLASSES) + 1)
    oxides = GLASSES.assign(No=count, glass=count + 100)
    results = pd.DataFrame({"Sample ID": count + 100, "PCT": PCT})[::-1].assign(No=count)
    data, _ = loaded(workbook(tmp_path, Oxides=oxides, Results=results), target="PCT", log=False, fractions="wt")
    np.testing.assert_allclose(100 * data.X[::-1, data.space.names.index("SiO2")], GLASSES["SiO2"], rtol=3e-3)
    with pytest.raises(InputError, match="shares no names"):
        loaded(workbook(tmp_path, Oxides=GLASSES.assign(No=count), Results=results), target="PCT")


def test_words_that_are_not_plainly_yes_and_no_stop_with_the_remedy():
    formed = np.arange(len(GLASSES)) % 3 == 0
    data, _ = loaded(GLASSES.assign(nepheline=np.where(formed, "detected*", "n.d.")), target="nepheline")
    assert (data.y > 0).tolist() == formed.tolist()
    with pytest.raises(InputError, match="write yes or no in every row"):
        loaded(GLASSES.assign(nepheline=np.where(formed, "x", "")), target="nepheline")


def test_the_last_glass_may_be_called_max():
    assert len(loaded(MEASURED.replace({"G30": "Max"}), target="PCT")[0]) == 30


def test_a_trace_of_an_unseen_oxide_is_noted_and_more_is_outside(tmp_path):
    quick = {"models": ["linear"], "start_from": "none", "folds": 3, "jobs": 1}
    model = nearfield.fit_glass(MEASURED, "PCT", basis="wt", **quick).model
    new = GLASSES.iloc[[0, 0, 0]].assign(BaO=[0.05, 0.5, 0], cooling=["quenched", "slow", "canister"])
    predicted = nearfield.predict(model, new, basis="wt")
    assert predicted["in_domain"].tolist() == [True, False, True]
    assert predicted["note"].str.contains("BaO").tolist() == [True, True, False]
    assert any('"cooling"' in notice.text for notice in predicted.attrs["notices"])


def test_a_depth_whose_name_starts_with_a_number_is_found_on_its_sheet(tmp_path):
    book = workbook(tmp_path, Oxides=GLASSES, VHT=GLASSES[["glass"]].assign(**{"24d_depth": 100 * PCT}))
    np.testing.assert_allclose(np.exp(loaded(book, depth="24d_depth", days=24)[0].y), 100 * PCT * 2.65 / 24)


def test_a_sheet_that_was_chosen_needs_no_warning_of_another(tmp_path):
    book = workbook(tmp_path, A=MEASURED, B=MEASURED)
    assert not [x for x in nearfield.check(book, target="PCT", basis="wt", sheet="B").notices if "`sheet`" in x.text]
