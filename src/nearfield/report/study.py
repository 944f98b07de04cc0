"""The report of a study: three answers, two figures, and the rest folded away."""

from dataclasses import replace

import pandas as pd

from nearfield.explain.effects import Effects
from nearfield.report import charts
from nearfield.report.explain.effects import effects_figure
from nearfield.report.page import Blocks, Figure, Listing, Page, Section, warnings_of
from nearfield.report.parity import bias_chart, parity_caption, parity_chart, residual_chart
from nearfield.report.table_read import curation_blocks, read_blocks
from nearfield.study.candidates import MEANINGS, with_meaning
from nearfield.study.diagnostics import Diagnostics
from nearfield.study.result import Study

HOW_GOOD, WHAT_MATTERS = "How good it is", "What matters"
_LEFT_OUT = {"sources": "source", "samples": "sample", "clusters": "family of similar rows"}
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
_FIT_HEADINGS = {
    "r2": "R²",
    "adjusted_r2": "adjusted R²",
    "press": "PRESS",
    "press_r2": "PRESS R²",
    "press_residual": "PRESS residual",
    "in_others": "counted as Others",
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


def study_page(study: Study, found: Diagnostics, effects: Effects, table_name: str, further: list[Section]) -> Page:
    """Return the page. The `further` sections stand between the errors and the equations."""
    details = [
        Section("What was read", [*read_blocks(study), *_distributions(found)]),
        Section("Rows that were changed or left out", curation_blocks(study)),
        Section("The models compared", [*model_blocks(study, found), *_comparison(study, found)]),
        *_holdout(study, found),
        Section("The errors in detail", _errors(study, found)),
        *_pass_fail(study),
        *further,
        Section("Equations", equation_blocks(study, found)),
    ]
    sections = [
        Section("Predictions and effects", front_figures(study, found, effects)),
        *(replace(section, folded=True) for section in details if section.blocks),
    ]
    first, *rest = study.summary
    answers = {HOW_GOOD: [first, " ".join(rest)], WHAT_MATTERS: [" ".join(effects.sentences)]}
    return Page(
        f"{study.data.target.title}, from {table_name}",
        [],
        sections,
        warnings_of(study),
        study.model.simulated,
        answers,
    )


def front_figures(study: Study, found: Diagnostics, effects: Effects) -> Blocks:
    target, limit, parity = study.data.target, study.settings.limit, found.parity[study.model.name]
    caption = (
        f"Predicted against measured {target.name}, each point by a model that was fitted without its "
        f"{_LEFT_OUT[study.kind]}. {parity_caption(parity, limit)}"
    )
    chart = parity_chart({study.model.name: parity}, target, limit)
    return [Figure("parity", caption.strip(), chart), effects_figure(effects, limit)]


def model_blocks(study: Study, found: Diagnostics) -> Blocks:
    meanings = "; ".join(f"{name}: {MEANINGS[name]}" for name in study.scores["model"] if name in MEANINGS)
    text = (
        f"The rows are split into {len(study.folds)} folds, with each {_LEFT_OUT[study.kind]} in one of them. "
        "Each fold is predicted by models that were fitted without it."
    )
    if study.settings.paper:
        text += " Random folds leave a row's near twins in the fit, so they score better than new work would."
    scores = study.scores.dropna(axis=1, how="all").rename(columns=_SCORE_HEADINGS)
    blocks: Blocks = [text, Listing("models", f"Errors in {study.data.target.modelled_title}. {meanings}.", scores)]
    if study.plan.holdout is None and len(found.lack_of_fit):
        caption = "Lack of fit: F above 1 with a small p says that a model misses more than the replicates' noise"
        blocks.append(Listing("lack_of_fit", caption, found.lack_of_fit, folded=True))
    return blocks


def held_out_listing(study: Study, found: Diagnostics) -> Listing:
    caption = (
        f"Each row's prediction and 90% interval, in {study.data.target.modelled_title}. A residual is measured less "
        "predicted."
    )
    return Listing("held_out", caption, found.held_out, folded=True)


def equation_blocks(study: Study, found: Diagnostics) -> Blocks:
    blocks: Blocks = []
    for name, equation in found.equations.items():
        blocks += [
            f"{with_meaning(name)} {_part_played(equation.weight)}",
            f"{study.data.target.modelled_title} = {equation.text}",
            Listing(f"coefficients_{name}", f"Coefficients of {name}", equation.coefficients, folded=True),
            Listing(f"covariance_{name}", f"Covariance of the coefficients of {name}", equation.covariance, True),
        ]
    if blocks and study.data.space.columns("fraction"):
        basis = {"mol": "mole ", "wt": "mass "}.get(getattr(study.data.space, "basis", ""), "")
        blocks.insert(0, f"Each part of the mixture enters as its {basis}fraction, from 0 to 1, among the parts kept.")
    if tables := study.mixture_tables:
        caption = (
            "Each equation as fitted to all rows by least squares. PRESS leaves out one row at a time, but takes the "
            "choice of terms as given, so it flatters more than the folds do."
        )
        leverage = "Each row's leverage and residuals. At a leverage near 1, one row alone sets a coefficient."
        blocks += [
            Listing("mixture_fits", caption, tables["mixture_fits"], labels=_FIT_HEADINGS),
            Listing("leverage", leverage, tables["leverage"], folded=True, labels=_FIT_HEADINGS),
        ]
    return blocks


def _part_played(weight: float) -> str:
    if weight == 1:
        return "is the saved model, and the results above are this equation's."
    if weight:
        return f"is {weight:.0%} of the saved blend. Alone, it gives other predictions than those above."
    return "has a weight of 0: it is no part of the saved model, and the results above do not come from this equation."


def _distributions(found: Diagnostics) -> Blocks:
    caption = "The number of rows across the range of the target and of each feature that varies. Red is the median."
    if found.histograms["name"].nunique() > charts.MOST_HISTOGRAMS:
        caption += f" The first {charts.MOST_HISTOGRAMS} are drawn."
    return [
        Figure("distributions", caption, charts.histograms(found.histograms)),
        Listing("statistics", "Ranges and quartiles", found.statistics, folded=True),
    ]


def _comparison(study: Study, found: Diagnostics) -> Blocks:
    blocks: Blocks = []
    if len(found.parity) > 1:
        chart = parity_chart(found.parity, study.data.target, study.settings.limit)
        blocks.append(Figure("parity_models", "Each model's predictions of the rows that it had not seen.", chart))
    if len(found.swarm_errors):
        caption = "The swarm's least error on its own folds. It chose the settings, so it flatters them."
        blocks += [
            Figure("convergence", caption, charts.convergence(found.swarm_errors.assign(dataset="All rows"))),
            Listing("tuned_settings", "The settings chosen on all rows", found.tuned_settings, folded=True),
        ]
    return blocks


def _holdout(study: Study, found: Diagnostics) -> list[Section]:
    if (holdout := study.plan.holdout) is None:
        return []
    chosen = [(name, key, str(value)) for name, params in holdout.params.items() for key, value in params.items()]
    blocks: Blocks = [
        "Ten stratified 85/15 splits, each with a grid search on 15% of its training rows. As in the paper, the splits "
        "are random and the features were chosen on all rows, so these scores flatter. The intervals do not use them.",
        Listing(
            "paper_protocol",
            "Means and standard deviations over the ten splits, and lack of fit",
            holdout.table.rename(columns=_PROTOCOL_HEADINGS),
        ),
        Figure(
            "paper_parity",
            "The test rows of one split.",
            parity_chart(found.paper_parity, study.data.target, study.settings.limit),
        ),
        Listing(
            "paper_settings",
            "The settings most often chosen",
            pd.DataFrame(chosen, columns=["model", "setting", "value"]),
            True,
        ),
    ]
    return [Section("The glass paper's protocol", blocks)]


def _errors(study: Study, found: Diagnostics) -> Blocks:
    target = study.data.target
    caption = (
        "The mean residual in each band, with two standard errors. Noise alone tilts the left panel, since extreme "
        "measurements are partly luck. A slope in the right panel is a fault of the model."
    )
    residuals = residual_chart(found.held_out, found.missed, target)
    return [
        Figure("residuals", "Each row's residual, when it was left out of the fit.", residuals),
        Figure("bias", caption, bias_chart(found.bias, target)),
        Listing("bias", f"The mean residual in each band, in {target.modelled_title}", found.bias, folded=True),
        held_out_listing(study, found),
    ]


def _pass_fail(study: Study) -> list[Section]:
    if (rates := study.pass_fail) is None:
        return []
    title = f"Pass or fail at {study.settings.limit:g} {study.data.target.unit}".strip()
    if rates.empty:
        return [Section(title, ["Fewer than five rows lie on one side of this limit, so no classifier was fitted."])]
    text = (
        "A row passes if it is below the limit. A false pass is a failing row that was passed, and a false fail is a "
        "good row that was refused, each as a share of such rows, when left out of the fit. These verdicts have no "
        "safety margin; `qualify` gives verdicts at a stated confidence."
    )
    return [
        Section(title, [text, Listing("pass_fail", "Error rates", rates.rename(columns=lambda x: x.replace("_", " ")))])
    ]
