"""The report of the physics model's estimates."""

import math
from itertools import cycle
from typing import Any

import altair as alt
import pandas as pd

from nearfield.materials.clay.diffusivities import Diffusivities
from nearfield.report.axes import axis_for
from nearfield.report.page import Blocks, Figure, Listing, Page, Section
from nearfield.report.powers import decade_axis
from nearfield.report.style import COLOURS
from nearfield.report.typography import capitalised

MOST_PANELS = 9
_LABELS = {f"alpha{end}": f"α{end}" for end in ("", " lower", " upper")}


def diffusivity_page(found: Diffusivities) -> Page:
    table, blocks = found.table, Blocks()
    for name in (name for name in ("De", "Da") if f"{name} (m²/s)" in table):
        caption = f"{name} from the physics model, with {found.estimates[0].level:.0%} bands."
        blocks.append(Figure(name, caption, _chart(table, name, found.varied)))
    blocks.append(Listing("diffusivity", "The estimates", table, labels=_LABELS))
    return Page(
        title="Diffusion in bentonite, from physics",
        lead=found.summary[:1],
        warnings=found.cautions,
        sections=[Section("Estimates", blocks), Section("What was assumed", list(found.assumed))],
    )


def _chart(table: pd.DataFrame, name: str, varied: list[str]) -> Any:
    """Lines against the condition that varies most, and a panel for each set of the others. Else a bar a species."""
    ends = {f"{name} (m²/s)": "value", f"{name} lower (m²/s)": "lower", f"{name} upper (m²/s)": "upper"}
    # A species keeps its colour in the figure of Da, which leaves out those without a Kd.
    colours = dict(zip(table["species"].unique(), cycle(COLOURS)))
    table = table.dropna(subset=list(ends))
    points, order = table[["species", *ends]].rename(columns=ends), table["species"].unique().tolist()
    axis: dict[str, Any] = {"title": f"{name} (m²/s)", **decade_axis(table[list(ends)], 7)}
    if not varied:
        base = alt.Chart(points, width=420).encode(alt.Y("species:N", title=None, sort=order))
        band = base.mark_rule().encode(alt.X("lower:Q", **axis), x2="upper:Q")
        return band + base.mark_circle(size=60, opacity=1).encode(x="value:Q")
    along, *others = varied
    labels = [", ".join(f"{key} = {value:g}" for key, value in row.items()) for _, row in table[others].iterrows()]
    points = points.assign(x=table[along], panel=labels)
    log = along.startswith("ionic") and points["x"].min() > 0
    scale = {"domain": order, "range": [colours[species] for species in order]}
    base = alt.Chart(width=300 if others else 480, height=280).encode(
        alt.X("x:Q", title=capitalised(along), **axis_for(points["x"], log)),
        alt.Color("species:N", title=None, scale=scale, legend=alt.Legend(symbolOpacity=1)),
    )
    band = base.mark_area(opacity=0.12).encode(alt.Y("lower:Q", **axis), y2="upper:Q")
    panels = points["panel"].unique().tolist()
    panels = panels[:: math.ceil(len(panels) / MOST_PANELS)]
    chart = alt.layer(band, base.mark_line(point=True).encode(y="value:Q"), data=points[points["panel"].isin(panels)])
    return chart.facet(alt.Facet("panel:N", sort=panels), columns=2) if others else chart
