"""What a cell's fit says: its values, what the data leave open, and reasons for doubt."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nearfield.results import Result
from nearfield.transport.cell.comparison import Comparison, compare
from nearfield.transport.cell.experiment import Experiment
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.fitting import MISFIT, Posterior
from nearfield.transport.cell.time_lag import STEADY_LAGS, TimeLagLine, time_lag_line
from nearfield.transport.clay_body import DAY, FASTEST_DE
from nearfield.transport.intervals import Interval
from nearfield.transport.solver import Stack, time_lag

UNITS = {"De": "m²/s", "alpha": "", "Da": "m²/s", "total_porosity": "", "accessible_porosity": "", "Kd": "m³/kg"}
SYMBOLS = {"De": "De", "alpha": "α", "Da": "Da"}
LABELS = {name: SYMBOLS.get(name, name.replace("_", " ")) for name in UNITS}
# A quantity whose 90% interval spans more than this factor is set by the prior as much as by the data.
WIDEST_FIXED = 5
WHOLE_RIDGE = 0.998


@dataclass(frozen=True, repr=False)
class CellFit(Result):
    """`draws` holds joint draws of each quantity in UNITS that is known. `porosity_basis` says what Kd rests on.

    `remarks` are doubts that arose in reading the cell file.
    """

    experiment: Experiment
    posterior: Posterior
    draws: dict[str, np.ndarray]
    porosity_basis: str
    level: float
    remarks: tuple[str, ...] = ()

    @property
    def cell(self) -> Cell:
        return self.experiment.cell

    @property
    def Kd_assumed(self) -> bool:
        """Whether Kd is zero only because α itself was taken as the accessible porosity."""
        return "Kd" in self.draws and self.draws["accessible_porosity"] is self.draws["alpha"]

    @cached_property
    def estimates(self) -> dict[str, Interval]:
        # The prior spreads its weight along a ridge that the data leave open, and the truth often lies at its end.
        unbounded = [] if self.experiment.breakthrough else self.not_fixed
        unbounded = [*unbounded, "Kd"] if "alpha" in unbounded else unbounded
        return {
            name: Interval.of(draws, WHOLE_RIDGE if name in unbounded else self.level)
            for name, draws in self.draws.items()
        }

    @cached_property
    def not_fixed(self) -> list[str]:
        """Those of De, α and Da that the measurements do not determine."""
        intervals = {name: Interval.of(self.draws[name], 0.9) for name in SYMBOLS if name in self.draws}
        # An interval that only the speed of diffusion in free water closes is open.
        capped = "De" in intervals and intervals["De"].upper > 0.7 * FASTEST_DE
        widest = 1.5 if capped else WIDEST_FIXED
        return [
            name for name in SYMBOLS if name not in intervals or intervals[name].upper > widest * intervals[name].lower
        ]

    @property
    def not_fixed_text(self) -> str:
        symbols = [SYMBOLS[name] for name in self.not_fixed]
        return " or ".join([", ".join(symbols[:-1]), symbols[-1]] if len(symbols) > 1 else symbols)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [compare(self.cell, agreement) for agreement in self.posterior.agreements]

    @property
    def stack(self) -> Stack:
        return self.cell.stack(float(np.median(self.posterior.De)), float(np.median(self.posterior.alpha)))

    @cached_property
    def lags_run(self) -> float:
        """How long the source was on, in time lags of the sample with its filters."""
        return self.experiment.history.duration / time_lag(self.stack)

    @property
    def too_short(self) -> bool:
        """Whether a breakthrough curve, with nothing else to go on, ended before its flux was steady."""
        alone = self.experiment.breakthrough is not None and len(self.experiment.measurements) == 1
        return alone and self.lags_run < STEADY_LAGS

    @cached_property
    def filter_share(self) -> float:
        """The filters' share of the resistance to diffusion, over the depth that the tracer reached."""
        resistances, at = self.stack.resistances, 1 if self.cell.source.filter else 0
        # Into a deep sample, the flux is that across a layer √(π·Da·t) thick, and a slab's time lag is L²/6Da.
        reached = min(float(np.sqrt(np.pi * self.lags_run / 6)), 1.0)
        if self.experiment.breakthrough or (reached == 1 and not self.cell.receiver.closed):
            return float(1 - resistances[at] / resistances.sum())
        return float(resistances[:at].sum() / (resistances[:at].sum() + reached * resistances[at]))

    @property
    def misfit(self) -> bool:
        return any(agreement.misfit for agreement in self.posterior.agreements)

    @cached_property
    def time_lag_line(self) -> TimeLagLine | None:
        curve = self.experiment.breakthrough
        return time_lag_line(self.cell, curve, time_lag(self.stack)) if curve else None

    @cached_property
    def warnings(self) -> list[str]:
        remarks = [text for each in self.experiment.measurements for text in each.remarks]
        return [*dict.fromkeys(remarks), *self.remarks, *self._on_residuals(), *self._on_limits(), *self._on_cell()]

    def _on_residuals(self) -> list[str]:
        warnings = []
        for each in self.posterior.agreements:
            of = f" of {each.measurement.file_name}" if len(self.posterior.agreements) > 1 else ""
            if each.misfit:
                warnings.append(
                    f"Misfit: the residuals{of} reject the model, whose closest curve misses systematically, by up to "
                    f"{each.least_miss:.1%} of the height. The values are that curve's: do not rely on them. Check "
                    "that the cell file describes the source and receiver as they were; then suspect non-linear "
                    "sorption, a leak or a change of species."
                )
            elif each.systematic and each.least_miss > MISFIT / 10:
                warnings.append(
                    f"The residuals{of} are correlated, though within {each.least_miss:.1%} of the curve's height. "
                    "The intervals are widened for it."
                )
        return warnings

    def _on_limits(self) -> list[str]:
        if "alpha" not in self.draws:
            return (
                ["The profile does not fix Da. Cut thinner slices, or change the run's length."]
                if "Da" in self.not_fixed
                else []
            )
        if self.too_short:
            return [
                f"The run was too short to fix α apart from De: it lasted {self.lags_run:.1f} time lags, and a steady "
                f"flux takes {STEADY_LAGS:g} ({STEADY_LAGS * time_lag(self.stack) / DAY:.3g} days). "
                "Both rest on the shape of the early curve, which the residuals can hardly test."
            ]
        if self.misfit:
            return []
        if self.experiment.breakthrough and self.estimates["alpha"].upper > 2 * self.estimates["alpha"].lower:
            return ["α is not fixed to within a factor of 2. It needs more samples around the breakthrough."]
        if not self.not_fixed:
            return []
        fixed = " and ".join(symbol for name, symbol in SYMBOLS.items() if name not in self.not_fixed)
        free = self.not_fixed_text
        sliced = any(each.KIND == "profile" for each in self.experiment.measurements)
        remedy = "Follow the source as it depletes, or use a larger source and faster filters"
        if "alpha" not in self.not_fixed:
            remedy = "The sample had filled up: stop sooner, or follow its out-diffusion"
        elif not sliced:
            remedy = "Add the profile in the clay"
        return [
            f"These measurements {f'fix {fixed}, but not' if fixed else 'do not fix'} {free}. Use only the ends of "
            f"{'those intervals' if len(self.not_fixed) > 1 else 'that interval'}, as bounds. {remedy}."
        ]

    def _on_cell(self) -> list[str]:
        cell, warnings = self.cell, []
        if cell.source.filter or cell.receiver.filter:
            if self.filter_share > 0.5:
                warnings.append(
                    f"The filters dominate: they make {self.filter_share:.0%} of the resistance, so De is no better "
                    "than the De stated for them. Give their De_sd, or use a thicker sample."
                )
        elif cell.filters and not cell.source.is_thin:
            warnings.append(
                "No filters are declared. If the cell has any, De is too low and α is biased. "
                "If it has none, add filters = false at the top of the cell file."
            )
        if cell.receiver.replaced and not self.experiment.history.handling.removed.any() and self.lags_run > 1:
            warnings.append(
                "No table says when the receiver was replaced, so it is taken as kept at zero. "
                'Add replaced_every = "1 d", with your value, under [receiver].'
            )
        if cell.decay.constant and cell.source.concentration and not cell.source.volume:
            warnings.append("The source is taken as topped up against decay. If it decayed too, give its volume.")
        if "Kd" in self.draws and self.estimates["alpha"].upper < 0.9 * self.estimates["accessible_porosity"].lower:
            warnings.append("Kd is negative: α is well below the accessible porosity. Check the densities and sizes.")
        return warnings

    @property
    def table(self) -> pd.DataFrame:
        rows = [{"quantity": name, **asdict(value), "unit": UNITS[name]} for name, value in self.estimates.items()]
        return pd.DataFrame(rows)

    @property
    def values(self) -> dict[str, Any]:
        """Return the results in SI, for JSON."""
        return {name: asdict(interval) for name, interval in self.estimates.items()} | {
            "level": self.level,
            "measurements": [each.KIND for each in self.experiment.measurements],
            "not_fixed": self.not_fixed,
            "porosity_basis": self.porosity_basis,
            "time_lag_line": asdict(self.time_lag_line) if self.time_lag_line else None,
            "misfit": self.misfit,
            "too_short": self.too_short,
            "filter_share": self.filter_share,
            "noise": self.posterior.agreements[0].noise,
            "warnings": self.warnings,
            "notes": list(self.experiment.notes),
            "simulated": self.cell.simulated,
        }

    @property
    def summary(self) -> list[str]:
        tables = " and ".join(f"{each.file_name} ({each.KIND})" for each in self.experiment.measurements)
        label = "Simulated data: " if self.cell.simulated else ""
        sentences = [f"{label}{tables}, with {self.level:.0%} intervals.", self.porosity_basis]
        if line := self.time_lag_line:
            sentences.append(f"The classical time-lag line gives De = {line.De:.3g} m²/s and α = {line.alpha:.3g}.")
        return sentences

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"parameters": self.table}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table
