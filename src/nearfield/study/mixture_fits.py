"""The mixture models that a study fitted, with the statistics that a paper on a designed matrix gives."""

import pandas as pd

from nearfield.model.dataset import Dataset
from nearfield.model.predictor import Predictor
from nearfield.models.mixture import MixtureModel
from nearfield.validation.press import LeastSquaresFit

_STATISTICS = ["terms", "r2", "adjusted_r2", "press", "press_r2"]


def mixture_of(predictor: Predictor) -> MixtureModel | None:
    """Return the polynomial that a predictor is, if it is one."""
    mixture = getattr(predictor.estimator, "estimator_", None)
    return mixture if isinstance(mixture, MixtureModel) and predictor.estimator.baseline is None else None


def mixture_tables(data: Dataset, fitted: dict[str, Predictor]) -> dict[str, pd.DataFrame]:
    """Return each mixture model's statistics, and each row's leverage in it. Bounds take no part."""
    data, statistics, rows = data.take(data.censoring == 0), [], []
    for name, predictor in fitted.items():
        if (mixture := mixture_of(predictor)) is None:
            continue
        fit = LeastSquaresFit.of(mixture.design(predictor.estimator.encode(predictor.prepare(data.X))), data.y)
        lumped = ", ".join(mixture.lumped(predictor.estimator.names_))
        statistics.append({"model": name, **{key: getattr(fit, key) for key in _STATISTICS}, "in_others": lumped})
        numbers = {"leverage": fit.leverage, "residual": fit.residuals, "press_residual": fit.deleted}
        rows.append(pd.DataFrame({"model": name, "row": data.rows, "label": data.labels, **numbers}))
    return {"mixture_fits": pd.DataFrame(statistics), "leverage": pd.concat(rows, ignore_index=True)} if rows else {}
