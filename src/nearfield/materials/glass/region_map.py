"""A property, and the glasses that meet all limits, over two or three oxides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Specification
from nearfield.decide.limits import is_probability
from nearfield.decide.maps import RegionMap
from nearfield.decide.proposals import Allowed, as_range
from nearfield.errors import InputError
from nearfield.files import check_report_folder, output_folder
from nearfield.materials.glass.expressions import oxide_named
from nearfield.materials.glass.given import GivenGlasses, GlassesArgument, pairs
from nearfield.materials.glass.oxides import component
from nearfield.materials.limit_options import Conditions, Confidence, Maximum, Minimum, ModelOrLimits, OneTarget
from nearfield.materials.limits_file import input_files, specify
from nearfield.notices import command, note, report_progress, warn
from nearfield.options import About, CompositionSet, Figures, GivenBasis, NewFolder, Sheet, split_names
from nearfield.parallel import workers
from nearfield.results import Result

# In percentage points, either side of the glass.
USUAL_REACH = 7.0
STEPS = 48
# A contour plot with less than this share in any domain comes with advice.
LITTLE = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class GlassMap(Result):
    """`found` was drawn through the glass called `glass`."""

    found: RegionMap
    glass: str

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"points": self.found.points, "models": self.found.specification.record()}

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        return []

    def chart(self, name: str | None = None) -> Any:
        """Return the Altair chart with the contours of the property called `name`, or of the first."""
        from nearfield.report.region_map import map_chart

        criteria = {criterion.name: criterion for criterion in self.found.specification.criteria}
        if name is not None and name not in criteria:
            raise InputError(f'There is no property "{name}". Choose from: {", ".join(criteria)}.')
        return map_chart(self.found, criteria[name or next(iter(criteria))])

    @property
    def summary(self) -> list[str]:
        found, judgement = self.found, self.found.judgement
        held = (
            "Their sum and all other oxides stay as they are"
            if found.is_ternary
            else "The other oxides keep their proportions"
        )
        sentences = [f"Through {self.glass}, over {_spans(found.amounts)}. {held}."]
        for criterion in found.specification.criteria:
            frame = judgement.assessed[criterion.name]
            values, unit = frame["predicted"][frame["in_domain"]], criterion.model.target.unit
            span = f"{values.min():.4g} to {values.max():.4g}"
            span = f"a probability of {span}" if is_probability(criterion.model.target) else f"{span} {unit}".strip()
            inside = f"{span}, over the {frame['in_domain'].mean():.0%} of the map that is in its domain"
            if values.empty:
                inside = f"the whole map is outside its domain, mostly with the note: {frame['note'].mode()[0]}"
            sentences.append(f"{criterion.name}: {inside}.")
        if judgement.verdicts and (passing := judgement.verdict == "pass").any():
            sentences.append(
                f"{passing.mean():.0%} of the map meets all limits, within {_spans(found.amounts[passing])}."
            )
        elif judgement.verdicts:
            shares = "; ".join(f"{name} {(x == 'pass').mean():.0%}" for name, x in judgement.verdicts.items())
            sentences.append(f"No part of the map meets all limits. The share that meets each is: {shares}.")
        if not found.is_ternary and all(x["in_domain"].mean() < LITTLE for x in judgement.assessed.values()):
            sentences.append(
                "Every other oxide moves on this map, so a glass at the edge of a domain leaves it at once. "
                "Add a third oxide to make up the total, such as SiO2: the others then stay as they are."
            )
        return sentences


def _ranges(texts: list[str]) -> dict[str, Allowed]:
    given = pairs(",".join(texts), "Na2O=10:25")
    return {oxide: [end.strip() or None for end in span.split(":")] for oxide, span in given.items()}  # type: ignore[misc]


@command
@workers(1)
def map_region(
    model: ModelOrLimits,
    glasses: GlassesArgument,
    oxides: Annotated[Sequence[str], About("Two oxides for a contour plot, or three for a ternary.", "OXIDE,...")],
    *,
    ranges: Annotated[
        Mapping[str, Allowed] | None,
        About(
            "An oxide's range on the map. Repeatable.",
            "OXIDE=LOW:HIGH",
            repeat=True,
            parse=_ranges,
            spellings=("--range",),
        ),
    ] = None,
    glass: Annotated[str | None, About("The glass to draw the map through. By default, the first.", "NAME")] = None,
    max: Maximum = None,
    min: Minimum = None,
    confidence: Confidence = None,
    conditions: Conditions = None,
    target: OneTarget = None,
    basis: GivenBasis = None,
    composition: CompositionSet = None,
    sheet: Sheet = None,
    figures: Figures = "svg",
    out: NewFolder = None,
) -> GlassMap:
    """Return each property and the verdict on all limits, as two or three oxides of a glass vary."""
    varied = [oxide_named(name) for name in (split_names(oxides) if isinstance(oxides, str) else oxides)]
    if len(set(varied)) != len(varied) or len(varied) not in (2, 3):
        raise InputError("`oxides`: give two or three different ones, as in Na2O,B2O3.")
    if out is not None:
        check_report_folder(out)
    specification = specify(model, min, max, target, conditions, {"confidence": confidence})
    if confidence is not None and not specification.criteria[0].requirement.limits:
        raise InputError("`confidence` belongs to a limit. Give `max` or `min`, or leave it out.")
    for caution in specification.cautions:
        warn(caution)
    given = GivenGlasses.read(glasses, basis, sheet, composition, specification.knows)
    given.check_conditions(specification)
    position = 0 if glass is None else given.position(glass, "glass")
    if glass is None and len(given.names) > 1:
        note(f"The map goes through the first glass, {given.names[0]}. Choose another with `glass`.")
    percent = given.percent.assign(**{oxide: 0.0 for oxide in varied if oxide not in given.percent})
    ends = {oxide: usual_range(specification, oxide, percent[oxide].iloc[position], given.basis) for oxide in varied}
    for name, allowed in (ranges or {}).items():
        if (oxide := oxide_named(name)) not in ends:
            raise InputError(f"`ranges`: {oxide} is not one of the map's oxides, {', '.join(varied)}.")
        ends[oxide] = _asked_range(oxide, allowed, ends[oxide], ternary=len(varied) == 3)
    axes = {given.header(oxide): span for oxide, span in ends.items()}
    row, parts = given.frame(percent).iloc[[position]], [given.header(oxide) for oxide in percent]
    result = GlassMap(RegionMap.of(specification, row, axes, parts, STEPS), given.names[position])
    if out is not None:
        _write_report(result, Path(out), figures, [glasses, *input_files(model, specification)])
    return result


def usual_range(specification: Specification, oxide: str, amount: float, basis: str) -> tuple[float, float]:
    """Return the range about a glass's amount that the bounds and the models' domains make worth drawing."""
    known = [(rule.low, rule.high) for rule in specification.rules if component(rule.formula.text) == oxide]
    for model in (criterion.model for criterion in specification.criteria):
        if oxide in model.space.names and f"{basis}%" in model.space.shown_units:
            column = model.space.names.index(oxide)
            known.append((model.applicability.low[column], model.applicability.high[column]))
    lows, highs = np.array([(amount - USUAL_REACH, amount + USUAL_REACH), *known]).T
    # Beyond the nearest end, so that the edge and the glass itself are seen.
    low, high = np.minimum(lows.max(), amount) - 0.2, np.maximum(highs.min(), amount) + 0.2
    return float(np.maximum(np.floor(low), 0)), float(np.minimum(np.ceil(high), 100))


def _asked_range(oxide: str, allowed: Allowed, usual: tuple[float, float], ternary: bool) -> tuple[float, float]:
    low, high = as_range(oxide, allowed)
    if ternary and np.isfinite(high):
        note(f"The high end of {oxide} is not used: in a ternary, it follows from the three low ends.")
    low, high = (end if np.isfinite(end) else default for end, default in zip((low, high), usual, strict=True))
    if not (0 <= low < 100 and (ternary or low < high <= 100)):
        raise InputError(f"`ranges`: {oxide} {low:g} to {high:g} is no range within 0 to 100%.")
    return low, high


def _spans(amounts: pd.DataFrame) -> str:
    return ", ".join(f"{name} {column.min():.3g} to {column.max():.3g}" for name, column in amounts.items())


def _write_report(result: GlassMap, out: Path, figures: str, inputs: list[object]) -> None:
    from nearfield.report.page import Figure, Listing, Page, Section, write_page

    specification, tables = result.found.specification, result.tables
    shading = "The shading is the verdict on all limits together." if result.found.judgement.verdicts else ""
    shading += " Thick grey lines are the bounds." if specification.rules else ""
    sections = [
        Section(x.name, [Figure(f"map_{number}", f"The dot is {result.glass}. {shading}", result.chart(x.name))])
        for number, x in enumerate(specification.criteria, 1)
    ]
    listings = [
        Listing("models", "The models and limits.", tables["models"]),
        Listing("points", "Each point of the map.", tables["points"], True),
    ]
    sections.append(Section("Record", [*listings]))
    page = Page("Composition map", result.summary, sections, specification.cautions, specification.simulated)
    with output_folder(out, inputs=inputs) as folder:
        write_page(page, folder, figures)
    report_progress(f"Wrote {out / 'report.html'}")
