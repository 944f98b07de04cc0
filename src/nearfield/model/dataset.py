"""The rows that a study models, and the log of what curation did to them."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
import pandas as pd

from nearfield.model.reader import Reader
from nearfield.model.target import Target
from nearfield.models.features import FeatureSpace

Action = Literal["dropped", "flagged", "changed", "left out", "skipped"]


@dataclass(frozen=True)
class Note:
    row: int
    label: str
    action: Action
    reason: str
    remedy: str = ""


class ColumnUse(NamedTuple):
    """What a column of the user's table is taken for, why, and the setting that would change that."""

    column: str
    role: str
    unit: str = ""
    reason: str = ""
    remedy: str = ""


@dataclass(frozen=True)
class Dataset:
    """One entry per row in each array.

    `y` is on the modelled scale. `rows` are the row numbers in the user's file. `sources` are codes, or None where
    the table names none, and index the `source_names`. Rows with one code in `replicates` are repeats of one
    experiment, and those with one code in `samples` bear one sample's name. `notes`, `warnings`, `columns` and a
    material's `details` are for the report, and are not saved with the model.
    """

    reader: Reader
    target: Target
    X: np.ndarray
    y: np.ndarray
    censoring: np.ndarray
    rows: np.ndarray
    labels: np.ndarray
    replicates: np.ndarray
    sources: np.ndarray | None = None
    source_column: str | None = None
    notes: list[Note] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    details: Any = None
    source_names: list[str] = field(default_factory=list)
    samples: np.ndarray | None = None
    columns: list[ColumnUse] = field(default_factory=list)
    unscored: "Dataset | None" = None
    """Rows whose target was worked out, not measured. Models are fitted on them too, and never scored on them."""

    def __len__(self) -> int:
        return len(self.y)

    @property
    def space(self) -> FeatureSpace:
        return self.reader.space

    def take(self, rows: np.ndarray) -> Self:
        """Return some rows, by mask or by position."""
        arrays = {name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)

    def noting(self, action: Action, reasons: np.ndarray, remedy: str = "") -> Self:
        """Log `action` for each row whose reason is not empty. Rows that are `dropped` leave the data."""
        noted = reasons != ""
        notes = [
            Note(int(self.rows[i]), str(self.labels[i]), action, str(reasons[i]), remedy) for i in np.flatnonzero(noted)
        ]
        data = replace(self, notes=self.notes + notes)
        return data.take(~noted) if action == "dropped" else data

    def warning(self, text: str) -> Self:
        return replace(self, warnings=[*self.warnings, text])

    def log(self) -> pd.DataFrame:
        """Return the notes as a table, with the skipped rows last."""
        ordered = sorted(self.notes, key=lambda note: (get_args(Action).index(note.action), note.row))
        return pd.DataFrame(map(vars, ordered), columns=["row", "label", "action", "reason", "remedy"])

    def without_report(self) -> Self:
        """Return only what a model uses."""
        return replace(self, notes=[], warnings=[], details=None, columns=[])
