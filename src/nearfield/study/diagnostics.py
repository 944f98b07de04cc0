"""The numbers behind a study's report."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from nearfield.model.dataset import Dataset
from nearfield.study.mixture_fits import mixture_of
from nearfield.study.result import Study
from nearfield.study.sentences import size
from nearfield.tables.table import bound_words
from nearfield.validation.lack_of_fit import lack_of_fit
from nearfield.validation.scores import bias_by_band, covered, point_density, scores
from nearfield.validation.swarm import SwarmTuned

HISTOGRAM_BARS = 20


class Parity(NamedTuple):
    """One model's `points`, on the modelled scale, with their R² and their RMSE in the user's terms."""

    points: pd.DataFrame
    r2: float
    rmse: str

    @classmethod
    def of(cls, data: Dataset, predicted: np.ndarray) -> Self:
        points = {"label": data.labels, "row": data.rows, "measured": data.y, "predicted": predicted}
        looks = {"bound": data.censoring != 0, "density": point_density(data.y, predicted)}
        found = scores(data.y, predicted, data.censoring)
        return cls(pd.DataFrame(points | looks), found["r2"], size(data.target, found["rmse"]))


class Equation(NamedTuple):
    """A mixture model, with its `weight` in the saved model: 1 if it is that model, and 0 if it has no part in it."""

    text: str
    weight: float
    coefficients: pd.DataFrame
    covariance: pd.DataFrame


@dataclass(frozen=True)
class Diagnostics:
    """Every residual is measured less predicted, on the modelled scale.

    `parity` has the chosen model and each that was compared with it, and `paper_parity` one split of the paper's
    protocol. `missed` marks the rows of `held_out` that lie outside their interval.
    """

    statistics: pd.DataFrame
    histograms: pd.DataFrame
    parity: dict[str, Parity]
    paper_parity: dict[str, Parity]
    held_out: pd.DataFrame
    missed: np.ndarray
    bias: pd.DataFrame
    lack_of_fit: pd.DataFrame
    equations: dict[str, Equation]
    tuned_settings: pd.DataFrame
    swarm_errors: pd.DataFrame


def diagnose(study: Study) -> Diagnostics:
    data, holdout, (lower, upper) = study.data, study.plan.holdout, study.bounds
    compared = [name for name in study.held_out if name in (study.model.name, *study.plan.candidates)]
    tested = holdout.test_predictions if holdout else {}
    return Diagnostics(
        *_distributions(data),
        {name: Parity.of(data, study.held_out[name]) for name in compared},
        {name: Parity.of(data.take(holdout.test_rows), x) for name, x in tested.items()} if holdout else {},
        _held_out_rows(study),
        ~np.isnan(lower) & ~covered(data.y, lower, upper, data.censoring),
        _bias(study),
        _fit_tests(study),
        _equations(study),
        *_tunings(study),
    )


def _distributions(data: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return summary statistics and histograms of the target and of each numeric feature, in the user's units."""
    shown, space, target = data.space.shown(data.X), data.space, data.target
    columns, logged = {target.title: target.natural(data.y)}, {target.title: target.transform != "none"}
    for column, feature in enumerate(space.features):
        if feature.kind != "category":
            name = f"{feature.name} ({unit})" if (unit := space.shown_units[column]) else feature.name
            columns[name], logged[name] = shown[:, column], feature.log
    summary = pd.DataFrame({target.modelled_title: data.y} | columns).describe().T
    summary = summary.rename(columns={"count": "rows", "50%": "median", "std": "sd"})
    bars = []
    for name, values in columns.items():
        values = values[values > 0 if logged[name] else ~np.isnan(values)]
        if len(values) and np.ptp(values) > 1e-9 * np.abs(values).max():
            edges = (np.geomspace if logged[name] else np.linspace)(values.min(), values.max(), HISTOGRAM_BARS + 1)
            counts = {"low": edges[:-1], "high": edges[1:], "rows": np.histogram(values, edges)[0]}
            bars.append(pd.DataFrame({"name": name, "log": logged[name], "median": np.median(values)} | counts))
    return summary.astype({"rows": int}).reset_index(names="quantity"), pd.concat(bars, ignore_index=True)


def _held_out_rows(study: Study) -> pd.DataFrame:
    """Return each row with the chosen model's held-out prediction and 90% interval, on the modelled scale."""
    data, predicted = study.data, study.evidence.held_out
    fold = np.empty(len(data), int)
    for number, (_, test) in enumerate(study.folds, 1):
        fold[test] = number
    return pd.DataFrame(
        {
            "row": data.rows,
            "label": data.labels,
            "fold": fold,
            "measured": data.y,
            "bound": bound_words(data.censoring),
            "predicted": predicted,
            "lower": study.bounds[0],
            "upper": study.bounds[1],
            "residual": data.y - predicted,
            "distance": study.evidence.held_out_distance,
        }
    )


def _bias(study: Study) -> pd.DataFrame:
    """Return the chosen model's mean residual in bands of the measured and of the predicted response."""
    measured = study.data.censoring == 0
    y, predicted = study.data.y[measured], study.evidence.held_out[measured]
    bands = {"measured": bias_by_band(y, predicted, y), "predicted": bias_by_band(y, predicted, predicted)}
    table = pd.concat(bands, names=["banded_by"]).reset_index("banded_by").reset_index(drop=True)
    return table.assign(bias=-table["bias"]).rename(columns={"bias": "mean_residual"})


def _equations(study: Study) -> dict[str, Equation]:
    found, weights = {}, getattr(study.model.predictor.estimator, "weights_", {}) | {study.model.name: 1.0}
    for name, predictor in study.fitted.items():
        encoded = predictor.estimator
        if (mixture := mixture_of(predictor)) is not None:
            coefficients = mixture.coefficient_table(encoded.names_)
            covariance = pd.DataFrame(mixture.covariance_, columns=coefficients["term"].tolist())
            covariance.insert(0, "term", coefficients["term"], allow_duplicates=True)
            found[name] = Equation(mixture.equation(encoded.names_), weights.get(name, 0.0), coefficients, covariance)
    return found


def _fit_tests(study: Study) -> pd.DataFrame:
    """Return the lack-of-fit F test of each model that has a number of parameters, as fitted on all rows."""
    data, rows = study.data.take(study.data.censoring == 0), []
    for name, predictor in study.fitted.items() if study.evidence.noise_freedom else []:
        parameters = getattr(getattr(predictor.estimator, "estimator_", None), "effective_parameters_", None)
        # Source offsets are fitted but not predicted, so such a model's residuals are not those of its fit.
        if parameters is not None and not (name == "gp" and data.sources is not None):
            rows.append(
                (name, parameters, *lack_of_fit(data.y, predictor.predict(data.X), data.replicates, parameters))
            )
    return pd.DataFrame(rows, columns=["model", "parameters", "F", "p"])


def _tunings(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the settings that each swarm chose on all rows, and its least error after each evaluation."""
    tuned = {name: x.estimator for name, x in study.fitted.items() if isinstance(x.estimator, SwarmTuned)}
    settings = [(name, key, value) for name, swarm in tuned.items() for key, value in swarm.params_.items()]
    steps = [(name, step, error) for name, swarm in tuned.items() for step, error in enumerate(swarm.history_, 1)]
    return (
        pd.DataFrame(settings, columns=["model", "setting", "value"]),
        pd.DataFrame(steps, columns=["model", "evaluation", "error"]),
    )
