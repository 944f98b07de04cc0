"""Fitting and planning through-diffusion cells."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import tomli_w

from nearfield.errors import InputError
from nearfield.files import output_file, output_folder
from nearfield.materials.clay.species import find_species
from nearfield.notices import command, warn
from nearfield.options import About, Level, OutFile, OutFolder, Sheet, TableSource, TomlSource
from nearfield.parallel import workers
from nearfield.tables import read_toml, write_csv
from nearfield.transport.cell import Cell
from nearfield.transport.cell_result import CellFit, interpret
from nearfield.transport.curve import read_curve
from nearfield.transport.fitting import fit_curve
from nearfield.transport.intervals import check_level
from nearfield.transport.planning import CellPlan, plan_run
from nearfield.transport.saved_fit import load_fit, save_fit, saved_fit_path
from nearfield.transport.series import CellSeries

CellFile = Annotated[TomlSource, About("The sample, source, receiver and filters.", "CELL.toml", "toml")]


@command
def fit_cell(
    curve: Annotated[
        TableSource, About("Amount or flux against time, or the sampling log.", "CURVE", "table", argument=True)
    ],
    cell: CellFile,
    *,
    level: Level = 0.9,
    sheet: Sheet = None,
    out: OutFolder = None,
) -> CellFit:
    """Return De, α, Da, the porosities and Kd from a curve and its cell file (or a dict of the same shape)."""
    fit = _fit(curve, cell, level, sheet)
    _warn({"": fit})
    if out is not None:
        with output_folder(out, inputs=[curve, cell, _companion(cell, fit.cell)]) as folder:
            _write_fit(fit, folder)
    return fit


@command
def fit_cells(
    cells: Annotated[
        Sequence[str | Path],
        About("Each names its curve, or has CELL.csv beside it.", "CELL.toml...", "toml", argument=True, repeat=True),
    ],
    *,
    level: Level = 0.9,
    out: OutFolder = None,
) -> CellSeries:
    """Fit each cell file to the curve that it names, or else to the CSV file of the same name."""
    paths = {Path(cell).stem: Path(cell) for cell in cells}
    if not paths or len({name.casefold() for name in paths}) < len(cells):
        raise InputError("A series needs one or more cell files, each with a different name.")
    curves = {name: path.parent / (read_toml(path, Cell).curve or f"{name}.csv") for name, path in paths.items()}
    series = CellSeries({name: _fit(curves[name], path, level) for name, path in paths.items()})
    _warn({f"{name}: ": fit for name, fit in series.fits.items()})
    if out is not None:
        companions = [_companion(paths[name], fit.cell) for name, fit in series.fits.items()]
        with output_folder(out, inputs=[*cells, *curves.values(), *companions]) as folder:
            _write_series(series, folder)
    return series


@command
def plan_cell(
    cell: CellFile,
    De: Annotated[float, About("The expected De, in m²/s.", spellings=("--De", "--de"))],
    alpha: Annotated[float, About("The expected capacity factor.")],
    *,
    samples: Annotated[int, About("How many samples to take.", "N")] = 20,
    noise: Annotated[float, About("The relative error of each sample.")] = 0.03,
    out: OutFile = None,
) -> CellPlan:
    """Return how long to run a cell and when to sample it. `De` is in m²/s; `noise` is a sample's relative error."""
    with workers(1):
        plan = plan_run(read_toml(cell, Cell), De, alpha, samples, noise)
    if out is not None:
        with output_file(out, inputs=[cell]) as path:
            write_csv(plan.samples, path)
    return plan


def demo_cell(out: Path, seed: int = 0) -> CellSeries:
    """Simulate two anions at three densities, fit them, and write the inputs, the planted values and the reports."""
    from nearfield.transport.simulation import simulate_cells

    simulated = simulate_cells(seed)
    with output_folder(out) as folder:
        (folder / "inputs").mkdir()
        fits = {}
        for each in simulated:
            curve, cell = (folder / "inputs" / f"{each.name}.{ending}" for ending in ("csv", "toml"))
            write_csv(each.curve, curve)
            cell.write_text(tomli_w.dumps(each.settings), encoding="utf-8")
            fits[each.name] = _fit(curve, cell, level=0.9)
        planted = pd.DataFrame({"cell": each.name, "De (m2/s)": each.De, "alpha": each.alpha} for each in simulated)
        write_csv(planted, folder / "simulated_truth.csv")
        series = CellSeries(fits)
        _warn({f"{name}: ": fit for name, fit in fits.items()})
        _write_series(series, folder)
    return series


def beside(settings: TomlSource, name: str) -> Path:
    """Return a path that a settings file names, counted from that file's folder."""
    return Path(name) if isinstance(settings, Mapping) else Path(settings).parent / name


def _fit(source: str | Path | pd.DataFrame, settings: TomlSource, level: float, sheet: str | None = None) -> CellFit:
    check_level(level)
    cell, companion, remarks = read_toml(settings, Cell), None, []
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
    curve, charge = read_curve(source, cell, sheet), None
    try:
        charge = find_species(cell.species).charge if cell.species else None
    except InputError as unknown:  # Only Kd depends on the charge, so any tracer can still be fitted.
        remarks.append(f"The tracer's charge is unknown. {unknown}")
    curve, rng = replace(curve, remarks=(*curve.remarks, *remarks)), np.random.default_rng(0)
    with workers(1):
        return interpret(cell, curve, fit_curve(cell, curve, rng), charge, companion, level, rng)


def _companion(settings: TomlSource, cell: Cell) -> Path | None:
    return saved_fit_path(beside(settings, cell.sample.companion)) if cell.sample.companion else None


def _warn(fits: dict[str, CellFit]) -> None:
    """Log the warnings of each fit after its key."""
    if any(fit.cell.simulated for fit in fits.values()):
        warn("Simulated data. Nothing here is evidence about real materials.")
    for prefix, fit in fits.items():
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
