"""The parts that a saved model of glass may hold."""

from nearfield.model.schema import Part

_GLASS = "nearfield.materials.glass"

PARTS = [
    Part(
        "glass reader",
        f"{_GLASS}.reader:GlassReader",
        "space ignored column_set trace",
        neutral={"column_set": None, "trace": 0.0},
    ),
    Part("glass space", f"{_GLASS}.reader:GlassSpace", "features basis shown_basis molar_masses"),
    Part(
        "glass structure",
        f"{_GLASS}.descriptors:StructuralDescriptors",
        "oxides basis molar_masses families trace four_fold_per_boron four_fold_per_silica",
    ),
    # What the built-in networks know
    Part("knowledge of networks", f"{_GLASS}.knowledge.start:NetworkKnowledge", "networks to_masses shares quantities"),
    Part(
        "networks",
        f"{_GLASS}.knowledge.networks:Networks",
        "inputs names centres scales input_centres first hidden biases last",
    ),
    Part("network inputs", f"{_GLASS}.knowledge.inputs:NetworkInputs", "masses sums gains constants"),
    Part(
        "network quantity",
        f"{_GLASS}.knowledge.quantities:NetworkQuantity",
        "title log typical_error cost any_decade output slope offset celsius column per_unit isokom",
        unsaved="mimicked",
    ),
    # Published as coefficients
    Part("published reader", f"{_GLASS}.imported.parts:PublishedReader", "space ignored", unsaved="column_set trace"),
    Part(
        "published equation",
        f"{_GLASS}.imported.parts:PublishedEquation",
        "fold whole terms coefficients offset over_temperature T0 temperature",
    ),
    Part("published errors", f"{_GLASS}.imported.parts:PublishedErrors", "equation rmse covariance freedom"),
    Part("published ranges", f"{_GLASS}.imported.parts:PublishedRanges", "space low high gaps_allowed farthest sums"),
    Part("range of a sum", f"{_GLASS}.imported.parts:SumRange", "name above below low high"),
]
