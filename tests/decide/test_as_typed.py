"""A file of limits, in the spellings that people type."""

import pandas as pd
import pytest

import nearfield

GLASS = pd.DataFrame({"SiO2": [52.0], "B2O3": [12.0], "Na2O": [20.0], "K2O": [3.0], "Al2O3": [13.0]})
VISCOSITY = {"model": "sciglass:viscosity", "max": "500 P", "conditions": {"temperature": 1150}}


def judged(limit=VISCOSITY, table=GLASS, **keys):
    return nearfield.qualify({"limits": [limit], **keys}, table, basis="wt")


@pytest.mark.parametrize(
    ("conditions", "name"),
    [
        ({"T": 1150}, "1150 °C"),
        ({"t": "1150"}, "1150 °C"),
        ({"Temp.": "1150 C"}, "1150 C"),
        ({"T (K)": 1423.15}, "1423.15 K"),
    ],
)
def test_a_temperature_goes_by_any_of_its_names(conditions, name):
    expected = nearfield.predict("sciglass:viscosity", GLASS.assign(temperature=1150), basis="wt")["predicted"][0]
    table = judged(VISCOSITY | {"conditions": conditions}, GLASS.assign(temperature=900)).table
    assert table[f"viscosity at {name} predicted"][0] == pytest.approx(expected)


def test_two_temperatures_stop():
    with pytest.raises(nearfield.InputError, match="twice"):
        judged(VISCOSITY | {"conditions": {"T": 1150, "temperature": 1100}})


def test_a_confidence_may_be_in_percent():
    assert "at 95% confidence" in judged(confidence="95%", retention={"SO3": "85 %"}, basis="wt.%").summary[1]
    with pytest.raises(nearfield.InputError, match=r"For 90%, give 0\.9"):
        judged(confidence=95)


@pytest.mark.parametrize(("most", "verdict"), [(21.97, "fail"), (21.99, "pass")])
def test_a_factor_may_follow_its_oxide(most, verdict):
    assert judged(bounds={"Na2O + K2O*0.66": {"max": most}}).table["bounds verdict"][0] == verdict


def test_a_batch_that_misses_names_the_oxide_that_lacks_a_source():
    materials = {"additives": {"soda": "Na2CO3", "albite": "NaAlSi3O8"}}
    with pytest.raises(nearfield.InputError, match=r"Al2O3, for a target of 30"):
        nearfield.batch_sheet("SiO2=50,Al2O3=30,Na2O=20", materials, basis="wt")


@pytest.mark.parametrize(
    ("square", "product"),
    [("(B2O3)²", "B2O3 x SiO2"), ("(B2O3)^2", "B2O3:SiO2"), ("(B2O3)2", "B2O3 × SiO2"), ("B2O3²", "B₂O₃·SiO₂")],
)
def test_terms_are_read_as_reports_print_them(tmp_path, square, product):
    table = f"Model Term,Coefficient Estimate\nA,-2\nT₀,150\nSiO2,4000\nOthers,0\n{square},10000\n{product},-1000\n"
    (tmp_path / "c.csv").write_text(table, encoding="utf-8")
    description = {
        "target": "viscosity",
        "unit": "Pa s",
        "transform": "Log10",
        "amounts": "mass fraction",
        "coefficients": str(tmp_path / "c.csv"),
        "temperature": {"form": "VFT", "unit": "°C", "at": "1150 C"},
        "ranges": {"SiO2": [0.4, 0.6], "B2O3": [0, 0.2], "Others": [0, 0.5]},
    }
    predicted = nearfield.predict(nearfield.import_model(description), GLASS, basis="wt")["predicted"][0]
    assert predicted == pytest.approx(10 ** (-2 + (4000 * 0.52 + 10000 * 0.12**2 - 1000 * 0.12 * 0.52) / 1000))
