import json
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import tomli_w
from phreeqc import Phreeqc

from nearfield import InputError, barrier, diffusivity, export, fit_cell, fit_table, predict
from nearfield.transport.cell.simulation import simulate_cells

FAULTS = Path(__file__).parents[1] / "faults" / "barrier"
YEAR = 365.25 * 86400
SLAB = {"thickness": "0.35 m", "area": "2 m2"}
RING = {"geometry": "radial", "inner_radius": "0.5 m", "outer_radius": "0.85 m", "height": "4 m"}
CLAY = {"dry_density": "1600 kg/m3", "grain_density": "2700 kg/m3", "accessible_porosity": 0.2}
STATED = {"De": "1e-11 m2/s", "Kd": "0.0005 m3/kg"}


def settings(**changes):
    return {
        "nuclide": "I-129",
        "half_life": "1.57e7 yr",
        "buffer": SLAB | CLAY,
        "source": {"concentration": "1 mol/m3"},
        "outer": {"boundary": "zero"},
        "transport": STATED,
    } | changes


def test_the_command_gives_the_closed_forms_of_a_slab(cli, tmp_path):
    ranged = settings(transport=STATED | {"De_range": ["5e-12 m2/s", "3e-11 m2/s"]}, duration="1e4 yr")
    (tmp_path / "barrier.toml").write_text(tomli_w.dumps(ranged), encoding="utf-8")
    result, crossing = json.loads(cli("barrier", "barrier.toml", "--json", "--out", "out").out), 0.35**2 / 1e-11
    assert list(result["peak_flux"].values()) == pytest.approx(np.array([1e-11, 5e-12, 3e-11]) / 0.35, rel=0.02, abs=0)
    tau = result["breakthrough_time"]["value"] / crossing
    assert 2 / np.sqrt(np.pi * tau) * np.exp(-1 / (4 * tau)) == pytest.approx(0.01, rel=0.01)
    end = 1e4 * YEAR / crossing
    assert result["fraction_released"]["value"] == pytest.approx((end - 1 / 6) / (end + 1 / 3), rel=1e-4)
    assert 'aria-roledescription="line mark"' in (tmp_path / "out" / "figures" / "rate.svg").read_text(encoding="utf-8")
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "no advection" in page and "<td>peak flux</td>" in page


def test_the_band_of_kd_scales_the_breakthrough():
    time = barrier(settings(transport=STATED | {"Kd_range": ["1e-4 m3/kg", "2e-3 m3/kg"]})).estimates[
        "breakthrough_time"
    ]
    assert (time.lower / time.value, time.upper / time.value) == pytest.approx((0.36, 3.4), rel=0.02)


def test_a_short_lived_nuclide_is_looked_up_and_never_breaks_through(tmp_path):
    source = {"inventory": "1e15 Bq", "solubility": "1e-6 mol/L"}
    result = barrier(
        settings(nuclide="Co-60", half_life=None, source=source, transport=STATED | {"Kd": "1 m3/kg"}), out=tmp_path
    )
    assert np.log(2) / result.barrier.decay / YEAR == pytest.approx(5.27, rel=0.01)
    # Cobalt-60 has 42 TBq per gram.
    assert result.barrier.highest_concentration == pytest.approx(1e-3 * 60 * 42e12, rel=0.01)
    assert result.values["breakthrough_time"]["value"] is None
    assert result.estimates["released"].upper == 0
    assert "reported as zero" in result.warnings[0]


def test_a_cell_s_De_and_alpha_stay_together(tmp_path):
    simulated = simulate_cells()[1]
    source = simulated.settings["source"] | {"concentration_sd": "0.2 mmol/L"}
    fit = fit_cell(simulated.curve, simulated.settings | {"source": source}, out=tmp_path / "fit")
    transport = {"cell": str(tmp_path / "fit"), "accept": ["other species", "other conditions"]}
    result = barrier(settings(transport=transport))
    time, flux = result.estimates["breakthrough_time"], result.estimates["peak_flux"]
    # The source's error scales both, so it widens the flux and leaves the time alone.
    assert flux.upper / flux.lower > 1.6
    assert time.upper / time.lower == pytest.approx(fit.estimates["Da"].upper / fit.estimates["Da"].lower, rel=0.05)
    assert result.parameters.simulated
    assert any("1500 kg/m³" in warning for warning in result.warnings)
    assert any("measured HCrO4-" in warning for warning in result.warnings)
    with pytest.raises(InputError, match="would be overwritten"):
        barrier(settings(transport=transport), out=tmp_path / "fit")


def test_the_physics_model_gives_De_and_an_anion_s_porosity():
    buffer = SLAB | {"dry_density": "1600 kg/m3"}
    result = barrier(settings(buffer=buffer, temperature="50 degC", transport={"physics": True, "Kd": "0 m3/kg"}))
    expected = diffusivity("I-", 1600, temperature=50)
    assert vars(result.estimates["De"]) == pytest.approx(vars(expected.De), rel=0.03, abs=0)
    assert result.estimates["alpha"].value == pytest.approx(expected.alpha.value)


def test_a_fitted_model_gives_the_interval_that_it_predicts(tmp_path):
    rng = np.random.default_rng(0)
    density = rng.uniform(1200, 1900, 40)
    rows = pd.DataFrame({"dry density (g/cm3)": density / 1000, "salt": rng.uniform(0, 1, 40)})
    rows["De (1e-12 m2/s)"] = np.exp(9 - density / 250 + rng.normal(0, 0.2, 40))
    fit_table(rows, "De (1e-12 m2/s)", log=True, models=["linear"], jobs=1, out=tmp_path)
    transport = {"model": str(tmp_path), "Kd": "0 m3/kg"}
    result = barrier(settings(transport=transport | {"inputs": {"salt": 0.5}}))
    expected = predict(tmp_path, pd.DataFrame({"dry density (g/cm3)": [1.6], "salt": [0.5]})).iloc[0]
    De = result.estimates["De"].times(1e12)
    assert [De.value, De.lower, De.upper] == pytest.approx(expected[["predicted", "lower", "upper"]].tolist(), rel=0.02)
    outside = transport | {"inputs": {"salt": 9}}
    with pytest.raises(InputError, match=r'accept = \["outside domain"\]'):
        barrier(settings(transport=outside))
    assert "outside the domain" in " ".join(
        barrier(settings(transport=outside | {"accept": "outside domain"}), samples=0).warnings
    )
    with pytest.raises(InputError, match=r"salt.*transport\.inputs"):
        barrier(settings(transport=transport))


@pytest.mark.parametrize("target", ["Da (m2/s)", "pore diffusivity (m2/s)"])
def test_a_model_of_another_diffusivity_is_not_taken_for_De(tmp_path, target):
    density = np.linspace(1200, 1900, 20)
    rows = pd.DataFrame({"dry density (kg/m3)": density, target: 1e-9 * np.exp(np.sin(density) / 9 - density / 250)})
    fit_table(rows, target, log=True, models=["linear"], folds=2, jobs=1, figures="none", out=tmp_path)
    with pytest.raises(InputError, match="which is no De"):
        barrier(settings(transport={"model": str(tmp_path), "Kd": 0}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transport": {"De": "1e-11 m2/s"}}, "Kd is missing"),
        ({"transport": STATED | {"physics": True}}, "exactly one of"),
        ({"transport": STATED | {"De_range": ["2e-11 m2/s", "3e-11 m2/s"]}}, "with De inside it"),
        ({"transport": {"cell": "nowhere"}}, "holds no cell fit"),
        ({"source": {"concentration": "1 mol/L", "inventory": "1 mol"}}, "either a concentration alone"),
        ({"source": {"inventory": "1 g", "solubility": "1 mol/L"}}, "same kind of unit"),
        ({"outer": {"boundary": "flow"}}, "goes with boundary"),
        ({"nuclide": "I-999", "half_life": None}, "not a known nuclide"),
        ({"species": "Cs+"}, "no form of I-129"),
        ({"source": {"inventory": "1 mol", "failure": "1e3 yr"}}, "file for a whole inventory"),
        ({"outer": {"boundary": "zero", "flow_range": ["1 L/yr", "2 L/yr"]}}, "flow_range"),
        ({"duration_range": ["1 yr", "2 yr"]}, "not a known key"),
    ],
)
def test_a_faulty_barrier_file_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        barrier(settings(**change))


@pytest.mark.parametrize(
    "change",
    [
        {"transport": STATED | {"Kd": "1e-4 m3/kg"}},
        {"buffer": RING | CLAY, "transport": STATED | {"Kd": "0.1 m3/kg"}, "half_life": "3e4 yr"},
        {"outer": {"boundary": "flow", "flow": "1 L/yr"}, "transport": STATED | {"Kd": "0 m3/kg"}},
    ],
    ids=["slab with sorption", "ring with decay", "flow"],
)
def test_phreeqc_runs_the_export_to_our_breakthrough_curve(tmp_path, change):
    export(settings(**change), out=tmp_path)
    solver = Phreeqc()
    solver.LoadBuiltInDatabase("phreeqc.dat")
    assert solver.RunString((tmp_path / "phreeqc.pqi").read_text(encoding="utf-8")) == 0, solver.GetErrorString()
    years, rates = pd.DataFrame(solver.GetSelectedOutput()).to_numpy().T
    ours = barrier(settings(**change, duration=f"{years[-1]} yr")).curve
    expected = np.interp(years, ours["time (yr)"], ours["rate (mol/yr)"])
    np.testing.assert_allclose(rates, expected, rtol=0, atol=0.02 * expected.max())


def test_each_program_s_own_equations_give_De_and_alpha_back(tmp_path):
    export(settings(nuclide="I-129\nEND <x>", species="I-"), out=tmp_path)
    medium = ElementTree.parse(tmp_path / "opengeosys.xml")
    ogs = {each.findtext("name"): float(each.findtext("value")) for each in medium.iter("property")}
    assert ogs["porosity"] * ogs["pore_diffusion"] * 1e11 == pytest.approx(1)
    assert (ogs["porosity"], ogs["porosity"] * ogs["retardation_factor"]) == pytest.approx((0.2, 1.0))
    gold = pd.read_csv(tmp_path / "goldsim.csv").set_index("parameter")["value"]
    open_pores = gold["Porosity"] * gold["Available Porosity"]
    assert gold["Porosity"] == pytest.approx(1 - 1600 / 2700)
    assert open_pores * gold["Tortuosity"] * gold["Reference Diffusivity"] * 1e11 == pytest.approx(1)
    assert open_pores + gold["Dry Density"] * gold["Partition Coefficient"] == pytest.approx(1.0)
    assert (tmp_path / "phreeqc.pqi").read_text(encoding="utf-8").startswith("# I129ENDx through")


def test_a_cell_of_another_species_or_other_conditions_stops_until_the_file_accepts_it(tmp_path):
    simulated = simulate_cells()[1]
    fit_cell(simulated.curve, simulated.settings, out=tmp_path)
    cell, alike = {"cell": str(tmp_path)}, {"nuclide": "Cr-53", "buffer": SLAB | {"dry_density": "1.5 g/cm3"}}
    assert not any(
        "accepts" in x for x in barrier(settings(**alike, species="HCrO4-", transport=cell), samples=5).warnings
    )
    for change, message in [
        ({}, r'measured HCrO4-, not I-129.*accept = \["other species"\]'),
        (alike, "Cr has several forms"),
        (alike | {"species": "chromate"}, "measured HCrO4-, not chromate"),
        ({"nuclide": "Cr-53", "species": "HCrO4-"}, r'1500 kg/m³, not 1600.*accept = \["other conditions"\]'),
        (alike | {"species": "HCrO4-", "temperature": "80 degC"}, "25 °C, not 80"),
    ]:
        with pytest.raises(InputError, match=message):
            barrier(settings(**change, transport=cell))


def test_a_cation_s_De_without_its_sorption_is_questioned():
    def warnings(Kd):
        return " ".join(barrier(settings(nuclide="Sr-90", transport={"De": "4e-9 m2/s", "Kd": Kd})).warnings)

    assert "in free water" in warnings("0 m3/kg")
    assert not warnings("0.1 m3/kg")


def test_the_export_keeps_the_stated_kd_and_the_named_clay_s_grains():
    transport = {"physics": True, "Kd": "1e-5 m3/kg", "Kd_range": ["1e-6 m3/kg", "1e-4 m3/kg"]}
    table = export(settings(clay="FEBEX", buffer=SLAB | {"dry_density": "1600 kg/m3"}, transport=transport))
    values = table.set_index("parameter")["value"]
    assert values["Partition Coefficient"] == pytest.approx(1e-5)
    assert values["Porosity"] == pytest.approx(1 - 1600 / 2700)


def test_a_clay_of_one_s_own_needs_only_its_montmorillonite():
    own = settings(clay="our quarry", transport={"physics": True, "Kd": "0 m3/kg"})
    with pytest.raises(InputError, match=r"Give montmorillonite in \[buffer\]"):
        barrier(own)
    De = barrier(own | {"buffer": SLAB | CLAY | {"montmorillonite": 0.4}}).estimates["De"].value
    assert De / diffusivity("I-", 1600, montmorillonite=0.4, grain_density=2700).De.value == pytest.approx(1)


def fault(name, **changes):
    return tomllib.loads((FAULTS / f"{name}.toml").read_text(encoding="utf-8")) | changes


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "Tc has several forms"),
        ({"nuclide": "99Tc", "species": "technetium"}, "Tc has several forms"),
        ({"nuclide": "Np-237"}, "Np has several forms"),
        ({"nuclide": "Se-79", "transport": STATED}, "Se has several forms"),
        ({"nuclide": "Cl-36", "species": "chlorid", "transport": STATED}, "Correct species.*Did you mean Cl-"),
        ({"nuclide": "X", "half_life": "1e5 yr", "transport": STATED}, "Give species"),
    ],
)
def test_a_species_that_decides_the_answer_is_never_guessed(changes, message):
    with pytest.raises(InputError, match=message):
        barrier(fault("technetium", **changes))


def test_a_species_that_decides_nothing_is_not_asked_for():
    sorbing = barrier(fault("technetium", transport={"De": "1e-10 m2/s", "Kd": "10 m3/kg"}))
    assert sorbing.estimates["alpha"].value == pytest.approx(16000, rel=1e-4)
    assert barrier(settings(nuclide="Se-79")).estimates["alpha"].value == pytest.approx(1.0)


def test_selenide_is_kept_out_of_most_pores_as_iodide_is():
    selenide, iodide = (
        barrier(fault("selenide", **change), samples=0).estimates["alpha"].value
        for change in ({}, {"nuclide": "I-129", "species": None})
    )
    assert selenide == pytest.approx(iodide, rel=0.05)
    assert selenide < 0.2


def test_a_ton_is_metric_and_Myrs_are_millions_of_years():
    read = barrier(fault("ton", half_life="15.7 Myrs"), samples=0).barrier
    assert (read.buffer.dry_density, read.half_life / YEAR) == pytest.approx((1600, 15.7e6))


def test_solubility_and_flow_widen_the_band_and_daughters_are_named():
    source = {"inventory": "3 mol", "solubility": "1e-8 mol/L", "solubility_range": ["1e-9 mol/L", "1e-7 mol/L"]}
    outer = {"boundary": "flow", "flow": "0.01 L/yr", "flow_range": ["0.005 L/yr", "0.02 L/yr"]}
    result = barrier(settings(nuclide="Np-237", half_life=None, source=source, outer=outer), samples=100)
    samples = result.samples
    steady = samples["source solubility (mol/L)"] / (1 / samples["outer flow (L/yr)"] + 0.35 / (2e-8 * YEAR))
    np.testing.assert_allclose(samples["peak (mol/yr)"], steady, rtol=0.01)
    assert result.ranking["input"].tolist() == ["source solubility", "outer flow"]
    assert result.daughters == ["U-233", "Th-229"]
    assert "U-233, Th-229" in result.warnings[-1]


def test_a_range_of_temperature_reaches_the_physics_model():
    warm = settings(temperature="40 degC", temperature_range=["20 degC", "60 degC"])
    result = barrier(warm | {"transport": {"physics": True, "Kd": "0 m3/kg"}}, samples=40)
    steps = np.log(result.samples["peak (mol/yr)"] / result.samples["De (m2/s)"])
    assert np.corrcoef(steps, result.samples["temperature (K)"])[0, 1] > 0.95
    assert "temperature_range is not used" in barrier(warm).warnings[0]


def test_a_cell_of_another_clay_stops(tmp_path):
    simulated = simulate_cells()[1]
    fit_cell(simulated.curve, simulated.settings | {"clay": "GMZ"}, out=tmp_path)
    alike = {"nuclide": "Cr-53", "species": "HCrO4-", "buffer": SLAB | {"dry_density": "1.5 g/cm3"}}
    file = settings(**alike, transport={"cell": str(tmp_path)})
    assert not any("accepts" in x for x in barrier(file | {"clay": "gmz bentonite"}, samples=0).warnings)
    with pytest.raises(InputError, match=r"was GMZ, not MX-80.*other conditions"):
        barrier(file | {"clay": "MX-80"})
