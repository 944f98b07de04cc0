"""The report of a study."""

from importlib.metadata import version

import pandas as pd

from nearfield.report import charts
from nearfield.report.page import Figure, Listing, Page, Section
from nearfield.study import diagnostics
from nearfield.study.candidates import MEANINGS
from nearfield.study.run import Study

_SCORE_HEADINGS = {
    "weight": "weight in auto",
    "mae": "MAE",
    "rmse": "RMSE",
    "r2": "R²",
    "mae_sd": "SD of MAE over folds",
    "coverage": "coverage of 90% intervals",
    "half_width": "typical half-width",
    "random_mae": "MAE on random folds",
    "random_r2": "R² on random folds",
}
_PROTOCOL_HEADINGS = {
    "train_r2": "training R²",
    "train_r2_sd": "SD of training R²",
    "train_rmse": "training RMSE",
    "train_rmse_sd": "SD of training RMSE",
    "test_r2": "test R²",
    "test_r2_sd": "SD of test R²",
    "test_rmse": "test RMSE",
    "test_rmse_sd": "SD of test RMSE",
    "lack_of_fit_f": "lack of fit F",
    "lack_of_fit_p": "lack of fit p",
}
Blocks = list[str | Figure | Listing]


def study_page(study: Study, table_name: str, further: list[Section]) -> Page:
    """Return the page. The `further` sections stand between the errors and the curation log."""
    sections = [
        _data(study),
        _models(study),
        *_holdout(study),
        _errors(study),
        *_pass_fail(study),
        *further,
        *_equations(study),
        _curation(study),
        _record(study, table_name),
    ]
    title = f"{study.data.target.title}, from {table_name}"
    return Page(title, study.summary, sections, study.warnings, study.model.simulated)


def _data(study: Study) -> Section:
    summary, bars = diagnostics.distributions(study.data)
    caption = "The number of rows across the range of the target and of each feature that varies. Red is the median."
    blocks: Blocks = [
        Figure("distributions", caption, charts.histograms(bars)),
        Listing("statistics", "Ranges and quartiles", summary, folded=True),
    ]
    return Section("Data", blocks)


def _models(study: Study) -> Section:
    groups = (
        f'whole sources (column "{study.data.source_column}")'
        if study.evidence.by_source
        else "clusters of similar rows"
    )
    meanings = "; ".join(f"{name}: {MEANINGS[name]}" for name in study.scores["model"] if name in MEANINGS)
    blocks: Blocks = [
        f"Each of {len(study.folds)} folds holds out {groups}, and each model is fitted again without them. "
        "Random folds leave a row's near twins in training, so they score better than a new laboratory would see.",
        Listing(
            "models",
            f"Errors in {study.data.target.modelled_title}. {meanings}.",
            study.scores.dropna(axis=1, how="all").rename(columns=_SCORE_HEADINGS),
        ),
    ]
    if study.plan.holdout is None and len(tests := diagnostics.fit_tests(study)):
        caption = "Lack of fit: F above 1 with a small p says that a model misses more than the replicates' noise"
        blocks.append(Listing("lack_of_fit", caption, tests, folded=True))
    settings, history = diagnostics.tunings(study)
    if len(history):
        caption = "The swarm's least error on its own folds. It chose the settings, so it flatters them."
        blocks += [
            Figure("convergence", caption, charts.convergence(history.assign(dataset="All rows"))),
            Listing("tuned_settings", "The settings chosen on all rows", settings, folded=True),
        ]
    return Section("Models", blocks)


def _holdout(study: Study) -> list[Section]:
    if (holdout := study.plan.holdout) is None:
        return []
    points = diagnostics.parity_points(study.data.take(holdout.test_rows), holdout.test_predictions)
    chosen = [(name, key, str(value)) for name, params in holdout.params.items() for key, value in params.items()]
    blocks: Blocks = [
        "Ten stratified 85/15 splits, each with a grid search on 15% of its training rows. As in the paper, the splits "
        "are random and the features were chosen on all rows, so these scores flatter. The intervals do not use them.",
        Listing(
            "paper_protocol",
            "Means and standard deviations over the ten splits, and lack of fit",
            holdout.table.rename(columns=_PROTOCOL_HEADINGS),
        ),
        Figure("paper_parity", "The test rows of one split.", charts.parity(points, study.data.target.modelled_title)),
        Listing(
            "paper_settings",
            "The settings most often chosen",
            pd.DataFrame(chosen, columns=["model", "setting", "value"]),
            True,
        ),
    ]
    return [Section("The glass paper's protocol", blocks)]


def _errors(study: Study) -> Section:
    title, rows, bias = study.data.target.modelled_title, diagnostics.held_out_rows(study), diagnostics.bias(study)
    points = diagnostics.parity_points(study.data, study.held_out)
    return Section(
        "Errors on unseen rows",
        [
            Figure(
                "parity",
                "Each row as predicted without its own group. Red is where points crowd, and a triangle is a bound. "
                "Hover over a point for its name.",
                charts.parity(points, title),
            ),
            Figure(
                "bias",
                f"The mean error of {study.model.name}, with two standard errors. Noise alone tilts the left panel, "
                "since extreme measurements are partly luck. A slope in the right panel is a fault of the model.",
                charts.bias_bands(bias, title),
            ),
            Figure("residuals", f"The errors of {study.model.name}.", charts.residuals(rows, title)),
            Listing("bias", "Bias by band", bias, folded=True),
            Listing("held_out", f"Each row's prediction and 90% interval, in {title}", rows, folded=True),
        ],
    )


def _pass_fail(study: Study) -> list[Section]:
    if (rates := study.pass_fail) is None:
        return []
    title = f"Pass or fail at {study.settings.limit:g} {study.data.target.unit}".strip()
    if rates.empty:
        return [Section(title, ["Fewer than five rows lie on one side of this limit, so no classifier was fitted."])]
    text = (
        "A row passes if it is below the limit. A false pass is a failing row that was passed, and a false fail is a "
        "good row that was refused, each as a share of such rows, on the same folds as above. These verdicts have no "
        "safety margin; nearfield qualify gives verdicts at a stated confidence."
    )
    return [
        Section(title, [text, Listing("pass_fail", "Error rates", rates.rename(columns=lambda x: x.replace("_", " ")))])
    ]


def _equations(study: Study) -> list[Section]:
    blocks: Blocks = []
    for name, (equation, coefficients, covariance) in diagnostics.mixture_models(study).items():
        blocks += [
            f"{name}: {study.data.target.modelled_title} = {equation}",
            Listing(f"coefficients_{name}", f"Coefficients of {name}", coefficients, folded=True),
            Listing(f"covariance_{name}", f"Covariance of the coefficients of {name}", covariance, folded=True),
        ]
    if blocks and study.data.space.columns("fraction"):
        basis = {"mol": "mole ", "wt": "mass "}.get(getattr(study.data.space, "basis", ""), "")
        blocks.insert(0, f"Each part of the mixture enters as its {basis}fraction, from 0 to 1, among the parts kept.")
    return [Section("Equations", blocks)] if blocks else []


def _curation(study: Study) -> Section:
    blocks: Blocks = []
    for step in study.model.predictor.steps:
        if reasons := getattr(step, "reasons_", None):
            caption = "Features left out, in order. The others are renormalised, and these still bound the domain."
            blocks.append(Listing("eliminated", caption, pd.DataFrame(reasons.items(), columns=["feature", "reason"])))
        if comparison := getattr(step, "comparison_", None):
            blocks.append(
                Listing("imputers", "The models that fill gaps, cross-validated", pd.DataFrame(comparison), True)
            )
    log = study.data.log()
    caption = "Every row that was dropped, flagged, changed or skipped. Row numbers are those of the spreadsheet."
    blocks.append(Listing("curation", caption, log) if len(log) else "No row was dropped, flagged, changed or skipped.")
    return Section("Curation log", blocks)


def _record(study: Study, table_name: str) -> Section:
    text = (
        f"Made by nearfield {version('nearfield')} from {table_name}, with seed {study.settings.seed}. "
        "The file study.toml beside this page repeats the study. This is an audit trail, not a qualified method."
    )
    return Section("Record", [text])
