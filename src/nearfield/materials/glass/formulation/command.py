"""Recipes with the highest waste loading."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np

from nearfield.errors import InputError
from nearfield.files import output_folder
from nearfield.materials.glass.formulation.file import FormulationFile
from nearfield.materials.glass.formulation.ingredients import Ingredient, names_an_amount, read_waste, read_wastes
from nearfield.materials.glass.formulation.problem import RecipeProblem
from nearfield.materials.glass.formulation.recipe import Recipe
from nearfield.materials.glass.formulation.result import Formulation
from nearfield.materials.glass.formulation.search import solve
from nearfield.materials.glass.formulation.sensitivity import Sensitivity, dials, find_dial
from nearfield.materials.limits_file import input_files, load_limits
from nearfield.materials.limits_schema import file_name
from nearfield.notices import command, note, report_progress, warn
from nearfield.options import About, Jobs, OutFolder, Seed, Sheet, TableSource, TomlSource
from nearfield.parallel import run_tasks, workers
from nearfield.tables import read_table, read_toml

MOST_WASTES = 2000

_CURVE = About(
    'Trace the loading against a limit, named by some of its words, as in "liquidus" or "B2O3 max=10:14". Repeatable.',
    "LIMIT[=LOW:HIGH]",
    repeat=True,
)


@command
def formulate(
    problem: Annotated[
        TomlSource, About("The waste, the additives and the limits.", "PROBLEM.toml", "toml", argument=True)
    ],
    wastes: Annotated[TableSource | None, About("A waste per row, in place of [waste].", "TABLE", "table")] = None,
    *,
    curve: Annotated[Sequence[str], _CURVE] = (),
    sheet: Sheet = None,
    out: OutFolder = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> Formulation:
    """Return the best recipe for the waste in a TOML file or a dict, or for each row of the table `wastes`.

    If no waste has a recipe, raise an InputError that names the limits in conflict.
    """
    settings, name = read_toml(problem, FormulationFile), file_name(problem)
    batches, specification = _wastes(name, settings, wastes, sheet), load_limits(settings, problem)
    additives = settings.read_additives()
    try:
        settings.note_unused_retention([*batches.values(), *additives])
        problems = {label: RecipeProblem.of(x, settings, specification.criteria) for label, x in batches.items()}
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    first = next(iter(problems.values()))
    curves = [_curve(text, list(problems.values())) for text in ([curve] if isinstance(curve, str) else curve)]

    tasks = [(one, settings.glass_mass, settings.weigh_to, seed) for one in problems.values()]
    with workers(1 if len(tasks) == 1 else jobs):
        solutions = dict(zip(problems, run_tasks(solve, tasks, "Formulating" if len(tasks) > 1 else ""), strict=True))
    conflicts = {label: solution.conflict for label, solution in solutions.items() if solution.masses is None}
    if len(conflicts) == len(problems):
        reasons = [text if wastes is None else f"{label}: {text}" for label, text in conflicts.items()]
        raise InputError("\n".join([f"{name}: no recipe is feasible.", *reasons[:20]]))
    recipes = {key: None if x.masses is None else Recipe.of(problems[key], x.masses) for key, x in solutions.items()}

    sensitivity = None
    if len(problems) == 1 and (recipe := next(iter(recipes.values()))):
        sensitivity = Sensitivity(first, next(iter(solutions.values())).leads, recipe.loading, seed)
    result = Formulation(
        recipes=recipes,
        conflicts=conflicts,
        settings=settings,
        specification=specification,
        materials={label if wastes is not None else x.name: x for label, x in batches.items()}
        | {additive.name: additive for additive in additives},
        sensitivity=sensitivity,
        limit_curves=[sensitivity.against_limit(sensitivity.dials[x], ends) for x, ends in curves if sensitivity],
        cautions=[*specification.cautions, *(text for item in first.properties for text in item.poor_records())],
        from_table=wastes is not None,
    )
    for warning in result.warnings:
        warn(warning)
    if out is not None:
        _write_report(result, out, inputs=[*input_files(problem, specification), wastes])
    return result


def _wastes(
    name: str, settings: FormulationFile, wastes: TableSource | None, sheet: str | None
) -> dict[str, Ingredient]:
    if wastes is None:
        if settings.waste is None:
            raise InputError(f"{name}: has no [waste]. Add one, or give a table with `wastes`.")
        if sheet is not None:
            raise InputError("`sheet` belongs to the table `wastes`, and none is given. Leave it out.")
        return {"waste": read_waste(settings.waste)}
    if settings.waste is not None:
        note(f"{name}: [waste] is not used, since `wastes` takes its place.")
    table = read_table(wastes, sheet=sheet, known=names_an_amount, every_row=True)
    if len(table) > MOST_WASTES:
        raise table.error(f"has {len(table):,} wastes, and one run takes {MOST_WASTES:,}. Split the table.")
    return read_wastes(table)


def _curve(text: str, problems: list[RecipeProblem]) -> tuple[str, list[str] | None]:
    """Return the limit's full name and the ends of its curve, so that a slip stops the command before the search."""
    if len(problems) > 1:
        raise InputError("`curve` is drawn for one waste. Give that one under [waste].")
    words, _, span = text.partition("=")
    if span and span.count(":") != 1:
        raise InputError(f'`curve` {text}: write it like "liquidus" or "liquidus=950:1100".')
    known = dials(problems[0], np.mean(problems[0].compositions, axis=0))
    return find_dial(known, words).name, span.split(":") if span else None


def _write_report(result: Formulation, out: str | Path, inputs: list[object]) -> None:
    from nearfield.materials.glass.formulation.report import formulation_page
    from nearfield.report.page import write_page

    with output_folder(out, inputs=inputs) as folder:
        write_page(formulation_page(result), folder)
    report_progress(f"Wrote {Path(out) / 'report.html'}")
