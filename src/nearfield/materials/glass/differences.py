"""The difference that a change of composition makes to a property, with its interval, for each kind of model."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from nearfield.decide.differences import MOST_ROWS, PairErrors
from nearfield.decide.limits import is_probability
from nearfield.materials.glass.imported.parts import PublishedErrors
from nearfield.materials.glass.knowledge.built_in import BuiltInModel, built_in_model
from nearfield.materials.glass.knowledge.components import COMPONENTS
from nearfield.materials.glass.knowledge.index import shipped_index
from nearfield.materials.glass.knowledge.networks import shipped_networks
from nearfield.model.model import Model
from nearfield.model.reader import Rows
from nearfield.validation.intervals import Claim

# In °C: the temperature at which the built-in curves' pairs are taken, and the change that counts as a whole glass.
MELTING, CELSIUS_SCALE = 1150.0, 2000.0
MOST_OF_A_SOURCE = 40
BLENDS, BLENDED = 8, 0.2
INDEPENDENT = "the two errors are taken as independent, which is likely too wide"


def differences(model: Model, before: Rows, after: Rows, level: float = 0.9, claim: Claim = "mean") -> pd.DataFrame:
    """Return both predictions and their difference with its interval, and their ratio if the model is logarithmic."""
    first, second = model.estimate(before.X), model.estimate(after.X)
    change, natural = second.centre - first.centre, model.target.natural
    ends = [model.interval(rows.X, x, level, claim) for rows, x in ((before, first), (after, second))]
    independent = np.hypot(*(np.ptp(end, axis=0) / 2 for end in ends))
    reach = None
    if model.uncertainty is not None:
        scales = [
            model.uncertainty.scale(rows.X, x.centre, x.distance, "measurement")
            for rows, x in ((before, first), (after, second))
        ]
        reach = _reach(model, before.X, after.X, change, np.mean(scales, axis=0), level, claim)
    remark = INDEPENDENT if reach is None and model.uncertainty else ""
    # A published covariance may truly say that two errors are opposed.
    capped = reach if model.evidence is None and not isinstance(model, BuiltInModel) else None
    reach = capped if capped is not None else independent if reach is None else np.minimum(reach, independent)
    # On a curved scale the difference also depends on where it starts, which is itself uncertain.
    corners = [natural(start + change + side * reach) - natural(start) for start in ends[0] for side in (-1, 1)]
    if model.target.transform == "none":
        corners = [change - reach, change + reach]
    found = {"before": natural(first.centre), "after": natural(second.centre)}
    found |= {
        "difference": found["after"] - found["before"],
        "lower": np.min(corners, axis=0),
        "upper": np.max(corners, axis=0),
    }
    if model.target.transform in ("ln", "log10"):
        found |= {
            "ratio": natural(change),
            "ratio lower": natural(change - reach),
            "ratio upper": natural(change + reach),
        }
    objections = model.objections(before, first), model.objections(after, second)
    notes = [
        "; ".join(filter(None, [old and f"before: {old}", new and f"after: {new}", remark]))
        for old, new in zip(*objections, strict=True)
    ]
    return pd.DataFrame(found).assign(in_domain=(objections[0] == "") & (objections[1] == ""), note=notes)


def _reach(
    model: Model,
    before: np.ndarray,
    after: np.ndarray,
    change: np.ndarray,
    scales: np.ndarray,
    level: float,
    claim: Claim,
) -> np.ndarray | None:
    """Return the interval's half width on the modelled scale, or None if nothing says how two errors are related."""
    errors = model.uncertainty
    if isinstance(errors, PublishedErrors):
        if errors.covariance is None:
            return None
        step = errors.equation.design(after) - errors.equation.design(before)
        noise = 0.0 if claim == "mean" else 2 * (errors.rmse or np.nan) ** 2
        return errors.quantile(0.5 + level / 2) * np.sqrt(
            np.abs(np.sum(step @ errors.covariance * step, axis=1)) + noise
        )
    if isinstance(model, BuiltInModel):
        pairs, steps = published_pairs(model.name), _points(after) - _points(before)
    elif model.evidence and not is_probability(model.target):
        coordinates = model.evidence.neighbours.coordinates
        pairs, steps = measured_pairs(model), coordinates(after) - coordinates(before)
    else:
        return None
    if pairs is None:
        return None
    reach = pairs.reach(steps, change, scales, level, claim == "measurement")
    if claim == "mean" and model.evidence:
        return np.hypot(
            reach, ndtri(0.5 + level / 2) * _unsteadiness(model, model.evidence.data.X, before, after, change)
        )
    return reach


def _unsteadiness(
    model: Model, measured: np.ndarray, before: np.ndarray, after: np.ndarray, change: np.ndarray
) -> np.ndarray:
    """Return how much the predicted change varies if both glasses are blended with a little of some measured ones.

    Trees move in steps. Among pairs of measurements that looks like noise, but it belongs to a true difference too.
    """
    share, squares = BLENDED * np.isin(range(before.shape[1]), model.space.columns("fraction")), []
    for glass in np.nan_to_num(measured[np.linspace(0, len(measured) - 1, BLENDS).astype(int)]):
        first, second = (model.predictor.predict(X + share * (glass - X)) for X in (before, after))
        squares.append(((second - first) / (1 - BLENDED) - change) ** 2)
    return np.sqrt(np.mean(squares, axis=0))


def measured_pairs(model: Model) -> PairErrors | None:
    evidence = model.evidence
    assert evidence and model.uncertainty
    data = evidence.data
    sources = np.zeros(len(data), int) if data.sources is None else data.sources
    rows = np.flatnonzero(data.censoring == 0)
    rows = rows[np.argsort(sources[rows], kind="stable")[:MOST_ROWS]]
    X, predicted = data.X[rows], evidence.held_out[rows]
    scales = model.uncertainty.scale(X, predicted, evidence.held_out_distance[rows], "measurement")
    return PairErrors.of(evidence.neighbours.coordinates(X), predicted, data.y[rows] - predicted, scales, sources[rows])


@cache
def published_pairs(name: str) -> PairErrors | None:
    model = built_in_model(name)
    assert model.uncertainty
    X, predicted, measured, sources = unseen_series(model, np.random.default_rng(0))
    scales = model.uncertainty.scale(X, predicted, np.full(len(X), _usual_distance(model, X, sources)), "measurement")
    return PairErrors.of(_points(X), predicted, measured - predicted, scales, sources)


def unseen_series(model: BuiltInModel, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return published glasses' features, prediction by networks that never saw them, value and source."""
    index, networks = shipped_index(), shipped_networks()
    measured = index.measured[model.quantity]
    glasses = np.unique(measured.glass)
    glasses = glasses[~index.seen[glasses].all(axis=1)]
    order = rng.permutation(index.source.max() + 1)[index.source[glasses]]
    series = pd.DataFrame({"glass": glasses, "order": order}).sort_values("order", kind="stable")
    glasses = series.groupby("order").head(MOST_OF_A_SOURCE)["glass"].to_numpy()[:MOST_ROWS]
    values = measured.nearest_in_temperature(glasses, np.full(len(glasses), MELTING))
    fractions, unseen = index.by_component.T[glasses].astype(float), ~index.seen[glasses]
    outputs = networks.outputs(fractions, unseen / unseen.sum(axis=1, keepdims=True))
    X = np.column_stack([fractions, measured.celsius[values]])[:, : len(model.space.features)]
    return X, networks.value(outputs, model.quantity, X[:, -1]), measured.value[values], index.source[glasses]


def _usual_distance(model: BuiltInModel, X: np.ndarray, sources: np.ndarray) -> float:
    """Return how far these glasses usually are from the nearest of another publication, as a user's own would be."""
    index, some = shipped_index(), slice(None, None, len(X) // 60 + 1)
    glasses = np.unique(index.measured[model.quantity].glass)
    distances = cdist(X[some, : len(COMPONENTS)], index.by_component.T[glasses])
    return float(np.median(np.where(sources[some, None] == index.source[glasses], np.inf, distances).min(axis=1)))


def _points(X: np.ndarray) -> np.ndarray:
    return X / np.where(np.arange(X.shape[1]) < len(COMPONENTS), 1, CELSIUS_SCALE)
