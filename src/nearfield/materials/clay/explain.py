"""What an explanation of De adds: the paper's trends, and its Datasets II and III side by side (Figs. 6 and 7)."""

from dataclasses import dataclass

import pandas as pd

from nearfield.explain.dependence import dependence, histograms
from nearfield.explain.explanation import CORRELATION, Explanation, importances, usable_rows
from nearfield.explain.rankings import spearman
from nearfield.explain.samples import varying
from nearfield.materials.clay.inputs import DE
from nearfield.materials.clay.protocol import Version
from nearfield.materials.clay.trends import against_paper, learnt_trends
from nearfield.model.predictor import Predictor

RANKED_MODELS = ["lgbm-catb", "lgbm-xgb", "lgbm"]


@dataclass(frozen=True)
class Overlay:
    """Each dataset's rankings, and one `model`'s partial dependence on each, which the column `series` names."""

    importance: pd.DataFrame
    model: str
    dependence: pd.DataFrame
    histograms: pd.DataFrame


@dataclass(frozen=True)
class ClayExplanation:
    trends: pd.DataFrame | None
    verdicts: pd.DataFrame | None
    overlay: Overlay | None


def explain_clay(found: Explanation, refits: list[Predictor], versions: dict[str, Version]) -> ClayExplanation:
    model, trends = found.model, None
    if refits and model.evidence and model.target.name == DE.name:
        rows = usable_rows(model.predictor, model.evidence.data.X)
        trends = learnt_trends(model.space, rows, model.predictor, refits)
    verdicts = None if trends is None or trends.empty else against_paper(trends)
    return ClayExplanation(trends, verdicts, _overlay(found, versions) if len(versions) > 1 else None)


def _overlay(found: Explanation, versions: dict[str, Version]) -> Overlay:
    space, importance, curves, bars = found.model.space, pd.DataFrame(index=found.importance.index), [], []
    for name, version in versions.items():
        models = [model for model in RANKED_MODELS if model in version.predictors] or list(version.predictors)[:3]
        predictors = [version.predictors[model] for model in models]
        X = usable_rows(predictors[0], version.data.X)
        importance[f"{CORRELATION}, {name}"] = spearman(space, version.data.X, version.data.y)
        for model, (_, sizes) in zip(models, importances(space, predictors, X, X, "table").items(), strict=True):
            importance[f"{model}, {name}"] = sizes
        columns = varying(X)
        curves.append(dependence(predictors[0].predict, space, X, columns).assign(series=name))
        bars.append(histograms(space, X, columns).assign(series=name))
    return Overlay(importance, models[0], pd.concat(curves, ignore_index=True), pd.concat(bars, ignore_index=True))
