"""A study's result in plain sentences, for the terminal and the top of the report."""

import numpy as np
import pandas as pd

from nearfield.model.dataset import Dataset
from nearfield.model.model import Evidence, Model
from nearfield.model.target import Target

FEW_SOURCES = 10


def summary(model: Model, evidence: Evidence, scores: pd.DataFrame) -> list[str]:
    data, name, scores = evidence.data, model.name, scores.set_index("model")
    best, constant = scores.loc[name], scores.loc["constant"]
    unseen = "sources" if evidence.by_source else "clusters of similar rows"
    sentences = []
    if not evidence.beats_constant:
        sentences.append(
            f"No model predicts {data.target.name} clearly better than the mean of the table does, so do not decide by "
            "this one. Check that the responses have not slipped against their rows, and that no feature is missing."
        )
    sentences += [
        f"The best model of {data.target.modelled_title} is {_described(model)}, fitted on {len(data):,} rows"
        + (f" from {len(np.unique(evidence.groups))} sources." if evidence.by_source else "."),
        f"On {unseen} that it had not seen, its mean absolute error is {_size(model.target, best['mae'])}, "
        f"against {constant['mae']:.3g} for a constant, and R² is {best['r2']:.2f}. "
        f"Random folds, which flatter a model, give {best['random_mae']:.3g} and {best['random_r2']:.2f}.",
        f"Its RMSE is {best['rmse']:.3g}. "
        + (
            f"Replicates differ with a standard deviation of {evidence.noise:.3g} "
            f"({evidence.noise_freedom} degrees of freedom): the noise floor, which no model can beat."
            if evidence.noise_freedom
            else "The table has no replicates, so the noise floor is unknown."
        ),
    ]
    if np.isnan(best["coverage"]):
        return [*sentences, "There are too few rows to test its 90% intervals."]
    return [
        *sentences,
        f"Its 90% intervals for a new measurement, typically ±{_size(model.target, best['half_width'])}, "
        f"held {best['coverage']:.0%} of those unseen measurements.",
    ]


def warnings(model: Model, evidence: Evidence, scores: pd.DataFrame, data: Dataset) -> list[str]:
    found = list(data.warnings)
    sources = len(np.unique(evidence.groups))
    if not evidence.by_source:
        found.append(
            "The table names fewer than three sources, so folds held out clusters of similar rows, and the intervals "
            "know nothing of other laboratories. If a column tells sources apart, name it with `group`."
        )
    elif sources < FEW_SOURCES:
        found.append(
            f"Only {sources} sources show how laboratories differ, so the intervals are widened to allow for that."
        )
    coverage = scores.set_index("model").loc[model.name, "coverage"]
    if coverage < 0.85:
        found.append(f"The 90% intervals held only {coverage:.0%} of unseen measurements. Treat them as too narrow.")
    if bounds := int((data.censoring != 0).sum()):
        found.append(f"Rows where {data.target.name} is only a bound, and is kept as one: {bounds:,}.")
    counts = data.log().groupby("action")["row"].nunique()
    fates = {
        "dropped": "dropped",
        "flagged": "flagged as suspect and kept",
        "changed": "changed",
        "skipped": f"skipped for having no {data.target.name}",
    }
    if len(counts):
        listed = "; ".join(f"{counts[action]:,} {fate}" for action, fate in fates.items() if action in counts)
        found.append(f"Rows in the curation log: {listed}.")
    return found


def _described(model: Model) -> str:
    weights = getattr(model.predictor.estimator, "weights_", None)
    if weights is None:
        return model.name
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    return f"the blend {model.name} ({', '.join(f'{weight:.0%} {name}' for name, weight in ranked)})"


def _size(target: Target, error: float) -> str:
    if target.transform == "none":
        return f"{error:.3g} {target.unit}".strip()
    return f"{error:.3g} (a factor of {float(target.natural(np.array(error))):.3g})"
