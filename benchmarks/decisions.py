"""Qualification, formulation and suggestion on real SciGlass rows: python benchmarks/decisions.py [PART ...]"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import sem

import nearfield
from nearfield.materials.glass.borosilicates import PROPERTIES, sciglass
from nearfield.models.fitting import fit_copy, grouped_folds
from nearfield.tables import read_table

FOLDS = 3
# In standard deviations of the property.
FAR_INSIDE = 1.0
SEEDS, START, BATCH, BATCHES = 30, 30, 15, 4
# The stand-in's constants were chosen on the other two properties.
REPLAYED = ["log10_visc_1100C_Pas", "liquidus_C", "Tg_C"]


def fitted(rows: pd.DataFrame, name: str, **settings):
    return nearfield.fit_glass(rows, name, basis="wt", jobs=1, **settings)


def qualification() -> None:
    """Fit the default model without a third of the sources, and judge those against each quartile, both ways."""
    counts = []
    for name in PROPERTIES:
        rows = sciglass().dropna(subset=name)
        for train, test in grouped_folds(rows["source"].to_numpy(str), FOLDS, seed=0):
            model, measured = fitted(rows.iloc[train], name).model, rows[name].to_numpy()[test]
            for quartile, limit in rows[name].quantile([0.25, 0.5, 0.75]).items():
                for side, key in ((1, "max"), (-1, "min")):
                    table = nearfield.qualify(model, rows.iloc[test], basis="wt", **{key: limit}).table
                    passed, room = table["verdict"].to_numpy() == "pass", side * (limit - measured)
                    far = room > FAR_INSIDE * rows[name].std()
                    sets = {"passed": passed, "wrong": passed & (room < 0), "far": far, "far passed": far & passed}
                    counts.append(
                        {"property": name, "limit": f"{key} {quartile}"} | {x: y.sum() for x, y in sets.items()}
                    )
    for keys in (["property", "limit"], ["property"], lambda _: "all"):
        totals = pd.DataFrame(counts).groupby(keys).sum(numeric_only=True)
        shares = {"wrong share": totals["wrong"] / totals["passed"], "far share": totals["far passed"] / totals["far"]}
        print(totals.assign(**shares).to_string(float_format="{:.1%}".format), end="\n\n")


def formulation() -> None:
    """Time the demo's recipe, and compare it with random recipes that meet every constraint."""
    with tempfile.TemporaryDirectory() as folder:
        nearfield.demo("formulate", folder)
        path = Path(folder) / "formulate.toml"
        start = time.process_time()
        result = nearfield.formulate(path)
        print(f"Loading {result.recipe.loading:.2%} in {time.process_time() - start:.1f} s of CPU")
        print(f"With the curve's {len(result.curve)} points: {time.process_time() - start:.1f} s")
    problem = result.sensitivity.problem
    rng, feasible = np.random.default_rng(1), np.empty((0, len(problem.materials)))
    while len(feasible) < 100_000:
        # Few blends of corners are feasible, so further recipes are random steps from the feasible ones.
        if len(feasible) < 200:
            shares = problem.polytope.blends(20_000, rng)
        else:
            here, first, second = feasible[rng.integers(len(feasible), size=(3, 20_000))]
            shares = here + 0.4 * (first - second)
        shares = shares[problem.polytope.holds(shares)]
        feasible = np.vstack([feasible, shares[(problem.slacks(shares) >= 0).all(axis=1)]])
    print(f"Best of {len(feasible):,} feasible random recipes: {feasible[:, 0].max():.2%}\n")


def replay(name: str, seed: int) -> dict[str, np.ndarray]:
    """Start from a few sources, add rows from a pool, and score a Gaussian process on sources that are in neither."""
    rows, rng = sciglass().dropna(subset=name).reset_index(drop=True), np.random.default_rng(seed)
    pool, test = grouped_folds(rows["source"].to_numpy(str), 3, seed)[0]
    sources = pd.factorize(rows["source"])[0]
    start = pool[np.argsort(rng.permutation(sources.max() + 1)[sources[pool]], kind="stable")][: 3 * START]
    start, y, limit = rng.choice(start, START, replace=False), rows[name].to_numpy(), rows[name].median()
    curves = {}
    for aim, limits in {"random": None, "accuracy": {}, "boundary": {"max": limit}}.items():
        known, scores = start, []
        for batch in range(BATCHES * (2 if aim == "random" else 1) + 1):
            rest = np.setdiff1d(pool, known)
            if aim != "random" or not batch:
                model = fitted(rows.iloc[known], name, models=["gp"], folds=2, log=False).model
                X, estimator = model.reader.read(read_table(rows), "wt").X, model.predictor.estimator
            else:
                facts = {"sources": sources[known], "groups": sources[known]}
                estimator = fit_copy(estimator, X[known], y[known], **facts)
            predicted = estimator.predict(X[test])
            scores.append([np.abs(predicted - y[test]).mean(), np.mean((predicted > limit) != (y[test] > limit))])
            if limits is None:
                known = np.append(known, rng.choice(rest, BATCH, replace=False))
            elif batch < BATCHES:
                chosen = nearfield.suggest(model, BATCH, candidates=rows.iloc[rest], basis="wt", **limits)
                known = np.append(known, chosen.index)
        curves[aim] = np.array(scores)
    return curves


def suggestion() -> None:
    """The saving is the share of experiments spared, against the number of random ones that score as well."""
    for name in REPLAYED:
        runs = [replay(name, seed) for seed in range(SEEDS)]
        random = np.array([run["random"] for run in runs])
        for column, (aim, score) in enumerate({"accuracy": "mean error", "boundary": "wrong side"}.items()):
            ours, theirs = np.array([run[aim][BATCHES, column] for run in runs]), random[:, BATCHES, column]
            curve = np.minimum.accumulate(random[:, :, column].mean(axis=0))
            needed = np.interp(-ours.mean(), -curve, BATCH * np.arange(len(curve)))
            added, over = BATCH * BATCHES, "over " if ours.mean() < curve[-1] else ""
            print(
                f"{name}, {aim}: {score} {ours.mean():.3g} against {theirs.mean():.3g} at random "
                f"(difference {np.mean(ours - theirs):+.2g} ± {sem(ours - theirs):.2g}; "
                f"better in {np.sum(ours < theirs)} of {SEEDS} seeds). {added} suggested rows are worth "
                f"{over}{needed:.0f} random ones: a saving of {over}{1 - added / max(needed, 1):.0%}."
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (qualification, formulation, suggestion)}
    for part in sys.argv[1:] or parts:
        parts[part]()
