"""What a study writes: its report, its models, its study file and its results."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import tomli_w

from nearfield.api.explain import explain_study
from nearfield.explain.effects import Effects
from nearfield.explain.explanation import Explanation, usable_rows
from nearfield.files import RESULTS, output_folder
from nearfield.materials.registry import find_material
from nearfield.materials.saved import INDEX, save_model
from nearfield.model.storage import FILE_NAME
from nearfield.options import TableSource
from nearfield.provenance import record_model
from nearfield.report.explain.sections import explanation_sections
from nearfield.report.outcomes import outcome_page
from nearfield.report.page import Listing, Page, Section, start_script, write_page
from nearfield.report.several import several_page
from nearfield.report.study import study_page
from nearfield.study import file as study_file
from nearfield.study.candidates import with_meaning
from nearfield.study.diagnostics import diagnose
from nearfield.study.outcomes import OutcomeStudy
from nearfield.study.questions import Question
from nearfield.study.result import Study, TargetStudy
from nearfield.study.settings import Settings
from nearfield.study.several import Studies, TargetIndex
from nearfield.tables import Table, write_csv


def write_outputs(
    material: str,
    result: TargetStudy | Studies,
    questions: list[Question],
    table: Table,
    source: TableSource,
    settings: Settings,
    study_path: Path | None,
) -> None:
    """Write everything into `settings.out`. `table` is what was read from `source`."""
    out = Path(settings.out or "")
    explained = explain_study(result) if isinstance(result, Study) else None
    script = start_script()
    page = _page(material, result, explained, "a DataFrame" if isinstance(source, pd.DataFrame) else Path(source).name)
    derived = [x.derived.assign(target=x.name) for x in questions if x.derived is not None]
    if derived:
        caption = "Each target as it was computed from the raw measurements"
        page.sections.append(
            Section("Computed targets", [Listing("computed", caption, pd.concat(derived))], folded=True)
        )
    inputs = [source, study_path, *(getattr(settings, key) for key in settings.paths())]
    with output_folder(out, inputs=inputs) as folder:
        _save_models(result, folder)
        _record_models(result)
        write_page(replace(page, settings=settings.stored()), folder, settings.figures, script)
        if isinstance(source, pd.DataFrame):
            source, written = out / "tables" / "input.csv", folder / "tables" / "input.csv"
            write_csv(table.cells, written)
        else:
            written = Path(source)
        if study_path is None or study_path.resolve() != (out / study_file.FILE_NAME).resolve():
            content = study_file.study_file_text(material, Path(source), out, settings, written)
            (folder / study_file.FILE_NAME).write_text(content, encoding="utf-8")
        (folder / RESULTS).write_text(result.to_json(), encoding="utf-8")


def _page(material: str, result: TargetStudy | Studies, explained: Explanation | None, table_name: str) -> Page:
    if isinstance(result, Studies):
        found = {name: diagnose(study) for name, study in result.studies.items() if isinstance(study, Study)}
        return several_page(result, found, {name: _effects(x) for name, x in result.studies.items()}, table_name)
    if isinstance(result, OutcomeStudy):
        return outcome_page(result, _effects(result), table_name)
    assert isinstance(result, Study) and explained is not None
    own = find_material(material)
    further = [*own.study_sections(result), *explanation_sections(explained, own.explanation_sections(explained))]
    return study_page(result, diagnose(result), explained.traced, table_name, further)


def _effects(study: TargetStudy) -> Effects:
    return Effects.of(study.model, usable_rows(study.model.predictor, study.data.X), study.fold_predictors)


def _record_models(result: TargetStudy | Studies) -> None:
    for model in result.model.values() if isinstance(result, Studies) else [result.model]:
        weights = getattr(model.predictor.estimator, "weights_", {model.name: 1.0})
        parts = "; ".join(f"{weight:.0%} {with_meaning(name)}" for name, weight in weights.items())
        record_model(f"{model.target.title}, as fitted here: {parts}")


def _save_models(result: TargetStudy | Studies, folder: Path) -> None:
    if not isinstance(result, Studies):
        save_model(result.model, folder / FILE_NAME, result.data.X)
        return
    for name, study in result.studies.items():
        (folder / result.folders[name]).mkdir()
        _save_models(study, folder / result.folders[name])
    (folder / INDEX).write_text(tomli_w.dumps(TargetIndex(folders=result.folders).model_dump()), encoding="utf-8")
