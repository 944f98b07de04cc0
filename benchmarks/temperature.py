"""The temperature law against temperature as a plain condition: python -m benchmarks.temperature EARLIER_SRC

EARLIER_SRC is the src folder of commit 957784c. Each trial fits 150 borosilicates at 1000 to 1200 °C, and is scored
on the sources that no built-in network has seen. `law alone` starts from no built-in model. It needs
glasspy's data, as training/ does.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from nearfield.materials.glass.knowledge.components import COMPONENTS
from training.quantities import COLUMNS, measurements
from training.sciglass import TEST_PART, borosilicate, read_glasses

MEASURED, GLASSES, TRIALS = (1000, 1200), 150, 3
# Conductivity is tabulated every 200 K.
BEYOND = {"viscosity": 100, "conductivity": 200}
FIT = """
import sys, nearfield
folder, target, *fresh = sys.argv[1:]
more = {"start_from": "none"} if fresh else {}
study = nearfield.fit_glass(f"{folder}/train.csv", target, basis="wt", conditions=["T (°C)"], folds=3, jobs=1, **more)
nearfield.predict(study.model, f"{folder}/test.csv", basis="wt").to_csv(f"{folder}/predicted.csv")
"""


def tables() -> dict[str, pd.DataFrame]:
    glasses = read_glasses(COLUMNS)
    values = measurements(glasses.table)
    values = values[borosilicate(glasses.weights)[values.glass] & values.column.str.match(r"V\d|ro\d")]
    found = {}
    for quantity, beyond in BEYOND.items():
        rows = values[
            (values.quantity == quantity) & values.celsius.between(MEASURED[0] - beyond, MEASURED[1] + beyond)
        ]
        oxides = pd.DataFrame(100 * glasses.weights[rows.glass], columns=COMPONENTS)
        common = oxides.columns[(oxides > 0).mean() > 0.05].difference(["Others"])
        table = oxides[common].assign(glass=rows.glass.to_numpy(), source=glasses.table.KOD.to_numpy()[rows.glass])
        table = table.assign(**{"T (°C)": rows.celsius.to_numpy(), f"log10 {quantity}": rows.value.to_numpy()})
        table["unseen"] = glasses.part[rows.glass] == TEST_PART
        found[f"log10 {quantity}"] = table[oxides[common].sum(axis=1) > 99.5]
    return found


def trial(table: pd.DataFrame, target: str, seed: int, earlier: str) -> dict[str, float]:
    rng, held, table = np.random.default_rng(seed), table["unseen"], table.drop(columns="unseen")
    sides = {"default": ([], {}), "law alone": (["fresh"], {}), "plain": ([], {"PYTHONPATH": earlier})}
    if not held.any():  # The networks saw every source, so the default would be flattered.
        sources = table.source.unique()
        held = table.source.isin(rng.choice(sources, len(sources) // 3, replace=False))
        del sides["default"]
    train = table[~held & table["T (°C)"].between(*MEASURED)]
    train = train[train.glass.isin(rng.permutation(train.glass.unique())[:GLASSES])]
    errors = {}
    with TemporaryDirectory() as folder:
        train.to_csv(Path(folder) / "train.csv", index=False)
        table[held].to_csv(Path(folder) / "test.csv", index=False)
        for name, (extra, path) in sides.items():
            command = [sys.executable, "-c", FIT, folder, target, *extra]
            subprocess.run(command, env=os.environ | path, check=True, capture_output=True)
            found = pd.read_csv(Path(folder) / "predicted.csv")
            error, within = (found["predicted"] - found[target]).abs(), found["T (°C)"].between(*MEASURED)
            held_it = found[target].between(found["lower"], found["upper"])
            errors |= {f"{name}, within": error[within].mean(), f"{name}, beyond": error[~within].mean()}
            errors[f"{name}, coverage"] = held_it[within].mean()
    return errors


if __name__ == "__main__":
    for target, table in tables().items():
        trials = pd.DataFrame([trial(table, target, seed, sys.argv[1]) for seed in range(TRIALS)])
        print(
            f"{target}: mean absolute error, and coverage of 90% intervals",
            trials.round(3).to_string(),
            trials.mean().round(3),
            sep="\n",
        )
