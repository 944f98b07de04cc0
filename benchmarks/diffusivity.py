"""The error of `nearfield diffusivity` on the published values, with each source left out in turn."""

import numpy as np

from nearfield.materials.clay.scoring import error_factors, left_out_cation_statements, left_out_predictions

predictions = left_out_predictions(level=0.9)
print(predictions.to_string(index=False, float_format="{:.3g}".format))
charge = predictions["charge"]
for name, rows in {"All": predictions, "Anions": predictions[charge < 0], "Cations": predictions[charge > 0]}.items():
    inside = np.abs(np.log(rows["physics"] / rows["measured"])) <= np.log(rows["band"])
    print(f"\n{name} ({len(rows)}), geometric mean error factor:")
    print(error_factors(rows).to_string(float_format="{:.2f}".format))
    print(f"90% band: a factor of {np.exp(np.log(rows['band']).mean()):.1f} either side; holds {inside.sum()}")

statements = left_out_cation_statements()
print("\nRanges and ratios for cations; the model over the middle of each:")
print(statements.to_string(index=False, float_format="{:.2f}".format))
print(f"Geometric mean error factor: {np.exp(np.log(statements['factor']).abs().mean()):.2f}")
