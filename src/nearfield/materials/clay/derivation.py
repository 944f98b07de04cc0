"""The third of De, Da and Kd, from the other two: De = α·Da, with α = ε_acc + ρd·Kd."""

import numpy as np

from nearfield.materials.clay.calibration import published_calibration
from nearfield.materials.clay.columns import only_column
from nearfield.materials.clay.inputs import DA, DE, TARGETS, Input
from nearfield.materials.clay.physics import accessible_porosity
from nearfield.materials.clay.row_inputs import Inputs
from nearfield.materials.clay.space import conditions_of
from nearfield.materials.clay.targets import read_quantity
from nearfield.tables import Table
from nearfield.transport.clay_body import distribution_coefficient

# Up to this many times the porosity, α may be the porosity and the errors of De and Da, and shows no sorption.
CLEAR_SORPTION = 3


def derived_values(table: Table, target: Input) -> np.ndarray:
    """Return the target, in its usual unit, for each row that has both of the others; NaN for the rest.

    An anion's accessible porosity is the physics model's. A bound gives nothing, nor does an α without sorption.
    """
    given = {}
    for name, entry in TARGETS.items():
        column = only_column(table, name)
        if column is None and entry is not target:
            raise table.error(f"has no column of {name}, so {target.name} cannot be derived. Leave out `derive`.")
        values, censoring = read_quantity(table, entry, None if entry is target else column)
        given[name] = np.where(censoring == 0, values, np.nan)
    conditions = conditions_of(Inputs(table).values)
    porosity, density = accessible_porosity(conditions, published_calibration().parameters), conditions.dry_density
    porosity = np.where(np.isnan(porosity), conditions.porosity, porosity)
    alpha = porosity + density * given["Kd"]
    if target is DE:
        values = given["Da"] * alpha
    elif target is DA:
        values = given["De"] / alpha
    else:
        alpha = given["De"] / given["Da"]
        sorbs = alpha > CLEAR_SORPTION * conditions.porosity
        values = np.where(sorbs, distribution_coefficient(alpha, porosity, np.asarray(density)), np.nan)
    return np.where((values > 0) & ~target.impossible(values), values, np.nan)
