"""An explanation in plain sentences."""

from collections.abc import Iterable

import numpy as np

from nearfield.explain.explanation import Explanation
from nearfield.explain.rankings import tiers

MOST_NAMED, MOST_TIERS = 6, 8
# As a share of the largest importance.
LEAST_LEADER = 0.15


def summary(found: Explanation) -> list[str]:
    model, importance = found.model, found.importance.iloc[:, 0]
    leaders = importance.index[importance >= LEAST_LEADER * importance.max()][:4]
    scope = "In the model" if found.subjects.own else "For the rows given, in the model"
    sentences = [
        f"{scope} {model.name}, {model.target.modelled_title} depends most on {listed(leaders)}.",
        *directions(found),
        *stability(found),
        "These are the model's effects. Where features vary together in the table, it cannot tell which is the cause.",
    ]
    if model.evidence and not model.evidence.beats_constant:
        sentences.insert(0, "This model predicts no better than a constant, so take its effects as noise.")
    return sentences


def directions(found: Explanation) -> list[str]:
    effects = found.effects.sort_values("change", key=abs, ascending=False)
    clauses = [
        f"{verb} {listed(names)}"
        for effect, verb in {"raises": "rises with", "lowers": "falls with"}.items()
        if len(names := effects["feature"][effects["effect"] == effect])
    ]
    return [f"From {centre_name(found)}, it {', and '.join(clauses)}."] if clauses else []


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
    order += " > …" * (len(groups) > MOST_TIERS)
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
        errors = shapley.errors[:, found.columns]
        accuracy = (
            f"The values are sampled, with a standard error of {np.sqrt(np.mean(errors**2)):.2g} on average and "
            f"{errors.max():.2g} at most."
        )
    mixture = " A part of the mixture counts against the parts that it displaces." * bool(
        found.model.space.columns("fraction")
    )
    return (
        f"A Shapley (SHAP) value is one feature's share of the step from a reference to one row's prediction. "
        f"They cover {rows}, and the reference is {shapley.base:.4g}, {reference}. {accuracy} They come from "
        f"swapping features between rows, which makes some rows that cannot exist.{mixture}"
    )


def centre_name(found: Explanation) -> str:
    return "the median row" if found.choices.row is None else str(found.subjects.labels[found.choices.row])


def listed(names: Iterable[str]) -> str:
    """Return the names as a list in words.

    >>> listed("abc"), listed("abcdefgh")
    ('a, b and c', 'a, b, c, d, e, f and 2 more')
    """
    *first, last = names
    if len(first) > MOST_NAMED:
        first, last = first[:MOST_NAMED], f"{len(first) + 1 - MOST_NAMED} more"
    return f"{', '.join(first)} and {last}" if first else last
