"""The report of the physics model's estimates."""

from typing import Any

import altair as alt
import pandas as pd

from nearfield.materials.clay.diffusivities import Diffusivities
from nearfield.report.page import Figure, Listing, Page, Section

MOST_PANELS = 9
_DECADES = alt.Axis(format=".0e", tickCount=6)


def diffusivity_page(found: Diffusivities) -> Page:
    table, blocks = found.table, list[str | Figure | Listing]()
    for name in (name for name in ("De", "Da") if f"{name} (m²/s)" in table):
        caption = f"{name} from the physics model, with {found.estimates[0].level:.0%} bands."
        blocks.append(Figure(name, caption, _chart(table.dropna(subset=f"{name} (m²/s)"), name, found.varied)))
    blocks.append(Listing("diffusivity", "The estimates", table))
    return Page(
        title="Diffusion in bentonite, from physics",
        lead=found.summary[:1],
        warnings=found.cautions,
        sections=[Section("Estimates", blocks), Section("Assumed", list(found.assumed))],
    )


def _chart(table: pd.DataFrame, name: str, varied: list[str]) -> Any:
    """Lines against the condition that varies most, and a panel for each set of the others. Else a bar a species."""
    ends = {f"{name} (m²/s)": "value", f"{name} lower (m²/s)": "lower", f"{name} upper (m²/s)": "upper"}
    points, log = table[["species", *ends]].rename(columns=ends), alt.Scale(type="log")
    title, order = f"{name} (m²/s)", points["species"].unique().tolist()
    if not varied:
        base = alt.Chart(points, width=420).encode(alt.Y("species:N", title=None, sort=order))
        band = base.mark_rule().encode(alt.X("lower:Q", title=title, scale=log, axis=_DECADES), x2="upper:Q")
        return band + base.mark_circle(size=60, opacity=1).encode(x="value:Q")
    along, *others = varied
    labels = [", ".join(f"{key} = {value:g}" for key, value in row.items()) for _, row in table[others].iterrows()]
    points = points.assign(x=table[along], panel=labels)
    spread = along.startswith("ionic") and points["x"].min() > 0
    base = alt.Chart(width=300 if others else 480, height=280).encode(
        alt.X(
            "x:Q",
            title=along,
            scale=log if spread else alt.Scale(zero=False),
            axis=alt.Axis(format=".4~g", tickCount=6),
        ),
        alt.Color("species:N", title=None, sort=order, legend=alt.Legend(symbolOpacity=1)),
    )
    band = base.mark_area(opacity=0.12).encode(alt.Y("lower:Q", title=title, scale=log, axis=_DECADES), y2="upper:Q")
    panels = points["panel"].unique().tolist()
    panels = panels[:: -(-len(panels) // MOST_PANELS)]
    chart = alt.layer(band, base.mark_line(point=True).encode(y="value:Q"), data=points[points["panel"].isin(panels)])
    return chart.facet(alt.Facet("panel:N", sort=panels), columns=2) if others else chart
