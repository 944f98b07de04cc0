"""What the columns of a feature matrix mean, and how one of them may move."""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np


@dataclass(frozen=True)
class Feature:
    """One column of a feature matrix. A gap is NaN.

    A `fraction` is a part of a mixture (together they sum to 1). A `category` holds the index into `levels`.
    With `log`, models see the value on a logarithmic scale; the matrix keeps the plain value, in `unit`.
    """

    name: str
    kind: Literal["number", "fraction", "category"] = "number"
    unit: str = ""
    log: bool = False
    levels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class FeatureSpace:
    """The columns of a feature matrix. A domain subclasses it to add its own ties between them."""

    features: list[Feature]

    def __sklearn_clone__(self) -> Self:
        """It never changes, so the copies of an estimator can share it."""
        return self

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def columns(self, kind: str) -> list[int]:
        """Return the positions of the features of one kind."""
        return [column for column, feature in enumerate(self.features) if feature.kind == kind]

    def shown(self, X: np.ndarray) -> np.ndarray:
        """Return the matrix in the units that the user gave, which `shown_units` names."""
        return X

    def from_shown(self, shown: np.ndarray) -> np.ndarray:
        """Invert `shown`."""
        return shown

    @property
    def shown_units(self) -> list[str]:
        return [feature.unit for feature in self.features]

    def sums(self) -> dict[str, list[int]]:
        """Return the named sums of features that mean something in the field."""
        return {}

    def move(self, X: np.ndarray, column: int, values: np.ndarray | float) -> np.ndarray:
        """Return a copy with one feature set to `values` (in shown units), and whatever is tied to it following.

        The other parts of a mixture rescale, so that the total stays the same.
        """
        moved = self.shown(X).copy()
        if self.features[column].kind == "fraction":
            others = [other for other in self.columns("fraction") if other != column]
            rest = moved[:, others].sum(axis=1)
            scale = np.divide(rest + moved[:, column] - values, rest, out=np.zeros(len(X)), where=rest > 0)
            moved[:, others] *= scale[:, None]
        moved[:, column] = values
        return self.from_shown(moved)
