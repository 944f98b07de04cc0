"""The figures of the bentonite study."""

from typing import Any

import altair as alt
import pandas as pd

from nearfield.materials.clay.protocol import COMPLETE, IMPUTED
from nearfield.report.style import BLUE, GREEN, GREY, MOST_POINTS, ORANGE, RED, thinned

_UNANCHORED = alt.Scale(zero=False, padding=6, nice=False)
_FEW_TICKS = alt.Axis(tickCount=4, format=".4~g")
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


def imputed_histogram(cells: pd.DataFrame, title: str) -> Any:
    """How the measured and the imputed `value`s are spread."""
    bars = alt.Chart(thinned(cells), height=150).mark_bar(opacity=0.6)
    x = alt.X("value:Q", bin=alt.Bin(maxbins=30), title=title)
    return bars.encode(x=x, y=alt.Y("count():Q", title="Rows", stack=None), color=_CELL_COLOUR)


def imputed_against_features(cells: pd.DataFrame, others: pd.DataFrame, title: str) -> Any:
    """The measured and the imputed `value`s, a panel per column of `others`."""
    rows = thinned(cells, MOST_POINTS // others.shape[1])
    points = pd.concat(rows.assign(feature=name, x=others[name]) for name in others)
    dots = alt.Chart(points, width=170, height=110).mark_circle(size=14, opacity=0.55)
    return (
        dots.encode(
            x=alt.X("x:Q", title=None, scale=_UNANCHORED, axis=_FEW_TICKS),
            y=alt.Y("value:Q", title=title, scale=_UNANCHORED, axis=_FEW_TICKS),
            color=_CELL_COLOUR,
        )
        .facet(alt.Facet("feature:N", sort=list(others)), columns=4, spacing=10)
        .resolve_scale(x="independent")
    )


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


def parity_by_part(points: pd.DataFrame, title: str) -> Any:
    """Predicted against measured for the training, validation and test rows: a `dataset` a row, a `model` a column."""
    parts, points = ["training", "validation", "test"], thinned(points)
    ends = [
        float(points[["measured", "predicted"]].min(axis=None)),
        float(points[["measured", "predicted"]].max(axis=None)),
    ]
    base, scale = alt.Chart(width=170, height=170), alt.Scale(domain=ends, padding=6, nice=False, zero=False)
    dots = base.mark_point(filled=True, size=20, opacity=0.7).encode(
        x=alt.X("measured:Q", title=f"Measured {title}", scale=scale, axis=_FEW_TICKS),
        y=alt.Y("predicted:Q", title="Predicted", scale=scale, axis=_FEW_TICKS),
        color=alt.Color("part:N", title=None, scale=alt.Scale(domain=parts, range=[GREEN, RED, "#7b3294"])),
        shape=alt.Shape("part:N", title=None, scale=alt.Scale(domain=parts, range=["triangle-up", "circle", "square"])),
        tooltip=["row:Q", "part:N"],
    )
    line = base.transform_aggregate(rows="count()").mark_rule(color=GREY, strokeDash=[4, 4])
    line = line.encode(x=alt.datum(ends[0]), y=alt.datum(ends[0]), x2=alt.datum(ends[1]), y2=alt.datum(ends[1]))
    models = alt.Column("model:N", sort=points["model"].unique().tolist())
    return alt.layer(line, dots, data=points).facet(row="dataset:N", column=models, spacing=10)


def density_series(series: pd.DataFrame) -> Any:
    """De/Dw against dry density, a panel per `species`. The `series` table and unseen are points; the rest, lines."""
    present = series["series"].unique().tolist()
    points = {name: colour for name, colour in {"table": "#aaaaaa", "unseen": RED}.items() if name in present}
    lines = dict(zip([name for name in present if name not in points], [BLUE, GREEN, ORANGE], strict=False))
    from_table, colours = series["series"] == "table", points | lines
    shown = pd.concat([thinned(series[from_table], MOST_POINTS // 2), thinned(series[~from_table], MOST_POINTS // 2)])
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    base = alt.Chart(width=220, height=170).encode(
        x=alt.X("density:Q", title="Dry density (kg/m³)", scale=_UNANCHORED, axis=alt.Axis(tickCount=4, format="d")),
        y=alt.Y("ratio:Q", title="De/Dw", scale=alt.Scale(type="log"), axis=alt.Axis(tickCount=6, format=".4~g")),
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
    return alt.layer(*layers, data=shown).facet(panels, columns=3).resolve_scale(x="independent", y="independent")
