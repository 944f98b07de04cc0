"""A glass source with shared solubilities, against plain finite volumes under SciPy's BDF. The two share no code."""

import numpy as np
import pytest
import radioactivedecay
from scipy import sparse
from scipy.integrate import solve_ivp

from nearfield import barrier

YEAR, DENSITY, CELLS = 365.25 * 86400, 1600, 200
# De in m²/s, Kd in m³/kg, accessible porosity, solubility in mol/L, instant release
ELEMENTS = {
    "Se": (1e-11, 0, 0.1, 3e-9, 0.03),
    "Cs": (5e-10, 0.01, 0.4, None, 0.05),
    "Sr": (3e-10, 0.005, 0.4, 1e-6, 0.05),
    "Zr": (1e-10, 1, 0.4, 1e-8, 0),
    "Mo": (3e-11, 0, 0.2, None, 0),
    "Nb": (1e-10, 0.1, 0.4, 1e-12, 0),
    "Am": (1e-10, 1, 0.4, 2e-7, 0),
    "Pu": (1e-10, 1, 0.4, 3e-8, 0),
    "Np": (1e-10, 0.1, 0.4, 2e-8, 0),
    "U": (1e-10, 0.3, 0.4, 8e-9, 0),
    "Th": (1e-10, 1, 0.4, 1e-9, 0),
    "Ra": (3e-10, 0.01, 0.4, 1e-11, 0),
    "Pb": (1e-10, 0.01, 0.4, 1e-6, 0),
}
NEPTUNIUM = {"Am-241": 1, "Np-237": 3.6, "U-233": 0, "Th-229": 0}
URANIUM = {"Pu-242": 0.1, "U-238": 8, "U-234": 0.01, "Th-230": 0, "Ra-226": 0, "Pb-210": 0}
FISSION = {"Se-79": 0.08, "Se-80": 0.6, "Cs-135": 3, "Cs-137": 5, "Sr-90": 4, "Sr-88": 5}
BRANCHING = {"Zr-93": 10, "Zr-90": 40, "Mo-93": 0.01, "Nb-93m": 0}
# Parent, daughter and atoms per decay, with the short-lived members passed over (ICRP Publication 107).
DECAYS = [
    *((a, b, 1) for chain in (NEPTUNIUM, URANIUM) for a, b in zip(chain, list(chain)[1:], strict=False)),
    ("Zr-93", "Nb-93m", 0.975),
    ("Mo-93", "Nb-93m", 0.88),
]


def reference(inventory, ring, flow, failure, lifetime, duration):
    """Return each nuclide's peak in mol/yr. Lengths are in metres and times in years; the first cell is the water."""
    names, count = list(inventory), len(inventory)
    decay = np.log(2) / np.array([radioactivedecay.Nuclide(x).half_life("s") / YEAR for x in names])
    chain = -np.diag(decay)
    for parent, daughter, share in DECAYS:
        if parent in names:
            chain[names.index(daughter), names.index(parent)] = share * decay[names.index(parent)]
    symbols = [name.partition("-")[0] for name in names]
    De, Kd, porosity, solubility, instant = np.array([ELEMENTS[x] for x in symbols], dtype=float).T
    solubility, same = np.nan_to_num(1000 * solubility, nan=1e30)[:, None], np.equal.outer(symbols, symbols) * 1.0
    edges = 0.4 + 0.25 * (1 - np.cos(np.linspace(0, np.pi, CELLS + 1)))
    points = np.concatenate([edges[:1], (edges[1:] + edges[:-1]) / 2, edges[-1:]])
    volumes = 2 * np.pi * np.diff(edges**2) if ring else 5 * np.diff(edges)
    resistance = (np.diff(np.log(points)) / (4 * np.pi) if ring else np.diff(points) / 5) / (De[:, None] * YEAR)
    resistance[:, -1] += 1 / flow if flow else 0
    capacity = np.column_stack([np.full(count, 0.1), np.outer(porosity + DENSITY * Kd, volumes)])

    def fluxes(n):
        c = n / np.maximum(capacity, same @ n / solubility)
        return -np.diff(c, append=0) / resistance

    def change(_, y, dissolving):
        n, glass = y[:-count].reshape(count, -1), y[-count:]
        dn = chain @ n - np.diff(fluxes(n), prepend=0)
        dn[:, 0] += dissolving * glass
        return np.append(dn, chain @ glass)

    aged = radioactivedecay.Inventory(inventory, "mol").decay(failure * YEAR, "s").moles()
    start, n = np.array([aged[x] for x in names]), np.zeros_like(capacity)
    n[:, 0] = instant * start
    y, peaks = np.append(n, (1 - instant) * start), np.zeros(count)
    neighbours = sparse.diags([1.0, 1.0, 1.0], [-1, 0, 1], shape=(CELLS + 1, CELLS + 1))
    first_cells = sparse.kron(np.eye(count), np.eye(CELLS + 1, 1))
    pattern = sparse.bmat([[sparse.kron(same + np.abs(chain), neighbours), first_cells], [None, np.abs(chain)]])
    for span, dissolving in ((lifetime, 1 / lifetime), (duration - failure - lifetime, 0)):
        run = solve_ivp(change, (0, span), y, "BDF", args=(dissolving,), rtol=1e-5, atol=1e-20, jac_sparsity=pattern)
        assert run.success
        y = run.y[:, -1]
        peaks = np.max([peaks, *(fluxes(each[:-count].reshape(count, -1))[:, -1] for each in run.y.T)], axis=0)
    return dict(zip(names, peaks, strict=True))


def barrier_file(inventory, ring, flow, failure, lifetime, duration):
    ring_sizes = {"geometry": "radial", "inner_radius": "0.4 m", "outer_radius": "0.9 m", "height": "2 m"}
    glass = {"mass": "400 kg", "area": "10 m2", "rate": f"{40 / lifetime} kg/m2/yr"}
    return {
        "duration": f"{duration} yr",
        # A range of no width worth the name, so that the samples' coarser solution is checked too.
        "source": {
            "failure": f"{failure} yr",
            "volume": "0.1 m3",
            "volume_range": ["99.99 L", "100.01 L"],
            "glass": glass,
        },
        "buffer": (ring_sizes if ring else {"thickness": "0.5 m", "area": "5 m2"}) | {"dry_density": "1600 kg/m3"},
        "outer": {"boundary": "flow", "flow": f"{flow} m3/yr"} if flow else {"boundary": "zero"},
        "inventory": {name: f"{moles} mol" for name, moles in inventory.items()},
        "elements": {
            symbol: {
                "De": f"{De} m2/s",
                "Kd": f"{Kd} m3/kg",
                "accessible_porosity": porosity,
                "solubility": solubility and f"{solubility} mol/L",
                "instant_release": instant,
            }
            for symbol, (De, Kd, porosity, solubility, instant) in ELEMENTS.items()
        },
    }


@pytest.mark.parametrize(
    "case",
    [
        (NEPTUNIUM, True, 0.01, 1000, 6e4, 1e7),
        (NEPTUNIUM, False, None, 100, 1e3, 1e6),
        (URANIUM, True, None, 1000, 1e5, 1e7),
        (FISSION, False, 0.002, 30, 500, 1e6),
        (BRANCHING, True, 0.1, 300, 2e4, 1e7),
    ],
    ids=["Np ring", "Np slab", "U ring", "fission products", "branching"],
)
def test_the_peaks_match(case):
    result = barrier(barrier_file(*case), samples=1)
    found, expected = result.peaks.set_index("nuclide"), reference(*case)
    for column, tolerance in (("peak (mol/yr)", 0.01), ("median (mol/yr)", 0.02)):
        errors = {name: found.loc[name, column] / peak - 1 for name, peak in expected.items() if peak > 1e-18}
        print(column, {name: f"{error:+.2%}" for name, error in errors.items()}, f"balance {result.balance_error:.0e}")
        assert max(map(abs, errors.values())) < tolerance
    assert result.balance_error < 1e-6
