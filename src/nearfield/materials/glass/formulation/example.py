"""An invented waste to formulate, with real viscosity and liquidus measurements and simulated hydration tests."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import nearfield
from nearfield.files import output_folder
from nearfield.materials.example_files import write_example
from nearfield.materials.glass.borosilicates import VISCOSITY, write_sciglass
from nearfield.materials.glass.simulation import simulate_vht
from nearfield.materials.saved import save_model
from nearfield.model.storage import FILE_NAME
from nearfield.notices import report_progress
from nearfield.results import Result

STUDIES: dict[str, dict[str, Any]] = {
    "viscosity": {"target": VISCOSITY, "basis": "wt"},
    "liquidus": {"target": "liquidus_C", "basis": "wt"},
    "simulated_vht": {"depth": "depth", "days": "days"},
}
"""The settings of each model that the problem names."""


def write_problem(folder: Path, seed: int) -> tuple[Path, dict[str, Path]]:
    """Write the inputs. Return the problem's file, and the table of each study."""
    real, simulated = write_sciglass(folder), write_example(simulate_vht(seed), folder / "simulated_vht.csv")
    for name in ("wastes.csv", "formulate.toml"):
        write_example((files("nearfield.materials.glass") / "data" / name).read_text(encoding="utf-8"), folder / name)
    return folder / "formulate.toml", {"viscosity": real, "liquidus": real, "simulated_vht": simulated}


def demo_formulate(out: Path, seed: int) -> Result:
    """Fit viscosity and liquidus on real measurements and the VHT on simulated ones, and formulate a waste."""

    problem, tables = write_problem(out, seed)
    with output_folder(out / "models") as folder:
        for name, settings in STUDIES.items():
            report_progress(f"The model of {name.replace('_', ' ')}")
            study = nearfield.fit_glass(tables[name], seed=seed, **settings)
            (folder / name).mkdir()
            save_model(study.model, folder / name / FILE_NAME, study.data.X)
    return nearfield.formulate(problem, out=out, seed=seed)
