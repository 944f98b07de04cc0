"""`design` beside point exchange over all vertices, and BoFire's D-optimum if installed: python benchmarks/designs.py

The three run in one process, on one thread, and are timed in CPU seconds from the bounds to the design. Scores are
computed here, from Scheffé's terms and a rejection sample, and not by the code under test. Point exchange is given that
sample's moments for nothing, whereas `design` samples the region itself, and also checks and rounds its glasses.
"""

import itertools
import time

import numpy as np
from harness import HEADER, Comparison, Outcome, machine
from threadpoolctl import threadpool_limits

import nearfield

REGIONS = {
    "low-activity, 12 oxides": {
        "SiO2": (36, 52), "B2O3": (6, 13), "Na2O": (8, 24), "Al2O3": (4, 12), "CaO": (0, 10), "Fe2O3": (0, 6),
        "K2O": (0, 5), "Li2O": (0, 4), "MgO": (0, 3), "TiO2": (0, 3), "ZnO": (1, 4), "ZrO2": (2, 7),
    },
    "high-level, 12 oxides": {
        "SiO2": (30, 53), "B2O3": (4, 20), "Na2O": (5, 20), "Al2O3": (3, 22), "CaO": (0, 7), "Fe2O3": (2, 15),
        "MnO": (0, 4), "Li2O": (0, 6), "NiO": (0, 2), "Cr2O3": (0, 1.2), "P2O5": (0, 2.5), "ZrO2": (0, 6),
    },
    "6 oxides": {"SiO2": (40, 60), "B2O3": (5, 20), "Na2O": (8, 22), "Al2O3": (3, 12), "CaO": (0, 10), "ZrO2": (0, 6)},
}  # fmt: skip
CASES = [
    ("low-activity, 12 oxides", 30, "d", "linear"),
    ("high-level, 12 oxides", 30, "d", "linear"),
    ("low-activity, 12 oxides", 30, "i", "linear"),
    ("6 oxides", 30, "d", "quadratic"),
    ("6 oxides", 30, "i", "quadratic"),
]
# The search was tuned on the cases above. These have regions drawn at random: oxides, glasses, criterion and terms.
DRAWN = [
    (12, 30, "d", "linear"), (12, 30, "d", "linear"), (12, 30, "i", "linear"), (12, 30, "i", "linear"),
    (8, 16, "d", "linear"), (10, 24, "d", "linear"), (11, 50, "i", "linear"), (13, 20, "d", "linear"),
    (15, 45, "d", "linear"), (5, 20, "i", "quadratic"), (6, 36, "d", "quadratic"), (7, 35, "i", "quadratic"),
    (8, 50, "d", "quadratic"),
]  # fmt: skip
OXIDES = [*REGIONS["low-activity, 12 oxides"], "P2O5", "SnO2", "V2O5"]
SEEDS = 5
# As in AlgDesign's optFederov.
RESTARTS = 5


def drawn_region(count, seed):
    """Ranges of random widths around a glass with about half silica."""
    rng = np.random.default_rng(100 + seed)
    glass = np.append(50, 50 * rng.dirichlet(np.linspace(5, 1, count - 1)))
    reach = np.append(rng.uniform(0.1, 0.25), rng.uniform(0.3, 1.5, count - 1)) * glass + 0.2
    ends = np.column_stack([np.maximum(glass - reach, 0), glass + reach]).round(1)
    return dict(zip(OXIDES, map(tuple, ends.tolist()), strict=False))


def scheffe(x, terms):
    pairs = itertools.combinations(range(x.shape[1]), 2) if terms == "quadratic" else []
    return np.column_stack([x, *(x[:, i] * x[:, j] for i, j in pairs)])


def moments(bounds, terms):
    low, high = np.array(list(bounds.values())).T / 100
    x = np.random.default_rng(0).uniform(low, high, (400_000, len(low)))
    x[:, 0] = 1 - x[:, 1:].sum(axis=1)
    sample = scheffe(x[(x[:, 0] >= low[0]) & (x[:, 0] <= high[0])], terms)
    return sample.T @ sample / len(sample)


def loss(x, criterion, terms, region):
    """The mean variance of a prediction, or the generalised variance per term on the same scale."""
    relative = np.linalg.solve(scheffe(x, terms).T @ scheffe(x, terms), region)
    return (
        np.trace(relative) if criterion == "i" else len(region) * np.exp(np.linalg.slogdet(relative)[1] / len(region))
    )


def vertices(bounds):
    """McLean and Anderson's: every part at a bound but one."""
    low, high = np.array(list(bounds.values())).T / 100
    found, ends = [], np.array(list(itertools.product([False, True], repeat=len(low) - 1)))
    for free in range(len(low)):
        x = np.where(np.insert(ends, free, False, axis=1), high, low)
        x[:, free] += 1 - x.sum(axis=1)
        found.append(x[(x[:, free] >= low[free] - 1e-12) & (x[:, free] <= high[free] + 1e-12)])
    return np.unique(np.vstack(found).round(10), axis=0)


def point_exchange(bounds, n, criterion, terms, seed, region):
    """Fedorov's exchange. A quadratic model also gets the midpoints of all pairs of vertices, and the centroid."""
    x, rng = vertices(bounds), np.random.default_rng(seed)
    if terms == "quadratic":
        first, second = np.triu_indices(len(x), 1)
        x = np.vstack([x, (x[first] + x[second]) / 2, x.mean(axis=0)])
    F, designs = scheffe(x, terms) @ np.linalg.inv(np.linalg.cholesky(region)).T, []
    for _ in range(RESTARTS):
        chosen = rng.choice(len(x), n, replace=False)
        while True:
            G = F @ np.linalg.inv(F[chosen].T @ F[chosen])
            d, cross = np.einsum("ij,ij->i", G, F), F[chosen] @ G.T
            ratio = np.outer(1 - d[chosen], 1 + d) + cross**2
            gain = ratio - 1
            if criterion == "i":
                phi = np.einsum("ij,ij->i", G, G)
                gain = np.outer(1 - d[chosen], phi) + 2 * cross * (G[chosen] @ G.T) - np.outer(phi[chosen], 1 + d)
                gain = np.where(ratio > 1e-6, gain / np.maximum(ratio, 1e-6), -1)
            run, best = np.unravel_index(gain.argmax(), gain.shape)
            if gain[run, best] < 1e-8:
                break
            chosen[run] = best
        designs.append(x[chosen])
    return min(designs, key=lambda design: loss(design, criterion, terms, region))


def with_bofire(bounds, n, criterion, terms, seed, region):
    from bofire.data_models.constraints.api import LinearEqualityConstraint
    from bofire.data_models.domain.api import Domain
    from bofire.data_models.features.api import ContinuousInput, ContinuousOutput
    from bofire.data_models.strategies.api import DoEStrategy as Settings
    from bofire.data_models.strategies.doe import DOptimalityCriterion
    from bofire.strategies.api import DoEStrategy

    names = list(bounds)
    domain = Domain.from_lists(
        [ContinuousInput(key=name, bounds=[low / 100, high / 100]) for name, (low, high) in bounds.items()],
        [ContinuousOutput(key="y")],
        [LinearEqualityConstraint(features=names, coefficients=[1.0] * len(names), rhs=1)],
    )
    pairs = [f"{a}:{b}" for a, b in itertools.combinations(names, 2)] if terms == "quadratic" else []
    settings = Settings(
        domain=domain, criterion=DOptimalityCriterion(formula=" + ".join([*names, *pairs]) + " - 1"), seed=seed
    )
    return DoEStrategy(data_model=settings).ask(n)[names].to_numpy()


def ours(bounds, n, criterion, terms, seed, region):
    planned = nearfield.design({"basis": "wt", "bounds": bounds}, n, criterion=criterion, terms=terms, seed=seed)
    return planned.table[list(bounds)].to_numpy() / 100


def measure(method, bounds, n, criterion, terms):
    region, seconds, losses = moments(bounds, terms), [], []
    for seed in range(SEEDS):
        started = time.process_time()
        design = method(bounds, n, criterion, terms, seed, region)
        seconds.append(time.process_time() - started)
        losses.append(loss(design, criterion, terms, region))
    return Outcome(float(np.median(seconds)), float(np.mean(losses)))


def main():
    peers = {"point exchange": point_exchange}
    try:
        import bofire.strategies.api  # noqa: F401

        peers["BoFire"] = with_bofire
    except ImportError:
        print("BoFire is not installed, and is left out.")
    print(machine(), HEADER, sep="\n\n")
    cases = [(name, REGIONS[name], *rest) for name, *rest in CASES]
    cases += [(f"{count} oxides, drawn", drawn_region(count, seed), *rest) for seed, (count, *rest) in enumerate(DRAWN)]
    for name, bounds, n, criterion, terms in cases:
        own, work = measure(ours, bounds, n, criterion, terms), f"{n} glasses, {name}, {criterion.upper()}, {terms}"
        for peer, method in peers.items():
            if peer != "BoFire" or criterion == "d":
                theirs = measure(method, bounds, n, criterion, terms)
                print(Comparison(work, peer, f"{criterion.upper()} loss", own, theirs, 2), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
