"""An explanation's results, laid out for its tables and figures."""

from typing import Any

import numpy as np
import pandas as pd

from nearfield.explain.effects import Effects
from nearfield.explain.explanation import CORRELATION, Explanation
from nearfield.models.features import FeatureSpace
from nearfield.report.axes import is_logarithmic
from nearfield.report.style import MOST_POINTS, thinned
from nearfield.report.typography import with_powers

MOST_PANELS = 40
DEPENDENCE_PANELS = 15
WATERFALL_STEPS = 12
ONLY_THE_FIRST = f"Only the first {MOST_PANELS} features are drawn; the tables have all."


def named(space: FeatureSpace, frame: pd.DataFrame) -> pd.DataFrame:
    """Replace `column` by the feature and its unit, and a category's code by its `level`."""
    features = [space.features[column] for column in frame["column"]]
    category = np.array([feature.kind == "category" for feature in features], bool)
    front = {
        "feature": [feature.name for feature in features],
        "unit": np.array(space.shown_units)[frame["column"]],
        "level": [
            _text(space, *cell) if is_level else ""
            for *cell, is_level in zip(frame["column"], frame["value"], category, strict=True)
        ],
    }
    rest = frame.drop(columns="column").assign(value=frame["value"].mask(category))
    return pd.DataFrame(front, index=frame.index).join(rest)


def in_panels(space: FeatureSpace, frame: pd.DataFrame, order: pd.Index | pd.Series) -> pd.DataFrame:
    """Return the first features of `order` from a `named` frame, with the `panel` and `x` of each point."""
    frame = pd.DataFrame({"feature": list(order)[:MOST_PANELS]}).merge(frame)
    positions = {name: column for column, name in enumerate(space.names)}
    return frame.assign(x=frame["value"], **_panels(space, frame["feature"].map(positions).tolist()))


def bars_in_panels(space: FeatureSpace, bars: pd.DataFrame) -> pd.DataFrame:
    placed = bars.assign(**_panels(space, bars["column"].tolist()))
    return placed.drop(columns="column").rename(columns={"low": "x", "high": "x2"})


def explained_rows(found: Explanation) -> pd.DataFrame:
    """Return who each row of shap.csv is, and its features as explained, in shown units."""
    space, subjects = found.model.space, found.subjects
    shown = space.shown(found.X)
    features = pd.DataFrame(shown, columns=[titled(space, column) for column in range(shown.shape[1])])
    for column in space.columns("category"):
        features.isetitem(column, [_text(space, column, code) for code in shown[:, column]])
    who = {"row": subjects.numbers, "label": subjects.labels, "in_domain": found.objections == ""}
    return pd.concat([pd.DataFrame(who | {"note": found.objections}), features], axis=1)


def summary_points(found: Explanation) -> pd.DataFrame:
    space, names = found.model.space, found.importance.index[:MOST_PANELS]
    shown, panels = space.shown(found.X), []
    for name in names:
        column = space.names.index(name)
        ordered = space.features[column].kind != "category"
        percentile = _percentiles(shown[:, column]) if ordered else -1
        panels.append(_points(found, column, len(names), percentile=percentile).assign(feature=name))
    return pd.concat(panels, ignore_index=True)


def dependence_points(found: Explanation) -> pd.DataFrame:
    """Return the leading numeric features' values."""
    space, shown = found.model.space, found.model.space.shown(found.X)
    columns = [space.names.index(name) for name in found.importance.index]
    columns = [column for column in columns if column not in space.columns("category")][:DEPENDENCE_PANELS]
    panels = [
        _points(found, x, len(columns), x=shown[:, x], panel=titled(space, x), log=space.features[x].log)
        for x in columns
    ]
    return pd.concat(panels, ignore_index=True).drop(columns="value") if panels else pd.DataFrame()


def ranking_bars(found: Explanation, rankings: list[str]) -> pd.DataFrame:
    """Return the bars of some rankings, and with the model's own, its refits."""
    importance = found.importance[rankings].dropna(axis=1, how="all")
    frames = [importance.assign(refit=False)]
    if (own := found.model.name) in rankings:
        frames += [refit.to_frame(own).assign(refit=True) for _, refit in found.refitted.items()]
    bars = pd.concat(
        frame.head(MOST_PANELS).reset_index(names="feature").melt(["feature", "refit"], None, "panel", "size")
        for frame in frames
    )
    kind = np.where(bars["panel"].str.startswith(CORRELATION), "Spearman", "SHAP")
    return bars.assign(kind=kind, panel=bars["panel"].str.replace(", Dataset", "\nDataset"))


def waterfall_steps(found: Explanation, row: int) -> pd.DataFrame:
    """Return the steps from the reference to one row's prediction, the largest first."""
    space, values = found.model.space, found.shapley.values[row]
    shown, order = space.shown(found.X[[row]])[0], np.argsort(-np.abs(values), kind="stable")
    first, rest = np.split(order[values[order] != 0], [WATERFALL_STEPS])
    filled = np.isnan(found.subjects.rows.X[row]) & ~np.isnan(shown)
    steps = {
        f"{space.names[x]} = {_text(space, x, shown[x])}{' (filled)' if filled[x] else ''}": values[x] for x in first
    }
    if len(rest):
        steps[f"{len(rest)} more"] = values[rest].sum()
    target, sizes = found.model.target, np.array(list(steps.values()))
    ends, texts = found.shapley.base + np.cumsum([0, *sizes, 0]), [f"{size:+.3g}" for size in sizes]
    if is_logarithmic(target):
        ends, texts = target.natural(ends), [f"×{factor:.3g}" for factor in target.natural(sizes)]
    return pd.DataFrame(
        {
            "step": ["reference", *map(with_powers, steps), "prediction"],
            "start": [ends[0], *ends[:-1]],
            "end": ends,
            "text": [with_powers(text) for text in (f"{ends[0]:.4g}", *texts, f"{ends[-1]:.4g}")],
        }
    )


def centre_values(effects: Effects) -> pd.DataFrame:
    space = effects.model.space
    cells = pd.DataFrame({"column": range(len(space.names)), "value": space.shown(effects.centre)[0]})
    return named(space, cells)


def _points(found: Explanation, column: int, panels: int, **facts: object) -> pd.DataFrame:
    space = found.model.space
    own = {"label": found.subjects.labels, "shap": found.shapley.values[:, column]}
    points = thinned(pd.DataFrame(own | facts), MOST_POINTS // panels)
    return points.assign(value=[_text(space, column, x) for x in space.shown(found.X[points.index])[:, column]])


def _percentiles(values: np.ndarray) -> np.ndarray:
    """Rank the distinct values, since a part that most rows lack should still look low in those rows. -1 is a gap."""
    ranks = pd.Series(values).rank(method="dense") - 1
    return (100 * ranks / max(ranks.max(), 1)).fillna(-1).round().to_numpy()


def _text(space: FeatureSpace, column: int, value: float) -> str:
    feature = space.features[column]
    if np.isnan(value):
        return "empty"
    if feature.kind == "category":
        return feature.levels[int(value)] if value >= 0 else "unseen level"
    return f"{value:.4g} {space.shown_units[column]}".strip()


def titled(space: FeatureSpace, column: int) -> str:
    unit = space.shown_units[column]
    return f"{space.names[column]} ({unit})" if unit else space.names[column]


def _panels(space: FeatureSpace, columns: list[int]) -> dict[str, list[Any]]:
    titles = {column: titled(space, column) for column in set(columns)}
    return {"panel": [titles[x] for x in columns], "log": [space.features[x].log for x in columns]}
