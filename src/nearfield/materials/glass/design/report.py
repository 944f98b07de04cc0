"""The page of a planned matrix."""

from itertools import combinations
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.materials.glass.design.result import Design
from nearfield.report.page import Figure, Listing, Page, Section
from nearfield.report.style import BLUE, ORANGE

MOST_PAIRED = 5
BACKGROUND = 300
MOST_EXISTING_DRAWN = 150
_KINDS = alt.Scale(domain=["planned", "already made", "region"], range=[BLUE, ORANGE, "#cccccc"])


def design_page(result: Design) -> Page:
    table = result.piped_table
    sections = [
        Section("Glasses", [Listing("design", "The glasses, in the order in which to melt them.", table)]),
        Section(
            "Coverage",
            [
                Figure("pairs", "The glasses over the region, for the oxides with the widest ranges.", _pairs(result)),
                Listing("coverage", f"Each oxide's range, in {result.region.basis}%.", result.coverage),
            ],
        ),
    ]
    if result.limits.criteria:
        predictions = Listing("predictions", "Each glass's predictions, with 90% intervals.", result.predictions)
        sections.append(Section("Limits", [Listing("models", "The models.", result.limits.record()), predictions]))
    warnings = [notice.text for notice in result.notices if notice.kind == "warning"]
    return Page("Test matrix", result.summary, sections, warnings, result.limits.simulated)


def _pairs(result: Design) -> Any:
    region = result.region
    groups = {
        "region": result.space.sample[:BACKGROUND],
        "already made": result.existing[:MOST_EXISTING_DRAWN],
        "planned": result.runs,
    }
    points = pd.DataFrame(100 * np.vstack(list(groups.values())), columns=region.oxides).round(3)
    points["kind"] = np.repeat(list(groups), [len(rows) for rows in groups.values()])
    widest = [region.oxides[x] for x in np.argsort(-np.ptp(region.ranges, axis=0), kind="stable")[:MOST_PAIRED]]
    scale = alt.Scale(zero=False, padding=8, nice=False)
    panels = [
        alt.Chart(width=150, height=150)
        .mark_circle(opacity=0.9)
        .encode(
            alt.X(f"{first}:Q", title=f"{first} ({region.basis}%)", scale=scale),
            alt.Y(f"{second}:Q", title=f"{second} ({region.basis}%)", scale=scale),
            alt.Color(
                "kind:N", title=None, scale=_KINDS, legend=alt.Legend(orient="top", values=[*points["kind"].unique()])
            ),
            size=alt.condition("datum.kind == 'region'", alt.value(12), alt.value(45)),
        )
        for first, second in combinations(widest, 2)
    ]
    return alt.concat(*panels, columns=4, data=points[[*widest, "kind"]])
