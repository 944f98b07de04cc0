"""Gaussian process regression: the glass paper's, and one that knows of sources, bounds and misprints."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfield.models.covariance import INTERCEPT_VARIANCE, Covariance, KernelRows, cholesky, invert
from nearfield.models.fitting import MOST_MATRIX_SAMPLES, Folds
from nearfield.models.inducing import inducing_rows, inducing_weights, source_blocks
from nearfield.models.kernels import Expansion, KernelSum
from nearfield.models.likelihood import LEARNING_ROWS, LEAST_VARIANCE, CovarianceSearch, Search, learning_blocks
from nearfield.models.reliability import PASSES, StandIns, learn_robustly
from nearfield.models.scaling import column_scales, spread, tamed

KERNELS = {"linear+matern": "matern52", "linear+rbf": "rbf"}
# Up to this many rows the mean is exact. Past it, some of the rows are inducing points.
MOST_CENTRES = 1250
# Rows are learnt from in blocks. Blocks of 800 take 1.7 times as long, for 0.4% less error on SciGlass.
BLOCK_ROWS, LARGE_TABLE_BLOCK_ROWS = 500, 400
# The search of the paper's process ends once a step adds less than this to the log likelihood.
LEAST_GAIN = 0.03
# How far, as a logarithm, a column's length scale is expected to lie from the others'. The parts of a mixture are on
# one scale already, whereas any other column may well be irrelevant.
MIXTURE_TIE, OTHER_TIE = 0.25, 0.7
# The first guess of the noise, as a share of the table's variance.
USUAL_NOISE = 0.1
# One laboratory's matrix is precise, and shows which parts matter. In a compilation the same freedom would blame a
# laboratory's offset on a part that only it used.
MATRIX_TIE, MATRIX_NOISE = 1.0, 0.04


class GaussianProcess(RegressorMixin, BaseEstimator):
    """A linear trend plus a smooth function, with one length scale per column.

    `kernel="linear+rbf"` is the glass paper's: standardised columns, Gaussian noise, maximum likelihood; it reads no
    `sources`, `censoring` or `kinds`. The default ties its length scales together, gives each source its own
    deviation, keeps censored rows as bounds and has Student-t noise.

    `noise` fixes the noise's standard deviation, in the target's unit. `hyperparameters` fixes all the fields of
    `Covariance`, which refer to the scaled columns and target, as `hyperparameters_` does.
    """

    def __init__(
        self,
        kernel: str = "linear+matern",
        noise: float | None = None,
        hyperparameters: dict[str, Any] | None = None,
        random_state: int = 0,
    ) -> None:
        self.kernel = kernel
        self.noise = noise
        self.hyperparameters = hyperparameters
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
        kinds: np.ndarray | None = None,
    ) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=float)
        if self.kernel not in KERNELS:
            raise ValueError(f"kernel must be one of {list(KERNELS)}, not {self.kernel!r}")
        robust = self.kernel == "linear+matern"
        if not robust:
            sources = censoring = kinds = None
        self.x_mean_, self.x_scale_ = X.mean(axis=0), column_scales(X, kinds)
        usual = tamed(y) if robust else y
        self.y_mean_, self.y_scale_ = float(usual.mean()), float(spread(usual))
        # A wild value starts out distrusted, or it would set the noise level that it is then judged by.
        distrust = ((y - usual) / self.y_scale_) ** 2
        sides = np.zeros(len(y)) if censoring is None else np.asarray(censoring)
        self._facts = _source_codes(sources, X, kinds), distrust, sides
        rows = self._scaled_rows(X, y)
        rng = np.random.default_rng(self.random_state)
        blocks = source_blocks(rows.sources, _block_size(len(y), robust), rng)
        if robust:
            covariance, rows = learn_robustly(self._search(rows, *_prior(X, sources, kinds)), rows, sides, blocks)
        else:
            improve = self._search(rows, None, USUAL_NOISE)
            covariance = improve([rows.take(x) for x in learning_blocks(blocks)], LEAST_GAIN)
        self.hyperparameters_ = {name: value for name, value in vars(covariance).items() if name != "kernel"}
        self.noise_ = self.y_scale_ * covariance.noise**0.5
        self._condition(covariance, rows, blocks, rng)
        return self

    def _scaled_rows(self, X: np.ndarray, y: np.ndarray) -> KernelRows:
        (sources, distrust, _), ones = self._facts, np.ones(len(y))
        scaled_X, scaled_y = (X - self.x_mean_) / self.x_scale_, (y - self.y_mean_) / self.y_scale_
        return KernelRows(scaled_X, scaled_y, sources, ones, ones, distrust)

    def _search(self, rows: KernelRows, ties: np.ndarray | None, noise: float) -> Search:
        """Return what gives the covariance after a further search on some blocks of the rows."""
        if self.hyperparameters is not None:
            fixed = Covariance(KERNELS[self.kernel], **self.hyperparameters)
            return lambda blocks, least_gain: fixed
        size = float(rows.X.var(axis=0).sum()) or 1.0
        variances = {"smooth": 0.5, "linear": 0.5 / size, "noise": noise}
        if len(np.unique(rows.sources)) < len(rows.y):
            variances |= {"source_offset": noise / 2, "source_smooth": noise / 2}
        free = list(variances)
        if self.noise is not None:
            variances["noise"] = max((self.noise / self.y_scale_) ** 2, LEAST_VARIANCE)
            free.remove("noise")
        elif ties is None and len(rows.y) > 10 * rows.X.shape[1]:
            # With no prior, the guess only starts the search. On a noisy table this spares it a step or two.
            # A lower start than the usual one would end at a likelier fit that follows the noise.
            misses = rows.y - rows.X @ np.linalg.lstsq(rows.X, rows.y)[0]
            variances["noise"] = max(misses.var() / 2, variances["noise"])
        guess = Covariance(KERNELS[self.kernel], np.full(rows.X.shape[1], 1.5 * size**0.5), **variances)
        return CovarianceSearch(guess, free, ties).improve

    def _condition(
        self, covariance: Covariance, rows: KernelRows, blocks: list[np.ndarray], rng: np.random.Generator
    ) -> None:
        if len(rows.y) <= MOST_CENTRES:
            near = covariance.near(rows.X, rows.X)
            precision = invert(covariance.measured(rows, near))
            unshared = precision[rows.pairs] @ covariance.deviation(rows, near)
            unshared += np.diag(precision) @ covariance.row_noise(rows)
            self.weights_, freedom = precision @ rows.y, len(rows.y) - unshared
            centres = rows
        else:
            centres = rows.take(inducing_rows(covariance, rows.X, rng))
            self.weights_, freedom = inducing_weights(covariance, centres.X, rows, blocks)
        self.effective_parameters_, self.intercept_variance_ = float(freedom), INTERCEPT_VARIANCE
        self.centres_, self.sources_ = centres.X, centres.sources
        self.noise_factors_, self.source_factors_ = centres.noise_factors, centres.source_factors

    def predict(self, X: np.ndarray, return_std: bool = False) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """Return the mean, and with `return_std` the standard deviation of that mean.

        It includes neither a measurement's noise nor its source's deviation. Past `MOST_CENTRES` rows it counts the
        inducing rows only, and so errs on the wide side.
        """
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        mean = self.kernel_expansion().predict(X)
        return (mean, self._std_of_mean(X)) if return_std else mean

    def _std_of_mean(self, X: np.ndarray) -> np.ndarray:
        covariance = self._covariance()
        root = cholesky(self._centres_covariance())
        variances = []
        for chunk in np.array_split((X - self.x_mean_) / self.x_scale_, len(X) // 2000 + 1):
            explained = solve_triangular(root, covariance.shared(chunk, self.centres_).T, lower=True)
            prior = INTERCEPT_VARIANCE + covariance.smooth + covariance.linear * (chunk**2).sum(axis=1)
            variances.append(prior - (explained**2).sum(axis=0))
        return self.y_scale_ * np.sqrt(np.maximum(np.concatenate(variances), 0))

    def predict_held_out(self, X: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray | None:
        """Predict each fold of the training rows from the others, at the hyperparameters learnt from all.

        How far to trust each row and source is learnt anew. Otherwise those that disagree with a fold would already
        be discounted when it is predicted, which flatters most where laboratories disagree most.
        """
        if not hasattr(self, "_facts") or max(len(train) for train, _ in folds) > MOST_CENTRES:
            return None
        rows, sides, covariance = self._scaled_rows(X, y), self._facts[2], self._covariance()
        predicted = np.zeros(len(y))
        for train, test in folds:
            known = StandIns(rows.take(train), sides[train])
            if self.kernel == "linear+matern":
                known.refine(covariance, PASSES)
            weights = cho_solve((cholesky(covariance.measured(known.rows)), True), known.rows.y)
            predicted[test] = covariance.shared(rows.X[test], known.rows.X) @ weights
        return self.y_mean_ + self.y_scale_ * predicted

    def kernel_expansion(self) -> Expansion:
        """Return the mean as an explicit function of the input columns."""
        covariance, weights = self._covariance(), self.y_scale_ * self.weights_
        slopes = covariance.linear * weights @ self.centres_ / self.x_scale_
        smooth = KernelSum(
            covariance.kernel,
            self.x_mean_ + self.centres_ * self.x_scale_,
            covariance.length_scales * self.x_scale_,
            covariance.smooth * weights,
        )
        intercept = self.y_mean_ + self.intercept_variance_ * weights.sum() - slopes @ self.x_mean_
        return Expansion(intercept, slopes, [smooth])

    def _covariance(self) -> Covariance:
        return Covariance(KERNELS[self.kernel], **self.hyperparameters_)

    def _centres_covariance(self) -> np.ndarray:
        zeros = np.zeros(len(self.centres_))
        centres = KernelRows(self.centres_, zeros, self.sources_, self.noise_factors_, self.source_factors_, zeros)
        return self._covariance().measured(centres)


def _source_codes(sources: np.ndarray | None, X: np.ndarray, kinds: np.ndarray | None) -> np.ndarray:
    """Return a code for each set of rows that err together.

    With no sources to compare, these are the rows of one mixture, or else identical rows. A glass tested at twenty
    temperatures, in a regime that no column records, is then one odd glass and not twenty rows that agree.
    """
    if sources is not None and len(np.unique(sources)) > 1:
        return np.unique(sources, return_inverse=True)[1]
    if kinds is None:
        return np.arange(len(X))
    parts = np.asarray(kinds) == "fraction"
    codes = np.unique(X[:, parts] if parts.any() else X, axis=0, return_inverse=True)[1].ravel()
    return codes if codes.any() else np.arange(len(X))


def _block_size(count: int, robust: bool) -> int:
    """Return how many rows to learn from together. Their cost is the cube of that, and small blocks lose little."""
    if not robust and count <= MOST_CENTRES:
        return count
    return BLOCK_ROWS if count <= LEARNING_ROWS else LARGE_TABLE_BLOCK_ROWS


def _prior(X: np.ndarray, sources: np.ndarray | None, kinds: np.ndarray | None) -> tuple[np.ndarray, float]:
    """Return the tie of each column's length scale, and the guess of the noise."""
    kinds = np.full(X.shape[1], "number") if kinds is None else np.asarray(kinds)
    parts, one_source = X[:, kinds == "fraction"], sources is None or len(np.unique(sources)) == 1
    if one_source and parts.size and len(np.unique(parts, axis=0)) <= MOST_MATRIX_SAMPLES:
        return np.full(len(kinds), MATRIX_TIE), MATRIX_NOISE
    return np.where(np.isin(kinds, ["fraction", "descriptor"]), MIXTURE_TIE, OTHER_TIE), USUAL_NOISE
