"""The quantities of a diffusion table: their names, their units, and the values that they can take."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from nearfield.errors import InputError
from nearfield.tables import convert, quantity
from nearfield.tables.headers import header_key, split_header
from nearfield.transport.amounts import per_volume


@dataclass(frozen=True)
class Input:
    """A value from `low` to `high` in `unit` is possible. `spellings` are split at spaces.

    `other_units` gives the size, in `unit`, of each unit that an impossible value is likely to be in.
    """

    name: str
    unit: str
    low: float
    high: float
    spellings: str
    other_units: dict[str, float] = field(default_factory=dict)
    log: bool = False

    def impossible(self, values: np.ndarray | float) -> np.ndarray:
        return np.less(values, self.low) | np.greater(values, self.high)

    def fault(self, value: float) -> str:
        """Return why a value in `unit` is impossible."""
        return f"{self.name} cannot be {value:g} {self.unit}".strip() + f": it lies from {self.low:g} to {self.high:g}."

    def likely_unit(self, value: float) -> str | None:
        """Return the first unit in which the number would be possible."""
        if self.unit == "°C":
            return next((unit for unit, zero in [("°C", 0), ("K", 273.15)] if not self.impossible(value - zero)), None)
        sizes = {self.unit or "fraction": 1.0} | self.other_units
        return next((unit for unit, size in sizes.items() if not self.impossible(value * size)), None)


_DENSITY = {"g/cm³": 1000.0}
_DIFFUSIVITY = {"cm²/s": 1e-4, "1e-9 m²/s": 1e-9}
_PERCENT = {"%": 0.01}
_INPUTS = [
    Input("ionic strength", "mol/L", 0, 7, "I IS I.S ionic_str salinity", {"mmol/L": 1e-3}, log=True),
    Input("temperature", "°C", 0, 150, "T temp"),
    Input("pH", "", 0, 14.5, "pH_value porewater_pH"),
    Input(
        "montmorillonite", "", 0, 1,
        "m montmorillonite_content montmorillonite_fraction smectite smectite_content smectite_fraction mnt", _PERCENT,
    ),
    Input("external surface area", "m²/g", 0.5, 900, "Aext external_area surface_area BET_area", {"m²/kg": 1e-3}),
    Input(
        "dry density", "kg/m³", 100, 2400,
        "ρd ρdry ρbd rho_d rho_dry density compacted_dry_density bulk_dry_density dry_bulk_density", _DENSITY,
    ),
    Input("grain density", "kg/m³", 2000, 3300, "ρs rho_s particle_density solid_density", _DENSITY),
    Input("porosity", "", 0.02, 0.98, "ε φ εtot εt eps epsilon eps_tot epsilon_tot total_porosity", _PERCENT),
    Input("stacking number", "", 1, 1000, "nc montmorillonite_stacking_number"),
    Input(
        "Dw", "m²/s", 1e-11, 2e-8,
        "D0 ion_diffusion_coefficient_in_water diffusion_coefficient_in_water free_water_diffusion_coefficient",
        _DIFFUSIVITY, log=True,
    ),
    Input("molecular weight", "g/mol", 1, 1e5, "MW molar_mass", {"kg/mol": 1000.0}),
    Input(
        "molar conductivity", "S m²/mol", 0, 0.1,
        "λ lambda ion_molar_conductivity ionic_molar_conductivity limiting_conductivity", {"S cm²/mol": 1e-4},
    ),
    Input("ionic radius", "m", 2e-11, 1e-8, "r radius ion_radius", {"Å": 1e-10, "nm": 1e-9, "pm": 1e-12}, log=True),
    Input("charge", "", -6, 6, "z Z ionic_charge ion_charge valence"),
    Input("Kd", "m³/kg", 0, 1000, "distribution_coefficient", {"mL/g": 1e-3}, log=True),
    Input("alpha", "", 0, 2e6, "α rock_capacity_factor capacity_factor", log=True),
]  # fmt: skip
PAPER_INPUTS = {entry.name: entry for entry in _INPUTS}
EXCHANGEABLE_CHARGE = Input("exchangeable charge", "", 1, 2, "exchangeable_cation_charge")
# The physics model's own view of a cation and of a clay. A name gives each.
HYDROLYSIS = Input("hydrolysis pK", "", -2, 16, "")
EXPOSURE = Input("anion exposure", "", 0.01, 10, "")
BEYOND_PAPER = [EXCHANGEABLE_CHARGE.name, HYDROLYSIS.name, EXPOSURE.name]
INPUTS = PAPER_INPUTS | {entry.name: entry for entry in (EXCHANGEABLE_CHARGE, HYDROLYSIS, EXPOSURE)}
DE = Input("De", "m²/s", 1e-17, 1e-7, "Deff effective_diffusion_coefficient effective_diffusivity", {"cm²/s": 1e-4})
DA = Input("Da", "m²/s", 1e-20, 1e-7, "Dapp apparent_diffusion_coefficient apparent_diffusivity", {"cm²/s": 1e-4})
KD = INPUTS["Kd"]
TARGETS = {entry.name: entry for entry in (DE, DA, KD)}
SAND = Input(
    "sand", "", 0, 0.99,
    " ".join(
        f"{kind}sand{measure}"
        for kind in ("", "silica_", "quartz_")
        for measure in ("", "_fraction", "_content", "_ratio", "_mixing_ratio", "_mix_ratio", "_mass_fraction")
    ),
    _PERCENT,
)  # fmt: skip
QUANTITIES = INPUTS | TARGETS | {SAND.name: SAND}

# These come from the same experiment as De, so a new case lacks them.
SORPTION = ["Kd", "alpha"]
# The columns of names, and the inputs that a name fills in.
FILLED_BY = {
    "species": ["Dw", "molecular weight", "molar conductivity", "ionic radius", "charge", HYDROLYSIS.name],
    "clay": [
        "montmorillonite",
        "external surface area",
        "grain density",
        "stacking number",
        "exchangeable charge",
        EXPOSURE.name,
    ],
    "exchangeable cation": ["exchangeable charge"],
}
_NAME_SPELLINGS = {
    "species": "tracer radiotracer isotope ion nuclide radionuclide element diffusant solute diffusing_species",
    "clay": "bentonite clay_name clay_type bentonite_type solid solid_phase material",
    "exchangeable cation": "interlayer_cation exchange_cation",
}
_LONGEST_HEADER = 60
_DEGREES = re.compile(r"(°|deg ?)?[ck]|℃", re.IGNORECASE)
_LOGARITHM = re.compile(r"(log10|log₁₀|log|lg|ln)[ _]*(?:\((.+?)\)|(?=[^(]))(.*)", re.IGNORECASE)
# Authors write both De × 10¹¹ and De × 10⁻¹¹ over values in 1e-11 m²/s.
_POWER = r"(?:10\^?|1[eE])[+−–-]?(?P<power>\d\d?)"
_SCALED = [re.compile(rf"(?P<name>.+?) ?[×x*·] ?{_POWER}"), re.compile(rf"{_POWER} ?[×x*·]? ?(?P<name>D.*)")]


def in_usual_unit(given: float | str, unit: str, name: str) -> float:
    """Return an argument in `unit`, which a plain number is in already. An error starts with its `name`."""
    with suppress(ValueError):
        return float(given)
    try:
        return quantity(per_volume(str(given)) if unit == "mol/L" else given, unit)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


@dataclass(frozen=True)
class InputHeader:
    """What a header says: the quantity, if it is a known one; its unit; and the base of its logarithm, if any."""

    name: str | None
    unit: str | None
    base: float | None


@lru_cache(4096)
def read_header(text: str) -> InputHeader:
    """Return what a header says.

    >>> read_header("ρd (g/cm3)"), read_header("log10(De)").name
    (InputHeader(name='dry density', unit='g/cm3', base=None), 'De')
    """
    text, base = text.strip().replace("（", "(").replace("）", ")"), None
    if logarithm := _LOGARITHM.fullmatch(text):
        base = np.e if logarithm[1].lower() == "ln" else 10.0
        text = (logarithm[2] or "") + logarithm[3]
    bare, unit = split_header(text)
    bare = unicodedata.normalize("NFKC", bare).rstrip(".")
    for pattern in _SCALED:
        if (scaled := pattern.fullmatch(bare)) and _name(scaled["name"]) in (DE.name, DA.name, "Dw"):
            bare, unit = scaled["name"], f"1e-{scaled['power']} {unit or DE.unit}"
    # With the unit of a temperature, a small t is no time.
    name = "temperature" if bare == "t" and _DEGREES.fullmatch(unit or "") else _name(bare)
    if name is None and unit is None:
        name, unit = _with_unbracketed_unit(bare)
    # In "dry density (ρd)" and "dry density, ρd / kg m-3", what follows the name starts with its symbol.
    symbol, _, rest = (unit or "").partition(" / ")
    return InputHeader(name, (rest or None) if name and _NAMES.get(_key(symbol)) == name else unit, base)


def _name(text: str) -> str | None:
    """Return the quantity that the text names: by a name, by a symbol, or by both as in "dry density, ρd"."""
    both = (
        _NAMES.get(_key(left)) for left, right in _splits(text) if _NAMES.get(_key(left)) == _NAMES.get(_key(right))
    )
    return _NAMES.get(_key(text)) or next(filter(None, both), None)


def _with_unbracketed_unit(text: str) -> tuple[str | None, str | None]:
    """Return the quantity and the unit in "T/°C", "De m2/s" or "dry_density_kg_m3", if the unit suits it."""
    for left, right in _splits(text):
        name, unit = _name(left), right.replace("_", "/")
        if entry := QUANTITIES.get(name or ""):
            with suppress(InputError):
                convert(1, unit, entry.unit)
                # Pint takes many words for plain numbers.
                if entry.unit or "%" in unit:
                    return name, unit
    return None, None


def _splits(text: str) -> list[tuple[str, str]]:
    return [(text[: gap.start()], text[gap.end() :]) for gap in re.finditer(r"[ ,/_]+", text[:_LONGEST_HEADER])]


def _key(text: str) -> str:
    # One letter keeps its case: t is a time, and M a molarity.
    return text if len(text) == 1 else header_key(text)


_SPELLINGS = {entry.name: entry.spellings for entry in QUANTITIES.values()} | _NAME_SPELLINGS
_NAMES = {_key(spelling): name for name, spellings in _SPELLINGS.items() for spelling in [name, *spellings.split()]}
