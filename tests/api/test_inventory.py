import json
import tomllib
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import radioactivedecay
import tomli_w
from numpy.testing import assert_allclose

from nearfield import InputError, barrier, export, fit_cell, fit_table
from nearfield.transport.barrier.exact import ExactRelease
from nearfield.transport.cell.simulation import simulate_cells
from nearfield.transport.nuclides import find_nuclide

YEAR = 365.25 * 86400
SLAB = {"thickness": "0.5 m", "area": "2 m2", "dry_density": "1600 kg/m3", "accessible_porosity": 0.4}
RING = {"geometry": "radial", "inner_radius": "0.2 m", "outer_radius": "0.7 m", "height": "2 m"}
RING |= {"dry_density": "1600 kg/m3", "accessible_porosity": 0.4}
FLOW, ZERO = {"boundary": "flow", "flow": "5 L/yr"}, {"boundary": "zero"}
GLASS = {"mass": "365.25 kg", "area": "10 m2", "rate": "1e-3 g/m2/d"}  # Gone in 100,000 years.


def element(Kd=0.0, **more):
    return {"De": "1e-10 m2/s", "Kd": f"{Kd} m3/kg"} | more


def case(inventory, elements, **changes):
    return {"buffer": SLAB, "outer": ZERO, "inventory": inventory, "elements": elements} | changes


def iodine(glass=GLASS, **changes):
    return case({"I-129": "1 mol"}, {"I": element()}, source={"glass": glass}) | changes


def peaks(result):
    return result.peaks.set_index("nuclide")


@pytest.mark.parametrize(
    ("nuclide", "Kd", "buffer", "outer", "solubility"),
    [
        ("I-129", 0, SLAB, ZERO, None),
        ("Cs-135", 0.05, RING, FLOW, None),
        ("Sr-90", 0.1, RING, ZERO, None),
        ("Ni-63", 0.05, SLAB, FLOW, "1e-6 mol/L"),
        ("Tc-99", 0.1, RING, FLOW, "1e-5 mol/L"),
        ("Cs-135", 200, SLAB, ZERO, None),
    ],
)
def test_one_nuclide_of_an_inventory_matches_the_exact_solver(nuclide, Kd, buffer, outer, solubility):
    shared = {"buffer": buffer, "outer": outer}
    source = {"inventory": "2 mol", "volume": "0.1 m3", "solubility": solubility}
    exact = barrier(shared | {"nuclide": nuclide, "source": source, "transport": element(Kd)})
    elements = {nuclide.partition("-")[0]: element(Kd, solubility=solubility)}
    result = barrier(case({nuclide: "2 mol"}, elements, source={"volume": "0.1 m3"}, **shared))
    peak = exact.estimates["peak_rate"].value * YEAR
    assert_allclose(result.peaks["peak (mol/yr)"], peak, rtol=2e-3)
    curve = (
        ExactRelease(exact.barrier, 1e-10, 0.4 + 1600 * Kd).rate(result.release["time (yr)"].to_numpy() * YEAR) * YEAR
    )
    assert_allclose(result.release["rate (mol/yr)"], curve, rtol=5e-3, atol=1e-4 * peak)
    assert_allclose(result.whereabouts["released (mol)"].iloc[-1], exact.estimates["released"].value, rtol=3e-3)


def test_a_branching_chain_that_cannot_leave_follows_bateman():
    given = {"Am-242m": 1.0, "Mo-93": 2.0, "Zr-93": 1.0}
    elements = {
        x: element(0.01, solubility="1e-7 mol/L") for x in ("Am", "Pu", "U", "Th", "Ra", "Pb", "Mo", "Zr", "Nb")
    }
    sealed = {"boundary": "flow", "flow": "1e-12 L/yr"}
    source = {"failure": "50 yr", "glass": GLASS | {"rate": "0.1 g/m2/d"}}
    result = barrier(
        case({x: f"{y} mol" for x, y in given.items()}, elements, source=source, outer=sealed, duration="2e4 yr")
    )
    present = result.whereabouts.set_index(["time (yr)", "nuclide"]).iloc[:, :4].sum(axis=1)
    expected = radioactivedecay.Inventory(given, "mol").decay(2e4 * YEAR, "s").moles()
    for name in ("Pu-242", "U-234", "U-238", "Th-230", "Ra-226", "Pb-210", "Mo-93", "Nb-93m"):
        assert present[2e4, name] == pytest.approx(expected[name], rel=2e-3), name
    assert result.balance_error < 1e-6


def test_the_decay_data_are_radioactivedecay_s():
    for name in radioactivedecay.DEFAULTDATA.nuclides[::5]:
        ours, theirs = find_nuclide(name), radioactivedecay.Nuclide(name)
        branches = dict(zip(theirs.progeny(), theirs.branching_fractions(), strict=True))
        assert ours.half_life == pytest.approx(theirs.half_life("s"), rel=1e-12, abs=0)
        assert dict(ours.daughters) == {x: share for x, share in branches.items() if x != "SF"}


def test_isotopes_share_their_solubility():
    inventory, selenium = {"Se-79": "1 mol", "Se-80": "3 mol"}, element(solubility="1e-8 mol/L")
    found = peaks(barrier(case(inventory, {"Se": selenium})))
    steady = 1e-5 * 1e-10 * 2 / 0.5 * YEAR
    assert found.loc["Se-79", "peak (mol/yr)"] == pytest.approx(steady / 4, rel=2e-3)
    assert set(found["limited by"]) == {"solubility"}


def test_a_daughter_precipitates_in_the_buffer():
    elements = {"Np": element(1), "U": element(solubility="1e-9 mol/L"), "Th": element(1)}
    result = barrier(case({"Np-237": "10 mol"}, elements, outer=FLOW, duration="1e5 yr"))
    # The whole buffer is saturated, so the flow carries off the solubility, with no resistance of the clay's.
    assert peaks(result).loc["U-233", "peak (mol/yr)"] == pytest.approx(5e-9, rel=2e-3)


def test_the_glass_follows_its_schedule_after_the_failure():
    schedule = [{"rate": "1e-2 g/m2/d", "lasts": "5000 yr"}, {"rate": "1e-3 g/m2/d"}]
    source = {"failure": "1000 yr", "glass": GLASS | {"rate": None, "schedule": schedule}}
    result = barrier(case({"I-127": "1 mol"}, {"I": element(instant_release=0.2)}, source=source))
    rates = np.interp([999, 4000, 3e4, 6e4], result.release["time (yr)"], result.release["rate (mol/yr)"])
    assert_allclose(rates, [0, 0.8e-4, 0.8e-5, 0], rtol=1e-3, atol=1e-11)
    assert result.glass_lifetime.value == pytest.approx(55_000)
    released = np.interp(2000, result.whereabouts["time (yr)"], result.whereabouts["released (mol)"])
    assert released == pytest.approx(0.28, abs=0.003)


def test_what_limits_each_peak_is_named():
    inventory = dict.fromkeys(("I-129", "Tc-99", "Cs-135", "Sr-90"), "1 mol")
    elements = {"I": element(), "Tc": element(solubility="1e-9 mol/L"), "Cs": element(3), "Sr": element(0.1)}
    found = peaks(barrier(case(inventory, elements, source={"glass": GLASS | {"rate": "0.01 g/m2/d"}})))["limited by"]
    assert found.to_dict() == {"I-129": "dissolution", "Tc-99": "solubility", "Cs-135": "diffusion", "Sr-90": "decay"}


def test_samples_give_the_planted_ranking_bands_and_dose():
    glass = GLASS | {"rate_range": ["1e-4 g/m2/d", "1e-2 g/m2/d"], "area_range": ["5 m2", "20 m2"]}
    file = iodine(glass, dose_factors={"I-129": "1e-10 Sv/Bq"})
    file["elements"]["I"]["De_range"] = ["5e-11 m2/s", "2e-10 m2/s"]
    result = barrier(file, samples=300)
    samples, ranking = result.samples, result.ranking.query("`peak of` == 'I-129'")
    planted = samples["glass rate (g/m2/d)"] * samples["glass area (m2)"] / 1000
    assert_allclose(samples["I-129 peak (mol/yr)"], planted, rtol=0.01)
    assert_allclose(samples["glass rate (g/m2/d)"].quantile([0.05, 0.95]), [1e-4, 1e-2], rtol=0.05)
    assert ranking["input"].tolist() == ["glass rate", "glass area", "I De"]
    assert ranking["clear"].tolist() == [True, True, False]
    # Iodine-129 has 6.5 MBq per gram.
    assert result.total_peaks["peak"].tolist() == pytest.approx([1e-5, 1e-5 * 129 * 6.54e6, 129 * 6.54e-9], rel=0.01)


def test_the_numbers_do_not_depend_on_the_batches(monkeypatch):
    file = iodine(GLASS | {"rate_range": ["1e-4 g/m2/d", "1e-2 g/m2/d"]})
    whole = barrier(file, samples=6).samples
    monkeypatch.setattr("nearfield.transport.barrier.whole_inventory.BATCH", 4)
    assert_allclose(barrier(file, samples=6).samples, whole, rtol=1e-6)


def test_the_samples_are_the_same_over_two_processes_as_in_one(monkeypatch):
    file = iodine(GLASS | {"rate_range": ["1e-4 g/m2/d", "1e-2 g/m2/d"]})
    monkeypatch.setattr("nearfield.transport.barrier.whole_inventory.BATCH", 3)
    one, two = (barrier(file, samples=6, jobs=jobs) for jobs in (1, 2))
    assert one.samples["I-129 peak (mol/yr)"].nunique() == 6
    for name in ("samples", "release", "ranking"):
        pd.testing.assert_frame_equal(one.tables[name], two.tables[name], check_exact=True)


@pytest.mark.parametrize("solubility", ["2e-9 mol/kg", "2 nmol/kgw", "2e-9 mol/kg H2O", "2 nM"])
def test_a_solubility_may_be_molal_and_a_fraction_in_percent(solubility):
    file = iodine(elements={"I": element(solubility=solubility, instant_release="5 %")})
    table = export(file).set_index("parameter")["value"]
    assert_allclose(table[["I solubility", "I instant release"]].tolist(), [2e-9, 0.05])


def test_an_inventory_table_s_further_columns_are_accounted_for(tmp_path):
    table, file = tmp_path / "inventory.csv", iodine(inventory=str(tmp_path / "inventory.csv"))
    table.write_text("nuclide,amount (mol),IRF (%),Half-life (a)\nI-129,2,5,1.6e7\n", encoding="utf-8")
    said = str(barrier(file).notices)
    assert "instant_release" in said
    assert "[half_lives]" in said
    table.write_text("nuclide,at 1000 y (Bq),at 0 y (Bq)\nI-129,1.6e9,1.7e9\n", encoding="utf-8")
    with pytest.raises(InputError, match="both give the inventory"):
        barrier(file)


def test_a_file_as_it_is_typed_gives_the_steady_release_through_a_ring():
    selenium = {"DE": "1e-11 m2/s", "KD": 0, "Accessible porosity": "17%", "Solubility": "1e-8 mol/kg H2O"}
    file = {
        "Duration": "10,000 years",
        "Ionic_Strength": "0.3 molal",
        "Inventory": {"Se-80": "1 mol"},
        "Buffer": {"inner_radius": "0.5 m", "outer_radius": "1 m", "height": "5 m", "dry-density": "1,600 kg/m3"},
        "Outer": {"Flow": "1 L/yr", "Flow_Range": ["0.5 L/yr", "2 L/yr"]},
        "Elements": {"Se": selenium},
    }
    resistance = np.log(2) / (2 * np.pi * 5 * 1e-11 * YEAR) + 1 / 1e-3
    result = barrier(file, samples=0)
    assert_allclose(result.peaks["peak (mol/yr)"], 1e-5 / resistance, rtol=1e-3)
    assert list(result.parameters.uncertain) == ["outer flow"]


def test_a_cell_s_De_and_Kd_are_sampled_together(tmp_path):
    simulated = simulate_cells()[1]
    source = simulated.settings["source"] | {"concentration_sd": "0.2 mmol/L"}
    fit_cell(simulated.curve, simulated.settings | {"source": source}, out=tmp_path)
    chromium = {"cell": str(tmp_path), "species": "HCrO4-", "accept": "other conditions"}
    samples = barrier(case({"Cr-53": "1 mol"}, {"Cr": chromium}), samples=50).samples
    assert samples["Cr De (m2/s)"].corr(samples["Cr α"]) > 0.8


@pytest.mark.parametrize(
    "text",
    [
        "nuclide,amount (mol)\nI-129,2\nI-127,0.5\n",
        "Canister 7\n\nIsotope;Mass (g);origin\n129I;257,81;fission\ni127;63,452;fission\n",
        "nuclide,value,unit,half-life (yr)\nI 129,1.685,GBq,1.57e7\nI-127,500,mmol,\n",
        "nuclide,inventory\nI-129,2 mol\nI-127,63.452 g\n",
        "nuclide,amount per tonne (mol),log10 amount (mol),amount (mol)\nI-129,5,0.3,2\nI-127,1,0,0.5\nTotal,6,,2.5\n",
        "nuclide,inventory_mol,activity (Bq/canister)\nI-129,2,1.69e9\nI-127,0.5,0\n",
    ],
)
def test_an_inventory_table_is_read_as_people_write_it(tmp_path, text):
    (tmp_path / "inventory.csv").write_text(text, encoding="utf-8")
    table = export(case(str(tmp_path / "inventory.csv"), {"I": element()})).set_index("parameter")["value"]
    assert table[["I-129 inventory", "I-127 inventory"]].tolist() == pytest.approx([2, 0.5], rel=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"inventory": {"Am-241": "1 g"}, "elements": {"Am": element()}}, "Np-237, a daughter of Am-241"),
        ({"inventory": {"I-129": "1 mol", "129I": "1 mol"}}, "second time"),
        ({"inventory": {"I-127": "1 Bq"}}, "stable, so it has no activity"),
        ({"inventory": {"I-129": 3}}, "not an amount"),
        ({"inventory": {"I-131": "1 mol"}}, "nothing to follow"),
        ({"inventory": {"I-129": "1 mol", "I-129_range": ["2 mol", "3 mol"]}}, "with I-129 inside it"),
        ({"inventory": {"I-129": "400 kg"}}, "more than the 365.25 kg of glass"),
        ({"elements": {"I": element(accessible_porosity=0.9)}}, "above the total porosity, 0.418"),
        ({"dose_factors": {"Cs-135": "1e-9 Sv/Bq"}}, "lacks I-129"),
        ({"source": {"failure": "2e6 yr"}}, "fails after the period"),
        ({"source": {"glass": GLASS | {"pH": 9}}}, "not corrected for pH"),
        ({"source": {"glass": GLASS | {"rate": "2 g/m2"}}}, "glass.rate"),
        ({"source": {}, "elements": {"I": element(instant_release=0.1)}}, "nothing holds back the rest"),
        ({"inventory": {"Tc-99": "1 mol"}, "elements": {"Tc": {"physics": True, "Kd": "1 m3/kg"}}}, "several forms"),
    ],
)
def test_a_faulty_inventory_file_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        barrier(iodine(**change))


def fit_rates(folder, target, logarithm=False):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"pH": rng.uniform(7, 11, 40), "T (°C)": rng.uniform(20, 90, 40)})
    log_rate = -7.8 + 0.4 * rows["pH"] + 0.03 * rows["T (°C)"] + rng.normal(0, 0.05, 40)
    rows[target] = log_rate if logarithm else 10**log_rate
    fit_table(rows, target, log=not logarithm, models=["linear"], jobs=1, folds=3, figures="none", out=folder)
    return GLASS | {"rate": None, "model": str(folder), "pH": 9, "temperature": "313.15 K"}


def test_a_fitted_model_gives_the_glass_its_rate_and_interval(tmp_path):
    glass = fit_rates(tmp_path, "log10_rate_g_m2_d", logarithm=True)
    result = barrier(iodine(glass), samples=50)
    found = result.peaks.iloc[0]
    assert found["peak (mol/yr)"] == pytest.approx(1e-5, rel=0.08)
    assert 1.2 < found["upper (mol/yr)"] / found["lower (mol/yr)"] < 2.5
    assert "upper bound per m²" in " ".join(result.warnings)
    with pytest.raises(InputError, match="outside the domain"):
        barrier(iodine(glass | {"pH": 2}))


def test_a_durability_test_is_no_repository_rate(tmp_path):
    with pytest.raises(InputError, match="not a repository rate"):
        barrier(iodine(fit_rates(tmp_path, "r_VHT (g/m2/d)")))


def test_the_export_holds_the_whole_case(tmp_path):
    canister = tomllib.loads((files("nearfield.transport.barrier") / "canister.toml").read_text(encoding="utf-8"))
    export(canister, samples=30, out=tmp_path)
    table = pd.read_csv(tmp_path / "goldsim.csv").fillna({"applies to": ""}).set_index(["applies to", "parameter"])
    solid = table["value"][""]
    for symbol, De, alpha in (("Se", 1e-11, 0.1), ("Cs", 4e-10, 608.4)):
        own = table["value"][symbol]
        pores = solid["Porosity"] * own["Available Porosity"]
        diffusivity = solid["Tortuosity"] * solid["Reference Diffusivity"] * own["Relative Diffusivity"]
        assert_allclose([pores * diffusivity, pores + 1600 * own["Partition Coefficient"]], [De, alpha], rtol=1e-6)
    assert table.loc[("", "Np solubility"), ["value", "5%", "95%"]].tolist() == pytest.approx(
        [1.1e-9, 2e-10, 2e-8], abs=0, rel=1e-6
    )
    assert (solid["buffer outer radius"], table["value"]["Np-237", "Daughter U-233"]) == (1.11, 1)
    assert len(list(ElementTree.parse(tmp_path / "opengeosys.xml").iter("component"))) == 8
    assert len(pd.read_csv(tmp_path / "samples.csv")) == 30


def test_the_command_writes_the_report_and_the_release_table(cli, tmp_path):
    file = iodine(GLASS | {"rate_range": ["1e-4 g/m2/d", "1e-2 g/m2/d"]})
    (tmp_path / "case.toml").write_text(tomli_w.dumps(file), encoding="utf-8")
    answer = json.loads(cli("barrier", "case.toml", "--samples", 30, "--json", "--out", "out").out)
    release = pd.read_csv(tmp_path / "out" / "tables" / "release.csv")
    assert list(release.columns[:3]) == ["time (yr)", "nuclide", "rate (mol/yr)"]
    assert release["rate (mol/yr)"].max() == pytest.approx(1e-5, rel=1e-3)
    assert len(answer["tables"]["samples"]) == 30
    assert "no advection" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_short_burst_late_in_a_long_period_is_not_stepped_over():
    schedule = [{"rate": "0 g/m2/d", "lasts": "1e6 yr"}, {"rate": "1 g/m2/d"}]
    glass = GLASS | {"rate": None, "schedule": schedule, "mass_range": ["365 kg", "366 kg"]}
    file = iodine(glass, duration="1e9 yr", buffer=SLAB | {"thickness": "0.05 m"})
    assert_allclose(
        barrier(file, samples=3).peaks[["peak (mol/yr)", "lower (mol/yr)"]], 0.01 / 2 ** (1 / 15.7), rtol=5e-3
    )


def test_no_atom_is_lost_to_round_off_in_a_nearly_sealed_buffer():
    outer = {"boundary": "flow", "flow": "1e-6 L/yr"}
    assert barrier(case({"I-127": "1 mol"}, {"I": element()}, outer=outer, duration="1e9 yr")).balance_error < 1e-9


@pytest.mark.parametrize("solubility", [1e-12, 1e-13, 1e-14])
def test_a_daughter_that_precipitates_up_to_a_sink_leaves_from_a_thin_layer(solubility):
    """With the parent's profile straight, the layer of width w has a cubic one, and gives up P·w²/2 of growth P·x."""
    elements = {"Th": element(solubility="1e-3 mol/m3"), "Ra": element(solubility=f"{solubility} mol/m3")}
    elements |= {"Pb": element()}
    source = {"volume": "1 L", "volume_range": ["0.99 L", "1.01 L"]}
    result = barrier(case({"Th-230": "10 mol"}, elements, source=source, duration="2000 yr"), samples=1)
    De, growth = 1e-10 * YEAR, np.log(2) / 75380 * 0.4 * 1e-3 / 0.5
    width = (3 * De * solubility / growth) ** (1 / 3)
    found = peaks(result).loc["Ra-226", ["peak (mol/yr)", "median (mol/yr)"]].tolist()
    assert_allclose(found, 2 * growth * width**2 / 2, rtol=0.02)
