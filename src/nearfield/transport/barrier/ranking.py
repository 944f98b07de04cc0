"""Which uncertain inputs move each peak: Spearman's rank correlation, with its sampling error from a bootstrap."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtri

from nearfield.transport.barrier.ranges import BarrierInputs, Drawn

FEWEST_SAMPLES = 20
RESAMPLES = 200
COLUMNS = ["peak of", "rank", "input", "rank correlation", "lower", "upper", "best rank", "worst rank", "clear"]


def rank_inputs(
    parameters: BarrierInputs, peaks: dict[str, np.ndarray], level: float, can_move: Callable[[Drawn, str], bool]
) -> pd.DataFrame:
    """Return, for each peak, the inputs that can move it, strongest first.

    `lower` and `upper` bound the correlation, and `best rank` and `worst rank` the rank. An input is `clear` if
    chance would give so strong a correlation to any of the peak's inputs less than once in twenty runs.
    """
    inputs, count = parameters.uncertain, parameters.count
    peaks = {name: values for name, values in peaks.items() if len(values) and np.ptp(values) > 1e-9 * values.max()}
    if count < FEWEST_SAMPLES or not inputs or not peaks:
        return pd.DataFrame(columns=COLUMNS)
    ranks = pd.DataFrame([drawn.values[1:] for drawn in inputs.values()] + list(peaks.values())).T.rank().to_numpy()
    resamples = [np.arange(count), *parameters.rng("ranking").integers(count, size=(RESAMPLES, count))]
    correlations = np.array([_correlations(ranks[rows], len(inputs)) for rows in resamples])
    ends, rows = [0.5 - level / 2, 0.5 + level / 2], []
    for column, peak in enumerate(peaks):
        relevant = [position for position, drawn in enumerate(inputs.values()) if can_move(drawn, peak)]
        if not relevant:
            continue
        found = correlations[:, relevant, column]
        places = (-np.abs(found)).argsort(axis=1).argsort(axis=1) + 1
        bounds, best_and_worst = (
            np.quantile(found[1:], ends, axis=0),
            np.quantile(places[1:], ends, 0, method="nearest"),
        )
        by_chance = ndtri(1 - 0.025 / len(relevant)) / np.sqrt(count - 1)
        for each in places[0].argsort():
            name, value = list(inputs)[relevant[each]], found[0, each]
            errors = (*bounds[:, each], *best_and_worst[:, each], bool(abs(value) > by_chance))
            rows.append((peak, places[0, each], name, value, *errors))
    return pd.DataFrame(rows, columns=COLUMNS)


def leading_inputs(ranking: pd.DataFrame, peak: str) -> str:
    """Return, in words, the few inputs that clearly move a peak; empty if none does."""
    rows = ranking[(ranking["peak of"] == peak) & ranking["clear"].astype(bool)].head(3)
    return ", ".join(f"{row['input']} ({row['rank correlation']:+.2f})" for _, row in rows.iterrows())


def _correlations(ranks: np.ndarray, inputs: int) -> np.ndarray:
    centred = ranks - ranks.mean(axis=0)
    centred /= np.sqrt((centred**2).sum(axis=0)) + 1e-300
    return centred[:, :inputs].T @ centred[:, inputs:]
