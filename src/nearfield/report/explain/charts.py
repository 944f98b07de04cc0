"""The figures of an explanation. Each frame of effects has a `panel`, and an `x` or else a category's `level`."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.model.target import Target
from nearfield.report.axes import axis_for, by_kind_of_axis, is_logarithmic, level_line, panel_x
from nearfield.report.style import BLUE, GREEN, GREY, ORANGE, RED

WIDTH, HEIGHT, COLUMNS = 155, 110, 5
_LOW_TO_HIGH = alt.Scale(domain=[0, 50, 100], range=[BLUE, "#c4b5d0", RED], interpolate="rgb")
_ABOVE = alt.Legend(title=None, orient="top")
_EFFECTS = {"raises": RED, "lowers": BLUE, "rises and falls": ORANGE, "differs by level": GREEN}
_EFFECTS |= {"unclear": GREY, "little effect": "#b5b5b5"}


def traces(points: pd.DataFrame, target: Target, limit: float | None = None) -> Any:
    """A panel per feature: `output`, a pale band for the mean, and a dark one for the change."""
    limit, margin = in_view(limit, points["output"], target), points["change_margin"]
    heights = ["output", "mean_lower", "mean_upper", "low", "high"]
    points = _real(points.assign(low=points["output"] - margin, high=points["output"] + margin), heights, target)
    present = {name: colour for name, colour in _EFFECTS.items() if name in set(points["effect"])}
    colour = alt.Color("effect:N", legend=_ABOVE, scale={"domain": list(present), "range": list(present.values())})
    tips = [alt.Tooltip("x:Q", title="value", format=".4~g"), alt.Tooltip("output:Q", format=".4~g")]
    axis = axis_for(np.append(points[heights], [] if limit is None else [limit]), is_logarithmic(target), 5)
    base = alt.Chart(width=WIDTH, height=HEIGHT)
    layers = [
        base.mark_area(color=GREY, opacity=opacity).encode(_y(low, axis), y2=f"{high}:Q")
        for low, high, opacity in [("mean_lower", "mean_upper", 0.13), ("low", "high", 0.4)]
        if points[low].notna().any()
    ]
    layers.append(base.mark_line().encode(_y("output", axis), colour, tooltip=tips))
    if not points["in_domain"].all():
        rings = base.mark_point(size=14, color="black", strokeWidth=0.7)
        layers.append(rings.encode(_y("output", axis), opacity=_only("!datum.in_domain")))
    across = [] if limit is None else [level_line("y", limit, RED)]
    points = points[["panel", "log", "x", "effect", "in_domain", *heights]]
    return _panels(layers, points, f"Predicted {target.title}", across)


def in_view(limit: float | None, outputs: pd.Series, target: Target) -> float | None:
    """Return the limit, unless it is so far from the curves that drawing it would flatten them."""
    if limit is None:
        return None
    low, high = outputs.min(), outputs.max()
    return limit if 2 * low - high <= target.modelled(np.array(limit)) <= 2 * high - low else None


def levels(points: pd.DataFrame, target: Target) -> Any:
    """A panel per category: the `output` at each `level`, for each `series`, within its `margin`.

    The axis spans the numeric features' points too, so that a trifling difference looks trifling.
    """
    margin = points["margin"].fillna(0)
    points = points.assign(low=points["output"] - margin, high=points["output"] + margin)
    points = _real(points, ["output", "low", "high"], target)
    axis, points = axis_for(points[["low", "high"]], is_logarithmic(target), 5), points[points["level"] != ""]
    base = alt.Chart(width=260).encode(y=alt.Y("level:N", title=None, sort=None))
    x = alt.X("output:Q", title=f"Predicted {target.title}", **axis)
    layers = [
        base.mark_rule(color=GREY).encode(x="low:Q", x2="high:Q"),
        base.mark_circle(size=50, opacity=0.9).encode(x=x, color=_by_series(points)),
    ]
    chart = alt.layer(*layers, data=points).facet(_facet(points), columns=2)
    return chart.resolve_scale(x="independent", y="independent")


def summary(points: pd.DataFrame, title: str) -> Any:
    """A swarm per `feature` of its `shap` values, coloured by the `percentile` of its own value."""
    order = points["feature"].unique().tolist()
    offsets = points.groupby("feature", sort=False)["shap"].transform(_swarm, np.ptp(points["shap"]) / 70)
    return (
        alt.Chart(points.assign(offset=offsets), width=560, height=24 * len(order))
        .mark_circle(size=13, opacity=0.85)
        .encode(
            x=alt.X("shap:Q", title=f"SHAP value, in {title}"),
            y=alt.Y("feature:N", title=None, sort=order, axis=alt.Axis(grid=True, ticks=False)),
            yOffset=alt.YOffset("offset:Q", scale=alt.Scale(domain=[-1.2, 1.2])),
            color=_by_percentile(),
            tooltip=["label:N", "value:N", alt.Tooltip("shap:Q", format=".3g")],
        )
    )


def dependence(points: pd.DataFrame, title: str) -> Any:
    """A panel per feature: its `shap` values against its own."""
    y = alt.Y("shap:Q", title=None, **axis_for(np.append(points["shap"], 0), False, 5))
    tips = ["label:N", alt.Tooltip("x:Q", title="value", format=".4~g"), alt.Tooltip("shap:Q", format=".3g")]
    dots = alt.Chart(width=WIDTH, height=HEIGHT).mark_circle(size=16, opacity=0.7).encode(y, tooltip=tips)
    return _panels([dots], points, f"SHAP value, in {title}", [level_line("y", 0)])


def curves(lines: pd.DataFrame, bars: pd.DataFrame, target: Target) -> Any:
    """A panel per feature: each `series` by each `method`, over a histogram of `rows` from `x` to `x2`."""
    floor, room = lines["output"].min(), 0.3 * (np.ptp(lines["output"]) or 1.0)
    heights = bars["rows"] / bars.groupby("panel")["rows"].transform("max")
    bars = bars.assign(bottom=floor - room, top=floor - room * (1 - heights))[bars["rows"] > 0]
    points = _real(
        pd.concat([lines, bars[bars["panel"].isin(lines["panel"])]], ignore_index=True),
        ["output", "top", "bottom"],
        target,
    )
    axis = axis_for(points[["output", "bottom"]], is_logarithmic(target), 5)
    base = alt.Chart(width=WIDTH, height=HEIGHT).encode(color=_by_series(lines))
    methods = {"domain": ["partial dependence", "accumulated local effect"], "range": [[1, 0], [4, 3]]}
    layers = [
        base.transform_filter("isValid(datum.top)")
        .mark_rect(opacity=0.25)
        .encode(_y("top", axis), x2="x2:Q", y2="bottom:Q"),
        base.transform_filter("isValid(datum.output)")
        .mark_line(strokeWidth=1.6)
        .encode(_y("output", axis), strokeDash=alt.StrokeDash("method:N", legend=_ABOVE, scale=methods)),
    ]
    return _panels(layers, points, f"Predicted {target.title}")


def rankings(bars: pd.DataFrame, columns: int = 7) -> Any:
    """A panel per ranking, with a bar per `feature`, or else a tick where `refit`."""
    y = alt.Y("feature:N", title=None, sort=bars["feature"].unique().tolist())
    base = alt.Chart(width=105, height=alt.Step(15)).encode(y=y)
    x = alt.X("size:Q", stack=None, title=None, axis=alt.Axis(tickCount=3, labelSeparation=5, format=".4~g"))
    # The models' panels reach equally far, so that their bars can be compared.
    bars = bars.assign(reach=bars.groupby("kind")["size"].transform("max"))
    layers = [
        base.mark_tick(opacity=0).encode(x=alt.X("reach:Q", title=None)),
        base.mark_bar().encode(
            x=x,
            opacity=_only("!datum.refit"),
            color=alt.Color(
                "kind:N", legend=None, scale=alt.Scale(domain=["SHAP", "Spearman"], range=["#74a9cf", ORANGE])
            ),
            tooltip=["feature:N", alt.Tooltip("size:Q", format=".3g")],
        ),
        base.mark_tick(color="black", thickness=1).encode(x=x, opacity=_only("datum.refit")),
    ]
    title = "Mean size of the SHAP values" + (", and rank correlation" if (bars["kind"] != "SHAP").any() else "")
    chart = alt.layer(*layers, data=bars).facet(_facet(bars), columns=columns, spacing=14, title=title)
    return chart.resolve_scale(x="independent")


def waterfall(steps: pd.DataFrame, title: str, log: bool) -> Any:
    """A bar per `step`, from `start` to `end`, with its `text`."""
    steps = steps.assign(rises=steps["end"] > steps["start"], edge=steps[["start", "end"]].max(axis=1))
    base = alt.Chart(steps, width=480, height=alt.Step(21)).encode(
        y=alt.Y("step:N", title=None, sort=None, axis=alt.Axis(labelLimit=260))
    )
    x = alt.X("start:Q", title=title, **axis_for(steps[["start", "end"]], log))
    colour = alt.Color("rises:N", legend=None, scale=alt.Scale(domain=[False, True], range=[BLUE, RED]))
    return alt.layer(
        base.mark_bar().encode(x=x, x2="end:Q", color=colour),
        base.mark_tick(color="black", thickness=1).encode(x="end:Q"),
        base.mark_text(align="left", dx=5, color="black").encode(x="edge:Q", text="text:N"),
    )


def _real(frame: pd.DataFrame, columns: list[str], target: Target) -> pd.DataFrame:
    return frame.assign(**{column: target.natural(frame[column].to_numpy()) for column in columns})


def _y(field: str, axis: dict[str, Any]) -> Any:
    return alt.Y(f"{field}:Q", title=None, **axis)


def _only(condition: str) -> Any:
    """An opacity. A filter would leave some panels without data, of which Vega warns."""
    return alt.OpacityValue(0, condition={"test": condition, "value": 1})


def _by_series(frame: pd.DataFrame) -> Any:
    names = sorted(frame["series"].unique())
    return alt.Color("series:N", legend=_ABOVE if len(names) > 1 else None, scale={"domain": names})


def _by_percentile() -> Any:
    legend = {"orient": "top", "labelExpr": "datum.value ? 'high' : 'low'", "values": [0, 100], "gradientLength": 140}
    gaps = {"test": "datum.percentile < 0", "value": "#999999"}
    return alt.Color("percentile:Q", title="The feature's value", scale=_LOW_TO_HIGH, legend=legend, condition=gaps)


def _facet(frame: pd.DataFrame) -> Any:
    header = alt.Header(labelLimit=WIDTH + 35, labelExpr="split(datum.value, '\\n')", labelPadding=4)
    return alt.Facet("panel:N", sort=frame["panel"].unique().tolist(), header=header)


def _panels(layers: list[Any], frame: pd.DataFrame, title: str, across: Sequence[Any] = ()) -> Any:
    """The `layers` are drawn along each feature, and the lines `across` under them.

    The panels share one title for their y axes, which is too long to stand beside each row.
    """

    def draw(rows: pd.DataFrame, log: bool) -> Any:
        rows = rows[rows["x"] > 0] if log else rows
        chart = alt.layer(*across, *(layer.encode(x=panel_x(log)) for layer in layers), data=rows.drop(columns="log"))
        return chart.facet(_facet(rows), columns=COLUMNS, spacing=12).resolve_scale(x="independent")

    # Within a decade, a plain axis serves as well, and lets the panel keep its place in the order.
    x = frame["x"].where(frame["x"] > 0).groupby(frame["panel"].to_numpy())
    frame = frame.assign(log=frame["log"] & (x.transform("max") > 10 * x.transform("min")))
    return by_kind_of_axis(frame, draw, title=title)


def _swarm(values: pd.Series, width: float) -> pd.Series:
    """Return offsets from -1 to 1 that spread the points which share a stretch of the axis."""
    turn = values.groupby((values / (width or 1.0)).round()).cumcount()
    offsets = (turn + 1) // 2 * (turn % 2 * 2 - 1)
    return offsets / max(offsets.abs().max(), 4)
