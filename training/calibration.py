"""The intervals and domains of the built-in models, from errors on sources that a network did not see."""

import numpy as np
import pandas as pd
from sklearn.linear_model import GammaRegressor

from nearfield.materials.glass.knowledge.errors import error_terms
from nearfield.materials.glass.knowledge.index import GlassSearch
from nearfield.materials.glass.knowledge.networks import shipped_networks
from nearfield.materials.glass.knowledge.properties import PROPERTIES
from training.sciglass import NETWORKS, TEST_PART, Glasses

PROBABILITIES = np.linspace(0.0005, 0.9995, 1000)
# The penalty on the terms of the errors' scale, in sources' worth of evidence.
PENALTY = 60
DISTANCE_QUANTILE = 0.98
# The networks learn what a minor component does from all properties together, so this much is in every domain.
MINOR = 0.05


def held_out(glasses: Glasses, values: pd.DataFrame) -> pd.DataFrame:
    """Return the values of glasses without a twin, as `predicted` by the network that did not see their source."""
    networks = shipped_networks()
    outputs = networks.outputs(glasses.weights, np.eye(NETWORKS)[glasses.part])
    parts = []
    for quantity in PROPERTIES:
        rows = values[values.quantity == quantity]
        measured, distance = np.unique(rows.glass), np.empty(len(glasses.part))
        for part, known in enumerate(glasses.seen.T):
            search = GlassSearch(np.ascontiguousarray(glasses.weights[measured[known[measured]]].T, dtype=np.float32))
            tested = measured[glasses.part[measured] == part]
            distance[tested] = search.distance(glasses.weights[tested])
        rows = rows[~glasses.has_twin[rows.glass]]
        predicted = networks.value(outputs[rows.glass], quantity, rows.celsius.to_numpy())
        parts.append(rows.assign(predicted=predicted, distance=distance[rows.glass], part=glasses.part[rows.glass]))
    return pd.concat(parts).assign(source=lambda rows: glasses.table.KOD.to_numpy()[rows.glass])


def calibrate(glasses: Glasses, values: pd.DataFrame, tested: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return each property's `HeldOutErrors` and domain. The sources that test the intervals take no part."""
    arrays = {"probabilities": PROBABILITIES}
    for quantity, rows in tested[tested.part != TEST_PART].groupby("quantity"):
        errors, centre = (rows.value - rows.predicted).to_numpy(), rows.predicted.to_numpy()
        centre_range = np.quantile(centre, [0.002, 0.998])
        terms = error_terms(glasses.weights[rows.glass], centre, rows.distance.to_numpy(), centre_range)
        weight = rows.groupby("source").value.transform("size").to_numpy() ** -0.5
        scale = GammaRegressor(alpha=PENALTY / rows.source.nunique(), solver="newton-cholesky")
        sizes = np.abs(errors).clip(*np.quantile(np.abs(errors), [0.01, 0.98]))
        # Each error is divided by a scale that was fitted without its source, as a new one's would be.
        standardised = np.empty(len(errors))
        for fold in range(2):
            own = (rows.part % 2 == fold).to_numpy()
            standardised[own] = errors[own] / scale.fit(terms[~own], sizes[~own], weight[~own]).predict(terms[own])
        scale.fit(terms, sizes, weight)
        amounts = glasses.weights[np.unique(values.glass[values.quantity == quantity])]
        arrays |= {
            f"{quantity} coefficients": np.append(scale.intercept_, scale.coef_),
            f"{quantity} centre_range": centre_range,
            f"{quantity} sizes": np.quantile(standardised - np.median(standardised), PROBABILITIES),
            # A few glasses may be misprints.
            f"{quantity} most": np.maximum(np.sort(amounts, axis=0)[-6], MINOR),
            f"{quantity} farthest": np.quantile(rows.distance, DISTANCE_QUANTILE),
        }
    return arrays
