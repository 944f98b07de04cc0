"""The figures of a release through a buffer."""

from collections.abc import Callable
from typing import Any

import altair as alt
import pandas as pd

from nearfield.report.style import COLOURS, GREY, MOST_POINTS

DECADES_SHOWN = 7
WIDTH, HEIGHT = 560, 320
_PANEL = {"width": 200, "height": 130}
_POWERS = alt.Axis(format=".0e", tickCount=8, grid=True, gridOpacity=0.6)


def curves(points: pd.DataFrame, title: str) -> alt.LayerChart:
    """Draw lines of `value` against `time` for each `name`, and the band from `lower` to `upper` where there is one."""
    shown, y = _visible(points, title)
    names = list(dict.fromkeys(shown["name"]))
    colours = ["#000000", *COLOURS] if "total" in names else COLOURS
    scale = alt.Scale(domain=names, range=colours[: len(names)])
    base = alt.Chart(shown).encode(
        _time(), alt.Color("name:N", title=None, scale=scale, legend=alt.Legend(symbolOpacity=1))
    )
    band = base.mark_area(opacity=0.13, clip=True).encode(y("lower"), y2="upper:Q")
    line = base.mark_line(clip=True, strokeWidth=1.6).encode(y("value"))
    return (band + line).properties(width=WIDTH, height=HEIGHT)


def panels(points: pd.DataFrame, title: str) -> alt.FacetChart:
    """Draw the same as `curves`, with a panel and a scale for each name."""
    top = points.groupby("name")[["value", "upper"]].transform("max").max(axis=1)
    floor = top / 10 ** (DECADES_SHOWN - 2)
    shown = points.assign(**{end: points[end].clip(lower=floor) for end in ("lower", "upper")})
    shown = shown.assign(value=points["value"].where(points["value"] > floor))
    shown = _thinned(shown[points[["value", "upper"]].max(axis=1) > floor])
    axis = alt.Axis(format=".0e", tickCount=4)
    base = alt.Chart(shown).encode(_time(axis))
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
            _time(alt.Axis(format=".0e", tickCount=4)),
            alt.Y("moles:Q", title="mol", axis=alt.Axis(format="~g", tickCount=4)),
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
    x = alt.X("value:Q", title="rank correlation with the peak", scale=alt.Scale(domain=[-1, 1]))
    bars = base.mark_bar().encode(x, color=alt.condition("datum.clear", alt.value(COLOURS[0]), alt.value(GREY)))
    return (bars + base.mark_rule(color="black").encode(x="lower:Q", x2="upper:Q")).properties(width=380)


def _time(axis: alt.Axis = _POWERS) -> alt.X:
    return alt.X("time:Q", title="time (yr)", scale=alt.Scale(type="log", nice=False), axis=axis)


def _visible(points: pd.DataFrame, title: str) -> tuple[pd.DataFrame, Callable[[str], alt.Y]]:
    highest = points[["value", "upper"]].max(axis=1)
    floor = highest.max() / 10**DECADES_SHOWN
    shown = points[(points["time"] >= points.loc[highest > floor, "time"].min())]
    shown = shown[shown["name"].isin(points.loc[highest > floor, "name"])]
    shown = shown.assign(**{end: shown[end].clip(lower=floor / 10) for end in ("value", "lower", "upper")})
    scale = alt.Scale(type="log", domain=[floor, 2 * highest.max()], nice=False)
    return _thinned(shown), lambda field: alt.Y(f"{field}:Q", title=title, scale=scale, axis=_POWERS)


def _thinned(points: pd.DataFrame, most: int = MOST_POINTS // 2) -> pd.DataFrame:
    """Keep every few times of each curve, counting from its end."""
    every = len(points) // most + 1
    return points[points.groupby("name").cumcount(ascending=False) % every == 0]


def _by_name(chart: alt.Chart | alt.LayerChart, points: pd.DataFrame) -> alt.FacetChart:
    order = list(dict.fromkeys(points["name"]))
    return chart.properties(**_PANEL).facet(alt.Facet("name:N", sort=order), columns=3).resolve_axis(x="independent")
