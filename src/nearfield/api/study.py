"""Running a study."""

import inspect
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ParamSpec, Protocol, overload

from nearfield.api.study_table import load_question, read_questions
from nearfield.files import REPORT, check_report_folder
from nearfield.materials.format_1 import migrate_settings
from nearfield.materials.registry import find_material
from nearfield.model.dataset import Dataset
from nearfield.model.model import SIMULATED
from nearfield.notices import command, note, report_progress, warn
from nearfield.options import About, Jobs, NewFolder, Scheduler, TableArgument, TableSource
from nearfield.parallel import workers
from nearfield.study import file as study_file
from nearfield.study.account import short_account
from nearfield.study.identity import marked_simulated
from nearfield.study.outcomes import validate_outcomes
from nearfield.study.questions import Question, refuse_shared_units
from nearfield.study.result import TargetStudy
from nearfield.study.run import validate
from nearfield.study.settings import Settings, names_a_file
from nearfield.study.several import Studies
from nearfield.tables import read_toml

CHECKPOINTS = ".unfinished"
AnyStudy = TargetStudy | Studies
Keywords = ParamSpec("Keywords")


class Fit(Protocol[Keywords]):
    """A function of a table and of a material's settings, as an editor sees it. A list of targets comes first."""

    @overload
    def __call__(self, table: TableSource, target: list[str], **settings: Any) -> Studies: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, table: TableSource, *args: Keywords.args, **kwargs: Keywords.kwargs) -> TargetStudy: ...


def fit_function(material: str, settings_type: Callable[Keywords, Settings]) -> Fit[Keywords]:
    """Return the material's `fit`, whose parameters are the fields of its settings."""

    def fit(table: TableSource, target: Any = None, **settings: Any) -> AnyStudy:
        return fit_material(material, table, settings | {"target": target})

    fields = inspect.signature(settings_type).parameters
    leading = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter("table", leading, annotation=TableArgument), fields["target"].replace(kind=leading)]
    parameters += [parameter for name, parameter in fields.items() if name != "target"]
    fit.__signature__ = inspect.Signature(parameters, return_annotation=AnyStudy)  # type: ignore[attr-defined]
    fit.__name__ = fit.__qualname__ = f"fit_{material}"
    fit.__doc__ = settings_type.__doc__
    return fit  # type: ignore[return-value]


@command
def run(
    study: Annotated[str | Path, About("A study file, as `fit` writes it.", "STUDY.toml", "toml", argument=True)],
    out: NewFolder = None,
    *,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **changes: Any,
) -> AnyStudy:
    """Run the study that a study file describes. Further keywords replace its settings."""
    path = Path(study) / study_file.FILE_NAME if Path(study).is_dir() else Path(study)
    material, table, settings = study_file.read_study_file(path, migrate_settings)
    for key in find_material(material).settings_type.paths():
        if names_a_file(settings.get(key)):
            settings[key] = str(path.parent / settings[key])
    changes |= {"out": out, "jobs": jobs, "scheduler": scheduler}
    return fit_material(material, table, settings | {key: x for key, x in changes.items() if x is not None}, path)


@command
def fit_material(name: str, source: TableSource, given: dict[str, Any], study_path: Path | None = None) -> AnyStudy:
    """Run a material's study of a table with the `given` settings, and write its outputs if they have an `out`."""
    material = find_material(name)
    defaults = {"simulated": isinstance(source, str | Path) and Path(source).name.lower().startswith("simulated_")}
    stated = {key: value for key, value in given.items() if value is not None}
    settings = read_toml(defaults | stated, material.settings_type, str(study_path or "settings"))
    table, questions = read_questions(material, source, settings)
    if any(marked_simulated(x, stated.get("simulated")) for x in [table, *(each.table for each in questions)]):
        questions = [replace(x, settings=x.settings.model_copy(update={"simulated": True})) for x in questions]
    if len(questions) > 1:
        refuse_shared_units(settings)
    out = None if settings.out is None else Path(settings.out)
    if out:
        check_report_folder(out, for_study=True)
    with workers(settings.jobs, settings.scheduler, out and out / CHECKPOINTS):
        result = _answer(name, questions)
    if out:
        from nearfield.api.study_outputs import write_outputs

        report_progress("Writing the report")
        # Without checkpoints: naming one for a fitted model takes longer than explaining that model.
        with workers(settings.jobs, settings.scheduler):
            write_outputs(name, result, questions, table, source, settings, study_path)
        shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
        report_progress(f"Wrote {out / REPORT}, and the model beside it")
    return result


def _answer(material: str, questions: list[Question]) -> AnyStudy:
    # A fault in the last target must not wait until the others are fitted.
    loaded = {question.name: load_question(find_material(material), question) for question in questions}
    studies: dict[str, TargetStudy] = {}
    for name, (data, settings) in loaded.items():
        if len(loaded) > 1:
            report_progress(f"Modelling {name} ({len(studies) + 1} of {len(loaded)})")
        for line in short_account(data):
            note(line)
        studies[name] = study = _study(material, data, settings)
        if study.model.simulated:
            warn(SIMULATED)
    warnings = {name: study.warnings for name, study in studies.items()}
    for warning in dict.fromkeys(text for own in warnings.values() for text in own):
        names = [name for name, own in warnings.items() if warning in own]
        warn(warning if len(names) == len(studies) else f"{', '.join(names)}: {warning}")
    return Studies(studies) if len(studies) > 1 else study


def _study(name: str, data: Dataset, settings: Settings) -> TargetStudy:
    material = find_material(name)
    if data.target.transform == "logit":
        return validate_outcomes(name, data, material.steps(data, settings), settings)
    plan = material.paper_plan(data, settings) if settings.paper else material.plan(data, settings)
    if plan.starts_from_simulated:
        settings = settings.model_copy(update={"simulated": True})
    study = validate(name, plan, settings)
    return replace(study, details=material.analyse(study))
