import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nearfield import InputError
from nearfield.tables import read_toml
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.reading import read_measurement
from nearfield.transport.cell.run import Schedule, amounts_found

DAY = 86400
DAYS = np.arange(1.0, 7)
SLAB = {"thickness": "10 mm", "area": "5 cm2"}
RING = {"geometry": "radial", "inner_radius": "6 mm", "outer_radius": "16 mm", "height": "5 cm"}
FILTER = {"thickness": "1 mm", "porosity": 0.3, "De": "2e-10 m2/s"}


def cell(concentration="1 mol/L", **receiver):
    return read_toml({"sample": SLAB, "source": {"concentration": concentration}, "receiver": receiver}, Cell)


@pytest.mark.parametrize(
    ("sample", "area", "radius"), [(SLAB, 5e-4, np.inf), (RING, 2 * np.pi * 0.005 * 0.05, 0.005)], ids=["slab", "ring"]
)
@pytest.mark.parametrize(("sampling", "removed"), [({}, 0.0), ({"aliquot": "1 mL"}, 0.25), ({"replaced": True}, 1.0)])
def test_sampling_renewal_filters_and_decay_match_finite_volumes(
    finite_volumes, sample, area, radius, sampling, removed
):
    settings = {
        "sample": sample,
        "source": {"concentration": "1 mol/m3", "volume": "10 mL", "filter": FILTER},
        "receiver": {"volume": "4 mL", "filter": FILTER, **sampling},
        "decay": {"corrected": False, "half_life": "20 d"},
    }
    decay, layers = np.log(2) / 20 / DAY, [(1e-3, 2e-10, 0.3), (0.01, 5e-11, 0.4), (1e-3, 2e-10, 0.3)]
    step = finite_volumes(layers, area, 1e-5, 4e-6, decay, radius).propagator(3 * DAY)
    state, expected = np.eye(len(step))[0], []
    for sampled in range(1, 9):
        state = step @ state
        expected.append(4e-6 * state[-1])
        state[-1] *= 1 - removed
        if sampled == 4:
            state[0] = np.exp(-decay * 12 * DAY)
    described = read_toml(settings, Cell)
    schedule = Schedule(np.arange(1, 9) * 3.0 * DAY, np.full(8, described.receiver.removed), np.arange(1, 9) == 4)
    assert_allclose(amounts_found(described, 5e-11, 0.4, schedule), expected, rtol=3e-3)


@pytest.mark.parametrize(
    ("columns", "described", "cumulative"),
    [
        ({"cumulative_umol": DAYS}, cell(), 1e-6 * DAYS),
        ({"A_cum (µg/cm²)": DAYS}, cell("1 mg/L"), 5e-9 * DAYS),
        ({"flux (mol/m2/d)": 2.0}, cell(), 1e-3 * DAYS),
        ({"mean flux (Bq/d)": 2.0}, cell("1 kBq/mL"), 2 * DAYS),
        ({"C/C0": DAYS / 100}, cell(volume="10 mL"), 1e-4 * DAYS),
        ({"concentration (mmol/L)": 3.0}, cell(volume="10 mL", replaced=True), 3e-5 * DAYS),
        ({"concentration (mmol/L)": 3.0, "volume removed (mL)": 2.0}, cell(), 6e-6 * DAYS),
        ({"concentration (mmol/L)": 3.0, "volume removed (mL)": 2.0}, cell(volume="10 mL"), 24e-6 + 6e-6 * DAYS),
        ({"activity (cpm)": 130.0, "background (cpm)": 30.0}, cell("1e5 cpm/mL"), 100 * DAYS),
        ({"activity (Bq)": 5.0}, cell("1 kBq/mL", volume="10 mL", aliquot="1 mL"), 45 + 5 * DAYS),
        (
            {"activity (Bq)": 5.0, "volume counted (mL)": 2.0},
            cell("1 kBq/mL", volume="10 mL", replaced=True),
            25 * DAYS,
        ),
    ],
)
def test_each_kind_of_table_becomes_the_cumulative_curve(columns, described, cumulative):
    curve = read_measurement(pd.DataFrame({"Time (h)": 24 * DAYS, **columns}), described)
    assert_allclose(curve.schedule.times, DAYS * DAY)
    assert_allclose(curve.values, cumulative)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"time": DAYS, "cumulative (mol)": DAYS}, 'column "time": needs its unit'),
        ({"time (d)": DAYS, "cumulative (Bq)": DAYS}, "needs a unit like mol or mol/m2"),
        ({"time (d)": DAYS, "cumulative (cpm)": DAYS}, "needs a unit like mol"),
        ({"time (d)": [1, 2, 4, 3, 5, 6], "cumulative (mol)": DAYS}, "row 5.*not after the row before"),
        ({"time (d)": DAYS, "cumulative (mol)": ["<1", 2, 3, 4, 5, 6]}, "row 2.*is a limit"),
        ({"time (d)": DAYS, "activity (mol)": [1, None, 3, 4, 5, 6]}, "row 3.*is empty"),
        ({"time (d)": DAYS, "concentration (mol/L)": DAYS}, "needs the receiver's volume"),
        ({"time (d)": DAYS, "cumulative (mol)": DAYS, "source renewed": "yes"}, "source that has no volume"),
        ({"time (d)": DAYS[:3], "cumulative (mol)": DAYS[:3]}, "has 3 samples"),
        ({"time (d)": DAYS, "y": DAYS}, "needs a column such as"),
    ],
)
def test_a_table_that_cannot_be_read_safely_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read_measurement(pd.DataFrame(columns), cell())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sample": {"thickness": 12, "area": "5 cm2"}}, "has no unit"),
        ({"sample": {"thickness": "1 cm"}}, "either diameter or area"),
        ({"sample": RING | {"outer_radius": "5 mm"}}, "larger than inner_radius"),
        ({"sample": SLAB | {"dry_density": "2.8 g/cm3", "grain_density": "2.7 g/cm3"}}, "no pores"),
        ({"sample": SLAB | {"thickness_sd": "1 m"}}, "at most half"),
        ({"source": {"concentration": "1 mol"}}, "not a tracer's concentration"),
        ({"receiver": {"replaced": True}}, "need the receiver's volume"),
        ({"decay": {"half_life": "12 yr"}}, 'decay.corrected": is missing'),
        ({"decay": {"corrected": False}}, "need a half_life"),
    ],
)
def test_a_faulty_cell_file_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        read_toml({"sample": SLAB, "source": {"concentration": "1 mol/L"}} | change, Cell)
