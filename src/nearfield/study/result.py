"""A finished study of one target."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nearfield.model.dataset import Dataset
from nearfield.model.model import Evidence, Model
from nearfield.model.predictor import Predictor
from nearfield.models.fitting import Folds
from nearfield.results import Result
from nearfield.study.account import basis_of, column_table
from nearfield.study.mixture_fits import mixture_tables
from nearfield.study.plan import Plan
from nearfield.study.split import GroupKind, group_table


@dataclass(frozen=True, eq=False, repr=False)
class TargetStudy(Result):
    """The study of one target, be it a number or a yes or no.

    `model` is the chosen one, and `scores` has a row for it and for every model beside it. The folds hold out groups
    of this `kind`, and `fold_predictors` are the chosen model as fitted for each fold.
    """

    settings: Any
    data: Dataset
    model: Model
    evidence: Evidence
    scores: pd.DataFrame
    kind: GroupKind
    fold_predictors: list[Predictor]
    sentences: list[str] = field(default_factory=list, kw_only=True)
    warnings: list[str] = field(default_factory=list, kw_only=True)

    @property
    def summary(self) -> list[str]:
        return self.sentences

    @property
    def values(self) -> dict[str, Any]:
        return {
            "domain": self.model.domain,
            "simulated": self.model.simulated,
            "target": vars(self.data.target),
            "features": self.data.space.names,
            "rows": len(self.data),
            "held_out": self.kind,
            "basis": basis_of(self.data),
            "best_model": self.model.name,
            "beats_constant": self.evidence.beats_constant,
            "noise_floor": self.evidence.noise if self.evidence.noise_freedom else None,
            "scores": self.scores.to_dict("records"),
            "warnings": self.warnings,
        }

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "models": self.scores,
            "curation": self.data.log(),
            "columns": column_table(self.data),
            "groups": group_table(self.data, self.evidence.groups, self.kind),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Study(TargetStudy):
    """The study of a number.

    `fitted` holds every model fitted on all rows, `held_out` every model's predictions on the `folds`, and `bounds`
    the chosen one's 90% intervals. `pass_fail` has the error rates at the study's limit, if it has one. `details` are
    the material's own.
    """

    plan: Plan
    folds: Folds
    fitted: dict[str, Predictor]
    held_out: dict[str, np.ndarray]
    bounds: np.ndarray
    pass_fail: pd.DataFrame | None
    details: Any = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables | self.mixture_tables

    @cached_property
    def mixture_tables(self) -> dict[str, pd.DataFrame]:
        return mixture_tables(self.data, self.fitted)

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        table = self.scores[["model", "weight", "mae", "rmse", "r2", "coverage"]].dropna(axis="columns", how="all")
        scale = self.data.target.transform
        return [table if scale == "none" else table.rename(columns={x: f"{x} ({scale})" for x in ("mae", "rmse")})]
