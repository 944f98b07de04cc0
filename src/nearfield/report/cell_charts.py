"""The figures of diffusion cells."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.report.style import BLUE, GREY, ORANGE, thinned

_WIDTH = 520
_NUMBER = alt.Axis(format=".3~g")
_DECADES = alt.Axis(format=".0e", tickCount=5)
# A logarithmic axis reaches this far below the highest reading.
_DEPTH_SHOWN = 1e-4


def compared(x: Any, measured: Any, lines: dict[str, tuple], x_title: str, title: str, log: bool = False) -> Any:
    """Readings as dots, and each of `lines` through its (x, y)."""
    names = ["measured", *lines]
    dots = pd.DataFrame({"x": x, "y": measured, "what": "measured"})
    drawn = pd.concat(pd.DataFrame({"x": along, "y": y, "what": name}) for name, (along, y) in lines.items())
    if log:
        dots, drawn = (frame[frame["y"] > _DEPTH_SHOWN * dots["y"].max()] for frame in (dots, drawn))
    scale = alt.Scale(type="log") if log else alt.Scale(zero=bool(dots["y"].min() < dots["y"].max() / 2))
    encoding = {
        "x": alt.X("x:Q", title=x_title),
        "y": alt.Y("y:Q", title=title, scale=scale, axis=_DECADES if log else _NUMBER),
        "color": alt.Color("what:N", title=None, scale=alt.Scale(domain=names, range=["#222222", BLUE, ORANGE])),
    }
    layers = alt.Chart(drawn).mark_line(), alt.Chart(dots).mark_circle(size=28, opacity=0.8)
    return alt.layer(*(layer.encode(**encoding) for layer in layers)).properties(width=_WIDTH)


def residuals(points: pd.DataFrame, x_title: str, title: str) -> Any:
    dots = alt.Chart(points[["x", "residual"]]).mark_circle(size=28, opacity=0.9)
    zero = alt.Chart(pd.DataFrame({"residual": [0]})).mark_rule(color=GREY).encode(y="residual:Q")
    chart = dots.encode(alt.X("x:Q", title=x_title), alt.Y("residual:Q", title=title)) + zero
    return chart.properties(width=_WIDTH, height=180)


def joint(De: np.ndarray, alpha: np.ndarray) -> Any:
    draws, axis = pd.DataFrame({"De": De[:600], "alpha": alpha[:600]}), alt.Axis(format=".4~g", tickCount=5)
    scales = [alt.Scale(type="log") if x.max() > 10 * x.min() else alt.Scale(zero=False) for _, x in draws.items()]
    x, y = alt.X("De:Q", title="De (m²/s)", axis=axis), alt.Y("alpha:Q", title="α", axis=axis)
    dots = alt.Chart(draws, height=200).mark_circle(size=12, opacity=0.4)
    return dots.encode(x=x.scale(scales[0]), y=y.scale(scales[1]))


def overlaid(cells: dict[str, pd.DataFrame], x_title: str, title: str) -> Any:
    """Each cell's readings and fit."""
    points = pd.concat(frame[["x", "measured", "fitted"]].assign(cell=name) for name, frame in cells.items())
    base = alt.Chart(thinned(points.reset_index(drop=True))).encode(
        alt.X("x:Q", title=x_title), alt.Color("cell:N", title=None, sort=list(cells))
    )
    y = alt.Y("measured:Q", title=title, axis=_NUMBER)
    return (base.mark_circle(size=24).encode(y) + base.mark_line().encode(y="fitted:Q")).properties(width=_WIDTH)


def against_density(table: pd.DataFrame) -> Any:
    """De with its interval, from the table of a series."""
    names = {
        "dry density (kg/m³)": "density",
        "De (m²/s)": "De",
        "De lower (m²/s)": "lower",
        "De upper (m²/s)": "upper",
    }
    points = table[list(names)].rename(columns=names).assign(species=table["species"].fillna("not named"))
    scale = alt.Scale(zero=False, padding=20)
    x = alt.X("density:Q", title="dry density (kg/m³)", scale=scale, axis=alt.Axis(format="d"))
    y = alt.Y("De:Q", title="De (m²/s)", scale=alt.Scale(type="log"), axis=_NUMBER)
    base = alt.Chart(points).encode(x, alt.Color("species:N", title=None))
    chart = base.mark_circle(size=40, opacity=1).encode(y) + base.mark_rule().encode(y="lower:Q", y2="upper:Q")
    return chart.properties(width=_WIDTH)
