"""The error of `nearfield diffusivity` on the published values, with each source left out in turn."""

import numpy as np

from nearfield.materials.clay.scoring import error_factors, left_out_predictions

predictions = left_out_predictions(level=0.9)
print(predictions.to_string(index=False, float_format="{:.3g}".format))
for name, rows in {"All values": predictions, "Anions": predictions[predictions["charge"] < 0]}.items():
    inside = np.abs(np.log(rows["physics"] / rows["measured"])) <= np.log(rows["band"])
    print(f"\n{name} ({len(rows)}), geometric mean error factor:")
    print(error_factors(rows).to_string(float_format="{:.2f}".format))
    print(f"90% band: a factor of {np.exp(np.log(rows['band']).mean()):.1f} either side; holds {inside.sum()}")
