"""The report of the bentonite paper's protocol: its Figs. 4 and 5, and its supporting tables."""

import numpy as np
import pandas as pd

from nearfield.materials.clay import protocol
from nearfield.materials.clay.report import charts
from nearfield.report.charts import convergence
from nearfield.report.page import Figure, Listing, Section
from nearfield.study.run import Study

PARITY_MODELS = 4
_HEADINGS = {"R2": "R²", "R2_sd": "SD of R²", "MSE_sd": "SD of MSE"}


def protocol_sections(study: Study) -> list[Section]:
    if not (trials := study.details.trials):
        return []
    datasets = {name: version.data for name, version in study.details.versions.items()}
    order, title = [trial.model for trial in protocol.ranking(trials)], study.data.target.modelled_title
    scores, summary = protocol.score_table(trials), protocol.score_summary(trials).rename(columns=_HEADINGS)
    best = [trial for name in order[:PARITY_MODELS] for trial in trials if trial.model == name]
    points = pd.concat([x.points.assign(dataset=x.dataset, model=x.model) for x in best], ignore_index=True)
    sizes = " and ".join(f"{name} has {len(data):,} rows" for name, data in datasets.items())
    blocks: list[str | Figure | Listing] = [
        f"{sizes}. Dataset II is the complete rows; Dataset III adds any imputed ones. A random fifth of each is "
        f"its test set. A particle swarm tunes each model on {study.settings.folds} folds of the rest, "
        f"and the model of each fold is scored. {order[0]} did best on the validation rows, and is the one saved.",
        "These scores flatter: one study's rows sit on both sides of each split, and the imputer saw all rows. "
        "Each dataset also has its own test rows, so their scores do not show what imputation adds.",
        Figure(
            "paper_scores",
            "Each fold's score (dots), with the mean and standard deviation, in order of validation error.",
            charts.fold_scores(scores[scores["part"] == "test"], order),
        ),
        Listing("paper_test_scores", f"Test scores in {title}, by dataset", _test_scores(summary, order)),
        Listing("paper_scores", "Scores on the training, validation and test rows", summary, folded=True),
        Figure("paper_parity", "The best models, as fitted for the first fold.", charts.parity_by_part(points, title)),
        *_tuning(trials),
        Listing("paper_datasets", "Statistics of the datasets", protocol.statistics(datasets), folded=True),
    ]
    return [Section("The bentonite paper's protocol", blocks)]


def _test_scores(summary: pd.DataFrame, order: list[str]) -> pd.DataFrame:
    """Return a row per model, with the datasets side by side."""
    by_dataset = summary[summary["part"] == "test"].set_index("model").groupby("dataset")
    sides = [rows.drop(columns=["part", "dataset"]).add_suffix(f", {name.split()[-1]}") for name, rows in by_dataset]
    return pd.concat(sides, axis=1).loc[order].reset_index()


def _tuning(trials: list[protocol.Trial]) -> list[Figure | Listing]:
    history = pd.concat(
        pd.DataFrame(
            {"evaluation": np.arange(len(x.history)) + 1, "error": x.history, "dataset": x.dataset, "model": x.model}
        )
        for x in trials
    )
    settings = [(x.dataset, x.model, name, str(value)) for x in trials for name, value in x.params.items()]
    times = [(x.dataset, x.model, len(x.history), x.seconds) for x in trials]
    return [
        Figure("paper_convergence", "The swarm's progress. It starts from the default settings.", convergence(history)),
        Listing(
            "paper_settings",
            "Tuned settings",
            pd.DataFrame(settings, columns=["dataset", "model", "setting", "value"]),
            True,
        ),
        Listing(
            "paper_times",
            "Tuning times",
            pd.DataFrame(times, columns=["dataset", "model", "evaluations", "seconds"]),
            True,
        ),
    ]
