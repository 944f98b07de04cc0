"""The sections that explain a model."""

from dataclasses import replace

import pandas as pd

from nearfield.explain.explanation import Explanation
from nearfield.report.axes import is_logarithmic
from nearfield.report.explain import charts, frames
from nearfield.report.explain.effects import effects_figure, trace_blocks
from nearfield.report.explain.extrapolation import extrapolation_section
from nearfield.report.explain.interactions import interaction_blocks
from nearfield.report.page import Blocks, Figure, Listing, Page, Section, warnings_of


def explanation_page(found: Explanation, further: list[Section]) -> Page:
    model, limit = found.model, found.model.settings.get("limit")
    front = Section("The effects", [effects_figure(found.traced, limit), _waterfall(found)])
    sections = [front, *explanation_sections(found, further, with_waterfall=False)]
    answers = {"What matters": found.summary}
    return Page(f"{model.target.title}, explained", [], sections, warnings_of(found), model.simulated, answers)


def explanation_sections(found: Explanation, further: list[Section], with_waterfall: bool = True) -> list[Section]:
    """Return the sections, all folded. `further` are the material's own."""
    sections = [
        Section("Each effect, with its uncertainty", trace_blocks(found.traced, found.model.settings.get("limit"))),
        _ranking(found),
        _shapley(found, [_waterfall(found)] if with_waterfall else []),
        _dependence(found),
        *further,
        *([extrapolation_section(found, found.extrapolation)] if found.extrapolation else []),
    ]
    return [replace(section, folded=True) for section in sections]


def _ranking(found: Explanation) -> Section:
    caption = "Blue is the mean size of a feature's SHAP values, in each model."
    if found.model.evidence:
        caption += " Orange is its Spearman correlation with the measurements, which needs no model."
    if found.model.predictor.members():
        caption += " A blend lies below all its members only where they pull opposite ways."
    if len(found.refitted.columns):
        caption += " Black ticks are the refits, each without one fold: where they overlap, the order is chance."
    bars = frames.ranking_bars(found, found.importance.columns.tolist())
    blocks: Blocks = [
        " ".join(found.ranking_sentences),
        Figure("rankings", caption + _first_of(found), charts.rankings(bars)),
    ]
    blocks.append(
        Listing("ranking", "Each feature's rank, and its range over any refits", _headed(found.ranking), True)
    )
    if len(found.importance.columns) > 1:
        caption = "How far the rankings agree: the Spearman correlation between their orders"
        blocks += [
            Listing("rankings", "The numbers behind the bars", found.importance.reset_index(names="feature"), True),
            Listing("ranking_agreement", caption, found.agreement, True),
        ]
    return Section("The features, ranked", blocks)


def _shapley(found: Explanation, examples: Blocks) -> Section:
    title = found.model.target.modelled_title
    caption = "A point per row and feature. A point to the right raises that row's prediction." + _first_of(found)
    blocks: Blocks = [
        found.method,
        Figure("shap_summary", caption, charts.summary(frames.summary_points(found), title)),
    ]
    if len(points := frames.dependence_points(found)):
        caption = "The leading features' SHAP values against their own values."
        blocks.append(Figure("shap_dependence", caption, charts.dependence(points, title)))
    blocks += [
        *interaction_blocks(found),
        *examples,
        Listing("shap", "SHAP values, which with `base_value` add up to `output`", found.shap, True),
        Listing("shap_standard_errors", "Their standard errors from sampling", found.standard_errors, True),
        Listing("shap_rows", "The rows behind them, in the same order", frames.explained_rows(found), True),
    ]
    return Section("Each feature's share of each prediction (SHAP)", blocks)


def _waterfall(found: Explanation) -> Figure:
    row = int(found.shapley.output.argmax()) if found.choices.row is None else found.choices.row
    caption = f"How the prediction for {found.subjects.labels[row]} comes about, feature by feature."
    if found.choices.row is None and len(found.X) > 1:
        caption += " It is the highest of the rows explained; `explain` takes any other as `row`."
    if found.objections[row]:
        caption += f" This row is outside the model's domain: {found.objections[row]}."
    target, log = found.model.target, is_logarithmic(found.model.target)
    title = target.title if log else target.modelled_title
    return Figure("waterfall", caption, charts.waterfall(frames.waterfall_steps(found, row), title, log))


def _dependence(found: Explanation) -> Section:
    moving = "Each feature moves alone" if found.choices.untied else "Whatever is tied to a feature moves with it"
    caption = (
        "Partial dependence gives every row each value in turn. Accumulated local effects move a row only near its own "
        f"value, so trust them where the two part. {moving}. Bars are the number of rows."
    )
    if (drawn := found.dependence["column"].nunique()) < len(found.traced.columns):
        caption += f" These are the {drawn} leading features; `explain` gives all."
    elif drawn > frames.MOST_PANELS:
        caption += f" {frames.ONLY_THE_FIRST}"
    own = (frame.assign(series=found.model.name) for frame in (found.dependence, found.histograms))
    blocks = curve_blocks(found, "partial_dependence", caption, *own)
    return Section("Effects averaged over the table", blocks)


def curve_blocks(found: Explanation, name: str, caption: str, curves: pd.DataFrame, bars: pd.DataFrame) -> Blocks:
    space, target = found.model.space, found.model.target
    methods = {"partial": "partial dependence", "accumulated": "accumulated local effect"}
    table = frames.named(space, curves).rename(columns=methods)
    points = frames.in_panels(space, table, found.importance.index)
    lines = points.melt(["panel", "log", "level", "x", "series"], list(methods.values()), "method", "output")
    lines = lines.dropna(subset="output")
    blocks: Blocks = []
    if len(numeric := lines[lines["level"] == ""]):
        blocks.append(Figure(name, caption, charts.curves(numeric, frames.bars_in_panels(space, bars), target)))
    if (lines["level"] != "").any():
        chart = charts.levels(lines.assign(margin=0.0), target)
        blocks.append(Figure(f"{name}_by_level", "The mean prediction with every row at each level.", chart))
    return [*blocks, Listing(name, "The points of these curves", table, True)]


def _first_of(found: Explanation) -> str:
    return f" {frames.ONLY_THE_FIRST}" if len(found.importance) > frames.MOST_PANELS else ""


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: name.replace("_", " "))
