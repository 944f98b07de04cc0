"""A study's result in plain sentences, for the terminal and the top of the report."""

import numpy as np
import pandas as pd

from nearfield.model.dataset import Dataset
from nearfield.model.target import Target
from nearfield.study.candidates import with_meaning
from nearfield.study.result import Study
from nearfield.study.settings import Settings
from nearfield.study.split import GroupKind
from nearfield.validation.scores import covered, falls_short
from nearfield.validation.splits import materials

FEW_SOURCES = 10
MOST_DECADES = 10
_FATES = {
    "dropped": "dropped",
    "flagged": "flagged as suspect and kept",
    "changed": "changed",
    "left out": "left out as no experiment",
}


def summary(study: Study) -> list[str]:
    """Say how good the model is, how far a measurement may lie from it, and what it is."""
    target, evidence, scores = study.data.target, study.evidence, study.scores.set_index("model")
    best, constant = scores.loc[study.model.name], scores.loc["constant"]
    sentences = []
    if not evidence.beats_constant:
        sentences.append(
            f"No model predicts {target.name} clearly better than the mean of the table does, so do not decide by "
            "this one. Check that the responses have not slipped against their rows, and that no feature is missing."
        )
    scale = "" if target.transform == "none" else ", on a logarithmic scale"
    measured = extent(study.data, evidence.groups, study.kind, study.settings.SAMPLES)
    sentences += [
        f"From {measured}, {target.name} is predicted to within {size(target, best['mae'])}, on average, "
        f"for {newcomer(study.kind, study.settings.SAMPLES)}.",
        f"Taking the table's median instead would miss by {size(target, constant['mae'])}. "
        f"R² is {best['r2']:.{3 if best['r2'] > 0.99 else 2}f}{scale}.",
        _intervals(target, best),
        _noise(study, best["rmse"]),
        f"The model is {_described(study)}.",
    ]
    if study.kind == "samples" and (fits := study.mixture_tables.get("mixture_fits")) is not None:
        sentences += [_mixture(fit) for _, fit in fits[fits["model"].isin(study.plan.candidates)].iterrows()]
    if np.isfinite(best["random_mae"]):
        sentences.append(
            f"Random folds, which flatter a model, give {size(target, best['random_mae'])} "
            f"and an R² of {best['random_r2']:.2f}."
        )
    return sentences


def warnings(study: Study) -> list[str]:
    data, groups = study.data, study.evidence.groups
    found = [*data.warnings, *source_warnings(groups, study.kind, study.settings)]
    if "folds" in study.settings.model_fields_set and len(study.folds) < study.settings.folds:
        found.append(f"There are only {len(study.folds)} {study.kind} to hold out, and so as many folds.")
    tested = ~np.isnan(study.bounds[0])
    inside = covered(data.y, study.bounds[0], study.bounds[1], data.censoring)[tested]
    if tested.any() and falls_short(inside, groups[tested], 0.9):
        found.append(
            f"The 90% intervals held only {inside.mean():.0%} of unseen measurements, which is fewer than chance "
            "explains. Treat them as too narrow."
        )
    return found + row_warnings(data)


def source_warnings(groups: np.ndarray, kind: GroupKind, settings: Settings) -> list[str]:
    if kind != "sources":
        remedy = "" if settings.group else " If a column tells sources apart, name it with `group`."
        return [f"With fewer than three sources, the scores and intervals know nothing of other laboratories.{remedy}"]
    if (sources := len(np.unique(groups))) < FEW_SOURCES:
        return [f"Only {sources} sources show how laboratories differ, so the intervals are widened to allow for that."]
    return []


def row_warnings(data: Dataset) -> list[str]:
    found = []
    if bounds := int((data.censoring != 0).sum()):
        found.append(f"In {bounds:,} of {len(data):,} rows, {data.target.name} is only a bound, and is kept as one.")
    counts = data.log().groupby("action")["row"].nunique()
    fates = _FATES | {"skipped": f"skipped for having no {data.target.name}"}
    if len(counts):
        listed = "; ".join(f"{counts[action]:,} {fate}" for action, fate in fates.items() if action in counts)
        found.append(f"Rows in the curation log: {listed}.")
    return found


def size(target: Target, error: float) -> str:
    """Return an error on the modelled scale in the user's terms.

    >>> size(Target("Tg", "°C"), 12.34), size(Target("rate", "g/m2/d", "log10"), 0.3), size(Target("y", "", "ln"), 0.03)
    ('12.3 °C', 'a factor of 2.0', '3.0%')
    >>> size(Target("log10_visc"), 0.2), size(Target("rate", "ln g/m2"), 0.1), size(Target("Ln2O3"), 0.2)
    ('0.2 (a factor of 1.6)', '0.1 (11%)', '0.2')
    """
    # A plain "log" could be to either base, so it gets no factor.
    if (base := target.logarithm_in_name) and base != "log" and error < MOST_DECADES:
        return f"{error:.3g} ({size(Target('', transform='ln' if base == 'ln' else 'log10'), error)})"
    if target.transform == "none":
        return f"{error:,.0f} {target.unit}".strip() if 1e3 <= error < 1e6 else f"{error:.3g} {target.unit}".strip()
    factor = float(target.natural(np.array(error)))
    if factor < 1.25:
        return f"{factor - 1:.1%}" if factor < 1.1 else f"{factor - 1:.0%}"
    return f"a factor of {factor:.1f}" if factor < 10 else f"a factor of {factor:.3g}"


def extent(data: Dataset, groups: np.ndarray, kind: GroupKind, noun: str) -> str:
    """Return how much was measured, as in "240 measurements on 60 glasses"."""
    rows, count = len(data), len(np.unique(groups))
    samples = materials(data.space, data.X).max() + 1 if data.space.columns("fraction") else None
    samples = count if kind == "samples" else samples
    text = f"{rows:,} measurements" + (f" on {samples:,} {noun}" if samples else "")
    text = f"{rows:,} {noun}" if samples == rows else text
    return f"{text} of {count} sources" if kind == "sources" else text


def newcomer(kind: GroupKind, noun: str) -> str:
    """Return what a score on folds of this kind holds for."""
    return {
        "sources": "a new laboratory",
        "samples": f"new {noun} of the same kind, measured the same way",
        "clusters": f"a new family of {noun}, measured the same way",
    }[kind]


def _intervals(target: Target, scores: pd.Series) -> str:
    if np.isnan(scores["coverage"]):
        return "There are too few rows to test its 90% intervals."
    return (
        f"A 90% interval for a new measurement typically reaches {size(target, scores['half_width'])} to either side. "
        f"Such intervals held {scores['coverage']:.0%} of the measurements that were left out to test them."
    )


def _noise(study: Study, rmse: float) -> str:
    target, noise, freedom = study.data.target, study.evidence.noise, study.evidence.noise_freedom
    text = f"Its root mean square error is {size(target, rmse)}."
    if not freedom:
        return f"{text} The table has no replicates, so the noise floor is unknown."
    repeats = f"{freedom:,} repeated measurements" if freedom > 1 else "a single repeated measurement"
    if noise >= rmse:
        return f"{text} Replicates scatter as much or more, by {size(target, noise)}, judging by {repeats}."
    return f"{text} The noise floor, which no model can beat, is {size(target, noise)}, judging by {repeats}."


def _described(study: Study) -> str:
    name, weights = study.model.name, getattr(study.model.predictor.estimator, "weights_", None)
    if weights is None:
        return with_meaning(name)
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    return "a blend of " + ", ".join(f"{weight:.0%} {with_meaning(member)}" for member, weight in ranked)


def _mixture(fit: pd.Series) -> str:
    lumped = f" It counts {fit['in_others']} together, as Others." if fit["in_others"] else ""
    return (
        f"With its {fit['terms']} terms taken as given, {fit['model']} has an R² of {fit['r2']:.2f}, an adjusted R² of "
        f"{fit['adjusted_r2']:.2f} and a PRESS R² of {fit['press_r2']:.2f}.{lumped}"
    )
