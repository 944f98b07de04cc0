"""Predicted against measured, and the errors behind it."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.model.target import Target
from nearfield.report.axes import axis_for, is_logarithmic, level_line, limit_lines
from nearfield.report.style import BLUE, GREEN, GREY, MOST_POINTS, ORANGE, RED, thinned
from nearfield.report.typography import with_powers
from nearfield.study.diagnostics import Parity

# With fewer points, each can be seen, and colouring them by how they crowd would only distract.
CROWDED = 200
_CROWDING = {"domain": [0, 0.35, 0.7, 1], "range": [BLUE, "#74a9cf", ORANGE, RED], "interpolate": "rgb"}
_NAMES = ["label:N", "row:Q"]


def parity_chart(models: dict[str, Parity], target: Target, limit: float | None = None, columns: int = 3) -> Any:
    """A panel for each model, all on the same axes, with its R² and RMSE. Points with a `part` are marked by it."""
    ends = target.natural(np.concatenate([x.points[["measured", "predicted"]].to_numpy() for x in models.values()]))
    ends = np.append(ends, [] if limit is None else [limit])
    alone = len(models) == 1
    axis, size = axis_for(ends, is_logarithmic(target), 8 if alone else 5), 380 if alone else 235
    panels = [
        _panel(parity, target, axis, limit, MOST_POINTS // len(models)).properties(
            width=size, height=size, **({} if alone else {"title": name})
        )
        for name, parity in models.items()
    ]
    return panels[0] if alone else alt.concat(*panels, columns=2 if len(panels) == 4 else columns)


def parity_caption(parity: Parity, limit: float | None) -> str:
    remarks = {
        "Red marks where points crowd.": len(parity.points) > CROWDED,
        "A triangle is a measurement that is only a bound.": parity.points["bound"].any(),
        "Points to the lower right of the red lines fail the limit, but were predicted to pass.": limit is not None,
        f"A sample of {MOST_POINTS:,} rows is drawn.": len(parity.points) > MOST_POINTS,
    }
    return " ".join(remark for remark, applies in remarks.items() if applies)


def _panel(parity: Parity, target: Target, axis: dict[str, Any], limit: float | None, most: int) -> Any:
    points = thinned(parity.points, most)
    points = points.copy() if "part" in points else points.sort_values("density")
    points[["measured", "predicted"]] = target.natural(points[["measured", "predicted"]].to_numpy())
    dots = alt.Chart().mark_point(filled=True, size=24 if len(parity.points) > CROWDED else 42, opacity=0.85)
    dots = dots.encode(
        alt.X("measured:Q", title=f"Measured {target.title}", **axis),
        alt.Y("predicted:Q", title=f"Predicted {target.title}", **axis),
        *_marking(parity.points),
        tooltip=[*_NAMES, alt.Tooltip("measured:Q", format=".4~g"), alt.Tooltip("predicted:Q", format=".4~g")],
    )
    once, (low, high) = alt.Chart().transform_aggregate(rows="count()"), axis["scale"]["domain"]
    diagonal = once.mark_rule(color=GREY).encode(alt.XDatum(low), alt.YDatum(low), alt.X2Datum(high), alt.Y2Datum(high))
    lines = [
        f"R² = {parity.r2:.3f}" + (", in logarithms" if is_logarithmic(target) else ""),
        f"RMSE = {with_powers(parity.rmse)}",
    ]
    scores = once.mark_text(align="left", baseline="top", fontSize=12, color="black", text=lines)
    layers = [diagonal, *limit_lines(limit, "xy"), dots, scores.encode(alt.XValue(8), alt.YValue(6))]
    return alt.layer(*layers, data=points)


def _marking(points: pd.DataFrame) -> list[Any]:
    """Return the colour and the shape of the points."""
    if "part" in points:
        parts, legend = ["training", "validation", "test"], {"title": None, "orient": "top"}
        return [
            alt.Color("part:N", scale={"domain": parts, "range": ["#bbbbbb", GREEN, RED]}, legend=legend),
            alt.Shape("part:N", scale={"domain": parts, "range": ["circle", "diamond", "square"]}, legend=legend),
        ]
    return [
        alt.Color("density:Q", scale=_CROWDING, legend=None) if len(points) > CROWDED else alt.ColorValue(BLUE),
        alt.Shape("bound:N", scale={"domain": [False, True], "range": ["circle", "triangle-up"]}, legend=None),
    ]


def bias_chart(bands: pd.DataFrame, target: Target) -> Any:
    """The mean residual in each band, with two standard errors either side."""
    mean, margin = bands["mean_residual"], 2 * bands["standard_error"].fillna(0)
    values = {"middle": bands["middle"], "residual": mean, "bottom": mean - margin, "top": mean + margin}
    bands = bands.assign(**{name: target.natural(x.to_numpy()) for name, x in values.items()})
    y, panels = _residual_axis(bands[["bottom", "top"]], target), []
    for name, rows in bands.groupby("banded_by"):
        along = axis_for(bands["middle"], is_logarithmic(target))
        base = alt.Chart().encode(alt.X("middle:Q", title=f"{str(name).capitalize()} {target.title}", **along))
        dots = base.mark_line(point={"color": BLUE}).encode(y, tooltip=["rows:Q"])
        spans = base.mark_rule().encode(y="bottom:Q", y2="top:Q")
        panels.append(alt.layer(_no_error(target), spans, dots, data=rows, height=200))
    return alt.hconcat(*panels)


def residual_chart(rows: pd.DataFrame, missed: np.ndarray, target: Target) -> Any:
    """Held-out residuals against the prediction, and against the distance from data."""
    real = {name: target.natural(rows[name].to_numpy()) for name in ("predicted", "residual")}
    points = rows[["label", "row", "distance"]].assign(**real, interval=np.where(missed, "outside", "inside"))
    points = thinned(points, MOST_POINTS // 2)
    colour = alt.Color(
        "interval:N", title="90% interval", scale={"domain": ["inside", "outside"], "range": [BLUE, ORANGE]}
    )
    dots = alt.Chart(height=220).mark_circle(size=22, opacity=0.7)
    dots = dots.encode(_residual_axis(points["residual"], target), colour, tooltip=_NAMES)
    axes = [
        alt.X(
            "predicted:Q", title=f"Predicted {target.title}", **axis_for(points["predicted"], is_logarithmic(target))
        ),
        alt.X("distance:Q", title="Distance from the rows that were fitted", axis={"tickCount": 6, "grid": False}),
    ]
    return alt.hconcat(*(alt.layer(_no_error(target), dots.encode(x=axis)) for axis in axes), data=points)


def _residual_axis(values: Any, target: Target) -> Any:
    """A difference of logarithms is drawn as the ratio that it stands for."""
    log, unit = is_logarithmic(target), f" ({target.unit})" if target.unit else ""
    title = "Measured ÷ predicted" if log else f"Measured − predicted{unit}"
    return alt.Y("residual:Q", title=title, **axis_for(np.append(values, 1 if log else 0), log))


def _no_error(target: Target) -> Any:
    return level_line("y", 1 if is_logarithmic(target) else 0)
