"""An invented waste to formulate, with the built-in models, an invented sulfate model and simulated hydration tests."""

from importlib.resources import files
from pathlib import Path

import nearfield
from nearfield.files import output_folder
from nearfield.materials.example_files import write_example
from nearfield.materials.glass.simulation import simulate_vht
from nearfield.materials.saved import save_model
from nearfield.model.storage import FILE_NAME
from nearfield.notices import report_progress
from nearfield.results import Result
from nearfield.study.result import Study

FILES = ("formulate.toml", "wastes.csv", "invented_sulfate.toml", "invented_sulfate.csv")


def demo_formulate(out: Path, seed: int) -> Result:
    """Import the sulfate model, fit the VHT, and formulate a waste within their limits and the melter's."""
    for name in FILES:
        write_example((files("nearfield.materials.glass") / "data" / name).read_text(encoding="utf-8"), out / name)
    tests = write_example(simulate_vht(seed), out / "simulated_vht.csv")
    nearfield.import_model(out / "invented_sulfate.toml", out / "models" / "invented_sulfate")
    report_progress("The model of the simulated VHT")
    study = nearfield.fit_glass(tests, depth="depth", days="days", models=["pqm"], seed=seed)
    assert isinstance(study, Study)
    with output_folder(out / "models" / "simulated_vht") as folder:
        save_model(study.model, folder / FILE_NAME, study.data.X)
    return nearfield.formulate(out / "formulate.toml", out=out, seed=seed)
