"""The reports of a release through a buffer: of one nuclide, and of a whole inventory."""

import math

import pandas as pd

from nearfield.report.page import Blocks, Figure, Listing, Page, Section
from nearfield.report.release_charts import curves, panels, ranking_bars, whereabouts
from nearfield.report.style import COLOURS
from nearfield.transport.barrier import one_nuclide, whole_inventory
from nearfield.transport.barrier.file import Barrier, Site
from nearfield.transport.barrier.one_nuclide import BREAKTHROUGH, Assessment
from nearfield.transport.barrier.ranges import BarrierInputs
from nearfield.transport.barrier.runs import PLACES
from nearfield.transport.barrier.whole_inventory import InventoryRelease
from nearfield.transport.clay_body import YEAR

_RATES = {"mol/yr": ("rate", "amount"), "Bq/yr": ("activity", "activity"), "Sv/yr": ("dose", "dose")}
_LABELS = {
    "breakthrough_time": "breakthrough time",
    "peak_flux": "peak flux",
    "peak_rate": "peak rate",
    "fraction_released": "fraction released",
    "alpha": "α",
}
_ONLY_THE_RANGES = "The bands cover the ranges of the inputs, and no other uncertainty."


def inventory_page(result: InventoryRelease) -> Page:
    """The dose leads, or else the activity, and the other totals fold away with the single nuclides."""
    totals, assumed = _totals(result), [_describe_site(result.file), *_describe_source(result)]
    sections = [
        Section("Release", [*totals[-1:], *_peaks(result)]),
        *_uncertainty(result.ranking, result.samples, result.total_peaks["quantity"].iloc[-1], result.level),
        Section("Limits", [f"{whole_inventory.LIMITS} {_ONLY_THE_RANGES}"]),
        Section("Release against time, in detail", [*totals[:-1], *_releases(result)], folded=True),
        Section("Where the inventory is", _whereabouts(result), folded=True),
        Section("What was assumed", [*assumed, *_inputs(result.parameters)], folded=True),
    ]
    lead = [*filter(None, [result.file.description]), *result.findings]
    return Page("Release from the near field", lead, sections, result.warnings, result.parameters.simulated)


def one_nuclide_page(assessment: Assessment) -> Page:
    barrier, curve, level = assessment.barrier, assessment.curve, assessment.level
    shown = {name: interval.text(unit).replace("inf", "never") for name, (interval, unit) in assessment.shown.items()}
    whole = "the inventory" if barrier.source.inventory else "what entered the buffer"
    lead = [
        f"Breakthrough comes after {shown['breakthrough_time']}, and the flux peaks at {shown['peak_flux']}."
        if math.isfinite(assessment.estimates["breakthrough_time"].value)
        else "In the median case the nuclide decays inside the buffer, and never breaks through.",
        f"In {barrier.duration / YEAR:,.0f} years, the fraction of {whole} that is released is "
        f"{shown['fraction_released']}. The brackets hold {level:.0%} bands.",
    ]
    results: Blocks = [
        Listing("results", f"Medians and {level:.0%} bands", assessment.table, labels=_LABELS),
        f"Breakthrough is when the rate first reaches {BREAKTHROUGH:.0%} of the highest that it ever will. "
        "The peak is the highest within the period, and the flux is per area of the outer face.",
    ]
    details: Blocks = []
    for blocks, name, prefix, unit, caption in (
        (results, "rate", "", f"{barrier.counted_in}/yr", "The rate of release through the outer face."),
        (details, "released", "released ", barrier.counted_in, "The amount released so far."),
    ):
        if (points := _points(curve, unit, name, prefix))["upper"].any():
            blocks.append(Figure(name, f"{caption} {_reading(assessment)}", curves(points, f"{name.title()} ({unit})")))
    assumed = [_describe_site(barrier), _describe_nuclide(barrier), *_inputs(assessment.parameters)]
    sections = [
        Section("Results", results),
        *_uncertainty(assessment.ranking, assessment.samples, barrier.nuclide, level),
        Section("Limits", [f"{one_nuclide.LIMITS} {_ONLY_THE_RANGES}"]),
        Section("Release against time, in detail", [*details, Listing("release", "The curves", curve, True)], True),
        Section("What was assumed", assumed, folded=True),
    ]
    title = f"Release of {barrier.nuclide} through the buffer"
    return Page(title, lead, sections, assessment.warnings, assessment.parameters.simulated)


def _peaks(result: InventoryRelease) -> Blocks:
    return [
        Listing("peaks_in_brief", "Each nuclide's highest rate through the outer face", result.piped_table),
        f"A peak and its time have every quantity at its stated value. Lower and upper bound {result.level:.0%} of the "
        "samples' peaks. What limits a peak is found by nudging, in turn, the glass's rate, the solubilities, De with "
        "the outer flow, and the half-lives. A response of 1 means that the peak moves in proportion. A daughter's "
        "peak is often limited through its parent.",
        Listing("total_peaks", "The peaks of the totals, which leave out stable isotopes", result.total_peaks, True),
        Listing("peaks", "The peaks in full, with their responses", result.peaks, folded=True),
    ]


def _totals(result: InventoryRelease) -> Blocks:
    blocks: Blocks = []
    for unit, (name, words) in _RATES.items():
        if f"rate ({unit})" not in result.total or not result.total[f"rate ({unit})"].any():
            continue
        radioactive = result.peaks if "rate (Bq/yr)" not in result.total else result.peaks.query("`peak (Bq/yr)` > 0")
        largest = radioactive.nlargest(len(COLOURS) - 1, f"peak ({unit})")["nuclide"].sort_index()
        each = _points(result.release, unit).set_index("name").loc[largest].reset_index()
        points = pd.concat([_points(result.total.assign(nuclide="total"), unit), each.drop(columns=["lower", "upper"])])
        caption = f"The {words} that leaves the buffer, in total and for the radionuclides with the highest peaks."
        blocks.append(Figure(name, f"{caption} {_reading(result)}", curves(points, f"{words.title()} ({unit})")))
    return blocks


def _releases(result: InventoryRelease) -> Blocks:
    blocks: Blocks = []
    if (points := _points(result.release, "mol/yr"))["upper"].any():
        caption = "Each nuclide's release, with its own band. One that releases nothing has no panel."
        blocks.append(Figure("nuclides", caption, panels(points, "Release (mol/yr)")))
    return [
        *blocks,
        "Activities are of the nuclides named, without their short-lived daughters. A rate under one atom a year "
        "counts as zero.",
        Listing("release", "Each nuclide's release", result.release, folded=True),
        Listing("total", "The totals", result.total, folded=True),
    ]


def _whereabouts(result: InventoryRelease) -> Blocks:
    amounts = result.whereabouts.set_axis(["time", "name", *PLACES], axis="columns")
    return [
        Figure(
            "whereabouts", "Where each nuclide is. A daughter's total grows as its parent decays.", whereabouts(amounts)
        ),
        f"Every atom is accounted for: at worst, {result.balance_error:.0e} of a nuclide is missing or counted twice.",
        Listing("whereabouts", "The amounts in each place", result.whereabouts, folded=True),
    ]


def _uncertainty(ranking: pd.DataFrame, samples: pd.DataFrame, headline: str, level: float) -> list[Section]:
    if not len(samples):
        return []
    blocks: Blocks = []
    if len(rows := ranking[ranking["peak of"] == headline]):
        caption = (
            f"How the inputs move the peak of {'the ' if ' ' in headline else ''}{headline}, from {len(samples):,} "
            f"samples. The lines are {level:.0%} intervals of the ranking's own error, and grey bars could be chance."
        )
        blocks.append(Figure("ranking", caption, ranking_bars(rows)))
    if len(ranking):
        leading = ranking[ranking["clear"].astype(bool) & (ranking["rank"] <= 3)].drop(columns="clear")
        blocks.append(Listing("leading_inputs", "The inputs that clearly move each peak, three at most", leading, True))
        blocks.append(Listing("ranking", "Every input's rank for every peak", ranking, folded=True))
    return [Section("What matters most", [*blocks, Listing("samples", "The samples", samples, folded=True)])]


def _inputs(parameters: BarrierInputs) -> Blocks:
    return [*parameters.origin, Listing("inputs", "Every input, with its range", parameters.table)]


def _points(table: pd.DataFrame, unit: str, value: str = "rate", prefix: str = "") -> pd.DataFrame:
    columns = ["time (yr)", "nuclide", *(f"{name} ({unit})" for name in (value, f"{prefix}lower", f"{prefix}upper"))]
    return table[columns].set_axis(["time", "name", "value", "lower", "upper"], axis="columns")


def _reading(result: Assessment | InventoryRelease) -> str:
    shading = f", and the shading holds {result.level:.0%} of the samples" if len(result.samples) else ""
    return f"A line has every quantity at its stated value{shading}."


def _describe_site(site: Site) -> str:
    buffer, flow = site.buffer, site.outer.flow
    outer = f"is flushed by {flow * YEAR * 1000:.3g} L of water a year" if flow else "is at zero concentration"
    return (
        f"The buffer is a {'ring' if buffer.height else 'slab'}, {buffer.path:.3g} m thick, at a dry density of "
        f"{buffer.dry_density:g} kg/m³. Its outer face, of {buffer.outer_face:.3g} m², {outer}."
    )


def _describe_source(result: InventoryRelease) -> list[str]:
    source = result.file.source
    waste = "The whole inventory is then free to dissolve, up to each element's solubility."
    if source.glass:
        waste = (
            f"Its {source.glass.mass:g} kg of glass then dissolve over a constant {source.glass.area:g} m², which must "
            "include the cracks. A forward rate is an upper bound per m², at the pH and temperature of its test."
        )
    return [
        f"The canister fails after {source.failure / YEAR:,.0f} years, and holds {source.volume * 1000:g} L of water. "
        + waste,
        "Members of a chain that live under a year are in equilibrium with their parent. Stable daughters are not "
        "followed.",
    ]


def _describe_nuclide(barrier: Barrier) -> str:
    source, unit = barrier.source, barrier.counted_in
    limit = f"{barrier.highest_concentration / 1000:.3g} {unit}/L"
    supply = f"is held at {limit}"
    if source.inventory:
        supply = f"holds {source.inventory.value:.3g} {unit} with {source.volume * 1000:g} L of water, and "
        supply += f"a solubility of {limit}" if source.solubility else "no solubility limit"
    decay = f"has a half-life of {math.log(2) / barrier.decay / YEAR:.4g} years" if barrier.decay else "is stable"
    return f"The source {supply}. {barrier.nuclide} {decay}."
