"""The tables behind a study's figures."""

import numpy as np
import pandas as pd

from nearfield.model.dataset import Dataset
from nearfield.study.mixture_fits import mixture_of
from nearfield.study.run import Study
from nearfield.validation.lack_of_fit import lack_of_fit
from nearfield.validation.scores import bias_by_band, point_density
from nearfield.validation.swarm import SwarmTuned

HISTOGRAM_BARS = 20


def distributions(data: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return summary statistics and histograms of the target and of each numeric feature, in the user's units."""
    shown, space = data.space.shown(data.X), data.space
    columns = {data.target.modelled_title: data.y}
    for column, feature in enumerate(space.features):
        if feature.kind != "category":
            unit = space.shown_units[column]
            columns[f"{feature.name} ({unit})" if unit else feature.name] = shown[:, column]
    logged = [False] + [feature.log for feature in space.features if feature.kind != "category"]
    summary = pd.DataFrame(columns).describe().T.rename(columns={"count": "rows", "50%": "median", "std": "sd"})
    bars = []
    for (name, values), log in zip(columns.items(), logged, strict=True):
        values = np.log10(values[values > 0]) if log else values[~np.isnan(values)]
        if len(values) and np.ptp(values) > 1e-9 * np.abs(values).max():
            counts, edges = np.histogram(values, HISTOGRAM_BARS)
            title, median = f"log10 {name}" if log else name, np.median(values)
            bars.append(
                pd.DataFrame({"name": title, "low": edges[:-1], "high": edges[1:], "rows": counts, "median": median})
            )
    return summary.astype({"rows": int}).reset_index(names="quantity"), pd.concat(bars, ignore_index=True)


def parity_points(data: Dataset, predicted: dict[str, np.ndarray]) -> pd.DataFrame:
    """Return a point per row and model, with how crowded the plot is around it."""
    shared = {"label": data.labels, "row": data.rows, "measured": data.y, "bound": data.censoring != 0}
    return pd.concat(
        pd.DataFrame({"model": name, **shared, "predicted": values, "density": point_density(data.y, values)})
        for name, values in predicted.items()
    ).reset_index(drop=True)


def held_out_rows(study: Study) -> pd.DataFrame:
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
            "bound": np.array(["below", "", "above"])[data.censoring + 1],
            "predicted": predicted,
            "lower": study.bounds[0],
            "upper": study.bounds[1],
            "residual": data.y - predicted,
            "distance": study.evidence.held_out_distance,
        }
    )


def bias(study: Study) -> pd.DataFrame:
    """Return the chosen model's bias in bands of the measured and of the predicted response."""
    measured = study.data.censoring == 0
    y, predicted = study.data.y[measured], study.evidence.held_out[measured]
    bands = {"measured": bias_by_band(y, predicted, y), "predicted": bias_by_band(y, predicted, predicted)}
    return pd.concat(bands, names=["banded_by"]).reset_index("banded_by").reset_index(drop=True)


def mixture_models(study: Study) -> dict[str, tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Return the equation, coefficients and covariance of each mixture model that the study fitted."""
    found = {}
    for name, predictor in study.fitted.items():
        encoded = predictor.estimator
        if (mixture := mixture_of(predictor)) is not None:
            coefficients = mixture.coefficient_table(encoded.names_)
            covariance = pd.DataFrame(mixture.covariance_, columns=coefficients["term"].tolist())
            covariance.insert(0, "term", coefficients["term"], allow_duplicates=True)
            found[name] = (mixture.equation(encoded.names_), coefficients, covariance)
    return found


def fit_tests(study: Study) -> pd.DataFrame:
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


def tunings(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the settings that each swarm chose on all rows, and its least error after each evaluation."""
    tuned = {name: x.estimator for name, x in study.fitted.items() if isinstance(x.estimator, SwarmTuned)}
    settings = [(name, key, value) for name, swarm in tuned.items() for key, value in swarm.params_.items()]
    steps = [(name, step, error) for name, swarm in tuned.items() for step, error in enumerate(swarm.history_, 1)]
    return (
        pd.DataFrame(settings, columns=["model", "setting", "value"]),
        pd.DataFrame(steps, columns=["model", "evaluation", "error"]),
    )
