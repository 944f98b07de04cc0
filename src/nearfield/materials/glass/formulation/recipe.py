"""A recipe as it is printed, with everything about it computed again from the printed masses."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nearfield.materials.glass.formulation.search import Problem
from nearfield.model.reader import Rows


@dataclass(frozen=True, eq=False)
class Recipe:
    """`loading` is the waste's oxides over the mass of the glass, as a fraction. `glass` is in wt%.

    `joint_confidence` is the probability of meeting all limits if the models err independently, and
    `least_joint_confidence` holds however they are related. Both are NaN if a model states no uncertainty.
    `ceiling` names the bounds that set the loading by themselves, if the models' limits cost none of it.
    """

    loading: float
    batch: pd.DataFrame
    glass: pd.Series
    limits: pd.DataFrame
    binding: list[str]
    ceiling: list[str]
    joint_confidence: float
    least_joint_confidence: float

    @classmethod
    def of(cls, problem: Problem, masses: np.ndarray) -> Self:
        supplied = masses * [material.retained for material in problem.materials]
        shares = supplied / supplied.sum()
        glass, binding = shares @ problem.compositions, problem.binding(shares)
        limits, chances = [], problem.chances(shares[None])[0]
        for item in problem.properties:
            forecast, estimate = item.forecast(glass[None])
            objection = item.model.objections(Rows(item.features(glass[None])), estimate)[0]
            assert not objection, objection
            confidence, natural = item.confidence or problem.confidence, item.model.target.natural
            limits += [
                {
                    "property": item.name,
                    "limit": str(limit),
                    "predicted": natural(estimate.centre)[0],
                    "bound": np.nan if forecast.is_point else natural(forecast.bound(limit.side, confidence))[0],
                    "confidence": np.nan if forecast.is_point else confidence,
                    "probability": forecast.probability(limit)[0],
                    "binding": f"{item.name} {limit}" in binding,
                }
                for limit in item.limits
            ]
        batch = pd.DataFrame(
            {"material": [x.name for x in problem.materials], "mass (g)": masses, "in the glass (g)": supplied}
        )
        return cls(
            float(shares[0]),
            batch[masses > 0].reset_index(drop=True),
            pd.Series(100 * glass, problem.oxides)[glass > 0],
            pd.DataFrame(limits),
            binding,
            problem.ceiling(shares[0]) if limits else [],
            float(np.prod(chances)) if limits else np.nan,
            float(np.maximum(1 - np.sum(1 - chances), 0)) if limits else np.nan,
        )
