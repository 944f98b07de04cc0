"""The page of a formulation."""

from typing import Any

import altair as alt
import pandas as pd

from nearfield.materials.glass.formulation.result import Formulation
from nearfield.report.page import Figure, Listing, Page, Section
from nearfield.report.style import BLUE, ORANGE

MOST_BARS = 60
_LOADING = "Waste loading (wt%)"
_LIMITS = (
    "The bound is one-sided, at the stated confidence, and must meet the limit. "
    "The probability is that of meeting this one limit, so a min and a max together are less sure."
)


def formulation_page(result: Formulation) -> Page:
    glasses = Listing("glasses", "Each glass as a row, for predict and qualify.", result.glasses, folded=True)
    if len(result.recipes) > 1:
        caption = "The highest loading found"
        if len(result.recipes) > MOST_BARS:
            caption += f", for the first {MOST_BARS} wastes"
        recipes = Listing("recipes", "What to weigh for each waste.", result.sheet)
        reasons = result.labelled(result.table[["batch", "binding", "conflict"]])
        sections = [
            Section("Recipes", [Figure("loading", f"{caption}.", _loading_bars(result.table)), recipes, glasses]),
            Section("Constraints", [Listing("constraints", "What holds each loading back.", reasons)]),
        ]
    else:
        batch = Listing("batch", "What to weigh. Every figure on this page follows from these masses.", result.batch)
        recipes = Listing("recipes", "The recipe as a row.", result.sheet, folded=True)
        oxides = Figure("glass", "The glass after melting.", _oxide_bars(result.recipe.glass))
        sections = [Section("Batch", [batch, recipes]), Section("Glass", [oxides, glasses])]
    if len(result.limits):
        limits = result.limits if len(result.recipes) > 1 else result.recipe.limits
        sections.append(Section("Limits", [Listing("limits", _LIMITS, limits)]))
    if len(result.gains) or result.limit_curves:
        sections.append(_cost_of_limits(result))
    if len(result.curve) > 1:
        sections.append(_cost_of_confidence(result))
    sections.append(_record(result))
    return Page("Glass formulation", result.summary, sections, result.warnings, result.simulated)


def _cost_of_limits(result: Formulation) -> Section:
    caption = (
        "The loading gained, in percentage points, by relaxing one constraint while all others hold. "
        "Beyond a model's domain, its predictions rest on no measurements."
    )
    blocks: list[str | Figure | Listing] = [Listing("gains", caption, result.labelled(result.gains))]
    for number, curve in enumerate(result.reported_curves, 1):
        name, (title, loading, stated) = f"limit_curve_{number}", curve.columns
        points = pd.DataFrame({"limit": curve[title], "loading": curve[loading], "chosen": curve[stated]})
        caption = "The best recipe found at each value of one limit. The orange one is on this page."
        if points["loading"].isna().any():
            caption += f" None was found at {', '.join(f'{x:g}' for x in points['limit'][points['loading'].isna()])}."
        chart = _loading_line(points, alt.X("limit:Q", title=title, scale=alt.Scale(zero=False, padding=15)))
        blocks += [Figure(name, caption, chart), Listing(name, "The same as a table.", result.labelled(curve), True)]
    return Section("What each limit costs", blocks)


def _record(result: Formulation) -> Section:
    settings = result.settings
    blocks: list[str | Figure | Listing] = [Listing("materials", "The waste and the additives.", result.assays)]
    if settings.retention:
        shares = ", ".join(f"{oxide} {100 * share:g}%" for oxide, share in settings.retention.items())
        blocks.append(f"Retained in the glass: {shares}. A limit that names an oxide applies to it as fed.")
    if settings.count_as_others:
        blocks.append(f"Counted as Others by models that never saw them: {', '.join(settings.count_as_others)}.")
    if settings.bounds:
        bounds = pd.DataFrame({"bound on": text} | vars(ends) for text, ends in settings.bounds.items())
        blocks.append(Listing("bounds", f"The bounds on the glass, in {settings.basis}% or as ratios.", bounds))
    if settings.limits:
        blocks.append(Listing("models", "The model behind each limit.", result.specification.record()))
    blocks.append(f"The batch makes {settings.glass_mass:g} g of glass, and is weighed to {settings.weigh_to:g} g.")
    return Section("Record", blocks)


def _loading_line(points: pd.DataFrame, x: alt.X) -> Any:
    # The axis spans a point at least, so that a limit which costs nothing draws a flat line.
    ends = [float(points["loading"].min()) - 0.5, float(points["loading"].max()) + 0.5]
    y = alt.Y("loading:Q", title=_LOADING, scale=alt.Scale(domain=ends if points["loading"].count() else [0, 100]))
    base = alt.Chart(points.dropna(), width=460).encode(x, y)
    return base.mark_line() + base.mark_circle(size=80, opacity=1).encode(
        color=alt.condition("datum.chosen", alt.value(ORANGE), alt.value(BLUE)),
        tooltip=[alt.Tooltip("loading:Q", format=".2f")],
    )


def _cost_of_confidence(result: Formulation) -> Section:
    points = pd.DataFrame({"confidence": list(result.curve), "loading": list(result.curve.values())})
    points["chosen"] = points["confidence"] == result.settings.confidence
    points["loading"] *= 100
    x = alt.X("confidence:Q", title="Confidence in each limit", scale=alt.Scale(domain=[0.5, 1])).axis(format="%")
    lost = points["confidence"][points["loading"].isna()]
    caption = "The best recipe found at each confidence. The orange one is on this page."
    caption += f" None was found at {100 * lost.min():g}%." if len(lost) else ""
    frame = result.labelled(points.drop(columns="chosen").rename(columns={"loading": "loading (wt%)"}))
    return Section(
        "Loading against confidence",
        [
            Figure("loading_curve", caption, _loading_line(points, x)),
            Listing("loading_curve", "The same as a table.", frame, folded=True),
        ],
    )


def _oxide_bars(glass: pd.Series) -> Any:
    return _bars(
        pd.DataFrame({"name": glass.index, "value": glass.to_numpy()}).sort_values("value", ascending=False), "wt%"
    )


def _loading_bars(table: pd.DataFrame) -> Any:
    return _bars(
        pd.DataFrame({"name": table["batch"], "value": table["loading (wt%)"]}).dropna().head(MOST_BARS), _LOADING
    )


def _bars(rows: pd.DataFrame, title: str) -> Any:
    base = alt.Chart(rows, height=alt.Step(18)).encode(
        alt.X("value:Q", title=title), alt.Y("name:N", title=None, sort=None)
    )
    return base.mark_bar() + base.mark_text(align="left", dx=4, color="black").encode(
        text=alt.Text("value:Q", format=".2f")
    )
