import pytest

from nearfield import InputError
from nearfield.tables import convert, quantity, split_header


@pytest.mark.parametrize(
    ("text", "to", "expected"),
    [
        ("1.6 g/cm3", "kg m-3", 1600),
        ("1.6 g·cm⁻³", "kg/m^3", 1600),
        ("1.6 Mg/m³", "kg/m3", 1600),
        ("25 °C", "K", 298.15),
        ("25C", "K", 298.15),
        ("300 K", "ºC", 26.85),
        ("1.2×10⁻¹¹ m²/s", "cm2 s-1", 1.2e-7),
        ("3 µm", "m", 3e-6),
        ("3 μm", "um", 3),
        ("3\u00a0Mm", "m", 3e-3),
        ("2 Days", "h", 48),
        ("1 y", "d", 365.25),
        ("5 mM", "mol/L", 0.005),
        ("0.1 M", "mol m-3", 100),
        ("2 kBq/mL", "Bq/L", 2e6),
        ("45%", "", 0.45),
        ("3.3 Å", "nm", 0.33),
        ("20 mL/g", "m3/kg", 0.02),
        ("1 g/m2 d", "g/(m²·d)", 1),
        ("24 g/m²/d", "g m-2 h-1", 1),
        *((f"15.7 {unit}", "a", 15.7e6) for unit in ("Myrs", "Myear", "Ma", "My", "myr", "MYR", "million years")),
        *((f"211 {unit}", "Years", 211e3) for unit in ("ka", "kyr", "Kyrs", "ky", "kiloyears")),
        *((f"1.6 {unit}", "kg/m3", 1600) for unit in ("ton/m3", "t/m³", "Tonnes/m3", "G/CM3", "g/cc", "KG/L")),
        *((f"2 {unit}", "h", 48) for unit in ("D", "Day", "DAYS")),
        *((f"300 {unit}", "rpm", 300) for unit in ("min-1", "1/min", "RPM", "rev/min", "r/min")),
        *((f"8 {unit}", "P", 80) for unit in ("Pa s", "Pas", "Pa·s", "PA.S", "Pa-s")),
        *((f"100 {unit}", "dPa s", 1) for unit in ("cP", "CP", "mPa s", "mPas", "MPA.S", "cps")),
        *((f"5 {unit}", "mol/L", 5e-6) for unit in ("uM", "µM", "UM", "umol/l", "UMOL/L")),
        *((f"5 {unit}", "wt%", 5) for unit in ("wt.%", "% w/w", "mass %", "%", "Weight percent", "%wt")),
        *((f"5 {unit}", "g/L", 0.005) for unit in ("MG/L", "Mg/L", "mg per litre")),
        ("2 g/m2-day", "gm-2d-1", 2),
        ("2 M years", "m.y.", 2),
        ("2 MS/CM", "S/m", 0.2),
        ("5 Hz", "rpm", 300),
        ("50 g/kg", "wt%", 5),
        ("0.2 mole fraction", "mol%", 20),
        ("1e-11 M2/S", "m2/s", 1e-11),
        ("5 MM", "m", 5e-3),
        ("2 MBq", "mBq", 2e9),
        ("2 MPa", "mPa", 2e9),
        ("3 mS/cm", "S/m", 0.3),
        ("120 dpm", "Bq", 2),
        ("80 meq/100 g", "eq/kg", 0.8),
        ("10 °C/min", "K/h", 600),
    ],
)
def test_units_as_the_field_writes_them(text, to, expected):
    assert quantity(text, to) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("unit", ["1e-12 m2/s", "10⁻¹² m²/s", "×10-12 m2/s"])
def test_a_scale_may_lead_the_unit(unit):
    assert convert([2], unit, "m2/s")[0] == pytest.approx(2e-12, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [(5, "has no unit"), ("5 kg", "cannot be converted"), ("5 glorp", "not a known unit"), ("1,5 mm", "decimal point")],
)
def test_bad_quantities(text, message):
    with pytest.raises(InputError, match=message):
        quantity(text, "m")


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("T [K]", ("T", "K")),
        ("rate (g/(m2 d))", ("rate", "g/(m2 d)")),
        ("De / m2 s-1", ("De", "m2 s-1")),
        ("depth\n（µm）", ("depth", "µm")),
        ("Si / Al", ("Si / Al", None)),
    ],
)
def test_split_header(header, parts):
    assert split_header(header) == parts


@pytest.mark.parametrize(
    ("unit", "to"),
    [
        ("vol%", "wt%"),
        ("mol %", "% w/w"),
        ("at.%", "mol%"),
        ("mole fraction", "wt%"),
        ("mL/L", "g/kg"),
        ("cpm", "Bq"),
        ("rad/s", "rpm"),
        ("mM", "mm"),
        ("M", "m"),
        ("MG/M3", "kg/m3"),
    ],
)
def test_units_that_only_look_convertible(unit, to):
    with pytest.raises(InputError, match=unit):
        convert(1, unit, to)


@pytest.mark.parametrize("text", ["10^4 yr", "10⁴ yr", "1·10^4 yr", "10 000 yr"])
def test_a_large_number_as_it_is_typed(text):
    assert quantity(text, "yr") == pytest.approx(1e4)


@pytest.mark.parametrize(
    ("text", "to", "expected"),
    [
        ("1,000 years", "yr", 1000),
        ("1,000,000 a", "yr", 1e6),
        ("1,600 kg/m3", "kg/m3", 1600),
        ("1,250.5 mm", "m", 1.2505),
        ("100'000 yr", "yr", 1e5),
        ("1.000 mm", "m", 1e-3),
        ("1.000e3 yr", "yr", 1e3),
        (0, "m3/kg", 0),
        ("0.0", "s", 0),
    ],
)
def test_separators_and_zeros_that_can_mean_one_thing(text, to, expected):
    assert quantity(text, to) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "to", "message"),
    [
        ("1,250 mm", "m", '"1250 mm" or "1.25 mm"'),
        ("2,065 yr", "s", "two numbers"),
        ("10.000 a", "s", "two numbers"),
        (0, "K", "has no unit"),
    ],
)
def test_separators_and_zeros_that_can_mean_two(text, to, message):
    with pytest.raises(InputError, match=message):
        quantity(text, to)


def test_a_micro_sign_in_a_header_that_was_put_in_capitals():
    assert convert(1000, "µm".upper(), "mm") == pytest.approx(1)
