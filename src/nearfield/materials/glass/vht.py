"""The vapour hydration test: from the depth of the altered layer to an alteration rate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nearfield.materials.glass.raw_tests import RawSetting, in_unit, stated_unit
from nearfield.tables import Table

DEFAULT_DENSITY = 2.65
RATE_UNIT = "g/m²/d"
_DAYS = RawSetting("days", "d", 1e-3, 1e5, "the test's duration, above 0 days")
_DENSITY = RawSetting("density", "g/cm3", 1.5, 10.0, "a glass density in g/cm³, such as 2.65")


@dataclass(frozen=True, eq=False)
class VhtTests:
    """A test per row: `depth` in µm, and `rate` in g/m²/d. Both are NaN without a depth, and share `censoring`."""

    depth: np.ndarray
    days: np.ndarray
    density: np.ndarray
    rate: np.ndarray
    censoring: np.ndarray
    notes: list[tuple[int, str]]
    """The position of each row that was changed, and how."""
    warnings: list[str]


def alteration_rate(depth: ArrayLike, days: ArrayLike, density: ArrayLike = DEFAULT_DENSITY) -> np.ndarray:
    """Return the mean rate in g/m²/d, from the depth in µm and the density in g/cm³.

    >>> float(alteration_rate(453, 24).round(1))
    50.0
    """
    return np.asarray(depth, dtype=float) * np.asarray(density, dtype=float) / np.asarray(days, dtype=float)


def read_vht(table: Table, depth: str, days: str | float, density: str | float = DEFAULT_DENSITY) -> VhtTests:
    """Return the table's tests. `days` and `density` are each a column, or one number for all rows.

    A column whose header states no unit is in µm, days or g/cm³. A depth of zero means that the layer was too thin to
    see, so it becomes an upper bound at the smallest depth that the table does report.
    """
    depth = table.column(depth)
    depths, censoring = in_unit(table, depth, "µm")
    tested = ~np.isnan(depths)
    if (depths < 0).any():
        raise table.error("a depth cannot be negative. Correct it.", row=int((depths < 0).argmax()), column=depth)
    if not (depths > 0).any():
        raise table.error("has no depth above zero, so there is no rate to model.", column=depth)
    durations, densities = _DAYS.per_row(table, days, tested), _DENSITY.per_row(table, density, tested)

    zero, thinnest = depths == 0, depths[depths > 0].min()
    if (zero & (censoring > 0)).any():
        row = int((zero & (censoring > 0)).argmax())
        raise table.error('">0" says nothing about the rate. Give a depth or leave it empty.', row=row, column=depth)
    depths[zero], censoring[zero] = thinnest, -1
    notes = [(row, f"zero depth taken as <{thinnest:g} µm") for row in np.flatnonzero(zero).tolist()]
    units = {depth: "µm", table.find(str(days)): "days"}
    warnings = [
        f'"{column}" states no unit, and is read as {unit}.'
        for column, unit in units.items()
        if column and not stated_unit(column, unit)
    ]
    rates = alteration_rate(depths, durations, densities)
    return VhtTests(depths, durations, densities, rates, censoring, notes, warnings)


def shorter_test_deeper(
    glass_codes: np.ndarray, days: np.ndarray, depth: np.ndarray, censoring: np.ndarray
) -> np.ndarray:
    """Return a mask of the tests that break the rule that a glass's altered layer only grows.

    A test conflicts with a longer one if it is certainly deeper, bounds considered, than every test of that duration:
    a replicate that restores the order shows mere scatter. Of a conflicting pair the shorter test is flagged, as its
    rate is extrapolated further. Only if the longer one is in more conflicts, as when its vessel dried out at the end
    of a series, is it flagged instead.
    """
    at_least, at_most = np.where(censoring < 0, 0, depth), np.where(censoring > 0, np.inf, depth)
    flagged = np.zeros(len(depth), dtype=bool)
    for rows in _series(glass_codes, days, ~np.isnan(depth)):
        deepest = np.where(days[rows, None] == days[rows], at_most[rows], 0).max(axis=1)
        conflicts = (days[rows, None] < days[rows]) & (at_least[rows, None] > deepest)
        counts = conflicts.sum(axis=0) + conflicts.sum(axis=1)
        shorter, longer = np.nonzero(conflicts)
        flagged[rows[np.where(counts[longer] > counts[shorter], longer, shorter)]] = True
    return flagged


def depth_slopes(
    glass_codes: np.ndarray, days: np.ndarray, depth: np.ndarray, censoring: np.ndarray, initial_days: float
) -> np.ndarray:
    """Return for each row its glass's slope of depth against time, in µm/d, past the initial days (the paper's Fig. 1).

    It is NaN for a glass with fewer than two such durations, bounds aside, or whose layer does not grow.
    """
    slopes = {}
    for rows in _series(glass_codes, days, (days > initial_days) & (censoring == 0) & ~np.isnan(depth)):
        elapsed = days[rows] - days[rows].mean()
        slopes[glass_codes[rows[0]]] = elapsed @ (depth[rows] - depth[rows[0]]) / (elapsed @ elapsed)
    by_row = np.array([slopes.get(code, np.nan) for code in glass_codes])
    return np.where(by_row > 0, by_row, np.nan)


def _series(glass_codes: np.ndarray, days: np.ndarray, usable: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the usable rows of each glass that was tested for more than one duration."""
    rows = np.flatnonzero(usable)
    rows = rows[np.argsort(glass_codes[rows], kind="stable")]
    for series in np.split(rows, np.flatnonzero(glass_codes[rows][1:] != glass_codes[rows][:-1]) + 1):
        if len(series) > 1 and np.ptp(days[series]) > 0:
            yield series
