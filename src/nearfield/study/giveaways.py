"""The columns of a table that would give its target away, judged by their values and by where they stand."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from nearfield.curation import leaks
from nearfield.model.reader import numbers_or_codes
from nearfield.study.response import Response
from nearfield.tables import Table
from nearfield.tables.headers import header_key, is_error_bar, is_uncertainty, spaced, split_header

MOST_PAIRED_COLUMNS = 40
MOST_REPLICATES = 6
# How closely an error bar must follow the target: right next to it, and elsewhere.
NEIGHBOUR_CORRELATION, DISTANT_CORRELATION = 0.5, 0.9

_BESIDE_TARGET = re.compile(r"s\.?e\.?m?|c[iv]\d*|sigma|unc\w*|u|d|delta|var(iance)?|pm|tol\w*|dev\w*", re.IGNORECASE)
_RESTATING = re.compile(
    r"(\d\d ?% ?)?(min(imum)?|max(imum)?|low(er|est)?|high(er|est)?|upper|mean|median|av(g|erage)|[lu]cl"
    r"|pred(icted)?|calc(ulated)?|fit(ted)?|model(led)?|corr(ected)?|raw|(rep(licate)?|run|trial) ?\w)"
    r"\.?( (bound|limit|value|ci))?( ?\d\d ?%?)?"
)


def gives_away(response: Response, column: str) -> str:
    """Return how a column would give the target away, or an empty string."""
    table, target = response.table, response.column or ""
    if _headed_as_error_bar(column, target):
        return "an error bar"
    if not target:
        return ""
    if _restates_target(response, column):
        return f"another figure for {response.target.name}"
    if table.is_numeric(column) and leaks.is_function_of(table.numbers(column).values, _measured(response)):
        return f"computed from {response.target.name}"
    # An honest predictor can look like a class or an error bar, but people write what follows from a result after it.
    unit = split_header(target)[1]
    before_in_its_unit = unit and split_header(column)[1] == unit and _places_after(table, column, target) == -1
    return resemblance(response, column) if before_in_its_unit or _follows(table, column, target) else ""


def resemblance(response: Response, column: str) -> str:
    """Return what a column looks like by its values alone, if that is a class or an error bar of the target."""
    table, target = response.table, response.column
    if target is None:
        return ""
    values, measured = numbers_or_codes(table, column), _measured(response)
    if leaks.is_class_of(values, measured):
        return f"a class of {response.target.name}"
    same_unit = split_header(column)[1] in (None, split_header(target)[1])
    least_correlation = NEIGHBOUR_CORRELATION if _places_after(table, column, target) == 1 else DISTANT_CORRELATION
    is_bar = table.is_numeric(column) and same_unit and leaks.is_error_bar_of(values, measured, least_correlation)
    return "an error bar" if is_bar else ""


def replicates_of_target(response: Response, columns: list[str]) -> dict[str, str]:
    """Find neighbouring columns whose mean is the target, and return the reason for each."""
    numbers, measured = _numbers(response, columns), _measured(response)
    names = list(numbers)
    for count in range(MOST_REPLICATES, 1, -1):
        for run in (names[start : start + count] for start in range(len(names) - count + 1)):
            if leaks.is_mean_of(measured, [numbers[column] for column in run]):
                return dict.fromkeys(run, f"one of the values whose mean is {response.target.name}")
    return {}


def tied_to_target(response: Response, columns: list[str]) -> dict[str, str]:
    """Find each column that a formula ties to the target and one other column, and return the reason for each."""
    numbers, measured, name = _numbers(response, columns), _measured(response), response.target.name
    found: dict[str, str] = {}
    for column in [x for x in reversed(numbers) if _follows(response.table, x, response.column or "")]:
        for other in [x for x in numbers if x != column and x not in found]:
            if leaks.is_computed_with(numbers[column], measured, numbers[other]):
                found[column] = f"computed from {name} and {other}"
                break
    for pair in combinations(numbers, 2):
        if not found.keys() & pair and leaks.is_plain_result(measured, numbers[pair[0]], numbers[pair[1]]):
            # Of a depth and its days, the measurement is the one with more different values.
            setting, result = sorted(pair, key=lambda column: len(np.unique(numbers[column])))
            found[result] = f"{name} is computed from it and {setting}"
    return found


def _measured(response: Response) -> np.ndarray:
    return np.where(response.censoring == 0, response.values, np.nan)


def _numbers(response: Response, columns: list[str]) -> dict[str, np.ndarray]:
    table, searched = response.table, columns[:MOST_PAIRED_COLUMNS] if response.column else []
    return {column: table.numbers(column).values for column in searched if table.is_numeric(column)}


def _places_after(table: Table, column: str, target: str) -> int:
    return table.columns.index(column) - table.columns.index(target)


def _follows(table: Table, column: str, target: str) -> bool:
    """Return whether a column is named after the target, or stands to its right while the inputs stand to its left."""
    name, position = header_key(split_header(target)[0]), table.columns.index(target)
    if len(name) > 2 and name in header_key(column):
        return True
    inputs_first = 3 * position >= len(table.columns) - 1 and any(map(table.is_numeric, table.columns[:position]))
    return inputs_first and position < table.columns.index(column)


def _restates_target(response: Response, column: str) -> bool:
    """A result's extremes, its replicates and an earlier fit are headed so, and follow it closely."""
    table, target = response.table, response.column or ""
    words = spaced(column).replace(spaced(split_header(target)[0]), " ", 1)
    if not (table.is_numeric(column) and _RESTATING.fullmatch(split_header(words.strip() or "-")[0].strip("()[]"))):
        return False
    both = pd.DataFrame({"own": table.numbers(column).values, "target": _measured(response)})
    # Without the target's name, "min" may be minutes, which only their size tells apart.
    is_alike = words != spaced(column) or both.diff(axis=1)["target"].abs().median() < both["target"].std()
    return bool(is_alike and both.corr().iloc[0, 1] > DISTANT_CORRELATION)


def _headed_as_error_bar(column: str, target: str) -> bool:
    name, bracketed = split_header(column)
    own = split_header(target)[0]
    first_word = re.split(r"[\s_]+", name.strip())[0]
    rest = re.sub(re.escape(own), "", name, flags=re.IGNORECASE).strip(" _-.()")
    if (rest != name or bracketed == own) and len(target) > 1 and _BESIDE_TARGET.fullmatch(rest):
        return True
    # Before another word, σ is a stress or a conductivity.
    return is_error_bar(column) or is_uncertainty(rest) or (is_uncertainty(first_word) and first_word != "σ")
