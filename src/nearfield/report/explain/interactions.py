"""The figure of interactions: a feature's Shapley values, coloured by its strongest partner."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.explain.effort import THOROUGH
from nearfield.explain.explanation import Explanation
from nearfield.explain.interactions import partner_columns
from nearfield.report.axes import axis_for, level_line
from nearfield.report.explain import frames
from nearfield.report.page import Blocks, Figure, Listing
from nearfield.report.style import BLUE, MOST_POINTS, RED, thinned, tick_label

MOST_PANELS = 6
_LEGEND = alt.Legend(
    orient="top", gradientLength=220, gradientThickness=10, format=".3~g", labelExpr=tick_label(), titleLimit=230
)


def interaction_blocks(found: Explanation) -> Blocks:
    if not len(found.partners):
        return []
    caption = (
        "Interactions: whether a feature's slope rises or falls with its strongest partner, the spread that this "
        "adds to its SHAP values, and the share of their scatter that it explains. Weak ones may be fitted noise."
    )
    listing = Listing("interactions", caption, found.partners, folded=True)
    numeric = found.partners[found.partners["slope"] != "differs"].head(MOST_PANELS)
    # A brief explanation has too few rows to show a pair of slopes.
    if numeric.empty or found.choices.effort != THOROUGH:
        return [listing]
    panels = [_panel(found, *pair) for pair in zip(numeric["feature"], numeric["partner"], strict=True)]
    caption = (
        f"The strongest interactions, as SHAP values in {found.model.target.modelled_title}. The blue line is fitted "
        "to the rows with the lower half of the partner's values, and the red one to the upper half. Dashes mark the "
        "feature's mean, and no contribution."
    )
    chart = alt.concat(*panels, columns=3, resolve={"scale": {"color": "independent"}})
    return [Figure("interactions", caption, chart), listing]


def _panel(found: Explanation, feature: str, partner: str) -> Any:
    space, shown = found.model.space, found.model.space.shown(found.X)
    column, members = space.names.index(feature), partner_columns(space)[partner]
    log, partner_log = space.features[column].log, space.features[members[0]].log
    values = {"x": shown[:, column], "partner": shown[:, members].sum(axis=1), "shap": found.shapley.values[:, column]}
    points = thinned(pd.DataFrame({"label": found.subjects.labels} | values).dropna(), MOST_POINTS // MOST_PANELS)
    points = points[((points["x"] > 0) | (not log)) & ((points["partner"] > 0) | (not partner_log))]
    middle = points["partner"].median()
    points["upper"] = points["partner"] > middle if middle < points["partner"].max() else points["partner"] >= middle
    unit = space.shown_units[members[0]]
    colour = alt.Color(
        "partner:Q",
        title=f"{partner} ({unit})" if unit else partner,
        scale={"type": "log" if partner_log else "linear", "range": [BLUE, "#c4b5d0", RED], "interpolate": "rgb"},
        legend=_LEGEND,
    )
    base = alt.Chart().encode(
        x=alt.X("x:Q", title=frames.titled(space, column), **axis_for(points["x"], log, 5)),
        y=alt.Y("shap:Q", title="SHAP value", **axis_for(np.append(points["shap"], 0), False, 5)),
    )
    lines = [
        base.transform_filter(side)
        .transform_regression("x", "shap", method="log" if log else "linear")
        .mark_line(color=ink, clip=True)
        for side, ink in {"!datum.upper": BLUE, "datum.upper": RED}.items()
    ]
    dots = base.mark_circle(size=22, opacity=0.85).encode(color=colour, tooltip=["label:N"])
    guides = [level_line("y", 0), level_line("x", float(points["x"].mean()))]
    return alt.layer(*guides, dots, *lines, data=points, width=240, height=180)
