"""Reading back a table that a command wrote."""

from pathlib import Path

import pandas as pd

from nearfield.errors import InputError
from nearfield.tables.limits import MAX_TEXT_BYTES, check_file
from nearfield.tables.writing import AS_TYPED, unguard


def read_output_table(path: Path, most_rows: int | None = None) -> pd.DataFrame:
    """Return every row as it was written. Names such as "007" stay text, and no row is taken for a summary."""
    check_file(path, MAX_TEXT_BYTES)
    try:
        texts = pd.read_csv(path, dtype=str, keep_default_na=False, nrows=most_rows)
    except ValueError:
        raise InputError(f"{path.name}: is not a table as nearfield writes them. Download it as it is.") from None
    frame = pd.DataFrame({unguard(str(name)): _typed(column) for name, column in texts.items()})
    frame.attrs[AS_TYPED] = list(frame.columns)
    return frame


def _typed(texts: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(texts, errors="coerce")
    if (numbers.notna() | (texts == "")).all() and not texts.str.match(r"0\d").any():
        return numbers
    return texts.map(unguard)
