"""The default study of about 1,000 real rows, report included, beside AutoGluon given 120 s. Both get all cores."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import Comparison, Outcome
from processes import NEARFIELD, usage

import nearfield
from nearfield.materials.glass.borosilicates import sciglass

TARGET = "density_g_cm3"
AUTOGLUON = f"""
import sys, pandas as pd
from autogluon.tabular import TabularPredictor
folder = sys.argv[1]
train, test = (pd.read_csv(f"{{folder}}/{{name}}.csv").drop(columns="source") for name in ("train", "test"))
predictor = TabularPredictor("{TARGET}", eval_metric="mean_absolute_error", path=f"{{folder}}/autogluon")
predictor.fit(train, time_limit=120, presets="best_quality", dynamic_stacking=False)
predictor.predict(test).to_csv(f"{{folder}}/theirs.csv", index=False)
"""


def densities() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return about 1,000 rows of whole sources, and the other sources' rows."""
    table = sciglass().dropna(subset=TARGET)
    table = table.loc[:, "Al2O3":"Others"].join(table[["source", TARGET]])
    sizes = table["source"].value_counts().sort_index().sample(frac=1, random_state=0)
    seen = table["source"].isin(sizes.index[sizes.cumsum() <= 1000])
    return table[seen], table[~seen]


def run() -> Iterator[Comparison]:
    train, test = densities()
    with TemporaryDirectory() as name:
        folder = Path(name)
        train.to_csv(folder / "train.csv", index=False)
        test.to_csv(folder / "test.csv", index=False)

        def outcome(seconds: float, predicted: pd.Series) -> Outcome:
            return Outcome(seconds, np.abs(predicted.to_numpy() - test[TARGET].to_numpy()).mean())

        fit = ["fit", "glass", folder / "train.csv", "--target", TARGET, "--basis", "wt", "--out", folder / "ours"]
        ours = outcome(
            usage(*NEARFIELD, *fit).seconds, nearfield.predict(folder / "ours", test, basis="wt")["predicted"]
        )
        theirs = outcome(
            usage(sys.executable, "-c", AUTOGLUON, folder).seconds, pd.read_csv(folder / "theirs.csv")[TARGET]
        )
    yield Comparison(f"Default study, {len(train):,} densities", "AutoGluon", "MAE, unseen sources", ours, theirs, 2)
