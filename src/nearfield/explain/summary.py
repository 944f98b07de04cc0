"""An explanation in plain sentences."""

import numpy as np

from nearfield.explain.effects import CAUSES, NO_SKILL, listed
from nearfield.explain.explanation import Explanation
from nearfield.explain.rankings import tiers

MOST_TIERS = 8
# As a share of the largest importance.
LEAST_LEADER = 0.15


def summary(found: Explanation) -> list[str]:
    effects = found.traced.sentences
    if effects == [NO_SKILL]:
        return [NO_SKILL, *ranking(found)]
    return [*ranking(found), *(sentence for sentence in effects if sentence != CAUSES), CAUSES]


def ranking(found: Explanation) -> list[str]:
    """Say which features' Shapley values are largest, and how sure that order is."""
    importance = found.importance.iloc[:, 0]
    leaders = importance.index[importance >= LEAST_LEADER * importance.max()][:4].tolist()
    scope = "Across the table" if found.subjects.own else "For the rows given"
    return [
        f"{scope}, the predictions of {found.model.target.name} depend most on {listed(leaders)}.",
        *stability(found),
    ]


def stability(found: Explanation) -> list[str]:
    folds = len(found.refitted.columns)
    if not folds and found.model.evidence:
        return ["The weaker effects may be noise. Explaining without a table tests them, by refitting."]
    if not folds or len(found.importance) == 1:
        return []
    groups = tiers(found.importance.iloc[:, 0], found.refitted)
    if len(groups) == 1:
        return [f"The {folds} refits, each without one fold, agree on no part of this ranking. Do not rely on it."]
    order = " > ".join(group[0] if len(group) == 1 else f"({listed(group)})" for group in groups[:MOST_TIERS])
    order += " > …" if len(groups) > MOST_TIERS else ""
    return [f"All {folds} refits, each without one fold, agree on this much of the ranking: {order}."]


def method(found: Explanation) -> str:
    """Return which rows were explained, against what, and how accurately."""
    shapley, subjects, count = found.shapley, found.subjects, len(found.X)
    rows = "every row" if count == subjects.total else f"a sample of {count:,} of the {subjects.total:,} rows"
    table = "the model's own table" if found.model.evidence else "this table"
    reference = f"the mean prediction for {found.background_rows} rows that stand for {table}"
    if found.choices.reference == "mean":
        reference = f"the prediction for the mean row of {table}"
    accuracy = "The values are exact."
    if not shapley.exact:
        errors = shapley.errors[:, found.traced.columns]
        accuracy = (
            f"The values are sampled, with a standard error of {np.sqrt(np.mean(errors**2)):.2g} on average and "
            f"{errors.max():.2g} at most."
        )
    target = found.model.target
    base = f"{float(target.natural(np.array(shapley.base))):.4g} {target.unit}".strip()
    if target.transform != "none":
        base += f" ({shapley.base:.4g} as {target.transform.replace('logit', 'log odds')}, the scale of the values)"
    mixed = found.model.space.columns("fraction")
    mixture = " A part of the mixture counts against the parts that it displaces." if mixed else ""
    return (
        f"A Shapley (SHAP) value is one feature's share of the step from a reference to one row's prediction. "
        f"They cover {rows}, and the reference is {base}, {reference}. {accuracy} They come from "
        f"swapping features between rows, which makes some rows that cannot exist.{mixture}"
    )
