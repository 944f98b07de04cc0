"""Overfitting against extrapolation, as the noise level of the glass paper's Gaussian process varies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.models.encoded import Encoded
from nearfield.models.features import FeatureSpace
from nearfield.models.fitting import grouped_folds
from nearfield.models.gaussian_process import GaussianProcess
from nearfield.parallel import run_tasks
from nearfield.validation.extremes import FEATURES, NOISE_FACTORS, RESPONSE, extreme_splits, with_noise
from nearfield.validation.neighbours import matching_rows

FOLDS = 4
BANDS = 8
FEWEST_BAND_ROWS = 3
CROWDED = (4.0, 8.0)
# A smaller gain in RMSE is well within the chance of which rows are held out.
LEAST_GAIN = 0.03


@dataclass(frozen=True)
class Sweep:
    """`levels` has a row for each noise level, and `bands` one for each level and band of the response.

    A level is a `factor` on the most likely noise, and `noise` is its standard deviation. A gap is the test RMSE
    less the training RMSE on random folds. Each of the `extreme_splits` has a column of `levels`, with its RMSE.
    """

    levels: pd.DataFrame
    bands: pd.DataFrame

    @property
    def verdicts(self) -> list[str]:
        """What the sweep shows, beside what the glass paper found."""
        levels = self.levels.set_index("factor")
        least, most = levels["mean_band_gap"].iloc[[0, -1]]
        sentences = [
            f"From the least noise to the most, the mean gap over bands goes from {least:.2g} to {most:.2g}: "
            + ("it rises, as in the paper." if most > least else "it falls, where the paper found a rise.")
        ]
        for name in (name for name in (RESPONSE, FEATURES) if name in levels):
            best = levels[name].idxmin()
            gain = 1 - levels[name][best] / levels[name][1.0]
            if gain < LEAST_GAIN:
                sentences.append(
                    f"On the {name}, no level clearly beats the most likely one, so overfitting does not help."
                )
            else:
                lesson = "overfitting helps, as the paper says" if best < 1 else "overfitting harms, against the paper"
                sentences.append(
                    f"On the {name}, {best:g} times the most likely noise cuts the RMSE by {gain:.0%}: {lesson}."
                )
        return sentences


def sweep_noise(space: FeatureSpace, X: np.ndarray, y: np.ndarray, seed: int) -> Sweep:
    """Fit on each split's training rows alone, then vary the noise with the other hyperparameters as learnt."""
    folds, extremes = grouped_folds(matching_rows(X), FOLDS, seed), extreme_splits(space, X, y)
    splits = [*folds, *extremes.values()]
    fits = run_tasks(_squared_errors, [(space, X, y, train) for train, _ in splits], "Sweeping the noise level")
    noise = np.mean([learnt for learnt, _ in fits[: len(folds)]]) * np.array(NOISE_FACTORS)
    trained, tested, times = np.zeros((len(noise), len(y))), np.zeros((len(noise), len(y))), len(folds) - 1
    for (train, test), (_, squares) in zip(folds, fits, strict=False):
        trained[:, train] += squares[:, train] / times
        tested[:, test] = squares[:, test]

    def gaps(rows: np.ndarray | slice) -> pd.DataFrame:
        train, test = (np.sqrt(squares[:, rows].mean(axis=1)) for squares in (trained, tested))
        return pd.DataFrame(
            {"factor": NOISE_FACTORS, "noise": noise, "train": train, "test": test, "gap": test - train}
        )

    edges = np.linspace(y.min(), y.max(), min(BANDS, max(len(y) // 10, 1)) + 1)
    band = np.digitize(y, edges[1:-1])
    bands = pd.concat(
        [
            gaps(band == number).assign(low=edges[number], high=edges[number + 1], rows=count)
            for number, count in enumerate(np.bincount(band))
            if count >= min(FEWEST_BAND_ROWS, len(y))
        ],
        ignore_index=True,
    )
    levels = gaps(slice(None))
    levels["mean_band_gap"] = bands["gap"].abs().groupby(bands["factor"]).mean().to_numpy()
    for (name, (_, test)), (_, squares) in zip(extremes.items(), fits[len(folds) :], strict=True):
        levels[name] = np.sqrt(squares[:, test].mean(axis=1))
    return Sweep(levels, bands)


def _squared_errors(space: FeatureSpace, X: np.ndarray, y: np.ndarray, train: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the most likely noise, and every row's squared error at each noise level."""
    learnt = Encoded(GaussianProcess(kernel="linear+rbf"), space).fit(X[train], y[train])
    predicted = [with_noise(learnt, factor).fit(X[train], y[train]).predict(X) for factor in NOISE_FACTORS]
    return learnt.estimator_.noise_, (np.array(predicted) - y) ** 2


def illustration() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return simulated points of one feature, crowded in the middle, and the truth and three fits as curves."""
    rng, noise = np.random.default_rng(0), 0.3
    x, grid = np.concatenate([rng.uniform(*CROWDED, 40), [0.5, 2.0, 3.0, 9.0, 10.0, 11.5]]), np.linspace(0, 12, 241)

    def truth(x: np.ndarray) -> np.ndarray:
        return 0.3 * (x - 6) + 1.6 * np.cos(0.75 * (x - 6)) - 0.6

    y, curves = truth(x) + rng.normal(0, noise, len(x)), {"true function": truth(grid)}
    learnt = GaussianProcess(kernel="linear+rbf").fit(x[:, None], y).hyperparameters_
    fits = {"not overfitted": (4, 1), "slightly overfitted": (0.7, 1), "strongly overfitted": (0.1, 0.15)}
    for name, (factor, length) in fits.items():
        changed = {"noise": learnt["noise"] * factor**2, "length_scales": learnt["length_scales"] * length}
        process = GaussianProcess(kernel="linear+rbf", hyperparameters=learnt | changed).fit(x[:, None], y)
        curves[name] = np.asarray(process.predict(grid[:, None]))
    return pd.DataFrame({"x": x, "y": y}), pd.DataFrame({"x": grid} | curves).melt(
        "x", var_name="curve", value_name="y"
    )
