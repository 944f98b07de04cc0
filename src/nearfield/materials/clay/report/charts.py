"""The figures of the bentonite study."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.materials.clay.findings import Filling
from nearfield.materials.clay.protocol import COMPLETE, IMPUTED
from nearfield.report.axes import axis_for, by_kind_of_axis, panel_x
from nearfield.report.powers import decade_axis
from nearfield.report.style import BLUE, GREEN, GREY, MOST_POINTS, ORANGE, RED, thinned

_UNANCHORED = alt.Scale(zero=False, padding=6, nice=False)
_BARS = 30
# Blue stands for the complete rows and orange for the imputed ones, in every figure.
_DATASET_COLOURS = {COMPLETE: BLUE, IMPUTED: ORANGE}
_CELL_COLOUR = alt.Color("cell:N", title=None, scale=alt.Scale(domain=["measured", "imputed"], range=[BLUE, ORANGE]))


def skewness(table: pd.DataFrame) -> Any:
    """Each feature's skewness before and after screening, a panel per `dataset`."""
    points = table.melt(["dataset", "feature"], ["before", "after"], "stage", "skewness")
    stages = ["before", "after"]
    dots = alt.Chart(points, width=260, height=alt.Step(16)).mark_point(size=50)
    return dots.encode(
        x=alt.X("skewness:Q", title="Skewness"),
        y=alt.Y("feature:N", title=None, sort=None),
        color=alt.Color("stage:N", title="Screening", scale=alt.Scale(domain=stages, range=[GREY, GREEN])),
        shape=alt.Shape("stage:N", title="Screening", scale=alt.Scale(domain=stages)),
        column=alt.Column("dataset:N"),
    )


def imputed_histogram(found: Filling) -> Any:
    """How the measured and the imputed values are spread."""
    log = found.title in found.logged
    cells = found.studied[found.studied["value"] > 0] if log else found.studied.dropna()
    edges = (np.geomspace if log else np.linspace)(cells["value"].min(), cells["value"].max(), _BARS + 1)
    bars = pd.concat(
        pd.DataFrame({"low": edges[:-1], "high": edges[1:], "rows": np.histogram(values, edges)[0], "cell": name})
        for name, values in cells.groupby("cell")["value"]
    )
    x, y = alt.X("low:Q", title=found.title, **axis_for(edges, log)), alt.Y("rows:Q", title="Rows")
    return alt.Chart(bars, height=150).mark_rect(opacity=0.6).encode(x, y, _CELL_COLOUR, x2="high:Q", y2=alt.Y2Datum(0))


def imputed_against_features(found: Filling) -> Any:
    """The measured and the imputed values, in a panel for each other input."""
    rows, y_log = thinned(found.studied, MOST_POINTS // found.others.shape[1]), found.title in found.logged
    points = pd.concat(rows.assign(feature=name, x=x, log=name in found.logged) for name, x in found.others.items())
    points = points[((points["x"] > 0) | ~points["log"]) & ((points["value"] > 0) | (not y_log))]
    y = alt.Y("value:Q", title=found.title, **axis_for(points["value"], y_log, 5))

    def panels(drawn: pd.DataFrame, log: bool) -> Any:
        dots = alt.Chart(drawn, width=140, height=110).mark_circle(size=14, opacity=0.55)
        facet = alt.Facet("feature:N", sort=drawn["feature"].unique().tolist())
        return dots.encode(panel_x(log), y, _CELL_COLOUR).facet(facet, columns=5).resolve_scale(x="independent")

    return by_kind_of_axis(points, panels)


def fold_scores(scores: pd.DataFrame, order: list[str]) -> Any:
    """Each fold's R2 and MSE on the test rows, with their mean and standard deviation."""
    datasets = [name for name in _DATASET_COLOURS if name in set(scores["dataset"])]
    colours = alt.Scale(domain=datasets, range=[_DATASET_COLOURS[name] for name in datasets])
    base = alt.Chart(width=300, height=alt.Step(11)).encode(
        y=alt.Y("model:N", title=None, sort=order),
        yOffset="dataset:N",
        color=alt.Color("dataset:N", title=None, scale=colours),
    )
    panels = []
    for field, title in {"R2": "R²", "MSE": "MSE"}.items():
        x = alt.X(f"{field}:Q", title=f"{title} on the test rows", scale=_UNANCHORED)
        layers = [base.mark_errorbar(extent="stdev").encode(x), base.mark_circle(size=16, opacity=0.6).encode(x)]
        panels.append(alt.layer(*layers, base.mark_tick(thickness=2, opacity=1).encode(x=f"mean({field}):Q")))
    return alt.hconcat(*panels, data=scores)


def density_series(series: pd.DataFrame) -> Any:
    """De/Dw against dry density, a panel per `species`. The `series` table and unseen are points; the rest, lines."""
    present = series["series"].unique().tolist()
    points = {name: colour for name, colour in {"table": "#aaaaaa", "unseen": RED}.items() if name in present}
    lines = dict(zip([name for name in present if name not in points], [BLUE, GREEN, ORANGE], strict=False))
    from_table, colours = series["series"] == "table", points | lines
    shown = pd.concat([thinned(series[from_table], MOST_POINTS // 2), thinned(series[~from_table], MOST_POINTS // 2)])
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    base = alt.Chart(width=220, height=170).encode(
        x=alt.X("density:Q", title="Dry density (kg/m³)", **axis_for(shown["density"], log=False, ticks=5)),
        y=alt.Y("ratio:Q", title="De/Dw", **decade_axis(shown["ratio"], 7)),
        color=alt.Color("series:N", title=None, scale=scale, legend=alt.Legend(orient="top", symbolOpacity=1)),
        tooltip=["series:N", alt.Tooltip("density:Q", format=".0f"), alt.Tooltip("ratio:Q", format=".3g")],
    )
    size = alt.when(alt.datum.series == "unseen").then(alt.value(70)).otherwise(alt.value(16))
    layers = [
        base.transform_filter(alt.FieldOneOfPredicate(field="series", oneOf=list(points)))
        .mark_circle(opacity=0.9)
        .encode(size=size),
        base.transform_filter(alt.FieldOneOfPredicate(field="series", oneOf=list(lines))).mark_line(),
    ]
    panels = alt.Facet("species:N", sort=series["species"].unique().tolist())
    return alt.layer(*layers, data=shown).facet(panels, columns=3).resolve_axis(x="independent")
