"""What a network is told about a glass: its cation fractions, and sums that describe its structure."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nearfield.materials.glass.knowledge.components import COMPONENTS, mass_per_cation

# Each sum is over cation fractions, each times the number given.
_SUMS = {
    "silicon": {"SiO2 GeO2": 1},
    "boron": {"B2O3": 1},
    "aluminium": {"Al2O3 Ga2O3": 1},
    "alkali": {"Li2O Na2O K2O Rb2O Cs2O Tl2O Ag2O": 1},
    "other modifiers' charge": {"MgO CaO SrO BaO PbO CdO MnO FeO": 2, "Y2O3 La2O3 CeO2 Nd2O3 Sm2O3 Gd2O3": 3},
    "large alkali": {"K2O Rb2O Cs2O": 1},
    "alkaline earths": {"MgO CaO SrO BaO": 1},
    "rare earths": {"Sc2O3 Y2O3 La2O3 CeO2 Nd2O3 Sm2O3 Gd2O3 Er2O3 Yb2O3": 1},
    "tetravalent": {"ZrO2 HfO2 SnO2 ThO2 UO2": 1},
    "divalent metals": {"FeO MnO NiO CoO CuO ZnO": 1},
    "iron": {"Fe2O3 FeO": 1},
    "high valence": {"V2O5 Nb2O5 Ta2O5 MoO3 WO3": 1},
}
# Below this fraction the root turns linear. Its slope would be infinite at zero, so that a trace would move a glass.
_TRACE = 0.002


@dataclass(frozen=True)
class NetworkInputs:
    """`masses` are grams per mole of cation, and `sums` has a column for each structural sum."""

    masses: np.ndarray
    sums: np.ndarray

    @classmethod
    def standard(cls) -> Self:
        sums = np.zeros((len(COMPONENTS), len(_SUMS)))
        for column, terms in enumerate(_SUMS.values()):
            for names, factor in terms.items():
                sums[[COMPONENTS.index(name) for name in names.split()], column] = factor
        return cls(np.array([mass_per_cation(name) for name in COMPONENTS]), sums)

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        """Return the inputs, each of the order of 1, for rows of the mass of each known component."""
        moles = np.maximum(weights, 0) / self.masses
        cations = moles / moles.sum(axis=1, keepdims=True)
        sums = cations @ self.sums
        silicon, boron, aluminium, alkali, other_charge = sums.T[:5]
        formers = silicon + boron + aluminium + 0.05
        spare_charge = alkali + other_charge - aluminium
        structure = [
            np.log(cations @ self.masses / 55) * 3,
            np.tanh(spare_charge / formers) * 2,
            np.tanh(spare_charge * 20),
            np.tanh((alkali - aluminium) * 10),
            np.tanh((alkali + other_charge / 3 - aluminium) / (boron + 0.02)),
            boron / formers * 3,
            aluminium / formers * 5,
            alkali / (alkali + other_charge + 0.02) * 2,
            (cations**2).sum(axis=1) * 4,
        ]
        return np.hstack([5 * cations, 4 * _root(cations), 4 * _root(sums), np.column_stack(structure)])


def _root(fractions: np.ndarray) -> np.ndarray:
    return np.sqrt(fractions + _TRACE) - _TRACE**0.5
