"""The traces through one row: a panel for each property and input, all in one view so that it redraws at once."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nearfield.api.explore.inputs import Control
from nearfield.decide.criteria import Criterion
from nearfield.report.axes import even_ticks, is_logarithmic, log_ticks
from nearfield.report.style import BLUE, GREY, RED
from nearfield.report.typography import typeset
from nearfield.web.wording import readable, readable_unit

# In pixels.
LEFT, GAP, TOP, BOTTOM, MARGIN = 54, 12, 22, 22, 9
NARROWEST, WIDEST = 78, 260
FONT = "Helvetica, Arial, sans-serif"
MOST_LEVELS_NAMED, MOST_TICKS = 3, 4


def row_height(properties: int) -> int:
    return int(np.clip(500 // properties, 108, 230))


@dataclass(frozen=True)
class _Axis:
    """Takes values from `low` to `high` to pixels from `start` to `end`."""

    low: float
    high: float
    log: bool
    start: float
    end: float

    def __call__(self, values: Any) -> Any:
        ends, values = np.array([self.low, self.high]), np.clip(np.asarray(values, dtype=float), self.low, self.high)
        if self.log:
            ends, values = np.log(ends), np.log(values)
        return (self.start + (self.end - self.start) * (values - ends[0]) / np.ptp(ends)).round(1).tolist()

    def ticks(self) -> list[float]:
        return (log_ticks if self.log else even_ticks)(self.low, self.high, MOST_TICKS)


def trace_chart(
    traces: dict[str, pd.DataFrame],
    criteria: list[Criterion],
    controls: dict[str, Control],
    ranges: dict[str, tuple[float, float]],
    width: float,
    titled: bool = False,
) -> dict[str, Any]:
    """Return the chart as Vega. On the screen, the numbers beside each row name it; a `titled` one stands alone."""
    names = list(dict.fromkeys(name for frame in traces.values() for name in frame["input"]))
    height, marks = row_height(len(criteria)), defaultdict(list)
    step = float(np.clip((width - LEFT) // max(len(names), 1), NARROWEST, WIDEST))
    bottom, columns = TOP + height * len(criteria), {}
    for number, name in enumerate(names):
        feature, left = controls[name].feature, LEFT + number * step
        low, high = (-0.5, len(feature.levels) - 0.5) if feature.levels else ranges[name]
        x = columns[name] = _Axis(low, high, bool(feature.log and low > 0), left, left + step - GAP)
        title = typeset(controls[name].name)
        marks["titles"].append({"x": (x.start + x.end) / 2, "y": TOP - 8, "text": title, "room": step - 4})
        marks["ticks"].append(
            {
                "x": (x.start + x.end) / 2,
                "y": bottom + 14,
                "text": readable_unit(controls[name].unit),
                "align": "center",
            }
        )
        if len(feature.levels) > MOST_LEVELS_NAMED:
            continue
        ends = [(x.start, readable(low), "left"), (x.end, readable(high), "right")]
        levels = [(x(position), level, "center") for position, level in enumerate(feature.levels)]
        for place, text, align in levels or ends:
            marks["ticks"].append({"x": place, "y": bottom + 2, "text": text, "align": align})
    # A condition such as the temperature may span decades, beside which every oxide would look flat.
    parts = [name for name in names if controls[name].feature.kind == "fraction"]
    for number, criterion in enumerate(criteria if names else []):
        frame, top = traces[criterion.name], TOP + number * height
        y = _value_axis(
            frame[frame["input"].isin(parts or names)],
            criterion,
            top + height - MARGIN,
            top + (2 * MARGIN if titled else MARGIN),
        )
        marks["ticks"] += [
            {"x": LEFT - 6, "y": y(tick), "text": readable(tick) if y.log else f"{tick:.6g}", "align": "right"}
            for tick in y.ticks()
        ]
        if titled:
            unit, label = criterion.model.target.unit, ": simulated data" if criterion.model.simulated else ""
            marks["names"].append(
                {"x": LEFT, "y": top + MARGIN, "text": criterion.name + (f" ({unit})" if unit else "") + label}
            )
        points = {column: frame[column].to_numpy() for column in frame}
        for name, x in columns.items():
            own = {column: values[points["input"] == name] for column, values in points.items()}
            _add_panel(marks, own, x, y, name, f"{number} {name}", bool(controls[name].feature.levels))
    size = {"width": LEFT + step * len(names), "height": bottom + BOTTOM, "padding": 0, "autosize": "none"}
    data = [{"name": name, "values": marks[name]} for name in _MARKS]
    return size | {"data": data, "marks": [_mark(name) for name in _MARKS], "config": {"text": {"font": FONT}}}


def _value_axis(frame: pd.DataFrame, criterion: Criterion, start: float, end: float) -> _Axis:
    """It holds the traces within the domain, the row's own interval, and the limits."""
    inside = frame["predicted"][frame["in_domain"]] if frame["in_domain"].any() else frame["predicted"]
    shown = frame.filter(["predicted", "lower", "upper", "min", "max"])[frame["own"]]
    values = np.concatenate([inside, shown.to_numpy(float).ravel()])
    log = is_logarithmic(criterion.model.target)
    values = values[np.isfinite(values)]
    values = np.log(values[values > 0]) if log else values
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    ends = np.array([low, high]) + np.array([-0.08, 0.08]) * (high - low or abs(high) or 1.0)
    low, high = np.exp(ends) if log else ends
    return _Axis(low, high, log, start, end)


def _add_panel(
    marks: dict[str, list], points: dict[str, np.ndarray], x: _Axis, y: _Axis, name: str, key: str, levels: bool
) -> None:
    xs, box = x(points["value"]), {"y": y.end, "y2": y.start}
    scale = {} if levels else {"input": name, "low": x.low, "high": x.high, "log": x.log}
    marks["panels"].append(box | {"x": x.start, "x2": x.end} | scale)
    marks["grid"] += [{"x": x.start, "x2": x.end, "y": y(tick), "y2": y(tick)} for tick in y.ticks()]
    edges = [x.start, *((np.array(xs[1:]) + xs[:-1]) / 2).tolist(), x.end]
    changes = np.flatnonzero(np.diff(~points["in_domain"], prepend=False, append=False)).reshape(-1, 2)
    marks["outside"] += [box | {"x": edges[first], "x2": edges[last]} for first, last in changes]
    ys, lower, upper = (
        y(np.where(np.isnan(points[x]), points["predicted"], points[x])) for x in ("predicted", "lower", "upper")
    )
    within = (points["predicted"] >= y.low) & (points["predicted"] <= y.high)
    for at, place in enumerate(xs):
        for side, part in ((-3, f"{key} {at}"), (3, f"{key} {at}")) if levels else ((0, key),):
            marks["band"].append({"key": part, "x": place + side, "y": lower[at], "y2": upper[at]})
            marks["line"].append(
                {"key": part, "x": place + side, "y": ys[at], "shown": bool(within[max(at - 1, 0) : at + 2].any())}
            )
    for limit, beyond in (("min", y.start), ("max", y.end)):
        for place, level in zip([x.start, *xs[1:-1], x.end], y(points[limit]), strict=False) if limit in points else ():
            marks["barred"].append({"key": key + limit, "x": place, "y": level, "y2": beyond})
            marks["limits"].append({"key": key + limit, "x": place, "y": level})
    for at in np.flatnonzero(points["own"])[:1]:
        marks["cursor"].append(box | {"x": xs[at], "x2": xs[at]})
        marks["dot"].append({"x": xs[at], "y": ys[at]})


# Each mark's kind, the fields that it takes, and its look.
_MARKS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "panels": ("rect", "x x2 y y2", {"fill": "#fafbfc", "stroke": "#dfe3e8", "strokeWidth": 1, "cursor": "ew-resize"}),
    "outside": ("rect", "x x2 y y2", {"fill": "#d5d8dc"}),
    "grid": ("rule", "x x2 y y2", {"stroke": "#000000", "strokeOpacity": 0.06}),
    "barred": ("area", "x y y2", {"fill": RED, "fillOpacity": 0.07}),
    "band": ("area", "x y y2", {"fill": BLUE, "fillOpacity": 0.16}),
    "limits": ("line", "x y", {"stroke": RED, "strokeWidth": 1, "strokeDash": [4, 2]}),
    "line": ("line", "x y defined=shown", {"stroke": BLUE, "strokeWidth": 1.8}),
    "cursor": ("rule", "x x2 y y2", {"stroke": GREY, "strokeDash": [2, 2]}),
    "dot": ("symbol", "x y", {"fill": "#1c1c1c", "stroke": "white", "strokeWidth": 1, "size": 46}),
    "titles": (
        "text",
        "x y text limit=room",
        {"align": "center", "baseline": "middle", "fontSize": 12, "fontWeight": 600},
    ),
    "names": ("text", "x y text", {"baseline": "middle", "fontSize": 11}),
    "ticks": ("text", "x y text align", {"baseline": "middle", "fontSize": 10.5, "fill": "#555555"}),
}


def _mark(name: str) -> dict[str, Any]:
    kind, fields, look = _MARKS[name]
    channels = {field.partition("=")[0]: {"field": field.rpartition("=")[2]} for field in fields.split()}
    encode = {"update": channels | {channel: {"value": value} for channel, value in look.items()}}
    mark = {"type": kind, "name": f"{name}_marks", "encode": encode, "interactive": name == "panels", "aria": False}
    if kind not in ("area", "line"):
        return mark | {"from": {"data": name}}
    facet = {"name": "piece", "data": name, "groupby": "key"}
    return {
        "type": "group",
        "from": {"facet": facet},
        "interactive": False,
        "marks": [mark | {"from": {"data": "piece"}}],
    }
