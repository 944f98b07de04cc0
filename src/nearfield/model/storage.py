"""The saved model: model.nearfield. docs/formats.md describes it."""

import json
from collections.abc import Callable, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np

from nearfield.errors import InputError
from nearfield.model.archive import Archive
from nearfield.model.model import Model
from nearfield.model.parts import PARTS
from nearfield.model.recheck import answers, changed_answers, checked_rows
from nearfield.model.schema import Part, UnknownPart, from_data, to_data

FORMAT = 2
FILE_NAME = "model.nearfield"
_PACKAGES = ["nearfield", "numpy", "scipy", "scikit-learn", "lightgbm", "catboost", "xgboost", "xgboost-cpu"]

PartsOf = Callable[[str], Sequence[Part]]
"""Returns a material's own parts, given its name."""
Migration = Callable[[dict[str, Any], dict[str, Any], PartsOf], dict[str, Any]]
"""Returns the content of a format 1 model in format 2, given its header and its content."""


def write_model(model: Model, path: Path, examples: np.ndarray, parts_of: PartsOf) -> None:
    """Write the model, and its answers for a few of the feature rows `examples`."""
    header = {
        "format": FORMAT,
        "target": model.target.title,
        "simulated": model.simulated,
        "packages": {name: found.version for name in _PACKAGES for found in distributions(name=name)},
    }
    archive, parts, rows = Archive(), [*PARTS, *parts_of(model.domain)], checked_rows(model, examples)
    content = {"model": model, "checked_rows": rows, "answers": answers(model, rows)}
    data = {name: to_data(value, parts, archive.store) for name, value in content.items()}
    archive.entries["header.json"] = json.dumps(header, indent=2).encode()
    archive.entries["model.json"] = json.dumps(data, allow_nan=False).encode()
    archive.write(path)


def read_model(path: Path, parts_of: PartsOf, migrate: Migration) -> Model:
    """Open a saved model, and check that it is unaltered and still gives the answers that it did."""
    try:
        return _read(path, parts_of, migrate)
    except InputError as error:
        cause = str(error)
    except UnknownPart as error:
        cause = f'has a part that this version does not know, "{error}". It is from a newer nearfield: upgrade.'
    except ImportError as error:
        cause = f"needs a library that does not load here ({error}). Install nearfield again."
    # Bad content fails in whichever library meets it first, each with exceptions of its own.
    except Exception as error:
        cause = f"is damaged, or is not a nearfield model ({error}). Copy it again, or rerun its study.toml."
    raise InputError(f"{path}: {cause}", file=str(path))


def _read(path: Path, parts_of: PartsOf, migrate: Migration) -> Model:
    if not path.is_file():
        raise InputError(f"no such file. Give the {FILE_NAME} that `nearfield fit` wrote, or its folder.")
    archive = Archive.read(path)
    header = json.loads(archive.entries["header.json"])
    if header["format"] > FORMAT:
        raise InputError(f"has format {header['format']}, from a newer nearfield. Upgrade to open it.")
    if header["format"] != 1 and not archive.is_intact:
        raise InputError("was altered or damaged after it was saved. Copy it again, or rerun its study.toml.")
    data = json.loads(archive.entries["model.json"])
    if header["format"] == 1:
        data = migrate(header, data, parts_of)
    parts = [*PARTS, *parts_of(data["model"]["material"])]
    model, rows, stored = (from_data(data[name], parts, archive.fetch) for name in ("model", "checked_rows", "answers"))
    if changed := changed_answers(model, rows, stored):
        packages = ", ".join(f"{name} {number}" for name, number in header["packages"].items())
        raise InputError(
            f"no longer gives the {' and '.join(changed)} that it was saved with. "
            f"Rerun its study.toml, or install {packages}."
        )
    return model
