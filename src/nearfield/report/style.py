"""The look that all figures share."""

from typing import Any

import pandas as pd

from nearfield.report.typography import typeset

BLUE, ORANGE, GREEN, GREY, RED = "#2166ac", "#e08214", "#1b9e77", "#777777", "#b2182b"
COLOURS = [BLUE, ORANGE, GREEN, "#7b3294", RED, GREY, "#35b0c7", "#a6761d", "#e7298a", "#222222"]
MOST_POINTS = 5000

# The names of a chart's columns, its expressions, and the user's own names of rows stay as they are.
_VERBATIM = {"field", "as", "groupby", "fold", "on", "regression", "labelExpr", "label", "glass"}


def tick_label() -> str:
    """Return the Vega expression that writes 2e-11 as 2×10⁻¹¹, and 0.00001 as 10⁻⁵. A blank label stays blank."""
    mantissa, exponent = (f"split(format(datum.value, '.3~e'), 'e')[{part}]" for part in (0, 1))
    for plain, raised in zip("+-0123456789", ["", *"⁻⁰¹²³⁴⁵⁶⁷⁸⁹"], strict=True):
        exponent = f"replace({exponent}, regexp('[{plain}]', 'g'), '{raised}')"
    power = f"({mantissa} == '1' ? '' : {mantissa} + '×') + '10' + {exponent}"
    plain = "(test(regexp('e'), datum.label) ? format(datum.value, ',.6~r') : datum.label)"
    extreme = "abs(datum.value) < 0.99e-4 || abs(datum.value) >= 1e6"
    return f"!datum.label ? '' : !datum.value ? '0' : {extreme} ? {power} : {plain}"


_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"continuousWidth": 380, "continuousHeight": 260, "stroke": None},
    "axis": {"gridColor": "#eeeeee", "titleFontWeight": "normal", "titleFontSize": 12, "labelFontSize": 11},
    "axisQuantitative": {"labelExpr": tick_label(), "labelOverlap": "greedy", "labelSeparation": 8},
    "legend": {"titleFontWeight": "normal", "labelFontSize": 11, "labelLimit": 260},
    "header": {"labelFontSize": 12, "labelFontWeight": "bold", "title": None},
    "title": {"fontSize": 12, "anchor": "start"},
    "mark": {"color": BLUE},
    "range": {"category": COLOURS},
}


def thinned(points: pd.DataFrame, most: int = MOST_POINTS) -> pd.DataFrame:
    """Return at most `most` rows, since a browser stalls on more."""
    return points if len(points) <= most else points.sample(most, random_state=0).sort_index()


def vega_lite(chart: Any, note: str = "") -> dict[str, Any]:
    """Return an Altair chart's specification in the shared look, with `note` above it so that exports carry it."""
    specification = chart.to_dict(validate=False) | {"config": _CONFIG}
    if note:
        specification["title"] = {
            "text": note,
            "color": RED,
            "subtitle": chart.title if isinstance(chart.title, str) else "",
        }
    return _typeset(specification)


def _typeset(part: Any) -> Any:
    """Titles, data and the lists that refer to the data all change alike, so they still match."""
    if isinstance(part, str):
        return typeset(part)
    if isinstance(part, dict):
        return {key: value if key in _VERBATIM else _typeset(value) for key, value in part.items()}
    return [_typeset(item) for item in part] if isinstance(part, list | tuple) else part
