"""The release of a whole inventory, as tables."""

from dataclasses import dataclass
from operator import call
from typing import Any

import numpy as np
import pandas as pd
from scipy.constants import Avogadro

from nearfield.parallel import run_tasks
from nearfield.results import Result
from nearfield.transport.barrier.case import Case
from nearfield.transport.barrier.file import Repository
from nearfield.transport.barrier.ranges import BarrierInputs, Drawn
from nearfield.transport.barrier.ranking import leading_inputs, rank_inputs
from nearfield.transport.barrier.release_tables import TOTALS, ReleaseTables
from nearfield.transport.barrier.runs import PLACES, Outflow, StatedRun, report_times, run_samples, run_stated
from nearfield.transport.barrier.stepping import elements_needed
from nearfield.transport.clay_body import YEAR
from nearfield.transport.intervals import Interval, quantiles

# Enough samples in a batch to spread NumPy's overhead, and few enough to stay in the processor's cache.
BATCH = 250
LIMITS = (
    "This is a scoping calculation, not a safety assessment. It has no advection and no far field, and the chemistry "
    "never changes: the clay is saturated and uniform, and sorption is linear."
)


@dataclass(frozen=True, repr=False)
class InventoryRelease(Result):
    """Tables in years. A value without a qualifier has every quantity at its stated value; bands are the samples'."""

    file: Repository
    parameters: BarrierInputs
    level: float
    peaks: pd.DataFrame
    total_peaks: pd.DataFrame
    release: pd.DataFrame
    total: pd.DataFrame
    whereabouts: pd.DataFrame
    ranking: pd.DataFrame
    samples: pd.DataFrame
    glass_lifetime: Interval | None
    """In years from the failure."""
    balance_error: float
    """The largest share of any nuclide's atoms that is not accounted for, at any time."""

    @property
    def warnings(self) -> list[str]:
        end = self.file.duration / YEAR
        rising = self.peaks.loc[self.peaks["time (yr)"] > 0.999 * end, "nuclide"]
        late = f"Still rising when the period ends, so the true peak is later and higher: {', '.join(rising)}."
        return self.parameters.warnings + ([late] if len(rising) else [])

    @property
    def _headlines(self) -> pd.DataFrame:
        """The total activity and dose, or the total amount if all is stable."""
        return self.total_peaks.iloc[1:] if len(self.total_peaks) > 1 else self.total_peaks

    @property
    def findings(self) -> list[str]:
        """The answer, in sentences."""
        sentences = []
        for row in self._headlines.to_dict("records"):
            if not row["peak"]:
                return ["With the stated values, less than one atom a year leaves the buffer."]
            band = f" ({self.level:.0%} band: {row['lower']:.2g} to {row['upper']:.2g})" if len(self.samples) else ""
            when = Interval(*[row["time (yr)"]] * 3).text("years")
            sentences.append(
                f"The {row['quantity']} peaks at {row['peak']:.3g} {row['unit']}{band} after {when}, "
                f"led by {row['largest part']}."
            )
        if leading := leading_inputs(self.ranking, self.total_peaks["quantity"].iloc[-1]):
            sentences.append(f"That peak moves most with these inputs, by rank correlation: {leading}.")
        if self.glass_lifetime and np.isfinite(self.glass_lifetime.value):
            sentences.append(f"The glass is gone {self.glass_lifetime.text('years')} after the canister fails.")
        return sentences

    @property
    def summary(self) -> list[str]:
        label = " (from simulated data)" if self.parameters.simulated else ""
        sampled = f"{len(self.samples):,} samples" if len(self.samples) else "no uncertainty"
        title = f"Nuclides followed: {len(self.peaks)}, over {self.file.duration / YEAR:,.0f} years, with {sampled}"
        return [
            *filter(None, [self.file.description]),
            f"{title}{label}.",
            *self.findings,
            *self.parameters.origin,
            LIMITS,
        ]

    @property
    def values(self) -> dict[str, Any]:
        return {
            "level": self.level,
            "samples": len(self.samples),
            "duration": self.file.duration,
            "balance_error": self.balance_error,
            "origin": self.parameters.origin,
            "warnings": self.warnings,
            "limits": LIMITS,
            "simulated": self.parameters.simulated,
        }

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("peaks", "total_peaks", "release", "total", "whereabouts", "ranking", "samples")
        return {name: getattr(self, name) for name in names} | {"inputs": self.parameters.table}

    @property
    def piped_table(self) -> pd.DataFrame:
        shown = ["nuclide", "peak (mol/yr)", "lower (mol/yr)", "upper (mol/yr)", "peak (Bq/yr)", "peak (Sv/yr)"]
        return self.peaks.filter([*shown, "time (yr)", "limited by"])


def assess_inventory(file: Repository, case: Case, parameters: BarrierInputs, level: float) -> InventoryRelease:
    """Run the stated values and the samples, as tasks for whatever workers there are."""
    count, times = parameters.count if parameters.uncertain else 0, report_times(case)
    elements = [elements_needed(case.family(family)) for family in case.chain.families]
    batches = [range(start, min(start + BATCH, count + 1)) for start in range(1, count + 1, BATCH)]
    tasks = [(run_stated, case.samples([0]), times)] + [
        (run_samples, case.samples(x), elements, times) for x in batches
    ]
    outcomes: list[Any] = run_tasks(call, tasks, "Samples of the release" if count else "")
    stated, names = outcomes[0], case.chain.names
    sampled = _joined(outcomes[1:]) if count else None
    rows = ReleaseTables(case.samples(range(count + 1)), stated, sampled, times, level)
    amount, activity, dose = TOTALS
    totals = [amount]
    if case.decay.any():
        totals += [activity, dose] if case.dose_factor.any() else [activity]
    peaks = dict(zip([*names, *totals], sampled.peaks * YEAR, strict=False)) if sampled else {}
    columns = {f"{name} peak ({TOTALS.get(name, 'mol/yr')})": values for name, values in peaks.items()}
    return InventoryRelease(
        file=file,
        parameters=parameters,
        level=level,
        peaks=rows.peaks(),
        total_peaks=rows.total_peaks(totals),
        release=rows.release(),
        total=rows.total(totals),
        whereabouts=_whereabouts(stated, names),
        ranking=rank_inputs(parameters, peaks, level, lambda drawn, peak: _can_move(case, drawn, peak)),
        samples=pd.concat([parameters.samples.head(count), pd.DataFrame(columns)], axis="columns"),
        glass_lifetime=_glass_lifetime(rows.case, level) if file.source.glass else None,
        balance_error=_balance_error(case, stated),
    )


def _joined(batches: list[Outflow]) -> Outflow:
    return Outflow(*(np.concatenate(part, axis=-1) for part in zip(*(vars(x).values() for x in batches), strict=True)))


def _can_move(case: Case, drawn: Drawn, peak: str) -> bool:
    if drawn.element == "dose":
        return peak == "total dose"
    if drawn.element is None or peak in TOTALS:
        return True
    return drawn.element in case.chain.upstream_elements(peak)


def _whereabouts(stated: StatedRun, names: list[str]) -> pd.DataFrame:
    amounts = np.maximum(stated.places, 0.0).transpose(1, 2, 0).reshape(len(PLACES), -1)
    where = {"time (yr)": np.tile(stated.times / YEAR, len(names)), "nuclide": np.repeat(names, len(stated.times))}
    return pd.DataFrame(where | {f"{place} (mol)": column for place, column in zip(PLACES, amounts, strict=True)})


def _balance_error(case: Case, stated: StatedRun) -> float:
    supplied = case.inventory[:, 0] + stated.places[:, -1] @ case.chain.branching.T
    missing = np.abs(np.maximum(stated.places, 0.0).sum(axis=1) - supplied)
    return float((missing / np.maximum(supplied[-1], 1 / Avogadro)).max())


def _glass_lifetime(case: Case, level: float) -> Interval:
    years = np.where(case.source_changes[-1] < 1e50, case.source_changes[-1] / YEAR, np.inf)
    return Interval(float(years[0]), *map(float, quantiles(years, level)[1:]))
