"""The tables of an inventory's peaks and curves."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.constants import Avogadro

from nearfield.transport.barrier.case import Case
from nearfield.transport.barrier.runs import CONTROLS, Outflow, StatedRun
from nearfield.transport.clay_body import YEAR
from nearfield.transport.intervals import quantiles

TOTALS = {"total amount": "mol/yr", "total activity": "Bq/yr", "total dose": "Sv/yr"}


class ReleaseTables:
    """Lays out the stated run beside the bands. Without samples, a band is the stated value."""

    def __init__(self, case: Case, stated: StatedRun, sampled: Outflow | None, times: np.ndarray, level: float) -> None:
        self.case, self.stated, self.level, self.count = case, stated, level, len(case.decay)
        self._drawn = slice(1, None) if sampled else slice(0, 1)
        alone = Outflow(stated.curves[..., None], stated.peaks[:, None], stated.peak_times[:, None])
        self.sampled, self._times = (sampled, times) if sampled else (alone, stated.times)
        self.per_mole = {"mol/yr": np.full_like(case.decay, YEAR), "Bq/yr": YEAR * Avogadro * case.decay}
        if case.dose_factor.any():
            self.per_mole["Sv/yr"] = self.per_mole["Bq/yr"] * case.dose_factor

    def peaks(self) -> pd.DataFrame:
        own, table = slice(self.count), {"nuclide": self.case.chain.names}
        columns: dict[str, Any] = {}
        for unit, factor in self.per_mole.items():
            bands = quantiles((self.sampled.peaks[own] * factor[:, self._drawn]).T, self.level)
            values = [self.stated.peaks[own] * factor[:, 0], *bands]
            columns |= {f"{x} ({unit})": y for x, y in zip(("peak", "median", "lower", "upper"), values, strict=True)}
        columns |= self._times_of(own) | {"limited by": [self._limit(row) for row in range(self.count)]}
        responses = np.where(self.stated.peaks[own, None] > 0, self.stated.responses[own].round(2) + 0.0, np.nan)
        return pd.DataFrame(
            table | columns | {f"response to {x}": y for x, y in zip(CONTROLS, responses.T, strict=True)}
        )

    def total_peaks(self, totals: list[str]) -> pd.DataFrame:
        own = slice(self.count, self.count + len(totals))
        median, lower, upper = quantiles(self.sampled.peaks[own].T, self.level) * YEAR
        at_peaks = self.stated.curves[self.stated.curves[:, own].argmax(axis=0), : self.count]
        weights = [self.case.decay[:, 0] > 0, self.case.decay[:, 0], (self.case.decay * self.case.dose_factor)[:, 0]]
        largest = [self.case.chain.names[(x * y).argmax()] for x, y in zip(at_peaks, weights, strict=False)]
        columns = {"peak": self.stated.peaks[own] * YEAR, "median": median, "lower": lower, "upper": upper}
        units = [TOTALS[name] for name in totals]
        return pd.DataFrame(
            {"quantity": totals, **columns, "unit": units, **self._times_of(own), "largest part": largest}
        )

    def release(self) -> pd.DataFrame:
        frames = []
        for row, name in enumerate(self.case.chain.names):
            columns = {"time (yr)": self.stated.times / YEAR, "nuclide": name}
            for unit, factor in self.per_mole.items():
                columns |= self._curve(row, unit, factor[row])
            frames.append(pd.DataFrame(columns))
        return pd.concat(frames, ignore_index=True)

    def total(self, totals: list[str]) -> pd.DataFrame:
        columns = {"time (yr)": self.stated.times / YEAR}
        for row, name in enumerate(totals, self.count):
            columns |= self._curve(row, TOTALS[name], self.per_mole["mol/yr"][0])
        return pd.DataFrame(columns)

    def _curve(self, row: int, unit: str, factor: np.ndarray) -> dict[str, np.ndarray]:
        bands = quantiles((self.sampled.curves[:, row] * factor[self._drawn]).T, self.level)
        values = [
            self.stated.curves[:, row] * factor[0],
            *(np.interp(self.stated.times, self._times, x) for x in bands),
        ]
        return {f"{x} ({unit})": y for x, y in zip(("rate", "median", "lower", "upper"), values, strict=True)}

    def _times_of(self, rows: slice) -> dict[str, np.ndarray]:
        times = pd.DataFrame(self.sampled.peak_times[rows].T / YEAR)
        lower, upper = times.quantile([0.5 - self.level / 2, 0.5 + self.level / 2]).to_numpy()
        return {"time (yr)": self.stated.peak_times[rows] / YEAR, "time lower (yr)": lower, "time upper (yr)": upper}

    def _limit(self, row: int) -> str:
        """The supply comes before diffusion, since a peak that is set by a solubility answers to both alike."""
        if not self.stated.peaks[row]:
            *_, decayed = amounts = self.stated.places[-1, :, row]
            return "decay" if decayed > amounts.sum() / 2 else "dissolution" if amounts[1:4].sum() == 0 else "diffusion"
        dissolution, solubility, diffusion, decay = self.stated.responses[row]
        if decay >= 1:
            return "decay"
        if max(dissolution, solubility) >= 0.5:
            return "dissolution" if dissolution > solubility else "solubility"
        return "diffusion" if diffusion >= decay else "decay"
