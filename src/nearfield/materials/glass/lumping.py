"""Counting oxides that a model does not know as one of its lumps, such as Others."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from nearfield.materials.glass.expressions import oxide_named
from nearfield.materials.glass.oxides import Basis, component
from nearfield.materials.glass.reader import GlassReader
from nearfield.model.model import Model


@dataclass(frozen=True)
class LumpingReader(GlassReader):
    """An oxide takes another name only on the model's basis, so that its own molar mass converts it."""

    def counted_as(self, oxide: str) -> str:
        raise NotImplementedError

    def align(self, fractions: np.ndarray, oxides: list[str], basis: Basis) -> tuple[np.ndarray, np.ndarray]:
        converted = self.space.convert(fractions, oxides, basis, self.space.basis)
        return super().align(converted, [self.counted_as(oxide) for oxide in oxides], self.space.basis)


@dataclass(frozen=True, kw_only=True)
class _WithUnseen(LumpingReader):
    """Of the oxides that a fitted model never saw, `others` count as Others, and the glass is read `without` some."""

    others: Sequence[str] = ()
    without: Sequence[str] = ()

    def counted_as(self, oxide: str) -> str:
        return "Others" if oxide in self.others else oxide

    def align(self, fractions: np.ndarray, oxides: list[str], basis: Basis) -> tuple[np.ndarray, np.ndarray]:
        kept = fractions * ~np.isin(oxides, self.without)
        return super().align(np.where(kept.any(axis=1, keepdims=True), kept, fractions), oxides, basis)


def counting_as_others(model: Model, names: Sequence[str]) -> Model:
    """Return a model of glass that counts these oxides as Others, if it has that column and never saw them."""
    others = _unseen(model, [oxide_named(name) for name in ([names] if isinstance(names, str) else names)])
    if not others or _unseen(model, ["Others"]):
        return model
    return replace(model, reader=replace(_with_unseen(model), others=others))


def reading_without(model: Model, oxides: Sequence[str]) -> Model:
    """Return a model that leaves out those of the oxides that it never saw, as one of sulfate solubility does SO3."""
    if not (unseen := _unseen(model, oxides)):
        return model
    reader = _with_unseen(model)
    ignored = [header for header in reader.ignored if component(header) not in unseen]
    return replace(model, reader=replace(reader, ignored=ignored, without=[*reader.without, *unseen]))


def left_out(reader: GlassReader) -> list[str]:
    """Return the oxides that a reader takes for no part of the glass."""
    without = reader.without if isinstance(reader, _WithUnseen) else []
    return [*filter(None, map(component, reader.ignored)), *without]


def _unseen(model: Model, oxides: Sequence[str]) -> list[str]:
    """A published or built-in model says for itself what becomes of an oxide that it does not list."""
    if type(model.reader) not in (GlassReader, _WithUnseen):
        return []
    seen = [oxide for oxide, high in zip(model.space.names, model.applicability.high, strict=True) if high > 0]
    return [oxide for oxide in oxides if oxide not in seen]


def _with_unseen(model: Model) -> _WithUnseen:
    reader = model.reader
    assert isinstance(reader, GlassReader)
    return _WithUnseen(**{field.name: getattr(reader, field.name) for field in fields(reader)})
