"""How the physics model does on published values, with each source left out of its calibration in turn."""

import numpy as np
import pandas as pd

from nearfield.materials.clay.calibration import calibrate
from nearfield.materials.clay.literature import Point, published_points, published_trends
from nearfield.materials.clay.physics import archie_diffusivity

MODELS = ["physics", "constant", "Archie", "Archie, exponent fitted"]
_OF_SIZE = ("De", "De_ratio_to_HTO", "formation_factor_ratio_to_HTO")


def left_out_predictions(level: float = 0.9) -> pd.DataFrame:
    """Return a row per published De, with each of MODELS and the physics model's `band` factor."""
    points, trends = published_points(), published_trends()
    rows = []
    for source in dict.fromkeys(point.source for point in points):
        others = [point for point in points if point.source != source]
        calibration = calibrate(others, [trend for trend in trends if trend.source != source])
        constant = np.exp(np.mean([np.log(point.De) for point in others]))
        for point in (point for point in points if point.source == source):
            conditions = point.conditions
            De, band = calibration.band(conditions, point.clay, level)
            archie = archie_diffusivity(conditions.Dw, conditions.porosity)
            fitted = archie_diffusivity(conditions.Dw, conditions.porosity, _archie_exponent(others))
            facts = {"source": source, "species": point.species, "charge": conditions.charge, "measured": point.De}
            rows.append(facts | dict(zip(MODELS, [De, constant, archie, fitted], strict=True)) | {"band": band})
    return pd.DataFrame(rows)


def left_out_cation_statements() -> pd.DataFrame:
    """Return a row per published range or ratio of a cation's De, with the `factor` by which the model is above it."""
    points, trends, rows = published_points(), published_trends(), []
    scored = [x for x in trends if x.conditions.charge > 0 and x.quantity in _OF_SIZE]
    for source in dict.fromkeys(trend.source for trend in scored):
        others = [point for point in points if point.source != source]
        parameters = calibrate(others, [trend for trend in trends if trend.source != source]).parameters
        for trend in (trend for trend in scored if trend.source == source):
            factor = np.exp(trend.modelled(parameters) - trend.value)
            rows.append({"source": source, "species": trend.species, "quantity": trend.quantity, "factor": factor})
    return pd.DataFrame(rows)


def error_factors(predictions: pd.DataFrame) -> pd.Series:
    """Return each model's geometric mean of the factors by which it misses."""
    return np.exp(np.log(predictions[MODELS].div(predictions["measured"], axis=0)).abs().mean())


def _archie_exponent(points: list[Point]) -> float:
    porosities = np.log([float(point.conditions.porosity) for point in points])
    ratios = np.log([point.De / float(point.conditions.Dw) for point in points])
    return float(porosities @ ratios / (porosities @ porosities))
