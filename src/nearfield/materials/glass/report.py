"""The figures of glass: vapour hydration tests, and curves against temperature."""

import altair as alt
import pandas as pd

from nearfield.materials.glass.curve_result import TemperatureCurves
from nearfield.materials.glass.temperature import TEMPERATURE
from nearfield.report.axes import axis_for
from nearfield.report.page import Blocks, Figure, Listing, Page, Section, warnings_of
from nearfield.report.style import COLOURS

MOST_CURVES = 8


def vht_sections(series: pd.DataFrame) -> list[Section]:
    """`series` holds the tests of the glasses that were tested for more than one duration."""
    durations = series.groupby("series")["days"].nunique().sort_values(ascending=False, kind="stable")
    tests = series[series["series"].isin(durations.index[: len(COLOURS)])]
    tests = tests.assign(glass=tests.groupby("series")["glass"].transform("first"))
    base = alt.Chart(tests, width=460, height=300).encode(
        x=alt.X("days:Q", title="Duration (days)"),
        y=alt.Y("depth:Q", title="Altered depth (µm)"),
        color=alt.Color("glass:N", title=None),
    )
    dots = base.mark_point(filled=True, size=45, opacity=1).encode(
        shape=alt.Shape("bound:N", scale=alt.Scale(domain=[False, True], range=["circle", "triangle-up"]), legend=None),
        tooltip=["glass:N", "days:Q", "depth:Q"],
    )
    lines = base.transform_filter("!datum.bound").transform_regression("days", "depth", groupby=["series", "glass"])
    caption = (
        "Altered depth against time, with a least-squares line for each glass, whose slope is its rate. A triangle is "
        "a bound, which the line leaves out. A falling line points to a suspect test."
    )
    if len(durations) > len(COLOURS):
        caption += f" Of {len(durations)} such glasses, the {len(COLOURS)} with the most durations are drawn."
    blocks: Blocks = [
        Figure("depth_against_time", caption, lines.mark_line(strokeWidth=1.3).encode(detail="series:N") + dots),
        Listing("depth_against_time", "The tests of every such glass, with depths in µm", series, folded=True),
    ]
    return [Section("Tests of several durations", blocks)]


def curves_page(result: TemperatureCurves) -> Page:
    drawn = result.curves[result.curves["glass"].isin(result.curves["glass"].unique()[:MOST_CURVES])]
    points = drawn.rename(columns={TEMPERATURE: "T"}).drop(columns="note")
    x, y = (
        alt.X("T:Q", title="Temperature (°C)", scale=alt.Scale(zero=False, nice=False)),
        alt.Y(
            "predicted:Q", title=result.title, **axis_for(points[["lower", "predicted", "upper"]], result.logarithmic)
        ),
    )
    base = alt.Chart(points, width=520, height=340).encode(x, color=alt.Color("glass:N", title=None, sort=None))
    layers = [
        base.mark_area(opacity=0.15).encode(y="lower:Q", y2="upper:Q"),
        base.mark_line(strokeDash=[3, 3], strokeWidth=1).encode(y),
        base.transform_filter("datum.in_domain").mark_line().encode(y),
    ]
    caption = f"Each glass's curve with its {result.level:.0%} band. It is dashed outside the model's domain."
    if len(drawn) < len(result.curves):
        caption += f" The first {MOST_CURVES} glasses are drawn; the tables have all."
    blocks: Blocks = [Figure("curves", caption, alt.layer(*layers))]
    if len(result.temperatures):
        blocks.append(Listing("temperatures", "The temperature at each value, with its interval", result.temperatures))
    blocks.append(Listing("curves", "The points of the curves", result.curves, folded=True))
    return Page(
        f"{result.title} against temperature",
        result.summary,
        [Section("Curves", blocks)],
        warnings_of(result),
        result.simulated,
    )
