"""Ranges in a barrier file, and the samples that are drawn from them."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import PrivateAttr, ValidationError, model_validator
from scipy.special import ndtri

from nearfield.transport.amounts import Amount, Concentration
from nearfield.transport.clay_body import DAY, YEAR, FileSection
from nearfield.transport.intervals import Interval

STATED_LEVEL = 0.9
RANGE = "_range"
Section = TypeVar("Section", bound="Ranged")

# Each key that may have a range: the unit in which it is shown, and the number of those in one SI unit.
_SHOWN = {
    **dict.fromkeys(("thickness", "diameter", "inner_radius", "outer_radius", "height"), ("m", 1.0)),
    **dict.fromkeys(("failure", "lasts", "half_life"), ("yr", 1 / YEAR)),
    **dict.fromkeys(("dry_density", "grain_density"), ("kg/m3", 1.0)),
    **dict.fromkeys(("accessible_porosity", "instant_release", "montmorillonite", "pH"), ("", 1.0)),
    **dict.fromkeys(("solubility", "concentration", "ionic_strength", "inventory"), ("mol/L", 1.0)),
    "De": ("m2/s", 1.0),
    "Kd": ("m3/kg", 1.0),
    "area": ("m2", 1.0),
    "volume": ("m3", 1.0),
    "mass": ("kg", 1.0),
    "temperature": ("K", 1.0),
    "flow": ("L/yr", 1000 * YEAR),
    "rate": ("g/m2/d", 1000 * DAY),
}
_FRACTIONS = ("accessible_porosity", "instant_release", "montmorillonite")


class Ranged(FileSection):
    """A section in which a quantity `x` may come with `x_range = [lower, upper]`, its 90% interval."""

    _ends: dict[str, tuple[Any, Any]] = PrivateAttr(default_factory=dict)

    @classmethod
    def further_keys(cls) -> list[str]:
        return [key + RANGE for key in cls.model_fields if key in _SHOWN]

    @model_validator(mode="wrap")
    @classmethod
    def _read_ranges(cls, given: Any, handler: Callable[[Any], Self]) -> Self:
        if not isinstance(given, dict):
            return handler(given)
        keys = [key.removesuffix(RANGE) for key in cls.further_keys() if key in given]
        plain = {key: value for key, value in given.items() if key not in cls.further_keys()}
        section = handler(plain)
        for key in keys:
            if given[key + RANGE] is None:
                continue
            try:
                lower, upper = (getattr(cls.model_validate(plain | {key: end}), key) for end in pair(given, key))
            except ValidationError as error:
                raise ValueError(f"{key}{RANGE}: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
            values: list[Any] = [getattr(section, key) if key in plain else None, lower, upper]
            if None in values or len({getattr(each, "counted_in", "") for each in values}) > 1:
                raise ValueError(f"{key}{RANGE} needs {key} beside it, in the same kind of unit.")
            check_range(key, Interval(*map(_number, values)))
            section._ends[key] = (lower, upper)
        return section

    @property
    def ends(self) -> dict[str, tuple[Any, Any]]:
        """The lower and upper end of each key that has a range."""
        return self._ends

    def interval(self, key: str) -> Interval:
        value = getattr(self, key)
        return Interval(*map(_number, (value, *self.ends.get(key, (value, value)))))


def pair(given: dict[str, Any], key: str) -> list[Any]:
    ends = given[key + RANGE]
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError(f"{key}{RANGE} takes two values in brackets, the lower and the upper.")
    return list(ends)


def check_range(name: str, interval: Interval) -> None:
    if not interval.lower <= interval.value <= interval.upper:
        raise ValueError(f"{name}{RANGE} must have its lowest first, with {name} inside it.")


@dataclass(frozen=True)
class Drawn:
    """One input, as shown to the user. `element` is the one whose transport it belongs to, if any."""

    values: np.ndarray
    unit: str
    distribution: str
    interval: Interval
    element: str | None = None


@dataclass
class BarrierInputs:
    """Draws each input, and records where it came from. In every array the stated value comes before the samples."""

    count: int
    seed: int
    folder: Path = Path()
    inputs: dict[str, Drawn] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    simulated: bool = False
    _origin: dict[str, list[str]] = field(default_factory=dict)
    _warnings: dict[str, list[str]] = field(default_factory=dict)

    def say(self, sentence: str, element: str | None = None) -> None:
        """Record where a value came from. What holds for several elements is said once."""
        self._origin.setdefault(sentence, []).extend([element] if element else [])

    def warn(self, sentence: str, element: str | None = None) -> None:
        self._warnings.setdefault(sentence, []).extend([element] if element else [])

    @property
    def origin(self) -> list[str]:
        return _sentences(self._origin)

    @property
    def warnings(self) -> list[str]:
        return _sentences(self._warnings)

    @property
    def uncertain(self) -> dict[str, Drawn]:
        return {name: drawn for name, drawn in self.inputs.items() if drawn.distribution != "fixed"}

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            (name, *vars(drawn.interval).values(), drawn.unit, drawn.distribution)
            for name, drawn in self.inputs.items()
        ]
        return pd.DataFrame(rows, columns=["input", "value", "5%", "95%", "unit", "distribution"])

    @property
    def samples(self) -> pd.DataFrame:
        columns = {f"{name} ({x.unit})" if x.unit else name: x.values[1:] for name, x in self.uncertain.items()}
        return pd.DataFrame({"sample": np.arange(1, self.count + 1)} | columns)

    def locate(self, name: str) -> Path:
        """Return the path of a file or folder that the barrier file names."""
        self.files.append(self.folder / name)
        return self.files[-1]

    def rng(self, name: str) -> np.random.Generator:
        """Each input has its own stream, so that adding a range leaves the samples of the others as they were."""
        return np.random.default_rng([self.seed, zlib.crc32(name.encode())])

    def fixed(self, value: float) -> np.ndarray:
        return np.full(self.count + 1, float(value))

    def of(self, section: Ranged, key: str, prefix: str = "", element: str | None = None) -> np.ndarray:
        """Return the draws of a section's quantity, in SI."""
        value, (unit, scale) = getattr(section, key), _SHOWN[key]
        if isinstance(value, Amount):
            unit, scale = (f"{value.counted_in}/L", 1e-3) if isinstance(value, Concentration) else (value.counted_in, 1)
        most = 1.0 if key in _FRACTIONS else np.inf
        return self.between(_name(prefix, key), section.interval(key), unit, scale, element, most)

    def all_of(self, section: Ranged, prefix: str = "") -> dict[str, np.ndarray]:
        keys = [key for key, value in section if key in _SHOWN and isinstance(value, float | Amount)]
        return {key: self.of(section, key, prefix) for key in keys}

    def between(
        self,
        name: str,
        interval: Interval,
        unit: str,
        scale: float = 1.0,
        element: str | None = None,
        most: float = np.inf,
    ) -> np.ndarray:
        """Return a Latin hypercube's draws: log-normal on each side of the value, or normal if the range has a zero."""
        scores = self._scores(name)
        ends = np.where(scores < 0, interval.lower, interval.upper)
        if interval.lower == interval.upper:
            values, distribution = self.fixed(interval.value), "fixed"
        elif interval.lower > 0:
            values, distribution = interval.value * (ends / interval.value) ** np.abs(scores), "log-normal on each side"
        else:
            values, distribution = interval.value + (ends - interval.value) * np.abs(scores), "normal on each side"
        values = np.clip(values, 0.0, most)
        self.inputs[name] = Drawn(values * scale, unit, distribution, interval.times(scale), element)
        return values

    def effect(self, section: Section, prefix: str, estimate: Callable[[Section], float]) -> np.ndarray:
        """Return the factor by which the section's ranges move an estimate. Each is tried at its ends, alone."""
        factor = self.fixed(1.0)
        for key, ends in section.ends.items():
            lower, upper = (estimate(section.but(**{key: end})) / estimate(section) for end in ends)
            if (lower, upper) != (1, 1):
                self.of(section, key, prefix)
                scores = self._scores(_name(prefix, key))
                factor *= np.where(scores < 0, lower, upper) ** np.abs(scores)
        return factor

    def _scores(self, name: str) -> np.ndarray:
        """Return normal scores that are −1 and 1 at the ends of a stated range."""
        strata = (self.rng(name).permutation(self.count) + 0.5) / max(self.count, 1)
        return np.append(0.0, ndtri(strata) / ndtri(0.5 + STATED_LEVEL / 2))


def sample_of(section: Section, draws: dict[str, np.ndarray], index: int) -> Section:
    """Return the section with the values of one sample of `BarrierInputs.all_of`."""
    changes = {}
    for key in draws.keys() & section.ends.keys():
        stated, value = getattr(section, key), float(draws[key][index])
        changes[key] = replace(stated, value=value) if isinstance(stated, Amount) else value
    return section.but(**changes)


def _sentences(said: dict[str, list[str]]) -> list[str]:
    return [f"{', '.join(dict.fromkeys(elements))}: {text}" if elements else text for text, elements in said.items()]


def _number(value: float | Amount) -> float:
    return value.value if isinstance(value, Amount) else value


def _name(prefix: str, key: str) -> str:
    return f"{prefix} {key.replace('_', ' ')}".strip()
