"""The models that any study can compare, by the names that `models` takes."""

from typing import Any

from nearfield import models
from nearfield.errors import InputError
from nearfield.models.features import FeatureSpace

# Plain trees hold up best on compilations of durability. On unseen sources, adding the small network, the support
# vectors or the local regression costs time and lowers no error.
AUTO_MEMBERS = ["gp", "robust-trees", "lgbm-catb", "pqm"]
# On small tables, the first of these that a blend holds was by itself about as good as the blend.
_PROCESSES = ["gp", "sciglass", "updated"]
MEANINGS = {
    "auto": "a blend of several models",
    "linear": "first-order model",
    "pqm": "partial quadratic model",
    "ann": "small neural network",
    "dnn": "deeper neural network",
    "llr": "local linear regression",
    "gpr": "the glass paper's Gaussian process",
    "gp": "Gaussian process with source offsets",
    "svm": "support vector machine",
    "robust-trees": "robust line plus boosted trees",
    "lgbm": "LightGBM",
    "catb": "CatBoost",
    "xgb": "XGBoost",
    "rf": "random forest",
    "lgbm-catb": "mean of LightGBM and CatBoost",
    "lgbm-xgb": "mean of LightGBM and XGBoost",
    "lgbm-rf": "mean of LightGBM and a random forest",
    "hybrid": "a physics model, plus lgbm-catb on its errors",
    "hybrid-gp": "a physics model, plus gp on its errors",
    "sciglass": "networks trained on SciGlass, plus gp on their errors",
    "updated": "the starting model, plus gp on its errors",
    "constant": "the median of the training rows",
}


def with_meaning(name: str) -> str:
    return f"{name} ({MEANINGS[name]})" if name in MEANINGS else name


def general_candidates(space: FeatureSpace, seed: int, noise: float | None = None) -> dict[str, Any]:
    """Return every general model, unfitted. `noise` fixes the noise level of the glass paper's Gaussian process."""
    lgbm, catb, xgb = (
        models.BoostedTrees(library, random_state=seed) for library in ("lightgbm", "catboost", "xgboost")
    )
    forest = models.RandomForest(random_state=seed)
    estimators = {
        "linear": models.MixtureModel(quadratic=False),
        "pqm": models.MixtureModel(quadratic=True),
        "ann": models.NeuralNetwork(hidden=(8, 4), random_state=seed),
        "dnn": models.NeuralNetwork(hidden=(64, 32, 16), random_state=seed),
        "llr": models.LocalLinear(),
        "gpr": models.GaussianProcess(kernel="linear+rbf", noise=noise),
        "gp": models.GaussianProcess(),
        "svm": models.SupportVectors(),
        "robust-trees": models.RobustTrees(random_state=seed),
        "lgbm": lgbm,
        "catb": catb,
        "xgb": xgb,
        "rf": forest,
        "lgbm-catb": models.MeanOf([lgbm, catb]),
        "lgbm-xgb": models.MeanOf([lgbm, xgb]),
        "lgbm-rf": models.MeanOf([lgbm, forest]),
    }
    return {name: models.Encoded(estimator, space) for name, estimator in estimators.items()}


def choose(candidates: dict[str, Any], names: list[str], auto_members: list[str], seed: int) -> dict[str, Any]:
    """Return the named candidates, where `auto` is the blend of `auto_members`."""
    members = {name: candidates[name] for name in auto_members}
    favoured = [name for name in members if name in _PROCESSES][:1]
    known = {"auto": models.Blend(members, random_state=seed, must_win=["pqm"], favoured=favoured)} | candidates
    for name in names:
        if name.lower() not in known:
            raise InputError(f'`models`: there is no model "{name}". Choose from: {", ".join(known)}.')
    return {name.lower(): known[name.lower()] for name in names}
