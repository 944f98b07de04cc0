"""Axes in real units, logarithmic where the model is, and the lines that are drawn across them.

Constants are written as `alt.YDatum(0)` and the like, since Altair takes 20 ms to work out each `alt.datum(0)`.
"""

import math
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nearfield.model.target import Target
from nearfield.report.style import GREY, RED

_LOOK = {"format": ".5~g", "grid": False}
_TICKS_IN_A_DECADE: list[list[float]] = [[1, 1.5, 2, 3, 4, 5, 7], [1, 2, 5], [1, 3], [1]]


def is_logarithmic(target: Target) -> bool:
    return target.transform in ("ln", "log10")


def axis_for(values: ArrayLike, log: bool, ticks: int = 7) -> dict[str, Any]:
    """Return the `scale` and `axis` of an encoding that holds `values`, with about so many round ticks at most."""
    numbers = np.asarray(values, float)
    numbers = numbers[np.isfinite(numbers) & (numbers > 0 if log else True)]
    ends = [float(numbers.min()), float(numbers.max())]
    scale = {"type": "log" if log else "linear", "domain": ends, "nice": False, "zero": False, "padding": 8}
    if not log:
        return {"scale": scale, "axis": {"tickCount": ticks - 1} | _LOOK}
    del scale["zero"]
    # Vega blanks most labels of a logarithmic axis, unless it is allowed far more ticks than it has.
    return {"scale": scale, "axis": {"values": log_ticks(ends[0], ends[1], ticks), "tickCount": 100} | _LOOK}


def even_ticks(low: float, high: float, most: int) -> list[float]:
    """Return round numbers from `low` to `high`, in at most so many equal steps.

    >>> even_ticks(-7.3, -0.4, 4)
    [-6.0, -4.0, -2.0]
    """
    least = (high - low) / most
    step = next(x for k in (1, 2, 5, 10) if (x := k * 10 ** math.floor(math.log10(least))) >= least)
    return [float(f"{k * step:.10g}") for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def log_ticks(low: float, high: float, most: int) -> list[float]:
    """Return round numbers between two positive ones, evenly spread on a logarithmic axis.

    >>> log_ticks(0.8, 60, 7), log_ticks(1e-13, 1e-3, 5), log_ticks(2.4, 2.9, 7)
    ([1.0, 2.0, 5.0, 10.0, 20.0, 50.0], [1e-13, 1e-10, 1e-07, 0.0001], [2.4, 2.5, 2.6, 2.7, 2.8, 2.9])
    """
    if high <= low:
        return [low]
    if high < 3 * low:
        return even_ticks(low, high, most)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in _TICKS_IN_A_DECADE:
        ticks = [x for power in powers for step in steps if low <= (x := float(f"{step}e{power}")) <= high]
        if len(ticks) <= most:
            return ticks
    return ticks[:: math.ceil(len(ticks) / most)]


def panel_x(log: bool) -> Any:
    """The field `x` of small panels, each of which has its own range."""
    scale = {"nice": False, "padding": 4} | ({"type": "log"} if log else {"zero": False})
    return alt.X("x:Q", title=None, scale=scale, axis={"tickCount": 3, "grid": False, "format": ".4~g"})


def by_kind_of_axis(frame: pd.DataFrame, draw: Any, **properties: Any) -> Any:
    """Return `draw(rows, log)` for the panels with a plain x axis, and again for those with a `log` one."""
    return alt.vconcat(*(draw(rows, bool(log)) for log, rows in frame.groupby("log", sort=False)), **properties)


def level_line(channel: str, value: float, colour: str = GREY) -> Any:
    """A dashed line across a plot, at a `value` of its x or its y."""
    once = alt.Chart().transform_aggregate(rows="count()")
    return once.mark_rule(color=colour, strokeDash=[4, 4]).encode(
        alt.XDatum(value) if channel == "x" else alt.YDatum(value)
    )


def limit_lines(limit: float | None, channels: str = "y") -> list[Any]:
    """The layers that mark a limit, if there is one."""
    if limit is None:
        return []
    text = alt.Chart().transform_aggregate(rows="count()").mark_text(align="left", dx=4, dy=-7, color=RED)
    label = text.encode(alt.XValue(0), alt.YDatum(limit), alt.TextValue(f"limit, {limit:g}"))
    return [*(level_line(channel, limit, RED) for channel in channels), label]
