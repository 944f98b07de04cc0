"""The figures of a study's table, and of its tuning."""

from typing import Any

import altair as alt
import pandas as pd

from nearfield.report.axes import by_kind_of_axis, panel_x
from nearfield.report.style import RED

MOST_HISTOGRAMS = 40


def histograms(bars: pd.DataFrame) -> Any:
    """A small histogram for each of the first `name`s, with a line at its median."""

    def panels(rows: pd.DataFrame, log: bool) -> Any:
        base = alt.Chart(width=150, height=60)
        y = alt.Y("rows:Q", title=None, axis={"tickCount": 2, "tickMinStep": 1})
        columns = base.mark_rect().encode(panel_x(log), y, x2="high:Q", y2=alt.Y2Datum(0))
        median = base.mark_rule(color=RED).encode(x="min(median):Q")
        facet = alt.Facet("name:N", sort=rows["name"].unique().tolist(), header={"labelLimit": 190})
        chart = alt.layer(columns, median, data=rows).facet(facet, columns=5, spacing=10)
        return chart.resolve_scale(x="independent", y="independent")

    drawn = bars["name"].isin(bars["name"].unique()[:MOST_HISTOGRAMS]) & (bars["rows"] > 0)
    return by_kind_of_axis(bars[drawn].rename(columns={"low": "x"}), panels)


def convergence(history: pd.DataFrame) -> Any:
    """The least `error` after each `evaluation`, a panel per `dataset`."""
    lines = alt.Chart(history, width=320, height=220).mark_line(interpolate="step-after")
    return lines.encode(
        x=alt.X("evaluation:Q", title="Evaluations", axis=alt.Axis(tickMinStep=1)),
        y=alt.Y("error:Q", title="Least validation MSE so far", scale=alt.Scale(type="log", nice=False, padding=8)),
        color=alt.Color("model:N", title=None, sort=None),
        column=alt.Column("dataset:N"),
        tooltip=["model:N", alt.Tooltip("error:Q", format=".3g")],
    )
