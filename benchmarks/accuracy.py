"""The default model beside its peers, on sources left out: python benchmarks/accuracy.py [--seed N]

Every peer is fitted on the study's own folds and features (mole fractions, for glass).
"""

import argparse

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from scipy.stats import gmean
from sklearn.ensemble import VotingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, WhiteKernel
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nearfield
from nearfield.materials.glass.borosilicates import PROPERTIES, sciglass
from nearfield.models import BoostedTrees, Encoded, GaussianProcess, MeanOf


def peers(seed: int) -> dict:
    lightgbm = LGBMRegressor(n_jobs=1, verbose=-1, random_state=seed)
    catboost = CatBoostRegressor(thread_count=1, verbose=0, allow_writing_files=False, random_state=seed)
    # The paper does not say whether each oxide has its own length scale, so both readings are compared.
    one_length = 0.02 * DotProduct(1.0, "fixed") + 0.5 * RBF(5.0) + WhiteKernel(0.1)
    return {
        "ridge": make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 4, 15))),
        "paper's GP": GaussianProcess(kernel="linear+rbf"),
        "same, one length": make_pipeline(StandardScaler(), GaussianProcessRegressor(one_length, normalize_y=True)),
        "LGBM-CatB, ours": MeanOf([BoostedTrees(library, random_state=seed) for library in ("lightgbm", "catboost")]),
        "LGBM-CatB, library defaults": VotingRegressor([("lightgbm", lightgbm), ("catboost", catboost)]),
    }


def peer_errors(study, peer) -> np.ndarray:
    """Return a peer's error on each row, when it is fitted on the study's own folds."""
    data, predicted = study.data, np.empty(len(study.data))
    for train, test in study.folds:
        predicted[test] = Encoded(peer, data.space).fit(data.X[train], data.y[train]).predict(data.X[test])
    return data.y - predicted


def compare(study, seed: int) -> dict[str, float]:
    """Return the mean absolute error of `auto` and of each peer, and the coverage of auto's 90% intervals."""
    auto = study.scores.set_index("model").loc["auto"]
    assert study.evidence.by_source
    row = {"rows": len(study.data), "coverage": auto["coverage"], "auto": auto["mae"]}
    return row | {name: np.abs(peer_errors(study, peer)).mean() for name, peer in peers(seed).items()}


def show(title: str, rows: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(rows).T
    ratios = table.drop(columns=["rows", "coverage", "auto"]).rdiv(table["auto"], axis=0)
    ratios.loc["geometric mean"] = gmean(ratios)
    print(f"\n{title}: mean absolute error\n{table.to_string(float_format='{:.4g}'.format)}")
    print(f"\nauto's error over each peer's\n{ratios.to_string(float_format='{:.3f}'.format)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    settings = {"seed": options.seed, "jobs": options.jobs}
    studies = {name: nearfield.fit_glass(sciglass(), name, basis="wt", **settings) for name in PROPERTIES}
    show("SciGlass", {name: compare(study, options.seed) for name, study in studies.items()})


if __name__ == "__main__":
    main()
