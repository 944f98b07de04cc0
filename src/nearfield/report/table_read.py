"""The parts of a report that say what was read from the table, and what was done to it."""

import pandas as pd

from nearfield.report.page import Blocks, Listing
from nearfield.study.result import TargetStudy


def read_blocks(study: TargetStudy, with_notes: bool = True) -> Blocks:
    tables = study.tables
    return [
        *(notice.text for notice in study.notices if notice.kind == "note" and with_notes),
        Listing("columns", "What each column was taken for", tables["columns"]),
        Listing("groups", "The groups of rows that were left out together, to test the model", tables["groups"], True),
    ]


def curation_blocks(study: TargetStudy) -> Blocks:
    blocks: Blocks = []
    for step in study.model.predictor.steps:
        if reasons := getattr(step, "reasons_", None):
            caption = "Features left out, in order. The others are renormalised, and these still bound the domain."
            blocks.append(Listing("eliminated", caption, pd.DataFrame(reasons.items(), columns=["feature", "reason"])))
        if comparison := getattr(step, "comparison_", None):
            caption = "The models that fill gaps, cross-validated"
            blocks.append(Listing("imputers", caption, pd.DataFrame(comparison), folded=True))
    log = study.data.log()
    caption = "The curation log: every row that was dropped, flagged, changed or skipped, by its number in the sheet"
    return [
        *blocks,
        Listing("curation", caption, log) if len(log) else "No row was dropped, flagged, changed or skipped.",
    ]
