"""Everything that explains a model: Shapley values, traces, partial dependence and rankings."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.explain import rankings
from nearfield.explain.dependence import dependence, histograms
from nearfield.explain.interactions import strongest_partners
from nearfield.explain.refits import Extrapolation
from nearfield.explain.samples import mean_row, median_row, random_rows, representative, varying
from nearfield.explain.shapley import Shapley, rough_importance, shapley_values
from nearfield.explain.traces import LEVEL, Traces, jackknife
from nearfield.model.dataset import Dataset
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.model.reader import Rows
from nearfield.models.features import FeatureSpace
from nearfield.parallel import run_tasks
from nearfield.results import Result

Reference = Literal["table", "mean"]
BACKGROUND_ROWS = 32
MOST_TABLE_ROWS = 5000
# Rankings of refits and of other models need less: this many values, against this many background rows.
ROUGH_VALUES, ROUGH_BACKGROUND_ROWS = 1600, 8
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


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """The results, all on the modelled scale.

    `X` holds the subjects with their gaps filled, and `columns` the features that the model uses and that vary.
    `importance` has a column for the model's mean absolute Shapley values, and one for each ranking beside it.
    `refitted` has the same for the model as refitted on each fold. `details` are the material's own.
    """

    model: Model
    subjects: Subjects
    choices: Choices
    X: np.ndarray
    columns: list[int]
    background_rows: int
    shapley: Shapley
    objections: np.ndarray
    importance: pd.DataFrame
    refitted: pd.DataFrame
    partners: pd.DataFrame
    centre: np.ndarray
    traces: pd.DataFrame
    effects: pd.DataFrame
    dependence: pd.DataFrame
    histograms: pd.DataFrame
    sentences: list[str] = field(default_factory=list)
    extrapolation: Extrapolation | None = None
    details: Any = None

    @property
    def summary(self) -> list[str]:
        return self.sentences

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"ranking": self.ranking, "effects": self.effects, "shap": self.shap}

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
    table = usable_rows(predictor, subjects.rows.X if data is None else data.X)
    columns = sorted({*varying(predictor.prepare(table))} & {*varying(space.shown(table))})
    if not columns:
        raise InputError("Every row is the same to this model, so there is nothing to compare. Give different rows.")
    X, background = _filled(predictor, subjects.rows.X), _background(space, table, choices.reference, BACKGROUND_ROWS)
    prepared = predictor.prepare(X)
    shapley = shapley_values(predictor.estimator, space, prepared, predictor.prepare(background), choices.seed)

    own = pd.Series(np.abs(shapley.values).mean(axis=0), space.names, name=model.name)
    own = own.iloc[sorted({*columns, *np.flatnonzero(own)})].sort_values(ascending=False, kind="stable")
    rough = importances(space, [*others.values(), *refits], X, table, choices.reference).loc[own.index]
    importance = pd.concat([own, rough.iloc[:, : len(others)].set_axis(list(others), axis=1)], axis=1)
    if data is not None:
        importance[CORRELATION] = rankings.spearman(space, data.X, data.y)
    centre = median_row(space, table) if choices.row is None else X[[choices.row]]
    return Explanation(
        model,
        subjects,
        choices,
        X,
        columns,
        len(background),
        shapley,
        model.objections(subjects.rows, model.estimate(subjects.rows.X)),
        importance,
        rough.iloc[:, len(others) :],
        strongest_partners(space, prepared, shapley.values, columns),
        centre,
        *_traces(model, Traces.of(space, centre, table, columns), refits),
        dependence(predictor.predict, space, table, columns, choices.untied),
        histograms(space, table, columns),
    )


def usable_rows(predictor: Predictor, X: np.ndarray) -> np.ndarray:
    """Return as many rows of a table as percentiles and averages need, with their gaps filled."""
    return _filled(predictor, X[random_rows(len(X), MOST_TABLE_ROWS)])


def _filled(predictor: Predictor, X: np.ndarray) -> np.ndarray:
    """Return the rows with their gaps filled once, so that moving one feature does not refill another."""
    return np.where(np.isnan(X), predictor.prepare(X), X)


def importances(
    space: FeatureSpace, predictors: list[Predictor], X: np.ndarray, table: np.ndarray, reference: Reference
) -> pd.DataFrame:
    """Return a column of rough importances for each predictor, all on the same rows of X and of `table`."""
    rows = X[representative(space, X, int(np.clip(ROUGH_VALUES // X.shape[1], 20, 150)))]
    background = _background(space, table, reference, ROUGH_BACKGROUND_ROWS)
    tasks = [(x.estimator, space, x.prepare(rows), x.prepare(background)) for x in predictors]
    return pd.DataFrame(dict(enumerate(run_tasks(rough_importance, tasks))), index=space.names)


def _background(space: FeatureSpace, table: np.ndarray, reference: Reference, rows: int) -> np.ndarray:
    return mean_row(space, table) if reference == "mean" else table[representative(space, table, rows)]


def _traces(model: Model, traces: Traces, refits: list[Predictor]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the points with both kinds of band, and the effects."""
    estimate, X = model.estimate(traces.X), np.vstack([traces.centre, traces.X])
    try:
        lower, upper = model.interval(traces.X, estimate, LEVEL, "mean")
    except InputError:  # too few rows for this level
        lower = upper = np.full(len(traces.X), np.nan)
    refitted = np.array([refit.predict(X) for refit in refits]).reshape(len(refits), len(X))
    changes = refitted[:, 1:] - refitted[:, :1]
    points = {
        "column": traces.columns,
        "value": traces.values,
        "output": estimate.centre,
        "mean_lower": lower,
        "mean_upper": upper,
        "change_margin": jackknife(changes),
        "in_domain": model.objections(Rows(traces.X), estimate) == "",
    }
    return pd.DataFrame(points), traces.effects(estimate.centre, changes)
