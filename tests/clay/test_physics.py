from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq

from nearfield.materials.clay.calibration import calibrate, published_calibration
from nearfield.materials.clay.literature import Point
from nearfield.materials.clay.physics import Conditions, Parameters, donnan_ratio, effective_diffusivity
from nearfield.materials.clay.reference import reference_rows
from nearfield.materials.clay.scoring import error_factors, left_out_predictions

STRENGTHS = np.geomspace(0.01, 1, 9)


def De(charge, **changes):
    conditions = replace(Conditions(2e-9, charge, 1600.0), **changes)
    return effective_diffusivity(conditions, published_calibration().parameters)


@pytest.mark.parametrize("fixed", [0.0, 0.05, 3.0, 100.0])
@pytest.mark.parametrize("strength", [0.0, 0.1, 5.0])
def test_donnan_ratio_makes_the_pore_water_neutral(fixed, strength):
    felt = np.hypot(strength, 0.005)
    assert donnan_ratio(fixed, felt, 1) == pytest.approx(np.exp(np.arcsinh(fixed / (2 * felt))), rel=1e-9)
    calcium = felt / 3
    root = brentq(lambda y: 2 * calcium * y**2 - 2 * calcium / y - fixed, 0.5, 1e4)
    assert donnan_ratio(fixed, felt, 2) == pytest.approx(root, rel=1e-9)


def test_salt_speeds_anions_slows_cations_and_leaves_water():
    assert (np.diff(De(-1, ionic_strength=STRENGTHS)) > 0).all()
    assert (np.diff(De(1, ionic_strength=STRENGTHS)) < 0).all()
    assert np.ptp(De(0, ionic_strength=STRENGTHS)) == 0
    assert De(-2) < De(-1) < De(0) < De(1) < De(2)


@pytest.mark.parametrize("charge", [-2, -1, 0])
def test_density_and_montmorillonite_slow_diffusion(charge):
    assert (np.diff(De(charge, dry_density=np.linspace(400, 2200, 19))) < 0).all()
    assert (np.diff(De(charge, montmorillonite=np.linspace(0.1, 1, 10))) < 0).all()


def test_without_montmorillonite_charge_makes_no_difference():
    assert De(np.array([-2, -1, 1, 2]), montmorillonite=0.0) / De(0, montmorillonite=0.0) == pytest.approx(1)


def test_published_trends():
    assert 0.5 < np.log(De(-1, ionic_strength=0.5) / De(-1, ionic_strength=0.01)) / np.log(50) < 0.7
    for charge in (1, 2):
        dense = De(charge, dry_density=1900, montmorillonite=1, ionic_strength=np.array([0.5, 1]))
        assert np.log2(dense[1] / dense[0]) == pytest.approx(-charge, rel=0.2)
    assert 19e3 < 8.314 * np.log(De(0, temperature=333) / De(0, temperature=298)) / (1 / 298 - 1 / 333) < 25e3
    assert 2 < De(-1, exchangeable_charge=2, ionic_strength=0.15) / De(-1) < 6


def test_calibration_recovers_a_planted_exponent():
    planted = replace(Parameters(), porosity_exponent=2.5)
    rows = [(str(source), Conditions(2e-9, 0, density)) for source in range(40) for density in (800, 1400, 2000)]
    points = [Point(source, "", "HTO", x, effective_diffusivity(x, planted)) for source, x in rows]
    assert calibrate(points, []).parameters.porosity_exponent == pytest.approx(2.5, abs=0.03)


def test_with_sources_left_out_it_beats_a_constant_and_archies_law():
    predictions = left_out_predictions()
    for rows in (predictions, predictions[predictions["charge"] < 0]):
        factors = error_factors(rows)
        assert factors.idxmin() == "physics"
        assert factors["physics"] < 2
    inside = np.abs(np.log(predictions["physics"] / predictions["measured"])) < np.log(predictions["band"])
    assert inside.mean() >= 0.8


def test_every_trend_is_a_published_range():
    def facts(name):
        return {(x["source_key"], x["quantity"], float(x["low"]), float(x["high"])) for x in reference_rows(name)}

    single = {(x["source_key"], "Da", *2 * [float(x["Da_m2_s"])]) for x in reference_rows("bentonite_Da_points")}
    # The order of the ions stands in the conditions of its source's range.
    assert facts("trends") <= facts("bentonite_reported_ranges") | single | {("Sato2000", "De_below_HTO", 1, 1)}
