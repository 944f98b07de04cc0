"""The figures of each feature's effect alone: overlaid, as glass papers draw them, and one by one with their bands."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from nearfield.explain.effects import Effects
from nearfield.model.target import Target
from nearfield.report.axes import axis_for, is_logarithmic, level_line, limit_lines
from nearfield.report.explain import charts, frames
from nearfield.report.page import Blocks, Figure, Listing
from nearfield.report.style import COLOURS

WIDTH, HEIGHT = 560, 380
LABEL_WIDTH, LABEL_HEIGHT = 52, 13
MOST_PANELS_IN_FRONT = 10
MOST_CONDITIONS_NAMED = 3


def effects_figure(effects: Effects, limit: float | None = None) -> Figure:
    """The leading effects in one figure."""
    caption = f"The effects on {_subject(effects)}, from {effects.centre_name}{_held_at(effects)}. "
    chart, points = effects_chart(effects, limit), _leading(effects)
    if points["mixed"].any():
        caption += "Each line changes one component, and the others keep their proportions. "
        caption += "A dashed line is no clear effect. " if points["faint"][points["mixed"]].any() else ""
    if not points["mixed"].all():
        caption += "Each panel moves one feature, and shows the 90% interval of the change. "
    if (drawn := points["feature"].nunique()) < len(effects.table):
        caption += f"The {drawn} largest of {len(effects.table)} effects are drawn."
    return Figure("effects", caption.strip(), chart)


def _held_at(effects: Effects) -> str:
    """A mixture's traces are of little use without the temperature or the pH at which they were drawn."""
    space, centre = effects.model.space, frames.centre_values(effects)
    conditions = centre.drop(index=space.columns("fraction"))
    if not space.columns("fraction") or not 1 <= len(conditions) <= MOST_CONDITIONS_NAMED:
        return ""
    values = [level or f"{value:.4g}" for level, value in zip(conditions["level"], conditions["value"], strict=True)]
    return f" ({'; '.join(map('{} = {}'.format, conditions['feature'], values))})"


def _subject(effects: Effects) -> str:
    target = effects.model.target
    return f"the probability of {target.name}" if target.transform == "logit" else target.name


def effects_chart(effects: Effects, limit: float | None = None) -> Any:
    """The parts of a mixture are overlaid, and any other features follow in small panels."""
    points, target, parts = _leading(effects), effects.model.target, []
    if points["mixed"].any():
        parts.append(_overlaid(points[points["mixed"]], target, limit))
    others = points[~points["mixed"]].assign(mean_lower=np.nan, mean_upper=np.nan)
    if (others["level"] == "").any():
        parts.append(charts.traces(others[others["level"] == ""], target, limit))
    if (others["level"] != "").any():
        parts.append(charts.levels(others.assign(margin=others["change_margin"], series=""), target))
    return parts[0] if len(parts) == 1 else alt.vconcat(*parts).resolve_scale(color="independent")


def effects_table(effects: Effects) -> Listing:
    caption = (
        f"The change in {effects.model.target.modelled_title} from low to high, with its 90% margin if there are "
        "refits. The slope is per unit, or per decade on a logarithmic axis. An effect within its margin is unclear. "
        "By chance, about one idle feature in ten passes its margin."
    )
    return Listing("effects", caption, effects.table.dropna(axis=1, how="all"))


def trace_blocks(effects: Effects, limit: float | None = None) -> Blocks:
    """Every feature's trace with both of its bands, and the tables."""
    space, target = effects.model.space, effects.model.target
    points, table = _points(effects, effects.table["feature"]), frames.named(space, effects.points)
    following = "The other parts of the mixture rescale" if space.columns("fraction") else "Anything tied to it follows"
    remarks = {
        f"From {effects.centre_name}, each feature moves over its usual range. {following}.": True,
        "The pale band is the 90% interval of the true mean, without the noise of one measurement.": (
            table["mean_lower"].notna().any()
        ),
        "The dark band is the 90% interval of the change from the start.": table["change_margin"].notna().any(),
        "The red dashes are the limit.": charts.in_view(limit, points["output"], target) is not None,
        "Rings are outside the model's domain.": not table["in_domain"].all(),
        frames.ONLY_THE_FIRST: len(effects.table) > frames.MOST_PANELS,
    }
    blocks: Blocks = []
    if len(numeric := points[points["level"] == ""]):
        caption = " ".join(remark for remark, applies in remarks.items() if applies)
        blocks.append(Figure("traces", caption, charts.traces(numeric, target, limit)))
    if (points["level"] != "").any():
        chart = charts.levels(points.assign(margin=points["change_margin"], series=""), target)
        blocks.append(Figure("traces_by_level", "The same start at each level, with any 90% interval.", chart))
    return [
        *blocks,
        effects_table(effects),
        Listing("traces_centre", "The start of the traces", frames.centre_values(effects), folded=True),
        Listing("traces", "The points of the traces", table, folded=True),
    ]


def _points(effects: Effects, order: pd.Series) -> pd.DataFrame:
    space = effects.model.space
    table = frames.named(space, effects.points).merge(effects.table[["feature", "effect"]])
    return frames.in_panels(space, table, order)


def _leading(effects: Effects) -> pd.DataFrame:
    """Return the points of the largest effects, with the `shift` from the start of those that are `mixed`."""
    space, table = effects.model.space, effects.largest_first
    parts = {space.names[column] for column in space.columns("fraction")}
    mixed, idle = table["feature"].isin(parts), table["effect"] == "little effect"
    mixed &= mixed.sum() > 1
    order = pd.concat([table[mixed & ~idle].head(len(COLOURS)), table[~mixed].head(MOST_PANELS_IN_FRONT)])
    points = _points(effects, (order if len(order) else table.head(len(COLOURS)))["feature"])
    start = dict(zip(space.names, space.shown(effects.centre)[0], strict=True))
    return points.assign(
        mixed=points["feature"].isin(table["feature"][mixed]),
        faint=points["effect"].isin(["unclear", "little effect"]),
        shift=points["value"] - points["feature"].map(start),
    )


def _overlaid(points: pd.DataFrame, target: Target, limit: float | None) -> Any:
    lines = points[["feature", "shift", "value", "faint"]].assign(output=target.natural(points["output"].to_numpy()))
    limit = charts.in_view(limit, points["output"], target)
    across = np.append(lines["shift"], lines["shift"].max() + 0.1 * np.ptp(lines["shift"]))
    up, log = np.append(lines["output"], [] if limit is None else [limit]), is_logarithmic(target)
    unit = f" ({points['unit'].iloc[0]})" if points["unit"].iloc[0] else ""
    base = alt.Chart().encode(
        x=alt.X("shift:Q", title=f"Change in the component{unit}", **axis_for(across, False, 9)),
        y=alt.Y("output:Q", title=f"Predicted {target.title}", **axis_for(up, log, 8)),
        color=alt.Color("feature:N", legend=None, scale={"domain": lines["feature"].unique().tolist()}),
    )
    dashes = alt.StrokeDash("faint:N", legend=None, scale={"domain": [False, True], "range": [[1, 0], [4, 3]]})
    tips = ["feature:N", alt.Tooltip("value:Q", format=".4~g"), alt.Tooltip("output:Q", format=".4~g")]
    ends = lines.groupby("feature", sort=False).tail(1)
    heights = np.log(up) if log else up
    x = WIDTH * ends["shift"].to_numpy() / (np.ptp(across) or 1.0)
    y = HEIGHT * (np.log(ends["output"]) if log else ends["output"]).to_numpy() / (np.ptp(heights) or 1.0)
    names = base.encode(text="feature:N").properties(data=ends.assign(lift=_lifts(x, y)))
    lettering: dict[str, Any] = {
        "align": "left",
        "dx": 4,
        "dy": alt.expr("-datum.lift"),
        "fontSize": 12,
        "fontWeight": "bold",
    }
    layers = [
        level_line("x", 0),
        *limit_lines(limit),
        base.mark_line(strokeWidth=1.8).encode(strokeDash=dashes, tooltip=tips),
        names.mark_text(stroke="white", strokeWidth=4, strokeJoin="round", aria=False, **lettering),
        names.mark_text(**lettering),
    ]
    return alt.layer(*layers, data=lines, width=WIDTH, height=HEIGHT)


def _lifts(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return how many pixels to raise each label, so that none covers an earlier one.

    >>> _lifts(np.array([0, 10, 200]), np.array([0, 5, 5])).tolist()
    [0, 8, 0]
    """
    lifts = np.zeros(len(x), int)
    for label in range(len(x)):
        near = (y + lifts)[:label][np.abs(x[:label] - x[label]) < LABEL_WIDTH]
        free = (
            lift for lift in sorted(range(-150, 151), key=abs) if (abs(y[label] + lift - near) >= LABEL_HEIGHT).all()
        )
        lifts[label] = next(free, 0)
    return lifts
