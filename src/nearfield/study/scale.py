"""The scale on which a target is modelled, where the user leaves that open."""

import re

import numpy as np

from nearfield.model.target import Target
from nearfield.models.features import FeatureSpace
from nearfield.tables.headers import NAMED_LOGARITHM
from nearfield.validation.neighbours import Neighbours

# Over a smaller ratio the two scales hardly differ. Over the larger one, only a logarithm can tell the small values
# apart.
LEAST_RATIO, DECISIVE_RATIO = 3.0, 100.0
MOST_ROWS = 2000

_P_SCALE = re.compile(r"(?<![a-z])p(h|ka?|e)(?![a-z])", re.I)
_SIGNED = re.compile(
    r"[°º℃℉Δδ]|deg\.? ?[cf]|celsius|\([cf]\)|(?<![a-z])(temp|charge|valenc|delta|difference|change|potential"
    r"|zeta|eh(?![a-z])|mv(?![a-z])|enthalpy|energy|index|offset|residual|bias|coded)",
    re.I,
)
# As in "rate at pH 9" or "viscosity 1150 °C", which say how it was measured and not what it is.
_CONDITION = re.compile(r"(?<![a-z])at(?![a-z])[^(\[]*|\d+ ?[°º] ?[cf]|\d+ ?℃|ph[ _=]*\d+", re.I)


def is_logarithm(header: str) -> bool:
    """Return whether a header says that its values are logarithms already.

    >>> [is_logarithm(x) for x in ("log10_visc", "ln(PCT)", "rate (log g/m2/d)", "logKd", "pH", "phase", "analog")]
    [True, True, True, True, True, False, False]
    >>> is_logarithm("rate at pH 9 (g/m2/d)"), may_be_negative("viscosity 1150 °C"), may_be_negative("pH at 90 °C")
    (False, False, True)
    """
    header = _CONDITION.sub("", header)
    return bool(NAMED_LOGARITHM.search(header) or _P_SCALE.search(header))


def may_be_negative(header: str) -> bool:
    """Return whether a header names a quantity with no natural zero, such as a logarithm, a charge or °C."""
    return is_logarithm(header) or bool(_SIGNED.search(_CONDITION.sub("", header)))


def suits_logarithm(target: Target, values: np.ndarray, space: FeatureSpace, X: np.ndarray) -> bool:
    """Return whether the values span decades, or a linear model finds their logarithms the likelier (Box-Cox)."""
    from sklearn.linear_model import RidgeCV

    if values.min() <= 0 or is_logarithm(target.title) or re.search("[°º℃℉]", target.unit):
        return False
    low, high = np.quantile(values, [0.05, 0.95])
    if values.max() < LEAST_RATIO * values.min() or high > DECISIVE_RATIO * low:
        return bool(high > DECISIVE_RATIO * low)
    step = len(values) // MOST_ROWS + 1
    values, points = values[::step], Neighbours.of(space, X[::step]).coordinates(X[::step])
    # Over their geometric mean, the values and their logarithms have errors of comparable size.
    relative = values / np.exp(np.log(values).mean())
    plain, logged = (RidgeCV(np.logspace(-3, 3, 7)).fit(points, y).best_score_ for y in (relative, np.log(relative)))
    return bool(logged > plain)


def lowest_prediction(target: Target, y: np.ndarray, log: bool | None) -> float:
    """Return 0 for a quantity that is never negative, unless the user chose its scale. Otherwise there is no floor."""
    positive = target.transform == "none" and y.min() >= 0 and not may_be_negative(target.title)
    return 0.0 if positive and log is None else -np.inf
