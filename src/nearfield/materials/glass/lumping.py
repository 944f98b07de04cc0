"""Counting oxides that a model does not know as one of its lumps, such as Others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nearfield.materials.glass.composition import convert_basis
from nearfield.materials.glass.expressions import oxide_named
from nearfield.materials.glass.oxides import Basis
from nearfield.materials.glass.reader import GlassReader
from nearfield.model.model import Model


@dataclass(frozen=True)
class LumpingReader(GlassReader):
    """An oxide takes another name only on the model's basis, so that its own molar mass converts it."""

    def counted_as(self, oxide: str) -> str:
        raise NotImplementedError

    def align(self, fractions: np.ndarray, oxides: list[str], basis: Basis) -> tuple[np.ndarray, np.ndarray]:
        converted = convert_basis(fractions, oxides, basis, self.space.basis)
        return super().align(converted, [self.counted_as(oxide) for oxide in oxides], self.space.basis)


@dataclass(frozen=True)
class _WithOthers(LumpingReader):
    others: list[str]

    def counted_as(self, oxide: str) -> str:
        return "Others" if oxide in self.others else oxide


def counting_as_others(model: Model, names: Sequence[str]) -> Model:
    """Return a model of glass that counts these oxides as Others, if it has that column and never saw them."""
    reader = model.reader
    assert isinstance(reader, GlassReader)
    seen = [oxide for oxide, high in zip(reader.space.oxides, model.applicability.high, strict=False) if high > 0]
    others = [oxide for oxide in map(oxide_named, [names] if isinstance(names, str) else names) if oxide not in seen]
    if model.evidence is None or "Others" not in seen or not others:
        return model
    return replace(model, reader=_WithOthers(reader.space, reader.ignored, others))
