"""The answers that a model is saved with, and must give again when it is opened."""

import numpy as np

from nearfield.model.model import Model

CHECKED_ROWS = 8
LEVELS = (0.5, 0.8)
# The domain is probed at these multiples of each row's distance from the data, and of its offset from the others.
STRETCHES = (1.0, 1.13, 1.57, 3.1)
# Shares of the largest stored value. Intervals rest on distances, which are rounded to six decimals.
TOLERANCES = {"predictions": 1e-6, "units": 1e-6, "intervals": 1e-4, "domain": 0.0}


def checked_rows(model: Model, examples: np.ndarray) -> np.ndarray:
    """Return a few of the feature rows `examples`, and as many between them, which no fit has seen."""
    rows = examples[np.linspace(0, len(examples) - 1, CHECKED_ROWS).astype(int)]
    # Not halfway, which is where trees split.
    return np.vstack([rows, _towards_others(model, rows, 0.37)])


def answers(model: Model, rows: np.ndarray) -> dict[str, np.ndarray]:
    estimate = model.estimate(rows)
    ends = [model.interval(rows, estimate, level, claim) for level in LEVELS for claim in ("measurement", "mean")]
    probes = [(_towards_others(model, rows, 1 - stretch), estimate.distance) for stretch in STRETCHES]
    probes += [(rows, stretch * estimate.distance) for stretch in STRETCHES]
    return {
        "predictions": estimate.centre,
        "units": model.space.shown(rows),
        "intervals": np.array(ends) - estimate.centre,
        "domain": np.array([model.applicability.objections(*probe) == "" for probe in probes], dtype=float),
    }


def changed_answers(model: Model, rows: np.ndarray, stored: dict[str, np.ndarray]) -> list[str]:
    """Return the names of the `stored` answers that the model no longer gives."""
    now, changed = answers(model, rows), []
    for name, then in stored.items():
        largest = np.abs(then[np.isfinite(then)]).max(initial=0)
        if not np.allclose(now[name], then, rtol=0, atol=TOLERANCES[name] * largest, equal_nan=True):
            changed.append(name)
    return changed


def _towards_others(model: Model, rows: np.ndarray, share: float) -> np.ndarray:
    """Move each row a `share` of the way to the next. Categories stay, and a mixture keeps its total."""
    steps = np.nan_to_num(np.roll(rows, 1, axis=0) - rows)
    steps[:, model.space.columns("category")] = 0
    return rows + share * steps
