"""Pass or fail against an upper limit: the logistic mixture model, beside the chosen regression."""

import numpy as np
import pandas as pd

from nearfield import models
from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.models.fitting import Folds, fit_copy
from nearfield.validation.scores import pass_fail_rates

FEWEST_OF_EACH = 5


def meets_limit(y: np.ndarray, censoring: np.ndarray, limit: float) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each row is below `limit`, and whether that is known, which a bound may leave open."""
    below = np.where(censoring < 0, y <= limit, y < limit)
    return below, (censoring == 0) | (below == (censoring < 0))


def pass_fail(data: Dataset, folds: Folds, held_out: np.ndarray, limit: float) -> pd.DataFrame:
    """Return the false-pass and false-fail rates on held-out rows. They are empty if one outcome is too rare."""
    if data.target.transform != "none" and limit <= 0:
        raise InputError(f"`limit` {limit:g}: give the limit in the target's own unit, not as a logarithm.")
    threshold = float(data.target.modelled(np.array(limit)))
    good, known = meets_limit(data.y, data.censoring, threshold)
    counts = {"rows_meeting": int((good & known).sum()), "rows_failing": int((~good & known).sum())}
    if min(counts.values()) < FEWEST_OF_EACH:
        return pd.DataFrame(columns=["model", *counts, "false_pass", "false_fail"])
    passed = np.zeros(len(data), bool)
    for train, test in folds:
        train = train[known[train]]
        if good[train].all() or not good[train].any():
            passed[test] = good[train].any()
        else:
            logistic = fit_copy(models.Encoded(models.LogisticMixture(), data.space), data.X[train], good[train])
            passed[test] = logistic.predict(data.X[test])
    verdicts = {"logistic PQM": passed, "chosen model, no margin": held_out < threshold}
    return pd.DataFrame(
        {"model": name} | counts | pass_fail_rates(x[known], good[known]) for name, x in verdicts.items()
    )
