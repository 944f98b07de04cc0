"""A finished model: what it reads, what it predicts, how far it can be trusted, and where."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.model.own_source import OffsetEstimator, OwnSources
from nearfield.model.predictor import Predictor
from nearfield.model.reader import Reader, Rows, text_codes
from nearfield.model.target import Target
from nearfield.models.features import FeatureSpace
from nearfield.parallel import run_tasks
from nearfield.tables.table import quoted
from nearfield.validation.applicability import Applicability
from nearfield.validation.intervals import Claim, Uncertainty, central_interval
from nearfield.validation.neighbours import Neighbours

ROWS_PER_BATCH = 20_000
SIMULATED = "This model was fitted on simulated data. It says nothing about real materials."


@dataclass(frozen=True)
class Evidence:
    """What a fitted model rests on.

    `held_out` and `held_out_distance` belong to each row of `data` as predicted without its own group.
    `noise` is the pooled standard deviation of replicates, or NaN where it has no degrees of freedom.
    """

    data: Dataset
    neighbours: Neighbours
    groups: np.ndarray
    by_source: bool
    held_out: np.ndarray
    held_out_distance: np.ndarray
    noise: float
    noise_freedom: int
    beats_constant: bool
    own_sources: OwnSources | None = None


@dataclass(frozen=True)
class Estimate:
    """Predictions on the modelled scale, each with its distance from data and the position of the nearest row."""

    centre: np.ndarray
    distance: np.ndarray
    nearest: np.ndarray


@dataclass(frozen=True)
class Model:
    """A model fitted here has `evidence`; a published one has none, and may have no `uncertainty` either.

    Nothing is predicted below `lowest`, on the modelled scale. With a `source`, the predictions are for that one.
    """

    name: str
    domain: str
    reader: Reader
    target: Target
    predictor: Predictor
    applicability: Applicability
    uncertainty: Uncertainty | None = None
    evidence: Evidence | None = None
    simulated: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    lowest: float = -np.inf
    source: str | None = None

    def __repr__(self) -> str:
        data = ", on simulated data" if self.simulated else ""
        return f"<nearfield model of {self.target.title}: {self.name}{data}>"

    @property
    def space(self) -> FeatureSpace:
        return self.reader.space

    @property
    def cautions(self) -> list[str]:
        """Return what anybody who uses this model's numbers must be told."""
        cautions = [SIMULATED] if self.simulated else []
        if self.evidence and not self.evidence.beats_constant:
            cautions.append("This model predicts no better than the mean of its table.")
        if self.evidence and not self.evidence.by_source and self.source is None:
            cautions.append(
                "The intervals know nothing of other laboratories: the table named too few sources, or none."
            )
        if self.uncertainty is None:
            cautions.append("This model states no uncertainty, so it gives point values only.")
        return cautions

    def for_source(self, name: str) -> Self:
        """Return the model for one source of its table, with that source's offset and its own intervals."""
        evidence = self.evidence
        if evidence is None or not (names := evidence.data.source_names):
            raise InputError(
                f"The model of {self.target.title} knows no source by name. Leave out `source`, or fit it again on a "
                "table with a column of sources."
            )
        *codes, wanted = text_codes(np.array([*names, str(name)]))
        if wanted not in codes:
            raise InputError(f'`source`: the model\'s table has no source "{name}". It has {quoted(names)}.')
        source, own = codes.index(wanted), evidence.own_sources
        if own is None:
            if len(names) > 1:
                raise InputError("The sources have too few rows each to show their offsets. Leave out `source`.")
            return replace(self, source=names[source])
        estimator = OffsetEstimator(self.predictor.estimator, float(own.offsets[source]))
        return replace(
            self,
            predictor=replace(self.predictor, estimator=estimator),
            uncertainty=own.intervals_of(source),
            evidence=replace(evidence, held_out=own.held_out, held_out_distance=own.distance),
            source=names[source],
        )

    def estimate(self, X: np.ndarray) -> Estimate:
        centre = np.maximum(self.predictor.predict(X), self.lowest)
        if self.evidence is None:
            return Estimate(centre, np.zeros(len(X)), np.full(len(X), -1))
        return Estimate(centre, *self.evidence.neighbours.query(X))

    def interval(self, X: np.ndarray, estimate: Estimate, level: float, claim: Claim = "measurement") -> np.ndarray:
        """Return the lower and upper ends of the central interval, as two rows, on the modelled scale."""
        if not 0 < level < 1:
            raise InputError(f"A level of {level:g} is not between 0 and 1. For 90%, give 0.9.")
        if self.uncertainty is None:
            return np.full((2, len(X)), np.nan)
        ends = central_interval(self.uncertainty, X, estimate.centre, estimate.distance, level, claim)
        return np.maximum(ends, self.lowest)

    def objections(self, rows: Rows, estimate: Estimate) -> np.ndarray:
        """Return why each row is outside the domain, or an empty string."""
        found = self.applicability.objections(rows.X, estimate.distance)
        return found if rows.outside is None else np.where(rows.outside != "", rows.outside, found)

    def predict(self, rows: Rows, level: float = 0.9) -> pd.DataFrame:
        """Return predictions in the target's own unit, with intervals for one new measurement."""
        if len(rows.X) <= ROWS_PER_BATCH:
            return self._predict(rows, level)
        starts = range(0, len(rows.X), ROWS_PER_BATCH)
        batches = [(rows.take(slice(start, start + ROWS_PER_BATCH)), level) for start in starts]
        return pd.concat(run_tasks(self._predict, batches, "Predicting"), ignore_index=True)

    def _predict(self, rows: Rows, level: float) -> pd.DataFrame:
        estimate = self.estimate(rows.X)
        lower, upper = self.target.natural(self.interval(rows.X, estimate, level))
        objections = self.objections(rows, estimate)
        notes = [objections, self._filled(rows.X), *([] if rows.changed is None else [rows.changed])]
        return pd.DataFrame(
            {
                "predicted": self.target.natural(estimate.centre),
                "lower": lower,
                "upper": upper,
                "in_domain": objections == "",
                **self._nearest(estimate.nearest),
                "note": ["; ".join(filter(None, texts)) for texts in zip(*notes, strict=True)],
            }
        )

    def _nearest(self, positions: np.ndarray) -> dict[str, Any]:
        """Return the closest measured rows: their numbers, their names as in "G17 (lab B)", and their values."""
        if self.evidence is None:
            return {"nearest_row": np.nan, "nearest_name": "", "nearest_value": np.nan}
        data = self.evidence.data
        sources = np.array([*(f" ({name})" for name in data.source_names), ""], dtype=object)
        bounds = np.array(["", ", a lower bound", ", an upper bound"], dtype=object)
        names = data.labels[positions].astype(object)
        if data.sources is not None and data.source_names:
            names += sources[data.sources[positions]]
        values = self.target.natural(data.y[positions])
        return {
            "nearest_row": data.rows[positions],
            "nearest_name": names + bounds[data.censoring[positions]],
            "nearest_value": values.round() if self.target.transform == "logit" else values,
        }

    def _filled(self, X: np.ndarray) -> np.ndarray:
        notes = np.full(len(X), "", dtype=object)
        gaps = np.isnan(X)
        gaps[:, self.space.columns("category")] = False
        gappy = np.flatnonzero(gaps.any(axis=1))
        if len(gappy):
            for row, filled in zip(gappy, self.predictor.prepare(X[gappy]), strict=True):
                cells = [
                    self.space.names[column] + ("" if np.isnan(filled[column]) else f" = {filled[column]:.3g}")
                    for column in np.flatnonzero(gaps[row])
                ]
                notes[row] = "filled " + ", ".join(cells)
        return notes
