"""The one kind of result: sentences, values, tables and notices."""

import json
import math
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from nearfield.notices import Notice, current_notices

MOST_ROWS_SHOWN = 60


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What a command returns. A subclass is a frozen dataclass with `repr=False`, and overrides the properties."""

    notices: list[Notice] = field(default_factory=current_notices, kw_only=True)

    @property
    def summary(self) -> list[str]:
        """The answer, in a few plain sentences."""
        return []

    @property
    def values(self) -> dict[str, Any]:
        """The single numbers and texts of the answer, by name."""
        return {}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables of the answer, by name."""
        return {}

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        """The tables that a reader sees under the summary."""
        return list(self.tables.values())[:1]

    @property
    def piped_table(self) -> pd.DataFrame | None:
        """The table that is the answer itself, if one is: the command line prints it alone, for other programs."""
        return None

    def to_json(self) -> str:
        """Return the values, with `summary`, `notices` and `tables` beside them. What is not finite is null."""
        content = {
            "summary": self.summary,
            "notices": [notice._asdict() for notice in self.notices],
            "tables": {name: table.to_dict("records") for name, table in self.tables.items()},
        }
        return json.dumps(_plain(self.values | content), indent=2, allow_nan=False, default=str)

    def __str__(self) -> str:
        tables = [table.to_string(**_LOOK) for table in self.shown_tables]
        return "\n\n".join(["\n".join(self.summary), *tables]).strip()

    def __repr__(self) -> str:
        return "\n".join([str(self), *self._warning_lines])

    def _repr_html_(self) -> str:
        paragraphs = [f"<p>{escape(text)}</p>" for text in [*self.summary, *self._warning_lines]]
        return "".join([*paragraphs, *(table.to_html(**_LOOK) for table in self.shown_tables)])

    @property
    def _warning_lines(self) -> list[str]:
        return [f"Warning: {notice.text}" for notice in self.notices if notice.kind == "warning"]


_LOOK: dict[str, Any] = {"index": False, "na_rep": "", "float_format": "{:.4g}".format, "max_rows": MOST_ROWS_SHOWN}


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value
