"""The report of one diffusion cell, and of a series."""

from collections import Counter

import pandas as pd

from nearfield.report import cell_charts as charts
from nearfield.report.page import Blocks, Figure, Listing, Page, Section
from nearfield.transport.cell.comparison import Comparison
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.noise import ADDING, BOTH, CORRELATED, DRIFTING, INDEPENDENT
from nearfield.transport.cell.result import LABELS, SYMBOLS, UNITS, CellFit
from nearfield.transport.cell.series import CellSeries
from nearfield.transport.clay_body import DAY

_NOISE = {
    ADDING: "each sample has its own error, and these add up along the curve",
    INDEPENDENT: "each point has its own error",
    BOTH: "both the samples and the points of the curve have errors of their own",
    CORRELATED: "neighbouring readings err together",
    DRIFTING: "the readings wander away from the model for long stretches",
}
# For each kind of measurement: its heading, the name of its files, and the caption of its figure.
_KINDS = {
    "breakthrough": ("The curve and the flux", "curve", "The amount that has come through."),
    "out-diffusion": ("The out-diffusion", "out_diffusion", "The amount that has come back out of the sample."),
    "depletion": ("The depletion of the source", "source", "The concentration left in the source."),
    "profile": ("The profile", "profile", "The tracer in each slice. The fit is averaged over each slice too."),
}
_END_LABELS = {name + end: label + end for name, label in LABELS.items() for end in ("", " lower", " upper")}


def cell_page(fit: CellFit) -> Page:
    found = [
        f"{symbol} is {fit.estimates[name].text(UNITS[name])}"
        for name, symbol in SYMBOLS.items()
        if name not in fit.not_fixed
    ]
    if "Kd" in fit.estimates and not (fit.Kd_assumed or "alpha" in fit.not_fixed):
        found.append(f"Kd is {fit.estimates['Kd'].text(UNITS['Kd'])}")
    free = fit.not_fixed_text
    lead = ["The model does not fit these measurements, so its values are not to be relied on."] if fit.misfit else []
    lead += [f"{'; '.join(found)}. The brackets hold {fit.level:.0%} intervals."] if found else []
    lead += [f"The measurements do not fix {free}."] if free else []
    length = f"The source was on for {fit.experiment.history.duration / DAY:.3g} days"
    length += f", which is {fit.lags_run:.1f} time lags." if fit.experiment.breakthrough else "."
    caption = f"Parameters, with {fit.level:.0%} intervals"
    results: Blocks = [Listing("parameters", caption, fit.table, labels=LABELS), fit.porosity_basis]
    details, seen = [], Counter[str]()
    for comparison in fit.comparisons:
        seen[kind := comparison.agreement.measurement.KIND] += 1
        figure, section = _measurement(fit, comparison, f"_{seen[kind]}" if seen[kind] > 1 else "")
        results.append(figure)
        details.append(section)
    if "De" in fit.draws:
        caption = "Values of De and α that agree with the measurements. A slant means that they err together."
        figure = Figure("joint", caption, charts.joint(fit.draws["De"], fit.draws["alpha"]))
        details.append(Section("How De and α err together", [figure], folded=True))
    if fit.experiment.notes:
        details.append(Section("What was read", list(fit.experiment.notes), folded=True))
    return Page(
        title=f"Diffusion cell: {fit.cell.species or fit.experiment.name}",
        lead=[*lead, f"{length} {_describe(fit.cell)}"],
        warnings=fit.warnings,
        simulated=fit.cell.simulated,
        sections=[Section("Results", results), *details],
    )


def _measurement(fit: CellFit, comparison: Comparison, number: str) -> tuple[Figure, Section]:
    """Return one table's readings beside the fit, and the section that looks closer at them."""
    measurement, points, titles = comparison.agreement.measurement, comparison.points, comparison.titles
    heading, name, caption = _KINDS[measurement.KIND]
    through, name = measurement is fit.experiment.breakthrough, name + number
    prefix, lines = "" if through else f"{name}_", {"fit": (points["x"], points["fitted"])}
    if through and (line := fit.time_lag_line):
        lines["time-lag line"] = line.ends(fit.experiment.history.duration)
    x, y = titles["x"], titles["measured"]
    caption += f" Dots are the {len(points)} readings of {measurement.file_name}, and the blue line is the fit."
    figure = Figure(name, caption, charts.compared(points["x"], points["measured"], lines, x, y))
    blocks: Blocks = []
    if through:
        blocks.append(_time_lag_text(fit))
    if measurement.KIND == "profile":
        chart = charts.compared(points["x"], points["measured"], lines, x, y, log=True)
        blocks.append(Figure(f"{name}_log", "The profile on a logarithmic scale, where a faster tail shows.", chart))
    if "flux" in points:
        lines = {"fit": (points["middle"], points["fitted_flux"])}
        chart = charts.compared(points["middle"], points["flux"], lines, x, titles["flux"])
        blocks.append(Figure(f"{prefix}flux", "The flux through the sample's face, for each sample.", chart))
    kind, share = max(comparison.agreement.noise.items(), key=lambda item: item[1])
    caption = "Measured less fitted. Long runs on one side mean a misfit."
    blocks += [
        Figure(f"{prefix}residuals", caption, charts.residuals(points, x, titles["residual"])),
        f"Most likely ({share:.0%}), {_NOISE[kind]}. The intervals allow for the other kinds too.",
        Listing(name, "The readings and the fit", comparison.table, folded=True),
    ]
    return figure, Section(f"{heading}, in detail", blocks, folded=True)


def series_page(series: CellSeries) -> Page:
    level = series.level
    bases: dict[str, list[str]] = {}
    tracers: dict[tuple[str, str, str], dict[str, pd.DataFrame]] = {}
    for name, fit in series.fits.items():
        first = fit.comparisons[0]
        key = (fit.cell.species or "Unnamed tracer", first.titles["x"], first.titles["measured"])
        tracers.setdefault(key, {})[name] = first.points
        bases.setdefault(fit.porosity_basis, []).append(name)
    figures = [
        Figure(f"curves_{number}", f"{species}: samples (dots) and fits (lines).", charts.overlaid(cells, x, y))
        for number, ((species, x, y), cells) in enumerate(tracers.items(), 1)
    ]
    if all(fit.cell.sample.dry_density and "De" in fit.draws for fit in series.fits.values()):
        caption = f"De against dry density, with {level:.0%} intervals."
        figures.append(Figure("density", caption, charts.against_density(series.table)))
    rows = "simulated_experiments" if series.simulated else "experiments"
    return Page(
        title="A series of diffusion cells",
        lead=[f"{len(series.fits)} cells, each fitted on its own. Each has a full report in the folder cells."],
        warnings=[f"{name}: {warning}" for name, fit in series.fits.items() for warning in fit.warnings],
        simulated=series.simulated,
        sections=[
            Section(
                "Parameters",
                [
                    Listing("overview", f"Parameters, with {level:.0%} intervals in brackets", series.overview),
                    *(f"{', '.join(names)}: {basis}" for basis, names in bases.items()),
                    Listing("parameters", "The same, a number to a column", series.table, True, _END_LABELS),
                    Listing(rows, "Rows for nearfield fit clay (misfits left out)", series.experiments, folded=True),
                ],
            ),
            Section("Curves", list(figures)),
        ],
    )


def _describe(cell: Cell) -> str:
    source = "depletes" if cell.source.volume else "is held constant"
    source = "is a thin layer" if cell.source.is_thin else source
    receiver = "accumulates" if cell.receiver.volume else "is kept at zero"
    receiver = "is replaced at each sampling" if cell.receiver.replaced else receiver
    far_face = "its far face is closed" if cell.receiver.closed else f"its receiver {receiver}"
    decay = "Decay is modelled." if cell.decay.constant else "The tracer is taken as stable, or corrected for decay."
    return f"The cell is {cell.sample.geometry}, its source {source}, and {far_face}. {decay}"


def _time_lag_text(fit: CellFit) -> str:
    line = fit.time_lag_line
    if line is None:
        return "The classical time-lag line does not apply: a line through the end of this curve has no positive lag."
    return (
        f"The classical time-lag line, through the samples from day {line.start / DAY:.3g} on, meets the axis at day "
        f"{line.lag / DAY:.3g} and gives De = {line.De:.3g} m²/s and α = {line.alpha:.3g}. It assumes a steady flux, "
        "a constant source, a clean receiver and no filters; "
        f"this cell's filters make {fit.filter_share:.0%} of its resistance."
    )
