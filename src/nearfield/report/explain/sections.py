"""The sections that explain a model."""

from collections.abc import Sequence

import pandas as pd

from nearfield.explain import summary as words
from nearfield.explain.explanation import Explanation
from nearfield.explain.rankings import agreement
from nearfield.model.model import SIMULATED
from nearfield.report.explain import charts, frames
from nearfield.report.explain.extrapolation import extrapolation_section
from nearfield.report.page import Figure, Listing, Page, Section

Blocks = list[str | Figure | Listing]


def explanation_page(found: Explanation, further: list[Section]) -> Page:
    model = found.model
    warnings = [notice.text for notice in found.notices if notice.kind == "warning" and notice.text != SIMULATED]
    title = f"{model.target.title}, explained"
    return Page(title, found.summary, explanation_sections(found, further), warnings, model.simulated)


def explanation_sections(found: Explanation, further: list[Section], opening: Sequence[str] = ()) -> list[Section]:
    """`further` are the material's own."""
    sections = [_ranking(found, opening), _traces(found), _shapley(found), _dependence(found), *further]
    if found.extrapolation:
        sections.append(extrapolation_section(found, found.extrapolation))
    return sections


def _ranking(found: Explanation, opening: Sequence[str]) -> Section:
    caption = "Blue is the mean size of a feature's SHAP values, in each model."
    if found.model.evidence:
        caption += " Orange is its Spearman correlation with the measurements, which needs no model."
    if len(found.refitted.columns):
        caption += " Black ticks are the refits, each without one fold: where they overlap, the order is chance."
    bars = frames.ranking_bars(found, found.importance.columns.tolist())
    blocks: Blocks = [*opening, Figure("rankings", caption + _first_of(found), charts.rankings(bars))]
    blocks.append(
        Listing("ranking", "Each feature's rank, and its range over any refits", _headed(found.ranking), True)
    )
    if len(found.importance.columns) > 1:
        caption = "How far the rankings agree: the Spearman correlation between their orders"
        blocks += [
            Listing("rankings", "The numbers behind the bars", found.importance.reset_index(names="feature"), True),
            Listing("ranking_agreement", caption, agreement(found.importance), True),
        ]
    return Section("What matters", blocks)


def _traces(found: Explanation) -> Section:
    space, title, effects = found.model.space, found.model.target.modelled_title, found.effects
    table = frames.named(space, found.traces)
    points = frames.in_panels(space, table.merge(effects[["feature", "effect"]]), effects["feature"])
    following = "The other parts of the mixture rescale" if space.columns("fraction") else "Anything tied to it follows"
    caption = f"From {words.centre_name(found)}, each feature moves from its 15th to its 85th percentile. {following}."
    if table["mean_lower"].notna().any():
        caption += " The pale band is the 90% interval of the true mean, without the noise of one measurement."
    if table["change_margin"].notna().any():
        caption += " The dark band is the 90% interval of the change from the start, by a jackknife over the folds."
    if not table["in_domain"].all():
        caption += " Rings are outside the model's domain."
    blocks: Blocks = []
    if (points["level"] == "").any():
        blocks.append(Figure("traces", caption + _first_of(found), charts.traces(points, title)))
    if (points["level"] != "").any():
        chart = charts.levels(points.assign(margin=points["change_margin"], series=found.model.name), title)
        blocks.append(Figure("traces_by_level", "The same start at each level, with any jackknife interval.", chart))
    described = (
        f"The change in {title} from low to high, with its 90% margin if there are refits. The slope is per unit, or "
        "per decade for a feature drawn in log10. An effect within its margin is unclear. By chance, about one idle "
        "feature in ten passes its margin."
    )
    blocks += [
        Listing("effects", described, effects.dropna(axis=1, how="all")),
        Listing("traces_centre", "The start of the traces", frames.centre_values(found), True),
        Listing("traces", "The points of the traces", table, True),
    ]
    return Section("One feature at a time", blocks)


def _shapley(found: Explanation) -> Section:
    title = found.model.target.modelled_title
    caption = "A point per row and feature. A point to the right raises that row's prediction." + _first_of(found)
    blocks: Blocks = [
        words.method(found),
        Figure("shap_summary", caption, charts.summary(frames.summary_points(found), title)),
    ]
    if len(points := frames.dependence_points(found)):
        caption = (
            "The leading features' SHAP values against their own values, each on its own scale. Colour is the "
            "feature's strongest partner: where red and blue tilt differently, they interact. Dashes mark the mean."
        )
        blocks.append(Figure("shap_dependence", caption, charts.dependence(points, title)))
    if len(found.partners):
        caption = (
            "Interactions: whether a feature's slope rises or falls with its strongest partner, the spread that this "
            "adds to its SHAP values, and the share of their scatter that it explains. Weak ones may be fitted noise."
        )
        blocks.append(Listing("interactions", caption, found.partners, True))
    row = int(found.shapley.output.argmax()) if found.choices.row is None else found.choices.row
    caption = f"How the prediction for {found.subjects.labels[row]} comes about."
    if found.choices.row is None and len(found.X) > 1:
        caption += " It is the highest here; an explanation can take any other `row`."
    if found.objections[row]:
        caption += f" This row is outside the model's domain: {found.objections[row]}."
    blocks += [
        Figure("waterfall", caption, charts.waterfall(frames.waterfall_steps(found, row), title)),
        Listing("shap", "SHAP values, which with base_value add up to output", found.shap, True),
        Listing("shap_standard_errors", "Their standard errors from sampling", found.standard_errors, True),
        Listing("shap_rows", "The rows behind them, in the same order", frames.explained_rows(found), True),
    ]
    return Section("Row by row", blocks)


def _dependence(found: Explanation) -> Section:
    moving = "Each feature moves alone" if found.choices.untied else "Whatever is tied to a feature moves with it"
    caption = (
        "Partial dependence gives every row each value in turn. Accumulated local effects move a row only near its own "
        f"value, so trust them where the two part. {moving}. Bars are the number of rows."
    )
    own = (frame.assign(series=found.model.name) for frame in (found.dependence, found.histograms))
    blocks = curve_blocks(found, "partial_dependence", caption + _first_of(found), *own)
    return Section("Averaged over the table", blocks)


def curve_blocks(found: Explanation, name: str, caption: str, curves: pd.DataFrame, bars: pd.DataFrame) -> Blocks:
    space, title = found.model.space, found.model.target.modelled_title
    methods = {"partial": "partial dependence", "accumulated": "accumulated local effect"}
    table = frames.named(space, curves).rename(columns=methods)
    points = frames.in_panels(space, table, found.importance.index)
    lines = points.melt(["panel", "level", "x", "series"], list(methods.values()), "method", "output")
    lines = lines.dropna(subset="output")
    blocks: Blocks = []
    if len(numeric := lines[lines["level"] == ""]):
        blocks.append(Figure(name, caption, charts.curves(numeric, frames.bars_in_panels(space, bars), title)))
    if (lines["level"] != "").any():
        chart = charts.levels(lines.assign(margin=0.0), title)
        blocks.append(Figure(f"{name}_by_level", "The mean prediction with every row at each level.", chart))
    return [*blocks, Listing(name, "The points of these curves", table, True)]


def _first_of(found: Explanation) -> str:
    shown = f" Only the first {frames.MOST_PANELS} features are drawn; the tables have all."
    return shown * (len(found.importance) > frames.MOST_PANELS)


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: name.replace("_", " "))
