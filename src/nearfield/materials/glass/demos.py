"""The examples of glass."""

from pathlib import Path

import nearfield
from nearfield.results import Result


def demo_glass(out: Path, seed: int) -> Result:
    """Model melt viscosity at 1100 °C from real measurements, and leave the table and some new glasses in `out`."""
    from nearfield.materials.glass.borosilicates import VISCOSITY, write_sciglass

    return nearfield.fit_glass(write_sciglass(out), VISCOSITY, basis="wt", out=out, seed=seed)


def demo_vht(out: Path, seed: int) -> Result:
    """Run the glass paper's protocol on simulated vapour hydration tests."""
    from nearfield.materials.example_files import write_example
    from nearfield.materials.glass.simulation import simulate_vht

    table = write_example(simulate_vht(seed), out / "simulated_vht.csv")
    return nearfield.fit_glass(
        table, depth="depth", days="days", conditions=["cooling"], paper=True, out=out, seed=seed
    )
