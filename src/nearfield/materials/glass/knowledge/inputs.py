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
_CONSTANTS = {
    # Below this fraction a root turns linear. Its slope would be infinite at zero, so that a trace would move a glass.
    "trace": 0.002,
    "usual mass": 55.0,
    # These keep ratios finite.
    "least formers": 0.05,
    "least amount": 0.02,
    # How sharply a glass changes where its aluminium uses up all modifiers, or all alkali.
    "charge sharpness": 20.0,
    "alkali sharpness": 10.0,
    "other modifiers' share in boron": 1 / 3,
}
# They bring the fractions, the roots and each structural term to the order of 1.
_FRACTION_GAIN, _ROOT_GAIN, _STRUCTURE_GAINS = 5, 4, [3, 2, 1, 1, 1, 3, 5, 2, 4]


@dataclass(frozen=True, eq=False)
class NetworkInputs:
    """`masses` are grams per mole of cation, `sums` has a column for each structural sum, and `gains` scale inputs."""

    masses: np.ndarray
    sums: np.ndarray
    gains: np.ndarray
    constants: dict[str, float]

    @classmethod
    def standard(cls) -> Self:
        sums = np.zeros((len(COMPONENTS), len(_SUMS)))
        for column, terms in enumerate(_SUMS.values()):
            for names, factor in terms.items():
                sums[[COMPONENTS.index(name) for name in names.split()], column] = factor
        gains = [_FRACTION_GAIN] * len(COMPONENTS) + [_ROOT_GAIN] * (len(COMPONENTS) + len(_SUMS)) + _STRUCTURE_GAINS
        return cls(np.array([mass_per_cation(name) for name in COMPONENTS]), sums, np.array(gains), _CONSTANTS)

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        """Return the inputs for rows of the mass of each known component."""
        constant, moles = self.constants, np.maximum(weights, 0) / self.masses
        cations = moles / moles.sum(axis=1, keepdims=True)
        sums = cations @ self.sums
        roots = np.sqrt(np.hstack([cations, sums]) + constant["trace"]) - constant["trace"] ** 0.5
        silicon, boron, aluminium, alkali, other_charge = sums.T[:5]
        formers = silicon + boron + aluminium + constant["least formers"]
        spare_charge = alkali + other_charge - aluminium
        charge_for_boron = alkali + other_charge * constant["other modifiers' share in boron"] - aluminium
        structure = [
            np.log(cations @ self.masses / constant["usual mass"]),
            np.tanh(spare_charge / formers),
            np.tanh(spare_charge * constant["charge sharpness"]),
            np.tanh((alkali - aluminium) * constant["alkali sharpness"]),
            np.tanh(charge_for_boron / (boron + constant["least amount"])),
            boron / formers,
            aluminium / formers,
            alkali / (alkali + other_charge + constant["least amount"]),
            (cations**2).sum(axis=1),
        ]
        return self.gains * np.column_stack([cations, roots, *structure])
