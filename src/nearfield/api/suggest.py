"""The next experiments."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd

from nearfield.api.qualify import with_remarks
from nearfield.decide.criteria import made_table
from nearfield.decide.experiments import most_informative, open_verdicts
from nearfield.decide.limits import Stated
from nearfield.decide.proposals import Allowed, Region, propose
from nearfield.errors import InputError
from nearfield.materials.limit_options import OneTarget
from nearfield.materials.limits_file import load_limits, make_criterion
from nearfield.materials.limits_schema import JUDGING_KEYS, LimitsFile, file_name
from nearfield.materials.registry import find_material
from nearfield.materials.saved import ModelArgument, load_model, model_path
from nearfield.model.model import Evidence, Model
from nearfield.notices import command, warn
from nearfield.options import About, GivenBasis, OutFile, Seed, Sheet, TableSource, TomlSource, split_names
from nearfield.parallel import workers
from nearfield.tables import Table, read_table, read_toml
from nearfield.tables.answers import with_results

MOST_EXPERIMENTS = 200
MOST_CANDIDATES = 10_000
DRAWN, KEPT = 20_000, 3000


def _bounds(texts: list[str]) -> dict[str, Any]:
    bounds: dict[str, Any] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not (name and (listed := split_names(value))):
            raise InputError(f'`bounds` {text}: write it like "SiO2=40:50", "pH=8" or "species=Cs,Sr".')
        if name in bounds:
            raise InputError("`bounds` names one feature twice. Give both ends at once, as in SiO2=40:50.")
        if ":" in value:
            bounds[name] = tuple(end.strip() or None for end in value.split(":"))
        else:
            bounds[name] = listed if len(listed) > 1 else listed[0]
    return bounds


_BOUNDS = About(
    "Confine a feature; or NAME=VALUE, NAME=:HIGH, NAME=A,B. Repeatable.",
    "NAME=LOW:HIGH",
    repeat=True,
    parse=_bounds,
    spellings=("--bound",),
)


@command
@workers(1)
def suggest(
    model: ModelArgument,
    n: Annotated[int, About("The number of experiments.", "N", spellings=("--n", "-n"))] = 10,
    *,
    max: Annotated[Stated, About("Aim at the boundary of this upper limit.")] = None,
    min: Annotated[Stated, About("Aim at the boundary of this lower limit.")] = None,
    bounds: Annotated[Mapping[str, Allowed] | None, _BOUNDS] = None,
    region: Annotated[
        TomlSource | None, About("Draw them from this region, as `design` does.", "REGION.toml", "toml")
    ] = None,
    candidates: Annotated[TableSource | None, About("Choose among these experiments.", "TABLE", "table")] = None,
    target: OneTarget = None,
    basis: GivenBasis = None,
    sheet: Sheet = None,
    seed: Seed = 0,
    out: OutFile = None,
) -> pd.DataFrame:
    """Return the n experiments that would teach the model most, best first, with `predict`'s columns and their `gain`.

    They aim at accuracy everywhere or, given a limit, at its pass/fail boundary. They are drawn within the measured
    ranges or a `region`, or taken from the table `candidates`.
    `bounds` look like {"SiO2": (40, None), "pH": 8, "species": ["Cs"]}.
    """
    if not 1 <= n <= MOST_EXPERIMENTS:
        raise InputError(f"`n` {n}: ask for 1 to {MOST_EXPERIMENTS} experiments.")
    if candidates is not None and (bounds or region is not None):
        raise InputError("`candidates` do not go together with `bounds` or a `region`. Give one of them.")
    if candidates is None and sheet is not None:
        raise InputError("`sheet` belongs to the table `candidates`, and none is given. Leave it out.")
    criterion = make_criterion(load_model(model, target), min, max)
    loaded = criterion.model
    if candidates is None and basis and f"{basis}%" not in loaded.space.shown_units:
        raise InputError(
            "`basis` belongs to `candidates`. Bounds and suggestions are on the basis of the model's table."
        )
    if (evidence := loaded.evidence) is None:
        raise InputError("A published model does not say where it was measured. Use a model from `nearfield fit`.")
    for caution in loaded.cautions:
        warn(caution)

    rng = np.random.default_rng(seed)
    if region is not None:
        table, basis = _in_region(loaded, evidence, region, bounds or {}, rng), None
    elif candidates is None:
        table, basis = _proposals(loaded, evidence, bounds or {}, rng), None
    else:
        table = read_table(candidates, sheet=sheet, known=loaded.reader.knows, every_row=True)
        if len(table) > MOST_CANDIDATES:
            raise table.error(f"has {len(table):,} candidates, and the most is {MOST_CANDIDATES:,}. Give a sample.")
    X, coordinates = loaded.reader.read(table, basis).X, evidence.neighbours.coordinates
    limits = criterion.required_of(table, basis).limits
    weights = open_verdicts(loaded, X, limits) if limits else np.ones(len(X))
    chosen, gains = most_informative(coordinates(evidence.data.X), coordinates(X), weights, n, rng)
    if len(chosen) < n:
        warn(f"There are only {len(chosen)} different experiments to choose from.")

    table = table.take(chosen)
    rows = loaded.reader.read(table, basis)
    if candidates is None:
        table = replace(
            table, cells=find_material(loaded.domain).completed(loaded, table.cells.reset_index(drop=True), rows.X)
        )
    results = with_remarks(loaded.predict(rows), loaded).assign(gain=gains)
    return with_results(table, results, out, inputs=[candidates, region, model_path(model)])


def _proposals(model: Model, evidence: Evidence, bounds: Mapping[str, Allowed], rng: np.random.Generator) -> Table:
    """The bounds are checked on the experiments as they are printed and read back."""
    drawn, keeps_bounds = find_material(model.domain).propose(model, evidence.data.X, bounds, DRAWN, rng)
    too_tight = InputError(
        f"None of {DRAWN:,} possible experiments meets the bounds on {', '.join(bounds)}. Widen them."
    )
    if drawn.empty:
        raise too_tight
    table = made_table(drawn.drop_duplicates(), "Experiments drawn within the bounds")
    allowed = keeps_bounds(model.reader.read(table).X)
    if not allowed.any():
        raise too_tight
    return table.take(np.flatnonzero(allowed)[:KEPT])


def _in_region(
    model: Model, evidence: Evidence, region: TomlSource, bounds: Mapping[str, Allowed], rng: np.random.Generator
) -> Table:
    """Compositions that the region's limits allow, under conditions like those measured, or within `bounds`."""
    settings = read_toml(region, LimitsFile)
    settings.note_unused(region, JUDGING_KEYS)
    try:
        drawn = find_material(model.domain).draw_region(settings, KEPT, rng)
    except InputError as error:
        raise InputError(f"{file_name(region)}: {error}") from None
    drawn = drawn[load_limits(settings.for_screening(), region).allows(made_table(drawn))].reset_index(drop=True)
    if drawn.empty:
        raise InputError(f"{file_name(region)}: none of {KEPT:,} glasses in the region meets its limits. Relax them.")
    space, measured = model.space, evidence.data.X
    free = [column for column in range(len(space.features)) if column not in space.columns("fraction")]
    ranges = Region.of(space, measured, bounds)
    if ranges.asked[space.columns("fraction")].any():
        raise InputError(f"Beside a `region`, `bounds` are for conditions. Bound the oxides in {file_name(region)}.")
    drawn = drawn.join(propose(ranges, measured, free, len(drawn), rng))
    return made_table(drawn, "Experiments drawn within the region")
