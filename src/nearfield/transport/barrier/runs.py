"""Running a case: its stated values finely, and its samples in batches. Rates are in mol/s, and times in seconds.

Each worker imports this module, so it and those that it uses leave pandas and the file readers alone.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.constants import Avogadro, Julian_year

from nearfield.notices import stop_if_cancelled
from nearfield.transport.barrier.case import Case
from nearfield.transport.barrier.stepping import FOR_SAMPLES, FOR_STATED_VALUES, StepRecord, elements_needed, integrate

PLACES = ("glass", "precipitate", "canister water", "buffer", "released", "decayed")
CONTROLS = ("dissolution", "solubility", "diffusion", "decay")
ONE_ATOM_A_YEAR = 1 / Avogadro / Julian_year
_LEFT = PLACES.index("released")
_NUDGE = 1.1
# On a plateau, the peak's time is when the rate first comes this close to it.
_PLATEAU = 2e-5


@dataclass(frozen=True)
class Outflow:
    """Rows are the nuclides, and then the totals in mol/s, Bq/s and Sv/s. `curves` has a leading axis of times."""

    curves: np.ndarray
    peaks: np.ndarray
    peak_times: np.ndarray


@dataclass(frozen=True)
class StatedRun:
    """`curves` is by time and row, `places` by time, place and nuclide, and `responses` by row and control.

    A response is the relative change of a peak, over that of one of the `CONTROLS`.
    """

    times: np.ndarray
    curves: np.ndarray
    peaks: np.ndarray
    peak_times: np.ndarray
    responses: np.ndarray
    places: np.ndarray


def report_times(case: Case) -> np.ndarray:
    """Return times that are dense after each change in the source, and also cover the samples that fail early."""
    stated = case.samples([0])
    failure, period = stated.failure[0], stated.open_time[0]
    first = np.clip(0.004 * stated.crossing_time.min(), 1e-9 * period, period / 100)

    def spaced(start: float, end: float, per_decade: int) -> np.ndarray:
        return np.geomspace(start, end, int(per_decade * abs(np.log10(end / start))) + 2)

    times = [failure + spaced(first, period, 50), spaced(max(case.failure.min() / 10, first), case.duration, 8)]
    for change in stated.source_changes[1:, 0]:
        if first < change < period:
            times += [failure + change + np.append(0, spaced(max(first, 1e-5 * change), change, 12))]
    return _distinct(np.concatenate([*times, [failure]]), case.duration)


def run_samples(case: Case, elements: list[int], times: np.ndarray) -> Outflow:
    """Return a batch of samples' outflow. `elements` is for each family, and the same in every batch."""
    histories = []
    for family, count in zip(case.chain.families, elements, strict=True):
        stop_if_cancelled()
        histories.append(integrate(case.family(family), count, FOR_SAMPLES)[0])
    curves = _rates(case, histories, times[:, None] - case.failure)
    return Outflow(curves.astype(np.float32), *_peaks(case, histories))


def run_stated(case: Case, times: np.ndarray) -> StatedRun:
    """Return the run with every quantity at its stated value, at `times` and at each peak."""
    # Beside it run four more, each with one control nudged, to see what holds each peak down.
    case = case.samples([0] * (1 + len(CONTROLS)))
    dissolution, solubility, diffusion, decay = _NUDGE ** np.eye(1 + len(CONTROLS))[1:]
    nudged = replace(
        case,
        glass_rates=case.glass_rates * dissolution,
        solubility=case.solubility * solubility,
        De=case.De * diffusion,
        flow=case.flow * diffusion,
        decay=case.decay / decay,
    )
    families = [nudged.family(family) for family in case.chain.families]
    runs = [integrate(family, elements_needed(family), FOR_STATED_VALUES, with_places=True) for family in families]
    histories = [rates for rates, _ in runs]
    peaks, peak_times = _peaks(nudged, histories)
    times = _distinct(np.append(times, peak_times[peaks[:, 0] > 0, 0]), case.duration)
    since = times[:, None] - case.failure
    places = np.zeros((len(times), len(PLACES), len(case.decay)))
    for family, (_, amounts) in zip(case.chain.families, runs, strict=True):
        assert amounts
        places[:, :, family] = amounts.at(np.maximum(since[:, :1], 0))[..., 0]
    # Where a glass or a precipitate runs out, interpolation may take it below zero, though their sum stays smooth.
    held, positive = places[:, :_LEFT].sum(axis=1, keepdims=True), np.maximum(places[:, :_LEFT], 0.0)
    places[:, :_LEFT] = positive * np.maximum(held, 0.0) / (positive.sum(axis=1, keepdims=True) + 1e-300)
    if (sealed := since[:, 0] < 0).any():
        early = case.samples([0] * sealed.sum())
        left, decayed = case.chain.decayed(early.inventory, early.decay, times[sealed])
        places[sealed] = 0.0
        places[sealed, 0], places[sealed, -1] = left.T, decayed.T
    logarithms = np.log(peaks + 1e-300)
    responses = (logarithms[:, 1:] - logarithms[:, :1]) / np.log(_NUDGE)
    return StatedRun(times, _rates(nudged, histories, since)[..., 0], peaks[:, 0], peak_times[:, 0], responses, places)


def _rates(case: Case, histories: list[StepRecord], since_failure: np.ndarray) -> np.ndarray:
    rates = np.zeros((len(since_failure), *case.decay.shape))
    for family, history in zip(case.chain.families, histories, strict=True):
        rates[:, family] = history.at(np.maximum(since_failure, 0.0))
    rates[rates < ONE_ATOM_A_YEAR] = 0.0
    activity = case.decay * Avogadro
    radioactive = case.decay > 0 if case.decay.any() else np.ones_like(activity)
    totals = np.einsum("tns,kns->tks", rates, np.array([radioactive, activity, activity * case.dose_factor]))
    return np.concatenate([rates, totals], axis=1)


def _peaks(case: Case, histories: list[StepRecord]) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's highest rate and its time. The search is closest around each nuclide's highest step."""
    probes = [np.geomspace(1e-8, 1, 130)[:, None] * case.open_time]
    for history in histories:
        highest = np.where((history.times <= case.open_time)[:, None], history.values, -np.inf).argmax(axis=0)
        before, during, after = (np.take_along_axis(history.times, np.maximum(highest + x, 0), 0) for x in (-1, 0, 1))
        probes += [*np.linspace(before, during, 4, endpoint=False), *np.linspace(during, after, 4, endpoint=False)]
    times = np.sort(np.minimum(np.concatenate(probes), case.open_time), axis=0)
    rates = _rates(case, histories, times)
    peaks = rates.max(axis=0)
    reached = (rates >= (1 - _PLATEAU) * peaks).argmax(axis=0)
    return peaks, np.where(peaks > 0, case.failure + np.take_along_axis(times, reached, axis=0), np.nan)


def _distinct(times: np.ndarray, end: float) -> np.ndarray:
    """Return the times within the period, in order, and far enough apart to differ as a table prints them."""
    times = np.unique(np.append(times[(times > 0) & (times < end)], end))
    return times[np.append(np.diff(np.floor(np.log(times) / 3e-7)) > 0, True)]
