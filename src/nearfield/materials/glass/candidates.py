"""The models of glass: the general ones, some told about the glass's structure, and one that starts from knowledge."""

import re
from typing import Any

import numpy as np

from nearfield.materials.glass.descriptors import StructuralDescriptors
from nearfield.materials.glass.knowledge.properties import BUILT_IN_NAMES, PREFIX
from nearfield.materials.glass.oxides import component
from nearfield.materials.glass.reader import GlassReader, GlassSpace
from nearfield.model.dataset import Dataset
from nearfield.model.model import Model
from nearfield.models.start import Knowledge
from nearfield.notices import note
from nearfield.study.candidates import general_candidates
from nearfield.study.model_knowledge import ModelKnowledge

_ELECTRICAL = re.compile(r"conduct|resistiv|σ|Ω|ohm|\b(ec|cond|sigma)\b|S/c?m", re.IGNORECASE)
_WITH_DESCRIPTORS = ["gp", "robust-trees", "svm"]


def glass_candidates(space: GlassSpace, seed: int, noise: float | None = None) -> dict[str, Any]:
    """Return every model of glass that starts from nothing, unfitted."""
    candidates = general_candidates(space, seed, noise)
    for name in _WITH_DESCRIPTORS:
        candidates[name].set_params(descriptors=StructuralDescriptors(space.oxides, space.basis))
    return candidates


def glass_knowledge(data: Dataset, model: Model | None) -> tuple[str, Knowledge]:
    """Return the name of a study's starting candidate, and what `model` knows, or else the built-in networks."""
    from nearfield.materials.glass.knowledge.start import NetworkKnowledge

    assert isinstance(data.space, GlassSpace)
    if model is None or model.name in BUILT_IN_NAMES:
        only = None if model is None else model.name.removeprefix(PREFIX)
        electrical = only == "conductivity" or _ELECTRICAL.search(data.target.title) is not None
        return "sciglass", NetworkKnowledge.of(data.space, data.X, only, electrical)
    fold = _fold(data.space, model.reader) if isinstance(model.reader, GlassReader) else None
    return "updated", ModelKnowledge.of(model, data, fold)


def _fold(space: GlassSpace, reader: GlassReader) -> np.ndarray:
    """Return how much of each of another model's oxides (columns) each of the study's counts as."""
    oxides, basis = space.oxides, reader.space.basis
    fold, objections = reader.align(np.eye(len(oxides)), oxides, basis)
    unknown = (objections != "") & ("Others" not in reader.space.oxides)
    if unknown.any():
        names = ", ".join(np.array(oxides)[unknown])
        note(f"The model in `start_from` never saw {names}. Their effect is learnt from this table alone.")
    fold[unknown | np.isin(oxides, [component(header) or "" for header in reader.ignored])] = 0
    return fold * space.convert(np.ones(len(oxides)), oxides, space.basis, basis)[:, None]
