"""Fitting and planning diffusion cells."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import tomli_w

from nearfield.errors import InputError
from nearfield.files import output_folder
from nearfield.materials.clay.inputs import in_usual_unit
from nearfield.materials.clay.species import find_species
from nearfield.notices import command, note, warn
from nearfield.options import About, Level, OutFile, OutFolder, TableSource, TomlSource
from nearfield.parallel import workers
from nearfield.tables import read_toml, save_table, write_csv
from nearfield.tables.limits import WORKBOOK_SUFFIXES
from nearfield.transport.cell.decay import undeclared_decay
from nearfield.transport.cell.experiment import Experiment
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.fitting import fit_experiment
from nearfield.transport.cell.measurements import Profile
from nearfield.transport.cell.planning import CellPlan, plan_run
from nearfield.transport.cell.reading import read_measurement
from nearfield.transport.cell.result import CellFit
from nearfield.transport.cell.series import CellSeries
from nearfield.transport.cell.sorption import derived_draws
from nearfield.transport.clay_body import DAY
from nearfield.transport.intervals import check_level
from nearfield.transport.saved_fit import load_fit, save_fit, saved_fit_path

CellFile = Annotated[TomlSource, About("The sample, source, receiver and filters.", "CELL.toml", "toml")]


@command
def fit_cell(
    curve: Annotated[
        TableSource | Sequence[TableSource],
        About(
            "A curve or sampling log, the source's concentration, or a profile. Several are fitted jointly.",
            "TABLE...",
            "table",
            argument=True,
            repeat=True,
        ),
    ],
    cell: CellFile,
    *,
    level: Level = 0.9,
    sheet: Annotated[
        str | Sequence[str] | None, About("The workbook's sheet. Repeat it for several tables.", "NAME", repeat=True)
    ] = None,
    out: OutFolder = None,
) -> CellFit:
    """Return De, α, Da, the porosities and Kd from one cell's tables and its file (or a dict like it)."""
    tables = list(curve) if isinstance(curve, list | tuple) else [curve]
    fit = _fit(_with_sheets(tables, [sheet] if isinstance(sheet, str) else list(sheet or [])), cell, level)
    _warn({"": fit})
    if out is not None:
        with output_folder(out, inputs=[*tables, cell, _companion(cell, fit.cell)]) as folder:
            _write_fit(fit, folder)
    return fit


@command
def fit_cells(
    cells: Annotated[
        Sequence[str | Path],
        About("Each names its tables, or has CELL.csv beside it.", "CELL.toml...", "toml", argument=True, repeat=True),
    ],
    *,
    level: Level = 0.9,
    out: OutFolder = None,
) -> CellSeries:
    """Fit each cell file to the tables that it names, or else to the CSV file of the same name."""
    paths = {Path(cell).stem: Path(cell) for cell in cells}
    if not paths or len({name.casefold() for name in paths}) < len(cells):
        raise InputError("A series needs one or more cell files, each with a different name.")
    tables = {name: _named_tables(path) for name, path in paths.items()}
    series = CellSeries({name: _fit(_with_sheets(tables[name], []), path, level) for name, path in paths.items()})
    _warn({f"{name}: ": fit for name, fit in series.fits.items()})
    if out is not None:
        companions = [_companion(paths[name], fit.cell) for name, fit in series.fits.items()]
        with output_folder(out, inputs=[*cells, *chain(*tables.values()), *companions]) as folder:
            _write_series(series, folder)
    return series


@command
def plan_cell(
    cell: CellFile,
    De: Annotated[
        float | str | None,
        About("The expected De, in m²/s. By default, the physics model's.", spellings=("--De", "--de")),
    ] = None,
    alpha: Annotated[float | None, About("The expected capacity factor, unless `Kd` is given.")] = None,
    *,
    Kd: Annotated[float | str | None, About("The expected Kd, in m³/kg.", spellings=("--Kd", "--kd"))] = None,
    days: Annotated[float, About("The longest that the cell can run.", "N")] = 365,
    samples: Annotated[int, About("How many samples or slices to take.", "N")] = 20,
    noise: Annotated[float, About("The relative error of each sample.")] = 0.03,
    out: OutFile = None,
) -> CellPlan:
    """Return which experiment suits a tracer, how long to run it, and when to sample or how to slice it."""
    described = read_toml(cell, Cell)
    De = None if De is None else in_usual_unit(De, "m2/s", "`De`")
    Kd = None if Kd is None else in_usual_unit(Kd, "m3/kg", "`Kd`")
    if (alpha is None) == (Kd is None):
        raise InputError("Give either `Kd` or `alpha`. For a tracer that does not sorb, `Kd=0`.")
    if De is None or alpha is None:
        from nearfield.materials.clay.expected import expected_transport

        De, alpha = expected_transport(described, De, alpha, Kd or 0.0)
    with workers(1):
        plan = plan_run(described, De, alpha, samples, noise, days * DAY)
    if out is not None:
        save_table(plan.samples, out, inputs=[cell])
    return plan


def demo_cell(out: Path, seed: int = 0) -> CellSeries:
    """Simulate two anions at three densities, fit them, and write the inputs, the planted values and the reports."""
    from nearfield.transport.cell.simulation import simulate_cells

    simulated = simulate_cells(seed)
    with output_folder(out) as folder:
        (folder / "inputs").mkdir()
        fits = {}
        for each in simulated:
            curve, cell = (folder / "inputs" / f"{each.name}.{ending}" for ending in ("csv", "toml"))
            write_csv(each.curve, curve)
            cell.write_text(tomli_w.dumps(each.settings), encoding="utf-8")
            fits[each.name] = _fit([(curve, None)], cell, level=0.9)
        planted = pd.DataFrame({"cell": each.name, "De (m2/s)": each.De, "alpha": each.alpha} for each in simulated)
        write_csv(planted, folder / "simulated_truth.csv")
        series = CellSeries(fits)
        _warn({f"{name}: ": fit for name, fit in fits.items()})
        _write_series(series, folder)
    return series


def beside(settings: TomlSource, name: str) -> Path:
    """Return a path that a settings file names, counted from that file's folder."""
    return Path(name) if isinstance(settings, Mapping) else Path(settings).parent / name


def _named_tables(path: Path) -> list[Path]:
    named = read_toml(path, Cell).curve or f"{path.stem}.csv"
    return [path.parent / name for name in ([named] if isinstance(named, str) else named)]


def _with_sheets(tables: Sequence[Any], sheets: list[str]) -> list[tuple[TableSource, str | None]]:
    """One workbook gives a table for each sheet that is named. Several workbooks take the sheets in order."""
    if not tables:
        raise InputError("A fit needs at least one table.")
    books = [isinstance(x, str | Path) and Path(x).suffix.lower() in WORKBOOK_SUFFIXES for x in tables]
    if not sheets:
        return [(table, None) for table in tables]
    if len(tables) == 1:
        return [(tables[0], sheet) for sheet in sheets]
    if len(sheets) != sum(books):
        raise InputError(
            f"`sheet` names {len(sheets)} sheets, for {sum(books)} workbooks. Give one for each, in order."
        )
    names = iter(sheets)
    return [(table, next(names) if book else None) for table, book in zip(tables, books, strict=True)]


def _fit(tables: list[tuple[TableSource, str | None]], settings: TomlSource, level: float) -> CellFit:
    check_level(level)
    cell, companion, charge, remarks = read_toml(settings, Cell), None, None, []
    if place := _companion(settings, cell):
        saved = load_fit(place)
        companion = np.array([draw.alpha for draw in saved.draws])
        cell = cell.but(simulated=cell.simulated or saved.simulated)
        if np.quantile(companion, 0.05) > (cell.sample.total_porosity or 1):
            raise InputError(f"{place}: its α is above the total porosity, so it sorbs and cannot be a companion.")
        if differences := saved.differences(cell, cell.sample):
            remarks.append(f"The companion was at {differences}, so the accessible porosity and Kd may be off.")
        with suppress(InputError):
            if find_species(saved.species or "").charge >= 0:
                remarks.append(f"The companion, {saved.species}, is no anion: it enters pores that an anion cannot.")
    measurements = [read_measurement(table, cell, sheet, alone=len(tables) == 1) for table, sheet in tables]
    experiment = Experiment.of(cell, measurements)
    unit = cell.source.unit or next(each.unit for each in measurements if isinstance(each, Profile))
    experiment = replace(experiment, notes=(*experiment.notes, *undeclared_decay(experiment, unit)))
    try:
        charge = find_species(cell.species).charge if cell.species and cell.source.concentration else None
    except InputError as unknown:  # Only Kd depends on the charge, so any tracer can still be fitted.
        remarks.append(f"The tracer's charge is unknown. {unknown}")
    rng = np.random.default_rng(0)
    with workers(1):
        posterior = fit_experiment(experiment, rng)
    draws, basis = derived_draws(cell, posterior, charge, companion, rng)
    return CellFit(experiment, posterior, draws, basis, level, tuple(remarks))


def _companion(settings: TomlSource, cell: Cell) -> Path | None:
    return saved_fit_path(beside(settings, cell.sample.companion)) if cell.sample.companion else None


def _warn(fits: dict[str, CellFit]) -> None:
    """Tell each fit's notes, and its warnings after its key."""
    if any(fit.cell.simulated for fit in fits.values()):
        warn("Simulated data. Nothing here is evidence about real materials.")
    for prefix, fit in fits.items():
        for text in fit.experiment.notes:
            note(text)
        for warning in fit.warnings:
            warn(prefix + warning)


def _write_fit(fit: CellFit, folder: Path, figure_format: str = "svg") -> None:
    from nearfield.report.cell import cell_page
    from nearfield.report.page import write_page

    write_page(cell_page(fit), folder, figure_format)
    save_fit(fit, folder)


def _write_series(series: CellSeries, folder: Path) -> None:
    from nearfield.report.cell import series_page
    from nearfield.report.page import write_page

    write_page(series_page(series), folder)
    for name, fit in series.fits.items():
        (folder / "cells" / name).mkdir(parents=True)
        _write_fit(fit, folder / "cells" / name, figure_format="none")
