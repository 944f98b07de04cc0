"""The models of De: the general ones, and hybrids that learn what the physics model gets wrong."""

from typing import Any

from sklearn.base import clone

from nearfield.materials.clay.calibration import published_calibration
from nearfield.materials.clay.inputs import DE
from nearfield.materials.clay.space import ClaySpace, PhysicsBaseline
from nearfield.model.dataset import Dataset
from nearfield.study.candidates import general_candidates
from nearfield.tables import convert

PAPER_MODELS = ["lgbm-catb", "lgbm-xgb", "lgbm-rf", "lgbm", "catb", "xgb", "rf", "ann", "dnn", "svm"]
PAPER_BEST = "lgbm-catb"
HYBRIDS = {"hybrid": PAPER_BEST, "hybrid-gp": "gp"}
AUTO_MEMBERS = [*HYBRIDS, PAPER_BEST]


def physics_baseline(data: Dataset) -> PhysicsBaseline | None:
    """Return the physics model on this table's columns, or None if they lack what it needs or the target is not De."""
    assert isinstance(data.space, ClaySpace)
    if not data.space.has_physics or data.target.name != DE.name:
        return None
    unit_size = float(convert(1.0, data.target.unit, DE.unit))
    return PhysicsBaseline(data.space, published_calibration().parameters, unit_size)


def clay_candidates(data: Dataset, seed: int, noise: float | None = None) -> dict[str, Any]:
    """Return every model of De, unfitted."""
    candidates = general_candidates(data.space, seed, noise)
    candidates["ann"].set_params(estimator__hidden=(32,))
    candidates["dnn"].set_params(estimator__hidden=(32, 16, 8))
    if baseline := physics_baseline(data):
        candidates |= {name: clone(candidates[base]).set_params(baseline=baseline) for name, base in HYBRIDS.items()}
    return candidates
