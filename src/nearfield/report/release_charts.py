"""The figures of a release through a buffer."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.report.powers import decade_axis, decades
from nearfield.report.style import COLOURS, GREY, MOST_POINTS

DECADES_SHOWN = 7
WIDTH, HEIGHT = 560, 320
_PANEL = {"width": 200, "height": 130}


def curves(points: pd.DataFrame, title: str) -> alt.LayerChart:
    """Draw lines of `value` against `time` for each `name`, and the band from `lower` to `upper` where there is one."""
    highest = points[["value", "upper"]].max(axis=1)
    floor = highest.max() / 10**DECADES_SHOWN
    visible = points[highest > floor]
    shown = points[(points["time"] >= visible["time"].min()) & points["name"].isin(visible["name"])]
    shown = _thinned(shown.assign(**{end: shown[end].clip(lower=floor / 10) for end in ("value", "lower", "upper")}))
    # A nuclide keeps its colour in the figures in which another is too low to show.
    names = points["name"].unique().tolist()
    colours = dict(zip(names, ["#000000", *COLOURS] if "total" in names else COLOURS, strict=False))
    drawn = shown["name"].unique().tolist()
    scale = alt.Scale(domain=drawn, range=[colours[name] for name in drawn])
    legend = alt.Legend(symbolOpacity=1, symbolType="stroke") if len(names) > 1 else None
    base = alt.Chart(shown).encode(
        _time(shown, 9, lead=1.5), alt.Color("name:N", title=None, scale=scale, legend=legend)
    )
    y: dict[str, Any] = {"title": title, **_flush(decade_axis([floor, 2 * highest.max()]))}
    band = base.mark_area(opacity=0.13, clip=True).encode(alt.Y("lower:Q", **y), y2="upper:Q")
    line = base.mark_line(clip=True, strokeWidth=1.6).encode(alt.Y("value:Q", **y))
    return (band + line).properties(width=WIDTH, height=HEIGHT)


def panels(points: pd.DataFrame, title: str) -> alt.FacetChart:
    """Draw the same as `curves`, with a panel and a scale for each name."""
    top = points.groupby("name")[["value", "upper"]].transform("max").max(axis=1)
    floor = top / 10 ** (DECADES_SHOWN - 2)
    shown = points.assign(**{end: points[end].clip(lower=floor) for end in ("lower", "upper")})
    shown = shown.assign(value=points["value"].where(points["value"] > floor))
    shown = _thinned(shown[points[["value", "upper"]].max(axis=1) > floor])
    axis = decades(np.log10(shown["lower"].min()), np.log10(top.max()), most=100) | {"grid": False}
    base = alt.Chart(shown).encode(_time(shown, 5))
    y: dict[str, Any] = {"title": title, "scale": alt.Scale(type="log", nice=False), "axis": axis}
    layers = base.mark_area(opacity=0.25).encode(alt.Y("lower:Q", **y), y2="upper:Q")
    layers += base.mark_line().encode(alt.Y("value:Q", **y))
    return _by_name(layers, shown).resolve_scale(y="independent")


def whereabouts(amounts: pd.DataFrame) -> alt.FacetChart:
    """Draw each nuclide's moles in each place. `amounts` has `time`, `name`, and then a column for each place."""
    places = list(amounts.columns[2:])
    shown = _thinned(amounts, MOST_POINTS // 4)
    areas = (
        alt.Chart(shown)
        .transform_fold(places, as_=["place", "moles"])
        .transform_calculate(order=f"indexof({places}, datum.place)")
        .mark_area()
        .encode(
            _time(shown, 5),
            alt.Y("moles:Q", title="Amount (mol)", axis=alt.Axis(format="~g", tickCount=4, grid=False)),
            alt.Color(
                "place:N", title=None, scale=alt.Scale(domain=places, range=[*COLOURS[: len(places) - 1], "#dddddd"])
            ),
            alt.Order("order:Q"),
        )
    )
    return _by_name(areas, shown).resolve_scale(y="independent")


def ranking_bars(rows: pd.DataFrame) -> alt.LayerChart:
    """Draw the strongest rank correlations of one peak, with their error bars."""
    points = rows.rename(columns={"rank correlation": "value"})[["input", "value", "lower", "upper", "clear"]].head(12)
    base = alt.Chart(points).encode(alt.Y("input:N", title=None, sort=list(points["input"])))
    x = alt.X("value:Q", title="Rank correlation with the peak", scale={"domain": [-1, 1]}, axis={"tickCount": 5})
    bars = base.mark_bar().encode(x, color=alt.condition("datum.clear", alt.value(COLOURS[0]), alt.value(GREY)))
    return (bars + base.mark_rule(color="black").encode(x="lower:Q", x2="upper:Q")).properties(width=380)


def _time(points: pd.DataFrame, most_ticks: int, lead: float = 1.0) -> alt.X:
    """The axis starts the factor `lead` before the first point, so that a sudden rise does not hide in it."""
    ends = [points["time"].min() / lead, points["time"].max()]
    return alt.X("time:Q", title="Time (yr)", **_flush(decade_axis(ends, most_ticks)))


def _flush(axis: dict[str, Any]) -> dict[str, Any]:
    """Curves that run off the plot must end at its edge."""
    return axis | {"scale": axis["scale"] | {"padding": 0}}


def _thinned(points: pd.DataFrame, most: int = MOST_POINTS // 2) -> pd.DataFrame:
    """Keep every few times of each curve, counting from its end."""
    every = len(points) // most + 1
    return points[points.groupby("name").cumcount(ascending=False) % every == 0]


def _by_name(chart: alt.Chart | alt.LayerChart, points: pd.DataFrame) -> alt.FacetChart:
    order = list(dict.fromkeys(points["name"]))
    return chart.properties(**_PANEL).facet(alt.Facet("name:N", sort=order), columns=3).resolve_axis(x="independent")
