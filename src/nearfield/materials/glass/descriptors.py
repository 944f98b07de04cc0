"""What glass science says matters in a composition, as extra columns for the models."""

from dataclasses import dataclass, field

import numpy as np

from nearfield.materials.glass.oxides import Basis, molar_mass

_RARE_EARTHS = "Sc Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu RE Ln Ac Pu Am Cm"
# Oxides that play like parts. Through their sum, a rarely used oxide borrows what is known of its family.
FAMILIES = {
    "alkalis": "Li2O Na2O K2O Rb2O Cs2O",
    "alkaline earths": "MgO CaO SrO BaO RaO",
    "other divalent": "BeO MnO FeO CoO NiO CuO ZnO CdO PbO SnO",
    "rare earths": " ".join(f"{element}2O3" for element in _RARE_EARTHS.split()) + " CeO2 PrO2 Pr6O11 Tb4O7",
    "tetravalent": "TiO2 ZrO2 HfO2 SnO2 ThO2 UO2 NpO2 PuO2",
    "oxyanions": "P2O5 V2O5 As2O5 MoO3 WO3 CrO3 SO3 SO4 PO4",
    "halogens": "F Cl Br I",
}


@dataclass(frozen=True)
class StructuralDescriptors:
    """Columns derived from a matrix that starts with the fractions of `oxides`, on the given `basis`.

    In order: the square root of each mole fraction, since the first per cent of an oxide does more than the tenth;
    the sum of each of `families`; and a balance of charge, in moles of oxide per mole of glass: all modifiers, the
    alkali left by aluminium, the alkali taken by four-fold boron, and the modifiers left to break the network.
    """

    oxides: list[str]
    basis: Basis
    molar_masses: dict[str, float] = field(default_factory=dict)
    families: dict[str, str] = field(default_factory=FAMILIES.copy)
    # Added under the square root, which would otherwise rise from zero with an infinite slope.
    trace: float = 0.001
    # Alkali turns boron four-fold up to a share of 1/2 + SiO2 / (16 B2O3), as in the Dell-Bray model.
    four_fold_per_boron: float = 1 / 2
    four_fold_per_silica: float = 1 / 16

    def __post_init__(self) -> None:
        self.molar_masses.update({oxide: molar_mass(oxide) for oxide in self.oxides if oxide not in self.molar_masses})

    def __call__(self, X: np.ndarray) -> np.ndarray:
        moles = np.maximum(X[:, : len(self.oxides)], 0.0)
        if self.basis == "wt":
            moles /= [self.molar_masses[oxide] for oxide in self.oxides]
        moles /= moles.sum(axis=1, keepdims=True)

        def total(names: str) -> np.ndarray:
            return moles @ np.isin(self.oxides, names.split())

        sums = {family: total(names) for family, names in self.families.items()}
        boron, spare_alkali = total("B2O3"), sums["alkalis"] - total("Al2O3")
        most_four_fold = self.four_fold_per_boron * boron + self.four_fold_per_silica * total("SiO2")
        four_fold = np.clip(spare_alkali, 0, np.minimum(most_four_fold, boron))
        modifiers = sums["alkalis"] + sums["alkaline earths"] + sums["other divalent"]
        non_bridging = np.maximum(spare_alkali + sums["alkaline earths"] - four_fold, 0)
        roots = np.sqrt(moles + self.trace)
        return np.column_stack([roots, *sums.values(), modifiers, spare_alkali, four_fold, non_bridging])
