"""One report of several targets."""

from dataclasses import replace

from nearfield.report import charts
from nearfield.report.outcomes import outcome_section
from nearfield.report.page import Figure, Listing, Page, Section
from nearfield.study import diagnostics
from nearfield.study.outcomes import OutcomeStudy
from nearfield.study.run import Study
from nearfield.study.several import Studies


def several_page(studies: Studies, table_name: str) -> Page:
    overview = Listing("targets", "Each target's errors on rows that its model had not seen", studies.tables["targets"])
    sections = [Section("All targets", [overview])]
    for name, study in studies.studies.items():
        blocks = outcome_section(study).blocks if isinstance(study, OutcomeStudy) else _parity(study)
        named = [x if isinstance(x, str) else replace(x, name=f"{studies.folders[name]}_{x.name}") for x in blocks]
        sections.append(Section(name, [" ".join(study.summary), *named]))
    warnings = [notice.text for notice in studies.notices if notice.kind == "warning"]
    simulated = any(model.simulated for model in studies.model.values())
    return Page(f"{len(studies.studies)} targets, from {table_name}", studies.summary, sections, warnings, simulated)


def _parity(study: Study) -> list[str | Figure | Listing]:
    points = diagnostics.parity_points(study.data, {study.model.name: study.evidence.held_out})
    return [
        Figure(
            "parity",
            "Each row as predicted without its own group.",
            charts.parity(points, study.data.target.modelled_title),
        ),
        Listing("models", "The models' errors", study.scores, folded=True),
        Listing("held_out", "Each row's prediction and 90% interval", diagnostics.held_out_rows(study), folded=True),
        Listing("curation", "Rows that were skipped, flagged or changed", study.data.log(), folded=True),
    ]
