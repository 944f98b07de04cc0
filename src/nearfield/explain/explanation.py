"""Everything that explains a model: Shapley values, traces, partial dependence and rankings."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from nearfield.explain import rankings
from nearfield.explain.dependence import dependence, histograms
from nearfield.explain.effects import Effects
from nearfield.explain.effort import THOROUGH, Effort
from nearfield.explain.interactions import strongest_partners
from nearfield.explain.refits import Extrapolation
from nearfield.explain.samples import mean_row, random_rows, representative
from nearfield.explain.shapley import Shapley, rough_importance, shapley_values
from nearfield.model.dataset import Dataset
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.model.reader import Rows
from nearfield.models.features import FeatureSpace
from nearfield.parallel import run_tasks, start_task
from nearfield.results import Result

Reference = Literal["table", "mean"]
MOST_TABLE_ROWS = 5000
CORRELATION = "Spearman"


@dataclass(frozen=True)
class Subjects:
    """The rows to explain, with their numbers and labels in the user's file, out of `total` rows.

    They are `own` if they come from the table that the model was fitted on.
    """

    rows: Rows
    numbers: np.ndarray
    labels: np.ndarray
    total: int
    own: bool = False

    @classmethod
    def sample(cls, data: Dataset, count: int, including: int | None = None) -> Self:
        """Return the rows that best stand for the data."""
        chosen = representative(data.space, data.X, count)
        sample = data.take(chosen if including is None else np.union1d(chosen, [including]))
        return cls(Rows(sample.X), sample.rows, sample.labels, len(data), own=True)


@dataclass(frozen=True)
class Choices:
    """`row` is the position of the subject for the waterfall and the traces, in place of the defaults."""

    reference: Reference = "table"
    row: int | None = None
    untied: bool = False
    seed: int = 0
    effort: Effort = THOROUGH


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """The results, all on the modelled scale.

    `X` holds the subjects with their gaps filled, and `traced` the effect of each feature alone.
    `importance` has a column for the model's mean absolute Shapley values, and one for each ranking beside it.
    `refitted` has the same for the model as refitted on each fold. `details` are the material's own.
    """

    model: Model
    subjects: Subjects
    choices: Choices
    X: np.ndarray
    background_rows: int
    shapley: Shapley
    objections: np.ndarray
    importance: pd.DataFrame
    refitted: pd.DataFrame
    partners: pd.DataFrame
    traced: Effects
    dependence: pd.DataFrame
    histograms: pd.DataFrame
    sentences: list[str] = field(default_factory=list)
    ranking_sentences: list[str] = field(default_factory=list)
    method: str = ""
    extrapolation: Extrapolation | None = None
    details: Any = None

    @property
    def summary(self) -> list[str]:
        return self.sentences

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"ranking": self.ranking, "effects": self.effects, "shap": self.shap}

    @property
    def effects(self) -> pd.DataFrame:
        """Each feature's change over its trace, with its slope and its margin."""
        return self.traced.table

    @property
    def agreement(self) -> pd.DataFrame:
        """The rank correlation between each two columns of `importance`."""
        return rankings.agreement(self.importance)

    @property
    def shap(self) -> pd.DataFrame:
        """A row for each subject: a column per feature, `base_value`, and their sum `output`."""
        return self._by_feature(self.shapley.values).assign(base_value=self.shapley.base, output=self.shapley.output)

    @property
    def standard_errors(self) -> pd.DataFrame:
        """The sampling error of each value in `shap`, which is 0 where it is exact."""
        return self._by_feature(self.shapley.errors)

    @property
    def ranking(self) -> pd.DataFrame:
        """The features by mean absolute Shapley value, with their best and worst ranks among the refits."""
        importance = self.importance.iloc[:, 0]
        table = pd.DataFrame({"rank": np.arange(len(importance)) + 1, "importance": importance})
        if len(self.refitted.columns):
            ranks = rankings.ranks(self.refitted).astype(int)
            table = table.assign(best_rank=ranks.min(axis=1), worst_rank=ranks.max(axis=1))
        return table.reset_index(names="feature")

    def _by_feature(self, values: np.ndarray) -> pd.DataFrame:
        names = [f"input {name}" if name in ("base_value", "output") else name for name in self.model.space.names]
        return pd.DataFrame(values, columns=names)


def explain(
    model: Model, subjects: Subjects, choices: Choices, refits: list[Predictor], others: dict[str, Predictor]
) -> Explanation:
    """Explain a model against its own table, or against the subjects if it has none.

    `refits` are the model as fitted on each fold, and `others` are further models of the same table.
    """
    space, predictor, data = model.space, model.predictor, model.evidence.data if model.evidence else None
    table, effort = usable_rows(predictor, subjects.rows.X if data is None else data.X), choices.effort
    X = _filled(predictor, subjects.rows.X)
    start = None if choices.row is None else (str(subjects.labels[choices.row]), X[[choices.row]])
    traced = Effects.of(model, table, refits, start)
    largest = [space.names.index(name) for name in traced.largest_first["feature"]]
    averaged = sorted(largest[: effort.detailed_features])
    curves = start_task(dependence, predictor.predict, space, table, averaged, choices.untied, effort.averaged_rows)
    prepared, background = predictor.prepare(X), _background(space, table, choices.reference, effort.background_rows)
    shapley = shapley_values(predictor.estimator, space, prepared, predictor.prepare(background), choices.seed, effort)

    own = pd.Series(np.abs(shapley.values).mean(axis=0), space.names, name=model.name)
    own = own.iloc[sorted({*traced.columns, *np.flatnonzero(own)})].sort_values(ascending=False, kind="stable")
    beside = _beside(own, predictor, [*others.values(), *refits], space, X, table, choices)
    importance = pd.concat([own, beside.iloc[:, : len(others)].set_axis(list(others), axis=1)], axis=1)
    if data is not None:
        importance[CORRELATION] = rankings.spearman(space, data.X, data.y)
    leading = [column for name in own.index if (column := space.names.index(name)) in traced.columns]
    return Explanation(
        model,
        subjects,
        choices,
        X,
        len(background),
        shapley,
        model.objections(subjects.rows, model.estimate(subjects.rows.X)),
        importance,
        beside.iloc[:, len(others) :],
        strongest_partners(space, prepared, shapley.values, sorted(leading[: effort.detailed_features])),
        traced,
        curves(),
        histograms(space, table, averaged),
    )


def _beside(
    own: pd.Series,
    predictor: Predictor,
    others: list[Predictor],
    space: FeatureSpace,
    X: np.ndarray,
    table: np.ndarray,
    choices: Choices,
) -> pd.DataFrame:
    """Return the importances in `others`, fit to stand beside the model's `own`, which rest on more rows.

    Each is `own` plus its difference from the model's on the same few rows. Otherwise the choice of rows alone could
    put a blend below all of its members.
    """
    if not others:
        return pd.DataFrame(index=own.index)
    rough = importances(space, [predictor, *others], X, table, choices.reference, choices.effort).loc[own.index]
    return rough.iloc[:, 1:].add(own - rough[0], axis=0).clip(lower=0)


def usable_rows(predictor: Predictor, X: np.ndarray) -> np.ndarray:
    """Return as many rows of a table as percentiles and averages need, with their gaps filled."""
    return _filled(predictor, X[random_rows(len(X), MOST_TABLE_ROWS)])


def _filled(predictor: Predictor, X: np.ndarray) -> np.ndarray:
    """Return the rows with their gaps filled once, so that moving one feature does not refill another."""
    return np.where(np.isnan(X), predictor.prepare(X), X)


def importances(
    space: FeatureSpace,
    predictors: list[Predictor],
    X: np.ndarray,
    table: np.ndarray,
    reference: Reference,
    effort: Effort = THOROUGH,
) -> pd.DataFrame:
    """Return a column of rough importances for each predictor, all on the same rows of X and of `table`."""
    rows = X[representative(space, X, effort.rough_rows(X.shape[1]))]
    background = _background(space, table, reference, effort.rough_background_rows)
    tasks = [(x.estimator, space, x.prepare(rows), x.prepare(background)) for x in predictors]
    return pd.DataFrame(dict(enumerate(run_tasks(rough_importance, tasks))), index=space.names)


def _background(space: FeatureSpace, table: np.ndarray, reference: Reference, rows: int) -> np.ndarray:
    return mean_row(space, table) if reference == "mean" else table[representative(space, table, rows)]
