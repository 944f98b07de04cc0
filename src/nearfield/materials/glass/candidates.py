"""The models of glass: the general ones, some of them told about the glass's structure."""

from typing import Any

from nearfield.materials.glass.descriptors import StructuralDescriptors
from nearfield.materials.glass.reader import GlassSpace
from nearfield.study.candidates import general_candidates

# On unseen sources, adding the network or the local regression costs time and lowers no error.
AUTO_MEMBERS = ["gp", "robust-trees", "svm", "pqm"]
_WITH_DESCRIPTORS = ["gp", "robust-trees", "svm"]


def glass_candidates(space: GlassSpace, seed: int, noise: float | None = None) -> dict[str, Any]:
    """Return every model of glass, unfitted."""
    candidates = general_candidates(space, seed, noise)
    for name in _WITH_DESCRIPTORS:
        candidates[name].set_params(descriptors=StructuralDescriptors(space.oxides, space.basis))
    return candidates
