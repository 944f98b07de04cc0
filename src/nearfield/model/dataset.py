"""The rows that a study models, and the log of what curation did to them."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from nearfield.model.reader import Reader
from nearfield.model.target import Target
from nearfield.models.features import FeatureSpace

Action = Literal["skipped", "dropped", "changed", "flagged"]


@dataclass(frozen=True)
class Note:
    row: int
    label: str
    action: Action
    reason: str


@dataclass(frozen=True)
class Dataset:
    """One entry per row in each array.

    `y` is on the modelled scale. `rows` are the row numbers in the user's file. `sources` are codes, or None where
    the table names none. Rows with one code in `replicates` are repeats of one experiment. `notes`, `warnings` and
    a material's `details` are for the report, and are not saved with the model.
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

    def __len__(self) -> int:
        return len(self.y)

    @property
    def space(self) -> FeatureSpace:
        return self.reader.space

    def take(self, rows: np.ndarray) -> Self:
        """Return some rows, by mask or by position."""
        arrays = {name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)

    def noting(self, action: Action, reasons: np.ndarray) -> Self:
        """Log `action` for each row whose reason is not empty. Rows that are `dropped` leave the data."""
        noted = reasons != ""
        notes = [Note(int(self.rows[i]), str(self.labels[i]), action, str(reasons[i])) for i in np.flatnonzero(noted)]
        data = replace(self, notes=self.notes + notes)
        return data.take(~noted) if action == "dropped" else data

    def warning(self, text: str) -> Self:
        return replace(self, warnings=[*self.warnings, text])

    def log(self) -> pd.DataFrame:
        """Return the notes as a table, with the skipped rows last."""
        ordered = sorted(
            self.notes, key=lambda note: (["dropped", "flagged", "changed", "skipped"].index(note.action), note.row)
        )
        return pd.DataFrame(map(vars, ordered), columns=["row", "label", "action", "reason"])
