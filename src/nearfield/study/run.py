"""The study itself: validate a plan's candidates, choose one, and make it a model with intervals and a domain."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd

from nearfield.curation.outliers import MISFIT, gross_misfits
from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.model.model import Evidence, Model
from nearfield.model.own_source import OwnSources
from nearfield.model.predictor import Predictor, with_members
from nearfield.models.fitting import MOST_MATRIX_SAMPLES, Folds, errors, grouped_folds
from nearfield.models.mixture import MixtureModel
from nearfield.parallel import run_tasks
from nearfield.study import sentences
from nearfield.study.cross_validation import HeldOut, fit_fold, fold_distances, gather
from nearfield.study.pass_fail import pass_fail
from nearfield.study.plan import Plan
from nearfield.study.result import Study
from nearfield.study.scale import lowest_prediction
from nearfield.study.settings import Settings
from nearfield.study.split import MATRIX_FOLDS, split
from nearfield.study.weighing import unweighed, weigh
from nearfield.validation.applicability import Applicability
from nearfield.validation.extremes import for_extrapolation
from nearfield.validation.lack_of_fit import pooled_sd
from nearfield.validation.neighbours import Neighbours
from nearfield.validation.scores import beats_constant, constant_predictions, covered, scores


def validate(material: str, plan: Plan, settings: Settings) -> Study:
    """Score the plan's candidates on folds of whole groups, and finish the best."""
    if settings.noise is not None and "gpr" not in plan.candidates:
        raise InputError("`noise` is a setting of the model gpr, which this study does not compare. Leave it out.")
    if settings.extrapolate:
        tuned = {name: for_extrapolation(x, plan.data.space, settings.seed) for name, x in plan.candidates.items()}
        plan = replace(plan, candidates=tuned)
    data, everything = plan.data.without_report(), np.arange(len(plan.data))
    groups, kind, folds = split(data, settings.folds, settings.seed, _matrix_folds(plan, settings))
    # Random folds are only for comparison with a paper's scores, and double the time.
    random_folds = grouped_folds(everything, settings.folds, settings.seed) if settings.paper else []
    splits = [(everything, everything[:0]), *folds, *random_folds]
    blends = {} if settings.paper else unweighed(plan.candidates, groups)
    tasks = [(plan.steps, plan.candidates | blends, data, groups, *x) for x in splits]
    final, *fits = run_tasks(fit_fold, tasks, "Fitting")
    for name in blends:
        weigh(name, plan.candidates[name], final, fits, folds, data, groups)
    lowest = lowest_prediction(data.target, data.y, settings.log)
    held_out = gather(fits[: len(folds)], folds, lowest)
    flattered = gather(fits[len(folds) :], random_folds, lowest) if random_folds else {}
    distance = np.empty(len(data))
    for (_, test), found in zip(folds, run_tasks(fold_distances, [(data, *fold) for fold in folds]), strict=True):
        distance[test] = found

    tested = {name: HeldOut(data, groups, predicted, distance) for name, predicted in held_out.items()}
    bounds = {name: np.maximum(test.bounds(folds), lowest) for name, test in tested.items()}
    fitted = with_members(final.predictors)
    table = _score_table(data, folds, fitted, held_out, flattered, bounds)
    best = plan.choice or str(table[table["model"].isin(plan.candidates)].sort_values("mae")["model"].iloc[0])

    predictor = _without_idle_members(fitted[best])
    evidence = _evidence(tested[best], kind == "sources", predictor)
    model = Model(
        best,
        material,
        data.reader,
        data.target,
        predictor,
        Applicability.of(data.space, data.X, distance),
        tested[best].intervals(noise=_low_estimate(evidence.noise, evidence.noise_freedom)),
        evidence,
        bool(settings.simulated),
        settings.shared(),
        lowest,
    )
    fold_predictors = [fit.predictors[best] for fit in fits[: len(folds)]]
    misfits = gross_misfits(np.column_stack([errors(data.y, x, data.censoring) for x in held_out.values()]))
    data = plan.data.noting("flagged", np.where(misfits, MISFIT, ""), "Check it against your records.")
    rates = None if settings.limit is None else pass_fail(data, folds, held_out[best], settings.limit)
    study = Study(
        settings=settings,
        plan=plan,
        data=data,
        model=model,
        evidence=evidence,
        scores=table,
        kind=kind,
        folds=folds,
        fitted=fitted,
        fold_predictors=fold_predictors,
        held_out=held_out,
        bounds=bounds[best],
        pass_fail=rates,
    )
    return replace(study, sentences=sentences.summary(study), warnings=sentences.warnings(study))


def _matrix_folds(plan: Plan, settings: Settings) -> int | None:
    """A design may vary an oxide in two glasses only, so a fold must hold out few. Polynomials can afford just one."""
    if "folds" in settings.model_fields_set or settings.tune or settings.paper:
        return None
    quick = all(isinstance(getattr(x, "estimator", None), MixtureModel) for x in plan.candidates.values())
    return MOST_MATRIX_SAMPLES if quick and not np.isnan(plan.data.X).any() else MATRIX_FOLDS


def _evidence(tested: HeldOut, by_source: bool, predictor: Predictor) -> Evidence:
    data, held_out = tested.data, tested.predicted
    measured, neighbours = data.censoring == 0, Neighbours.of(data.space, data.X)
    noise, freedom = pooled_sd(data.y[measured], data.replicates[measured])
    skill = beats_constant(data.y, held_out, data.censoring, tested.groups)
    own = None
    if len(data.source_names) > 1:
        own = OwnSources.of(data, predictor.predict(data.X), held_out, neighbours, _low_estimate(noise, freedom))
    return Evidence(data, neighbours, tested.groups, by_source, held_out, tested.distance, noise, freedom, skill, own)


def _score_table(
    data: Dataset,
    folds: Folds,
    fitted: dict[str, Predictor],
    held_out: dict[str, np.ndarray],
    flattered: dict[str, np.ndarray],
    bounds: dict[str, np.ndarray],
) -> pd.DataFrame:
    y, censoring = data.y, data.censoring
    weights = getattr(fitted["auto"].estimator, "weights_", {}) if "auto" in fitted else {}
    rows = []
    for name, predicted in held_out.items():
        (lower, upper), random = bounds[name], scores(y, flattered[name], censoring) if flattered else {}
        known, inside = ~np.isnan(lower), covered(y, lower, upper, censoring)
        rows.append(
            {"model": name, "weight": weights.get(name, np.nan)}
            | scores(y, predicted, censoring)
            | {
                "mae_sd": np.std(
                    [scores(y[test], predicted[test], censoring[test])["mae"] for _, test in folds], ddof=1
                ),
                "coverage": inside[known].mean() if known.any() else np.nan,
                "half_width": np.median((upper - lower)[known]) / 2 if known.any() else np.nan,
                "random_mae": random.get("mae", np.nan),
                "random_r2": random.get("r2", np.nan),
            }
        )
    rows.append({"model": "constant", **scores(y, constant_predictions(y, folds), censoring)})
    return pd.DataFrame(rows)


def _low_estimate(noise: float, freedom: int) -> float:
    """Return the 10% confidence bound, since overstated noise would make claims about the mean too sure."""
    from scipy.stats import chi2

    return float(noise * np.sqrt(freedom / chi2.ppf(0.9, freedom))) if freedom else 0.0


def _without_idle_members(predictor: Predictor) -> Predictor:
    if not predictor.members():
        return predictor
    blend = copy.copy(predictor.estimator)
    blend.weights_ = {name: weight for name, weight in blend.weights_.items() if weight}
    blend.members_ = {name: blend.members_[name] for name in blend.weights_}
    return replace(predictor, estimator=blend)
