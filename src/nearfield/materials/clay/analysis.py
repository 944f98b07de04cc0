"""What a study of bentonite finds besides its model."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from nearfield.curation.imputation import Imputer
from nearfield.curation.mahalanobis import Screening
from nearfield.curation.missingness import gap_tests
from nearfield.materials.clay import application, experiments, findings, protocol
from nearfield.materials.clay.candidates import PAPER_BEST, physics_baseline
from nearfield.materials.clay.protocol import COMPLETE, IMPUTED, Trial, Version, complete_rows
from nearfield.model.predictor import fit_predictors
from nearfield.parallel import run_tasks
from nearfield.study.result import Study


@dataclass(frozen=True)
class Curation:
    """What the plan found. All but the `screenings` come from the paper's protocol."""

    screenings: dict[str, Screening]
    imputer: Imputer | None = None
    trials: list[Trial] = field(default_factory=list)
    versions: dict[str, Version] = field(default_factory=dict)


@dataclass(frozen=True)
class ClayAnalysis:
    """`external` has each unseen measurement's errors, and their summary. What a table does not allow is None."""

    outlying: findings.Outlying
    filling: findings.Filling | None
    protocol: findings.ProtocolTables | None
    versions: dict[str, Version]
    gaps: pd.DataFrame
    arms: experiments.Arms | None
    without_sorption: pd.DataFrame | None
    external: tuple[pd.DataFrame, pd.DataFrame] | None
    theory: pd.DataFrame | None
    density_series: pd.DataFrame | None


def analyse_clay(study: Study, trees: Any) -> ClayAnalysis:
    """`trees` is the paper's best model, unfitted."""
    data, curation = study.data, study.plan.details
    external, has_physics = application.read_external(data, study.settings), physics_baseline(data) is not None
    return ClayAnalysis(
        outlying=findings.outlying(curation.screenings),
        filling=findings.filling(data, curation.imputer or study.model.predictor.steps[0]),
        protocol=findings.protocol_tables(curation.trials, curation.versions) if curation.trials else None,
        versions=curation.versions or _versions(study, trees),
        gaps=gap_tests(data.space, data.X, data.y, data.sources),
        arms=experiments.three_arms(study, trees),
        without_sorption=experiments.without_sorption(study),
        external=application.external_errors(study, external) if external else None,
        theory=application.theory_scores(study) if has_physics else None,
        density_series=application.density_series(study, external) if has_physics else None,
    )


def _versions(study: Study, model: Any) -> dict[str, Version]:
    """Return the paper's best model as fitted with and without the imputed rows, if there are enough of each."""
    data, complete = study.data, complete_rows(study.data)
    if complete.all() or complete.sum() < protocol.FEWEST_COMPLETE_ROWS:
        return {}
    datasets = {COMPLETE: data.take(complete), IMPUTED: replace(data, X=study.model.predictor.prepare(data.X))}
    tasks: list[tuple] = [([], {PAPER_BEST: model}, rows, np.arange(len(rows))) for rows in datasets.values()]
    return dict(zip(datasets, map(Version, datasets.values(), run_tasks(fit_predictors, tasks)), strict=True))
