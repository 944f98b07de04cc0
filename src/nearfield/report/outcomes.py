"""The report of a yes-or-no result."""

from typing import Any

import altair as alt
import pandas as pd

from nearfield.report.page import Figure, Listing, Section
from nearfield.report.style import BLUE, GREY
from nearfield.study.outcomes import OutcomeStudy

_HEADINGS = {"right": "called rightly", "brier": "Brier score", "log_loss": "log loss"}


def outcome_section(study: OutcomeStudy) -> Section:
    tables = study.tables
    caption = (
        f"How often {study.data.target.name} was yes, against the probability predicted without those rows. Bars are "
        "90% intervals. A calibrated model lies on the line."
    )
    return Section(
        "How far the probability holds",
        [
            Figure("calibration", caption, calibration_chart(tables["calibration"])),
            Listing("calibration", "The points of this figure", tables["calibration"], folded=True),
            Listing(
                "models",
                "Scores on unseen rows. pqm is the logistic mixture model.",
                tables["models"].rename(columns=_HEADINGS),
                folded=True,
            ),
            Listing("held_out", "Each row's probability, predicted without its group", tables["held_out"], folded=True),
            Listing("curation", "Rows that were skipped, flagged or changed", tables["curation"], folded=True),
        ],
    )


def calibration_chart(bands: pd.DataFrame) -> Any:
    whole = alt.Scale(domain=[0, 1], padding=8)
    x, y = (
        alt.X("predicted:Q", title="Predicted probability", scale=whole),
        alt.Y("observed:Q", title="Share that was yes", scale=whole),
    )
    diagonal = alt.Chart(pd.DataFrame({"predicted": [0, 1], "observed": [0, 1]})).mark_line(
        color=GREY, strokeDash=[4, 4]
    )
    base = alt.Chart(bands)
    return alt.layer(
        diagonal.encode(x, y),
        base.mark_rule(color=BLUE).encode(x, y="lower:Q", y2="upper:Q"),
        base.mark_circle(color=BLUE, size=70, opacity=1).encode(x, y, tooltip=["rows:Q", "yes:Q"]),
    ).properties(width=300, height=300)
