"""How long a command takes before it does any work, beside importing the libraries that it cannot do without."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import NEARFIELD, Figure, quickest

import nearfield
from nearfield.materials.glass.borosilicates import VISCOSITY, sciglass


def run() -> Iterator[Figure]:
    ours, theirs = quickest([*NEARFIELD, "--help"], [sys.executable, "-c", "import sklearn.ensemble"])
    remark = f"{ours / theirs:.2f} of importing sklearn.ensemble"
    yield Figure("`nearfield --help`", ours, remark, "under 0.2", ours < 0.2 * theirs)
    with TemporaryDirectory() as name:
        folder = Path(name)
        nearfield.fit_glass(sciglass(), VISCOSITY, basis="wt", figures="none", out=folder)
        sciglass().head(1).to_csv(folder / "row.csv", index=False)
        predict = [*NEARFIELD, "predict", folder, folder / "row.csv", "--basis", "wt"]
        libraries = ", ".join(["pandas", "sklearn.neighbors", *_boosters(folder)])
        ours, theirs = quickest(predict, [sys.executable, "-c", f"import {libraries}"])
    remark = f"{ours / theirs:.2f} of importing {libraries}"
    yield Figure("`predict`, one row, cold", ours, remark, "under 1.3", ours < 1.3 * theirs)


def _boosters(folder: Path) -> list[str]:
    members = nearfield.load_model(folder).predictor.estimator.members_.values()
    parts = [part for member in members for _, part in getattr(member.estimator_, "parts", list)()]
    return sorted({part.library for part in parts if hasattr(part, "library")})
