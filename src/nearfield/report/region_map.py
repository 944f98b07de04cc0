"""The chart of a map: contours of one property, over the verdict on all limits."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.decide.criteria import Criterion
from nearfield.decide.maps import TRIANGLE, RegionMap
from nearfield.report.style import COLOURS, vega_lite

SIZE = 420
_AREAS = {
    "pass": ("meets all limits", "#b5e0c4"),
    "uncertain": ("uncertain", "#fdf3d3"),
    "fail": ("fails a limit", "#f6d5d0"),
    "inside": ("in the model's domain", "#eef4fa"),
    "outside": ("outside a model's domain", "#dedede"),
}
_INK = "#333333"


def map_specification(found: RegionMap, criterion: Criterion) -> dict[str, Any]:
    """Return the chart as Vega-Lite in the shared look, with its label if a model is simulated."""
    return vega_lite(map_chart(found, criterion), "Simulated data" if found.specification.simulated else "")


def map_chart(found: RegionMap, criterion: Criterion) -> Any:
    """The dot is the row that the map was drawn through."""
    areas, contours, edges = found.areas(), found.contours(criterion), found.edges()
    kinds = [kind for kind in _AREAS if kind in set(areas["verdict"])]
    words, colours = zip(*(_AREAS[kind] for kind in kinds), strict=True)
    areas["verdict"] = areas["verdict"].map(dict(zip(kinds, words, strict=True)))
    shade = {"field": "verdict", "type": "nominal", "title": None, "scale": {"domain": words, "range": colours}}
    edge = {"field": "limit", "type": "nominal", "title": "Edges of the limits", "scale": {"range": COLOURS}}
    place = _place(found)
    layers = [
        _layer(areas, {"type": "rect", "strokeWidth": 0.7}, place, fill=shade, stroke=shade | {"legend": None}),
        *(_triangle(found, place) if found.is_ternary else []),
        _layer(contours, {"type": "rule", "color": _INK, "strokeWidth": 0.7, "strokeCap": "round"}, place),
        _layer(found.bounds(), {"type": "rule", "color": "#999999", "strokeWidth": 1.5, "strokeCap": "round"}, place),
        _layer(edges, {"type": "rule", "strokeWidth": 2.2, "strokeCap": "round"}, place, color=edge),
        _layer(_labels(contours, found), {"type": "text", "stroke": "white", "strokeWidth": 4, "opacity": 0.8}, place),
        _layer(_labels(contours, found), {"type": "text", "color": _INK}, place),
        _layer(
            pd.DataFrame([found.here], columns=["x", "y"]),
            {"type": "circle", "size": 110, "color": "black", "stroke": "white", "opacity": 1, "clip": True},
            place,
        ),
    ]
    unit = criterion.model.target.unit
    return alt.LayerChart(
        layer=[layer for layer in layers if layer is not None],
        title=f"Contours: {criterion.name}" + (f" ({unit})" if unit else ""),
        width=SIZE * 1.3 if found.is_ternary else SIZE,
        height=SIZE * 1.1 if found.is_ternary else SIZE,
        resolve={"scale": {"stroke": "independent", "color": "independent"}},
    )


def _place(found: RegionMap) -> dict[str, Any]:
    axes: list[dict[str, Any]] = [{"scale": {"domain": ends}, "axis": None} for ends in ([-0.15, 1.15], [-0.13, 0.97])]
    if not found.is_ternary:
        axes = [
            {"title": title, "scale": {"domain": list(ends), "nice": False, "zero": False}, "axis": {"grid": False}}
            for title, ends in found.ranges.items()
        ]
    return {name: {"field": name, "type": "quantitative"} | axis for name, axis in zip("xy", axes, strict=True)}


def _layer(rows: pd.DataFrame, mark: dict[str, Any], place: dict[str, Any], **channels: Any) -> Any:
    channels |= {name: {"field": name} for name in ("x2", "y2", "text") if name in rows}
    encoding = alt.FacetedEncoding(**place, **channels)
    # Altair copies a list, row by row, each time that it touches a layer. It leaves a tuple alone.
    data: Any = {"values": tuple(rows.round(6).to_dict("records"))}
    return alt.Chart(data, encoding, mark) if len(rows) else None  # type: ignore[arg-type]


def _labels(contours: pd.DataFrame, found: RegionMap) -> pd.DataFrame:
    """Label each line where it comes nearest to a point beside the middle of the map, away from the dot."""
    low, span = found.places.min(axis=0), np.ptp(found.places, axis=0)
    distance = (((contours[["x", "y"]] - low) / span - [0.42, 0.3]) ** 2).sum(axis=1)
    nearest = contours.loc[distance.groupby(contours["level"]).idxmin()]
    return nearest[["x", "y"]].assign(text=[f"{level:.6g}" for level in nearest["level"]])


def _triangle(found: RegionMap, place: dict[str, Any]) -> list[Any]:
    """Each side has the scale of the corner at its end, and each tick continues that scale's grid line."""
    lines, ticks, texts = [], [], []
    for corner, (title, (low, high)) in enumerate(found.ranges.items()):
        tip, start, other = TRIANGLE[corner], TRIANGLE[corner - 1], TRIANGLE[corner - 2]
        step = next(x for x in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20) if (high - low) / x <= 7)
        ticks.append([*start, *tip])
        for value in step * np.arange(np.ceil(low / step), high / step + 1e-9):
            share = (value - low) / (high - low)
            on_side = start + share * (tip - start)
            lines.append([*on_side, *(other + share * (tip - other))])
            ticks.append([*on_side, *(on_side + 0.018 * (start - other))])
            texts.append([*(on_side + 0.045 * (start - other)), f"{value:.6g}"])
        middle = (start + tip) / 2
        texts.append([*(middle + (middle - other) * [0.26, 0.12]), title])
    ends = ["x", "y", "x2", "y2"]
    return [
        _layer(pd.DataFrame(lines, columns=ends), {"type": "rule", "color": "white", "strokeWidth": 0.8}, place),
        _layer(pd.DataFrame(ticks, columns=ends), {"type": "rule", "color": "#888888"}, place),
        _layer(pd.DataFrame(texts, columns=["x", "y", "text"]), {"type": "text", "fontSize": 12}, place),
    ]
