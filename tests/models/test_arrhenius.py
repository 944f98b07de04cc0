import numpy as np
import pytest

from nearfield.models.arrhenius import absolute_zero
from nearfield.models.features import Feature

CELSIUS, KELVIN = np.array([25.0, np.nan, 90.0]), np.array([298.0, 363.0])


@pytest.mark.parametrize(
    "name",
    ["T_C", "T (°C)", "T/°C", "T", "Temp.", "TEMP", "temperature", "Temperature [deg C]", "static_test_T_C", "TempC",
     "Temperature (℃)", "bath (ºC)", "T°C", "temp_degC", "Test temperature, C", "T (oC)", "oven (Celsius)"],
)  # fmt: skip
def test_a_temperature_in_celsius_is_recognised(name):
    assert absolute_zero(Feature(name), CELSIUS) == -273.15


@pytest.mark.parametrize("name", ["T (K)", "T_K", "Temperature", "bath [kelvin]"])
def test_a_temperature_in_kelvin_is_recognised(name):
    assert absolute_zero(Feature(name), KELVIN) == 0


def test_a_stated_unit_decides_the_scale():
    assert absolute_zero(Feature("T (°C)"), KELVIN) == -273.15
    assert absolute_zero(Feature("T (°F)"), CELSIUS) == -459.67
    assert absolute_zero(Feature("temperature", unit="°C"), KELVIN) == -273.15


@pytest.mark.parametrize(
    "name",
    ["pH_at_T", "pH(T)", "pH_T", "pH (25 °C)", "pH at 90 °C", "t", "T (d)", "K", "C", "total_K", "charge (C)", "ΔT (K)",
     "cooling (K/min)", "temperature rise (°C)", "1000/T", "1/T (1/K)", "attempt", "Ca_F", "log T", "Kd 25°C"],
)  # fmt: skip
def test_other_columns_are_left_alone(name):
    assert np.isnan(absolute_zero(Feature(name), KELVIN))


def test_a_few_kelvin_are_a_difference():
    assert np.isnan(absolute_zero(Feature("undercooling (K)"), CELSIUS))
