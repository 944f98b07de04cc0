import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import erfc

from nearfield.tables import read_toml
from nearfield.transport.barrier.exact import ExactRelease
from nearfield.transport.barrier.file import Barrier

YEAR = 365.25 * 86400
FIXED = {"concentration": "1 mol/m3"}
DE, ALPHA, CROSSING = 1e-11, 10.0, 1e12


def release(source, decay_lengths=1e-6, outer=None):
    """Return the release through a slab 1 m thick and of 1 m²."""
    settings = {
        "nuclide": "X",
        "half_life": f"{np.log(2) * CROSSING / decay_lengths**2} s",
        "duration": "1e8 yr",
        "buffer": {"thickness": "1 m", "area": "1 m2", "dry_density": "1600 kg/m3"},
        "source": source,
        "outer": outer or {"boundary": "zero"},
        "transport": {"De": f"{DE} m2/s", "Kd": "0 m3/kg"},
    }
    return ExactRelease(read_toml(settings, Barrier), DE, ALPHA)


@pytest.mark.parametrize("lengths", [1.0, 10.0, 27.0])
def test_decay_attenuates_as_the_closed_forms_say(lengths):
    late = np.array([100 * CROSSING])
    assert_allclose(release(FIXED, lengths).rate(late), DE * lengths / np.sinh(lengths), rtol=1e-5)
    assert_allclose(release({"inventory": "1 mol"}, lengths).released(late), 1 / np.cosh(lengths), rtol=1e-2)


def test_the_first_traces_are_right_or_zero_and_never_round_off():
    tau = np.geomspace(1e-7, 0.05, 200)
    exact = 2 * erfc(1 / (2 * np.sqrt(tau)))
    computed = release({"inventory": "1 mol"}).released(tau * CROSSING)
    assert_allclose(computed[tau >= 0.01], exact[tau >= 0.01], rtol=1e-2)
    assert not computed[tau < 0.01].any()


@pytest.mark.parametrize("source", [FIXED, {"inventory": "1e6 mol", "solubility": "1 mol/m3"}, {"inventory": "1 mol"}])
@pytest.mark.parametrize("lengths", [40.0, 1e4])
def test_a_short_lived_nuclide_releases_nothing(source, lengths):
    stopped, times = release(source, lengths), np.geomspace(1, 1e15, 100)
    assert not stopped.rate(times).any()
    assert not stopped.released(times).any()


def test_a_flow_adds_its_resistance_to_the_buffers():
    flushed = release(FIXED, outer={"boundary": "flow", "flow": "0.1 L/yr"})
    assert_allclose(flushed.rate(np.array([1e15])), 1 / (1 / DE + YEAR / 1e-4), rtol=1e-8)


def test_all_of_a_stable_inventory_comes_out():
    draining = release({"inventory": "30 mol", "solubility": "1 mol/m3", "volume": "2 m3"})
    # Past the transient, a saturated source has lost De·t + α/3, and 2 mol stay dissolved.
    assert draining.solid_lasts == pytest.approx((28 - ALPHA / 3) / DE, rel=1e-6)
    assert_allclose(draining.released(np.array([1e15])), 30, rtol=1e-8)


def test_a_dissolving_and_decaying_inventory_matches_finite_volumes(finite_volumes):
    step, decay, sink = CROSSING / 4000, 1.5**2 / CROSSING, 1e6
    propagator = finite_volumes([(1.0, DE, ALPHA)], 1.0, 2.0, sink, decay).propagator(step)
    state, solid, rates = np.eye(len(propagator))[0], 18.0, []
    for _ in range(4000):
        state, solid = propagator @ state, solid * np.exp(-decay * step)
        dissolved = min(solid, 2.0 * (1 - state[0]))
        rates.append(sink * state[-1] / step)
        state[0], state[-1], solid = state[0] + dissolved / 2.0, 0.0, solid - dissolved
    draining = release({"inventory": "20 mol", "solubility": "1 mol/m3", "volume": "2 m3"}, 1.5)
    assert 0.2 < draining.solid_lasts / CROSSING < 0.8
    assert_allclose(draining.rate((np.arange(4000) + 0.5) * step), rates, rtol=0, atol=0.02 * max(rates))
