"""A simulated table of vapour hydration tests, shaped like the glass paper's.

The signs, ranking and interactions of the effects are the paper's; their sizes and the composition ranges are our own.
A model fitted on this table shows that the code recovers planted effects, and says nothing about real glasses.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.materials.glass.composition import convert_basis
from nearfield.materials.glass.vht import alteration_rate

GLASSES, REPLICATED_GLASSES, REPLICATES, EXTREME_GLASSES = 595, 44, 59, 13
NOISE = 0.9
COUPON_DEPTH = 4000.0
"""In µm. A coupon that corrodes this deep in 24 days is gone, and gives only a bound."""
THINNEST_LAYER = 0.7
"""In µm. A thinner layer is reported as 0."""
SOURCE_OFFSETS = {
    "simulated A": -0.15,
    "simulated B": 0.1,
    "simulated C": 0.0,
    "simulated D": 0.15,
    "simulated E": -0.1,
    "simulated F": 0.0,
}

# Mass %: the lowest and highest amount, and a skew that is 1 for an even spread and larger where most have little.
_RANGES = {
    "Al2O3": (4.0, 12.0, 1.2),
    "B2O3": (6.0, 13.0, 1.0),
    "CaO": (0.5, 10.0, 1.2),
    "K2O": (0.0, 5.5, 2.0),
    "Li2O": (0.0, 4.5, 1.6),
    "MgO": (0.0, 3.5, 1.3),
    "Na2O": (8.0, 25.0, 0.7),
    "P2O5": (0.0, 2.0, 2.0),
    "SnO2": (0.0, 4.5, 2.0),
    "TiO2": (0.0, 3.0, 1.6),
    "V2O5": (0.0, 3.0, 2.0),
    "ZnO": (1.0, 4.5, 1.0),
    "ZrO2": (2.0, 7.0, 1.0),
    "Others": (0.5, 2.0, 1.0),
    "SiO2": (36.0, 50.0, 1.0),
}
OXIDES = [*sorted({*_RANGES, "Fe2O3"} - {"Others"}), "Others"]
# ln rate per mol% of the ten oxides that matter, renormalised to 100, and the mol% at which each effect is zero.
# Silica is the baseline: it protects by displacing the alkalis.
_EFFECTS = {
    "Na2O": (0.2, 20.0),
    "Li2O": (0.3, 4.0),
    "ZrO2": (-0.88, 2.6),
    "K2O": (0.56, 1.4),
    "TiO2": (-0.68, 1.1),
    "SnO2": (-0.78, 0.7),
    "SiO2": (0.0, 50.0),
    "CaO": (0.04, 5.0),
    "Al2O3": (0.06, 5.2),
    "B2O3": (0.02, 9.5),
}
INFLUENTIAL = list(_EFFECTS)
"""The oxides with an effect, the strongest first."""
_EXTREMES = {"P2O5": 7.0, "MgO": 11.0, "K2O": 16.0, "TiO2": 10.0, "ZnO": 12.0, "V2O5": 10.0, "SnO2": 14.0, "ZrO2": 16.0}


@dataclass(frozen=True, eq=False)
class SimulatedVht:
    """The raw `table`, and what was planted in each of its rows."""

    table: pd.DataFrame
    ln_rate: np.ndarray
    """Without noise, source offset or fault."""
    outliers: np.ndarray
    """Each row's planted fault: "extreme composition", "gross misfit", "shorter test deeper" or ""."""


def true_ln_rate(mass_fractions: np.ndarray, oxides: Sequence[str] = OXIDES) -> np.ndarray:
    """Return the planted ln of the rate in g/m²/d for each row of mass fractions."""
    kept = np.asarray(mass_fractions)[:, [list(oxides).index(oxide) for oxide in INFLUENTIAL]]
    percent = 100 * convert_basis(kept, INFLUENTIAL, "wt", "mol")
    slopes, centres = np.array(list(_EFFECTS.values())).T
    excess = dict(zip(INFLUENTIAL, (percent - centres).T, strict=True))
    alkali = excess["Na2O"] + excess["Li2O"] + excess["K2O"]
    steepening = 0.17 * np.logaddexp(0, excess["Na2O"])
    reversal = -alkali * (0.02 * excess["CaO"] + 0.035 * excess["Al2O3"])
    return 2.0 + (percent - centres) @ slopes + steepening + reversal


def simulate_vht(seed: int = 0) -> pd.DataFrame:
    """Return a simulated raw table of 654 tests on 595 glasses."""
    return simulate_vht_with_truth(seed).table


def simulate_vht_with_truth(seed: int = 0) -> SimulatedVht:
    """Return the table of `simulate_vht` with what was planted in it."""
    rng = np.random.default_rng(seed)
    percent = _compositions(rng)
    truth = true_ln_rate(percent)
    extreme, ordinary = np.split(rng.permutation(GLASSES), [EXTREME_GLASSES])
    percent[extreme] = _pushed_to_extremes(percent[extreme])
    truth[extreme] = true_ln_rate(percent[extreme])
    misfit = ordinary[np.abs(truth[ordinary] + 0.5).argmin()]
    ordinary = ordinary[ordinary != misfit]
    twice_tested = ordinary[np.abs(truth[ordinary] - 3.5).argmin()]
    replicated = ordinary[ordinary != twice_tested][: REPLICATED_GLASSES - 1]
    repeats = [*replicated, *replicated[: REPLICATES - REPLICATED_GLASSES], twice_tested]
    glass = np.sort(np.concatenate([np.arange(GLASSES), repeats]))

    source = rng.integers(len(SOURCE_OFFSETS), size=GLASSES)[glass]
    ln_rate = truth[glass] + np.array(list(SOURCE_OFFSETS.values()))[source] + rng.normal(0, NOISE, len(glass))
    # Laboratories shorten the test for glasses that they expect to corrode through.
    days = np.where((truth > 4.3) & (rng.random(GLASSES) < 0.6), 7, 24)[glass]
    outliers = np.where(np.isin(glass, extreme), "extreme composition", "").astype("U20")
    ln_rate[glass == misfit], outliers[glass == misfit] = truth[misfit] + 6.5, "gross misfit"
    longer, shorter = np.flatnonzero(glass == twice_tested)
    days[shorter], outliers[shorter] = 7, "shorter test deeper"
    ln_rate[[longer, shorter]] = truth[twice_tested] + np.array([-0.6, 1.2])

    table = pd.DataFrame(
        {
            "glass": [f"SIM-{number + 1:03}" for number in glass],
            "source": np.array(list(SOURCE_OFFSETS))[source],
            "cooling": np.where(rng.random(GLASSES) < 0.1, "canister-cooled", "quenched")[glass],
            **{f"{oxide} (wt%)": column for oxide, column in zip(OXIDES, percent[glass].T, strict=True)},
            "depth (µm)": [_as_reported(depth) for depth in np.exp(ln_rate) / alteration_rate(1, days)],
            "days": days,
            "simulated": True,
        }
    )
    return SimulatedVht(table, truth[glass], outliers)


def _as_reported(depth: float) -> str:
    return f">{COUPON_DEPTH:g}" if depth > COUPON_DEPTH else f"{depth:.1f}" if depth >= THINNEST_LAYER else "0"


def _compositions(rng: np.random.Generator) -> np.ndarray:
    """Draw many, and keep those that a designer would melt: closed to 100%, and neither inert nor hopeless."""
    draws = 40 * GLASSES
    amounts = {oxide: low + (high - low) * rng.random(draws) ** skew for oxide, (low, high, skew) in _RANGES.items()}
    # Iron-rich designs are the older ones, with more silica and less soda, alumina and zirconia.
    trend = 0.45 * (amounts["Al2O3"] - 7.5) + 0.2 * (amounts["Na2O"] - 18) + 0.6 * (amounts["ZrO2"] - 4.5)
    amounts["Fe2O3"] = 3.4 - 0.7 * trend + 0.13 * (amounts["SiO2"] - 42) + rng.normal(0, 0.25, draws)
    percent = np.column_stack([amounts[oxide] for oxide in OXIDES])
    totals = percent.sum(axis=1, keepdims=True)
    percent = (100 * percent / totals)[(np.abs(totals[:, 0] - 100) < 4) & (amounts["Fe2O3"] > 0)]
    ln_rate = true_ln_rate(percent)
    return percent[(ln_rate > -1.0) & (ln_rate < 6.2)][:GLASSES].round(2)


def _pushed_to_extremes(percent: np.ndarray) -> np.ndarray:
    pushed = percent.copy()
    for row, (oxide, amount) in zip(pushed, 2 * list(_EXTREMES.items()), strict=False):
        position = OXIDES.index(oxide)
        row *= (100 - amount) / (row.sum() - row[position])
        row[position] = amount
    return pushed.round(2)
