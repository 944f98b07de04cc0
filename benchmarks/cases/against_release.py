"""Three studies with their reports, beside version 0.1. Both get all cores, and take turns.

Check out the release first, and name its folder:

    git worktree add ../nearfield-0.1 957784c
    NEARFIELD_RELEASE=../nearfield-0.1 python benchmarks/speed.py against_release
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from cases.automl import TARGET, densities
from harness import Comparison, Outcome
from processes import NEARFIELD, Figure, usage

REPEATS = 2
WIDE_SECONDS = 30
PROPERTIES = ["Tg", "density", "modulus", "index", "expansion"]


def run() -> Iterator[Comparison | Figure]:
    source = Path(os.environ.get("NEARFIELD_RELEASE", "../nearfield-0.1"), "src").resolve()
    if not (source / "nearfield").is_dir():
        print(f"Skipped: {source.parent} is no checkout of 957784c. Set NEARFIELD_RELEASE.", file=sys.stderr)
        return
    release = ["env", f"PYTHONPATH={source}", *NEARFIELD]
    with TemporaryDirectory() as name:
        folder = Path(name)

        def side_by_side(table: pd.DataFrame, ours: list[str], theirs: list[str]) -> tuple[Outcome, Outcome]:
            """Return the least time of each, with the error of its first target on its own folds."""
            table.to_csv(folder / "table.csv", index=False)
            times = [
                [
                    usage(*program, "fit", words[0], folder / "table.csv", *words[1:], "--out", folder / who).seconds
                    for who, program, words in [("ours", NEARFIELD, ours), ("theirs", release, theirs)]
                ]
                for _ in range(REPEATS)
            ]
            first, second = np.min(times, axis=0)
            return Outcome(first, _error(folder / "ours")), Outcome(second, _error(folder / "theirs"))

        words = ["glass", "--basis", "wt", "--target", TARGET]
        yield Comparison("Default study, 1,000 densities", "0.1", "MAE", *side_by_side(densities()[0], words, words), 2)

        each = [word for target in PROPERTIES for word in ("--target", target)]
        ours, theirs = side_by_side(_five_properties(), [*words[:3], *each], [*words[:3], *each[:2]])
        remark = f"0.1 takes {theirs.seconds:.1f} s for one of them"
        met = ours.seconds <= 2 * theirs.seconds
        yield Figure("Five simulated targets, 100 glasses", ours.seconds, remark, "twice 0.1's one", met)

        words = ["table", "--target", "y"]
        ours, theirs = side_by_side(_wide_table(), words, words)
        remark = f"MAE {ours.loss:.3g}; 0.1 takes {theirs.seconds:.1f} s, for {theirs.loss:.3g}"
        met = ours.seconds < WIDE_SECONDS
        yield Figure("500 simulated rows of 200 features", ours.seconds, remark, f"{WIDE_SECONDS} s", met)


def _error(folder: Path) -> float:
    """Return the chosen model's error, and clear the folder for the next case."""
    results = json.loads((folder / "results.json").read_bytes())
    results = next(iter(results["targets"].values())) if "targets" in results else results
    shutil.rmtree(folder)
    return next(row["mae"] for row in results["scores"] if row["model"] == results["best_model"])


def _five_properties() -> pd.DataFrame:
    """Simulated glasses of twelve oxides, whose properties are each linear but for one product."""
    usual = {"SiO2": 46, "B2O3": 10, "Na2O": 15, "Al2O3": 8, "CaO": 4, "Fe2O3": 5, "Li2O": 2, "ZrO2": 3, "MgO": 2}
    usual |= {"K2O": 2, "ZnO": 2, "TiO2": 1}
    rng = np.random.default_rng(0)
    parts = rng.dirichlet(1.5 * np.array(list(usual.values())), 100)
    table = pd.DataFrame(100 * parts, columns=list(usual))
    for name in PROPERTIES:
        signal = parts @ rng.normal(0, 100, len(usual)) + 300 * parts[:, 1] * parts[:, 2]
        table[name] = 500 + signal + rng.normal(0, 0.2 * signal.std(), len(table))
    return table


def _wide_table() -> pd.DataFrame:
    """Simulated rows in which 10 features of 200 matter."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 200))
    y = X[:, :8] @ rng.uniform(0.5, 2, 8) + np.sin(2 * X[:, 8]) + X[:, 0] * X[:, 9] + rng.normal(0, 0.5, len(X))
    return pd.DataFrame(X, columns=[f"x{number}" for number in range(200)]).assign(y=y)
