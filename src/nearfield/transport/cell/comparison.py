"""A measurement beside its fit, as tables to draw and to save."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.fitting import Agreement
from nearfield.transport.cell.measurements import Curve, Depletion, Profile
from nearfield.transport.clay_body import DAY


@dataclass(frozen=True)
class Comparison:
    """`points` has x, measured, fitted and residual. A curve's also has middle, flux and fitted_flux.

    `titles` gives each column its name and unit.
    """

    agreement: Agreement
    points: pd.DataFrame
    titles: dict[str, str]

    @property
    def table(self) -> pd.DataFrame:
        return self.points.rename(columns=self.titles)


def compare(cell: Cell, agreement: Agreement) -> Comparison:
    measurement, fitted, unit = agreement.measurement, agreement.fitted, cell.source.unit
    measured = measurement.values
    if isinstance(measurement, Curve):
        schedule = measurement.schedule
        flux, fitted_flux = (
            np.diff(x, prepend=0.0) / schedule.intervals / cell.sample.outer_face for x in (measured, fitted)
        )
        middle = schedule.times - (0 if schedule.instantaneous else schedule.intervals / 2)
        columns = {
            "x": ("time (d)", schedule.times / DAY),
            "measured": (f"cumulative ({unit})", measured),
            "fitted": (f"fitted ({unit})", fitted),
            "middle": ("flux at (d)", middle / DAY),
            "flux": (f"flux ({unit}/m²/s)", flux),
            "fitted_flux": (f"fitted flux ({unit}/m²/s)", fitted_flux),
            "residual": (
                "residual (% of the largest flux)",
                100 * (flux - fitted_flux) / (fitted_flux.max() or np.nan),
            ),
        }
    else:
        if isinstance(measurement, Profile):
            x, name, unit, size = ("depth (mm)", 1000 * measurement.depths), "in the clay", measurement.unit, 1.0
        else:
            assert isinstance(measurement, Depletion)
            x, name, unit, size = ("time (d)", measurement.schedule.times / DAY), "in the source", f"{unit}/L", 1e-3
        suffix = f" ({unit})" if unit else ""
        columns = {
            "x": x,
            "measured": (name + suffix, size * measured),
            "fitted": ("fitted" + suffix, size * fitted),
            "residual": ("residual (% of the highest)", 100 * (measured - fitted) / measurement.height),
        }
    points = pd.DataFrame({key: values for key, (_, values) in columns.items()}).sort_values("x", ignore_index=True)
    return Comparison(agreement, points, {key: title for key, (title, _) in columns.items()})
