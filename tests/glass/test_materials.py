import pytest

from nearfield import InputError
from nearfield.materials.glass.formulation.ingredients import names_an_amount, read_wastes
from nearfield.tables import read_table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Tank contents, mol/L\n\nbatch,Na,Al,K\nA,5,0.4,0.1\n", "not masses"),
        ("analyte,tank A (M)\nNa,5\nAl,0.4\nK,0.1\n", "not masses"),
        ("batch,Na,Al,CS\nA,5,0.4,0.1\n", "Write the element as Cs"),
    ],
)
def test_moles_and_capitals_are_not_taken_for_masses_and_compounds(tmp_path, text, message):
    (tmp_path / "w.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_wastes(read_table(tmp_path / "w.csv", known=names_an_amount))
