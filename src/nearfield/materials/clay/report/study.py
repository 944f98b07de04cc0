"""The sections that the bentonite study adds to a report."""

import numpy as np
import pandas as pd

from nearfield.curation.mahalanobis import model_scale
from nearfield.materials.clay.candidates import HYBRIDS
from nearfield.materials.clay.report import charts
from nearfield.materials.clay.report.protocol import protocol_sections
from nearfield.report.page import Figure, Listing, Section
from nearfield.study.run import Study
from nearfield.validation.swarm import settings_of

Blocks = list[str | Figure | Listing]
_HEADINGS = {"mae": "MAE", "rmse": "RMSE", "r2": "R²", "R2": "R²", "MSE_spread": "SD of MSE", "tied_to": "tied to"}


def clay_sections(study: Study) -> list[Section]:
    sections = [
        Section("Against physics", _physics(study)),
        Section("Unseen measurements", _external(study)),
        Section("Kd and α", _sorption(study)),
        Section("Outliers", _screening(study)),
        Section("Gaps", _gaps(study)),
        Section("Did imputation help?", _arms(study)),
    ]
    return [section for section in sections if section.blocks] + protocol_sections(study)


def _physics(study: Study) -> Blocks:
    if study.details.theory is None:
        return []
    theory = study.details.theory.rename(columns=_HEADINGS)
    series = study.details.density_series
    return [
        "Archie's law is De = Dw·ε². The physics model adds anion exclusion, surface diffusion and temperature, and is "
        "set by published values. Neither is fitted to this table."
        + " The hybrids learn the second one's errors."
        * any(name in study.fitted for name in HYBRIDS),
        Listing(
            "theory", f"Errors in {study.data.target.modelled_title}, on rows that each model had not seen", theory
        ),
        Figure(
            "density_series",
            "De/Dw against dry density, with Dw at 25 °C. The lines take the clay and water of the species' "
            "most typical row (an unseen one, if it has any). The table's points are from all clays and waters. "
            "Each panel has its own scale.",
            charts.density_series(series),
        ),
        Listing("density_series", "The points and lines of this figure", series, folded=True),
    ]


def _external(study: Study) -> Blocks:
    if not study.details.external:
        return []
    rows, summary = study.details.external
    return [
        f"No model was fitted or chosen on these {len(rows)} measurements. An error of +100% is a prediction twice the "
        "measured De, and −50% is one half of it.",
        Listing("external_summary", "Each model's errors", summary),
        Listing("external", "Each measurement's errors", rows, folded=True),
    ]


def _sorption(study: Study) -> Blocks:
    if (scores := study.details.without_sorption) is None:
        return []
    return [
        "Kd and α come from the same experiment as De, so a new case lacks them. The second row is a model fitted "
        "without them, which is the one to use for such a case.",
        Listing("without_sorption", f"Errors of {study.model.name} on the study's folds", scores),
    ]


def _screening(study: Study) -> Blocks:
    screenings = study.details.screenings
    table = pd.concat([x.skewness.assign(dataset=name) for name, x in screenings.items()], ignore_index=True)
    counts = [
        f"{name}: {x.outlying.sum()} of {len(x.distances):,} rows lie beyond a Mahalanobis distance of {x.cutoff:g}. "
        f"The largest skewness is {x.skewness['before'].abs().max():.1f} with them and "
        f"{x.skewness['after'].abs().max():.1f} without."
        for name, x in screenings.items()
    ]
    fate = "They were dropped, as in the paper." if study.settings.paper else "They are flagged, and kept."
    flagged = any(x.outlying.any() for x in screenings.values())
    return [
        " ".join(counts) + f" {fate} The curation log lists them." * flagged,
        Figure("skewness", "The skewness of each input. The paper asks for less than 10.", charts.skewness(table)),
        Listing("skewness", "Skewness before and after screening", table, folded=True),
    ]


def _gaps(study: Study) -> Blocks:
    data, tests, imputer = study.data, study.details.gaps, study.details.imputer
    filled = imputer.transform(data.X)
    imputed = np.isnan(data.X) & ~np.isnan(filled)
    if not imputed.any():
        return []
    blocks: Blocks = [
        _randomness(tests),
        Listing("gaps", "Do the gaps fall at random?", tests.rename(columns=_HEADINGS)),
    ]
    if imputer.comparison_:
        folds = "random folds, which flatter them" if study.settings.paper else "folds of whole groups"
        caption = f"The models that fill gaps, scored on {folds}. An R² near 0 is no better than the mean."
        blocks.append(Listing("imputation", caption, pd.DataFrame(imputer.comparison_).rename(columns=_HEADINGS)))
    if imputer.models:
        tuned = [(name, key, str(x)) for name, model in imputer.models.items() for key, x in settings_of(model).items()]
        frame = pd.DataFrame(tuned, columns=["model", "setting", "value"])
        blocks.append(Listing("imputation_settings", "Their tuned settings", frame, folded=True))
    rows, columns = np.nonzero(imputed)
    cells = {
        "row": data.rows[rows],
        "feature": np.array(data.space.names)[columns],
        "imputed": data.space.shown(filled)[rows, columns],
        "unit": np.array(data.space.shown_units)[columns],
    }
    return [
        *blocks,
        *_imputed_figures(study, filled, imputed),
        Listing("imputed_cells", "Every imputed cell", pd.DataFrame(cells), folded=True),
    ]


def _randomness(tests: pd.DataFrame) -> str:
    tied = [f"those in {row.feature} go with {row.tied_to}" for row in tests.itertuples() if row.tied_to]
    if tied:
        return (
            f"The paper assumes that gaps fall completely at random. Here they do not: {'; '.join(tied)}. "
            "Rows with gaps differ from those that the imputer learnt from, so its values may be biased."
        )
    if tests["p"].isna().all():
        return "There are too few gaps to test whether they fall at random."
    return "No test shows the gaps to be other than random. None can tell whether a gap depends on its own lost value."


def _imputed_figures(study: Study, filled: np.ndarray, imputed: np.ndarray) -> Blocks:
    """Draw the gappiest column, in the user's units."""
    space = study.data.space
    values = model_scale(space, space.shown(filled))
    numeric = space.columns("number")
    values.columns = [
        f"{x} ({unit})" if (unit := space.shown_units[i]) else x for x, i in zip(values, numeric, strict=True)
    ]
    place = int(imputed[:, numeric].sum(axis=0).argmax())
    title = values.columns[place]
    cells = pd.DataFrame(
        {"value": values.pop(title), "cell": np.where(imputed[:, numeric[place]], "imputed", "measured")}
    )
    others = values.loc[:, values.nunique() > 1]
    blocks: Blocks = [Figure("imputed", f"Measured and imputed {title}.", charts.imputed_histogram(cells, title))]
    if others.shape[1]:
        chart = charts.imputed_against_features(cells, others, title)
        blocks.append(
            Figure("imputed_against_features", f"{title} against every other input, for a sample of rows.", chart)
        )
    return blocks


def _arms(study: Study) -> Blocks:
    if (arms := study.details.arms) is None:
        return []
    rows, imputing = arms.changes["verdict"]
    return [
        f"Adding the rows with gaps {rows}. Imputing their gaps, instead of leaving them to the trees, {imputing}. "
        f"The mean of LightGBM and CatBoost was fitted three ways in each of the study's folds, and scored on the same "
        f"{arms.test_rows:,} complete rows, each without its own group.",
        Listing("three_arms", f"Errors in {study.data.target.modelled_title}", arms.scores),
        Listing("three_arm_changes", "The change from each arm to the next, with its 90% interval", arms.changes),
    ]
