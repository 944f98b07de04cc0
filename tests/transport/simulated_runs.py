"""Simulated runs of each kind of cell, by finite volumes that share no code with the product's solver."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.linalg import eigh_tridiagonal
from scipy.special import erf

DAY, AREA, THICKNESS, DENSITY, C0 = 86400, 5e-4, 0.01, 1600, 1e9  # C0 in Bq/m³
FILTER, FILTER_LAYER = {"thickness": "1 mm", "porosity": 0.3, "De": "2e-10 m2/s"}, (1e-3, 2e-10, 0.3)
SAMPLE = {"thickness": "10 mm", "area": "5 cm2", "dry_density": "1600 kg/m3", "grain_density": "2700 kg/m3"}
CLAY_CELLS, FILTER_CELLS = 400, 20


class Volumes:
    """Cells of a filter, the clay and a filter, between two waters. A `receiver` of None is a closed face."""

    def __init__(self, De, alpha, source, receiver):
        layers = [FILTER_LAYER, (THICKNESS, De, alpha), FILTER_LAYER]
        counts = [FILTER_CELLS, CLAY_CELLS, FILTER_CELLS if receiver else 0]
        width, De, alpha = np.repeat(np.array(layers), counts, axis=0).T
        width = width / np.repeat(counts, counts)
        links = AREA / (np.append(width / 2 / De, 0 if receiver else np.inf) + np.append(0, width / 2 / De))
        self.capacity = np.concatenate([[source], alpha * width * AREA, [receiver or 1.0]])
        self.root = np.sqrt(self.capacity)
        diagonal = (np.append(links, 0) + np.append(0, links)) / self.capacity
        self.rates, self.vectors = eigh_tridiagonal(diagonal, -links / self.root[1:] / self.root[:-1])

    def after(self, state, days):
        return self.vectors @ (np.exp(-self.rates * days * DAY) * ((self.root * state) @ self.vectors)) / self.root

    def sample(self, state, days, replaced=()):
        """Return the two waters' concentrations on each day, and the last state."""
        seen = []
        for interval in np.diff(days, prepend=0):
            state = self.after(state, interval)
            seen.append(state[[0, -1]])
            state[list(replaced)] = 0
        return *np.array(seen).T, state

    def loaded(self):
        return C0 * np.eye(len(self.capacity))[0]


@dataclass(frozen=True)
class Simulated:
    cell: dict
    tables: list
    truth: dict

    def measured(self, rng, noise=0.04):
        """Each reading errs in proportion, and by a little more. A source is measured five times as closely."""
        noisy = []
        for table in self.tables:
            values, size = table.iloc[:, -1].to_numpy(), noise / 5 if "source" in table.columns[-1] else noise
            errors = np.hypot(values, 0.02 * values.max()) * rng.normal(0, size, len(values))
            noisy.append(table.assign(**{table.columns[-1]: values + errors}))
        return noisy


def _case(De, alpha, tables, source, receiver, **top):
    cell = {"species": "Cs+", "sample": SAMPLE, "decay": {"corrected": True}, "simulated": True, **top}
    cell["source"] = {"concentration": "1000 Bq/mL", "volume": f"{source * 1e6:g} mL", "filter": FILTER}
    cell["receiver"] = (
        {"volume": "20 mL", "replaced": True, "replaced_every": "1 d", "filter": FILTER}
        if receiver
        else {"closed": True}
    )
    return Simulated(cell, tables, {"De": De, "alpha": alpha, "Da": De / alpha})


def _profile(state, alpha, cells_per_slice, slices):
    means = state[1 + FILTER_CELLS :][: cells_per_slice * slices].reshape(slices, -1).mean(axis=1)
    depths = (np.arange(slices) + 0.5) * cells_per_slice * 1000 * THICKNESS / CLAY_CELLS
    return pd.DataFrame({"depth (mm)": depths, "activity (Bq/g)": alpha * means / DENSITY / 1000})


def _log(days, values, header="concentration (Bq/mL)"):
    return pd.DataFrame({"time (d)": days, header: values / 1e6})


def in_diffusion(De=1e-10, alpha=300.0, source=5e-4, days=40, cells_per_slice=12):
    volumes, times = Volumes(De, alpha, source, None), np.linspace(0.2, 1, 16) ** 2 * days
    left, _, state = volumes.sample(volumes.loaded(), times)
    tables = [_profile(state, alpha, cells_per_slice, 16), _log(times, left, "source concentration (Bq/mL)")]
    return _case(De, alpha, tables, source, None, duration=f"{days} d")


def through_and_out(De=6e-11, alpha=0.8):
    volumes, times = Volumes(De, alpha, 5e-5, 2e-5), np.arange(1.0, 21)
    left, received, state = volumes.sample(volumes.loaded(), times, replaced=[-1])
    profile, state[0] = _profile(state, alpha, 25, 16), 0
    later = np.geomspace(0.2, 10, 16)
    back, onward, _ = Volumes(De, alpha, 2e-5, 2e-5).sample(state, later, replaced=[0, -1])
    tables = [_log(times, received), _log(times, left, "source concentration (Bq/mL)"), profile]
    tables += [_log(later, onward), _log(later, back, "out-diffusion upstream concentration (Bq/mL)")]
    return _case(De, alpha, tables, 5e-5, 2e-5, duration="20 d")


def thin_source(Da=2e-13, days=60):
    """Slices of a half-Gaussian, in closed form."""
    edges = np.linspace(0, 4.8, 17)
    shares = np.diff(erf(edges / 1000 / np.sqrt(4 * Da * days * DAY)))
    table = pd.DataFrame({"depth (mm)": edges[1:] - 0.15, "activity (Bq/g)": 5e4 * shares})
    cell = {"sample": SAMPLE, "duration": f"{days} d", "source": {"thin": True}, "decay": {"corrected": True}}
    return Simulated(cell | {"simulated": True}, [table], {"Da": Da})


def _only(case, *places, **top):
    return Simulated(case.cell | top, [case.tables[place] for place in places], case.truth)


_WASHED = {"out_diffusion": {"side": "receiver"}}
_KINDS = {
    "profile": lambda: _only(in_diffusion(), 0),
    "thin source": thin_source,
    "depletion": lambda: _only(in_diffusion(De=2e-10, alpha=30.0, source=1e-4, days=150), 1),
    "profile and depletion": lambda: in_diffusion(source=1e-4),
    "out-diffusion": lambda: _only(through_and_out(), 3, **_WASHED),
    "out-diffusion on both sides": lambda: _only(through_and_out(), 3, 4, **_WASHED),
    "breakthrough and depletion": lambda: _only(through_and_out(), 0, 1),
    "breakthrough and profile": lambda: _only(through_and_out(), 0, 2),
    "breakthrough, depletion and out-diffusion": lambda: _only(through_and_out(), 0, 1, 3, **_WASHED),
}
KINDS = list(_KINDS)


@cache
def simulated(kind):
    return _KINDS[kind]()
