"""What a saved or imported model knows of a study's rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.models.anchors import Anchors
from nearfield.models.features import Feature, FeatureSpace
from nearfield.models.start import KnownQuantity
from nearfield.notices import warn
from nearfield.tables import convert, split_header

# In standard deviations of the starting model's own rows. A row this near to one of them is one that it has seen.
REACH = 0.1
TRIAL_VALUES = 21


@dataclass(frozen=True, eq=False)
class Translation:
    """Turns a study's features into another model's: X·`weights` + `offsets`, where a gap stays a gap.

    `levels` gives, for each column of a category, the other model's code for each of the study's.
    """

    weights: np.ndarray
    offsets: np.ndarray
    fractions: list[int]
    levels: dict[str, list[int]]

    @classmethod
    def between(cls, given: FeatureSpace, wanted: FeatureSpace, fold: np.ndarray | None) -> Self:
        """Match the features by name. `fold` turns the parts of one mixture into those of the other."""
        weights, offsets = np.zeros((len(given.names), len(wanted.names))), np.full(len(wanted.names), np.nan)
        levels, fractions = {}, [] if fold is None else wanted.columns("fraction")
        if fold is not None:
            weights[np.ix_(given.columns("fraction"), fractions)], offsets[fractions] = fold, 0
        positions = {_key(feature): position for position, feature in enumerate(given.features)}
        for column, feature in enumerate(wanted.features):
            if column in fractions or (position := positions.get(_key(feature))) is None:
                continue
            own = given.features[position]
            zero, one = convert([0.0, 1.0], _unit(own), _unit(feature)) if _unit(own) and _unit(feature) else (0, 1)
            weights[position, column], offsets[column] = one - zero, zero
            if feature.kind == "category":
                codes = {level.casefold(): code for code, level in enumerate(feature.levels)}
                levels[str(column)] = [codes.get(level.casefold(), -1) for level in own.levels]
        return cls(weights, offsets, fractions, levels)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        translated = np.nan_to_num(X) @ self.weights + self.offsets
        translated[np.isnan(X) @ (self.weights != 0)] = np.nan
        translated[:, self.fractions] /= np.maximum(translated[:, self.fractions].sum(axis=1, keepdims=True), 1e-300)
        for column, codes in self.levels.items():
            own = translated[:, int(column)]
            own[own >= 0] = np.take(codes, own[own >= 0].astype(int))
        return translated


@dataclass(frozen=True, eq=False)
class ModelKnowledge:
    """A model's prediction times `factor`. Each quantity holds the `lacking` features at its row of `trials`.

    At a row that the model was fitted on, `corrections` turn its prediction into the one made without that row, so
    that its memory does not pass for skill. They lie among the translated rows, divided by `spreads`.
    """

    predictor: Predictor
    translation: Translation
    factor: float
    lacking: list[int]
    trials: np.ndarray
    spreads: np.ndarray
    corrections: Anchors
    quantities: list[KnownQuantity]

    @classmethod
    def of(cls, model: Model, data: Dataset, fold: np.ndarray | None = None) -> Self:
        if type(model.space) is not type(data.space):
            raise InputError(f"`start_from` is a model of {model.domain}. Give one of this study's own kind.")
        translation = Translation.between(data.space, model.space, fold)
        lacking, trials = _trials(model, np.isnan(translation.offsets))
        factor = 1 / np.log(10) if model.target.transform == "ln" else 1.0
        corrections = _corrections(model, translation(data.X))
        knowledge = cls(model.predictor, translation, float(factor), lacking, trials, *corrections, [])
        spreads = np.nanstd(knowledge.values(data.X, np.arange(len(trials))), axis=0)
        log = model.target.transform in ("ln", "log10")
        return replace(knowledge, quantities=[KnownQuantity(model.target.name, log, x) for x in spreads.tolist()])

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def values(self, X: np.ndarray, which: np.ndarray) -> np.ndarray:
        X, columns = self.translation(X), []
        correction = self.corrections.at(np.nan_to_num(X / self.spreads))[:, 0]
        for trial in self.trials[which]:
            X[:, self.lacking] = trial
            columns.append(self.factor * (self.predictor.predict(X) + correction))
        return np.column_stack(columns)


def _trials(model: Model, unmatched: np.ndarray) -> tuple[list[int], np.ndarray]:
    """A table measured at one temperature has no column for it, so one lacking number is tried across its range."""
    ranges = model.applicability
    lacking = np.flatnonzero(unmatched & ~ranges.gaps_allowed).tolist()
    if not lacking:
        return [], np.empty((1, 0))
    names = ", ".join(f'"{model.space.names[column]}"' for column in lacking)
    if len(lacking) > 1 or model.space.features[lacking[0]].kind != "number":
        raise InputError(f"The model in `start_from` needs {names}. Make them features of this study, so named.")
    warn(f"The model in `start_from` takes {names}, which is no feature of this study. It is held at one value.")
    ends = np.tile(np.nan_to_num(ranges.high), (2, 1))
    ends[0, lacking] = ranges.low[lacking]
    low, high = model.space.from_shown(ends)[:, lacking]
    return lacking, np.linspace(low, high, TRIAL_VALUES)


def _corrections(model: Model, X: np.ndarray) -> tuple[np.ndarray, Anchors]:
    if model.evidence is None:
        return np.ones(X.shape[1]), Anchors(X[:0], np.empty((0, 1)), np.zeros(1), REACH)
    own = model.evidence.data.X
    spreads = np.ma.masked_invalid(own).std(axis=0).filled(0)
    if fractions := model.space.columns("fraction"):
        spreads[fractions] = spreads[fractions].max()
    # A feature that the study lacks tells no rows apart.
    spreads[(spreads == 0) | np.isnan(X).all(axis=0)] = np.inf
    memory = (model.evidence.held_out - model.predictor.predict(own))[:, None]
    points = np.nan_to_num(X / spreads)
    at_rows = Anchors(np.nan_to_num(own / spreads), memory, np.zeros(1), REACH).at(points)
    seen = at_rows[:, 0] != 0
    return spreads, Anchors(points[seen], at_rows[seen], np.zeros(1), REACH)


def _key(feature: Feature) -> tuple[str, bool]:
    return split_header(feature.name)[0].casefold(), feature.kind == "category"


def _unit(feature: Feature) -> str:
    return feature.unit or split_header(feature.name)[1] or ""
