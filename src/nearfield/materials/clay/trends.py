"""The trends that a model of De has learnt, beside those of the bentonite paper (its Fig. 7)."""

import numpy as np
import pandas as pd

from nearfield.explain.dependence import LocalSteps, grid_of
from nearfield.explain.traces import jackknife, usual_range
from nearfield.model.predictor import Predictor
from nearfield.models.features import FeatureSpace

RISES, FALLS, UNCLEAR = "rises", "falls", "unclear"
PAPER_TRENDS = {
    **dict.fromkeys(["porosity", "Dw", "temperature", "charge", "molar conductivity", "alpha", "Kd"], RISES),
    **dict.fromkeys(["dry density", "montmorillonite", "ionic radius", "molecular weight", "pH"], FALLS),
    **dict.fromkeys(["ionic strength", "external surface area", "stacking number", "grain density"], UNCLEAR),
}
PH_RANGE = (6.0, 9.0)
ALL_ROWS = "all rows"
CHARGES = {"anions": -1, "neutral": 0, "cations": 1}
FEWEST_ROWS = 10
STEPS = 7
# In log10 De: about 5%, which no diffusion experiment resolves.
LEAST_CHANGE = 0.02


def learnt_trends(space: FeatureSpace, X: np.ndarray, model: Predictor, refits: list[Predictor]) -> pd.DataFrame:
    """Return a row per feature and group of rows: the `change` in log10 De from `low` to `high`, and its `trend`.

    The change is the accumulated local effect within the group, and `margin` is its 90% jackknife over the `refits`.
    """
    shown, cases, steps = space.shown(X), [], []
    groups = {ALL_ROWS: np.ones(len(X), bool)}
    if "charge" in space.names:
        groups |= {name: np.sign(X[:, space.names.index("charge")].round()) == sign for name, sign in CHARGES.items()}
    for name in (name for name in PAPER_TRENDS if name in space.names):
        column = space.names.index(name)
        for group, rows in groups.items():
            values = shown[rows, column]
            if np.sum(~np.isnan(values)) < FEWEST_ROWS:
                continue
            low, high = PH_RANGE if name == "pH" else usual_range(values)
            within = values[(low <= values) & (values <= high)]
            if len(within) and len(grid := grid_of(within, STEPS)) > 1:
                cases.append((name, group, space.shown_units[column], grid[0], grid[-1]))
                steps.append(LocalSteps.of(space.move, X[rows], column, values, grid))
    table = pd.DataFrame(cases, columns=["feature", "rows", "unit", "low", "high"])
    changes = np.array([_changes(predictor, steps) for predictor in [model, *refits]])
    table = table.assign(change=changes[0], margin=jackknife(changes[1:]))
    clear = table["change"].abs() > np.fmax(table["margin"], LEAST_CHANGE)
    return table.assign(trend=np.where(clear, np.where(table["change"] > 0, RISES, FALLS), UNCLEAR))


def against_paper(trends: pd.DataFrame) -> pd.DataFrame:
    """Return a row per feature: the paper's trend, the model's in each group of rows, and a verdict."""
    groups = [group for group in [ALL_ROWS, *CHARGES] if group in set(trends["rows"])]
    table = trends.pivot(index="feature", columns="rows", values="trend").reindex(columns=[ALL_ROWS, *CHARGES])
    table = table.loc[trends["feature"].unique()].rename_axis(columns=None)
    paper, pooled = table.index.map(PAPER_TRENDS), table[ALL_ROWS].fillna(UNCLEAR)
    verdicts = {
        "depends on the charge": (table == RISES).any(axis=1) & (table == FALLS).any(axis=1),
        "unclear in both": (pooled == UNCLEAR) & (paper == UNCLEAR),
        "agrees": pooled == paper,
        "not confirmed": pooled == UNCLEAR,
        "the paper found no trend": paper == UNCLEAR,
    }
    verdict = np.select(list(verdicts.values()), list(verdicts), "contradicts the paper")
    return table.assign(paper=paper, verdict=verdict)[["paper", *groups, "verdict"]].reset_index()


def _changes(predictor: Predictor, steps: list[LocalSteps]) -> list[float]:
    if not steps:
        return []
    outputs = np.split(predictor.predict(np.vstack([x.X for x in steps])), np.cumsum([len(x.X) for x in steps]))
    return [local.accumulate(output)[-1] for local, output in zip(steps, outputs, strict=False)]
