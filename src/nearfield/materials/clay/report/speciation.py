"""The report of an element's species against pH."""

from typing import Any

import altair as alt

from nearfield.materials.clay.speciation import DATABASE, LEAST_SHOWN, Speciation
from nearfield.report.axes import level_line
from nearfield.report.page import Blocks, Figure, Listing, Page, Section
from nearfield.report.style import COLOURS


def speciation_page(speciation: Speciation) -> Page:
    totals = ", ".join(f"{name} {total:g}" for name, total in speciation.totals.items())
    caption = (
        f"The share of the dissolved {speciation.element} in each species. The dashed line is pH {speciation.pH:g}."
    )
    blocks: Blocks = [
        Figure("species", caption, _fractions(speciation)),
        f"Totals in mol/L: {totals}. Computed at 25 °C by PHREEQC with {DATABASE} (ThermoChimie), in a closed solution "
        f"with no solids and no change of oxidation state. Species that never reach {LEAST_SHOWN:.1%} are left out.",
        Listing("fractions", "The fractions at each pH", speciation.fractions, folded=True),
    ]
    title = f"Species of {speciation.element} in solution"
    return Page(title, speciation.summary, [Section("Fractions against pH", blocks)], speciation.warnings)


def _fractions(speciation: Speciation) -> Any:
    shares = speciation.fractions.set_index("pH")
    drawn = shares.loc[:, shares.columns.isin(shares.max().nlargest(len(COLOURS)).index)]
    points = drawn.reset_index().melt("pH", var_name="species", value_name="share")
    lines = (
        alt.Chart()
        .mark_line()
        .encode(
            alt.X("pH:Q", scale=alt.Scale(zero=False, nice=False)),
            alt.Y("share:Q", title=f"Share of the dissolved {speciation.element}", axis=alt.Axis(format="%")),
            alt.Color("species:N", title=None, sort=list(drawn.columns)),
        )
    )
    return alt.layer(lines, level_line("x", speciation.pH), data=points, width=520)
