"""A property against temperature, and the temperature at which it takes a value."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from nearfield.decide.limits import on_own_scale
from nearfield.errors import InputError
from nearfield.files import RESULTS, output_folder
from nearfield.materials.glass.curve_result import TemperatureCurves
from nearfield.materials.glass.temperature import TEMPERATURE, celsius_from, temperature_column, temperature_feature
from nearfield.materials.saved import ModelArgument, load_model, model_path
from nearfield.model.model import Model
from nearfield.model.reader import Rows
from nearfield.notices import command, note, warn
from nearfield.options import About, GivenBasis, Level, OutFolder, Sheet, TableArgument
from nearfield.parallel import workers
from nearfield.study.identity import row_labels
from nearfield.study.questions import without
from nearfield.study.settings import Settings
from nearfield.tables import read_table
from nearfield.tables.cells import is_number

MOST_GLASSES = 2000
# In kelvin: the spacing of the curve's points, and how far it runs past the measured temperatures.
STEP, BEYOND = 10, 100


@command
@workers(1)
def curve(
    model: ModelArgument,
    table: TableArgument,
    *,
    at: Annotated[
        Sequence[float | str], About('Give the temperature at these values, such as 10 or "100 P".', "X,...")
    ] = (),
    target: Annotated[str | None, About("Which model, in a folder of several.", "NAME")] = None,
    basis: GivenBasis = None,
    level: Level = 0.9,
    sheet: Sheet = None,
    out: OutFolder = None,
) -> TemperatureCurves:
    """Return each glass's curve against temperature with its band, and the temperature at each value in `at`."""
    loaded = load_model(model, target)
    if (column := temperature_feature(loaded.space)) is None:
        raise InputError(f"The model of {loaded.target.title} does not know temperature. Fit values at several.")
    for caution in loaded.cautions:
        warn(caution)
    source = read_table(table, sheet=sheet, known=loaded.reader.knows, every_row=True)
    if len(source) > MOST_GLASSES:
        raise source.error(f"has {len(source):,} glasses, and curves are drawn for {MOST_GLASSES:,}. Split the table.")
    if own := temperature_column(source.columns):
        note(f'"{own}" is not used: each curve runs over all temperatures.', file=source.name, column=own)
        source = without(source, {own})
    header, measured = loaded.space.names[column], loaded.applicability
    rows = loaded.reader.read(replace(source, cells=source.cells.assign(**{header: measured.high[column]})), basis)
    scale, offset = celsius_from(f"{header} ({unit})" if (unit := loaded.space.features[column].unit) else header)
    low, high = (STEP * round((scale * end[column] + offset) / STEP) for end in (measured.low, measured.high))
    celsius = np.arange(low - BEYOND, high + BEYOND + 1, STEP, dtype=float)
    curves = _curves(loaded, rows, column, (celsius - offset) / scale, level)
    curves.insert(0, TEMPERATURE, np.tile(celsius, len(source)))
    curves.insert(0, "glass", np.repeat(row_labels(source, Settings()), len(celsius)))
    values = [_value(text, loaded) for text in ([at] if isinstance(at, str | int | float) else at)]
    temperatures = _temperatures_at(curves, celsius, values, loaded) if values else pd.DataFrame()
    logarithmic = loaded.target.transform != "none"
    result = TemperatureCurves(loaded.target.title, logarithmic, level, loaded.simulated, curves, temperatures)
    if out is not None:
        from nearfield.materials.glass.report import curves_page
        from nearfield.report.page import write_page

        with output_folder(out, inputs=[table, model_path(model)]) as folder:
            write_page(curves_page(result), folder)
            (folder / RESULTS).write_text(result.to_json(), encoding="utf-8")
    return result


def _curves(model: Model, rows: Rows, column: int, temperatures: np.ndarray, level: float) -> pd.DataFrame:
    X = np.repeat(rows.X, len(temperatures), axis=0)
    X[:, column] = np.tile(temperatures, len(rows.X))
    outside = None if rows.outside is None else np.repeat(rows.outside, len(temperatures))
    return model.predict(Rows(X, outside), level)[["predicted", "lower", "upper", "in_domain", "note"]]


def _value(text: float | str, model: Model) -> float:
    is_bare = not isinstance(text, str) or is_number(text)
    value = float(text) if is_bare else on_own_scale(model.target, str(text))
    if is_bare and model.target.logarithm_in_name:
        note(f"`at` {text} has no unit, so it is taken as a logarithm, like the column {model.target.title}.")
    if not np.isfinite(value) or (value <= 0 and model.target.transform != "none"):
        raise InputError(f"`at` is {text}. Give a value of {model.target.title} itself, not its logarithm.")
    return value


def _temperatures_at(curves: pd.DataFrame, celsius: np.ndarray, values: list[float], model: Model) -> pd.DataFrame:
    """The interval runs between the temperatures at which the two edges of the band cross the value."""
    glasses, wanted = len(curves) // len(celsius), model.target.modelled(np.array(values))

    def excess(column: str) -> np.ndarray:
        modelled = model.target.modelled(curves[column].to_numpy()).reshape(glasses, 1, -1)
        return (modelled - wanted[:, None]).reshape(-1, len(celsius))

    predicted = excess("predicted")
    found, ends = _crossings(predicted, celsius), [_crossings(excess(x), celsius) for x in ("lower", "upper")]
    lower, upper = np.where(predicted[:, 0] > predicted[:, -1], ends, ends[::-1])
    nearest = np.abs(celsius - np.nan_to_num(found)[:, None]).argmin(axis=1)
    points = curves.iloc[np.repeat(np.arange(glasses), len(values)) * len(celsius) + nearest].reset_index(drop=True)
    unreached = f"not reached just once from {celsius[0]:g} to {celsius[-1]:g} °C"
    return pd.DataFrame(
        {
            "glass": points["glass"],
            model.target.title: np.tile(values, glasses),
            TEMPERATURE: found,
            "lower": lower,
            "upper": upper,
            "in_domain": points["in_domain"] & ~np.isnan(found),
            "note": points["note"].where(~np.isnan(found), unreached),
        }
    )


def _crossings(excess: np.ndarray, celsius: np.ndarray) -> np.ndarray:
    """Return the temperature at which each row passes zero, or NaN unless it does so just once."""
    crosses, found = np.diff(excess > 0, axis=1), np.full(len(excess), np.nan)
    rows, steps = np.nonzero(crosses & (crosses.sum(axis=1, keepdims=True) == 1))
    found[rows] = celsius[steps] + STEP * excess[rows, steps] / (excess[rows, steps] - excess[rows, steps + 1])
    return found
