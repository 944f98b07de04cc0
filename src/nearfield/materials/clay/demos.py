"""The example of bentonite."""

from pathlib import Path

import nearfield
from nearfield.results import Result


def demo_clay(out: Path, seed: int) -> Result:
    """Run the default study on a simulated table of the paper's shape, and test it on a simulated new laboratory."""
    from nearfield.materials.clay.simulation import simulate_clay, simulate_unseen
    from nearfield.materials.example_files import write_example

    table = write_example(simulate_clay(seed).table, out / "simulated_clay.csv")
    unseen = write_example(simulate_unseen(seed), out / "simulated_unseen.csv")
    return nearfield.fit_clay(table, external=unseen, out=out, seed=seed)
