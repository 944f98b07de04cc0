import numpy as np
import pytest

from nearfield.materials.glass.descriptors import FAMILIES, StructuralDescriptors

NAMES = [*FAMILIES, "modifiers", "spare alkali", "four-fold", "non-bridging"]


def describe(basis="mol", **fractions):
    columns = StructuralDescriptors(list(fractions), basis)(np.array([[*fractions.values(), 363.15]]))[0]
    return dict(zip([*fractions, *NAMES], columns, strict=True))


def test_albite_has_no_alkali_to_spare():
    albite = describe("wt", Na2O=0.1182, Al2O3=0.1944, SiO2=0.6874)
    assert albite["alkalis"] == pytest.approx(1 / 8, abs=1e-3)
    assert [albite[name] for name in NAMES[-3:]] == pytest.approx([0, 0, 0], abs=1e-3)


@pytest.mark.parametrize(("soda", "four_fold"), [(0.05, 0.05), (0.32, 0.2 * (0.5 + 2.4 / 16))])
def test_alkali_turns_boron_four_fold_up_to_a_limit_and_then_breaks_the_network(soda, four_fold):
    glass = describe(Na2O=soda, B2O3=0.2, SiO2=0.8 - soda)
    assert (glass["four-fold"], glass["non-bridging"]) == pytest.approx((four_fold, soda - four_fold))


def test_a_waste_glass_with_rare_components_and_no_boron():
    glass = describe(SiO2=0.8, UO3=0.02, Bi2O3=0.02, Cl=0.01, F=0.02, Gd2O3=0.03, RE2O3=0.01, ThO2=0.04, Others=0.05)
    assert (glass["halogens"], glass["rare earths"], glass["tetravalent"]) == pytest.approx((0.03, 0.04, 0.04))
    assert glass["SiO2"] == pytest.approx(0.8**0.5, abs=1e-3)
    assert glass["four-fold"] == 0
