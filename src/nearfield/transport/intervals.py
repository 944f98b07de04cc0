"""A value with its interval, from draws."""

from dataclasses import astuple, dataclass

import numpy as np

from nearfield.errors import InputError


@dataclass(frozen=True)
class Interval:
    """The median and the ends of the central interval."""

    value: float
    lower: float
    upper: float

    @classmethod
    def of(cls, draws: np.ndarray, level: float) -> "Interval":
        return cls(*map(float, quantiles(draws, level)))

    def times(self, factor: float) -> "Interval":
        return Interval(self.value * factor, self.lower * factor, self.upper * factor)

    def columns(self, name: str, unit: str) -> dict[str, float]:
        """Return the interval as three cells of a table's row."""
        unit = f" ({unit})" if unit else ""
        return {f"{name}{unit}": self.value, f"{name} lower{unit}": self.lower, f"{name} upper{unit}": self.upper}

    def text(self, unit: str = "") -> str:
        """Return the interval in words.

        >>> Interval(2.0, 1.5, 2.6).text("m")
        '2 m (1.5 to 2.6)'
        """
        value, lower, upper = (
            f"{float(f'{end:.3g}'):,.0f}" if 1e3 <= end < 1e7 else f"{end:.3g}" for end in astuple(self)
        )
        return f"{value} {unit}".strip() + (f" ({lower} to {upper})" if lower != upper else "")


def quantiles(draws: np.ndarray, level: float) -> np.ndarray:
    """Return the median, lower and upper end along the first axis. Each is one of the draws, so infinity may be too."""
    return np.quantile(draws, [0.5, 0.5 - level / 2, 0.5 + level / 2], axis=0, method="nearest")


def check_level(level: float) -> None:
    if not 0 < level <= 0.99:
        raise InputError(f"A level of {level:g} is not above 0 and at most 0.99. For 90%, give 0.9.")
