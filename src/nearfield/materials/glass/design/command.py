"""A first matrix of glasses in a region."""

from pathlib import Path
from typing import Annotated, Literal, cast

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Specification, made_table
from nearfield.decide.designs import Aim, DesignSpace, choose_repeats, choose_runs, count_terms
from nearfield.errors import InputError
from nearfield.files import check_report_folder, output_folder
from nearfield.materials.glass.composition import convert_basis, read_composition
from nearfield.materials.glass.design.result import Design
from nearfield.materials.glass.oxides import Basis, mentions_component
from nearfield.materials.glass.region import GlassRegion, read_region
from nearfield.materials.limits_file import input_files, load_limits
from nearfield.materials.limits_schema import JUDGING_KEYS, LimitsFile, file_name
from nearfield.notices import command, note, report_progress, warn
from nearfield.options import (
    About,
    CompositionSet,
    GivenBasis,
    OutFile,
    OutFolder,
    Seed,
    Sheet,
    TableSource,
    TomlSource,
)
from nearfield.parallel import workers
from nearfield.tables import read_table, read_toml, save_table

MOST_GLASSES = 500
MOST_EXISTING = 10_000
# In percent. Existing glasses with more than this of oxides that the region lacks tell less than they seem to.
FOREIGN = 2.0


@command
@workers(1)
def design(
    region: Annotated[TomlSource, About("The basis, the bounds and any limits.", "REGION.toml", "toml", argument=True)],
    n: Annotated[int, About("The number of glasses to make, in all.", "N", spellings=("--n", "-n"))] = 30,
    *,
    criterion: Annotated[
        Aim, About("Spread the glasses out, or aim at precise coefficients (d) or predictions (i).")
    ] = "space-filling",
    terms: Annotated[Literal["linear", "quadratic"], About("The mixture model that is to be fitted.")] = "linear",
    replicates: Annotated[int, About("How many of the glasses repeat another.", "N")] = 0,
    centroid: Annotated[bool, About("Include the centre of the region.")] = False,
    existing: Annotated[TableSource | None, About("Add to these glasses, already made.", "TABLE", "table")] = None,
    basis: GivenBasis = None,
    composition: CompositionSet = None,
    sheet: Sheet = None,
    seed: Seed = 0,
    out: OutFile = None,
    report: OutFolder = None,
) -> Design:
    """Return n glasses, in the order in which to melt them, within the bounds and limits of a TOML file or a dict."""
    criterion = cast(Aim, criterion.lower().removesuffix("-optimal").replace(" ", "-"))
    _check_options(n, criterion, terms, replicates, centroid)
    if report is not None:
        check_report_folder(report)
    settings, rng = read_toml(region, LimitsFile), np.random.default_rng(seed)
    settings.note_unused(region, JUDGING_KEYS if settings.limits else ("basis", "bounds"))
    if existing is None and (sheet or composition or basis not in (None, settings.basis)):
        raise InputError(
            "`basis`, `sheet` and `composition` belong to the table `existing`. The region states its own basis."
        )
    limits = load_limits(settings.for_screening(), region)
    try:
        glasses = read_region(settings)
        space = _space(glasses, limits, terms == "quadratic", seed)
    except InputError as error:
        raise InputError(f"{file_name(region)}: {error}") from None
    made = (
        np.empty((0, len(glasses.oxides)))
        if existing is None
        else _existing(existing, glasses, basis, sheet, composition)
    )

    middle = space.centroid() if centroid else made[:0]
    given, free = np.vstack([made, middle]), n - replicates - len(middle)
    lacking = count_terms(space.polytope, space.quadratic) - (
        np.linalg.matrix_rank(space.terms(given)) if len(given) else 0
    )
    if free < lacking:
        shortage = f"A {terms} model of this region needs at least {n - free + lacking} glasses, and `n` is {n}."
        if criterion != "space-filling":
            raise InputError(f"{shortage} Make more, fix some oxides, or choose `criterion=space-filling`.")
        warn(shortage)
    runs = np.vstack([middle, choose_runs(space, criterion, given, free, rng)])
    # The centre is repeated first, since its scatter stands best for that of the whole region.
    repeats = [0][: min(len(middle), replicates)]
    repeats += choose_repeats(space, runs, np.vstack([made, runs[repeats]]), replicates - len(repeats))
    runs = np.vstack([runs, runs[repeats]])[rng.permutation(n)]

    table = _table(glasses, runs, middle, len(made), limits)
    result = Design(table, glasses, space, runs, made, criterion, limits, seed)
    inputs = [existing, *input_files(region, limits)]
    if out is not None:
        save_table(table, out, inputs=inputs)
    if report is not None:
        _write_report(result, report, inputs)
    return result


def _check_options(n: int, criterion: str, terms: str, replicates: int, centroid: bool) -> None:
    if not 1 <= n <= MOST_GLASSES:
        raise InputError(f"`n` {n}: ask for 1 to {MOST_GLASSES} glasses.")
    if criterion not in ("space-filling", "d", "i"):
        raise InputError(f"`criterion` {criterion}: give space-filling, d or i.")
    if terms not in ("linear", "quadratic"):
        raise InputError(f"`terms` {terms}: give linear or quadratic.")
    if not 0 <= replicates < n - centroid:
        raise InputError("`n` counts the `replicates` and the `centroid` too, and must leave room for other glasses.")


def _space(glasses: GlassRegion, limits: Specification, quadratic: bool, seed: int) -> DesignSpace:
    def allowed(shares: np.ndarray, by: Specification = limits) -> np.ndarray:
        return by.allows(made_table(glasses.frame(shares)))

    for caution in limits.cautions:
        warn(caution)
    terms = count_terms(glasses.polytope, quadratic)
    if terms > MOST_GLASSES:
        raise InputError(
            f"needs {terms} glasses for `terms=quadratic`, and the most is {MOST_GLASSES}. Fix some oxides."
        )
    space = DesignSpace(glasses.polytope, glasses.steps, allowed if limits.criteria else None, quadratic, seed)
    if limits.criteria and len(space.sample) < 2 * terms:
        sample = glasses.polytope.sample(1000, np.random.default_rng(seed))
        shares = [
            f"{x.name} {x.requirement}: {allowed(sample, Specification([x])).mean():.1%}" for x in limits.criteria
        ]
        raise InputError(
            f"next to none of the region meets all limits. The share that meets each is: {'; '.join(shares)}. "
            "Move the bounds, relax a limit, or lower the confidence."
        )
    return space


def _existing(
    source: TableSource, region: GlassRegion, basis: Basis | None, sheet: str | None, column_set: str | None
) -> np.ndarray:
    """Return the glasses in the region's components. Other oxides count as Others, or else are left out."""
    table = read_table(source, sheet=sheet, known=mentions_component, column_set=column_set)
    if len(table) > MOST_EXISTING:
        raise table.error(f"has {len(table):,} glasses, and the most is {MOST_EXISTING:,}. Give a sample.")
    composition = read_composition(table, basis)
    amounts = pd.DataFrame(
        convert_basis(composition.fractions, composition.oxides, composition.basis, region.basis),
        columns=composition.oxides,
    )
    own = amounts.reindex(columns=region.oxides, fill_value=0.0)
    if foreign := [oxide for oxide in amounts if oxide not in region.oxides and amounts[oxide].any()]:
        rest, names = amounts[foreign].sum(axis=1), ", ".join(foreign)
        if "Others" in own:
            own["Others"] += rest
            note(f"{table.name}: {names} count as the region's Others.")
        else:
            tell = warn if 100 * rest.max() > FOREIGN else note
            tell(f"{table.name}: the region has no {names}, so up to {rest.max():.1%} of a glass is left out.")
    if not own.any(axis=1).all():
        raise table.error("has none of the region's oxides.", row=int(own.any(axis=1).argmin()))
    return own.div(own.sum(axis=1), axis=0).to_numpy()


def _table(region: GlassRegion, runs: np.ndarray, middle: np.ndarray, made: int, limits: Specification) -> pd.DataFrame:
    names = [f"D{made + number:02}" for number in range(1, len(runs) + 1)]
    first: dict[tuple[float, ...], str] = {}
    remarks = []
    for name, run in zip(names, runs.tolist(), strict=True):
        if (original := first.setdefault(tuple(run), name)) != name:
            remarks.append([f"replicate of {original}"])
        else:
            remarks.append(["centroid"] if run in middle.tolist() else [])
    for criterion in limits.criteria:
        inside = criterion.model.predict(criterion.read(made_table(region.frame(runs))))["in_domain"]
        if outside := np.flatnonzero(~inside).tolist():
            warn(f"{len(outside)} glasses are outside the domain of {criterion.name}, so its limit is less sure there.")
        for row in outside:
            remarks[row].append(f"outside the domain of {criterion.name}")
    label = ["screened by a simulated model"] if limits.simulated else []
    amounts = dict(zip(region.oxides, (100 * runs).round(region.decimals).T, strict=True))
    notes = ["; ".join([*remark, *label]) for remark in remarks]
    return pd.DataFrame({"glass": names, "basis": [f"{region.basis}%"] * len(runs), **amounts, "note": notes})


def _write_report(result: Design, out: str | Path, inputs: list[object]) -> None:
    from nearfield.materials.glass.design.report import design_page
    from nearfield.report.page import write_page

    with output_folder(out, inputs=inputs) as folder:
        write_page(design_page(result), folder)
    report_progress(f"Wrote {Path(out) / 'report.html'}")
