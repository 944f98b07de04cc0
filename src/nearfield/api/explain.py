"""Explanations of a model: in every study's report, and on their own."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from nearfield.api.predict import read_for_model
from nearfield.errors import InputError
from nearfield.explain import summary as words
from nearfield.explain.effort import BRIEF, BRIEF_FOR_SMALL_TABLES, SMALL_TABLE_ROWS
from nearfield.explain.explanation import Choices, Explanation, Reference, Subjects, explain
from nearfield.explain.refits import extrapolation, refit_on_folds
from nearfield.explain.samples import varying
from nearfield.files import check_report_folder, output_folder
from nearfield.materials.registry import find_material
from nearfield.materials.saved import ModelArgument, load_model, model_path
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.model.reader import Rows
from nearfield.notices import command, report_progress, warn
from nearfield.options import About, Figures, GivenBasis, Jobs, NewFolder, Seed, Sheet, TableSource
from nearfield.parallel import workers
from nearfield.study.identity import row_labels
from nearfield.study.result import Study
from nearfield.study.settings import Settings
from nearfield.tables import Table, read_toml

MOST_ROWS = 20_000
MOST_OWN_ROWS = 1000
# A study's report explains about this many values, in so many rows, and ranks this many other models.
REPORT_VALUES, REPORT_ROWS, MOST_OTHER_MODELS = 1700, (20, 150), 5


@command
def explain_model(
    model: ModelArgument,
    table: Annotated[
        TableSource | None, About("Rows to explain. By default, the model's own.", "TABLE", "table", argument=True)
    ] = None,
    *,
    out: NewFolder = None,
    row: Annotated[str | int | None, About("The row for the waterfall and the traces.", "LABEL|N")] = None,
    reference: Annotated[Reference, About("What SHAP values are measured from.")] = "table",
    untied: Annotated[bool, About("In partial dependence, move each feature alone.")] = False,
    basis: GivenBasis = None,
    sheet: Sheet = None,
    figures: Figures = "svg",
    seed: Seed = 0,
    jobs: Jobs = None,
) -> Explanation:
    """Explain each row of `table`. Without one, explain the model's own rows, and refit it to test what it has learnt.

    `row` is the label or the number of the row that the waterfall explains, and that the traces start from.
    `reference="mean"` measures Shapley values from the mean row, as the glass paper does. With `untied`, partial
    dependence moves each feature alone, as the bentonite paper does.
    """
    _check_options(out, reference, figures, jobs)
    if table is None:
        loaded = load_model(model)
        subjects = _own_subjects(loaded, row)
    else:
        loaded, source, rows = read_for_model(model, table, basis, sheet)
        subjects = _table_subjects(loaded, source, rows)
    choices = Choices(reference, _position(subjects.labels, subjects.numbers, row), untied, seed)
    with workers(jobs):
        evidence = loaded.evidence if table is None else None
        refits = refit_on_folds(loaded, evidence) if evidence else []
        found = _explained(loaded, subjects, choices, refits, loaded.predictor.members())
        for caution in loaded.cautions:
            warn(caution)
        if outside := int((found.objections != "").sum()):
            warn(f"{outside} of {len(found.X)} rows are outside the model's domain. The table shap_rows says why.")
        if out is not None:
            _write(found, Path(out), figures, [table, model_path(model)])
    return found


def explain_study(study: Study) -> Explanation:
    """Explain a sample of a study's rows, with the refits that it has already made."""
    settings, model = study.settings, study.model
    choices = Choices(
        seed=settings.seed, effort=BRIEF if len(study.data) > SMALL_TABLE_ROWS else BRIEF_FOR_SMALL_TABLES
    )
    if settings.paper:
        choices = Choices(find_material(model.domain).paper_reference, seed=settings.seed)
    count = int(np.clip(REPORT_VALUES // len(model.space.names), *REPORT_ROWS))
    # Against one mean row, each explanation is cheap.
    subjects = Subjects.sample(study.data, MOST_OWN_ROWS if choices.reference == "mean" else count)
    shown = {*study.plan.candidates, *model.predictor.members()} - {model.name}
    ranked = [name for name in study.scores.sort_values("mae")["model"] if name in shown]
    others = {name: study.fitted[name] for name in ranked[:MOST_OTHER_MODELS]}
    return _explained(model, subjects, choices, study.fold_predictors, others, study)


def _explained(
    model: Model,
    subjects: Subjects,
    choices: Choices,
    refits: list[Predictor],
    others: dict[str, Predictor],
    study: Study | None = None,
) -> Explanation:
    found = explain(model, subjects, choices, refits, others)
    in_full = study is None or study.settings.paper
    asked = in_full or model.settings.get("extrapolate")
    if asked and refits and model.evidence and model.target.transform != "logit":
        found = replace(found, extrapolation=extrapolation(model, model.evidence, choices.seed, with_sweep=in_full))
    found = replace(found, sentences=words.summary(found), ranking_sentences=words.ranking(found))
    return replace(found, method=words.method(found), details=find_material(model.domain).explain(found, refits, study))


def _check_options(out: str | Path | None, reference: str, figures: str, jobs: int | None) -> None:
    if reference not in ("table", "mean"):
        raise InputError(f'`reference` is "table" or "mean", not "{reference}".')
    read_toml({"figures": figures, "jobs": jobs}, Settings)
    if out is not None:
        check_report_folder(out)


def _own_subjects(model: Model, row: str | int | None) -> Subjects:
    if model.evidence is None:
        raise InputError("This model was imported, so it has no rows of its own. Give a TABLE of rows to explain.")
    data = model.evidence.data
    return Subjects.sample(data, MOST_OWN_ROWS, _position(data.labels, data.rows, row))


def _table_subjects(model: Model, table: Table, rows: Rows) -> Subjects:
    if len(table) > MOST_ROWS:
        raise table.error(f"{len(table):,} rows, and explain takes {MOST_ROWS:,}. Give a sample, or split the table.")
    if model.evidence is None and not varying(rows.X):
        raise table.error("an imported model compares the rows with each other, so give two or more that differ.")
    if not (usable := np.isfinite(model.predictor.predict(rows.X))).all():
        raise table.error("the model gives no prediction. Fill its gaps, or remove the row.", row=int(usable.argmin()))
    label = model.settings.get("label")
    labels = row_labels(table, Settings.model_validate({"label": label and table.find(label)}))
    return Subjects(rows, table.rows, labels, len(table))


def _position(labels: np.ndarray, numbers: np.ndarray, row: str | int | None) -> int | None:
    """Return where the row with this label is, or else the one with this number."""
    if row is None:
        return None
    name = str(row).strip().lower()
    found = np.flatnonzero((np.char.lower(labels) == name) & isinstance(row, str))
    if not len(found):
        found = np.flatnonzero(numbers.astype(str) == name.removeprefix("row "))
    if not len(found):
        raise InputError(
            f'`row`: no row is "{row}". Give a label, such as "{labels[0]}", or a row number, such as {numbers[0]}.'
        )
    if len(found) > 1:
        warn(f'{len(found)} rows are labelled "{row}". The first, row {numbers[found[0]]}, is taken.')
    return int(found[0])


def _write(found: Explanation, out: Path, figures: str, inputs: list[Any]) -> None:
    from nearfield.report.explain.sections import explanation_page
    from nearfield.report.page import start_script, write_page

    script = start_script()
    page = explanation_page(found, find_material(found.model.domain).explanation_sections(found))
    with output_folder(out, inputs=inputs) as folder:
        write_page(page, folder, figures, script)
    report_progress(f"Wrote {out / 'report.html'} and {out / 'tables' / 'shap.csv'}")
