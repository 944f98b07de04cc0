"""The figures of an explanation. Each frame of effects has a `panel`, and an `x` or else a category's `level`."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.report.style import BLUE, GREEN, GREY, ORANGE, RED

WIDTH, HEIGHT, COLUMNS = 155, 110, 5
_LOW_TO_HIGH = alt.Scale(domain=[0, 50, 100], range=[BLUE, "#c4b5d0", RED], interpolate="rgb")
_ABOVE = alt.Legend(title=None, orient="top")
_EFFECTS = {"raises": RED, "lowers": BLUE, "rises and falls": ORANGE, "differs by level": GREEN}
_EFFECTS |= {"unclear": GREY, "little effect": "#b5b5b5"}


def traces(points: pd.DataFrame, title: str) -> Any:
    """A panel per feature: `output`, a pale band for the mean, and a dark one for the change."""
    points = points.assign(
        low=points["output"] - points["change_margin"], high=points["output"] + points["change_margin"]
    )
    present = {name: colour for name, colour in _EFFECTS.items() if name in set(points["effect"])}
    colour = alt.Color("effect:N", legend=_ABOVE, scale=alt.Scale(domain=list(present), range=list(present.values())))
    tips = [alt.Tooltip("value:Q", format=".4~g"), alt.Tooltip("output:Q", format=".4~g")]
    base = alt.Chart(width=WIDTH, height=HEIGHT).encode(x=_x())
    bands = [("mean_lower", "mean_upper", 0.13), ("low", "high", 0.4)]
    layers = [
        *(
            base.mark_area(color=GREY, opacity=opacity).encode(y=_y(low), y2=f"{high}:Q")
            for low, high, opacity in bands
            if points[low].notna().any()
        ),
        base.mark_line().encode(y=_y("output"), color=colour, tooltip=tips),
    ]
    if not points["in_domain"].all():
        rings = base.mark_point(size=14, color="black", strokeWidth=0.7)
        layers.append(rings.encode(y=_y("output"), opacity=_only("!datum.in_domain")))
    return _panels(layers, points[points["level"] == ""], title)


def levels(points: pd.DataFrame, title: str) -> Any:
    """A panel per category: the `output` at each `level`, for each `series`, within its `margin`.

    The axis spans the numeric features' points too, so that a trifling difference looks trifling.
    """
    margin = points["margin"].fillna(0)
    points = points.assign(low=points["output"] - margin, high=points["output"] + margin)
    ends, points = [float(points["low"].min()), float(points["high"].max())], points[points["level"] != ""]
    base = alt.Chart(width=260).encode(y=alt.Y("level:N", title=None, sort=None))
    x = alt.X("output:Q", title=title, scale=alt.Scale(domain=ends, zero=False, padding=10), axis=alt.Axis(tickCount=5))
    colour = _by_series(points)
    layers = [
        base.mark_rule(color=GREY).encode(x="low:Q", x2="high:Q"),
        base.mark_circle(size=50, opacity=0.9).encode(x=x, color=colour),
    ]
    return alt.layer(*layers, data=points).facet(_facet(points), columns=2).resolve_scale(y="independent")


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
            color=_by_percentile("The feature's value"),
            tooltip=["label:N", "value:N", alt.Tooltip("shap:Q", format=".3g")],
        )
    )


def dependence(points: pd.DataFrame, title: str) -> Any:
    """A panel per feature: `shap` against the feature, coloured by the `percentile` of its partner."""
    base = alt.Chart(width=WIDTH, height=HEIGHT)
    # The least height of a panel, without which a negligible feature would look as strong as any.
    reach = 0.15 * float(points["shap"].abs().max())
    means = base.transform_aggregate(x="mean(x)").transform_calculate(low=f"{-reach}", high=f"{reach}")
    dashed = means.mark_rule(color=GREY, strokeDash=[3, 3])
    layers = [
        means.mark_rule(opacity=0).encode(y=_y("low"), y2="high:Q"),
        dashed.encode(x=_x()),
        dashed.encode(y=alt.datum(0)),
        base.mark_circle(size=16, opacity=0.85).encode(
            x=_x(),
            y=_y("shap"),
            color=_by_percentile("The partner's value"),
            tooltip=["label:N", "value:N", "partner:N", alt.Tooltip("shap:Q", format=".3g")],
        ),
    ]
    return _panels(layers, points, f"SHAP value, in {title}").resolve_scale(x="independent", y="independent")


def curves(lines: pd.DataFrame, bars: pd.DataFrame, title: str) -> Any:
    """A panel per feature: each `series` by each `method`, over a histogram of `rows` from `x` to `x2`."""
    floor, room = lines["output"].min(), 0.3 * (np.ptp(lines["output"]) or 1.0)
    heights = bars["rows"] / bars.groupby("panel")["rows"].transform("max")
    bars = bars.assign(bottom=floor - room, top=floor - room * (1 - heights))[bars["rows"] > 0]
    base = alt.Chart(width=WIDTH, height=HEIGHT).encode(x=_x(), color=_by_series(lines))
    methods = alt.Scale(domain=["partial dependence", "accumulated local effect"], range=[[1, 0], [4, 3]])
    layers = [
        base.transform_filter("isValid(datum.top)")
        .mark_rect(opacity=0.25)
        .encode(x2="x2:Q", y=_y("top"), y2="bottom:Q"),
        base.transform_filter("isValid(datum.output)")
        .mark_line(strokeWidth=1.6)
        .encode(y=_y("output"), strokeDash=alt.StrokeDash("method:N", legend=_ABOVE, scale=methods)),
    ]
    return _panels(layers, pd.concat([lines, bars[bars["panel"].isin(lines["panel"])]]), title)


def rankings(bars: pd.DataFrame, columns: int = 7) -> Any:
    """A panel per ranking, with a bar per `feature`, or else a tick where `refit`."""
    y = alt.Y("feature:N", title=None, sort=bars["feature"].unique().tolist())
    base = alt.Chart(width=105, height=alt.Step(15)).encode(y=y)
    x = alt.X("size:Q", stack=None, title=None, axis=alt.Axis(tickCount=3, labelSeparation=5, format=".4~g"))
    layers = [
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
    return alt.layer(*layers, data=bars).facet(_facet(bars), columns=columns, spacing=14).resolve_scale(x="independent")


def waterfall(steps: pd.DataFrame, title: str) -> Any:
    """A bar per `step`, from `start` to `end`, with its `text`."""
    steps = steps.assign(rises=steps["end"] > steps["start"], edge=steps[["start", "end"]].max(axis=1))
    base = alt.Chart(steps, width=480, height=alt.Step(21)).encode(
        y=alt.Y("step:N", title=None, sort=None, axis=alt.Axis(labelLimit=260))
    )
    x = alt.X("start:Q", title=title, scale=alt.Scale(zero=False, padding=20))
    colour = alt.Color("rises:N", legend=None, scale=alt.Scale(domain=[False, True], range=[BLUE, RED]))
    return alt.layer(
        base.mark_bar().encode(x=x, x2="end:Q", color=colour),
        base.mark_tick(color="black", thickness=1).encode(x="end:Q"),
        base.mark_text(align="left", dx=5, color="black").encode(x="edge:Q", text="text:N"),
    )


def _x() -> Any:
    scale = alt.Scale(zero=False, nice=False, padding=4)
    return alt.X(
        "x:Q", title=None, scale=scale, axis=alt.Axis(tickCount=4, labelSeparation=5, grid=False, format=".4~g")
    )


def _y(field: str) -> Any:
    return alt.Y(
        f"{field}:Q", title=None, scale=alt.Scale(zero=False, nice=False, padding=4), axis=alt.Axis(tickCount=4)
    )


def _only(condition: str) -> Any:
    """An opacity. A filter would leave some panels without data, of which Vega warns."""
    return alt.when(condition).then(alt.value(1)).otherwise(alt.value(0))


def _by_series(frame: pd.DataFrame) -> Any:
    return alt.Color("series:N", legend=_ABOVE if frame["series"].nunique() > 1 else None)


def _by_percentile(title: str) -> Any:
    legend = alt.Legend(
        orient="top", labelExpr="datum.value ? 'high' : 'low'", values=[0, 100], gradientLength=140, titleLimit=300
    )
    colour = alt.Color("percentile:Q", title=title, scale=_LOW_TO_HIGH, legend=legend)
    return alt.when("datum.percentile >= 0").then(colour).otherwise(alt.value("#999999"))


def _facet(frame: pd.DataFrame) -> Any:
    header = alt.Header(labelLimit=WIDTH + 35, labelExpr="split(datum.value, '\\n')", labelPadding=4)
    return alt.Facet("panel:N", sort=frame["panel"].unique().tolist(), header=header)


def _panels(layers: list[Any], frame: pd.DataFrame, title: str) -> Any:
    """The panels share one title for their y axes, which is too long to stand beside each row."""
    return (
        alt.layer(*layers, data=frame)
        .facet(_facet(frame), columns=COLUMNS, spacing=12, title=title)
        .resolve_scale(x="independent")
    )


def _swarm(values: pd.Series, width: float) -> pd.Series:
    """Return offsets from -1 to 1 that spread the points which share a stretch of the axis."""
    turn = values.groupby((values / (width or 1.0)).round()).cumcount()
    offsets = (turn + 1) // 2 * (turn % 2 * 2 - 1)
    return offsets / max(offsets.abs().max(), 4)
