"""What an explanation of De adds: the paper's trends, and its two datasets side by side."""

from dataclasses import replace

from nearfield.explain.explanation import Explanation
from nearfield.materials.clay.explain import ClayExplanation, Overlay
from nearfield.report.explain import charts, frames
from nearfield.report.explain.sections import curve_blocks
from nearfield.report.page import Blocks, Figure, Listing, Section


def clay_explanation_sections(found: Explanation) -> list[Section]:
    details: ClayExplanation = found.details
    sections = [_datasets(found, details.overlay)] if details.overlay else []
    if {"porosity", "dry density"} <= set(found.importance.index):
        text = (
            "Porosity and dry density say the same thing, so a model may split their SHAP values in any way, even with "
            "opposite signs. Read their direction from the traces above."
        )
        sections.append(Section("Porosity and density", [text]))
    return sections + _trends(found, details)


def _datasets(found: Explanation, overlay: Overlay) -> Section:
    series = overlay.importance.columns.tolist()
    bars = frames.ranking_bars(replace(found, importance=found.importance.join(overlay.importance)), series)
    caption = "What matters for the complete rows (Dataset II), and with the filled rows too (Dataset III)."
    blocks: Blocks = [
        Figure("rankings_datasets", caption, charts.rankings(bars, len(series) // 2)),
        Listing(
            "rankings_datasets", "The numbers behind the bars", overlay.importance.reset_index(names="feature"), True
        ),
    ]
    caption = f"Partial dependence of {overlay.model}, on the complete rows (II) and with the filled rows too (III)."
    blocks += curve_blocks(found, "partial_dependence_datasets", caption, overlay.dependence, overlay.histograms)
    return Section("With and without the filled rows", blocks)


def _trends(found: Explanation, details: ClayExplanation) -> list[Section]:
    if (trends := details.trends) is None or details.verdicts is None:
        return []
    text = (
        "How De changes with each feature, from its 15th to its 85th percentile (pH from 6 to 9), by accumulated local "
        "effects. A trend is unclear if it is within its 90% jackknife margin, or under 5%. Where anions and cations "
        "differ, the trend of all rows only says which are commoner in the table. A species' properties vary together, "
        "so the model may credit one with the effect of another. A hybrid starts from the physics model's trends, so "
        "its agreement is not all evidence from this table. About one cell in ten will show a trend by chance, and an "
        "empty one has too few rows, or no spread."
    )
    blocks: Blocks = [
        text,
        Listing("trends", f"The paper's trends, and those of {found.model.name}", details.verdicts),
        Listing("trend_sizes", "The changes in log10 De behind them", trends, True),
    ]
    return [Section("Trends beside the bentonite paper's", blocks)]
