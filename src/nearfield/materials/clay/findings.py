"""The tables in which a study of bentonite gives what it found about outliers, gaps and the paper's protocol."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.curation.imputation import Imputer
from nearfield.curation.mahalanobis import Screening
from nearfield.materials.clay import protocol
from nearfield.materials.clay.protocol import Trial, Version
from nearfield.model.dataset import Dataset
from nearfield.study.diagnostics import Parity
from nearfield.validation.swarm import settings_of

PARITY_MODELS = 4


@dataclass(frozen=True)
class Outlying:
    """`counts` has a row per dataset, and `skewness` one per dataset and feature."""

    counts: pd.DataFrame
    skewness: pd.DataFrame


@dataclass(frozen=True)
class Filling:
    """`cells` lists every imputed cell. `studied` has each `value` of the column `title`, and `others` the rest.

    The columns that are `logged` span decades.
    """

    comparison: pd.DataFrame
    settings: pd.DataFrame
    cells: pd.DataFrame
    title: str
    studied: pd.DataFrame
    others: pd.DataFrame
    logged: set[str]


@dataclass(frozen=True)
class ProtocolTables:
    """`order` has the models, best first, and `sizes` the rows of each dataset."""

    order: list[str]
    sizes: dict[str, int]
    test_folds: pd.DataFrame
    summary: pd.DataFrame
    side_by_side: pd.DataFrame
    parity: dict[str, Parity]
    history: pd.DataFrame
    settings: pd.DataFrame
    times: pd.DataFrame
    statistics: pd.DataFrame


def outlying(screenings: dict[str, Screening]) -> Outlying:
    counts = [
        {"dataset": name, "rows": len(x.distances), "beyond": int(x.outlying.sum()), "cutoff": x.cutoff}
        | x.skewness[["before", "after"]].abs().max().to_dict()
        for name, x in screenings.items()
    ]
    skewness = pd.concat([x.skewness.assign(dataset=name) for name, x in screenings.items()], ignore_index=True)
    return Outlying(pd.DataFrame(counts), skewness)


def filling(data: Dataset, imputer: Imputer) -> Filling | None:
    """Return what was imputed, in the user's units; None if nothing was."""
    space, filled = data.space, imputer.transform(data.X)
    imputed = np.isnan(data.X) & ~np.isnan(filled)
    if not imputed.any():
        return None
    rows, columns = np.nonzero(imputed)
    cells = {
        "row": data.rows[rows],
        "feature": np.array(space.names)[columns],
        "imputed": space.shown(filled)[rows, columns],
        "unit": np.array(space.shown_units)[columns],
    }
    titles = [f"{name} ({unit})" if unit else name for name, unit in zip(space.names, space.shown_units, strict=True)]
    logged = {title for title, feature in zip(titles, space.features, strict=True) if feature.log}
    values = pd.DataFrame(space.shown(filled), columns=titles).iloc[:, list(space.columns("number"))].copy()
    column = protocol.imputed_column(data)
    title = titles[column]
    studied = pd.DataFrame({"value": values.pop(title), "cell": np.where(imputed[:, column], "imputed", "measured")})
    tuned = [
        (name, key, str(x)) for name, model in (imputer.models or {}).items() for key, x in settings_of(model).items()
    ]
    settings = pd.DataFrame(tuned, columns=["model", "setting", "value"])
    others = values.loc[:, values.nunique() > 1]
    return Filling(pd.DataFrame(imputer.comparison_), settings, pd.DataFrame(cells), title, studied, others, logged)


def protocol_tables(trials: list[Trial], versions: dict[str, Version]) -> ProtocolTables:
    order = [trial.model for trial in protocol.ranking(trials)]
    scores, summary = protocol.score_table(trials), protocol.score_summary(trials)
    summary = summary.rename(columns={"R2": "R²", "R2_sd": "SD of R²", "MSE_sd": "SD of MSE"})
    by_dataset = summary[summary["part"] == "test"].set_index("model").groupby("dataset")
    sides = [rows.drop(columns=["part", "dataset"]).add_suffix(f", {name.split()[-1]}") for name, rows in by_dataset]
    best = [trial for name in order[:PARITY_MODELS] for trial in trials if trial.model == name]
    history = [(x.dataset, x.model, number, error) for x in trials for number, error in enumerate(x.history, 1)]
    settings = [(x.dataset, x.model, name, str(value)) for x in trials for name, value in x.params.items()]
    times = [(x.dataset, x.model, len(x.history), x.seconds) for x in trials]
    return ProtocolTables(
        order=order,
        sizes={name: len(version.data) for name, version in versions.items()},
        test_folds=scores[scores["part"] == "test"],
        summary=summary,
        side_by_side=pd.concat(sides, axis=1).loc[order].reset_index(),
        parity={f"{x.model}, {x.dataset}": x.parity for x in best},
        history=pd.DataFrame(history, columns=["dataset", "model", "evaluation", "error"]),
        settings=pd.DataFrame(settings, columns=["dataset", "model", "setting", "value"]),
        times=pd.DataFrame(times, columns=["dataset", "model", "evaluations", "seconds"]),
        statistics=protocol.statistics({name: version.data for name, version in versions.items()}),
    )
