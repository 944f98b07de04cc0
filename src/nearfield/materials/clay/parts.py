"""The parts that a saved model of clay may hold."""

from nearfield.model.schema import Part

_CLAY = "nearfield.materials.clay"

# In m. The first readers filled in these radii, which were not all on one scale.
_FIRST_RADII = {
    "HSe-": 1.31e-10, "HS-": 1.42e-10, "EuEDTA-": 4.91e-10, "CeEDTA-": 4.91e-10, "AmEDTA-": 4.91e-10,
    "CmEDTA-": 4.91e-10, "CoEDTA-2": 4.91e-10, "Li+": 6.9e-11, "Rb+": 1.49e-10, "Cs+": 1.7e-10, "Sr+2": 1.13e-10,
    "Ba+2": 1.36e-10, "Co+2": 7.5e-11, "Zn+2": 7.5e-11, "La+3": 1.25e-10, "Ce+3": 1.22e-10, "Nd+3": 1.18e-10,
    "Sm+3": 1.14e-10, "Eu+3": 1.12e-10, "Th+4": 1e-10, "NpO2+": 1.81e-10, "UO2+2": 3.23e-10,
}  # fmt: skip
_FIRST_SPECIES = {name: {"ionic radius": radius} for name, radius in _FIRST_RADII.items()}
_FIRST_DEFAULTS = {"grain density": 2750.0, "montmorillonite": 0.8, "ionic strength": 0.1, "temperature": 25.0}

PARTS = [
    Part(
        "clay reader",
        f"{_CLAY}.reader:ClayReader",
        "space properties optional reference edition grain_density",
        neutral={"reference": {"species": _FIRST_SPECIES}, "edition": 1, "grain_density": 2750.0},
    ),
    Part("clay space", f"{_CLAY}.space:ClaySpace", "features units scales offsets"),
    Part(
        "clay physics",
        f"{_CLAY}.space:PhysicsBaseline",
        "space parameters unit_size defaults least_porosity",
        neutral={"defaults": _FIRST_DEFAULTS, "least_porosity": 0.02},
    ),
    Part(
        "clay constants",
        f"{_CLAY}.physics:Parameters",
        "porosity_exponent alignment divalent_gain exclusion_exponent closing_charge cation_mobility "
        "most_enrichment activation_energy further_exclusion edge_binding exchange_gain highest_charge "
        "alignment_power layer_charge least_ionic_strength",
        neutral={
            "further_exclusion": 1.0,
            "edge_binding": 0.0,
            "exchange_gain": 1.0,
            "highest_charge": 2,
            "alignment_power": 3,
            "layer_charge": 0.985,
            "least_ionic_strength": 0.005,
        },
    ),
]
