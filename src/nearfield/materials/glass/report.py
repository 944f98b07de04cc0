"""What a study of vapour hydration tests adds to the report."""

import altair as alt
import pandas as pd

from nearfield.report.page import Figure, Section
from nearfield.report.style import thinned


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
