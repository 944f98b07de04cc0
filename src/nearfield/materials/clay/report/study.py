"""The sections that the bentonite study adds to a report."""

import pandas as pd

from nearfield.materials.clay.candidates import HYBRIDS
from nearfield.materials.clay.report import charts
from nearfield.materials.clay.report.protocol import protocol_sections
from nearfield.report.page import Blocks, Figure, Listing, Section
from nearfield.study.result import Study

_HEADINGS = {"mae": "MAE", "rmse": "RMSE", "r2": "R²", "R2": "R²", "MSE_spread": "SD of MSE", "tied_to": "tied to"}
_SERIES_LABELS = {"density": "dry density (kg/m³)", "ratio": "De/Dw"}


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
    hybrids = " The hybrids learn the second one's errors." if set(HYBRIDS) & set(study.fitted) else ""
    return [
        "Archie's law is De = Dw·ε². The physics model adds anion exclusion, surface diffusion and temperature, and is "
        "set by published values. Neither is fitted to this table." + hybrids,
        Listing(
            "theory", f"Errors in {study.data.target.modelled_title}, on rows that each model had not seen", theory
        ),
        Figure(
            "density_series",
            "De/Dw against dry density, with Dw at 25 °C. The lines take the clay and water of the species' "
            "most typical row (an unseen one, if it has any). The table's points are from all clays and waters.",
            charts.density_series(series),
        ),
        Listing("density_series", "The points and lines of this figure", series, True, _SERIES_LABELS),
    ]


def _external(study: Study) -> Blocks:
    if not study.details.external:
        return []
    rows, summary = study.details.external
    return [
        f"No model was fitted or chosen on these {len(rows)} measurements. An error of +100% is a prediction twice the "
        "measured value, and −50% is one half of it.",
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
    found = study.details.outlying
    counts = [
        f"{x.dataset}: {x.beyond} of {x.rows:,} rows lie beyond a Mahalanobis distance of {x.cutoff:g}. "
        f"The largest skewness is {x.before:.1f} with them and {x.after:.1f} without."
        for x in found.counts.itertuples()
    ]
    if found.counts["beyond"].any():
        fate = "They were dropped, as in the paper." if study.settings.paper else "They are flagged, and kept."
        counts.append(f"{fate} The curation log lists them.")
    caption = "The skewness of each input. Under 10 is usual."
    return [
        " ".join(counts),
        Figure("skewness", caption, charts.skewness(found.skewness)),
        Listing("skewness", "Skewness before and after screening", found.skewness, folded=True),
    ]


def _gaps(study: Study) -> Blocks:
    if (found := study.details.filling) is None:
        return []
    tests, title = study.details.gaps, found.title
    blocks: Blocks = [
        _randomness(tests),
        Listing("gaps", "Do the gaps fall at random?", tests.rename(columns=_HEADINGS)),
    ]
    if not found.comparison.empty:
        folds = "random folds, which flatter them" if study.settings.paper else "folds of whole groups"
        caption = f"The models that fill gaps, scored on {folds}. An R² near 0 is no better than the mean."
        blocks.append(Listing("imputation", caption, found.comparison.rename(columns=_HEADINGS)))
    if not found.settings.empty:
        blocks.append(Listing("imputation_settings", "Their tuned settings", found.settings, folded=True))
    if found.studied.loc[found.studied["cell"] == "measured", "value"].nunique() > 1:
        blocks.append(Figure("imputed", f"Measured and imputed {title}.", charts.imputed_histogram(found)))
        if not found.others.empty:
            caption = f"Measured and imputed {title} against every other input, for a sample of rows."
            blocks.append(Figure("imputed_against_features", caption, charts.imputed_against_features(found)))
    return [*blocks, Listing("imputed_cells", "Every imputed cell", found.cells, folded=True)]


def _randomness(tests: pd.DataFrame) -> str:
    tied = [f"those in {row.feature} go with {row.tied_to}" for row in tests.itertuples() if row.tied_to]
    if tied:
        return (
            f"The gaps do not fall at random: {'; '.join(tied)}. "
            "Rows with gaps differ from those that the imputer learnt from, so its values may be biased."
        )
    if tests["p"].isna().all():
        return "There are too few gaps to test whether they fall at random."
    return "No test shows the gaps to be other than random. None can tell whether a gap depends on its own lost value."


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
