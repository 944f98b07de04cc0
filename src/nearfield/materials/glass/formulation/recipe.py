"""A recipe as it is printed, with everything about it computed again from the printed masses."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.glass.formulation.problem import RecipeProblem
from nearfield.model.reader import Rows


@dataclass(frozen=True, eq=False)
class Recipe:
    """`loading` is the waste's oxides over the mass of the glass, as a fraction. `glass` is in wt%.

    `joint_confidence` is the probability of meeting all limits if the models err independently, and
    `least_joint_confidence` holds however they are related. Both are NaN if a model states no uncertainty.
    `ceiling` names the bounds that set the loading by themselves, if the models' limits cost none of it.
    `litres` is the volume of a waste that was analysed by volume, and else NaN.
    """

    loading: float
    batch: pd.DataFrame
    glass: pd.Series
    limits: pd.DataFrame
    binding: list[str]
    ceiling: list[str]
    joint_confidence: float
    least_joint_confidence: float
    litres: float

    @classmethod
    def of(cls, problem: RecipeProblem, masses: np.ndarray) -> Self:
        supplied = masses * [material.retained for material in problem.materials]
        shares = supplied / supplied.sum()
        glass, binding = shares @ problem.compositions, problem.binding(shares)
        limits, chances = [], problem.chances(shares[None])[0]
        for item in problem.properties:
            forecast, estimate = item.forecast(glass[None])
            if objection := item.model.objections(Rows(item.features(glass[None])), estimate)[0]:
                raise InputError(f"The best glass is outside the domain of {item.name}: {objection}.")
            confidence, natural = problem.confidence_of(item), item.model.target.natural
            limits += [
                {
                    "property": item.name,
                    "limit": f"{limit} ({limit.value[0]:.3g} as fed)" if limit.formula else str(limit),
                    "predicted": natural(estimate.centre)[0],
                    "bound": np.nan if forecast.is_point else natural(forecast.bound(limit.side, confidence))[0],
                    "confidence": np.nan if forecast.is_point else confidence,
                    "probability": forecast.probability(limit)[0],
                    "binding": name in binding,
                }
                for name, limit in item.limits_at(glass[None]).items()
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
            float(masses[0] / (problem.materials[0].grams_per_litre or np.nan)),
        )


def with_total(batch: pd.DataFrame) -> pd.DataFrame:
    """Return a batch sheet with a last row that adds up its masses."""
    total = {"material": "total"} | batch.select_dtypes("number").sum().round(9).to_dict()
    return pd.concat([batch, pd.DataFrame([total])], ignore_index=True)


def as_text(masses: pd.Series) -> list[str]:
    """So that no display rounds a mass a second time."""
    return ["" if np.isnan(mass) else f"{mass:.12g}" for mass in masses]
