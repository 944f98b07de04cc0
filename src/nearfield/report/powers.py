"""Axes for quantities that are far from one, or that span many decades."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nearfield.report.axes import axis_for
from nearfield.report.typography import with_powers


def decade_axis(values: ArrayLike, most: int = 8) -> dict[str, Any]:
    """Return the `scale` and `axis` of a logarithmic encoding. Over many decades, every tick is a power of ten."""
    found = axis_for(values, log=True, ticks=most)
    low, high = np.log10(found["scale"]["domain"])
    if high - low > 2.2:
        found["axis"] |= decades(low, high, most)
    return found


def decades(low: float, high: float, most: int) -> dict[str, Any]:
    """Return the ticks and labels of the powers of ten between two logarithms.

    >>> decades(2.5, 7, 3)["values"]
    [10000.0, 1000000.0]
    """
    powers = range(math.ceil(low - 1e-9), math.floor(high + 1e-9) + 1)
    step = math.ceil(len(powers) / most)
    labels = {str(power): _power(power) for power in powers if power % step == 0}
    return {
        "values": [float(f"1e{power}") for power in labels],
        "labelExpr": f"{labels}[round(log(datum.value) / LN10)]",
        "tickCount": 100,
    }


def in_round_unit(title: str, largest: float) -> tuple[str, float]:
    """Return the title of a plain axis with a power of ten in its unit, and that power, so that its ticks are short.

    >>> in_round_unit("De (m²/s)", 2.3e-11), in_round_unit("Depth (mm)", 4.6)
    (('De (10⁻¹¹ m²/s)', 1e-11), ('Depth (mm)', 1.0))
    """
    if 0.01 <= largest < 1e4 or largest <= 0 or "(" not in title:
        return title, 1.0
    power = math.floor(math.log10(largest))
    return title.replace("(", f"({_power(power)} ", 1), float(f"1e{power}")


def _power(exponent: int) -> str:
    return {0: "1", 1: "10"}.get(exponent) or with_powers(f"1e{exponent:+d}").removeprefix("1×")
