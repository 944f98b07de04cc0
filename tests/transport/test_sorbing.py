"""Profiles, depletion and out-diffusion, against closed forms and finite volumes."""

import json
import runpy
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from scipy.special import erfc

from nearfield import InputError, fit_cell, plan_cell
from nearfield.transport.saved_fit import load_fit

OTHER_SOLVER = runpy.run_path(str(Path(__file__).with_name("simulated_runs.py")))
simulated, DAY = OTHER_SOLVER["simulated"], 86400
SLAB = {
    "species": "Am+3",
    "duration": "100 d",
    "filters": False,
    "sample": OTHER_SOLVER["SAMPLE"],
    "source": {"concentration": "1 mol/m3"},
    "receiver": {"closed": True},
}


def sliced(edges, Da=1e-14, alpha=5000.0):
    """Return slices of a deep sample against a constant source, from the integral of erfc. Edges are in mm."""
    z = np.asarray(edges) / 1000 / np.sqrt(4 * Da * 100 * DAY)
    means = np.diff(z * erfc(z) - np.exp(-(z**2)) / np.sqrt(np.pi)) / np.diff(z)
    return pd.DataFrame(
        {"depth (mm)": np.convolve(edges, [0.5, 0.5], "valid"), "amount (mol/kg)": alpha * means / 1600}
    )


def ratios(fit, truth):
    return [fit.estimates[name].value / value for name, value in truth.items()]


@pytest.mark.parametrize("kind", OTHER_SOLVER["KINDS"])
def test_each_kind_of_run_gives_its_parameters_back(kind):
    case = simulated(kind)
    fit = fit_cell(case.measured(np.random.default_rng(0), noise=0.002), case.cell)
    assert ratios(fit, case.truth) == pytest.approx([1] * len(case.truth), rel=0.005)
    assert not fit.misfit


def test_a_profile_s_intervals_are_as_wide_as_its_errors():
    """The full count of 200 runs of each kind is in checks/test_cell_coverage.py."""
    case, rng, scores = simulated("profile"), np.random.default_rng(0), []
    for _ in range(12):
        Da = fit_cell(case.measured(rng), case.cell).estimates["Da"]
        scores.append(3.29 * np.log(Da.value / case.truth["Da"]) / np.log(Da.upper / Da.lower))
    assert 0.5 < np.sqrt(np.mean(np.square(scores))) < 1.6


UNEVEN = [0, 0.1, 0.2, 0.4, 0.6, 1.0, 1.4]
GAPS = sliced(np.arange(13) * 0.1).assign(**{"thickness (µm)": 100}).iloc[[0, 1, 3, 4, 7, 9]]
WEIGHED = sliced(UNEVEN).assign(**{"dry mass (g)": np.diff(UNEVEN)})
WEIGHED["amount (mmol)"] = WEIGHED.pop("amount (mol/kg)") * WEIGHED["dry mass (g)"]
BOUNDED = sliced(np.arange(11) * 0.15).astype(object)
BOUNDED.iloc[-2:, 1] = "<0.01"


@pytest.mark.parametrize(
    "profile",
    [
        sliced(np.arange(7) * 0.3),
        sliced(UNEVEN)[::-1],
        sliced(UNEVEN).drop(columns="depth (mm)").assign(**{"from (mm)": UNEVEN[:-1], "to (mm)": UNEVEN[1:]}),
        GAPS,
        WEIGHED,
        BOUNDED,
    ],
    ids=["thick", "uneven, reversed", "from and to", "gaps", "weighed", "below detection"],
)
def test_slices_are_averaged_over_their_thickness(profile):
    assert ratios(fit_cell(profile, SLAB), {"Da": 1e-14, "alpha": 5000}) == pytest.approx([1, 1], rel=2e-3)


@pytest.mark.parametrize("header", ["amount (10^-12 mol)", "amount (1e-10 mol)", "activity (counts per minute)"])
def test_whole_slices_are_divided_by_their_mass_however_their_unit_is_written(header):
    fit = fit_cell(WEIGHED.rename(columns={"amount (mmol)": header}), SLAB | {"source": {}})
    assert ratios(fit, {"Da": 1e-14}) == pytest.approx([1], rel=2e-3)


EVEN = np.arange(9) * 0.2
BY_HAND = [0, 0.21, 0.45, 0.63, 0.88, 1.1, 1.37]


def by_face(edges, face, header="depth (mm)", thickness=False):
    table = sliced(edges).drop(columns="depth (mm)").assign(**{header: edges[1:] if face == "far" else edges[:-1]})
    return table.assign(**{"thickness (mm)": np.diff(edges)}) if thickness else table


@pytest.mark.parametrize(
    "profile",
    [
        by_face(BY_HAND, "far", thickness=True),
        by_face(EVEN, "near", thickness=True),
        by_face(UNEVEN, "far", "to (mm)")[::-1],
        by_face(UNEVEN, "near", "from (mm)"),
        sliced(EVEN + 0.1).rename(columns={"depth (mm)": "centre (mm)"}),
        sliced(EVEN + 0.2),
        sliced(BY_HAND),
    ],
    ids=["running sum", "from zero", "to", "from", "said to be centres", "first slice lost", "cut by hand"],
)
def test_a_slice_may_be_placed_by_either_face(profile):
    assert ratios(fit_cell(profile, SLAB), {"Da": 1e-14, "alpha": 5000}) == pytest.approx([1, 1], rel=2e-3)


@pytest.mark.parametrize(
    ("profile", "change", "message"),
    [
        (sliced(UNEVEN), {"duration": None}, "Add duration"),
        *((by_face(edges, "far"), {}, r'far face.*"to \(mm\)"') for edges in (EVEN, EVEN + 0.2, UNEVEN, BY_HAND)),
        (WEIGHED.drop(columns="dry mass (g)").assign(**{"mass (g)": 2 * np.diff(UNEVEN)}), {}, "include their water"),
        (by_face(EVEN, "far", thickness=True), {}, "running sum"),
        (by_face(EVEN, "near"), {}, r'near face.*"from \(mm\)"'),
        (by_face(EVEN, "near"), {"source": {"thin": True}}, "near face"),
        (GAPS.drop(columns="thickness (µm)"), {}, 'Add a column "thickness'),
        (sliced(UNEVEN).rename(columns={"depth (mm)": "depth (cm)"}), {}, "beyond the sample"),
        (sliced(UNEVEN).rename(columns={"amount (mol/kg)": "amount (mol/L)"}), {}, "needs a unit like mol/kg"),
        (sliced(np.arange(7) * 1.5), {}, "fewer than three slices"),
        (sliced(UNEVEN), {"source": {"concentration": "1 mol/m3", "volume": "1 mL"}}, "more tracer entered"),
    ],
)
def test_a_profile_that_cannot_be_read_safely_is_refused(profile, change, message):
    with pytest.raises(InputError, match=message):
        fit_cell(profile, SLAB | change)


def test_a_profile_with_no_known_source_gives_da_alone(cli, tmp_path):
    sliced(UNEVEN).to_csv("profile.csv", index=False)
    Path("cell.toml").write_text(tomli_w.dumps(SLAB | {"source": {}}), encoding="utf-8")
    answer = json.loads(cli("cell", "fit", "profile.csv", "--cell", "cell.toml", "--json", "--out", "out").out)
    assert answer["Da"]["value"] / 1e-14 == pytest.approx(1, rel=2e-3)
    assert answer["not_fixed"] == ["De", "alpha"]
    assert not {"De", "alpha", "Kd"} & set(answer)
    with pytest.raises(InputError, match="Da alone"):
        load_fit(tmp_path / "out")


def test_a_source_that_is_used_up_at_once_leaves_de_open():
    case = OTHER_SOLVER["in_diffusion"](De=3e-9, alpha=3e4, source=2e-6, days=150)
    fit = fit_cell(case.measured(np.random.default_rng(0))[0], case.cell)
    assert fit.not_fixed == ["De", "alpha"]
    assert "fix Da, but not De" in " ".join(fit.warnings)
    assert fit.estimates["Da"].value / 1e-13 == pytest.approx(1, rel=0.05)


def test_a_receiver_that_stayed_clean_does_not_spoil_a_profile():
    blank = pd.DataFrame(
        {"time (d)": np.arange(1, 11) * 10, "activity (mol)": np.random.default_rng(0).normal(0, 1e-12, 10)}
    )
    fit = fit_cell([blank, sliced(UNEVEN)], SLAB | {"receiver": {}})
    assert fit.estimates["alpha"].value == pytest.approx(5000, rel=2e-3)


def test_tables_that_contradict_each_other_are_a_misfit_drawn_as_quoted():
    case = simulated("profile and depletion")
    profile, source = case.measured(np.random.default_rng(0), noise=0.01)
    fit = fit_cell([profile.assign(**{"activity (Bq/g)": profile["activity (Bq/g)"] / 2}), source], case.cell)
    assert fit.misfit
    quoted = fit.experiment.run(fit.estimates["De"].value, fit.estimates["alpha"].value)
    for each in fit.comparisons:
        drawn = each.points["fitted"] / each.points["measured"]
        expected = each.agreement.measurement.modelled(quoted) / each.agreement.measurement.values
        np.testing.assert_allclose(drawn, expected, rtol=0.01)


def test_the_plan_suits_the_sorption():
    cell = SLAB | {"receiver": {}}
    assert plan_cell(cell, De=1e-10, Kd=0, samples=8).experiment == "through-diffusion"
    plan = plan_cell(cell, De="1e-6 cm2/s", Kd="3000 mL/g", days=100, samples=8)
    assert (plan.experiment, plan.duration) == ("in-diffusion", 100 * DAY)
    edges = np.append(0, plan.samples["thickness (mm)"].cumsum())
    expected = sliced(edges, Da=1e-10 / 4800.4, alpha=4800.4)["amount (mol/kg)"]
    np.testing.assert_allclose(plan.samples["expected amount (mol/kg)"], expected, rtol=2e-3)


def test_a_ring_s_profile_with_decay_matches_finite_volumes(finite_volumes):
    ring = {
        "geometry": "radial",
        "inner_radius": "5 mm",
        "outer_radius": "15 mm",
        "height": "2 cm",
        "dry_density": "1.6 g/cm3",
    }
    volumes = finite_volumes([(0.01, 1e-10, 60.0)], 2 * np.pi * 1e-4, 1e3, 1e3, np.log(2) / 65 / DAY, 0.005, cells=200)
    state, sizes = volumes.propagator(100 * DAY)[1:-1, 0], volumes.capacity[1:-1]
    means = (state * sizes).reshape(10, -1).sum(axis=1) / sizes.reshape(10, -1).sum(axis=1)
    profile = pd.DataFrame({"depth (mm)": np.arange(10) + 0.5, "activity (Bq/kg)": 60 * means / 1600})
    source, decay = {"concentration": "1 Bq/m3", "volume": "1000 m3"}, {"corrected": False, "half_life": "65 d"}
    fit = fit_cell(profile, SLAB | {"sample": ring, "source": source, "receiver": {}, "decay": decay})
    assert ratios(fit, {"De": 1e-10, "alpha": 60}) == pytest.approx([1, 1], rel=2e-3)


def test_a_thin_source_between_two_plugs_is_sliced_on_both_sides():
    edges = np.arange(-7.5, 8) * 0.2
    shares = -np.diff(erfc(edges / 1000 / np.sqrt(4e-14 * 100 * DAY)))
    profile = pd.DataFrame({"x (mm)": edges[1:] - 0.1, "amount (nmol)": shares})
    fit = fit_cell(profile, SLAB | {"source": {"amount": "2 nmol"}})
    assert fit.estimates["Da"].value / 1e-14 == pytest.approx(1, rel=2e-3)


def test_the_flux_out_of_a_filled_slab_matches_the_series():
    days, odd = np.geomspace(0.1, 12, 12), np.arange(1, 200, 2)[:, None]
    flux = 2 * 1e-10 / 0.01 * np.exp(-((odd * np.pi / 0.02) ** 2) * 2.5e-10 * days * DAY).sum(axis=0)
    table = pd.DataFrame({"time (d)": days, "flux (mol/m2/s)": flux})
    fit = fit_cell(table, SLAB | {"duration": "300 d", "out_diffusion": {}})
    assert ratios(fit, {"De": 1e-10, "alpha": 0.4}) == pytest.approx([1, 1], rel=2e-3)


def test_the_sheets_of_one_workbook_are_fitted_jointly(tmp_path):
    case = simulated("profile and depletion")
    with pd.ExcelWriter(tmp_path / "run.xlsx") as workbook:
        for name, table in zip(["slices", "source"], case.tables, strict=True):
            table.to_excel(workbook, sheet_name=name, index=False)
    fit = fit_cell(tmp_path / "run.xlsx", case.cell, sheet=["slices", "source"])
    assert fit.values["measurements"] == ["profile", "depletion"]


@pytest.mark.parametrize("header", ["amount (mmol/g dry clay)", "Am (mol/kg dry)", "content (mmol/g dw)"])
def test_a_profile_may_give_each_slice_as_a_span_and_name_the_dry_clay(header):
    edges = [0, 0.1, 0.2, 0.4, 0.6, 0.8, 1.2]
    spans = [f"{start}-{end}" for start, end in pairwise(edges)]
    table = pd.DataFrame({"Depth (mm)": spans, header: sliced(edges)["amount (mol/kg)"]})
    assert ratios(fit_cell(table, SLAB), {"Da": 1e-14, "alpha": 5000}) == pytest.approx([1, 1], abs=0.01)
