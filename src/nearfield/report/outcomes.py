"""The report of a yes-or-no result."""

from typing import Any

import altair as alt
import pandas as pd

from nearfield.explain.effects import Effects
from nearfield.report.explain.effects import effects_figure, trace_blocks
from nearfield.report.page import Blocks, Figure, Listing, Page, Section, warnings_of
from nearfield.report.study import HOW_GOOD, WHAT_MATTERS
from nearfield.report.style import BLUE, GREY
from nearfield.report.table_read import curation_blocks, read_blocks
from nearfield.study.outcomes import OutcomeStudy

_HEADINGS = {"right": "called rightly", "brier": "Brier score", "log_loss": "log loss"}


def outcome_page(study: OutcomeStudy, effects: Effects, table_name: str) -> Page:
    sections = [
        Section("Predictions and effects", outcome_figures(study, effects)),
        Section("What was read", read_blocks(study), folded=True),
        Section("Rows that were changed or left out", curation_blocks(study), folded=True),
        Section("The models compared", outcome_tables(study), folded=True),
        Section("Each effect, with its uncertainty", trace_blocks(effects), folded=True),
    ]
    answers = {HOW_GOOD: study.summary, WHAT_MATTERS: [" ".join(effects.sentences)]}
    title = f"{study.data.target.name}, from {table_name}"
    return Page(title, [], sections, warnings_of(study), study.model.simulated, answers)


def outcome_figures(study: OutcomeStudy, effects: Effects) -> Blocks:
    caption = (
        f"How often {study.data.target.name} was yes, against the probability predicted without those rows. Bars are "
        "90% intervals. A calibrated model lies on the line."
    )
    return [Figure("calibration", caption, calibration_chart(study.tables["calibration"])), effects_figure(effects)]


def outcome_tables(study: OutcomeStudy) -> Blocks:
    tables, caption = study.tables, "Scores on unseen rows. pqm is the logistic mixture model."
    return [
        Listing("models", caption, tables["models"].rename(columns=_HEADINGS)),
        Listing("calibration", "How often it was yes, in each band of probability", tables["calibration"], True),
        Listing("held_out", "Each row's probability, predicted without its group", tables["held_out"], folded=True),
    ]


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
