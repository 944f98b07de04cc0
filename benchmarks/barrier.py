"""`nearfield barrier` from the command line, with its report, beside SciPy's BDF on the same cells, sample by sample.

    python benchmarks/barrier.py [PEER_SAMPLES]

The peer solves the first PEER_SAMPLES (default 20) of the same 1,000 samples, and its time is scaled up.
checks/test_opengeosys.py times OpenGeoSys, which has no solubility limit, on a chain that both can solve.
"""

import resource
import subprocess
import sys
import tomllib
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import tomli_w
from harness import machine, timed
from scipy import sparse
from scipy.integrate import solve_ivp

from nearfield.api.barrier_parameters import read_barrier
from nearfield.transport.barrier.case import Case
from nearfield.transport.barrier.mesh import Mesh
from nearfield.transport.barrier.stepping import elements_needed
from nearfield.transport.clay_body import YEAR

SAMPLES = 1000
# In mol/yr. A thousand atoms a year matter to nobody, and are near what the peer's tolerance leaves of any rate.
LEAST_COMPARED = 1e-18
CANISTER = tomllib.loads((files("nearfield.transport.barrier") / "canister.toml").read_text(encoding="utf-8"))
# In mol. With their daughters and the canister's own, they make 30 nuclides.
MORE = {"Cm-245": 0.01, "Am-243": 0.4, "Pu-239": 0.15, "Pu-240": 0.07, "Pu-242": 0.01, "U-238": 8}
MORE |= {"Zr-93": 10, "Sn-126": 0.3, "Cs-137": 5}
LIKE = {"Cm": "Am", "Pu": "Th", "Pa": "Np", "Ac": "Am", "Ra": "Cs", "Pb": "Cs", "Zr": "Th", "Nb": "U", "Sn": "U"}


def thirty_nuclides() -> dict:
    return CANISTER | {
        "inventory": CANISTER["inventory"] | {name: f"{moles} mol" for name, moles in MORE.items()},
        "elements": CANISTER["elements"] | {name: CANISTER["elements"][like] for name, like in LIKE.items()},
    }


def command_line(file: dict) -> tuple[float, float, pd.DataFrame]:
    """Return the wall time, the processor time with that of the workers, and the samples."""
    with TemporaryDirectory() as folder:
        (Path(folder) / "case.toml").write_text(tomli_w.dumps(file), encoding="utf-8")
        words = ["nearfield", "barrier", "case.toml", "--samples", str(SAMPLES), "--out", "out"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds, _ = timed(lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True))
        processor = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return seconds, processor, pd.read_csv(Path(folder) / "out" / "tables" / "samples.csv")


def peer_peaks(case: Case, elements: int) -> np.ndarray:
    """Return one sample's peaks in mol/yr, for one family of nuclides."""
    mesh, count = Mesh.of(case, elements), len(case.decay)
    nodes = len(mesh.volumes)
    near = np.column_stack([mesh.left_middle, mesh.middle_right]).ravel()
    far = np.column_stack([mesh.left_right, 0 * mesh.left_right]).ravel()[:-1]
    stiffness = sparse.diags([far, near, mesh.diagonal[:, 0], near, far], range(-2, 3), format="csr")
    capacity = case.alpha * mesh.volumes.T + np.eye(1, nodes) * case.volume
    symbols = [nuclide.element for nuclide in case.chain.nuclides]
    same, chain = np.equal.outer(symbols, symbols) * 1.0, (case.chain.branching - np.eye(count)) * case.decay.T

    def concentration(n: np.ndarray) -> np.ndarray:
        return n / np.maximum(capacity, same @ n / case.solubility)

    def change(_: float, y: np.ndarray, dissolving: float) -> np.ndarray:
        n, glass = y[:-count].reshape(count, nodes), y[-count:]
        c = concentration(n)
        dn = chain @ n - case.De * (stiffness @ c.T).T
        dn[:, 0] += dissolving * glass
        dn[:, -1] -= case.flow * c[:, -1]
        return np.append(dn, chain @ glass)

    inlets = sparse.kron(np.eye(count), np.eye(nodes, 1))
    pattern = sparse.bmat([[sparse.kron(same + (chain != 0), stiffness != 0), inlets], [None, chain != 0]])
    start = case.chain.decayed(case.inventory, case.decay, case.failure)[0]
    y = np.append(np.eye(1, nodes) * start * case.instant_release, start * (1 - case.instant_release))
    ends = np.minimum(np.append(case.source_changes, np.inf), case.open_time)
    peaks = np.zeros(count)
    for span, rate in zip(np.diff(ends), [*case.glass_rates[:, 0], 0], strict=True):
        if span > 0:
            run = solve_ivp(change, (0, span), y, "BDF", args=(rate,), rtol=1e-3, atol=1e-16, jac_sparsity=pattern)
            y = run.y[:, -1]
            outer = [concentration(each[:-count].reshape(count, nodes))[:, -1] for each in run.y.T]
            peaks = np.maximum(peaks, np.max(outer, axis=0) * case.flow * YEAR)
    return peaks


def peer(samples: int) -> pd.DataFrame:
    case = read_barrier(CANISTER, SAMPLES, 0).case
    peaks = {}
    for family in map(case.family, case.chain.families):
        elements = elements_needed(family)
        found = np.array([peer_peaks(family.samples([index + 1]), elements) for index in range(samples)])
        peaks |= {f"{name} peak (mol/yr)": column for name, column in zip(family.chain.names, found.T, strict=True)}
    return pd.DataFrame(peaks)


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    print(machine())
    seconds, processor, ours = command_line(CANISTER)
    before = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
    peer_seconds, theirs = timed(peer, count)
    peer_processor = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - before
    differences = (ours.head(count)[theirs.columns] / theirs[theirs > LEAST_COMPARED] - 1).abs()
    print(f"8 nuclides: {seconds:.1f} s ({processor:.1f} s of processor time)")
    print(f"BDF: {peer_seconds / count:.2f} s a sample ({peer_processor / count:.2f} s of processor time)")
    print(f"Ratio {peer_seconds / count * SAMPLES / seconds:.0f}; peaks within {differences.max(axis=None):.2%}")
    seconds, processor, ours = command_line(thirty_nuclides())
    nuclides = sum(name.endswith("peak (mol/yr)") for name in ours) - 1
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(f"{nuclides} nuclides: {seconds:.1f} s ({processor:.1f} s of processor time); largest {memory:.2f} GB")


if __name__ == "__main__":
    main()
