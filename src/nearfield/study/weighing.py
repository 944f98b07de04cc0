"""On a large table, the study's own folds weigh the members of a blend, which spares it folds of its own."""

from typing import Any

import numpy as np
from sklearn.base import clone

from nearfield.model.dataset import Dataset
from nearfield.models.blend import Blend
from nearfield.models.fitting import Folds
from nearfield.study.cross_validation import FoldFit, gather

# A fold's weights come from the other folds, whose members did train on it. With this many rows and groups, a handful
# of weights cannot learn anything of the fold through them.
FEWEST_ROWS, FEWEST_GROUPS = 300, 20


def unweighed(candidates: dict[str, Any], groups: np.ndarray) -> dict[str, Any]:
    """Return the blends that the study will weigh, each set to try no folds of its own."""
    if len(groups) < FEWEST_ROWS or len(np.unique(groups)) < FEWEST_GROUPS:
        return {}
    return {name: clone(x).set_params(folds=1) for name, x in candidates.items() if type(x) is Blend}


def weigh(
    name: str, recipe: Blend, final: FoldFit, fits: list[FoldFit], folds: Folds, data: Dataset, groups: np.ndarray
) -> None:
    """Weigh the blend `name` in each fit, by the held-out predictions for the rows that it trained on."""
    held_out, everything = gather(fits, folds), np.arange(len(data))
    for fit, (train, test) in zip([final, *fits], [(everything, everything[:0]), *folds], strict=True):
        blend = fit.predictors[name].estimator.set_params(folds=recipe.folds)
        known = {member: held_out[member][train] for member in recipe.members}
        blend.weights_ = recipe.weights_by(known, data.y[train], data.censoring[train], groups[train])
        fit.predicted[name] = np.sum([share * held_out[x][test] for x, share in blend.weights_.items()], axis=0)
