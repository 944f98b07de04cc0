"""One report of several targets."""

from dataclasses import replace

from nearfield.explain.effects import Effects
from nearfield.report.explain.effects import effects_table
from nearfield.report.outcomes import outcome_figures, outcome_tables
from nearfield.report.page import Blocks, Listing, Page, Section, warnings_of
from nearfield.report.study import (
    HOW_GOOD,
    WHAT_MATTERS,
    equation_blocks,
    front_figures,
    held_out_listing,
    model_blocks,
)
from nearfield.report.table_read import curation_blocks, read_blocks
from nearfield.study.diagnostics import Diagnostics
from nearfield.study.outcomes import OutcomeStudy
from nearfield.study.result import Study
from nearfield.study.several import Studies


def several_page(studies: Studies, found: dict[str, Diagnostics], effects: dict[str, Effects], table_name: str) -> Page:
    """`found` has the targets that are numbers, and `effects` has all."""
    overview = Listing("targets", "Each target's errors on rows that its model had not seen", studies.tables["targets"])
    sections = [Section("All targets", [overview])]
    for name, study in studies.studies.items():
        if isinstance(study, OutcomeStudy):
            figures, tables = outcome_figures(study, effects[name]), outcome_tables(study)
        else:
            assert isinstance(study, Study)
            own = found[name]
            figures = front_figures(study, own, effects[name])
            tables = [*model_blocks(study, own), held_out_listing(study, own), *equation_blocks(study, own)]
        blocks = [
            " ".join(study.summary),
            " ".join(effects[name].sentences),
            *figures,
            effects_table(effects[name]),
            *tables,
            *read_blocks(study, with_notes=False),
            *curation_blocks(study),
        ]
        sections.append(Section(name, _named(blocks, studies.folders[name]), folded=True))
    if notes := [notice.text for notice in studies.notices if notice.kind == "note"]:
        sections.append(Section("What was read", [*notes], folded=True))
    simulated = any(model.simulated for model in studies.model.values())
    answers = {HOW_GOOD: studies.summary, WHAT_MATTERS: [each.directions for each in effects.values()]}
    title = f"{len(studies.studies)} targets, from {table_name}"
    return Page(title, [], sections, warnings_of(studies), simulated, answers)


def _named(blocks: Blocks, prefix: str) -> Blocks:
    return [block if isinstance(block, str) else replace(block, name=f"{prefix}_{block.name}") for block in blocks]
