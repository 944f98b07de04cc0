"""The time of each sample: elapsed, or from its date and the start of the run."""

import re
import warnings
from datetime import datetime

import numpy as np
import pandas as pd

from nearfield.transport.cell.columns import Columns

_HAS_CLOCK = re.compile(r"\d:\d\d")
_EXCEL_ORIGIN = "1899-12-30"


def elapsed(columns: Columns, out: bool) -> np.ndarray:
    """Return seconds since the source was put on, or, if the table is of `out`-diffusion, since it was taken off."""
    if "time" in columns:
        return columns.measure("time", "s", "time (d)")
    cell = columns.cell
    if cell.start is None:
        raise columns.error(
            "date",
            "holds dates, so the start of the run is needed. Add start = 2026-03-02 09:00:00, with your date and "
            'time, at the top of the cell file, or add a column "time (d)".',
        )
    if out and not cell.duration:
        raise columns.error("date", "holds dates, so the cell file needs the duration before the out-diffusion.")
    start = pd.Timestamp(cell.start).tz_localize(None)
    readings = [(dates - start).total_seconds().to_numpy() for dates in _dates(columns, start)]
    possible = [times for times in readings if times[0] >= 0 and (np.diff(times) > 0).all()]
    if len(possible) > 1 and not np.array_equal(*possible):
        raise columns.error("date", "could have the day or the month first. Write the dates like 2026-03-02 16:12.")
    times = (possible or readings)[0]
    columns.refuse("date", times < 0, f"is before the start of the run, {start}. Correct one of them.")
    return times - (cell.duration or 0.0 if out else 0.0)


def _dates(columns: Columns, start: pd.Timestamp) -> list[pd.DatetimeIndex]:
    """Return each way in which the dates can be read."""
    texts = columns.text("date")
    columns.refuse("date", texts == "", "is empty. Give every sample its date.")
    if columns.table.is_numeric(columns.headers["date"]):
        serial = columns.numbers("date")
        columns.refuse("date", (serial < 1e4) | (serial > 1e5), "is not a date. Write it like 2026-03-02 16:12.")
        texts = pd.to_datetime(serial, unit="D", origin=_EXCEL_ORIGIN).round("s").astype(str).to_numpy(str)
    # A workbook gives a date without a time of day as midnight.
    days_only = all(text.endswith("00:00:00") or not _HAS_CLOCK.search(text) for text in texts)
    if ("clock" in columns or not days_only) and not isinstance(columns.cell.start, datetime):
        raise columns.error(
            "date",
            "has times of day, and the cell file's start has none. Those hours would shift the time lag, and so α. "
            f"Write it like start = {start:%Y-%m-%d} 09:00:00.",
        )
    if days_only:
        clock = columns.text("clock") if "clock" in columns else np.full(len(texts), f"{start:%H:%M:%S}")
        if "clock" in columns:
            columns.refuse("clock", clock == "", "is empty. Give every sample its time of day.")
        else:
            columns.notes.append(f"the dates have no time of day, so each sample is taken at {start:%H:%M}.")
        texts = np.array([f"{re.sub('[ T]?00:00:00$', '', day)} {at}" for day, at in zip(texts, clock, strict=True)])
    orders = [False] if re.match(r"\d{4}", texts[0]) else [True] if re.match(r"\d+\.", texts[0]) else [True, False]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # pandas says so when a day above 12 decides the order
        readings = [pd.to_datetime(texts, format="mixed", dayfirst=first, errors="coerce") for first in orders]
    columns.refuse("date", np.asarray(readings[0].isna()), "is not a date. Write it like 2026-03-02 16:12.")
    return [dates.tz_localize(None) for dates in readings]
