"""Running a study, and writing its outputs."""

import inspect
import io
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ParamSpec, Protocol

import pandas as pd

from nearfield.files import RESULTS, check_report_folder, output_folder
from nearfield.materials.interface import Material
from nearfield.materials.registry import find_material
from nearfield.model import storage
from nearfield.model.model import SIMULATED
from nearfield.notices import command, report_progress, warn
from nearfield.options import About, Jobs, NewFolder, Scheduler, TableArgument, TableSource
from nearfield.parallel import workers
from nearfield.study import file as study_file
from nearfield.study.run import Study, validate
from nearfield.study.settings import Settings
from nearfield.tables import Table, read_table, read_toml, write_csv
from nearfield.tables.headers import header_key, split_header

CHECKPOINTS = ".unfinished"
Keywords = ParamSpec("Keywords")


class Fit(Protocol[Keywords]):
    """A function of a table and of a material's settings, as an editor sees it."""

    def __call__(self, table: TableSource, *args: Keywords.args, **kwargs: Keywords.kwargs) -> Study: ...


def fit_function(material: str, settings_type: Callable[Keywords, Settings]) -> Fit[Keywords]:
    """Return the material's `fit`, whose parameters are the fields of its settings."""

    def fit(table: TableSource, target: Any = None, **settings: Any) -> Study:
        return fit_material(material, table, settings | {"target": target})

    fields = inspect.signature(settings_type).parameters
    leading = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter("table", leading, annotation=TableArgument), fields["target"].replace(kind=leading)]
    parameters += [parameter for name, parameter in fields.items() if name != "target"]
    fit.__signature__ = inspect.Signature(parameters, return_annotation=Study)  # type: ignore[attr-defined]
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
) -> Study:
    """Run the study that a study file describes. Further keywords replace its settings."""
    path = Path(study) / study_file.FILE_NAME if Path(study).is_dir() else Path(study)
    material, table, settings = study_file.read_study_file(path)
    for key in find_material(material).settings_type.paths():
        if isinstance(settings.get(key), str):
            settings[key] = str(path.parent / settings[key])
    changes |= {"out": out, "jobs": jobs, "scheduler": scheduler}
    return fit_material(material, table, settings | {key: x for key, x in changes.items() if x is not None}, path)


@command
def fit_material(name: str, source: TableSource, given: dict[str, Any], study_path: Path | None = None) -> Study:
    """Run a material's study of a table with the `given` settings, and write its outputs if they have an `out`."""
    material = find_material(name)
    defaults = {"simulated": isinstance(source, str | Path) and Path(source).name.lower().startswith("simulated_")}
    stated = {key: value for key, value in given.items() if value is not None}
    settings = read_toml(defaults | stated, material.settings_type, str(study_path or "settings"))
    table = _read(material, source, settings)
    if settings.out is None:
        with workers(settings.jobs, settings.scheduler):
            return _study(name, material, table, settings)
    out = Path(settings.out)
    check_report_folder(out, for_study=True)
    with workers(settings.jobs, settings.scheduler, out / CHECKPOINTS):
        study = _study(name, material, table, settings)
        _write_outputs(material, study, table, source, out, study_path)
    shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
    report_progress(f"Wrote {out / 'report.html'} and {out / storage.FILE_NAME}")
    return study


def _read(material: Material, source: TableSource, settings: Settings) -> Table:
    names = [settings.target, settings.group, *(settings.features or [])]
    named = {header_key(split_header(name)[0]) for name in names if name}
    return read_table(
        source,
        sheet=settings.sheet,
        known=lambda text: material.knows(text) or header_key(split_header(text)[0]) in named,
    )


def _study(name: str, material: Material, table: Table, settings: Settings) -> Study:
    data = material.load(table, settings)
    plan = material.paper_plan(data, settings) if settings.paper else material.plan(data, settings)
    study = validate(name, plan, settings)
    study = replace(study, details=material.analyse(study))
    if study.model.simulated:
        warn(SIMULATED)
    for warning in study.warnings:
        warn(warning)
    return study


def _write_outputs(
    material: Material, study: Study, table: Table, source: TableSource, out: Path, study_path: Path | None
) -> None:
    from nearfield.api.explain import study_sections
    from nearfield.report.page import write_page
    from nearfield.report.study import study_page

    report_progress("Writing the report")
    page = study_page(study, Path(table.name).name, [*material.study_sections(study), *study_sections(study)])
    text = io.StringIO()
    write_csv(table.cells.assign(**{"nearfield row": table.rows}), text)
    inputs = [source, study_path, *(getattr(study.settings, key) for key in study.settings.paths())]
    with output_folder(out, inputs=inputs) as folder:
        write_page(page, folder, study.settings.figures)
        storage.save_model(study.model, folder / storage.FILE_NAME, study.data.X, text.getvalue())
        if isinstance(source, pd.DataFrame):
            source, written = out / "tables" / "input.csv", folder / "tables" / "input.csv"
            write_csv(table.cells, written)
        else:
            written = Path(source)
        if study_path is None or study_path.resolve() != (out / study_file.FILE_NAME).resolve():
            content = study_file.study_file_text(study.model.domain, Path(source), out, study.settings, written)
            (folder / study_file.FILE_NAME).write_text(content, encoding="utf-8")
        (folder / RESULTS).write_text(study.to_json(), encoding="utf-8")
