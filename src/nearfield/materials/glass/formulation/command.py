"""Recipes with the highest waste loading."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import pandas as pd

from nearfield.errors import InputError
from nearfield.files import output_folder
from nearfield.materials.glass.formulation.constraints import Property, user_bounds
from nearfield.materials.glass.formulation.file import FormulationFile
from nearfield.materials.glass.formulation.ingredients import (
    Ingredient,
    names_an_amount,
    read_additive,
    read_waste,
    read_wastes,
)
from nearfield.materials.glass.formulation.recipe import Recipe
from nearfield.materials.glass.formulation.result import Formulation
from nearfield.materials.glass.formulation.search import Problem, loading_curve, solve
from nearfield.materials.saved import load_model, model_path
from nearfield.model.model import Model
from nearfield.notices import command, report_progress, warn
from nearfield.options import About, Jobs, OutFolder, Seed, Sheet, TableSource, TomlSource
from nearfield.parallel import run_tasks, workers
from nearfield.tables import read_table, read_toml

MOST_WASTES = 2000


@command
def formulate(
    problem: Annotated[
        TomlSource, About("The waste, the additives and the limits.", "PROBLEM.toml", "toml", argument=True)
    ],
    wastes: Annotated[TableSource | None, About("A waste per row, in place of [waste].", "TABLE", "table")] = None,
    *,
    sheet: Sheet = None,
    out: OutFolder = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> Formulation:
    """Return the best recipe for the waste in a TOML file or a dict, or for each row of the table `wastes`.

    If no waste has a recipe, raise an InputError that names the limits in conflict.
    """
    settings = read_toml(problem, FormulationFile)
    name, folder = ("settings", Path()) if isinstance(problem, Mapping) else (str(problem), Path(problem).parent)
    batches = _wastes(name, settings, wastes, sheet)
    models = _models(settings, folder)
    try:
        problems = {label: pose(waste, settings, models) for label, waste in batches.items()}
    except InputError as error:
        raise InputError(f"{name}, [[limits]]: {error}") from None

    tasks = [(one, settings.glass_mass, settings.weigh_to, seed) for one in problems.values()]
    with workers(1 if len(tasks) == 1 else jobs):
        solutions = dict(zip(problems, run_tasks(solve, tasks, "Formulating" * (len(tasks) > 1)), strict=True))
    conflicts = {label: solution.conflict for label, solution in solutions.items() if solution.masses is None}
    if len(conflicts) == len(problems):
        reasons = [text if wastes is None else f"{label}: {text}" for label, text in conflicts.items()]
        raise InputError("\n".join([f"{name}: no recipe is feasible.", *reasons[:20]]))
    recipes = {key: None if x.masses is None else Recipe.of(problems[key], x.masses) for key, x in solutions.items()}

    def find_curve() -> dict[float, float]:
        if len(problems) > 1:
            return {}
        with workers(1):
            return loading_curve(next(iter(problems.values())), result.recipe.loading, seed)

    cautions = list(dict.fromkeys(f"{model.target.name}: {text}" for model in models for text in model.cautions))
    properties = next(iter(problems.values())).properties
    cautions += [text for item in properties for text in item.poor_records(settings.confidence)]
    simulated = any(model.simulated for model in models)
    result = Formulation(
        recipes, conflicts, find_curve, settings.confidence, settings.claim, cautions, simulated, wastes is not None
    )
    for warning in result.warnings:
        warn(warning)
    if out is not None:
        _write_report(result, out, inputs=[problem, wastes])
    return result


def _wastes(
    name: str, settings: FormulationFile, wastes: str | Path | pd.DataFrame | None, sheet: str | None
) -> dict[str, Ingredient]:
    if wastes is None:
        if settings.waste is None:
            raise InputError(f"{name}: has no [waste]. Add one, or give a table with `wastes`.")
        return {"waste": read_waste(settings.waste)}
    table = read_table(wastes, sheet=sheet, known=names_an_amount)
    if len(table) > MOST_WASTES:
        raise table.error(f"has {len(table):,} wastes, and one run takes {MOST_WASTES:,}. Split the table.")
    return read_wastes(table)


def _models(settings: FormulationFile, folder: Path) -> list[Model]:
    return [load_model(model_path(x.model, folder) or x.model) for x in settings.limits]


def pose(waste: Ingredient, settings: FormulationFile, models: list[Model]) -> Problem:
    # In a fixed order, so that the order in the file changes no result.
    materials = [waste, *(read_additive(name, assay) for name, assay in sorted(settings.additives.items()))]
    oxides = sorted({oxide for material in materials for oxide in material.oxides})
    properties = [
        Property.of(model, entry, settings, oxides) for model, entry in zip(models, settings.limits, strict=True)
    ]
    return Problem(materials, oxides, list(user_bounds(settings.bounds, oxides)), properties, settings.confidence)


def _write_report(result: Formulation, out: str | Path, inputs: list[object]) -> None:
    from nearfield.materials.glass.formulation.report import formulation_page
    from nearfield.report.page import write_page

    with output_folder(out, inputs=inputs) as folder:
        write_page(formulation_page(result), folder)
    report_progress(f"Wrote {Path(out) / 'report.html'}")
