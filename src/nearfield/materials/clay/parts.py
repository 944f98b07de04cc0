"""The parts that a saved model of clay may hold."""

from nearfield.model.schema import Part

_CLAY = "nearfield.materials.clay"

PARTS = [
    Part("clay reader", f"{_CLAY}.reader:ClayReader", "space properties optional"),
    Part("clay space", f"{_CLAY}.space:ClaySpace", "features units scales offsets"),
    Part("clay physics", f"{_CLAY}.space:PhysicsBaseline", "space parameters unit_size"),
    Part(
        "clay constants",
        f"{_CLAY}.physics:Parameters",
        "porosity_exponent alignment divalent_gain exclusion_exponent closing_charge cation_mobility "
        "most_enrichment activation_energy",
    ),
]
