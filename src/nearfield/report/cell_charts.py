"""The figures of diffusion cells."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.report.axes import axis_for, level_line
from nearfield.report.powers import decade_axis, in_round_unit
from nearfield.report.style import BLUE, ORANGE, thinned
from nearfield.report.typography import capitalised

_WIDTH = 520
_PLAIN = {"tickCount": 6, "grid": False}
# A logarithmic axis reaches this far below the highest reading.
_DEPTH_SHOWN = 1e-4
_DRAWS_SHOWN = 600


def compared(x: Any, measured: Any, lines: dict[str, tuple], x_title: str, title: str, log: bool = False) -> Any:
    """Readings as dots, and each of `lines` through its (x, y). A second line is dashed, so the first shows through."""
    dots = pd.DataFrame({"x": x, "y": measured})
    drawn = pd.concat(pd.DataFrame({"x": along, "y": y, "what": name}) for name, (along, y) in lines.items())
    if log:
        dots, drawn = (frame[frame["y"] > _DEPTH_SHOWN * dots["y"].max()] for frame in (dots, drawn))
        axis = decade_axis(pd.concat([dots["y"], drawn["y"]]), 6)
    else:
        title, unit = in_round_unit(title, dots["y"].max())
        dots, drawn = (frame.assign(y=frame["y"] / unit) for frame in (dots, drawn))
        axis = {"scale": {"zero": bool(dots["y"].min() < dots["y"].max() / 2)}, "axis": _PLAIN}
    position, names = (_from_zero(x_title), alt.Y("y:Q", title=capitalised(title), **axis)), list(lines)
    colour = alt.Color("what:N", title=None, scale={"domain": names, "range": [BLUE, ORANGE]})
    dashes = alt.StrokeDash("what:N", title=None, scale={"domain": names, "range": [[1, 0], [6, 4]]})
    styles = (colour, dashes) if len(lines) > 1 else ()
    curves = alt.Chart(drawn).mark_line().encode(*position, *styles)
    readings = alt.Chart(dots).mark_circle(size=30, opacity=0.85, color="#222222").encode(*position)
    return alt.layer(curves, readings, width=_WIDTH)


def residuals(points: pd.DataFrame, x_title: str, title: str) -> Any:
    y = alt.Y("residual:Q", title=capitalised(title), scale={"padding": 8}, axis=_PLAIN)
    dots = alt.Chart().mark_circle(size=30, opacity=0.9).encode(_from_zero(x_title), y)
    return alt.layer(level_line("y", 0), dots, data=points[["x", "residual"]], width=_WIDTH, height=190)


def joint(De: np.ndarray, alpha: np.ndarray) -> Any:
    draws, axes = pd.DataFrame({"x": De, "y": alpha}).head(_DRAWS_SHOWN), []
    for channel, field, title in ((alt.X, "x", "De (m²/s)"), (alt.Y, "y", "α")):
        if draws[field].max() > 10 * draws[field].min():
            axes.append(channel(f"{field}:Q", title=title, **decade_axis(draws[field], 6)))
        else:
            title, unit = in_round_unit(title, draws[field].max())
            draws[field] /= unit
            axes.append(channel(f"{field}:Q", title=title, **axis_for(draws[field], log=False)))
    return alt.Chart(draws, height=220).mark_circle(size=12, opacity=0.4).encode(*axes)


def overlaid(cells: dict[str, pd.DataFrame], x_title: str, title: str) -> Any:
    """Each cell's readings and fit."""
    points = pd.concat(frame[["x", "measured", "fitted"]].assign(cell=name) for name, frame in cells.items())
    title, unit = in_round_unit(title, points["measured"].max())
    points[["measured", "fitted"]] /= unit
    base = alt.Chart(thinned(points.reset_index(drop=True)), width=_WIDTH).encode(
        _from_zero(x_title), alt.Color("cell:N", title=None, sort=list(cells))
    )
    y = alt.Y("measured:Q", title=capitalised(title), axis=_PLAIN)
    return base.mark_circle(size=24).encode(y) + base.mark_line().encode(y="fitted:Q")


def against_density(table: pd.DataFrame) -> Any:
    """De with its interval, from the table of a series."""
    ends = {"De (m²/s)": "De", "De lower (m²/s)": "lower", "De upper (m²/s)": "upper"}
    points = table[list(ends)].rename(columns=ends)
    y = alt.Y("De:Q", title="De (m²/s)", **decade_axis(points))
    points = points.assign(density=table["dry density (kg/m³)"], species=table["species"].fillna("not named"))
    x = alt.X("density:Q", title="Dry density (kg/m³)", **axis_for(points["density"], log=False))
    base = alt.Chart(points, width=_WIDTH).encode(x, alt.Color("species:N", title=None))
    return base.mark_circle(size=40, opacity=1).encode(y) + base.mark_rule().encode(y="lower:Q", y2="upper:Q")


def _from_zero(title: str) -> Any:
    return alt.X("x:Q", title=capitalised(title), scale={"zero": True}, axis=_PLAIN | {"tickCount": 8})
