"""The figures of glass: vapour hydration tests, and curves against temperature."""

from typing import TYPE_CHECKING

import altair as alt
import pandas as pd

from nearfield.materials.glass.temperature import TEMPERATURE
from nearfield.report.page import Figure, Listing, Page, Section
from nearfield.report.style import thinned

if TYPE_CHECKING:
    from nearfield.materials.glass.curves import TemperatureCurves

MOST_CURVES = 8


def vht_sections(series: pd.DataFrame) -> list[Section]:
    """`series` holds the tests of the glasses that were tested for more than one duration."""
    base = alt.Chart(thinned(series)).encode(
        x=alt.X("days:Q", title="Duration (days)"), y=alt.Y("depth:Q", title="Depth (µm)", scale=alt.Scale(type="log"))
    )
    dots = base.mark_point(filled=True, size=40).encode(
        shape=alt.Shape("bound:N", scale=alt.Scale(domain=[False, True], range=["circle", "triangle-up"]), legend=None),
        tooltip=["glass:N", "days:Q", "depth:Q"],
    )
    caption = "Altered depth against time, a line per glass. A triangle is a bound. A falling line is a suspect test."
    chart = base.mark_line(opacity=0.4, strokeWidth=1).encode(detail="series:N") + dots
    return [Section("Tests of several durations", [Figure("depth_against_time", caption, chart)])]


def curves_page(result: "TemperatureCurves") -> Page:
    drawn = result.curves[result.curves["glass"].isin(result.curves["glass"].unique()[:MOST_CURVES])]
    points = drawn.rename(columns={TEMPERATURE: "T"}).drop(columns="note")
    scale = alt.Scale(type="log") if result.logarithmic else alt.Scale(zero=False)
    x, y = (
        alt.X("T:Q", title="Temperature (°C)", scale=alt.Scale(zero=False, nice=False)),
        alt.Y("predicted:Q", title=result.title, scale=scale),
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
    blocks: list[str | Figure | Listing] = [Figure("curves", caption, alt.layer(*layers))]
    if len(result.temperatures):
        blocks.append(Listing("temperatures", "The temperature at each value, with its interval", result.temperatures))
    blocks.append(Listing("curves", "The points of the curves", result.curves, folded=True))
    warnings = [notice.text for notice in result.notices if notice.kind == "warning"]
    return Page(
        f"{result.title} against temperature", result.summary, [Section("Curves", blocks)], warnings, result.simulated
    )
