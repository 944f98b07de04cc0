"""What several models say about one row: along each input, over two or three, and from the measurements nearby."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from nearfield.api.explore.inputs import Row, RowSpace
from nearfield.decide.criteria import Specification
from nearfield.decide.maps import RegionMap
from nearfield.errors import InputError

Ranges = Mapping[str, tuple[float, float]]

# Enough for a smooth line and a smooth edge, and few enough to follow a slider (benchmarks/workbench.py).
TRACE_POINTS, MAP_STEPS = 11, 14
CLOSEST = 3


def traces(
    specification: Specification, space: RowSpace, row: Row, names: list[str], ranges: Ranges, locked: Collection[str]
) -> dict[str, pd.DataFrame]:
    """Return, for each property, its predictions as each named input moves alone. `own` marks the row itself.

    A category's `value` is the position of its level. A limit is given for each point, as `min` or `max`.
    """
    rows, places = [], []
    for name in names:
        feature, own = space.control(name).feature, row[name]
        values: list = list(feature.levels)
        if not values:
            spread = np.geomspace if feature.log and ranges[name][0] > 0 else np.linspace
            values = np.union1d(spread(*ranges[name], TRACE_POINTS), [] if own is None else [own]).tolist()
        try:
            moved = space.moved(row, name, values, locked)
        except InputError:
            continue  # Every other part is locked.
        rows.append(moved)
        positions = np.arange(len(values)) if feature.levels else moved[name]
        places.append(pd.DataFrame({"input": name, "value": positions, "own": [value == own for value in values]}))
    if not rows:
        return {}
    table, points = space.table(pd.concat(rows, ignore_index=True)), pd.concat(places, ignore_index=True)
    found = {}
    for criterion in specification.criteria:
        model, read = criterion.model, criterion.read(table)
        estimate = model.estimate(read.X)
        lower, upper = model.target.natural(model.interval(read.X, estimate, 0.9))
        columns = {"predicted": model.target.natural(estimate.centre), "lower": lower, "upper": upper}
        columns |= {limit.key: limit.value for limit in criterion.required_of(table).limits}
        found[criterion.name] = points.assign(**columns, in_domain=model.objections(read, estimate) == "")
    return found


def region(
    specification: Specification, space: RowSpace, row: Row, axes: list[str], ranges: Ranges, locked: Collection[str]
) -> RegionMap:
    """Return the map through the row over two inputs, or over three parts of its mixture."""
    if len(set(axes)) != len(axes) or len(axes) not in (2, 3):
        raise InputError("Choose two different inputs for a contour plot, or three for a ternary.")
    if len(axes) == 3 and not set(axes) <= set(space.parts(row)):
        raise InputError("A ternary needs three parts of a mixture. Choose those, or no third.")
    if gaps := [name for name in axes if row[name] is None]:
        raise InputError(f"{gaps[0]} is empty. Give it a value first.")
    # An input that follows an axis is left out, and the model's reader then derives it.
    following = set()
    for name in set(axes) - set(space.parts(row)):
        moved = space.moved(row, name, list(ranges[name]), locked)
        following |= {other for other in row if other != name and moved[other].nunique() > 1}
    if tied := following & set(axes):
        raise InputError(f"{' and '.join(sorted(tied))} follow from each other. Choose another input.")
    frame = space.frame([{name: value for name, value in row.items() if name not in following}])
    free = [space.control(name).header for name in space.parts(row) if name in axes or name not in locked]
    spans = {space.control(name).header: ranges[name] for name in axes}
    return RegionMap.of(specification, frame, spans, free, MAP_STEPS)


def closest(specification: Specification, space: RowSpace, row: Row) -> list[tuple[dict[str, Any], Row]]:
    """Return the nearest measurements of each property: what was measured, and the row that it was measured on."""
    table, parts, found = space.table([row]), space.parts(row), []
    for criterion in specification.criteria:
        model = criterion.model
        for measurement in space.guide.closest(model, criterion.read(table).X, CLOSEST):
            other = space.row_of(model, measurement.features)
            facts: dict[str, Any] = {"property": criterion.name, "name": measurement.name}
            facts |= {"measured": measurement.value, "unit": model.target.unit, "remark": measurement.remark}
            if space.basis and parts:
                differences = pd.Series({x: row[x] for x in parts}, dtype=float).sub(
                    pd.Series({x: other[x] for x in space.parts(other)}, dtype=float), fill_value=0
                )
                facts[f"differs by ({space.basis}%)"] = differences.abs().sum()
            found.append((facts, other))
    return found
