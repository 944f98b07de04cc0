"""The section on overfitting and extrapolation."""

from typing import Any

import altair as alt
import pandas as pd

from nearfield.explain.explanation import Explanation
from nearfield.explain.overfitting import CROWDED
from nearfield.explain.refits import Extrapolation
from nearfield.model.target import Target
from nearfield.report.axes import axis_for, is_logarithmic
from nearfield.report.page import Blocks, Figure, Listing, Section
from nearfield.report.style import BLUE, GREEN, GREY, ORANGE, RED
from nearfield.validation.extremes import FEATURES, RESPONSE

_GAPS = {"gap": "overall gap", "mean_band_gap": "mean gap over bands"}
_TESTS = {"test": "random folds", RESPONSE: RESPONSE, FEATURES: FEATURES}


def extrapolation_section(found: Explanation, result: Extrapolation) -> Section:
    title = found.model.target.modelled_title
    text = (
        f"The model is fitted again on {result.rows:,} rows, less the 15% with the highest and lowest responses, and "
        "then less the 15% farthest from the centre. Extreme responses are partly luck, which no model can predict, "
        "so the second test is the fairer one."
    )
    if found.model.settings.get("extrapolate"):
        text += " This model is tuned for extrapolation, on the extremes of whichever rows it is fitted to."
    blocks: Blocks = [text, Listing("extremes", f"Errors in {title}", result.extremes)]
    if (sweep := result.sweep) and result.illustration:
        bands = "The gap in each band of the response. A band of fewer than three rows is left out."
        levels = "Left, the paper's two measures of the gap. Right, the error on rows held out in three ways."
        drawn = (
            "Simulated to show the paper's idea, and no evidence for it. The three fits differ only in regularisation."
        )
        blocks += [
            f"The glass paper's Gaussian process is fitted on {result.swept_rows:,} measured rows, and its noise level "
            "is then varied: less noise means more overfitting. A gap is the test RMSE less the training RMSE. "
            + " ".join(sweep.verdicts),
            Figure("overfitting_bands", bands, _bands(sweep.bands, found.model.target)),
            Figure("overfitting_sweep", levels, _levels(sweep.levels)),
            Figure("overfitting_illustration", drawn, _illustration(*result.illustration)),
            Listing("overfitting_sweep", "RMSE and gaps at each noise level", sweep.levels, True),
            Listing("overfitting_bands", "RMSE and gaps in each band", sweep.bands, True),
        ]
    return Section("Overfitting and extrapolation", blocks, folded=True)


def _bands(bands: pd.DataFrame, target: Target) -> Any:
    middle = target.natural((bands["low"] + bands["high"]) / 2)
    scale = alt.Scale(range=["#67001f", RED, ORANGE, "black", "#92c5de", "#4393c3", "#053061"])
    return (
        alt.Chart(bands.assign(middle=middle), width=460, height=230)
        .mark_line(point=True)
        .encode(
            x=alt.X("middle:Q", title=f"Measured {target.title}", **axis_for(middle, is_logarithmic(target))),
            y=alt.Y("gap:Q", title="Test − training RMSE"),
            color=alt.Color("factor:O", title="Noise ÷ the most likely", scale=scale),
            tooltip=["rows:Q", alt.Tooltip("gap:Q", format=".3g")],
        )
    )


def _levels(levels: pd.DataFrame) -> Any:
    axis = alt.Axis(values=levels["factor"].tolist(), format="~g")
    x = alt.X("factor:Q", title="Noise ÷ the most likely", scale=alt.Scale(type="log", base=2), axis=axis)
    legend, panels = alt.Legend(orient="bottom", direction="vertical"), []
    for names, title in [(_GAPS, "Test − training RMSE"), (_TESTS, "Test RMSE")]:
        lines = levels.set_index("factor").filter(list(names)).rename(columns=names).reset_index().melt("factor")
        y = alt.Y("value:Q", title=title, scale=alt.Scale(zero=False))
        colour = alt.Color("variable:N", title=None, legend=legend, sort=list(names.values()))
        panels.append(alt.Chart(lines, width=340, height=220).mark_line(point=True).encode(x=x, y=y, color=colour))
    return alt.hconcat(*panels).resolve_scale(color="independent")


def _illustration(points: pd.DataFrame, curves: pd.DataFrame) -> Any:
    scale = alt.Scale(domain=curves["curve"].unique().tolist(), range=["black", BLUE, GREEN, RED])
    x, y = alt.X("x:Q", title="Feature"), alt.Y("y:Q", title="Response", scale=alt.Scale(domain=[-5, 3]))
    crowded = alt.Chart(pd.DataFrame([CROWDED], columns=["x", "x2"])).mark_rect(color=GREY, opacity=0.1)
    return alt.layer(
        crowded.encode(x=x, x2="x2:Q"),
        alt.Chart(curves).mark_line(clip=True).encode(x=x, y=y, color=alt.Color("curve:N", title=None, scale=scale)),
        alt.Chart(points).mark_circle(color=GREY, opacity=1).encode(x=x, y=y),
    ).properties(width=460, height=230, title="A simulated example")
