"""The inputs of several models as one row, and how each of them moves."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Criterion, Specification
from nearfield.errors import InputError
from nearfield.materials.guide import Guide, Presets
from nearfield.materials.registry import find_material
from nearfield.model.model import Model
from nearfield.models.features import Feature
from nearfield.tables import Table, read_table, split_header
from nearfield.tables.headers import header_key, join_header

Row = dict[str, float | str | None]
"""Each input's value by its name. None is a gap."""

# In percent. A built-in model knows far more of each oxide than a slider should span.
WIDEST_REACH = 12.0


@dataclass(frozen=True)
class Control:
    """One input. `low` and `high` span what the models were fitted on, as far as they share it."""

    feature: Feature
    header: str
    unit: str
    low: float
    high: float

    @property
    def name(self) -> str:
        return split_header(self.header)[0] if self.unit else self.header


class RowSpace:
    """`basis` is that of the mixture, such as "wt", where the material has one."""

    def __init__(self, specification: Specification, basis: str | None = None) -> None:
        self.criteria = specification.criteria
        first = self.criteria[0].model
        self.guide: Guide = find_material(first.domain).guide()
        self.basis = (basis or _basis_of(first)) if self.guide.BASES else None
        self.controls: dict[str, Control] = {}
        for criterion in self.criteria:
            for name, control in self._controls_of(criterion).items():
                known = self.controls.get(name, control)
                low, high = np.fmax(known.low, control.low), np.fmin(known.high, control.high)
                self.controls[name] = replace(known, low=low, high=high) if low < high else known

    def _controls_of(self, criterion: Criterion) -> dict[str, Control]:
        model, controls = criterion.model, {}
        low, high = model.applicability.low, model.applicability.high
        if model.evidence is not None:
            measured = np.ma.masked_invalid(model.space.shown(model.evidence.data.X))
            low, high = measured.min(axis=0).filled(np.nan), measured.max(axis=0).filled(np.nan)
        fixed = {header_key(split_header(name)[0]) for name in criterion.conditions}
        for column, (feature, name) in enumerate(zip(model.space.features, self.names_of(model), strict=True)):
            if feature.kind == "fraction" and self.basis:
                same = _basis_of(model) == self.basis
                controls[name] = replace(
                    self._part(name), low=low[column] if same else 0, high=high[column] if same else 100
                )
            elif header_key(split_header(name)[0]) not in fixed:
                controls[name] = Control(feature, name, split_header(name)[1] or "", low[column], high[column])
        return controls

    def _part(self, name: str) -> Control:
        return Control(Feature(name, "fraction"), f"{name} ({self.basis}%)", f"{self.basis}%", 0, 100)

    def names_of(self, model: Model) -> list[str]:
        """Return the row's name for each feature. A part's is its formula, on whichever basis."""
        return [
            feature.name if feature.kind == "fraction" else join_header(feature.name, unit)
            for feature, unit in zip(model.space.features, model.space.shown_units, strict=True)
        ]

    def control(self, name: str) -> Control:
        """A pasted glass may hold a part that no model knows."""
        return self.controls.get(name) or self._part(name)

    def parts(self, row: Row) -> list[str]:
        return [name for name in row if self.control(name).feature.kind == "fraction"]

    def frame(self, rows: Sequence[Row] | pd.DataFrame) -> pd.DataFrame:
        """Return the rows under the headers that the models, and the command line, read."""
        frame = pd.DataFrame(rows)
        numbers = {name: float for name in frame if self.control(name).feature.kind != "category"}
        return frame.astype(numbers).rename(columns=lambda name: self.control(name).header)

    def table(self, rows: Sequence[Row] | pd.DataFrame) -> Table:
        frame = self.frame(rows)
        return Table(f"This {self.guide.SAMPLE}", frame, np.arange(len(frame)) + 1)

    def row_of(self, model: Model, features: np.ndarray) -> Row:
        """Return a model's features, in shown units, as a row. A built-in model's absent parts are left out."""
        row: Row = {}
        for feature, name, value in zip(model.space.features, self.names_of(model), features.tolist(), strict=True):
            if name in self.controls and (value != 0 or feature.kind != "fraction" or model.evidence is not None):
                row[name] = None if np.isnan(value) else feature.levels[int(value)] if feature.levels else value
        if self.basis:
            amounts = pd.Series({name: row[name] for name in self.parts(row)}, dtype=float)
            amounts *= 100 / amounts.sum()
            row |= amounts.to_dict()
            if _basis_of(model) != self.basis:
                row |= self.guide.mixture(read_table(amounts.to_frame().T), _basis_of(model), self.basis)[0]
        return row

    def completed(self, row: Row, parts: Collection[str] = ()) -> Row:
        """Return the row with all that the models need: a usual value of what it lacks, and none of a further part.

        `parts` are those of its inputs that belong to its mixture, and stay even if no model knows them.
        """
        row = {name: value for name, value in row.items() if name in self.controls or (self.basis and name in parts)}
        for model in sorted((x.model for x in self.criteria), key=lambda model: model.evidence is None):
            usual, has_mixture = self.row_of(model, self.guide.usual_features(model)), bool(self.parts(row))
            if has_mixture:
                needed = [] if model.evidence is None else self.parts(usual)
                usual = dict.fromkeys(needed, 0.0) | {x: usual[x] for x in usual if x not in self.parts(usual)}
            largest_first = sorted(self.parts(usual), key=lambda name: -float(usual[name] or 0))
            row |= {name: usual[name] for name in [*largest_first, *usual] if name not in row}
        return {name: row[name] for name in self.parts(row)} | row

    def reach(self, row: Row, name: str) -> tuple[float, float]:
        """Return the range that is worth moving a number over. It holds the row's own value."""
        control = self.control(name)
        value, low, high = row[name], control.low, control.high
        value = (low + high) / 2 if value is None else float(value)
        if control.feature.log and low > 0 and value > 0:
            factor = (high / low) ** self.guide.OVERREACH
            return min(low / factor, value), max(high * factor, value)
        beyond = self.guide.OVERREACH * (high - low)
        low, high = max(low - beyond, 0) if low >= 0 else low - beyond, high + beyond
        if control.feature.kind == "fraction":
            whole = sum(row[part] for part in self.parts(row))  # type: ignore[misc]
            if control.high - control.low > 2 * WIDEST_REACH * whole / 100:
                low, high = max(value - WIDEST_REACH * whole / 100, 0), value + WIDEST_REACH * whole / 100
            low, high = np.floor(low * 100 / whole) * whole / 100, min(np.ceil(high * 100 / whole) * whole / 100, whole)
        low, high = min(low, value), max(high, value)
        return float(low), float(high if high > low else low + 1)

    def moved(self, row: Row, name: str, values: Sequence[float | str | None], locked: Collection[str]) -> pd.DataFrame:
        """Return a row for each value of one input, with all that is tied to it following.

        The parts that are not `locked` rescale. A part stops where they run out.
        """
        rows = pd.DataFrame({key: [value] * len(values) for key, value in row.items()} | {name: list(values)})
        kind = self.control(name).feature.kind
        if kind == "fraction":
            others = [part for part in self.parts(row) if part != name and part not in locked]
            amounts = np.array([row[part] for part in others], dtype=float)
            if amounts.sum() <= 0:
                raise InputError(f"{name} cannot move, since nothing else is free to make up the total. Unlock a part.")
            free = amounts.sum() + float(row.get(name) or 0)
            # A trace of the others stays, so that they come back in proportion.
            own = np.clip(np.nan_to_num(np.array(values, dtype=float)), 0, free * (1 - 1e-9))
            rows[[name, *others]] = np.column_stack([own, np.outer((free - own) / amounts.sum(), amounts)])
        elif kind == "number" and None not in values:
            rows = rows.assign(**self._tied(row, name, np.array(values, dtype=float)))
        return rows

    def _tied(self, row: Row, name: str, values: np.ndarray) -> dict[str, np.ndarray]:
        model = next(x.model for x in self.criteria if name in self.names_of(x.model))
        space, names = model.space, self.names_of(model)
        if space.columns("fraction"):
            return {}
        numbers = [names[column] for column in space.columns("number") if names[column] in row]
        shown = np.array([row[x] if x in numbers else np.nan for x in names], dtype=float)
        moved = space.shown(space.move(space.from_shown(np.tile(shown, (len(values), 1))), names.index(name), values))
        same = np.isclose(moved, shown, rtol=1e-9, atol=0, equal_nan=True).all(axis=0)
        return {
            x: moved[:, column] for column, x in enumerate(names) if x != name and x in numbers and not same[column]
        }

    def with_values(self, row: Row, values: Mapping[str, float | str | None], locked: Collection[str] = ()) -> Row:
        for name, value in values.items():
            moved = self.moved(row, name, [value], locked).iloc[0]
            row = {str(x): None if pd.isna(y) else y if isinstance(y, str) else float(y) for x, y in moved.items()}
        return row

    def presets(self) -> Presets:
        """Return the names that set several inputs at once, with the values under the row's own names."""
        model = self.criteria[0].model
        names = dict(zip(model.space.names, self.names_of(model), strict=True))
        return {
            kind: {
                name: {names[x]: value for x, value in values.items() if names[x] in self.controls}
                for name, values in named.items()
            }
            for kind, named in self.guide.presets(model).items()
        }

    def preset_of(self, row: Row, kind: str) -> str | None:
        """Return the name whose values the row has, if it has any's."""
        for name, values in self.presets()[kind].items():
            known = pd.Series(values).dropna()
            if np.allclose(pd.Series(row)[known.index].astype(float), known, rtol=1e-3, atol=0):
                return name
        return None

    def with_preset(self, row: Row, kind: str, name: str) -> Row:
        named = self.presets()[kind]
        if not (found := [values for known, values in named.items() if header_key(known) == header_key(name)]):
            raise InputError(f'The model knows no {kind} "{name}". It knows {", ".join(named)}.')
        return self.with_values(row, {x: None if np.isnan(value) else value for x, value in found[0].items()})

    def with_mixture(self, row: Row, other: Row) -> Row:
        """Return the row with the other's values. A mixture is replaced whole."""
        absent = dict.fromkeys(self.parts(row) if self.parts(other) else [], 0.0)
        row = row | absent | other
        return {name: row[name] for name in self.parts(row)} | row


def _basis_of(model: Model) -> str:
    return model.space.shown_units[model.space.columns("fraction")[0]].removesuffix("%")
