"""Exploring clays by hand."""

import numpy as np

from nearfield.materials.clay.inputs import FILLED_BY
from nearfield.materials.clay.reader import ClayReader
from nearfield.materials.guide import Guide, Presets
from nearfield.model.model import Model


class ClayGuide(Guide):
    SAMPLE = "sample"
    # Beyond the measured range lie values that no clay can have.
    OVERREACH = 0.0

    def presets(self, model: Model) -> Presets:
        assert isinstance(model.reader, ClayReader)
        space, presets = model.space, Presets()
        for kind, named in model.reader.properties.items():
            for name, known in sorted(named.items()):
                shown = space.shown(np.array([[known.get(feature, np.nan) for feature in space.names]]))[0]
                # What a name leaves open becomes a gap, and does not keep the value of the name before it.
                values = {x: float(value) for x, value in zip(space.names, shown, strict=True) if x in FILLED_BY[kind]}
                if np.isfinite(list(values.values())).any():
                    presets.setdefault(kind, {})[name] = values
        return presets
