"""The temperature law against temperature as a plain condition: python -m benchmarks.temperature EARLIER_SRC

EARLIER_SRC is the src folder of commit 957784c. Each trial holds out the sources that one built-in network never saw,
and fits up to 150 glasses of other sources. The default then predicts with that network, and `law alone` starts from
none. It needs glasspy's data, as training/ does.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import nearfield
from nearfield.materials.glass.knowledge import start
from nearfield.materials.glass.knowledge.components import COMPONENTS
from training.quantities import COLUMNS, measurements
from training.sciglass import NETWORKS, Glasses, borosilicate, read_glasses

GLASSES, CELSIUS = 150, "T (°C)"
PLAIN = """
import sys, nearfield
folder, target = sys.argv[1:]
study = nearfield.fit_glass(f"{folder}/train.csv", target, basis="wt", conditions=["T (°C)"], folds=3, jobs=1)
nearfield.predict(study.model, f"{folder}/test.csv", basis="wt").to_csv(f"{folder}/predicted.csv")
"""


class Case(NamedTuple):
    """Temperatures are in °C. SciGlass gives viscosity every 100 K, and conductivity every 200 K."""

    quantity: str
    family: str
    measured: tuple[int, int]
    beyond: int

    @property
    def target(self) -> str:
        return f"log10 {self.quantity}"


# The law was worked out on the borosilicates. The other silicates only confirm it.
CASES = [
    Case("viscosity", "borosilicates", (1000, 1200), 100),
    Case("conductivity", "borosilicates", (1000, 1200), 200),
    Case("viscosity", "other silicates", (1200, 1400), 100),
    Case("conductivity", "other silicates", (1000, 1200), 200),
]


def table_of(case: Case, glasses: Glasses, values: pd.DataFrame) -> pd.DataFrame:
    amounts = pd.DataFrame(100 * glasses.weights, columns=COMPONENTS)
    family = borosilicate(glasses.weights)
    if case.family == "other silicates":
        family = (~family & (amounts.SiO2 >= 40) & (amounts[["Li2O", "Na2O", "K2O"]].sum(axis=1) >= 5)).to_numpy()
    rows = values[family[values.glass] & (values.quantity == case.quantity) & values.column.str.match(r"V\d|ro\d")]
    rows = rows[rows.celsius.between(case.measured[0] - case.beyond, case.measured[1] + case.beyond)]
    oxides = amounts.iloc[rows.glass].reset_index(drop=True)
    oxides = oxides[oxides.columns[(oxides > 0).mean() > 0.05].difference(["Others"])]
    table = oxides.assign(glass=rows.glass.to_numpy(), source=glasses.table.KOD.to_numpy()[rows.glass])
    table = table.assign(**{CELSIUS: rows.celsius.to_numpy(), case.target: rows.value.to_numpy()})
    return table[oxides.sum(axis=1) > 99.5]


def trials(case: Case, table: pd.DataFrame, glasses: Glasses) -> Iterator[tuple[int, pd.DataFrame, pd.DataFrame]]:
    """Yield a network, rows to fit, and rows of which that network saw neither the source nor a twin."""
    for network in range(NETWORKS):
        held = glasses.part[table.glass] == network
        train = table[~held & table[CELSIUS].between(*case.measured)]
        train = train[train.glass.isin(np.random.default_rng(network).permutation(train.glass.unique())[:GLASSES])]
        test = table[held & ~glasses.has_twin[table.glass]]
        # Close to a fitted glass, a model leans on that glass's network, which has seen the held-out sources.
        test = test[cdist(glasses.weights[test.glass], glasses.weights[train.glass]).min(axis=1) > start.REACH]
        if len(test):
            yield network, train, test


def with_law(target: str, network: int, train: pd.DataFrame, test: pd.DataFrame, **settings) -> pd.DataFrame:
    fresh = start._fresh_networks
    with patch.object(start, "_fresh_networks", lambda unfamiliar: (fresh(unfamiliar)[0], network)):
        study = nearfield.fit_glass(train, target, basis="wt", folds=3, jobs=1, **settings)
    return nearfield.predict(study.model, test, basis="wt")


def as_condition(target: str, train: pd.DataFrame, test: pd.DataFrame, earlier: str) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        train.to_csv(Path(folder) / "train.csv", index=False)
        test.to_csv(Path(folder) / "test.csv", index=False)
        command = [sys.executable, "-c", PLAIN, folder, target]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": earlier}, check=True, capture_output=True)
        return pd.read_csv(Path(folder) / "predicted.csv")


def scores(case: Case, predicted: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The gain is over `plain`, with a standard error for which each source counts once.

    The error of shape is what is left once each glass's mean error is taken off.
    """
    found = {}
    for name, rows in predicted.items():
        error, plain = ((x["predicted"] - x[case.target]).abs().to_numpy() for x in (rows, predicted["plain"]))
        miss = (rows["predicted"] - rows[case.target]).groupby(rows.glass)
        shape = miss.transform(lambda x: abs(x - x.mean()) if len(x) > 1 else np.nan)
        within = rows[CELSIUS].between(*case.measured).to_numpy()
        for where, some in {"within": within, "beyond": ~within}.items():
            gain = (plain - error)[some]
            totals = np.bincount(pd.factorize(rows.source)[0][some], gain - gain.mean())
            found[name, where] = {
                "rows": some.sum(),
                "sources": rows.source[some].nunique(),
                "mean error": error[some].mean(),
                "gain": gain.mean(),
                "±": np.linalg.norm(totals) / some.sum(),
                "error of shape": shape[some].mean(),
                "held by 90%": rows[case.target].between(rows["lower"], rows["upper"])[some].mean(),
                "half-width": (rows["upper"] - rows["lower"])[some].median() / 2,
            }
    return pd.DataFrame.from_dict(found, orient="index")


def main(earlier: str) -> None:
    glasses = read_glasses(COLUMNS)
    values = measurements(glasses.table)
    for case in CASES:
        splits = list(trials(case, table_of(case, glasses, values), glasses))
        predicted = {
            "default": [with_law(case.target, *split) for split in splits],
            "law alone": [with_law(case.target, *split, start_from="none") for split in splits],
            "plain": [as_condition(case.target, train, test, earlier) for _, train, test in splits],
        }
        found = scores(case, {name: pd.concat(parts, ignore_index=True) for name, parts in predicted.items()})
        print(f"{case.target}, {case.family}, {len(splits)} trials", found.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
