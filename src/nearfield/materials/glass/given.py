"""The glasses that a question is about: a table of them, or one that is typed out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Specification
from nearfield.errors import InputError
from nearfield.materials.glass.composition import read_composition
from nearfield.materials.glass.expressions import oxide_named
from nearfield.materials.glass.oxides import Basis, is_total, mentions_component
from nearfield.notices import note
from nearfield.options import About, TableSource, split_names
from nearfield.tables import read_table, split_header
from nearfield.tables.headers import header_key

GlassesArgument = Annotated[
    TableSource | Mapping[str, float],
    About('A table of glasses, or one typed as "SiO2=60,B2O3=20,Na2O=20".', "GLASSES", "table", argument=True),
]


@dataclass(frozen=True, eq=False)
class GivenGlasses:
    """`percent` has a column per oxide, on `basis`, and rows that sum to 100. Models read the `conditions` too."""

    names: list[str]
    percent: pd.DataFrame
    basis: Basis
    conditions: pd.DataFrame

    @classmethod
    def read(
        cls,
        source: TableSource | Mapping[str, float],
        basis: Basis | None,
        sheet: str | None,
        column_set: str | None,
        knows: Callable[[str], bool] = mentions_component,
    ) -> Self:
        if isinstance(source, str) and "=" in source and not Path(source[:255]).exists():
            source = pairs(source, "SiO2=60,B2O3=20,Na2O=20")
        if isinstance(source, Mapping):
            source = pd.DataFrame([source])
        table = read_table(source, sheet=sheet, known=knows, every_row=True, column_set=column_set)
        glasses = read_composition(table, basis)
        for row, reason in glasses.no_glass.items():
            raise table.error(f"{reason}. Remove the row.", row=row)
        rest = [column for column in table.columns if column not in glasses.used and not is_total(column)]
        conditions = [column for column in rest if knows(column) and not mentions_component(column)]
        labels = [column for column in rest if column not in conditions and not table.is_numeric(column)][:1]
        labels = [column for column in rest[:1] if column == table.columns[0] and column not in conditions] or labels
        if unused := [column for column in rest if column not in conditions + labels and column != "basis"]:
            note(f"{table.name}: not used: {', '.join(unused)}.", file=table.name)
        texts = table.text(labels[0]).tolist() if labels else [""] * len(table)
        names = [
            text or (f"row {row}" if len(table) > 1 else "the glass")
            for text, row in zip(texts, table.rows, strict=True)
        ]
        for row, text in glasses.notes[:20]:
            note(f"{names[row]}: {text}.", file=table.name, row=int(table.rows[row]))
        percent = pd.DataFrame(100 * glasses.fractions, columns=glasses.oxides)
        return cls(names, percent, glasses.basis, table.cells[conditions].reset_index(drop=True))

    def check_conditions(self, specification: Specification) -> None:
        for criterion in specification.criteria:
            wanted = [feature.name for feature in criterion.model.space.features if feature.kind != "fraction"]
            if len(criterion.conditions) + self.conditions.shape[1] < len(wanted):
                raise InputError(
                    f"The model of {criterion.name} also needs {', '.join(wanted)}. "
                    f'Give a column, or a value as in `conditions="{split_header(wanted[0])[0]}=..."`.'
                )

    def header(self, oxide: str) -> str:
        return f"{oxide} ({self.basis}%)"

    def frame(self, percent: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the glasses, or other compositions under their conditions, as a table that models read."""
        return (self.percent if percent is None else percent).rename(columns=self.header).join(self.conditions)

    def position(self, name: str, option: str) -> int:
        found = [row for row, own in enumerate(self.names) if header_key(own) == header_key(name)]
        if len(found) != 1:
            raise InputError(
                f'`{option}`: {len(found)} glasses are called "{name}". Choose from: {", ".join(self.names[:40])}.'
            )
        return found[0]

    def changed(self, swap: Mapping[str, float]) -> pd.DataFrame:
        """Return the compositions with so many points added. The other oxides rescale, unless the changes cancel."""
        points = pd.Series(list(swap.values()), [oxide_named(name) for name in swap], dtype=float)
        if points.index.has_duplicates or not np.isfinite(points).all():
            raise InputError("`swap`: give each oxide once, with a number.")
        percent = self.percent.reindex(columns=self.percent.columns.union(points.index, sort=False), fill_value=0.0)
        others = percent.columns.difference(points.index)
        rest = percent[others].sum(axis=1)
        percent[points.index] += points
        percent[others] = percent[others].mul((1 - points.sum() / rest).where(rest > 0, 0), axis=0)
        if (short := (percent < -1e-9).any(axis=1) | ((percent.sum(axis=1) - 100).abs() > 1e-6)).any():
            row = int(short.argmax())
            lacking = percent.iloc[row].idxmin() if percent.iloc[row].min() < 0 else "other oxides"
            raise InputError(f"`swap`: {self.names[row]} has too little {lacking} for this change.")
        return percent.clip(lower=0)


def pairs(text: str, example: str) -> dict[str, str]:
    """Return the names and values of a list such as "Na2O=-1,Li2O=+1"."""
    found = [pair.partition("=") for pair in split_names(text.replace("−", "-"))]
    values = {name.strip(): value.strip() for name, _, value in found}
    if len(values) < len(found) or not all(values.values()):
        raise InputError(f'"{text}": write it like "{example}", with each name once and decimal points.')
    return values
